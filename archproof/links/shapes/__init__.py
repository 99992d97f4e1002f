"""Changes to what an endpoint takes and returns that break those who already call it."""

from typing import NamedTuple

from archproof.links.values import Address

WHOLE = "the endpoint"  # as a field


class Break(NamedTuple):
    address: Address
    field: str  # such as "response.owner.name"
    change: str  # such as "was removed"
    line: int  # in the new file

    def __str__(self) -> str:
        return f"{self.field} {self.change}"
