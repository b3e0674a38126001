"""Beam search, written once for words, tags and word classes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model_core.savae.vocabulary import BOUNDARY
from model_core.trees.scores import Floats, Integers

# Given each hypothesis's last token [K] and the row of the last call that it continues [K],
# return log-probabilities [K, V].
Step = Callable[[Integers, Integers], Floats]


class Choice(NamedTuple):
    """The tokens allowed at a position, each with a log-probability of its own as a bonus."""

    ids: Integers
    bonus: NDArray[np.floating]

    @classmethod
    def among(cls, ids: Sequence[int]) -> "Choice":
        return cls(np.array(ids, np.int64), np.zeros(len(ids), np.float32))


END = Choice.among([BOUNDARY])


class Hypothesis(NamedTuple):
    """`log_prob` includes the choices' bonuses."""

    ids: tuple[int, ...]
    log_prob: float


def any_length(ids: Sequence[int], longest: int) -> list[Choice]:
    """The choices that allow every sequence of 1 to `longest` of these tokens."""
    return [Choice.among(ids), *[Choice.among([BOUNDARY, *ids])] * (longest - 1), END]


def beam_search(
    step: Step,
    choices: Sequence[Choice],
    width: int,
    adjust: Callable[[Sequence[Hypothesis], Floats], None] | None = None,
) -> list[Hypothesis]:
    """Return up to `width` sequences that end in BOUNDARY, best first, without that token.

    `adjust` may lower the hypotheses' next log-probabilities [K, V] in place.
    """
    alive = [Hypothesis((), 0.0)]
    finished: list[Hypothesis] = []
    parents = [0]
    for choice in choices:
        last = [hypothesis.ids[-1] if hypothesis.ids else BOUNDARY for hypothesis in alive]
        log_probs = step(np.array(last, np.int64), np.array(parents, np.int64))
        if adjust:
            adjust(alive, log_probs)
        so_far = np.array([hypothesis.log_prob for hypothesis in alive], np.float32)
        scores = (log_probs[:, choice.ids] + choice.bonus + so_far[:, None]).ravel()
        # At most `width` of the best can end here, so twice as many refill the beam.
        count = min(2 * width, len(scores))
        best = np.argpartition(-scores, count - 1)[:count]
        extended, parents = [], []
        for cell in best[np.lexsort((best, -scores[best]))].tolist():
            row, token = cell // len(choice.ids), int(choice.ids[cell % len(choice.ids)])
            ids, log_prob = alive[row].ids, float(scores[cell])
            if token == BOUNDARY:
                finished.append(Hypothesis(ids, log_prob))
                continue
            extended.append(Hypothesis((*ids, token), log_prob))
            parents.append(row)
            if len(extended) == width:
                break
        alive, finished = extended, sorted(finished, key=lambda h: -h.log_prob)[:width]
        if not alive or (len(finished) == width and finished[-1].log_prob >= alive[0].log_prob):
            break
    return finished
