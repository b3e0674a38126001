"""Calls to the writer's network for one sentence each, run together where their shapes agree.

Nothing is padded to suit a neighbour, so a result is the same in any batch.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from model_core.runtime.backend import Network
from model_core.steps import Steps, Work

Arrays = list[NDArray[Any]]
_SECONDS_A_CALL = 300e-6
_SECONDS_A_POSITION = {"encode_text": 100e-6, "decode": 200e-6}
_LEAST_SECONDS_A_POSITION = 20e-6


@dataclass(eq=False)
class Call:
    """Inputs and outputs lack the batch's axis.

    `keep` picks what is needed of large outputs at once, before many calls' outputs pile up.
    """

    function: str
    inputs: Arrays
    keep: Callable[[Arrays], Arrays] = list
    outputs: Arrays = field(default_factory=list)


class Caller:
    """Safe to share between threads."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def calling(
        self, function: str, *inputs: NDArray[Any], keep: Callable[[Arrays], Arrays] = list
    ) -> Steps[Arrays]:
        call = Call(function, list(inputs), keep)
        pace = _SECONDS_A_POSITION.get(function, _LEAST_SECONDS_A_POSITION)
        yield Work(self.run, [call], [_SECONDS_A_CALL + pace * len(inputs[0])])
        return call.outputs

    def run(self, calls: Sequence[Call]) -> None:
        groups: dict[object, list[Call]] = defaultdict(list)
        for call in calls:
            groups[call.function, *(array.shape for array in call.inputs[:4])].append(call)
        for group in groups.values():
            size = self._network.batch_size(2 * len(group[0].inputs[0]))
            for start in range(0, len(group), size):
                self._run_alike(group[start : start + size])

    def _run_alike(self, calls: Sequence[Call]) -> None:
        columns = zip(*(call.inputs for call in calls), strict=True)
        inputs = [np.stack(parts) if len(parts) > 1 else parts[0][None] for parts in columns]
        outputs = list(map(self._network.to_numpy, self._network.run(calls[0].function, *inputs)))
        for row, call in enumerate(calls):
            call.outputs = call.keep([output[row] for output in outputs])
