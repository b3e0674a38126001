"""From trained networks to a bundle that both back ends can load."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import onnx
import torch
from torch import Tensor, nn

from model_core.bundle.manifest import FORMAT, FullManifest
from model_core.bundle.reader import Bundle
from model_core.bundle.saving import existing_bundle as existing_bundle
from model_core.bundle.saving import save_bundle
from model_core.config import Config
from model_core.networks.architecture import Provenance
from model_core.networks.parser.architecture import PARSER, ParserEntry
from model_core.networks.registry import ARCHITECTURES
from model_core.runtime.module import Function, NetworkModule
from model_core.runtime.weights import pack_weights
from training.console import console
from training.quantize import Ranges, quantize_graph, stored_weight


class ExportedNetwork(NamedTuple):
    """`tables` become JSON files beside the weights.

    With `ranges` it computes in integers. A linear layer that they leave out scales each row of
    its input alone, so `{}` suits a transformer.
    """

    name: str
    module: NetworkModule
    tables: Mapping[str, Config | str]
    ranges: Ranges | None = None


def write_model(
    out: Path,
    name: str,
    language: str,
    entry: Provenance,
    networks: Sequence[ExportedNetwork],
    base: Bundle | None = None,
) -> None:
    """Put one model in the bundle `out`, beside the others of `base`, which defaults to `out`.

    The entry's type says which model it is. A failure changes nothing.
    """
    old = existing_bundle(out)
    base = base or old
    (architecture,) = (a for a in ARCHITECTURES if type(entry) is a.entry)
    replaced = {architecture.name, *architecture.parts}
    files: dict[str, bytes] = {}
    models: dict[str, Any] = {}
    graphs: dict[str, dict[str, tuple[str, ...]]] = {}
    if base:
        files = {f: base.read(f) for f in base.manifest.files if f.split("/")[0] not in replaced}
        models = base.manifest.entries
        graphs = {n: graph for n, graph in base.manifest.graphs.items() if n not in replaced}
    models[architecture.name] = entry
    for network in networks:
        graphs[network.name] = {}
        for file, content, weights in _network_files(network):
            files[f"{network.name}/{file}"] = content
            if weights:
                graphs[network.name][Path(file).stem] = weights
    manifest = FullManifest(
        name=name, version="", language=language, graphs=graphs, files={}, **models
    )
    console.print(f"{out}: wrote {save_bundle(out, manifest, files, old)}")


def write_over(
    base: Bundle, out: Path, name: str, entry: ParserEntry, network: ExportedNetwork
) -> None:
    """Like `write_model`, but for one network of a model, whose others are not rounded again."""
    files = {file: base.read(file) for file in base.manifest.files}
    graphs = {}
    for file, content, weights in _network_files(network):
        files[f"{network.name}/{file}"] = content
        if weights:
            graphs[Path(file).stem] = weights
    changes = {
        "format": FORMAT,
        "name": name,
        "graphs": base.manifest.graphs | {network.name: graphs},
        PARSER.name: entry,
    }
    manifest = base.manifest.model_copy(update=changes)
    console.print(f"{out}: wrote {save_bundle(out, manifest, files, existing_bundle(out))}")


def _network_files(network: ExportedNetwork) -> Iterator[tuple[str, bytes, tuple[str, ...]]]:
    """Yield each file's name and content and, for a graph, the weights that it reads."""
    module = network.module.cpu().eval()
    multiplied: set[str] = set()
    for function in module.functions():
        graph = _trace(module, function)
        if network.ranges is not None:
            multiplied |= quantize_graph(graph, network.ranges)
        names = tuple(initializer.name for initializer in graph.graph.initializer)
        yield f"{function.name}.onnx", graph.SerializeToString(), names
    weights = {name: tensor.numpy() for name, tensor in module.state_dict().items()}
    for file, packed in pack_weights(weights, multiplied).items():
        yield file, packed, ()
    for name, table in network.tables.items():
        content = table if isinstance(table, str) else table.model_dump_json()
        yield f"{name}.json", content.encode(), ()


class _Method(nn.Module):
    def __init__(self, network: nn.Module, name: str) -> None:
        super().__init__()
        self.network, self.name = network, name

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(getattr(self.network, self.name)(*inputs))


def _trace(module: NetworkModule, function: Function) -> onnx.ModelProto:
    """Export a graph whose weights are references by name, so that they are stored only once."""
    inputs = [f"input{index}" for index in range(len(function.example))]
    # Axes of one name are taken to be equal, and an encoder's states lack the root's row.
    if isinstance(free := function.free_axes, int):
        axes = {n: dict(enumerate(("batch", f"{n}_length")[:free])) for n in inputs}
    else:
        axes = {n: {i: f"{n}_{i}" for i in range(k)} for n, k in zip(inputs, free, strict=True)}
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # The tracing exporter keeps an LSTM as one operator over any length, and keeps the
        # weights' names as long as it folds no constants.
        torch.onnx.export(
            _Method(module, function.name).eval(),
            tuple(function.example),
            buffer,  # type: ignore[arg-type]
            input_names=inputs,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
            export_params=False,
            do_constant_folding=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    graph = model.graph
    used = {name for node in graph.node for name in node.input}
    for value in [value for value in graph.input if value.name not in inputs]:
        graph.input.remove(value)
        if value.name in used:
            tensor = value.type.tensor_type
            name, shape = value.name.removeprefix("network."), tensor.shape.dim
            dimensions = [dimension.dim_value for dimension in shape]
            graph.initializer.append(stored_weight(name, tensor.elem_type, dimensions))
    for node in graph.node:
        # Outputs too: of two equal weights, one is exported as a copy of the other.
        for names in (node.input, node.output):
            names[:] = [name.removeprefix("network.") for name in names]
        node.doc_string = ""
    if function.name in module.lengths_at:
        _give_lengths(graph, f"input{module.lengths_at[function.name]}")
    return model


def _give_lengths(graph: onnx.GraphProto, name: str) -> None:
    """ONNX's LSTM takes lengths itself. Tracing torch's packed sequences would print warnings."""
    graph.input.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.INT64, ["batch"]))
    cast = onnx.helper.make_node("Cast", [name], ["lengths"], to=onnx.TensorProto.INT32)
    graph.node.insert(0, cast)
    for node in graph.node:
        if node.op_type == "LSTM":
            node.input[4] = "lengths"
