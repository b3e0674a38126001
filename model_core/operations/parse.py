"""Parse: from text, words or CoNLL-U to tags, lemmas and trees."""

import io
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from model_core.errors import InputError
from model_core.networks.parser.annotator import Column
from model_core.networks.parser.architecture import PARSER
from model_core.networks.parser.config import Decoder
from model_core.networks.parser.parser import ParseOptions
from model_core.operations.context import Context
from model_core.operations.engine import Operation
from model_core.operations.fields import Fields, Input, Strings
from model_core.operations.formats import ConlluResult, Format, ParseResult, SvgResult, rendering
from model_core.operations.results import Result
from model_core.operations.spacy_format import SpacyResult
from model_core.steps import Steps
from model_core.text.conllu import read_conllu
from model_core.text.document import Document, Newlines, Sentence, Span
from model_core.text.layout import given_sentences, laying_out
from model_core.text.typesetting import restore_forms
from model_core.text.whitespace import BLANKS, is_blank

_SOURCES = "text", "tokens", "conllu"


class ProtectedSpan(Fields):
    """A part of `text`, by code points, end exclusive."""

    start: int = Field(ge=0)
    end: int = Field(ge=0)


class ParseInput(Input):
    """Give one of `text`, `tokens` and `conllu`."""

    own = (*_SOURCES, "protect")
    nested = {"protect": ProtectedSpan}

    text: str | None = Field(None, description="Raw text.")
    tokens: Annotated[list[Strings], Field(fail_fast=True)] | None = Field(
        None, description="Sentences of words, taken as given."
    )
    conllu: str | None = Field(None, description="CoNLL-U, whose words and comments are kept.")
    split_sentences: bool = Field(True, description="If false, `text` is one sentence.")
    newlines: Newlines | None = Field(
        None,
        description="What a single line break is: a `space`, a sentence's end (`break`), or "
        "whichever the layout shows (`auto`, the default but in bundles of formats 1 to 3).",
    )
    protect: Annotated[list[ProtectedSpan], Field(fail_fast=True)] | None = Field(
        None, description="Spans of `text`. Each is one word, and no sentence ends inside it."
    )
    decoder: Decoder | None = Field(None, description="`mst` allows crossing arcs.")
    confidence: bool = Field(False, description="Add each arc's marginal probability.")
    entities: bool = Field(False, description="Add each sentence's named entities.")
    noun_phrases: bool = Field(False, description="Add each sentence's base noun phrases.")
    keep: list[Column] = Field([], fail_fast=True, description="Columns of `conllu` to leave.")
    format: Format = Field("json", description="`spacy` is what `Doc.from_json` loads.")

    @property
    def cost(self) -> float:
        if self.tokens is not None:
            return 300e-6 * len(self.tokens) + 50e-6 * sum(map(len, self.tokens))
        return text_cost(self.text or "") + conllu_cost(self.conllu or "")


def text_cost(text: str) -> float:
    return 500e-6 + 12e-6 * len(text)


def conllu_cost(conllu: str) -> float:
    return 60e-6 * conllu.count("\n")


def parse(fields: ParseInput, context: Context) -> Steps[Steps[Result]]:
    """Leave the sentences to the request's batches, and return the steps that follow them."""
    decoder = fields.decoder or context.pipeline[PARSER].decoder
    given = [name for name in _SOURCES if getattr(fields, name) is not None]
    if len(given) != 1:
        found = " and ".join(given) or "none"
        raise InputError(f"give exactly one of text, tokens and conllu (found {found})")
    if fields.keep and fields.conllu is None:
        raise InputError("keep: only conllu input has columns to keep; send conllu, or drop keep")
    if fields.protect and fields.text is None:
        raise InputError("protect: only text is cut into words; send text, or drop protect")
    if fields.entities:
        context.pipeline[PARSER].recognizer()  # a bundle without one fails this input alone
    longest = context.limits.sentence_words
    if fields.text is not None:
        protected = protected_spans(fields.text, fields.protect or ())
        document = context.segment_later(fields.text, fields.split_sentences)
        document.newlines, document.protected = fields.newlines, protected
    elif fields.tokens is not None:
        document = yield from laying_out_given(given_sentences(fields.tokens, longest), context)
    else:
        lines = io.StringIO(fields.conllu, newline="")
        document = yield from laying_out_given(read_conllu(lines, "conllu", longest), context)
    options = ParseOptions(decoder, fields.confidence, frozenset(fields.keep), fields.entities)
    context.parse_later(document, options)
    return _answering(document, fields, context)


def _answering(document: Document, fields: ParseInput, context: Context) -> Steps[Result]:
    restore_forms(document, on_one_line=fields.format == "svg")
    is_conllu = fields.conllu is not None
    return (
        yield from rendering(document, fields.format, is_conllu, context.join, fields.noun_phrases)
    )


def protected_spans(text: str, spans: Iterable[ProtectedSpan]) -> list[Span]:
    """Check the spans, and put them in order. One that is given twice counts once."""
    places: dict[Span, int] = {}
    for index, span in enumerate(spans):
        if not span.start < span.end <= len(text):
            raise InputError(
                f"protect[{index}]: needs start < end <= {len(text)}, the text's length"
            )
        if is_blank(text[span.start]) or BLANKS.match(text[span.end - 1]):
            raise InputError(f"protect[{index}]: starts or ends with whitespace; narrow it")
        places.setdefault((span.start, span.end), index)
    for before, span_after in pairwise(ordered := sorted(places)):
        if span_after[0] < before[1]:
            raise InputError(
                f"protect[{places[span_after]}]: overlaps protect[{places[before]}]; join them"
            )
    return ordered


def laying_out_given(sentences: Iterable[Sentence], context: Context) -> Steps[Document]:
    """Lay out given sentences, and stop at the request's limit."""

    def counted() -> Iterator[Sentence]:
        for sentence in sentences:
            context.count_words(len(sentence.words))
            yield sentence

    return laying_out(counted())


PARSE = Operation(
    "parse",
    "Find words, tags, lemmas and dependency trees",
    ParseInput,
    ParseResult | ConlluResult | SpacyResult | SvgResult,
    parse,
    {"text": "Dogs bark."},
)
