"""Runs a case of `tests/cases`: a tiny repository with its right answer."""

import re
from functools import cache
from pathlib import Path

import pytest
import yaml

from archproof.model.errors import ArchproofError
from tests.support import ask, commit

FOLDER = Path(__file__).parent / "cases"
ONE_COMPONENT = 'component All { paths: "**" }\n'
LISTS = ("violations", "contract_violations", "workflow_violations", "change_violations")


@cache
def cases_in(name):
    return yaml.load((FOLDER / name).read_text("utf-8"), yaml.CSafeLoader)


def build(case, root):
    commit(root, {"architecture.ag": ONE_COMPONENT, **case["files"]})
    if "change" in case:
        commit(root, case["change"])


def request_for(case):
    return {"mode": "diff", "base": "HEAD~1"} if "change" in case else {}


def assert_holds(case, root):
    build(case, root)
    for key, wanted in case["expect"].items():
        if key == "violations":
            _assert_violations(ask(root, "check_repo", request_for(case)), wanted)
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


def _pairs(root, key):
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
