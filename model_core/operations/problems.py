"""Errors as RFC 9457 problems."""

from http import HTTPStatus

from model_core.errors import InputError, SyntagmaError
from model_core.operations.replies import ProblemReply

PROBLEM_TYPE = "application/problem+json"


class Problem(SyntagmaError):
    """A refusal with its own status. An `InputError` is a 422."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


def describe(status: int, detail: str) -> ProblemReply:
    title = HTTPStatus(status).phrase
    return {"type": "about:blank", "title": title, "status": status, "detail": detail}


def status_of(error: Problem | InputError) -> int:
    return error.status if isinstance(error, Problem) else HTTPStatus.UNPROCESSABLE_ENTITY.value
