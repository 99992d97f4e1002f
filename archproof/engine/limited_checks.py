"""A check for a caller who sees only some repositories. It passes only if the full one does."""

from archproof.engine.checking import Check, CheckOptions, check
from archproof.engine.context import RequestContext
from archproof.engine.extra_rules import CUSTOM_RULES
from archproof.engine.revisions import Revision
from archproof.model.errors import ArchproofError, Outdated
from archproof.model.violations import Notice
from archproof.spec.queries import QUERY_FOLDER

NOT_KNOWN = Notice(
    "hidden_repositories",
    "Repositories that are hidden from this token could change this verdict, so it is not known",
)
_FAILS_IN_FULL = (
    "the verdict depends on repositories that are hidden from this token."
    " Check with a token that sees them"
)


def check_for_caller(context: RequestContext, revision: Revision, options: CheckOptions) -> Check:
    """Of the hidden repositories, the caller learns only that they stand in the way of a pass."""
    seen = check(context, revision, options)
    if context.caller.repo_ids is None or all(
        context.caller.may_see(e.repo_id) for e in context.services.store().registrations()
    ):
        return seen
    verdict = seen.verdict
    stale = {
        warning
        for warning in verdict.warnings
        if warning.code in ("stale_waiver", "stale_baseline")
    }
    full = _full_check(context, seen) if verdict.passed or stale else None
    # An exemption that matches nothing here may match a violation that is hidden.
    mistaken = stale.difference(full.verdict.warnings if full else ())
    warnings = [warning for warning in verdict.warnings if warning not in mistaken]
    if verdict.passed:
        if full is None or _fails(full, seen):
            verdict = verdict._replace(withheld=_FAILS_IN_FULL)
        if full is None or verdict.incomplete or _has_more_doubts(seen, full):
            warnings.append(NOT_KNOWN)
    verdict = verdict._replace(warnings=tuple(warnings))
    return seen._replace(judgement=seen.judgement._replace(verdict=verdict))


def _full_check(context: RequestContext, seen: Check) -> Check | None:
    """None if it cannot be had. The cause may name what is hidden, so it is not passed on."""
    context = context.unlimited()

    def unlimited(revision: Revision) -> Revision:
        repository = revision.repository
        return revision._replace(repository=repository._replace(context=context))

    options = seen.options._replace(base=seen.base and unlimited(seen.base), read_all=False)
    try:
        return check(context, unlimited(seen.revision), options)
    except Outdated as error:
        raise Outdated(error.code, "a repository was indexed again meanwhile; retry") from None
    except ArchproofError:
        return None


def _fails(full: Check, seen: Check) -> bool:
    folders = (f"{CUSTOM_RULES}/", f"{QUERY_FOLDER}/")
    own = {p for p in seen.revision.overlaid if p in seen.spec.files or p.startswith(folders)}
    if not own:
        return not full.verdict.passed
    # With rules of its own in an overlay, a caller could ask about hidden code, bit by bit. So
    # those fail whenever hidden repositories bear on them, whatever that code does.
    rules = (full.judgement.findings[violation.id].rule for violation in full.verdict.violations)
    is_broken = any(rule.block == "Links" or rule.span.file not in own for rule in rules)
    return is_broken or _has_more_doubts(seen, full)


def _has_more_doubts(limited: Check, full: Check) -> bool:
    return not set(limited.verdict.coverage.doubts).issubset(full.verdict.coverage.doubts)
