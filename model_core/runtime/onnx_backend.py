"""Networks on the CPU, through ONNX Runtime."""

from collections.abc import Sequence
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from model_core.errors import BundleError
from model_core.runtime.backend import Array, StoredNetwork
from model_core.runtime.weights import INTEGERS, StoredWeights
from model_core.trees.eisner import best_projective_trees

# Enough to pay for reading the weights, and few enough for the activations to stay in the cache.
_BATCH_WORDS = 384
_SLOWER_FUSIONS = ["SkipLayerNormFusion"]


class OnnxBackend:
    """A call uses only its caller's thread, so the server's pool bounds all compute threads."""

    name = "onnxruntime"
    device = "cpu"

    def load(self, stored: StoredNetwork) -> "OnnxNetwork":
        return OnnxNetwork(stored)


class OnnxNetwork:
    """One session for each function. The graphs hold no weights, and are given the bundle's."""

    def __init__(self, stored: StoredNetwork) -> None:
        files, network, graphs, _ = stored
        weights = StoredWeights(files, network)
        self._in_integers = any(n.endswith(INTEGERS) for names in graphs.values() for n in names)
        self._sessions = {}
        for function, names in graphs.items():
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = options.inter_op_num_threads = 1
            # Both keep memory for each shape that they have met, and our shapes keep changing.
            options.enable_cpu_mem_arena = options.enable_mem_pattern = False
            options.log_severity_level = 3
            file = f"{network}/{function}.onnx"
            graph = files.read(file)
            try:
                values = [onnxruntime.OrtValue.ortvalue_from_numpy(weights[n]) for n in names]
                options.add_external_initializers(list(names), values)
                session = onnxruntime.InferenceSession(
                    graph, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSIONS
                )
            except Exception as error:  # ONNX Runtime's errors share no base class
                raise BundleError(f"{files.path / file}: cannot be loaded: {error}") from error
            # Inputs are named by position, and a graph omits those that it does not use.
            places = {n.name: int(n.name.removeprefix("input")) for n in session.get_inputs()}
            self._sessions[function] = session, places

    def batch_size(self, length: int) -> int:
        # Float kernels round differently for other batch sizes, so there each sentence runs alone.
        return max(1, _BATCH_WORDS // length) if self._in_integers else 1

    def padded_length(self, length: int) -> int:
        """Four steps for each doubling, which waste about a tenth."""
        step = 1 << max(1, length.bit_length() - 3)
        return -(-length // step) * step

    def reads(self, function: str, position: int) -> bool:
        return position in self._sessions[function][1].values()

    def run(self, function: str, *inputs: Array) -> Sequence[Array]:
        session, places = self._sessions[function]
        feed = {name: inputs[place] for name, place in places.items()}
        outputs: list[Array] = session.run(None, feed)
        return outputs

    def to_numpy(self, array: NDArray[Any]) -> NDArray[Any]:
        return array

    def projective_trees(self, scores: Array, lengths: Sequence[int]) -> Array:
        return best_projective_trees(scores, lengths)
