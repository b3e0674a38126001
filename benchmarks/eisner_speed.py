"""Our Eisner kernel against SuPar's, on the same scores and on one thread."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
import typer
from supar.structs import DependencyCRF

from benchmarks.report import print_table, processor
from model_core.trees.eisner import best_projective_trees

_BATCH, _ROUNDS = 64, 7


def _supar(scores: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    heads: torch.Tensor = DependencyCRF(scores, lengths, multiroot=False).argmax
    return heads


def _seconds(work: Callable[[], object], repeats: int) -> float:
    started = time.perf_counter()
    for _ in range(repeats):
        work()
    return (time.perf_counter() - started) / repeats


def main() -> None:
    """Print the median time for a batch of 64 sentences, backtrace included."""
    torch.set_num_threads(1)
    rng, rows = np.random.default_rng(0), []
    for words in (10, 25, 50, 100):
        scores = rng.normal(size=(_BATCH, words + 1, words + 1)).astype(np.float32)
        lengths = np.full(_BATCH, words)
        ours = partial(best_projective_trees, scores, lengths)
        theirs = partial(_supar, torch.tensor(scores), torch.tensor(lengths))
        same = (ours() == theirs().numpy()).all(1).sum()
        # Taking turns gives both the same share of any noise on the machine.
        rounds = [(_seconds(ours, 20), _seconds(theirs, 1)) for _ in range(_ROUNDS)]
        our_time, their_time = map(statistics.median, zip(*rounds, strict=True))
        times = f"{1000 * our_time:.3f}", f"{1000 * their_time:.1f}"
        rows.append((words, *times, f"{their_time / our_time:.0f}×", f"{same} of {_BATCH}"))
    print(processor())
    print_table(("words", "ours, ms", "SuPar, ms", "ratio", "same trees"), rows)


if __name__ == "__main__":
    typer.run(main)
