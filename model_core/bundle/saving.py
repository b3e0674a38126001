"""Putting a bundle in a folder, whole or not at all."""

import hashlib
import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from model_core.bundle.manifest import MANIFEST, Manifest, version_of
from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import Bundle
from model_core.errors import InputError
from model_core.runtime.onnx_backend import OnnxBackend
from model_core.text.files import replacing


def existing_bundle(out: Path) -> Bundle | None:
    """Refuse a folder that holds anything but a bundle, since saving replaces it."""
    if not out.exists() and (old := _set_aside(out.resolve())).is_dir():
        old.rename(out)  # a save was killed between its two renames
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return None
    if not (out / MANIFEST).exists():
        raise InputError(f"{out} exists and is not a bundle; choose a new or empty folder")
    return Bundle(out)


def sealed(manifest: Manifest, files: Mapping[str, bytes]) -> Manifest:
    """The manifest with these files' digests, and the version that follows from them."""
    digests = {file: hashlib.sha256(files[file]).hexdigest() for file in sorted(files)}
    manifest = manifest.model_copy(update={"files": digests})
    version = version_of(manifest.model_dump(mode="json", exclude_none=True))
    return manifest.model_copy(update={"version": version})


def save_bundle(
    out: Path, manifest: Manifest, files: Mapping[str, bytes], old: Bundle | None
) -> str:
    """Take the place of `old` once the new bundle has loaded and run. Return its name@version."""
    manifest = sealed(manifest, files)
    fields = manifest.model_dump(mode="json", exclude_none=True)
    files = {**files, MANIFEST: json.dumps(fields, indent=1).encode() + b"\n"}
    _replace_folder(out.resolve(), files, superseded=[*old.manifest.files] if old else [])
    return f"{manifest.name}@{manifest.version}"


def remove_unfinished(out: Path) -> None:
    """Remove what killed saves have left. No other save to `out` may be running."""
    out = out.resolve()
    for path in out.parent.iterdir():
        if path.name.startswith(f".{out.name}.") and path.suffix == ".partial":
            shutil.rmtree(path, ignore_errors=True)


def _replace_folder(out: Path, files: Mapping[str, bytes], superseded: Sequence[str]) -> None:
    new, old = out.with_name(f".{out.name}.{os.getpid()}.partial"), _set_aside(out)
    try:
        if out.exists():
            shutil.copytree(out, new)
        for file in superseded:
            (new / file).unlink()
        for file, content in files.items():
            (new / file).parent.mkdir(parents=True, exist_ok=True)
            with replacing(new / file) as scratch:
                scratch.write_bytes(content)
        Pipeline(Bundle(new), OnnxBackend()).warm_up()
        if out.exists():
            shutil.rmtree(old, ignore_errors=True)
            out.rename(old)
        new.rename(out)
        shutil.rmtree(old, ignore_errors=True)
    finally:
        if old.exists() and not out.exists():
            old.rename(out)
        shutil.rmtree(new, ignore_errors=True)


def _set_aside(out: Path) -> Path:
    return out.with_name(f".{out.name}.old")
