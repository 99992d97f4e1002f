"""Compares two versions of a spec, with the little that this needs to know about the repository."""

from archproof.engine.trees import Tree
from archproof.graph.ownership import Ownership
from archproof.policy.analysis.comparison import Difference, compare
from archproof.policy.analysis.components import without_code
from archproof.spec.declarations import Spec


def difference(base: Tree, old: Spec, new: Spec) -> Difference:
    """`old` is the spec of `base`."""
    listing = base.source.listing
    ownership = Ownership(old, base.repository.names, listing.directories)
    return compare(old, new, Ownership, without_code(ownership, listing.files))
