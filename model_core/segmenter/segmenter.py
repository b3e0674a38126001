"""From raw text to sentences of words with exact offsets."""

from collections.abc import Iterator, Sequence

import numpy as np

from model_core.limits import Limits
from model_core.runtime.backend import Network
from model_core.segmenter.config import SegmenterConfig
from model_core.segmenter.features import Cut, piece_features
from model_core.segmenter.tokenizer import PARAGRAPH, TOUCHING, Piece, Tokenizer, TokenizerRules
from model_core.text.document import Document, MultiwordToken, Notice, Sentence, Word
from model_core.text.normalize import normalize

# Long paragraphs are read in windows of pieces, each with some context on both sides.
_WINDOW, _CONTEXT = 1024, 32


class Segmenter:
    """Each paragraph is read alone, so a text gives the same result whole or in parts."""

    def __init__(self, rules: TokenizerRules, config: SegmenterConfig, network: Network) -> None:
        self._tokenizer, self._expansions = Tokenizer(rules), rules.expansions
        self._buckets, self._network = config.buckets, network

    def segment(self, text: str, split_sentences: bool, limits: Limits) -> Document:
        document = Document(text, [])
        sentence = Sentence([])
        for token, words, ends_sentence in self._tokens(document, limits.run_characters):
            if sentence.words and len(sentence.words) + len(words) > limits.sentence_words:
                message = (
                    f"a sentence is longer than {limits.sentence_words} words, "
                    f"and was split at offset {words[0].start}"
                )
                document.warnings.append(Notice("sentence_split", message))
                sentence = Sentence([])
            if not sentence.words:
                document.sentences.append(sentence)
            if len(words) > 1:
                first, start, end = len(sentence.words) + 1, words[0].start, words[-1].end
                multiword = MultiwordToken(token, first, first + len(words) - 1)
                multiword.start, multiword.end = start, end
                sentence.multiword_tokens.append(multiword)
            sentence.words += words
            if ends_sentence and split_sentences:
                sentence = Sentence([])
        return document

    def _tokens(
        self, document: Document, longest_run: int
    ) -> Iterator[tuple[str, list[Word], bool]]:
        """Yield each token's form, its words, and whether it ends a sentence."""
        text = document.text
        words: list[Word] = []
        start: int | None = None
        for piece, cut in self._cuts(text, longest_run):
            if piece.end - piece.start > longest_run:
                message = (
                    f"more than {longest_run} characters without whitespace "
                    f"at offset {piece.start} were taken as one token"
                )
                document.warnings.append(Notice("long_token", message))
            start = piece.start if start is None else start
            if cut >= Cut.WORD:
                words.append(Word(text[start : piece.end], start=start, end=piece.end))
                start = None
            if cut >= Cut.TOKEN:
                form = text[words[0].start : piece.end]
                words = self._expanded(words[0]) if len(words) == 1 else words
                yield form, words, cut == Cut.SENTENCE
                words = []

    def _expanded(self, token: Word) -> list[Word]:
        if not self._expansions or (key := normalize(token.form).lower()) not in self._expansions:
            return [token]
        first, *rest = self._expansions[key]
        forms = [first.capitalize() if token.form[0].isupper() else first, *rest]
        return [Word(form, start=token.start, end=token.end) for form in forms]

    def _cuts(self, text: str, longest_run: int) -> Iterator[tuple[Piece, int]]:
        paragraph: list[Piece] = []
        for piece in self._tokenizer.pieces(text, longest_run):
            paragraph.append(piece)
            if piece.gap == PARAGRAPH:
                yield from zip(paragraph, self._classify(text, paragraph), strict=True)
                paragraph = []

    def _classify(self, text: str, paragraph: Sequence[Piece]) -> list[int]:
        features = piece_features(text, paragraph, self._buckets)
        windows = []
        for start in range(0, len(features), _WINDOW):
            left = max(0, start - _CONTEXT)
            (scores,) = self._network.run(
                "score", features[None, left : start + _WINDOW + _CONTEXT]
            )
            windows.append(self._network.to_numpy(scores)[0, start - left :][:_WINDOW])
        scores = np.concatenate(windows)  # [T, cuts]
        # No token runs over whitespace, and no sentence over a blank line.
        parted = np.array([piece.gap != TOUCHING for piece in paragraph])
        # Treebanks hold too few dashes and emoji to teach that they are never part of a word.
        signs = np.array([_is_rare_sign(text[piece.start : piece.end]) for piece in paragraph])
        parted[:-1] |= signs[:-1] != signs[1:]
        scores[parted, : Cut.TOKEN] = -np.inf
        return [*scores[:-1].argmax(-1).tolist(), Cut.SENTENCE]


def _is_rare_sign(form: str) -> bool:
    return not normalize(form).isascii() and not any(map(str.isalnum, form))
