"""The parser as a training task: examples, noise, batches and dev scores."""

import random
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from model_core.parser.config import Decoder
from model_core.parser.network import ParserNetwork
from model_core.parser.vocabulary import (
    ROOT,
    UNKNOWN,
    WORD_COLUMN,
    ParserVocabulary,
    with_root,
    word_key,
)
from model_core.text.document import BLANK, Sentence, Word
from model_core.trees.eisner import best_projective_trees
from model_core.trees.shapes import projectivize
from model_core.trees.spanning import best_spanning_trees
from training.loop import Task, batches_by_length
from training.parser.cropping import clause_heads, crop
from training.parser.objective import NO_TARGET, ParserBatch, ParserObjective
from training.parser.recipe import ParserRecipe


class ParserExample(NamedTuple):
    """One sentence. The id lists start with the root's entry."""

    forms: list[str]
    tags: list[int]
    analyses: list[int]
    heads: list[int]
    relations: list[int]
    ends_in_punctuation: bool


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
        analyses=tuple(sorted({_analysis(word) for word in words})),
        relations=tuple(sorted({word.deprel for word in words if word.head} | {"root", "dep"})),
    )


def _analysis(word: Word) -> tuple[str, str, str]:
    return word.upos, word.xpos, word.feats


class ParserTask(Task[ParserExample]):
    """Sentences with and without trees, in the same batches and under one loss."""

    module: ParserObjective

    def __init__(
        self,
        recipe: ParserRecipe,
        network: ParserNetwork,
        vocabulary: ParserVocabulary,
        decoder: Decoder,
        corpora: tuple[Sequence[Sentence], Sequence[Sentence], Sequence[Sentence]],
    ) -> None:
        """`corpora` is the treebank, the dev set and the sentences without trees."""
        train, dev, unlabeled = corpora
        self.module = ParserObjective(network, recipe.objective, decoder)
        self.schedule, self.noise, self.vocabulary = recipe.schedule, recipe.data, vocabulary
        self.tag_column = network.config.tag_column
        self.tag_ids = vocabulary.tag_ids(self.tag_column)
        self.analysis_ids = {analysis: i for i, analysis in enumerate(vocabulary.analyses)}
        self.relation_ids = {relation: i for i, relation in enumerate(vocabulary.relations)}
        buckets = network.config.spelling_buckets
        self.feature_row = cache(partial(vocabulary.feature_row, buckets=buckets))
        self.train = [self._example(sentence, lift=decoder == "eisner") for sentence in train]
        self.dev = [self._example(sentence, lift=False) for sentence in dev]
        self.unlabeled = [self._without_targets(self._example(s, lift=False)) for s in unlabeled]
        self.clauses = [(sentence, head) for sentence in train for head in clause_heads(sentence)]
        self.full_stop = next((s.words[-1] for s in train if s.forms[-1] == "."), None)
        ids = [self.feature_row(form)[WORD_COLUMN] for s in train for form in s.forms]
        counts = torch.tensor(ids).bincount(minlength=network.words.num_embeddings).clamp(min=1)
        rare = self.noise.rare_word_dropout
        self.hiding_rates = (rare / (rare + counts)).clamp(min=self.noise.word_dropout)
        self.hiding_rates[ROOT] = 0

    def batches(self, rng: random.Random) -> list[list[ParserExample]]:
        count = min(len(self.unlabeled), round(self.noise.unlabeled_ratio * len(self.train)))
        plain = [*self.train, *self._cropped(rng), *rng.sample(self.unlabeled, count)]
        examples = [self._vary(example, rng) for example in plain]
        return batches_by_length(((len(e.forms), e) for e in examples), self.schedule, rng)

    def loss(
        self, batch: Sequence[ParserExample], progress: float
    ) -> tuple[Tensor, dict[str, float]]:
        loss, terms = self.module(self._collate(batch), progress)
        words = len(batch) * len(batch[0].forms)
        # A fixed divisor gives a word the same weight in a small batch as in a full one.
        divisor = min(self.schedule.batch_words, 16 * self.schedule.batch_sentences)
        return loss / divisor, {name: term.item() / words for name, term in terms.items()}

    def finish_epoch(self, progress: float) -> dict[str, float]:
        if self.module.config.reestimate_prior:
            self.module.reestimate_priors()
        network = self.module.network
        eisner = self.module.tree_decoder == "eisner"
        decode = best_projective_trees if eisner else best_spanning_trees
        right: dict[str, list[Tensor]] = {"LAS": [], "UAS": [], "AllTags": []}
        # Gold tags at test time only for a recipe that never trains on its own: the paper's.
        dev = self.dev if self.noise.given_tags == 1 else map(_without_given_tags, self.dev)
        sized = ((len(example.forms), example) for example in dev)
        for examples in batches_by_length(sized, self.schedule, random.Random(0)):
            batch = self._collate(examples)
            analyses, arcs, latent = network.encode(batch.features, batch.given_tags)
            trees = decode(arcs.cpu().numpy(), [len(example.forms) for example in examples])
            heads = torch.from_numpy(trees).to(self.device)
            labelled = network.label(latent, heads)[0].argmax(-1) == batch.relations
            right["LAS"].append(((heads == batch.heads) & labelled)[:, 1:].flatten())
            right["UAS"].append((heads == batch.heads)[:, 1:].flatten())
            right["AllTags"].append((analyses.argmax(-1) == batch.analyses)[:, 1:].flatten())
        return {name: 100 * torch.cat(parts).float().mean().item() for name, parts in right.items()}

    def _example(self, sentence: Sentence, lift: bool) -> ParserExample:
        words = sentence.words
        heads = [NO_TARGET if word.head is None else word.head for word in words]
        if lift and NO_TARGET not in heads:
            # A crossing tree has no probability under a projective CRF.
            heads = projectivize(heads)
        tags = [getattr(word, self.tag_column) for word in words]
        last_is_leaf = len(words) > 1 and len(words) not in heads
        return ParserExample(
            sentence.forms,
            [ROOT, *(UNKNOWN if t == BLANK else self.tag_ids.get(t, UNKNOWN) for t in tags)],
            [NO_TARGET, *(self.analysis_ids.get(_analysis(word), NO_TARGET) for word in words)],
            [NO_TARGET, *heads],
            [NO_TARGET, *(self.relation_ids.get(word.deprel, NO_TARGET) for word in words)],
            last_is_leaf and words[-1].upos == "PUNCT",
        )

    def _cropped(self, rng: random.Random) -> list[ParserExample]:
        if self.full_stop is None:
            return []
        chosen = rng.sample(self.clauses, round(self.noise.cropped_clauses * len(self.clauses)))
        crops = (crop(sentence, head, self.full_stop, rng) for sentence, head in chosen)
        lift = self.module.tree_decoder == "eisner"
        return [self._example(sentence, lift) for sentence in crops if sentence]

    @staticmethod
    def _without_targets(example: ParserExample) -> ParserExample:
        nothing = [NO_TARGET] * len(example.heads)
        return example._replace(analyses=nothing, heads=nothing, relations=nothing)

    def _vary(self, example: ParserExample, rng: random.Random) -> ParserExample:
        """Write the sentence as people also do: in one case, or without its final mark."""
        if example.ends_in_punctuation and rng.random() < self.noise.drop_final_punctuation:
            forms, tags, analyses, heads, relations, _ = example
            example = ParserExample(
                forms[:-1], tags[:-1], analyses[:-1], heads[:-1], relations[:-1], False
            )
        draw = rng.random()
        if draw < self.noise.lowercase + self.noise.uppercase:
            recase = str.lower if draw < self.noise.lowercase else str.upper
            example = example._replace(forms=[recase(form) for form in example.forms])
        return example if rng.random() < self.noise.given_tags else _without_given_tags(example)

    def _collate(self, examples: Sequence[ParserExample]) -> ParserBatch:
        rows = [with_root([self.feature_row(form) for form in e.forms]) for e in examples]
        features = torch.from_numpy(np.stack(rows))
        words = features[..., WORD_COLUMN].clone()
        if self.module.training:
            hidden = torch.rand(words.shape) < self.hiding_rates[words]
            features[..., WORD_COLUMN] = words.masked_fill(hidden, UNKNOWN)
        _, tags, analyses, heads, relations, _ = zip(*examples, strict=True)
        tensors = (
            features,
            torch.tensor(tags),
            words,
            *map(torch.tensor, (analyses, heads, relations)),
        )
        return ParserBatch(*(tensor.to(self.device) for tensor in tensors))


def _without_given_tags(example: ParserExample) -> ParserExample:
    return example._replace(tags=[ROOT] + [UNKNOWN] * len(example.forms))
