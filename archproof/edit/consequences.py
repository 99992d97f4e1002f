"""What an edit does to the architecture's verdict."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from archproof.edit.adapter import Edit, Remark
from archproof.edit.documents import Document
from archproof.edit.surroundings import EditContext
from archproof.engine.checking import Check, CheckOptions, check
from archproof.engine.extra_rules import CUSTOM_RULES
from archproof.model.errors import ArchproofError
from archproof.model.exemptions import Covered
from archproof.model.violations import Violation
from archproof.policy.covers import recorded


class Consequences(NamedTuple):
    """`after` is None if the file has no bearing on a verdict, or if none could be reached."""

    before: Check | None = None
    after: Check | None = None
    standing: Sequence[Violation] | None = None  # those in which the file takes part
    added: Sequence[Violation] | None = None
    resolved: Sequence[Violation] | None = None
    unchecked: str | None = None  # why a list is missing

    def doubts_in(self, document: Document) -> Iterator[Remark]:
        """What could hide a violation in this file, such as an import that leads nowhere."""
        coverage = self.after.verdict.coverage if self.after else None
        starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", document.text))]
        for gap in (*coverage.gaps, *coverage.harmless_gaps) if coverage else ():
            if gap.file == document.path:
                line = min(gap.line or 1, len(starts))
                start = starts[line - 1]
                end = start + len(document.source.line(line))
                yield Remark("warning", gap.message, document.span(start, end))


def consequences(around: EditContext, path: str, edit: Edit | None) -> Consequences:
    steers = path.endswith(".ag") or path.rpartition("/")[0] == CUSTOM_RULES
    if path.endswith(".lisp") and not steers:
        return Consequences()
    if not path.endswith(".ag") and path not in around.revision.listing.files:
        return Consequences(unchecked="git ignores this file, so checks never read it")
    before = after = _checked(around)
    if edit:
        after = _checked(around.with_documents(new for _, new in edit.changes))
    if edit and edit.if_verdict_changes and isinstance(before, Check):
        is_same = isinstance(after, Check) and _state(before, edit.carry) == _state(after)
        if not is_same:
            raise edit.if_verdict_changes
    if not isinstance(after, Check):
        return Consequences(unchecked=None if after.code == "spec_not_found" else after.message)
    findings, now = after.judgement.findings, after.verdict.violations
    consequences = Consequences(
        None, after, [v for v in now if steers or findings[v.id].involves({path})]
    )
    if edit is None:
        return consequences
    if not isinstance(before, Check):
        return consequences._replace(
            unchecked=f"there was no verdict before the edit: {before.message}"
        )
    if edit.carry:
        return consequences._replace(before=before, added=[], resolved=[])
    was = before.verdict.violations
    return consequences._replace(
        before=before, added=_without(now, was), resolved=_without(was, now)
    )


def _checked(around: EditContext) -> Check | ArchproofError:
    try:
        return check(around.context, around.revision, CheckOptions())
    except ArchproofError as error:
        return error


def _without(violations: Sequence[Violation], others: Sequence[Violation]) -> list[Violation]:
    known = {other.id for other in others}
    return [violation for violation in violations if violation.id not in known]


def _state(done: Check, carry: Callable[[Covered], Covered] | None = None) -> Counter[object]:
    """Each offending edge, with its rule and whether it counts. A tangle's id can change."""
    counting = {violation.id for violation in done.verdict.violations}
    counts: Counter[object] = Counter()
    for identifier, finding in done.judgement.findings.items():
        entry = carry(recorded(finding)) if carry else recorded(finding)
        counts.update((entry.rule, edge, identifier in counting) for edge in entry.edges)
    return counts
