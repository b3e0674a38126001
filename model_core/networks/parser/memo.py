"""Remembering what is costly to compute for a word, in bounded memory."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key", bound=str | tuple[str, int])
Value = TypeVar("Value")
CACHED_FORMS, LONGEST_CACHED_FORM = 30_000, 40


class Memo(dict[Key, Value]):
    """`map(memo.__getitem__, keys)` runs no Python for keys that it has met. Threads may share it.

    A key is a form, or a form and a number. When half of `size` are new, they become the
    old ones, and the old ones that nobody has asked for since are forgotten.
    """

    def __init__(self, compute: Callable[[Key], Value], size: int = CACHED_FORMS) -> None:
        self._compute, self._half = compute, size // 2
        self._old: dict[Key, Value] = {}

    def __missing__(self, key: Key) -> Value:
        value = self._old.get(key)
        if value is None:
            value = self._compute(key)
        if len(key if isinstance(key, str) else key[0]) < LONGEST_CACHED_FORM:
            if len(self) >= self._half:
                self._old = self.copy()
                self.clear()
            self[key] = value
        return value

    def forget(self) -> None:
        self._old = {}
        self.clear()
