"""A verdict as a person reads it: violations by rule, then what was not read, then the result."""

import shlex
from collections.abc import Iterator, Sequence
from typing import TypeVar

from archproof.cli.placing import Remark
from archproof.cli.terminal import Line
from archproof.engine.approvals import APPROVAL_CODES
from archproof.engine.checking import Check
from archproof.model.fact_data import EndpointData, MapData
from archproof.model.facts import Gap
from archproof.model.graph import PlacedFact
from archproof.model.text import counted
from archproof.model.violations import Coverage, Violation
from archproof.spec.rules import Rule

T = TypeVar("T")
_VIOLATIONS_PER_RULE = 50
_ITEMS_PER_LIST = 5
_SOURCE_WIDTH = 110


class Report:
    def __init__(self, check: Check, verbose: bool) -> None:
        self._check = check
        self._verdict = check.verdict
        self._verbose = verbose
        self._was_cut = False

    def lines(self) -> Iterator[Line]:
        by_rule: dict[str, list[Violation]] = {}
        for violation in self._verdict.violations:
            by_rule.setdefault(violation.rule_id, []).append(violation)
        for violations in by_rule.values():
            yield from self._rule(self._check.judgement.findings[violations[0].id].rule, violations)
        placed = [(w.code, Remark.of(w).as_text()) for w in self._verdict.warnings]
        warnings = [text for code, text in placed if code not in APPROVAL_CODES]
        notes = [*self._section("Warnings", warnings), *self._unknowns(self._verdict.coverage)]
        if approvals := [[f"  {text}"] for code, text in placed if code in APPROVAL_CODES]:
            notes += [[(f"Needs architecture approval ({len(approvals):,})", "bold yellow")]]
            notes += approvals
        yield from [*notes, []] if notes else ()
        yield from self._summary()

    def _rule(self, rule: Rule, violations: list[Violation]) -> Iterator[Line]:
        where = f"  {rule.span.file}:{rule.span.line}"
        yield [(f"{rule.block}: ", "bold red"), (rule.text, "bold"), (where, "dim")]
        if rule.because:
            yield [(f"  because {' '.join(rule.because.split())}", "italic")]
        shown, hidden = self._cut(violations, _VIOLATIONS_PER_RULE)
        for violation in shown:
            yield []
            yield from self._violation(violation)
            yield from [[(f"    {violation.remark}.", "yellow")]] if violation.remark else ()
        yield from [[], [f"  ... and {hidden:,} more"]] if hidden else ()
        yield []
        advice = self._check.judgement.findings[violations[0].id].advice
        step = advice.explanation.rstrip(".") if advice else rule.traits.next_step
        yield [("  Next: ", "green"), f"{step}. For more advice:"]
        yield [(f"        archproof explain {shlex.quote(violations[0].id)}", "dim")]
        yield []

    def _violation(self, violation: Violation) -> Iterator[Line]:
        notes = [f"owner: {violation.owner}"] if violation.owner else []
        notes += ["probable"] if violation.confidence != "definite" else []
        if len(violation.members) > len(violation.hops):
            is_on_services = isinstance(violation.first.fact.data, MapData)
            nouns = "services" if is_on_services else "components"
            nouns = "files" if violation.type == "file_cycle_violation" else nouns
            notes.append(f"in a tangle of {len(violation.members)} {nouns}")
        remark = (f"  ({', '.join(notes)})" if notes else "", "dim")
        if violation.occurrences:
            edge = f"{violation.source or 'no component'} -> {violation.target}"
            finding = self._check.judgement.findings[violation.id]
            edge = edge if finding.predicate else finding.message
            shown, hidden = self._cut(violation.occurrences, _ITEMS_PER_LIST)
            yield ["  ", (_location(shown[0]), "cyan"), f"  {edge}", remark]
            for fact in {placed.fact.line: placed for placed in shown}.values():
                yield self._source(fact, "  ")
            yield from [[f"          ... and {hidden:,} more"]] if hidden else ()
            for use in self._cut(violation.support, _VIOLATIONS_PER_RULE)[0]:
                if "consumers" in finding.detected:
                    yield ["    used by ", (_location(use), "cyan"), f"  {use.fact.evidence}"]
            return
        # The second user of a shared store is reached against the direction of its line.
        arrows = [
            "<-" if hop.fact.subject == hop.target != hop.fact.target else "->"
            for hop in violation.hops
        ]
        steps = [f"{arrow} {hop.target}" for arrow, hop in zip(arrows, violation.hops, strict=True)]
        yield ["  ", (" ".join([violation.path[0], *steps]), "bold"), remark]
        for hop, step in zip(violation.hops, steps, strict=True):
            mark = ("  new" if hop.new else "", "bold yellow")
            yield ["    ", (_location(hop.fact), "cyan"), f"  {hop.source} {step}", mark]
            yield self._source(hop.fact, "    ")

    def _source(self, fact: PlacedFact, indent: str) -> Line:
        # The line of an endpoint that is gone is in an earlier commit.
        is_here = fact.fact.data_of(EndpointData).commit is None
        text = self._check.revision.line(fact.file, fact.fact.line).strip() if is_here else ""
        text = text or fact.fact.evidence
        text = text if len(text) <= _SOURCE_WIDTH else f"{text[:_SOURCE_WIDTH]} ..."
        return [(f"{indent}{fact.fact.line:>5} | ", "dim"), text]

    def _unknowns(self, coverage: Coverage) -> Iterator[Line]:
        def gaps(listed: Sequence[Gap]) -> list[str]:
            return [Remark.of(gap).as_text() for gap in listed]

        unchecked = [f"{note.rule_id}: {note.reason}" for note in coverage.unchecked]
        idle = [f"{note.rule_id}: {note.reason}" for note in coverage.rules_without_evidence]
        yield from self._section("Not checked", unchecked)
        yield from self._section("Rules that met no evidence", idle)
        yield from self._section("Gaps that could hide a violation", gaps(coverage.gaps))
        yield from self._section("Gaps that no rule depends on", gaps(coverage.harmless_gaps))
        yield from self._section("Components with no file", coverage.empty_components)
        yield from self._section("Files in no component", coverage.unowned_files)

    def _section(self, title: str, items: Sequence[str]) -> Iterator[Line]:
        if items:
            shown, hidden = self._cut(items, _ITEMS_PER_LIST)
            yield [(f"{title} ({len(items):,})", "yellow")]
            yield from ([f"  {item}"] for item in shown)
            yield from [[f"  ... and {hidden:,} more"]] if hidden else ()

    def _summary(self) -> Iterator[Line]:
        verdict, coverage = self._verdict, self._verdict.coverage
        counts = (
            f"{coverage.read:,} read, {coverage.partly_read:,} partly read,"
            f" {coverage.skipped:,} skipped, {coverage.not_needed:,} not needed by any rule"
        )
        yield [f"{counted(coverage.files, 'file')}: {counts}."]
        waived = sum(suppressed.by == "waiver" for suppressed in verdict.suppressed)
        excused = {
            "waived": waived,
            "in the baseline": len(verdict.suppressed) - waived,
            "already in the base": len(verdict.existing),
        }
        if parts := [f"{count:,} {why}" for why, count in excused.items() if count]:
            yield [f"Violations that do not count: {', '.join(parts)}."]
        if self._was_cut:
            yield [("Some lists were cut short; --verbose shows all.", "dim")]
        rules = counted(coverage.rules_checked, "rule")
        noun = "new violation" if self._check.base else "violation"
        if verdict.violations:
            broken = len({violation.rule_id for violation in verdict.violations})
            total = counted(len(verdict.violations), noun)
            yield [(f"FAILED: {total}, against {broken:,} of {rules}.", "bold red")]
        elif not verdict.incomplete:
            doubts = len(coverage.incomplete_reasons)
            caveat = f" {counted(doubts, 'thing')} above could hide one." if doubts else ""
            yield [(f"PASSED: no {noun} of {rules}.", "bold green"), (caveat, "yellow")]

    def _cut(self, items: Sequence[T], most: int) -> tuple[Sequence[T], int]:
        shown = items if self._verbose else items[:most]
        self._was_cut |= len(shown) < len(items)
        return shown, len(items) - len(shown)


def _location(placed: PlacedFact) -> str:
    return f"{placed.file}:{placed.fact.line}"
