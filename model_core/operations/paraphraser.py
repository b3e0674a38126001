"""Rewrites of one sentence in any words: the writer's, beside those of the realizer and rules."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from model_core.bundle.pipeline import Pipeline
from model_core.english.transforms.source import Source
from model_core.networks.realizer.architecture import REALIZER
from model_core.networks.writer.architecture import WRITER
from model_core.operations.drafter import LOOSELY, SPARE, Drafter, differ, distinct
from model_core.operations.judging import Examiner, doubting_runners_up
from model_core.operations.openings import openings_of, shared_opening
from model_core.operations.rewrite import Judgement, Rewrite, Verdict
from model_core.operations.rewriter import Rewriter
from model_core.runtime.search import Noise
from model_core.steps import Steps, one_by_one, together
from model_core.text.pos_sequence import Slot, has_runs

# The meaning that ends the search for more.
_SURE = 0.93
# What a nat of the writer's is worth beside the judge's.
_WRITER_WEIGHT = 0.15
# A loose target is also tried as it stands if its length is this near to the text's.
_NEAR_LENGTH = 4
# From this meaning on, a verified rewrite or a loose fit needs no rivals.
# A nat of the judge's doubt costs this many tags.
_FAIRLY_SURE, _DOUBT_COST = 0.8, 12.0
# A variant with less meaning is often wrong, and is given only where there are this few.
_TRUSTED, _FEW = 0.85, 3
# The realizer is this sure only where the text's own words plainly fill the target.
_PLAIN_LOG_PROB = -0.5


class Paraphraser:
    """Each method returns rewrites with their verdicts, the best first."""

    def __init__(self, pipeline: Pipeline, source: Source, longest: int) -> None:
        self._pipeline, self._source = pipeline, source
        self._rewriter = Rewriter(pipeline, source)
        self._tree = self._rewriter.frame.tree
        self._examiner = Examiner(pipeline[WRITER], source.sentence.words, self._rewriter.frame)
        self._drafter = Drafter(pipeline, source, self._rewriter, self._examiner, longest)

    def to_target(
        self, target: Sequence[Slot], n: int, noise: Noise | None = None
    ) -> Steps[list[Rewrite]]:
        """The realizer tries first, since it is quicker where only the order changes."""
        found: list[Rewrite] = []
        has_realizer = REALIZER in self._pipeline and not has_runs(target)
        if has_realizer:
            tried = yield from self._rewriter.to_target(target, n, noise, insists=False)
            found = yield from self._examiner.judged(
                [r for r in tried if r.comparison.keeps_words or _is_plain(r)]
            )
            verified = (r for r in found if r.is_verified and not self._adds_will(r))
            if sum(_meaning(r) >= _FAIRLY_SURE for r in verified) == n:
                return found
        plain = {r.typed.text for r in found if _is_plain(r)}
        written = yield from self._drafter.to_target(target, n, noise)
        found = yield from self._with_best(found, distinct(written, found), n)
        if has_runs(target):
            found = yield from _measured(found, target)
        if nearest := [r.distance for r in found if r.comparison.keeps_words]:
            # The text as it stands is no answer where its words can come nearer to the target.
            own = self._source.typed
            found = [r for r in found if r.typed.text != own or r.distance <= min(nearest)]
        # A bare MD asks for the future, unless a modal can stand for a word: "must" for "have to".
        own_time = [rewrite for rewrite in found if not self._adds_will(rewrite)]
        standing_in = (r for r in own_time if r.is_accepted and r.comparison.dropped)
        if any(_meaning(r) >= _FAIRLY_SURE and not r.distance for r in standing_in):
            found = own_time
        found = sorted(doubting_runners_up(sorted(found, key=_rank)), key=_rank)
        # Where all are doubted, the tagger may have misread what the realizer was sure of.
        return sorted(found, key=lambda r: not r.is_accepted and 1 + (r.typed.text not in plain))[
            :n
        ]

    def near_target(
        self, target: Sequence[Slot], guide: Sequence[Slot], n: int, noise: Noise | None = None
    ) -> Steps[list[Rewrite]]:
        """`guide` is the target with an example's small words. The last resort is the text."""
        searches = [self._drafter.to_target(guide, n, noise, LOOSELY, loose=True)]
        if has_runs(target) or abs(len(target) - len(self._tree.nodes)) <= _NEAR_LENGTH:
            searches.append(self._drafter.to_target(target, n, noise, LOOSELY))
        if not has_runs(guide):
            searches += [
                self._drafter.to_target(frame, n, noise, LOOSELY) for frame in openings_of(guide)
            ]
        written = [one for found in (yield from together(searches)) for one in found[: n + 3]]
        edited = [r for r in (yield from self._rewriter.variants(2 * SPARE)) if r.is_verified]
        own = replace((yield from self._rewriter.itself()), pattern=target)

        def nearer(rewrites: Iterable[Rewrite]) -> Steps[list[Rewrite]]:
            placed = yield from _measured(rewrites, target)
            return [r for r in placed if n > 1 or r.distance < own.distance]

        near = yield from nearer(edited + written)
        found = yield from self._examiner.judged(distinct([own, *near]))
        if own.distance and not any(_meaning(r) >= _FAIRLY_SURE for r in found[1:]):
            drafts = yield from self._drafter.unguided(n + SPARE, noise)
            others = yield from nearer(distinct(drafts, found))
            found += yield from self._examiner.judged(others[: 2 * SPARE])

        def cost(rewrite: Rewrite) -> tuple[bool, bool, float]:
            # Leaving words out brings a sentence nearer too, so nearness must not outbid doubt.
            doubt = -_DOUBT_COST * math.log(_meaning(rewrite))
            shared = shared_opening(guide, rewrite.sentence.forms)
            is_no_nearer = rewrite.distance >= own.distance
            return not rewrite.is_accepted, is_no_nearer, rewrite.distance - shared + doubt

        found.sort(key=cost)
        return sorted(found[:n], key=_rank)

    def variants(self, n: int, noise: Noise | None = None) -> Steps[list[Rewrite]]:
        """Accepted ones only, from the writer and the rules in turn, each of its own structure."""
        edited = [r for r in (yield from self._rewriter.variants(n)) if _is_natural(r)]
        reworded = yield from self._rewriter.requests(n)
        reworded = [r for r in reworded if differ(r.sentence, self._source.sentence)]
        requests = yield from self._examiner.judged(reworded, vouched=True)
        drafts = distinct((yield from self._drafter.unguided(n, noise)), edited + requests)
        room = 2 * n + SPARE - sum(rewrite.is_accepted for rewrite in requests)
        judged = yield from self._examiner.judged([*edited, *drafts[:room]])
        written = sorted(judged[len(edited) :], key=lambda rewrite: -_meaning(rewrite))
        kinds = (
            [r for r in own if r.is_accepted] for own in (written, requests, judged[: len(edited)])
        )
        in_turn = [rewrite for some in zip_longest(*kinds) for rewrite in some if rewrite]
        chosen: list[Rewrite] = []
        for rewrite in sorted(in_turn, key=lambda rewrite: _meaning(rewrite) < _TRUSTED):
            has_room = _meaning(rewrite) >= _TRUSTED or len(chosen) < _FEW
            if has_room and all(differ(rewrite.sentence, other.sentence) for other in chosen):
                chosen.append(rewrite)
            yield None
        return sorted(chosen[:n], key=_rank)

    def _adds_will(self, rewrite: Rewrite) -> bool:
        trees = self._tree, rewrite.frame.tree
        before, after = (sum(n.tag == "MD" and n.lemma == "will" for n in t.nodes) for t in trees)
        return after > before

    def _with_best(
        self, judged: list[Rewrite], drafts: Sequence[Rewrite], n: int
    ) -> Steps[list[Rewrite]]:
        """Judging takes as long as writing, so a draft that cannot come first is left out."""
        first = yield from self._examiner.judged(drafts[:n])
        found = judged + first
        if all(_is_sure(rewrite) and not rewrite.distance for rewrite in first):
            return found
        for draft in drafts[n : n + SPARE]:
            verdict: Verdict = "same" if draft.comparison.faithful else "paraphrase"
            at_best = _rank(replace(draft, judged=Judgement(verdict, _SURE)))
            rivals = (r for r in found if r.typed.text != self._source.typed)
            if sum(_rank(r) <= at_best and not self._adds_will(r) for r in rivals) < n:
                found += yield from self._examiner.judged([draft])
        return found


