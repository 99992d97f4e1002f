"""What a snapshot offers to other repositories: its spec's contracts, and its endpoint facts."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from archproof.graph.ownership import lives_here
from archproof.model.errors import Span
from archproof.model.facts import Fact
from archproof.model.remotes import remote_path
from archproof.spec.declarations import Endpoint, Spec

_LONGEST_KEY = 1000  # an index entry is limited
_NOWHERE = Span("", 0, 0, 0, 0)
_FAMILIES = {"grpc": "rpc", "queue_publish": "topic", "queue_subscribe": "topic"}


class Party(NamedTuple):
    """A component that implements or consumes a contract."""

    component: str
    implements: bool
    # The `repo` declaration that it names, unless it lives in the declaring repository.
    repo_name: str | None = None
    repo_path: str | None = None  # its URL, as `owner/name`


class Declaration(NamedTuple):
    """A contract, as one repository's spec has it."""

    repo_id: str
    name: str
    file: str
    line: int
    endpoints: tuple[str, ...]  # each one's `Endpoint.identity`, sorted
    keys: tuple[str, ...]  # their endpoint keys, sorted
    parties: tuple[Party, ...]  # sorted


def endpoint_key(kind: str, name: str) -> str:
    """Equal for endpoints that may be the same: "http /users/{}", "rpc cart.get", "topic paid".

    `kind` and `name` are those of a spec's `Endpoint`. A route's key has no method, since `ANY`
    matches them all.
    """
    if kind == "http":
        name = Endpoint(kind, name, _NOWHERE).identity.partition(" ")[2]
    return f"{_FAMILIES.get(kind, kind)} {name.lower()}"[:_LONGEST_KEY]


def key_of(fact: Fact) -> str | None:
    """None for a fact with no endpoint, or an unknown one."""
    if fact.endpoint is None:
        return None
    kind = "http" if fact.route else "rpc" if fact.rpc else "graphql" if fact.graphql else "topic"
    return endpoint_key(kind, fact.endpoint)


def declarations_in(
    spec: Spec, repo_id: str, repo_names: Set[str], is_central: bool = False
) -> Iterator[Declaration]:
    """Of a spec that `is_central`, only this repository's part: the spec's home has the rest."""
    parties: dict[str, set[Party]] = {name: set() for name in spec.contracts}
    for each in spec.components.values():
        far = None if lives_here(spec, each, repo_names) else spec.repos[each.repo or ""]
        for implements, names in ((True, each.implements), (False, each.consumes)):
            for name in () if far and is_central else names:
                place = (far.name, remote_path(far.url)) if far else ()
                parties[name].add(Party(each.name, implements, *place))
    for name, contract in spec.contracts.items():
        if parties[name] or not is_central:
            yield Declaration(
                repo_id,
                name,
                contract.span.file,
                contract.span.line,
                tuple(sorted({each.identity for each in contract.endpoints})),
                tuple(sorted({endpoint_key(each.kind, each.name) for each in contract.endpoints})),
                tuple(sorted(parties[name])),
            )
