"""Compares two versions of a spec, given which components of the repository have code."""

from archproof.engine.revisions import Revision
from archproof.engine.specs import ownership_in
from archproof.graph.ownership import Ownership
from archproof.languages import CODE_SUFFIXES
from archproof.model.sources import CONFIGURATION_SUFFIXES
from archproof.policy.analysis.comparison import SpecDifference, compare
from archproof.policy.analysis.components import CodeSummary
from archproof.spec.declarations import Spec


def difference(base: Revision, old: Spec, new: Spec) -> SpecDifference:
    """`old` is the spec of `base`."""
    ownership = ownership_in(base, old)

    def owning(suffixes: tuple[str, ...]) -> set[str]:
        paths = (path for path in base.listing.files if path.endswith(suffixes))
        return {name for path in paths for name in ownership.owners(path)}

    codeless = owning(CONFIGURATION_SUFFIXES) - owning(CODE_SUFFIXES)
    declared = {ownership.components[name] for name in codeless}
    return compare(old, new, Ownership, CodeSummary(CODE_SUFFIXES, declared))
