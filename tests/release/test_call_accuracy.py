"""The benchmark of calls and routes scores what it says it does."""

import pytest

from benchmarks.call_accuracy import Repository, compare, print_endpoint_differences, print_scores
from benchmarks.corpus import read_labels


def shop(**labels):
    return Repository(**{"repo": "acme/shop", "commit": "0" * 40, "scope": ["web/"]} | labels)


def fact(route, kind="calls_route", file="web/api.ts", **fields):
    return {"kind": kind, "route": route, "provenance": {"file": file}, **fields}


def test_case_parameter_names_and_a_trailing_slash_make_no_difference():
    repository = shop(calls=[("GET", "/Orders/{}"), ("GET", "/")])
    facts = [fact("GET /orders/{id}/"), fact("GET /ORDERS/{}"), fact("GET /")]
    [result] = compare(repository, facts)
    endpoints = {("acme/shop", "GET", "/orders/{}"), ("acme/shop", "GET", "/")}
    assert result.ours == result.true == endpoints


@pytest.mark.parametrize("route", ["POST /api/orders", "ANY /api/orders", "GET /orders"])
def test_another_method_or_a_lost_prefix_is_both_missed_and_extra(route, capsys):
    print_endpoint_differences(compare(shop(calls=[("GET", "/api/orders")]), [fact(route)]))
    assert capsys.readouterr().out.splitlines() == [
        "  missed: calls_route GET /api/orders",
        f"  extra: calls_route {route}",
    ]


def test_tests_other_files_unknown_urls_and_optional_calls_are_not_scored():
    repository = shop(calls=[], optional_calls=[("GET", "/logo"), ("GET", "/icon")])
    facts = [fact("GET /a", test=True), fact("GET /b", file="cli/a.ts"), fact(None)]
    assert compare(repository, [*facts, fact("GET /logo")]) == [("calls_route", set(), set())]


def test_routes_are_scored_only_where_they_are_labelled():
    facts = [fact("GET /a", kind="serves_route"), fact("GET /b", kind="serves_route")]
    assert compare(shop(calls=[]), facts) == [("calls_route", set(), set())]
    assert compare(shop(routes=[], optional_routes=[("GET", "/b")]), facts) == [
        ("serves_route", {("acme/shop", "GET", "/a")}, set())
    ]


def test_repositories_are_pooled_and_one_cannot_find_the_call_of_another(capsys):
    first = shop(calls=[("GET", "/a"), ("GET", "/b"), ("GET", "/c")], routes=[("GET", "/a")])
    second = shop(repo="acme/blog", calls=[("GET", "/a")])
    results = compare(first, [fact("GET /a"), fact("GET /b")]) + compare(second, [fact("GET /c")])
    print_scores("overall", results)
    assert capsys.readouterr().out.splitlines() == [
        "overall calls_route: 4 labelled, recall 0.5000, precision 0.6667 (2 missed, 1 extra)",
        "overall serves_route: 1 labelled, recall 0.0000, precision 0.0000 (1 missed, 0 extra)",
    ]


def test_a_repository_that_is_labelled_twice_is_refused(tmp_path):
    file = tmp_path / "calls.yml"
    file.write_text("- {repo: acme/shop, commit: abc, scope: [web/], calls: []}")
    with pytest.raises(SystemExit, match="labels acme/shop a second time"):
        read_labels([file, file], list[Repository], lambda entry: entry.repo)
