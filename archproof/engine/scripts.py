"""Adds to a verdict the scripts that its components own and that no language reads."""

from archproof import settings
from archproof.engine.inputs import RevisionInputs
from archproof.engine.revisions import Revision
from archproof.extract.scripts import unread_scripts
from archproof.policy.verdict import Judgement
from archproof.source.cache import SummaryCache


def with_unread_scripts(
    judgement: Judgement, revision: Revision, inputs: RevisionInputs
) -> Judgement:
    scope, outline = inputs.scope, judgement.evidence.graph.outline
    owned = [
        path
        for path in revision.listing.by_suffix.get("", ())
        if (scope is None or path in scope.other_files) and inputs.owners(path)
    ]
    gaps = list(unread_scripts(revision.source, owned, SummaryCache(settings.cache_dir())))
    if not gaps:
        return judgement
    # No rule needs a component that has code, and of whose code no rule needed any.
    needed = {*judgement.evidence.records, *judgement.evidence.searched}
    idle = {name for name, paths in outline.files.items() if paths and needed.isdisjoint(paths)}
    harmless = [gap for gap in gaps if scope is None and idle.issuperset(inputs.owners(gap.file))]
    verdict, coverage = judgement.verdict, judgement.verdict.coverage
    coverage = coverage._replace(
        skipped=coverage.skipped + len(gaps),
        gaps=(*coverage.gaps, *(gap for gap in gaps if gap not in harmless)),
        harmless_gaps=(*coverage.harmless_gaps, *harmless),
    )
    return judgement._replace(verdict=verdict._replace(coverage=coverage))
