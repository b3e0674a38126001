"""From a tiny corpus through training and export to the server."""

import json
import shutil

import pytest

from model_core.bundle.reader import Bundle
from tests.support import (
    PARSER_RECIPE,
    SAVAE_RECIPE,
    TREEBANK,
    gold_sentences,
    gold_texts,
    problem,
    result,
    results,
    serving,
    train,
    train_tiny,
)

BRIEFLY = ("--max-minutes", 0.01, "--device", "cpu")


@pytest.fixture(scope="module")
def tiny_client(tiny_bundle):
    with serving(models=tiny_bundle.parent) as client:
        yield client


@pytest.fixture
def raw_text(tmp_path):
    path = tmp_path / "raw.txt"
    path.write_text("\n".join(gold_texts()) + "\nThe zebra sold the zebra.\n", encoding="utf-8")
    return path


def test_the_parser_learns_its_treebank(tiny_client):
    parsed = results(
        tiny_client, "/parse", model="tiny", inputs=gold_texts(), split_sentences=False
    )
    found = [word for one in parsed for word in one["sentences"][0]["words"]]
    gold = [word for sentence in gold_sentences() for word in sentence.words]
    assert [word["form"] for word in found] == [word.form for word in gold]
    for column in ("upos", "lemma", "head", "deprel"):
        right = sum(a[column] == getattr(b, column) for a, b in zip(found, gold, strict=True))
        assert right / len(gold) > 0.9, column


def test_the_savae_learns_its_sentences(tiny_client):
    texts = gold_texts()
    inferred = results(tiny_client, "/syntax", model="tiny", inputs=texts, k=3)
    recalled = sum(one["pos"] in [c["pos"] for c in one["candidates"]] for one in inferred)
    rebuilt = results(tiny_client, "/reconstruct", model="tiny", inputs=texts)
    same = sum(r["candidates"][0]["text"] == t for r, t in zip(rebuilt, texts, strict=True))
    assert recalled > 0.7 * len(texts)
    assert same > 0.6 * len(texts)
    written = result(tiny_client, "/generate", model="tiny", pos="PRP VBD by/IN DT NN .", seed=1)
    assert written["candidates"][0]["tokens"][2] == "by"


def test_training_reports_each_latent(tiny_bundle):
    scores = Bundle(tiny_bundle).manifest.savae.dev_scores
    assert min(scores[name] for name in ("kl_z", "kl_s", "active_z", "active_s")) > 1


def test_evaluate_uses_the_official_scorer(tiny_bundle, raw_text, capsys):
    flags = ("--model", tiny_bundle, "--test", TREEBANK, "--sentences", raw_text)
    assert train("evaluate", *flags, "--device", "cpu") is None
    scores = json.loads(capsys.readouterr().out)
    assert scores["gold_words"]["Words"] == 100
    assert 80 < scores["raw_text"]["LAS"] <= 100
    assert scores["savae"]["content_words_own_z"] > scores["savae"]["content_words_other_z"]


def test_export_rebuilds_the_same_bundle(tiny_bundle, tmp_path):
    run = tiny_bundle.with_name("tiny.run")
    assert train("export", run, "--out", tmp_path / "copy") is None
    assert Bundle(tmp_path / "copy").manifest == Bundle(tiny_bundle).manifest


def test_a_bundle_without_a_savae_parses_and_refuses_the_rest(tiny_bundle, tmp_path):
    run = tiny_bundle.with_name("tiny.run") / "parser"
    assert train("export", run, "--out", tmp_path / "half", "--name", "half") is None
    with serving(models=tmp_path / "half") as client:
        assert result(client, "/parse", model="half", text="Turn off the lights!")["sentences"]
        reply = client.post("/syntax", json={"model": "half", "text": "Go."})
        assert "has no savae" in problem(reply, 422)


def test_the_papers_parser_trains_with_raw_text_and_vectors(tmp_path, raw_text):
    vectors = tmp_path / "vectors.vec"
    vectors.write_text("2 3\nthe 0.1 0.2 0.3\nzebra -1 0 1\n")
    extras = ("--unlabeled", raw_text, TREEBANK, "--vectors", vectors, "--recipe", "paper")
    assert (
        train("parser", "--train", TREEBANK, "--out", tmp_path / "vap", *extras, *BRIEFLY) is None
    )
    parser = Bundle(tmp_path / "vap").manifest.parser
    assert parser.config.vectors.embedding == 3
    assert [file.sentences for file in parser.data] == [24, 25, 0]
    with serving(models=tmp_path) as client:
        words = result(client, "/parse", model="vap", tokens=[["The", "zebra", "ran"]])
        assert [w["head"] for w in words["sentences"][0]["words"]].count(0) == 1


