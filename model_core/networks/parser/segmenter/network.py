"""The segmenter's network. B is windows of text, and T their padded length in pieces."""

import torch
from torch import Tensor, nn

from model_core.networks.layers import BiLstm
from model_core.networks.parser.segmenter.config import SegmenterConfig
from model_core.networks.parser.segmenter.features import FEATURES, Cut
from model_core.runtime.module import Function, NetworkModule


class SegmenterNetwork(NetworkModule):
    """A BiLSTM over hashed features that classifies the cut after each piece."""

    allows_half = True
    lengths_at = {"score": 1}

    def __init__(self, config: SegmenterConfig) -> None:
        super().__init__()
        self.features = nn.Embedding(config.buckets, config.embedding)
        nn.init.normal_(self.features.weight, std=0.3 / FEATURES**0.5)
        self.lstm = BiLstm(config.embedding, config.hidden, config.layers, config.dropout)
        self.cuts = nn.Linear(2 * config.hidden, len(Cut))

    def functions(self) -> list[Function]:
        features = torch.zeros(1, 3, FEATURES, dtype=torch.long)
        return [Function("score", (features,), 2)]

    def states(self, features: Tensor, lengths: Tensor | None = None) -> Tensor:
        """[B, T, FEATURES] → [B, T, 2 × hidden]."""
        states: Tensor = self.lstm(self.features(features).sum(2), lengths)
        return states

    def score(self, features: Tensor, lengths: Tensor | None = None) -> tuple[Tensor]:
        """[B, T, FEATURES] → [B, T, cuts]."""
        return (self.cuts(self.states(features, lengths)),)
