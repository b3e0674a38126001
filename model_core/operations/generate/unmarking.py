"""A passage's sentences without their Markdown and typesetting, and the way back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from model_core.english.transforms.markup import Markup
from model_core.english.transforms.source import Source, Span
from model_core.english.transforms.surface import Typed
from model_core.operations.generate.passages import sources_of
from model_core.operations.generate.respelling import Respelling
from model_core.operations.generate.schema import GenerateInput
from model_core.operations.inputs import InputReader
from model_core.operations.rewrite import Rewrite
from model_core.steps import Steps, one_by_one
from model_core.text.document import Sentence
from model_core.text.markdown import Markdown


class Unmarked(NamedTuple):
    """`given` is the sentence in the user's text, and `plain` is what to rewrite."""

    given: Source
    plain: Source
    markup: Markup
    respelling: Respelling

    def restored(self, rewrite: Rewrite) -> Rewrite:
        """Raise `CannotApply` where the rewrite would break the Markdown."""
        return _with_markup(self.respelling.restored(rewrite), self.markup)


def markdown_of(fields: GenerateInput, reader: InputReader) -> Markdown:
    if fields.text:
        reader.context.check_text(fields.text)
    return Markdown(fields.text or "", [range(s.start, s.end) for s in fields.spans or ()])


def unmarked(
    fields: GenerateInput, markdown: Markdown, sentences: Sequence[Sentence]
) -> Steps[list[Unmarked]]:
    """`sentences` are those of `markdown.plain`."""
    written = (Respelling(Source(markdown.plain, sentence)).as_written() for sentence in sentences)
    markups = yield from one_by_one(Markup(markdown, source) for source in written)
    typed = yield from one_by_one(map(_as_typed, sentences, markups))
    found = []
    for sentence, markup, given in zip(sentences, markups, sources_of(fields, typed), strict=True):
        respelling = Respelling(replace(markup.plain(given.spans), sentence=sentence))
        found.append(Unmarked(given, respelling.plain(), markup, respelling))
        yield None
    return found


def _as_typed(sentence: Sentence, markup: Markup) -> Sentence:
    """With the offsets of the user's text. The first and last words take in their marks."""
    words = [
        replace(word, start=place.start, end=place.stop)
        for word, place in zip(sentence.words, markup.places, strict=True)
    ]
    words[0].start, words[-1].end = markup.extent.start, markup.extent.stop
    return Sentence(words)


def _with_markup(rewrite: Rewrite, markup: Markup) -> Rewrite:
    typed = markup.around(rewrite.typed)
    pairs = zip(rewrite.sentence.words, typed.words, strict=True)
    sentence = Sentence([replace(word, form=node.form) for word, node in pairs])
    spans = [span and _moved(span, rewrite.typed, typed) for span in rewrite.spans]
    return replace(rewrite, typed=typed, sentence=sentence, spans=spans)


def _moved(span: Span, plain: Typed, marked: Typed) -> Span:
    """A span holds no marks, so it moves with its first word."""
    first = max(index for index, start in enumerate(plain.starts) if start <= span.start)
    shift = marked.starts[first] - plain.starts[first]
    return Span(span.start + shift, span.end + shift)
