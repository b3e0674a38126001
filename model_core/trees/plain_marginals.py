"""The sums of `marginals.py` without logarithms, which is far faster on long sentences.

`weights[m, h]` is exp score, scaled so that the best tree's arcs are near 1. On extreme scores
the sums leave a float's range, and then some word's marginals do not add up to 1.
"""

import numpy as np

from model_core.trees.compiling import compiled
from model_core.trees.scores import Floats

_LEAST_PIVOT = 1e-100


@compiled
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for k in range(len(first)):
        total += first[k] * second[k]
    return total


@compiled
def _add(target: Floats, factor: float, source: Floats) -> None:
    for k in range(len(target)):
        target[k] += factor * source[k]


@compiled
def plain_inside_outside(weights: Floats, n: int, marginals: Floats) -> float:
    """Cells are [head, other end], and `by_end` is `complete` transposed, so splits lie in rows."""
    complete, by_end, arc = np.eye(n), np.eye(n), np.zeros((n, n))
    for j in range(1, n):
        for i in range(j - 1, -1, -1):
            between = _dot(complete[i, i:j], complete[j, i + 1 : j + 1])
            arc[i, j], arc[j, i] = between * weights[j + 1, i + 1], between * weights[i + 1, j + 1]
            complete[i, j] = by_end[j, i] = _dot(arc[i, i + 1 : j + 1], by_end[j, i + 1 : j + 1])
            complete[j, i] = by_end[i, j] = _dot(arc[j, i:j], by_end[i, i:j])
    partition = 0.0
    for root in range(n):
        partition += weights[root + 1, 0] * complete[root, 0] * complete[root, n - 1]
    if not 0 < partition < np.inf:
        return np.nan

    # ∂ log Z / ∂ each cell
    d_complete, d_by_end, d_arc = np.zeros((n, n)), np.zeros((n, n)), np.zeros((n, n))
    for root in range(n):
        share = weights[root + 1, 0] / partition
        marginals[root + 1, 0] = share * complete[root, 0] * complete[root, n - 1]
        d_complete[root, 0] += share * complete[root, n - 1]
        d_complete[root, n - 1] += share * complete[root, 0]
    for j in range(n - 1, 0, -1):
        for i in range(j):
            for head, end, first, last in ((i, j, i + 1, j + 1), (j, i, i, j)):
                slope = d_complete[head, end] + d_by_end[end, head]
                _add(d_arc[head, first:last], slope, by_end[end, first:last])
                _add(d_by_end[end, first:last], slope, arc[head, first:last])
            marginals[j + 1, i + 1] = d_arc[i, j] * arc[i, j]
            marginals[i + 1, j + 1] = d_arc[j, i] * arc[j, i]
            slope = d_arc[i, j] * weights[j + 1, i + 1] + d_arc[j, i] * weights[i + 1, j + 1]
            _add(d_complete[i, i:j], slope, complete[j, i + 1 : j + 1])
            _add(d_complete[j, i + 1 : j + 1], slope, complete[i, i:j])
    return float(np.log(partition))


@compiled
def plain_matrix_tree(weights: Floats, n: int, marginals: Floats) -> float:
    """Eliminates one word k at a time: w[d, h] += w[d, k] w[k, h] / pivot[k]."""
    merged, pivots, log_partition = weights.copy(), np.ones(n + 1), 0.0
    for k in range(n, 0, -1):
        pivots[k] = merged[k, 1:k].sum() if k > 1 else merged[1, 0]  # the last word takes the root
        if pivots[k] < _LEAST_PIVOT:
            return np.nan
        log_partition += np.log(pivots[k])
        for dependent in range(1, k):
            _add(merged[dependent, :k], merged[dependent, k] / pivots[k], merged[k, :k])

    slopes = np.zeros((n + 1, n + 1))  # ∂ log Z / ∂ merged
    slopes[1, 0] = 1 / pivots[1]
    for k in range(2, n + 1):
        through = 0.0
        for dependent in range(1, k):
            slopes[dependent, k] = _dot(slopes[dependent, :k], merged[k, :k]) / pivots[k]
            through += slopes[dependent, k] * merged[dependent, k]
            _add(slopes[k, :k], merged[dependent, k] / pivots[k], slopes[dependent, :k])
        for head in range(1, k):
            slopes[k, head] += (1 - through) / pivots[k]
    for dependent in range(1, n + 1):
        for head in range(n + 1):
            marginals[dependent, head] = slopes[dependent, head] * weights[dependent, head]
    return log_partition
