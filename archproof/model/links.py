"""What rules need to know of the entities in other repositories."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import TYPE_CHECKING, NamedTuple, Protocol

from archproof.model.fact_data import LinkData
from archproof.model.facts import CALL_KINDS, Gap
from archproof.model.graph import FileRecord, Outline, PlacedFact
from archproof.model.refs import EntityRef
from archproof.model.text import counted
from archproof.model.violations import Notice

if TYPE_CHECKING:
    from archproof.model.services import ServiceMap


def is_link(placed: PlacedFact) -> bool:
    """Whether it joins a call or an import to whoever answers it."""
    return isinstance(placed.fact.data, LinkData)


def is_unresolved(placed: PlacedFact) -> bool:
    is_use = placed.kind in CALL_KINDS or placed.kind == "subscribes_topic"
    return is_use and placed.fact.endpoint is None and not placed.test


class CallPlan(NamedTuple):
    """When all of a large repository is evaluated, rather than the files near a call.

    By default, that happens once a call may lead into the repository.
    """

    whole_program: bool = False  # always evaluate all of it
    # Where a component's call could break a rule. If this is given, other calls are left unlinked.
    forbidden_targets: Callable[[Outline, str | None], Set[str]] | None = None


class ForeignReading(NamedTuple):
    """What has come up so far in the files of other repositories."""

    has_begun: bool = False
    gaps: Sequence[Gap] = ()
    unresolved_calls: Sequence[PlacedFact] = ()


class Links(Protocol):
    """Joins calls and imports to whoever answers them, and says what it could not follow."""

    offline: str | None  # why the other repositories are out of reach, if they are
    is_partial: bool  # some calls come from a part of the repository, without its routes
    has_central_spec: bool  # the spec lies in another repository

    @property
    def hides_repositories(self) -> bool:
        """Whether the caller's token keeps some registered repositories from this check."""

    @property
    def services(self) -> "ServiceMap": ...

    def shares_spec_with(self, repo_id: str) -> bool:
        """Whether the same spec judges another repository, which a look-up has found."""

    @property
    def outline(self) -> Outline:
        """The repository's outline, with the components that live in other repositories."""

    def calls(self, paths: Sequence[str]) -> Mapping[str, FileRecord]:
        """Returns the calls of each file, and the links that they give."""

    def libraries(self, paths: Sequence[str]) -> Mapping[str, Sequence[PlacedFact]]:
        """Returns the links from imports to the other repositories that publish the packages."""

    def leaving(self, entity: str) -> list[PlacedFact]:
        """Returns the flows that start at an entity of another repository."""

    def arriving(self, names: Set[str]) -> list[PlacedFact]:
        """Returns at least the flows from other repositories that end at these entities."""

    def repository_of(self, entity: str) -> str | None:
        """Returns the id of a foreign entity's repository, if that is indexed and visible."""

    def look_up(self, ref: EntityRef) -> bool:
        """Enters a name from a request in the outline, and says if another repository has it."""

    def unresolved_calls(self) -> list[PlacedFact]:
        """Lists this repository's calls with an unknown target, in the files searched so far."""

    def unlinked_calls(self) -> list[PlacedFact]:
        """Lists the calls that gave no flow, except those aimed at a stranger's host."""

    def unanswered_elsewhere(self, calls: Sequence[PlacedFact]) -> list[Gap]:
        """A gap for each of these calls that names a service of another repository, and for each
        call in the repositories that were followed that names a service and fits nothing."""

    def is_aimed_at(self, call: PlacedFact, component: str) -> bool:
        """Whether the call's host or setting names a component, or the service that it is in."""

    def deployment_gaps(self, paths: Set[str]) -> dict[PlacedFact, list[Gap]]:
        """Gives, for the calls of these files, the unread files that could send them elsewhere."""

    def subscription_gaps(self, subscription: PlacedFact, component: str | None) -> list[Gap]:
        """Lists the unread files that could give a component's subscription another topic."""

    def access_gaps(self) -> Mapping[tuple[str | None, str], Iterable[Gap]]:
        """Gives, for a component and a node that its settings rule out, what could change those."""

    def foreign_reading(self) -> ForeignReading: ...

    def foreign_endpoints(self, component: str) -> list[FileRecord]:
        """Returns the endpoints of a component that lives in another repository."""

    def why_incomplete(self, component: str) -> str | None:
        """Says why the flows of a component in another repository may be missing."""

    def stale_repositories(self) -> Mapping[str, str]:
        """Says why a repository whose snapshot was used may be out of date, by its id."""

    def warnings(self) -> list[Notice]:
        """Warns of repositories that are stale or hidden. Raises if a snapshot was replaced."""


def unresolved_notices(calls: Sequence[PlacedFact]) -> list[Notice]:
    message = f"No flow came of {counted(len(calls), 'call')} with an unknown target"
    return [Notice("unresolved_calls", message, call.file, call.fact.line) for call in calls[:1]]


_NOTHING_FITS = "where no endpoint that was found fits it"


def unanswered_gap(file: str, line: int, named: str) -> Gap:
    """A call that names some code goes there, even if its server is of no known library."""
    return Gap("unsupported_server", file, line, f"This call names '{named}', {_NOTHING_FITS}")


def is_unanswered(gap: Gap) -> bool:
    """Such a gap lies at the call, and what it hides lies in the code that is called."""
    return gap.message.endswith(_NOTHING_FITS)
