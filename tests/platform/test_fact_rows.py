"""Snapshots that are already stored hold rows like these, so each must keep its meaning."""

import pytest

from archproof.formats.fact_rows import fact_from, fields_of, gap_from, gap_row
from archproof.model.fact_data import AccessData, EndpointData, ImportData
from archproof.model.facts import Fact, Gap
from archproof.model.refs import DatastoreRef, EndpointRef, FileRef, PackageRef

ROWS = [
    (
        {"kind": "imports", "target_file": "a.ts", "details": ["via=b.ts", "via=c=d.ts"]},
        FileRef("a.ts"),
        ImportData(via=("b.ts", "c=d.ts")),
    ),
    (
        {"kind": "imports", "package": "os", "module": "os.path", "standard": True},
        PackageRef("os", "os.path", standard=True),
        None,
    ),
    (
        {"kind": "accesses_technology", "technology": "mysql", "details": ["query=a", "opens=b"]},
        DatastoreRef("mysql"),
        AccessData("a", opened=("b",)),
    ),
    (
        {
            "kind": "serves_route",
            "route": "GET /",
            "details": ["framework=koa", "case=insensitive"],
        },
        EndpointRef("http", "GET /"),
        EndpointData("koa", ignores_case=True),
    ),
    (
        {"kind": "calls_route", "host": "shop", "details": ["method=PUT", "env=URL"]},
        EndpointRef("http", None, "shop"),
        EndpointData(method="PUT", settings=("URL",)),
    ),
    ({"kind": "calls_rpc", "rpc": "Cart.Get"}, EndpointRef("rpc", "Cart.Get"), None),
    ({"kind": "calls_graphql", "graphql": "query a"}, EndpointRef("graphql", "query a"), None),
    ({"kind": "publishes_topic", "topic": "paid"}, EndpointRef("topic", "paid"), None),
]


@pytest.mark.parametrize(("fields", "target", "data"), ROWS)
def test_a_stored_fact_is_read_and_written_alike(fields, target, data):
    row = {"line": 3, "evidence": "Does it", **fields}
    fact = Fact(fields["kind"], 3, "Does it", target=target, data=data)
    assert fact_from(row) == fact
    assert fields_of(fact) == row


def test_a_stored_gap_is_read_and_written_alike():
    row = ["syntax_error", "a.py", None, "It is broken"]
    assert gap_from(row) == Gap(*row)
    assert gap_row(Gap(*row)) == row
