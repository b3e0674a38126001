"""Networks in torch: for CUDA, and for comparing with ONNX Runtime on a CPU."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn

from model_core.bundle.manifest import NetworkName
from model_core.bundle.reader import Bundle
from model_core.bundle.weights import load_weights
from model_core.errors import BundleError
from model_core.parser.network import ParserNetwork
from model_core.parser.vocabulary import ParserVocabulary
from model_core.runtime.backend import Array
from model_core.savae.network import SavaeNetwork
from model_core.savae.vocabulary import SavaeVocabulary
from model_core.segmenter.network import SegmenterNetwork
from model_core.trees.eisner_torch import best_projective_trees


class TorchBackend:
    """Builds each network from the manifest's configuration."""

    name = "torch"

    def __init__(self, device: str) -> None:
        self.device = device

    def load(self, bundle: Bundle, network: NetworkName) -> "TorchNetwork":
        if self.device == "cuda":
            # cuDNN would round an LSTM's products to 10 bits, and drift from the CPU's results.
            torch.backends.cudnn.allow_tf32 = False
        module = _build(bundle, network)
        weights = load_weights(bundle, network)
        try:
            module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        except RuntimeError as error:
            file = bundle.path / network / "weights.safetensors"
            raise BundleError(f"{file}: does not fit the manifest: {error}") from error
        return TorchNetwork(module.to(self.device).eval(), self.device)


def _build(bundle: Bundle, network: NetworkName) -> nn.Module:
    parser, savae = bundle.manifest.parser, bundle.manifest.savae
    if network == "savae":
        assert savae
        return SavaeNetwork(savae.config, bundle.load("savae/vocabulary.json", SavaeVocabulary))
    assert parser
    if network == "segmenter":
        return SegmenterNetwork(parser.segmenter)
    return ParserNetwork(parser.config, bundle.load("parser/vocabulary.json", ParserVocabulary))


class TorchNetwork:
    """Outputs stay on the device until `to_numpy` asks for them."""

    def __init__(self, module: nn.Module, device: str) -> None:
        self._module, self._device = module, device
        self.batch_cells = 1_000_000 if device == "cuda" else 20_000

    @torch.no_grad()
    def run(self, function: str, *inputs: Array) -> Sequence[Array]:
        tensors = (torch.as_tensor(array, device=self._device) for array in inputs)
        outputs: Sequence[Array] = getattr(self._module, function)(*tensors)
        return outputs

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return torch.as_tensor(array).cpu().numpy()

    def projective_trees(self, scores: Array, lengths: Sequence[int]) -> Array:
        return best_projective_trees(scores, torch.tensor(lengths, device=self._device))
