"""Which repositories form one system. Only an exact name links a repository to one outside it."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple, Protocol

from archproof.links.values import Profile
from archproof.model.remotes import aliases_of, answers_to, fits_pattern


class Distance(IntEnum):
    """How far a provider is from its caller. Among equal matches, the nearest wins."""

    SAME_REPOSITORY = 0
    DECLARED = 1  # by the spec that judges the caller
    DEPLOYED_TOGETHER = 2
    SAME_OWNER = 3
    DECLARES_CALLER = 4
    OTHER_SYSTEM = 5  # of the same owner, so that an exact name still leads there
    OUTSIDE = 6


class Membership(NamedTuple):
    """What places one repository in a system."""

    repo_id: str
    names: frozenset[str]  # its id and its origin, case-folded
    spec_repo: str  # the repository that holds its spec, which is itself unless that is central
    declared: frozenset[str]  # the paths in that spec's `repo` declarations, case-folded

    @property
    def owners(self) -> set[str]:
        """Folders with no origin and a bare id count as one owner's."""
        return {name.partition("/")[0] for name in self.names if "/" in name} or {""}

    def joins(self, other: "Membership") -> bool:
        """Whether the spec that judges this repository also covers the other one."""
        if self.spec_repo == other.spec_repo or not self.declared.isdisjoint(other.names):
            return True
        if any(fits_pattern(name, path) for path in self.declared for name in other.names):
            return True
        ends = tuple(name.rpartition("/")[2] for name in other.names)
        alike = (path for path in self.declared if path.endswith(ends))
        return any(answers_to(other.names, aliases_of(path)) for path in alike)


class Repositories(Protocol):
    """What linking needs to know of the repositories around a call."""

    @property
    def checked(self) -> str | None:
        """The id of the repository under check, if there is one."""

    def profile(self, repo_id: str) -> Profile: ...

    def distance(self, caller: str, provider: str) -> Distance: ...

    def with_service(self, loose_name: str) -> Iterable[str]:
        """The ids of the repositories that have a service with this name."""

    def with_key(self, key: str) -> Iterable[str]:
        """The ids of the repositories that have this index key."""

    def with_contract(self, contract: str) -> Iterable[str]:
        """The ids of the repositories whose spec gives a component a role in this contract."""


def folded(names: Iterable[str]) -> frozenset[str]:
    return frozenset(name.casefold() for name in names)


def distance(caller: Membership, provider: Membership, checked: Membership | None) -> Distance:
    """`checked` is the repository under check, whose spec joins all that it declares."""
    if caller.repo_id == provider.repo_id:
        return Distance.SAME_REPOSITORY
    if caller.joins(provider) or (checked and checked.joins(caller) and checked.joins(provider)):
        return Distance.DECLARED
    # One owner has two systems only if both say what they hold. Otherwise a first `repo`
    # declaration would cut a repository off from all its other providers and consumers.
    if not (caller.declared and provider.declared) and caller.owners & provider.owners:
        return Distance.SAME_OWNER
    return Distance.DECLARES_CALLER if provider.joins(caller) else Distance.OUTSIDE
