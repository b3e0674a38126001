"""From labelled sentences to the network's inputs. The parser reads each sentence only once."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model_core.networks.parser.entities.decoding import OUTSIDE, tags_of
from model_core.networks.parser.entities.gazetteer import Gazetteer
from model_core.networks.parser.entities.recognizer import ROOT_IDS
from model_core.networks.parser.parser import Parser
from model_core.networks.parser.vocabulary import VECTOR_COLUMN
from model_core.text.document import Sentence, Word
from model_core.text.entities import Entity
from training.console import progress_bar
from training.entities.iob2 import Labelled
from training.entities.names import gazetteer_of, votes_of
from training.entities.recipe import EntityRecipe
from training.entities.variation import Varier

_FOLDS = 8


class Lesson(NamedTuple):
    """A sentence of T − 1 words after its root."""

    states: NDArray[np.float16]  # [T, D]
    vector_rows: NDArray[np.int64]  # [T]
    ids: NDArray[np.int32]  # [T, COLUMNS]
    tags: NDArray[np.int64]  # [T]
    entities: list[Entity]
    # 0 for the user's own labels, and else the number of a --weak file.
    source: int
    # The share of the epochs that take it.
    share: float


class _Draft(NamedTuple):
    sentence: Labelled
    ids: NDArray[np.int32]
    source: int = 0
    share: float = 1.0


def training_lessons(
    sources: Sequence[Sequence[Labelled]], whole: Gazetteer, parser: Parser, recipe: EntityRecipe
) -> list[Lesson]:
    """A sentence's gazetteer lacks its own part of each source, as it will lack a new text's names.

    Otherwise the network would learn that every name is listed.
    """
    data, rng = recipe.data, random.Random(recipe.seed)
    folds = [
        [part[fold * len(part) // _FOLDS : (fold + 1) * len(part) // _FOLDS] for part in sources]
        for fold in range(_FOLDS)
    ]
    votes = [votes_of(sentence for part in fold for sentence in part) for fold in folds]
    all_votes = sum(votes, Counter())
    drafts: list[_Draft] = []
    for fold, own in zip(folds, votes, strict=True):
        gazetteer = gazetteer_of(all_votes - own, whole.labels, whole.capitals)
        ids = _IdReader(gazetteer, recipe)
        varier = Varier(sentence for part in fold for sentence in part)
        for source, part in enumerate(fold):
            for sentence in part:
                share = (data.weak_share if source else 1) * (
                    1 if sentence.entities else data.plain_share
                )
                drafts.append(_Draft(sentence, ids(sentence), source, share))
                for _ in range(data.copies if sentence.entities and not source else 0):
                    copy = varier.varied(sentence, rng)
                    drafts.append(_Draft(copy, ids(copy), source, data.copy_share))
    return _read(drafts, whole.labels, parser)


def dev_lessons(
    sentences: Sequence[Labelled], gazetteer: Gazetteer, parser: Parser, recipe: EntityRecipe
) -> list[Lesson]:
    ids = _IdReader(gazetteer, recipe)
    return _read([_Draft(one, ids(one)) for one in sentences], gazetteer.labels, parser)


class _IdReader:
    def __init__(self, gazetteer: Gazetteer, recipe: EntityRecipe) -> None:
        self._ids = cache(partial(gazetteer.ids, buckets=recipe.network.buckets))

    def __call__(self, sentence: Labelled) -> NDArray[np.int32]:
        return np.array([ROOT_IDS, *map(self._ids, sentence.forms)], np.int32)


def _read(drafts: Sequence[_Draft], labels: Sequence[str], parser: Parser) -> list[Lesson]:
    lessons, network = [], parser.network
    sentences = [Sentence(list(map(Word, draft.sentence.forms))) for draft in drafts]
    draft_of = dict(zip(map(id, sentences), drafts, strict=True))
    with progress_bar() as bar:
        task = bar.add_task("reading with the parser", total=len(drafts))
        for batch in parser.batches(sentences):
            states = network.to_numpy(network.run("encode", *batch.inputs)[2]).astype(np.float16)
            rows = batch.inputs.features[..., VECTOR_COLUMN].copy()
            for index, sentence in enumerate(batch.sentences):
                (forms, entities), ids, source, share = draft_of[id(sentence)]
                known = (entity for entity in entities if entity.label in labels)
                tags = np.array([OUTSIDE, *tags_of(known, len(forms), labels)])
                arrays = states[index, : len(ids)], rows[index, : len(ids)], ids, tags
                lessons.append(Lesson(*arrays, entities, source, share))
            bar.advance(task, len(batch.sentences))
    return lessons
