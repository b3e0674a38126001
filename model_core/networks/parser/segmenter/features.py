"""What the segmenter reads of a piece, and what it says about the cut after it."""

import re
import struct
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model_core.networks.parser.memo import CACHED_FORMS, Memo
from model_core.networks.parser.segmenter.page import Page
from model_core.networks.parser.segmenter.sure_tokens import parts_of
from model_core.networks.parser.segmenter.tokenizer import Tokenizer, TokenizerRules
from model_core.networks.parser.vocabulary import SPELLING_FEATURES, spelling, stable_hash
from model_core.text.document import Span
from model_core.text.normalize import normalize
from model_core.text.typesetting import joined, without_ligatures
from model_core.text.whitespace import CHUNK, paragraph_spans
from model_core.trees.scores import Integers

# The piece itself, its spelling features, and the gaps around it.
FEATURES = SPELLING_FEATURES + 2
TOUCHING, SPACE, PARAGRAPH = range(3)
_LONGEST_READ = 40
_WINDOW, _CONTEXT = 1024, 32
_CHARACTERS_AT_ONCE, _CHUNKS_AT_ONCE = 2048, 512
_RUN, _PAUSE = re.compile(".+"), re.compile("[。！？、，]+[」』）]*")
_WORD_LIST = re.compile(r"[^\W\d_]+(?:,[^\W\d_]+)+[.,;:?!]?")
# A piece's row holds its features, and then these.
_START, _END, _OPENS_CHUNK, _GAP_AFTER, _PARTED = range(FEATURES, FEATURES + 5)
_GAPS = FEATURES - 1
_FEATURES_OF_FORM, _REST_OF_ROW = struct.Struct(f"{_GAPS}q"), struct.Struct("6q")
# Its start and end in its chunk, and whether a token must end with it.
_Piece = tuple[int, int, bool]


class Cut(IntEnum):
    """The largest unit that ends at a piece."""

    NONE = 0
    WORD = 1  # inside a multiword token
    TOKEN = 2
    SENTENCE = 3


class Pieces(NamedTuple):
    """The T pieces of a paragraph."""

    table: Integers  # [T, a piece's row]

    @property
    def features(self) -> Integers:
        return self.table[:, :FEATURES]

    @property
    def starts(self) -> Integers:
        return self.table[:, _START]

    @property
    def ends(self) -> Integers:
        return self.table[:, _END]

    @property
    def spaced(self) -> NDArray[np.bool_]:
        """Whitespace follows."""
        return np.not_equal(self.table[:, _GAP_AFTER], TOUCHING)

    @property
    def parted(self) -> NDArray[np.bool_]:
        """No token runs on from here."""
        return self.table[:, _PARTED].astype(bool)


class Window(NamedTuple):
    """Pieces that the network reads together: the window's own, and some context on both sides."""

    pieces: Pieces
    own: slice
    ends_paragraph: bool
    cuts: Integers  # after each of its own pieces; the network fills them in

    @property
    def length(self) -> int:
        return len(self.pieces.table)


