"""The parser and spaCy's models on a UD English treebank, by the official scorer."""

from pathlib import Path

import spacy
import typer

from benchmarks.corpus import ud_file
from benchmarks.report import print_table
from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import ENGLISH, Bundle
from model_core.runtime.devices import Device, choose_backend
from model_core.text.document import Sentence, Word
from model_core.text.layout import lay_out
from training.corpora import read_treebank
from training.parser.evaluation import evaluate_parser, official_scores

# spaCy's English models follow other guidelines for these, so a score would mislead.
_NOT_UD = ("UFeats", "UAS", "LAS")


def main(
    data: Path,
    treebank: str = "en_ewt",
    split: str = "test",
    model: Path = ENGLISH,
    device: Device = "cpu",
    peers: bool = True,
) -> None:
    """Score MODEL on DATA/ud/TREEBANK-ud-SPLIT.conllu, which may be compressed."""
    pipeline = Pipeline(Bundle(model), choose_backend(device))
    scores = evaluate_parser(pipeline, file := ud_file(data, treebank, split))
    rows: list[tuple[object, ...]] = [
        (f"{pipeline.label}, {name.replace('_', ' ')}", *figures.values())
        for name, figures in scores.items()
    ]
    gold = read_treebank(file)
    for name in ("en_core_web_sm", "en_core_web_md") if peers else ():
        figures = official_scores(gold, _by_spacy(name, lay_out(gold).text))
        rows.append((name, *("" if key in _NOT_UD else f for key, f in figures.items())))
    print_table((split, *scores["raw_text"]), rows)


def _by_spacy(name: str, text: str) -> list[Sentence]:
    """Its sentences, words and tags, under a flat tree."""
    sentences = []
    for paragraph in spacy.load(name, exclude=["ner"]).pipe(text.split("\n\n")):
        for span in paragraph.sents:
            tokens = (token for token in span if not token.is_space)
            if words := [
                Word(t.text, t.lemma_, t.pos_, t.tag_, head=min(i, 1), deprel="dep")
                for i, t in enumerate(tokens)
            ]:
                sentences.append(Sentence(words))
    return sentences


if __name__ == "__main__":
    typer.run(main)
