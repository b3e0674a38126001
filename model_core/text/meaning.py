"""Whether one parsed sentence says what another does, judged by their UD trees."""

from collections import Counter
from typing import NamedTuple

from model_core.text.conllu import attributes
from model_core.text.document import BLANK, Sentence, Word


class Comparison(NamedTuple):
    """`added` and `dropped` are words that carry meaning."""

    added: list[str]
    dropped: list[str]
    faithful: bool


def compare_meaning(source: Sentence, candidate: Sentence) -> Comparison:
    """Faithful means the same words, each under the same head in the same relation.

    A noun's number and an adjective's degree count too. Tense, mood and articles do not, since a
    target may ask to change them; but an active and its passive differ here.
    """
    added, dropped = _missing(candidate, source), _missing(source, candidate)
    same_roles = _roles(source) == _roles(candidate)
    return Comparison(added, dropped, same_roles and not added and not dropped)


def _carries_meaning(word: Word) -> bool:
    """All but punctuation, articles, the infinitive's marker and auxiliaries of tense or voice."""
    if word.upos == "AUX":
        return word.xpos == "MD"
    is_article = attributes(word.feats).get("PronType") == "Art"
    return not (word.upos == "PUNCT" or word.xpos == "TO" or is_article)


def _key(word: Word) -> str:
    return (word.form if word.lemma == BLANK else word.lemma).lower()


def _inflection(word: Word) -> str:
    feature = "Number" if word.upos in ("NOUN", "PROPN") else "Degree"
    return attributes(word.feats).get(feature, "")


def _missing(sentence: Sentence, other: Sentence) -> list[str]:
    """The words of `sentence` that carry meaning and have no counterpart in `other`."""
    left = Counter(_key(word) for word in other.words if _carries_meaning(word))
    missing = []
    for word in filter(_carries_meaning, sentence.words):
        left[_key(word)] -= 1
        if left[_key(word)] < 0:
            missing.append(word.form)
    return missing


def _roles(sentence: Sentence) -> Counter[tuple[str, ...]]:
    keys = ["", *map(_key, sentence.words)]  # by id, with the root first
    return Counter(
        (_key(word), _inflection(word), word.deprel, keys[word.head or 0])
        for word in filter(_carries_meaning, sentence.words)
    )
