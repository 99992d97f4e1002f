"""The two ends of a link, and what a repository says about itself to the others."""

from collections.abc import Callable, Set
from typing import Literal, NamedTuple

from archproof.model.deployment import Deployment
from archproof.model.fact_data import EndpointData
from archproof.model.facts import ANSWERED_BY as ANSWERED_BY
from archproof.model.facts import CALL_KINDS, Confidence, Fact, FactKind, endpoint_ref
from archproof.model.graph import PlacedFact
from archproof.model.refs import ComponentRef, EndpointRef, FileRef

LinkKind = Literal["http", "rpc", "graphql", "topic", "library", "table"]
Basis = Literal["contract", "host", "path", "name"]

CALLING = CALL_KINDS
ANSWERING: frozenset[FactKind] = frozenset(ANSWERED_BY.values())
# These are what other repositories rely on. A topic's provider is its publisher.
_PROVIDED_BY: dict[LinkKind, FactKind] = {
    "http": "serves_route",
    "rpc": "serves_rpc",
    "graphql": "serves_graphql",
    "topic": "publishes_topic",
}
PROVIDING = frozenset(_PROVIDED_BY.values())
USING = (CALLING | ANSWERING) - PROVIDING
UNOWNED = "(no component)"


class Address(NamedTuple):
    """An endpoint, apart from who serves or calls it."""

    kind: LinkKind
    name: str  # "GET /users/{id}", "Cart.Get", "query user", or the topic

    @classmethod
    def of(cls, fact: Fact) -> "Address":
        if isinstance(target := fact.target, EndpointRef) and target.name:
            return cls(target.protocol, target.name)
        return cls("library", fact.module or fact.package or "")

    @classmethod
    def declared(cls, kind: str, name: str) -> "Address":
        """The address of an endpoint that a contract declares with this kind and name."""
        kinds: dict[str, LinkKind] = {"http": "http", "grpc": "rpc", "graphql": "graphql"}
        return cls(kinds.get(kind, "topic"), name)


class Site(NamedTuple):
    """A fact at one line of one repository, such as a call or a route."""

    repo_id: str
    placed: PlacedFact

    @property
    def fact(self) -> Fact:
        return self.placed.fact

    @property
    def address(self) -> Address:
        return Address.of(self.fact)

    def at(self, address: Address) -> "Site":
        """The same line, as if it named this address."""
        target = endpoint_ref(self.fact.kind, address.name, self.fact.host)
        return self._replace(placed=self.placed._replace(fact=self.fact._replace(target=target)))

    @property
    def party(self) -> tuple[str, str | None]:
        return self.repo_id, self.placed.subject

    @property
    def label(self) -> str:
        return ComponentRef(self.placed.subject or UNOWNED, self.repo_id).label

    @property
    def file(self) -> FileRef:
        return FileRef(self.placed.file, self.repo_id)

    @property
    def where(self) -> str:
        return f"{self.file.label}:{self.fact.line}"

    @property
    def order(self) -> tuple[str, str, int, str]:
        return self.repo_id, self.placed.file, self.fact.line, self.placed.id


class Evidence(NamedTuple):
    """A line that shows a part of a link, in code or in configuration."""

    repo_id: str
    file: str
    line: int
    text: str  # one sentence for a person


def placeholder_provider(
    repo_id: str, address: Address, component: str | None = None, file: str = "", line: int = 1
) -> Site:
    """A provider for which there is no fact: one that is gone, or only declared."""
    kind, data = _PROVIDED_BY[address.kind], EndpointData(ignores_case=True)
    target = endpoint_ref(kind, address.name)
    fact = Fact(kind, line, f"Provides {address.name}", target=target, data=data)
    return Site(repo_id, PlacedFact("", fact.kind, component, None, file, "archproof", False, fact))


class Link(NamedTuple):
    kind: LinkKind
    caller: Site
    callee: Site
    basis: Basis
    confidence: Confidence = "definite"
    contract: str | None = None
    doubt: str | None = None  # why it is only probable
    candidates: tuple[str, ...] = ()  # all the providers that fit, if there are several
    via: tuple[Evidence, ...] = ()  # the route of each gateway that the call passes
    sent_on: Address | None = None  # what the last of them asks for

    @property
    def request(self) -> Site:
        """The call as the callee gets it."""
        return self.caller.at(self.sent_on) if self.sent_on else self.caller

    @property
    def gateway_lines(self) -> list[str]:
        return [f"{FileRef(line.file, line.repo_id).label}:{line.line}" for line in self.via]

    @property
    def provider(self) -> Site:
        return self.caller if self.kind == "topic" else self.callee

    @property
    def consumer(self) -> Site:
        return self.callee if self.kind == "topic" else self.caller


class Role(NamedTuple):
    """A component's part in a contract, as one spec has it."""

    contract: str
    component: str
    implements: bool
    endpoints: tuple[tuple[str, str], ...]  # each with the kind that the spec gives it
    # These two are set only if the spec places the component in another repository.
    repo_names: tuple[str, ...] = ()  # all that this repository may be called, case-folded
    repo_path: str = ""  # the path in its URL


class ServiceName(NamedTuple):
    """A name by which the code below a folder is called."""

    name: str  # as `hosts.exact_name` spells it
    folder: str  # it ends in "/", and is empty for the root
    is_deployed: bool = False  # a Compose file gives it this name, which DNS then resolves


class Package(NamedTuple):
    """Code that a manifest offers to other repositories."""

    ecosystem: str
    name: str  # in the manifest
    prefix: str  # what an import of it starts with, in segments joined by "/"
    root: str  # the folder, or the file without its suffix, for which `prefix` stands
    is_private: bool = False


class FileSet(NamedTuple):
    """The files of one state of a repository."""

    paths: Set[str]
    read: Callable[[str], bytes | None]  # raises ArchproofError if a file is unreadable


class Profile(NamedTuple):
    """All that linking needs to know of one snapshot, beside its facts."""

    names: tuple[str, ...] = ()  # the repository's id and origin
    roles: tuple[Role, ...] = ()
    services: tuple[ServiceName, ...] = ()
    packages: tuple[Package, ...] = ()
    requires: tuple[str, ...] = ()  # the names of the packages that its manifests depend on
    imported: tuple[str, ...] = ()  # the outside packages that its code imports
    endpoint_files: tuple[str, ...] = ()  # those that serve or call anything
    unresolved_calls: int = 0
    unread_files: int = 0
    applications: tuple[str, ...] = ()  # the folders of `services` that each hold one program
    nodes: tuple[tuple[str, str], ...] = ()  # each component with the node that it `runs_on`
    deployment: Deployment = Deployment()
    serving_components: tuple[str, ...] = ()  # their loose names, since a host may mean one
    facts_digest: str = ""  # of a snapshot's files, facts and gaps, without line numbers
