"""The Neo4j graph that a release wrote opens whole."""

import json

import pytest

from archproof.engine.context import RequestContext
from archproof.engine.services import neo4j_store
from archproof.model.facts import ALL_KINDS
from archproof.model.snapshots import Snapshot
from archproof.operations.registry import call
from archproof.store.neo4j import seals
from archproof.store.records import KINDS, properties_of
from tests.platform.cluster import count, cypher, index
from tests.support import commit
from tools import pin_graph
from tools.pin_release import PINNED


class Released:
    def __init__(self, release, folder):
        def text(name):
            return (release / name).read_text().replace(pin_graph.FOLDER_MARK, str(folder))

        lines = text("graph.jsonl").splitlines()
        rows = [json.loads(line, object_hook=pin_graph.from_json) for line in lines]
        self.nodes = [row for row in rows if "labels" in row]
        self.edges = [row for row in rows if "type" in row]
        self.answers = json.loads(text("graph_answers.json"))
        for properties in self.labelled("Record"):
            if str(folder) in str(properties):  # Its seal covered the folder that it was made in.
                properties.update(seals.sealed(properties))

    def labelled(self, label):
        return [node["properties"] for node in self.nodes if label in node["labels"]]

    def load(self):
        cypher("MATCH (n) DETACH DELETE n")
        cypher(
            "UNWIND $nodes AS row CREATE (node:$(row.labels)) SET node = row.properties"
            " WITH collect(node) AS nodes UNWIND $edges AS row"
            " WITH row, nodes[row.ends[0]] AS start, nodes[row.ends[1]] AS end"
            " CREATE (start)-[edge:$(row.type)]->(end) SET edge = row.properties",
            nodes=self.nodes,
            edges=self.edges,
        )
        # Only a new connection looks at the graph's format, and migrates it.
        RequestContext.local(None).services.store().connection.close()
        neo4j_store.cache_clear()


@pytest.fixture(params=sorted(PINNED.iterdir()), ids=lambda folder: folder.name)
def released(request, neo4j, tmp_path):
    graph = Released(request.param, tmp_path)
    graph.load()
    store = RequestContext.local(None).services.store()
    yield graph
    store.connection.close()


def without_additions(new, old):
    """A later version may add fields to an answer."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: without_additions(new[key], old[key]) for key in new.keys() & old.keys()}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(without_additions, new, old))
    return new


def test_every_record_keeps_every_field(released):
    store = RequestContext.local(None).services.store()
    for kind, label in KINDS.items():
        written = sorted(released.labelled(label), key=lambda fields: fields["uid"], reverse=True)
        assert all(map(seals.is_whole, written))
        for fields in written:
            for name in ("uid", "by_repository", "by_tag", "seal"):
                fields.pop(name, None)
        read = json.loads(json.dumps(list(map(properties_of, store.find(kind)))))
        assert without_additions(read, written) == written
    assert sum(len(store.find(kind)) for kind in KINDS) == len(released.labelled("Record"))


def test_every_snapshot_keeps_every_fact_and_gap(released):
    store, facts, gaps = RequestContext.local(None).services.store(), set(), set()
    for fields in released.labelled("Snapshot"):
        graph = store.graph(Snapshot(*(fields[name] for name in Snapshot._fields)))
        records = graph.records(list(graph.outline.owners), ALL_KINDS).values()
        placed = [placed for record in records for placed in record.facts]
        assert (len(records), len(placed)) == (fields["files"], fields["facts"])
        facts.update((p.id, p.kind, p.fact.line, p.fact.evidence, p.fact.package) for p in placed)
        gaps.update(gap[:4] for record in records for gap in record.gaps)
    assert facts == {
        (fact["fact_id"], edge["type"].lower(), fact["line"], fact["evidence"], fact.get("package"))
        for edge in released.edges
        if "fact_id" in (fact := edge["properties"])
    }
    stored = [gap for file in released.labelled("File") for gap in file.get("gaps", ())]
    assert gaps == {tuple(json.loads(gap)[:4]) for gap in stored} != set()


def test_the_answers_are_those_of_the_release(released, tmp_path):
    for operation, request in pin_graph.QUESTIONS.items():
        answer = call(operation, request, RequestContext.local(tmp_path))
        assert without_additions(answer, released.answers[operation]) == released.answers[operation]


def test_waivers_and_broken_links_outlast_indexing_it_again(released, tmp_path):
    context = RequestContext.local(tmp_path)
    commit(tmp_path / "acme/users", pin_graph.USERS | pin_graph.BREAKING)
    commit(tmp_path / "acme/web", pin_graph.WEB)
    for repo_id in ("acme/users", "acme/web"):
        index(context, tmp_path / repo_id, repo_id)
    users, web = (
        call("check_repo", {"repo_id": f"acme/{name}"}, context) for name in ("users", "web")
    )
    assert [entry["violation_id"] for entry in users["suppressed"]] == [pin_graph.VIOLATION]
    assert [entry["type"] for entry in web["contract_violations"]] == ["uses_removed_endpoint"]


def test_its_snapshots_give_a_map_and_keep_their_own_edges(released, tmp_path):
    mapped = call("system_map", {"indexed": True}, RequestContext.local(tmp_path))
    assert mapped["coverage"]["repositories"] == ["acme/users", "acme/web"]
    assert cypher(
        "MATCH (consumer)-[:CONSUMES]->(endpoint)<-[:SERVES]-(provider)"
        " RETURN consumer.repo_id, endpoint.name, provider.repo_id"
    ) == [["acme/web", "GET /users/{id}", "acme/users"]]
    assert count("(n:Endpoint) WHERE NOT (n)<-[:SERVES]-()") == 0
    assert count("(:Address)") == len(released.labelled("Endpoint")) > 0
    roles = [edge for edge in released.edges if edge["type"] == "CONSUMES"]
    assert count("()-[:CONSUMES_CONTRACT]->(:Contract)") == len(roles) > 0
    assert count("()-[:CONSUMES]->()") == 1
