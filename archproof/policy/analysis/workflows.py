"""Does a new spec forbid each run of a workflow that an old `allow` or `deny` line forbids?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from archproof.model.errors import ArchproofError
from archproof.model.workflows import DESTINATIONS
from archproof.policy import solver
from archproof.policy.analysis.results import OUT_OF_BUDGET, Loosening, Open
from archproof.policy.analysis.universe import SpecSide, Universe
from archproof.policy.rules import runs
from archproof.policy.rules.workflows import accesses_of, scope_of, target_of
from archproof.spec.declarations import Spec
from archproof.spec.rules import ActionRule, PermissionRule, Rule

Line = ActionRule | PermissionRule
_Deed = tuple[str, ...]  # an action with its destination, or a scope with its access
_Owners = tuple[tuple[str, ...], ...]  # of one workflow: by the old spec, and by the new


def compare(rule: Rule, universe: Universe) -> Iterator[Loosening | Open]:
    line, (old, new) = rule.body, universe.sides
    assert isinstance(line, Line)
    kinds: dict[_Owners, None] = {(old.owners(p), new.owners(p)): None for p in universe.files}
    workflows = [*(kind for kind in kinds if any(kind)), ((), ())]
    # A `deny` binds the workflow that holds the step and one that calls it; an `allow` the first.
    pairs = [*((workflow, workflow) for workflow in workflows), *product(workflows, workflows)]
    asked = set()
    for deed in _deeds(line, old.spec):
        own = next(lines for lines in _lists(old.spec, deed) if any(e is line for e in lines))
        rivals = _lists(new.spec, deed)
        # The first of a block's `allow` lines speaks for them all.
        for caller, holder in pairs if own[0] is line else ():
            before = _permitted(own, old, caller[0], holder[0])
            after = tuple(_permitted(lines, new, caller[1], holder[1]) for lines in rivals)
            if before in (runs.EVERY, *after) or (before, after) in asked:
                continue
            asked.add((before, after))
            freed = runs.but_not(runs.all_of(after), before)
            try:
                run = solver.word_in(rule.id, freed, runs.preferences())
            except ArchproofError:
                yield Open(rule, OUT_OF_BUDGET)
                return
            if run is not None:
                witness = _witness(line, deed, caller, holder, run)
                yield Loosening(rule, witness, [_cause(line, rivals, holder)])
                return


def _deeds(line: Line, spec: Spec) -> list[_Deed]:
    """Lists the deeds by destination. So renaming a node changes nothing, but reordering may."""
    if isinstance(line, PermissionRule):
        return [(scope_of(line), access) for access in accesses_of(line)]
    meant = (destination for destination in DESTINATIONS if destination[0] == line.action)
    deeds: list[_Deed] = [deed for deed in meant if target_of(spec, *deed[1:]) == line.target.name]
    return deeds or [(line.action, line.target.name)]


def _lists(spec: Spec, deed: _Deed) -> list[list[Line]]:
    """Lists what limits the deed: each `deny` line, and each block's `allow` lines together."""
    by_block = defaultdict(list)
    for rule in spec.rules:
        if isinstance(rule.body, Line) and deed in _deeds(rule.body, spec):
            by_block[rule.block if rule.body.effect == "allow" else rule.id].append(rule.body)
    return list(by_block.values())


def _permitted(
    lines: Sequence[Line], side: SpecSide, caller: Sequence[str], holder: Sequence[str]
) -> str:
    """Returns the runs in which these lines let a workflow do the deed, given who owns what."""

    def binds(line: Line, owners: Sequence[str]) -> bool:
        return line.workflow == "*" or not side.entities.select(line.workflow).isdisjoint(owners)

    first = lines[0]
    if first.effect == "allow":
        return runs.any_of([runs.permitted_by(e.when, "allow") for e in lines if binds(e, holder)])
    return runs.permitted_by(first.when, "deny") if binds(first, [*caller, *holder]) else runs.EVERY


def _witness(line: Line, deed: _Deed, caller: _Owners, holder: _Owners, run: str) -> str:
    who = f"a workflow of {_named(holder[0] or holder[1])}"
    if caller != holder:
        who += f", called by one of {_named(caller[0] or caller[1])},"
    what = f"{line.action} to {line.target}" if isinstance(line, ActionRule) else None
    event, _, ref = run.partition(" ")
    return f"{who} can {what or f'have {deed[0]}: {deed[1]}'} {runs.described(event, ref)}"


def _cause(line: Line, rivals: Sequence[Sequence[Line]], holder: _Owners) -> str:
    if holder[0] != holder[1]:
        return f"that workflow belonged to {_named(holder[0])}, and now to {_named(holder[1])}"
    if line.effect == "deny":
        return "no rule demands as much"
    is_limited = any(lines[0].effect == "allow" for lines in rivals)
    return "the list of what is allowed grew" if is_limited else "no `allow` limits it any more"


def _named(owners: Sequence[str]) -> str:
    return " and ".join(owners) or "no component"
