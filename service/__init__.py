"""The HTTP service and the command `syntagma`."""
