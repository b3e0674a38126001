"""The transformer of BERT and RoBERTa (Devlin et al. 2019), in a form that traces to any length.

B is sentences, P their padded length in pieces, and D the width.
"""

import torch
from torch import Tensor, nn

from model_core.networks.layers import BalancedLinear
from model_core.networks.parser.encoder.config import EncoderConfig
from model_core.runtime.module import Function, NetworkModule


class Block(nn.Module):
    """y = LN(x + Attention(x)), then LN(y + W₂ GELU(W₁ y))."""

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.heads, self.head_width = config.heads, config.width // config.heads
        self.query_key_value = BalancedLinear(config.width, 3 * config.width)
        self.attended = BalancedLinear(config.width, config.width)
        self.attention_norm = nn.LayerNorm(config.width, config.norm_epsilon)
        self.expand = BalancedLinear(config.width, config.feed_forward)
        self.contract = BalancedLinear(config.feed_forward, config.width)
        self.norm = nn.LayerNorm(config.width, config.norm_epsilon)

    def forward(self, states: Tensor, is_padding: Tensor | None = None) -> Tensor:
        """[B, P, D], [B, P] → [B, P, D]."""
        shape = (states.shape[0], -1, 3, self.heads, self.head_width)
        query, key, value = self.query_key_value(states).view(shape).permute(2, 0, 3, 1, 4)
        scores = query @ key.transpose(2, 3) * self.head_width**-0.5
        if is_padding is not None:
            scores = scores.masked_fill(is_padding[:, None, None], -torch.inf)
        attended = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        states = self.attention_norm(states + self.attended(attended))
        output: Tensor = self.norm(states + self.contract(nn.functional.gelu(self.expand(states))))
        return output


class EncoderNetwork(NetworkModule):
    """The ONNX graph takes no padding, which would cost a CPU more than it saves."""

    allows_half = True

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.mixed_layers = config.mixed_layers
        self.pieces = nn.Embedding(config.pieces, config.width)
        self.positions = nn.Embedding(config.positions, config.width)
        self.norm = nn.LayerNorm(config.width, config.norm_epsilon)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))

    def functions(self) -> list[Function]:
        return [Function("embed", (torch.zeros(1, 3, dtype=torch.long),), 2)]

    def embed(self, pieces: Tensor, lengths: Tensor | None = None) -> tuple[Tensor]:
        """[B, P] → the mean of the last layers' states [B, P, D]."""
        positions = torch.arange(pieces.shape[1], device=pieces.device)
        is_padding = None if lengths is None else positions >= lengths[:, None]
        states = [self.norm(self.pieces(pieces) + self.positions(positions))]
        for block in self.blocks:
            states.append(block(states[-1], is_padding))
        return (torch.stack(states[-self.mixed_layers :]).mean(0),)
