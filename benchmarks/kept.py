"""Long experiments keep each result in a folder, so that a command goes on where it was stopped."""

import json
from collections.abc import Callable
from pathlib import Path

from model_core.text.files import writing

Figures = dict[str, float]


def kept(runs: Path, name: str, measure: Callable[[], Figures]) -> Figures:
    runs.mkdir(parents=True, exist_ok=True)
    if not (path := runs / f"{name}.json").exists():
        figures = measure()
        with writing(path) as file:
            file.write(json.dumps(figures).encode())
    stored: Figures = json.loads(path.read_text())
    return stored
