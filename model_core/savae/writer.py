"""Finished sentences from the SAVAE, each read back by the parser."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from model_core.parser.parser import Parser
from model_core.savae.savae import Decoded, Posterior, Savae
from model_core.steps import Steps, one_by_one
from model_core.text.document import Sentence, Word
from model_core.text.pos_sequence import Slot
from model_core.trees.scores import Floats

Sampling = Literal["none", "content", "syntax", "both"]
Space = Literal["content", "syntax", "both"]
_BEAM, _SAMPLE_BEAM = 8, 4
# Tag sequences that are tried for a mean of s. A sample takes only its best one.
_STRUCTURES = 4
# Readings of a loose target that are tried, and sentences that the tagger chooses among.
_RESOLUTIONS, _SPARE_CANDIDATES = 3, 7


class Candidate(NamedTuple):
    """`sentence` holds the tokens as the parser reads them."""

    text: str
    sentence: Sentence
    log_prob: float

    def misfits(self, target: Sequence[Slot]) -> list[int]:
        """The positions, from 0, whose word does not bear the target's tag."""
        return [i for i, word in enumerate(self.sentence.words) if not target[i].matches(word)]


class Writer:
    """The paper's ways to get text: reconstruction, interpolation and syntax control."""

    def __init__(self, savae: Savae, parser: Parser) -> None:
        self._savae, self._parser = savae, parser

    def reconstruct(
        self, z: Posterior, s: Posterior, sampling: Sampling, n: int, rng: np.random.Generator
    ) -> Steps[list[Candidate]]:
        """Decode the means `n` ways, or `n` samples one way each."""
        if sampling == "none":
            found = self._savae.decode_text(z.mean, s.mean, max(_BEAM, n), _STRUCTURES)
        else:
            found = yield from one_by_one(
                self._savae.decode_text(
                    z.mean if sampling == "syntax" else z.sample(rng),
                    s.mean if sampling == "content" else s.sample(rng),
                    _SAMPLE_BEAM,
                )[0]
                for _ in range(n)
            )
        return (yield from one_by_one(map(self._finish, self._distinct(found)[:n])))

    def interpolate(
        self, source: Sequence[str], goal: Sequence[str], steps: int, space: Space
    ) -> Steps[list[Candidate]]:
        """Decode evenly spaced points, ends included. A latent outside `space` is the source's."""
        (z, s), (goal_z, goal_s) = self._savae.encode_text(source), self._savae.encode_text(goal)
        contents = np.linspace(z.mean, (z if space == "syntax" else goal_z).mean, steps)
        syntaxes = np.linspace(s.mean, (s if space == "content" else goal_s).mean, steps)
        points = zip(contents, syntaxes, strict=True)
        found = (self._savae.decode_text(z, s, _BEAM, _STRUCTURES)[0] for z, s in points)
        return (yield from one_by_one(map(self._finish, found)))

    def generate(
        self, contents: Sequence[Floats], target: Sequence[Slot], n: int
    ) -> Steps[list[Candidate]]:
        """Write to the target from each z, and return candidates, those that fit it first.

        One z gives the `n` best of its beam; several give one new sentence each.
        """
        readings = self._savae.lexicon.resolve(target, _RESOLUTIONS)
        syntaxes = [self._savae.encode_tags(reading.tags).mean for reading in readings]
        wanted = n if len(contents) == 1 else 1
        width = wanted + _SPARE_CANDIDATES
        written: dict[str, Candidate] = {}
        for z in contents:
            found = [
                decoded.plus(reading.log_prob - readings[0].log_prob)
                for reading, s in zip(readings, syntaxes, strict=True)
                for decoded in self._savae.decode_to_target(z, s, target, reading.tags, width)
            ]
            new = [d for d in self._distinct(found) if self._savae.join(d.tokens) not in written]
            written |= {c.text: c for c in self._best_fitting(new[:width], target, wanted)}
            yield None
        return sorted(written.values(), key=lambda c: (len(c.misfits(target)), -c.log_prob))

    def _best_fitting(
        self, found: Iterable[Decoded], target: Sequence[Slot], count: int
    ) -> list[Candidate]:
        """Parse in order, and only until `count` sentences fit."""
        candidates, fitting = [], 0
        for decoded in found:
            candidates.append(self._finish(decoded))
            fitting += not candidates[-1].misfits(target)
            if fitting == count:
                break
        return sorted(candidates, key=lambda candidate: len(candidate.misfits(target)))[:count]

    def _distinct(self, found: Iterable[Decoded]) -> list[Decoded]:
        """Best first."""
        by_text: dict[str, Decoded] = {}
        for decoded in sorted(found, key=lambda decoded: -decoded.log_prob):
            by_text.setdefault(self._savae.join(decoded.tokens), decoded)
        return list(by_text.values())

    def _finish(self, decoded: Decoded) -> Candidate:
        sentence = Sentence([Word(token) for token in decoded.tokens])
        self._parser.parse([sentence])
        return Candidate(self._savae.join(decoded.tokens), sentence, decoded.log_prob)
