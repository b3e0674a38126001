"""What a network's torch module tells the torch back end and the exporter."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from torch import Tensor, nn


class Function(NamedTuple):
    """A method from tensors to a tuple of them. The first `free_axes` of each input take any size.

    With one number for all inputs, their batch sizes are equal.
    """

    name: str
    example: Sequence[Tensor]
    free_axes: int | Sequence[int]


class NetworkModule(nn.Module):
    """The one definition of a network, which CUDA runs as it is and a CPU as ONNX graphs."""

    # Whether CUDA may multiply in float16. A search is bound by its small calls, and gains nothing.
    allows_half: ClassVar[bool] = False
    # For each function whose LSTMs take a padded batch, which input holds the lengths. It comes
    # after those of the `example`, and stays on the host, where cuDNN wants it.
    lengths_at: ClassVar[Mapping[str, int]] = {}

    def functions(self) -> list[Function]:
        """The methods that `Network.run` may call, each with inputs to trace it by."""
        raise NotImplementedError
