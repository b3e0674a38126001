"""The masks of the writer's search: the target's shape, real words, the source's words, and z."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, reduce
from itertools import chain
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from model_core.networks.writer.lexicon import ANY_TAG, Spelling, WordList
from model_core.networks.writer.script import ABSORB, CONTINUE, FILL, MOVES
from model_core.networks.writer.spelling import Speller
from model_core.networks.writer.vocabulary import END, LOWER
from model_core.runtime.search import Search
from model_core.trees.scores import Floats, Integers

# All in nats. A word that does not exist is written only where no other way is left.
_NO_WORD, _OTHER_TAG, _REPEAT, _SIBLING, _FILLED = 40.0, 2.5, 4.0, 0.35, 2.5

# For a cell that is forbidden, and one that is allowed.
_GAINS = np.array([-np.inf, 0], np.float32)

_OPENINGS = (2, 4, 6)
_OWN_MARK, _OTHER_MARK = 3.0, 8.0
# In nats for a cosine of 1 less than the best, and at most. The nearest pieces are always tried.
_UNLIKE, _MOST_UNLIKE, NEAREST = 35.0, 16.0, 4
# Pieces that are further than this below the best all cost the most.
NEAR_COSINE = _MOST_UNLIKE / _UNLIKE


class Progress(NamedTuple):
    """A hypothesis's memo: its words so far, of which the last may go on, and their guide rows."""

    words: tuple[Spelling, ...] = ()
    rows: tuple[int, ...] = ()
    place: int = 0

    @property
    def last_word(self) -> Spelling:
        return self.words[-1] if self.words else ()


class Row(NamedTuple):
    """A slot as the masks see it. `spellings` are those of its pinned word."""

    is_run: bool
    tags: int = ANY_TAG
    spellings: tuple[Spelling, ...] = ()


class Shape:
    """Keeps to the target: one word in each slot, any number in a run, and the pinned words.

    Rows count from 1, as in the guide. After `budget` pieces, only what is required is written.
    """

    def __init__(
        self, rows: Sequence[Row], is_loose: bool, speller: Speller, budget: int, longest: int
    ) -> None:
        self.rows = [Row(True)] if is_loose else [Row(False), *rows]
        self._speller, self._budget, self._longest = speller, budget, longest
        self._has_runs = any(row.is_run for row in self.rows)
        # Each has a piece to spare, as a space may be one.
        self.length = budget + 3 + sum(max(map(len, r.spellings), default=2) for r in self.rows)

    def home(self, place: int, move: int) -> int | None:
        """The row of a word that starts with this move, if the move is open."""
        for row in range(place, len(self.rows)):
            if (
                self.rows[row].is_run
                if move == ABSORB
                else row > place and not self.rows[row].is_run
            ):
                return row
            if row > place and move == ABSORB:
                break
        return None

    def advance(self, progress: Progress, token: int) -> Progress:
        (piece, move), (words, rows, place) = divmod(token, MOVES), progress
        if move == CONTINUE:
            return (
                progress._replace(words=(*words[:-1], (*words[-1], piece))) if words else progress
            )
        place = self.home(place, move) or 0
        return Progress((*words, (piece,)), (*rows, place), place)

    def wanted(self, progress: Progress) -> Iterable[int]:
        yield from (END, self._speller.filler, *self._pinned_next(progress))
        if (row := self.home(progress.place, FILL)) is not None:
            yield from (spelling[0] for spelling in self.rows[row].spellings)

    def __call__(self, search: Search[Any], tokens: Integers) -> Floats:
        pieces, is_late = tokens[::MOVES] // MOVES, search.position >= self._budget
        spells, allowed = (
            self._speller.spells[pieces],
            np.zeros((len(search.alive), len(tokens)), bool),
        )
        goes_on = spells & ~self._speller.opens_with_space[pieces]
        for cells, hypothesis in zip(allowed, search.alive, strict=True):
            words, _, place = progress = hypothesis.memo
            pinned, following = self.rows[place].spellings, self.home(place, FILL)
            is_whole = not words or (words[-1] in pinned if pinned else self._is_word(words[-1]))
            if pinned:
                cells[CONTINUE::MOVES] = _among(pieces, self._pinned_next(progress))
            elif words and not (is_late and is_whole):
                cells[CONTINUE::MOVES] = goes_on if not is_late else pieces == self._speller.filler
            elif not search.position:
                cells[CONTINUE::MOVES] = pieces == LOWER
            if not is_whole:
                continue
            if following is not None:
                firsts = [spelling[0] for spelling in self.rows[following].spellings]
                cells[FILL::MOVES] = _among(pieces, firsts) if firsts else spells
            elif words:
                cells[CONTINUE::MOVES] |= pieces == END
            required = sum(not row.is_run for row in self.rows[place + 1 :])
            has_room = not (is_late and words) and len(words) + required < self._longest
            if has_room and self.home(place, ABSORB) is not None:
                cells[ABSORB::MOVES] = spells
        # Every finished hypothesis earns the same, but a run cannot put off the slots after it.
        gains = _GAINS.take(allowed)
        if self._has_runs:
            gains[:, FILL::MOVES] += _FILLED
        return gains

    def _is_word(self, spelling: Spelling) -> bool:
        return spelling != (self._speller.space,)

    def _pinned_next(self, progress: Progress) -> list[int]:
        word, spellings = progress.last_word, self.rows[progress.place].spellings
        return [s[len(word)] for s in spellings if len(s) > len(word) and s[: len(word)] == word]


