"""`/syntax`, `/reconstruct`, `/interpolate` and `/generate` for one input."""

from model_core.errors import InputError
from model_core.savae.savae import Posterior
from model_core.savae.vocabulary import fine_tag
from model_core.savae.writer import Candidate
from model_core.text.document import Notice, Sentence
from model_core.text.meaning import Comparison, compare_meaning
from model_core.text.pos_sequence import Slot
from service.context import Context, add_warnings
from service.reading import InputReader, quoted
from service.replies import (
    GeneratedCandidate,
    GenerateResult,
    SyntaxResult,
    TextCandidate,
    TextResult,
)
from service.requests import GenerateInput, InterpolateInput, ReconstructInput, SyntaxInput

_TAG_BEAM = 10
_DIGITS = 4


def syntax(fields: SyntaxInput, context: Context) -> SyntaxResult:
    reader, result = InputReader(context), SyntaxResult(candidates=[])
    if (fields.text is None) == (fields.pos is None):
        raise InputError("give exactly one of text and pos")
    if fields.pos is not None:
        z, s = None, reader.syntax_of(fields.pos)
    else:
        sentence = reader.sentence(fields.text, "text")
        z, s = reader.savae.encode_text(sentence.forms)
        result["tokens"], result["pos"] = sentence.forms, _tags(sentence)
    for tags, log_prob in reader.savae.decode_tags(s.mean, _TAG_BEAM)[: fields.k]:
        result["candidates"].append({"pos": tags, "log_prob": round(log_prob, _DIGITS)})
    if fields.latent:
        result["s"] = _vector(s)
        if z is not None:
            result["z"] = _vector(z)
    add_warnings(result, reader.notices)
    return result


def reconstruct(fields: ReconstructInput, context: Context) -> TextResult:
    _require_free_content(fields.content, context)
    reader = InputReader(context)
    forms = reader.source(fields.text).forms
    z, s = reader.savae.encode_text(forms)
    if fields.pos is not None:
        s = reader.syntax_of(fields.pos)
    seed, rng = reader.generator(fields.seed, forms)
    candidates = context.pipeline.writer.reconstruct(z, s, fields.sample, fields.n, rng)
    result = TextResult(candidates=list(map(_candidate_json, candidates)))
    if fields.sample != "none":
        result["seed"] = seed
    add_warnings(result, reader.notices)
    return result


def interpolate(fields: InterpolateInput, context: Context) -> TextResult:
    reader = InputReader(context)
    source, goal = reader.source(fields.text).forms, reader.source(fields.to, "to").forms
    candidates = context.pipeline.writer.interpolate(source, goal, fields.steps, fields.space)
    result = TextResult(candidates=list(map(_candidate_json, candidates)))
    add_warnings(result, reader.notices)
    return result


def generate(fields: GenerateInput, context: Context) -> GenerateResult:
    _require_free_content(fields.content, context)
    reader, result = InputReader(context), GenerateResult(candidates=[])
    target = _generation_target(fields, reader)
    source = None if fields.text is None else reader.source(fields.text)
    z = reader.savae.encode_text(source.forms)[0] if source else reader.savae.content_prior
    temperature = float(source is None) if fields.temperature is None else fields.temperature
    contents = [z.mean]
    if temperature:
        words = [*(source.forms if source else ()), *(slot.tag for slot in target)]
        result["seed"], rng = reader.generator(fields.seed, words)
        contents = [z.sample(rng, temperature) for _ in range(fields.n)]
    candidates = context.pipeline.writer.generate(contents, target, fields.n)
    judged = [_judged(candidate, target, source) for candidate in candidates]
    judged.sort(key=lambda reply: (not reply["pos_match"], not reply["faithful"]))
    verified = [reply for reply in judged if reply["pos_match"] and reply["faithful"]]
    result["candidates"] = verified if fields.strict else judged
    if not verified:
        reader.notices.append(Notice("unverified", _why_unverified(judged[0], candidates, target)))
    add_warnings(result, reader.notices)
    return result


def _generation_target(fields: GenerateInput, reader: InputReader) -> list[Slot]:
    if (fields.pos is None) == (fields.like is None):
        raise InputError('give the target as exactly one of pos, such as "DT NN VBD .", and like')
    if fields.pos is not None:
        return reader.target(fields.pos)
    return reader.target_like(fields.like)


def _judged(
    candidate: Candidate, target: list[Slot], source: Sentence | None
) -> GeneratedCandidate:
    """Without a source, there is no meaning to be unfaithful to."""
    meaning = compare_meaning(source, candidate.sentence) if source else Comparison([], [], True)
    return {
        **_candidate_json(candidate),
        "target_pos": [slot.tag for slot in target],
        "pos_match": not candidate.misfits(target),
        "faithful": meaning.faithful,
        "added": meaning.added,
        "dropped": meaning.dropped,
    }


def _why_unverified(
    best: GeneratedCandidate, candidates: list[Candidate], target: list[Slot]
) -> str:
    candidate = next(candidate for candidate in candidates if candidate.text == best["text"])
    causes = [
        f"has {best['tokens'][i]!r} as {best['pos'][i]} where the target has {target[i].tag}"
        for i in candidate.misfits(target)[:1]
    ]
    causes += [f"drops {quoted(best['dropped'])}"] if best["dropped"] else []
    causes += [f"adds {quoted(best['added'])}"] if best["added"] else []
    cause = " and ".join(causes) or "relates its words otherwise than the text does"
    return f"no candidate is verified; the best one {cause}"


def _require_free_content(content: str, context: Context) -> None:
    if content != "free":
        name = context.pipeline.manifest.name
        raise InputError(f'content: "keep" needs a realizer, and {name!r} has none; send "free"')


def _candidate_json(candidate: Candidate) -> TextCandidate:
    return {
        "text": candidate.text,
        "tokens": candidate.sentence.forms,
        "pos": _tags(candidate.sentence),
        "log_prob": round(candidate.log_prob, _DIGITS),
    }


def _tags(sentence: Sentence) -> list[str]:
    return [fine_tag(word) for word in sentence.words]


def _vector(posterior: Posterior) -> list[float]:
    return [round(value, 6) for value in posterior.mean.tolist()]
