"""`syntagma-train run-ons`, on a tiny parser."""

import random
import shutil

import numpy as np
import pytest

from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import Bundle
from model_core.networks.parser.architecture import PARSER
from model_core.runtime.onnx_backend import OnnxBackend
from model_core.runtime.torch_backend import TorchBackend
from tests.support import FIXTURES, TREEBANK, gold_sentences, train
from training.parser.typing_styles import Style
from training.run_ons.lessons import lessons_of, typed

GROUND = FIXTURES / "format-3" / "tiny"


def learn(out, *flags):
    data = "--train", TREEBANK, "--dev", TREEBANK, "--recipe", FIXTURES / "tiny-run_ons.toml"
    return train("run-ons", *data, "--out", out, "--device", "cpu", *flags)


def check_it_parts_its_sentences(bundle, backend):
    chat = typed([s.forms for s in gold_sentences()], Style(1.0, lower=True), random.Random(0))
    wanted = [" ".join(forms) for forms in chat[:3]]
    document = Pipeline(Bundle(bundle), backend)[PARSER].parse_text(" ".join(wanted))
    assert [document.text[s.start : s.end] for s in document.sentences] == wanted


def test_it_is_added_to_a_parser_that_stays_and_goes_with_that_parser(tmp_path, capsys):
    with pytest.raises(AssertionError):
        check_it_parts_its_sentences(GROUND, OnnxBackend())
    out = tmp_path / "chat"
    assert learn(out, "--init", GROUND) is None
    old, new = Bundle(GROUND).manifest.files, Bundle(out).manifest.files
    assert {file: new[file] for file in old} == old
    for backend in (OnnxBackend(), TorchBackend("cpu")):
        check_it_parts_its_sentences(out, backend)

    assert train("export", FIXTURES / "format-2" / "run" / "parser", "--out", out) is None
    assert "has no run-ons now" in " ".join(capsys.readouterr().err.split())
    assert not (out / "run_ons").exists() or not any((out / "run_ons").iterdir())
    assert "on another parser" in train("export", tmp_path / "chat.run", "--out", out)


def test_a_run_of_format_4_exports(tmp_path):
    out = shutil.copytree(GROUND, tmp_path / "out")
    assert train("export", FIXTURES / "format-4" / "run-ons-run", "--out", out) is None
    check_it_parts_its_sentences(out, OnnxBackend())


def test_a_folder_without_a_parser_is_named(tmp_path):
    assert "holds no parser to learn run-ons on" in learn(tmp_path / "new")


def test_the_lessons_of_a_long_run_mark_the_same_ends():
    parser = Pipeline(Bundle(GROUND), OnnxBackend())[PARSER]
    lessons = lessons_of([[["we", "left", "early"]] * 70], parser)
    assert len(lessons) == 3
    for states, ends in lessons:
        assert len(states) == len(ends) + 2
        assert set(np.diff(np.flatnonzero(ends))) == {3}
