"""Routes that read their own body, and the name of the route that a request took."""

from starlette.routing import Match, Route
from starlette.types import Scope


class PlainRoute(Route):
    """Spares FastAPI's cost for each request, and like its routes names itself in the scope."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        match, found = super().matches(scope)
        return match, found if match is Match.NONE else {**found, "route": self}


def route_of(scope: Scope) -> str:
    """The path itself may hold anything, so it is never recorded."""
    return getattr(scope.get("route"), "path", "other") or "/"
