"""Some steps of one model at its real size, by the real command, and then its export."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import typer

from benchmarks.gpu.runner import ROOT, SKIPPED
from benchmarks.gpu.samples import sentence_pairs
from benchmarks.processes import SYNTAGMA, free_port
from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import ENGLISH, Bundle
from model_core.networks.parser.architecture import PARSER
from model_core.runtime.devices import Device, choose_backend
from model_core.text.conllu import write_conllu
from model_core.text.layout import described
from training.entities.iob2 import Labelled, write_iob2
from training.run import RECIPES

_TREES, _RAW, _MINUTES = 400, 200, 0.1
# It has a pretrained encoder, and so few tags that a small treebank holds most of them.
_TEACHER = ROOT / "tests" / "fixtures" / "format-2" / "encoder"
# Parsing all the paraphrases, and a whole judge, would take minutes.
_SHORT_WRITER = "judge_examples = 8\ndev_batches = 1\nmixture = { written = 0 }\n"


def main(device: Device, model: str) -> None:
    """The loop itself stops at a loss that is not finite, and the export loads what it wrote."""
    device = "cuda" if choose_backend(device).device == "cuda" else "cpu"
    command = [f"{SYNTAGMA}-train"]
    if model == "two-processes":
        if device == "cuda" and torch.cuda.device_count() < 2:
            print("needs two GPUs")
            raise typer.Exit(SKIPPED)
        place = ["--master-addr", "127.0.0.1", "--master-port", str(free_port())]
        launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
        command = [*launch, *place, "--no-python", *command]
    with TemporaryDirectory() as name:
        folder = Path(name)
        _write_data(folder, _TEACHER if "--teacher" in _arguments(model) else ENGLISH)
        shared = f"--out out --threads 1 --max-minutes {_MINUTES}"
        command += [*_arguments(model), *shared.split(), "--device", device]
        if code := subprocess.call(command, cwd=folder):
            raise typer.Exit(code)
        stages = sorted(folder.glob("out.run/*/*.jsonl"))
        idle = [path.stem for path in stages if not _has_trained(path)]
    if idle or not stages:
        raise SystemExit(f"took no step: {', '.join(idle) or model}")


def _arguments(model: str) -> list[str]:
    taught = [
        "parser",
        "--recipe",
        "distilled",
        "--teacher",
        str(_TEACHER),
        "--unlabeled",
        "raw.txt",
    ]
    if model == "entities":
        return [model, "--init", "en", "--train", "names.iob2"]
    if model == "run-ons":
        return [model, "--init", "en", "--train", "trees.conllu", "--unlabeled", "raw.txt"]
    own = {
        "parser": ["parser", "--unlabeled", "raw.txt"],
        "distilled": taught,
        "savae": ["savae"],
        "realizer": ["realizer"],
        "writer": ["writer", "--init", "en", "--recipe", "writer.toml"],
        "two-processes": taught,
    }
    return [*own[model], "--train", "trees.conllu", "--lang", "en"]


def _write_data(folder: Path, labeller: Path) -> None:
    """The parser of `labeller` gives the trees."""
    texts = [text for text, _ in sentence_pairs()[: _TREES + _RAW]]
    parser = Pipeline(Bundle(labeller), choose_backend("cpu"), only=PARSER)[PARSER]
    trees = [tree for text in texts[:_TREES] for tree in described(parser.parse_text(text, False))]
    if labeller == ENGLISH:
        parser.parse(trees, entities=True)
    names = (write_iob2(Labelled(tree.forms, tree.entities or [])) for tree in trees)
    files = {
        "trees.conllu": "".join(map(write_conllu, trees)),
        "names.iob2": "".join(names),
        "raw.txt": "".join(f"{text}\n" for text in texts[_TREES:]),
        "writer.toml": _SHORT_WRITER + (RECIPES / "writer-default.toml").read_text("utf-8"),
    }
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")


def _has_trained(rows: Path) -> bool:
    return any(json.loads(row)["train"] for row in rows.read_text("utf-8").splitlines())


if __name__ == "__main__":
    typer.run(main)
