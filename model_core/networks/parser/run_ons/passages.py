"""Which words get a second look, and in what portions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from model_core.trees.scores import Floats

_FINAL_MARKS = ".?!…。？！।؟"
# At the end of some words: a mark, and after it perhaps quotes, brackets and notes' numbers.
_MARKED = re.compile(rf"((?<!\d)[{_FINAL_MARKS}](\[[^\[\]]*\]|[^\w\[]|[\d_⁰¹²³⁴⁵⁶⁷⁸⁹])*|[:;])$")
_WORDS_AFTER_A_MARK, _LONGEST_END = 16, 80
_FEWEST_WORDS, _FEWEST_AFTER_A_CAPITAL, _MOST_CAPITALS = 4, 12, 0.15
_OWN_WORDS, _CONTEXT = 80, 16


class Passage(NamedTuple):
    """Words that are read together: the passage's own, and some context on both sides."""

    forms: list[str]
    own: slice
    # For the gap after each of its own words; the network fills them in.
    scores: Floats


def is_final_mark(form: str) -> bool:
    return form[-1] in _FINAL_MARKS and not form[0].isalnum()


def run_ons(forms: Sequence[str], start: int, stops: Sequence[int]) -> Iterator[slice]:
    """Join a paragraph's sentences up to each mark or capital, and yield what is typed as chat is.

    The sentences begin at `start`, and each ends before one of `stops`.
    """
    is_joined = False
    for stop in stops:
        is_marked = forms[stop - 1] == "." or _is_marked(forms, start, stop)
        if not (is_marked or stop == stops[-1] or _has_capital(forms[stop])):
            is_joined = True
            continue
        if (is_joined or not is_marked) and _is_chat(forms[start:stop]):
            yield slice(start, stop)
        start, is_joined = stop, False


def _is_marked(forms: Sequence[str], start: int, stop: int) -> bool:
    end = " ".join(forms[max(start, stop - _WORDS_AFTER_A_MARK) : stop])
    return bool(_MARKED.search(end[-_LONGEST_END:]))


def _has_capital(form: str) -> bool:
    """A lone one, as English "I" is, says nothing."""
    return form[0].isupper() and len(form) > 1


def _is_chat(forms: Sequence[str]) -> bool:
    """Headings, addresses and signatures have more capitals, by which the segmenter knows them."""
    capitals = sum(map(_has_capital, forms[1:]))
    fewest = _FEWEST_AFTER_A_CAPITAL if forms[0][0].isupper() else _FEWEST_WORDS
    return len(forms) >= fewest and capitals <= _MOST_CAPITALS * len(forms)


def passages(forms: list[str]) -> list[Passage]:
    """Their own words are all but the last, after which there is no gap."""
    gaps, found = len(forms) - 1, []
    count = -(-gaps // _OWN_WORDS)
    for part in range(count):
        start, stop = gaps * part // count, gaps * (part + 1) // count
        first = max(0, start - _CONTEXT)
        own, scores = slice(start - first, stop - first), np.empty(stop - start, np.float32)
        found.append(Passage(forms[first : stop + _CONTEXT], own, scores))
    return found


def scores_of(parts: Iterable[Passage]) -> list[float]:
    return [score for part in parts for score in part.scores.tolist()]
