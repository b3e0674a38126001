"""The inference half of the Variational Autoencoding Parser: Q(z | x) and the scores of P(T | z).

B is sentences and T their padded length, the root included. Section numbers are the paper's.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from model_core.networks.layers import BiLstm, Gaussian, SequenceDropout, Standardizer, mlp
from model_core.networks.parser.config import ParserConfig, StreamConfig
from model_core.networks.parser.vocabulary import (
    FIRST_SPELLING_COLUMN,
    RESERVED_IDS,
    SPELLING_FEATURES,
    UNKNOWN,
    VECTOR_COLUMN,
    WORD_COLUMN,
    ParserVocabulary,
)
from model_core.runtime.module import Function, NetworkModule


class Stream(nn.Module):
    """Q(z_t | x) = N(μ(h_t), σ²(h_t)) with h = BiLSTM(x) (appendix A.2)."""

    def __init__(self, config: StreamConfig, input_size: int, dropout: float) -> None:
        super().__init__()
        self.lstm = BiLstm(input_size, config.hidden, config.layers, dropout, config.residual)
        self.dropout = SequenceDropout(dropout)
        hidden = [config.posterior_hidden] if config.posterior_hidden else []
        self.mean = mlp(2 * config.hidden, *hidden, config.latent)
        self.log_variance = mlp(2 * config.hidden, *hidden, config.latent)

    def forward(self, inputs: Tensor, lengths: Tensor | None = None) -> Gaussian:
        """[B, T, input] → a Gaussian over [B, T, latent]."""
        states = self.dropout(self.lstm(inputs, lengths))
        # Starting with little noise lets the first gradients through.
        return Gaussian(self.mean(states).float(), self.log_variance(states).float() - 5)


class AdditiveScorer(nn.Module):
    """s(h, m) = wᵀ tanh(W_h z_h + W_m z_m + b) (section 3.1)."""

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.head = nn.Linear(size, hidden, bias=False)
        self.modifier = nn.Linear(size, hidden)
        self.score = nn.Linear(hidden, 1, bias=False)

    def forward(self, latent: Tensor) -> Tensor:
        """[B, T, D] → [B, modifier, head]."""
        pairs = self.modifier(latent)[:, :, None] + self.head(latent)[:, None]
        scores: Tensor = self.score(pairs.tanh())
        return scores[..., 0]

    @torch.no_grad()
    def scale(self, factor: float) -> None:
        self.score.weight.mul_(factor)


class BiaffineScorer(nn.Module):
    """s(h, m) = (U f(z_m) + u)ᵀ g(z_h) (Dozat and Manning 2017)."""

    def __init__(self, size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.head = _projection(size, hidden, dropout)
        self.modifier = _projection(size, hidden, dropout)
        self.bilinear = nn.Linear(hidden, hidden)
        nn.init.zeros_(self.bilinear.weight)

    def forward(self, latent: Tensor) -> Tensor:
        """[B, T, D] → [B, modifier, head]."""
        scores: Tensor = self.bilinear(self.modifier(latent)) @ self.head(latent).transpose(1, 2)
        return scores

    @torch.no_grad()
    def scale(self, factor: float) -> None:
        self.bilinear.weight.mul_(factor)
        self.bilinear.bias.mul_(factor)


def _projection(size: int, hidden: int, dropout: float) -> nn.Module:
    return nn.Sequential(nn.Linear(size, hidden), nn.LeakyReLU(0.1), SequenceDropout(dropout))


class Encoding(NamedTuple):
    """All that training needs of one pass; the dictionaries are by stream."""

    posteriors: dict[str, Gaussian]
    latents: dict[str, Tensor]
    analysis_scores: Tensor  # [B, T, analyses]
    tags: Tensor  # [B, T]: what the tag stream read

    @property
    def latent(self) -> Tensor:
        return torch.cat(list(self.latents.values()), -1)


class ParserNetwork(NetworkModule):
    """Streams for words, tags and external embeddings (section 4.1), and the heads on them."""

    allows_half = True
    lengths_at = {"encode": 3}
    tag_of_analysis: Tensor

    def __init__(self, config: ParserConfig, vocabulary: ParserVocabulary) -> None:
        super().__init__()
        self.config = config
        self.words = nn.Embedding(RESERVED_IDS + len(vocabulary.words), config.words.embedding)
        nn.init.normal_(self.words.weight, std=0.3)
        if config.spelling_embedding:
            self.spelling = nn.Embedding(config.spelling_buckets, config.spelling_embedding)
            nn.init.normal_(self.spelling.weight, std=0.3 / SPELLING_FEATURES**0.5)
        word_size = config.words.embedding + config.spelling_embedding + config.vectors_beside_words
        if config.encoder:
            # A few of a transformer's dimensions are far larger than the others.
            width, projected = config.encoder.width, config.encoder_projection
            self.context = nn.Sequential(
                Standardizer(width), nn.Dropout(config.dropout / 2), nn.Linear(width, projected)
            )
            word_size += projected
        self.streams = nn.ModuleDict({"words": Stream(config.words, word_size, config.dropout)})
        size = config.words.latent
        if config.vector_size:
            rows = RESERVED_IDS + len(vocabulary.vector_words)
            self.vectors = nn.Embedding(rows, config.vector_size).requires_grad_(False)
        if config.vectors:
            stream = Stream(config.vectors, config.vectors.embedding, config.dropout)
            self.streams["vectors"] = stream
            size += config.vectors.latent
        self.tagger = nn.Linear(size, len(vocabulary.analyses))
        if config.tags:
            ids = vocabulary.tag_ids(config.tag_column)
            tags = [ids[tag] for tag in vocabulary.column_values(config.tag_column)]
            self.register_buffer("tag_of_analysis", torch.tensor(tags))
            self.tags = nn.Embedding(RESERVED_IDS + len(ids), config.tags.embedding)
            self.streams["tags"] = Stream(config.tags, config.tags.embedding, config.dropout)
            size += config.tags.latent
        self.arcs = (
            AdditiveScorer(size, config.arc_hidden)
            if config.scorer == "additive"
            else BiaffineScorer(size, config.arc_hidden, config.dropout)
        )
        self.label_head = _projection(size, config.label_hidden, config.dropout)
        self.label_modifier = _projection(size, config.label_hidden, config.dropout)
        self.labeler = mlp(3 * config.label_hidden, config.label_hidden, len(vocabulary.relations))

    def functions(self) -> list[Function]:
        ids = torch.zeros(1, 16, FIRST_SPELLING_COLUMN + SPELLING_FEATURES, dtype=torch.long)
        context = torch.zeros(1, 15, self.config.encoder.width if self.config.encoder else 0)
        inputs = [ids, ids[..., 0].clone(), context]
        latent = self.encode(*inputs)[2].detach()
        return [
            Function("encode", inputs, 2),
            Function("label", (latent, inputs[1]), 2),
        ]

    def infer(
        self,
        features: Tensor,
        given_tags: Tensor,
        context: Tensor | None = None,
        lengths: Tensor | None = None,
    ) -> Encoding:
        """Sample each stream's z in training, and take its mean otherwise (section 4).

        `features` is [B, T, F]. Where `given_tags` [B, T] is UNKNOWN, the tag stream reads the
        tag that the other streams predict. `context` [B, T − 1, C] is a pretrained encoder's.
        `lengths` [B] count the root.
        """
        posteriors: dict[str, Gaussian] = {}
        latents: dict[str, Tensor] = {}

        def run(name: str, inputs: Tensor) -> None:
            posterior = posteriors[name] = self.streams[name](inputs, lengths)
            latents[name] = posterior.sample() if self.training else posterior.mean

        embedded = [self.words(features[..., WORD_COLUMN])]
        if self.config.spelling_embedding:
            embedded.append(self.spelling(features[..., FIRST_SPELLING_COLUMN:]).sum(2))
        if self.config.vectors_beside_words:
            # They have unit variance, and would drown the learned embeddings.
            embedded.append(0.5 * self.vectors(features[..., VECTOR_COLUMN]))
        if self.config.encoder:
            embedded.append(nn.functional.pad(self.context(context), (0, 0, 1, 0)))
        run("words", torch.cat(embedded, -1))
        if self.config.vectors:
            run("vectors", self.vectors(features[..., VECTOR_COLUMN]))
        analysis_scores = self.tagger(torch.cat(list(latents.values()), -1))
        tags = given_tags
        if self.config.tags:
            predicted = self.tag_of_analysis[analysis_scores.argmax(-1)]
            tags = torch.where(given_tags == UNKNOWN, predicted, given_tags)
            run("tags", self.tags(tags))
        return Encoding(posteriors, latents, analysis_scores, tags)

    def encode(
        self,
        features: Tensor,
        given_tags: Tensor,
        context: Tensor | None = None,
        lengths: Tensor | None = None,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return analysis scores [B, T, A], arc scores [B, T, T] and the latent [B, T, D]."""
        encoding = self.infer(features, given_tags, context, lengths)
        latent = encoding.latent
        return encoding.analysis_scores, self.arcs(latent), latent

    def label(self, latent: Tensor, heads: Tensor) -> tuple[Tensor]:
        """Score each word's relation to its head: [B, T, D], [B, T] → [B, T, relations]."""
        modifier = self.label_modifier(latent)
        head = self.label_head(latent).gather(1, heads[..., None].expand_as(modifier))
        return (self.labeler(torch.cat([head, modifier, head * modifier], -1)),)
