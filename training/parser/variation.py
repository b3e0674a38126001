"""Writing a training sentence as people also do: in chats, in headlines, in a hurry."""

import random
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from model_core.networks.parser.vocabulary import UNKNOWN, ParserVocabulary
from training.parser.examples import ParserExample, run_together
from training.parser.recipe import ParserDataConfig

_MINOR_IN_TITLES = ("ADP", "CCONJ", "DET", "PART")
_SHORTEST_MISTYPED = 5
_RUN_ON, _LONGEST_RUN_ON = "parataxis", 48


class Variation:
    """Words are chosen by their tags and relations, so no rule is one language's."""

    def __init__(self, rates: ParserDataConfig, vocabulary: ParserVocabulary) -> None:
        self._rates = rates
        self._upos = np.array(vocabulary.column_values("upos"))
        self._is_article = np.array(["PronType=Art" in feats for *_, feats in vocabulary.analyses])
        self._is_copula = np.isin(vocabulary.relations, ("cop", "aux:pass"))
        self._relations = vocabulary.relations

    def of_all(self, examples: Sequence[ParserExample], rng: random.Random) -> list[ParserExample]:
        """Vary each, and run some together. They must all be from one source."""
        if not (self._rates.run_ons and _RUN_ON in self._relations):
            return [self(example, rng) for example in examples]
        alone, chatted = list[ParserExample](), list[ParserExample]()
        for example in examples:
            runs_on = example.has_tree and rng.random() < self._rates.run_ons
            (chatted if runs_on else alone).append(self(example, rng, runs_on))
        relation = self._relations.index(_RUN_ON)
        return alone + [run_together(group, relation) for group in _groups(chatted)]

    def __call__(
        self, example: ParserExample, rng: random.Random, chat: bool = False
    ) -> ParserExample:
        rates = self._rates
        headline = example.has_tree and rng.random() < rates.headlines
        if headline:
            articles = self._is_article[example.analyses.ids[:, 0]]
            copulas = self._is_copula[example.relations.ids[:, 0]] & (rng.random() < 0.5)
            example = _without_leaves(example, articles | copulas)
        lowercase = chat or rng.random() < rates.lowercase
        # Those who type no capitals often type no apostrophes and no final mark either.
        chat = chat or (lowercase and rng.random() < rates.chat)
        if example.has_tree and (headline or chat or rng.random() < rates.drop_final_punctuation):
            last = np.arange(len(example.forms)) == len(example.forms) - 1
            example = _without_leaves(example, last & (self._tags(example) == "PUNCT"))
        forms = example.forms
        if chat:
            forms = list(map(without_apostrophes, forms))
        if lowercase:
            forms = [form.lower() for form in forms]
        elif rng.random() < rates.uppercase:
            forms = [form.upper() for form in forms]
        elif headline and rng.random() < 0.5:
            forms = [
                form if tag in _MINOR_IN_TITLES else form[:1].upper() + form[1:]
                for form, tag in zip(forms, self._tags(example), strict=True)
            ]
        if rates.typos:
            forms = [_mistyped(f, rng) if rng.random() < rates.typos else f for f in forms]
        given = rng.random() < rates.given_tags
        tags = example.tags if given else np.full_like(example.tags, UNKNOWN)
        return example._replace(forms=forms, tags=tags)

    def _tags(self, example: ParserExample) -> NDArray[np.str_]:
        tags: NDArray[np.str_] = self._upos[example.analyses.ids[:, 0]]
        return tags


def _groups(examples: Sequence[ParserExample]) -> Iterator[list[ParserExample]]:
    group: list[ParserExample] = []
    for example in examples:
        if group and sum(len(e.forms) for e in (*group, example)) > _LONGEST_RUN_ON:
            yield group
            group = []
        group.append(example)
    if group:
        yield group


def without_apostrophes(form: str) -> str:
    return form.replace("'", "") if any(map(str.isalpha, form)) else form


def _without_leaves(example: ParserExample, unwanted: NDArray[np.bool_]) -> ParserExample:
    has_dependents = np.bincount(example.heads, minlength=len(unwanted) + 1)[1:] > 0
    return example.keeping(~unwanted | has_dependents | (example.heads == 0))


def _mistyped(form: str, rng: random.Random) -> str:
    """Drop a letter, double it, or swap it with the next."""
    if len(form) < _SHORTEST_MISTYPED or not form.isalpha():
        return form
    at = rng.randrange(1, len(form) - 1)
    letter, following = form[at], form[at + 1]
    typed = rng.choice([following, 2 * letter + following, following + letter])
    return form[:at] + typed + form[at + 2 :]
