"""Changes to what an endpoint takes and returns that break those who already call it."""

from collections.abc import Callable
from typing import NamedTuple

from archproof.links.values import Address, Site
from archproof.model.fact_data import FieldRead
from archproof.model.facts import Gap

WHOLE = "the endpoint"  # as a field


class Break(NamedTuple):
    address: Address
    field: str  # such as "response.owner.name"
    change: str  # such as "was removed"
    line: int  # in the new file
    # The keys that lead to the changed field in a response's or a message's body, such as
    # ("owner", "name"). A list adds no key. It is None if the change hurts whatever a caller reads.
    response_path: tuple[str, ...] | None = None
    # The change is safe on the wire, so it hurts only a caller that is seen to name the field.
    is_wire_safe: bool = False
    # Where a schema has too many paths to list, this says which reads rely on what changed.
    hurts: Callable[[FieldRead], bool] | None = None
    provider: Site | None = None  # the route, if the change is to its handler and to no definition
    is_gap: bool = False  # It is not known whether this hurts anyone, and `change` says why.

    def __str__(self) -> str:
        return f"{self.field} {self.change}"


Found = tuple[str, Break] | Gap  # A break comes after the path of its file.


def not_compared(file: str, line: int | None, reason: str) -> Gap:
    return Gap("invalid_manifest", file, line, reason)
