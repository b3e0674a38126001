"""Cropped clauses, varied sentences and word vectors."""

import random

import numpy as np
import pytest

from model_core.text.document import Sentence, Word
from model_core.trees.shapes import tree_fault
from tests.support import gold_sentences, train
from training.parser.cropping import clause_heads, crop
from training.parser.examples import ExampleMaker
from training.parser.recipe import ParserDataConfig
from training.parser.task import build_vocabulary
from training.parser.variation import Variation
from training.parser.vectors import read_vectors


def test_cropping_gives_short_whole_trees_and_leaves_the_treebank_alone():
    def labelled():
        sentence = gold_sentences()[6]  # I think that the soup is too salty.
        sentence.words[1].feats = sentence.words[5].feats = "VerbForm=Fin"
        return sentence

    sentence, rng = labelled(), random.Random(0)
    (head,) = clause_heads(sentence)
    crops = [crop(sentence, head, Word(".", deprel="punct"), rng) for _ in range(30)]
    texts = {" ".join(cropped.forms) for cropped in crops}
    assert texts == {"The soup is salty .", "The soup is too salty ."}
    for cropped in crops:
        assert tree_fault([word.head for word in cropped.words]) is None
        assert [word.form for word in cropped.words if word.deprel == "root"] == ["salty"]
    assert sentence == labelled()


def varied(**rates):
    """Every way in which one sentence comes out, with its heads."""
    rows = [
        ("The", "DET", "PronType=Art", 2, "det"),
        ("river", "NOUN", "_", 5, "nsubj"),
        ("is", "AUX", "_", 5, "cop"),
        ("n't", "PART", "_", 5, "advmod"),
        ("dry", "ADJ", "_", 0, "root"),
        (".", "PUNCT", "_", 5, "punct"),
    ]
    sentence = Sentence([Word(form, "_", upos, "_", *rest) for form, upos, *rest in rows])
    vocabulary = build_vocabulary([sentence], [], [], 1)
    example = ExampleMaker(vocabulary, "upos").gold(sentence, lift=False)
    example = example._replace(arcs=np.eye(7)[example.heads])
    vary, rng = Variation(ParserDataConfig(**rates), vocabulary), random.Random(0)
    variants = [vary(example, rng) for _ in range(200)]
    assert all((variant.arcs.argmax(1) == variant.heads).all() for variant in variants)
    return {" ".join(variant.forms): variant.heads.tolist() for variant in variants}


def test_variants_keep_their_trees():
    assert varied() == {"The river is n't dry .": [2, 5, 5, 5, 0, 5]}
    assert varied(lowercase=1, chat=1) == {"the river is nt dry": [2, 5, 5, 5, 0]}
    assert varied(headlines=1) == {
        "river is n't dry": [4, 4, 4, 0],
        "River Is n't Dry": [4, 4, 4, 0],
        "river n't dry": [3, 3, 0],
        "River n't Dry": [3, 3, 0],
    }
    assert {"rver", "riiver", "rvier"} < {text.split()[1] for text in varied(typos=1)}


@pytest.mark.parametrize("is_taught", [False, True])
def test_sentences_that_run_together_hang_from_the_first_root(is_taught):
    sentences = gold_sentences()
    sentences[-1].words[0].deprel = "parataxis"
    vocabulary = build_vocabulary(sentences, [], [], 1)
    examples = [ExampleMaker(vocabulary, "upos").gold(one, lift=True) for one in sentences[:-1]]
    if is_taught:
        examples = [e._replace(arcs=np.eye(len(e.forms) + 1)[e.heads]) for e in examples]
    relations = [example.relations.ids.copy() for example in examples]
    joined = Variation(ParserDataConfig(run_ons=1), vocabulary).of_all(examples, random.Random(0))
    assert " ".join(joined[0].forms).startswith("the baker sold twelve loaves before noon ")
    run_on = 0
    for example in joined:
        assert tree_fault(example.heads.tolist()) is None
        assert (
            not is_taught or (example.arcs == np.eye(len(example.forms) + 1)[example.heads]).all()
        )
        later = example.relations.ids[:, 0] == vocabulary.relations.index("parataxis")
        assert (example.heads[example.heads[later] - 1] == 0).all()
        run_on += later.sum()
    assert run_on == len(examples) - len(joined) > 0
    assert all((e.relations.ids == old).all() for e, old in zip(examples, relations, strict=True))


def test_vectors_group_words_that_stand_in_the_same_places(tmp_path):
    rng, text, out = random.Random(0), tmp_path / "text.txt", tmp_path / "vectors.txt"
    groups = [["cats", "dogs", "owls"], ["saw", "met", "left"], ["Oslo", "Lima", "Rome"]]
    text.write_text("".join("The {} {} {}.\n".format(*map(rng.choice, groups)) for _ in range(200)))
    assert train("vectors", text, "--out", out, "--size", 8) is None
    words, matrix = read_vectors(out, 100)
    for group in groups:
        distances = np.linalg.norm(matrix - matrix[words.index(group[0].lower())], axis=1)
        assert {words[i] for i in distances.argsort()[:3]} == {word.lower() for word in group}
