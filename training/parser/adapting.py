"""`--init`: going on from a bundle's parser, which keeps what the new treebank does not teach."""

from collections.abc import Sequence
from typing import Any, get_args

import torch
from torch import Tensor

from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import Bundle
from model_core.errors import InputError
from model_core.networks.architecture import Provenance
from model_core.networks.parser.annotator import Column
from model_core.networks.parser.architecture import PARSER
from model_core.networks.parser.encoder.network import EncoderNetwork
from model_core.networks.parser.lemmatizer import Lemmatizer, lemma_class
from model_core.networks.parser.network import ParserNetwork
from model_core.networks.parser.segmenter.tokenizer import TokenizerRules
from model_core.networks.parser.vocabulary import RESERVED_IDS, UNKNOWN, ParserVocabulary
from model_core.runtime.onnx_backend import OnnxBackend
from model_core.runtime.weights import StoredWeights
from model_core.text.document import BLANK, Sentence
from model_core.text.normalize import normalize
from training.parser.pretrained import Pretrained
from training.run import adapted


class Origin:
    """The bundle that a run starts from."""

    def __init__(self, bundle: Bundle) -> None:
        if not (entry := bundle.manifest.entry(PARSER)):
            raise InputError(f"--init {bundle.path}: the bundle has no parser")
        self.bundle, self.entry = bundle, entry
        self.pipeline = Pipeline(bundle, OnnxBackend(), only=PARSER)
        self.rules = bundle.load("segmenter/tokenizer.json", TokenizerRules)

    @property
    def recipe_tables(self) -> dict[str, Any]:
        """The weights fix these."""
        return {"network": self.entry.config, "segmenter": self.entry.segmenter, "encoder": None}

    def weights(self, network: str) -> dict[str, Tensor]:
        stored = StoredWeights(self.bundle, network)
        return {name: torch.tensor(stored[name]) for name in stored.names}

    def pretrained(self) -> Pretrained | None:
        if not (config := self.entry.config.encoder):
            return None
        network = EncoderNetwork(config).eval().requires_grad_(False)
        network.load_state_dict(self.weights("encoder"))
        return Pretrained(config, self.bundle.read("encoder/tokenizer.json").decode(), network)

    def inherited(self, own: Provenance) -> Provenance:
        return adapted(self.entry, self.pipeline.label, own)

    def complete(self, treebank: Sequence[Sentence]) -> None:
        """Predict the columns that a treebank leaves out, lest the parser unlearn them."""
        words = [word for sentence in treebank for word in sentence.words]
        given = {c for c in get_args(Column) if any(getattr(w, c) != BLANK for w in words)}
        if given >= {"upos", "xpos", "feats"} and all(word.deprel != BLANK for word in words):
            return
        trees = [(word.head, word.deprel) for word in words]
        self.pipeline[PARSER].parse(treebank, keep=given | {"lemma"})
        for word, (head, relation) in zip(words, trees, strict=True):
            guess = word.deprel if word.head == head else "dep" if head else "root"
            word.head, word.deprel = head, guess if relation == BLANK else relation

    def lemmatizer(self, train: Sequence[Sentence], learned: Lemmatizer) -> Lemmatizer:
        """The old tables, with an exception wherever they miss a lemma of the new treebank."""
        old = self.bundle.load("parser/lemmatizer.json", Lemmatizer)
        if not old.edits:
            return learned
        for word in (word for s in train for word in s.words if word.lemma != BLANK):
            lemma = learned.lemma(word)
            if old.lemma(word) != lemma:
                old.exceptions.setdefault(lemma_class(word), {})[normalize(word.form)] = lemma
        return old

    def extended(self, new: ParserVocabulary) -> ParserVocabulary:
        """Old entries keep their places."""
        old = self.pipeline[PARSER].vocabulary
        lists = ParserVocabulary.model_fields
        return ParserVocabulary(
            **{n: tuple(dict.fromkeys([*getattr(old, n), *getattr(new, n)])) for n in lists}
        )

    def initialize(self, network: ParserNetwork, vocabulary: ParserVocabulary) -> None:
        """A new word starts as the unknown one, and a new class as the mean of the old ones."""
        weights, wanted = self.weights("parser"), network.state_dict()
        if network.config.tags:
            column = network.config.tag_column
            old, new = (v.tag_ids(column) for v in (self.pipeline[PARSER].vocabulary, vocabulary))
            rows = [*range(RESERVED_IDS), *(old.get(tag, UNKNOWN) for tag in new)]
            weights["tags.weight"] = weights["tags.weight"][rows]
            weights["tag_of_analysis"] = wanted["tag_of_analysis"]
        for name, tensor in weights.items():
            if added := len(wanted[name]) - len(tensor):
                row = tensor[UNKNOWN] if name == "words.weight" else tensor.mean(0)
                weights[name] = torch.cat([tensor, row.expand(added, *row.shape)])
        network.load_state_dict(weights)
