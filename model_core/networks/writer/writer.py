"""Encoding, writing and scoring with the writer, on either back end."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from model_core.networks.writer.config import WriterConfig
from model_core.networks.writer.constraints import (
    Echo,
    Progress,
    RealWords,
    Row,
    Shape,
    opening,
    variety,
)
from model_core.networks.writer.exact.passes import ExactPasses
from model_core.networks.writer.judge import Judge
from model_core.networks.writer.lexicon import Lexicon, Spelling
from model_core.networks.writer.memory import Memory
from model_core.networks.writer.padded.passes import PaddedPasses
from model_core.networks.writer.passes import Passes
from model_core.networks.writer.script import MOVES, one_each, script_of
from model_core.networks.writer.source_words import Keeping, SourceWords
from model_core.networks.writer.spelling import Speller, Token
from model_core.networks.writer.vocabulary import END, LOWER, WriterVocabulary
from model_core.runtime.backend import Network
from model_core.runtime.search import Hypothesis, Mask, Noise, Search
from model_core.steps import Steps, finish
from model_core.text.document import Word
from model_core.text.normalize import normalize
from model_core.text.pos_sequence import ANY_RUN, Slot
from model_core.text.tagset import PENN
from model_core.trees.scores import Floats, Integers

_LONGEST_PINNED = 8


class Content(NamedTuple):
    """q(z | x): a Gaussian for each piece of a text, and one for its end. Both are [S, D]."""

    mean: Floats
    log_variance: Floats

    def sample(self, rng: np.random.Generator) -> "Content":
        noise = rng.standard_normal(self.mean.shape, np.float32)
        return self._replace(mean=self.mean + np.exp(0.5 * self.log_variance) * noise)


class Syntax(NamedTuple):
    """The mean of q(s | y): [G, d], with a row for each slot, between two for the markers."""

    mean: Floats
    target: Sequence[Slot]
    is_loose: bool


class Rules(NamedTuple):
    """How to search. With no `source` and no `real_words`, words are spelled from z alone."""

    width: int
    # Its words may be written and are rewarded.
    source: SourceWords | None = None
    # Other words come from the lexicon. Names and numbers do so only with `new_names`.
    real_words: bool = True
    new_names: bool = False
    varied: bool = False
    # Which first piece it must take, counting from the likeliest.
    opening: int | None = None
    # Whether the sentence is to have z's own order.
    echoes: bool = False
    noise: Noise | None = None
    margin: float = np.inf
    longest: int = 64


class Draft(NamedTuple):
    """`slots` has each word's slot of the target, which for a word of a run is `ANY_RUN`."""

    tokens: list[Token]
    opens_lower: bool
    slots: list[Slot]
    log_prob: float
    # With the masks' rewards and costs.
    score: float


class Reading(NamedTuple):
    """How the decoder takes a given sentence. Each has a row for every piece, and for the end."""

    pieces: list[int]
    log_probs: Floats
    # How far each piece is below the one that the decoder would have chosen, in nats.
    shortfalls: Floats
    # The last layer's attention values, [T, D]: its state before it reads that piece.
    states: Floats


