"""Syntagma's models, as the server and the training package share them.

Only the names in `__all__` are public. Everything else may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from model_core.errors import SyntagmaError

__version__ = "0.1.0"
__all__ = ["Model", "SyntagmaError", "__version__", "load"]

if TYPE_CHECKING:
    from model_core.interface import Model, load
else:

    def __getattr__(name: str) -> object:
        """The interface takes a second to import, which `syntagma --help` must not wait for."""
        if name in __all__:
            return getattr(import_module("model_core.interface"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
