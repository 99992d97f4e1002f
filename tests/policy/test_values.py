"""Value, operation and event policies."""

import pytest

from tests.policy.judging import marked_lines, offending_lines, query, verdict_of

TYPES = """
enum Currency { Eur | Usd }
enum Stage { Empty | Filled | Done }
enum Operation { Submit }
data Cart { currency: Currency stage: Stage total: Money count: Int paid: Bool
  note: Optional<String> items: List<String> }
component Shop { paths: "src/**" }
"""
WRITES = query(
    {"kind": "assignment"},
    {"kind": "value", "subject": "Cart", "path": "$property", "relation": "==", "value": "$value"},
)


def judged(root, policy, source, queries=WRITES):
    return verdict_of(root, {"architecture.ag": TYPES + policy, "src/a.ts": source, **queries})


@pytest.mark.parametrize(
    ("rule", "fact", "is_broken"),
    [
        ("currency == Eur", "currency != Usd", False),
        ("currency == Eur", "currency != Eur", True),
        ("currency == Usd", "currency != Usd", True),
        ("currency != Eur", "currency != Usd", True),  # the enum has no third value
        ("stage != Empty", "stage != Done", False),
        ("currency == Eur", "currency == Yen", True),
        ("total >= 0", "total == -0.01", True),
        ("total > 9", "total == 10", False),
        ("total == 1", "total == 1.0", False),
        ("total > 0", "total < 1", False),
        ("count > 0", "count < 1", True),  # no integer lies between
        ("count > 0", "count == 0.5", False),
        ("total <= -5", "total > -5", True),
        ("total > 0", "total == lots", True),
        ("items.length > 0", "items.length <= 0", True),
        ("paid == true", "paid == false", True),
        ("note != null", "note == null", True),
        ('note == "a | b"', 'note == "ü\\', True),
    ],
)
def test_a_fact_breaks_a_rule_only_if_both_cannot_hold(rule, fact, is_broken, tmp_path):
    path, relation, value = fact.split()
    emit = {"kind": "value", "subject": "Cart", "path": path, "relation": relation, "value": value}
    queries = query({"kind": "call"}, emit)
    verdict = judged(tmp_path, f"value_policy V {{ require Cart.{rule} }}", "f()", queries)
    assert verdict["passed"] != is_broken


def test_a_condition_is_met_by_the_same_object_in_the_same_function(tmp_path):
    source = """
function same(a) { a.stage = Stage.Done;
  a.currency = Currency.Usd; } // BAD
function reversed(a) { a.currency = Currency.Usd; // BAD
  a.stage = Stage.Done; }
function two(a, b) { a.stage = Stage.Done; b.currency = Currency.Usd; }
function first(a) { a.stage = Stage.Done; }
function second(a) { a.currency = Currency.Usd; }
function unmet(a) { a.stage = Stage.Empty; a.currency = Currency.Usd; }
function apart(a, x) { if (x) a.stage = Stage.Done; else a.currency = Currency.Usd; }
function guarded(a) { if (a.stage === Stage.Done) a.currency = Currency.Usd; } // BAD
function copied(a, b) { a.stage = Stage.Done; a.currency = b.currency; }
"""
    policy = "value_policy V { require Cart.currency == Eur when Cart.stage == Done }"
    verdict = judged(tmp_path, policy, source)
    assert offending_lines(verdict) == marked_lines(source)
    assert len(verdict["violations"][0]["z3_proof"]["core"]) == 3


def test_a_guard_is_arithmetic(tmp_path):
    source = """
function large(a) { if (a.total > 100.5) a.paid = false; } // BAD
function maybe(a) { if (a.total > 10) a.paid = false; }
function returned(a) { if (a.total <= 50) return; a.paid = false; } // BAD
function mirrored(a) { if (60 < a.total && a.total < 70) a.paid = false; } // BAD
function dead(a) { if (a.total > 60 && a.total < 55) a.paid = false; }
function unknown(a) { if (a.total > LIMIT) a.paid = false; }
"""
    policy = "value_policy V { require Cart.paid == true when Cart.total > 50 }"
    assert offending_lines(judged(tmp_path, policy, source)) == marked_lines(source)


def test_an_operation_policy_heeds_the_phase_and_the_operation(tmp_path):
    emit = {"kind": "operation_event", "operation": "$callee", "phase": "$receiver"}
    emit |= {"subject": "Cart", "field": "stage", "relation": "==", "value": "$argumentMember"}
    source = """
before.submit(Stage.Filled); after.submit(Stage.Done); before.cancel(Stage.Empty);
before.submit(Stage.Done); // BAD
after.submit(Stage.Filled); // BAD
"""
    policy = """operation_policy O {
      require before submit Cart.stage == Filled  ensure after submit Cart.stage == Done }"""
    verdict = judged(tmp_path, policy, source, query({"kind": "call"}, emit))
    assert offending_lines(verdict) == marked_lines(source)


@pytest.mark.parametrize("scope", ["Cart", "Shop"])
def test_events_are_ordered_within_a_function(scope, tmp_path):
    source = """
function good() { emit(T.Shown); emit(T.Accepted); }
function elsewhere() { emit(T.Accepted); }
function late() { emit(T.Accepted); // BAD
  emit(T.Shown); }
function oneLine() { emit(T.Accepted); emit(T.Shown); } // BAD
function chained() { bus.emit(T.Shown).emit(T.Accepted); }
"""
    events = query(
        {"method": "emit"}, {"kind": "event", "event": "$argumentMember", "scope": scope}
    )
    policy = f"event_policy E {{ require event Accepted preceded_by Shown by {scope} }}"
    assert offending_lines(judged(tmp_path, policy, source, events)) == marked_lines(source)
