"""Encoding and decoding with the SAVAE, one sentence at a time, on either back end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from model_core.runtime.backend import Network
from model_core.savae.config import SavaeConfig
from model_core.savae.lexicon import Lexicon
from model_core.savae.search import Hypothesis, Step, any_length, beam_search
from model_core.savae.spacing import capitalized, join_tokens
from model_core.savae.vocabulary import RESERVED_IDS, UNKNOWN, SavaeVocabulary
from model_core.text.pos_sequence import Slot
from model_core.trees.scores import Floats, Integers

# A decoder that reads an unordered z tends to say a word twice. The commonest words may recur.
_REPEAT_PENALTY, _RECURRING_WORDS = 4.0, 30


class Posterior(NamedTuple):
    """A diagonal Gaussian over one latent [D]."""

    mean: Floats
    log_variance: Floats

    def sample(self, rng: np.random.Generator, temperature: float = 1.0) -> Floats:
        noise = rng.standard_normal(len(self.mean), np.float32)
        return np.asarray(self.mean + temperature * np.exp(0.5 * self.log_variance) * noise)


class Decoded(NamedTuple):
    """Words or tags, with the log-probability that ranked them."""

    tokens: list[str]
    log_prob: float

    def plus(self, log_prob: float) -> "Decoded":
        return Decoded(self.tokens, self.log_prob + log_prob)


class Savae:
    """Safe to share between threads."""

    def __init__(self, config: SavaeConfig, vocabulary: SavaeVocabulary, network: Network) -> None:
        self.vocabulary, self.lexicon, self._network = vocabulary, Lexicon(vocabulary), network
        zeros = np.zeros(config.content_latent, np.float32)
        self.content_prior = Posterior(zeros, zeros)
        writable = [i for tag, i in vocabulary.tag_ids.items() if self.lexicon.fills(Slot(tag))]
        self._any_tags = any_length(writable, vocabulary.longest_sentence)

    def encode_text(self, forms: Sequence[str]) -> tuple[Posterior, Posterior]:
        """Return q(z | x) and q(s | x)."""
        parts = self._encode("encode_text", self.vocabulary.word_ids(forms))
        return Posterior(*parts[:2]), Posterior(*parts[2:])

    def encode_tags(self, tags: Sequence[str]) -> Posterior:
        """Return q(s | y)."""
        ids = [self.vocabulary.tag_ids.get(tag, UNKNOWN) for tag in tags]
        return Posterior(*self._encode("encode_tags", ids))

    def decode_tags(self, s: Floats, width: int) -> list[Decoded]:
        """Search p(y | s)."""
        return [
            Decoded([self.vocabulary.tags[i - RESERVED_IDS] for i in ids], log_prob)
            for ids, log_prob in beam_search(self._stepper("tags", s), self._any_tags, width)
        ]

    def decode_text(self, z: Floats, s: Floats, width: int, structures: int = 1) -> list[Decoded]:
        """Search p(y | s) p(x | z, s): the best tag sequences first, then words that bear them."""
        found = [
            decoded.plus(log_prob)
            for tags, log_prob in self.decode_tags(s, max(width, structures))[:structures]
            for decoded in self.decode_to_target(z, s, list(map(Slot, tags)), tags, width)
        ]
        return sorted(found, key=lambda decoded: -decoded.log_prob)

    def decode_to_target(
        self, z: Floats, s: Floats, target: Sequence[Slot], tags: Sequence[str], width: int
    ) -> list[Decoded]:
        """Search p(x | z, s) among the sentences that fit the target, read as these fine tags."""
        step = self._stepper("text", np.concatenate([z, s]))
        choices = self.lexicon.word_choices(target, tags)
        found = beam_search(step, choices, width, self._without_repeats)
        return [self._spelled(hypothesis, target) for hypothesis in found]

    def join(self, tokens: Sequence[str]) -> str:
        return join_tokens(tokens, self.vocabulary.no_space_before, self.vocabulary.no_space_after)

    def _encode(self, function: str, ids: list[int]) -> list[Floats]:
        outputs = self._network.run(function, np.array([ids], np.int64))
        return [self._network.to_numpy(output)[0] for output in outputs]

    def _without_repeats(self, alive: Sequence[Hypothesis], log_probs: Floats) -> None:
        first_penalized = self.vocabulary.first_word_id + _RECURRING_WORDS
        for row, hypothesis in enumerate(alive):
            log_probs[row, [i for i in hypothesis.ids if i >= first_penalized]] -= _REPEAT_PENALTY

    def _stepper(self, decoder: str, latent: Floats) -> Step:
        latents = latent[None].astype(np.float32)
        (state,) = self._network.run(f"start_{decoder}", latents)

        def step(last: Integers, parents: Integers) -> Floats:
            nonlocal state
            inputs = last, state[parents], latents.repeat(len(last), 0)
            log_probs, state = self._network.run(f"step_{decoder}", *inputs)
            return self._network.to_numpy(log_probs)

        return step

    def _spelled(self, hypothesis: Hypothesis, target: Sequence[Slot]) -> Decoded:
        words, first = self.vocabulary.words, self.vocabulary.first_word_id
        pairs = zip(target, hypothesis.ids, strict=True)
        tokens = [slot.word or words[word_id - first] for slot, word_id in pairs]
        # A pinned word that we do not know may be an address or a name with a case of its own.
        unknown = [t for t, word_id in zip(tokens, hypothesis.ids, strict=True) if word_id < first]
        return Decoded(capitalized(tokens, unknown), hypothesis.log_prob)
