"""Parsed text. Offsets count code points of `Document.text`, end exclusive."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import TYPE_CHECKING, Literal

from model_core.text.entities import Entity

BLANK = "_"
Span = tuple[int, int]
# What a single line break is: whichever the layout shows, a space, or the end of a sentence.
Newlines = Literal["auto", "space", "break"]


@dataclass(slots=True)
class Word:
    """A syntactic word. Columns hold their CoNLL-U spelling, so "_" is no value."""

    form: str
    lemma: str = BLANK
    upos: str = BLANK
    xpos: str = BLANK
    feats: str = BLANK
    head: int | None = None
    deprel: str = BLANK
    deps: str = BLANK
    misc: str = BLANK
    start: int = 0
    end: int = 0
    confidence: float | None = None


def fine_tag(word: Word) -> str:
    """XPOS, or UPOS where a treebank has none."""
    return word.upos if word.xpos == BLANK else word.xpos


@dataclass(slots=True)
class MultiwordToken:
    """One written token that stands for the words `first` to `last`, counted from 1."""

    form: str
    first: int
    last: int
    feats: str = BLANK
    misc: str = BLANK
    start: int = 0
    end: int = 0


@dataclass(slots=True)
class Columns:
    """A sentence's words as a list for each field. The parser adds those after `ends`."""

    forms: list[str]
    starts: list[int]
    ends: list[int]
    lemmas: Sequence[str] = ()
    analyses: Sequence[tuple[str, str, str]] = ()  # UPOS, XPOS and FEATS
    heads: Sequence[int] = ()
    relations: Sequence[str] = ()

    def words(self) -> list[Word]:
        if not self.heads:
            spans = zip(self.forms, self.starts, self.ends, strict=True)
            return [Word(form, start=start, end=end) for form, start, end in spans]
        tags, blanks = zip(*self.analyses, strict=True), repeat(BLANK)
        tree = self.heads, self.relations, blanks, blanks
        return list(map(Word, self.forms, self.lemmas, *tags, *tree, self.starts, self.ends))


@dataclass(slots=True)
class Sentence:
    """Words, and what CoNLL-U keeps beside them.

    One from the segmenter has `columns` until its `words` are first read, and `/parse` answers
    from those, without an object for each word.
    """

    words: list[Word]
    multiword_tokens: list[MultiwordToken] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    # Whole CoNLL-U lines, by the id of the word that they follow.
    empty_nodes: dict[int, list[str]] = field(default_factory=dict)
    # Where the sentence starts in the CoNLL-U that it was read from; 0 if it was not.
    line: int = 0
    # None unless they were looked for.
    entities: list[Entity] | None = None
    columns: Columns | None = field(default=None, init=False, repr=False, compare=False)

    @classmethod
    def in_columns(cls, columns: Columns) -> "Sentence":
        sentence = cls([])
        sentence.columns = columns
        del sentence.words
        return sentence

    if not TYPE_CHECKING:  # or it would allow any name

        def __getattr__(self, name: str) -> list[Word]:
            """Python asks only for what is unset."""
            if name != "words":
                raise AttributeError(name)
            self.words, self.columns = self.columns.words(), None
            return self.words

    @property
    def length(self) -> int:
        return len(self.columns.forms if self.columns else self.words)

    @property
    def forms(self) -> list[str]:
        return self.columns.forms[:] if self.columns else [word.form for word in self.words]

    @property
    def start(self) -> int:
        return self.columns.starts[0] if self.columns else self.words[0].start

    @property
    def end(self) -> int:
        return self.columns.ends[-1] if self.columns else self.words[-1].end

    def entity_spans(self) -> Iterator[tuple[int, int, str]]:
        """Offsets and labels. Words may share a span, and then only their first entity has it."""
        reached, columns = 0, self.columns
        for first, stop, label in self.entities or ():
            start = columns.starts[first] if columns else self.words[first].start
            if start >= reached:
                reached = columns.ends[stop - 1] if columns else self.words[stop - 1].end
                yield start, reached, label

    def tokens(self) -> Iterator[tuple[Word | MultiwordToken, list[Word]]]:
        """Yield each written token with the words that it stands for."""
        by_first = {token.first: token for token in self.multiword_tokens}
        position = 1
        while position <= len(self.words):
            token = by_first.get(position)
            last = token.last if token else position
            yield token or self.words[position - 1], self.words[position - 1 : last]
            position = last + 1


@dataclass(frozen=True, slots=True)
class Notice:
    """A warning about one result."""

    code: str
    message: str


@dataclass(slots=True)
class Document:
    """A text and its sentences."""

    text: str
    sentences: list[Sentence]
    warnings: list[Notice] = field(default_factory=list)
    # How to read the text: None is the bundle's own way, and each span, in order, is one word.
    newlines: Newlines | None = None
    protected: Sequence[Span] = ()
    # Those whose form is plainer than the text's spelling; see `typesetting.restore_forms`.
    respelled: list[Word | MultiwordToken] = field(default_factory=list)
