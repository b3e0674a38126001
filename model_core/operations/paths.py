"""The writer's path from one sentence to another.

Its latents have a vector for each piece and tag, so two sentences have no straight line between
them. A point on the path takes its share of the words from each instead.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from model_core.bundle.pipeline import Pipeline
from model_core.english.inflection import known_forms
from model_core.english.meaning.frame import Frame
from model_core.english.meaning.grammar import mistakes
from model_core.english.meaning.tree import Tree
from model_core.english.transforms.source import Source
from model_core.networks.writer.architecture import WRITER
from model_core.networks.writer.source_words import CONTENT_TAGS
from model_core.networks.writer.tokens import own_tags, plain_tokens, tokens_as_typed
from model_core.operations.candidates import Candidate, as_candidate, in_order_of
from model_core.operations.latents import fill_in
from model_core.operations.paraphraser import Paraphraser
from model_core.steps import Steps, one_by_one, together
from model_core.text.document import Word, fine_tag
from model_core.text.pos_sequence import Slot, pos_distance

Space = Literal["content", "syntax", "both"]
# Choices of words that are tried for each point, of which the most fluent is kept.
_MIXTURES = 3


def path(
    pipeline: Pipeline, ends: tuple[Source, Source], space: Space, steps: int, longest: int
) -> Steps[list[Candidate]]:
    start, goal = yield from together(_itself(pipeline, end) for end in ends)
    first, last = (end.sentence.words for end in ends)
    if space == "syntax":
        return (
            yield from _restructured(Paraphraser(pipeline, ends[0], longest), start, last, steps)
        )
    shares = np.linspace(0, 1, steps)[1:-1].tolist()
    if space == "content":
        near = Paraphraser(pipeline, ends[1], longest).near_target(
            own_tags(first), as_guide(first), 1
        )
        goal = as_candidate((yield from near)[0])
        last = goal.sentence.words
    mixtures = (
        _mixed(pipeline, first, last, share)
        if share <= 0.5
        else _mixed(pipeline, last, first, 1 - share)
        for share in shares
    )
    points = [start]
    for found in (yield from together(mixtures)):
        seen = {candidate.text for candidate in (*points, goal)}
        points.append(next((one for one in found if one.text not in seen), found[0]))
    return [*points, goal]


def as_guide(example: Sequence[Word]) -> list[Slot]:
    """An example's tags with its words, of which the writer sees only the small ones."""
    return [Slot(fine_tag(word), word.form) for word in example]


def _itself(pipeline: Pipeline, source: Source) -> Steps[Candidate]:
    """The sentence, with its log-probability given its own latents."""
    writer, words = pipeline[WRITER], source.sentence.words
    tokens, _ = tokens_as_typed(words)
    z, s = (yield from writer.content(tokens)), (yield from writer.syntax(own_tags(words)))
    log_probs = yield from writer.log_probs(z, s, tokens)
    return Candidate(source.typed, source.sentence, float(log_probs.sum()))


def _restructured(
    paraphraser: Paraphraser, start: Candidate, goal: Sequence[Word], steps: int
) -> Steps[list[Candidate]]:
    """The same content in structures that come ever nearer to the goal's."""
    target = own_tags(goal)
    found = yield from paraphraser.near_target(target, as_guide(goal), steps)
    found += yield from paraphraser.variants(steps)
    nearest = min(
        found,
        key=lambda rewrite: (not rewrite.is_accepted, rewrite.distance if rewrite.pattern else 999),
    )
    others = {r.typed.text: as_candidate(r) for r in found if r.is_accepted and r is not nearest}
    others = {
        text: one for text, one in others.items() if text not in (start.text, nearest.typed.text)
    }
    apart = yield from one_by_one(pos_distance(target, c.sentence.words) for c in others.values())
    between = in_order_of(apart, others.values())
    points = [start, *reversed(between[: steps - 2]), as_candidate(nearest)]
    return [points[round(place)] for place in np.linspace(0, len(points) - 1, steps).tolist()]


def _mixed(
    pipeline: Pipeline, frame: Sequence[Word], other: Sequence[Word], share: float
) -> Steps[list[Candidate]]:
    """The frame's tags, with that share of its content from the other. The most fluent is first."""
    rng, searches = np.random.default_rng(round(1000 * share)), []
    content = [index for index, word in enumerate(frame) if word.upos in CONTENT_TAGS]
    for _ in range(_MIXTURES):
        words, forgotten = list(frame), []
        spare = [other[i] for i in rng.permutation(len(other)) if other[i].upos in CONTENT_TAGS]
        order, count = rng.permutation(content).tolist(), max(1, round(share * len(content)))
        for index in order[:count]:
            if not _take(words, index, spare):
                forgotten.append(index)
        # The decoder chooses one more word itself, which lets it make sense of the others.
        forgotten += order[count : count + (share > 0.3 and not forgotten)]
        searches.append(fill_in(pipeline, words, forgotten, own_tags(frame), None))
    found = [one for best in (yield from together(searches)) for one in best[:2]]
    writer = pipeline[WRITER]
    scores = yield from together(writer.fluency(plain_tokens(one.sentence.words)) for one in found)
    costs = yield from one_by_one(
        len(list(mistakes(Frame(Tree.of(one.sentence))))) - score.log_probs.mean()
        for one, score in zip(found, scores, strict=True)
    )
    return in_order_of(costs, found)


def _take(words: list[Word], index: int, spare: list[Word]) -> bool:
    """Put a spare word of the same class in that place, in the place's form."""
    own = words[index]
    word = next((w for w in spare if w.upos == own.upos and w.lemma != own.lemma), None)
    if word:
        spare.remove(word)
        forms = (form for form, tag in known_forms(word.lemma, word.upos) if tag == own.xpos)
        plain = word.form if word.upos == "PROPN" else word.form.lower()
        words[index] = replace(own, form=next(forms, plain), lemma=word.lemma)
    return bool(word)
