"""What rules need to know of the entities in other repositories."""

from collections.abc import Container

from archproof.model.fact_data import LinkData
from archproof.model.facts import CALL_KINDS
from archproof.model.graph import Outline, PlacedFact


class LinkedOutline(Outline):
    """That of a repository whose flows may lead into others."""


def is_foreign(outline: Outline, entity: str) -> bool:
    """It has no file here, so `Graph.flows_at` alone gives its flows."""
    if not isinstance(outline, LinkedOutline) or entity in outline.owners:
        return False
    return entity in outline.elsewhere or "/" in entity or ":" in entity


def foreign_path(repo_id: str, path: str) -> str:
    """How a verdict names a file of another repository."""
    return f"{repo_id}:{path}"


def is_foreign_path(path: str, own_files: Container[str]) -> bool:
    return ":" in path and path not in own_files


def is_link(placed: PlacedFact) -> bool:
    """Whether it joins a call or an import to whoever answers it."""
    return isinstance(placed.fact.data, LinkData)


def is_unresolved(placed: PlacedFact) -> bool:
    is_use = placed.kind in CALL_KINDS or placed.kind == "subscribes_topic"
    return is_use and placed.fact.endpoint is None and not placed.test
