"""Something that a provider took away, of any kind, with those that still use it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from archproof.links.values import Evidence, Link, Site
from archproof.model.fact_data import EndpointData
from archproof.model.facts import Fact
from archproof.model.graph import PlacedFact


class Loss(NamedTuple):
    type: str  # that of its violation
    names: Sequence[str]  # the endpoint, table, column or export, and perhaps a field
    file: str
    fact: Fact
    what: str
    links: Sequence[Link]
    until: str = "stopped relying on it"  # what a consumer has to do before it may go
    read_at: Sequence[Evidence] = ()  # the consumers' lines that read the field, where known


def former_site(
    repo_id: str, component: str | None, file: str, line: int, what: str, commit: str | None
) -> Site:
    """Stands at the provider's end of the links to a table or an export that is gone."""
    fact = Fact("change", line, what, data=EndpointData(commit=commit or ""))
    return Site(repo_id, PlacedFact("", fact.kind, component, None, file, "archproof", False, fact))


def distinct(losses: Iterable[Loss]) -> list[Loss]:
    """Several earlier states may have had one thing. The first counts."""
    firsts: dict[object, Loss] = {}
    for loss in losses:
        firsts.setdefault((loss.type, *loss.names, loss.file), loss)
    return list(firsts.values())
