"""Tagging and parsing sentences of words, on either back end."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model_core.errors import InputError
from model_core.networks.parser.annotator import Annotator, Column
from model_core.networks.parser.config import Decoder, ParserConfig
from model_core.networks.parser.encoder.encoder import Encoder
from model_core.networks.parser.entities.recognizer import Recognizer
from model_core.networks.parser.lemmatizer import Lemmatizer
from model_core.networks.parser.memo import Memo
from model_core.networks.parser.vocabulary import (
    ROOT,
    ROOT_ROW,
    UNKNOWN,
    ParserVocabulary,
    real_places,
    unpacked,
)
from model_core.runtime.backend import Array, Network, overlapped, padded_batches
from model_core.steps import Work
from model_core.text.document import Sentence
from model_core.trees.kernels import MARGINALS
from model_core.trees.scores import Floats, Integers
from model_core.trees.spanning import best_spanning_trees

NO_ENTITIES = (
    "entities: this bundle has none; choose another bundle, "
    "or add them with `syntagma-train entities`"
)
_SECONDS_A_SENTENCE, _SECONDS_A_WORD = 50e-6, 45e-6
_SECONDS_A_WORD_FOR_ENTITIES = 8e-6
# Decoding n words looks at about n³ splits; by whether it also sums over them for marginals.
_SECONDS_A_SPLIT = {False: 0.15e-9, True: 1.2e-9}
_BATCHES_FOR_THE_ENCODER = 16
_ROOT_FEATURES = unpacked([ROOT_ROW])[0]


class Inputs(NamedTuple):
    """The arguments of the network's `encode`. T is the padded length, the root included."""

    features: Integers  # [B, T, F]
    given_tags: Integers  # [B, T]
    context: Floats  # [B, T − 1, C]; without an encoder, C is 0
    lengths: Integers  # [B], the root included


class Batch(NamedTuple):
    """B sentences, longest first."""

    sentences: list[Sentence]
    forms: list[str]  # of them all
    is_word: NDArray[np.bool_]  # [B, T]: neither the root nor padding
    inputs: Inputs


class Scores(NamedTuple):
    """The network's view of a batch, still on its device."""

    analyses: Array  # [B, T, analyses]
    arcs: Array  # [B, modifier, head]
    latent: Array  # [B, T, D]
    heads: Array  # [B, T]: the best tree
    relations: Array  # [B, T, relations], given `heads`


class _Choices(NamedTuple):
    """What the host needs of a batch's scores. Without an option, its array is None."""

    batch: Batch
    analyses: Array  # [B, T], or with `keep` the scores
    heads: Array
    relations: Array
    arcs: Array
    entities: Array


class ParseOptions(NamedTuple):
    """The arguments of `Parser.parse` after the sentences."""

    decoder: Decoder | None = None
    confidence: bool = False
    keep: frozenset[Column] = frozenset()
    entities: bool = False


_DEFAULTS = ParseOptions()


@dataclass(frozen=True, slots=True)
class _Parsing:
    """Unlike a `partial`, it equals another with the same parser and options."""

    parser: "Parser"
    options: ParseOptions

    def __call__(self, sentences: Sequence[Sentence]) -> None:
        self.parser.parse(sentences, *self.options)


