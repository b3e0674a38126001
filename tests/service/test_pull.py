"""`syntagma pull`, with a tiny encoder and a stand-in for its publisher."""

import contextlib
import errno
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from filelock import FileLock
from huggingface_hub import constants

from model_core.bundle.pipeline import Pipeline
from model_core.bundle.published import FILES, TENSORS
from model_core.bundle.reader import ENGLISH, Bundle, find_bundles, open_bundle
from model_core.bundle.trained_part import TrainedPart
from model_core.command_line import run_app
from model_core.errors import BundleError, InputError
from model_core.limits import Limits
from model_core.networks.parser.architecture import PARSER, ParserEntry
from model_core.networks.parser.config import ParserConfig
from model_core.networks.parser.lemmatizer import Lemmatizer
from model_core.networks.parser.network import ParserNetwork
from model_core.operations.engine import Engine
from model_core.operations.parse import PARSE
from model_core.operations.reconstruct import RECONSTRUCT
from model_core.runtime.onnx_backend import OnnxBackend
from model_core.runtime.torch_backend import TorchBackend
from model_core.runtime.weights import StoredWeights
from service import cli
from service.pulling import command, download
from tests.support import gold_sentences
from tests.training.test_pretrained import write_encoder
from training.export import ExportedNetwork, write_model
from training.parser.packing import trained_part
from training.parser.pretrained import EncoderChoice, load_pretrained
from training.parser.task import build_vocabulary

