"""A part of a response as an expression holds it, and the reads that were found so far."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from archproof.extract.endpoints.data_types import DataType
from archproof.extract.endpoints.evaluation.interpreter import Interpreter
from archproof.extract.endpoints.reads.located import Unit
from archproof.languages import ir
from archproof.model.budget import Site, spend
from archproof.model.fact_data import ANY_KEY, FieldRead

# The stages of a response that all clients share. `clients.py` has those before them.
BODY = "body"  # decoded JSON, or a part of it
MESSAGE = "message"  # a protobuf message, or a part of it
RAW = "raw"  # the text, bytes or stream of the body
_LONGEST_PATH = 8
_MOST_FIELDS = 200  # of one declared type


class Position(NamedTuple):
    """A place in a list that the code wrote out. Without a length, it is any place in any list."""

    at: int = 0
    length: int = 0


class Caller(NamedTuple):
    """A call that is known to have led to the code that is being followed."""

    name: str  # of the function that it runs
    site: Site
    node_id: int = 0  # tells it from other calls of that name on its line, where that is known


class Held(NamedTuple):
    stage: str
    line: int  # the last one that is known on the way here
    path: tuple[str, ...] = ()
    # The caller's own objects and lists that it lies in, the innermost first.
    around: tuple[str | Position, ...] = ()
    declared: DataType | None = None  # what TypeScript says that this part of the body is
    callers: tuple[Caller, ...] = ()  # outermost first

    @property
    def is_data(self) -> bool:
        return self.stage in (BODY, MESSAGE) and not self.around

    def inside(self, place: str | Position) -> "Held":
        return self._replace(around=(*self.around, place))

    def in_list(self) -> "Held":
        """A list adds no key to a path, so a list of parts can stand for the parts."""
        return self if self.is_data else self.inside(Position())

    def item(self) -> "Held | None":
        """What iterating gives, or None if this is not known to be a list."""
        if self.around and isinstance(self.around[-1], Position):
            return self._replace(around=self.around[:-1])
        return self if self.is_data else None

    def at_key(self, key: str) -> "Held":
        declared = self.declared
        for _ in range(_LONGEST_PATH):
            declared = declared.parts[0] if declared and declared.kind == "list" else declared
        fields = [field.type for field in declared.fields if field.name == key] if declared else []
        return self._replace(
            path=(*self.path, key), declared=fields[0] if len(fields) == 1 else None
        )


class Trace(ABC):
    """The search from one call, and the operations through which its parts call each other."""

    def __init__(self, interpreter: Interpreter) -> None:
        self.interpreter, self.language = interpreter, interpreter.language
        self.reads: set[FieldRead] = set()  # each with its file
        self.has_lost_all = False  # the whole body has escaped

    @abstractmethod
    def follow(self, unit: Unit, node: ir.Expr, held: Held) -> None:
        """Finds out what becomes of the value of an expression."""

    def read(self, unit: Unit, held: Held) -> None:
        if held.is_data:
            self.reads.add(FieldRead(held.path, held.line, False, unit.file.path))

    def escape(self, unit: Unit, held: Held) -> None:
        self.reads.add(FieldRead(held.path, held.line, True, unit.file.path))
        self.has_lost_all |= not held.path

    def keep(self, unit: Unit, held: Held) -> None:
        """The value stays in the program, where the compiler holds others to its declared type."""
        if held.declared:
            self.read_all(held.declared, held.path, Site(unit.file.path, held.line))
        else:
            self.escape(unit, held)

    def is_too_deep(self, held: Held) -> bool:
        """`node = node["next"]` would otherwise be followed without end."""
        return max(len(held.path), len(held.around), len(held.callers)) > _LONGEST_PATH

    def read_all(self, declared: DataType, path: tuple[str, ...], site: Site) -> None:
        """Reads each field of a model at the line that declares it, the outer ones first."""
        pending: list[tuple[DataType, tuple[str, ...], Site, tuple[DataType, ...]]]
        pending = [(declared, path, site, ())]
        for current, here, at, within in pending:
            spend(1 + len(current.fields))
            if current.kind == "nothing":
                continue
            is_empty = current.kind == "object" and not current.fields
            is_unclear = current.kind in ("unknown", "scalar") or current.is_open or is_empty
            escapes = is_unclear or current in within or len(pending) > _MOST_FIELDS
            self.reads.add(FieldRead(here, at.line, escapes, at.path))
            if escapes:
                continue
            inside, below = (*within, current), (*here, ANY_KEY) if current.kind == "map" else here
            pending += [(part, below, at, inside) for part in current.parts]
            for field in current.fields:
                keys = (field.name, *field.aliases)
                pending += [(field.type, (*here, key), field.site, inside) for key in keys]
