"""Networks in torch: for CUDA, and for comparing with ONNX Runtime on a CPU."""

import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache, partial
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from model_core.errors import BundleError
from model_core.runtime.backend import Array, StoredNetwork
from model_core.runtime.module import NetworkModule
from model_core.runtime.weights import StoredWeights
from model_core.trees import eisner_torch

TreeDecoder = Callable[[Tensor, Tensor], Tensor]


class TorchBackend:
    """Builds each network from the manifest's configuration."""

    name = "torch"

    def __init__(self, device: str, half: bool | None = None) -> None:
        """Networks that allow it multiply in float16 if `half`, which is the default on CUDA."""
        self.device, self._half = device, device == "cuda" if half is None else half

    def load(self, stored: StoredNetwork) -> "TorchNetwork":
        if self.device == "cuda":
            # cuDNN would round float32 products to 10 bits, and drift from the CPU's results.
            torch.backends.cudnn.allow_tf32 = False
        module: NetworkModule = stored.build()
        weights = StoredWeights(stored.files, stored.name)
        try:
            module.load_state_dict({name: torch.tensor(weights[name]) for name in weights.names})
        except RuntimeError as error:
            file = stored.files.path / stored.name / "weights.safetensors"
            raise BundleError(f"{file}: does not fit the manifest: {error}") from error
        half = self._half and module.allows_half
        return TorchNetwork(module.to(self.device).eval(), self.device, half)


class TorchNetwork:
    """Outputs stay on the device until `to_numpy` asks for them."""

    def __init__(self, module: nn.Module, device: str, half: bool = False) -> None:
        # With its index: in a new thread, a plain "cuda" is the first GPU, whichever we chose.
        self._module, self._device = module, next(module.parameters()).device
        self._lengths_at = module.lengths_at if isinstance(module, NetworkModule) else {}
        self._precision = partial(torch.autocast, device, torch.float16) if half else nullcontext

    def batch_size(self, length: int) -> int:
        return batch_size(self._device.type, length)

    def padded_length(self, length: int) -> int:
        return padded_length(self._device.type, length)

    def reads(self, function: str, position: int) -> bool:
        return True

    @torch.no_grad()
    def run(self, function: str, *inputs: Array) -> Sequence[Array]:
        on_host = self._lengths_at.get(function)
        tensors = (
            torch.as_tensor(array, device="cpu" if place == on_host else self._device)
            for place, array in enumerate(inputs)
        )
        with self._precision():
            outputs: Sequence[Array] = getattr(self._module, function)(*tensors)
        return outputs

    def to_numpy(self, array: Array) -> NDArray[Any]:
        tensor = torch.as_tensor(array).cpu()
        return (tensor.float() if tensor.is_floating_point() else tensor).numpy()

    def projective_trees(self, scores: Array, lengths: Sequence[int]) -> Array:
        counts = torch.tensor(lengths).to(self._device, non_blocking=True)
        if self._device.type == "cuda":
            return checked_kernel(str(self._device))(scores, counts)
        return eisner_torch.best_projective_trees(scores, counts)


def batch_size(device: str, length: int) -> int:
    """Memory grows with sentences × words², and for short sentences with their words."""
    cells = 4_000_000 if device == "cuda" else 20_000
    return max(1, cells // (length * max(length, 16)))


def padded_length(device: str, length: int) -> int:
    """A GPU pays for each step of an LSTM, and little for padding, so most sentences share one."""
    return max(64 if device == "cuda" else 8, 1 << (length - 1).bit_length())


@cache
def checked_kernel(device: str) -> TreeDecoder:
    """Take the Triton kernel if it gives the torch version's trees here, and else the latter."""
    reference: TreeDecoder = eisner_torch.best_projective_trees
    try:
        from model_core.trees.eisner_triton import TILE, best_projective_trees

        generator = torch.Generator().manual_seed(0)
        scores = torch.randn(8, 2 * TILE, 2 * TILE, generator=generator).to(device)
        lengths = torch.linspace(1, 2 * TILE - 1, len(scores), device=device).long()
        if best_projective_trees(scores, lengths).equal(reference(scores, lengths)):
            return best_projective_trees
        cause = "its trees are wrong"
    except Exception as error:  # no Triton, no C compiler, no writable cache, an old GPU
        cause = f"{type(error).__name__}: {error}"
    logging.getLogger(__name__).warning("Decoding in torch, without the Triton kernel: %s", cause)
    return reference
