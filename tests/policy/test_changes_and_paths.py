"""Change rules, and what the cases leave open about rules on paths."""

import pytest

from tests.policy.judging import verdict_of
from tests.support import ask, commit

DOCS = {
    "architecture.ag": """component Cli { paths: "src/**" } component Inner { paths: "src/in/**" }
    component Manual { paths: "docs/**" }
    change_policy Fresh { require touched Manual when touched Cli }""",
    "src/a.ts": "export const a = 1",
    "src/in/b.json": "{}",
    "docs/cli.md": "Flags",
}


@pytest.mark.parametrize(
    ("change", "is_broken"),
    [
        ({"src/a.ts": None}, True),
        ({"src/a.ts": None, "lib/a.ts": DOCS["src/a.ts"]}, True),
        ({"src/in/b.json": "[]"}, True),  # it belongs to every component that matches it
        ({"src/a.ts": "1", "docs/cli.md": None}, False),
        ({"other.ts": "1"}, False),
    ],
)
def test_what_touches_a_component(change, is_broken, tmp_path):
    commit(tmp_path, DOCS)
    assert len(verdict_of(tmp_path, change, {"mode": "diff"})["change_violations"]) == is_broken


def test_a_full_check_needs_a_diff_and_an_id_brings_its_own(tmp_path):
    commit(tmp_path, DOCS)
    verdict = verdict_of(tmp_path, {"src/a.ts": "1"}, {"options": {"strict": True}})
    assert (
        verdict["passed"] and "needs a diff" in verdict["coverage"]["unchecked_rules"][0]["reason"]
    )
    identifier = f"viol:{verdict['repo_id']}:Fresh:Cli"
    assert ask(tmp_path, "find_related_files", {"violation_id": identifier})["ranked_files"] == [
        {"file": "src/a.ts", "reason": "trigger component evidence"},
        {"file": "docs/cli.md", "reason": "required companion change"},
    ]
    request = {"changed_files": ["src/a.ts"], "previous_violation_ids": [identifier]}
    assert ask(tmp_path, "recheck_scope", request)["remaining_violations"] == [identifier]


CHAIN = {
    "a/a.py": "import b.b",
    "b/b.py": "import c.c",
    "c/c.py": "import psycopg2\npsycopg2.connect()",
}
ENTITIES = """
node web : server { trust: untrusted } node gate : server { trust: trusted auth: jwt }
node db : postgres(primary) { trust: trusted auth: none } data D { classification: PII id: UUID }
component A { paths: "a/**" runs_on: web handles: D }
component B { paths: "b/**" runs_on: gate role: application }
component C { paths: "c/**" } component X { paths: "x/**" role: application }
"""


@pytest.mark.parametrize(
    ("block", "targets"),
    [
        ("trust_policy T { require auth untrusted -> trusted }", ["db"]),
        ("data_policy P { deny classification PII -> trusted }", ["B", "db"]),
        ("invariant I { require dataflow D -> db via A }", []),
        ("invariant I { require dataflow D -> db via role application }", []),
        ("invariant I { require dataflow D -> role application via C }", ["B"]),
    ],
)
def test_data_and_trust(block, targets, tmp_path):
    verdict = verdict_of(tmp_path, {"architecture.ag": ENTITIES + block, **CHAIN})
    assert [each["detected"]["to"] for each in verdict["violations"]] == targets


def test_a_probable_path_of_data_only_warns(tmp_path):
    spec = ENTITIES + "invariant I { deny dataflow D -> db }"
    verdict = verdict_of(tmp_path, {"architecture.ag": spec, **CHAIN, "c/c.py": "import psycopg2"})
    assert verdict["passed"] and verdict["warnings"][0]["code"] == "probable_violation"


@pytest.mark.parametrize(
    "rules",
    [
        "require flow A -> db via B  deny flow B -> db",
        "deny flow A -> db  deny flow B -> db  only A -> B  deny flow X -> db",
    ],
)
def test_a_lawful_way_of_any_length_needs_no_architect(rules, tmp_path):
    files = {"architecture.ag": f"{ENTITIES} invariant I {{ {rules} }}", **CHAIN}
    (found,) = verdict_of(tmp_path, files | {"a/a.py": CHAIN["c/c.py"]})["violations"]
    assert not found["fix_hints"]["requires_architecture_approval"]
    assert "A -> B -> C -> db" in found["fix_hints"]["explanation"]


def test_a_package_rule_covers_a_go_path_below_it(tmp_path):
    files = {
        "architecture.ag": 'component A { paths: "**" } invariant I { deny package A -> "net" }',
        "go.mod": "module example.com/a\n",
        "a.go": 'package a\nimport "net/http"\n',
    }
    assert not verdict_of(tmp_path, files)["passed"]


def test_a_package_violation_names_the_namespace_that_was_denied(tmp_path):
    rule = 'deny package A -> "Microsoft.EntityFrameworkCore"'
    files = {
        "architecture.ag": f'component A {{ paths: "**" }} invariant I {{ {rule} }}',
        "A.cs": "using Microsoft.EntityFrameworkCore.Design;\nclass A : DbContext {}",
    }
    (found,) = verdict_of(tmp_path, files)["violations"]
    assert found["detected"]["to"] == "Microsoft.EntityFrameworkCore"
