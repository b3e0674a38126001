"""A sentence as the decoder writes it: piece by piece, each with its move through the target."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from model_core.networks.writer.spelling import Speller, Token
from model_core.networks.writer.vocabulary import END, LOWER
from model_core.trees.scores import Integers

# A piece goes on with the word, starts a word in the next slot, or starts one within a `*`.
MOVES = 3
CONTINUE, FILL, ABSORB = range(MOVES)


class Script(NamedTuple):
    """`places[t]` is the guide's row that the decoder stands at when it chooses `pieces[t]`."""

    pieces: list[int]
    moves: list[int]
    places: list[int]


def script_of(
    speller: Speller,
    tokens: Sequence[Token],
    homes: Sequence[tuple[int, int]] | None,
    opens_lower: bool = False,
) -> Script:
    """`homes` has each word's move and row in an exact guide. A loose one stays at row 0."""
    script, place, longest = Script([], [], []), 0, speller.longest_word(tokens)

    def add(piece: int, move: int) -> None:
        script.pieces.append(piece)
        script.moves.append(move)
        script.places.append(place)

    if opens_lower:
        add(LOWER, CONTINUE)
    for token, (move, home) in zip(tokens, homes or [(ABSORB, 0)] * len(tokens), strict=True):
        first, *rest = speller.spell(token)[:longest]
        add(first, move)
        place = home
        for piece in rest:
            add(piece, CONTINUE)
    add(END, CONTINUE)
    return script


def one_each(count: int) -> list[tuple[int, int]]:
    """The homes of words under a guide that has one slot for each."""
    return [(FILL, row) for row in range(1, count + 1)]


def tokens_of(pieces: Integers) -> Integers:
    """A search's token is a piece with its move: piece × 3 + move."""
    return (pieces[:, None] * MOVES + np.arange(MOVES)).ravel()


def window_rows(places: Sequence[int], rows: int, window: int, loose: bool) -> Integers:
    """[T, window]: the rows of s that the decoder sees. A loose guide shows only its marker."""
    ahead = np.zeros(window, np.int64) if loose else np.arange(window)
    return np.add.outer(places, ahead).clip(max=rows - 1).astype(np.int64)
