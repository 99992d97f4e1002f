"""Changes to what an endpoint takes and returns that break those who already call it."""

from typing import NamedTuple

from archproof.links.values import Address

WHOLE = "the endpoint"  # as a field


class Break(NamedTuple):
    address: Address
    field: str  # such as "response.owner.name"
    change: str  # such as "was removed"
    line: int  # in the new file
    # The keys that lead to the changed field in a response's or a message's body, such as
    # ("owner", "name"). A list adds no key. It is None if the change hurts whatever a caller reads.
    response_path: tuple[str, ...] | None = None

    def __str__(self) -> str:
        return f"{self.field} {self.change}"
