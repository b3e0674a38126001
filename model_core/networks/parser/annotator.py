"""From the network's choices to a sentence's columns."""

from collections.abc import Collection
from itertools import accumulate, pairwise
from typing import Literal

import numpy as np

from model_core.networks.parser.lemmatizer import Lemmatizer
from model_core.networks.parser.memo import Memo
from model_core.networks.parser.vocabulary import ParserVocabulary
from model_core.text.document import BLANK, Sentence, Word
from model_core.trees.scores import Floats, Integers

Column = Literal["lemma", "upos", "xpos", "feats"]
_TAG_COLUMNS: tuple[Column, ...] = ("upos", "xpos", "feats")


class Annotator:
    """Arrays have a row for each word, and none for a root or for padding."""

    def __init__(self, vocabulary: ParserVocabulary, lemmatizer: Lemmatizer) -> None:
        self._analyses, self._lemmatizer = vocabulary.analyses, lemmatizer
        self._relations = np.array(vocabulary.relations, object)
        self._values = {name: np.array(vocabulary.column_values(name)) for name in _TAG_COLUMNS}
        self._lemmas = Memo(self._lemma)

    def annotate(
        self,
        sentences: list[Sentence],
        forms: list[str],
        analyses: Integers,
        heads: Integers,
        relations: Integers,
    ) -> None:
        """`forms` and the arrays run through all the sentences."""
        chosen, all_heads = analyses.tolist(), heads.tolist()
        lemmas = list(map(self._lemmas.__getitem__, zip(forms, chosen, strict=True)))
        tags = list(map(self._analyses.__getitem__, chosen))
        names = self._names(heads, relations)
        bounds = pairwise(accumulate((sentence.length for sentence in sentences), initial=0))
        for sentence, (start, stop) in zip(sentences, bounds, strict=True):
            own = lemmas[start:stop], tags[start:stop], all_heads[start:stop], names[start:stop]
            if columns := sentence.columns:
                columns.lemmas, columns.analyses, columns.heads, columns.relations = own
                continue
            for word, lemma, analysis, head, name in zip(sentence.words, *own, strict=True):
                word.upos, word.xpos, word.feats = analysis
                word.lemma, word.head, word.deprel = lemma, head, name

    def attach(self, words: list[Word], heads: Integers, relations: Integers) -> None:
        names = self._names(heads, relations)
        for word, head, name in zip(words, heads.tolist(), names, strict=True):
            word.head, word.deprel = head, name

    def tag(self, words: list[Word], scores: Floats, keep: Collection[Column] = ()) -> None:
        """`scores` is [words, analyses]. Columns in `keep` stay, and steer the others."""
        for column in _TAG_COLUMNS:
            if column in keep:
                given = np.array([getattr(word, column) for word in words], object)[:, None]
                # A bonus, not a mask: some analysis must win even for a tag that we never saw.
                scores = scores + 1e3 * ((self._values[column] == given) & (given != BLANK))
        predicted = [(i, name) for i, name in enumerate(_TAG_COLUMNS) if name not in keep]
        for word, best in zip(words, scores.argmax(-1).tolist(), strict=True):
            for index, column in predicted:
                setattr(word, column, self._analyses[best][index])
            if "lemma" not in keep:
                word.lemma = self._lemmatizer.lemma(word)

    def _names(self, heads: Integers, relations: Integers) -> list[str]:
        names = self._relations[relations]
        names[heads == 0] = "root"
        return list(names.tolist())

    def _lemma(self, tagged: tuple[str, int]) -> str:
        form, analysis = tagged
        return self._lemmatizer.lemma(Word(form, BLANK, *self._analyses[analysis]))
