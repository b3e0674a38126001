"""The SAVAE's sentences: CoNLL-U as it is tagged, and plain text as our parser tags it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from model_core.bundle.reader import Bundle
from model_core.errors import FormatError, InputError
from model_core.limits import Limits
from model_core.parser.parser import Parser
from model_core.pipeline import Pipeline
from model_core.runtime.onnx_backend import OnnxBackend
from model_core.runtime.torch_backend import TorchBackend
from model_core.savae.vocabulary import fine_tag
from model_core.segmenter.segmenter import Segmenter
from model_core.text.conllu import read_conllu, write_conllu
from model_core.text.document import BLANK, Document, Sentence
from model_core.text.files import read_lines, replacing
from model_core.text.layout import describe_layout, lay_out
from training.console import console, progress_bar
from training.corpora import is_conllu, segment_lines
from training.run import digest_of

_LINES_AT_ONCE = 10_000


class CorpusReader:
    """Tagged text is kept in `cache`, so that a resumed run does not tag it again."""

    def __init__(self, tagger: Bundle | None, cache: Path, device: str) -> None:
        self._tagger, self._cache, self._device = tagger, cache, device

    def tagged(self, path: Path) -> list[Sentence]:
        source = path if is_conllu(path) else self._tagged_copy(path)
        sentences = _read(source)
        for sentence in sentences:
            if any(fine_tag(word) == BLANK for word in sentence.words):
                if source != path:
                    raise InputError(f"{self._bundle.path}: its parser has no tags; give --parser")
                cause = "a word of this sentence has no tag; give untagged text as plain lines"
                raise FormatError(str(source), sentence.line, cause)
        return sentences

    def untagged(self, path: Path) -> list[Sentence]:
        return _read(path) if is_conllu(path) else list(segment_lines(path, self._segmenter))

    @property
    def _bundle(self) -> Bundle:
        if self._tagger is None:
            raise InputError("plain text needs a parser to tag it; give --parser, or train one")
        return self._tagger

    @cached_property
    def _segmenter(self) -> Segmenter:
        return Pipeline(self._bundle, OnnxBackend(), with_savae=False).segmenter

    @cached_property
    def _parser(self) -> Parser:
        # Torch takes whole batches, which is several times as fast as sentence by sentence.
        return Pipeline(self._bundle, TorchBackend(self._device), with_savae=False).parser

    def _tagged_copy(self, path: Path) -> Path:
        parser = self._bundle.manifest.files.get("parser/weights.safetensors", "")
        copy = self._cache / f"tagged-{digest_of([path])[:12]}-{parser[:12]}.conllu"
        if copy.exists():
            return copy
        console.print(f"{path}: tagging with the parser of {self._bundle.path}")
        with replacing(copy) as scratch, scratch.open("w", encoding="utf-8") as file:
            for document in self._parse_lines(path):
                describe_layout(document)
                file.writelines(map(write_conllu, document.sentences))
        return copy

    def _parse_lines(self, path: Path) -> Iterator[Document]:
        with progress_bar() as bar:
            total = sum(1 for _ in read_lines(path))
            lines = iter(bar.track(read_lines(path), total, description="tagging"))
            while chunk := list(islice(lines, _LINES_AT_ONCE)):
                documents = [
                    self._segmenter.segment(line.strip(), False, Limits()) for line in chunk
                ]
                self._parser.parse([s for document in documents for s in document.sentences])
                yield from documents


def _read(path: Path) -> list[Sentence]:
    """Offsets tell the vocabulary which words touch their neighbours."""
    return lay_out(list(read_conllu(read_lines(path), str(path)))).sentences
