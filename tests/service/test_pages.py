"""How the pages and their files are served."""

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from service.web.pages import add_pages


@pytest.fixture(scope="module")
def app():
    add_pages(app := FastAPI(docs_url=None))
    return app


@pytest.mark.parametrize("path", ["/", "/docs", "/playground/main.js", "/docs/swagger-ui.css"])
def test_files_are_guarded_and_checked_for_upgrades(app, path):
    client = TestClient(app)
    headers = client.get(path).headers
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert headers["x-content-type-options"] == "nosniff"
    assert headers["cache-control"] == "no-cache"
    assert client.get(path, headers={"If-None-Match": headers["etag"]}).status_code == 304
    assert client.get(path, headers={"If-None-Match": '"older"'}).status_code == 200


@pytest.mark.parametrize("path", ["/nlp", "/nlp/", "/", "/nlp/docs", "/playground/main.js"])
def test_a_proxy_may_keep_or_strip_a_known_prefix(app, path):
    assert TestClient(app, root_path="/nlp", follow_redirects=False).get(path).status_code == 200


def test_the_schema_leaves_the_pages_out(app):
    assert app.openapi()["paths"] == {}
