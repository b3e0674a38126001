"""The network for run-ons. B is passages and T their padded length, the root included."""

import torch
from torch import Tensor, nn

from model_core.networks.layers import BiLstm, SequenceDropout
from model_core.networks.parser.run_ons.config import RunOnConfig
from model_core.runtime.module import Function, NetworkModule

_CEILING = 4.0


class RunOnNetwork(NetworkModule):
    """score_t = wᵀ clip(W [h_t; h_t+1]), with h = BiLSTM(clip(U LN(z))), and clips to [0, 4]."""

    allows_half = True
    lengths_at = {"score": 1}
    # The bounds of these layers' inputs hold by construction, so export needs no corpus.
    ranges = {"lstm.layers.0": (0.0, _CEILING), "gap": (-1.0, 1.0), "output": (0.0, _CEILING)}

    def __init__(self, config: RunOnConfig) -> None:
        super().__init__()
        self.config = config
        self.norm = nn.LayerNorm(config.state_size)
        self.states = nn.Linear(config.state_size, config.width)
        self.lstm = BiLstm(config.width, config.hidden, 1, config.dropout)
        self.dropout = SequenceDropout(config.dropout)
        self.gap = nn.Linear(4 * config.hidden, config.gap_hidden)
        self.output = nn.Linear(config.gap_hidden, 1)

    def functions(self) -> list[Function]:
        return [Function("score", [torch.zeros(1, 16, self.config.state_size)], 2)]

    def score(self, states: Tensor, lengths: Tensor | None = None) -> tuple[Tensor]:
        """The parser's z [B, T, D] → the log odds [B, T − 2] that a sentence ends at each word.

        Neither the root nor the last word has any.
        """
        inputs = self.states(self.norm(states)).clamp(0, _CEILING)
        read = self.dropout(self.lstm(inputs, lengths))
        gaps = self.gap(torch.cat([read[:, 1:-1], read[:, 2:]], -1)).clamp(0, _CEILING)
        return (self.output(gaps)[..., 0],)
