"""The path that a GPU takes, against the CPU's path on the same weights in torch."""

import numpy as np
import pytest
import torch

from benchmarks.writer.host import Metered
from model_core.bundle.pipeline import Pipeline
from model_core.bundle.reader import Bundle
from model_core.networks.writer.architecture import WRITER
from model_core.networks.writer.padded import calls
from model_core.networks.writer.padded.network import PaddedNetwork
from model_core.networks.writer.spelling import Token
from model_core.networks.writer.writer import Rules
from model_core.runtime.torch_backend import TorchBackend, TorchNetwork
from model_core.steps import finish, together
from model_core.text.pos_sequence import Slot
from tests.support import FIXTURES, gold_texts

BUNDLE = FIXTURES / "format-4" / "writer"
# No two have the same sizes: a text, a target, whether it is loose, and the rules.
JOBS = [
    (
        [*map(Token, text.split()[: 1 + index])],
        [Slot("_")] * (1 + index * 5 % 7) + [Slot("*")] * (index % 4 == 3),
        index % 5 == 4,
        Rules(1 + index % 5, real_words=index % 3 > 0, echoes=index % 3 == 0, longest=9),
    )
    for index, text in enumerate(gold_texts()[:12])
]


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def meter(request):
    return Metered(TorchBackend(request.param))


@pytest.fixture(scope="module")
def padded(meter):
    return Pipeline(Bundle(BUNDLE), meter, WRITER)[WRITER]


@pytest.fixture(scope="module")
def expected():
    backend = TorchBackend("cpu")
    backend.name = "not padding"
    writer = Pipeline(Bundle(BUNDLE), backend, WRITER)[WRITER]
    return [finish(every_pass(writer, *job)) for job in JOBS]


def every_pass(writer, tokens, target, loose, rules):
    """Return what is written, and all the figures."""
    z, s = (yield from writer.content(tokens)), (yield from writer.syntax(target, loose))
    tags = yield from writer.tag_sequences(s, 1)
    _, *figures = yield from writer.reading((yield from writer.memory(z, s)), tokens)
    drafts = yield from writer.write(z, s, rules)
    figures += [*z, s.mean, tags[0][1], [(draft.log_prob, draft.score) for draft in drafts]]
    return [tags[0][0], *(draft.tokens for draft in drafts)], figures


def side_by_side(writer):
    return finish(together(every_pass(writer, *job) for job in JOBS))


def check_same(found, expected):
    for (written, figures), (wanted, wanted_figures) in zip(found, expected, strict=True):
        assert written == wanted
        for ours, theirs in zip(figures, wanted_figures, strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-3)


def test_padding_changes_no_result(padded, expected):
    check_same(side_by_side(padded), expected)


def test_searches_at_different_steps_share_a_call(padded, expected):
    def late(rounds, job):
        yield from [None] * rounds
        return (yield from every_pass(padded, *job))

    check_same(finish(together(late(2 * i, job) for i, job in enumerate(JOBS))), expected)


def test_many_sentences_take_no_more_calls_than_the_longest(padded, meter):
    alone = []
    for job in JOBS:
        meter.reset()
        finish(every_pass(padded, *job))
        alone.append(meter.calls["writer"])
    meter.reset()
    side_by_side(padded)
    # Those with an echo start their searches one round later.
    assert meter.calls["writer"] <= max(alone) + 3 < sum(alone) / 4


def test_a_search_gives_the_host_scores_and_no_keys_or_values(padded, monkeypatch):
    z, s = finish(padded.content(JOBS[5][0])), finish(padded.syntax(JOBS[5][1]))
    step, caches, fetched = PaddedNetwork.step, [], []

    def spy(self, *inputs):
        caches.extend(inputs[6:])
        return step(self, *inputs)

    def to_numpy(_, array):
        fetched.append(array)
        return array.cpu().numpy()

    monkeypatch.setattr(PaddedNetwork, "step", spy)
    monkeypatch.setattr(TorchNetwork, "to_numpy", to_numpy)
    finish(padded.write(z, s, Rules(3)))
    steps = len(caches) // 2
    assert steps > 4
    assert not {a.data_ptr() for a in fetched} & {cache.data_ptr() for cache in caches}
    # The pieces, their count, their scores and those of the moves.
    assert len(fetched) == 4 * steps
    # A cache drops what no hypothesis needs any longer.
    assert len(caches[-1]) < 3 * (steps - 2)


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_POSITIONS"])
def test_a_batch_is_cut_to_fit_the_devices_memory(padded, expected, monkeypatch, limit):
    step, sizes = PaddedNetwork.step, []

    def spy(self, pieces, windows, ages, *others):
        sizes.append((len(ages), ages.shape[1 if limit == "MOST_ROWS" else 2]))
        return step(self, pieces, windows, ages, *others)

    monkeypatch.setattr(PaddedNetwork, "step", spy)
    monkeypatch.setattr(calls, limit, most := 20 if limit == "MOST_ROWS" else 90)
    check_same(side_by_side(padded), expected)
    assert most / 4 < max(count * size for count, size in sizes if count > 1) <= most


def test_a_step_that_runs_out_of_memory_is_run_again_in_parts(padded, expected, monkeypatch):
    step = PaddedNetwork.step

    def small(self, pieces, *others):
        outputs = step(self, pieces, *others)
        if len(pieces) > 4:
            raise torch.OutOfMemoryError
        return outputs

    monkeypatch.setattr(PaddedNetwork, "step", small)
    check_same(side_by_side(padded), expected)
