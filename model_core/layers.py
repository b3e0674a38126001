"""Torch layers that several networks share."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Gaussian(NamedTuple):
    """A diagonal Gaussian over the last dimension."""

    mean: Tensor
    log_variance: Tensor

    def sample(self) -> Tensor:
        """μ + σ ⊙ ε with ε ~ N(0, I), through which gradients flow."""
        return self.mean + (0.5 * self.log_variance).exp() * torch.randn_like(self.mean)


class SequenceDropout(nn.Module):
    """Dropout over [B, T, D] with one mask for all positions of a sentence."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, states: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return states
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), self.rate)


class BiLstm(nn.Module):
    """[B, T, input] → [B, T, 2 × hidden]. A batch holds sentences of one length, unpadded."""

    def __init__(self, input_size: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.LSTM(size, hidden, batch_first=True, bidirectional=True)
            for size in [input_size] + [2 * hidden] * (layers - 1)
        )
        self.dropout = SequenceDropout(dropout)
        for name, parameter in self.layers.named_parameters():
            if "weight" in name:
                nn.init.orthogonal_(parameter)

    def forward(self, states: Tensor) -> Tensor:
        for layer in self.layers:
            states = layer(self.dropout(states))[0]
        return states


def mlp(*sizes: int) -> nn.Sequential:
    """Linear layers of these sizes with ReLUs between them."""
    layers: list[nn.Module] = []
    for index in range(1, len(sizes)):
        layers += [nn.Linear(sizes[index - 1], sizes[index]), nn.ReLU()]
    return nn.Sequential(*layers[:-1])
