"""The same application on Ray Serve: `serve run service.ray_serve:app replicas=4`."""

from typing import Any

from fastapi import FastAPI
from pydantic import PositiveInt
from ray import serve

from model_core.config import Config
from service.logs import start_logging
from service.server import load_app
from service.settings import Settings

# A replica's own queue decides what is too much, and needs many requests to fill its batches.
_REQUESTS_A_REPLICA = 4096


class Arguments(Config):
    replicas: PositiveInt = 1


def app(arguments: Arguments) -> Any:
    """The settings are the SYNTAGMA_ variables where this runs, with one thread by default."""
    settings = Settings.with_flags()
    settings = settings.model_copy(update={"threads": settings.threads or 1})

    def build() -> FastAPI:
        start_logging(settings.log_level)
        return load_app(settings)

    deployment = serve.deployment(
        name="syntagma",
        num_replicas=arguments.replicas,
        max_ongoing_requests=_REQUESTS_A_REPLICA,
        graceful_shutdown_timeout_s=settings.max_request_seconds + 10,
        ray_actor_options={
            "num_cpus": settings.threads,
            "num_gpus": int(settings.device == "cuda"),
        },
        logging_config={"enable_access_log": False},
    )
    return deployment(serve.ingress(build)()).bind()
