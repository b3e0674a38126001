"""From paragraphs to run-ons, and from those to the parser's states."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model_core.networks.parser.parser import Parser
from model_core.networks.parser.run_ons.passages import Passage, is_final_mark, passages, run_ons
from model_core.networks.parser.run_ons.reader import parser_states
from model_core.text.document import Sentence
from model_core.text.layout import opens_paragraph
from training.parser.typing_styles import Style, paragraph_size
from training.parser.variation import without_apostrophes

# The forms of each of its sentences.
Paragraph = list[list[str]]
_PAUSES = frozenset(',;:"“”()-–—') | {"--"}
# The share of paragraphs whose last sentence keeps its mark, as in "it broke what now?".
_LAST_MARK_STAYS = 0.15
_PASSAGES_AT_ONCE = 4000


class Lesson(NamedTuple):
    """A passage of n words."""

    states: NDArray[np.float16]  # [1 + n, D]
    ends: NDArray[np.float32]  # [n − 1]: 1 where a sentence ends, and 0 where none does


def treebank_paragraphs(sentences: Iterable[Sentence]) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for sentence in sentences:
        if not paragraphs or opens_paragraph(sentence):
            paragraphs.append([])
        paragraphs[-1].append(sentence.forms)
    return paragraphs


def made_up_paragraphs(sentences: Iterable[Sentence], rng: random.Random) -> Iterator[Paragraph]:
    unused = (sentence.forms for sentence in sentences)
    while paragraph := list(islice(unused, paragraph_size(rng))):
        yield paragraph


def typed(paragraph: Paragraph, style: Style, rng: random.Random) -> Paragraph:
    sentences = []
    for number, forms in enumerate(paragraph, 1):
        is_last = number == len(paragraph)
        stays = rng.random() >= style.unstopped or (is_last and rng.random() < _LAST_MARK_STAYS)
        words = forms[:-1] if is_final_mark(forms[-1]) and not stays else forms
        if style.drops_pauses:
            words = [form for form in words if form not in _PAUSES]
        words = list(map(without_apostrophes, words)) if style.drops_apostrophes else words
        first, *others = (
            [form.lower() for form in words or forms] if style.lower else words or forms
        )
        sentences.append([first.lower() if style.small_openings else first, *others])
    return sentences


def lessons_of(paragraphs: Iterable[Paragraph], parser: Parser) -> list[Lesson]:
    """Only of what the segmenter would hand over, if it found these sentences."""
    unread, lessons = chain.from_iterable(map(_passages, paragraphs)), []
    while part := list(islice(unread, _PASSAGES_AT_ONCE)):
        ends = {id(passage): own for passage, own in part}
        for own, _, states in parser_states(parser, [passage for passage, _ in part]):
            for passage, rows in zip(own, parser.network.to_numpy(states), strict=True):
                rows = rows[: 1 + len(passage.forms)].astype(np.float16)
                lessons.append(Lesson(rows, ends[id(passage)]))
    return lessons


def _passages(paragraph: Sequence[list[str]]) -> Iterator[tuple[Passage, NDArray[np.float32]]]:
    forms, stops = list(chain.from_iterable(paragraph)), list(accumulate(map(len, paragraph)))
    ends = np.zeros(len(forms), np.float32)
    ends[np.array(stops) - 1] = 1
    for span in run_ons(forms, 0, stops):
        reached = span.start
        for passage in passages(forms[span]):
            first = reached - passage.own.start
            yield passage, ends[first : first + len(passage.forms) - 1]
            reached += len(passage.scores)
