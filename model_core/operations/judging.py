"""Giving rewrites their verdicts: by rule where a rule can tell, and else by the judge."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from model_core.english.meaning.differences import differences, hidden_change, new_mistakes, veto
from model_core.english.meaning.frame import Frame
from model_core.networks.writer.judge import Evidence, Odds
from model_core.networks.writer.memory import Memory
from model_core.networks.writer.spelling import Token
from model_core.networks.writer.tokens import own_tags, plain_tokens
from model_core.networks.writer.vocabulary import START
from model_core.networks.writer.writer import Content, Reading, Syntax, Writer
from model_core.operations.rewrite import Judgement, Rewrite
from model_core.steps import Steps, together
from model_core.text.document import Word
from model_core.trees.scores import Floats

# The judge's probability that other words need, and that below which it overrules the rules.
LEAST_PARAPHRASE, _LEAST_SAME = 0.7, 0.6
_FAR_LIKELIER = 2.0  # nats
_BAD_ENGLISH = "does not read as good English; try another or a looser target"
# A row of a rewrite's evidence has this many figures before the states.
PIECE_FIGURES = 9


class Encoded(NamedTuple):
    """A sentence with its latents."""

    tokens: list[Token]
    z: Content
    s: Syntax


class Examiner:
    """Judges the rewrites of one sentence, whose own scores it computes once."""

    def __init__(self, writer: Writer, words: Sequence[Word], frame: Frame) -> None:
        self._writer, self._words, self._frame = writer, words, frame
        self._source: Encoded | None = None
        self._fluencies: dict[tuple[Token, ...], Reading] = {}
        self._unguided: Memory | None = None

    def judged(self, rewrites: Sequence[Rewrite], vouched: bool = False) -> Steps[list[Rewrite]]:
        """Where a rule has `vouched` for their meaning, only their grammar is in doubt."""
        if not (self._writer.judge and rewrites):
            return list(rewrites)
        # The first leaves the source's scores for the others.
        first = yield from self._judged(rewrites[0], vouched)
        others = yield from together(self._judged(rewrite, vouched) for rewrite in rewrites[1:])
        return [first, *others]

    def source(self) -> Steps[Encoded]:
        if self._source is None:
            self._source = yield from self._encoded(self._words)
        return self._source

    def fluency(self, tokens: Sequence[Token]) -> Steps[Reading]:
        if (key := tuple(tokens)) not in self._fluencies:
            self._fluencies[key] = yield from self._writer.fluency(tokens)
        return self._fluencies[key]

    def evidence(self, rewrite: Rewrite) -> Steps[Evidence]:
        """All that a judge may read. Log-probabilities are in nats."""
        writer, source = self._writer, (yield from self.source())
        own = yield from self._encoded(rewrite.placed_words)
        before = (yield from self.fluency(source.tokens)).log_probs
        # Without tags to obey, the decoder shows whether it would say that itself.
        self._unguided = self._unguided or (yield from writer.memory(source.z, writer.no_syntax))
        # A rewrite that has lost something cannot give the source back.
        there, back = yield from together(
            [writer.memory(source.z, own.s), writer.memory(own.z, source.s)]
        )
        forward, unguided, fluency, backward = yield from together(
            [
                writer.reading(there, own.tokens),
                writer.reading(self._unguided, own.tokens),
                self.fluency(own.tokens),
                writer.reading(back, source.tokens),
            ]
        )
        ours, theirs = (z / np.linalg.norm(z, axis=1)[:, None] for z in (source.z.mean, own.z.mean))
        cosines = np.einsum("id,jd->ij", ours, theirs)  # [source pieces, rewrite pieces]
        after = fluency.log_probs
        readings = {"forward": forward, "unguided": unguided, "backward": backward}
        named = {
            **{name: np.log1p(-one.log_probs.sum()) for name, one in readings.items()},
            "fluency": np.arcsinh((after.sum() - before.sum()) / 4),
            "mean fluency": after.mean() - before.mean(),
            "recall": cosines.max(1).mean(),
            "precision": cosines.max(0).mean(),
            "length": np.log(len(source.tokens)),
            "growth": np.log(len(own.tokens) / len(source.tokens)),
            "misfits": min(len(rewrite.misfits), 3),
            "faithful": rewrite.comparison.faithful,
            "same words": rewrite.comparison.keeps_words,
            **differences(self._frame, rewrite.frame, rewrite.asked),
        }
        written = _columns([forward, unguided, fluency], backward.pieces, cosines.max(0))
        return Evidence(
            {name: float(value) for name, value in named.items()},
            np.hstack([written, own.z.mean, forward.states, unguided.states]),
            _columns([backward], forward.pieces, cosines.max(1)),
        )

    def _encoded(self, words: Sequence[Word]) -> Steps[Encoded]:
        writer, tokens = self._writer, plain_tokens(words)
        z, s = (yield from writer.content(tokens)), (yield from writer.syntax(own_tags(words)))
        return Encoded(tokens, z, s)

    def _judged(self, rewrite: Rewrite, vouched: bool) -> Steps[Rewrite]:
        assert self._writer.judge
        odds = self._writer.judge.weigh((yield from self.evidence(rewrite)))
        odds = odds._replace(meaning=odds.grammar) if vouched else odds
        return replace(rewrite, judged=self._judgement(rewrite, odds)).measured()

    def _judgement(self, rewrite: Rewrite, odds: Odds) -> Judgement:
        comparison = rewrite.comparison
        if hidden := hidden_change(self._frame, rewrite.frame):
            return Judgement("changed", 0.0, hidden)
        ours, theirs = (
            [node.plain for node in frame.tree.nodes if not node.is_mark]
            for frame in (self._frame, rewrite.frame)
        )
        if comparison.faithful and (odds.meaning >= _LEAST_SAME or ours == theirs):
            return Judgement("same", odds.meaning)
        barred = veto(self._frame, rewrite.frame, rewrite.asked)
        barred = "does not keep a span whole" if None in rewrite.spans else barred
        if odds.grammar < 0.5:
            mistake = next(iter(new_mistakes(self._frame, rewrite.frame)), None)
            return Judgement("ungrammatical", odds.meaning, mistake or barred or _BAD_ENGLISH)
        if barred:
            return Judgement("changed", 0.0, barred)
        if odds.meaning >= LEAST_PARAPHRASE:
            return Judgement("paraphrase", odds.meaning)
        reason = comparison.described or "may not say the same, though it has the text's words"
        return Judgement("changed", odds.meaning, reason)


def doubting_runners_up(ranked: Sequence[Rewrite]) -> Iterator[Rewrite]:
    """A paraphrase cannot be trusted if a far likelier one has only another preposition.

    The judge sees one candidate at a time, and lets "near our town" pass beside "in our town".
    """
    for place, rewrite in enumerate(ranked):
        ours = rewrite.sentence.words
        for better in ranked[:place] if rewrite.judgement.verdict == "paraphrase" else ():
            pairs = zip_longest(ours, better.sentence.words, fillvalue=Word(""))
            other = [(own, theirs) for own, theirs in pairs if own.form != theirs.form]
            is_far = better.log_prob - rewrite.log_prob > _FAR_LIKELIER
            if is_far and len(other) == 1 and other[0][0].upos == "ADP":
                reason = "has {!r} where {!r} is far likelier".format(*(w.form for w in other[0]))
                judged = rewrite.judgement._replace(verdict="changed", reason=reason)
                rewrite = replace(rewrite, judged=judged)
                break
        yield rewrite


def _columns(readings: Sequence[Reading], others: Sequence[int], cosines: Floats) -> Floats:
    """[T, 2 × readings + 3]: how each piece surprises, and what of it the other sentence has."""
    pieces, known, pairs = readings[0].pieces, set(others), set(pairwise([START, *others]))
    surprises = (np.log1p(nats) for one in readings for nats in (-one.log_probs, one.shortfalls))
    is_known = [piece in known for piece in pieces]
    follows_alike = [pair in pairs for pair in pairwise([START, *pieces])]
    return np.stack([*surprises, cosines, is_known, follows_alike], 1).astype(np.float32)
