"""Tagging and parsing sentences of words, on either back end."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache, partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from model_core.parser.config import Decoder, ParserConfig
from model_core.parser.lemmatizer import Lemmatizer
from model_core.parser.vocabulary import ROOT, UNKNOWN, ParserVocabulary, with_root
from model_core.runtime.backend import Network
from model_core.text.document import BLANK, Sentence, Word
from model_core.trees.marginals import projective_marginals, spanning_marginals
from model_core.trees.scores import Floats
from model_core.trees.spanning import best_spanning_trees

Column = Literal["lemma", "upos", "xpos", "feats"]
_TAG_COLUMNS: tuple[Column, ...] = ("upos", "xpos", "feats")
_LONGEST_CACHED_FORM = 40


class Parser:
    """Fills in each word's lemma, tags, head and relation. Safe to share between threads."""

    def __init__(
        self,
        config: ParserConfig,
        vocabulary: ParserVocabulary,
        lemmatizer: Lemmatizer,
        decoder: Decoder,
        network: Network,
    ) -> None:
        self.vocabulary = vocabulary
        self._decoder: Decoder = decoder
        self._lemmatizer, self._network = lemmatizer, network
        self._row = partial(vocabulary.feature_row, buckets=config.spelling_buckets)
        self._cached_row = lru_cache(maxsize=30_000)(self._row)
        self._tag_column, self._tag_ids = config.tag_column, vocabulary.tag_ids(config.tag_column)
        self._values = {name: np.array(vocabulary.column_values(name)) for name in _TAG_COLUMNS}
        self._root = vocabulary.relations.index("root")

    def parse(
        self,
        sentences: Sequence[Sentence],
        decoder: Decoder | None = None,
        confidence: bool = False,
        keep: Collection[Column] = (),
    ) -> None:
        """Columns in `keep` stay as given, and given tags steer the other tags and the tree."""
        for batch in self._batches(sentences):
            self._parse_batch(batch, decoder or self._decoder, confidence, keep)

    def _batches(self, sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
        by_length: dict[int, list[Sentence]] = defaultdict(list)
        for sentence in sentences:
            by_length[len(sentence.words)].append(sentence)
        for length, group in by_length.items():
            size = max(1, self._network.batch_cells // length**2)
            for start in range(0, len(group), size):
                yield group[start : start + size]

    def _parse_batch(
        self, batch: list[Sentence], decoder: Decoder, confidence: bool, keep: Collection[Column]
    ) -> None:
        network = self._network
        features = np.stack([self._features(sentence) for sentence in batch])  # [B, T, F]
        given = np.array([self._given_tags(sentence, keep) for sentence in batch], np.int64)
        analysis_scores, arcs, latent = network.run("encode", features, given)
        lengths = [len(sentence.words) for sentence in batch]
        if decoder == "eisner":
            trees = network.projective_trees(arcs, lengths)
        else:
            trees = best_spanning_trees(network.to_numpy(arcs), lengths)
        relation_scores = network.to_numpy(network.run("label", latent, trees)[0])
        relation_scores[..., self._root] = np.where(network.to_numpy(trees) == 0, np.inf, -np.inf)
        relations = relation_scores.argmax(-1).tolist()
        heads, tag_scores = network.to_numpy(trees).tolist(), network.to_numpy(analysis_scores)
        for row, sentence in enumerate(batch):
            self._tag(sentence.words, tag_scores[row, 1:], keep)
            for position, word in enumerate(sentence.words, 1):
                word.head = heads[row][position]
                word.deprel = self.vocabulary.relations[relations[row][position]]
        if confidence:
            kernel = projective_marginals if decoder == "eisner" else spanning_marginals
            _, marginals = kernel(network.to_numpy(arcs), lengths)
            for row, sentence in enumerate(batch):
                for position, word in enumerate(sentence.words, 1):
                    word.confidence = float(marginals[row, position, heads[row][position]])

    def _features(self, sentence: Sentence) -> NDArray[np.int64]:
        return with_root(
            [
                (self._cached_row if len(form) < _LONGEST_CACHED_FORM else self._row)(form)
                for form in sentence.forms
            ]
        )

    def _given_tags(self, sentence: Sentence, keep: Collection[Column]) -> list[int]:
        if self._tag_column not in keep:
            return [ROOT] + [UNKNOWN] * len(sentence.words)
        tags = (getattr(word, self._tag_column) for word in sentence.words)
        return [ROOT, *(self._tag_ids.get(tag, UNKNOWN) for tag in tags)]

    def _tag(self, words: list[Word], scores: Floats, keep: Collection[Column]) -> None:
        """`scores` is [words, analyses]."""
        for column in _TAG_COLUMNS:
            if column in keep:
                given = np.array([getattr(word, column) for word in words], object)[:, None]
                # A bonus, not a mask: some analysis must win even for a tag that we never saw.
                scores = scores + 1e3 * ((self._values[column] == given) & (given != BLANK))
        predicted = [(i, name) for i, name in enumerate(_TAG_COLUMNS) if name not in keep]
        for word, best in zip(words, scores.argmax(-1).tolist(), strict=True):
            for index, column in predicted:
                setattr(word, column, self.vocabulary.analyses[best][index])
            if "lemma" not in keep:
                word.lemma = self._lemmatizer.lemma(word)
