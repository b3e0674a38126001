"""The OpenAPI schema. Routes read their own bodies, so their schemas are added here."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter, create_model

from service.engine import Route
from service.problems import PROBLEM_TYPE
from service.replies import ErrorResult, ProblemReply
from service.requests import Envelope
from service.routes import ROUTES

_PROBLEMS = {
    "400": "The body is not JSON",
    "404": "No such model",
    "413": "Too many bytes or words",
    "422": "An invalid field or input",
    "503": "The models are still loading",
}


def build_openapi(app: FastAPI) -> dict[str, Any]:
    schema = get_openapi(
        title=app.title, version=app.version, summary=app.summary, routes=app.routes
    )
    types: dict[str, Any] = {"problem": ProblemReply}
    for route in ROUTES:
        types[f"{route.path} request"], types[f"{route.path} reply"] = _body_types(route)
    references, definitions = TypeAdapter.json_schemas(
        [(key, "validation", TypeAdapter(value)) for key, value in types.items()],
        ref_template="#/components/schemas/{model}",
    )
    schema["components"] = {"schemas": definitions["$defs"]}

    def content(key: str, media_type: str = "application/json") -> dict[str, Any]:
        return {"content": {media_type: {"schema": references[key, "validation"]}}}

    problems = {
        status: {"description": meaning, **content("problem", PROBLEM_TYPE)}
        for status, meaning in _PROBLEMS.items()
    }
    for route in ROUTES:
        operation = schema["paths"][route.path]["post"]
        operation["requestBody"] = {"required": True, **content(f"{route.path} request")}
        success = {"description": "One result for each input", **content(f"{route.path} reply")}
        operation["responses"] = {"200": success, **problems}
    for path, statuses in (("/tags", ["404", "503"]), ("/info", ["503"]), ("/ready", ["503"])):
        responses = schema["paths"][path]["get"]["responses"]
        responses.pop("422", None)
        responses |= {status: problems[status] for status in statuses}
    return schema


def _body_types(route: Route[Any]) -> tuple[Any, Any]:
    name = route.path.strip("/").title()
    fields: Any = route.fields
    result: Any = route.result
    request = create_model(
        f"{name}Request",
        __base__=(fields, Envelope),
        __doc__=f"{fields.__doc__} Or give `inputs`, to which the other fields then apply.",
        inputs=(list[str | fields] | None, None),
    )
    reply = create_model(
        f"{name}Reply",
        model=(str, ...),
        results=(list[result | ErrorResult], ...),
        seed=(int, None),
    )
    return request, reply
