"""Damaged bundles, and the bundles and checkpoints of every released format."""

import json
import re
import shutil

import numpy as np
import pytest
import safetensors.numpy

from model_core.bundle.manifest import FORMAT
from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import ENGLISH, Bundle, find_bundles
from model_core.errors import BundleError
from model_core.networks.parser.architecture import PARSER
from model_core.networks.savae.architecture import SAVAE
from model_core.runtime.onnx_backend import OnnxBackend
from model_core.runtime.torch_backend import TorchBackend
from model_core.runtime.weights import pack_weights
from model_core.steps import finish
from tests.support import FIXTURES, TREEBANK, train, train_tiny
from training.parser.evaluation import evaluate_parser

TINY = FIXTURES / "format-1" / "tiny"
FILES = ["manifest.json", *Bundle(TINY).manifest.files]


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(TINY, tmp_path / "tiny")


def check_it_knows_its_sentences(pipeline):
    (sentence,) = pipeline[PARSER].parse_text("Turn off the lights and lock the door!").sentences
    assert [word.head for word in sentence.words] == [0, 1, 4, 1, 6, 1, 8, 6, 1]
    assert sentence.words[3].lemma == "light"
    z, s = pipeline[SAVAE].encode_text(sentence.forms)
    assert finish(pipeline[SAVAE].decode_text(z.mean, s.mean, 4))[0].tokens == sentence.forms


# Format 4 added only the writer, whose own tests open its bundle and its run.
@pytest.mark.parametrize("version", range(1, 4))
@pytest.mark.parametrize("backend", [OnnxBackend(), TorchBackend("cpu")], ids=["onnx", "torch"])
def test_bundles_of_every_format_open(version, backend):
    check_it_knows_its_sentences(Pipeline(Bundle(FIXTURES / f"format-{version}" / "tiny"), backend))


@pytest.mark.parametrize("version", range(1, 4))
def test_runs_of_every_format_export_and_resume(version, tmp_path, capsys):
    run = shutil.copytree(FIXTURES / f"format-{version}" / "run", tmp_path / "resumed.run")
    assert train("export", run, "--out", tmp_path / "exported") is None
    for model in ("parser", "savae"):
        assert train_tiny(model, tmp_path / "resumed") is None
    assert capsys.readouterr().err.count("the run had finished") == 3
    for name in ("exported", "resumed"):
        check_it_knows_its_sentences(Pipeline(Bundle(tmp_path / name), OnnxBackend()))


@pytest.mark.parametrize("backend", [OnnxBackend(), TorchBackend("cpu")], ids=["onnx", "torch"])
def test_a_bundle_and_a_run_of_format_2_with_an_encoder_open(backend, tmp_path):
    folder = FIXTURES / "format-2"
    assert train("export", folder / "encoder-run", "--out", tmp_path / "exported") is None
    for path in (folder / "encoder", tmp_path / "exported"):
        scores = evaluate_parser(Pipeline(Bundle(path), backend), TREEBANK)
        assert scores["gold_words"]["LAS"] > 95


def test_the_newest_format_has_a_fixture():
    (manifest, *_) = (FIXTURES / f"format-{FORMAT}").glob("*/manifest.json")
    assert Bundle(manifest.parent).manifest.format == FORMAT


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("damage", ["missing", "truncated"])
def test_a_missing_or_damaged_file_is_named(copy, name, damage):
    path = copy / name
    if damage == "missing":
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(BundleError, match=re.escape(str(path))):
        Bundle(*find_bundles(copy.parent))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": FORMAT + 1, "novelty": 1}, "upgrade Syntagma"),
        ({"graphs": {}}, "not its contents' digest"),
        ({"savae": {"data": [], "config": {"content_latent": 13}}}, "not its contents' digest"),
        ({"language": None}, "damaged: language"),
        ({"files": {"../outside": ""}}, "damaged: files"),
    ],
)
def test_a_wrong_manifest_is_explained(copy, change, cause):
    path = copy / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(BundleError, match=f"manifest.json: .*{cause}"):
        Bundle(copy)


def test_a_manifest_may_be_saved_with_a_byte_order_mark(copy):
    path = copy / "manifest.json"
    path.write_text(path.read_text("utf-8"), "utf-8-sig")
    assert Bundle(copy).manifest == Bundle(TINY).manifest


def test_the_hidden_folder_of_an_unfinished_export_is_no_bundle(copy):
    shutil.copytree(copy, copy.with_name(".tiny.1.partial"))
    assert find_bundles(copy.parent) == [copy]


def test_packing_keeps_each_row_to_half_a_step():
    matrix = np.random.default_rng(0).normal(size=(3, 50)).astype(np.float32)
    matrix *= np.array([[100], [0.01], [0]], np.float32)
    packed = safetensors.numpy.load(pack_weights({"w": matrix})["weights.safetensors"])
    errors = np.abs(packed["w"] * packed["w:scale"] - matrix).max(1)
    assert packed["w"].dtype == np.int8
    assert (errors <= np.abs(matrix).max(1) / 250).all()


@pytest.mark.parametrize("backend", [OnnxBackend(), TorchBackend("cpu")], ids=["onnx", "torch"])
def test_large_weights_are_split_over_files(backend, tmp_path, monkeypatch):
    run, out = FIXTURES / "format-3" / "run", tmp_path / "out"
    with monkeypatch.context() as patch:
        patch.setattr("model_core.runtime.weights._LARGEST_FILE", 4000)
        assert train("export", run, "--out", out) is None
    assert "savae/weights.3.safetensors" in Bundle(out)
    check_it_knows_its_sentences(Pipeline(Bundle(out), backend))
    assert train("export", run, "--out", out) is None
    assert not list(out.glob("*/weights.2.safetensors"))


def test_the_weights_are_small_enough_to_ship():
    tables = {"manifest", "vocabulary", "gazetteer", "lemmatizer", "tokenizer"}
    files = (path for path in ENGLISH.parent.rglob("*") if path.is_file())
    sizes = [path.stat().st_size for path in files if path.stem not in tables]
    assert sum(sizes) < 80e6
    assert max(sizes) < 45e6
