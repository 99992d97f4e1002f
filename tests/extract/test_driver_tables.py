"""The built-in tables of drivers, and the one that a repository can add."""

import json
import re

import pytest

from archproof.languages.driver_tables import OWN_TABLE, detectable, driver_table
from archproof.model.errors import ArchproofError
from tests.support import PROJECT, analyse, ask, commit, run_cli

SPEC = """
node Ledger : postgres { }
component Web { paths: "**" }
invariant NoStore { deny flow Web -> Ledger }
"""


def row(**keys):
    keys = {"ecosystem": "pypi", "modules": ["acme.db"], "technology": "postgres", **keys}
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in keys.items() if value is not None)
    return f"[[driver]]\n{''.join(lines)}"


def accesses(table, files):
    found = analyse({OWN_TABLE: table, **files}).values()
    return [(f.technology, f.confidence) for each in found for f in each.facts if f.technology]


@pytest.mark.parametrize(
    ("ecosystem", "module", "files"),
    [
        ("pypi", "acme.db", {"a.py": "from acme import db\ndb.Open()"}),
        ("npm", "@acme/db", {"a.ts": 'import { Open } from "@acme/db/pool"; Open()'}),
        ("go", "a.test/db", {"a.go": 'package a\nimport "a.test/db/v2"\nvar _ = db.Open()'}),
        (
            "cargo",
            "acme-db",
            {
                "Cargo.toml": '[package]\nname = "a"\n[dependencies]\ndb.package = "acme-db"',
                "src/lib.rs": "fn f() { db::Open() }",
            },
        ),
    ],
)
def test_a_row_applies_in_its_ecosystem_alone(ecosystem, module, files):
    table = row(ecosystem=ecosystem, modules=[module], clients=["Op*"])
    assert accesses(table, files) == [("postgres", "definite")]
    assert accesses(table.replace("Op*", "Dial"), files) == [("postgres", "probable")]
    assert accesses(row(ecosystem="go" if ecosystem == "npm" else "npm"), files) == []


def test_a_row_replaces_the_built_in_one_for_its_module():
    table = row(modules=["sqlalchemy"], technology="mysql")
    assert accesses(table, {"a.py": "import sqlalchemy\nimport redis"}) == [
        ("mysql", "probable"),
        ("redis", "probable"),
    ]


def test_a_dialect_can_decide():
    table = row(technology="relational_db", clients=["connect"], by_dialect=True)
    source = "import acme.db\nacme.db.connect('mysql://host')"
    assert accesses(table, {"a.py": source}) == [("mysql", "definite")]


def test_a_table_saved_on_windows():
    table = "\ufeff" + f"version = 1\n{row()}".replace("\n", "\r\n")
    assert accesses(table, {"a.py": "import acme.db"}) == [("postgres", "probable")]


@pytest.mark.parametrize("technology", ["postgres", "Ledger"])
def test_a_new_row_changes_the_verdict(technology, tmp_path):
    commit(tmp_path, {"architecture.ag": SPEC, "a.py": "import acme.db\nacme.db.connect()"})
    assert ask(tmp_path, "check_repo")["passed"]
    commit(tmp_path, {OWN_TABLE: row(technology=technology, clients=["connect"])})
    assert [v["detected"]["file"] for v in ask(tmp_path, "check_repo")["violations"]] == ["a.py"]


@pytest.mark.parametrize(
    ("text", "line", "mentions"),
    [
        ("version = 2", 1, "reads version 1"),
        ("version = true", 1, "reads version 1"),
        (f"version = {'1' * 5000}", 1, "not valid TOML"),
        ("\n\nmodules = [", 3, "not valid TOML"),
        ("[driver]", 1, "[[driver]]"),
        (row() + row(module=["a"]), 5, "modules"),
        (row(ecosystem="pip"), 1, "pypi"),
        (row(technology=None), 1, "`technology`"),
        (row(technology="postgres "), 1, "'postgres '"),
        (row(modules="acme"), 1, "list of names"),
        (row(modules=[]), 1, "list of names"),
        (row(modules=[""]), 1, "no import could name"),
        (row(modules=["acme-db"]), 1, "no import could name"),
        (row(modules=["acme.*"]), 1, "no wildcard"),
        (row(ecosystem="go", modules=["a.test/db/"]), 1, "no import could name"),
        (row(clients=["Pool.open"]), 1, "last name"),
        (row(by_dialect="yes"), 1, "true or false"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_mistake_is_refused_with_its_line(text, line, mentions):
    with pytest.raises(ArchproofError) as refusal:
        driver_table("npm", text)
    assert (refusal.value.span.file, refusal.value.span.line) == (OWN_TABLE, line)
    assert mentions in refusal.value.message


def test_a_broken_table_stops_the_check(tmp_path):
    commit(tmp_path, {"architecture.ag": SPEC, "a.py": "", OWN_TABLE: "[[driver]"})
    done = run_cli(tmp_path, "check")
    assert done.returncode == 2
    assert f"{OWN_TABLE}:1" in done.stderr


def test_the_example_in_the_manual_is_valid():
    page = (PROJECT / "docs/languages/drivers.md").read_text("utf-8")
    assert "Billing" in detectable(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
