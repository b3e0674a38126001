"""Beam search for a frame's words in a target's positions, on either back end."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model_core.english.words import listed
from model_core.meaning.frame import Frame
from model_core.meaning.tree import Node
from model_core.realizer.config import RealizerConfig
from model_core.realizer.content import MOST_FORMS, Content, ContentReader
from model_core.realizer.vocabulary import PADDING, Copy, RealizerVocabulary, spelling
from model_core.runtime.backend import Network
from model_core.text.document import BLANK
from model_core.text.pos_sequence import Slot
from model_core.trees.scores import Floats, Integers

# All bonuses and costs are in nats.
_SPAN_BONUS, _BROKEN_SPAN_COST = 2.0, 40.0
# For leaving a phrase whose head is still to come, as in "from" and then another place's name.
_STRAY_COST = 4.0
_OPEN_TAGS = listed("NN NNS NNP NNPS JJ JJR JJS RB CD VB VBD VBG VBN VBP VBZ UH ADD FW")
_AS_TYPED = -1


class Priorities(NamedTuple):
    """For saying a word of the source that bears meaning, and against making one up.

    Taggers and people disagree on "Fed" and "boxy", so at the cost `misfit`, an open word may
    stand as it was typed under any open tag, and a span's word under any at all.
    """

    kept: float
    invented: float
    misfit: float


FLUENT, COMPLETE = Priorities(1.5, 1.0, 7.0), Priorities(6.0, 6.0, 2.0)


class Realization(NamedTuple):
    """`score` is `log_prob` with the search's bonuses."""

    words: list[Node]
    log_prob: float
    score: float


class Noise(NamedTuple):
    """Gumbel noise of this scale on each choice makes the search sample."""

    rng: np.random.Generator
    temperature: float


class Spans(NamedTuple):
    """Indices of source words: all that must stay, and those that must follow the one before."""

    locked: frozenset[int] = frozenset()
    joined: frozenset[int] = frozenset()


class _Choices(NamedTuple):
    """The O words that may stand at one position. `bonus` is −∞ for one that only competes."""

    slots: Integers
    forms: Integers
    entries: Integers
    bonus: NDArray[np.floating]
    # The model's probabilities sum to 1 over this many; the others are outside what it learned.
    admitted: int