def test_the_papers_savae_trains_on_plain_text_and_takes_the_parser_along(tmp_path, raw_text):
    data = ("--train", raw_text, "--unlabeled", raw_text, "--recipe", "paper")
    assert train("savae", *data, "--out", tmp_path / "mine", *BRIEFLY) is None
    with serving(models=tmp_path) as client:
        assert result(client, "/reconstruct", model="mine", text="The zebra ran.")["candidates"]


@pytest.mark.slow
def test_a_treebank_with_crossing_arcs_and_fused_words(tmp_path):
    rows = ["1-2 au _ _", "1 à ADP 4", "2 le DET 4", "3 va VERB 0", "4 port NOUN 5", "5 vite ADV 3"]
    lines = ["{}\t{}\t_\t{}\t_\t_\t{}\tdep\t_\t_".format(*row.split()) for row in rows]
    treebank = tmp_path / "fr_own-ud-train.conllu"
    treebank.write_text(("\n".join(lines) + "\n\n") * 20, encoding="utf-8")
    flags = ("--recipe", PARSER_RECIPE, "--out", tmp_path / "fr", "--device", "cpu")
    assert train("parser", "--train", treebank, *flags) is None
    manifest = Bundle(tmp_path / "fr").manifest
    assert (manifest.language, manifest.parser.decoder) == ("fr", "mst")
    with serving(models=tmp_path) as client:
        (sentence,) = result(client, "/parse", model="fr", text="au va port vite")["sentences"]
    assert [word["head"] for word in sentence["words"]] == [4, 4, 0, 5, 3]
    assert sentence["multiword_tokens"] == [{"form": "au", "ids": [1, 2], "start": 0, "end": 2}]
    assert [(w["form"], w["end"]) for w in sentence["words"][:2]] == [("à", 2), ("le", 2)]


@pytest.mark.cuda
def test_all_models_train_on_a_gpu(tmp_path):
    for model in ("parser", "savae", "realizer"):
        assert train_tiny(model, tmp_path / "gpu", "--device", "cuda") is None
    assert Bundle(tmp_path / "gpu").manifest.parser.dev_scores["LAS"] > 80


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2\tbaker\tbaker", "2 baker\tbaker", "line 5: expected 10 columns"),
        ("VBD\t_\t0\troot", "VBD\t_\t2\troot", "line 1: this sentence is not a tree"),
        ("NN\t_\t3\tnsubj", "NN\t_\t_\tnsubj", "line 1: a word of this sentence has no HEAD"),
    ],
)
def test_a_malformed_treebank_is_named_by_file_and_line(tmp_path, old, new, cause):
    broken = tmp_path / "broken.conllu"
    broken.write_text(TREEBANK.read_text().replace(old, new, 1))
    assert f"{broken}, {cause}" in train("parser", "--train", broken, "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_malformed_vectors_and_recipes_are_named(tmp_path):
    vectors, recipe = tmp_path / "vectors.txt", tmp_path / "recipe.toml"
    vectors.write_text("a 1 2\nb 1 two\n")
    recipe.write_text(SAVAE_RECIPE.read_text().replace("learning_rate", "learning_rat"))
    assert f"{vectors}, line 2" in train_tiny("parser", tmp_path / "a", "--vectors", vectors)
    message = train_tiny("savae", tmp_path / "b", "--recipe", recipe)
    assert f"{recipe}: schedule.learning_rat: unknown field" in message
    assert "distilled, further" in train_tiny("parser", tmp_path / "c", "--recipe", "best")


def test_training_never_overwrites_what_is_not_its_own(tiny_bundle, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "mine.txt").write_text("keep")
    assert "is not a bundle" in train_tiny("parser", tmp_path / "notes")
    assert "another recipe; pass --restart" in train_tiny("parser", tiny_bundle, "--seed", 99)
    shutil.copytree(tiny_bundle, tmp_path / "copy")
    shutil.copy(tmp_path / "notes" / "mine.txt", tmp_path / "copy")
    assert train("export", tiny_bundle.with_name("tiny.run"), "--out", tmp_path / "copy") is None
    assert (tmp_path / "copy" / "mine.txt").read_text() == "keep"


def test_a_trial_run_is_not_taken_for_the_whole_one(tmp_path):
    assert train_tiny("savae", tmp_path / "trial", "--max-minutes", 0.001) is None
    assert "with --max-minutes 0.001" in train_tiny("savae", tmp_path / "trial")
    assert train("export", tmp_path / "trial.run", "--out", tmp_path / "copy") is None
    assert Bundle(tmp_path / "copy").manifest.parser
