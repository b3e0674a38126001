"""`/syntax`, `/reconstruct`, `/interpolate` and `/generate` for one input."""

from model_core.errors import InputError
from model_core.meaning.comparison import Comparison, compare_meaning
from model_core.meaning.frame import Frame
from model_core.meaning.tree import Tree
from model_core.operations.context import Context, add_warnings
from model_core.operations.reading import InputReader
from model_core.operations.replies import (
    GenerateResult,
    SyntaxResult,
    TextCandidate,
    TextResult,
)
from model_core.operations.requests import (
    GenerateInput,
    InterpolateInput,
    ReconstructInput,
    SyntaxInput,
)
from model_core.operations.rewriting import reconstruct_keeping, rewrite
from model_core.operations.verdicts import (
    DIGITS,
    faults,
    is_verified,
    judged_candidate,
    text_candidate,
)
from model_core.rewriting.rewriter import asked_by
from model_core.savae.savae import Posterior
from model_core.savae.vocabulary import fine_tag
from model_core.savae.writer import Candidate
from model_core.steps import Steps
from model_core.text.document import Notice, Sentence
from model_core.text.pos_sequence import Slot

_TAG_BEAM = 10


def syntax(fields: SyntaxInput, context: Context) -> Steps[SyntaxResult]:
    reader, result = InputReader(context), SyntaxResult(candidates=[])
    if (fields.text is None) == (fields.pos is None):
        raise InputError("give exactly one of text and pos")
    if fields.pos is not None:
        z, s = None, reader.syntax_of(fields.pos)
    else:
        sentence = yield from reader.sentence(fields.text, "text")
        z, s = reader.savae.encode_text(sentence.forms)
        result["tokens"], result["pos"] = sentence.forms, list(map(fine_tag, sentence.words))
    for tags, log_prob in reader.savae.decode_tags(s.mean, _TAG_BEAM)[: fields.k]:
        result["candidates"].append({"pos": tags, "log_prob": round(log_prob, DIGITS)})
    if fields.latent:
        result["s"] = _vector(s)
        if z is not None:
            result["z"] = _vector(z)
    add_warnings(result, reader.notices)
    return result


def reconstruct(fields: ReconstructInput, context: Context) -> Steps[TextResult]:
    reader = InputReader(context, by_savae=fields.content == "free")
    if fields.content == "keep":
        _require_realizer(context)
        kept = yield from reconstruct_keeping(fields, reader)
        add_warnings(kept, reader.notices)
        return kept
    forms = (yield from reader.source(fields.text)).forms
    z, s = reader.savae.encode_text(forms)
    if fields.pos is not None:
        s = reader.syntax_of(fields.pos)
    seed, rng = reader.generator(fields.seed, forms)
    candidates = yield from context.pipeline.writer.reconstruct(z, s, fields.sample, fields.n, rng)
    result = TextResult(candidates=list(map(_candidate_json, candidates)))
    if fields.sample != "none":
        result["seed"] = seed
    add_warnings(result, reader.notices)
    return result


def interpolate(fields: InterpolateInput, context: Context) -> Steps[TextResult]:
    reader = InputReader(context)
    source = (yield from reader.source(fields.text)).forms
    goal = (yield from reader.source(fields.to, "to")).forms
    candidates = yield from context.pipeline.writer.interpolate(
        source, goal, fields.steps, fields.space
    )
    result = TextResult(candidates=list(map(_candidate_json, candidates)))
    add_warnings(result, reader.notices)
    return result


def generate(fields: GenerateInput, context: Context) -> Steps[GenerateResult]:
    keeps = _keeps_content(fields, context)
    reader = InputReader(context, by_savae=not keeps)
    ways = [name for name in fields.alternatives if getattr(fields, name) is not None]
    if len(ways) > 1:
        raise InputError(f"{' and '.join(ways)}: give only one of pos, like and transform")
    target = None
    if fields.pos is not None:
        target = reader.target(fields.pos)
    elif fields.like is not None:
        target = yield from reader.target_like(fields.like)
    if keeps:
        result = yield from rewrite(fields, target, reader)
    elif target is None or fields.spans:
        raise InputError(
            'without text, or with content "free", give the target as exactly one of pos, '
            'such as "DT NN VBD .", and like; and give no spans'
        )
    else:
        result = yield from _generate_freely(fields, target, reader)
    add_warnings(result, reader.notices)
    return result


def _keeps_content(fields: GenerateInput, context: Context) -> bool:
    """By default, a bundle without a realizer writes freely where the SAVAE can."""
    if fields.content == "free":
        return False
    if fields.text is None:
        return bool(fields.transform or fields.spans)
    is_for_savae = (fields.pos is not None or fields.like is not None) and not fields.spans
    if fields.content is None and is_for_savae and not context.pipeline.manifest.realizer:
        return False
    _require_realizer(context)
    return True


def _require_realizer(context: Context) -> None:
    if not (manifest := context.pipeline.manifest).realizer:
        raise InputError(
            f'content: "keep" needs a realizer, and {manifest.name!r} has none; '
            'send "free" with pos or like, or add one with `syntagma-train realizer`'
        )


def _generate_freely(
    fields: GenerateInput, target: list[Slot], reader: InputReader
) -> Steps[GenerateResult]:
    result = GenerateResult(candidates=[])
    source = None if fields.text is None else (yield from reader.source(fields.text))
    z = reader.savae.encode_text(source.forms)[0] if source else reader.savae.content_prior
    temperature = float(source is None) if fields.temperature is None else fields.temperature
    contents = [z.mean]
    if temperature:
        words = [*(source.forms if source else ()), *(slot.tag for slot in target)]
        result["seed"], rng = reader.generator(fields.seed, words)
        contents = [z.sample(rng, temperature) for _ in range(fields.n)]
    candidates = yield from reader.context.pipeline.writer.generate(contents, target, fields.n)
    found = [(one, one.misfits(target), _meaning(source, one, target)) for one in candidates]
    found.sort(key=lambda judged: (bool(judged[1]), not judged[2].faithful))
    judged = [judged_candidate(_candidate_json(one), target, bad, m) for one, bad, m in found]
    result["candidates"] = list(filter(is_verified, judged)) if fields.strict else judged
    if not is_verified(judged[0]):
        best, misfits, meaning = found[0]
        cause = faults(best.sentence, target, misfits, meaning)
        reader.notices.append(
            Notice("unverified", f"no candidate is verified; the best one {cause}")
        )
    return result


def _meaning(source: Sentence | None, candidate: Candidate, target: list[Slot]) -> Comparison:
    """Without a source, there is no meaning to be unfaithful to."""
    if source is None:
        return Comparison([], [])
    frame = Frame(Tree.of(candidate.sentence))
    return compare_meaning(Frame(Tree.of(source)), frame, asked_by(target, frame))


def _candidate_json(candidate: Candidate) -> TextCandidate:
    return text_candidate(candidate.text, candidate.sentence, candidate.log_prob)


def _vector(posterior: Posterior) -> list[float]:
    return [round(value, 6) for value in posterior.mean.tolist()]
