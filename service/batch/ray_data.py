"""Running the batches on Ray Data. This machine reads and writes, so no files need be shared."""

import logging
import os
import pickle
from collections.abc import Generator, Iterable
from functools import partial
from itertools import islice
from typing import Any

import ray
import ray.data

from model_core.errors import SyntagmaError
from service.batch.job import Job, Rendered, Unit, parse_batch

# A dataset is held in memory, so a corpus goes through as several, of about 60 MB each.
_BATCHES_A_DATASET, _BATCHES_A_BLOCK = 2048, 4


def parsed_on_ray(
    job: Job, batches: Iterable[list[Unit]], workers: int | None
) -> Generator[list[Rendered], None, None]:
    """Joins the cluster of RAY_ADDRESS, or the one that runs on this machine."""
    try:
        # Ray would print what its workers say among the results.
        address = os.environ.get("RAY_ADDRESS") or "auto"
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except ConnectionError as error:
        raise SyntagmaError(
            "--ray: no cluster answers; set RAY_ADDRESS, or run `ray start --head`"
        ) from error
    try:
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order, context.enable_progress_bars = True, False
        context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        if job.device == "cuda" and not ray.cluster_resources().get("GPU"):
            raise SyntagmaError("device cuda: the Ray cluster has no GPU; use --device cpu")
        rows = ({"units": pickle.dumps(batch)} for batch in batches)
        while part := list(islice(rows, _BATCHES_A_DATASET)):
            dataset = ray.data.from_items(
                part, override_num_blocks=len(part) // _BATCHES_A_BLOCK + 1
            )
            parsed = dataset.map(
                partial(_parse_row, job),
                compute=ray.data.TaskPoolStrategy(size=workers),
                num_cpus=1,
                num_gpus=int(job.device == "cuda"),
            )
            for row in parsed.iter_rows():
                if isinstance(outcome := pickle.loads(row["outcome"]), str):
                    raise SyntagmaError(outcome)
                yield outcome
    finally:
        ray.shutdown()


def _parse_row(job: Job, row: dict[str, Any]) -> dict[str, Any]:
    """A fault that the user can fix comes back as its message, without Ray's traceback."""
    try:
        return {"outcome": pickle.dumps(parse_batch(job, pickle.loads(row["units"])))}
    except SyntagmaError as error:
        return {"outcome": pickle.dumps(str(error))}
