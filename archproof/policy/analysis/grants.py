"""`permission` blocks and a workflow's `allow` lines: lists that loosen as they grow."""

from collections.abc import Iterator, Sequence

from archproof.policy.analysis.results import Flaw, Loosening, Open, follows_from
from archproof.policy.analysis.universe import Place, Side
from archproof.spec.declarations import Spec
from archproof.spec.rules import ActionRule, Permission, PermissionRule, Rule

_OPERATIONS = ("read", "create", "update", "delete")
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
        allowed, denied = (_roles(before, each, operation) for each in ("allow", "deny"))
        allows, denies = (_roles(after, each, operation) for each in ("allow", "deny"))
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
    if named := [each for each in _operations(after) if each not in _operations(before)]:
        yield Open(rule, f"a method may now count as '{named[0]}', and not as what it did")


def compare_token(rule: Rule, old: Side, new: Side) -> Iterator[Open]:
    """An `allow permission` line that still stands."""
    assert isinstance(rule.body, PermissionRule)
    if not _files(rule.body, new) <= _files(rule.body, old):
        yield Open(rule, "it now applies to more workflows")


def compare_allow(rule: Rule, old: Side, new: Side) -> Iterator[Loosening | Open]:
    """One block's `allow` lines for an action and a target count together, under the first."""
    before = _allowing(old.spec, rule)[rule.block]
    if before[0] is not rule.body:
        return
    answers = []
    for after in _allowing(new.spec, rule).values():
        fresh = [line for line in after if not _is_allowed(line, new, before, old, timing=True)]
        if not fresh:
            return
        answers.append(all(_is_allowed(line, new, before, old, timing=False) for line in fresh))
        answers[-1] &= all(line.when and line.when.value for line in fresh)
    if any(answers):
        yield Open(rule, "the branch or tag on which it is allowed changed")
    else:
        witness = f"a workflow that may not {before[0].action} to {before[0].target} does so"
        cause = "the list of what is allowed grew" if answers else "no `allow` limits it any more"
        yield Loosening(rule, witness, [cause])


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
            for other in (each for each in spec.rules if each is not rule and _denies(each, body)):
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


def _allowing(spec: Spec, like: Rule) -> dict[str, list[ActionRule]]:
    """By block: the `allow` lines for the same action and target."""
    assert isinstance(like.body, ActionRule)
    found: dict[str, list[ActionRule]] = {}
    wanted = "allow", like.body.action, like.body.target
    for rule in spec.rules:
        if isinstance(b := rule.body, ActionRule) and (b.effect, b.action, b.target) == wanted:
            found.setdefault(rule.block, []).append(b)
    return found


def _is_allowed(
    line: ActionRule, side: Side, lines: Sequence[ActionRule], their_side: Side, timing: bool
) -> bool:
    def kind(each: ActionRule) -> object:
        return each.when if timing or not each.when else each.when.kind

    fitting = [each for each in lines if each.when is None or kind(each) == kind(line)]
    if any(each.workflow == "*" for each in fitting):
        return True
    files = frozenset[Place]().union(*(_files(each, their_side) for each in fitting))
    return line.workflow != "*" and _files(line, side) <= files


def _files(line: ActionRule | PermissionRule, side: Side) -> frozenset[Place]:
    return (
        frozenset() if line.workflow == "*" else side.files_of(side.entities.select(line.workflow))
    )


def _blocks_on(spec: Spec, subject: str) -> list[Permission]:
    bodies = (rule.body for rule in spec.rules)
    return [each for each in bodies if isinstance(each, Permission) and each.on_type == subject]


def _operations(blocks: Sequence[Permission]) -> list[str]:
    named = (name for block in blocks for grant in block.rules for name in grant.operations)
    return [name for name in dict.fromkeys([*_OPERATIONS, *named]) if name not in ("*", "write")]


def _roles(blocks: Sequence[Permission], effect: str, operation: str) -> set[str]:
    names = {operation, "*", *(["write"] if operation in ("create", "update") else ())}
    grants = (each for block in blocks for each in block.rules if each.kind == effect)
    return {f"{g.role_enum}.{g.role_value}" for g in grants if names.intersection(g.operations)}
