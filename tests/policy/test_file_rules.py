"""`deny file_cycle`, `deny orphan` and `deny unresolved_import`."""

from itertools import product
from random import Random

import pytest

from tests.policy.judging import verdict_of, violations_in
from tests.support import ask, commit, run_cli, write

COMPONENTS = 'component App { paths: "app/**" }\ncomponent Lib { paths: "lib/**" }\n'
RING = {"app/a.ts": "import './b';\n", "app/b.ts": "import './a';\n", "lib/x.ts": "export {};\n"}


def spec(rule):
    return {"architecture.ag": f"{COMPONENTS}invariant Files {{ {rule} }}\n"}


def tangles(verdict):
    return sorted(each["detected"]["members"] for each in violations_in(verdict))


def files_of(verdict):
    return sorted(each["detected"]["file"] for each in violations_in(verdict))


@pytest.mark.parametrize("seed", range(12))
def test_the_tangles_are_those_of_the_transitive_closure(seed, tmp_path):
    random = Random(seed)
    names = [f"{folder}/f{n}" for folder in ("app", "lib", "loose") for n in range(3)]
    edges = {pair for pair in product(names, names) if random.random() < 0.17}
    code = {
        f"{a}.ts": "".join(f"import '../{b}';\n" for b in names if (a, b) in edges) for a in names
    }
    for via, a, b in product(names, repeat=3):
        edges |= {(a, b)} if {(a, via), (via, b)} <= edges else set()
    groups = {tuple(f"{b}.ts" for b in names if {(a, b), (b, a)} <= edges) for a in names[:3]}
    verdict = verdict_of(tmp_path, code | spec("deny file_cycle in App"))
    assert tangles(verdict) == sorted(list(group) for group in groups if len(group) > 1)


def test_a_cycle_can_be_broken_by_a_type_only_import(tmp_path):
    code = RING | {"app/b.ts": "import type { A } from './a';\n"}
    assert not verdict_of(tmp_path, code | spec("deny file_cycle in App"))["passed"]
    assert verdict_of(tmp_path, spec("deny file_cycle in App ignore type_only"))["passed"]


def test_a_check_of_one_file_finds_the_cycle_that_it_closes(tmp_path):
    write(tmp_path, {"app/a.ts": "import '../lib/x';\n", "lib/x.ts": "import '../app/a';\n"})
    write(tmp_path, {"lib/y.ts": "import './x';\n"} | spec("deny file_cycle in App"))
    assert not ask(tmp_path, "check_file", {"file_path": "lib/x.ts"})["passed"]
    assert ask(tmp_path, "check_file", {"file_path": "lib/y.ts"})["passed"]


def test_a_baseline_excuses_a_tangle_until_it_grows(tmp_path):
    commit(tmp_path, RING | spec("deny file_cycle in *"))
    assert run_cli(tmp_path, "baseline").returncode == 0
    assert verdict_of(tmp_path, {"app/c.ts": "import './a';\n"})["passed"]
    grown = verdict_of(tmp_path, {"app/b.ts": "import './a';\nimport './c';\n"})
    assert tangles(grown) == [["app/a.ts", "app/b.ts", "app/c.ts"]]


def test_the_repair_of_a_cycle_names_files_and_cuts_one_import(tmp_path):
    (violation,) = violations_in(verdict_of(tmp_path, RING | spec("deny file_cycle in App")))
    assert "app/a.ts -> app/b.ts" in run_cli(tmp_path, "explain", violation["violation_id"]).stdout
    assert ask(tmp_path, "plan_repairs")["cost"] == 1


def test_an_orphan_has_no_import_in_either_direction(tmp_path):
    code = {
        "app/alone.ts": "export const a = 1;\n",
        "app/entry.ts": "import 'left-pad';\n",
        "app/used.ts": "export {};\n",
        "app/globals.d.ts": "declare const a: 1;\n",
        "app/broken.ts": "import './gone';\n",
        "app/__init__.py": "",
        "app/store/open.go": "package store\nfunc Open() { connect() }\n",
        "app/store/connect.go": "package store\nfunc connect() {}\n",
        "lib/alone.ts": "export {};\n",
        "script.ts": "import './app/used';\n",
    }
    assert files_of(verdict_of(tmp_path, code | spec("deny orphan in App"))) == ["app/alone.ts"]


def test_a_change_that_drops_the_last_import_of_a_file_fails(tmp_path):
    code = {"app/a.ts": "import './b';\nimport 'zod';\n", "app/b.ts": "export {};\n"}
    commit(tmp_path, code | spec("deny orphan in App"))
    request = {"mode": "diff", "base": "HEAD"}
    assert files_of(verdict_of(tmp_path, {"app/a.ts": "import 'zod';\n"}, request)) == ["app/b.ts"]


def test_each_unresolved_import_is_excused_on_its_own(tmp_path):
    code = {"app/a.ts": "import './gone';\nimport 'zod';\n", "lib/x.ts": "import './gone';\n"}
    commit(tmp_path, code | spec("deny unresolved_import in App"))
    assert files_of(verdict_of(tmp_path)) == ["app/a.ts"]
    request = {"mode": "diff", "base": "HEAD"}
    assert verdict_of(tmp_path, {"app/a.ts": "\nimport './gone';\n"}, request)["passed"]
    second = verdict_of(tmp_path, {"app/a.ts": "import './gone';\nimport './lost';\n"}, request)
    assert [each["detected"]["line"] for each in violations_in(second)] == [2]


@pytest.mark.parametrize("kind", ["file_cycle", "orphan", "unresolved_import"])
def test_a_component_without_code_is_no_pass(kind, tmp_path):
    write(tmp_path, {"app/README.md": "Moved.\n", "lib/x.ts": ""} | spec(f"deny {kind} in App"))
    assert run_cli(tmp_path, "check").returncode == 2


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("deny file_cycle in App", "deny file_cycle in *", "only_tightens"),
        ("deny file_cycle in App ignore type_only", "deny file_cycle in App", "only_tightens"),
        ("deny file_cycle in *", "deny file_cycle in App", "loosens"),
        ("deny file_cycle in App", "deny file_cycle in App ignore type_only", "loosens"),
        ("deny file_cycle in App", 'deny file_cycle in App ignore import "**" -> "**"', "loosens"),
        ("deny orphan in App", "deny unresolved_import in App", "loosens"),
    ],
)
def test_a_change_of_the_spec_is_compared(old, new, outcome, tmp_path):
    commit(tmp_path, RING | spec(old))
    write(tmp_path, spec(new))
    assert ask(tmp_path, "diff_spec")["verdict"] == outcome
