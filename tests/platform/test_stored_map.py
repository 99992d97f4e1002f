"""The stored map is that of a fresh index, and a commit relinks only what it touches."""

from random import Random

import pytest

from archproof.engine import indexing
from archproof.engine.links import stored_map
from archproof.engine.links.organisation import indexed_organisation
from archproof.engine.links.stored_map import current_map
from archproof.links import search
from archproof.links.stored_map import relinking
from archproof.links.system_map.building import system_map
from archproof.links.system_map.merging import merged
from archproof.links.values import PROVIDING
from archproof.model.errors import Outdated
from archproof.operations.registry import call
from tests.links.systems import calling, codes, serving
from tests.platform.estate import Estate, drawn_graph, stored_shares, worked_out
from tests.platform.shops import FILES, indexed_shops


def opened(context):
    return current_map(context, indexed_organisation(context))


def assert_as_from_facts(context, organisation):
    view, everyone = current_map(context, organisation), organisation.everyone()
    repo_ids = [repository.repo_id for repository in everyone]
    assert view.whole() == system_map(organisation, repo_ids)
    provided = [site for repository in everyone for site in repository.sites(PROVIDING)]
    links = search.links_at(organisation, provided) + search.library_links_to(
        organisation, everyone
    )
    assert set(view.links_to(repo_ids)) == set(links)


@pytest.mark.parametrize("seed", range(2))
def test_after_any_commits_the_links_are_those_of_a_fresh_index(context, tmp_path, seed):
    estate = Estate(context, tmp_path, Random(seed))
    estate.found()
    for _ in range(16):
        estate.step()
        assert opened(context).whole() == worked_out(context)
    assert_as_from_facts(context, indexed_organisation(context))
    for name in sorted(estate.indexed):
        assert_as_from_facts(context, estate.with_overlay(name))
    shares, is_neo4j = stored_shares(context), context.services.on_platform
    edges = merged(edge for part, details in shares.values() for edge in (*part.edges, *details))
    sources, kinds = {edge.source.id for edge in edges}, {edge.kind for edge in edges}
    assert opened(context).leaving(sources, kinds) == edges
    assert len(kinds) > 5
    graph = is_neo4j and drawn_graph()
    for name in estate.indexed:
        call("remove_repo", {"repo_id": f"acme/{name}"}, context)
    assert not stored_shares(context)
    assert not is_neo4j or drawn_graph() == ([], [])
    for name in sorted(estate.indexed):
        estate.ask(name, "index_repo")
    assert stored_shares(context) == shares
    assert not is_neo4j or drawn_graph() == graph


@pytest.fixture
def linked(monkeypatch):
    """The repositories that are linked from now on."""
    repo_ids, link = [], relinking.repository_map

    def counted(repo_id, *more):
        repo_ids.append(repo_id.removeprefix("acme/"))
        return link(repo_id, *more)

    monkeypatch.setattr(relinking, "repository_map", counted)
    return repo_ids


def test_a_commit_relinks_only_what_it_touches(context, tmp_path, linked):
    shops = indexed_shops(context, tmp_path)
    for name, files, expected in [
        ("users", {"api.py": "# A comment.\n" + FILES["users"]["api.py"]}, ["users"]),
        ("users", {"more.py": calling("http://mail/")}, ["users"]),
        ("users", {"api.py": serving("/people/{id}")}, ["orders", "users"]),
        ("stranger", {"api.py": serving("/weather")}, ["stranger"]),
        ("mail", {"events.py": ""}, ["mail", "orders", "users"]),
    ]:
        linked.clear()
        shops.add(name, files)
        assert sorted(linked) == expected, files
        assert opened(context).whole() == worked_out(context)