class Realizer:
    """Safe to share between threads."""

    def __init__(
        self, config: RealizerConfig, vocabulary: RealizerVocabulary, network: Network
    ) -> None:
        self.vocabulary, self._network = vocabulary, network
        self._reader, self._hidden = ContentReader(vocabulary), config.decoder_hidden
        invents = [float(entry.bears_meaning) for entry in vocabulary.entries]
        self._invents = np.array([np.inf] * vocabulary.first_entry + invents)

    def write(
        self,
        frame: Frame,
        target: Sequence[Slot],
        width: int,
        spans: Spans = Spans(),  # noqa: B008
        noise: Noise | None = None,
        priorities: Priorities = FLUENT,
    ) -> list[Realization]:
        """Return up to `width` sentences with one word a position, the best first."""
        pins = [self._pinned_entries(slot)[0] if slot.word else PADDING for slot in target]
        return self._search(frame, target, pins, width, spans, noise, priorities)

    def log_prob(self, frame: Frame, words: Sequence[Node], tags: bool = True) -> float:
        """log p(words | frame, their tags), or given only their number."""
        target = [Slot(word.tag if tags else BLANK, word.form) for word in words]
        (only,) = self._search(frame, target, [PADDING] * len(words), 1, Spans(), None, FLUENT)
        return only.log_prob

    def _search(
        self,
        frame: Frame,
        target: Sequence[Slot],
        pins: list[int],
        width: int,
        spans: Spans,
        noise: Noise | None,
        priorities: Priorities,
    ) -> list[Realization]:
        network, ids = self._network, self.vocabulary.target_ids
        content = self._reader.read(frame, frame.items, spans.locked)
        tags = np.array([ids.get(slot.tag, ids[BLANK]) for slot in target])
        heads, below = content.heads[None], content.below[None]
        inputs = np.stack([tags, pins], -1)[None], self._reader.links(content, tags)[None]
        slots, positions = network.run("encode", content.features[None], heads, *inputs)
        positions = network.to_numpy(positions)
        origins = [None, *(item.node.origin for item in content.items)]
        locked = np.array([origin in spans.locked for origin in origins])
        joined = np.array([*(origin in spans.joined for origin in origins), False])
        kept = priorities.kept * np.array([False, *(item.bears_meaning for item in content.items)])
        is_noun = np.array([False, *(item.clause is None for item in content.items)])
        outside = (1 - content.below) * (kept > 0)
        choices = [
            self._choices(
                content, slot, tag, index, kept + _SPAN_BONUS * locked, locked, priorities
            )
            for index, (slot, tag) in enumerate(zip(target, tags, strict=True))
        ]

        free, one_hot = np.ones((1, 1, len(origins)), np.float32), np.eye(len(origins), dtype="f4")
        state = np.zeros((1, 2, self._hidden), np.float32)
        previous = last = taken = np.zeros(1, np.int64)
        scores = log_probs = np.zeros(1)
        paths = np.zeros((1, 0), np.int64)
        for index, choice in enumerate(choices):
            here = positions[:, index : index + 1].repeat(len(paths), 0)
            history = previous[:, None], one_hot[last][:, None], free, state
            outputs = network.run("decode", slots, heads, below, here, *history)
            pointer, written, state = map(network.to_numpy, outputs)
            logits = pointer[:, 0, choice.slots] + written[:, 0, choice.entries]
            step = np.minimum(logits - _log_sum_exp(logits[:, : choice.admitted]), 0)
            totals = scores[:, None] + step + choice.bonus  # [K, O]
            totals[free[:, 0, choice.slots] == 0] = -np.inf
            # [K, S]: the slots outside a phrase that has begun without its head
            headless = ((1 - free[:, 0]) @ content.below.T > 0) * free[:, 0] * is_noun
            strays = (headless @ outside > 0)[:, choice.slots]
            totals -= _STRAY_COST * strays
            if spans.joined:
                continues = choice.slots == taken[:, None] + 1
                owes = joined[taken + 1][:, None] & (taken > 0)[:, None]
                totals -= _BROKEN_SPAN_COST * (~continues & (owes | joined[choice.slots]))
            if spans.locked:
                unsaid = (free[:, 0] @ locked)[:, None] - locked[choice.slots]
                totals -= _BROKEN_SPAN_COST * (unsaid > len(choices) - index - 1)
            if noise:
                totals += noise.temperature * noise.rng.gumbel(size=totals.shape)
            rows, columns = _best_cells(totals, width)
            scores, log_probs = totals[rows, columns], log_probs[rows] + step[rows, columns]
            previous, taken = choice.entries[columns], choice.slots[columns]
            last, free, state = np.where(taken, taken, last[rows]), free[rows], state[rows]
            free[np.arange(len(rows)), 0, taken] = taken == 0
            paths = np.column_stack([paths[rows], columns])
        return [
            Realization(
                [self._word(content, *place) for place in zip(target, choices, path, strict=True)],
                log_prob,
                score,
            )
            for path, log_prob, score in zip(
                paths.tolist(), log_probs.tolist(), scores.tolist(), strict=True
            )
        ]

    def _choices(
        self,
        content: Content,
        slot: Slot,
        tag: int,
        index: int,
        slot_bonus: Floats,
        locked: NDArray[np.bool_],
        priorities: Priorities,
    ) -> _Choices:
        admitted = self.vocabulary.admitted[tag]
        fits, alone = admitted[content.entries], admitted & self.vocabulary.needs_no_slot
        form_bonus = slot_bonus[:, None].repeat(MOST_FORMS, 1)
        entry_bonus = -priorities.invented * self._invents
        if slot.word:
            word = spelling(Node(slot.word, slot.word, "X", slot.tag))
            spelled = np.zeros_like(fits)
            for row, forms in enumerate(content.forms, 1):
                spelled[row, : len(forms)] = [form.text.lower() == word for form in forms]
            fits |= spelled & ~(spelled & fits).any(1, keepdims=True)
            form_bonus[~spelled] = -np.inf
            entry_bonus = np.full(len(alone), -np.inf)
            for entry in self._pinned_entries(slot):
                alone[entry], entry_bonus[entry] = True, 0
        (entries,) = alone.nonzero()
        if not np.isfinite(entry_bonus[entries]).any():
            raise slot.unfillable(index)
        slots, forms = fits.nonzero()
        nothing = np.zeros(len(entries), np.int64)
        is_open = np.array([False, *(item.node.tag in _OPEN_TAGS for item in content.items)])
        may_misfit = (locked | (is_open & (slot.tag in _OPEN_TAGS))) & (slot.word is None)
        (misfits,) = (may_misfit & ~fits.any(1)).nonzero()
        as_tagged = self.vocabulary.copy_id(Copy.SAME, slot.tag)
        return _Choices(
            np.concatenate([slots, nothing, misfits]),
            np.concatenate([forms, nothing, np.full(len(misfits), _AS_TYPED)]),
            np.concatenate([content.entries[fits], entries, np.full(len(misfits), as_tagged)]),
            np.concatenate(
                [form_bonus[fits], entry_bonus[entries], slot_bonus[misfits] - priorities.misfit]
            ),
            len(slots) + len(entries),
        )

    def _pinned_entries(self, slot: Slot) -> list[int]:
        vocabulary = self.vocabulary
        word = spelling(Node(slot.word or "", "", "X", slot.tag))
        admitted = vocabulary.admitted[vocabulary.target_ids.get(slot.tag, -1)]
        known = [entry for entry in vocabulary.ids_by_form.get(word, ()) if admitted[entry]]
        return known or [vocabulary.copy_id(Copy.UNKNOWN, slot.tag)]

    def _word(self, content: Content, place: Slot, choices: _Choices, column: int) -> Node:
        slot, entry = int(choices.slots[column]), int(choices.entries[column])
        if choices.forms[column] == _AS_TYPED:
            word = replace(content.items[slot - 1].node, head=None)
        elif slot:
            node = content.items[slot - 1].node
            form = content.forms[slot - 1][choices.forms[column]]
            is_same = form.text.lower() == spelling(node)
            word = replace(node, form=node.form if is_same else form.text, tag=form.tag, head=None)
        elif entry >= self.vocabulary.first_entry:
            text, lemma, tag, classes, _ = self.vocabulary.entry(entry)
            word = Node(text, lemma, (*classes, "X")[0], tag)
        else:
            word = Node("", "", "X", place.tag)
        word.form = place.word or word.form
        return word


def _log_sum_exp(scores: Floats) -> Floats:
    """[K, O] → [K, 1]."""
    peak = scores.max(1, keepdims=True)
    return np.asarray(peak + np.log(np.exp(scores - peak).sum(1, keepdims=True)))


def _best_cells(totals: NDArray[np.floating], count: int) -> tuple[Integers, Integers]:
    """The rows and columns of the greatest finite cells, in order."""
    cells = totals.ravel()
    best = np.argpartition(-cells, min(count, len(cells)) - 1)[:count]
    best = best[np.lexsort((best, -cells[best]))]
    rows, columns = np.divmod(best[np.isfinite(cells[best])], totals.shape[1])
    return rows, columns
