"""The network for run-ons as a training task."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from model_core.networks.parser.run_ons.network import RunOnNetwork
from training.loop import Task, batches_by_length
from training.run_ons.lessons import Lesson
from training.run_ons.recipe import RunOnRecipe


class RunOnObjective(nn.Module):
    """Raw text has a bias of its own, since a change of topic gives its ends away."""

    def __init__(self, network: RunOnNetwork) -> None:
        super().__init__()
        self.network, self.raw_bias = network, nn.Parameter(torch.zeros(()))

    def forward(self, states: Tensor, is_raw: Tensor) -> Tensor:
        """[B, T, D], [B] → [B, T − 2]."""
        return self.network.score(states)[0].float() + self.raw_bias * is_raw[:, None]


class RunOnTask(Task[tuple[Lesson, bool]]):
    """The loss is each gap's cross-entropy. An example says whether it is of the raw text."""

    module: RunOnObjective

    def __init__(
        self,
        recipe: RunOnRecipe,
        network: RunOnNetwork,
        train: Sequence[Lesson],
        raw: Sequence[Lesson],
        dev: Sequence[Lesson],
    ) -> None:
        self.module, self.schedule = RunOnObjective(network), recipe.schedule
        self._train = [(lesson, False) for lesson in train] + [(lesson, True) for lesson in raw]
        self._dev = [(lesson, False) for lesson in dev]

    def batches(self, rng: random.Random) -> list[list[tuple[Lesson, bool]]]:
        return self._batches(self._train, rng)

    def loss(
        self, batch: Sequence[tuple[Lesson, bool]], progress: float
    ) -> tuple[Tensor, dict[str, float]]:
        scores, ends = self._scores_and_ends(batch)
        loss = nn.functional.binary_cross_entropy_with_logits(scores, ends, reduction="sum")
        return loss / self.schedule.full_batch_words, {"nats": loss.item() / ends.numel()}

    def finish_epoch(self, progress: float) -> dict[str, float]:
        right = either = 0.0
        for batch in self._batches(self._dev, random.Random(0)):
            scores, ends = self._scores_and_ends(batch)
            right += ((scores > 0) * ends).sum().item()
            either += ((scores > 0) + ends).sum().item()
        return {"F1": 200 * right / max(1, either)}

    def _batches(
        self, examples: Sequence[tuple[Lesson, bool]], rng: random.Random
    ) -> list[list[tuple[Lesson, bool]]]:
        return batches_by_length(
            ((len(one[0].states), one) for one in examples), self.schedule, rng
        )

    def _scores_and_ends(self, batch: Sequence[tuple[Lesson, bool]]) -> tuple[Tensor, Tensor]:
        lessons, is_raw = zip(*batch, strict=True)
        states, ends, flags = (
            torch.as_tensor(np.array(part), device=self.device).float()
            for part in (*zip(*lessons, strict=True), is_raw)
        )
        return self.module(states, flags), ends
