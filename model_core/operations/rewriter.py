"""Finished rewrites of one sentence, each parsed again and compared with its source."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from model_core.bundle.pipeline import Pipeline
from model_core.english.frozen_words import FINITE_TAGS
from model_core.english.meaning.comparison import Comparison, compare_meaning
from model_core.english.meaning.frame import Frame
from model_core.english.meaning.interpretation import Asked
from model_core.english.meaning.tree import Node, Tree
from model_core.english.transforms.requests import reworded_requests
from model_core.english.transforms.source import Source, Span
from model_core.english.transforms.style import in_source_style
from model_core.english.transforms.surface import Typed, moved_span, type_words
from model_core.english.transforms.variants import variants
from model_core.errors import InputError
from model_core.networks.parser.architecture import PARSER
from model_core.networks.realizer.architecture import REALIZER
from model_core.networks.realizer.realizer import (
    COMPLETE,
    FLUENT,
    Priorities,
    Realization,
    Spans,
)
from model_core.networks.writer.architecture import WRITER
from model_core.networks.writer.tokens import own_tags, plain_tokens
from model_core.operations.rewrite import Rewrite
from model_core.runtime.search import Noise
from model_core.steps import Steps, one_by_one, together
from model_core.text.document import BLANK, Sentence, Word
from model_core.text.pos_sequence import Slot

_BEAM = 8
# In nats. A sentence far below the best that the parser accepts has most likely fooled it.
_MARGIN = 8.0
# What a word that misses its tag costs among the unverified, in nats.
_MISFIT_COST = 3.0
_SECOND_CHOICE = 1000.0
_MOST_VARIANTS = 12
# A variant from a proposed structure must be this likely, in nats, since no rule vouches for it.
_LEAST_LOG_PROB = -2.5


def asked_by(target: Sequence[Slot], frame: Frame) -> Asked:
    """A Penn tag on a finite verb asks for its tense, and a pinned "not" or mark for itself."""
    operators = [clause.operator for clause in frame.clauses if clause.is_finite]
    slots = [target[operator.origin or 0] for operator in operators]
    pinned = [Node(slot.word, "", "", slot.tag) for slot in target if slot.word]
    return Asked(
        tense=all(slot.tag in FINITE_TAGS or slot.word for slot in slots),
        mood=True,
        mark=any(not word.plain.strip(".?!") for word in pinned),
        polarity=any(word.is_not for word in pinned) and any(c.negation for c in frame.clauses),
        wording=True,
    )


class Rewriter:
    """Rewrites one sentence in its own words, by the realizer and by the rules of grammar."""

    def __init__(self, pipeline: Pipeline, source: Source) -> None:
        self._pipeline, self._parser, self._source = pipeline, pipeline[PARSER], source
        self._tree = Tree.of(source.sentence)
        self.frame = Frame(self._tree)
        self._content = Frame(self._tree, source.locked) if source.locked else self.frame

    def to_target(
        self,
        target: Sequence[Slot],
        n: int,
        noise: Noise | None = None,
        asked: Asked | None = None,
        insists: bool = True,
    ) -> Steps[list[Rewrite]]:
        """Return up to `n` sentences of that shape: the verified, the faithful, then the rest.

        If it `insists`, a second search tries to keep every word where the first could not.
        """
        ranked = yield from self._ranked(target, n, noise, asked, FLUENT)
        has_room = sum(item.bears_meaning for item in self.frame.items) <= len(target)
        if insists and has_room and not any(rewrite.comparison.faithful for _, rewrite in ranked):
            # A sentence that keeps every word and misses a tag is of more use than the reverse.
            others = yield from self._ranked(target, n, noise, asked, COMPLETE)
            whole = [(cost, r) for cost, r in others if r.comparison.keeps_words]
            known = {rewrite.typed.text for _, rewrite in ranked}
            # Their larger bonuses are no reason to come before a fluent one that is as whole.
            ranked += [(cost + _SECOND_CHOICE, r) for cost, r in whole if r.typed.text not in known]

        def order(pair: tuple[float, Rewrite]) -> tuple[bool, bool, bool, float]:
            cost, meaning = pair[0], pair[1].comparison
            return not pair[1].is_verified, not meaning.faithful, not meaning.keeps_words, cost

        return [rewrite for _, rewrite in sorted(ranked, key=order)[:n]]

    def _ranked(
        self,
        target: Sequence[Slot],
        n: int,
        noise: Noise | None,
        asked: Asked | None,
        priorities: Priorities,
    ) -> Steps[list[tuple[float, Rewrite]]]:
        """Search, and check the results until `n` are verified. Each comes with its cost."""
        spans, width = Spans(self._source.locked, self._source.joined), _BEAM + n - 1
        found = yield from self._pipeline[REALIZER].write(
            self._content, target, width, spans, noise, priorities
        )
        pinned = frozenset(index for index, slot in enumerate(target) if slot.word)
        drafts: dict[str, tuple[Typed, Realization]] = {}
        for realization in found:
            words = in_source_style(realization.words, target, self._tree)
            typed = type_words(words, self._source, pinned)
            drafts.setdefault(typed.text, (typed, realization))
            yield None
        ranked: list[tuple[float, Rewrite]] = []
        waiting = iter(drafts.values())
        # Mostly the first are right, and the others need no parsing.
        for batch in (list(islice(waiting, n)), list(waiting)):
            if sum(rewrite.is_verified for _, rewrite in ranked) == n:
                break
            batch = [d for d in batch if d[1].score > found[0].score - _MARGIN or not ranked]
            sentences = yield from self._parsed([typed for typed, _ in batch])
            for (typed, realization), sentence in zip(batch, sentences, strict=True):
                rewrite = self.compared(typed, sentence, target, asked)
                cost = _MISFIT_COST * len(rewrite.misfits) - realization.score
                ranked.append((cost, replace(rewrite, log_prob=realization.log_prob).measured()))
                yield None
        return ranked

    def variants(
        self, n: int, proposing: Steps[list[list[Slot]]] | None = None
    ) -> Steps[list[Rewrite]]:
        """Return other structures: from the tree, and while too few are verified, the proposed."""
        found: dict[str, Rewrite] = {}

        def is_enough_with(rewrite: Rewrite) -> bool:
            if not self._is_source(rewrite.typed) and None not in rewrite.spans:
                found.setdefault(rewrite.typed.text, rewrite)
            return sum(one.is_verified for one in found.values()) >= n

        for tree in islice(variants(self._tree), _MOST_VARIANTS):
            typed = type_words(tree.nodes, self._source)
            (sentence,), target = (yield from self._parsed([typed])), self._target_of(typed)
            if is_enough_with(self.compared(typed, sentence, target, Asked())):
                break
            yield None
        else:
            for target in (yield from proposing) if proposing else ():
                (rewrite,) = yield from self.to_target(target, 1, asked=Asked())
                if rewrite.is_verified and not self._is_source(rewrite.typed):
                    words = rewrite.typed.words
                    log_prob = yield from self._pipeline[REALIZER].log_prob(
                        self.frame, words, tags=False
                    )
                    if log_prob > _LEAST_LOG_PROB and is_enough_with(rewrite):
                        break
        best = sorted(found.values(), key=lambda rewrite: not rewrite.is_verified)[:n]
        return (yield from together(map(self.scored, best)))

    def requests(self, n: int) -> Steps[list[Rewrite]]:
        """A command, a wish or a question with up to `n` other openings. Only a judge can tell."""
        drafts = [type_words(words, self._source) for words in reworded_requests(self._tree)]
        drafts = [typed for typed in drafts if None not in self._spans(typed)][:n]
        sentences = yield from self._parsed(drafts)
        found = yield from one_by_one(
            self.compared(typed, sentence, [Slot(BLANK)] * len(typed.words), Asked(wording=True))
            for typed, sentence in zip(drafts, sentences, strict=True)
        )
        return (yield from together(map(self._scored_by_writer, found)))

    def unchanged(self, obstacle: str) -> Steps[Rewrite]:
        """The source itself, as a rewrite that is not verified."""
        fault = Comparison([], [], "is not as asked")
        return replace((yield from self.itself()), comparison=fault, obstacle=obstacle)

    def itself(self) -> Steps[Rewrite]:
        source, words = self._source, self._source.sentence.words
        nodes = [
            replace(node, form=w.form) for node, w in zip(self._tree.nodes, words, strict=True)
        ]
        typed = Typed(source.typed, nodes, [word.start - words[0].start for word in words])
        return self.scored(self.compared(typed, source.sentence, self._target_of(typed), Asked()))

    def _parsed(self, drafts: Sequence[Typed]) -> Steps[list[Sentence]]:
        sentences = [Sentence([Word(word.form) for word in typed.words]) for typed in drafts]
        yield self._parser.work(sentences)
        return sentences

    def compared(
        self,
        typed: Typed,
        sentence: Sentence,
        target: Sequence[Slot],
        asked: Asked | None,
        source: Frame | None = None,
    ) -> Rewrite:
        """Compare what the parser reads in a draft with the source's meaning and spans."""
        frame, spans = Frame(Tree.of(sentence)), self._spans(typed)
        asked = asked or asked_by(target, frame)
        comparison = compare_meaning(source or self.frame, frame, asked)
        if None in spans:
            comparison = comparison._replace(fault="does not keep a span whole")
        return Rewrite(typed, sentence, frame, target, asked, comparison, spans)

    def _spans(self, typed: Typed) -> list[Span | None]:
        return [moved_span(self._source, typed, span) for span in self._source.spans]

    def scored(self, rewrite: Rewrite) -> Steps[Rewrite]:
        """By the realizer, or in a bundle without one by the writer."""
        if REALIZER in self._pipeline:
            log_prob = yield from self._pipeline[REALIZER].log_prob(self.frame, rewrite.typed.words)
            return replace(rewrite, log_prob=log_prob)
        return (yield from self._scored_by_writer(rewrite))

    def _scored_by_writer(self, rewrite: Rewrite) -> Steps[Rewrite]:
        writer, words = self._pipeline[WRITER], rewrite.placed_words
        z = yield from writer.content(plain_tokens(self._source.sentence.words))
        s = yield from writer.syntax(own_tags(words))
        log_probs = yield from writer.log_probs(z, s, plain_tokens(words))
        return replace(rewrite, log_prob=float(log_probs.sum()))

    def _is_source(self, typed: Typed) -> bool:
        """Whether the words that carry meaning stand in the source's order."""
        items = [item.node.origin for item in self.frame.items if item.bears_meaning]
        return [word.origin for word in typed.words if word.origin in items] == items

    def _target_of(self, typed: Typed) -> list[Slot]:
        """An edit of the tree asks for the tags of verbs and new words, and nothing of the rest."""
        stays = self._source.has_as_typed
        tags = [BLANK if stays(w) and w.tag[0] not in "VM" else w.tag for w in typed.words]
        # The treebank gives an imperative's "do" either tag.
        commands = [w.lemma == "do" and w.tag == "VB" and w.relation == "aux" for w in typed.words]
        return [Slot("AUX" if is_do else tag) for tag, is_do in zip(tags, commands, strict=True)]


def can_keep_content(pipeline: Pipeline) -> bool:
    return REALIZER in pipeline or WRITER in pipeline


def require_realizer(pipeline: Pipeline) -> None:
    if not can_keep_content(pipeline):
        raise InputError(
            f'content: "keep" needs a realizer, and {pipeline.manifest.name!r} has none; '
            'send "free" with pos or like, or add one with `syntagma-train realizer`'
        )
