"""Properties of one tree, given as heads: `heads[i]` is the head of word i + 1, and 0 the root."""

from collections.abc import Sequence


def tree_fault(heads: Sequence[int]) -> str | None:
    """Say why these heads are not a tree with one root, or return None if they are."""
    roots = sum(head == 0 for head in heads)
    if roots != 1:
        return f"{roots} words have HEAD 0, where a tree has exactly one"
    for word in range(1, len(heads) + 1):
        if not _descends(heads, word, 0):
            return f"the heads above word {word} form a cycle"
    return None


def projectivize(heads: Sequence[int]) -> list[int]:
    """Lift the shortest crossing arc to its grandparent until none is left (Nivre and Nilsson)."""
    lifted = list(heads)
    while crossing := [w for w in range(1, len(lifted) + 1) if _crosses(lifted, w)]:
        word = min(crossing, key=lambda w: abs(lifted[w - 1] - w))
        lifted[word - 1] = lifted[lifted[word - 1] - 1]
    return lifted


def _crosses(heads: Sequence[int], word: int) -> bool:
    head = heads[word - 1]
    between = range(min(word, head) + 1, max(word, head))
    return not all(_descends(heads, inner, head) for inner in between)


def _descends(heads: Sequence[int], word: int, ancestor: int) -> bool:
    for _ in heads:
        word = heads[word - 1]
        if word in (ancestor, 0):
            return word == ancestor
    return False
