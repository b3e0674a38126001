"""Entities with a user's own labels, from training to every form, and noun phrases."""

import json
import shutil
import subprocess
from itertools import product

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

import syntagma
from model_core.bundle.manifest import version_of
from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import ENGLISH, Bundle
from model_core.networks.parser.architecture import PARSER
from model_core.runtime.onnx_backend import OnnxBackend
from model_core.runtime.torch_backend import TorchBackend
from model_core.text.entities import Entity
from model_core.text.layout import given_sentences
from tests.support import (
    FIXTURES,
    SYNTAGMA,
    level_2_faults,
    problem,
    result,
    results,
    serving,
    train,
    train_tiny,
)
from training.entities.iob2 import Labelled, write_iob2

RECIPE = """
network = { width = 32, hidden = 8, buckets = 64, dropout = 0.1 }
data = { least_words = 1, copies = 1 }
schedule = { epochs = 12, batch_words = 60, learning_rate = 0.01, decay_share = 0.5 }
"""
TEXT = "Nurses gave folic acid to Maria. It helped."
FOUND = [("folic acid", "DRUG"), ("Maria", "PATIENT")]
WITHOUT = FIXTURES / "format-2" / "encoder"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("entities")
    drugs = ["aspirin", "insulin", "morphine", "valproic acid", "folic acid", "cough syrup"]
    sentences = []
    for giver, drug, name in product(["We", "Doctors"], drugs, ["Tom", "Anna", "Li"]):
        forms = f"{giver} gave {drug} to {name} .".split()
        last = len(forms) - 2
        entities = [Entity(2, last - 1, "DRUG"), Entity(last, last + 1, "PATIENT")]
        sentences.append(write_iob2(Labelled(forms, entities)))
    (folder / "drugs.iob2").write_text("It\tO\nhelped\tO\n.\tO\n\n".join(sentences))
    (folder / "recipe.toml").write_text(RECIPE)
    return folder


@pytest.fixture(scope="module")
def bundle(folder):
    """The English parser alone, which is quicker to copy than the whole bundle."""
    manifest = Bundle(ENGLISH).manifest
    files = {f: d for f, d in manifest.files.items() if f.startswith(("parser", "segmenter"))}
    fields = json.loads((ENGLISH / "manifest.json").read_text())
    fields = {k: v for k, v in fields.items() if k == "parser" or k not in manifest.entries}
    for part in ("entities", "run_ons"):
        fields["parser"].pop(part, None)
    fields["files"] = files
    fields["version"] = version_of(fields)
    for name in ("parser", "segmenter"):
        shutil.copytree(ENGLISH / name, folder / "start" / name)
    (folder / "start" / "manifest.json").write_text(json.dumps(fields))
    flags = "--entities", folder / "drugs.iob2", "--recipe", folder / "recipe.toml"
    out = folder / "drugs"
    assert (
        train("parser", "--init", folder / "start", *flags, "--out", out, "--device", "cpu") is None
    )
    return out


@pytest.fixture(scope="module")
def model(bundle):
    return syntagma.load(bundle, "cpu")


def labelled(spans):
    return [(span.text, span.label_) for span in spans]


def test_entities_are_added_and_the_parser_is_not_touched(bundle, model):
    old, new = (Bundle(path).manifest.files for path in (bundle.with_name("start"), bundle))
    assert {file: new[file] for file in old} == old
    first, second = model.parse(TEXT, entities=True)["sentences"]
    assert first["entities"] == [
        {"start": 12, "end": 22, "text": "folic acid", "label": "DRUG"},
        {"start": 26, "end": 31, "text": "Maria", "label": "PATIENT"},
    ]
    assert second.pop("entities") == []
    assert model.parse(TEXT)["sentences"][1] == second


def test_conllu_has_them_in_misc_and_loses_older_ones(model):
    conllu = model.parse(TEXT, entities=True, noun_phrases=True, format="conllu")["conllu"]
    assert not level_2_faults(conllu)
    assert [line.split("\t")[9] for line in conllu.splitlines()[2:8]] == [
        "Chunk=B-NP",
        "_",
        "Chunk=B-NP|NER=B-DRUG",
        "Chunk=I-NP|NER=I-DRUG",
        "_",
        "SpaceAfter=No|Chunk=B-NP|NER=B-PATIENT",
    ]
    stale = conllu.replace("Chunk=B-NP\n", "Chunk=B-NP|NER=B-OLD\n")
    assert model.parse(conllu=stale, entities=True, format="conllu")["conllu"] == conllu
    assert model.parse(conllu=stale, format="conllu")["conllu"] == stale


