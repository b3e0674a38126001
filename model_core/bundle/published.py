"""A pretrained encoder's tensors as Transformers publishes them, turned into `EncoderNetwork`'s."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from model_core.trees.scores import Floats

SETTINGS, TOKENIZER, TENSORS = FILES = "config.json", "tokenizer.json", "model.safetensors"
_BLOCK_PARTS = {
    "query_key_value": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attended": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "expand": ("intermediate.dense",),
    "contract": ("output.dense",),
    "norm": ("output.LayerNorm",),
}


class PublishedWeights(Mapping[str, Floats]):
    """The lower `layers`, by our names. A tensor is read only when it is asked for."""

    def __init__(
        self,
        names: Iterable[str],
        read: Callable[[str], Floats],
        layers: int,
        settings: Mapping[str, Any],
    ) -> None:
        """`read` takes one of the publisher's `names`, and `settings` is their config.json."""
        self._read, self._theirs = read, {_plain(name): name for name in names}
        # RoBERTa counts positions from past its padding id.
        is_bert = settings["model_type"] == "bert"
        self._first_position = 0 if is_bert else settings.get("pad_token_id", 1) + 1
        self._parts = {
            "pieces.weight": ["embeddings.word_embeddings.weight"],
            "positions.weight": ["embeddings.position_embeddings.weight"],
        }
        for kind in ("weight", "bias"):
            self._parts[f"norm.{kind}"] = [f"embeddings.LayerNorm.{kind}"]
            for layer in range(layers):
                for name, parts in _BLOCK_PARTS.items():
                    theirs = [f"encoder.layer.{layer}.{part}.{kind}" for part in parts]
                    self._parts[f"blocks.{layer}.{name}.{kind}"] = theirs

    def __getitem__(self, name: str) -> Floats:
        tensor = np.concatenate([self._read(self._theirs[part]) for part in self._parts[name]])
        if name == "positions.weight":
            # All our text is of the first segment.
            segments = self._read(self._theirs["embeddings.token_type_embeddings.weight"])
            tensor = tensor[self._first_position :] + segments[0]
        return tensor

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)


def _plain(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")


class BalancedWeights(Mapping[str, Floats]):
    """What `BalancedLinear.balance` leaves for centres m and gains g: W / g and b + W m.

    Every processor gets the same bits, since each step is elementwise or a sum in a fixed order.
    """

    def __init__(self, weights: Mapping[str, Floats], balance: Mapping[str, Floats]) -> None:
        """`balance` holds each balanced layer's `centre` and `gains`."""
        self._weights = weights
        self._balance = {name: balance[name].astype(np.float32) for name in sorted(balance)}
        self.matrices = {f"{name.rpartition('.')[0]}.weight" for name in balance}

    def __getitem__(self, name: str) -> Floats:
        if name in self._balance:
            return self._balance[name]
        tensor, layer = self._weights[name], name.rpartition(".")[0]
        if name in self.matrices:
            return tensor / self._balance[f"{layer}.gains"]
        if (matrix := f"{layer}.weight") in self.matrices:
            terms = self._weights[matrix].astype(np.float64) * self._balance[f"{layer}.centre"]
            tensor = (tensor + terms.cumsum(1)[:, -1]).astype(np.float32)
        return tensor

    def __iter__(self) -> Iterator[str]:
        return iter([*self._weights, *self._balance])

    def __len__(self) -> int:
        return len(self._weights) + len(self._balance)
