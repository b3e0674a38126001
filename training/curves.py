"""A stage's figures: for TensorBoard as it goes, and as a line of JSON after each epoch."""

import json
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.event_file_writer import EventFileWriter

from training.checkpoint import RunState
from training.console import console

_STEPS_A_POINT = 50


class Curves:
    """Its files stand beside the checkpoint, and have its name."""

    def __init__(self, checkpoint: Path, state: RunState) -> None:
        self._path, self._state = checkpoint, state
        self._figures: dict[str, list[float]] = defaultdict(list)
        self._writer = EventFileWriter(str(checkpoint.with_suffix("")), flush_secs=10)
        # TensorBoard then forgets what a killed run drew after its last checkpoint.
        start = SessionLog(status=SessionLog.START)
        self._writer.add_event(Event(step=state.steps + 1, session_log=start))

    def add_step(self, figures: Mapping[str, float], learning_rate: float) -> None:
        for name, value in figures.items():
            self._figures[name].append(value)
        if self._state.steps % _STEPS_A_POINT == 0:
            recent = {name: fmean(all[-_STEPS_A_POINT:]) for name, all in self._figures.items()}
            self._draw("train", recent | {"learning_rate": learning_rate})

    def add_epoch(self, scores: Mapping[str, float]) -> None:
        state, means = self._state, {name: fmean(all) for name, all in self._figures.items()}
        self._figures.clear()
        self._draw("dev", scores)
        console.print(
            f"{self._path.stem} epoch {state.epoch} ({state.seconds / 60:.1f} min)"
            f"  train: {_listed(means)}  dev: {_listed(scores)}"
        )
        record = {"epoch": state.epoch, "seconds": state.seconds, "train": means, "dev": scores}
        with self._path.with_suffix(".jsonl").open("a", encoding="utf-8") as log:
            log.write(json.dumps(record) + "\n")

    def close(self) -> None:
        self._writer.close()

    def _draw(self, group: str, figures: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=f"{group}/{k}", simple_value=v) for k, v in figures.items()]
        event = Event(wall_time=time.time(), step=self._state.steps, summary=Summary(value=values))
        self._writer.add_event(event)


def _listed(figures: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:.4g}" for name, value in figures.items())
