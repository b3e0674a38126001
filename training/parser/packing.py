"""Cutting a trained bundle down to the part that `syntagma pull` completes."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import numpy as np
import safetensors.numpy
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from typer import Option

from model_core.bundle.published import FILES, TOKENIZER
from model_core.bundle.reader import Bundle
from model_core.bundle.trained_part import (
    ACCURATE,
    BALANCE,
    LEMMATIZER,
    ORIGIN,
    Contents,
    Origin,
    PublishedFile,
    TrainedPart,
    segmenter_scores,
)
from model_core.command_line import new_app, run_app
from model_core.errors import InputError
from model_core.networks.parser.architecture import PARSER
from model_core.runtime.weights import INTEGERS, SCALE, StoredWeights
from model_core.text.files import replacing
from model_core.trees.scores import Floats

_BALANCE_BITS = 5
app = new_app("")


@app.command()
def pack(
    bundle: Path,
    revision: Annotated[str, Option(help="The commit of the encoder that the bundle was made of.")],
    credit: Annotated[str, Option(help="The encoder's licence and makers.")],
    out: Path = ACCURATE,
) -> None:
    """Pack a bundle's parser without its pretrained encoder's weights."""
    trained = Bundle(bundle)
    if not ((entry := trained.manifest.entry(PARSER)) and entry.config.encoder):
        raise InputError(f"{bundle}: has no parser on a pretrained encoder")
    source = entry.config.encoder.source
    published = {name: Path(hf_hub_download(source, name, revision=revision)) for name in FILES}
    archive = trained_part(trained, published, revision, credit).archive()
    with replacing(out) as scratch:
        scratch.write_bytes(archive)
    print(f"{out}: wrote {len(archive):,} bytes")


def trained_part(
    bundle: Bundle, published: dict[str, Path], revision: str, credit: str
) -> TrainedPart:
    """`published` says where each of the encoder's own files is."""
    entry = bundle.manifest.entry(PARSER)
    assert entry
    assert entry.config.encoder
    names = [f for f in bundle.manifest.files if f.startswith("parser/") and f != LEMMATIZER]
    names += [f"encoder/{function}.onnx" for function in bundle.manifest.graphs["encoder"]]
    files = {name: bundle.read(name) for name in names}
    stored = StoredWeights(bundle, "encoder")
    balance = {name: stored[name] for name in stored.names if name.endswith((".centre", ".gains"))}
    files[BALANCE] = safetensors.numpy.save(balance)
    pinned = {name: _pinned(path) for name, path in published.items()}
    origin = Origin(repository=entry.config.encoder.source, revision=revision, files=pinned)
    files[ORIGIN] = origin.model_dump_json().encode()
    scores = {n: score for n, score in entry.dev_scores.items() if n not in segmenter_scores(entry)}
    changes: dict[str, object] = {"credits": (*entry.credits, credit), "dev_scores": scores}
    changes |= {"entities": None, "run_ons": None}
    graphs = {name: bundle.manifest.graphs[name] for name in ("parser", "encoder")}
    part = TrainedPart(Contents(parser=entry.model_copy(update=changes), graphs=graphs), files)
    if name := _first_difference(bundle, stored, part, published):
        raise InputError(f"{bundle.path}: its encoder's {name} is not that of revision {revision}")
    smaller = {BALANCE: safetensors.numpy.save({n: _few_digits(a) for n, a in balance.items()})}
    read = {name for names in graphs["parser"].values() for name in names}
    for name in files:
        if name.startswith("parser/weights"):
            smaller[name] = _compressible(files[name], read)
    return part._replace(files=files | smaller)


def _few_digits(values: Floats) -> NDArray[np.float16]:
    """A layer computes the same for any centre and gains, so they need not be exact."""
    fractions, exponents = np.frexp(values)
    rounded = np.ldexp(np.rint(fractions * 2**_BALANCE_BITS), exponents - _BALANCE_BITS)
    return np.asarray(rounded, np.float16)


def _compressible(file: bytes, read: Collection[str]) -> bytes:
    """Zero the matrices that only training reads, and give tables the others' 7 bits."""
    weights = safetensors.numpy.load(file)
    for name in [name for name in weights if name + SCALE in weights]:
        if name not in read and name + INTEGERS not in read:
            weights[name] = np.zeros_like(weights[name])
        elif np.abs(weights[name]).max() > 64:
            weights[name] = np.rint(weights[name] / 2).astype(np.int8)
            weights[name + SCALE] = weights[name + SCALE] * 2
    return safetensors.numpy.save(weights)


def _pinned(path: Path) -> PublishedFile:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return PublishedFile(size=path.stat().st_size, sha256=digest)


def _first_difference(
    bundle: Bundle, stored: StoredWeights, part: TrainedPart, published: dict[str, Path]
) -> str | None:
    """Between the encoder that a pull would make and the trained one, beyond their rounding."""
    if published[TOKENIZER].read_text("utf-8") != bundle.read(f"encoder/{TOKENIZER}").decode():
        return TOKENIZER
    weights = part.encoder_weights(published)
    for name in stored.names:
        trained = stored[name]
        step = stored[name + SCALE] if trained.ndim == 2 else 0.01 * np.abs(trained).max()
        if name not in weights or (pulled := weights[name]).shape != trained.shape:
            return name
        if (np.abs(pulled - trained) > step).any():
            return name
    return None


if __name__ == "__main__":
    run_app(app)
