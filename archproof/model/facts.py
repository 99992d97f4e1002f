"""What extraction finds in one file. Nothing here knows about components or rules."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeVar, get_args

from archproof.model.fact_data import FactData, ImportData, LinkData, MapData, NamesData
from archproof.model.refs import (
    DatastoreRef,
    EndpointProtocol,
    EndpointRef,
    FileRef,
    PackageRef,
    Ref,
    TableRef,
)

Confidence = Literal["definite", "probable", "possible"]
DependencyKind = Literal["imports", "accesses_technology"]
EndpointKind = Literal[
    "serves_route",
    "calls_route",
    "serves_rpc",
    "calls_rpc",
    "serves_graphql",
    "calls_graphql",
    "publishes_topic",
    "subscribes_topic",
]
AddressKind = Literal["names_address"]  # its text has a host, or a setting that could hold one
ConnectionKind = Literal["opens_connection"]
TableKind = Literal["reads_table", "writes_table"]
# These are extracted only when a rule asks for them. No snapshot holds them.
StatementKind = Literal[
    # What code does, which queries match
    "assignment",
    "call",
    "di_registration",
    # What queries emit
    "flow",
    "transition",
    "operation",
    "auth",
    "encryption",
    "dependency",
    "value",
    "operation_event",
    "event",
    # What single rule families read
    "outside_names",
    "di_injection",
    "di_resolution",
    "data_access",
    "workflow_step",
    "workflow_permission",
    "change",
    "declaration",  # a line of the spec
    "custom",  # what a custom rule reports
]
FactKind = DependencyKind | EndpointKind | ConnectionKind | TableKind | AddressKind | StatementKind
DEPENDENCY_KINDS: frozenset[FactKind] = frozenset(get_args(DependencyKind))
ENDPOINT_KINDS: frozenset[FactKind] = frozenset(get_args(EndpointKind))
CONNECTION_KINDS: frozenset[FactKind] = frozenset(get_args(ConnectionKind))
TABLE_KINDS: frozenset[FactKind] = frozenset(get_args(TableKind))
MESSAGE_KINDS: frozenset[FactKind] = frozenset({"publishes_topic"})
# A link runs the way in which the message travels, so a topic's publisher is its caller.
ANSWERED_BY: dict[FactKind, FactKind] = {
    "calls_route": "serves_route",
    "calls_rpc": "serves_rpc",
    "calls_graphql": "serves_graphql",
    "publishes_topic": "subscribes_topic",
}
CALL_KINDS = frozenset(ANSWERED_BY)
# This is what a stored snapshot holds.
ALL_KINDS = DEPENDENCY_KINDS | ENDPOINT_KINDS | CONNECTION_KINDS | TABLE_KINDS
ALL_KINDS |= frozenset(get_args(AddressKind))
_EVERY_KIND: frozenset[FactKind] = ALL_KINDS.union(get_args(StatementKind))
PROTOCOLS: dict[FactKind, EndpointProtocol] = {
    "serves_route": "http",
    "calls_route": "http",
    "serves_rpc": "rpc",
    "calls_rpc": "rpc",
    "serves_graphql": "graphql",
    "calls_graphql": "graphql",
    "publishes_topic": "topic",
    "subscribes_topic": "topic",
}
# The field that holds an endpoint's name, on the wire and in the stores.
ENDPOINT_FIELDS: dict[EndpointProtocol, str] = {
    "http": "route",
    "rpc": "rpc",
    "graphql": "graphql",
    "topic": "topic",
}

GapKind = Literal[
    "unresolved_import",  # it names something of the repository, and no file answers to it
    "computed_import",  # its target is known only at run time
    "syntax_error",  # in a place where it could hide a fact
    "invalid_manifest",  # a file that configures resolution could not be understood
    "unreadable",
    "too_large",
    "unsupported_language",
    "symlink",  # one that leads out of the repository, or nowhere
    "submodule",
    "undeclared_name",  # a query or a plugin gave a fact about something that the spec lacks
    "plugin_refused",
    # These hide only endpoints.
    "unsupported_server",  # a library that serves routes or rpcs, and that is not read
    "unsupported_client",
    "unsupported_broker",
    "unread_deployment",  # a file that says how services are run could not be read or rendered
    "unevaluated_code",  # the search for endpoints hit one of its bounds here
]
_HIDDEN_BY: dict[GapKind, frozenset[FactKind]] = {
    "unsupported_server": frozenset({"serves_route", "serves_rpc", "serves_graphql"}),
    "unsupported_client": frozenset({"calls_route", "calls_rpc", "calls_graphql"}),
    "unsupported_broker": frozenset({"publishes_topic", "subscribes_topic"}),
    "unevaluated_code": ENDPOINT_KINDS,
    "unread_deployment": CALL_KINDS | {"opens_connection"},
}
FileStatus = Literal["read", "partly_read", "skipped"]
_Data = TypeVar("_Data", bound=FactData)


class Fact(NamedTuple):
    """Something that one line of a file depends on, or does."""

    kind: FactKind
    line: int
    evidence: str  # one sentence for a person, such as "Imports '../data/store'"
    confidence: Confidence = "definite"
    target: Ref | None = None  # None if it is unknown, or if the kind has none
    type_only: bool = False
    strategy: Literal["ast", "regex"] = "ast"  # "regex": recovered from tokens after a parse error
    data: FactData | None = None

    def data_of(self, data_type: type[_Data]) -> _Data:
        """The fact's data if it has that type, or else the defaults of that type."""
        return self.data if isinstance(self.data, data_type) else data_type()

    # Each of these reads one type of target or data, and is empty for the others.

    @property
    def target_file(self) -> str | None:
        if isinstance(target := self.target, FileRef):
            return target.path if target.repo_id is None else target.label
        return self.data.file if isinstance(self.data, LinkData) else None

    @property
    def package(self) -> str | None:
        return self.target.name if isinstance(self.target, PackageRef) else None

    @property
    def module(self) -> str | None:
        return self.target.module or None if isinstance(self.target, PackageRef) else None

    @property
    def symbols(self) -> tuple[str, ...]:
        return self.target.symbols if isinstance(self.target, PackageRef) else ()

    @property
    def standard(self) -> bool:
        return isinstance(self.target, PackageRef) and self.target.standard

    @property
    def technology(self) -> str | None:
        """What it accesses. A connection alone is no access: it may be a framework's setting."""
        if not isinstance(self.target, DatastoreRef) or self.kind == "opens_connection":
            return None
        return self.target.technology

    @property
    def connects_to(self) -> str | None:
        """The technology of a connection."""
        if not isinstance(self.target, DatastoreRef) or self.kind != "opens_connection":
            return None
        return self.target.technology

    @property
    def table(self) -> str | None:
        return self.target.name if isinstance(self.target, TableRef) else None

    @property
    def endpoint(self) -> str | None:
        return self.target.name if isinstance(self.target, EndpointRef) else None

    @property
    def protocol(self) -> EndpointProtocol | None:
        return self.target.protocol if isinstance(self.target, EndpointRef) else None

    @property
    def host(self) -> str | None:
        return self.target.host if isinstance(self.target, (EndpointRef, DatastoreRef)) else None

    @property
    def database(self) -> str | None:
        return self.target.database if isinstance(self.target, DatastoreRef) else None

    def endpoint_in(self, protocol: EndpointProtocol) -> str | None:
        return self.endpoint if self.protocol == protocol else None

    @property
    def via(self) -> tuple[str, ...]:
        return self.data.via if isinstance(self.data, (ImportData, MapData)) else ()

    @property
    def imported(self) -> PackageRef:
        """The target of a fact that is known to import a package."""
        assert isinstance(self.target, PackageRef)
        return self.target

    def importing(self, module: str | None = None, symbols: Iterable[str] | None = None) -> "Fact":
        """The same import of a package, but of this module or of these names in it."""
        package = self.imported
        module = package.module if module is None else module
        symbols = package.symbols if symbols is None else tuple(symbols)
        return self._replace(target=package._replace(module=module, symbols=symbols))