class RealWords:
    """Each word is in one of the lists, and by preference can bear its slot's tag."""

    def __init__(self, lists: Sequence[WordList], shape: Shape) -> None:
        self._lists, self._shape = lists, shape
        self._continuations: dict[Spelling, Integers] = {}

    def continuations(self, word: Spelling) -> Integers:
        """The pieces that a word can go on with. A short start has thousands."""
        if word not in self._continuations:
            pieces = chain.from_iterable(words.continuations.get(word, ()) for words in self._lists)
            self._continuations[word] = np.fromiter(pieces, np.int64)
        return self._continuations[word]

    def __call__(self, search: Search[Any], tokens: Integers) -> Floats:
        pieces, shape = tokens[::MOVES] // MOVES, self._shape
        tags = reduce(np.bitwise_or, (words.first_tags[pieces] for words in self._lists))
        unknown, end = np.float32(_NO_WORD) * (tags == 0), pieces.searchsorted(END)

        @cache
        def at(place: int) -> Floats:
            costs, following = np.zeros((MOVES, len(pieces)), np.float32), shape.home(place, FILL)
            costs[ABSORB] = unknown
            if following is not None and not shape.rows[following].spellings:
                is_other = tags & shape.rows[following].tags == 0
                costs[FILL] = unknown + np.float32(_OTHER_TAG) * is_other
            return costs

        @cache
        def after(place: int, word: Spelling) -> Floats:
            costs, row = at(place).copy(), shape.rows[place]
            if not row.spellings:
                costs[CONTINUE] = _NO_WORD
                costs[CONTINUE, pieces.searchsorted(self.continuations(word))] = 0
            if word and not row.spellings:
                borne = reduce(or_, (words.tags.get(word, 0) for words in self._lists))
                cost = _OTHER_TAG * (not borne & row.tags) if borne else _NO_WORD
                costs[CONTINUE, end] = cost
                costs[FILL:] += cost
            return -costs.T.ravel()

        return np.array([after(h.memo.place, h.memo.last_word) for h in search.alive])


class Coverage:
    """Rewards each of the source's words as often as the source has it, and no more.

    `keys` gives a spelling's word, `bonuses` the reward for each use of a word, and `joins` that
    for two words in a row. A word is counted when it ends.
    """

    def __init__(
        self,
        keys: Mapping[Spelling, str],
        bonuses: Mapping[str, Sequence[float]],
        joins: Mapping[tuple[str, str], float],
    ) -> None:
        self._keys, self._bonuses, self._joins = keys, bonuses, joins

    def __call__(self, search: Search[Any], tokens: Integers) -> Floats:
        gains = np.array([[self._gain(h.memo.words)] for h in search.alive], np.float32)
        ends_word = tokens == END * MOVES
        ends_word[FILL::MOVES] = ends_word[ABSORB::MOVES] = True
        return np.asarray(gains * ends_word)

    def _gain(self, words: Sequence[Spelling]) -> float:
        if not words or (key := self._keys.get(words[-1])) is None:
            return 0.0
        earlier = [self._keys.get(word, "") for word in words[:-1]]
        bonuses, uses = self._bonuses[key], earlier.count(key)
        joined = self._joins.get((earlier[-1], key), 0.0) if earlier else 0.0
        return (
            bonuses[uses] + joined
            if uses < len(bonuses)
            else min(bonuses[0], -_REPEAT * bool(bonuses[0]))
        )


