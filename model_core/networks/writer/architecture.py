"""The writer in a bundle."""

from model_core.networks.architecture import Architecture, Loader, Provenance
from model_core.networks.writer.config import WriterConfig
from model_core.networks.writer.judge import Judge
from model_core.networks.writer.vocabulary import WriterVocabulary
from model_core.networks.writer.writer import Writer

_JUDGE = "writer/judge.json"


class WriterEntry(Provenance):
    """`backbone` is the pretrained model that it grew from."""

    config: WriterConfig
    backbone: str


def _load(entry: WriterEntry, loader: Loader) -> Writer:
    def build() -> object:
        from model_core.networks.writer.padded.network import PaddedNetwork

        return PaddedNetwork(entry.config, vocabulary)

    vocabulary = loader.files.load("writer/vocabulary.json", WriterVocabulary)
    judge = loader.files.load(_JUDGE, Judge) if _JUDGE in loader.files else None
    network, pads = loader.network("writer", build), loader.backend.name == "torch"
    return Writer(entry.config, vocabulary, network, judge, pads)


WRITER = Architecture("writer", WriterEntry, _load)
