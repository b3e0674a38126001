"""The OpenAPI schema. Routes read their own bodies, so their schemas are added here."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter, create_model

from model_core.operations.engine import Route
from model_core.operations.problems import PROBLEM_TYPE
from model_core.operations.replies import ErrorResult, ProblemReply
from model_core.operations.requests import Envelope
from model_core.operations.routes import ROUTES
from service.udpipe.openapi import udpipe_paths

_PROBLEMS = {
    "400": "The body is not JSON",
    "401": "A missing or unknown API key",
    "404": "No such model",
    "413": "Too many bytes or words",
    "422": "An invalid field or input",
    "429": "The queue is full; Retry-After says for how long",
    "503": "The server is starting or stopping",
    "504": "The request took too long",
}


def build_openapi(app: FastAPI, wants_key: bool) -> dict[str, Any]:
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
    schema["components"] = {
        "schemas": definitions["$defs"],
        "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
    }
    if wants_key:
        schema["security"] = [{"key": []}]

    def content(key: str, media_type: str = "application/json") -> dict[str, Any]:
        return {"content": {media_type: {"schema": references[key, "validation"]}}}

    problems = {
        status: {"description": meaning, **content("problem", PROBLEM_TYPE)}
        for status, meaning in _PROBLEMS.items()
    }
    paths: dict[str, Any] = {}
    for route in ROUTES:
        success = {"description": "One result for each input", **content(f"{route.path} reply")}
        body = {"required": True, **content(f"{route.path} request")}
        body["content"]["application/json"]["example"] = route.example
        operation = {"summary": route.summary, "operationId": route.path[1:], "requestBody": body}
        paths[route.path] = {"post": {**operation, "responses": {"200": success, **problems}}}
    schema["paths"] = paths = paths | schema["paths"] | udpipe_paths()
    for path, statuses in (("/tags", ["401", "404"]), ("/info", ["401"]), ("/ready", ["503"])):
        responses = paths[path]["get"]["responses"]
        responses.pop("422", None)
        responses |= {status: problems[status] for status in statuses}
    for path in ("/health", "/ready", "/metrics"):
        paths[path]["get"]["security"] = []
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
