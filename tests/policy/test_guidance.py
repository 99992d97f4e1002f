"""What agents are told agrees with the check, when paths have calls or files in no component."""

import pytest

from tests.analysis.worlds import DATABASE, Site
from tests.policy.judging import violations_in
from tests.support import ask, write

GROUND = "node db : postgres {}\n" + "".join(
    f'component {name} {{ paths: "{name.lower()}/**" }}\n' for name in "ABC"
)
A, B, C, LOOSE, OTHER = "a/x.ts", "b/x.ts", "c/x.ts", "loose/x.ts", "loose/y.ts"


def build(root, blocks, *sites):
    files = dict.fromkeys([A, B, C, LOOSE, OTHER], "")
    for site in sites:
        files[site.file] += site.text() + "\n"
        if site.target != DATABASE:
            files[site.target] += site.answer()
    rules = "".join(f"invariant R{n} {{ {each} }}\n" for n, each in enumerate(blocks))
    write(root, {**files, "architecture.ag": GROUND + rules})


def call(file, target):
    return Site(file, target, kind="call")


def explained(root, block="R0"):
    found = next(v for v in violations_in(ask(root, "check_repo")) if v["invariant"] == block)
    request = {"violation_id": found["violation_id"]}
    names = ("explain_violation", "trace_violation", "suggest_fix_targets", "find_related_files")
    return {"violation": found, **{name: ask(root, name, request) for name in names}}


@pytest.mark.parametrize(
    ("rule", "sites", "file", "denied"),
    [
        ("deny reach A -> C", [Site(A, LOOSE)], LOOSE, "C"),
        ("deny reach A -> C", [Site(A, LOOSE)], OTHER, ""),
        ("deny reach A -> C", [Site(A, LOOSE), Site(LOOSE, B)], B, "C"),
        ("deny reach A -> C", [Site(B, LOOSE), Site(LOOSE, C)], A, "BC"),
        ("deny reach A -> C", [call(A, B)], B, "C"),
        ("deny reach A -> C ignore calls", [call(A, B)], B, ""),
        ("require flow A -> C via B", [Site(A, LOOSE), Site(B, C)], LOOSE, "C"),
        ("deny import_chain A -> C", [Site(A, LOOSE)], LOOSE, "C"),
        ("deny import_chain A -> C", [call(A, B)], B, ""),
        ("deny cycle", [Site(A, LOOSE), Site(B, A)], LOOSE, "B"),
        ("deny cycle", [Site(A, LOOSE), Site(LOOSE, B)], B, "A"),
        ("deny cycle among A, C", [Site(A, LOOSE), Site(B, A)], LOOSE, ""),
    ],
)
def test_a_file_is_denied_exactly_the_imports_that_a_check_refuses(
    rule, sites, file, denied, tmp_path
):
    build(tmp_path, [rule], *sites)
    answer = ask(tmp_path, "get_rules_for_file", {"file_path": file})
    assert "".join(answer["must_not_depend_on"]) == denied
    for name, target in zip("ABC", (A, B, C), strict=True):
        if target != file:
            build(tmp_path, [rule], *sites, Site(file, target))
            assert ask(tmp_path, "check_repo")["passed"] == (name not in denied), name


@pytest.mark.parametrize(
    "blocks",
    [
        ["deny reach A -> C"],
        ["deny import_chain A -> C"],
        ["require flow A -> C via B"],
        ["require flow A -> C via B", "deny reach B -> C"],
        ["deny cycle"],
    ],
)
def test_a_path_through_files_in_no_component_is_explained(blocks, tmp_path):
    build(tmp_path, blocks, Site(A, LOOSE), Site(LOOSE, OTHER), Site(OTHER, C), Site(C, A))
    told = explained(tmp_path)
    assert told["trace_violation"]["trace"]["path"][1:3] == [LOOSE, OTHER]
    assert f"{LOOSE} -> {OTHER}" in told["explain_violation"]["summary"]
    assert {LOOSE, OTHER} <= {each["file"] for each in told["find_related_files"]["ranked_files"]}
    for hints in (told["violation"]["fix_hints"], told["suggest_fix_targets"]):
        assert set(hints["suggested_components"]) <= set("ABC")


@pytest.mark.parametrize(
    ("rule", "sites", "is_lawful"),
    [
        ("deny cycle", [], True),
        ("deny cycle", [Site(B, LOOSE), Site(LOOSE, A)], False),
        ("deny reach A -> C", [call(B, C)], False),
        ("deny reach A -> C ignore calls", [call(B, C)], True),
        ("deny import_chain A -> C", [call(B, C)], True),
    ],
)
def test_a_detour_is_advised_only_if_it_breaks_no_other_rule(rule, sites, is_lawful, tmp_path):
    blocks = ["deny flow A -> db", rule]
    build(tmp_path, blocks, Site(A, DATABASE), Site(B, DATABASE), *sites)
    assert (
        "B may use db" in explained(tmp_path)["explain_violation"]["suggested_fix"]
    ) == is_lawful
    build(tmp_path, blocks, Site(A, B), Site(B, DATABASE), *sites)
    assert ask(tmp_path, "check_repo")["passed"] == is_lawful


def test_a_call_is_not_spoken_of_as_an_import(tmp_path):
    build(tmp_path, ["deny flow A -> C"], call(A, C))
    told = explained(tmp_path)
    assert told["explain_violation"]["suggested_fix"].startswith("Do without the call to C")
    assert "import" not in str(told["find_related_files"]["ranked_files"])


@pytest.mark.parametrize("step", [Site, call])
def test_a_query_follows_paths_through_files_in_no_component(step, tmp_path):
    sites = Site(A, LOOSE), Site(LOOSE, A), step(LOOSE, B), step(B, OTHER), Site(OTHER, C)
    build(tmp_path, ["deny reach A -> C"], *sites)

    def names(function, start):
        expression = f'(map component-name ({function} (component "{start}")))'
        return ask(tmp_path, "evaluate", {"expression": expression})["value"]

    assert not ask(tmp_path, "check_repo")["passed"]
    assert names("all-dependencies", "A") == '("B" "C")'
    assert names("all-dependants", "C") == '("A" "B")'
    assert names("dependencies", "A") == "()"


def test_the_context_tells_imports_from_other_dependencies(tmp_path):
    build(tmp_path, ["independent A, B ignore calls", "deny import_chain A -> C"])
    text = ask(tmp_path, "agent_context")["markdown"]
    assert "must not depend on each other: `A`, `B`.\n- Calls and messages are exempt." in text
    assert "`A` must not import `C`, even through other files." in text
