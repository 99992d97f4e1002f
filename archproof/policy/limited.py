"""The verdict for a caller who sees only some repositories. It passes only if the full one does."""

from collections.abc import Callable, Set

from archproof.model.violations import Notice
from archproof.policy.verdict import Judgement, build_verdict

NOT_KNOWN = Notice(
    "hidden_repositories",
    "Repositories that are hidden from this token could change this verdict, so it is not known",
)
_FAILS_IN_FULL = (
    "the verdict depends on repositories that are hidden from this token."
    " Check with a token that sees them"
)


def for_limited_caller(
    seen: Judgement, judge_in_full: Callable[[], Judgement | None], overlaid_rules: Set[str]
) -> Judgement:
    """Of the hidden repositories, the caller learns only that they stand in the way of a pass.

    `overlaid_rules` are the files with rules that the caller has supplied in an overlay.
    """
    verdict, withheld = seen.verdict, None
    stale = {w for w in verdict.warnings if w.code in ("stale_waiver", "stale_baseline")}
    full = judge_in_full() if verdict.passed or stale else None
    # An exemption that matches nothing here may match a violation that is hidden.
    mistaken = stale.difference(full.verdict.warnings if full else ())
    warnings = [warning for warning in verdict.warnings if warning not in mistaken]
    if verdict.passed:
        if full is None or _fails(full, seen, overlaid_rules):
            withheld = _FAILS_IN_FULL
        if full is None or withheld or _has_more_doubts(seen, full):
            warnings.append(NOT_KNOWN)
    limited = build_verdict(
        seen.options.strictness,
        violations=verdict.violations,
        suppressed=verdict.suppressed,
        existing=verdict.existing,
        warnings=warnings,
        coverage=verdict.coverage,
        withheld=withheld,
    )
    return seen._replace(verdict=limited)


def _fails(full: Judgement, seen: Judgement, overlaid_rules: Set[str]) -> bool:
    if not overlaid_rules:
        return not full.verdict.passed
    # With rules of its own in an overlay, a caller could ask about hidden code, bit by bit. So
    # those fail whenever hidden repositories bear on them, whatever that code does.
    rules = (full.findings[violation.id].rule for violation in full.verdict.violations)
    is_broken = any(r.block == "Links" or r.span.file not in overlaid_rules for r in rules)
    return is_broken or _has_more_doubts(seen, full)


def _has_more_doubts(limited: Judgement, full: Judgement) -> bool:
    return not set(limited.verdict.coverage.incomplete_reasons).issubset(
        full.verdict.coverage.incomplete_reasons
    )
