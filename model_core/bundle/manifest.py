"""A bundle's `manifest.json`."""

import hashlib
import json
from typing import Annotated, Any, Literal

from pydantic import Field

from model_core.config import Config
from model_core.parser.config import Decoder, ParserConfig
from model_core.realizer.config import RealizerConfig
from model_core.savae.config import SavaeConfig
from model_core.segmenter.config import SegmenterConfig

MANIFEST = "manifest.json"
FORMAT = 3
NAME_PATTERN = r"^\w[\w.-]*$"
# Each has a folder of its own. The first three make up one model, the parser.
NetworkName = Literal["parser", "segmenter", "encoder", "savae", "realizer"]
FilePath = Annotated[str, Field(pattern=r"^\w+/\w[\w.]*$")]


class DataFile(Config):
    """A file that a model learned from."""

    name: str
    sentences: int


class Provenance(Config):
    """Where a model came from, and its scores on the dev set when its training ended."""

    data: tuple[DataFile, ...]
    # The bundle that labelled the raw text among them, as name@version.
    teacher: str | None = None
    # The bundle whose weights training started from, likewise.
    adapted_from: str | None = None
    licence: str | None = None
    credits: tuple[str, ...] = ()
    dev_scores: dict[str, float] = {}


class ParserEntry(Provenance):
    """`decoder` is the one used when a request names none."""

    config: ParserConfig
    segmenter: SegmenterConfig
    decoder: Decoder


class SavaeEntry(Provenance):
    """The Syntax-Aware VAE."""

    config: SavaeConfig


class RealizerEntry(Provenance):
    """The model that keeps a sentence's content."""

    config: RealizerConfig


class Manifest(Config):
    """`version` is the `version_of` the other fields."""

    format: int = FORMAT
    name: str = Field(pattern=NAME_PATTERN)
    version: str
    language: str
    parser: ParserEntry | None = None
    savae: SavaeEntry | None = None
    realizer: RealizerEntry | None = None
    # For each network and function, the weights that its ONNX graph reads.
    graphs: dict[NetworkName, dict[str, tuple[str, ...]]]
    # SHA-256 by path.
    files: dict[FilePath, str]


def version_of(manifest: dict[str, Any]) -> str:
    """Digest all that results depend on. It reads the JSON, which later defaults cannot change."""
    settings = [
        (manifest.get(model) or {}).get(key)
        for model in ("parser", "savae")
        for key in ("config", "segmenter", "decoder")
    ]
    if realizer := manifest.get("realizer"):
        settings.append(realizer.get("config"))
    canonical = json.dumps([settings, manifest["graphs"], manifest["files"]], sort_keys=True)
    return hashlib.sha256(canonical.encode()).hexdigest()[:8]
