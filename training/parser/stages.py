"""The stages of a parser's run. Each goes on from its checkpoint."""

import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import torch

from model_core.bundle.pipeline import Pipeline
from model_core.errors import InputError
from model_core.networks.parser.architecture import PARSER
from model_core.networks.parser.network import ParserNetwork
from model_core.networks.parser.segmenter.segmenter import Segmenter
from model_core.networks.parser.segmenter.tokenizer import TokenizerRules
from model_core.networks.parser.vocabulary import RESERVED_IDS, ParserVocabulary
from model_core.runtime.torch_backend import TorchNetwork
from model_core.text.document import Sentence
from training import cluster
from training.checkpoint import Checkpoint, RunState
from training.console import console
from training.loop import Task, Trainer
from training.parser.adapting import Origin
from training.parser.calibration import calibrate
from training.parser.context import ContextCache
from training.parser.export import FINISHING, SELF_TRAINING, restore_best_stage
from training.parser.lemmas import learn_lemmatizer
from training.parser.pretrained import Pretrained
from training.parser.raw_text import RawText
from training.parser.recipe import ParserRecipe
from training.parser.segmenter_task import SegmenterTask
from training.parser.self_training import SelfTrainingTask
from training.parser.task import Corpora, ParserTask, build_vocabulary
from training.parser.teaching import taught_examples
from training.parser.tokenizer_rules import learn_tokenizer_rules
from training.parser.vectors import Vectors, read_vectors
from training.run import Run
from training.word_vectors import TooFewWordsError, write_word_vectors

# Of the part of --max-minutes that earlier stages have left.
_SEGMENTER_SHARE, _SHARE_BEFORE_FINISHING, _SHARE_BEFORE_SELF_TRAINING = 0.15, 0.94, 0.45
_SEGMENTER_SHARE_BEFORE_FINISHING, _FEWER_LINES = 0.85, 3
_BALANCING_SENTENCES = 100
# The most raw sentences that the autoencoder's words are counted in, and that vectors learn from.
_SENTENCES_FOR_WORDS, SENTENCES_FOR_VECTORS = 50_000, 400_000
# For each of --max-minutes; these take about a tenth of it.
_VECTOR_SENTENCES_A_MINUTE = 30_000


