"""The parser on UD English EWT, by the official scorer."""

from pathlib import Path

import typer

from benchmarks.report import print_table
from model_core.bundle.reader import ENGLISH, Bundle
from model_core.pipeline import Pipeline
from model_core.runtime.onnx_backend import OnnxBackend
from training.parser.evaluation import evaluate_parser


def main(data: Path, split: str = "test", model: Path = ENGLISH) -> None:
    """Score MODEL on DATA/ud/en_ewt-ud-SPLIT.conllu, which may be compressed."""
    files = sorted((data / "ud").glob(f"en_ewt-ud-{split}.conllu*"))
    if not files:
        raise SystemExit(f"{data / 'ud'} has no en_ewt-ud-{split}.conllu; see docs/training.md")
    pipeline = Pipeline(Bundle(model), OnnxBackend())
    scores = evaluate_parser(pipeline, files[0])
    print(f"{pipeline.label} on {files[0].name}")
    rows = [(name.replace("_", " "), *figures.values()) for name, figures in scores.items()]
    print_table(("from", *scores["raw_text"]), rows)


if __name__ == "__main__":
    typer.run(main)
