"""The best tree of any shape: Chu-Liu-Edmonds with one root, in O(n²) (Tarjan 1977)."""

import numpy as np
from numpy.typing import ArrayLike

from model_core.trees.compiling import compiled
from model_core.trees.scores import (
    LARGEST_DECODED_SCORE,
    Floats,
    Integers,
    bounded,
    checked_lengths,
)


def best_spanning_trees(scores: Floats, lengths: ArrayLike) -> Integers:
    """Return the heads [B, N + 1] of each sentence's maximum spanning tree."""
    counts = checked_lengths(scores, lengths)
    safe = bounded(scores, LARGEST_DECODED_SCORE)
    heads = np.zeros(scores.shape[:2], np.int64)
    for sentence, length in enumerate(counts):
        _contract_and_expand(safe[sentence], length, heads[sentence])
    return heads


@compiled
def _contract_and_expand(scores: Floats, length: int, heads: Integers) -> None:
    """Contract cycles until one node is left. Only that node takes an arc from the root."""
    size, nodes = length + 1, 2 * length
    gain = np.empty((nodes, size))  # [node, head]: of the best arc from that head into the node
    target = np.empty((nodes, size), np.int64)  # the word that this arc enters
    for word in range(1, size):
        for head in range(size):
            gain[word, head], target[word, head] = scores[word, head], word
    owner = np.arange(size)  # each word's outermost node
    parent = np.zeros(nodes, np.int64)
    chosen = np.zeros(nodes, np.int64)  # each node's head; the last node keeps the root
    path = np.zeros(nodes, np.int64)
    on_path = np.zeros(nodes, np.bool_)
    node, newest, depth = 1, length, 0
    while True:
        path[depth], on_path[node] = node, True
        depth += 1
        for head in range(1, size):
            if owner[head] != node and (
                chosen[node] == 0 or gain[node, head] > gain[node, chosen[node]]
            ):
                chosen[node] = head
        if chosen[node] == 0:
            break
        node = owner[chosen[node]]
        if not on_path[node]:
            continue
        newest += 1
        gain[newest] = -np.inf
        while parent[node] == 0:
            depth -= 1
            member = path[depth]
            parent[member] = newest
            for head in range(size):
                # Entering the cycle here gives up the member's own arc.
                swapped = gain[member, head] - gain[member, chosen[member]]
                if swapped > gain[newest, head]:
                    gain[newest, head], target[newest, head] = swapped, target[member, head]
        for word in range(1, size):
            if parent[owner[word]] == newest:
                owner[word] = newest
        node = newest

    entered = np.zeros(nodes, np.bool_)
    for node in range(newest, 0, -1):
        if not entered[node]:
            inner = target[node, chosen[node]]
            heads[inner] = chosen[node]
            while inner != node:
                entered[inner] = True
                inner = parent[inner]
