"""A repository without a spec is indexed and linked, and is never said to pass or to fail."""

from datetime import timedelta

import pytest

from archproof.model.errors import ArchproofError
from archproof.operations.registry import call
from tests.links.systems import calling, serving
from tests.platform.cluster import entry_of, index
from tests.support import commit, run_cli

BREAKS = {"api/a.py": "import data.b\n", "data/b.py": ""}
RULES = """component Api { paths: "api/**" %(repo)s }
component Data { paths: "data/**" %(repo)s }
invariant Layers { deny flow Api -> Data }
"""
OWN = RULES % {"repo": ""}
CENTRAL = 'repo Web "https://git.example/acme/web.git"\n' + RULES % {"repo": "repo: Web"}


def statuses(context):
    return {r["repo_id"]: r["status"] for r in call("org_review", {}, context)["repositories"]}


def add(context, folder, name, files):
    commit(folder / "acme" / name, files)
    return index(context, folder / "acme" / name, f"acme/{name}")


def test_it_provides_and_consumes(context, tmp_path):
    add(context, tmp_path, "users", {"api.py": serving("/users/{id}")})
    add(context, tmp_path, "web", {"client.py": calling("http://users/users/1")})
    (link,) = call("org_review", {}, context)["links"]
    assert (link["from"], link["to"]) == ("acme/web", "acme/users")
    assert len(call("system_map", {}, context)["edges"]) == 1
    impact = call("trace_impact", {"repo_id": "acme/users", "endpoint": "GET /users/{id}"}, context)
    assert [use["file"] for use in impact["endpoints"][0]["consumers"]] == ["client.py"]
    facts = call("list_facts", {"repo_id": "acme/web"}, context)["facts"]
    assert "calls_route" in {fact["kind"] for fact in facts}


def test_its_architecture_drift_is_listed(context, tmp_path):
    add(context, tmp_path, "users", {"api.py": serving("/users/{id}")})
    add(context, tmp_path, "web", {"api.py": serving("/pages")})
    add(context, tmp_path, "web", {"client.py": calling("http://users/users/1")})
    yesterday = (context.services.now() - timedelta(days=1)).date().isoformat()
    for start in ({"baseline_ref": "HEAD~1"}, {"since": yesterday}):
        drift = call("list_drift", {"repo_id": "acme/web", **start}, context)
        (change,) = drift["architecture_drift"]
        assert change["description"] == "web calls users"
        assert change["cause"]["commit"] == drift["current_commit"]
        assert [warning["code"] for warning in drift["warnings"]] == ["no_spec"]


def test_it_neither_passes_nor_fails(context, tmp_path):
    add(context, tmp_path, "web", BREAKS)
    with pytest.raises(ArchproofError, match="there is no architecture"):
        call("check_repo", {"repo_id": "acme/web"}, context)
    scan = call("scan_repo", {"repo_id": "acme/web"}, context)["scan"]
    assert (scan["no_spec"], scan["passed"], "failure" in scan) == (True, False, False)
    assert statuses(context) == {"acme/web": "no_spec"}
    entry = entry_of(context, "acme/web")
    assert (entry["no_spec"], entry["stale"]) == (True, False)
    assert run_cli(tmp_path, "report", "-o", "review.html").returncode == 0
    page = (tmp_path / "review.html").read_text()
    assert ("No spec" in page, "Passing" in page) == (True, False)


@pytest.mark.parametrize(("home", "spec"), [("web", OWN), ("rules", CENTRAL)])
def test_it_is_judged_once_a_spec_applies(context, tmp_path, home, spec):
    add(context, tmp_path, "web", BREAKS)
    add(context, tmp_path, home, {"architecture.ag": spec})
    assert statuses(context)["acme/web"] == "failing"
    assert not entry_of(context, "acme/web")["no_spec"]


def test_a_deleted_spec_resolves_nothing(context, tmp_path):
    def scan_with(spec):
        add(context, tmp_path, "web", {**BREAKS, "architecture.ag": spec})
        scan = call("scan_repo", {"repo_id": "acme/web"}, context)["scan"]
        return [len(scan[f"{kind}_drift"]) for kind in ("new", "existing", "resolved")]

    assert scan_with(OWN) == [1, 0, 0]
    assert scan_with(None) == [0, 0, 0]
    assert call("org_review", {}, context)["trend"][-1]["violations"] == 1
    assert scan_with(OWN) == [0, 1, 0]


def test_a_broken_spec_or_a_central_repository_without_one_fails_the_job(context, tmp_path):
    with pytest.raises(ArchproofError, match=r"architecture\.ag:1"):
        add(context, tmp_path, "broken", {"architecture.ag": "component {"})
    add(context, tmp_path, "web", BREAKS)
    add(context, tmp_path, "rules", {"README": ""})
    with pytest.raises(ArchproofError, match="there is no architecture"):
        call("index_repo", {"repo_id": "acme/web", "spec_repo": "acme/rules"}, context)