class Echo:
    """Prefers at each position a piece whose embedding is like z's vector there, and ends with z.

    The decoder has learned to reword, and alone it puts a synonym or a commoner spelling in some
    sentences that it should give back. `cosines` [S, N] are those of the sorted `pieces`, which
    may leave out any that is near to no vector. The last row is the end's.
    """

    def __init__(self, pieces: Integers, cosines: Floats, words: int) -> None:
        self._pieces, self._words, end = pieces, words, pieces.searchsorted(END)
        self._costs = np.minimum((cosines.max(1, keepdims=True) - cosines) * _UNLIKE, _MOST_UNLIKE)
        self._costs[:, end], self._costs[-1] = _NO_WORD, _NO_WORD
        self._costs[-1, end] = 0
        self._nearest = pieces[np.argpartition(self._costs, NEAREST)[:, :NEAREST]].tolist()

    def wanted(self, progress: Progress) -> list[int]:
        written = sum(map(len, progress.words))
        return [piece for row in self._nearest[written : written + 2] for piece in row]

    def __call__(self, search: Search[Any], tokens: Integers) -> Floats:
        left = max(0, len(self._costs) - 1 - search.position)
        # A word may not go on if the words after it would then have no pieces.
        is_tight = np.array([[self._words - len(h.memo.words) >= left] for h in search.alive])
        goes_on = (tokens % MOVES == CONTINUE) & (tokens != END * MOVES)
        columns = self._pieces[:-1].searchsorted(pieces := tokens // MOVES)
        is_listed, most = self._pieces[columns] == pieces, _MOST_UNLIKE if left else _NO_WORD
        costs = np.where(is_listed, self._costs[-1 - left, columns], most)
        return np.asarray(-(costs + _NO_WORD * (is_tight & goes_on)), np.float32)


class OneMark:
    """Only a hypothesis's likeliest final mark is cheap, lest the beam fill with the others.

    `marks` has their pieces, and `own` is the source's, which is preferred.
    """

    def __init__(self, marks: Sequence[int], own: int) -> None:
        self._marks, self._own = marks, own

    def __call__(self, search: Search[Any], tokens: Integers) -> Floats:
        listed = tokens // MOVES
        (columns,) = reduce(or_, (listed == mark for mark in self._marks)).nonzero()
        costs = np.zeros((len(search.alive), len(tokens)), np.float32)
        if len(columns):
            pieces = listed[columns]
            scores = search.scored.log_probs[:, columns] + _OWN_MARK * (pieces == self._own)
            costs[:, columns] = _OTHER_MARK * (pieces != pieces[scores.argmax(1), None])
        return -costs


def opening(rank: int, search: Search[Any], tokens: Integers) -> Floats:
    """A sentence with no target opens with the piece that is likeliest but for `rank` others."""
    if search.position:
        return np.zeros(len(tokens), np.float32)
    starts = np.flatnonzero(tokens % MOVES == ABSORB)
    ranked = starts[np.argsort(-search.scored.log_probs[0, starts], stable=True)]
    is_chosen = np.arange(len(tokens)) == ranked[min(rank, len(ranked) - 1)]
    return np.where(is_chosen, 0, -_NO_WORD).astype(np.float32)


def variety(search: Search[Any], tokens: Integers) -> Floats:
    """A hypothesis pays for each better one that opens alike, and more for a longer opening."""
    seen, costs = Counter[object](), []
    for hypothesis in search.alive:
        openings = {hypothesis.memo.words[:length] for length in _OPENINGS}
        costs.append([_SIBLING * sum(seen[opening] for opening in openings)])
        seen.update(openings)
    return -np.array(costs, np.float32)


def _among(pieces: Integers, wanted: Sequence[int]) -> Any:
    """`np.isin` for sorted pieces that hold all the wanted ones, and far quicker."""
    found = np.zeros(len(pieces), bool)
    found[pieces.searchsorted(wanted)] = True
    return found
