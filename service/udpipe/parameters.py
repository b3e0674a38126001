"""A request's parameters, from its query and its form."""

from collections.abc import Iterable, Iterator
from math import inf
from typing import Any
from urllib.parse import unquote_to_bytes

from python_multipart import create_form_parser

from model_core.errors import InputError

_MOST_PARAMETERS = 64
_BYTES_AT_ONCE = 16_384


def read_parameters(query: bytes, content_type: str, body: bytes) -> dict[str, str]:
    """The form wins over the query. A name without a value is there, and empty."""
    pairs, kind = list(_urlencoded(query)), content_type.partition(";")[0].strip().lower()
    if body and kind == "multipart/form-data":
        pairs += _multipart(content_type, body)
    elif body and kind in ("application/x-www-form-urlencoded", ""):
        pairs += _urlencoded(body)
    elif body:
        raise InputError("the body must be a urlencoded or a multipart form")
    return dict(_decoded(pairs))


def _decoded(pairs: Iterable[tuple[bytes, bytes]]) -> Iterator[tuple[str, str]]:
    for raw_name, value in pairs:
        name = raw_name.decode(errors="replace")
        try:
            yield name, value.decode()
        except UnicodeDecodeError as error:
            raise InputError(f"{name[:40]}: is not UTF-8 at byte {error.start}") from error


def _urlencoded(form: bytes) -> Iterator[tuple[bytes, bytes]]:
    if form.count(b"&") >= _MOST_PARAMETERS:
        raise InputError("there are too many parameters; write an & in data as %26")
    for pair in filter(None, form.replace(b"+", b" ").split(b"&")):
        name, _, value = pair.partition(b"=")
        yield _unquoted(name), _unquoted(value)


def _unquoted(value: bytes) -> bytes:
    """In parts, since the library splits at each % and so takes forty times the memory."""
    parts, start = [], 0
    while start < len(value):
        stop = value.find(b"%", start + _BYTES_AT_ONCE)
        stop = len(value) if stop < 0 else stop
        parts.append(unquote_to_bytes(value[start:stop]))
        start = stop
    return b"".join(parts)


def _multipart(content_type: str, body: bytes) -> list[tuple[bytes, bytes]]:
    pairs: list[tuple[bytes, bytes]] = []

    def add(name: bytes | None, value: bytes | None) -> None:
        pairs.append((name or b"", value or b""))
        if len(pairs) > _MOST_PARAMETERS:
            raise InputError("there are too many parts")

    headers: Any = {"Content-Type": content_type.encode("latin-1")}
    ended: list[bool] = []
    try:
        parser = create_form_parser(
            headers,
            lambda field: add(field.field_name, field.value),
            lambda file: add(file.field_name, file.file_object.getvalue()),  # type: ignore[union-attr]
            config={"MAX_MEMORY_FILE_SIZE": inf},  # users' text never reaches a disk
        )
        parser.on_end = lambda: ended.append(True)
        parser.write(body)
    except ValueError as error:
        raise InputError(f"the multipart form cannot be read: {str(error)[:200]}") from error
    if not ended:
        raise InputError("the multipart form lacks its closing boundary")
    return pairs
