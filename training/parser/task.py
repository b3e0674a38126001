"""The parser as a training task: epochs, batches and dev scores."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from model_core.networks.parser.config import Decoder
from model_core.networks.parser.network import ParserNetwork
from model_core.networks.parser.vocabulary import (
    ROOT,
    ROOT_ROW,
    UNKNOWN,
    VECTOR_COLUMN,
    WORD_COLUMN,
    ParserVocabulary,
    unpacked,
    word_key,
)
from model_core.text.document import Sentence
from model_core.trees.kernels import BEST_TREES
from training.loop import Task, batches_by_length
from training.parser.context import ContextCache
from training.parser.cropping import clause_heads, crop
from training.parser.examples import NO_TARGET, ExampleMaker, ParserExample, analysis_of
from training.parser.objective import ParserBatch, ParserObjective
from training.parser.recipe import ParserRecipe
from training.parser.variation import Variation

_CACHED_FORMS = 200_000


class Corpora(NamedTuple):
    """`draw` gives up to so many raw sentences. Those of `taught` have a teacher's targets."""

    train: Sequence[Sentence]
    dev: Sequence[Sentence]
    draw: Callable[[int, random.Random], Iterable[Sentence]] = lambda count, rng: ()
    taught: Sequence[ParserExample] = ()


def build_vocabulary(
    sentences: Sequence[Sentence],
    unlabeled: Sequence[Sentence],
    vector_words: Sequence[str],
    min_count: int,
) -> ParserVocabulary:
    """Collect tags and relations from the treebank, and words from all the text."""
    words = [word for sentence in sentences for word in sentence.words]
    counts = Counter(word_key(form) for s in (*sentences, *unlabeled) for form in s.forms)
    return ParserVocabulary(
        words=tuple(key for key, count in counts.most_common(50_000) if count >= min_count),
        vector_words=tuple(vector_words),
        analyses=tuple(sorted({analysis_of(word) for word in words})),
        relations=tuple(sorted({word.deprel for word in words if word.head} | {"root", "dep"})),
    )


