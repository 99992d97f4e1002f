"""The map's benchmark scores what it says it does, on the files of the labelled commit."""

import pytest

from benchmarks.corpus import copy_commit
from benchmarks.map_accuracy import Result, print_summary, read_systems
from benchmarks.map_labels import System
from tests.support import commit, git

NODES = {
    "web": {"kind": "service", "repo_id": "shop", "root": "."},
    "orders": {"kind": "service", "repo_id": "shop", "root": "orders/api"},
    "orders-job": {"kind": "service", "repo_id": "shop", "root": "orders/job"},
    "login": {"kind": "service", "repo_id": "login", "root": "."},
    "unlabelled": {"kind": "service", "repo_id": "shop-tools", "root": "."},
    "image": {"kind": "service", "repo_id": "shop", "root": None},
    "db": {"kind": "datastore", "technology": "postgres"},
    "queue": {"kind": "broker", "technology": "kafka"},
    "outside": {"kind": "external", "technology": "http"},
}


def shop(**changes):
    services = {"Web": "shop", "Orders": "shop/orders", "Login": "login"}
    fields = {"name": "shop", "labels": "model", "repos": [], "services": services, "edges": []}
    return System(**fields | changes)


def scored(system, *edges):
    nodes = [{"id": name, **node} for name, node in NODES.items()]
    edges = [dict(zip(("from", "to", "kind"), edge.split(), strict=True)) for edge in edges]
    return system.our_edges({"nodes": nodes, "edges": edges})


def test_a_node_is_named_by_the_nearest_labelled_folder_or_its_technology():
    edges = ["web orders call", "web orders-job call", "orders db store", "web queue broker"]
    assert scored(shop(), *edges) == {
        ("Web", "Orders", "call"),
        ("Orders", "postgres", "store"),
        ("Web", "kafka", "broker"),
    }


def test_edges_that_labels_cannot_hold_are_not_scored():
    edges = ["web unlabelled call", "image web call", "web outside call", "web login library"]
    assert scored(shop(), *edges, "orders orders-job message") == set()


def test_only_the_labelled_kinds_are_scored():
    edges = ["web orders message", "web login call"]
    assert scored(shop(labels="microSecEnD"), *edges) == {("Web", "Login", "call")}
    assert scored(shop(kinds=["message"]), *edges) == {("Web", "Orders", "message")}


def test_a_call_has_a_direction_and_platform_wiring_has_none():
    system = shop(edges=[("Web", "Orders", "call"), ("Web", "Login", "platform")])
    ours = scored(system, "orders web call", "login web platform")
    assert ours & system.true_edges() == {("Login", "Web", "platform")}


@pytest.mark.parametrize("edge", ["web login call", "login web call", "web login platform"])
def test_a_labelled_call_with_a_sign_in_server_counts_either_way(edge):
    system = shop(edges=[("Web", "Login", "call")], either_way=["Login"])
    assert scored(system, edge) == system.true_edges()
    assert scored(system, "orders login platform") == {("Login", "Orders", "platform")}


def test_the_summary_pools_systems_and_keeps_platform_wiring_apart(capsys):
    call, store, wiring = ("a", "b", "call"), ("a", "redis", "store"), ("a", "c", "platform")
    print_summary(
        [
            Result({call, store, ("b", "a", "message")}, {call, store, wiring}, 3, 1),
            Result({("b", "a", "call")}, {call}, 3, 3),
        ]
    )
    assert capsys.readouterr().out.splitlines() == [
        "call: 2 edges, recall 0.5000, precision 0.5000 (1 missed, 1 extra)",
        "message: 0 edges, recall 0.0000, precision 0.0000 (0 missed, 1 extra)",
        "store: 1 edges, recall 1.0000, precision 1.0000 (0 missed, 0 extra)",
        "platform: 1 edges, recall 0.0000, precision 0.0000 (1 missed, 0 extra)",
        "all but platform: 3 edges, recall 0.6667, precision 0.5000 (1 missed, 2 extra);"
        " map 6.0 s, index 4.0 s, ratio 1.50",
    ]


def test_a_misspelt_service_in_a_label_file_is_refused(tmp_path):
    file = tmp_path / "maps.yml"
    file.write_text(
        "- {name: shop, labels: model, repos: [], services: {web: shop}, edges: [[web, db, call]]}"
    )
    with pytest.raises(SystemExit, match="db is no service of shop"):
        read_systems([file])


@pytest.mark.parametrize("place", ["acme+shop", "acme+shop/repo"])
@pytest.mark.parametrize("options", [[], ["--bare"]])
def test_the_labelled_commit_is_copied_whole(tmp_path, place, options):
    commit(tmp_path / "origin", {"repo/a.py": "old"})
    labelled = commit(tmp_path / "origin", {".gitignore": "*.py"})
    commit(tmp_path / "origin", {"repo/a.py": "new"})
    git(tmp_path, "clone", *options, "origin", place)
    root = copy_commit(tmp_path, "acme/shop", labelled, tmp_path / "scratch")
    assert (root.name, git(root, "show", "HEAD:repo/a.py")) == ("shop", "old")
    with pytest.raises(SystemExit, match="cannot read acme/shop at 1111"):
        copy_commit(tmp_path, "acme/shop", "1" * 40, tmp_path / "other")
