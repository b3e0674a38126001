"""How sure the parser is of a sentence, and how else it might read it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from model_core.networks.parser.parser import Parser
from model_core.runtime.backend import Array
from model_core.steps import Steps, Work
from model_core.text.document import Sentence, Word
from model_core.trees.kernels import BEST_TREES, MARGINALS
from model_core.trees.scores import Floats

# A head, relation or tag needs this probability to make a reading.
_LEAST = 0.08
_MOST_READINGS = 12
# Added to an arc's score, it puts the arc into the best tree.
_FORCE = 100.0
_SECONDS_A_WORD = 200e-6


class Reading(NamedTuple):
    """`odds` are against the best reading, from which it differs at the word `pivot`."""

    sentence: Sentence
    odds: float
    pivot: int | None


@dataclass
class Beliefs:
    """Words are counted from 0. `rivals` are other readings, the likeliest first."""

    sentence: Sentence
    has_rivals: bool
    # The marginals, [word, head + 1], and each word's probability of each fine tag.
    arcs: Floats = field(init=False)
    tags: list[dict[str, float]] = field(init=False)
    rivals: list[Reading] = field(default_factory=list)


def beliefs_about(parser: Parser, forms: Sequence[str], rivals: bool = False) -> Steps[Beliefs]:
    beliefs = Beliefs(Sentence([Word(form) for form in forms]), rivals)
    yield Work(_Weighing(parser), [beliefs], [_SECONDS_A_WORD * len(forms) * (1 + rivals)])
    return beliefs


@dataclass(frozen=True, slots=True)
class _Weighing:
    parser: Parser

    def __call__(self, items: Sequence[Beliefs]) -> None:
        network = self.parser.network
        owners = {id(beliefs.sentence): beliefs for beliefs in items}
        for batch in self.parser.batches(beliefs.sentence for beliefs in items):
            analyses, arcs, latent = network.run("encode", *batch.inputs)
            analyses, arcs = network.to_numpy(analyses), network.to_numpy(arcs)
            for row, sentence in enumerate(batch.sentences):
                own, size = slice(row, row + 1), sentence.length + 1
                chances = _softmax(analyses[row, 1:size])
                scores = arcs[own, :size, :size]
                self._weigh(owners[id(sentence)], chances, scores, latent[own, :size])

    def _weigh(self, beliefs: Beliefs, chances: Floats, scores: Floats, latent: Array) -> None:
        """`chances` is [words, analyses], `scores` [1, T, T] and `latent` [1, T, D]."""
        parser, sentence = self.parser, beliefs.sentence
        network, decoder = parser.network, parser.decoder
        beliefs.arcs = MARGINALS[decoder](scores, [len(chances)])[1][0, 1:]
        beliefs.tags = [{} for _ in chances]
        for index, analysis in zip(*np.nonzero(chances > 1e-3), strict=True):
            own, tag = beliefs.tags[index], parser.vocabulary.analyses[analysis][1]
            own[tag] = own.get(tag, 0.0) + float(chances[index, analysis])
        parser.annotator.tag(sentence.words, chances)

        def attached(scores: Floats) -> tuple[Sentence, Floats]:
            heads = BEST_TREES[decoder](scores, [len(chances)])
            relations = _softmax(network.to_numpy(network.run("label", latent, heads)[0])[0, 1:])
            relations[:, parser.vocabulary.relations.index("root")] = 0
            words = [replace(word) for word in sentence.words]
            parser.annotator.attach(words, heads[0, 1:], relations.argmax(-1))
            return Sentence(words), relations

        best, relations = attached(scores)
        sentence.words = best.words
        if beliefs.has_rivals:
            rivals = [*self._relabelled(best, relations), *self._retagged(beliefs, chances)]
            for odds, index, head in _other_heads(beliefs)[:_MOST_READINGS]:
                forced = scores.copy()
                forced[0, index + 1, head] += _FORCE
                rivals.append(Reading(attached(forced)[0], odds, index))
            beliefs.rivals = _distinct(sorted(rivals, key=lambda rival: -rival.odds))

    def _relabelled(self, best: Sentence, relations: Floats) -> Iterator[Reading]:
        for index, relation in zip(*np.nonzero(relations > _LEAST), strict=True):
            words, name = list(best.words), self.parser.vocabulary.relations[relation]
            if words[index].head and name != words[index].deprel:
                words[index] = replace(words[index], deprel=name)
                odds = relations[index, relation] / relations[index].max()
                yield Reading(Sentence(words), float(odds), int(index))

    def _retagged(self, beliefs: Beliefs, chances: Floats) -> Iterator[Reading]:
        """Only to or from a verb's tag. The tree is then found anew around that tag."""
        analyses = self.parser.vocabulary.analyses
        for index, word in enumerate(beliefs.sentence.words):
            tags = beliefs.tags[index]
            for tag, chance in tags.items():
                if chance > _LEAST and tag != word.xpos and "VB" in (tag[:2], word.xpos[:2]):
                    best = np.where([own[1] == tag for own in analyses], chances[index], 0).argmax()
                    other = Sentence([replace(word) for word in beliefs.sentence.words])
                    other.words[index].upos, other.words[index].xpos, _ = analyses[best]
                    self.parser.parse([other], keep=("upos", "xpos"))
                    yield Reading(other, chance / max(tags.values()), index)


def _other_heads(beliefs: Beliefs) -> list[tuple[float, int, int]]:
    """The odds, the word and the head of each arc that rivals the best tree's."""
    words, arcs = beliefs.sentence.words, beliefs.arcs
    found = [
        (float(arcs[index, head] / arcs[index].max()), int(index), int(head))
        for index, head in zip(*np.nonzero(arcs > _LEAST), strict=True)
        if head != words[index].head and words[index].upos != "PUNCT"
    ]
    return sorted(found, reverse=True)


def _distinct(readings: Sequence[Reading]) -> list[Reading]:
    found: dict[object, Reading] = {}
    for reading in readings:
        found.setdefault(tuple((w.xpos, w.head, w.deprel) for w in reading.sentence.words), reading)
    return list(found.values())[:_MOST_READINGS]


def _softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(-1, keepdims=True), dtype=np.float32)
    return np.asarray(powers / powers.sum(-1, keepdims=True))
