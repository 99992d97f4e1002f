"""What a check concludes."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from archproof.model.errors import ArchproofError
from archproof.model.facts import Confidence, Gap
from archproof.model.graph import PlacedFact

ListName = Literal["violations", "contract_violations", "workflow_violations", "change_violations"]


class Hop(NamedTuple):
    """One step of a violation's path, with the fact that shows it."""

    source: str
    target: str
    fact: PlacedFact
    new: bool = False  # the change under review added it, or no waiver or baseline covers it


class Proof(NamedTuple):
    permanent_constraint: str
    delta_assertion: str
    explanation: str
    core: tuple[str, ...]  # the rule and fact ids of a minimal unsat core
    smtlib: str


class Advice(NamedTuple):
    fix_class: str
    components: Sequence[str]
    files: Mapping[str, str]  # most relevant first, each with the reason
    explanation: str
    confidence: Literal["high", "medium", "low"] = "medium"
    needs_approval: bool = False  # no change to code alone would keep what the dependency is for


class Violation(NamedTuple):
    id: str
    type: str
    rule_id: str
    block: str
    source: str | None  # None for a file in no component
    target: str
    message: str
    hops: tuple[Hop, ...]
    occurrences: tuple[PlacedFact, ...]  # for a rule on single edges: all those in the file
    members: tuple[str, ...]  # for a cycle: all the members of its cycle group
    owner: str | None
    proof: Proof | None  # None if no solver decides its rule
    listed_in: ListName = "violations"
    support: tuple[PlacedFact, ...] = ()  # the facts that it rests on, apart from its hops
    excused_by: str | None = None  # in a diff: the part of the same change that would let it pass
    rule_from: str | None = None  # in a diff: the ref that has its rule, which this branch lacks
    counted_in: str | None = (
        None  # another repository that reports it too, and whose totals have it
    )

    @property
    def remark(self) -> str | None:
        """Why it counts in a diff, although a check of the tree alone does not report it."""
        if self.excused_by:
            advice = "If a reviewer agrees, check with --accept-exceptions"
            return f"The same change excuses this by {self.excused_by}. {advice}"
        if self.rule_from:
            return (
                f"The rules of {self.rule_from} have come to forbid this since the branch left it"
            )
        return None

    @property
    def offending_lines(self) -> list[PlacedFact]:
        """Every occurrence of a forbidden edge, or else each step of the path."""
        return list(self.occurrences) or [hop.fact for hop in self.hops]

    @property
    def first(self) -> PlacedFact:
        return self.hops[0].fact

    @property
    def path(self) -> list[str]:
        return [self.hops[0].source, *(hop.target for hop in self.hops)]

    @property
    def confidence(self) -> Confidence:
        facts = (*(hop.fact for hop in self.hops), *self.support)
        definite = all(fact.fact.confidence == "definite" for fact in facts)
        return "definite" if definite else "probable"


class Suppressed(NamedTuple):
    violation: Violation
    by: Literal["waiver", "baseline"]
    waiver_id: str | None = None


class Notice(NamedTuple):
    """A warning. It fails nothing."""

    code: str
    message: str
    file: str | None = None
    line: int | None = None


class RuleNote(NamedTuple):
    """Why a rule or declaration says less about the code than it seems to."""

    rule_id: str
    reason: str
    could_hide_violation: bool = True


class Coverage(NamedTuple):
    """What a verdict rests on. The four counts add up to the code files in scope."""

    read: int
    partly_read: int
    skipped: int
    not_needed: int
    facts: int
    gaps: tuple[Gap, ...]  # in files that a rule needs, so each could hide a violation
    harmless_gaps: tuple[Gap, ...]  # in other files
    unowned_files: tuple[str, ...]
    empty_components: tuple[str, ...]
    rules_checked: int
    rules_without_evidence: tuple[RuleNote, ...]
    unchecked: tuple[RuleNote, ...]
    recovered: tuple[PlacedFact, ...]  # facts that came from tokens, not from a syntax tree
    calls_left_out: bool = False  # every rule on flows has `ignore calls`
    unjudged: tuple[str, ...] = ()  # why a rule could not be checked at all

    @property
    def files(self) -> int:
        return self.read + self.partly_read + self.skipped + self.not_needed

    @property
    def incomplete_reasons(self) -> list[str]:
        """Everything that could hide a violation."""
        places = (f"{gap.place}: {gap.message}" for gap in self.gaps)
        all_notes = (*self.unchecked, *self.rules_without_evidence)
        notes = (note for note in all_notes if note.could_hide_violation)
        return [*places, *(f"{note.rule_id}: {note.reason}" for note in notes)]


class Verdict(NamedTuple):
    """Only `build_verdict` in policy/verdict.py makes one."""

    violations: tuple[Violation, ...]
    suppressed: tuple[Suppressed, ...]
    existing: tuple[Violation, ...]  # in a diff: those that the base has too
    warnings: tuple[Notice, ...]
    coverage: Coverage
    incomplete: tuple[str, ...]  # why this verdict is no answer
    withheld: str | None  # why this caller may not take it for a pass

    @property
    def passed(self) -> bool:
        return not self.violations and not self.incomplete

    @property
    def failure(self) -> ArchproofError | None:
        if not (reasons := self.incomplete):
            return None
        is_unchecked = reasons[0] in self.coverage.unjudged
        start = "a rule was not checked" if is_unchecked else "a violation could be hidden"
        more = f" (and {len(reasons) - 1:,} more)" if len(reasons) > 1 else ""
        return ArchproofError("incomplete", f"{start}: {reasons[0]}{more}")
