"""`/syntax`, `/reconstruct`, `/interpolate` and `/generate` for one input."""

import zlib
from collections.abc import Sequence

import numpy as np

from model_core.errors import InputError
from model_core.savae.savae import Posterior
from model_core.savae.vocabulary import fine_tag
from model_core.savae.writer import Candidate
from model_core.segmenter.tokenizer import count_chunks
from model_core.text.document import Notice, Sentence
from model_core.text.meaning import Comparison, compare_meaning
from model_core.text.normalize import normalize
from model_core.text.pos_sequence import Slot, read_pos
from model_core.text.tagset import PENN, UNIVERSAL
from service.context import Context, add_warnings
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


class _Reader:
    """Reads one input's sentences and targets, and collects the warnings about them."""

    def __init__(self, context: Context) -> None:
        self.context, self.savae = context, context.pipeline.savae
        self.limits = context.settings.limits
        self.notices: list[Notice] = []

    def sentence(self, text: str | None, field: str) -> Sentence:
        """Parse the whole text as one sentence."""
        limit, pipeline = self.limits.sequence_length, self.context.pipeline
        chunks = count_chunks(text or "")
        if text is None or not chunks:
            raise InputError(
                f"{field} is {'missing' if text is None else 'empty'}; give a sentence"
            )
        too_long = InputError(f"{field} has more than {limit} words; send one short sentence")
        if chunks > limit:
            raise too_long
        document = pipeline.segmenter.segment(text, False, self.limits)
        if len(document.sentences) > 1 or len(document.sentences[0].words) > limit:
            raise too_long
        pipeline.parser.parse(document.sentences)
        self.notices += document.warnings
        self._note_length(len(document.sentences[0].words), field)
        return document.sentences[0]

    def source(self, text: str | None, field: str = "text") -> Sentence:
        """A sentence whose content matters."""
        sentence, vocabulary = self.sentence(text, field), self.savae.vocabulary
        unknown = [f for f in sentence.forms if vocabulary.word_id(f) < vocabulary.first_word_id]
        if unknown:
            message = f"the model cannot write these words of {field}: {_quoted(unknown)}"
            self.notices.append(Notice("unknown_words", message))
        return sentence

    def target(self, pos: str | Sequence[str]) -> list[Slot]:
        vocabulary = self.savae.vocabulary
        tags = {tag for word_class in vocabulary.classes for tag in word_class} | UNIVERSAL.keys()
        if self.context.pipeline.manifest.language == "en":
            tags |= PENN.keys()
        target = read_pos(pos, tags, self.limits.sequence_length)
        self._note_length(len(target), "pos")
        return target

    def syntax_of(self, pos: str | Sequence[str]) -> Posterior:
        return self.savae.encode_tags(self.savae.lexicon.resolve(self.target(pos), 1)[0].tags)

    def generator(self, seed: int | None, words: Sequence[str]) -> tuple[int, np.random.Generator]:
        """Inputs that share a seed get noise of their own, whatever their place in `inputs`."""
        seed = self.context.seed if seed is None else seed
        content = zlib.crc32(" ".join(map(normalize, words)).encode())
        return seed, np.random.default_rng([seed, content])

    def _note_length(self, length: int, field: str) -> None:
        longest = self.savae.vocabulary.longest_sentence
        if length > longest:
            message = f"{field} has {length} words, and the model learned from {longest} at most"
            self.notices.append(Notice("long_sentence", message))


def syntax(fields: SyntaxInput, context: Context) -> SyntaxResult:
    reader, result = _Reader(context), SyntaxResult(candidates=[])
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
    reader = _Reader(context)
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
    reader = _Reader(context)
    source, goal = reader.source(fields.text).forms, reader.source(fields.to, "to").forms
    candidates = context.pipeline.writer.interpolate(source, goal, fields.steps, fields.space)
    result = TextResult(candidates=list(map(_candidate_json, candidates)))
    add_warnings(result, reader.notices)
    return result


def generate(fields: GenerateInput, context: Context) -> GenerateResult:
    _require_free_content(fields.content, context)
    reader, result = _Reader(context), GenerateResult(candidates=[])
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


def _generation_target(fields: GenerateInput, reader: _Reader) -> list[Slot]:
    if (fields.pos is None) == (fields.like is None):
        raise InputError('give the target as exactly one of pos, such as "DT NN VBD .", and like')
    if fields.pos is not None:
        return reader.target(fields.pos)
    # One tag covers ".", "?" and "!", so the example's own marks stay; as do words for which
    # the model has no other.
    return [
        Slot(
            tag, word.form if word.upos == "PUNCT" or not reader.savae.lexicon.fills(tag) else None
        )
        for word in reader.sentence(fields.like, "like").words
        for tag in [fine_tag(word)]
    ]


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
    causes += [f"drops {_quoted(best['dropped'])}"] if best["dropped"] else []
    causes += [f"adds {_quoted(best['added'])}"] if best["added"] else []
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


def _quoted(words: Sequence[str]) -> str:
    return ", ".join(repr(word[:40]) for word in dict.fromkeys(words))
