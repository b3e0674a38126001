"""The one interface behind which ONNX Runtime and torch run a network."""

import ctypes
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, Protocol, TypeVar

from numpy.typing import NDArray

from model_core.bundle.manifest import NetworkName
from model_core.bundle.reader import Bundle
from model_core.errors import DeviceError

Device = Literal["auto", "cpu", "cuda"]
# A NumPy array, or a tensor on the back end's device. Both can be indexed with NumPy arrays.
Array = Any
Item = TypeVar("Item")


class Network(Protocol):
    """The tensor functions of one network."""

    def batch_size(self, length: int) -> int:
        """How many sentences of this length to run at once."""

    def run(self, function: str, *inputs: Array) -> Sequence[Array]:
        """Call a method of the torch network, or its export."""

    def to_numpy(self, array: Array) -> NDArray[Any]: ...

    def projective_trees(self, scores: Array, lengths: Sequence[int]) -> Array:
        """Run Eisner's algorithm where the scores are."""


class Backend(Protocol):
    """Loads networks onto one device."""

    name: str
    device: str

    def load(self, bundle: Bundle, network: NetworkName) -> Network: ...


def unpadded_batches(
    network: Network, items: Iterable[Item], length_of: Callable[[Item], int]
) -> Iterator[list[Item]]:
    """Group items of one length, as many at a time as the network takes."""
    by_length: dict[int, list[Item]] = defaultdict(list)
    for item in items:
        by_length[length_of(item)].append(item)
    for length, group in by_length.items():
        size = network.batch_size(length)
        for start in range(0, len(group), size):
            yield group[start : start + size]


def choose_backend(device: Device) -> Backend:
    """Take torch on CUDA, and ONNX Runtime otherwise. Only a GPU makes this import torch."""
    if device == "cuda" or (device == "auto" and _has_cuda_driver()):
        fault = _cuda_fault()
        if fault is None:
            from model_core.runtime.torch_backend import TorchBackend

            return TorchBackend("cuda")
        if device == "cuda":
            raise DeviceError(f"device cuda: {fault}, or use --device cpu")
    from model_core.runtime.onnx_backend import OnnxBackend

    return OnnxBackend()


def _has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return True


def _cuda_fault() -> str | None:
    try:
        import torch
    except ImportError:
        return "torch is not installed; install the gpu extra"
    if not torch.cuda.is_available():
        return "torch finds no GPU; check the driver and that torch is a CUDA build"
    return None
