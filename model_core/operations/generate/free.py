"""`content: "free"`: a decoder writes to the target from the content latent z."""

from collections.abc import Sequence

from model_core.bundle.pipeline import Pipeline
from model_core.english.meaning.comparison import Comparison
from model_core.english.meaning.tree import Tree
from model_core.english.transforms.source import Source
from model_core.english.transforms.surface import Typed
from model_core.networks.savae.architecture import SAVAE
from model_core.networks.savae.savae import Decoded
from model_core.networks.writer.architecture import WRITER
from model_core.operations.candidates import Candidate, faults, reading_back, text_candidate
from model_core.operations.generate.schema import (
    GenerateInput,
    GenerateResult,
    is_verified,
    judged_candidate,
)
from model_core.operations.inputs import InputReader
from model_core.operations.judging import Examiner
from model_core.operations.latents import decode_sample, decode_samples, writer_has_latents
from model_core.operations.rewrite import Judgement
from model_core.operations.rewriter import Rewriter
from model_core.runtime.search import Noise
from model_core.steps import Steps, one_by_one
from model_core.text.document import BLANK, Notice, Sentence
from model_core.text.pos_sequence import Slot, has_runs, pos_distance
from model_core.trees.scores import Floats

# Readings of a loose target that are tried, and sentences that the tagger chooses among.
_RESOLUTIONS, _SPARE_CANDIDATES = 3, 7


def write_freely(
    fields: GenerateInput, target: list[Slot], guide: list[Slot] | None, reader: InputReader
) -> Steps[GenerateResult]:
    """Take z from the text or else from the prior, and judge what is written against the text."""
    pipeline, result, noise = reader.context.pipeline, GenerateResult(candidates=[]), None
    source = None if fields.text is None else (yield from reader.source(fields.text))
    if temperature := float(source is None) if fields.temperature is None else fields.temperature:
        words = [*(source.forms if source else ()), *(slot.tag for slot in target)]
        result["seed"], rng = reader.generator(fields.seed, words)
        noise = Noise(rng, temperature)
    if not writer_has_latents(pipeline):
        z = reader.savae.encode_text(source.forms)[0] if source else reader.savae.content_prior
        contents = [z.sample(*noise) for _ in range(fields.n)] if noise else [z.mean]
        candidates = yield from from_contents(pipeline, contents, target, fields.n)
    elif noise:
        sources = [(source.words if source else (), guide or target)] * fields.n
        candidates = yield from decode_samples(pipeline, sources, noise, bool(guide))
    else:
        given = source.words if source else ()
        candidates = yield from decode_sample(pipeline, given, guide or target, None, bool(guide))
    candidates, is_exact = candidates[: fields.n], not (guide or has_runs(target))
    slots = [target if is_exact else [Slot(BLANK)] * len(c.sentence.words) for c in candidates]
    found = yield from _compared(fields, source, list(zip(candidates, slots, strict=True)), reader)
    judged = yield from one_by_one(
        judged_candidate(
            text_candidate(*c), target, pos_distance(target, c.sentence.words), *verdict
        )
        for c, verdict in zip(candidates, found, strict=True)
    )
    best, *_ = order = sorted(
        range(len(judged)), key=lambda i: (not judged[i]["pos_match"], not judged[i]["faithful"])
    )
    result["candidates"] = [judged[index] for index in order]
    if not (is_verified(judged[best]) or (guide and judged[best]["faithful"])):
        one = candidates[best]
        cause = faults(one.sentence, slots[best], one.misfits(slots[best]), found[best][0])
        message = f"no candidate is verified; the best one {cause or 'does not read as asked'}"
        reader.notices.append(Notice("unverified", message))
    return result


def _compared(
    fields: GenerateInput,
    sentence: Sentence | None,
    found: Sequence[tuple[Candidate, list[Slot]]],
    reader: InputReader,
) -> Steps[list[tuple[Comparison, Judgement | None]]]:
    """Without a source, there is no meaning to be unfaithful to."""
    if sentence is None:
        return [(Comparison([], []), None)] * len(found)
    pipeline, rewrites = reader.context.pipeline, []
    rewriter = Rewriter(pipeline, Source(fields.text or "", sentence))
    for (text, written, _), slots in found:
        typed = Typed(text, Tree.of(written).nodes, [word.start for word in written.words])
        rewrites.append(rewriter.compared(typed, written, slots, None))
        yield None
    if writer_has_latents(pipeline):
        examiner = Examiner(pipeline[WRITER], sentence.words, rewriter.frame)
        rewrites = yield from examiner.judged(rewrites)
    return [(rewrite.comparison, rewrite.judgement) for rewrite in rewrites]


def from_contents(
    pipeline: Pipeline, contents: Sequence[Floats], target: Sequence[Slot], n: int
) -> Steps[list[Candidate]]:
    """The SAVAE writes to the target from each z, and return candidates, those that fit it first.

    One z gives the `n` best of its beam; several give one new sentence each.
    """
    savae = pipeline[SAVAE]
    readings = savae.lexicon.resolve(target, _RESOLUTIONS)
    syntaxes = [savae.encode_tags(reading.tags).mean for reading in readings]
    wanted = n if len(contents) == 1 else 1
    width = wanted + _SPARE_CANDIDATES
    written: dict[str, Candidate] = {}
    for z in contents:
        found: list[Decoded] = []
        for (tags, log_prob), s in zip(readings, syntaxes, strict=True):
            beam = yield from savae.decode_to_target(z, s, target, tags, width)
            found += [decoded.plus(log_prob - readings[0].log_prob) for decoded in beam]
        new = [d for d in savae.distinct(found) if savae.join(d.tokens) not in written]
        best = yield from _best_fitting(pipeline, new[:width], target, wanted)
        written |= {candidate.text: candidate for candidate in best}
    return sorted(written.values(), key=lambda c: (len(c.misfits(target)), -c.log_prob))


def _best_fitting(
    pipeline: Pipeline, found: Sequence[Decoded], target: Sequence[Slot], count: int
) -> Steps[list[Candidate]]:
    """Parse in order, and only until `count` sentences fit."""
    read: list[Candidate] = []
    while len(read) < len(found) and (short := count - sum(not c.misfits(target) for c in read)):
        read += yield from reading_back(pipeline, found[len(read) : len(read) + short])
    return sorted(read, key=lambda candidate: len(candidate.misfits(target)))[:count]
