"""Reading and writing users' files."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from model_core.errors import FormatError, InputError

STANDARD_STREAM = Path("-")
_OPENERS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".gz": gzip.open, ".bz2": bz2.open}
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


def read_lines(path: Path) -> Iterator[str]:
    """Stream the lines, with their ends, of a UTF-8 or UTF-16 file that may be compressed."""
    opener = _OPENERS.get(path.suffix.lower(), open)
    try:
        with sys.stdin.buffer if path == STANDARD_STREAM else opener(path, "rb") as source:
            binary: Any = source
            wide = binary.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            encoding = "utf-16" if wide else "utf-8-sig"
            # Escaping bad bytes, rather than raising, lets the error name their line.
            lines = io.TextIOWrapper(binary, encoding, errors="surrogateescape", newline="")
            for number, line in enumerate(lines, 1):
                if _NOT_TEXT.search(line):
                    raise FormatError(str(path), number, "not UTF-8 text; save the file as UTF-8")
                yield line
    except (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read: {cause}") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the name `path` only if the block finishes."""
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def writing(path: Path | None) -> Iterator[BinaryIO]:
    """Yield standard output, or a file that appears under `path` only once it is whole."""
    if path is None or path == STANDARD_STREAM:
        yield sys.stdout.buffer
    elif not path.parent.is_dir():
        raise InputError(f"{path}: cannot be written: there is no folder {path.parent}")
    elif path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as file:
            yield file
    else:
        with replacing(path.resolve()) as scratch, scratch.open("wb") as file:
            yield file
