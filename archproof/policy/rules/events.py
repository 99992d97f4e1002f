"""`event_policy`: in one function the source gives the order; across functions it is unknown."""

from collections import defaultdict

from archproof.policy import solver, terms
from archproof.policy.findings import Outcome
from archproof.policy.reader import View
from archproof.policy.rules.emitted import emitted, fix_here, lack_of_facts, own_arguments
from archproof.policy.smt import Refutation
from archproof.policy.statements import finding_at
from archproof.spec.query_results import Emitted
from archproof.spec.rules import RequirePrecededBy, Rule

_DECLARED = [
    "(declare-const event_at Int)",
    "(declare-const first_predecessor_at Int)",
    "(declare-const event_occurs Bool)",
    "(declare-const predecessor_occurs Bool)",
]
_RULE = "(=> event_occurs (and predecessor_occurs (< first_predecessor_at event_at)))"


def judge(rule: Rule, view: View) -> Outcome:
    body = rule.body
    assert isinstance(body, RequirePrecededBy)
    events = emitted(view, "event", event=body.event, scope=body.scope)
    predecessors = emitted(view, "event", event=body.preceded_by, scope=body.scope)
    # That a test pays before it ships says nothing of the code that it tests.
    outside_tests = [event for event in predecessors if not view.files.is_test(event.fact.file)]
    about = f"the event '{body.event}' of {body.scope}"
    yield from lack_of_facts(rule, view, "event", events, about, event=body.event, scope=body.scope)
    by_function = defaultdict(list)
    for predecessor in predecessors:
        by_function[_function(predecessor)].append(predecessor)
    tried = []
    for event in events:
        earlier = predecessors if view.files.is_test(event.fact.file) else outside_tests
        facts = [(event.fact.id, f"(and event_occurs (= event_at {_position(event)}))")]
        nearest = min(by_function[_function(event)], key=_position, default=None)
        if nearest:
            at = f"(= first_predecessor_at {_position(nearest)})"
            facts.append((nearest.fact.id, terms.all_of(["predecessor_occurs", at])))
        elif earlier:
            facts.append((earlier[0].fact.id, "predecessor_occurs"))
        closed_world = [] if earlier else ["(not predecessor_occurs)"]
        case = Refutation(rule.id, _RULE, facts, closed_world, declared=_DECLARED)
        tried.append(((event, nearest), case))
    for (late, nearest), case in solver.refuted(tried):
        where = f"only later, on line {nearest.fact.fact.line}" if nearest else "nowhere"
        fix = f"Make {body.preceded_by} happen before {late.fact.file}:{late.fact.fact.line}."
        yield finding_at(
            rule,
            "event_policy_violation",
            own_arguments(rule),
            late.fact,
            f"The event '{body.event}' must follow '{body.preceded_by}', which occurs {where}",
            fix_here("fix_event_order", late, fix),
            refutation=case,
            support=[nearest.fact] if nearest else [],
            detected={"event": body.event, "scope": body.scope, **late.detected},
        )


def _function(event: Emitted) -> tuple[object, ...]:
    if act := event.match.act:
        return event.fact.file, act.place.serial
    # A plugin's fact that names no function is in one of its own.
    return event.fact.file, event.match.get("function") or event.fact.id


def _position(event: Emitted) -> int:
    return event.match.act.place.order if event.match.act else event.fact.fact.line
