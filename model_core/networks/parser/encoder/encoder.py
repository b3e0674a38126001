"""From a sentence's words to pieces, and from the pieces' states back to words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from model_core.networks.parser.encoder.config import EncoderConfig
from model_core.runtime.backend import Network, padded_batches
from model_core.text.normalize import normalize
from model_core.trees.scores import Floats

# The encoder learned from running text, in which no space comes before these.
_ATTACHED = re.compile(r"[.,;:!?%)\]]+|'[a-z]{1,2}|n't", re.IGNORECASE)
# Bounds the pieces of a URL or a blob, whose start says what it is.
_LONGEST_FORM = 32


class _Pieces(NamedTuple):
    ids: list[int]
    pooling: Floats  # [words, pieces]; a row averages the pieces that overlap its word


class Encoder:
    """Gives each word the mean state of its pieces."""

    def __init__(self, config: EncoderConfig, tokenizer: str, network: Network) -> None:
        """`tokenizer` is the JSON of a Hugging Face tokenizer."""
        self.width, self._config, self._network = config.width, config, network
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # A user's "</s>" is text.
        self._tokenizer.encode_special_tokens = True

    def word_states(self, sentences: Sequence[Sequence[str]]) -> list[Floats]:
        """Return [words, width] for each sentence. A very long one is read in parts."""
        config = self._config
        pieces = [self._split(forms) for forms in sentences]
        states = [np.empty((len(ids), config.width), np.float32) for ids, _ in pieces]
        parts: list[tuple[list[int], Floats]] = []
        for (ids, _), target in zip(pieces, states, strict=True):
            count = -(-len(ids) // (config.positions - 2))
            for part in range(count):
                span = slice(len(ids) * part // count, len(ids) * (part + 1) // count)
                window = [config.start_piece, *ids[span], config.end_piece]
                parts.append((window, target[span]))
        network = self._network
        pads = network.reads("embed", 1)
        for batch, size in padded_batches(network, parts, lambda part: len(part[0]), pads):
            windows = [window + [config.end_piece] * (size - len(window)) for window, _ in batch]
            lengths = [len(window) for window, _ in batch]
            (output,) = network.run("embed", np.array(windows, np.int64), np.array(lengths))
            for (_, target), rows in zip(batch, network.to_numpy(output), strict=True):
                target[:] = rows[1 : len(target) + 1]
        return [pooling @ rows for (_, pooling), rows in zip(pieces, states, strict=True)]

    def _split(self, forms: Sequence[str]) -> _Pieces:
        text, spans = "", []
        for form in forms:
            plain = normalize(form)[:_LONGEST_FORM].encode("utf-8", "replace").decode()
            text += "" if _ATTACHED.fullmatch(plain) else " "
            spans.append((len(text), len(text) + len(plain)))
            text += plain
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        words, pieces = np.array(spans)[:, None], np.array(encoding.offsets).reshape(1, -1, 2)
        overlap = (words[..., 0] < pieces[..., 1]) & (pieces[..., 0] < words[..., 1])
        pooling = overlap / np.maximum(overlap.sum(1, keepdims=True), 1)
        return _Pieces(encoding.ids, pooling.astype(np.float32))