class Writer:
    """Safe to share between threads."""

    def __init__(
        self,
        config: WriterConfig,
        vocabulary: WriterVocabulary,
        network: Network,
        judge: Judge | None = None,
        pads: bool = False,
    ) -> None:
        """If it `pads`, the network must run a `PaddedNetwork`."""
        self.vocabulary, self.speller, self.judge = vocabulary, Speller(vocabulary), judge
        self._window, self._lexicon = config.window, Lexicon(vocabulary, self.speller)
        passes = PaddedPasses if pads else ExactPasses
        self._passes: Passes = passes(network, self.speller.opens_with_space)
        self._penn = [tag for tag in vocabulary.tags if tag in PENN]
        # The s that leaves the structure to the decoder.
        self.no_syntax = finish(self.syntax([Slot(ANY_RUN)], loose=True))
        self._nothing = finish(self.memory(finish(self.content([])), self.no_syntax))

    def warm_up(self) -> None:
        z, s = finish(self.content([Token("it")])), finish(self.syntax([Slot("PRP")]))
        finish(self.tag_sequences(s, 1))
        finish(self.write(z, s, Rules(1, echoes=True)))

    def content(self, tokens: Sequence[Token], opens_lower: bool = False) -> Steps[Content]:
        """With no tokens, z says nothing, and the decoder is free to say anything."""
        pieces = np.array([*[LOWER] * opens_lower, *self.speller.spell_all(tokens), END], np.int64)
        return Content(*(yield from self._passes.encode_text(pieces)))

    def syntax(self, target: Sequence[Slot], loose: bool = False) -> Steps[Syntax]:
        guide = np.array(self.vocabulary.guide(target, loose), np.int64)
        return Syntax((yield from self._passes.encode_tags(guide)), target, loose)

    def tag_sequences(self, s: Syntax, count: int) -> Steps[list[tuple[list[str], float]]]:
        """The likeliest Penn tags under p(y | s) = Π p(yᵢ | sᵢ), best first."""
        scores = yield from self._passes.decode_tags(s.mean)
        best: list[tuple[list[str], float]] = [([], 0.0)]
        for row in scores[1:-1, [self.vocabulary.tag_ids[tag] for tag in self._penn]]:
            likely = [(self._penn[i], float(row[i])) for i in np.argsort(-row)[:count]]
            longer = [([*tags, tag], total + gain) for tags, total in best for tag, gain in likely]
            best = sorted(longer, key=lambda pair: -pair[1])[:count]
        return best

    def source_words(self, words: Sequence[Word], keeping: Keeping) -> SourceWords:
        return SourceWords(words, keeping, self.speller, self._lexicon)

    def write(self, z: Content, s: Syntax, rules: Rules) -> Steps[list[Draft]]:
        """Search p(x | z, s). There is at least one draft, and the best is first."""
        budget = 2 * (len(z.mean) + len(s.target)) + 16
        shape = Shape(
            list(map(self._row, s.target)), s.is_loose, self.speller, budget, rules.longest
        )
        lists = [self._lexicon.common, *[self._lexicon.names] * rules.new_names]
        real = RealWords([*lists, rules.source.listed] if rules.source else lists, shape)
        masks: list[Mask] = [shape, real] if rules.real_words else [shape]
        masks += [rules.source.coverage] if rules.source else []
        is_pinned = s.target[-1].word and not s.is_loose
        masks += [rules.source.one_mark] if rules.source and not is_pinned else []
        masks += [variety] if rules.varied else []
        masks += [] if rules.opening is None else [partial(opening, rules.opening)]
        firsts, echoes = rules.source.firsts if rules.source else (), []
        if rules.echoes:
            pieces, cosines = yield from self._passes.resemblances(z.mean)
            echoes.append(Echo(pieces, cosines, len(s.target)))

        def wanted(memos: Sequence[Progress]) -> Integers:
            asking: list[Shape | Echo] = [shape, *echoes]
            asked = {piece for memo in memos for mask in asking for piece in mask.wanted(memo)}
            going_on = map(real.continuations, {memo.last_word for memo in memos})
            return np.concatenate([np.array([*asked, *firsts], np.int64), *going_on])

        search = Search(
            self._passes.decoder,
            (yield from self._passes.start(self._latents(z, s), rules.width, wanted)),
            rules.width,
            shape.length,
            [*masks, *echoes],
            end=END * MOVES,
            noise=rules.noise,
            memo=Progress(),
            remember=shape.advance,
            margin=rules.margin,
        )
        return [self._draft(found, s, rules.source) for found in (yield from search.run())]

    def log_probs(self, z: Content, s: Syntax, tokens: Sequence[Token]) -> Steps[Floats]:
        """Of each piece of a sentence, and of its end. An exact `s` has a slot for each word."""
        return (yield from self.reading((yield from self.memory(z, s)), tokens)).log_probs

    def fluency(self, tokens: Sequence[Token]) -> Steps[Reading]:
        """Given no content and no tags, the decoder is a language model."""
        return self.reading(self._nothing, tokens)

    def reading(self, memory: Memory, tokens: Sequence[Token]) -> Steps[Reading]:
        homes = None if memory.is_loose else one_each(len(tokens))
        script = script_of(self.speller, tokens, homes)
        return Reading(script.pieces, *(yield from self._passes.read(memory, script)))

    def memory(self, z: Content, s: Syntax) -> Steps[Memory]:
        return self._passes.remember(self._latents(z, s))

    def _latents(self, z: Content, s: Syntax) -> Memory:
        return Memory(z.mean, s.mean, s.is_loose, self._window)

    def _row(self, slot: Slot) -> Row:
        # The word itself is put in afterwards, so the decoder needs only a plain start of it.
        word = normalize(slot.word or "")
        word = (
            word.lower() if word.lower() in self.vocabulary.guide_word_ids and word != "I" else word
        )
        spacings = (True,) if word.isalpha() else (True, False)
        spellings = (
            self.speller.spell(Token(word, spaced))[:_LONGEST_PINNED] for spaced in spacings
        )
        return Row(
            slot.tag == ANY_RUN, self._lexicon.bits([slot.tag]), (*spellings,) if word else ()
        )

    def _draft(self, found: Hypothesis, s: Syntax, source: SourceWords | None) -> Draft:
        words, rows, _ = found.memo
        slots = [s.target[row - 1] if row else Slot(ANY_RUN) for row in rows]
        tokens, uses = [], Counter[Spelling]()
        for spelling, slot in zip(words, slots, strict=True):
            form, spaced = self.speller.read(spelling)
            if source and (own := source.forms.get(spelling)):
                form = own[uses[spelling] % len(own)]
                uses[spelling] += 1
            tokens.append(Token(slot.word or form, spaced))
        return Draft(tokens, found.tokens[0] // MOVES == LOWER, slots, found.log_prob, found.score)
