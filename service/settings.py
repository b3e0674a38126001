"""Every setting of the server. Each is also an environment variable, as SYNTAGMA_<NAME>."""

import math
import os
from pathlib import Path
from typing import Any

from pydantic import Field, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from model_core.errors import InputError
from model_core.limits import Limits
from model_core.runtime.backend import Device

ENVIRONMENT_PREFIX = "SYNTAGMA_"
_CGROUP = Path("/sys/fs/cgroup")


class Settings(BaseSettings):
    """Flags override the environment."""

    model_config = SettingsConfigDict(
        env_prefix=ENVIRONMENT_PREFIX, env_ignore_empty=True, frozen=True
    )

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    models: Path | None = None
    device: Device = "auto"
    threads: PositiveInt | None = None
    workers: PositiveInt = 1
    root_path: str = ""

    max_body_bytes: PositiveInt = 2 * 1024 * 1024
    max_inputs: PositiveInt = 1024
    max_request_words: PositiveInt = 100_000
    max_sentence_words: PositiveInt = Limits.sentence_words
    max_run_characters: PositiveInt = Limits.run_characters
    max_sequence_length: PositiveInt = Limits.sequence_length
    max_n: PositiveInt = 32
    max_candidates: PositiveInt = 1024

    @classmethod
    def with_flags(cls, **flags: Any) -> "Settings":
        try:
            return cls(**{name: value for name, value in flags.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            variable = ENVIRONMENT_PREFIX + name.upper()
            source = variable if flags.get(name) is None else "--" + name.replace("_", "-")
            raise InputError(f"{source}: {fault['msg']}") from error

    @property
    def limits(self) -> Limits:
        return Limits(self.max_sentence_words, self.max_run_characters, self.max_sequence_length)

    @property
    def compute_threads(self) -> int:
        return self.threads or max(1, available_cores() // self.workers)


def available_cores(cgroup: Path = _CGROUP) -> int:
    """The cores that this process may use, within a container's CPU quota."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # v2, v1
        try:
            quota, period = map(int, " ".join((cgroup / f).read_text() for f in files).split())
        except (OSError, ValueError):  # no such cgroup, or "max"
            continue
        if quota > 0:
            return min(cores, math.ceil(quota / period))
    return cores
