"""Cropped clauses and word vectors."""

import random

import numpy as np

from model_core.text.document import Word
from model_core.trees.shapes import tree_fault
from tests.support import gold_sentences, train
from training.parser.cropping import clause_heads, crop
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


def test_vectors_group_words_that_stand_in_the_same_places(tmp_path):
    rng, text, out = random.Random(0), tmp_path / "text.txt", tmp_path / "vectors.txt"
    groups = [["cats", "dogs", "owls"], ["saw", "met", "left"], ["Oslo", "Lima", "Rome"]]
    text.write_text("".join("The {} {} {}.\n".format(*map(rng.choice, groups)) for _ in range(200)))
    assert train("vectors", text, "--out", out, "--size", 8) is None
    words, matrix = read_vectors(out, 100)
    for group in groups:
        distances = np.linalg.norm(matrix - matrix[words.index(group[0].lower())], axis=1)
        assert {words[i] for i in distances.argsort()[:3]} == {word.lower() for word in group}
