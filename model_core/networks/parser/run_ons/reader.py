"""Scoring the gaps of passages, on either back end."""

from collections.abc import Iterator, Sequence

from model_core.networks.parser.parser import Batch, Parser
from model_core.networks.parser.run_ons.passages import Passage
from model_core.runtime.backend import Array, Network
from model_core.steps import Work
from model_core.text.document import Columns, Sentence

_SECONDS_A_PASSAGE, _SECONDS_A_WORD = 50e-6, 45e-6


def parser_states(
    parser: Parser, passages: Sequence[Passage]
) -> Iterator[tuple[list[Passage], Batch, Array]]:
    """Yield batches of passages, each read as one sentence, with the parser's z [B, T, D]."""
    sentences = [Sentence.in_columns(Columns(passage.forms, [], [])) for passage in passages]
    by_sentence = dict(zip(map(id, sentences), passages, strict=True))
    for batch in parser.batches(sentences):
        own = [by_sentence[id(sentence)] for sentence in batch.sentences]
        yield own, batch, parser.network.run("encode", *batch.inputs)[2]


class RunOnReader:
    """The parser knows far more grammar than the segmenter, and costs a few times as much."""

    def __init__(self, parser: Parser, network: Network) -> None:
        self._parser, self._network = parser, network

    def work(self, passages: Sequence[Passage]) -> Work:
        ordered = sorted(passages, key=lambda passage: len(passage.forms))
        costs = [_SECONDS_A_PASSAGE + _SECONDS_A_WORD * len(one.forms) for one in ordered]
        return Work(self._score, ordered, costs)

    def _score(self, passages: Sequence[Passage]) -> None:
        for own, batch, states in parser_states(self._parser, passages):
            (scores,) = self._network.run("score", states, batch.inputs.lengths)
            for passage, row in zip(own, self._network.to_numpy(scores), strict=True):
                passage.scores[:] = row[passage.own]
