"""Integer graphs against the float networks that they came from."""

import numpy as np
import onnx
import pytest

from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import ENGLISH, Bundle
from model_core.networks.parser.architecture import PARSER
from model_core.runtime.onnx_backend import OnnxBackend
from model_core.runtime.torch_backend import TorchBackend
from model_core.runtime.weights import StoredWeights
from tests.support import gold_sentences, own_scores


def test_integer_scores_are_close_to_float_ones(tiny_bundle):
    backends = OnnxBackend(), TorchBackend("cpu")
    parsers = [Pipeline(Bundle(tiny_bundle), backend)[PARSER] for backend in backends]
    for sentence in gold_sentences():
        ours, theirs = (own_scores(parser, sentence) for parser in parsers)
        for found, expected in zip(ours[:2], theirs[:2], strict=True):
            assert np.linalg.norm(found - expected) < 0.03 * np.linalg.norm(expected)


@pytest.mark.parametrize("network", ["parser", "segmenter"])
def test_shipped_products_are_in_integers_that_cannot_saturate(network):
    bundle = Bundle(ENGLISH)
    weights, multiplied = StoredWeights(bundle, network), []
    for function, names in bundle.manifest.graphs[network].items():
        nodes = onnx.load_from_string(bundle.read(f"{network}/{function}.onnx")).graph.node
        assert not {"LSTM", "Gemm"} & {node.op_type for node in nodes}
        assert not [name for name in names if name in weights.names and weights[name].ndim == 2]
        looked_up = {node.input[0] for node in nodes if node.op_type == "Gather"}
        multiplied += [name for name in names if name.endswith(":int8") and name not in looked_up]
    assert len(multiplied) >= 5
    # Without VNNI, two products of a weight and an activation of up to 255 are added in 16 bits.
    assert max(2 * 255 * np.abs(weights[name].astype(int)).max() for name in multiplied) < 2**15
