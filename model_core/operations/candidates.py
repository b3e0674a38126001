"""Written sentences as the parser reads them back, and why one is not verified."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from model_core.bundle.pipeline import Pipeline
from model_core.english.meaning.comparison import Comparison
from model_core.errors import quoted
from model_core.networks.parser.architecture import PARSER
from model_core.networks.savae.architecture import SAVAE
from model_core.networks.savae.savae import Decoded
from model_core.operations.results import DIGITS, TextCandidate
from model_core.operations.rewrite import Rewrite
from model_core.steps import Steps, Value
from model_core.text.document import Notice, Sentence, Word, fine_tag
from model_core.text.pos_sequence import Slot


class Candidate(NamedTuple):
    """A decoded sentence. `sentence` holds the tokens as the parser reads them."""

    text: str
    sentence: Sentence
    log_prob: float

    def misfits(self, target: Sequence[Slot]) -> list[int]:
        """The positions, from 0, whose word does not bear the target's tag."""
        return [i for i, word in enumerate(self.sentence.words) if not target[i].matches(word)]


def reading_back(pipeline: Pipeline, found: Sequence[Decoded]) -> Steps[list[Candidate]]:
    """Parse the SAVAE's sentences, and join their words."""
    sentences = [Sentence([Word(token) for token in decoded.tokens]) for decoded in found]
    yield pipeline[PARSER].work(sentences)
    texts = (pipeline[SAVAE].join(decoded.tokens) for decoded in found)
    return list(map(Candidate, texts, sentences, (decoded.log_prob for decoded in found)))


def in_order_of(costs: Iterable[float], items: Iterable[Value]) -> list[Value]:
    """The cheapest first. Unlike a key for `sorted`, costs can be computed with pauses."""
    return [item for _, item in sorted(zip(costs, items, strict=True), key=lambda pair: pair[0])]


def as_candidate(rewrite: Rewrite) -> Candidate:
    return Candidate(rewrite.typed.text, Sentence(rewrite.placed_words), rewrite.log_prob)


def text_candidate(text: str, sentence: Sentence, log_prob: float) -> TextCandidate:
    tags = [fine_tag(word) for word in sentence.words]
    return {
        "text": text,
        "tokens": sentence.forms,
        "pos": tags,
        "log_prob": round(log_prob, DIGITS),
    }


def faults(
    sentence: Sentence, target: Sequence[Slot], misfits: Sequence[int], meaning: Comparison
) -> str:
    """Completes "the best one …"."""
    causes = [
        f"has {sentence.forms[i][:40]!r} as {fine_tag(sentence.words[i])} "
        f"where the target has {target[i].tag}"
        for i in misfits[:1]
    ]
    return " and ".join(filter(None, [*causes, meaning.described]))


def unverified(best: Rewrite) -> Notice:
    """The warning that says why even the best candidate is not verified."""
    meaning, (verdict, _, reason) = best.comparison, best.judgement
    cause = f"the best one {faults(best.sentence, best.target, best.misfits, meaning)}"
    is_one_sided = verdict != "paraphrase" and bool(meaning.added) != bool(meaning.dropped)
    if best.judged and verdict != "same" and not is_one_sided:
        cause = f"the best one {reason or 'is a paraphrase, in other words'}"
    elif best.pattern and best.distance:
        cause = f"the best one is {best.distance} tags from the target"
    elif meaning.dropped and not meaning.added:
        cause = f"the target has no place for {quoted(meaning.dropped)}"
    elif meaning.added and not meaning.dropped:
        cause = f"the target has places that the text cannot fill, taken by {quoted(meaning.added)}"
    return Notice("unverified", f"no candidate is verified; {cause}")
