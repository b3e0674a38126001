"""Syntagma's models, as the server and the training package share them.

Only the names in `__all__` are public. Everything else may change in any release.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
