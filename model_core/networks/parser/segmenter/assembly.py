"""Putting a text's pieces together as words and sentences, once their cuts are known."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import merge
from itertools import compress, count, pairwise
from operator import itemgetter, sub

from model_core.limits import Limits
from model_core.networks.parser.run_ons.passages import run_ons
from model_core.networks.parser.segmenter.features import Cut, Window
from model_core.networks.parser.segmenter.page import Page
from model_core.steps import Steps
from model_core.text.document import Columns, Document, MultiwordToken, Notice, Sentence, Word
from model_core.text.normalize import normalize
from model_core.text.typesetting import LIGATURE, joined, without_ligatures

# Tight loops are several times slower with the enumeration's members.
_WORD, _TOKEN, _SENTENCE = map(int, (Cut.WORD, Cut.TOKEN, Cut.SENTENCE))
# What the segmenter's own choice counts for at a second look, in log odds.
_TRUST = 0.5
_SENTENCES_BETWEEN_PAUSES = 256


class Assembly:
    """Takes a text's classified windows in order, and keeps nothing of them but the words."""

    def __init__(
        self,
        document: Document,
        page: Page,
        expansions: Mapping[str, Sequence[str]],
        limits: Limits,
    ) -> None:
        self._document, self._expansions, self._limits = document, expansions, limits
        self._page = page
        # For each word. Its cut is the one after it.
        self._forms: list[str] = []
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._cuts: list[int] = []
        self._open_word: int | None = None  # where a word starts that the last window did not end
        self._paragraph_stops: list[int] = []  # the words up to each one's end

    def add(self, window: Window) -> int:
        """Return the number of words that this adds."""
        text, before = self._document.text, len(self._forms)
        starts, ends = window.pieces.starts[window.own], window.pieces.ends[window.own]
        if self._page.markers and (marker_end := self._page.markers.get(int(starts[0]))):
            window.cuts[:-1][(ends[:-1] <= marker_end) & (window.cuts[:-1] == _SENTENCE)] = _TOKEN
        firsts, lasts, cuts = starts.tolist(), ends.tolist(), window.cuts.tolist()
        if lasts[-1] - firsts[0] > self._limits.run_characters:
            self._warn_of_long_tokens(firsts, lasts)
        if self._open_word is not None:
            firsts[0], self._open_word = self._open_word, None
        if not all(cuts):
            # A word starts after a cut, and ends at one.
            firsts, lasts = list(compress(firsts, [_TOKEN, *cuts])), list(compress(lasts, cuts))
            self._open_word = None if cuts[-1] else firsts.pop()
            cuts = list(filter(None, cuts))
        forms = map(text.__getitem__, map(slice, firsts, lasts))
        if self._expansions:
            for word in zip(forms, firsts, lasts, cuts, strict=True):
                self._add_expanded(*word)
        else:
            self._extend(forms, firsts, lasts, cuts)
        if window.ends_paragraph:
            self._paragraph_stops.append(len(self._forms))
        return len(self._forms) - before

    def run_ons(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each stretch whose ends no marks show: its first word's place, and its forms."""
        for start, stop in pairwise([0, *self._paragraph_stops]):
            if marker_end := self._page.markers.get(self._starts[start]):
                start = bisect_right(self._ends, marker_end, start, stop)
            stops = list(compress(count(start + 1), map(_SENTENCE.__eq__, self._cuts[start:stop])))
            for span in run_ons(self._forms, start, stops):
                yield span.start, self._forms[span]

    def recut(self, start: int, scores: Sequence[float]) -> None:
        """Take the log odds of an end after each word from `start` on, where a space follows."""
        for place, score in enumerate(scores, start):
            if self._ends[place] < self._starts[place + 1]:
                trust = _TRUST if self._cuts[place] == _SENTENCE else -_TRUST
                self._cuts[place] = _SENTENCE if score + trust > 0 else _TOKEN

    def finish(self, split_sentences: bool, reads_ligatures: bool) -> Steps[None]:
        """Give the document its sentences."""
        if self._page.asides:
            self._put_back_asides()
        document, cuts, longest = self._document, self._cuts, self._limits.sentence_words
        stops = list(compress(count(1), map(_SENTENCE.__eq__, cuts))) if split_sentences else []
        for start, stop in pairwise([0, *(stops or [len(cuts)])]):
            for part in _parts(cuts, start, stop, longest):
                if part.start > start:
                    message = (
                        f"a sentence is longer than {longest} words, "
                        f"and was split at offset {self._starts[part.start]}"
                    )
                    document.warnings.append(Notice("sentence_split", message))
                columns = Columns(self._forms[part], self._starts[part], self._ends[part])
                document.sentences.append(_sentence(document.text, columns, cuts[part]))
                if not len(document.sentences) % _SENTENCES_BETWEEN_PAUSES:
                    yield None
        text = document.text
        has_ligatures = reads_ligatures and not text.isascii() and bool(LIGATURE.search(text))
        if has_ligatures or self._page.words:
            self._respell(has_ligatures)

    def _extend(
        self, forms: Iterable[str], starts: Iterable[int], ends: Iterable[int], cuts: Iterable[int]
    ) -> None:
        self._forms += forms
        self._starts += starts
        self._ends += ends
        self._cuts += cuts

    def _warn_of_long_tokens(self, starts: list[int], ends: list[int]) -> None:
        longest = self._limits.run_characters
        if max(map(sub, ends, starts)) <= longest:
            return
        for start in (a for a, b in zip(starts, ends, strict=True) if b - a > longest):
            message = (
                f"more than {longest} characters without whitespace "
                f"at offset {start} were taken as one token"
            )
            self._document.warnings.append(Notice("long_token", message))

    def _put_back_asides(self) -> None:
        """Each joins the sentence of the word after it."""
        text = self._document.text
        asides = ((text[a:b], a, b, _TOKEN) for a, b in self._page.asides)
        found = zip(self._forms, self._starts, self._ends, self._cuts, strict=True)
        both = zip(*merge(found, asides, key=itemgetter(1)), strict=True)
        self._forms, self._starts, self._ends, self._cuts = map(list, both)

    def _respell(self, has_ligatures: bool) -> None:
        for sentence in self._document.sentences:
            units: list[Word | MultiwordToken] = [*sentence.words, *sentence.multiword_tokens]
            for unit in units:
                form = joined(unit.form)
                if (form := without_ligatures(form) if has_ligatures else form) != unit.form:
                    unit.form = form
                    self._document.respelled.append(unit)

    def _add_expanded(self, form: str, start: int, end: int, cut: int) -> None:
        """A token like French "au" becomes its words, which share its span."""
        forms = self._expansions.get(normalize(form).lower())
        if not forms or _WORD in (self._cuts[-1] if self._cuts else _TOKEN, cut):
            forms = [form]
        elif form[0].isupper():
            forms = [forms[0].capitalize(), *forms[1:]]
        size = len(forms)
        self._extend(forms, [start] * size, [end] * size, [*[_WORD] * (size - 1), cut])


def _parts(cuts: list[int], start: int, stop: int, longest: int) -> Iterator[slice]:
    """Split a sentence's words between tokens, so that no part is longer than `longest`."""
    while start < stop:
        end = min(start + longest, stop)
        while end > start and cuts[end - 1] == _WORD:
            end -= 1
        if end == start:  # one token has too many words, so its last cut must part tokens
            end = start + longest
        yield slice(start, end)
        start = end


def _sentence(text: str, columns: Columns, cuts: list[int]) -> Sentence:
    sentence = Sentence.in_columns(columns)
    if _WORD in cuts:
        token_ends = [i for i, cut in enumerate(cuts[:-1], 1) if cut != _WORD]
        for before, last in pairwise([0, *token_ends, len(cuts)]):
            if last - before > 1:
                start, end = columns.starts[before], columns.ends[last - 1]
                token = MultiwordToken(text[start:end], before + 1, last, start=start, end=end)
                sentence.multiword_tokens.append(token)
    return sentence
