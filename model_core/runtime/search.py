"""The one beam search. K is the hypotheses that are alive, and C the choices at a position."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from model_core.steps import Steps, Work
from model_core.trees.scores import Floats, Integers

State = TypeVar("State")
# From a search and its columns' tokens [C] to nats that are added to [K, C]; −∞ forbids a cell.
Mask = Callable[["Search[Any]", Integers], Floats]


class Hypothesis(NamedTuple):
    """`score` ranks it, and is `log_prob` with the masks and the noise. `memo` is for masks."""

    tokens: tuple[int, ...]
    score: float
    log_prob: float
    memo: Any


class Noise(NamedTuple):
    """Gumbel noise of this scale on each choice makes a search sample."""

    rng: np.random.Generator
    temperature: float


class Scored(NamedTuple):
    """One step's result. Without `tokens` [C], a column's token is its index."""

    log_probs: Floats  # [K, C]
    state: Any
    tokens: Integers | None = None


class Decoder(ABC, Generic[State]):
    """Scores next tokens. Searches share a step if they share a decoder, so a model keeps one."""

    @abstractmethod
    def step(self, searches: "Sequence[Search[State]]") -> Iterable[Scored]:
        """Score each search as if alone. A failed batch is run again, so change no state."""

    @abstractmethod
    def reorder(self, state: State, parents: Integers, tokens: Integers) -> State:
        """From a step's state to that in which row k is row `parents[k]` after `tokens[k]`."""

    def cost(self, search: "Search[State]") -> float:
        """A step's seconds on a typical core. The scheduler corrects the scale."""
        return 100e-6 + 20e-6 * len(search.alive)

    def _fill(self, searches: "Sequence[Search[State]]") -> None:
        for search, scored in zip(searches, self.step(searches), strict=True):
            search.scored = scored


@dataclass(eq=False)
class Search(Generic[State]):
    """A hypothesis ends when it takes the token `end`, which it does not keep, or at `length`.

    `steps.together` advances several searches at once.
    """

    decoder: Decoder[State]
    state: State
    width: int
    length: int
    masks: Sequence[Mask] = ()
    end: int | None = None
    noise: Noise | None = None
    # The first hypothesis's memo, and the next one from a memo and a token. Memos are immutable.
    memo: Any = None
    remember: Callable[[Any, int], Any] | None = None
    # In nats. Hypotheses this far below one that has ended are not waited for.
    margin: float = np.inf
    # Scores are carried between steps in this type.
    precision: type[np.floating] = np.float64
    position: int = field(init=False, default=0)
    alive: list[Hypothesis] = field(init=False)
    scored: Scored = field(init=False)

    def run(self) -> Steps[list[Hypothesis]]:
        """Return up to `width` hypotheses, best first; none if the masks leave no way.

        It stops once `width` ended ones beat all that are alive, whatever bonus might follow.
        """
        decoder, width = self.decoder, self.width
        self.alive, ended = [Hypothesis((), 0.0, 0.0, self.memo)], list[Hypothesis]()
        for position in range(self.length):
            self.position = position
            yield Work(decoder._fill, [self], [decoder.cost(self)])
            parents = self._extend(ended)
            ended = _best(ended, width)
            if not self.alive or (len(ended) == width and ended[-1].score >= self.alive[0].score):
                return ended
            if ended and ended[0].score - self.margin > self.alive[0].score:
                return ended
            tokens = np.array([hypothesis.tokens[-1] for hypothesis in self.alive], np.int64)
            self.state = decoder.reorder(self.scored.state, parents, tokens)
        return _best(ended + self.alive, width)

    def _extend(self, ended: list[Hypothesis]) -> Integers:
        """Replace `alive` by its best continuations, and return the row that each comes from."""
        log_probs, _, tokens = self.scored
        tokens = np.arange(log_probs.shape[1]) if tokens is None else tokens
        scores = log_probs
        for mask in self.masks:
            scores = scores + mask(self, tokens)
        scores = scores + np.array([[h.score] for h in self.alive], self.precision)
        if self.noise:
            scores = scores + self.noise.temperature * self.noise.rng.gumbel(size=scores.shape)
        # At most `width` of the best can end here, so twice as many refill the beam.
        cells = _best_cells(scores, self.width * (1 if self.end is None else 2))
        found = cells[0], tokens[cells[1]], scores[cells], log_probs[cells]
        before, self.alive, parents = self.alive, [], []
        for row, token, score, gained in zip(*(part.tolist() for part in found), strict=True):
            path, _, log_prob, memo = before[row]
            if token == self.end:
                ended.append(Hypothesis(path, score, log_prob + gained, memo))
                continue
            memo = self.remember(memo, token) if self.remember else memo
            self.alive.append(Hypothesis((*path, token), score, log_prob + gained, memo))
            parents.append(row)
            if len(parents) == self.width:
                break
        return np.array(parents, np.int64)


def _best(hypotheses: list[Hypothesis], count: int) -> list[Hypothesis]:
    return sorted(hypotheses, key=lambda hypothesis: -hypothesis.score)[:count]


def _best_cells(scores: Floats, count: int) -> tuple[Integers, Integers]:
    """The rows and columns of the greatest finite cells, in order."""
    # Partitioning is slow among many equal values, and most cells are forbidden.
    (cells,) = np.isfinite(scores.ravel()).nonzero()
    costs = -scores.ravel()[cells]
    if len(cells) > count:
        (best,) = (costs <= np.partition(costs, count - 1)[count - 1]).nonzero()
        cells, costs = cells[best], costs[best]
    rows, columns = np.divmod(cells[costs.argsort(stable=True)[:count]], scores.shape[1])
    return rows, columns
