"""Reading a pretrained encoder from the Hugging Face Hub or from a folder."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from huggingface_hub import hf_hub_download
from pydantic import PositiveInt
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor

from model_core.bundle.published import SETTINGS, TENSORS, TOKENIZER, PublishedWeights
from model_core.config import Config
from model_core.errors import InputError
from model_core.networks.layers import BalancedLinear
from model_core.networks.parser.encoder.config import EncoderConfig
from model_core.networks.parser.encoder.encoder import Encoder
from model_core.networks.parser.encoder.network import EncoderNetwork
from model_core.runtime.torch_backend import TorchNetwork
from model_core.text.files import replacing

_KEPT_WEIGHTS, _KEPT_TOKENIZER = "encoder.safetensors", "encoder-tokenizer.json"
_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")


class EncoderChoice(Config):
    """`source` is a model's name on the Hub, or a folder with its files."""

    source: str
    layers: PositiveInt
    mixed_layers: PositiveInt = 4


class Pretrained(NamedTuple):
    """`tokenizer` is the content of the model's `tokenizer.json`."""

    config: EncoderConfig
    tokenizer: str
    network: EncoderNetwork

    @classmethod
    def load(cls, config: EncoderConfig, run: Path) -> "Pretrained":
        network = EncoderNetwork(config)
        try:
            network.load_state_dict(load_file(run / _KEPT_WEIGHTS))
            tokenizer = (run / _KEPT_TOKENIZER).read_text("utf-8")
        except (OSError, SafetensorError, RuntimeError) as error:
            raise InputError(f"{run}: its encoder cannot be read: {error}") from error
        return cls(config, tokenizer, network.eval().requires_grad_(False))

    def save(self, run: Path) -> None:
        with replacing(run / _KEPT_WEIGHTS) as weights, replacing(run / _KEPT_TOKENIZER) as pieces:
            save_file(self.network.state_dict(), weights)
            pieces.write_text(self.tokenizer, "utf-8")

    def on(self, device: str) -> Encoder:
        return Encoder(self.config, self.tokenizer, TorchNetwork(self.network.to(device), device))

    def balance(self, sentences: Sequence[Sequence[str]]) -> None:
        """Prepare the network for 8-bit arithmetic. In floats, it computes what it did."""
        seen: dict[BalancedLinear, list[Tensor]] = defaultdict(list)

        def record(layer: BalancedLinear, inputs: tuple[Tensor]) -> None:
            seen[layer].append(inputs[0][:, 1:-1].flatten(0, 1))

        layers = [layer for layer in self.network.modules() if isinstance(layer, BalancedLinear)]
        hooks = [layer.register_forward_pre_hook(record) for layer in layers]
        self.on("cpu").word_states(sentences)
        for layer, hook in zip(layers, hooks, strict=True):
            hook.remove()
            layer.balance(torch.cat(seen[layer]))


def load_pretrained(choice: EncoderChoice) -> Pretrained:
    try:
        settings = json.loads(_fetch(choice.source, SETTINGS).read_bytes())
        _check(choice, settings)
        tokenizer = _fetch(choice.source, TOKENIZER).read_text("utf-8")
        weights = _renamed(load_file(_fetch(choice.source, TENSORS)), choice, settings)
        start, end = Tokenizer.from_str(tokenizer).encode("").ids[:2]
        config = EncoderConfig(
            **choice.model_dump(),
            pieces=len(weights["pieces.weight"]),
            positions=len(weights["positions.weight"]),
            width=settings["hidden_size"],
            heads=settings["num_attention_heads"],
            feed_forward=settings["intermediate_size"],
            norm_epsilon=settings.get("layer_norm_eps", 1e-12),
            start_piece=start,
            end_piece=end,
        )
        network = EncoderNetwork(config)
        network.load_state_dict(dict(network.named_buffers()) | weights)
    except InputError:
        raise
    except Exception as error:  # the Hub's, safetensors' and tokenizers' errors share no base
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"encoder {choice.source}: cannot be read: {cause}") from error
    return Pretrained(config, tokenizer, network.eval().requires_grad_(False))


def _fetch(source: str, file: str) -> Path:
    return Path(source) / file if Path(source).is_dir() else Path(hf_hub_download(source, file))


def _check(choice: EncoderChoice, settings: dict[str, Any]) -> None:
    family = settings.get("model_type")
    if family not in _FAMILIES or settings.get("hidden_act", "gelu") != "gelu":
        known = ", ".join(_FAMILIES)
        raise InputError(f"encoder {choice.source}: is {family}, and not {known} with GELU")
    if choice.layers > (depth := settings["num_hidden_layers"]):
        raise InputError(f"encoder {choice.source}: has {depth} layers, not {choice.layers}")


def _renamed(
    tensors: dict[str, Tensor], choice: EncoderChoice, settings: dict[str, Any]
) -> dict[str, Tensor]:
    """Transformers' names → `EncoderNetwork`'s."""
    weights = PublishedWeights(
        tensors, lambda name: tensors[name].float().numpy(), choice.layers, settings
    )
    return {name: torch.from_numpy(array) for name, array in weights.items()}
