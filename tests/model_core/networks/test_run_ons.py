"""Sentences without final marks: which get a second look, and what the English bundle finds."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model_core.limits import Limits
from model_core.networks.parser.architecture import PARSER
from model_core.networks.parser.run_ons.passages import passages, run_ons
from model_core.steps import finish
from model_core.text.document import Document


def stretches(*sentences):
    forms, stops = [], []
    for sentence in sentences:
        forms += sentence.split()
        stops.append(len(forms))
    return [" ".join(forms[span]) for span in run_ons(forms, 0, stops)]


def test_only_what_is_typed_as_chat_gets_a_second_look():
    assert stretches("It rained .", "we left early .", '" Come here ! "') == []
    assert stretches("Kind regards", "Ana Okafor", "Head of Sales") == []
    assert stretches("Opening hours in winter") == stretches("see you") == []
    assert stretches("It rained .", "we left", "did you ?", "I hope so .") == ["we left did you ?"]
    long = "So we went down to the harbour and I saw Lina she was asleep"
    assert stretches(long, "then we left") == [f"{long} then we left"]


@pytest.mark.parametrize(
    "end",
    [". [ 1 ]", ". [ 12 ] [ citation needed ]", ". ²", ". 14", ". ’ ”", "! 🎉", "etc.", ";", "。"],
)
def test_a_mark_counts_whatever_notes_and_quotes_follow_it(end):
    sentence = f"the town was founded in the twelfth century by settlers {end}"
    assert stretches(sentence, sentence) == []


@pytest.mark.parametrize("end", ["3.50", "10:30", ":)"])
def test_numbers_and_smileys_are_no_marks(end):
    assert stretches(f"we paid it was {end}") == [f"we paid it was {end}"]


def test_an_end_before_a_capital_stands():
    assert stretches("what we found in the town", "Its walls are old .") == [
        "what we found in the town"
    ]


@given(st.integers(2, 400))
def test_passages_own_each_gap_once_and_see_the_word_after_it(count):
    parts = passages(forms := list(map(str, range(count))))
    assert [form for part in parts for form in part.forms[part.own]] == forms[:-1]
    assert all(part.own.stop < len(part.forms) <= 112 for part in parts)
    assert all(len(part.scores) == len(part.forms[part.own]) for part in parts)


@pytest.fixture(scope="module")
def split(english):
    def split(*texts, splits=True, **options):
        documents = [Document(text, [], **options) for text in texts]
        segmenter = english[PARSER].segmenter
        finish(segmenter.segmenting([(document, splits) for document in documents], Limits()))
        return [[one.text[s.start : s.end] for s in one.sentences] for one in documents]

    return split


CHATS = [
    ["the parcel never arrived", "can you check where it is"],
    ["we tried the new place on friday", "the food was great", "i would go again"],
    ["my laptop wont start", "i charged it all night", "what should i do"],
    ["i think that the shop closes early when it snows"],
]


def test_chat_is_split_alike_alone_and_beside_other_texts(split):
    texts = list(map(" ".join, CHATS))
    assert split(*texts) == [split(text)[0] for text in texts] == CHATS


def test_a_long_transcript_loses_no_word(split):
    sentences = [sentence for chat in CHATS for sentence in chat] * 12
    (found,) = split(" ".join(sentences))
    assert " ".join(found) == " ".join(sentences)
    assert sum(sentence in sentences for sentence in found) > 0.7 * len(sentences)


def test_edited_prose_keeps_its_ends_after_footnotes(split):
    sentences = [
        "The town was founded in the twelfth century by settlers from the north.[1]",
        "Its walls were built a century later.[2]",
        "Most of them still stand today.[3]",
    ]
    assert split(" ".join(sentences)) == [sentences]


def test_the_layout_and_the_request_still_decide(split):
    text = " ".join(CHATS[0])
    assert split(text, splits=False) == [[text]]
    assert split(f"<kim> {text}") == [[f"<kim> {CHATS[0][0]}", CHATS[0][1]]]
    assert split("i went to the\n\nshop on the corner") == [["i went to the", "shop on the corner"]]
    start = text.index("arrived")
    (found,) = split(text, protected=[(start, start + len("arrived can"))])
    assert any("arrived can" in sentence for sentence in found)
