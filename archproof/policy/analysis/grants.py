"""`permission` blocks, and `allow` and `deny` lines that clash or repeat each other."""

from collections.abc import Iterator, Sequence

from archproof.policy.analysis.results import Flaw, Loosening, Open, follows_from
from archproof.spec.declarations import Spec
from archproof.spec.rules import OPERATIONS, ActionRule, Permission, PermissionRule, Rule

_ANYONE = "*.*"


def compare_permission(rule: Rule, old: Spec, new: Spec) -> Iterator[Loosening | Open]:
    assert isinstance(rule.body, Permission)
    subject = rule.body.on_type
    before, after = _blocks_on(old, subject), _blocks_on(new, subject)
    if before == after:
        return
    if len(before) > 1 or len(after) > 1:
        yield Open(rule, f"the several permission blocks on {subject} changed")
        return
    for operation in _operations([*before, *after]):
        allowed, denied = (_roles(before, word, operation) for word in ("allow", "deny"))
        allows, denies = (_roles(after, word, operation) for word in ("allow", "deny"))
        # `deny *` denies every role that is not allowed by name.
        freed = (denied - denies) & (allows if _ANYONE in denies else denied)
        if _ANYONE in denied:
            freed |= allows - allowed
        if allowed and _ANYONE not in allowed:
            freed |= (allows or {_ANYONE}) - allowed
        if freed:
            who = "anyone" if _ANYONE in freed else min(freed)
            witness = f"an endpoint lets {who} {operation} {subject}"
            yield Loosening(rule, witness, [f"the roles for '{operation}' changed"])
            return
    if named := [word for word in _operations(after) if word not in _operations(before)]:
        yield Open(rule, f"a method may now count as '{named[0]}', and not as what it did")


def flaws(spec: Spec) -> Iterator[Flaw]:
    for rule in spec.rules:
        body = rule.body
        if isinstance(body, Permission):
            blocks = _blocks_on(spec, body.on_type)
            causes = [r for r in spec.rules if r is not rule and any(r.body is b for b in blocks)]
            clashes = [
                f"{role} -> {operation}"
                for operation in _operations(blocks)
                for role in sorted(
                    _roles([body], "allow", operation) & _roles(blocks, "deny", operation)
                )
            ]
            if clashes:
                message = f"{body.on_type} both allows and denies {', '.join(clashes)}"
                yield Flaw("contradiction", message.replace(_ANYONE, "*"), [rule, *causes])
        elif isinstance(body, ActionRule | PermissionRule):
            for other in (
                candidate
                for candidate in spec.rules
                if candidate is not rule and _denies(candidate, body)
            ):
                if body.effect == "allow":
                    message = f"'{rule.text}' allows only what '{other.text}' denies"
                    yield Flaw("contradiction", message, [rule, other])
                    break
                if other.body != body or spec.rules.index(other) < spec.rules.index(rule):
                    yield follows_from(rule, [other])
                    break


def _denies(rule: Rule, line: ActionRule | PermissionRule) -> bool:
    body = rule.body
    return (
        isinstance(body, ActionRule | PermissionRule)
        and type(body) is type(line)
        and body.workflow in ("*", line.workflow)
        and body.when in (None, line.when)
        and body == line._replace(effect="deny", workflow=body.workflow, when=body.when)
    )


def _blocks_on(spec: Spec, subject: str) -> list[Permission]:
    bodies = (rule.body for rule in spec.rules)
    return [body for body in bodies if isinstance(body, Permission) and body.on_type == subject]


def _operations(blocks: Sequence[Permission]) -> list[str]:
    named = (name for block in blocks for grant in block.rules for name in grant.covered)
    return list(dict.fromkeys([*OPERATIONS, *named]))


def _roles(blocks: Sequence[Permission], effect: str, operation: str) -> set[str]:
    grants = (rule for block in blocks for rule in block.rules if rule.kind == effect)
    return {f"{grant.role_enum}.{grant.role_value}" for grant in grants if grant.covers(operation)}
