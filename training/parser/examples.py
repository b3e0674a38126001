"""A sentence with its targets, which are a treebank's, a teacher's or none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model_core.networks.parser.vocabulary import UNKNOWN, ParserVocabulary
from model_core.text.document import BLANK, Sentence, Word
from model_core.trees.scores import Floats, Integers
from model_core.trees.shapes import projectivize

NO_TARGET = -100


class Choices(NamedTuple):
    """Each word's likeliest classes, best first, and their probabilities; both are [n, k]."""

    ids: NDArray[np.int16]
    weights: Floats

    @classmethod
    def certain(cls, ids: list[int | None]) -> "Choices":
        """A word without a class gets no weight."""
        weights = np.array([[i is not None] for i in ids], np.float16)
        return cls(np.array([[i or 0] for i in ids], np.int16), weights)

    def write_to(self, dense: Floats) -> None:
        """Add the probabilities to [n, classes]."""
        np.add.at(dense, (np.arange(len(dense))[:, None], self.ids), self.weights)


class ParserExample(NamedTuple):
    """Arrays have a row for each of the n words, and none for the root."""

    forms: list[str]
    tags: Integers  # what the tag stream may be given
    analyses: Choices
    heads: Integers
    relations: Choices
    # A teacher's probability for each arc, [n, n + 1]; without it, `heads` are certain.
    arcs: Floats | None = None

    @property
    def has_tree(self) -> bool:
        return bool(self.heads[0] != NO_TARGET)

    def keeping(self, kept: NDArray[np.bool_]) -> "ParserExample":
        """Leave out the words that are not `kept`, which must be leaves."""
        with_root = np.concatenate([[True], kept])
        return ParserExample(
            [form for form, stays in zip(self.forms, kept, strict=True) if stays],
            self.tags[kept],
            Choices(self.analyses.ids[kept], self.analyses.weights[kept]),
            (with_root.cumsum() - 1)[self.heads[kept]],
            Choices(self.relations.ids[kept], self.relations.weights[kept]),
            None if self.arcs is None else self.arcs[kept][:, with_root],
        )


def run_together(examples: Sequence[ParserExample], relation: int) -> ParserExample:
    """One sentence, in which the later roots have `relation` to the first. All need trees, and all
    or none of them a teacher's."""
    first_root, size = int(examples[0].heads.argmin()) + 1, sum(len(e.forms) for e in examples)
    arcs = None if examples[0].arcs is None else np.zeros((size, size + 1), np.float16)
    heads, before = [], 0
    for example in examples:
        # For each of its own heads, the root included, the new place.
        places = before + np.arange(len(example.forms) + 1)
        places[0] = first_root if before else 0
        heads.append(places[example.heads])
        if arcs is not None:
            arcs[before : before + len(example.forms), places] = example.arcs
        before += len(example.forms)
    analyses, relations = (
        Choices(*map(np.concatenate, zip(*parts, strict=True)))
        for parts in ([e.analyses for e in examples], [e.relations for e in examples])
    )
    later_roots = np.flatnonzero(np.concatenate([e.heads for e in examples]) == 0)[1:]
    relations.ids[later_roots] = relation
    forms = [form for example in examples for form in example.forms]
    tags = np.concatenate([example.tags for example in examples])
    return ParserExample(forms, tags, analyses, np.concatenate(heads), relations, arcs)


def analysis_of(word: Word) -> tuple[str, str, str]:
    return word.upos, word.xpos, word.feats


class ExampleMaker:
    """Turns columns into a vocabulary's ids."""

    def __init__(self, vocabulary: ParserVocabulary, tag_column: str) -> None:
        self._tag_column, self._tag_ids = tag_column, vocabulary.tag_ids(tag_column)
        self.analysis_ids = {analysis: i for i, analysis in enumerate(vocabulary.analyses)}
        self.relation_ids = {relation: i for i, relation in enumerate(vocabulary.relations)}

    def gold(self, sentence: Sentence, lift: bool) -> ParserExample:
        """`lift` removes crossings, with which a tree has no probability under a projective CRF."""
        words = sentence.words
        heads = [word.head or 0 for word in words]
        return ParserExample(
            sentence.forms,
            self._tags(sentence),
            Choices.certain([self.analysis_ids.get(analysis_of(word)) for word in words]),
            np.array(projectivize(heads) if lift else heads),
            Choices.certain([self.relation_ids.get(word.deprel) for word in words]),
        )

    def unlabeled(self, sentence: Sentence) -> ParserExample:
        nothing = Choices.certain([None] * len(sentence.words))
        heads = np.full(len(sentence.words), NO_TARGET)
        return ParserExample(sentence.forms, self._tags(sentence), nothing, heads, nothing)

    def _tags(self, sentence: Sentence) -> Integers:
        tags = (getattr(word, self._tag_column) for word in sentence.words)
        return np.array([UNKNOWN if t == BLANK else self._tag_ids.get(t, UNKNOWN) for t in tags])
