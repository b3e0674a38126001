"""The writer's rewrites of one sentence: searched, typed and parsed, but not yet judged."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from model_core.bundle.pipeline import Pipeline
from model_core.english.meaning.clauses import final_mark
from model_core.english.meaning.differences import is_anchor
from model_core.english.meaning.interpretation import Asked
from model_core.english.meaning.tree import Tree
from model_core.english.transforms.origins import origins
from model_core.english.transforms.source import Source
from model_core.english.transforms.style import in_source_style
from model_core.english.transforms.surface import Typed, type_words
from model_core.networks.parser.architecture import PARSER
from model_core.networks.writer.architecture import WRITER
from model_core.networks.writer.source_words import Keeping
from model_core.networks.writer.tokens import typed
from model_core.networks.writer.writer import Draft, Rules
from model_core.operations.candidates import in_order_of
from model_core.operations.judging import Examiner
from model_core.operations.rewrite import Rewrite
from model_core.operations.rewriter import Rewriter
from model_core.runtime.search import Noise
from model_core.steps import Steps, together
from model_core.text.document import BLANK, Sentence, Word, fine_tag
from model_core.text.pos_sequence import ANY_RUN, Slot

_BEAM, _OPENING_BEAM = 6, 3
# In nats, for each better draft with the same opening.
_LATER_COST = 1.5
# In nats. A draft this far below the best is not waited for.
_MARGIN = 5.0
# What a missed tag costs, in nats.
_MISFIT_COST = 1.5
# Drafts beyond those asked for, since the judge will refuse some.
SPARE = 4
_NAME_TAGS = ("NNP", "NNPS", "PROPN")
LOOSELY = Asked(wording=True)


class Drafter:
    """`n` is how many rewrites the request wants. Each method returns more, the best first."""

    def __init__(
        self,
        pipeline: Pipeline,
        source: Source,
        rewriter: Rewriter,
        examiner: Examiner,
        longest: int,
    ) -> None:
        self._pipeline, self._writer, self._source = pipeline, pipeline[WRITER], source
        self._rewriter, self._examiner, self._tree = rewriter, examiner, rewriter.frame.tree
        anchors = {index for index, node in enumerate(self._tree.nodes) if is_anchor(node)}
        self._keeping = Keeping(anchors | source.locked, source.joined)
        own = self._writer.source_words(source.sentence.words, self._keeping)
        self._rules = Rules(_BEAM, own, margin=_MARGIN, longest=longest)

    def to_target(
        self,
        target: Sequence[Slot],
        n: int,
        noise: Noise | None,
        asked: Asked | None = None,
        loose: bool = False,
    ) -> Steps[list[Rewrite]]:
        rules = self._rules._replace(width=_BEAM + n - 1, noise=noise, margin=_MARGIN + n - 1)
        z = (yield from self._examiner.source()).z
        s = yield from self._writer.syntax(target, loose)
        drafts = yield from self._writer.write(z, s, rules)
        drafts = [draft for draft in drafts if not self._invents_name(draft)] or drafts
        drafts = [draft for draft in drafts if draft.score >= drafts[0].score - rules.margin]
        found = yield from together(self._finished(draft, asked) for draft in drafts)
        costs = [
            _MISFIT_COST * len(r.misfits) - d.score for r, d in zip(found, drafts, strict=True)
        ]
        return in_order_of(costs, found)

    def unguided(self, n: int, noise: Noise | None = None) -> Steps[list[Rewrite]]:
        """Other structures that the writer likes: the best of each opening first.

        One wide beam would fill with small changes to the text, so each opening has its own.
        """
        words, z = self._source.sentence.words, (yield from self._examiner.source()).z
        own = self._writer.source_words(words, self._keeping._replace(insistent=True))
        rules = self._rules._replace(source=own, width=_OPENING_BEAM, varied=True)
        searches = [rules._replace(width=2 * _BEAM, margin=2 * _MARGIN, opening=0)]
        searches += [rules._replace(opening=rank) for rank in range(1, n + SPARE)]
        if noise:
            generators = zip(searches, noise.rng.spawn(len(searches)), strict=True)
            searches = [one._replace(noise=noise._replace(rng=rng)) for one, rng in generators]
        beams = yield from together(
            self._writer.write(z, self._writer.no_syntax, one) for one in searches
        )
        ranked = sorted(
            (
                (_LATER_COST * min(place, 2) - d.score, d)
                for b in beams
                for place, d in enumerate(b)
            ),
            key=lambda pair: pair[0],
        )
        drafts = [draft for _, draft in ranked[: 4 * n + SPARE]]
        drafts = drafts if final_mark(self._tree) else list(map(_without_final_mark, drafts))
        found = yield from together(self._finished(draft, LOOSELY) for draft in drafts)
        return [r for r in distinct(found) if differ(r.sentence, self._source.sentence)]

    def _invents_name(self, draft: Draft) -> bool:
        """The lexicon has no names, but an adjective such as "French" can pose as one."""
        own = {node.plain for node in self._tree.nodes}
        return any(
            slot.tag in _NAME_TAGS and not slot.word and form.istitle() and form.lower() not in own
            for (form, _), slot in zip(draft.tokens, draft.slots, strict=True)
        )

    def _finished(self, draft: Draft, asked: Asked | None) -> Steps[Rewrite]:
        source, parser = self._source, self._pipeline[PARSER]
        opens_lower = source.sentence.forms[source.first_word].islower()
        sentence = Sentence([Word(token.form) for token in typed(draft.tokens, opens_lower)])
        yield parser.work([sentence])
        slots = [Slot(BLANK) if slot.tag == ANY_RUN else slot for slot in draft.slots]
        text = self._typed(draft, slots, sentence)
        if (forms := [word.form for word in text.words]) != sentence.forms:
            sentence = Sentence(list(map(Word, forms)))
            yield parser.work([sentence])
        return replace(
            self._rewriter.compared(text, sentence, slots, asked), log_prob=draft.log_prob
        )

    def _typed(self, draft: Draft, slots: Sequence[Slot], sentence: Sentence) -> Typed:
        nodes, own = Tree.of(sentence).nodes, self._tree.nodes
        found = origins(sentence.forms, self._source)
        for node, token, slot, origin in zip(nodes, draft.tokens, slots, found, strict=True):
            # A pinned word is as it was given, and not as the text's first word was typed.
            is_given = slot.word and origin not in self._source.locked
            node.origin = None if is_given and origin == self._source.first_word else origin
            node.form = token.form if origin is None or slot.word else own[origin].form
        pinned = frozenset(index for index, slot in enumerate(slots) if slot.word)
        return type_words(in_source_style(nodes, slots, self._tree), self._source, pinned)


def distinct(rewrites: Iterable[Rewrite], known: Iterable[Rewrite] = ()) -> list[Rewrite]:
    seen, found = {rewrite.typed.text for rewrite in known}, []
    for rewrite in rewrites:
        if rewrite.typed.text not in seen:
            seen.add(rewrite.typed.text)
            found.append(rewrite)
    return found


def differ(one: Sentence, other: Sentence) -> bool:
    """In structure: by more than a mark, a single tag or a word put for another."""
    ours, theirs = ([w for w in s.words if w.upos != "PUNCT"] for s in (one, other))
    if _differ_twice([Slot(fine_tag(word)) for word in ours], theirs):
        return True
    first, second = ([word.form.lower() for word in words] for words in (ours, theirs))
    return first != second and sorted(first) == sorted(second)


def _differ_twice(target: Sequence[Slot], words: Sequence[Word]) -> bool:
    """`pos_distance` > 1, in linear time: over one place lies between an equal start and end."""
    start = sum(takewhile(bool, map(Slot.matches, target, words)))
    end = sum(takewhile(bool, map(Slot.matches, target[start:][::-1], words[start:][::-1])))
    return max(len(target), len(words)) - start - end > 1


def _without_final_mark(draft: Draft) -> Draft:
    if len(draft.tokens) < 2 or draft.tokens[-1].form.strip(".?!"):
        return draft
    return draft._replace(tokens=draft.tokens[:-1], slots=draft.slots[:-1])
