"""Sentences of several lengths share a batch, and none is changed by it."""

import copy
import pickle
import random

import numpy as np
import pytest

from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import ENGLISH, Bundle
from model_core.limits import Limits
from model_core.networks.parser.architecture import PARSER
from model_core.networks.parser.memo import LONGEST_CACHED_FORM, Memo
from model_core.operations.formats import sentence_json
from model_core.runtime.backend import overlapped
from model_core.runtime.onnx_backend import OnnxBackend
from model_core.runtime.torch_backend import TorchBackend
from model_core.text.document import Sentence, Word
from tests.support import FIXTURES, gold_sentences, gold_texts, own_scores

WITH_ENCODER = FIXTURES / "format-2" / "encoder"


def sentences_of(lengths):
    rng = random.Random(0)
    forms = [form for sentence in gold_sentences() for form in sentence.forms]
    forms += ["$$$", "ZZZ", "@", "Paris", "Maria"] * 5
    return [Sentence(list(map(Word, rng.choices(forms, k=length)))) for length in lengths]


def together_and_alone(parser, sentences):
    for batch in parser.batches(sentences):
        scores = parser.score(batch.inputs, "eisner")
        for row, sentence in enumerate(batch.sentences):
            yield own_scores(parser, sentence, scores, row), own_scores(parser, sentence)


@pytest.mark.parametrize("bundle", [ENGLISH, WITH_ENCODER])
def test_a_batch_changes_no_bit_of_a_score(bundle):
    parser = Pipeline(Bundle(bundle), OnnxBackend(), only=PARSER)[PARSER]
    for together, alone in together_and_alone(parser, sentences_of([*range(1, 80), 6, 6])):
        for ours, theirs in zip(together, alone, strict=True):
            np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
@pytest.mark.parametrize("bundle", [ENGLISH, WITH_ENCODER])
def test_torch_reads_no_padding(bundle, device, monkeypatch):
    backend = TorchBackend(device, half=False)
    parser = Pipeline(Bundle(bundle), backend, only=PARSER)[PARSER]
    sentences = sentences_of([8, 9, 11, 14])
    (batch,) = parser.batches(sentences)
    scores = parser.score(batch.inputs, "eisner")
    monkeypatch.setattr(type(parser.network), "padded_length", lambda self, length: length)
    for row, sentence in enumerate(batch.sentences):
        padded, plain = own_scores(parser, sentence, scores, row), own_scores(parser, sentence)
        for ours, theirs in zip(padded, plain, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_only_graphs_that_take_lengths_are_padded(english):
    old = Pipeline(Bundle(FIXTURES / "format-3" / "tiny"), OnnxBackend(), only=PARSER)[PARSER]
    sentences = sentences_of([16, 17, 18, 19])
    assert [batch.inputs.lengths.tolist() for batch in english[PARSER].batches(sentences)] == [
        [20, 19, 18, 17]
    ]
    assert [batch.is_word.shape for batch in old.batches(sentences)] == [
        (1, size) for size in (20, 19, 18, 17)
    ]


def test_texts_get_the_same_words_and_entities_together_as_alone(english):
    parser, texts = english[PARSER], gold_texts()
    texts = [*texts, *(f"{text} We met Maria Lopez in New York" for text in texts)]

    def parsed(texts):
        documents = parser.segmenter.segment_all(texts, True, Limits())
        parser.parse([s for document in documents for s in document.sentences], entities=True)
        return documents

    together = parsed(texts)
    assert together == [parsed([text])[0] for text in texts]
    assert all(document.sentences[-1].entities for document in together[len(texts) // 2 :])


def test_columns_give_the_reply_that_words_give(english):
    document = english[PARSER].segmenter.segment(" ".join(gold_texts()), True, Limits())
    english[PARSER].parse(document.sentences, entities=True)
    for sentence in document.sentences:
        from_columns = sentence_json(sentence, document.text)
        assert sentence.columns
        assert sentence.words
        assert not sentence.columns
        assert sentence_json(sentence, document.text) == from_columns


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_sentence_in_columns_can_be_copied(english, copied):
    (sentence,) = english[PARSER].parse_text("Dogs bark.").sentences
    twin = copied(sentence)
    twin.words[0].form = "Cats"
    assert (twin.forms, sentence.forms) == (["Cats", "bark", "."], ["Dogs", "bark", "."])


def test_the_next_job_starts_before_a_result_is_used():
    events = []

    def noting(event):
        return lambda job: events.append(f"{event} {job}") or job

    for job in overlapped(map(noting("prepare"), "ab"), noting("start"), noting("fetch")):
        events.append(f"use {job}")
    assert events == [
        *("prepare a", "start a", "prepare b", "fetch a", "start b", "use a", "fetch b", "use b")
    ]


def test_a_memo_keeps_what_is_in_use_and_forgets_the_rest():
    computed = []
    memo, long = Memo(lambda form: computed.append(form) or 0, 10), "x" * LONGEST_CACHED_FORM
    for form in [f for rare in range(100) for f in ("the", str(rare), long)] + ["0"]:
        assert memo[form] == 0
    assert [computed.count(form) for form in ("the", "0", long)] == [1, 2, 100]
