"""Fetching a Universal Dependencies treebank by name."""

import re
import shutil
import tarfile
import tempfile
import urllib.request
import zlib
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from urllib.error import HTTPError

from model_core.errors import InputError
from model_core.text.files import replacing

UD_REPOSITORIES = "https://github.com/UniversalDependencies"
_WANTED = re.compile(r"[\w-]+\.conllu|LICENSE\.txt|README\.(md|txt)")


def download_treebank(name: str, release: str, out: Path, base_url: str) -> list[Path]:
    """Save the CoNLL-U files, licence and README of a treebank such as `English-EWT`."""
    repository = "UD_" + name.removeprefix("UD_")
    if not re.fullmatch(r"\w+-\w+", repository, re.ASCII) or not re.fullmatch(r"\d+\.\d+", release):
        raise InputError(
            f"{name} {release}: expected a name like English-EWT and a release like 2.16"
        )
    if not base_url.startswith(("https://", "http://")):
        raise InputError(f"--base-url {base_url}: must start with https:// or http://")
    url = f"{base_url.rstrip('/')}/{repository}/archive/refs/tags/r{release}.tar.gz"
    try:
        # The whole archive is read first, so that a broken download writes nothing.
        with tempfile.TemporaryFile() as download:
            with urllib.request.urlopen(url, timeout=60) as response:
                shutil.copyfileobj(response, download)
            download.seek(0)
            with tarfile.open(fileobj=download, mode="r:gz") as archive:
                return _extract(archive, repository, out)
    except HTTPError as error:
        raise InputError(
            f"{url}: HTTP {error.code}; check the name and release at universaldependencies.org"
        ) from error
    except (OSError, EOFError, HTTPException, tarfile.TarError, zlib.error) as error:
        raise InputError(f"{url}: cannot be downloaded: {error}") from error


def _extract(archive: tarfile.TarFile, repository: str, out: Path) -> list[Path]:
    members = {}
    for member in archive.getmembers():
        parts = PurePosixPath(member.name).parts
        if member.isfile() and len(parts) == 2 and _WANTED.fullmatch(parts[1]):
            is_data = parts[1].endswith(".conllu")
            members[out / (parts[1] if is_data else f"{repository}.{parts[1]}")] = member
    if not any(path.suffix == ".conllu" for path in members):
        raise InputError(f"{repository}: this release holds no CoNLL-U files")
    out.mkdir(parents=True, exist_ok=True)
    for path, member in members.items():
        source = archive.extractfile(member)
        assert source
        with replacing(path) as scratch, scratch.open("wb") as file:
            shutil.copyfileobj(source, file)
    return sorted(members)
