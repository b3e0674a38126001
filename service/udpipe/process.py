"""`/udpipe/process`, from its parameters to its reply."""

import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from model_core.errors import InputError
from model_core.networks.parser.annotator import Column
from model_core.networks.parser.architecture import PARSER
from model_core.networks.parser.parser import ParseOptions
from model_core.operations.context import Context
from model_core.operations.engine import Engine, Prepared
from model_core.operations.parse import conllu_cost, laying_out_given, text_cost
from model_core.steps import Steps, one_by_one
from model_core.text.conllu import portable_conllu, read_conllu, too_long, with_attribute
from model_core.text.document import BLANK, Document, Sentence
from model_core.text.layout import described
from model_core.text.whitespace import is_blank
from service.udpipe import formats
from service.udpipe.models import find_model

_LINE = re.compile(r"[^\r\n]+")
_TOKENIZER_OPTIONS = ("presegmented", "ranges", "normalized_spaces")
_READERS: dict[str, Callable[[str, int], Iterator[Sentence]]] = {
    "conllu": lambda data, longest: read_conllu(io.StringIO(data, newline=""), "data", longest),
    "horizontal": formats.read_horizontal,
    "vertical": formats.read_vertical,
}
# UDPipe's tokenizer for any language. The model's own stands in for it, with the same options.
_GENERIC_TOKENIZER = "generic_tokenizer"
# Each format's writer, and the options that it takes.
_WRITERS = {
    "conllu": (portable_conllu, ("v1", "v2")),
    "horizontal": (formats.write_horizontal, ("paragraphs",)),
    "vertical": (formats.write_vertical, ("paragraphs",)),
    "plaintext": (formats.write_plain, ("normalized_spaces",)),
}


@dataclass(frozen=True)
class _Request:
    data: str
    tokenizer: set[str] | None  # its options, if it is on
    input: str
    tags: bool
    parses: bool
    output: str
    output_options: set[str]


def prepare(engine: Engine, parameters: Mapping[str, str]) -> Prepared:
    """As in UDPipe, parameters of other names and the tagger's and parser's options do nothing."""
    context = Context(find_model(engine, parameters.get("model", "")), engine.limits)
    if "data" not in parameters:
        raise InputError("data: is missing; send the text or the sentences in it")
    tokenizer, given = None, "conllu"
    if "tokenizer" in parameters:
        tokenizer = _options("tokenizer", parameters["tokenizer"], _TOKENIZER_OPTIONS)
    elif (given := _format("input", parameters, [*_READERS, _GENERIC_TOKENIZER])) not in _READERS:
        tokenizer = _options("input", parameters["input"].partition("=")[2], _TOKENIZER_OPTIONS)
    output = _format("output", parameters, _WRITERS)
    options = _options(
        "output", parameters.get("output", "").partition("=")[2], _WRITERS[output][1]
    )
    data = parameters["data"]
    tags, parses = (parameters.get(step, "none") != "none" for step in ("tagger", "parser"))
    request = _Request(data, tokenizer, given, tags, parses, output, options)
    cost = conllu_cost if tokenizer is None and given == "conllu" else text_cost
    return Prepared(context, cost(data), _processing(request, context))


def _format(name: str, parameters: Mapping[str, str], known: Collection[str]) -> str:
    given = parameters.get(name, "").partition("=")[0] or "conllu"
    if given not in known:
        raise InputError(f"{name}: unknown format {given[:40]!r}; choose from {', '.join(known)}")
    return given


def _options(name: str, value: str, known: Collection[str]) -> set[str]:
    options = {option.partition("=")[0].strip() for option in value.split(";", 16)} - {""}
    for option in sorted(options - {*known}):
        raise InputError(f"{name}: unknown option {option[:40]!r}; choose from {', '.join(known)}")
    return options


def _processing(request: _Request, context: Context) -> Steps[dict[str, Any]]:
    if request.tokenizer is not None:
        document = yield from _tokenized(request.data, "presegmented" in request.tokenizer, context)
    else:
        given = _READERS[request.input](
            request.data.removeprefix("\ufeff"), context.limits.sentence_words
        )
        document = yield from laying_out_given(given, context)
    if request.tags or request.parses:
        yield from _annotating(document, request, context)
    result = "".join((yield from one_by_one(_written(_finished(document, request), request))))
    parser = context.pipeline.manifest.entry(PARSER)
    credits = parser.credits if parser else ()
    return {"model": context.pipeline.label, "acknowledgements": credits, "result": result}


def _tokenized(data: str, by_lines: bool, context: Context) -> Steps[Document]:
    if not by_lines:
        document = context.segment_later(data, split_sentences=True)
        yield from context.parsing()
        return document
    context.check_text(data)
    document, lines = Document(data, []), []
    for line in _LINE.finditer(data):
        if not is_blank(line[0]):
            lines.append((line.start(), context.segment_later(line[0], split_sentences=False)))
        yield None
    yield from context.parsing()
    for offset, part in lines:
        if len(part.sentences) > 1:  # clients pair lines with trees
            raise InputError(
                f"data, at character {offset}: {too_long(context.limits.sentence_words)}"
            )
        for sentence in part.sentences:
            for unit in (*sentence.words, *sentence.multiword_tokens):
                unit.start, unit.end = unit.start + offset, unit.end + offset  # type: ignore[attr-defined]
            document.sentences.append(sentence)
        yield None
    return document


def _annotating(document: Document, request: _Request, context: Context) -> Steps[None]:
    """One network tags and parses, so what was not asked for is kept, or put back."""
    words = [] if request.parses else [w for s in document.sentences for w in s.words]
    heads, relations = [word.head for word in words], [word.deprel for word in words]
    keep: frozenset[Column] = frozenset(() if request.tags else get_args(Column))
    yield context.pipeline[PARSER].work(document.sentences, ParseOptions(keep=keep))
    for word, head, relation in zip(words, heads, relations, strict=True):
        word.head, word.deprel = head, relation


def _finished(document: Document, request: _Request) -> Iterator[Sentence]:
    """Given CoNLL-U keeps its own comments and spacing."""
    if request.tokenizer is None and request.input == "conllu":
        yield from document.sentences
        return
    options = request.tokenizer or set()
    keeps_spacing = request.tokenizer is not None and "normalized_spaces" not in options
    for sentence in described(document, new_paragraph=True):
        if sentence is document.sentences[0]:
            sentence.comments.insert(0, "# newdoc")
        for token, _ in sentence.tokens():
            if not keeps_spacing:
                token.misc = "SpaceAfter=No" if "SpaceAfter=No" in token.misc else BLANK
            elif token.end == len(document.text):
                token.misc = with_attribute(token.misc, "SpaceAfter", "No")
            if "ranges" in options:
                token.misc = with_attribute(token.misc, "TokenRange", f"{token.start}:{token.end}")
        yield sentence


def _written(sentences: Iterable[Sentence], request: _Request) -> Iterator[str]:
    is_normalized = "normalized_spaces" in request.output_options
    write = formats.write_line if is_normalized else _WRITERS[request.output][0]
    if request.output_options == {"v1"}:
        write = formats.write_conllu_v1
    if is_normalized or "paragraphs" in request.output_options:
        return formats.with_paragraphs((sentence, write(sentence)) for sentence in sentences)
    return map(write, sentences)