def test_spacy_loads_them(model):
    parsed = model.parse(TEXT, entities=True, noun_phrases=True, format="spacy")["spacy"]
    doc = Doc(spacy.blank("en").vocab).from_json(parsed, validate=True)
    assert labelled(doc.ents) == FOUND
    assert [s.text for s in doc.spans["noun_phrases"]] == ["Nurses", "folic acid", "Maria", "It"]


@pytest.mark.parametrize("keep_tokens", [False, True])
def test_the_component_adds_them_where_the_document_has_none(bundle, keep_tokens):
    nlp = spacy.blank("en")
    config = {"model": str(bundle), "device": "cpu", "entities": True, "keep_tokens": keep_tokens}
    nlp.add_pipe("syntagma", config=config)
    assert labelled(nlp(f" {TEXT}").ents) == FOUND
    doc = nlp.make_doc(TEXT)
    doc.set_ents([doc.char_span(18, 22, "MINE")])
    assert labelled(nlp(doc).ents) == [("acid", "MINE"), FOUND[1]]


def test_back_ends_agree_and_a_batch_changes_no_bit(bundle):
    texts = ["We gave insulin to Li .", "$$$ !!! 12 ZZZ ... @", "They gave zinc to Omar ."]

    def scores(backend, texts):
        parser = Pipeline(Bundle(bundle), backend)[PARSER]
        network, seen = parser.recognizer()._network, []
        run = network.run
        network.run = lambda *arguments: seen.append(run(*arguments)) or seen[-1]
        for part in texts:
            parser.parse(list(given_sentences([text.split() for text in part])), entities=True)
        # Of the six words, without the root and the padding.
        return np.concatenate([network.to_numpy(output)[:, 1:7] for (output,) in seen])

    together, alone = np.split(scores(OnnxBackend(), [texts, *([text] for text in texts)]), 2)
    np.testing.assert_array_equal(together, alone)
    in_floats = scores(TorchBackend("cpu"), [texts])
    assert np.linalg.norm(together - in_floats) < 0.05 * np.linalg.norm(in_floats)


def test_a_new_parser_leaves_no_stale_entities(bundle, folder, tmp_path):
    shutil.copytree(bundle, out := tmp_path / "again")
    assert train_tiny("parser", out, "--max-minutes", 0.001) is None
    assert not Bundle(out).manifest.entry(PARSER).entities
    assert not list(out.glob("entities/*"))
    assert "another parser" in train("export", folder / "drugs.run", "--out", out)


def test_a_fault_in_the_entities_shows_before_the_parser_trains(tmp_path):
    (file := tmp_path / "plain.iob2").write_text("It\tO\n")
    assert "every tag" in train_tiny("parser", tmp_path / "out", "--entities", file)
    assert not (tmp_path / "out.run").exists()
    assert "give --train" in train("parser", "--out", tmp_path / "out", "--entities", file)


def test_a_bundle_without_entities_fails_only_the_input_that_asks():
    with serving(models=WITHOUT) as client:
        request = {"model": Bundle(WITHOUT).manifest.name, "text": "Hi.", "entities": True}
        assert "entities: this bundle has none" in problem(client.post("/parse", json=request), 422)
        inputs = [{"text": request.pop("text")}, {"text": "Hi.", "entities": False}]
        failed, answered = results(client, "/parse", **request, inputs=inputs, on_error="continue")
        assert failed["error"]["status"] == 422
        assert answered["sentences"]


def test_noun_phrases_name_their_heads(client):
    (sentence,) = result(client, "/parse", text="The old dog saw Oslo.", noun_phrases=True)[
        "sentences"
    ]
    assert sentence["noun_phrases"] == [
        {"start": 0, "end": 11, "text": "The old dog", "head": 3},
        {"start": 16, "end": 20, "text": "Oslo", "head": 5},
    ]


def test_the_command_gives_what_the_route_does(bundle, model):
    records = [
        {"text": f"{TEXT}\nThe govern-\nment ﬁled it"},
        {"text": "We saw Mamma Mia! twice.", "protect": [{"start": 7, "end": 17}]},
    ]
    flags = ["--entities", "--noun-phrases", "--newlines", "break", "--format", "json"]
    done = subprocess.run(
        [SYNTAGMA, "parse", "-", "--input", "jsonl", "--model", bundle, "--device", "cpu", *flags],
        input="\n".join(map(json.dumps, records)).encode(),
        capture_output=True,
        check=True,
    )
    expected = model.parse(records, entities=True, noun_phrases=True, newlines="break")
    assert list(map(json.loads, done.stdout.splitlines())) == expected
