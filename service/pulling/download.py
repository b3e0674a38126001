"""Getting an encoder's published files, each checked by its SHA-256."""

import hashlib
import io
import sys
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_url, try_to_load_from_cache
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from model_core.bundle.trained_part import Origin, PublishedFile
from model_core.errors import InputError

# A failed download of less may be a proxy's own page, which is no start to go on from.
_PAGE_BYTES = 1_000_000


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def megabytes(size: int) -> str:
    return f"{-(-size // 1_000_000):,} MB"


def from_folder(origin: Origin, folder: Path) -> dict[str, Path]:
    """The user's own copies."""
    if not folder.is_dir():
        raise InputError(f"--from {folder}: not a folder. {_by_hand(origin)}")
    for name, wanted in origin.files.items():
        if fault := _fault(folder / name, wanted):
            raise InputError(f"{folder / name}: {fault}. {_by_hand(origin)}")
    return {name: folder / name for name in origin.files}


def from_cache(origin: Origin) -> dict[str, Path]:
    """Those that Hugging Face's own cache holds, which is only read."""
    found = {}
    for name, wanted in origin.files.items():
        try:
            path = try_to_load_from_cache(origin.repository, name, revision=origin.revision)
            if isinstance(path, str) and not _fault(Path(path), wanted):
                found[name] = Path(path)
        except PermissionError:  # another user's cache
            continue
    return found


def download(origin: Origin, name: str, folder: Path) -> Path:
    """Go on from whatever an earlier run has left in `folder`.

    `hf_hub_download` would start again: it removes an unfinished file.
    """
    path, wanted, url = folder / name, origin.files[name], _url(origin, name)
    if (done := downloaded(path)) >= wanted.size:
        if not _fault(path, wanted):
            return path
        path.unlink()
        done = 0
    resumed = f", going on from {done * 100 // wanted.size}%" if done else ""
    say(f"downloading {name} of {origin.repository} ({megabytes(wanted.size)}{resumed})")
    try:
        with _LoggedFile(path, wanted.size) as file:
            http_get(
                url,
                file,
                resume_size=done,
                headers=build_hf_headers(),
                expected_size=wanted.size,
                displayed_filename=name,
            )
    except Exception as error:  # the Hub's client and its transport share no base class
        if isinstance(error, OSError) and error.errno:
            raise
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        if downloaded(path) < min(wanted.size, _PAGE_BYTES):
            path.unlink()
        raise InputError(
            f"{name} could not be downloaded: {cause}.\n"
            "Run the command again to go on. HTTPS_PROXY names a proxy, and HF_ENDPOINT a mirror.\n"
            f"{_by_hand(origin)}"
        ) from error
    if fault := _fault(path, wanted):
        path.unlink()
        raise InputError(
            f"{url}: {fault}, so it was removed. Run the command again, and check any proxy or "
            f"mirror.\n{_by_hand(origin)}"
        )
    return path


def downloaded(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


class _LoggedFile(io.BufferedWriter):
    """Appends, and tells a log of each tenth. The client draws its bar only on a terminal."""

    def __init__(self, path: Path, size: int) -> None:
        super().__init__(io.FileIO(path, "ab"))
        self._size = size

    def write(self, chunk: Any, /) -> int:
        before, written = self.tell(), super().write(chunk)
        if before * 10 // self._size < self.tell() * 10 // self._size < 10:
            if not sys.stderr.isatty():
                say(f"  {self.tell() * 100 // self._size}%")
        return written


def _fault(path: Path, wanted: PublishedFile) -> str | None:
    if not path.is_file():
        return "no such file"
    if (size := path.stat().st_size) != wanted.size:
        return f"has {size:,} bytes, and the published file has {wanted.size:,}"
    with path.open("rb") as file:
        is_same = hashlib.file_digest(file, "sha256").hexdigest() == wanted.sha256
    return None if is_same else "its SHA-256 is not the published file's"


def _url(origin: Origin, name: str) -> str:
    return hf_hub_url(origin.repository, name, revision=origin.revision)


def _by_hand(origin: Origin) -> str:
    urls = "".join(f"\n  {_url(origin, name)}" for name in origin.files)
    return f"Without a network here, save these elsewhere and name their folder with --from:{urls}"
