from archproof.engine.context import RequestContext
from archproof.store.neo4j import seals
from archproof.store.records import Scan
from tests.platform.cluster import cypher


def test_a_torn_record_is_read_again():
    old, new = seals.sealed({"state": "running"}), seals.sealed({"state": "succeeded", "facts": 3})
    reads = iter([[{**old, "state": "succeeded"}], [new]])
    assert seals.read_whole(lambda: next(reads)) == [new]


def test_what_neo4j_returns_is_sealed_as_it_was_written(neo4j):
    store, scan = (
        RequestContext.local(None).services.store(),
        Scan("s", "é/r", "j", "now", new=("a", "b")),
    )
    store.add(scan)
    [[properties]] = cypher("MATCH (scan:Scan) RETURN properties(scan)")
    assert seals.is_whole(properties)
    assert not seals.is_whole(properties | {"passed": True})
    assert store.find(Scan) == [store.get(Scan, "s")] == [scan]
