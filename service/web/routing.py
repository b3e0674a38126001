"""From a request's path to its route, and routes that read their own body."""

from starlette.routing import Match, Route
from starlette.types import Scope


class PlainRoute(Route):
    """Spares FastAPI's cost for each request, and like its routes names itself in the scope."""

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        match, found = super().matches(scope)
        return match, found if match is Match.NONE else {**found, "route": self}


def settle_path(scope: Scope, prefix: str) -> None:
    """Restore the prefix, which some proxies strip, and drop a trailing slash.

    The router would redirect for the slash, to an absolute URL that is wrong behind a proxy.
    """
    scope["root_path"], path = prefix, scope["path"]
    has_prefix = path == prefix or path.startswith(f"{prefix}/")
    # The prefix may be a route's own name, as /syntax is.
    if prefix and has_prefix and not _is_route(scope, path):
        path = path.removeprefix(prefix)
    if path.endswith("/") and not _is_route(scope, path):
        path = path.rstrip("/")
    scope["path"] = prefix + path


def _is_route(scope: Scope, path: str) -> bool:
    return any(getattr(route, "path", None) == path for route in scope["app"].routes)


def route_of(scope: Scope) -> str:
    """The path itself may hold anything, so it is never recorded."""
    return getattr(scope.get("route"), "path", "other") or "/"
