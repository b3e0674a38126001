"""Cutting text into pieces with spaCy's tokenizer. The segmenter decides which cuts stand."""

import re
import threading
import unicodedata
from contextlib import ExitStack
from functools import lru_cache
from itertools import accumulate, chain, count, pairwise

from model_core.config import Config
from model_core.text.normalize import normalize

# spaCy's rules take quadratic time and hold the GIL, so longer chunks get a plainer one: an
# address, a run of letters and digits, or a run of one mark.
_LONGEST_FOR_SPACY = 80
_PLAIN_PIECE = re.compile(r"(?:\w{2,9}://|www\.).*[\w/=]|\w+|(.)\1*")
_CALLS_A_ZONE = 200
_JOINER = "\u200d"
_LETTERS = re.compile("[A-Za-z]+")
_WORD_IN_MARKS = re.compile(r"""([(\["]{0,2})([A-Za-z]{3,40})([.,;:?!)\]"]{0,3})""")


class TokenizerRules(Config):
    """spaCy's rules, copied into the bundle so that a newer spaCy cannot change its words."""

    prefix: str
    suffix: str
    infix: str
    url: str
    special_cases: dict[str, tuple[str, ...]]
    # Lower-case tokens whose words do not spell them, like French "au".
    expansions: dict[str, tuple[str, ...]] = {}
    # Cuts that a treebank makes and spaCy does not: on both sides of each character of this class,
    # as in Chinese, and after or before these letters at a word's edge, as Latin's "que".
    cut_around: str = ""
    proclitics: tuple[str, ...] = ()
    enclitics: tuple[str, ...] = ()

    def learned_patterns(self) -> list[re.Pattern[str]]:
        """Both ends of a match are cuts."""
        letter = r"[^\W\d_]"
        patterns = [
            *([f"[{self.cut_around}]"] if self.cut_around else []),
            *(rf"(?<!{letter}){re.escape(c)}(?={letter}{{2}})" for c in self.proclitics),
            *(rf"(?<={letter}{{2}}){re.escape(c)}(?!{letter})" for c in self.enclitics),
        ]
        return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]


class Tokenizer:
    """Safe to share between threads."""

    def __init__(self, rules: TokenizerRules) -> None:
        # Imported late, so that the command line can first keep spaCy from loading torch.
        import spacy.tokenizer
        import spacy.vocab

        self._special_words = {*_LETTERS.findall(" ".join(rules.special_cases)), "www"}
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
        self._learned = rules.learned_patterns()
        self._lock, self._zone, self._calls = threading.Lock(), ExitStack(), count()
        self._cached_cuts = lru_cache(maxsize=4096)(self.cuts_by_rules)

    def cuts(self, chunk: str) -> tuple[int, ...]:
        """Return the offsets inside `chunk`, a run without whitespace, at which a piece starts."""
        if any(pattern.search(chunk) for pattern in self._learned):
            return self.cuts_by_rules(chunk)
        if chunk.isascii() and chunk.isalpha() and chunk not in self._special_words:
            return ()
        if (parts := _WORD_IN_MARKS.fullmatch(chunk)) and parts[2] not in self._special_words:
            # The rules see only the case of an ordinary word's ends, so a stand-in is cut for it.
            opening, word, closing = parts.groups()
            stand_in = "".join("Q" if word[end].isupper() else "q" for end in (0, -2, -1))
            cuts = self._cached_cuts(opening + stand_in + closing)
            return tuple(cut + len(word) - 3 if cut > len(opening) else cut for cut in cuts)
        return self.cuts_by_rules(chunk)

    def cuts_by_rules(self, chunk: str) -> tuple[int, ...]:
        """The same as `cuts`, with no short cut."""
        if chunk.isascii():
            return tuple(self._piece_starts(chunk)[1:])
        starts = _character_starts(chunk)
        plain = [normalize(chunk[start:end]) for start, end in pairwise([*starts, len(chunk)])]
        original = dict(zip(accumulate(map(len, plain), initial=0), starts, strict=False))
        offsets = self._piece_starts("".join(plain))
        return tuple(original[offset] for offset in offsets[1:] if offset in original)

    def _piece_starts(self, spelling: str) -> list[int]:
        starts = self._stock_starts(spelling)
        found = (match.span() for one in self._learned for match in one.finditer(spelling))
        return sorted({*starts, *chain.from_iterable(found)} - {len(spelling)})

    def _stock_starts(self, spelling: str) -> list[int]:
        if len(spelling) > _LONGEST_FOR_SPACY:
            return [piece.start() for piece in _PLAIN_PIECE.finditer(spelling)]
        with self._lock:
            # Leaving a zone frees the strings that spaCy would keep for ever, and is slow.
            if next(self._calls) % _CALLS_A_ZONE == 0:
                self._zone.close()
                self._zone.enter_context(self._vocab.memory_zone())
            return [token.idx for token in self._spacy(spelling)]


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
