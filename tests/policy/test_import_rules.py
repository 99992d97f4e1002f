"""Rules whose ends are patterns of files or packages, and lines that stand for several rules."""

from itertools import product
from random import Random

import pytest

from archproof.model.errors import ArchproofError
from archproof.spec.compiler import compile_spec
from tests.policy.judging import codes, verdict_of, violations_in
from tests.support import ask, commit, run_cli, write

COMPONENTS = "".join(f'component {n.upper()} {{ paths: "{n}/**" }}\n' for n in "abc")
CODE = {f"{folder}/{name}.ts": "" for folder in ("a", "b", "c", "loose") for name in "xy"}


def text(rule):
    return f"{COMPONENTS}invariant R {{ {rule} }}\n"


def spec(rule):
    return {"architecture.ag": text(rule)}


def importing(*edges):
    files = dict(CODE)
    for source, target in map(str.split, edges):
        files[f"{source}.ts"] += (
            f"import '{'../' * ('/' in target and '@' not in target)}{target}';\n"
        )
    return files


def broken(root, files, rule):
    violations = violations_in(verdict_of(root, files | spec(rule)))
    return sorted((each["detected"]["file"], each["detected"]["to"]) for each in violations)


@pytest.mark.parametrize("seed", range(6))
def test_a_group_of_the_source_stands_in_the_target(seed, tmp_path):
    names, random = [path[:-3] for path in CODE], Random(seed)
    edges = [pair for pair in product(names, names) if random.random() < 0.2]
    rule = 'deny import "regex:^(\\w+)/" except "c/**" -> "**/y.ts" except "regex:^$1/"'
    wanted = [(a, b) for a, b in edges if a[0] not in ("c", b[0]) and b.endswith("y")]
    files = importing(*map(" ".join, edges))
    assert broken(tmp_path, files, rule) == sorted((f"{a}.ts", f"{b}.ts") for a, b in wanted)


def test_components_patterns_and_files_that_are_no_code(tmp_path):
    files = importing("a/x a/y", "a/y b/data.json", "b/x c/x") | {"b/data.json": "{}"}
    assert broken(tmp_path, files, "deny import A -> A") == [("a/x.ts", "a/y.ts")]
    assert broken(tmp_path, files, "deny import * -> B") == [("a/y.ts", "b/data.json")]
    assert broken(tmp_path, files, 'deny import * except "a/**" -> "**"') == [("b/x.ts", "c/x.ts")]


def test_packages(tmp_path):
    files = importing("a/x pg", "a/x @aws/s3/client", "a/y fs", "a/y zod")
    only_zod = broken(tmp_path, files, 'deny import A -> package "*" except package "zod"')
    assert only_zod == [("a/x.ts", "@aws/s3"), ("a/x.ts", "pg")]
    by_expression = broken(tmp_path, files, 'deny import A -> package "regex:^(pg/|node:)"')
    assert by_expression == [("a/x.ts", "pg"), ("a/y.ts", "fs")]


def test_a_chain_between_patterns(tmp_path):
    files = importing("a/x loose/x", "loose/x b/y", "b/x b/y")
    assert broken(tmp_path, files, 'deny import_chain "a/**" -> "**/y.ts"') == [
        ("a/x.ts", "b/y.ts")
    ]
    assert broken(tmp_path, files, 'deny import_chain "b/**" -> "b/**"') == [("b/x.ts", "b/y.ts")]
    ignoring = 'deny import_chain "a/**" -> B ignore import "**" except "a/**" -> "regex:y"'
    assert broken(tmp_path, files, ignoring) == []
    assert not ask(tmp_path, "check_repo")["coverage"]["gaps"]


@pytest.mark.parametrize("rule", ['deny import "aa/**" -> B', 'deny import A -> "bb/**"'])
def test_a_pattern_that_matches_nothing_is_no_pass_unless_it_may(rule, tmp_path):
    write(tmp_path, CODE | spec(rule))
    assert run_cli(tmp_path, "check").returncode == 2
    write(tmp_path, spec(f"{rule} optional: true"))
    assert run_cli(tmp_path, "check", "--strict").returncode == 0


