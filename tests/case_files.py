"""Runs a case of `tests/cases`: a tiny repository with its right answer."""

import json
import re
from functools import cache
from pathlib import Path

import pytest
import yaml

from archproof.model.errors import ArchproofError
from archproof.model.facts import ENDPOINT_KINDS, TABLE_KINDS
from tests.support import ask, commit, git, run_cli

FOLDER = Path(__file__).parent / "cases"
DETAILS = FOLDER / "details.json"
ONE_COMPONENT = 'component All { paths: "**" }\n'
LISTS = ("violations", "contract_violations", "workflow_violations", "change_violations")


@cache
def cases_in(name):
    return yaml.load((FOLDER / name).read_text("utf-8"), yaml.CSafeLoader)


def build(case, root):
    commit(root, {"architecture.ag": ONE_COMPONENT, **case["files"]})
    if "others" in case:
        _index(root, "acme/main")
    for repo_id, files in case.get("others", {}).items():
        other = root.with_name(f"{root.name}.others") / repo_id
        commit(other, {"architecture.ag": ONE_COMPONENT, **files})
        _index(other, repo_id)
    if "change" in case:
        commit(root, case["change"])


def _index(root, repo_id):
    git(root, "remote", "add", "origin", f"https://example.com/{repo_id}.git")
    done = run_cli(root, "index", ".", "--wait")
    assert done.returncode == 0, done.stderr


def request_for(case):
    options = {flag.removeprefix("--").replace("-", "_"): True for flag in case.get("flags", ())}
    change = {"mode": "diff", "base": "HEAD~1"} if "change" in case else {}
    return change | ({"options": options} if options else {})


def assert_holds(case, root):
    build(case, root)
    for key, wanted in case["expect"].items():
        if key == "violations":
            _assert_violations(ask(root, "check_repo", request_for(case)), wanted)
        elif key == "unchecked":
            verdict = ask(root, "check_repo", request_for(case))
            assert not verdict["passed"] and wanted["mentions"] in verdict["error"]["message"]
        elif key == "exit":
            verdict = ask(root, "check_repo", request_for(case))
            assert (2 if "error" in verdict else 0 if verdict["passed"] else 1) in wanted
        elif key == "spec_error":
            with pytest.raises(ArchproofError) as refusal:
                ask(root, "check_repo", request_for(case))
            assert refusal.value.span.line == wanted.get("line", refusal.value.span.line)
            assert str(wanted.get("mentions", "")) in refusal.value.message
        else:
            assert _pairs(root, key) == {tuple(pair) for pair in wanted}, key


def _assert_violations(verdict, wanted):
    found = {
        (each["type"], each["invariant"], each["detected"].get("file"))
        for name in LISTS
        for each in verdict[name]
    }
    any_file = {(each["type"], each["invariant"]) for each in wanted if "file" not in each}
    assert {(*each[:2], None) if each[:2] in any_file else each for each in found} == {
        (each["type"], each["invariant"], each.get("file")) for each in wanted
    }
    assert verdict["passed"] == (not wanted)


def map_edges(answer):
    names = {node["id"]: node["name"] for node in answer["nodes"]}
    return {(names[edge["from"]], names[edge["to"]], edge["kind"]) for edge in answer["edges"]}


def _pairs(root, key):
    if key == "map":
        others = sorted(root.with_name(f"{root.name}.others").glob("*/*"))
        return map_edges(ask(root, "system_map", {"roots": list(map(str, [root, *others]))}))
    if key == "tables":
        facts = ask(root, "list_facts", {"limit": 10_000})["facts"]
        return {
            (fact["provenance"]["file"], fact["kind"].removesuffix("_table"), fact.get("table"))
            for fact in facts
            if fact["kind"] in TABLE_KINDS
        }
    kind = {
        "imports": "imports",
        "technologies": "accesses_technology",
        "routes": "serves_route",
        "calls": "calls_route",
    }[key]
    facts = ask(root, "list_facts", {"filters": {"kind": kind}, "limit": 10_000})["facts"]
    if key in ("routes", "calls"):
        routes = (fact["route"].split(" ", 1) for fact in facts if "route" in fact)
        return {
            (verb, re.sub(r"\{[^}]*\}", "{}", path).rstrip("/") or "/") for verb, path in routes
        }
    field = "target_file" if key == "imports" else "technology"
    edges = {(fact["provenance"]["file"], fact.get(field)) for fact in facts}
    return {(file, target) for file, target in edges if target and target != file}


def details_of(case, root):
    """What `expect` leaves open: each endpoint's place, host and confidence, unknown calls, gaps,
    and the lines of each violation."""
    try:
        verdict = ask(root, "check_repo", request_for(case) | {"options": {"strict": True}})
        facts = ask(root, "list_facts", {"limit": 10_000})["facts"]
    except ArchproofError:
        return []
    rows = [
        [fact["provenance"]["file"], fact["provenance"]["line"], fact["kind"], fact["confidence"]]
        + [fact[key] for key in ("route", "rpc", "graphql", "topic", "host") if key in fact]
        for fact in facts
        if fact["kind"] in ENDPOINT_KINDS
    ]
    rows += [[gap["file"], gap.get("line"), gap["kind"]] for gap in verdict["coverage"]["gaps"]]
    for violation in (violation for name in LISTS for violation in verdict[name]):
        places = violation.get("occurrences") or [violation["detected"]]
        rows += [[place.get("file"), place.get("line"), violation["type"]] for place in places]
    return sorted(" ".join(str(word) for word in row if word is not None) for row in rows)


@cache
def pinned_details():
    return json.loads(DETAILS.read_text("utf-8"))
