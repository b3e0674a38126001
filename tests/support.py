"""Paths and helpers that several test modules use."""

import io
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

import torch
from fastapi.testclient import TestClient
from hypothesis import strategies as st
from udtools.validator import Validator

from model_core.bundle.reader import open_bundles
from model_core.operations.engine import Engine
from model_core.runtime.onnx_backend import OnnxBackend
from model_core.text.conllu import read_conllu
from model_core.text.files import read_lines
from service.settings import Settings
from service.web.app import create_app
from training import cli

FIXTURES = Path(__file__).parent / "fixtures"
TREEBANK = FIXTURES / "sentences.conllu"
PARSER_RECIPE, SAVAE_RECIPE = FIXTURES / "tiny-parser.toml", FIXTURES / "tiny-savae.toml"
SYNTAGMA = str(Path(sys.executable).with_name("syntagma"))
# Words, marks, and each kind of whitespace that the tokenizer tells apart.
TEXTS = st.lists(
    st.sampled_from(
        [*" \n\r\t\f\0\x1c\x85\u00a0\u00ad\u200b\u2028\ufeff.,|\\_#=(😀é字", "  ", "\n\n"]
    )
    | st.sampled_from(["Dogs ", "don't", " bark. ", "www.a.com", "SpaceAfter=No"]),
    max_size=16,
).map("".join)


def level_2_faults(conllu):
    """What the official validator says."""
    validator = _validator()
    validator.incfg["output"] = report = io.StringIO()
    return "" if validator.validate_file_handle(io.StringIO(conllu)).passed() else report.getvalue()


@cache
def _validator():
    return Validator("en", 2)


def gold_sentences():
    return list(read_conllu(read_lines(TREEBANK), str(TREEBANK)))


def inputs_of(parser, sentence):
    (batch,) = parser.batches([sentence])
    return batch.inputs


def own_scores(parser, sentence, scores=None, row=0):
    """A sentence's part of a batch's scores, or its scores alone, without the padding."""
    scores = scores or parser.score(inputs_of(parser, sentence), "eisner")
    size = sentence.length + 1
    analyses, arcs, *others = (parser.network.to_numpy(array)[row, :size] for array in scores)
    return analyses, arcs[:, :size], *others


def gold_texts():
    lines = TREEBANK.read_text(encoding="utf-8").splitlines()
    return [line.removeprefix("# text = ") for line in lines if line.startswith("# text")]


def train(*arguments):
    """Run `syntagma-train` in this process. Return its error message, or None."""
    with patch.object(sys, "argv", ["syntagma-train", *map(str, arguments)]):
        try:
            cli.main()
        except SystemExit as stop:
            return stop.code or None
        finally:
            torch.set_flush_denormal(False)  # the command sets it for the whole process
    return None


def train_tiny(model, out, *flags):
    recipe = FIXTURES / f"tiny-{model}.toml"
    data = ("--train", TREEBANK, "--dev", TREEBANK, "--lang", "en")
    return train(model, *data, "--recipe", recipe, "--out", out, "--device", "cpu", *flags)


@contextmanager
def serving(**settings):
    settings = Settings(**settings)
    engine = Engine(open_bundles(settings.models), OnnxBackend(), settings.limits)
    with TestClient(create_app(engine, settings)) as client:
        yield client


def results(client, path, **request):
    response = client.post(path, json=request)
    assert response.status_code == 200, response.text
    return response.json()["results"]


def result(client, path, **request):
    (only,) = results(client, path, **request)
    return only


def problem(response, status):
    """Check an RFC 9457 reply, and return its detail."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    return response.json()["detail"]
