"""`/parse` for one input."""

import io
from collections.abc import Iterable, Iterator

from model_core.errors import InputError
from model_core.operations.context import Context
from model_core.operations.formats import rendering
from model_core.operations.replies import Result
from model_core.operations.requests import ParseInput
from model_core.parser.parser import ParseOptions
from model_core.steps import Steps
from model_core.text.conllu import read_conllu
from model_core.text.document import Document, Sentence
from model_core.text.layout import given_sentences, laying_out


def parse(fields: ParseInput, context: Context) -> Steps[Steps[Result]]:
    decoder = fields.decoder or context.pipeline.parser.decoder
    given = [name for name in fields.own if getattr(fields, name) is not None]
    if len(given) != 1:
        found = " and ".join(given) or "none"
        raise InputError(f"give exactly one of text, tokens and conllu (found {found})")
    if fields.keep and fields.conllu is None:
        raise InputError("keep: only conllu input has columns to keep; send conllu, or drop keep")
    longest = context.limits.sentence_words
    if fields.text is not None:
        document = context.segment_later(fields.text, fields.split_sentences)
    elif fields.tokens is not None:
        document = yield from reading(given_sentences(fields.tokens, longest), context)
    else:
        lines = io.StringIO(fields.conllu, newline="")
        document = yield from reading(read_conllu(lines, "conllu", longest), context)
    context.parse_later(document, ParseOptions(decoder, fields.confidence, frozenset(fields.keep)))
    return rendering(document, fields.format, is_conllu=fields.conllu is not None)


def reading(sentences: Iterable[Sentence], context: Context) -> Steps[Document]:
    """Lay out given sentences, and stop at the request's limit."""

    def counted() -> Iterator[Sentence]:
        for sentence in sentences:
            context.count_words(len(sentence.words))
            yield sentence

    return laying_out(counted())
