"""From a request to its sentences, and from their rewrites to a candidate."""

from collections.abc import Sequence
from typing import get_args

from model_core.english.transforms.source import Source, Span
from model_core.errors import InputError
from model_core.networks.writer.architecture import WRITER
from model_core.operations.candidates import text_candidate
from model_core.operations.generate.schema import (
    GeneratedCandidate,
    GenerateInput,
    JudgedCandidate,
    RewrittenSentence,
    SpanInput,
    add_verdict,
    judged_candidate,
)
from model_core.operations.inputs import InputReader
from model_core.operations.judging import Examiner
from model_core.operations.results import DIGITS
from model_core.operations.rewrite import Rewrite, Verdict
from model_core.operations.rewriter import Rewriter
from model_core.steps import Steps
from model_core.text.document import Sentence
from model_core.text.whitespace import is_blank


def with_verdicts(
    found: list[Rewrite], source: Source, rewriter: Rewriter, reader: InputReader
) -> Steps[list[Rewrite]]:
    """Without a writer, the rules' own comparison is the verdict."""
    if WRITER not in (pipeline := reader.context.pipeline):
        return found
    examiner = Examiner(pipeline[WRITER], source.sentence.words, rewriter.frame)
    return (yield from examiner.judged(found))


def sources_of(fields: GenerateInput, sentences: Sequence[Sentence]) -> list[Source]:
    """Give each sentence the request's spans that lie in it."""
    text, spans = fields.text or "", fields.spans or []
    own: list[list[Span]] = [[] for _ in sentences]
    for index, span in enumerate(spans):
        if not span.start < span.end <= len(text):
            raise InputError(f"spans[{index}]: needs start < end <= {len(text)}, the text's length")
        value = text[span.start : span.end]
        if is_blank(value[0]) or is_blank(value[-1]):
            raise InputError(f"spans[{index}]: starts or ends with whitespace; narrow it")
        homes = (i for i, s in enumerate(sentences) if s.start <= span.start and span.end <= s.end)
        if (home := next(homes, None)) is None:
            raise InputError(f"spans[{index}]: is not within one sentence; split it")
        own[home].append(Span(span.start, span.end))
    return [Source(text, s, tuple(inside)) for s, inside in zip(sentences, own, strict=True)]


def candidate_of(one: Rewrite) -> GeneratedCandidate:
    written = text_candidate(one.typed.text, one.sentence, one.log_prob)
    return judged_candidate(
        written, one.pattern or one.target, one.distance, one.comparison, one.judgement
    )


def passage_of(
    fields: GenerateInput, sources: Sequence[Source], rewrites: Sequence[Rewrite]
) -> Steps[GeneratedCandidate]:
    """The text with each sentence replaced, and all between them as it was."""
    original, text, read = fields.text or "", "", 0
    sentences: list[RewrittenSentence] = []
    moved: dict[Span, Span | None] = {}
    for source, one in zip(sources, rewrites, strict=True):
        start, end = source.sentence.start, source.sentence.end
        text += original[read:start]
        offset, text, read = len(text), text + one.typed.text, end
        for old, new in zip(source.spans, one.spans, strict=True):
            moved[old] = new and Span(offset + new.start, offset + new.end)
        judged: JudgedCandidate = candidate_of(one)
        sentences.append(
            {**judged, "start": offset, "end": len(text), "source_start": start, "source_end": end}
        )
        yield None
    candidate: GeneratedCandidate = {
        "text": text + original[read:],
        "tokens": [token for s in sentences for token in s["tokens"]],
        "pos": [tag for s in sentences for tag in s["pos"]],
        "log_prob": round(sum(one.log_prob for one in rewrites), DIGITS),
        "target_pos": [tag for s in sentences for tag in s["target_pos"]],
        "pos_match": all(s["pos_match"] for s in sentences),
        "faithful": all(s["faithful"] for s in sentences),
        "added": [word for s in sentences for word in s["added"]],
        "dropped": [word for s in sentences for word in s["dropped"]],
        "pos_distance": sum(s["pos_distance"] for s in sentences),
        "sentences": sentences,
    }
    judgements = [one.judgement for one in rewrites]
    worst = max(judgements, key=lambda judgement: get_args(Verdict).index(judgement.verdict))
    meanings = [judgement.meaning for judgement in judgements if judgement.meaning is not None]
    add_verdict(candidate, worst._replace(meaning=min(meanings, default=None)))
    if fields.spans is not None:
        add_spans(candidate, fields.spans, moved)
    return candidate


def add_spans(
    candidate: GeneratedCandidate, given: Sequence[SpanInput], moved: dict[Span, Span | None]
) -> None:
    """Say where each span now is, and leave out those that were lost."""
    places = ((span, moved[Span(span.start, span.end)]) for span in given)
    candidate["spans"] = [
        {"start": place.start, "end": place.end, "label": span.label}
        for span, place in places
        if place
    ]
