"""Rewriting an exported graph so that it multiplies by the bundle's integer weights themselves.

Activations are rounded to 8 bits too, by a fixed range or by each row's own. Integer sums are
exact, so a sentence's scores are then the same to the last bit in any batch.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import onnx
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor, nn

from model_core.runtime.weights import INTEGERS, SCALE

# The least and the greatest input of each layer, by the layer's name.
Ranges = Mapping[str, tuple[float, float]]
_RUNTIME = "com.microsoft"
# ONNX stacks an LSTM's gates as input, output, forget, cell; torch as input, forget, cell, output.
_GATE_ORDER = (0, 3, 1, 2)
_OPEN_GATE = 20.0


@torch.no_grad()
def input_ranges(module: nn.Module, run: Callable[[], object]) -> Ranges:
    """Watch the module's linear and recurrent layers while `run` gives it typical inputs."""
    ranges: dict[str, tuple[float, float]] = {}

    def record(name: str, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        low, high = ranges.get(name, (0.0, 1e-3))
        ranges[name] = min(low, inputs[0].min().item()), max(high, inputs[0].max().item())

    layers = ((n, m) for n, m in module.named_modules() if isinstance(m, nn.Linear | nn.LSTM))
    hooks = [layer.register_forward_pre_hook(partial(record, name)) for name, layer in layers]
    run()
    for hook in hooks:
        hook.remove()
    # Rounded, so that processors which differ in the last bits export the same graph.
    return {name: (float(f"{a:.2g}"), float(f"{b:.2g}")) for name, (a, b) in ranges.items()}


def quantize_graph(model: onnx.ModelProto, ranges: Ranges) -> set[str]:
    """Rewrite in place, and return the names of the weights that integer products read.

    A linear layer without a range scales each row alone. That costs more, and suits a
    transformer, one of whose tokens can be a hundred times the others.
    """
    rewriter = _Rewriter(model.graph, ranges)
    for node in model.graph.node:
        rewriter.rewrite(node)
    needed, kept = {output.name for output in model.graph.output}, []
    for node in reversed(rewriter.nodes):
        if needed.intersection(node.output):
            needed.update(node.input)
            kept.append(NodeProto.FromString(node.SerializeToString()))
    weights = [*model.graph.initializer, *rewriter.stored.values()]
    weights = [TensorProto.FromString(w.SerializeToString()) for w in weights if w.name in needed]
    del model.graph.node[:], model.graph.initializer[:]
    model.graph.node.extend(reversed(kept))
    model.graph.initializer.extend(weights)
    model.opset_import.append(helper.make_opsetid(_RUNTIME, 1))
    return rewriter.multiplied


def stored_weight(name: str, data_type: int, dimensions: Sequence[int]) -> TensorProto:
    """A reference to a weight that the back end supplies by name."""
    weight = TensorProto(
        name=name, data_type=data_type, dims=dimensions, data_location=TensorProto.EXTERNAL
    )
    weight.external_data.add(key="location", value="weights.safetensors")
    return weight


class _Rewriter:
    """Nodes that only rearrange weights are folded away when a session starts."""

    def __init__(self, graph: onnx.GraphProto, ranges: Ranges) -> None:
        self.nodes: list[NodeProto] = []
        self.stored: dict[str, TensorProto] = {}
        self.multiplied: set[str] = set()
        self._ranges = ranges
        self._shapes = {weight.name: list(weight.dims) for weight in graph.initializer}
        self._producers = {output: node for node in graph.node for output in node.output}
        self._names = (f"quantized{index}" for index in count())
        self._products: dict[str, tuple[str, ...]] = {}

    def rewrite(self, node: NodeProto) -> None:
        kind = node.op_type
        first, second = [*node.input, "", ""][:2]
        if kind == "Gather" and self._is_matrix(first):
            rows, scales = (self._add("Gather", part, second) for part in self._parts(first))
            self._add("Mul", self._add("Cast", rows, to=TensorProto.FLOAT), scales, like=node)
        elif kind == "MatMul" and (weight := self._transposed_weight(second)):
            self._product(node, weight)
        elif kind == "Add" and first in self._shapes and second in self._products:
            # The product takes the bias in, and its first node then goes unused.
            inputs = *self._products[second], "", first
            self._add("MatMulIntegerToFloat", *inputs, like=node, domain=_RUNTIME)
        elif kind == "LSTM":
            self._lstm(node)
        else:
            self.nodes.append(node)

    def _product(self, node: NodeProto, weight: str) -> None:
        """x Wᵀ ≈ step · round(x / step) Qᵀ · scale, where W ≈ scale · Q."""
        self.multiplied.add(weight)
        integers, scales = self._parts(weight)
        transposed, scales = self._add("Transpose", integers), self._reshape(scales, -1)
        inputs, layer = node.input[0], weight.rpartition(".")[0]
        if layer in self._ranges:
            low, high = self._ranges[layer]
            step = self._constant(np.float32((high - low) / 255))
            zero = self._constant(np.uint8(round(255 * low / (low - high))))
            rounded = self._add("QuantizeLinear", inputs, step, zero)
            factors = self._products[node.output[0]] = rounded, transposed, step, scales, zero
            self._add("MatMulIntegerToFloat", *factors, like=node, domain=_RUNTIME)
            return
        one, zero = self._constant(np.float32(1)), self._constant(np.uint8(128))
        peak = self._add("ReduceMax", self._add("Abs", inputs), axes=[-1])
        peak = self._add("Max", peak, self._constant(np.float32(1e-12)))
        steps = self._add("Div", peak, self._constant(np.float32(127)))
        rounded = self._add("QuantizeLinear", self._add("Div", inputs, steps), one, zero)
        factors = rounded, transposed, one, scales, zero
        product = self._add("MatMulIntegerToFloat", *factors, domain=_RUNTIME)
        self._add("Mul", product, steps, like=node)

    def _lstm(self, node: NodeProto) -> None:
        """The runtime's integer LSTM takes its scales from the extremes of the whole batch.

        Anchors fix those extremes: two more inputs, at the ends of the fixed range, and two more
        units. Their gates are wide open, so at step t they are ±tanh(t), which no unit can pass.
        No weight reads them.
        """
        inputs, input_weights, state_weights, bias, lengths, _, _ = node.input
        names, state_names = map(sorted, map(self._matrices_behind, (input_weights, state_weights)))
        directions, (_, hidden) = len(names), self._shapes[state_names[0]]
        low, high = self._ranges[names[0].rpartition(".")[0]]
        limits = (self._constant(np.float32(limit)) for limit in (low, high))
        inputs = self._widened(self._add("Clip", inputs, *limits), low, high)
        anchors = np.full((directions, 8, 2), _OPEN_GATE, np.float32)
        anchors[:, 3::4, 0] = -_OPEN_GATE  # the cell's input, in both of a gate's biases
        bias = self._reshape(bias, directions, 8, hidden)
        bias = self._reshape(
            self._add("Concat", bias, self._constant(anchors), axis=2), directions, -1
        )
        (weights, *scaling), (states, *state_scaling) = map(self._gates, (names, state_names))
        outputs = self._add(
            "DynamicQuantizeLSTM",
            *(inputs, weights, states, bias, lengths, "", "", "", *scaling, *state_scaling),
            domain=_RUNTIME,
            hidden_size=hidden + 2,
            direction="bidirectional" if directions == 2 else "forward",
        )
        start, stop, axis = (self._constant([value]) for value in (0, hidden, -1))
        self._add("Slice", outputs, start, stop, axis, like=node)

    def _gates(self, names: list[str]) -> tuple[str, str, str]:
        """Return integers [directions, K + 2, 4 (H + 2)], and their columns' scales and zeros."""
        self.multiplied.update(names)
        directions, (rows, columns) = len(names), self._shapes[names[0]]
        integers, scales = (
            self._add(
                "Gather",
                self._reshape(self._add("Concat", *parts, axis=0), directions, 4, rows // 4, -1),
                self._constant(_GATE_ORDER),
                axis=1,
            )
            for parts in zip(*map(self._parts, names), strict=True)
        )
        integers = self._add("Pad", integers, self._constant([0, 0, 0, 0, 0, 0, 2, 2]))
        scales = self._add("Pad", scales, self._constant([0, 0, 0, 0, 0, 0, 2, 0]))
        stacked = self._reshape(integers, directions, -1, columns + 2)
        return (
            self._add("Transpose", stacked, perm=[0, 2, 1]),
            self._reshape(scales, directions, -1),
            self._constant(np.zeros((directions, rows + 8), np.int8)),
        )

    def _widened(self, value: str, *fills: float) -> str:
        """Append a column of each constant to a tensor of three axes."""
        for fill in fills:
            pads = self._constant([0, 0, 0, 0, 0, 1])
            value = self._add("Pad", value, pads, self._constant(np.float32(fill)))
        return value

    def _is_matrix(self, value: str) -> bool:
        return len(self._shapes.get(value, ())) == 2

    def _transposed_weight(self, value: str) -> str | None:
        node = self._producers.get(value)
        is_weight = node and node.op_type == "Transpose" and self._is_matrix(node.input[0])
        return node.input[0] if node and is_weight else None

    def _matrices_behind(self, value: str) -> set[str]:
        if self._is_matrix(value):
            return {value}
        sources = self._producers[value].input if value in self._producers else ()
        return {name for source in sources for name in self._matrices_behind(source)}

    def _parts(self, weight: str) -> tuple[str, str]:
        """Return the names of a matrix's integers [rows, columns] and scales [rows, 1]."""
        shape, integers, scales = self._shapes[weight], weight + INTEGERS, weight + SCALE
        self.stored[integers] = stored_weight(integers, TensorProto.INT8, shape)
        self.stored[scales] = stored_weight(scales, TensorProto.FLOAT, [shape[0], 1])
        return integers, scales

    def _reshape(self, value: str, *shape: int) -> str:
        return self._add("Reshape", value, self._constant(shape))

    def _constant(self, value: Any) -> str:
        return self._add("Constant", value=numpy_helper.from_array(np.asarray(value)))

    def _add(self, kind: str, *inputs: str, like: NodeProto | None = None, **settings: Any) -> str:
        """Append a node, whose output takes the place of `like`'s if that is given."""
        output = like.output[0] if like else next(self._names)
        self.nodes.append(helper.make_node(kind, inputs, [output], **settings))
        return output
