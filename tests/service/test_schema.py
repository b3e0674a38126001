"""Schemathesis: no request gives a server error, and no reply is off the OpenAPI schema."""

import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.servers import running_server

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def served():
    with running_server() as server:
        config = schemathesis.Config.from_dict(
            {"seed": 1, "phases": {"coverage": {"enabled": False}}}
        )
        yield schemathesis.openapi.from_url(f"{server.url}/openapi.json", config=config)


@schemathesis.pytest.from_fixture("served").parametrize()
@settings(max_examples=25, suppress_health_check=list(HealthCheck))
def test_replies_keep_to_the_schema(case):
    case.call_and_validate(checks=CHECKS, timeout=240)
