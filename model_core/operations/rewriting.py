"""`/generate` and `/reconstruct` for one input whose content is kept."""

from collections.abc import Iterator, Sequence

from model_core.errors import InputError
from model_core.operations.reading import InputReader, quoted
from model_core.operations.replies import (
    GeneratedCandidate,
    GenerateResult,
    JudgedCandidate,
    RewrittenSentence,
    TextCandidate,
    TextResult,
)
from model_core.operations.requests import GenerateInput, ReconstructInput, SpanInput
from model_core.operations.verdicts import (
    DIGITS,
    faults,
    is_verified,
    judged_candidate,
    text_candidate,
)
from model_core.realizer.realizer import Noise
from model_core.rewriting.rewriter import Rewrite
from model_core.rewriting.source import Source, Span
from model_core.savae.vocabulary import fine_tag
from model_core.steps import Steps, one_by_one
from model_core.text.document import Notice, Sentence
from model_core.text.pos_sequence import Slot
from model_core.text.whitespace import is_blank

# How many of the SAVAE's tag sequences are looked at, and how many the realizer tries.
_PROPOSALS, _TRIED_PROPOSALS = 10, 3


def rewrite(
    fields: GenerateInput, target: list[Slot] | None, reader: InputReader
) -> Steps[GenerateResult]:
    result = GenerateResult(candidates=[])
    if target is not None:
        candidates = yield from _to_target(fields, target, reader, result)
    elif fields.transform:
        candidates = yield from _transformed(fields, reader)
    else:
        candidates = yield from _varied(fields, reader)
    candidates.sort(key=lambda candidate: not is_verified(candidate))
    result["candidates"] = list(filter(is_verified, candidates)) if fields.strict else candidates
    return result


def reconstruct_keeping(fields: ReconstructInput, reader: InputReader) -> Steps[TextResult]:
    """The SAVAE gives the tags, and the realizer the words. Its own noise stands in for z's."""
    sentence = yield from reader.sentence(fields.text, "text")
    rewriter = reader.context.pipeline.rewriter(Source(fields.text or "", sentence))
    savae, (seed, rng) = reader.savae, reader.generator(fields.seed, sentence.forms)
    s = savae.encode_text(sentence.forms)[1] if fields.pos is None else reader.syntax_of(fields.pos)
    if fields.sample in ("syntax", "both"):
        structures = yield from one_by_one(
            savae.decode_tags(s.sample(rng), 1)[0].tokens for _ in range(fields.n)
        )
    elif fields.pos is None:
        # The SAVAE cannot hold a long sentence's tags in s, and nothing asks for others.
        structures = [list(map(fine_tag, sentence.words))]
    else:
        structures = [savae.decode_tags(s.mean, _TRIED_PROPOSALS)[0].tokens]
    noise = Noise(rng, 1.0) if fields.sample in ("content", "both") else None
    count = fields.n // len(structures)
    found = []
    for tags in structures:
        found += rewriter.to_target([*map(Slot, tags)], count, noise)
        yield None
    if len(structures) > 1:
        found.sort(key=lambda one: -one.log_prob)
    # These candidates carry no verdict, so a wrong one comes only alone, with a warning.
    found = [one for one in found if one.comparison.faithful] or found[:1]
    if not found[0].comparison.faithful:
        _note_unverified(found[0], reader)
    by_text: dict[str, TextCandidate] = {}
    for one in found:
        text = one.typed.text
        by_text.setdefault(text, text_candidate(text, one.sentence, one.log_prob))
    result = TextResult(candidates=list(by_text.values()))
    if fields.sample != "none":
        result["seed"] = seed
    return result


def _to_target(
    fields: GenerateInput, target: list[Slot], reader: InputReader, result: GenerateResult
) -> Steps[list[GeneratedCandidate]]:
    (source,) = _sources(fields, [(yield from reader.sentence(fields.text, "text"))])
    noise = None
    if fields.temperature:
        words = [*source.sentence.forms, *(slot.tag for slot in target)]
        result["seed"], rng = reader.generator(fields.seed, words)
        noise = Noise(rng, fields.temperature)
    found = reader.context.pipeline.rewriter(source).to_target(target, fields.n, noise)
    if not found[0].is_verified:
        _note_unverified(found[0], reader)
    candidates = [_candidate(one) for one in found]
    if fields.spans is not None:
        for one, candidate in zip(found, candidates, strict=True):
            _add_spans(candidate, fields.spans, dict(zip(source.spans, one.spans, strict=True)))
    return candidates


