"""Adds to a verdict the imports that cannot work. To break an import is not to repair a rule.

Reading every name would double the cost of a check. So the names are checked in the files that a
request names, and in those that a change touches or affects. A strict check reads them all.
"""

from collections.abc import Container, Iterable, Sequence

from archproof.engine.broken_imports import BrokenImport, Imports, affected_by, newly_broken
from archproof.engine.differences import has_names, head_of, possibly_changed, state_at
from archproof.engine.revisions import Revision
from archproof.extract.project import content_id_of
from archproof.model.facts import Gap
from archproof.model.violations import Notice
from archproof.policy.verdict import Judgement, build_verdict


def with_broken_imports(
    judgement: Judgement, revision: Revision, base: Revision | None, names_files: bool
) -> Judgement:
    reader, after = judgement.reader, Imports(revision)
    judged = reader.entities.outline.owners if reader.scope is None else reader.scope
    reads_all = names_files or judgement.options.strictness.strict
    whole = sorted(filter(has_names, judged)) if reads_all else []
    broken = []
    if (commit := base.commit if base else head_of(revision)) and not names_files:
        broken = _broken_by_edits(after, base, commit, judged)
    elif commit and whole:  # A check of named files does not ask git what else has changed.
        before = Imports(base or Revision.of_commit(revision.repository, commit))
        broken = newly_broken(before, after, _differing(whole, before, after))
    after.prepare(whole)
    places = {one[:3] for one in broken}
    broken += [b for path in whole for b in after.broken_in(path) if b.name and b[:3] not in places]
    return _reporting(judgement, broken) if broken else judgement


def _broken_by_edits(
    after: Imports, base: Revision | None, commit: str, judged: Container[str]
) -> list[BrokenImport]:
    suspects = list(filter(has_names, possibly_changed(after.revision, [commit])[commit]))
    if not suspects:
        return []
    before = Imports(base or state_at(commit, after.revision))
    changed = _differing(suspects, before, after)
    affected = affected_by(changed, before, after)
    paths = [path for path in changed | affected if path in judged]
    return newly_broken(before, after, paths, unaffected=changed - affected)


def _differing(paths: Iterable[str], before: Imports, after: Imports) -> set[str]:
    old, new = before.revision.source, after.revision.source
    return {path for path in paths if content_id_of(old, path) != content_id_of(new, path)}


def _reporting(judgement: Judgement, broken: Sequence[BrokenImport]) -> Judgement:
    verdict, coverage = judgement.verdict, judgement.verdict.coverage
    # The name is still where it was, so the dependency is not gone, but only out of sight.
    hiding = [one for one in broken if one.came_from]
    gaps = [Gap("unresolved_import", one.file, one.line, one.message) for one in hiding if one.name]
    reasons = [
        f"{one}. It came from {one.came_from}, so that dependency may remain" for one in hiding
    ]
    known = {(gap.file, gap.message) for gap in (*coverage.gaps, *coverage.harmless_gaps)}
    fresh = (one for one in broken if (one.file, one.message) not in known)
    notices = [Notice("broken_import", one.message, one.file, one.line) for one in fresh]
    verdict = build_verdict(
        judgement.options.strictness,
        violations=verdict.violations,
        suppressed=verdict.suppressed,
        existing=verdict.existing,
        warnings=[*verdict.warnings, *notices],
        coverage=coverage._replace(
            gaps=(*coverage.gaps, *gaps), unjudged=(*coverage.unjudged, *reasons)
        ),
        withheld=verdict.withheld,
    )
    return judgement._replace(verdict=verdict)