class ParserTask(Task[ParserExample]):
    """Sentences with and without trees, in the same batches and under one loss."""

    module: ParserObjective

    def __init__(
        self,
        recipe: ParserRecipe,
        network: ParserNetwork,
        vocabulary: ParserVocabulary,
        decoder: Decoder,
        corpora: Corpora,
        context: ContextCache | None = None,
    ) -> None:
        train, dev, self.draw, self.taught = corpora
        self.module = ParserObjective(network, recipe.objective, decoder)
        self.schedule, self.noise, self.vocabulary = recipe.schedule, recipe.data, vocabulary
        self.context, self.vary = context, Variation(recipe.data, vocabulary)
        self.maker = ExampleMaker(vocabulary, network.config.tag_column)
        buckets = network.config.spelling_buckets
        self.feature_row = lru_cache(_CACHED_FORMS)(
            partial(vocabulary.feature_row, buckets=buckets)
        )
        self.train = [self.maker.gold(sentence, lift=decoder == "eisner") for sentence in train]
        self.dev = [self.maker.gold(sentence, lift=False) for sentence in dev]
        self.clauses = [(sentence, head) for sentence in train for head in clause_heads(sentence)]
        self.full_stop = next((s.words[-1] for s in train if s.forms[-1] == "."), None)
        with_trees = (*self.train, *self.taught)
        ids = unpacked([self.feature_row(form) for e in with_trees for form in e.forms])
        counts = (
            torch.tensor(ids[:, WORD_COLUMN])
            .bincount(minlength=network.words.num_embeddings)
            .clamp(min=1)
        )
        rare = self.noise.rare_word_dropout
        self.hiding_rates = (rare / (rare + counts)).clamp(min=self.noise.word_dropout)
        self.hiding_rates[ROOT] = 0

    def batches(self, rng: random.Random) -> list[list[ParserExample]]:
        batches = self._one_pass(rng)
        for _ in range(1, self.noise.passes(sum(len(b) * len(b[0].forms) for b in batches))):
            batches += self._one_pass(rng)
        return batches

    def loss(
        self, batch: Sequence[ParserExample], progress: float
    ) -> tuple[Tensor, dict[str, float]]:
        loss, terms = self.module(self.as_shown(self._collate(batch)), progress)
        words = len(batch) * len(batch[0].forms)
        figures = {name: term.item() / words for name, term in terms.items()}
        return loss / self.schedule.full_batch_words, figures

    def as_shown(self, batch: ParserBatch) -> ParserBatch:
        """Hide some words, in place."""
        draws = (torch.rand(batch.words.shape) / self.hiding_rates[batch.words.cpu()]).to(
            self.device
        )
        batch.features[..., WORD_COLUMN].masked_fill_(draws < 1, UNKNOWN)
        batch.features[..., VECTOR_COLUMN].masked_fill_(draws < self.noise.hidden_vectors, UNKNOWN)
        return batch

    def finish_epoch(self, progress: float) -> dict[str, float]:
        if self.module.config.reestimate_prior:
            self.module.reestimate_priors()
        right: dict[str, list[Tensor]] = {"LAS": [], "UAS": [], "AllTags": []}
        for batch, (analyses, _, latent), heads in self.dev_parses():
            relations = self.module.network.label(latent, heads)[0].argmax(-1, keepdim=True)
            attached = (heads == batch.heads)[:, 1:]
            right["LAS"].append(attached * batch.relations.gather(2, relations)[:, 1:, 0])
            right["UAS"].append(attached.float())
            right["AllTags"].append(batch.analyses.gather(2, analyses.argmax(-1, True))[:, 1:])
        return {
            name: 100 * torch.cat([part.flatten() for part in parts]).mean().item()
            for name, parts in right.items()
        }

    @torch.no_grad()
    def dev_parses(self) -> Iterator[tuple[ParserBatch, tuple[Tensor, Tensor, Tensor], Tensor]]:
        """Yield each dev batch, the outputs of `encode` for it, and the best heads [B, T]."""
        decode = BEST_TREES[self.module.tree_decoder]
        # Gold tags at test time only for a recipe that never trains on its own: the paper's.
        dev = self.dev
        if self.noise.given_tags < 1:
            dev = [e._replace(tags=np.full_like(e.tags, UNKNOWN)) for e in dev]
        sized = ((len(example.forms), example) for example in dev)
        for examples in batches_by_length(sized, self.schedule, random.Random(0)):
            batch = self._collate(examples)
            outputs = self.module.network.encode(batch.features, batch.given_tags, batch.context)
            trees = decode(outputs[1].cpu().numpy(), [len(example.forms) for example in examples])
            yield batch, outputs, torch.from_numpy(trees).to(self.device)

    def _one_pass(self, rng: random.Random) -> list[list[ParserExample]]:
        count = round(self.noise.unlabeled_ratio * len(self.train))
        taught = rng.sample(self.taught, min(count, len(self.taught)))
        raw = map(self.maker.unlabeled, self.draw(count, rng))
        sources = [*self.train, *self._cropped(rng)], taught, list(raw)
        examples = [example for source in sources for example in self.vary.of_all(source, rng)]
        return batches_by_length(((len(e.forms), e) for e in examples), self.schedule, rng)

    def _cropped(self, rng: random.Random) -> list[ParserExample]:
        if self.full_stop is None:
            return []
        chosen = rng.sample(self.clauses, round(self.noise.cropped_clauses * len(self.clauses)))
        crops = (crop(sentence, head, self.full_stop, rng) for sentence, head in chosen)
        lift = self.module.tree_decoder == "eisner"
        return [self.maker.gold(sentence, lift) for sentence in crops if sentence]

    def _collate(self, examples: Sequence[ParserExample]) -> ParserBatch:
        rows = [unpacked([ROOT_ROW, *map(self.feature_row, e.forms)]) for e in examples]
        features = torch.from_numpy(np.stack(rows))
        words = features[..., WORD_COLUMN].clone()
        count, length = words.shape
        tags, heads = np.full((count, length), ROOT), np.full((count, length), NO_TARGET)
        analyses, arcs, relations = (
            np.zeros((count, length, classes), np.float32)
            for classes in (len(self.vocabulary.analyses), length, len(self.vocabulary.relations))
        )
        for row, example in enumerate(examples):
            tags[row, 1:], heads[row, 1:] = example.tags, example.heads
            example.analyses.write_to(analyses[row, 1:])
            example.relations.write_to(relations[row, 1:])
            if example.arcs is not None:
                arcs[row, 1:] = example.arcs / example.arcs.sum(1, np.float32, keepdims=True)
            elif example.has_tree:
                arcs[row, np.arange(1, length), example.heads] = 1
        arrays = (features, tags, words, analyses, heads, arcs, relations)
        batch = ParserBatch(*(torch.as_tensor(array, device=self.device) for array in arrays))
        if self.context:
            states = self.context.states([example.forms for example in examples])
            return batch._replace(context=torch.from_numpy(states).to(self.device))
        return batch
