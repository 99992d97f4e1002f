"""Plugins run only when they are allowed by name, and never fail silently."""

import json
import shutil

import pytest

from archproof.model.errors import ArchproofError
from tests.policy.judging import query, verdict_of
from tests.support import commit

pytestmark = pytest.mark.skipif(shutil.which("node") is None, reason="plugins run with node")
FLOW = "{from: 'Api', to: 'postgres', confidence: 'definite', evidence: 'SQL', file, line: 2}"
GRAPH_FACT = """{id: 'x', kind: '%s', subject: 'Api', target: 'db', properties: {table: 'cards'},
  confidence: 'definite',
  evidence: {extractor: 'p', strategy: 'ast', file, line: 2, message: 'SQL'}}"""


def repository(body):
    script = f"""const fs = require('fs'), file = process.argv.at(-1);
    fs.writeFileSync(__dirname + '/ran', '');
    if (file === '--info') console.log('{{"name": "sql", "extensions": [".sql"]}}');
    else {{ {body} }}"""
    return {
        "architecture.ag": 'plugin "sql"\nnode db : postgres {}\n'
        'component Api { paths: "api/**" } invariant I { deny flow Api -> db }',
        "api/a.sql": "select",
        ".gitignore": "ran\n",
        "plugins/p/package.json": json.dumps({"name": "sql", "bin": {"sql": "main.js"}}),
        "plugins/p/main.js": script,
    }


def printing(fact):
    is_used = "fs.readFileSync(file, 'utf8').includes('select')"
    return repository(f"console.log(JSON.stringify({is_used} ? [{fact}] : []))")


@pytest.fixture
def allowed(monkeypatch):
    monkeypatch.setenv("ARCHPROOF_ALLOW_PLUGINS", "other, sql")


def test_one_that_is_not_allowed_does_not_run_and_is_a_gap(tmp_path, monkeypatch):
    monkeypatch.setenv("ARCHPROOF_ALLOW_PLUGINS", "*,sq")
    (gap,) = verdict_of(tmp_path, printing(FLOW))["coverage"]["gaps"]
    assert (gap["kind"], gap["line"], gap["could_hide_violation"]) == ("plugin_refused", 1, True)
    assert not (tmp_path / "plugins/p/ran").exists()


@pytest.mark.parametrize("fact", [FLOW, GRAPH_FACT % "flow", GRAPH_FACT % "sql"])
def test_both_shapes_of_fact_count(fact, tmp_path, allowed):
    files = query(
        {"kind": "sql", "table": "cards"}, {"kind": "flow", "from": "Api", "to": "$target"}
    )
    (found,) = verdict_of(tmp_path, printing(fact) | files)["violations"]
    assert (found["detected"]["file"], found["detected"]["line"]) == ("api/a.sql", 2)


def test_it_sees_the_base_and_an_overlay_and_a_locked_check_does_not_trust_an_edit(
    tmp_path, allowed
):
    commit(tmp_path, printing(FLOW))
    assert verdict_of(tmp_path, request={"mode": "diff"})["summary"]["existing"] == 1
    assert verdict_of(tmp_path, request={"overlay": {"api/a.sql": ""}})["passed"]
    with pytest.raises(ArchproofError, match="edits it"):
        verdict_of(tmp_path, printing(""), {"mode": "diff", "options": {"locked": True}})


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (repository("console.log('garbage')"), "not JSON"),
        (repository("console.log('[{}]')"), "needs `from`"),
        (repository("console.error('no licence'); process.exit(3)"), "status 3: no licence"),
        (repository("console.log('x'.repeat(11 << 20))"), "more than 10,485,760 bytes"),
        (repository("") | {"plugins/p/package.json": "{}"}, "is not in plugins/"),
    ],
)
def test_a_failure_stops_the_check(files, cause, tmp_path, allowed):
    with pytest.raises(ArchproofError, match=f"the plugin 'sql' failed: .*{cause}"):
        verdict_of(tmp_path, files)


def test_the_time_limit(tmp_path, allowed, monkeypatch):
    monkeypatch.setenv("ARCHPROOF_PLUGIN_SECONDS", "0.3")
    with pytest.raises(ArchproofError, match=r"ran for more than 0\.3 s"):
        verdict_of(tmp_path, repository("setInterval(() => {}, 1000)"))
