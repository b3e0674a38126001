"""The server under load. Each module is one command. Linux only."""
