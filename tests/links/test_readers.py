"""Which callers a change to a response hurts."""

import pytest

from archproof.formats.fact_rows import fact_from, fields_of
from archproof.links.readers import lines_hurt
from archproof.links.shapes import Break
from archproof.links.values import Address, Site
from archproof.model.fact_data import EndpointData, FieldRead
from archproof.model.facts import Fact, endpoint_ref
from archproof.model.graph import PlacedFact

READS = (
    FieldRead(("owner", "firstName"), 11),
    FieldRead(("address",), 12, escapes=True, file="view.py"),
    FieldRead(("tags",), 13),
    FieldRead(("prices", "eur", "net"), 14, escapes=True),
)


def call(reads):
    target = endpoint_ref("calls_route", "GET /pets")
    return Fact("calls_route", 10, "Requests", target=target, data=EndpointData("x", reads=reads))


def hurt(reads, path):
    placed = PlacedFact("", "calls_route", None, None, "api.py", "archproof", False, call(reads))
    change = Break(Address("http", "GET /pets"), "a field", "was removed", 1, path)
    return [f"{line.file}:{line.line}" for line in lines_hurt(change, Site("web", placed))]


@pytest.mark.parametrize(
    ("path", "lines"),
    [
        (("owner", "first_name"), ["api.py:11"]),
        (("owner",), ["api.py:11"]),
        (("owner", "age"), []),
        (("address", "city", "zip"), ["view.py:12"]),
        (("tags",), ["api.py:13"]),
        (("tags", "colour"), []),
        (("prices", "*", "net"), ["api.py:14"]),
        (("prices", "*", "gross"), []),
        ((), ["api.py:11", "view.py:12", "api.py:13", "api.py:14"]),
        (None, ["api.py:10"]),
    ],
)
def test_a_change_hurts_the_lines_that_rely_on_it(path, lines):
    assert hurt(READS, path) == lines


def test_unknown_reads_are_not_the_same_as_none():
    assert hurt(None, ("name",)) == ["api.py:10"]
    assert hurt((), ("name",)) == []


@pytest.mark.parametrize("reads", [None, (), READS])
def test_reads_survive_storage(reads):
    assert fact_from(fields_of(call(reads))) == call(reads)
