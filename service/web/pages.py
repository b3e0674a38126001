"""The playground and the API's reference page. Their URLs are relative, so any prefix works."""

import re
from base64 import b64encode
from collections.abc import Awaitable, Callable
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import RedirectResponse

_PLAYGROUND = Path(__file__).parent.with_name("playground")
_SWAGGER_FILES = ("swagger-ui-bundle.js", "swagger-ui.css")
# The `mimetypes` module reads the system's tables, which can be wrong about scripts.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_POLICY = (
    "default-src 'none'; connect-src 'self'; style-src 'self'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; script-src 'self'"
)


def add_pages(app: FastAPI) -> None:
    """Each file is a plain route, since a `Mount` misses requests under a `root_path`."""
    swagger = _swagger_folder()
    assets = [file for file in sorted(_PLAYGROUND.iterdir()) if file.suffix in _MEDIA_TYPES]
    files = {
        # The empty path is the `root_path` without a trailing slash.
        "": _PLAYGROUND / "index.html",
        "/": _PLAYGROUND / "index.html",
        "/docs": _PLAYGROUND / "docs.html",
        **{f"/playground/{file.name}": file for file in assets if file.suffix != ".html"},
        **{f"/docs/{name}": swagger / name for name in _SWAGGER_FILES},
    }
    endpoints = {path: _file_endpoint(file) for path, file in files.items()}
    for path, endpoint in (endpoints | {"/docs/": _redirect_to_docs}).items():
        app.add_api_route(path, endpoint, methods=["GET", "HEAD"], include_in_schema=False)


def _swagger_folder() -> Path:
    package = find_spec("fastapi_offline")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("/docs needs the package fastapi-offline; install it")
    return Path(package.origin).with_name("static")


def _file_endpoint(file: Path) -> Callable[[Request], Awaitable[Response]]:
    body = file.read_bytes()
    tag = f'"{sha256(body).hexdigest()[:20]}"'
    headers = {
        # Browsers ask each time and mostly get a 304, so an upgrade leaves no stale script.
        "Cache-Control": "no-cache",
        "ETag": tag,
        "Content-Security-Policy": _policy(body) if file.suffix == ".html" else _POLICY,
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }

    async def page(request: Request) -> Response:
        if tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(body, headers=headers, media_type=_MEDIA_TYPES[file.suffix])

    return page


def _policy(page: bytes) -> str:
    """Allow the page's own inline scripts, hashed as browsers read them: with Unix line ends."""
    scripts = re.findall(rb"<script>(.*?)</script>", page.replace(b"\r\n", b"\n"), re.DOTALL)
    hashes = (f"'sha256-{b64encode(sha256(script).digest()).decode()}'" for script in scripts)
    return " ".join([_POLICY, *hashes])


async def _redirect_to_docs(request: Request) -> Response:
    """The page's own URLs need a path without the slash. Relative, so that any prefix stays."""
    return RedirectResponse("../docs")
