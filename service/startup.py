"""Preparing a process of the command `syntagma` to run models."""

import sys

from model_core.runtime.backend import Backend, choose_backend
from service.settings import Settings


def start_backend(settings: Settings) -> Backend:
    """Choose the device, and keep libraries from taking threads or memory that we do not need."""
    backend = choose_backend(settings.device)
    if "torch" in sys.modules:
        sys.modules["torch"].set_num_threads(1)
    elif "spacy" not in sys.modules:
        # Where torch is installed, spaCy imports it, which costs seconds and hundreds of MB.
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            import spacy  # noqa: F401
        finally:
            del sys.modules["torch"]
    return backend
