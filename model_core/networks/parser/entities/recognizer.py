"""Finding the entities of a batch that the parser has just read."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from model_core.networks.parser.entities.config import EntityConfig
from model_core.networks.parser.entities.decoding import OUTSIDE, best_entities
from model_core.networks.parser.entities.gazetteer import COLUMNS, UNLISTED, Gazetteer
from model_core.networks.parser.memo import Memo
from model_core.networks.parser.vocabulary import VECTOR_COLUMN
from model_core.runtime.backend import Array, Network
from model_core.runtime.weights import INTEGERS, SCALE, Files, StoredWeights
from model_core.text.entities import Entity
from model_core.trees.scores import Floats, Integers

ROOT_IDS = (UNLISTED,) * COLUMNS
_VECTORS = "vectors.weight"


class WordVectors:
    """The parser's vectors, as they are stored. A parser without any gives each word one zero."""

    def __init__(self, files: Files) -> None:
        weights = StoredWeights(files, "parser")
        if _VECTORS in weights.names:
            self._integers, self._scales = weights[_VECTORS + INTEGERS], weights[_VECTORS + SCALE]
        else:
            self._integers, self._scales = np.zeros((1, 1), np.int8), np.zeros((1, 1), np.float32)
        self.size: int = self._integers.shape[1]

    def __getitem__(self, rows: Integers) -> Floats:
        """[B, T] → [B, T, size]."""
        integers, scales = (a.take(rows, 0, mode="clip") for a in (self._integers, self._scales))
        vectors: Floats = integers * scales
        return vectors


class Recognizer:
    """Safe to share between threads."""

    def __init__(
        self, config: EntityConfig, gazetteer: Gazetteer, vectors: WordVectors, network: Network
    ) -> None:
        self.labels, self._vectors, self._network = gazetteer.labels, vectors, network
        self._ids = Memo(partial(gazetteer.ids, buckets=config.buckets))

    def score(
        self,
        forms: Sequence[str],
        is_word: NDArray[np.bool_],
        features: Integers,
        states: Array,
        lengths: Integers,
    ) -> Array:
        """From the parser's input `features` [B, T, F] and its latent [B, T, D] to [B, T, tags]."""
        ids = np.full((*is_word.shape, COLUMNS), UNLISTED, np.int64)
        ids[is_word] = list(map(self._ids.__getitem__, forms))
        vectors = self._vectors[features[..., VECTOR_COLUMN]]
        return self._network.run("score", states, vectors, ids, lengths)[0]

    def entities(self, scores: Floats, is_word: NDArray[np.bool_]) -> list[list[Entity]]:
        # No entity reaches into the padding, so the best path ends as it would without it.
        scores[~is_word] = -np.inf
        scores[~is_word, OUTSIDE] = 0
        return best_entities(scores[:, 1:], self.labels)
