"""Beam search against enumeration."""

from itertools import pairwise, product

import numpy as np
import pytest

from model_core.savae.search import END, Choice, any_length, beam_search
from model_core.savae.vocabulary import BOUNDARY


def trigram_model(seed):
    """Its state is the token before last, so a search that mixes up parents gets wrong scores."""
    table = np.log(np.random.default_rng(seed).dirichlet(np.ones(4), (4, 4)))
    state = np.array([BOUNDARY])

    def step(last, parents):
        nonlocal state
        before, state = state[parents], last
        return table[before, last]

    def log_prob(ids):
        padded = [BOUNDARY, BOUNDARY, *ids, BOUNDARY]
        return sum(table[a, b, c] for (a, b), (_, c) in pairwise(pairwise(padded)))

    return step, log_prob


@pytest.mark.parametrize("seed", range(5))
def test_a_wide_beam_finds_the_best_sequences_of_any_length(seed):
    step, log_prob = trigram_model(seed)
    everything = [ids for length in (1, 2, 3) for ids in product((1, 2, 3), repeat=length)]
    found = beam_search(step, any_length([1, 2, 3], 3), 27)
    assert [h.ids for h in found] == sorted(everything, key=log_prob, reverse=True)[:27]
    assert [h.log_prob for h in found] == pytest.approx([log_prob(h.ids) for h in found], abs=1e-5)


def test_choices_restrict_and_weigh_each_position():
    step, log_prob = trigram_model(0)
    weighted = Choice(np.array([1, 3]), np.array([-50.0, 0.0]))
    found = beam_search(step, [Choice.among([2]), weighted, END], 5)
    assert [h.ids for h in found] == [(2, 3), (2, 1)]
    assert found[1].log_prob == pytest.approx(log_prob((2, 1)) - 50, abs=1e-4)
