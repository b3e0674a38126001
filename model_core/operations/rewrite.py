"""One rewrite of a sentence, with its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from model_core.english.meaning.comparison import Comparison
from model_core.english.meaning.frame import Frame
from model_core.english.meaning.interpretation import Asked
from model_core.english.transforms.source import Span
from model_core.english.transforms.surface import Typed
from model_core.text.document import Sentence, Word
from model_core.text.pos_sequence import Slot, pos_distance

Verdict = Literal["same", "paraphrase", "changed", "ungrammatical"]
ACCEPTED = ("same", "paraphrase")


class Judgement(NamedTuple):
    """`meaning` is None without a judge. `reason` completes "it …", for a bad verdict."""

    verdict: Verdict
    meaning: float | None = None
    reason: str | None = None

    @classmethod
    def by_rules(cls, comparison: Comparison) -> "Judgement":
        """Without a judge, other words cannot be shown to say the same."""
        if comparison.faithful:
            return cls("same")
        is_mistake = (comparison.fault or "").startswith("has a mistake")
        return cls("ungrammatical" if is_mistake else "changed", None, comparison.described)


@dataclass(frozen=True)
class Rewrite:
    """`sentence` holds the words as the parser reads them. A lost span's place is None."""

    typed: Typed
    sentence: Sentence
    frame: Frame
    # One slot for each word.
    target: Sequence[Slot]
    asked: Asked
    comparison: Comparison
    spans: Sequence[Span | None]
    log_prob: float = 0.0
    # Why a transform left the sentence as it was.
    obstacle: str | None = None
    # The request's target, where that is loose or has runs.
    pattern: Sequence[Slot] | None = None
    judged: Judgement | None = None

    @property
    def misfits(self) -> list[int]:
        return [i for i, word in enumerate(self.sentence.words) if not self.target[i].matches(word)]

    @property
    def placed_words(self) -> list[Word]:
        """The parsed words, with their offsets in the rewrite's text."""
        starts = zip(self.sentence.words, self.typed.starts, strict=True)
        return [replace(word, start=start, end=start + len(word.form)) for word, start in starts]

    @cached_property
    def distance(self) -> int:
        target, words = self.pattern or self.target, self.sentence.words
        # Most fit word by word, and the distance takes quadratic time.
        fits = len(target) == len(words) and all(map(Slot.matches, target, words))
        return 0 if fits else pos_distance(target, words)

    def measured(self) -> "Rewrite":
        """With its distance computed now, so that ranking many rewrites is no long step."""
        _ = self.distance
        return self

    @property
    def judgement(self) -> Judgement:
        if self.obstacle:
            meaning = self.judged and self.judged.meaning
            return Judgement("changed", meaning, f"stays as it was, since {self.obstacle}")
        return self.judged or Judgement.by_rules(self.comparison)

    @property
    def is_accepted(self) -> bool:
        return self.judgement.verdict in ACCEPTED

    @property
    def is_verified(self) -> bool:
        return self.judgement.verdict == "same" and not self.distance
