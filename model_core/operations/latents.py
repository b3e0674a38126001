"""Sentences that the writer decodes from its two latents: z, what is said, and s, how."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from model_core.bundle.pipeline import Pipeline
from model_core.english.inflection import indefinite_article
from model_core.english.meaning.frame import Frame
from model_core.english.meaning.grammar import mistakes
from model_core.english.meaning.tree import Tree
from model_core.networks.parser.architecture import PARSER
from model_core.networks.savae.architecture import SAVAE
from model_core.networks.writer.architecture import WRITER
from model_core.networks.writer.source_words import CONTENT_TAGS, Keeping
from model_core.networks.writer.spelling import Token
from model_core.networks.writer.tokens import own_tags, plain_tokens, tokens_as_typed, typed
from model_core.networks.writer.writer import Draft, Rules
from model_core.operations.candidates import Candidate, in_order_of
from model_core.runtime.search import Noise
from model_core.steps import Steps, one_by_one, together
from model_core.text.document import Sentence, Word
from model_core.text.pos_sequence import Slot, pos_distance

_BEAM, _SAMPLE_BEAM, _UNPROMPTED_BEAM = 3, 6, 16
_MARGIN = 4.0
# At temperature 1: the share of the content words that a sample of z forgets, and the noise on
# the decoder's choices.
_FORGOTTEN, _NOISE = 0.5, 0.5
# In nats: for a missed tag, and for a mistake of grammar or a content word that stands twice.
_MISFIT_COST, _FAULT_COST = 3.0, 5.0


def writer_has_latents(pipeline: Pipeline) -> bool:
    """A bundle that has a SAVAE answers with it, as it did before there were writers."""
    return WRITER in pipeline and SAVAE not in pipeline


def decode_means(
    pipeline: Pipeline, sentence: Sentence, target: Sequence[Slot] | None, n: int
) -> Steps[list[Candidate]]:
    """The search is told nothing of the text's words: it spells them from z."""
    writer = pipeline[WRITER]
    z = yield from writer.content(*tokens_as_typed(sentence.words))
    s = yield from writer.syntax(target or own_tags(sentence.words, marks=False))
    margin = _MARGIN if n == 1 else np.inf
    rules = Rules(max(_BEAM, n), real_words=False, echoes=target is None, margin=margin)
    return distinct((yield from read_back(pipeline, (yield from writer.write(z, s, rules)))))[:n]


def decode_sample(
    pipeline: Pipeline,
    words: Sequence[Word],
    target: Sequence[Slot],
    noise: Noise | None,
    loose: bool = False,
) -> Steps[list[Candidate]]:
    """Draw a z that has forgotten some content words, or with no `words` all, and decode it."""
    content = [index for index, word in enumerate(words) if word.upos in CONTENT_TAGS]
    forgotten = []
    if noise and content:
        count = max(1, noise.rng.binomial(len(content), min(1, _FORGOTTEN * noise.temperature)))
        forgotten = noise.rng.permutation(content)[:count].tolist()
    return (yield from fill_in(pipeline, words, forgotten, target, noise, loose))


def fill_in(
    pipeline: Pipeline,
    words: Sequence[Word],
    forgotten: Collection[int],
    target: Sequence[Slot],
    noise: Noise | None,
    loose: bool = False,
) -> Steps[list[Candidate]]:
    """Write to the target, with new words for the forgotten ones. The most sensible is first."""
    writer = pipeline[WRITER]
    tokens = plain_tokens(words) if words else []
    z = yield from writer.content(
        [Token("") if i in forgotten else t for i, t in enumerate(tokens)]
    )
    own = writer.source_words(words, Keeping(forgotten=forgotten)) if words else None
    if noise:
        z, noise = z.sample(noise.rng), noise._replace(temperature=_NOISE * noise.temperature)
    rules = Rules(_SAMPLE_BEAM if words else _UNPROMPTED_BEAM, own, new_names=True, noise=noise)
    drafts = yield from writer.write(z, (yield from writer.syntax(target, loose)), rules)

    def cost(draft: Draft, candidate: Candidate) -> float:
        lemmas = [word.lemma for word in candidate.sentence.words if word.upos in CONTENT_TAGS]
        misfits = pos_distance(target, candidate.sentence.words)
        repeats = len(lemmas) - len(set(lemmas))
        faults = repeats + len(list(mistakes(Frame(Tree.of(candidate.sentence)))))
        # The noise has done its work in the search. From no text, sense is all that is left to ask.
        return (
            _MISFIT_COST * misfits
            + _FAULT_COST * faults
            - (draft.score if words else draft.log_prob)
        )

    found = yield from read_back(pipeline, drafts)
    if (fitted := list(map(_with_fitted_articles, drafts, found))) != drafts:
        found = yield from read_back(pipeline, fitted)
    return distinct(in_order_of((yield from one_by_one(map(cost, fitted, found))), found))


def _with_fitted_articles(draft: Draft, read: Candidate) -> Draft:
    """The decoder chooses "a" or "an" before it knows the next word. A pinned one stays."""
    tokens, words = list(draft.tokens), read.sentence.words
    for index, (token, slot) in enumerate(zip(draft.tokens, draft.slots, strict=True)):
        if token.form in ("a", "an", "A", "An") and words[index].upos == "DET" and not slot.word:
            if after := next((w for w in words[index + 1 :] if w.upos != "PUNCT"), None):
                form = token.form[0] + indefinite_article(after.form)[1:]
                tokens[index] = token._replace(form=form)
    return draft._replace(tokens=tokens)


def decode_samples(
    pipeline: Pipeline,
    sources: Iterable[tuple[Sequence[Word], Sequence[Slot]]],
    noise: Noise,
    loose: bool = False,
) -> Steps[list[Candidate]]:
    """One new sentence for each source and target, as far as its search has one."""
    # A generator for each, so that no sample depends on how far the others have come.
    searches = (
        decode_sample(pipeline, words, target, noise._replace(rng=noise.rng.spawn(1)[0]), loose)
        for words, target in sources
    )
    chosen: dict[str, Candidate] = {}
    for found in (yield from together(searches)):
        new = next((candidate for candidate in found if candidate.text not in chosen), found[0])
        chosen[new.text] = new
    return sorted(chosen.values(), key=lambda candidate: -candidate.log_prob)


def read_back(pipeline: Pipeline, drafts: Sequence[Draft]) -> Steps[list[Candidate]]:
    """Join each draft's words as the decoder spaced them, and parse them."""
    found = []
    for draft in drafts:
        text, words = "", []
        for form, spaced in typed(draft.tokens, draft.opens_lower):
            text += " " * spaced + form
            words.append(Word(form, start=len(text) - len(form), end=len(text)))
        found.append(Candidate(text, Sentence(words), draft.log_prob))
    yield pipeline[PARSER].work([candidate.sentence for candidate in found])
    return found


def distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    by_text: dict[str, Candidate] = {}
    for candidate in candidates:
        by_text.setdefault(candidate.text, candidate)
    return list(by_text.values())
