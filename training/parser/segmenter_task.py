"""The segmenter as a training task, over the text that a treebank's sentences make up."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from model_core.limits import Limits
from model_core.segmenter.config import SegmenterConfig
from model_core.segmenter.features import Cut, piece_features
from model_core.segmenter.network import SegmenterNetwork
from model_core.segmenter.tokenizer import TOUCHING, Tokenizer, TokenizerRules
from model_core.text.document import Sentence
from model_core.text.layout import lay_out, opens_paragraph
from training.loop import Schedule, Task, batches_by_length
from training.parser.objective import NO_TARGET

Recase = Callable[[str], str]
_WINDOW = 48
_UNSEEN_WORD_RATE, _RESHUFFLE_RATE = 0.15, 0.3
_CASE_RATES: dict[Recase, float] = {str: 0.92, str.lower: 0.05, str.upper: 0.03}
_TAGGING_WEIGHT = 0.3


class Window(NamedTuple):
    """Consecutive pieces: `features` is [T, FEATURES], and the targets are [T]."""

    features: Tensor
    cuts: Tensor
    tags: Tensor


class SegmenterObjective(nn.Module):
    """Also predicting parts of speech teaches where a clause ends when no mark says so."""

    def __init__(self, config: SegmenterConfig, tag_count: int) -> None:
        super().__init__()
        self.network = SegmenterNetwork(config)
        self.tagger = nn.Linear(2 * config.hidden, tag_count)


class SegmenterTask(Task[Window]):
    """Each epoch orders the paragraphs anew, and cuts the text into other windows."""

    module: SegmenterObjective

    def __init__(
        self,
        config: SegmenterConfig,
        schedule: Schedule,
        rules: TokenizerRules,
        train: Sequence[Sentence],
        dev: Sequence[Sentence],
    ) -> None:
        tags = sorted({word.upos for sentence in train for word in sentence.words})
        self.tag_ids = {tag: i for i, tag in enumerate(tags)}
        self.module, self.schedule = SegmenterObjective(config, len(tags)), schedule
        self.tokenizer, self.buckets = Tokenizer(rules), config.buckets
        self.train = list(_paragraphs(train))
        self.dev = [self._encode(paragraph, str) for paragraph in _paragraphs(dev)]

    def batches(self, rng: random.Random) -> list[list[Window]]:
        sentences = [sentence for paragraph in self.train for sentence in paragraph]
        encoded = []
        for paragraph in rng.sample(self.train, len(self.train)):
            if rng.random() < _RESHUFFLE_RATE:
                paragraph = rng.sample(sentences, len(paragraph))
            (recase,) = rng.choices(list(_CASE_RATES), list(_CASE_RATES.values()))
            encoded.append(self._encode(paragraph, recase))
        columns = (torch.split(torch.cat(column), _WINDOW) for column in zip(*encoded, strict=True))
        windows = (Window(*parts) for parts in zip(*columns, strict=True))
        return batches_by_length(((len(w.cuts), w) for w in windows), self.schedule, rng)

    def loss(self, batch: Sequence[Window], progress: float) -> tuple[Tensor, dict[str, float]]:
        features, cuts, tags = (torch.stack(c).to(self.device) for c in zip(*batch, strict=True))
        # An unseen word hashes to some other feature's bucket, so training shows that too.
        words = features[..., 0]
        unseen = torch.rand(words.shape, device=self.device) < _UNSEEN_WORD_RATE
        features[..., 0] = torch.where(unseen, torch.randint_like(words, self.buckets), words)
        states = self.module.network.states(features).flatten(0, 1)
        cutting = cross_entropy(self.module.network.cuts(states), cuts.flatten())
        tagging = cross_entropy(self.module.tagger(states), tags.flatten(), reduction="sum")
        tagging = tagging / len(states)
        figures = {"cuts": cutting.item(), "tagging": tagging.item()}
        return cutting + _TAGGING_WEIGHT * tagging, figures

    def finish_epoch(self, progress: float) -> dict[str, float]:
        guesses = []
        for paragraph in self.dev:
            (scores,) = self.module.network.score(paragraph.features[None].to(self.device))
            guesses += [*scores[0, :-1].argmax(-1).tolist(), Cut.SENTENCE]
        predicted, gold = np.array(guesses), torch.cat([p.cuts for p in self.dev]).numpy()

        def f1(cut: Cut) -> float:
            found, wanted = predicted >= cut, gold >= cut
            return float(200 * (found & wanted).sum() / (found.sum() + wanted.sum()))

        return {"sentence_ends": f1(Cut.SENTENCE), "word_ends": f1(Cut.WORD)}

    def _encode(self, paragraph: list[Sentence], recase: Recase) -> Window:
        plain = [Sentence(s.words, s.multiword_tokens, _text_comments(s)) for s in paragraph]
        text = lay_out(plain).text
        if len(recase(text)) == len(text):
            text = recase(text)
        cuts, tags = {}, {}
        for sentence in paragraph:
            for token, words in sentence.tokens():
                for word in words:
                    cuts[word.end], tags[word.end] = Cut.WORD, word.upos
                cuts[token.end] = Cut.TOKEN
            cuts[sentence.end] = Cut.SENTENCE
        pieces = list(self.tokenizer.pieces(text, Limits().run_characters))
        default = [Cut.NONE if piece.gap == TOUCHING else Cut.TOKEN for piece in pieces]
        return Window(
            torch.from_numpy(piece_features(text, pieces, self.buckets)),
            torch.tensor([int(cuts.get(p.end, d)) for p, d in zip(pieces, default, strict=True)]),
            torch.tensor([self.tag_ids.get(tags.get(p.end, ""), NO_TARGET) for p in pieces]),
        )


def _text_comments(sentence: Sentence) -> list[str]:
    return [comment for comment in sentence.comments if comment[1:].lstrip().startswith("text")]


def _paragraphs(sentences: Sequence[Sentence], longest: int = 40) -> Iterator[list[Sentence]]:
    paragraph: list[Sentence] = []
    for sentence in sentences:
        if paragraph and (opens_paragraph(sentence) or len(paragraph) == longest):
            yield paragraph
            paragraph = []
        paragraph.append(sentence)
    yield paragraph
