"""From a request's bytes to its reply's bytes. Nothing here knows of threads or of HTTP."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import orjson

from model_core.bundle.reader import Bundle
from model_core.errors import InputError
from model_core.limits import Limits
from model_core.operations import validation
from model_core.operations.context import Context
from model_core.operations.problems import Problem, describe, status_of
from model_core.operations.replies import ErrorResult, Result
from model_core.operations.requests import Envelope, Input
from model_core.pipeline import Pipeline
from model_core.runtime.backend import Backend
from model_core.steps import Steps, finish

RouteInput = TypeVar("RouteInput", bound=Input)
_ENVELOPE = tuple(Envelope.model_fields)


@dataclass(frozen=True)
class Route(Generic[RouteInput]):
    """A JSON route: `run` turns one input into one result of the type `result`.

    If it leaves sentences to `Context.parse_later`, it returns the steps that follow their parse.
    """

    path: str
    summary: str
    fields: type[RouteInput]
    result: object
    run: Callable[[RouteInput, Context], Steps[Result | Steps[Result]]]
    example: Mapping[str, object]


class Job(NamedTuple):
    """A request that has been read, and not yet run. `cost` is in seconds on a typical core."""

    context: Context
    cost: float
    steps: Steps[bytes]


class _Faults(NamedTuple):
    """What becomes of one input's error."""

    is_listed: bool
    goes_on: bool

    def result(self, index: int, error: InputError) -> ErrorResult:
        detail = f"inputs[{index}]: {error}" if self.is_listed else str(error)
        if not self.goes_on:
            raise InputError(detail) from error
        return ErrorResult(error=describe(status_of(error), detail))

    def guarded(self, index: int, steps: Steps[Any]) -> Steps[Any]:
        yield None
        try:
            return (yield from steps)
        except InputError as error:
            return self.result(index, error)


class Engine:
    """All bundles, loaded."""

    def __init__(self, bundles: Mapping[str, Bundle], backend: Backend, limits: Limits) -> None:
        self.backend, self.limits = backend, limits
        self.pipelines = {name: Pipeline(bundle, backend) for name, bundle in bundles.items()}

    def warm_up(self) -> None:
        for pipeline in self.pipelines.values():
            pipeline.warm_up()

    def pipeline(self, model: str) -> Pipeline:
        """Take a name, or the `name@version` of a reply."""
        for name, pipeline in self.pipelines.items():
            if model in (name, pipeline.label):
                return pipeline
        names = ", ".join(self.pipelines)
        raise Problem(404, f"model: there is no bundle {model[:80]!r}; choose one of: {names}")

    def answer(self, route: Route[Any], request: Mapping[str, object]) -> dict[str, Any]:
        """Run a request here and now."""
        try:
            body = orjson.dumps(request)
        except TypeError as error:
            raise InputError(f"the request must be JSON values and valid text: {error}") from error
        reply: dict[str, Any] = orjson.loads(finish(self.prepare(route, body).steps))
        return reply

    def prepare(self, route: Route[Any], body: bytes) -> Job:
        """All inputs are read before any is run, so that a bad request costs little."""
        shared, limits = validation.decoded(body), self.limits
        envelope = validation.validated(
            Envelope, {name: shared.pop(name) for name in _ENVELOPE if name in shared}
        )
        context, items = Context(self.pipeline(envelope.model), limits), shared.pop("inputs", None)
        faults = _Faults(items is not None, envelope.on_error == "continue")
        alone = validation.validated(route.fields, shared)
        if faults.is_listed:
            items = validation.listed_inputs(route.fields, items, shared, limits)
        inputs: list[Input | ErrorResult] = []
        for index, item in enumerate(items if faults.is_listed else [None]):
            try:
                own = (
                    validation.one_input(route.fields, shared, item) if faults.is_listed else alone
                )
                inputs.append(validation.within_limit(own, limits))
            except InputError as error:
                inputs.append(faults.result(index, error))
        valid = [fields for fields in inputs if isinstance(fields, Input)]
        validation.check_total(valid, limits)
        steps = _replying(route, inputs, context, faults, shared.get("seed"))
        return Job(context, sum(fields.cost for fields in valid), steps)


def _replying(
    route: Route[Any], inputs: list[Any], context: Context, faults: _Faults, seed: int | None
) -> Steps[bytes]:
    results = list(inputs)
    for index, fields in enumerate(inputs):
        if isinstance(fields, Input):
            results[index] = yield from faults.guarded(index, route.run(fields, context))
    yield from context.parsing()
    for index, result in enumerate(results):
        if not isinstance(result, dict):
            results[index] = yield from faults.guarded(index, result)
    reply: dict[str, Any] = {"model": context.pipeline.label, "results": results}
    if seeds := {result["seed"] for result in results if "seed" in result}:
        seed = context.seed if seed is None else seed
        if seed in seeds or len(seeds) == 1:
            reply["seed"] = seed if seed in seeds else seeds.pop()
    return orjson.dumps(reply)
