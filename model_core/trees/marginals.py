"""Log-partitions and arc marginals of tree CRFs, p(T) ∝ exp Σ score(arc), as Numba kernels."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from model_core.trees.compiling import compiled
from model_core.trees.eisner import (
    ARC_LEFT,
    ARC_RIGHT,
    COMPLETE_LEFT,
    COMPLETE_RIGHT,
    best_projective_trees,
    parts_of,
)
from model_core.trees.plain_marginals import plain_inside_outside, plain_matrix_tree
from model_core.trees.scores import LARGEST_SUMMED_SCORE, Floats, Integers, bounded, checked_lengths
from model_core.trees.spanning import best_spanning_trees

Kernel = Callable[[Floats, int, Floats], float]
# From this many words on, the kernels without logarithms are tried first.
LONG_SENTENCE = 32


def projective_marginals(scores: Floats, lengths: ArrayLike) -> tuple[Floats, Floats]:
    """Return log Z [B] and each arc's probability [B, N + 1, N + 1] over projective trees."""
    return _over_batch(
        best_projective_trees, plain_inside_outside, _inside_outside, scores, lengths
    )


def spanning_marginals(scores: Floats, lengths: ArrayLike) -> tuple[Floats, Floats]:
    """Return log Z [B] and each arc's probability [B, N + 1, N + 1] over all trees."""
    return _over_batch(best_spanning_trees, plain_matrix_tree, _matrix_tree, scores, lengths)


def _over_batch(
    best_trees: Callable[[Floats, ArrayLike], Integers],
    plain: Kernel,
    in_logs: Kernel,
    scores: Floats,
    lengths: ArrayLike,
) -> tuple[Floats, Floats]:
    counts = checked_lengths(scores, lengths)
    safe = bounded(scores, LARGEST_SUMMED_SCORE)
    marginals, log_partitions = np.zeros_like(safe), np.zeros(len(safe))
    for row, n in enumerate(counts):
        if n >= LONG_SENTENCE:
            # Z is between 1 and e²ⁿ times the best projective tree's weight, so e⁻ⁿ centres it.
            own = safe[row, : n + 1, : n + 1]
            best = own[np.arange(n + 1), best_trees(own[None], [n])[0]] + 1
            with np.errstate(all="ignore"):
                weights = np.exp(own - best[:, None])
                np.fill_diagonal(weights, 0)
                log_partitions[row] = best[1:].sum() + plain(weights, n, marginals[row])
                if np.allclose(marginals[row, 1 : n + 1].sum(1), 1):
                    continue
        log_partitions[row] = in_logs(safe[row], n, marginals[row])
    return log_partitions, marginals.clip(0, 1, out=marginals)


@compiled
def _softmax(terms: Floats, count: int) -> float:
    """Turn `terms[:count]` into probabilities, and return their log-sum-exp."""
    peak, total = -np.inf, 0.0
    for k in range(count):
        peak = max(peak, terms[k])
    for k in range(count):
        terms[k] = np.exp(terms[k] - peak)
        total += terms[k]
    for k in range(count):
        terms[k] /= total
    return float(peak + np.log(total))


@compiled
def _splits(chart: Floats, kind: int, width: int, start: int, shares: Floats) -> float:
    """Return the log-sum over a span's splits, and leave each split's share in `shares`."""
    first, second, least, gap = parts_of(kind)
    for k in range(least, least + width):
        shares[k - least] = chart[first, k, start] + chart[second, width - k - gap, start + k + gap]
    return _softmax(shares, width)


@compiled
def _inside_outside(scores: Floats, length: int, marginals: Floats) -> float:
    """Eisner's recurrences with log-sum for max, then each span's mass handed to its parts."""
    chart = np.zeros((4, length, length))  # [kind, width, start]
    shares = np.empty(length)
    for width in range(1, length):
        for start in range(length - width):
            between = _splits(chart, ARC_RIGHT, width, start, shares)
            chart[ARC_RIGHT, width, start] = between + scores[start + width + 1, start + 1]
            chart[ARC_LEFT, width, start] = between + scores[start + 1, start + width + 1]
            for kind in (COMPLETE_RIGHT, COMPLETE_LEFT):
                chart[kind, width, start] = _splits(chart, kind, width, start, shares)
    for root in range(length):
        sides = chart[COMPLETE_LEFT, root, 0] + chart[COMPLETE_RIGHT, length - 1 - root, root]
        shares[root] = sides + scores[root + 1, 0]
    log_partition = _softmax(shares, length)

    mass = np.zeros_like(chart)
    for root in range(length):
        marginals[root + 1, 0] = shares[root]
        mass[COMPLETE_LEFT, root, 0] += shares[root]
        mass[COMPLETE_RIGHT, length - 1 - root, root] += shares[root]
    for width in range(length - 1, 0, -1):
        for start in range(length - width):
            for kind in (COMPLETE_RIGHT, COMPLETE_LEFT, ARC_RIGHT, ARC_LEFT):
                if mass[kind, width, start] < 1e-20:  # most spans, under a trained model
                    continue
                _splits(chart, kind, width, start, shares)
                first, second, least, gap = parts_of(kind)
                for k in range(least, least + width):
                    flow = mass[kind, width, start] * shares[k - least]
                    mass[first, k, start] += flow
                    mass[second, width - k - gap, start + k + gap] += flow
            marginals[start + width + 1, start + 1] = mass[ARC_RIGHT, width, start]
            marginals[start + 1, start + width + 1] = mass[ARC_LEFT, width, start]
    return log_partition


@compiled
def _matrix_tree(scores: Floats, length: int, marginals: Floats) -> float:
    """The determinant of the matrix-tree theorem, and its gradient.

    Inverting the Laplacian cancels catastrophically on peaked scores. Eliminating one word k at a
    time only ever adds, so it works in log space: with pivot[k] = Σ w[k, h] over the words left,
    w[d, h] += w[d, k] w[k, h] / pivot[k], and Z = w[1, root] Π pivot. Leaving the root out of the
    pivots keeps just the trees with one root.
    """
    merged = scores[: length + 1, : length + 1].copy()
    pivots = np.zeros(length + 1)
    for k in range(length, 1, -1):
        pivots[k] = _softmax(merged[k, 1:k].copy(), k - 1)
        for dependent in range(1, k):
            for head in range(k):
                detour = merged[dependent, k] + merged[k, head] - pivots[k]
                merged[dependent, head] = np.logaddexp(merged[dependent, head], detour)

    mass = np.zeros_like(merged)  # ∂ log Z / ∂ merged
    mass[1, 0] = 1.0
    for k in range(2, length + 1):
        through = 0.0
        for dependent in range(1, k):
            for head in range(k):
                if head != dependent:
                    detour = merged[dependent, k] + merged[k, head] - pivots[k]
                    flow = mass[dependent, head] * np.exp(detour - merged[dependent, head])
                    mass[dependent, k] += flow
                    mass[k, head] += flow
                    through += flow
        for head in range(1, k):
            mass[k, head] += (1.0 - through) * np.exp(merged[k, head] - pivots[k])
    for dependent in range(1, length + 1):
        for head in range(length + 1):
            direct_share = np.exp(scores[dependent, head] - merged[dependent, head])
            marginals[dependent, head] = mass[dependent, head] * direct_share
    return float(merged[1, 0] + pivots.sum())
