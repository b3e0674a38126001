"""Torch layers that several networks share."""

from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

# An LSTM's outputs are small beside a normalised input, which would drown them.
_CARRIED = 0.3


class Gaussian(NamedTuple):
    """A diagonal Gaussian over the last dimension."""

    mean: Tensor
    log_variance: Tensor

    def sample(self) -> Tensor:
        """μ + σ ⊙ ε with ε ~ N(0, I), through which gradients flow."""
        return self.mean + (0.5 * self.log_variance).exp() * torch.randn_like(self.mean)


class SequenceDropout(nn.Module):
    """Dropout over [B, T, D] with one mask for all positions, which are along `axis`."""

    def __init__(self, rate: float, axis: int = 1) -> None:
        super().__init__()
        self.rate, self.axis = rate, axis

    def forward(self, states: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return states
        first = states.narrow(self.axis, 0, 1)
        return states * nn.functional.dropout(torch.ones_like(first), self.rate)


class Standardizer(nn.Module):
    """(x − μ) / σ over [B, T, D], with the moments of all that training has shown it."""

    count: Tensor
    mean: Tensor
    square: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("count", torch.zeros(1))
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("square", torch.ones(size))

    def forward(self, states: Tensor) -> Tensor:
        if self.training:
            rows = states.detach().flatten(0, 1)
            share = len(rows) / self.count.add_(len(rows))
            self.mean.lerp_(rows.mean(0), share)
            self.square.lerp_(rows.square().mean(0), share)
        return (states - self.mean) / self.deviation

    @property
    def deviation(self) -> Tensor:
        return (self.square - self.mean.square()).clamp(min=1e-4).sqrt()


class BiLstm(nn.Module):
    """[B, T, input] → [B, T, 2 × hidden]."""

    def __init__(
        self, input_size: int, hidden: int, layers: int, dropout: float, residual: bool = False
    ) -> None:
        """With `residual`, a layer gives LN(LSTM(x) + x), or LN(LSTM(x)) if the widths differ."""
        super().__init__()
        self.layers = nn.ModuleList(
            nn.LSTM(size, hidden, bidirectional=True)
            for size in [input_size] + [2 * hidden] * (layers - 1)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(2 * hidden) for _ in range(layers * residual))
        self.dropout = SequenceDropout(dropout, axis=0)
        for name, parameter in self.layers.named_parameters():
            if "weight" in name:
                nn.init.orthogonal_(parameter)

    def forward(self, states: Tensor, lengths: Tensor | None = None) -> Tensor:
        """A padded batch needs its `lengths` [B], which are longest first."""
        states = states.transpose(0, 1)  # the runtimes' own order, [T, B, D], between the layers
        for index, layer in enumerate(self.layers):
            inputs, states = states, _read(layer, self.dropout(states), lengths)
            if self.norms:
                same_width = layer.input_size == 2 * cast(int, layer.hidden_size)
                states = self.norms[index](states + _CARRIED * inputs if same_width else states)
        return states.transpose(0, 1)


def _read(lstm: nn.Module, states: Tensor, lengths: Tensor | None) -> Tensor:
    if lengths is None:
        return cast(Tensor, lstm(states)[0])
    packed = lstm(pack_padded_sequence(states, lengths))[0]
    return pad_packed_sequence(packed, total_length=len(states))[0]


def mlp(*sizes: int) -> nn.Sequential:
    """Linear layers of these sizes with ReLUs between them."""
    layers: list[nn.Module] = []
    for index in range(1, len(sizes)):
        layers += [nn.Linear(sizes[index - 1], sizes[index]), nn.ReLU()]
    return nn.Sequential(*layers[:-1])


class BalancedLinear(nn.Linear):
    """W x + b = (W / g) (g ⊙ (x − m)) + (b + W m), for a centre m and gains g.

    A transformer's inputs have a few huge dimensions, which would leave the others no bits.
    Gains share that range with the weights, as in SmoothQuant (Xiao et al. 2023).
    """

    centre: Tensor
    gains: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.register_buffer("centre", torch.zeros(inputs))
        self.register_buffer("gains", torch.ones(inputs))

    def forward(self, states: Tensor) -> Tensor:
        return super().forward((states - self.centre) * self.gains)

    @torch.no_grad()
    def balance(self, inputs: Tensor) -> None:
        """Set m and g, once, from typical inputs [N, inputs]."""
        self.centre = inputs.mean(0)
        spread = (inputs - self.centre).pow(4).mean(0).pow(0.25)
        sizes = self.weight.pow(4).mean(0).pow(0.25)
        self.gains = ((sizes + 1e-6) / (spread + 0.2 * spread.median() + 1e-6)).sqrt()
        self.bias.add_(self.weight @ self.centre)
        self.weight.div_(self.gains)
