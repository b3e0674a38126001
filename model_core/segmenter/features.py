"""What the segmenter reads of a piece, and what it says about the cut after it."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from model_core.parser.vocabulary import SPELLING_FEATURES, bucket, spelling_features, word_key
from model_core.segmenter.tokenizer import PARAGRAPH, Piece

# The piece itself, its spelling features, and the gaps around it.
FEATURES = SPELLING_FEATURES + 2
_LONGEST_READ = 40


class Cut(IntEnum):
    """The largest unit that ends at a piece."""

    NONE = 0
    WORD = 1  # inside a multiword token
    TOKEN = 2
    SENTENCE = 3


def piece_features(text: str, pieces: Sequence[Piece], buckets: int) -> NDArray[np.int64]:
    """Return hashed features [T, FEATURES] for pieces that start a paragraph."""
    gaps_before = [PARAGRAPH, *(piece.gap for piece in pieces)]
    rows = [
        _row(text[max(start, end - _LONGEST_READ) : end], before, after, buckets)
        for (start, end, after), before in zip(pieces, gaps_before, strict=False)
    ]
    return np.array(rows, np.int64)


@lru_cache(maxsize=30_000)
def _row(form: str, gap_before: int, gap_after: int, buckets: int) -> tuple[int, ...]:
    features = ["=" + word_key(form), *spelling_features(form), f"gaps {gap_before} {gap_after}"]
    return tuple(bucket(feature, buckets) for feature in features)
