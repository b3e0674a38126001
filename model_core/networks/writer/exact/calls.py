"""Calls to the writer's network for one sentence each, run together where their shapes agree.

Nothing is padded to suit a neighbour, so a result is the same in any batch.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from model_core.runtime.backend import Network
from model_core.steps import Steps, Work

Arrays = list[NDArray[Any]]
# The seconds for a call, which reads all its weights, and for each position.
SECONDS = {
    "encode_text": (2e-3, 250e-6),
    "encode_tags": (300e-6, 20e-6),
    "decode_tags": (50e-6, 1e-6),
    "resemblances": (1e-3, 120e-6),
    "remember": (500e-6, 200e-6),
    "decode": (4e-3, 500e-6),
}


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
        # The scheduler learns a pace for each `run`, and one function must not set another's.
        self._runs = {function: partial(self.run) for function in SECONDS}

    def calling(
        self, function: str, *inputs: NDArray[Any], keep: Callable[[Arrays], Arrays] = list
    ) -> Steps[Arrays]:
        call = Call(function, list(inputs), keep)
        fixed, each = SECONDS[function]
        positions = sum(map(len, inputs)) if function == "remember" else len(inputs[0])
        yield Work(self._runs[function], [call], [fixed + each * positions])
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