def endpoint_ref(kind: FactKind, name: str | None, host: str | None = None) -> EndpointRef | None:
    """The target of an endpoint fact, or None if nothing is known of it."""
    return None if name is None and host is None else EndpointRef(PROTOCOLS[kind], name, host)


def outside_names(imported: Fact, uses: Iterable[tuple[str, int]], confidence: Confidence) -> Fact:
    """The names that a file uses of an outside module, each with its line."""
    data = NamesData(tuple(dict.fromkeys(uses)))
    module = imported.importing(symbols=())
    return module._replace(kind="outside_names", confidence=confidence, data=data)


class Gap(NamedTuple):
    """Something that could not be read or resolved, and so could hide a fact."""

    kind: GapKind
    file: str
    line: int | None
    message: str
    about: Ref | None = None  # what could not be read or found, if that is not the file itself

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def hides(self) -> frozenset[FactKind]:
        """The kinds of fact that may be missing because of it."""
        return _HIDDEN_BY.get(self.kind, _EVERY_KIND)

    def could_hide(self, kinds: Iterable[str]) -> bool:
        return self.kind not in _HIDDEN_BY or not self.hides.isdisjoint(kinds)


class FileFacts(NamedTuple):
    """The result of extracting one file."""

    facts: tuple[Fact, ...] = ()
    gaps: tuple[Gap, ...] = ()
    status: FileStatus = "read"
    within_reach: tuple[str, ...] = ()  # files whose names it can use though no fact leads there
