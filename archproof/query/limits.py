"""What one program may use. All are counts: no clock, signal or process is needed to stop it."""

from archproof.query.problems import Problem, SourceRange

SOURCE = 200_000  # characters
# A level of expressions or calls takes at most three Python frames, and a level of a type or a
# value two more on top. That keeps every stage inside the interpreter's default of 1,000.
DEPTH = 200
VALUE_DEPTH = 64
EXPANSION = 200_000  # pieces of syntax that are matched, built or compiled
TYPE_STEPS = 500_000  # parts of types that are visited
STEPS = 2_000_000
MEMORY = 2_000_000  # cells, counted when they are made: one holds a list item or 8 characters
OUTPUT = 1_000_000  # characters, printed and returned
PATTERN = 1000  # characters
NUMBER_BITS = 1000  # so that any number fits a float, and arithmetic takes bounded time
# A question about a larger repository is allowed to be longer.
STEPS_PER_FACT = 100
MEMORY_PER_FACT = 20


def exceeded(what: str, place: SourceRange | None = None) -> Problem:
    return Problem(f"limit exceeded: {what}", place, "limit_exceeded")


def deeper(depth: int, what: str, place: SourceRange | None = None, most: int = DEPTH) -> int:
    if depth >= most:
        raise exceeded(f"{what} nested more than {most} deep", place)
    return depth + 1


class Budget:
    __slots__ = ("_limit", "_unit", "left")

    def __init__(self, limit: int, unit: str) -> None:
        self.left = self._limit = limit
        self._unit = unit

    def spend(self, amount: int = 1) -> None:
        self.left -= amount
        if self.left < 0:
            raise exceeded(f"more than {self._limit:,} {self._unit}")

    def grant(self, amount: int) -> None:
        self.left += amount
        self._limit += amount
