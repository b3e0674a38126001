"""`syntagma generate --file`: a JSON line for each candidate of each record."""

import json
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from model_core.bundle.reader import Bundle
from model_core.errors import InputError, TooLarge
from model_core.limits import Limits
from model_core.operations.engine import Engine
from model_core.operations.generate.operation import GENERATE
from model_core.runtime.devices import Device
from model_core.text.files import writing
from service.batch.json_lines import json_line
from service.batch.progress import Progress
from service.batch.records import read_records
from service.batch.sources import Fault, Record, Source, key_named
from service.batch.workers import in_order
from service.settings import available_cores
from service.startup import loading, start_backend

_COUNTS = "read {:,} lines ({:,} bad, {:,} without a candidate), wrote {:,}"
_ADDED = ("verdict", "reason", "edits", "remaining", "answer")
_MODEL = "chosen"
# Options are tried on this, so that a bad one is named once and not for every line.
_ANY_TEXT = "It works."

Values = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """All that a worker needs. `options` are the fields of `/generate` that all records share."""

    bundle: Path
    options: Mapping[str, object]
    limits: Limits
    device: Device


class Outcome(NamedTuple):
    number: int
    written: list[bytes]
    fault: str | None = None


def rewrite_file(
    job: Job, source: Source, out: Path | None, workers: int | None, quiet: bool
) -> bool:
    """Return whether every line was good."""
    _candidates(job, _ANY_TEXT, None)
    on_cpu = _engine(job.bundle, job.limits, job.device).backend.device == "cpu"
    workers = workers or (available_cores() if on_cpu else 1)
    outcomes = in_order(partial(_rewritten, job), read_records(source), workers, job.device)
    with (
        writing(out) as output,
        closing(outcomes),
        Progress(_COUNTS, quiet, output.isatty()) as progress,
    ):
        for number, written, fault in outcomes:
            if fault:
                progress.say(f"error: {source.path}, line {number}: {fault}")
            output.writelines(written)
            output.flush()
            progress.add(1, bool(fault), not (fault or written), len(written))
    return not progress.counts[1]


def _rewritten(job: Job, record: Record | Fault) -> Outcome:
    if isinstance(record, Fault):
        return Outcome(record.line, [], record.cause)
    try:
        candidates = _candidates(job, record.text, _spans(record))
    except (InputError, TooLarge) as error:
        return Outcome(record.line, [], str(error))
    lines = (json.dumps(_replaced(record, one), ensure_ascii=False) for one in candidates)
    # Half of a surrogate pair in another key goes out as the escape that it came in as.
    encoded = (line.encode(errors="backslashreplace") for line in lines)
    return Outcome(record.line, list(map(json_line, encoded)))


def _spans(record: Record) -> list[Values]:
    spans = record.values.get(key_named(record.values, "spans") or "spans") or []
    if not (isinstance(spans, list) and all(type(span) is dict for span in spans)):
        raise InputError('"spans" must be a list of objects with "start" and "end"')
    return spans


def _candidates(job: Job, text: str, spans: list[Values] | None) -> list[Values]:
    """A span is labelled with its index, by which `_replaced` finds its other keys again."""
    request = {**job.options, "model": _MODEL, "text": text}
    if spans:
        request["spans"] = [
            {key: span[key] for key in ("start", "end") if key in span} | {"label": str(index)}
            for index, span in enumerate(spans)
        ]
    (result,) = _engine(job.bundle, job.limits, job.device).answer(GENERATE, request)["results"]
    candidates: list[Values] = result["candidates"]
    return candidates


def _replaced(record: Record, candidate: Values) -> Values:
    new = record.values | {record.key: candidate["text"]}
    if spans := _spans(record):
        new[key_named(new, "spans") or "spans"] = [
            spans[int(span["label"])] | {"start": span["start"], "end": span["end"]}
            for span in candidate["spans"]
        ]
    return new | {key: candidate[key] for key in _ADDED if key in candidate}


@cache
def _engine(bundle: Path, limits: Limits, device: Device) -> Engine:
    with loading():
        return Engine({_MODEL: Bundle(bundle)}, start_backend(device), limits)
