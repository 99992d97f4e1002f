"""What waiving a violation would do, so that a person can see it first."""

from typing import NamedTuple

from archproof.engine.checking import Check
from archproof.engine.exemptions import waiver_id
from archproof.engine.lookup import require_violations
from archproof.model.exemptions import Waiver
from archproof.model.graph import PlacedFact
from archproof.model.snapshots import digest_of
from archproof.policy.findings import Finding


class WaiverDraft(NamedTuple):
    name: str
    findings: list[Finding]
    replaces: Waiver | None  # it may have expired, or cover only some of the lines

    @property
    def lines(self) -> list[PlacedFact]:
        facts = {hop.fact.id: hop.fact for finding in self.findings for hop in finding.offending()}
        return sorted(facts.values(), key=lambda placed: (placed.file, placed.fact.line))

    @property
    def digest(self) -> str:
        """Hashes what a person is shown. A line that only moves keeps the hash."""
        lines = sorted((line.edge, line.fact.evidence) for line in self.lines)
        return digest_of(self.name, lines, repr(self.replaces))


def draft_waiver(check: Check, violation_id: str) -> WaiverDraft:
    violations = require_violations(check, violation_id)
    name = violation_id.removesuffix(":").split(":", 2)[2]
    replaces = check.exemptions.waivers.get(waiver_id(check.graph.repo_id, name))
    return WaiverDraft(
        name, [check.judgement.findings[violation.id] for violation in violations], replaces
    )
