"""The shipped weights on our own model-labelled sentences, which no training data holds."""

import numpy as np

from benchmarks.gpu.samples import sentence_pairs
from model_core.limits import Limits
from model_core.networks.parser.architecture import PARSER
from model_core.text.layout import lay_out
from tests.support import TREEBANK, gold_sentences
from training.parser.evaluation import evaluate_parser
from training.writer.evaluation import content_recovery, syntax_variety, tag_recall


def sentences(count):
    return lay_out(gold_sentences()[:count]).sentences


def test_the_parser_from_raw_text(english):
    scores = evaluate_parser(english, TREEBANK)["raw_text"]
    floors = {"Words": 99, "Sentences": 90, "UPOS": 96, "XPOS": 95, "Lemmas": 97, "LAS": 90}
    assert {name: scores[name] for name, floor in floors.items() if scores[name] < floor} == {}


def test_allowing_crossings_does_not_spoil_the_trees(english):
    texts = [text for text, _ in sentence_pairs()[:200]]
    heads = {}
    for decoder in ("eisner", "mst"):
        documents = english[PARSER].segmenter.segment_all(texts, False, Limits())
        parsed = [sentence for document in documents for sentence in document.sentences]
        english[PARSER].parse(parsed, decoder)
        heads[decoder] = np.array([word.head for sentence in parsed for word in sentence.words])
    assert np.mean(heads["mst"] == heads["eisner"]) > 0.99


def test_the_syntax_latent_holds_the_tags(english):
    assert tag_recall(english, sentences(24))["recall@1_from_tags"] >= 0.9


def test_the_words_come_from_the_content_latent_and_nowhere_else(english):
    recovered = content_recovery(english, sentences(10))
    assert recovered["content_words_own_z"] >= 0.95
    assert recovered["content_words_other_z"] <= 0.05


def test_fixing_s_fixes_the_structure(english):
    variety = syntax_variety(english, sentences(2))
    assert variety["distinct_syntax_s_fixed"] < variety["distinct_syntax_z_fixed"]
