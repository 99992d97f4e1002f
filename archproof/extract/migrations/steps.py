"""One step of a migration, whatever tool runs it."""

from typing import Literal, NamedTuple

Action = Literal["add", "drop", "rename"]


class Step(NamedTuple):
    """It is about a whole table, unless it has a `column`."""

    action: Action
    line: int
    table: str  # without its schema
    column: str | None = None
    new_name: str | None = None
    columns: tuple[str, ...] | None = None  # of a table that is added, if they are known
