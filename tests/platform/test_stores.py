"""The Store protocol, held to the same tests on SQLite and on Neo4j."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from archproof.links.profiles import IndexEntry
from archproof.links.values import Profile, Role
from archproof.model.errors import ArchproofError, Span
from archproof.model.fact_data import AccessData, EndpointData, ImportData
from archproof.model.facts import ALL_KINDS, PROTOCOLS, Fact, Gap, endpoint_ref
from archproof.model.graph import FactQuery, FileRecord, Outline, PlacedFact
from archproof.model.refs import (
    ComponentRef,
    DatastoreRef,
    EndpointRef,
    FileRef,
    PackageRef,
    ServiceRef,
    SymbolRef,
    TableRef,
)
from archproof.model.snapshots import Snapshot
from archproof.spec.declarations import Contract, Endpoint
from archproof.store.base import Contents
from archproof.store.records import OPEN, Event, Job, Registration, StoredWaiver

ODD = 'it\'s "odd" `}) DETACH DELETE n // \\ \n é 𝄞 $x'


def contents(facts_by_file, contracts=(), gaps=()):
    def placed(path, fact):
        return PlacedFact(f"{path}:{fact.line}", fact.kind, "A", None, path, "test", False, fact)

    records = [
        FileRecord(path, "read", tuple(placed(path, each) for each in facts), gaps)
        for path, facts in sorted(facts_by_file.items())
    ]
    return Contents(
        Outline({"A": "A"}, {r.path: ("A",) for r in records}, set(), [], {}), records, contracts
    )


def saved(store, repo_id, commit, what, current=True):
    snapshot = Snapshot(repo_id, commit, "v1", "spec")
    store.save(snapshot, what)
    if current:
        entry = Registration(repo_id, "/", snapshot=snapshot.key, commit=commit)
        store.change(Registration, repo_id, lambda _: entry)
    return snapshot


def imports(name):
    return [Fact("imports", 1, f"Imports {name}", target=PackageRef(name))]


def test_every_field_of_a_fact_comes_back(context):
    package, texts = PackageRef(ODD * 400, ODD, (ODD, ""), standard=True), (ODD, "a=b")
    imported = Fact("imports", 3, ODD, "possible", package, True, "regex", ImportData(ODD, texts))
    served = EndpointData(ODD, True, ODD, ODD, ODD, texts, ODD, ODD)
    access = AccessData(ODD, texts, texts)
    targets = [FileRef(ODD), FileRef(ODD, ODD), SymbolRef(ODD), ComponentRef(ODD), ServiceRef(ODD)]
    facts = [
        imported,
        *(Fact("imports", 4, "", target=target) for target in targets),
        Fact("accesses_technology", 5, "", target=DatastoreRef(ODD), data=access),
        read := Fact("reads_table", 6, "", target=TableRef(ODD, ODD)),
        Fact("writes_table", 6, "", target=TableRef("orders")),
        Fact("writes_table", 6, ""),
        *(Fact(kind, 7, "", target=endpoint_ref(kind, ODD), data=served) for kind in PROTOCOLS),
        Fact("calls_route", 8, "", target=EndpointRef("http", None, ODD)),
        Fact("calls_route", 9, ""),
    ]
    gaps = (Gap("syntax_error", ODD, None, ODD), Gap("unresolved_import", ODD, 4, "", package))
    written = contents({ODD: facts, "empty.py": []}, gaps=gaps)
    store = context.services.store()
    graph = store.graph(saved(store, ODD, "c1", written))
    assert list(graph.records([ODD, "empty.py"], ALL_KINDS).values())[::-1] == written.records
    assert [f.fact for _, f in graph.facts(FactQuery({"package": package.name}))] == [imported]
    assert [f.fact for _, f in graph.facts(FactQuery({"table": ODD}))] == [read]


def test_a_snapshot_without_files(context):
    graph = context.services.store().graph(saved(context.services.store(), "r", "c1", contents({})))
    assert (graph.outline.owners, graph.facts(FactQuery({}))) == ({}, [])


def test_pruning_keeps_the_current_the_newest_and_the_needed(context):
    store = context.services.store()
    snapshots = [
        saved(
            store,
            "r",
            f"c{n}",
            contents({"same.py": imports("os"), "a.py": imports(f"p{n}")}),
            n == 0,
        )
        for n in range(6)
    ]
    other = saved(store, "other", "c0", contents({"same.py": imports("os")}), current=False)
    in_use = store.graph(snapshots[2])
    assert store.touch(snapshots[3]) == (2, 2)
    store.prune("r", 2, [snapshots[1].key])
    kept = [n for n, each in enumerate(snapshots) if store.graph(each)]
    assert (kept, store.touch(snapshots[2])) == ([0, 1, 3, 5], None)
    for n in kept:
        packages = [f.fact.package for _, f in store.graph(snapshots[n]).facts(FactQuery({}))]
        assert packages == [f"p{n}", "os"]
    assert len(store.graph(other).facts(FactQuery({}))) == 1
    with pytest.raises(ArchproofError, match="pruned while in use"):
        in_use.records(["a.py"], ALL_KINDS)


def test_only_current_snapshots_answer_across_repositories(context):
    store, span = context.services.store(), Span("a.ag", 0, 0, 2, 1)
    endpoints = (("http", "GET /users/{id}"),)
    roles = (
        Role("Users", "A", False, endpoints),
        Role("Users", "A", True, endpoints),
        Role("Users", "B", False, endpoints, ("x/web", "web"), "X/Web"),
    )

    def route(kind, text):
        contract = Contract("Users", (Endpoint(*endpoints[0], span),), span)
        entry = IndexEntry(Profile(roles=roles), ("contract Users",))
        return contents(
            {"a.py": [Fact(kind, 1, "", target=endpoint_ref(kind, text))]}, [contract]
        )._replace(entry=entry)

    saved(store, "api", "old", route("serves_route", "GET /gone"))
    new = saved(store, "api", "new", route("serves_route", "ANY /Users/:k/"))
    call = route("calls_route", "GET /users/{id}")._replace(contracts=(), entry=None)
    saved(store, "web", "c", call)
    saved(store, "web", "pr", route("calls_route", "PUT /users/{id}"), current=False)
    assert store.links.with_keys(["contract Users", "contract users"]) == [("contract Users", new)]
    assert store.links.profiles([new.key])[new.key].roles == roles
    assert store.links.contract_names() == [("api", "Users")]
    found = store.links.endpoints(["serves_route", "calls_route"], [("http /", "http /~")])
    assert sorted((snapshot.repo_id, snapshot.commit, fact.kind) for snapshot, fact in found) == [
        ("api", "new", "serves_route"),
        ("web", "c", "calls_route"),
    ]


def test_records_are_found_newest_first(context):
    store = context.services.store()
    jobs = [
        store.add(
            Job(
                f"job-{n}",
                ODD,
                "",
                0.5,
                "index",
                "ab"[n % 2],
                state="failed" if n < 2 else "queued",
            )
        )
        for n in range(5)
    ]
    assert store.add(jobs[0]._replace(actor="another")) == jobs[0]
    assert store.find(Job) == jobs[::-1]
    assert store.find(Job, "a", before="job-4", limit=1) == [jobs[2]]
    assert store.find(Job, "b", OPEN) == [jobs[3]]
    assert store.find(Job, tag=OPEN, before="job-4") == [jobs[3], jobs[2]]
    assert (store.find(Job, ""), store.find(Event), store.get(Event, "job-1")) == ([], [], None)


def test_long_keys_stay_apart(context):
    waivers = [StoredWaiver("r", "x" * 20_000 + end, "", "", "", "") for end in "ab"]
    assert [context.services.store().add(each) for each in waivers] == waivers


def test_changes_at_once_lose_nothing_and_each_is_audited(context):
    store = context.services.store()
    store.add(Job("job", "", "", 0.0, "index", "r"))

    def count_one(n):
        store.change(
            Job, "job", lambda j: j._replace(done=j.done + 1), context.event("r", "count", "")
        )
        store.change(Job, "job", lambda job: job, context.event("r", "nothing", ""))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(count_one, range(30)))
    assert store.get(Job, "job").done == 30
    assert [each.action for each in store.find(Event, "r")] == ["count"] * 30


def test_saves_and_prunes_at_once_leave_whole_snapshots(context):
    store = context.services.store()

    def save_and_prune(n):
        files = {f"f{i}.py": imports(f"p{i % (n % 3 + 2)}") for i in range(150)}
        saved(store, "r", f"c{n}", contents(files), current=False)
        store.prune("r", 2, ())
        return Snapshot("r", f"c{n}", "v1", "spec")

    with ThreadPoolExecutor(3) as pool:
        graphs = filter(None, map(store.graph, list(pool.map(save_and_prune, [0, 0, *range(7)]))))
    sizes = [len(each.facts(FactQuery({}))) for each in graphs]
    assert set(sizes) == {150}
