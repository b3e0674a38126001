"""A parser without its frozen encoder's weights, and how it becomes a whole bundle again."""

import io
import json
import lzma
import tarfile
from pathlib import Path
from typing import NamedTuple, cast

import safetensors.numpy
from pydantic import ValidationError

from model_core.bundle.manifest import FullManifest, Manifest
from model_core.bundle.published import (
    SETTINGS,
    TENSORS,
    TOKENIZER,
    BalancedWeights,
    PublishedWeights,
)
from model_core.bundle.reader import ACCURATE_NAME, ENGLISH, Bundle
from model_core.config import Config
from model_core.errors import BundleError
from model_core.networks.parser.architecture import PARSER, ParserEntry
from model_core.networks.parser.vocabulary import ParserVocabulary
from model_core.runtime.weights import Weights, pack_weights
from model_core.trees.scores import Floats

ACCURATE = ENGLISH.with_name(f"{ACCURATE_NAME}.tar.xz")
# With the publisher's files, these two decide the encoder's weights.
ORIGIN, BALANCE = "encoder/origin.json", "encoder/balance.safetensors"
LEMMATIZER = "parser/lemmatizer.json"
_CONTENTS, _VOCABULARY = "contents.json", "parser/vocabulary.json"
# A weight says nothing of the next, so contexts of position or of earlier bytes only cost.
_COMPRESSION = {"id": lzma.FILTER_LZMA2, "preset": 6 | lzma.PRESET_EXTREME, "lc": 0, "pb": 0}


class PublishedFile(Config):
    """What a downloaded file is checked against."""

    size: int
    sha256: str


class Origin(Config):
    """The encoder's files, at one commit of a repository on the Hugging Face Hub."""

    repository: str
    revision: str
    files: dict[str, PublishedFile]


class Contents(Config):
    """The part's share of a manifest."""

    parser: ParserEntry
    graphs: dict[str, dict[str, tuple[str, ...]]]


class TrainedPart(NamedTuple):
    """`files` are by their paths in a bundle."""

    contents: Contents
    files: dict[str, bytes]

    @classmethod
    def read(cls, path: Path) -> "TrainedPart":
        try:
            with tarfile.open(fileobj=io.BytesIO(lzma.decompress(path.read_bytes()))) as archive:
                files = {m.name: file.read() for m in archive if (file := archive.extractfile(m))}
            return cls(Contents.model_validate_json(files.pop(_CONTENTS)), files)
        except (OSError, lzma.LZMAError, tarfile.TarError, KeyError, ValidationError) as error:
            raise BundleError(f"{path}: missing or damaged; install Syntagma again") from error

    def archive(self) -> bytes:
        """The same part always gives the same bytes."""
        files = self.files | {_CONTENTS: self.contents.model_dump_json(exclude_none=True).encode()}
        with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
            for name in sorted(files, key=lambda name: (Path(name).suffix, name)):
                member = tarfile.TarInfo(name)
                member.size = len(files[name])
                archive.addfile(member, io.BytesIO(files[name]))
        return lzma.compress(buffer.getvalue(), filters=[_COMPRESSION])

    @property
    def origin(self) -> Origin:
        return Origin.model_validate_json(self.files[ORIGIN])

    def encoder_weights(self, published: dict[str, Path]) -> BalancedWeights:
        """`published` says where each of the origin's files is."""

        def read(name: str) -> Floats:
            # Opened anew, so that the pages of earlier tensors do not stay mapped.
            with safetensors.safe_open(published[TENSORS], "numpy") as file:
                tensor: Floats = file.get_tensor(name).astype("float32", copy=False)
            return tensor

        with safetensors.safe_open(published[TENSORS], "numpy") as file:
            names = file.keys()
        config = self.contents.parser.config.encoder
        assert config
        settings = json.loads(published[SETTINGS].read_bytes())
        weights = PublishedWeights(names, read, config.layers, settings)
        return BalancedWeights(weights, safetensors.numpy.load(self.files[BALANCE]))

    def converted_encoder(self, published: dict[str, Path]) -> dict[str, bytes]:
        """The files of the encoder that the part lacks."""
        weights = self.encoder_weights(published)
        files = pack_weights(cast(Weights, weights), weights.matrices)
        files[TOKENIZER] = published[TOKENIZER].read_bytes()
        return {f"encoder/{name}": content for name, content in files.items()}

    def encoder_of(self, bundle: Bundle) -> dict[str, bytes] | None:
        """The same files, from a bundle that was made with this encoder, if that one was."""
        if any(f not in bundle or bundle.read(f) != self.files[f] for f in (ORIGIN, BALANCE)):
            return None
        names = (f for f in bundle.manifest.files if f.startswith("encoder/"))
        return {f: bundle.read(f) for f in names if not f.endswith(".onnx")}

    def in_place_of(
        self, base: Bundle, name: str, encoder: dict[str, bytes]
    ) -> tuple[Manifest, dict[str, bytes]]:
        """`base` with this parser. Its segmenter and lemmatizer stay; what read its states goes."""
        old = base.manifest.entry(PARSER)
        assert old
        replaced, own = {PARSER.name, *PARSER.parts} - {"segmenter"}, self.contents.parser
        kept = [f for f in base.manifest.files if f.split("/")[0] not in replaced]
        files = {f: base.read(f) for f in (*kept, LEMMATIZER)} | encoder | self.files
        if not own.config.vector_size:
            # The segmenter joins "govern-⏎ment" by the words that the parser lists, and one on an
            # encoder needs few. Where it has no vectors, their list can hold the base's words.
            theirs = base.load(_VOCABULARY, ParserVocabulary)
            known = tuple(sorted({*theirs.words, *theirs.vector_words}))
            vocabulary = ParserVocabulary.model_validate_json(files[_VOCABULARY])
            vocabulary = vocabulary.model_copy(update={"vector_words": known})
            files[_VOCABULARY] = vocabulary.model_dump_json().encode()
        inherited = {
            "segmenter": old.segmenter,
            "credits": tuple(dict.fromkeys([*own.credits, *old.credits])),
            "dev_scores": own.dev_scores | segmenter_scores(old),
        }
        graphs = {n: graph for n, graph in base.manifest.graphs.items() if n not in replaced}
        manifest = FullManifest(
            name=name,
            version="",
            language=base.manifest.language,
            graphs=graphs | self.contents.graphs,
            files={},
            **base.manifest.entries | {PARSER.name: own.model_copy(update=inherited)},
        )
        return manifest, files


def segmenter_scores(entry: ParserEntry) -> dict[str, float]:
    return {name: score for name, score in entry.dev_scores.items() if name.endswith("_ends")}
