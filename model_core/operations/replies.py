"""The shapes of replies, as plain dictionaries that the OpenAPI schema describes."""

from typing import NotRequired

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12


class WarningReply(TypedDict):
    code: str
    message: str


class Result(TypedDict):
    warnings: NotRequired[list[WarningReply]]


class WordReply(TypedDict):
    id: int
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: dict[str, str]
    head: int
    deprel: str
    start: int
    end: int
    confidence: NotRequired[float]
    deps: NotRequired[str]
    misc: NotRequired[str]


class MultiwordTokenReply(TypedDict):
    form: str
    ids: list[int]
    start: int
    end: int


class SentenceReply(TypedDict):
    text: str
    start: int
    end: int
    words: list[WordReply]
    multiword_tokens: list[MultiwordTokenReply]
    comments: NotRequired[list[str]]
    empty_nodes: NotRequired[list[str]]


class ParseResult(Result):
    text: str
    sentences: list[SentenceReply]


class ConlluResult(Result):
    conllu: str


class SpacyToken(TypedDict):
    id: int
    start: int
    end: int
    tag: str
    pos: str
    morph: str
    lemma: str
    dep: str
    head: int


class SpacySentence(TypedDict):
    start: int
    end: int


class SpacyDoc(TypedDict):
    """What spaCy's `Doc.from_json` loads."""

    text: str
    sents: list[SpacySentence]
    tokens: list[SpacyToken]


class SpacyResult(Result):
    spacy: SpacyDoc


class SvgResult(Result):
    svg: list[str]


class TagCandidate(TypedDict):
    pos: list[str]
    log_prob: float


class SyntaxResult(Result):
    candidates: list[TagCandidate]
    tokens: NotRequired[list[str]]
    pos: NotRequired[list[str]]
    s: NotRequired[list[float]]
    z: NotRequired[list[float]]


class TextCandidate(TypedDict):
    text: str
    tokens: list[str]
    pos: list[str]
    log_prob: float


class TextResult(Result):
    candidates: list[TextCandidate]
    seed: NotRequired[int]


class JudgedCandidate(TextCandidate):
    target_pos: list[str]
    pos_match: bool
    faithful: bool
    added: list[str]
    dropped: list[str]


class RewrittenSentence(JudgedCandidate):
    start: int
    end: int
    source_start: int
    source_end: int


class SpanReply(TypedDict):
    start: int
    end: int
    label: str | None


class GeneratedCandidate(JudgedCandidate):
    spans: NotRequired[list[SpanReply]]
    sentences: NotRequired[list[RewrittenSentence]]


class GenerateResult(Result):
    candidates: list[GeneratedCandidate]
    seed: NotRequired[int]


class ProblemReply(TypedDict):
    """RFC 9457."""

    type: str
    title: str
    status: int
    detail: str


class ErrorResult(TypedDict):
    error: ProblemReply
