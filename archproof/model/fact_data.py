"""What a fact of one kind says beyond its target. Every field has a default."""

from typing import NamedTuple

DEFAULT_EXCHANGE = "amq.default"  # RabbitMQ's own name for the exchange whose name is empty
ANY_KEY = "*"  # in the path of a field, it stands for each key of a map


class ImportData(NamedTuple):
    """The data of an `imports` fact."""

    name: str = ""  # the module that the statement names, where the target does not show that
    via: tuple[str, ...] = ()  # the files in no component that pass a name on from the target


class NamesData(NamedTuple):
    """The data of an `outside_names` fact."""

    uses: tuple[tuple[str, int], ...] = ()  # each name of the module, with a line that uses it


class AccessData(NamedTuple):
    """The data of an `accesses_technology` fact whose library serves several databases."""

    query: str | None = None  # the method that runs a query, or None if the file holds a client
    opened: tuple[str, ...] = ()  # the technologies that literals in the code choose
    configured: tuple[str, ...] = ()  # those that settings choose, which a deployment can override


class ConnectionData(NamedTuple):
    """The data of an `opens_connection` fact."""

    # Of each of these, the first that has a value counts.
    host_settings: tuple[str, ...] = ()  # they give the host, alone or in a connection string
    database_settings: tuple[str, ...] = ()
    port: str | None = None
    caller: str | None = None  # the file that passes the address to the function that connects


class FieldRead(NamedTuple):
    """A line that relies on a part of a response."""

    path: tuple[str, ...]  # the keys that lead to it. A list adds no key, and the body has none
    line: int
    escapes: bool = False  # it goes where we do not follow, so all that is below it may be read
    file: str = ""  # if it is not the file of the call
    # What a GraphQL selection passes to the field, such as `{id:"$ID!",first:0}`. A variable is
    # given by its type. In such a path, "...Cat" is a fragment on that type.
    arguments: str = ""


class EndpointData(NamedTuple):
    """The data of a fact that serves or calls an endpoint."""

    framework: str | None = None
    ignores_case: bool = False  # the server matches paths in any case
    operation_id: str | None = None  # of a route that an OpenAPI file defines
    definition: str | None = None  # that file
    method: str | None = None  # of a call whose URL is unknown
    settings: tuple[str, ...] = ()  # the variables that give the base URL, the prefix or the topic
    bound: str | None = None  # only in snapshots of the first release, where a gap now says it
    commit: str | None = None  # for an endpoint that is gone: the last commit that provided it
    # In these three, `${KEY}` and `${KEY:default}` stand for a setting.
    template: str | None = None  # the topic, if a setting gives any of it
    exchange: str | None = None  # the RabbitMQ exchange that routes by the topic
    queue: str | None = None  # the queue or subscription to which a binding hands messages on
    key: str | None = None  # the routing key, where the topic is the exchange in its place
    port: str | None = None  # of a call to the local machine
    # All that a caller reads of the response. None means that this is not known.
    reads: tuple[FieldRead, ...] | None = None
    takes_format: bool = False  # the route also answers with an ending such as `.json`

    @property
    def setting(self) -> str | None:
        """The first of the settings. A call has at most one."""
        return self.settings[0] if self.settings else None


class LinkData(NamedTuple):
    """The data of a call or an import that was joined to whoever answers it."""

    kind: str = ""  # an endpoint's protocol, or "library"
    basis: str = ""  # what chose the provider
    contract: str | None = None
    provider: str | None = None  # the other end, as people read it: "<repo_id>:<file>:<line>"
    candidates: tuple[str, ...] = ()  # all the providers that fit, if there are several
    file: str | None = None  # the provider's file, if it lies here and in no component


class StatementData(NamedTuple):
    """The data of a fact about what one line does."""

    function: str | None = None  # the function, method or job that holds the line


class MapData(NamedTuple):
    """The data of an edge of the system map, which no snapshot holds."""

    via: tuple[str, ...] = ()  # the other files here that make the edge, such as its settings
    repo_ids: tuple[str, ...] = ()  # that of its own line, then those of all such files anywhere


FactData = (
    ImportData
    | NamesData
    | AccessData
    | ConnectionData
    | EndpointData
    | LinkData
    | StatementData
    | MapData
)
