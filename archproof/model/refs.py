"""References to the things that a fact can lead to, and that a gap can be about.

Tuples of different classes are equal if their fields are. So each class ends in its own `kind`,
which keeps the file `orders` apart from the service `orders`. A `repo_id` of None stands for the
repository that is being read.
"""

from collections.abc import Container
from typing import Literal, NamedTuple

EndpointProtocol = Literal["http", "rpc", "graphql", "topic"]


class FileRef(NamedTuple):
    path: str  # a folder, where an import brings in a whole package, as in Go
    repo_id: str | None = None
    kind: Literal["file"] = "file"

    @property
    def label(self) -> str:
        """How verdicts and ids name it. A file of another repository is `<repo_id>:<path>`."""
        return self.path if self.repo_id is None else f"{self.repo_id}:{self.path}"


class SymbolRef(NamedTuple):
    """A class, a function or a field."""

    name: str  # in full, as imports resolve it
    path: str | None = None  # of the file that declares it, or None for a third party's symbol
    kind: Literal["symbol"] = "symbol"


class PackageRef(NamedTuple):
    """Code from outside the repository."""

    name: str  # "sqlalchemy", "@aws-sdk/client-s3"
    module: str = ""  # the full name of a part of it: "sqlalchemy.orm", "mysql2/promise"
    symbols: tuple[str, ...] = ()  # names taken from `module`, where they may be modules too
    standard: bool = False  # it is part of the language's standard library
    kind: Literal["package"] = "package"


class ComponentRef(NamedTuple):
    name: str
    repo_id: str | None = None  # set if only that repository's own spec declares the component
    kind: Literal["component"] = "component"

    @property
    def label(self) -> str:
        """How verdicts and ids name it. One of another spec is `<repo_id>/<name>`."""
        return self.name if self.repo_id is None else f"{self.repo_id}/{self.name}"


class ServiceRef(NamedTuple):
    """A program that is deployed."""

    name: str
    repo_id: str | None = None
    kind: Literal["service"] = "service"


class SettingRef(NamedTuple):
    """An environment variable, or a key of a settings file."""

    name: str
    kind: Literal["setting"] = "setting"


class EndpointRef(NamedTuple):
    protocol: EndpointProtocol
    # "GET /users/{id}", "CartService.AddItem", "query user" or a topic; None if it is unknown.
    # In a route, "ANY" stands for any method and "{*rest}" for a catch-all.
    name: str | None
    host: str | None = None  # the host or service name at which a call is aimed
    kind: Literal["endpoint"] = "endpoint"


class DatastoreRef(NamedTuple):
    """A database, a cache, a queue or anything else that code reaches through a driver."""

    technology: str  # "postgres", or "relational_db" if the code does not say which
    # Only a connection has these. Where a setting gives one of them, this is its default.
    host: str | None = None
    database: str | None = None
    kind: Literal["datastore"] = "datastore"


class TableRef(NamedTuple):
    """A table or a collection."""

    name: str  # without its schema
    technology: str | None = None  # "mongodb" for a collection, or None for a table of SQL
    columns: tuple[str, ...] | None = None  # those that are used, or None if any could be
    kind: Literal["table"] = "table"


Ref = (
    FileRef
    | SymbolRef
    | PackageRef
    | ComponentRef
    | ServiceRef
    | SettingRef
    | EndpointRef
    | DatastoreRef
    | TableRef
)
# What a flow can start or end at without being declared. Each has a `label` and a `repo_id`.
EntityRef = FileRef | ComponentRef


def parse_label(label: str) -> EntityRef:
    """The entity that has this `label`, for names that come from a request, an id or a waiver.

    A path of this repository cannot be told from a label. Callers rule that out first.
    """
    repo_id, colon, path = label.partition(":")
    return FileRef(path, repo_id) if colon else parse_component(label)


def parse_component(label: str) -> ComponentRef:
    """The component that has this `label`."""
    repo_id, _, name = label.rpartition("/")
    return ComponentRef(name, repo_id or None)


def is_foreign_path(path: str, own_files: Container[str]) -> bool:
    """Whether a path in a verdict is the label of a file in another repository."""
    return path not in own_files and isinstance(parse_label(path), FileRef)


def member_name(family: str, member: str) -> str:
    """The name of one component of a family, such as `Feature.billing`."""
    return f"{family}.{member}"


def member_of(component: str) -> str | None:
    """What tells a component from the others of its family. None if it belongs to no family."""
    _, dot, member = component.partition(".")
    return member if dot else None


def family_of(component: str) -> str:
    """The name under which the spec declares a component. A declared name has no dot."""
    return component.partition(".")[0]


def short_name_of(component: str) -> str:
    """A member's innermost folder, or the whole name of any other component."""
    return component.rpartition(".")[2]