REPOSITORY, REVISION = "maker/tiny", "a" * 40
CHUNK = 4096


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """An untrained parser on a tiny encoder, its packed part, and a small base to pull it into."""
    folder = tmp_path_factory.mktemp("pull")
    write_encoder(published := folder / REPOSITORY, "roberta")
    with contextlib.chdir(folder):
        pretrained = load_pretrained(EncoderChoice(source=REPOSITORY, layers=2))
    pretrained.balance([sentence.forms for sentence in gold_sentences()])
    words = {"embedding": 8, "hidden": 8, "layers": 1, "latent": 8}
    config = ParserConfig(words=words, tags=None, spelling_buckets=64, encoder=pretrained.config)
    vocabulary = build_vocabulary(gold_sentences(), [], [], 1)
    english = Bundle(ENGLISH)
    segmenter = english.manifest.parser.segmenter
    entry = ParserEntry(data=(), config=config, segmenter=segmenter, decoder="eisner")
    tables = {"vocabulary": vocabulary, "lemmatizer": Lemmatizer(exceptions={}, edits={})}
    networks = [
        ExportedNetwork("parser", ParserNetwork(config, vocabulary), tables),
        ExportedNetwork("encoder", pretrained.network, {"tokenizer": pretrained.tokenizer}, {}),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("model_core.bundle.saving.Pipeline", unloaded)  # it has no segmenter
        write_model(folder / "trained", "trained", "en", entry, networks)
    trained, paths = Bundle(folder / "trained"), {name: published / name for name in FILES}
    part = trained_part(trained, paths, REVISION, "Tiny (MIT)")
    (folder / "part.tar.xz").write_bytes(part.archive())
    return SimpleNamespace(
        published=published,
        paths=paths,
        trained=trained,
        network=pretrained.network,
        archive=folder / "part.tar.xz",
    )


def unloaded(*_):
    return SimpleNamespace(warm_up=lambda: None)


@pytest.fixture(scope="module")
def pulled(made, tmp_path_factory):
    """With the shipped English, in a process that can import no library of training."""
    folder = tmp_path_factory.mktemp("pulled")
    script = f"""
import pathlib, sys
sys.modules.update(dict.fromkeys(["torch", "onnx", "training", "transformers"]))
from service import cli
from service.pulling import command
command.ACCURATE = pathlib.Path({str(made.archive)!r})
cli.main()
"""
    flags = ["--to", folder, "--from", made.published]
    done = subprocess.run(
        [sys.executable, "-c", script, "pull", "accurate", *flags], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert f"syntagma serve --models {folder}" in done.stdout
    return Bundle(folder / "en-accurate")


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, (repository, _, name) = self.server, self.path.rpartition("/")
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        hub.asked.append((name, start))
        if repository != f"/{REPOSITORY}/resolve/{REVISION}" or name not in hub.files:
            self.send_error(404)
            return
        body = hub.files[name][start if hub.has_ranges else 0 :]
        self.send_response(206 if start and hub.has_ranges else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(made, tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Publisher)
    server.files = {name: path.read_bytes() for name, path in made.paths.items()}
    server.asked, server.has_ranges = [], True
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", CHUNK)
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def pull(made, hub, tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder. To be quick, its base is tiny and nothing is loaded."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SYNTAGMA_MODELS", raising=False)
    monkeypatch.setattr(command, "ACCURATE", made.archive)
    monkeypatch.setattr(command, "ENGLISH", made.trained.path)
    monkeypatch.setattr(cli, "_exit_on_sigterm", lambda: None)
    monkeypatch.setattr("model_core.bundle.saving.Pipeline", unloaded)

    def run(*flags):
        with pytest.raises(SystemExit) as stop:
            run_app(cli.app, ["pull", "accurate", *map(str, flags)])
        printed = capsys.readouterr()
        return f"{printed.err}{printed.out}exit: {stop.value.code}"

    return run


def visible(folder):
    return [path.name for path in folder.iterdir() if path.suffix != ".lock"]


def fail_in_the_weights(patch, error):
    write = download._LoggedFile.write

    def failing(file, chunk):
        if str(file.name).endswith(TENSORS) and file.tell() >= 3 * CHUNK:
            raise error
        return write(file, chunk)

    patch.setattr(download._LoggedFile, "write", failing)


def test_the_pulled_bundle_answers_with_the_rest_of_english(pulled):
    english = Bundle(ENGLISH).manifest
    assert pulled.manifest.entries.keys() == english.entries.keys()
    assert {"Tiny (MIT)", *english.parser.credits} == set(pulled.manifest.parser.credits)
    engine, model = (
        Engine({"en-accurate": pulled}, OnnxBackend(), Limits()),
        {"model": "en-accurate"},
    )
    (parsed,) = engine.answer(PARSE, model | {"text": "Mr. Li left. We stayed."})["results"]
    assert [s["text"] for s in parsed["sentences"]] == ["Mr. Li left.", "We stayed."]
    (again,) = engine.answer(RECONSTRUCT, model | {"text": "Dogs bark."})["results"]
    assert again["candidates"][0]["text"] == "Dogs bark."
    with pytest.raises(InputError, match="choose another bundle"):
        engine.answer(PARSE, model | {"text": "Hi", "entities": True})
    for file in ("parser/lemmatizer.json", "segmenter/weights.safetensors"):
        assert pulled.manifest.files[file] == english.files[file]


def test_it_joins_broken_words_as_english_does_and_loads_in_torch(pulled):
    parser = Pipeline(pulled, TorchBackend("cpu"), only=PARSER)[PARSER]
    document = parser.segmenter.segment("A salary-\nbased govern-\nment job.", True, Limits())
    assert document.sentences[0].forms[1:5] == ["salary", "-", "based", "government"]


def test_the_converted_encoder_computes_what_the_trained_one_does(made, pulled):
    part, pieces = TrainedPart.read(made.archive), torch.tensor([[0, 9, 300, 41, 77, 2]])
    (expected,) = made.network.embed(pieces)
    network = type(made.network)(part.contents.parser.config.encoder)
    weights = part.encoder_weights(made.paths)
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    torch.testing.assert_close(network.embed(pieces)[0], expected, atol=1e-4, rtol=0)
    stored = StoredWeights(pulled, "encoder")
    assert np.abs(stored["blocks.0.expand.weight:int8"]).max() == 64
    network.load_state_dict({name: torch.tensor(stored[name]) for name in stored.names})
    torch.testing.assert_close(network.embed(pieces)[0], expected, atol=0.15, rtol=0)


def test_the_packed_parser_is_the_trained_one_within_its_rounding(made, pulled):
    trained, packed = StoredWeights(made.trained, "parser"), StoredWeights(pulled, "parser")
    for name in trained.names:
        if "log_variance.0.weight" in name:
            assert not packed[name].any()
        else:
            assert np.abs(packed[name] - trained[name]).max() <= np.abs(trained[name]).max() / 126


def test_packing_repeats_and_refuses_another_encoder(made, tmp_path):
    part = trained_part(made.trained, made.paths, REVISION, "Tiny (MIT)")
    assert part.archive() == made.archive.read_bytes()
    (tmp_path / TENSORS).write_bytes(made.paths[TENSORS].read_bytes().replace(b"\x3e", b"\xbe"))
    with pytest.raises(InputError, match="is not that of revision"):
        trained_part(made.trained, made.paths | {TENSORS: tmp_path / TENSORS}, REVISION, "")


def test_it_downloads_once_and_leaves_only_the_bundle(pull, hub, tmp_path):
    printed = pull()
    assert "%\n" in printed
    assert "syntagma serve --models models\n" in printed
    assert visible(tmp_path / "models") == ["en-accurate"]
    version = Bundle(tmp_path / "models" / "en-accurate").manifest.version
    assert f"en-accurate@{version} is up to date" in pull()
    assert "is up to date" in pull("--to", "models/en-accurate")
    assert hub.asked == [(name, 0) for name in FILES]


def test_the_servers_folder_is_the_default(pull, tmp_path, monkeypatch):
    monkeypatch.setenv("SYNTAGMA_MODELS", str(tmp_path / "my bundles"))
    assert "  syntagma serve\n" in pull()
    assert find_bundles(tmp_path / "my bundles") == [tmp_path / "my bundles" / "en-accurate"]
    assert "syntagma serve --models 'a b'" in pull("--to", "a b")


def test_every_source_gives_one_version(pull, hub, made, tmp_path):
    pull("--to", "downloaded")
    hub.asked.clear()
    pull("--to", "given", "--from", made.published)
    shutil.copytree(made.published, tmp_path / "cache/models--maker--tiny/snapshots" / REVISION)
    pull("--to", "cached")
    assert not hub.asked
    bundles = (Bundle(tmp_path / to / "en-accurate") for to in ("downloaded", "given", "cached"))
    assert len({bundle.manifest.version for bundle in bundles}) == 1


@pytest.mark.parametrize("has_ranges", [True, False])
@pytest.mark.parametrize(
    ("error", "message"),
    [
        (KeyboardInterrupt(), "the same command goes on"),
        (OSError(errno.ENOSPC, "No space left on device"), "make room"),
    ],
)
def test_an_interrupted_download_goes_on(pull, hub, tmp_path, error, message, has_ranges):
    hub.has_ranges = has_ranges
    with pytest.MonkeyPatch.context() as patch:
        fail_in_the_weights(patch, error)
        assert message in pull()
    assert find_bundles(tmp_path / "models") == []
    hub.asked.clear()
    (tmp_path / "models" / ".en-accurate.1.partial").mkdir()  # as a kill while saving leaves
    assert "is ready" in pull()
    assert hub.asked == [(TENSORS, 3 * CHUNK)]
    assert visible(tmp_path / "models") == ["en-accurate"]


def test_a_wrong_download_is_refused_and_not_kept(pull, hub, tmp_path):
    right = hub.files[TENSORS]
    hub.files[TENSORS] = right[::-1]
    assert "SHA-256 is not the published file's" in pull()
    hub.files[TENSORS] = b"<html>Please log in</html>"
    assert "could not be downloaded" in pull()
    assert find_bundles(tmp_path / "models") == []
    hub.files[TENSORS] = right
    assert "is ready" in pull()


def test_offline_it_says_which_files_to_bring(pull, hub, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    printed = pull()
    assert "--from" in printed
    assert all(f"{REPOSITORY}/resolve/{REVISION}/{name}\n" in f"{printed}\n" for name in FILES)
    assert not hub.asked
    assert not visible(tmp_path / "models")


def test_a_given_folder_is_checked(pull, made, tmp_path):
    assert "not a folder" in pull("--from", "nowhere")
    given = shutil.copytree(made.published, tmp_path / "given")
    (given / TENSORS).write_text("version https://git-lfs.github.com/spec/v1")
    assert f"{TENSORS}: has 42 bytes" in pull("--from", given)
    (given / TENSORS).unlink()
    assert f"{TENSORS}: no such file" in pull("--from", given)
    assert not (tmp_path / "models").exists()


def test_what_a_folder_holds_is_not_lost(pull, hub, made, tmp_path):
    (notes := tmp_path / "models" / "en-accurate" / "notes.txt").parent.mkdir(parents=True)
    notes.write_text("mine")
    assert "exists and is not a bundle" in pull("--force")
    assert "is not a folder" in pull("--to", notes)
    assert "is itself a bundle" in pull("--to", made.trained.path)
    shutil.copytree(made.trained.path, notes.parent, dirs_exist_ok=True)
    assert "holds trained@" in pull()
    assert not hub.asked
    assert "is ready" in pull("--force")
    assert Bundle(notes.parent).manifest.name == "en-accurate"
    assert notes.read_text() == "mine"


def test_force_repairs_a_bundle_and_follows_a_new_english(pull, hub, tmp_path, monkeypatch):
    pull()
    (tmp_path / "models" / "en-accurate" / "encoder" / "weights.safetensors").write_text("junk")
    assert "is a damaged bundle; --force" in pull()
    assert "is ready" in pull("--force")
    hub.asked.clear()
    monkeypatch.setattr(command, "ENGLISH", ENGLISH)
    assert "not this release's; --force" in pull()
    assert "is ready" in pull("--force")
    assert Bundle(tmp_path / "models" / "en-accurate").manifest.writer
    assert not hub.asked


def test_too_little_room_is_found_before_downloading(pull, hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    assert "models: has 0 MB free, and " in pull()
    assert not hub.asked


def test_a_read_only_folder_fails_only_if_there_is_something_to_write(pull, monkeypatch):
    def refuse(lock, **_):
        raise OSError(errno.EROFS, "Read-only file system", lock.lock_file)

    pull()
    monkeypatch.setattr(FileLock, "acquire", refuse)
    assert "is up to date" in pull()
    assert "Read-only file system; check the permissions, or choose" in pull("--to", "other")


def test_a_second_pull_waits_for_the_first(pull, hub, tmp_path, monkeypatch):
    pull("--to", "first")
    hub.asked.clear()
    (first := FileLock(tmp_path / "models" / ".en-accurate.lock")).acquire()

    def finish_the_first(_):
        (tmp_path / "first" / "en-accurate").rename(tmp_path / "models" / "en-accurate")
        first.release()

    monkeypatch.setattr(command, "say", finish_the_first)
    assert "is up to date" in pull()
    assert not hub.asked


def test_a_damaged_part_is_named_and_is_no_bundle(made, tmp_path):
    (part := tmp_path / "en-accurate.tar.xz").write_bytes(made.archive.read_bytes()[:-50])
    assert find_bundles(tmp_path) == []
    with pytest.raises(BundleError, match="install Syntagma again"):
        TrainedPart.read(part)


def test_asking_for_it_before_a_pull_names_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BundleError, match="syntagma pull accurate"):
        open_bundle("en-accurate", None)
