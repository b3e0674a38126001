"""Short, plain sentences cut from a treebank's long ones (after Şahin and Steedman 2018).

Treebanks hold few sentences like "Prices rose.", and their short ones are mostly headings and
signatures, so a parser learns to read two words as a name.
"""

import random
from dataclasses import replace

from model_core.text.document import Sentence, Word

# Relations that tie a clause to what surrounds it, and relations that it can do without.
_OUTER = frozenset({"mark", "cc", "conj", "parataxis", "discourse", "advcl", "vocative"})
_OPTIONAL = frozenset({"amod", "advmod", "obl", "nmod", "acl", "appos", "compound", "conj"})
_CLAUSES = frozenset({"root", "ccomp", "advcl", "conj", "parataxis"})
_LONGEST = 10


def clause_heads(sentence: Sentence) -> list[int]:
    """The ids of finite clauses' heads whose subject is a noun that comes before the verb."""
    words = sentence.words
    finite = {
        word.head if word.deprel.startswith(("aux", "cop")) else word_id: word_id
        for word_id, word in reversed(list(enumerate(words, 1)))
        if "VerbForm=Fin" in word.feats
    }
    return [
        word.head
        for word_id, word in enumerate(words, 1)
        if word.head
        and _relation(word) == "nsubj"
        and word.upos in ("NOUN", "PROPN")
        and word_id < finite.get(word.head, 0)
        and words[word.head - 1].deprel in _CLAUSES
    ]


def crop(sentence: Sentence, head: int, full_stop: Word, rng: random.Random) -> Sentence | None:
    """Return the clause at `head` without some of its modifiers, or None if it is still long."""
    words, pruning = sentence.words, rng.choice((0.6, 1.0))

    def is_dropped(word: Word, governor: int) -> bool:
        relation = _relation(word)
        if relation == "punct" or (governor == head and relation in _OUTER):
            return True
        if relation == "det" or word.deprel == "nmod:poss":
            return "Number=Plur" in words[governor - 1].feats and rng.random() < 0.7 * pruning
        if governor == head and relation in ("obj", "ccomp", "xcomp"):
            return rng.random() < 0.3
        return relation in _OPTIONAL and rng.random() < pruning

    kept = [head]
    for governor in kept:
        dependents = (i for i, word in enumerate(words, 1) if word.head == governor)
        kept += [i for i in dependents if not is_dropped(words[i - 1], governor)]
    if len(kept) >= _LONGEST:
        return None
    new_ids = {old: new for new, old in enumerate(sorted(kept), 1)}
    cropped = [replace(words[i - 1], head=new_ids.get(words[i - 1].head or 0, 0)) for i in new_ids]
    cropped[new_ids[head] - 1].deprel = "root"
    cropped[0].form = cropped[0].form[:1].upper() + cropped[0].form[1:]
    return Sentence([*cropped, replace(full_stop, head=new_ids[head])])


def _relation(word: Word) -> str:
    return word.deprel.partition(":")[0]
