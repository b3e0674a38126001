"""Candidates with their verdicts as JSON, and why one is not verified."""

from collections.abc import Sequence

from model_core.meaning.comparison import Comparison
from model_core.operations.reading import quoted
from model_core.operations.replies import GeneratedCandidate, TextCandidate
from model_core.savae.vocabulary import fine_tag
from model_core.text.document import Sentence
from model_core.text.pos_sequence import Slot

DIGITS = 4


def text_candidate(text: str, sentence: Sentence, log_prob: float) -> TextCandidate:
    tags = [fine_tag(word) for word in sentence.words]
    return {
        "text": text,
        "tokens": sentence.forms,
        "pos": tags,
        "log_prob": round(log_prob, DIGITS),
    }


def judged_candidate(
    written: TextCandidate, target: Sequence[Slot], misfits: Sequence[int], meaning: Comparison
) -> GeneratedCandidate:
    return {
        "text": written["text"],
        "tokens": written["tokens"],
        "pos": written["pos"],
        "log_prob": written["log_prob"],
        "target_pos": [slot.tag for slot in target],
        "pos_match": not misfits,
        "faithful": meaning.faithful,
        "added": meaning.added,
        "dropped": meaning.dropped,
    }


def is_verified(candidate: GeneratedCandidate) -> bool:
    return candidate["pos_match"] and candidate["faithful"]


def faults(
    sentence: Sentence, target: Sequence[Slot], misfits: Sequence[int], meaning: Comparison
) -> str:
    """Completes "the best one …"."""
    causes = [
        f"has {sentence.forms[i][:40]!r} as {fine_tag(sentence.words[i])} "
        f"where the target has {target[i].tag}"
        for i in misfits[:1]
    ]
    causes += [f"drops {quoted(meaning.dropped)}"] if meaning.dropped else []
    causes += [f"adds {quoted(meaning.added)}"] if meaning.added else []
    return " and ".join([*causes, *filter(None, [meaning.fault])])
