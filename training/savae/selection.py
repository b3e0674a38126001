"""Choosing short sentences from raw text: a mix of sources, and held-out sets far from it."""

import math
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from model_core.text.files import read_lines

# The split that the shipped SAVAE was trained and measured on.
SIZE, HELD_OUT, SEED = 360_000, 2100, 1
# Counting tokens by pattern keeps the split the same whichever parser tags it later.
_TOKEN = re.compile(r"'?\w+|[^\w\s]")
_WORD = re.compile(r"\w+(?:'\w+)*")
_TRAINING_TOKENS = range(3, 17)
# Held-out sentences are like the paper's: 8 tokens on average.
_HELD_OUT_TOKENS, _HELD_OUT_MEAN = range(4, 15), 8
_LARGEST_SHARE_OF_A_NAME = 0.005


def select_sentences(
    sources: Sequence[Path], size: int = SIZE, held_out: int = HELD_OUT, seed: int = SEED
) -> dict[str, list[str]]:
    """Return `train` (about `size` sentences), `dev` and `test` (`held_out` each).

    No training sentence is within one word of a held-out one.
    """
    rng = random.Random(seed)
    pools = [_short_sentences(path, rng) for path in sorted(sources)]
    quotas = _quotas([len(pool) for pool in pools], size + 2 * held_out)
    mixed = [s for pool, quota in zip(pools, quotas, strict=True) for s in _thinned(pool, quota)]
    mixed = list(dict.fromkeys(mixed))
    rng.shuffle(mixed)
    taken: set[tuple[str, ...]] = set()
    test, dev = _hold_out(mixed, held_out, taken), _hold_out(mixed, held_out, taken)
    train = [sentence for sentence in mixed if taken.isdisjoint(_neighbourhood(sentence))]
    return {"train": train, "dev": dev, "test": test}


def _short_sentences(path: Path, rng: random.Random) -> list[str]:
    lines = (line.strip() for line in read_lines(path))
    short = [line for line in lines if len(_TOKEN.findall(line)) in _TRAINING_TOKENS]
    rng.shuffle(short)
    return short


def _quotas(sizes: Sequence[int], total: int) -> list[int]:
    """Share `total` by the square root of each source's size, so that none drowns the others."""
    quotas, weight_left = [0] * len(sizes), sum(map(math.sqrt, sizes))
    for index in sorted(range(len(sizes)), key=sizes.__getitem__):
        if weight := math.sqrt(sizes[index]):
            quotas[index] = min(sizes[index], round(total * weight / weight_left))
            total, weight_left = total - quotas[index], weight_left - weight
    return quotas


def _thinned(pool: Sequence[str], quota: int) -> list[str]:
    """Take `quota` sentences, and cap each name: a sixth of Tatoeba is about Tom."""
    inside = Counter(token for sentence in pool for token in _TOKEN.findall(sentence)[1:])
    names = {t for t, n in inside.items() if len(t) > 1 and t.istitle() and n > inside[t.lower()]}
    cap = max(50, _LARGEST_SHARE_OF_A_NAME * quota)
    uses: Counter[str] = Counter()
    chosen: list[str] = []
    for sentence in pool:
        named = names.intersection(_TOKEN.findall(sentence))
        if len(chosen) < quota and all(uses[name] < cap for name in named):
            uses.update(named)
            chosen.append(sentence)
    return chosen


def _hold_out(sentences: Sequence[str], count: int, taken: set[tuple[str, ...]]) -> list[str]:
    chosen: list[str] = []
    surplus = 0  # tokens above the mean so far
    for sentence in sentences:
        if len(chosen) == count:
            break
        length = len(_TOKEN.findall(sentence))
        fits = length in _HELD_OUT_TOKENS and abs(surplus + length - _HELD_OUT_MEAN) <= 12
        if fits and taken.isdisjoint(_neighbourhood(sentence)):
            taken.update(_neighbourhood(sentence))
            surplus += length - _HELD_OUT_MEAN
            chosen.append(sentence)
    return chosen


def _neighbourhood(sentence: str) -> Iterator[tuple[str, ...]]:
    """The sentence whole and with each word left out. Sentences one edit apart share one."""
    for pattern in (_WORD, _TOKEN):
        words = tuple(pattern.findall(sentence.lower()))
        yield words
        for position in range(len(words)):
            yield words[:position] + words[position + 1 :]
