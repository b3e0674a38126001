"""Opening a bundle. Every fault is a `BundleError` that names the file."""

import hashlib
import json
from pathlib import Path

from pydantic import ValidationError

from model_core.bundle.manifest import FORMAT, MANIFEST, FullManifest, Manifest, version_of
from model_core.config import Schema, first_fault
from model_core.errors import BundleError
from model_core.networks.parser.architecture import PARSER

ENGLISH = Path(__file__).parent.parent / "models" / "en"
ACCURATE_NAME = "en-accurate"
HOW_TO_PULL = "`syntagma pull accurate` makes it, and SYNTAGMA_MODELS must name the folder it is in"
_REMEDY = "remove the bundle's folder, then copy or export it again"


class Bundle:
    """A folder of models for one language, whose files are checked against its manifest."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest = self._read_manifest()
        for name in self.manifest.files:
            self.read(name)

    def __contains__(self, name: str) -> bool:
        return name in self.manifest.files

    def read(self, name: str) -> bytes:
        if name not in self:
            raise BundleError(f"{self.path / MANIFEST}: does not list {name}; {_REMEDY}")
        content = self._bytes(name)
        if hashlib.sha256(content).hexdigest() != self.manifest.files[name]:
            cause = "its SHA-256 is not the manifest's"
            raise BundleError(f"{self.path / name}: damaged: {cause}; {_REMEDY}")
        return content

    def load(self, name: str, schema: type[Schema]) -> Schema:
        return self._validated(name, self.read(name), schema)

    def _bytes(self, name: str) -> bytes:
        try:
            return (self.path / name).read_bytes()
        except OSError as error:
            raise BundleError(f"{self.path / name}: {error.strerror}; {_REMEDY}") from error

    def _validated(self, name: str, content: bytes, schema: type[Schema]) -> Schema:
        try:
            return schema.model_validate_json(content)
        except ValidationError as error:
            cause = first_fault(error)
            raise BundleError(f"{self.path / name}: damaged: {cause}; {_REMEDY}") from error

    def _read_manifest(self) -> Manifest:
        content, file = self._bytes(MANIFEST).removeprefix(b"\xef\xbb\xbf"), self.path / MANIFEST
        # The format comes first: a newer manifest would otherwise look damaged.
        try:
            fields = json.loads(content)
            found = fields["format"]
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise BundleError(f"{file}: damaged: not JSON with a format; {_REMEDY}") from error
        if isinstance(found, int) and found > FORMAT:
            raise BundleError(
                f"{file}: format {found} is newer than this release reads ({FORMAT}); "
                "upgrade Syntagma"
            )
        manifest = self._validated(MANIFEST, content, FullManifest)
        if manifest.version != version_of(fields):
            raise BundleError(
                f"{file}: damaged: its version is not its contents' digest; {_REMEDY}"
            )
        return _migrated(manifest)


def _migrated(manifest: Manifest) -> Manifest:
    """Before format 4, a segmenter read text without the rules of layout."""
    if manifest.format >= 4 or not (parser := manifest.entry(PARSER)):
        return manifest
    segmenter = parser.segmenter.model_copy(update={"rules": False})
    parser = parser.model_copy(update={"segmenter": segmenter})
    return manifest.model_copy(update={PARSER.name: parser})


def find_bundles(folder: Path) -> list[Path]:
    """Return `folder` if it is a bundle, and else the bundles directly under it."""

    def is_bundle(path: Path) -> bool:
        # Weights without a manifest are a broken bundle, to be reported rather than skipped.
        return (path / MANIFEST).exists() or any(path.glob("*/weights.safetensors"))

    if not folder.is_dir():
        raise BundleError(f"{folder}: no such folder")
    if is_bundle(folder):
        return [folder]
    return [p for p in sorted(folder.iterdir()) if not p.name.startswith(".") and is_bundle(p)]


def open_bundles(folder: Path | None) -> dict[str, Bundle]:
    """Return the bundles by name. One under `folder` may replace the English one."""
    bundles: dict[str, Bundle] = {}
    for bundle in map(Bundle, find_bundles(folder) if folder else ()):
        other = bundles.setdefault(bundle.manifest.name, bundle)
        if other is not bundle:
            raise BundleError(
                f"{other.path} and {bundle.path} are both named {bundle.manifest.name!r}; "
                "export one again with another --name"
            )
    return bundles if "en" in bundles else {"en": Bundle(ENGLISH), **bundles}


def open_bundle(model: str | Path, folder: Path | None) -> Bundle:
    """Take a bundle's own folder, or a name among those of `open_bundles`."""
    # "en" is the shipped bundle even beside a folder of that name; "./en" is the folder.
    if model != "en" and Path(model).is_dir():
        return Bundle(Path(model))
    bundles = open_bundles(folder)
    if str(model) not in bundles:
        hint = f". {HOW_TO_PULL}" if model == ACCURATE_NAME else ""
        names = ", ".join(bundles)
        raise BundleError(f"model {model}: not a folder, and not one of: {names}{hint}")
    return bundles[str(model)]