class PieceReader:
    """Cuts text into pieces and hashes them. Most of a text costs one lookup for each chunk."""

    def __init__(
        self,
        rules: TokenizerRules,
        buckets: int,
        by_rules: bool = False,
        cached: int = CACHED_FORMS,
    ) -> None:
        """With `by_rules`, an address or an emoji is one piece and one token."""
        self._tokenizer, self._buckets, self._by_rules = Tokenizer(rules), buckets, by_rules
        self._separate = (
            re.compile(f"(?=\\w)[{rules.cut_around}]") if by_rules and rules.cut_around else None
        )
        self._known_rows = Memo(self._rows, cached)
        self._known_features = Memo(self._features, cached // 2)
        self._gap_features = [
            [stable_hash(f"gaps {before} {after}") % buckets for after in range(3)]
            for before in range(3)
        ]

    def paragraphs(self, text: str, longest_run: int) -> Iterator[Pieces]:
        """A run of more than `longest_run` characters without whitespace stays one piece."""
        page = Page(text)
        for span in paragraph_spans(text):
            if tables := [table for table, _ in self._tables(text, page, span, longest_run)]:
                yield Pieces(self._closed(np.concatenate(tables)))

    def windows(
        self, text: str, longest_run: int, page: Page | None = None
    ) -> Iterator[list[Window]]:
        """Read the same pieces a little at a time, and yield the windows that each part fills."""
        page = page or Page(text, list(paragraph_spans(text)))
        for span in page.blocks:
            held, context = None, 0
            for table, is_last in self._tables(text, page, span, longest_run):
                held = table if held is None else np.concatenate([held, table])
                if is_last:
                    held = self._closed(held)
                windows = []
                while len(held) > context + (0 if is_last else _WINDOW + _CONTEXT):
                    stop = min(context + _WINDOW, len(held))
                    pieces, cuts = Pieces(held[: stop + _CONTEXT]), np.empty(stop - context, int)
                    windows.append(Window(pieces, slice(context, stop), stop == len(held), cuts))
                    held, context = held[max(0, stop - _CONTEXT) :], _CONTEXT
                yield windows

    def _tables(
        self, text: str, page: Page, span: Span, longest_run: int
    ) -> Iterator[tuple[Integers, bool]]:
        """Yield a paragraph's rows in parts, and whether each part is the last."""
        chunks, is_first = self._chunks(page, span, longest_run), True
        waiting = list(islice(chunks, _CHUNKS_AT_ONCE))
        while waiting:
            reach = waiting[0].start() + _CHARACTERS_AT_ONCE
            count = bisect_left(waiting, reach, key=re.Match.start)
            part, waiting = waiting[:count], [*waiting[count:], *islice(chunks, count)]
            offsets, forms = list(map(re.Match.start, part)), list(map(re.Match.group, part))
            first_word = bisect_left(page.words, (offsets[0], 0))
            has_words = first_word < bisect_left(page.words, (part[-1].end(), 0))
            if has_words or max(map(len, forms)) > longest_run:
                rows = [self._any_rows(text, page, found, longest_run) for found in part]
            else:
                rows = list(map(self._known_rows.__getitem__, forms))
            yield self._table(offsets, rows, is_first), not waiting
            is_first = False

    def _any_rows(self, text: str, page: Page, chunk: re.Match[str], longest_run: int) -> bytes:
        start, end = chunk.span()
        first, stop = bisect_left(page.words, (start, 0)), bisect_left(page.words, (end, 0))
        if first < stop:
            inside = [(a - start, b - start) for a, b in page.words[first:stop]]
            return self._rows_around(text[start:end], inside, longest_run)
        if end - start > longest_run:
            return self._rows(chunk[0], whole=True)
        return self._known_rows[chunk[0]]

    def _chunks(self, page: Page, span: Span, longest_run: int) -> Iterator[re.Match[str]]:
        chunks = CHUNK.finditer(page.text, *span)
        if not self._separate:
            return chunks
        return chain.from_iterable(self._parts(found, page, longest_run) for found in chunks)

    def _parts(self, chunk: re.Match[str], page: Page, longest_run: int) -> Iterator[re.Match[str]]:
        """In a script without spaces a long run is a paragraph, and is read a part at a time."""
        assert self._separate
        start, end = chunk.span()
        while end - start > longest_run:
            marks = _PAUSE.finditer(page.text, start, start + longest_run)
            stop = max((found.end() for found in marks), default=start + longest_run)
            if not self._separate.search(page.text, start, stop):
                break
            if before := bisect_left(page.words, (stop, 0)):
                stop = max(stop, page.words[before - 1][1])
            yield from _RUN.finditer(page.text, start, stop)
            start = stop
        yield from _RUN.finditer(page.text, start, end)

    def _table(self, chunk_offsets: list[int], rows: list[bytes], is_first: bool) -> Integers:
        table = np.frombuffer(bytearray().join(rows), np.int64).reshape(-1, _PARTED + 1)
        if is_first:
            table[0, _GAPS] = self._gap_features[PARAGRAPH][table[0, _GAP_AFTER]]
        offsets = np.array(chunk_offsets)[table[:, _OPENS_CHUNK].cumsum() - 1]
        table[:, _START : _END + 1] += offsets[:, None]
        return table

    def _closed(self, table: Integers) -> Integers:
        """Mark the last row as its paragraph's."""
        before = table[-2, _GAP_AFTER] if len(table) > 1 else PARAGRAPH
        table[-1, _GAP_AFTER], table[-1, _GAPS] = PARAGRAPH, self._gap_features[before][PARAGRAPH]
        return table

    def _rows(self, chunk: str, whole: bool = False) -> bytes:
        """The rows of a chunk's pieces, as they are inside a paragraph."""
        *inner, (start, end, _) = self._cut(chunk, 0, whole)
        if not inner:
            return self._row(chunk, start, end, SPACE, True)
        rows = [self._row(chunk, a, b, TOUCHING, parted) for a, b, parted in inner]
        return b"".join([*rows, self._row(chunk, start, end, SPACE, True)])

    def _rows_around(self, chunk: str, words: Sequence[Span], longest_run: int) -> bytes:
        """The same for a chunk in which each of these spans is one word."""
        pieces: list[_Piece] = []
        read = 0
        for start, end in (*words, (len(chunk), len(chunk))):
            if read < start:
                pieces += self._cut(chunk[read:start], read, start - read > longest_run)
            if start < end:
                pieces.append((start, end, True))
            read = end
        return b"".join(
            self._row(chunk, start, end, TOUCHING if end < len(chunk) else SPACE, parted, joined)
            for start, end, parted in pieces
        )

    def _cut(self, run: str, offset: int, whole: bool) -> list[_Piece]:
        if whole or not self._by_rules or run.isalpha():
            return self._cut_by_tokenizer(run, offset, whole)
        pieces = []
        for (start, end), is_token in parts_of(run):
            pieces += self._cut_by_tokenizer(run[start:end], offset + start, is_token)
        return pieces

    def _cut_by_tokenizer(self, run: str, offset: int, whole: bool) -> list[_Piece]:
        if whole or not (cuts := self._tokenizer.cuts(run)):
            return [(offset, offset + len(run), True)]
        spans = list(pairwise((0, *cuts, len(run))))
        # Treebanks hold too few dashes and emoji to teach that they are never part of a word.
        signs = [not run.isascii() and _is_rare_sign(run[a:b]) for a, b in spans]
        # Nor is a comma in a list that was typed without spaces.
        if "," in run and _WORD_LIST.fullmatch(run):
            signs = [run[a:b] == "," for a, b in spans]
        parted = [*(sign != following for sign, following in pairwise(signs)), True]
        return [(offset + a, offset + b, p) for (a, b), p in zip(spans, parted, strict=True)]

    def _row(
        self,
        chunk: str,
        start: int,
        end: int,
        gap_after: int,
        parted: bool,
        respell: Callable[[str], str] = str,
    ) -> bytes:
        form = respell(chunk[max(start, end - _LONGEST_READ) : end])
        gaps = self._gap_features[TOUCHING if start else SPACE][gap_after]
        rest = _REST_OF_ROW.pack(gaps, start, end, not start, gap_after, parted)
        return self._known_features[form] + rest

    def _features(self, form: str) -> bytes:
        if self._by_rules and not form.isascii():
            form = without_ligatures(form)
        key, hashes = spelling(form)
        buckets = self._buckets
        return _FEATURES_OF_FORM.pack(*[h % buckets for h in (stable_hash("=" + key), *hashes)])


def _is_rare_sign(form: str) -> bool:
    return not normalize(form).isascii() and not any(map(str.isalnum, form))
