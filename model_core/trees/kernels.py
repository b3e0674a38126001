"""The CPU's tree kernels by decoder, and compiling them ahead of need."""

import threading

import numpy as np

from model_core.trees.eisner import best_projective_trees
from model_core.trees.marginals import LONG_SENTENCE, projective_marginals, spanning_marginals
from model_core.trees.spanning import best_spanning_trees

BEST_TREES = {"eisner": best_projective_trees, "mst": best_spanning_trees}
MARGINALS = {"eisner": projective_marginals, "mst": spanning_marginals}


def compile_kernels(stop: threading.Event) -> None:
    """Each takes seconds the first time on a machine, and is then read from Numba's cache."""
    scores = np.zeros((2, LONG_SENTENCE + 1, LONG_SENTENCE + 1), np.float32)
    for kernel in (*BEST_TREES.values(), *MARGINALS.values()):
        if not stop.is_set():
            kernel(scores, [2, LONG_SENTENCE])
