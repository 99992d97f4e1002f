"""Where a code host such as GitHub should show a verdict's parts, in SARIF or annotations."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from archproof.engine.checking import Check
from archproof.engine.roots import SPEC_FILE
from archproof.model.facts import Gap
from archproof.model.refs import is_foreign_path
from archproof.model.violations import Notice, Violation

_PLACES_NAMED = 20


class Remark(NamedTuple):
    message: str
    file: str | None = None
    line: int | None = None

    @classmethod
    def of(cls, source: Gap | Notice) -> "Remark":
        return cls(source.message, source.file, source.line)

    def as_text(self) -> str:
        if self.file is None or self.message.startswith(self.file):
            return self.message
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.message}"


def is_here(check: Check, path: str) -> bool:
    """Is false for another repository's file, which a code host would take for a local one."""
    is_central = check.revision.repository.spec_repo and not check.options.spec
    return not is_foreign_path(path, check.revision.listing.files) and not (
        is_central and path in check.spec.files
    )


def anchor(check: Check, violation: Violation) -> tuple[str, int]:
    """Prefers a new line, since a pull request shows findings only on lines that it touched."""
    hops = sorted(violation.hops, key=lambda hop: not hop.new)
    for fact in (hop.fact for hop in hops if is_here(check, hop.fact.file)):
        return fact.file, fact.fact.line or 1
    rule = check.judgement.findings[violation.id].rule
    # A result needs a place. Under a central spec, it is where the spec would be.
    return (rule.span.file, rule.span.line) if is_here(check, rule.span.file) else (SPEC_FILE, 1)


def placed_here(check: Check, remark: Remark) -> Remark:
    """Moves a location in another repository into the message."""
    return Remark(remark.as_text()) if remark.file and not is_here(check, remark.file) else remark


def from_top(check: Check, path: str) -> str:
    """Makes a path relative to the top of the checkout, which may lie above the project."""
    checkout = check.revision.checkout
    folder = checkout.root.relative_to(checkout.top or checkout.root)
    return posixpath.normpath(posixpath.join(folder.as_posix(), path))


def explanation(check: Check, violation: Violation) -> str:
    rule = check.judgement.findings[violation.id].rule
    lines = [violation.message, f"Rule: {rule.text}"]
    if rule.because:
        lines.append(f"Because: {' '.join(rule.because.split())}")
    if len(violation.hops) > 1:
        lines.append(f"Path: {' -> '.join(violation.path)}")
    if violation.owner:
        lines.append(f"Owner: {violation.owner}")
    facts = (*(hop.fact for hop in violation.hops), *violation.occurrences, *violation.support)
    places = (f"{f.file}:{f.fact.line}" for f in facts if not is_here(check, f.file))
    if elsewhere := list(dict.fromkeys(places)):
        more = ", and more" if len(elsewhere) > _PLACES_NAMED else ""
        lines.append(f"In other repositories: {', '.join(elsewhere[:_PLACES_NAMED])}{more}")
    return "\n".join([*lines, f"Id: {violation.id}"])


def unknowns(check: Check) -> Iterator[tuple[str, list[Remark]]]:
    """Lists what the verdict does not cover, by heading."""
    coverage = check.verdict.coverage
    groups = {
        "Not checked": [Remark(f"{n.rule_id}: {n.reason}") for n in coverage.unchecked],
        "Rules that met no evidence": [
            Remark(f"{n.rule_id}: {n.reason}") for n in coverage.rules_without_evidence
        ],
        "Gaps that could hide a violation": [Remark.of(gap) for gap in coverage.gaps],
        "Components with no file": [Remark(name) for name in coverage.empty_components],
        "Files in no component": [
            Remark("No rule starts from it", path) for path in coverage.unowned_files
        ],
    }
    return ((heading, remarks) for heading, remarks in groups.items() if remarks)
