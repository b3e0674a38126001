"""`content: "keep"`: the source's meaning in a target, in a transform, or in other structures."""

from collections.abc import Iterable, Iterator, Sequence

from model_core.english.transforms.source import Source
from model_core.english.transforms.verb_group import CannotApply
from model_core.networks.realizer.architecture import REALIZER
from model_core.networks.savae.architecture import SAVAE
from model_core.networks.writer.architecture import WRITER
from model_core.operations.candidates import unverified
from model_core.operations.generate.passages import (
    add_spans,
    candidate_of,
    passage_of,
    sources_of,
    with_verdicts,
)
from model_core.operations.generate.respelling import Respelling
from model_core.operations.generate.schema import (
    GeneratedCandidate,
    GenerateInput,
    GenerateResult,
    is_verified,
)
from model_core.operations.generate.transforming import transformed
from model_core.operations.generate.unmarking import Unmarked, markdown_of, unmarked
from model_core.operations.inputs import InputReader
from model_core.operations.paraphraser import Paraphraser
from model_core.operations.rewrite import Rewrite
from model_core.operations.rewriter import Rewriter
from model_core.runtime.search import Noise
from model_core.steps import Steps, one_by_one, together
from model_core.text.document import Notice, Sentence, fine_tag
from model_core.text.lines import read_line
from model_core.text.markdown import STAND_IN
from model_core.text.pos_sequence import Slot

# How many of the SAVAE's tag sequences are looked at, and how many the realizer tries.
_PROPOSALS, _TRIED_PROPOSALS = 10, 3
_LONGEST_UTTERANCE = 30  # words


def rewrite(
    fields: GenerateInput, target: list[Slot] | None, guide: list[Slot] | None, reader: InputReader
) -> Steps[GenerateResult]:
    """`guide` is given if the fit is loose."""
    result = GenerateResult(candidates=[])
    if target is not None:
        candidates = yield from _to_target(fields, target, guide, reader, result)
    elif fields.transform:
        candidates = yield from transformed(fields, reader)
    else:
        candidates = yield from _varied(fields, reader)
    result["candidates"] = sorted(candidates, key=lambda candidate: not is_verified(candidate))
    return result


def _to_target(
    fields: GenerateInput,
    target: list[Slot],
    guide: list[Slot] | None,
    reader: InputReader,
    result: GenerateResult,
) -> Steps[list[GeneratedCandidate]]:
    """Write one sentence to the target. A seed that was used goes into `result`."""
    (given,) = sources_of(fields, [(yield from reader.sentence(fields.text, "text"))])
    respelling = Respelling(given)
    source, noise = respelling.plain(), None
    if fields.temperature:
        words = [*source.sentence.forms, *(slot.tag for slot in target)]
        result["seed"], rng = reader.generator(fields.seed, words)
        noise = Noise(rng, fields.temperature)
    if WRITER not in reader.context.pipeline:
        found = yield from Rewriter(reader.context.pipeline, source).to_target(
            target, fields.n, noise
        )
    elif guide:
        found = yield from _paraphraser(source, reader).near_target(target, guide, fields.n, noise)
    else:
        found = yield from _paraphraser(source, reader).to_target(target, fields.n, noise)
    # A loose fit and a paraphrase are no cause for a warning where they were asked for.
    is_as_asked = guide or (fields.accept == "paraphrase" and not found[0].distance)
    if not (found[0].is_verified or (found[0].is_accepted and is_as_asked)):
        reader.notices.append(unverified(found[0]))
    found = yield from one_by_one(map(respelling.restored, found))
    candidates = yield from one_by_one(map(candidate_of, found))
    if fields.spans is not None:
        for one, candidate in zip(found, candidates, strict=True):
            add_spans(candidate, fields.spans, dict(zip(given.spans, one.spans, strict=True)))
    return candidates


def _varied(fields: GenerateInput, reader: InputReader) -> Steps[list[GeneratedCandidate]]:
    """A passage's k-th candidate has each sentence's k-th variant, or its last."""
    in_any_words = fields.accept == "paraphrase" and WRITER in reader.context.pipeline
    splits = fields.split_sentences and not (in_any_words and _is_utterance(fields.text or ""))
    markdown = markdown_of(fields, reader)
    sentences = yield from reader.passage(fields.text and markdown.plain, fields.n, splits)
    parts, options = (yield from unmarked(fields, markdown, sentences)), []
    for part in parts:
        source, offset = part.plain, part.given.sentence.start
        rewriter = Rewriter(reader.context.pipeline, source)
        if in_any_words:
            found = yield from _paraphraser(source, reader).variants(fields.n)
        else:
            found = yield from rewriter.variants(fields.n, _proposals(source.sentence, reader))
            found = yield from with_verdicts(found, source, rewriter, reader)
            found.sort(key=lambda one: (not one.is_verified, not one.is_accepted))
        found = yield from one_by_one(_restorable(part, found))
        if not (found and (found[0].is_verified or in_any_words)):
            message = f"no other structure is verified for the sentence at offset {offset}"
            reader.notices.append(Notice("unverified", message))
        options.append(
            found or [part.restored((yield from rewriter.unchanged("it has no other structure")))]
        )
    count = max(sum(not one.obstacle for one in found) for found in options)
    chosen = ([found[min(k, len(found) - 1)] for found in options] for k in range(count))
    sources = [part.given for part in parts]
    return (yield from together(passage_of(fields, sources, rewrites) for rewrites in chosen))


def _restorable(part: Unmarked, found: Iterable[Rewrite]) -> Iterator[Rewrite]:
    """Those that can have the Markdown back, and keep its code and a line's speaker."""
    line = read_line(part.given.typed, 0, len(part.given.typed))
    is_spoken = line.marker == "speaker" or (line.marker == "label" and line.body[0].isupper())
    speaker = line.body[: line.marker_length] * is_spoken
    for plain in found:
        try:
            one = part.restored(plain)
        except CannotApply:
            continue
        text = one.typed.text
        if text.startswith(speaker) and text.count(STAND_IN) <= part.given.typed.count(STAND_IN):
            yield one


def _is_utterance(text: str) -> bool:
    """One line as it is said to a chatbot. Sentence ends in it are guesses, and may cut a slot."""
    is_short = len(text.split()) <= _LONGEST_UTTERANCE and len(text.splitlines()) == 1
    return is_short and text.islower() and not {*text} & {"?", "!"}


def _paraphraser(source: Source, reader: InputReader) -> Paraphraser:
    return Paraphraser(reader.context.pipeline, source, reader.limits.sequence_length)


def _proposals(sentence: Sentence, reader: InputReader) -> Steps[list[list[Slot]]]:
    """Tag sequences that the SAVAE decodes from the sentence's s, with room for its words."""
    pipeline, tags = reader.context.pipeline, list(map(fine_tag, sentence.words))
    if (
        SAVAE not in pipeline
        or REALIZER not in pipeline
        or len(tags) > reader.savae.vocabulary.longest_sentence
    ):
        return []
    _, s = reader.savae.encode_text(sentence.forms)
    proposed = yield from reader.savae.decode_tags(s.mean, _PROPOSALS)
    fitting = [p.tokens for p in proposed if _open_tags(p.tokens) == _open_tags(tags)]
    return [list(map(Slot, other)) for other in fitting if other != tags][:_TRIED_PROPOSALS]


def _open_tags(tags: Sequence[str]) -> list[str]:
    return sorted(tag for tag in tags if tag.startswith(("NN", "JJ", "RB", "CD", "PRP")))
