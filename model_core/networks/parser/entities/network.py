"""The entity network. B is sentences and T their padded length, the root included."""

import torch
from torch import Tensor, nn

from model_core.networks.layers import BiLstm, SequenceDropout
from model_core.networks.parser.entities.config import EntityConfig
from model_core.networks.parser.entities.decoding import tag_count
from model_core.networks.parser.entities.gazetteer import COLUMNS, Gazetteer
from model_core.runtime.module import Function, NetworkModule

_CEILING = 4.0


class EntityNetwork(NetworkModule):
    """scores = W [x; BiLSTM(x)], with x = clip(U z + V [vector; embeddings], 0, 4)."""

    allows_half = True
    lengths_at = {"score": 3}
    # [tags]: added to the scores. Training sets it on the dev set, to balance precision and recall.
    leanings: Tensor
    # The bounds of these layers' inputs hold by construction, so export needs no corpus.
    ranges = {"lstm.layers.0": (0.0, _CEILING), "output": (-1.0, _CEILING)}

    def __init__(self, config: EntityConfig, gazetteer: Gazetteer) -> None:
        super().__init__()
        self.config = config
        self.embedding = nn.Embedding(gazetteer.classes + config.buckets, config.embedding)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.states = nn.Linear(config.state_size, config.width, bias=False)
        self.words = nn.Linear(config.vector_size + COLUMNS * config.embedding, config.width)
        self.lstm = BiLstm(config.width, config.hidden, 1, config.dropout / 2)
        self.dropout = SequenceDropout(config.dropout)
        self.output = nn.Linear(config.width + 2 * config.hidden, tag_count(len(gazetteer.labels)))
        self.register_buffer("leanings", torch.zeros(self.output.out_features))

    def functions(self) -> list[Function]:
        sizes = self.config.state_size, self.config.vector_size
        floats = [torch.zeros(1, 16, size) for size in sizes]
        ids = torch.zeros(1, 16, COLUMNS, dtype=torch.long)
        return [Function("score", [*floats, ids], 2)]

    def score(
        self, states: Tensor, vectors: Tensor, ids: Tensor, lengths: Tensor | None = None
    ) -> tuple[Tensor]:
        """The parser's z [B, T, D] and vectors [B, T, V], and ids [B, T, 6] → [B, T, tags]."""
        return (self.classify(self.mix(states, vectors, ids), lengths) + self.leanings,)

    def mix(self, states: Tensor, vectors: Tensor, ids: Tensor) -> Tensor:
        """x before it is clipped: [B, T, width]."""
        words = torch.cat([0.5 * vectors, self.embedding(ids).flatten(2)], -1)
        mixed: Tensor = self.states(self.dropout(states)) + self.words(self.dropout(words))
        return mixed

    def classify(self, mixed: Tensor, lengths: Tensor | None = None) -> Tensor:
        inputs = mixed.clamp(0, _CEILING)
        states = self.lstm(inputs, lengths)
        scores: Tensor = self.output(self.dropout(torch.cat([inputs, states], -1)))
        return scores
