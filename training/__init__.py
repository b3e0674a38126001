"""Offline training, evaluation and export: the command `syntagma-train`."""
