"""The parts of the check, in order. It needs no network and no data folder."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from benchmarks.gpu.runner import Part, run_parts

_TRAINED = [
    "parser",
    "distilled",
    "entities",
    "run-ons",
    "savae",
    "realizer",
    "writer",
    "two-processes",
]
# Each has its own limit, so that one that hangs leaves time for the rest.
_SECONDS = {"machine": 40, "speed": 130, "tests": 300, "routes": 240, "training": 180}
_CORES_A_PART = 2


def main(
    device: Literal["cuda", "cpu"] = "cuda",
    out: Path = Path("build/gpu-check.md"),
    only: Annotated[list[str] | None, typer.Option(help="A part's name; may be repeated.")] = None,
    minutes: Annotated[float, typer.Option(min=0, help="For all parts together.")] = 7.5,
) -> None:
    """Check a GPU, and write a report. With --device cpu, this checks only the check."""

    def part(module: str, *arguments: str) -> Part:
        command = [sys.executable, "-m", f"benchmarks.gpu.{module}", device, *arguments]
        return Part("-".join([module, *arguments]), command, _SECONDS[module])

    # Speed is measured while nothing else runs.
    untimed = [part("tests"), part("routes"), *(part("training", model) for model in _TRAINED)]
    rounds = [[part("machine")], [part("speed")], untimed]
    names = [one.name for parts in rounds for one in parts]
    if set(only or ()) - set(names):
        raise typer.BadParameter(f"the parts are {', '.join(names)}", param_hint="--only")
    chosen = [[one for one in parts if one.name in (only or names)] for parts in rounds]
    # The user's own settings would change what is measured.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("SYNTAGMA_")}
    environment |= {"HF_HUB_OFFLINE": "1", "PYTHONUNBUFFERED": "1"}
    at_once = max(1, min(4, (os.cpu_count() or 1) // _CORES_A_PART))
    passed = run_parts(f"Syntagma on {device}", chosen, out, 60 * minutes, at_once, environment)
    print(f"The report is in {out}. Please send it to us, whatever it says.")
    raise typer.Exit(0 if passed else 1)


if __name__ == "__main__":
    typer.run(main)
