"""Training on other data with one command: against UDPipe 1, with raw text, and from English.

python -m benchmarks.own_data DATA RUNS

It needs `ufal.udpipe`. RUNS keeps checkpoints and results. Everything trains on one thread.
"""

import random
import shutil
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.corpus import ud_file
from benchmarks.kept import Figures, kept
from benchmarks.processes import SYNTAGMA
from benchmarks.report import machine, print_table
from benchmarks.udpipe_peer import parse_with_udpipe, train_udpipe
from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import ENGLISH, Bundle
from model_core.networks.parser.architecture import PARSER
from model_core.runtime.onnx_backend import OnnxBackend
from model_core.text.conllu import comment_value, write_conllu
from model_core.text.document import Sentence
from model_core.text.layout import lay_out
from training.corpora import read_treebank
from training.parser.evaluation import evaluate_parser, official_scores
from training.parser.export import SELF_TRAINING

_FEW_TREES = 500
Table = dict[str, Figures]


def against_udpipe(treebank: str, by_lines: bool, data: Path, runs: Path) -> Table:
    """With `by_lines`, both sides are given the sentences, and must find the words."""
    train, dev, test = (ud_file(data, treebank, split) for split in ("train", "dev", "test"))
    gold = read_treebank(test)
    text = "\n".join(_texts(gold)) if by_lines else lay_out(gold).text
    model = runs / f"{treebank}.udpipe"
    cost = kept(runs, model.name, lambda: {"minutes": train_udpipe(train, dev, model)})
    theirs = official_scores(gold, parse_with_udpipe(model, text, by_lines))
    _train(runs / treebank, "--train", train, "--dev", dev, "--max-minutes", 10)
    pipeline = _open(runs / treebank)
    parts = text.split("\n") if by_lines else [text]
    ours = [s for part in parts for s in pipeline[PARSER].parse_text(part, not by_lines).sentences]
    return {f"UDPipe 1, {cost['minutes']:.0f} minutes": theirs, "ours": official_scores(gold, ours)}


def with_raw_text(data: Path, runs: Path) -> Table:
    """The run's first stage is the parser that the trees give alone."""
    sentences = read_treebank(ud_file(data, "wo_wtb", "train"))
    random.Random(0).shuffle(sentences)
    trees, raw, out, alone = (
        runs / n for n in ("wo_few-ud-train.conllu", "raw.txt", "few", "alone")
    )
    trees.write_text("".join(map(write_conllu, sentences[:_FEW_TREES])), "utf-8")
    raw.write_text("\n".join(_texts(sentences[_FEW_TREES:])), "utf-8")
    _train(out, "--train", trees, "--unlabeled", raw, "--dev", ud_file(data, "wo_wtb", "dev"))
    later = shutil.ignore_patterns(f"{SELF_TRAINING}*")
    run = shutil.copytree(f"{out}.run", f"{alone}.run", ignore=later, dirs_exist_ok=True)
    subprocess.run([f"{SYNTAGMA}-train", "export", run, "--out", alone], check=True)
    test = ud_file(data, "wo_wtb", "test")
    bundles = {f"{_FEW_TREES} trees": alone, "and the other sentences as raw text": out}
    return {name: evaluate_parser(_open(path), test)["raw_text"] for name, path in bundles.items()}


def without_spaces(data: Path, runs: Path) -> Table:
    train, dev, test = (ud_file(data, "ja_gsd", split) for split in ("train", "dev", "test"))
    _train(runs / "ja", "--train", train, "--dev", dev, "--max-minutes", 20)
    return {"ours": evaluate_parser(_open(runs / "ja"), test)["raw_text"]}


def adapted(data: Path, runs: Path) -> Table:
    """From gold words, since ESLSpok's text is tokenised. It has no lemmas and no features."""
    train, dev = (ud_file(data, "en_eslspok", split) for split in ("train", "dev"))
    _train(runs / "learners", "--init", "en", "--train", train, "--dev", dev)
    return {
        f"{treebank}, {when}": evaluate_parser(_open(path), test)["gold_words"]
        for treebank in ("en_eslspok", "en_ewt")
        for test in [ud_file(data, treebank, "test")]
        for when, path in (("before", ENGLISH), ("after", runs / "learners"))
    }


def _texts(sentences: Sequence[Sentence]) -> list[str]:
    return [comment_value(sentence, "text") or "" for sentence in sentences]


def _train(out: Path, *flags: object) -> None:
    command = [f"{SYNTAGMA}-train", "parser", "--out", out, "--threads", 1, *flags]
    subprocess.run(list(map(str, command)), check=True)


def _open(bundle: Path) -> Pipeline:
    return Pipeline(Bundle(bundle), OnnxBackend(), only=PARSER)


PARTS: dict[str, Callable[[Path, Path], Table]] = {
    "wolof": partial(against_udpipe, "wo_wtb", False),
    "latin": partial(against_udpipe, "la_circse", True),
    "japanese": without_spaces,
    "raw-text": with_raw_text,
    "adapted": adapted,
}


def main(
    data: Path,
    runs: Path,
    parts: Annotated[str, typer.Option(help="Separated by commas.")] = ",".join(PARTS),
) -> None:
    runs.mkdir(parents=True, exist_ok=True)
    print(machine())
    for part in parts.split(","):
        table = PARTS[part](data, runs)
        rows = [[name, *scores.values()] for name, scores in table.items()]
        print_table([part, *next(iter(table.values()))], rows)


if __name__ == "__main__":
    typer.run(main)
