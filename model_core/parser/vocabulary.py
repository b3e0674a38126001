"""What the parser's ids stand for, and the features of a word."""

import re
import zlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from model_core.config import Config
from model_core.text.normalize import normalize

UNKNOWN, ROOT = 0, 1
RESERVED_IDS = 2
# Columns of a feature row; the hashed spelling features follow them.
WORD_COLUMN, VECTOR_COLUMN, FIRST_SPELLING_COLUMN = 0, 1, 2
SPELLING_FEATURES = 8
_DIGIT = re.compile(r"\d")
_LONG_RUN = re.compile(r"(.)\1{2,}", re.DOTALL)


def word_key(form: str) -> str:
    """The spelling under which a word is looked up: case and digits are left to its shape."""
    return _DIGIT.sub("0", normalize(form).lower())


def spelling_features(form: str) -> list[str]:
    """Return `SPELLING_FEATURES` strings: the shape, prefixes and suffixes."""
    key = word_key(form)
    shape = "".join(map(_character_shape, normalize(form)[:40]))
    prefixes = [f"{size}<{key[:size]}" for size in (1, 3, 5)]
    suffixes = [f"{size}>{key[-size:]}" for size in (1, 2, 3, 4)]
    return ["#" + _LONG_RUN.sub(r"\1\1", shape), *prefixes, *suffixes]


def bucket(feature: str, buckets: int) -> int:
    """Hash a feature alike in every process. Bundles depend on this function."""
    return zlib.crc32(feature.encode("utf-8", "surrogatepass")) % buckets


def _character_shape(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x"
    if character.isdigit():
        return "0"
    return character if character.isascii() else "§"


class ParserVocabulary(Config):
    """Words are most frequent first, and their ids start after the reserved ones."""

    words: tuple[str, ...]
    vector_words: tuple[str, ...] = ()
    # UPOS, XPOS and FEATS are predicted together, so that they never contradict each other.
    analyses: tuple[tuple[str, str, str], ...]
    relations: tuple[str, ...]

    @cached_property
    def word_ids(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.words, RESERVED_IDS)}

    @cached_property
    def vector_ids(self) -> dict[str, int]:
        return {word: i for i, word in enumerate(self.vector_words, RESERVED_IDS)}

    def column_values(self, column: str) -> list[str]:
        """Each analysis's `upos`, `xpos` or `feats`."""
        index = ("upos", "xpos", "feats").index(column)
        return [analysis[index] for analysis in self.analyses]

    def tag_ids(self, column: str) -> dict[str, int]:
        """The ids that the tag BiLSTM reads."""
        tags = sorted(set(self.column_values(column)))
        return {tag: i for i, tag in enumerate(tags, RESERVED_IDS)}

    def feature_row(self, form: str, buckets: int) -> tuple[int, ...]:
        key = word_key(form)
        spelling = (bucket(feature, buckets) for feature in spelling_features(form))
        return self.word_ids.get(key, UNKNOWN), self.vector_ids.get(key, UNKNOWN), *spelling


def with_root(rows: Sequence[tuple[int, ...]]) -> NDArray[np.int64]:
    """Return a sentence's features [T + 1, F], with the root's row first."""
    return np.array([(ROOT, ROOT, *[0] * SPELLING_FEATURES), *rows], np.int64)