def _transformed(fields: GenerateInput, reader: InputReader) -> Steps[list[GeneratedCandidate]]:
    assert fields.transform
    if not fields.transform.model_dump(exclude_none=True):
        raise InputError(
            'transform: is empty; set tense, voice, mood or polarity, such as {"tense": "past"}'
        )
    sources = _sources(fields, (yield from reader.passage(fields.text, 1)))
    rewriters = map(reader.context.pipeline.rewriter, sources)
    found = yield from one_by_one(rewriter.transformed(fields.transform) for rewriter in rewriters)
    for source, one in zip(sources, found, strict=True):
        where = f"the sentence at offset {source.sentence.start}"
        if one.obstacle:
            message = f"{where} stays as it was, since {one.obstacle}"
            reader.notices.append(Notice("not_applicable", message))
        elif not one.is_verified:
            cause = faults(one.sentence, one.target, one.misfits, one.comparison)
            reader.notices.append(Notice("unverified", f"the rewrite of {where} {cause}"))
    return [_passage(fields, sources, found)]


def _varied(fields: GenerateInput, reader: InputReader) -> Steps[list[GeneratedCandidate]]:
    """A passage's k-th candidate has each sentence's k-th variant, or its last."""
    sources, options = _sources(fields, (yield from reader.passage(fields.text, fields.n))), []
    for source in sources:
        rewriter = reader.context.pipeline.rewriter(source)
        found = rewriter.variants(fields.n, _proposals(source.sentence, reader))
        if not (found and found[0].is_verified):
            message = (
                f"no other structure is verified for the sentence at offset {source.sentence.start}"
            )
            reader.notices.append(Notice("unverified", message))
        options.append(found or [rewriter.unchanged("it has no other structure")])
        yield None
    count = max(sum(not one.obstacle for one in found) for found in options)
    chosen = ([found[min(k, len(found) - 1)] for found in options] for k in range(count))
    return [_passage(fields, sources, rewrites) for rewrites in chosen]


def _proposals(sentence: Sentence, reader: InputReader) -> Iterator[list[Slot]]:
    """Tag sequences that the SAVAE decodes from the sentence's s, with room for its words."""
    if not reader.context.pipeline.manifest.savae:
        return
    savae, tags = reader.savae, list(map(fine_tag, sentence.words))
    if len(tags) <= savae.vocabulary.longest_sentence:
        proposed = savae.decode_tags(savae.encode_text(sentence.forms)[1].mean, _PROPOSALS)
        fitting = [p.tokens for p in proposed if _open_tags(p.tokens) == _open_tags(tags)]
        for other in [other for other in fitting if other != tags][:_TRIED_PROPOSALS]:
            yield list(map(Slot, other))


def _open_tags(tags: Sequence[str]) -> list[str]:
    return sorted(tag for tag in tags if tag.startswith(("NN", "JJ", "RB", "CD", "PRP")))


def _sources(fields: GenerateInput, sentences: Sequence[Sentence]) -> list[Source]:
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


def _candidate(one: Rewrite) -> GeneratedCandidate:
    written = text_candidate(one.typed.text, one.sentence, one.log_prob)
    return judged_candidate(written, one.target, one.misfits, one.comparison)


def _passage(
    fields: GenerateInput, sources: Sequence[Source], rewrites: Sequence[Rewrite]
) -> GeneratedCandidate:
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
        judged: JudgedCandidate = _candidate(one)
        sentences.append(
            {**judged, "start": offset, "end": len(text), "source_start": start, "source_end": end}
        )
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
        "sentences": sentences,
    }
    if fields.spans is not None:
        _add_spans(candidate, fields.spans, moved)
    return candidate


def _add_spans(
    candidate: GeneratedCandidate, given: Sequence[SpanInput], moved: dict[Span, Span | None]
) -> None:
    places = ((span, moved[Span(span.start, span.end)]) for span in given)
    candidate["spans"] = [
        {"start": place.start, "end": place.end, "label": span.label}
        for span, place in places
        if place
    ]


def _note_unverified(best: Rewrite, reader: InputReader) -> None:
    meaning = best.comparison
    cause = f"the best one {faults(best.sentence, best.target, best.misfits, meaning)}"
    if meaning.dropped and not meaning.added:
        cause = f"the target has no place for {quoted(meaning.dropped)}"
    elif meaning.added and not meaning.dropped:
        cause = f"the target has places that the text cannot fill, taken by {quoted(meaning.added)}"
    reader.notices.append(Notice("unverified", f"no candidate is verified; {cause}"))
