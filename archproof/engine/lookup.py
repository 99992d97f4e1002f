"""Finds violations by id."""

from collections.abc import Iterable

from archproof.engine.checking import Check, check_with, diff_base
from archproof.engine.context import RequestContext
from archproof.model import ids
from archproof.model.errors import ArchproofError, unknown_name
from archproof.model.violations import Violation

_UP_TO_THE_BLOCK = 3  # viol:<repo>:<block>


def violations_named(identifier: str, known: Iterable[Violation]) -> list[Violation]:
    """Returns the violation with this id, or else all under it if it has at least the block."""
    known = list(known)
    exact = [violation for violation in known if violation.id == identifier]
    prefix = identifier.removesuffix(":")
    if exact or prefix.count(":") + 1 < _UP_TO_THE_BLOCK:
        return exact
    return [violation for violation in known if violation.id.startswith(f"{prefix}:")]


def every_violation(check: Check) -> list[Violation]:
    """Lists the violations that fail the check, then the suppressed and the existing ones."""
    verdict = check.verdict
    return [
        *verdict.violations,
        *(suppressed.violation for suppressed in verdict.suppressed),
        *verdict.existing,
    ]


def with_change_rules(identifiers: Iterable[str], check: Check, context: RequestContext) -> Check:
    """Repeats the check against HEAD if an id names a change rule, which needs a diff."""
    blocks = {
        segment
        for identifier in identifiers
        for segment in ids.split(identifier)[2:_UP_TO_THE_BLOCK]
    }
    revision, rules = check.revision, check.spec.rules
    is_needed = any(rule.block in blocks and rule.kind == "RequireTouched" for rule in rules)
    if check.base or not is_needed or revision.checkout.git is None:
        return check
    since = diff_base(revision, revision.commit or "HEAD")
    return check_with(context, revision, check.spec, check.options._replace(changed_since=since))


def require_violations(check: Check, identifier: str) -> list[Violation]:
    known = every_violation(check)
    if violations := violations_named(identifier, known):
        return violations
    # Comparing long ids is slow, so only those that start most like this one are tried.
    segments = set(ids.split(identifier))
    likely = sorted(known, key=lambda violation: -len(segments & {*ids.split(violation.id)}))
    error = unknown_name("unknown_violation", "violation", identifier, (v.id for v in likely[:50]))
    raise ArchproofError(error.code, error.message if known else f"{error.message}; there is none")
