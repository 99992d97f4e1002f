"""What extraction finds in one file. Nothing here knows about components or rules."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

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
# What rules learn from a tree on demand. No snapshot holds these.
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
FactKind = DependencyKind | EndpointKind | StatementKind
DEPENDENCY_KINDS: frozenset[FactKind] = frozenset(get_args(DependencyKind))
ENDPOINT_KINDS: frozenset[FactKind] = frozenset(get_args(EndpointKind))
MESSAGE_KINDS: frozenset[FactKind] = frozenset({"publishes_topic"})
# A link runs the way in which the message travels, so a topic's publisher is its caller.
ANSWERED_BY: dict[FactKind, FactKind] = {
    "calls_route": "serves_route",
    "calls_rpc": "serves_rpc",
    "calls_graphql": "serves_graphql",
    "publishes_topic": "subscribes_topic",
}
CALL_KINDS = frozenset(ANSWERED_BY)
ALL_KINDS = DEPENDENCY_KINDS | ENDPOINT_KINDS  # what a stored snapshot holds

GapKind = Literal[
    "unresolved_import",  # it names something of the repository, and no file answers to it
    "computed_import",  # its target is known only at run time
    "syntax_error",  # in a place where it could hide a fact
    "invalid_manifest",  # a file that steers resolution could not be understood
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
    "unevaluated_code",  # the search for endpoints hit one of its bounds here
]
_HIDDEN_BY: dict[GapKind, frozenset[FactKind]] = {
    "unsupported_server": frozenset({"serves_route", "serves_rpc", "serves_graphql"}),
    "unsupported_client": frozenset({"calls_route", "calls_rpc", "calls_graphql"}),
    "unsupported_broker": frozenset({"publishes_topic", "subscribes_topic"}),
    "unevaluated_code": ENDPOINT_KINDS,
}
FileStatus = Literal["read", "partly_read", "skipped"]


class Fact(NamedTuple):
    """One dependency of a file. An import has either `target_file` or `package`."""

    kind: FactKind
    line: int
    evidence: str  # one sentence for a person, such as "Imports '../data/store'"
    confidence: Confidence = "definite"
    target_file: str | None = None
    package: str | None = None  # the outside package: "sqlalchemy", "@aws-sdk/client-s3"
    module: str | None = None  # the full name inside it: "sqlalchemy.orm", "mysql2/promise"
    symbols: tuple[str, ...] = ()  # names taken from `module`, where they may be modules too
    standard: bool = False  # `package` is part of the language's standard library
    type_only: bool = False
    technology: str | None = None
    strategy: Literal["ast", "regex"] = "ast"  # "regex": recovered from tokens after a parse error
    # An endpoint fact has the one of these four that fits its kind, or none if it is unknown.
    route: str | None = None  # "GET /users/{id}"; "ANY" for any method, "{*rest}" for a catch-all
    rpc: str | None = None  # "CartService.AddItem"
    graphql: str | None = None  # the operation type and a root field: "query user"
    topic: str | None = None
    host: str | None = None  # the host or service name at which a call is aimed
    details: tuple[str, ...] = ()  # "key=value" entries; a key may repeat

    @property
    def endpoint(self) -> str | None:
        return self.route or self.rpc or self.graphql or self.topic

    @property
    def via(self) -> list[str]:
        """The files in no component that pass a name on from `target_file`."""
        return [detail.removeprefix("via=") for detail in self.details if detail.startswith("via=")]

    def detail(self, key: str) -> str | None:
        prefix = f"{key}="
        return next((each[len(prefix) :] for each in self.details if each.startswith(prefix)), None)


def outside_names(imported: Fact, entries: Iterable[str], confidence: Confidence) -> Fact:
    """What a file uses of an outside module. Each entry is "<name>=<line>"."""
    details = tuple(dict.fromkeys(entries))
    return imported._replace(
        kind="outside_names", confidence=confidence, symbols=(), details=details
    )


class Gap(NamedTuple):
    """Something that could not be read or resolved, and so could hide a fact."""

    kind: GapKind
    file: str
    line: int | None
    message: str

    def could_hide(self, kinds: Iterable[str]) -> bool:
        return self.kind not in _HIDDEN_BY or not _HIDDEN_BY[self.kind].isdisjoint(kinds)


class FileFacts(NamedTuple):
    facts: tuple[Fact, ...] = ()
    gaps: tuple[Gap, ...] = ()
    status: FileStatus = "read"
    within_reach: tuple[str, ...] = ()  # files whose names it can use though no fact leads there
