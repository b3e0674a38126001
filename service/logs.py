"""The server's log: one JSON object a line on standard error, with none of the users' text."""

import logging
import traceback
from datetime import UTC, datetime

import orjson

log = logging.getLogger("syntagma")


class JsonFormatter(logging.Formatter):
    """A record's `fields`, given through `extra`, join the line."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage().encode(errors="backslashreplace").decode(),
            "process": record.process,
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own message may quote the input, so only its place is given.
            frames = traceback.extract_tb(error.__traceback__)
            line["exception"] = type(error).__qualname__
            line["traceback"] = [f"{at.filename}:{at.lineno} {at.name}" for at in frames]
        return orjson.dumps(line).decode()


def start_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in (log.name, "uvicorn"):
        logging.getLogger(name).setLevel(level.upper())
    # Its warnings quote the bytes that it could not read.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
