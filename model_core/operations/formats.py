"""A parsed document as a result of `/parse`, a sentence at a time."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import count
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from model_core.operations.context import Joiner, joined
from model_core.operations.results import Result, with_warnings
from model_core.operations.spacy_format import spacy_entities, spacy_noun_phrases, spacy_sentences
from model_core.steps import Steps, one_by_one
from model_core.text.conllu import attributes, portable_conllu, with_tag
from model_core.text.document import BLANK, Document, Sentence, Word
from model_core.text.drawing import draw_tree
from model_core.text.entities import OUTSIDE
from model_core.text.layout import described
from model_core.text.noun_phrases import noun_phrases

_LONGEST_SHARED_FEATS = 200
# Replies are serialised or copied, so words may share one dictionary.
_shared_attributes = lru_cache(maxsize=4096)(attributes)


Format = Literal["json", "conllu", "spacy", "svg"]


class WordReply(TypedDict):
    id: int
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: dict[str, str]
    head: int
    deprel: str
    start: int
    end: int
    confidence: NotRequired[float]
    deps: NotRequired[str]
    misc: NotRequired[str]


class MultiwordTokenReply(TypedDict):
    form: str
    ids: list[int]
    start: int
    end: int


class EntityReply(TypedDict):
    start: int
    end: int
    text: str
    label: str


class NounPhraseReply(TypedDict):
    start: int
    end: int
    text: str
    head: int


class SentenceReply(TypedDict):
    text: str
    start: int
    end: int
    words: list[WordReply]
    multiword_tokens: list[MultiwordTokenReply]
    entities: NotRequired[list[EntityReply]]
    noun_phrases: NotRequired[list[NounPhraseReply]]
    comments: NotRequired[list[str]]
    empty_nodes: NotRequired[list[str]]


class ParseResult(Result):
    text: str
    sentences: list[SentenceReply]


class ConlluResult(Result):
    conllu: str


class SvgResult(Result):
    svg: list[str]


def rendering(
    document: Document,
    format: Format,
    is_conllu: bool = False,
    join: Joiner = joined,
    with_phrases: bool = False,
) -> Steps[Result]:
    """A document that was given as CoNLL-U keeps its own comments and spacing."""
    text, sentences = document.text, document.sentences
    result: Any
    if format == "json":
        listed = yield from join([sentence_json(s, text, with_phrases)] for s in sentences)
        result = {"text": text, "sentences": listed}
    elif format == "svg":
        result = {"svg": (yield from join([draw_tree(sentence)] for sentence in sentences))}
    elif format == "spacy":
        tokens = yield from join(spacy_sentences(document))
        spans = yield from join([{"start": s.start, "end": s.end}] for s in sentences)
        result = {"spacy": {"text": text, "sents": spans, "tokens": tokens}}
        if any(sentence.entities is not None for sentence in sentences):
            result["spacy"]["ents"] = yield from join(map(spacy_entities, sentences))
        if with_phrases:
            phrases = yield from join(spacy_noun_phrases(s, text) for s in sentences)
            result["spacy"]["spans"] = {"noun_phrases": phrases}
    else:
        ready = sentences if is_conllu else described(document)
        ready = with_phrases_tagged(ready, text) if with_phrases else ready
        result = {"conllu": "".join((yield from one_by_one(map(portable_conllu, ready))))}
    rendered: Result = result
    return with_warnings(rendered, document.warnings)


def with_phrases_tagged(sentences: Iterable[Sentence], text: str) -> Iterator[Sentence]:
    """Put `Chunk=B-NP` and `Chunk=I-NP` in MISC."""
    for sentence in sentences:
        phrases, previous = noun_phrases(sentence, text)[::-1], None
        for word in sentence.words:
            while phrases and phrases[-1].end <= word.start:
                phrases.pop()
            phrase = phrases[-1] if phrases and phrases[-1].start <= word.start else None
            tag = OUTSIDE if not phrase else "I-NP" if phrase is previous else "B-NP"
            word.misc, previous = with_tag(word.misc, "Chunk", tag), phrase
        yield sentence


def sentence_json(sentence: Sentence, text: str, with_phrases: bool = False) -> SentenceReply:
    start, end = sentence.start, sentence.end
    reply: SentenceReply = {
        "text": text[start:end],
        "start": start,
        "end": end,
        "words": _words_json(sentence),
        "multiword_tokens": [
            {"form": t.form, "ids": [*range(t.first, t.last + 1)], "start": t.start, "end": t.end}
            for t in sentence.multiword_tokens
        ],
    }
    if sentence.entities is not None:
        reply["entities"] = [
            {"start": start, "end": end, "text": text[start:end], "label": label}
            for start, end, label in sentence.entity_spans()
        ]
    if with_phrases:
        reply["noun_phrases"] = [
            {"start": p.start, "end": p.end, "text": p.text, "head": p.head}
            for p in noun_phrases(sentence, text)
        ]
    if sentence.comments:
        reply["comments"] = sentence.comments
    if sentence.empty_nodes:
        reply["empty_nodes"] = [line for lines in sentence.empty_nodes.values() for line in lines]
    return reply


def _words_json(sentence: Sentence) -> list[WordReply]:
    if not (columns := sentence.columns):
        return [_word_json(word, word_id) for word_id, word in enumerate(sentence.words, 1)]
    tree = columns.heads, columns.relations, columns.starts, columns.ends
    rows = zip(count(1), columns.forms, columns.lemmas, columns.analyses, *tree)
    return [
        {
            "id": word_id,
            "form": form,
            "lemma": lemma,
            "upos": upos,
            "xpos": xpos,
            "feats": _shared_attributes(feats),
            "head": head,
            "deprel": deprel,
            "start": start,
            "end": end,
        }
        for word_id, form, lemma, (upos, xpos, feats), head, deprel, start, end in rows
    ]


def _features(feats: str) -> dict[str, str]:
    return (_shared_attributes if len(feats) < _LONGEST_SHARED_FEATS else attributes)(feats)


def _word_json(word: Word, word_id: int) -> WordReply:
    assert word.head is not None
    reply: WordReply = {
        "id": word_id,
        "form": word.form,
        "lemma": word.lemma,
        "upos": word.upos,
        "xpos": word.xpos,
        "feats": _features(word.feats),
        "head": word.head,
        "deprel": word.deprel,
        "start": word.start,
        "end": word.end,
    }
    if word.confidence is not None:
        reply["confidence"] = round(word.confidence, 6)
    if word.deps != BLANK:
        reply["deps"] = word.deps
    if word.misc != BLANK:
        reply["misc"] = word.misc
    return reply
