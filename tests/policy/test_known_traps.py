"""Mistakes that an earlier checker of this language made, and that no case or other test pins."""

import pytest

from archproof.model.errors import ArchproofError
from tests.policy.judging import verdict_of
from tests.support import ask, commit, write

SPEC = """component Wide { paths: "**/*.ts" } component Api { paths: "api/**" }
component Db { paths: "db/**" } component Edge { paths: "edge/**" }
invariant I { deny flow Api -> Db  deny reach Edge -> Db }
"""
BASE = {"architecture.ag": SPEC, "db/x.ts": "", "kit/db/x.ts": "", "api/a.ts": ""}
USES_DB = "import '../db/x'"


def offenders(root, files, request=None):
    return [each["detected"]["file"] for each in verdict_of(root, files, request)["violations"]]


def test_folders_named_build_count_unless_git_ignores_them(tmp_path):
    commit(tmp_path, BASE | {".gitignore": "dist/\n"})
    files = {f"api/{name}/a.ts": "import '../../db/x'" for name in ("build", "dist")}
    assert offenders(tmp_path, files) == ["api/build/a.ts"]


def test_a_copy_of_a_lawful_file_is_judged_where_it_stands(tmp_path):
    assert offenders(tmp_path, BASE | {"kit/a.ts": USES_DB}) == []
    assert offenders(tmp_path, {"api/a.ts": USES_DB}) == ["api/a.ts"]


def test_globs_are_anchored_at_the_root(tmp_path):
    assert offenders(tmp_path, BASE | {"api/a.ts": "import '../kit/db/x'"}) == []


@pytest.mark.parametrize(
    ("name", "text", "is_broken"),
    [
        ("routes.yml", "a: 1\n---\nroutes:\n  - upstream: http://Db:80\n", True),
        ("routes.yml", "# Db\nDb: {note: Dbx}\n", False),
        ("site.conf", "location / {\n  proxy_pass http://Db;\n}\n", True),
        ("site.conf", "listen 80; # Db\n", False),
    ],
)
def test_only_the_values_of_a_configuration_name_components(name, text, is_broken, tmp_path):
    verdict = verdict_of(tmp_path, BASE | {f"edge/{name}": text})
    assert verdict["passed"] != is_broken
    assert verdict["coverage"]["rules_without_evidence"] == []


def test_a_configuration_that_cannot_be_read_is_a_gap(tmp_path):
    (gap,) = verdict_of(tmp_path, BASE | {"edge/a.yml": "a: ["})["coverage"]["gaps"]
    assert gap["file"] == "edge/a.yml"


def test_components_that_all_import_each_other(tmp_path):
    names = [f"C{n}" for n in range(20)]
    spec = "".join(f'component {name} {{ paths: "{name}/**" }}' for name in names)
    spec += "invariant I { require flow C0 -> C1 via C2 }"
    text = "".join(f"import '../{name}/a';" for name in names)
    files = {"architecture.ag": spec, **{f"{name}/a.ts": text for name in names}}
    assert offenders(tmp_path, files) == ["C0/a.ts"]


def test_ids_do_not_depend_on_the_checkout_and_a_diff_says_what_is_new(tmp_path):
    found = []
    for root in (tmp_path / "one/shop", tmp_path / "two/shop"):
        commit(root, BASE | {"api/old.ts": USES_DB})
        verdict = verdict_of(root, {"api/a.ts": USES_DB}, {"mode": "diff"})
        found.append([(each["violation_id"], each["status"]) for each in verdict["violations"]])
    assert found == [[("viol:shop:I:Api:Db:api/a.ts:1", "new")]] * 2


def test_a_node_and_a_component_cannot_share_a_name(tmp_path):
    with pytest.raises(ArchproofError, match="Db"):
        verdict_of(tmp_path, {"architecture.ag": SPEC + "node Db : postgres {}"})


def test_what_is_accepted_and_not_checked_is_said(tmp_path):
    spec = """node n : server { protocol: https connectivity: always_on }
    service S { runs_on: n failure_mode: degrade } test T { assert no(Api) }
    contract K { GET "/a" -> User } component Web { paths: "web/**" consumes: K }"""
    notes = verdict_of(tmp_path, {"architecture.ag": SPEC + spec})["coverage"]["unchecked_rules"]
    assert {each["rule_id"] for each in notes} == {"n", "S", "T", "K"}


def test_a_custom_rule_sees_the_flows_of_a_configuration(tmp_path):
    files = {
        "architecture.ag": 'component Lb { paths: "lb/**" } component Api { paths: "api/**" }',
        "lb/nginx.conf": "proxy_pass http://Api;\n",
        "api/a.py": "",
        ".archproof/rules/r.lisp": '(map (lambda (f) (finding "x" "no" (flow-facts f))) (flows))',
    }
    write(tmp_path, files)
    (found,) = ask(tmp_path, "check_repo")["violations"]
    assert found["detected"]["file"] == "lb/nginx.conf"
