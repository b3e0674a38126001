"""Cutting text into pieces with spaCy's tokenizer. The segmenter decides which cuts stand."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from model_core.config import Config
from model_core.text.normalize import normalize
from model_core.text.whitespace import CHUNK, ends_paragraph

# spaCy's rules take quadratic time and hold the GIL, so longer chunks get a plainer one: an
# address, a run of letters and digits, or a run of one mark.
_LONGEST_FOR_SPACY = 80
_PLAIN_PIECE = re.compile(r"(?:\w{2,9}://|www\.).*[\w/=]|\w+|(.)\1*")
_JOINER = "\u200d"
TOUCHING, SPACE, PARAGRAPH = range(3)


class TokenizerRules(Config):
    """spaCy's rules, copied into the bundle so that a newer spaCy cannot change its words."""

    prefix: str
    suffix: str
    infix: str
    url: str
    special_cases: dict[str, tuple[str, ...]]
    # Lower-case tokens whose words do not spell them, like French "au".
    expansions: dict[str, tuple[str, ...]] = {}


class Piece(NamedTuple):
    """`gap` is what follows the piece: TOUCHING, SPACE or PARAGRAPH."""

    start: int
    end: int
    gap: int


class Tokenizer:
    """Safe to share between threads."""

    def __init__(self, rules: TokenizerRules) -> None:
        # Imported late, so that the command line can first keep spaCy from loading torch.
        import spacy.tokenizer
        import spacy.vocab

        self._special_cases = rules.special_cases
        self._vocab = spacy.vocab.Vocab()
        self._spacy = spacy.tokenizer.Tokenizer(
            self._vocab,
            {
                chunk: [{"ORTH": part} for part in parts]
                for chunk, parts in rules.special_cases.items()
            },
            prefix_search=re.compile(rules.prefix).search,
            suffix_search=re.compile(rules.suffix).search,
            infix_finditer=re.compile(rules.infix).finditer,
            url_match=re.compile(rules.url).match,
        )
        self._lock = threading.Lock()
        self._cached_cuts = lru_cache(maxsize=30_000)(self._cuts)

    def pieces(self, text: str, longest_run: int) -> Iterator[Piece]:
        """A run of more than `longest_run` characters without whitespace stays one piece."""
        chunks = CHUNK.finditer(text)
        following = next(chunks, None)
        while chunk := following:
            following = next(chunks, None)
            between = text[chunk.end() : following.start()] if following else "\f"
            gap = PARAGRAPH if between != " " and ends_paragraph(between) else SPACE
            start, form = chunk.start(), chunk[0]
            plain = form.isascii() and form.isalpha() and form not in self._special_cases
            if not plain and len(form) <= longest_run:
                for cut in (self._cached_cuts if len(form) < 40 else self._cuts)(form):
                    yield Piece(start, chunk.start() + cut, TOUCHING)
                    start = chunk.start() + cut
            yield Piece(start, chunk.end(), gap)

    def _cuts(self, chunk: str) -> tuple[int, ...]:
        """Return the offsets inside `chunk` at which a piece starts."""
        starts = _character_starts(chunk)
        plain = [normalize(chunk[start:end]) for start, end in pairwise([*starts, len(chunk)])]
        original = dict(zip(accumulate(map(len, plain), initial=0), starts, strict=False))
        if len(spelling := "".join(plain)) > _LONGEST_FOR_SPACY:
            offsets = [piece.start() for piece in _PLAIN_PIECE.finditer(spelling)]
        else:
            # The zone frees the strings that spaCy would otherwise keep for ever.
            with self._lock, self._vocab.memory_zone():
                offsets = [token.idx for token in self._spacy(spelling)]
        return tuple(original[offset] for offset in offsets[1:] if offset in original)


def _character_starts(chunk: str) -> list[int]:
    """Where a reader sees a new character: accents, skin tones and joined emoji are not new."""
    return [
        offset
        for offset, character in enumerate(chunk)
        if offset == 0
        or not (
            unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")
            or "\U0001f3fb" <= character <= "\U0001f3ff"
            or chunk[offset - 1] == _JOINER
        )
    ]
