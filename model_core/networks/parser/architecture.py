"""The parser in a bundle, with its segmenter, any encoder, and what reads its states."""

from model_core.limits import Limits
from model_core.networks.architecture import Architecture, Loader, Provenance
from model_core.networks.parser.config import Decoder, ParserConfig
from model_core.networks.parser.encoder.config import EncoderConfig
from model_core.networks.parser.encoder.encoder import Encoder
from model_core.networks.parser.entities.config import EntityConfig
from model_core.networks.parser.entities.gazetteer import Gazetteer
from model_core.networks.parser.entities.recognizer import Recognizer, WordVectors
from model_core.networks.parser.lemmatizer import Lemmatizer
from model_core.networks.parser.parser import Parser
from model_core.networks.parser.run_ons.config import RunOnConfig
from model_core.networks.parser.run_ons.reader import RunOnReader
from model_core.networks.parser.segmenter.config import SegmenterConfig
from model_core.networks.parser.segmenter.segmenter import Segmenter
from model_core.networks.parser.segmenter.tokenizer import TokenizerRules
from model_core.networks.parser.vocabulary import ParserVocabulary
from model_core.text.document import Document


class EntitiesEntry(Provenance):
    """It reads one parser's states, so it is a part of that parser, and goes when that does."""

    config: EntityConfig


class RunOnsEntry(Provenance):
    """It reads the parser's states too."""

    config: RunOnConfig


class ParserEntry(Provenance):
    """`decoder` is the one used when a request names none."""

    config: ParserConfig
    segmenter: SegmenterConfig
    decoder: Decoder
    entities: EntitiesEntry | None = None
    run_ons: RunOnsEntry | None = None


class TextParser(Parser):
    """A parser with the segmenter that finds its words."""

    def __init__(self, entry: ParserEntry, loader: Loader) -> None:
        def build() -> object:
            from model_core.networks.parser.network import ParserNetwork

            return ParserNetwork(entry.config, vocabulary)

        encoder = _encoder(entry.config.encoder, loader) if entry.config.encoder else None
        vocabulary = loader.files.load("parser/vocabulary.json", ParserVocabulary)
        run_ons = _run_ons(entry.run_ons.config, self, loader) if entry.run_ons else None
        self.segmenter = _segmenter(entry.segmenter, vocabulary, run_ons, loader)
        lemmatizer = loader.files.load("parser/lemmatizer.json", Lemmatizer)
        network = loader.network("parser", build)
        recognizer = _recognizer(entry.entities.config, loader) if entry.entities else None
        super().__init__(
            entry.config, vocabulary, lemmatizer, entry.decoder, network, encoder, recognizer
        )

    def parse_text(self, text: str, split_sentences: bool = True) -> Document:
        """Segment and parse with the default options and limits."""
        document = self.segmenter.segment(text, split_sentences, Limits())
        self.parse(document.sentences)
        return document

    def warm_up(self) -> None:
        document = self.segmenter.segment("ready at last it is", True, Limits())
        self.parse(document.sentences, entities=bool(self._recognizer))


def _segmenter(
    config: SegmenterConfig,
    vocabulary: ParserVocabulary,
    run_ons: RunOnReader | None,
    loader: Loader,
) -> Segmenter:
    def build() -> object:
        from model_core.networks.parser.segmenter.network import SegmenterNetwork

        return SegmenterNetwork(config)

    rules = loader.files.load("segmenter/tokenizer.json", TokenizerRules)
    known = frozenset((*vocabulary.words, *vocabulary.vector_words))
    return Segmenter(rules, config, loader.network("segmenter", build), known, run_ons)


def _run_ons(config: RunOnConfig, parser: Parser, loader: Loader) -> RunOnReader:
    def build() -> object:
        from model_core.networks.parser.run_ons.network import RunOnNetwork

        return RunOnNetwork(config)

    return RunOnReader(parser, loader.network("run_ons", build))


def _encoder(config: EncoderConfig, loader: Loader) -> Encoder:
    def build() -> object:
        from model_core.networks.parser.encoder.network import EncoderNetwork

        return EncoderNetwork(config)

    tokenizer = loader.files.read("encoder/tokenizer.json").decode()
    return Encoder(config, tokenizer, loader.network("encoder", build))


def _recognizer(config: EntityConfig, loader: Loader) -> Recognizer:
    def build() -> object:
        from model_core.networks.parser.entities.network import EntityNetwork

        return EntityNetwork(config, gazetteer)

    gazetteer = loader.files.load("entities/gazetteer.json", Gazetteer)
    network = loader.network("entities", build)
    return Recognizer(config, gazetteer, WordVectors(loader.files), network)


PARSER = Architecture(
    "parser",
    ParserEntry,
    TextParser,
    parts=("segmenter", "encoder", "entities", "run_ons"),
    is_from_format_1=True,
)
