"""Sentences without trees, sampled from files of any size in bounded memory."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from model_core.limits import Limits
from model_core.networks.parser.segmenter.segmenter import Segmenter
from model_core.text.conllu import read_conllu
from model_core.text.document import Sentence, Word
from model_core.text.files import read_lines
from model_core.text.whitespace import is_blank
from training.console import console
from training.corpora import is_conllu

# Of all files together: about 200 MB, and more than a run on a CPU gets through.
_MOST_SENTENCES = 1_000_000
# Longer lines are hardly one sentence, and a tree's cost is cubic.
_LONGEST_LINE, _MOST_WORDS = 1000, 100
_LINES_AT_ONCE = 2000


class _Given(NamedTuple):
    """A CoNLL-U sentence's columns, each joined by tabs, which is far smaller than its words."""

    forms: str
    upos: str
    xpos: str


_Entry = str | _Given


class RawText:
    """Lines are cut into words only when they are drawn."""

    def __init__(self, paths: Sequence[Path], limit: int, seed: int) -> None:
        """Read each file once, and keep an even sample of it: `limit` sentences at most."""
        size, rng = min(limit, _MOST_SENTENCES // max(1, len(paths))), random.Random(seed)
        self._files = {path: _reservoir(_entries(path), size, rng) for path in paths}
        for path in (path for path, entries in self._files.items() if size and not entries):
            console.print(f"warning: {path}: holds no sentences")
        self._entries = list(chain.from_iterable(self._files.values()))

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def counts(self) -> dict[Path, int]:
        return {path: len(entries) for path, entries in self._files.items()}

    @property
    def lines(self) -> list[str]:
        return [entry for entry in self._entries if isinstance(entry, str)]

    def sentences(self, segmenter: Segmenter) -> Iterator[Sentence]:
        return _as_sentences(self._entries, segmenter)

    def sample(self, segmenter: Segmenter, count: int, rng: random.Random) -> Iterator[Sentence]:
        return _as_sentences(rng.sample(self._entries, min(count, len(self))), segmenter)


def _entries(path: Path) -> Iterator[_Entry]:
    if not is_conllu(path):
        yield from _short_lines(path)
        return
    for sentence in read_conllu(read_lines(path), str(path)):
        columns = zip(*((w.form, w.upos, w.xpos) for w in sentence.words), strict=True)
        yield _Given(*map("\t".join, columns))


def _short_lines(path: Path) -> Iterator[str]:
    long_lines = 0
    for line in read_lines(path):
        if len(line) > _LONGEST_LINE:
            long_lines += 1
        elif not is_blank(line):
            yield line.strip()
    if long_lines:
        console.print(
            f"warning: {path}: left out {long_lines} lines of over {_LONGEST_LINE} characters; "
            "give one sentence a line"
        )


def _reservoir(entries: Iterable[_Entry], size: int, rng: random.Random) -> list[_Entry]:
    """Every entry has the same chance to stay (Vitter 1985, algorithm R)."""
    kept: list[_Entry] = []
    for seen, entry in enumerate(entries, 1):
        if seen <= size:
            kept.append(entry)
        elif (place := int(rng.random() * seen)) < size:
            kept[place] = entry
    return kept


def _as_sentences(entries: Sequence[_Entry], segmenter: Segmenter) -> Iterator[Sentence]:
    for start in range(0, len(entries), _LINES_AT_ONCE):
        part = entries[start : start + _LINES_AT_ONCE]
        lines = [entry for entry in part if isinstance(entry, str)]
        documents = iter(segmenter.segment_all(lines, False, Limits()))
        for entry in part:
            found = next(documents).sentences if isinstance(entry, str) else [_sentence(entry)]
            yield from (sentence for sentence in found if sentence.length <= _MOST_WORDS)


def _sentence(given: _Given) -> Sentence:
    rows = zip(*(column.split("\t") for column in given), strict=True)
    return Sentence([Word(form, upos=upos, xpos=xpos) for form, upos, xpos in rows])
