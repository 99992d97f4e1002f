"""`analyze_spec`: each finding, with the rules that cause it."""

import pytest

from tests.analysis.test_diff_spec import GROUND
from tests.support import PROJECT, ask


def findings(root, *blocks):
    text = GROUND + "\n".join(each.replace("#", f"R{n}") for n, each in enumerate(blocks))
    answer = ask(root, "analyze_spec", {"overlay": {"architecture.ag": text}})
    assert not answer["undecided"]
    kinds = [each["kind"] for each in answer["findings"]]
    assert answer["consistent"] == ("contradiction" not in kinds)
    named = ([rule["rule_id"].partition(":")[0] for rule in f["rules"]] for f in answer["findings"])
    return [" ".join([kind, *rules]) for kind, rules in zip(kinds, named, strict=True)]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (["layers Web > Logic > Store", "deny flow Web -> Store"], []),
        (["deny flow Web -> Store", "deny reach Web -> Store"], ["redundant_rule R0 R1"]),
        (["deny flow Web -> Store", "deny flow Web -> Store"], ["redundant_rule R1 R0"]),
        (["deny flow Web -> Store", "deny reach Web -> Store ignore type_only"], []),
        (["deny flow Web -> Store", "deny reach Web -> Store ignore messages"], []),
        (["deny flow Web -> Store", "deny import_chain Web -> Store"], []),
        (
            ["deny flow Web -> Store ignore calls", "deny import_chain Web -> Store"],
            ["redundant_rule R0 R1"],
        ),
        (
            ["deny flow Web -> Store", "deny flow Web -> Store ignore calls"],
            ["redundant_rule R1 R0"],
        ),
        (["deny cycle among Web, Logic", "deny reach Logic -> Web"], ["redundant_rule R0 R1"]),
        # A path through files in no component keeps these layers and lists.
        (["deny cycle among Web, Logic", "layers Web > Logic"], []),
        (["deny reach Web -> Store", "only Web -> Logic", "only Logic -> Web"], []),
        (["deny cycle", "layers Web > Logic"], []),
        (["deny flow Feature.a -> Feature.b", "independent Feature"], ["redundant_rule R0 R1"]),
        (["deny flow db -> Web"], ["never_broken R0"]),
        (
            ["require flow Web -> Store via Logic", "deny reach Logic -> Store"],
            ["contradiction R0 R1"],
        ),
        (["only Web -> Logic, Store", "deny flow Web -> Store"], ["contradiction R0 R1"]),
        (["only Web -> Logic, Store", "deny flow Web -> Store ignore calls"], []),
        (["layers Web > Logic", "layers Logic > Store > Web"], ["contradiction R1 R0"]),
        (
            ["require operation pay on Order in Logic", "require operation pay in Logic"],
            ["redundant_rule R0 R1"],
        ),
    ],
)
def test_invariants(rules, expected, tmp_path):
    found = findings(tmp_path, *(f"invariant # {{ {each} }}" for each in rules))
    assert [sorted(each.split()) for each in found] == [sorted(each.split()) for each in expected]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (["total > 5", "total < 7"], []),
        (["total > 5", "status == Paid", "total < 6"], ["contradiction R0 R2"]),
        (["status != Draft", "status != Paid", "status != Sent"], ["contradiction R0 R1 R2"]),
        (["total > 5 when Order.status == Paid", "total < 2"], ["contradiction R0 R1"]),
        (["total > 5 when Order.status == Paid", "total < 2 when Order.status == Sent"], []),
        (["total > 5", "total >= -1.5"], ["redundant_rule R1 R0"]),
    ],
)
def test_values(rules, expected, tmp_path):
    blocks = (f"value_policy # {{ require Order.{each} }}" for each in rules)
    assert findings(tmp_path, *blocks) == expected


MACHINE = "machine # on Order.status { allow transition Draft -> Paid %s }"


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        ([MACHINE % "allow transition Paid -> Sent"], []),
        ([MACHINE % ""], ["unreachable_state R0"]),
        ([MACHINE % "allow transition Draft -> *"], ["redundant_rule R0"]),
        (
            [MACHINE % "allow transition * -> Sent deny transition Draft -> Paid"],
            ["contradiction R0", "unreachable_state R0"],
        ),
        (
            ["permission # on Order { allow Role.Admin -> write deny Role.Admin -> update }"],
            ["contradiction R0"],
        ),
        (
            [
                "workflow_policy # { allow publish Release -> registry when pull_request }",
                "workflow_policy # { deny publish * -> registry }",
            ],
            ["contradiction R0 R1"],
        ),
        (
            [
                f"event_policy # {{ require event {a} preceded_by {b} by Order }}"
                for a, b in ("AB", "BA")
            ],
            ["contradiction R1 R0"],
        ),
        (
            [
                "data_policy # { deny classification pii -> untrusted }",
                "invariant # { deny reach Logic -> Web }",
            ],
            ["redundant_rule R1 R0"],
        ),
        (['component Hidden { paths: "*/index.ts" exclude: "**" }'], ["empty_component"]),
    ],
)
def test_other_blocks(blocks, expected, tmp_path):
    assert findings(tmp_path, *blocks) == expected


def test_the_whole_language_can_be_analysed(tmp_path):
    overlay = {"architecture.ag": (PROJECT / "tests/spec/whole_language.ag").read_text()}
    answer = ask(tmp_path, "analyze_spec", {"overlay": overlay})
    assert answer["findings"] and not answer["undecided"]
