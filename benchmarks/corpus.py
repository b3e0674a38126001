"""The texts that benchmarks read from the data folder."""

from pathlib import Path

from model_core.text.conllu import read_conllu
from model_core.text.document import Sentence
from model_core.text.files import read_lines
from model_core.text.layout import lay_out


def ud_file(data: Path, treebank: str, split: str) -> Path:
    name = f"{treebank}-ud-{split}.conllu"
    files = sorted((data / "ud").glob(f"{name}*"))
    if not files:
        raise SystemExit(f"{data / 'ud'} has no {name}; see docs/training.md")
    return files[0]


def ewt_file(data: Path, split: str) -> Path:
    return ud_file(data, "en_ewt", split)


def ewt_sentences(data: Path, *splits: str) -> list[Sentence]:
    files = (ewt_file(data, split) for split in splits)
    return [sentence for file in files for sentence in read_conllu(read_lines(file), str(file))]


def ewt_paragraphs(data: Path, *splits: str) -> list[str]:
    """The raw text, each distinct paragraph once."""
    return list(dict.fromkeys(lay_out(ewt_sentences(data, *splits)).text.split("\n\n")))
