"""What rules need to know of the entities in other repositories."""

from collections.abc import Set

from archproof.model.graph import Outline


class LinkedOutline(Outline):
    elsewhere: Set[str] = frozenset()  # the components that the spec places in other repositories


def is_foreign(outline: Outline, entity: str) -> bool:
    """It has no file here, so `Graph.flows_at` alone gives its flows."""
    return isinstance(outline, LinkedOutline) and (entity in outline.elsewhere or "/" in entity)
