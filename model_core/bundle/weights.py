"""Weights on disk: each matrix in 8 bits with one scale a row, read back as float32."""

from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from model_core.bundle.manifest import NetworkName
from model_core.bundle.reader import Bundle
from model_core.errors import BundleError

Weights = dict[str, NDArray[Any]]
_SCALE = ":scale"


def pack_weights(weights: Weights) -> bytes:
    """w ≈ scale × round(w / scale), with scale = max |row| / 127."""
    packed: Weights = {}
    for name, array in weights.items():
        if array.ndim == 2 and array.dtype == np.float32:
            scale = np.maximum(np.abs(array).max(1, keepdims=True), 1e-12) / np.float32(127)
            packed[name], packed[name + _SCALE] = np.rint(array / scale).astype(np.int8), scale
        else:
            packed[name] = array
    return safetensors.numpy.save(packed)


def load_weights(bundle: Bundle, network: NetworkName) -> Weights:
    file = f"{network}/weights.safetensors"
    try:
        packed = safetensors.numpy.load(bundle.read(file))
    except SafetensorError as error:
        raise BundleError(f"{bundle.path / file}: damaged: {error}") from error
    return {
        name: array * packed[name + _SCALE] if name + _SCALE in packed else array
        for name, array in packed.items()
        if not name.endswith(_SCALE)
    }
