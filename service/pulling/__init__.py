"""The command `syntagma pull`, which is the only code of the service that downloads."""
