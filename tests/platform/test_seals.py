from archproof.engine.context import RequestContext
from archproof.store.neo4j import seals
from archproof.store.records import Scan


def test_a_torn_record_is_read_again():
    old, new = seals.sealed({"state": "running"}), seals.sealed({"state": "succeeded", "facts": 3})
    reads = iter([[{**old, "state": "succeeded"}], [new]])
    assert seals.whole(lambda: next(reads)) == [new]


def test_what_neo4j_returns_is_sealed_as_it_was_written(neo4j, monkeypatch):
    monkeypatch.setattr(seals, "time", None)  # a second read would need it
    store, scan = (
        RequestContext.local(None).services.store(),
        Scan("s", "é/r", "j", "now", new=("a", "b")),
    )
    store.add(scan)
    assert store.find(Scan) == [store.get(Scan, "s")] == [scan]