def test_an_observer_learns_whose_commit_changed_an_edge(context, tmp_path, monkeypatch):
    def observer(_, changes):
        for change in changes:
            added = {e.key for e in change.new.map.edges} - {e.key for e in change.old.edges}
            for _, target, _ in added:
                detail = f"{change.caused_by} {change.commit}"
                yield context.event(change.repo_id, "edge.add", target, detail)

    shops = indexed_shops(context, tmp_path, ["web"])
    monkeypatch.setattr(stored_map, "_OBSERVERS", [observer])
    commit = shops.add("orders", FILES["orders"])
    [event, _] = call("list_audit_events", {"repo_id": "acme/web"}, context)["events"]
    assert (event["subject"], event["detail"]) == (
        "service:acme/orders:orders",
        f"acme/orders {commit}",
    )


@pytest.mark.parametrize("names", [("web", "orders"), ("orders", "web")])
def test_one_end_is_indexed_while_the_other_is_being_linked(context, tmp_path, monkeypatch, names):
    """The second job has not begun to link when the first publishes what it saw before."""
    shops, (first, second) = indexed_shops(context, tmp_path, []), names

    def overtake(*_):
        monkeypatch.setattr(stored_map, "_OBSERVERS", [])
        monkeypatch.setattr(indexing, "relink", lambda _: None)
        shops.add(second, FILES[second])
        return []

    monkeypatch.setattr(stored_map, "_OBSERVERS", [overtake])
    shops.add(first, FILES[first])
    assert [mark.repo_id for mark in context.services.store().map.state().marks] == [
        f"acme/{second}"
    ]
    whole = opened(context).whole()
    assert whole == worked_out(context)
    assert [edge.source.name for edge in whole.edges if edge.kind == "call"] == ["web"]


def test_a_state_that_came_and_went_unlinked_leaves_no_trace(context, tmp_path, monkeypatch):
    """`web` is linked against a commit of `orders` that is undone before its own turn comes."""
    shops = indexed_shops(context, tmp_path, ["orders"])
    with monkeypatch.context() as patch:
        patch.setattr(indexing, "relink", lambda _: None)
        patch.setattr(stored_map, "_MARKS_PER_UPDATE", 1)
        shops.add("orders", {"api.py": ""})
        shops.add("a-web", FILES["web"])
        stored_map._update(context, context.services.store().map.state())
    shops.add("orders", FILES["orders"])
    assert opened(context).whole() == worked_out(context)
    assert len(opened(context).links_to(["acme/orders"])) == 1


def test_another_version_links_everything_again(context, tmp_path, monkeypatch, linked):
    indexed_shops(context, tmp_path, ["web", "orders"])
    shares = stored_shares(context)
    linked.clear()
    monkeypatch.setattr(stored_map, "snapshot_version", lambda: "later")
    assert opened(context).whole() == opened(context).whole()
    assert (sorted(linked), stored_shares(context)) == (["orders", "web"], shares)


def test_a_repository_that_cannot_be_linked_stops_no_other(context, tmp_path, monkeypatch):
    link = relinking.repository_map
    monkeypatch.setattr(
        relinking,
        "repository_map",
        lambda name, *more: 1 / 0 if "web" in name else link(name, *more),
    )
    shops = indexed_shops(context, tmp_path, ["web", "orders", "billing"])
    answer = shops.ask(None, "trace_impact", service="orders")
    assert ([e["service"] for e in answer["affected"]], codes(answer)) == (
        ["billing"],
        ["not_linked"],
    )
    assert [gap.repo_id for gap in opened(context).whole().gaps] == ["acme/web"]


def test_an_answer_is_outdated_only_by_links_at_what_it_has_met(context, tmp_path):
    shops = indexed_shops(context, tmp_path, ["orders", "users"])
    view = opened(context)
    assert [link.caller.repo_id for link in view.links_to(["acme/users"])] == ["acme/orders"]
    shops.add("stranger", {"api.py": serving("/weather")})
    view.organisation.confirm()
    shops.add("web", {**FILES["web"], "client.py": calling("http://users/users/1")})
    with pytest.raises(Outdated):
        view.organisation.confirm()