class Parser:
    """Fills in each word's lemma, tags, head and relation. Safe to share between threads."""

    def __init__(
        self,
        config: ParserConfig,
        vocabulary: ParserVocabulary,
        lemmatizer: Lemmatizer,
        decoder: Decoder,
        network: Network,
        encoder: Encoder | None = None,
        recognizer: Recognizer | None = None,
    ) -> None:
        self.vocabulary, self.network, self._recognizer = vocabulary, network, recognizer
        self.decoder: Decoder = decoder
        self.annotator, self._encoder = Annotator(vocabulary, lemmatizer), encoder
        self._rows = Memo(partial(vocabulary.feature_row, buckets=config.spelling_buckets))
        self._tag_column, self._tag_ids = config.tag_column, vocabulary.tag_ids(config.tag_column)
        self._root = vocabulary.relations.index("root")
        self._pads = network.reads("encode", Inputs._fields.index("lengths"))

    def recognizer(self) -> Recognizer:
        """Raises an `InputError` if the bundle has no entities."""
        if not self._recognizer:
            raise InputError(NO_ENTITIES)
        return self._recognizer

    def parse(
        self,
        sentences: Sequence[Sentence],
        decoder: Decoder | None = None,
        confidence: bool = False,
        keep: Collection[Column] = (),
        entities: bool = False,
    ) -> None:
        """Columns in `keep` stay as given, and given tags steer the other tags and the tree."""
        options = ParseOptions(decoder or self.decoder, confidence, frozenset(keep), entities)
        batches = self.batches(sentences, keep)
        for choices in overlapped(batches, partial(self._choose, options), self._fetch):
            self._annotate(options, choices)

    def work(self, sentences: Iterable[Sentence], options: ParseOptions = _DEFAULTS) -> Work:
        """`parse`, to be done later. Sorted by length, any slice of it makes full batches."""
        options = options._replace(decoder=options.decoder or self.decoder)
        sums = options.confidence or (options.decoder, self.decoder) == ("mst", "eisner")
        cubic = _SECONDS_A_SPLIT[sums]
        linear = _SECONDS_A_WORD + options.entities * _SECONDS_A_WORD_FOR_ENTITIES
        ordered = sorted(sentences, key=attrgetter("length"))
        lengths = (sentence.length for sentence in ordered)
        costs = [_SECONDS_A_SENTENCE + linear * n + cubic * n**3 for n in lengths]
        return Work(_Parsing(self, options), ordered, costs)

    def batches(
        self, sentences: Iterable[Sentence], keep: Collection[Column] = ()
    ) -> Iterator[Batch]:
        groups = padded_batches(self.network, sentences, lambda one: one.length + 1, self._pads)
        # The encoder groups by pieces, and fills its batches only from several of ours.
        while part := list(islice(groups, _BATCHES_FOR_THE_ENCODER if self._encoder else 1)):
            states: Iterator[Floats] | None = None
            if self._encoder:
                states = iter(self._encoder.word_states([s.forms for own, _ in part for s in own]))
            for own, size in part:
                yield self._batch(own, size, keep, states)

    def _batch(
        self,
        sentences: list[Sentence],
        size: int,
        keep: Collection[Column],
        states: Iterator[Floats] | None,
    ) -> Batch:
        """It takes its sentences' own from an encoder's `states`."""
        by_sentence = [sentence.forms for sentence in sentences]
        forms = list(chain.from_iterable(by_sentence))
        lengths = np.fromiter(map(len, by_sentence), np.int64) + 1
        is_word = real_places(lengths, size)
        is_word[:, 0] = False
        features = np.zeros((len(sentences), size, len(_ROOT_FEATURES)), np.int64)
        features[:, 0] = _ROOT_FEATURES
        features[is_word] = unpacked(list(map(self._rows.__getitem__, forms)))
        given = np.full(is_word.shape, UNKNOWN, np.int64)
        given[:, 0] = ROOT
        if (column := self._tag_column) in keep:
            tags = (getattr(word, column) for sentence in sentences for word in sentence.words)
            given[is_word] = [self._tag_ids.get(tag, UNKNOWN) for tag in tags]
        width = self._encoder.width if self._encoder else 0
        context = np.zeros((len(sentences), size - 1, width), np.float32)
        if states:
            context[is_word[:, 1:]] = np.concatenate(list(islice(states, len(sentences))))
        return Batch(sentences, forms, is_word, Inputs(features, given, context, lengths))

    def score(self, inputs: Inputs, decoder: Decoder) -> Scores:
        """With Eisner's decoder, nothing leaves the device between the inputs and the labels."""
        network, words = self.network, (inputs.lengths - 1).tolist()
        analyses, arcs, latent = network.run("encode", *inputs)
        if decoder == "eisner":
            heads = network.projective_trees(arcs, words)
        else:
            scores = network.to_numpy(arcs)
            if self.decoder == "eisner":
                # Training never had to lower the score of an arc that would cross, so raw scores
                # mislead. The tree with the most marginal probability may still have crossings.
                scores = MARGINALS["eisner"](scores, inputs.lengths - 1)[1].astype(np.float32)
            heads = best_spanning_trees(scores, words)
        return Scores(analyses, arcs, latent, heads, *network.run("label", latent, heads))

    def _choose(self, options: ParseOptions, batch: Batch) -> _Choices:
        scores, inputs = self.score(batch.inputs, options.decoder or self.decoder), batch.inputs
        scores.relations[..., self._root] = -np.inf
        entities = None
        if options.entities:
            entities = self.recognizer().score(
                batch.forms, batch.is_word, inputs.features, scores.latent, inputs.lengths
            )
        return _Choices(
            batch,
            scores.analyses if options.keep else scores.analyses.argmax(-1),
            scores.heads,
            scores.relations.argmax(-1),
            scores.arcs if options.confidence else None,
            entities,
        )

    def _fetch(self, choices: _Choices) -> _Choices:
        arrays = (None if array is None else self.network.to_numpy(array) for array in choices[1:])
        return _Choices(choices.batch, *arrays)

    def _annotate(self, options: ParseOptions, choices: _Choices) -> None:
        (sentences, forms, is_word, inputs), analyses, heads, relations, arcs, entities = choices
        if options.keep:
            for row, sentence in enumerate(sentences):
                own = row, is_word[row]
                self.annotator.attach(sentence.words, heads[own], relations[own])
                self.annotator.tag(sentence.words, analyses[own], options.keep)
        else:
            chosen = analyses[is_word], heads[is_word], relations[is_word]
            self.annotator.annotate(sentences, forms, *chosen)
        if options.entities:
            found = self.recognizer().entities(entities, is_word)
            for sentence, own_entities in zip(sentences, found, strict=True):
                sentence.entities = own_entities
        if options.confidence:
            trees: Decoder = "eisner" if "eisner" in (options.decoder, self.decoder) else "mst"
            _, marginals = MARGINALS[trees](arcs, inputs.lengths - 1)
            for row, sentence in enumerate(sentences):
                for position, word in enumerate(sentence.words, 1):
                    word.confidence = float(marginals[row, position, word.head])
