import pytest

from tests.spec.compiling import PRELUDE, compiled, worded

NEVER = "this rule can never be broken: "


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node n : server { trsut: x }", "unknown key 'trsut' is ignored (did you mean 'trust'?)"),
        (
            'component C { paths: "c" handels: Order }',
            "unknown key 'handels' is ignored (did you mean 'handles'?)",
        ),
        ("node n : server { auth: jwt auth: none }", "'auth' is repeated; only the first counts"),
        ("node n : server { auth: jwt trust }", "'auth' takes one value; 'trust' is ignored"),
        (
            'component C { paths: "c" layer: a layer: b }',
            "'layer' is repeated; only the last counts",
        ),
        (
            'component C { paths: "c" public: true }',
            "'public' takes globs in double quotes; 'true' is ignored",
        ),
        ('invariant I { because "later" }', "'I' has no rules, so it checks nothing"),
        ("change_policy P {}", "'P' has no rules, so it checks nothing"),
        ("invariant I { deny flow A -> A }", NEVER + "a component has no flow to itself"),
        ("invariant I { deny flow A -> layer top }", NEVER + "a component has no flow to itself"),
        (
            "invariant I { deny reach db -> A }",
            NEVER + "flows start only at components, and 'db' is not one",
        ),
        ("invariant I { deny dataflow Line -> db }", NEVER + "no component handles 'Line'"),
        ("invariant I { independent layer top }", NEVER + "it selects only one component"),
        (
            "change_policy P { require touched A when touched A }",
            NEVER + "it requires the very component that triggers it",
        ),
        (
            "invariant I { require flow A -> B via B }",
            "every path breaks this rule: 'B' is one of its own ends",
        ),
        ("invariant I { deny cycle deny cycle }", "'deny cycle' repeats the rule on line 2"),
        (
            "value_policy P { require Order.count > 5 require Order.count < 2 }",
            "'Order.count < 2' contradicts 'Order.count > 5' at architecture.ag:2",
        ),
    ],
)
def test_wording(text, message):
    assert worded(compiled(PRELUDE + text).warnings) == [message]


@pytest.mark.parametrize(
    "rule",
    [
        "deny flow Feature -> Feature",
        "deny flow Feature.a -> Feature.b",
        "deny flow role domain -> role domain",
        "deny reach A -> A",
        "layers Feature.a > Feature.b",
        "independent role domain",
        "deny cycle among Feature",
        "only A -> db, resource vault",
    ],
)
def test_rules_that_make_sense_get_no_warning(rule):
    assert compiled(f"{PRELUDE}invariant I {{ {rule} }}").warnings == ()


@pytest.mark.parametrize(
    ("one", "other", "contradictory"),
    [
        ("count > 1", "count < 2", True),
        ("count >= 2", "count <= 2", False),
        ("count == 2", "count != 2.0", True),
        ("first.price > 1", "first.price < 2", False),
        ("first.price > 2", "first.price <= 2", True),
        ("status == Open", "status == Shut", True),
        ("status == Open", "status != Shut", False),
        ("count > 5 when Order.status == Open", "count < 2 when Order.status == Shut", False),
        ("count > 5 when Order.status == Open", "count < 2", True),
    ],
)
def test_contradictions(one, other, contradictory):
    spec = compiled(f"{PRELUDE}value_policy P {{ require Order.{one} require Order.{other} }}")
    assert bool(spec.warnings) == contradictory


def test_rules_of_different_kinds_are_not_repeats():
    spec = compiled(PRELUDE + "invariant I { deny flow A -> B deny reach A -> B deny flow A -> B }")
    assert [rule.kind for rule in spec.rules] == ["DenyFlow", "DenyReach"]


def test_a_forgotten_colon_does_not_widen_an_exclusion():
    spec = compiled('component C { paths: "c/**" exclude: "c/x" public "c/**" }')
    assert spec.components["C"].exclude == ("c/x",)
    assert len(spec.warnings) == 1


def test_a_file_of_shared_declarations_compiles_alone():
    (warning,) = compiled("node db : postgres {}").warnings
    assert warning.message == "the spec declares no component, so there is nothing to check"
