"""The host's share of `/parse` beside a GPU, which any machine can measure.

The networks run once, in the batches that a GPU would get, and what the host takes from them is
recorded. A fresh engine then answers the same requests, bytes to bytes, from the record.
"""

import json
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import spacy
import typer
from numpy.typing import NDArray

from benchmarks.corpus import ewt_paragraphs
from benchmarks.report import machine, print_table
from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import ENGLISH, Bundle
from model_core.limits import Limits
from model_core.networks.parser import vocabulary
from model_core.networks.parser.architecture import PARSER
from model_core.operations.engine import Engine
from model_core.operations.parse import PARSE
from model_core.runtime import torch_backend
from model_core.runtime.backend import Array, StoredNetwork
from model_core.runtime.onnx_backend import OnnxNetwork
from model_core.steps import finish
from service.startup import loading
from service.web.bodies import encoding, prepare_json

_OUTPUTS = {"encode": 3, "label": 1, "score": 1}


class Tape:
    """A back end that records until `replays` is set."""

    name, device = "tape", "cuda"

    def __init__(self) -> None:
        self.arrays: deque[NDArray[Any]] = deque()
        self.replays, self.calls = False, 0

    def load(self, stored: StoredNetwork) -> OnnxNetwork:
        return _Taped(stored, self)


class _OnDevice:
    """Stands for a tensor, whose operations cost the host nothing here."""

    def argmax(self, axis: int) -> "_OnDevice":
        return self

    def __setitem__(self, where: object, value: object) -> None:
        pass


class _Taped(OnnxNetwork):
    def __init__(self, stored: StoredNetwork, tape: Tape) -> None:
        super().__init__(stored)
        self._tape = tape

    def batch_size(self, length: int) -> int:
        return torch_backend.batch_size("cuda", length)

    def padded_length(self, length: int) -> int:
        return torch_backend.padded_length("cuda", length)

    def run(self, function: str, *inputs: Array) -> Sequence[Array]:
        if not self._tape.replays:
            return super().run(function, *inputs)
        self._tape.calls += 1
        return [_OnDevice()] * _OUTPUTS[function]

    def projective_trees(self, scores: Array, lengths: Sequence[int]) -> Array:
        return _OnDevice() if self._tape.replays else super().projective_trees(scores, lengths)

    def to_numpy(self, array: Array) -> NDArray[Any]:
        if self._tape.replays:
            return self._tape.arrays.popleft()
        self._tape.arrays.append(array.copy())
        return super().to_numpy(array)


def main(data: Path, model: Path = ENGLISH, paragraphs: int = 10_000, at_once: int = 100) -> None:
    """Read EWT's text once, AT_ONCE paragraphs a request. The peer is spaCy's tokenizer alone."""
    texts = ewt_paragraphs(data, "train", "dev", "test")[:paragraphs]
    parts = (texts[start : start + at_once] for start in range(0, len(texts), at_once))
    bundle, tape = Bundle(model), Tape()
    bodies = [json.dumps({"model": bundle.manifest.name, "inputs": p}).encode() for p in parts]
    replies, _, _ = answer(bundle, tape, bodies)
    tape.replays = True
    replayed, words, seconds = answer(bundle, tape, bodies)
    if replayed != replies:
        raise SystemExit("the replay gave other replies")
    tokenizer, started = spacy.blank("en").tokenizer, time.process_time()
    deque(map(tokenizer, texts), 0)
    theirs = time.process_time() - started
    rows = [
        (f"the host alone, words/s over {words:,} words", f"{words / seconds:,.0f}"),
        ("its time, as a multiple of spaCy's tokenizer's", f"{seconds / theirs:.2f}"),
        ("calls of a network for each request", f"{tape.calls / len(bodies):.1f}"),
    ]
    print(machine("cpu"))
    print_table(("measure", "result"), rows)


def answer(bundle: Bundle, tape: Tape, bodies: list[bytes]) -> tuple[list[bytes], int, float]:
    """Return the replies, their words and the processor's seconds, with all caches empty."""
    engine, replies, words = Engine({}, tape, Limits()), [], 0
    with loading():
        engine.pipelines[bundle.manifest.name] = Pipeline(bundle, tape, only=PARSER)
    vocabulary.SPELLINGS.forget()
    started = time.process_time()
    for body in bodies:
        prepared = prepare_json(engine, PARSE, body)
        replies.append(finish(encoding(prepared.steps)))
        words += prepared.context.words
    return replies, words, time.process_time() - started


if __name__ == "__main__":
    typer.run(main)
