"""Where a code host should show a verdict's parts. SARIF and annotations share this."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from archproof.engine.checking import Check
from archproof.model.graph import PlacedFact
from archproof.model.violations import Violation


class Remark(NamedTuple):
    message: str
    file: str | None = None
    line: int | None = None


def anchor(violation: Violation) -> PlacedFact:
    """A pull request shows a finding only if it lies on a line that the change touched."""
    return next((hop.fact for hop in violation.hops if hop.new), violation.first)


def from_top(check: Check, path: str) -> str:
    """A host counts paths from the top of the checkout, and the project may lie below that."""
    checkout = check.tree.repository.checkout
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
    return "\n".join([*lines, f"Id: {violation.id}"])


def unknowns(check: Check) -> Iterator[tuple[str, list[Remark]]]:
    """What the verdict does not cover, by heading."""
    coverage = check.verdict.coverage
    groups = {
        "Not checked": [Remark(f"{n.rule_id}: {n.reason}") for n in coverage.unchecked],
        "Rules that met no evidence": [
            Remark(f"{n.rule_id}: {n.reason}") for n in coverage.rules_without_evidence
        ],
        "Gaps that could hide a violation": [
            Remark(gap.message, gap.file, gap.line) for gap in coverage.gaps
        ],
        "Components with no file": [Remark(name) for name in coverage.empty_components],
        "Files in no component": [
            Remark("No rule starts from it", path) for path in coverage.unowned_files
        ],
    }
    return ((heading, remarks) for heading, remarks in groups.items() if remarks)