@dataclass
class Stages:
    """`recipe` has been fitted to the data."""

    run: Run
    recipe: ParserRecipe
    device: str
    train: Sequence[Sentence]
    dev: Sequence[Sentence]
    raw: RawText
    teacher: Pipeline | None
    origin: Origin | None
    _seconds: float = 0.0

    def train_all(self, vectors: Vectors | None, pretrained: Pretrained | None) -> None:
        if self.recipe.only_segmenter:
            self._further_segmenter()
            return
        segmenter = self._kept_segmenter(self.origin) if self.origin else self._segmenter()
        if self.recipe.network.vector_size and not (vectors or self.origin):
            vectors = self._learned_vectors(segmenter)
        lemmatizer = learn_lemmatizer(
            self.train, vectors.words if vectors else (), self.run.plan.language
        )
        if self.origin:
            lemmatizer = self.origin.lemmatizer(self.train, lemmatizer)
        self.run.save("lemmatizer", lemmatizer)
        context = self._context(pretrained) if pretrained else None
        task = self._parser(
            self.teacher[PARSER].segmenter if self.teacher else segmenter, vectors, context
        )
        restore_best_stage(self.run, task.module.network)
        self.run.save("calibration", calibrate(task))

    def _segmenter(self) -> Segmenter:
        recipe = self.recipe
        learn = partial(learn_tokenizer_rules, self.train, self.run.plan.language)
        rules = self.run.table("segmenter", "tokenizer", TokenizerRules, learn)
        torch.manual_seed(recipe.seed)
        task = SegmenterTask(recipe, rules, self.train, self.dev, self.raw.lines)
        self._fit(task, "segmenter", _SEGMENTER_SHARE)
        return Segmenter(rules, recipe.segmenter, TorchNetwork(task.module.network, self.device))

    def _further_segmenter(self) -> None:
        if not self.origin:
            raise InputError("this recipe trains only a segmenter; name its parser with --init")
        self.run.save("tokenizer", self.origin.rules)
        torch.manual_seed(self.recipe.seed)
        task = SegmenterTask(self.recipe, self.origin.rules, self.train, self.dev, self.raw.lines)
        task.module.network.load_state_dict(self.origin.weights("segmenter"))
        if schedule := self.recipe.finishing_schedule:
            # Raw sentences teach much, but are tidier than the treebank's.
            self._fit(task, "segmenter-first", _SEGMENTER_SHARE_BEFORE_FINISHING)
            task.schedule, task.line_ratio = schedule, task.line_ratio / _FEWER_LINES
        self._fit(task, "segmenter", 1)

    def _kept_segmenter(self, origin: Origin) -> Segmenter:
        """A domain's treebank is small, and its text is often tokenised already."""
        weights = {f"network.{name}": t for name, t in origin.weights("segmenter").items()}
        self.run.save("tokenizer", origin.rules)
        Checkpoint(RunState(finished=True), {"best": weights}).save(
            self.run.checkpoint("segmenter")
        )
        return origin.pipeline[PARSER].segmenter

    def _learned_vectors(self, segmenter: Segmenter) -> Vectors | None:
        path, limit = self.run.folder / "vectors.txt", self.recipe.data.max_vectors
        if not (path.exists() and self.run.checkpoint("parser").exists()):
            console.print("learning word vectors from the raw text")
            started, minutes = time.monotonic(), self.run.plan.max_minutes or math.inf
            count = int(min(SENTENCES_FOR_VECTORS, _VECTOR_SENTENCES_A_MINUTE * max(1, minutes)))
            raw = self.raw.sample(segmenter, count, random.Random(0))
            sentences = (sentence.forms for sentence in chain(self.train, raw))
            try:
                write_word_vectors(sentences, path, limit, self.recipe.network.vector_size)
            except TooFewWordsError:
                console.print("warning: too few frequent words for vectors; going on without them")
                self._drop_vectors()
            # Processes with different budgets would leave the loop at different steps.
            self._seconds += cluster.from_leader(lambda: time.monotonic() - started)
        return read_vectors(path, limit) if self.recipe.network.vector_size else None

    def _drop_vectors(self) -> None:
        """From the plan too, since exporting and resuming build the network by it."""
        inputs = {"vectors": None, "vectors_beside_words": 0}
        network = self.recipe.network.model_copy(update=inputs)
        self.recipe = self.recipe.model_copy(update={"network": network})
        self.run.record_recipe(self.recipe)

    def _context(self, pretrained: Pretrained) -> ContextCache:
        if not self.run.checkpoint("parser").exists():
            if not self.origin:
                step = max(1, len(self.train) // _BALANCING_SENTENCES)
                pretrained.balance([sentence.forms for sentence in self.train[::step]])
            pretrained.save(self.run.folder)
        return ContextCache(pretrained.on(self.device))

    def _parser(
        self, segmenter: Segmenter, vectors: Vectors | None, context: ContextCache | None
    ) -> ParserTask:
        """Raw text goes to the teacher if there is one, else to self-training, else to the VAP."""
        recipe, corpora = self.recipe, Corpora(self.train, self.dev)
        with_raw = corpora._replace(draw=partial(self.raw.sample, segmenter))
        trains_itself = bool(self.raw and recipe.self_training and not self.teacher)
        raw = []
        if self.teacher:
            raw = list(self.raw.sentences(segmenter))
        elif self.raw and not trains_itself:
            raw = list(self.raw.sample(segmenter, _SENTENCES_FOR_WORDS, random.Random(0)))
            corpora = with_raw
        learn = partial(self._vocabulary, raw, vectors)
        vocabulary = self.run.table("parser", "vocabulary", ParserVocabulary, learn)
        if self.teacher:
            # Beside the run's own folder, which --restart empties.
            folder = self.run.folder.with_name("lessons")
            threads = torch.get_num_threads() if self.device == "cpu" else 1
            taught = taught_examples(raw, self.teacher, vocabulary, folder, threads)
            corpora = corpora._replace(taught=taught)
        assert recipe.decoder != "auto"
        network = self._network(vocabulary, vectors)
        task = ParserTask(recipe, network, vocabulary, recipe.decoder, corpora, context)
        if trains_itself:
            self._fit(task, "parser", _SHARE_BEFORE_SELF_TRAINING)
            self._fit(SelfTrainingTask(recipe, task, with_raw), SELF_TRAINING, 1)
        elif self.teacher and recipe.finishing_schedule:
            self._fit(task, "parser", _SHARE_BEFORE_FINISHING)
            task.schedule, task.taught = recipe.finishing_schedule, ()
            task.module.config = recipe.objective.model_copy(update={"kl_annealing_share": 0.0})
            self._fit(task, FINISHING, 1)
        else:
            self._fit(task, "parser", 1)
        return task

    def _vocabulary(self, raw: Sequence[Sentence], vectors: Vectors | None) -> ParserVocabulary:
        vector_words, least = vectors.words if vectors else [], self.recipe.data.min_word_count
        vocabulary = build_vocabulary(self.train, raw, vector_words, least)
        return self.origin.extended(vocabulary) if self.origin else vocabulary

    def _network(self, vocabulary: ParserVocabulary, vectors: Vectors | None) -> ParserNetwork:
        torch.manual_seed(self.recipe.seed)
        config = self.recipe.network
        if self.recipe.dropout is not None:
            config = config.model_copy(update={"dropout": self.recipe.dropout})
        network = ParserNetwork(config, vocabulary)
        if self.origin:
            self.origin.initialize(network, vocabulary)
        elif vectors:
            rows = {word: row for row, word in enumerate(vectors.words)}
            known = [rows[word] for word in vocabulary.vector_words]
            network.vectors.weight[:RESERVED_IDS] = 0
            network.vectors.weight[RESERVED_IDS:] = torch.from_numpy(vectors.matrix[known])
        return network

    def _fit(self, task: Task[Any], stage: str, share_of_time: float) -> None:
        task.module.to(self.device)
        if minutes := self.run.plan.max_minutes:
            # An earlier stage's last dev scores may have run over.
            minutes = share_of_time * max(minutes - self._seconds / 60, minutes / 10)
        trainer = Trainer(task, self.run.checkpoint(stage), self.recipe.seed, minutes)
        self._seconds += trainer.run().seconds