def test_a_baseline_excuses_only_its_own_imports_and_an_agent_is_told(tmp_path):
    commit(tmp_path, importing("loose/x b/x") | spec('deny import "loose/**" -> B'))
    assert run_cli(tmp_path, "baseline").returncode == 0
    assert verdict_of(tmp_path)["passed"]
    write(tmp_path, importing("loose/x b/x", "loose/x b/y"))
    (violation,) = ask(tmp_path, "check_file", {"file_path": "loose/x.ts"})["violations"]
    assert run_cli(tmp_path, "explain", violation["violation_id"]).returncode == 0
    assert ask(tmp_path, "get_rules_for_file", {"file_path": "loose/new.ts"})["rules"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('deny import "a/**" -> B', 'deny import "a/x.ts" -> B'),
        ("deny import A -> B", "deny import A -> C deny import C -> B"),
        ('deny orphan in "a/**"', 'deny orphan in "a/**" optional: true'),
        ("deny file_cycle in A", 'deny file_cycle in A except "a/x.ts"'),
        ("deny dev_package in A", "deny peer_package in A"),
    ],
)
def test_a_narrower_rule_loosens_the_spec(old, new, tmp_path):
    commit(tmp_path, CODE | spec(old))
    write(tmp_path, spec(new))
    assert ask(tmp_path, "diff_spec", {"base": "HEAD"})["verdict"] == "loosens"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('deny flow "a/**" -> B', "takes no pattern"),
        ('deny import package "x" -> B', "a package cannot stand here"),
        ('deny import "a/**" except B -> C', "no possible exception"),
        ('deny import "regex:^a" -> "regex:^$1"', "no group of the source"),
        ('deny import "^a/.*" -> B', 'Write "regex:" before it'),
        ('deny import "regex:(" -> B', "no valid regular expression"),
        ('deny import "regex:(a+)+$" -> B', "to be run safely"),
        ('deny import "regex:.*a.*a.*a.*b" -> B', "to be run safely"),
        (f'deny import "regex:{"a?" * 30}" -> B', "to be run safely"),
    ],
)
def test_mistakes(rule, message):
    with pytest.raises(ArchproofError) as error:
        compile_spec("a.ag", lambda _: text(rule).encode())
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("line", "rules"),
    [
        ("deny flow A, B -> C", ["DenyFlow:A:C", "DenyFlow:B:C"]),
        ('deny package A, B -> "pg"', ["DenyPackage:A:pg", "DenyPackage:B:pg"]),
        ("layers A > B, C by import_chain", ["DenyImportChain:B:A", "DenyImportChain:C:A"]),
        ("independent A, B by import_chain", ["DenyImportChain:A:B", "DenyImportChain:B:A"]),
    ],
)
def test_one_line_for_several_rules(line, rules):
    compiled = compile_spec("a.ag", lambda _: text(line).encode())
    assert [rule.id for rule in compiled.rules] == [f"R:{rule}" for rule in rules]
    assert not compiled.warnings


def test_an_exclusive_component_takes_its_files_from_all_others(tmp_path):
    tests = 'component T { paths: "**/*.test.ts" exclusive: true }\n'
    files = CODE | {
        "a/x.test.ts": "import '../b/x';",
        "architecture.ag": tests + text("deny flow A -> B"),
    }
    verdict = verdict_of(tmp_path, files)
    assert verdict["passed"] and not codes(verdict)


def test_the_files_of_another_repository_are_out_of_reach(tmp_path):
    other = 'repo Lib "github.com/acme/lib"\ncomponent L { repo: Lib paths: "**" }\n'
    write(tmp_path, CODE | {"architecture.ag": other + text("deny import A -> L")})
    result = run_cli(tmp_path, "check")
    assert result.returncode == 2 and "another repository" in result.stdout + result.stderr
