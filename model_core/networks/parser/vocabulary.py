"""What the parser's ids stand for, and the features of a word."""

import re
import struct
import zlib
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from model_core.config import Config
from model_core.networks.parser.memo import Memo
from model_core.text.normalize import normalize

UNKNOWN, ROOT = 0, 1
RESERVED_IDS = 2
# Columns of a feature row; the hashed spelling features follow them.
WORD_COLUMN, VECTOR_COLUMN, FIRST_SPELLING_COLUMN = 0, 1, 2
SPELLING_FEATURES = 8
_ROW = struct.Struct(f"{FIRST_SPELLING_COLUMN + SPELLING_FEATURES}q")
ROOT_ROW = _ROW.pack(ROOT, ROOT, *[0] * SPELLING_FEATURES)
# A spelling feature is hashed after the mark of its kind, and a CRC can go on from the mark's.
_HASHES_OF_MARKS = tuple(map(zlib.crc32, b"# 1< 3< 5< 1> 2> 3> 4>".split()))
_DIGIT = re.compile(r"\d")
_LONG_RUN = re.compile(r"(.)\1{2,}", re.DOTALL)


def word_key(form: str) -> str:
    """The spelling under which a word is looked up: case and digits are left to its shape."""
    key = normalize(form).lower()
    return key if key.isalpha() else _DIGIT.sub("0", key)


def _spelling(form: str) -> tuple[str, tuple[int, ...]]:
    """Return the word's key, and the hashes of its shape, prefixes and suffixes."""
    key = word_key(form)
    affixes = _shape(form), key[:1], key[:3], key[:5], key[-1:], key[-2:], key[-3:], key[-4:]
    encode = str.encode if form.isascii() else _encoded
    return key, tuple(map(zlib.crc32, map(encode, affixes), _HASHES_OF_MARKS))


# The parser meets a new word just after the segmenter has.
SPELLINGS = Memo(_spelling, 16_000)
spelling = SPELLINGS.__getitem__


def stable_hash(feature: str) -> int:
    """Hash a feature alike in every process. Bundles depend on this function."""
    return zlib.crc32(_encoded(feature))


def _encoded(feature: str) -> bytes:
    return feature.encode("utf-8", "surrogatepass")


def unpacked(rows: Sequence[bytes]) -> NDArray[np.int64]:
    """Rows of features are kept as bytes, which join far faster than tuples."""
    return np.frombuffer(bytearray().join(rows), np.int64).reshape(len(rows), -1)


def real_places(lengths: NDArray[np.int64], size: int) -> NDArray[np.bool_]:
    """[B] → [B, size], which is false at the padding."""
    return np.arange(size) < lengths[:, None]


def _shape(form: str) -> str:
    if form.isascii() and form.isalpha() and form[1:].islower():
        return ("Xxx" if form[0].isupper() else "xx")[: len(form)]
    return _LONG_RUN.sub(r"\1\1", "".join(map(_character_shape, normalize(form)[:40])))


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

    def feature_row(self, form: str, buckets: int) -> bytes:
        key, hashes = spelling(form)
        ids = self.word_ids.get(key, UNKNOWN), self.vector_ids.get(key, UNKNOWN)
        return _ROW.pack(*ids, *[value % buckets for value in hashes])
