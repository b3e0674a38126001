"""What a device can do with full batches, beside what the served code gets from it."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import typer

from benchmarks.corpus import ewt_sentences
from benchmarks.report import machine, print_table
from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import ENGLISH, Bundle
from model_core.networks.parser.architecture import PARSER
from model_core.networks.savae.architecture import SAVAE
from model_core.networks.savae.vocabulary import BOUNDARY
from model_core.runtime.backend import Array
from model_core.runtime.devices import Device, choose_backend
from model_core.steps import finish
from model_core.text.document import Sentence

_SAVAE_WORDS, _SAVAE_SERVED = 8, 100


def main(data: Path, model: Path = ENGLISH, device: Device = "cpu") -> None:
    """A CPU reads EWT's test set, and a GPU its training set, which fills larger batches."""
    backend, bundle = choose_backend(device), Bundle(model)
    pipeline = Pipeline(bundle, backend)
    parser = pipeline[PARSER]
    sentences = ewt_sentences(data, "train" if backend.device == "cuda" else "test")
    words = sum(len(sentence.words) for sentence in sentences)
    pipeline.warm_up()
    # First, while no cache has seen the words.
    whole = _seconds(partial(parser.parse, sentences), rehearsed=False)
    inputs = [batch.inputs for batch in parser.batches(sentences)]

    def score_all() -> None:
        for batch in inputs:
            scores = parser.score(batch, "eisner")
        parser.network.to_numpy(scores.relations)  # waits for a GPU

    rates = {
        "parser, from features to labelled trees, words/s": words / _seconds(score_all),
        "parser, from words to all columns, words/s": words / whole,
    }
    if SAVAE in pipeline:
        rates |= _savae_rates(pipeline, sentences)
    print(machine(backend.device))
    print_table(("measure", "result"), [(name, f"{rate:,.0f}") for name, rate in rates.items()])


def _savae_rates(pipeline: Pipeline, sentences: Sequence[Sentence]) -> dict[str, float]:
    savae, network = pipeline[SAVAE], pipeline[SAVAE].network
    short = [s.forms[:_SAVAE_WORDS] for s in sentences if len(s.words) >= _SAVAE_WORDS]
    ids = np.array([savae.vocabulary.word_ids(forms) for forms in short], np.int64)

    def in_one_batch() -> None:
        z, _, s, _ = map(network.to_numpy, network.run("encode_text", ids))
        for decoder, latents in (("tags", s), ("text", np.concatenate([z, s], 1))):
            last: Array = np.full(len(ids), BOUNDARY)
            (state,) = network.run(f"start_{decoder}", latents)
            for _ in range(_SAVAE_WORDS + 1):
                log_probs, state = network.run(f"step_{decoder}", last, state, latents)
                last = log_probs.argmax(-1)
        network.to_numpy(last)

    def as_served() -> None:
        for forms in short[:_SAVAE_SERVED]:
            z, s = savae.encode_text(forms)
            finish(savae.decode_text(z.mean, s.mean, 1))

    return {
        "SAVAE, greedy in one batch (no route does this), sentences/s": len(ids)
        / _seconds(in_one_batch),
        "SAVAE, searched one at a time, sentences/s": _SAVAE_SERVED / _seconds(as_served),
    }


def _seconds(work: Callable[[], object], rehearsed: bool = True) -> float:
    if rehearsed:
        work()
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


if __name__ == "__main__":
    typer.run(main)
