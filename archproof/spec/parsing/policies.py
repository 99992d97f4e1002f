"""The `…_policy` blocks."""

import re
from collections.abc import Callable
from typing import Literal

from archproof.model.text import printable
from archproof.spec import rules
from archproof.spec.parsing.cursor import Cursor
from archproof.spec.parsing.rule_blocks import (
    EFFECTS,
    at_rule,
    named,
    warn_of_empty_block,
    written_rule,
)
from archproof.spec.patterns import ref_problem
from archproof.spec.rules import Comparison, RuleBody, Selector, Trigger
from archproof.spec.syntax import Block, ComparisonUse
from archproof.spec.tokens import Token
from archproof.spec.vocabulary import RELATIONS, TRUST_LEVELS

_LIFETIMES = ("singleton", "scoped", "transient")
_ACCESS_LEVELS = ("read", "write", "none")
_NUMBER_WITH_UNIT = r"(?i)-?[0-9.]+(ms|s|rps|rpm|kb|mb|gb)"


def policy(keyword: str, cursor: Cursor, name: Token) -> Block:
    read = _RULE_READERS[keyword]
    written = cursor.block(lambda _: written_rule(cursor, name, read), at_rule, semicolons=True)
    if not written:
        warn_of_empty_block(cursor, name)
    return Block(tuple(written))


def _trust_level(cursor: Cursor) -> str:
    level = cursor.word("a trust level")
    cursor.problems.require_one_of(level, "trust level", TRUST_LEVELS)
    return level.text


def _data_rule(cursor: Cursor) -> RuleBody:
    cursor.expect("deny")
    if cursor.expect("classification", "jurisdiction") == "classification":
        classification = cursor.reference("classification").text
        cursor.expect("->")
        return rules.DenyClassification(classification, _trust_level(cursor))
    jurisdiction = cursor.reference("jurisdiction").text
    cursor.expect("->")
    return rules.DenyJurisdiction(jurisdiction, named(cursor, "entity"))


def _trust_rule(cursor: Cursor) -> RuleBody:
    requires = cursor.expect("require", "deny") == "require"
    cursor.expect("auth" if requires else "flow")
    source = _trust_level(cursor)
    cursor.expect("->")
    target = _trust_level(cursor)
    if requires:
        return rules.RequireAuth(source, target)
    cursor.phrase("when", "data")
    return rules.DenyFlowWhenData(source, target, cursor.reference("classification").text)


def _injection_rule(cursor: Cursor) -> RuleBody:
    cursor.expect("deny")
    denied = cursor.expect("inject", "inject_reach", "lifetime", "lifetime_reach", "resolve")
    if denied == "resolve":
        service = cursor.word("a service type").text
        cursor.expect("from")
        return rules.DenyResolve(service, named(cursor, "component"))
    if denied in ("inject", "inject_reach"):
        source = named(cursor, "component")
        cursor.expect("->")
        injection = rules.DenyInject if denied == "inject" else rules.DenyInjectReach
        return injection(source, named(cursor, "component"))
    holder = cursor.expect(*_LIFETIMES)
    cursor.expect("->")
    capture = rules.DenyLifetime if denied == "lifetime" else rules.DenyLifetimeReach
    return capture(holder, cursor.expect(*_LIFETIMES))


def _change_rule(cursor: Cursor) -> RuleBody:
    cursor.phrase("require", "touched")
    required = named(cursor, "component")
    cursor.phrase("when", "touched")
    return rules.RequireTouched(required, named(cursor, "component"))


def _workflow_rule(cursor: Cursor) -> RuleBody:
    if not cursor.at(*EFFECTS):
        cursor.expect(*EFFECTS, "require")
        return _step_order(cursor)
    effect = cursor.expect(*EFFECTS)
    action = cursor.expect("publish", "deploy", "release", "permission")
    workflow: Selector | Literal["*"] = "*" if cursor.accept("*") else named(cursor, "component")
    if action != "permission":
        cursor.expect("->")
        return rules.ActionRule(effect, action, workflow, named(cursor, "node"), _trigger(cursor))
    scope = cursor.word("a permission scope").text
    cursor.expect(":")
    access = cursor.word("an access level")
    cursor.problems.require_one_of(access, "access level", _ACCESS_LEVELS)
    return rules.PermissionRule(effect, workflow, scope, access.text, _trigger(cursor))


def _step_order(cursor: Cursor) -> RuleBody:
    cursor.expect("before")
    workflow = named(cursor, "component")
    earlier = cursor.string("a step").value
    cursor.expect("->")
    return rules.BeforeRule(workflow, earlier, cursor.string("a step").value)


def _trigger(cursor: Cursor) -> Trigger | None:
    if not cursor.accept("when"):
        return None
    kind = cursor.expect("pull_request", "branch", "tag")
    if kind == "pull_request":
        return Trigger(kind, None)
    pattern = cursor.string(f"a {kind}")
    if problem := ref_problem(kind, pattern.value):
        cursor.problems.error(pattern, printable(problem))
    return Trigger(kind, pattern.value)


def _value_rule(cursor: Cursor) -> RuleBody:
    cursor.expect("require")
    requirement = _comparison(cursor)
    return rules.RequireValue(requirement, _comparison(cursor) if cursor.accept("when") else None)


def _operation_rule(cursor: Cursor) -> RuleBody:
    requires = cursor.expect("require", "ensure") == "require"
    cursor.expect("before" if requires else "after")
    condition = rules.RequireBefore if requires else rules.EnsureAfter
    return condition(cursor.word("an operation").text, _comparison(cursor))


def _comparison(cursor: Cursor) -> Comparison:
    data = cursor.reference("data type")
    cursor.expect(".")
    path = cursor.separated(".", lambda: cursor.word("a field"))
    relation = cursor.token
    cursor.expect(*RELATIONS)
    if cursor.token.kind == "number" and re.fullmatch(_NUMBER_WITH_UNIT, cursor.token.text):
        raise cursor.unexpected("a number without a unit")
    is_literal = cursor.token.kind in ("number", "string")
    value = cursor.take() if is_literal else cursor.word("a value")
    cursor.uses.append(ComparisonUse(data, path, relation, value))
    return Comparison(data.text, tuple(token.text for token in path), relation.text, value.value)


def _event_rule(cursor: Cursor) -> RuleBody:
    cursor.phrase("require", "event")
    event = cursor.word("an event").text
    cursor.expect("preceded_by")
    earlier = cursor.word("an event").text
    cursor.expect("by")
    return rules.RequirePrecededBy(event, earlier, cursor.reference("data type or component").text)


_RULE_READERS: dict[str, Callable[[Cursor], RuleBody]] = {
    "data_policy": _data_rule,
    "trust_policy": _trust_rule,
    "di_policy": _injection_rule,
    "change_policy": _change_rule,
    "workflow_policy": _workflow_rule,
    "value_policy": _value_rule,
    "operation_policy": _operation_rule,
    "event_policy": _event_rule,
}
