"""From raw text to sentences of words with exact offsets."""

from collections.abc import Callable, Container, Sequence

import numpy as np

from model_core.limits import Limits
from model_core.networks.parser.run_ons.passages import passages, scores_of
from model_core.networks.parser.run_ons.reader import RunOnReader
from model_core.networks.parser.segmenter.assembly import Assembly
from model_core.networks.parser.segmenter.config import SegmenterConfig
from model_core.networks.parser.segmenter.features import FEATURES, Cut, PieceReader, Pieces, Window
from model_core.networks.parser.segmenter.page import PageReader
from model_core.networks.parser.segmenter.tokenizer import TokenizerRules
from model_core.networks.parser.vocabulary import real_places
from model_core.runtime.backend import Network, padded_batches
from model_core.steps import Steps, Work, finish, one_by_one
from model_core.text.document import Document

# Enough for paragraphs of like lengths to meet, and few enough for their features to stay small.
_PIECES_AT_ONCE = 16_000
_SECONDS_A_WINDOW, _SECONDS_A_PIECE = 40e-6, 6e-6
_SENTENCE = int(Cut.SENTENCE)


class Segmenter:
    """Each paragraph is read alone, so a text gives the same result whole or in parts."""

    def __init__(
        self,
        rules: TokenizerRules,
        config: SegmenterConfig,
        network: Network,
        known_words: Container[str] = (),
        run_ons: RunOnReader | None = None,
    ) -> None:
        """`known_words`, in lower case, tell a word broken at a line's end from a compound."""
        self._reader, self._network = PieceReader(rules, config.buckets, config.rules), network
        self._pages = PageReader(config.rules, known_words.__contains__)
        self._expansions, self._by_rules = rules.expansions, config.rules
        self._run_ons = run_ons

    def segment(self, text: str, split_sentences: bool, limits: Limits) -> Document:
        return self.segment_all([text], split_sentences, limits)[0]

    def segment_all(
        self, texts: Sequence[str], split_sentences: bool, limits: Limits
    ) -> list[Document]:
        documents = [Document(text, []) for text in texts]
        finish(self.segmenting([(document, split_sentences) for document in documents], limits))
        return documents

    def segmenting(
        self,
        documents: Sequence[tuple[Document, bool]],
        limits: Limits,
        count_words: Callable[[int], None] = lambda count: None,
    ) -> Steps[None]:
        """Give each document its sentences, or one if its flag is false.

        `count_words` hears of words as they are found, and may raise to stop a text early.
        """
        assemblies = []
        waiting: list[tuple[Assembly, Window]] = []
        pieces = 0
        for document, splits in documents:
            text = document.text
            page = yield from self._pages.reading(
                text, document.newlines, document.protected, splits
            )
            assemblies.append(assembly := Assembly(document, page, self._expansions, limits))
            count_words(len(page.asides))
            for windows in self._reader.windows(text, limits.run_characters, page):
                waiting += [(assembly, window) for window in windows]
                pieces += sum(len(window.cuts) for window in windows)
                if pieces >= _PIECES_AT_ONCE:
                    yield from self._assembling(waiting, count_words)
                    waiting, pieces = [], 0
                yield None
        yield from self._assembling(waiting, count_words)
        flagged = list(zip(assemblies, (splits for _, splits in documents), strict=True))
        if self._run_ons:
            yield from _parting([assembly for assembly, splits in flagged if splits], self._run_ons)
        for assembly, splits in flagged:
            yield from assembly.finish(splits, reads_ligatures=self._by_rules)

    def _assembling(
        self, waiting: list[tuple[Assembly, Window]], count_words: Callable[[int], None]
    ) -> Steps[None]:
        windows = sorted((window for _, window in waiting), key=lambda window: window.length)
        costs = [_SECONDS_A_WINDOW + _SECONDS_A_PIECE * window.length for window in windows]
        yield Work(self._classify, windows, costs)
        for assembly, window in waiting:
            count_words(assembly.add(window))
            yield None

    def _classify(self, windows: Sequence[Window]) -> None:
        """Windows share a batch, whichever text they are in."""
        network = self._network
        pads = network.reads("score", 1)
        for batch, size in padded_batches(network, windows, lambda window: window.length, pads):
            lengths = np.array([window.length for window in batch])
            is_piece = real_places(lengths, size)  # [B, T]
            pieces = Pieces(np.concatenate([window.pieces.table for window in batch]))
            features = np.zeros((len(batch), size, FEATURES), np.int64)
            features[is_piece] = pieces.features
            scores = network.to_numpy(network.run("score", features, lengths)[0])[is_piece]
            # No token runs over whitespace, and no sentence over a blank line.
            scores[pieces.parted, : int(Cut.TOKEN)] = -np.inf  # [pieces, cuts]
            best, stop = scores.argmax(-1), 0
            for window in batch:
                start, stop = stop, stop + window.length
                if window.ends_paragraph:
                    best[stop - 1] = _SENTENCE
                window.cuts[:] = best[start:stop][window.own]


def _parting(assemblies: Sequence[Assembly], reader: RunOnReader) -> Steps[None]:
    """Decide again where sentences end in the run-ons."""
    found = yield from one_by_one(
        (assembly, start, passages(forms))
        for assembly in assemblies
        for start, forms in assembly.run_ons()
    )
    if found:
        yield reader.work([passage for *_, parts in found for passage in parts])
    for assembly, start, parts in found:
        assembly.recut(start, scores_of(parts))
        yield None
