"""A short run of the Schemathesis benchmark."""

from benchmarks.server.schema import check_replies
from tests.servers import running_server


def test_replies_keep_to_the_schema():
    with running_server() as server:
        statuses = check_replies(server.url, cases=30, seed=1)
    assert {200, 422} <= set(statuses["POST /parse"])
