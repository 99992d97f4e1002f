"""`ignore import`: in a check, in the analysis of specs, and from import-linter."""

import pytest

from archproof.model.errors import ArchproofError
from tests.policy.judging import codes, verdict_of, violations_in
from tests.support import ask, commit, write

COMPONENTS = "".join(f'component {n} {{ paths: "{n.lower()}/**" }}\n' for n in "ABC")
CODE = {
    "a/x.ts": "import '../b/x';\n",
    "b/x.ts": "import '../c/x';\n",
    "c/x.ts": "import '../a/x';\n",
}
LINE = 'ignore import "b/*.ts" -> "c/x.ts"'


def spec(*blocks):
    written = (f"invariant I{n} {{ {each} }}\n" for n, each in enumerate(blocks))
    return {"architecture.ag": COMPONENTS + "".join(written)}


@pytest.mark.parametrize(
    "rule",
    [
        *("deny flow B -> C", "deny reach A -> C", "deny import_chain A -> C", "deny cycle"),
        *("layers C > B", "independent B, C", "only B -> A", "require flow B -> C via A"),
    ],
)
def test_only_its_own_block_is_blind_and_only_to_that_import(rule, tmp_path):
    verdict = verdict_of(tmp_path, {**CODE, **spec(f"{rule} {LINE}", rule)})
    assert {each["invariant"] for each in violations_in(verdict)} == {"I1"}
    assert codes(verdict) == []
    verdict = verdict_of(tmp_path, {"b/x.ts": "import '../c/x'; import '../c/y';", "c/y.ts": ""})
    assert {each["invariant"] for each in violations_in(verdict)} == {"I0", "I1"}


@pytest.mark.parametrize(("glob", "passed"), [("c/**", True), ("c/one.go", False)])
def test_a_go_package_is_ignored_as_a_whole(glob, passed, tmp_path):
    code = {"go.mod": "module m\n", "b/b.go": 'package b\nimport _ "m/c"\n'}
    code |= {"c/one.go": "package c\n", "c/two.go": "package c\n"}
    rules = spec(f'deny flow B -> C ignore import "b/**" -> "{glob}"')
    assert verdict_of(tmp_path, code | rules)["passed"] == passed


def test_a_line_that_matches_nothing_is_reported_once(tmp_path):
    lines = f'deny flow A -> C deny reach A -> C {LINE}\nignore import "a/**" -> "c/**"'
    lines += '\nignore import "c/**" -> "a/**"'  # matches, in a file that no rule reads
    verdict = verdict_of(tmp_path, {**CODE, **spec(lines)})
    assert [(w["code"], w["line"]) for w in verdict["warnings"]] == [("unmatched_ignore", 5)]
    assert codes(ask(tmp_path, "check_file", {"file_path": "a/x.ts"})) == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('ignore import "a/**"', "'->'"),
        ('ignore import "a/**" -> B', "a glob"),
        ('ignore import "/a" -> "b"', "relative"),
        ('ignore imports "a" -> "b"', "import"),
    ],
)
def test_a_malformed_line_is_refused(line, cause, tmp_path):
    with pytest.raises(ArchproofError, match=cause) as refusal:
        verdict_of(tmp_path, spec(f"deny flow A -> B {line}"))
    assert refusal.value.span.line == 4


FLOW, REACH = "deny flow B -> C", "deny reach B -> C"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ([FLOW], [f"{FLOW} {LINE}"], "now ignored"),
        ([FLOW], [f"{REACH} {LINE}"], "now ignored"),
        ([f"{FLOW} {LINE}"], [f"{FLOW} {LINE.replace('x.ts', '**')}"], "now ignored"),
        ([FLOW], [f"deny flow A -> C {LINE}"], "removed"),
        ([f"{FLOW} {LINE}"], [FLOW], None),
        ([f"{FLOW} {LINE}"], [f"\n{LINE}\n{REACH}"], None),
        ([FLOW], [f"{FLOW} {LINE}", REACH], None),
    ],
)
def test_a_new_line_loosens_the_spec(old, new, cause, tmp_path):
    commit(tmp_path, spec(*old))
    verdict = verdict_of(tmp_path, spec(*new), {"mode": "diff", "base": "HEAD"})
    said = [w["message"] for w in verdict["warnings"] if w["code"] != "unmatched_ignore"]
    assert [cause in each for each in said] == ([True] if cause else [])


@pytest.mark.parametrize(
    ("blocks", "kinds"),
    [
        ([FLOW, f"{REACH} {LINE}"], []),
        ([f"{FLOW} {LINE}", REACH], ["redundant_rule"]),
        (["only B -> C", f"{FLOW} {LINE}"], []),
    ],
)
def test_a_rule_with_exceptions_implies_and_contradicts_less(blocks, kinds, tmp_path):
    write(tmp_path, spec(*blocks))
    assert [each["kind"] for each in ask(tmp_path, "analyze_spec")["findings"]] == kinds


MODULES = ("__init__", "web", "new", "logic", "store/__init__", "store/a", "store/b/__init__")
CONTRACT = """[importlinter]
root_package = app
include_external_packages = True
[importlinter:contract:c]
name = C
type = forbidden
source_modules = app.web
forbidden_modules =
  app.store
  django
ignore_imports =
  app.web -> django
  app.logic -> {}
"""


@pytest.mark.parametrize(
    ("expression", "ignored"),
    [
        ("app.store", {"store"}),
        ("app.store.*", {"store.a", "store.b", "store.later"}),
        ("app.store.**", {"store.a", "store.b", "store.later", "store.b.later"}),
        ("app.**.a", {"store.a"}),
        ("app.gone", set()),
    ],
)
def test_import_linter_s_lines_keep_their_meaning(expression, ignored, tmp_path):
    files = {f"src/app/{each}.py": "" for each in MODULES}
    files |= {"src/app/web.py": "import django\n", ".importlinter": CONTRACT.format(expression)}
    commit(tmp_path, files)
    write(tmp_path, ask(tmp_path, "draft_spec", {"from": "import-linter"})["files"])
    later = {"src/app/store/later.py": "", "src/app/store/b/later.py": ""}
    later |= {"src/app/web.py": "import django, app.new\n", "src/app/new.py": "import app.logic\n"}

    def passes(module):
        overlay = {**later, "src/app/logic.py": f"import app.{module}\n"}
        return ask(tmp_path, "check_repo", {"overlay": overlay})["passed"]

    tried = ("store", "store.a", "store.b", "store.later", "store.b.later")
    assert set(filter(passes, tried)) == ignored


def test_an_agent_is_told_of_the_exception(tmp_path):
    write(tmp_path, {**CODE, **spec(f"deny reach A -> C {LINE}")})
    told = ask(tmp_path, "get_rules_for_file", {"file_path": "a/x.ts"})
    assert told["rules"][0]["ignored_imports"] == ['"b/*.ts" -> "c/x.ts"']
    assert told["may_depend_on"] == ["B"]