def _measured(rewrites: Iterable[Rewrite], pattern: Sequence[Slot]) -> Steps[list[Rewrite]]:
    return one_by_one(replace(rewrite, pattern=pattern).measured() for rewrite in rewrites)


def _meaning(rewrite: Rewrite) -> float:
    meaning = rewrite.judgement.meaning
    return max(1e-4, rewrite.comparison.faithful if meaning is None else meaning)


def _is_natural(edited: Rewrite) -> bool:
    """Nobody says "the bill was paid by me"."""
    agents = (node for node in edited.frame.tree.nodes if node.relation == "obl:agent")
    return edited.is_verified and all(node.upos != "PRON" for node in agents)


def _is_plain(realized: Rewrite) -> bool:
    """A misread word counts as both added and dropped."""
    added, dropped, _ = realized.comparison
    is_whole = len(added) == len(dropped) and "X" not in added
    return is_whole and realized.log_prob > _PLAIN_LOG_PROB


def _is_sure(rewrite: Rewrite) -> bool:
    return rewrite.is_accepted and _meaning(rewrite) >= _SURE


def _rank(rewrite: Rewrite) -> tuple[bool, bool, int, float]:
    """The verified, the accepted by their distance, then the rest by how sensible they are."""
    merit = math.log(_meaning(rewrite)) + _WRITER_WEIGHT * rewrite.log_prob
    return (
        not rewrite.is_verified,
        not rewrite.is_accepted,
        rewrite.is_accepted * rewrite.distance,
        -merit,
    )
