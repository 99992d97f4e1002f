"""What a snapshot offers to other repositories: its spec's contracts, and its endpoint facts."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from archproof.graph.ownership import lives_here
from archproof.links import keys
from archproof.links.values import Address
from archproof.model.facts import Fact
from archproof.model.remotes import remote_path
from archproof.spec.declarations import Spec

_LONGEST_KEY = 1000  # an index entry is limited


class Party(NamedTuple):
    """A component that implements or consumes a contract."""

    component: str
    implements: bool
    # The `repo` declaration that it names, unless it lives in the declaring repository.
    repo_name: str | None = None
    repo_path: str | None = None  # its URL's path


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
    """`kind` and `name` are those of a spec's `Endpoint`."""
    return keys.key_of(Address.declared(kind, name))[:_LONGEST_KEY]


def key_of(fact: Fact) -> str | None:
    """None for a fact with no endpoint, or an unknown one."""
    return keys.key_of(Address.of(fact))[:_LONGEST_KEY] if fact.endpoint else None


def declarations_in(
    spec: Spec, repo_id: str, repo_names: Set[str], is_central: bool = False
) -> Iterator[Declaration]:
    """Of a spec that `is_central`, only this repository's part: the spec's home has the rest."""
    parties: dict[str, set[Party]] = {name: set() for name in spec.contracts}
    for component in spec.components.values():
        far = None if lives_here(spec, component, repo_names) else spec.repos[component.repo or ""]
        for implements, names in ((True, component.implements), (False, component.consumes)):
            for name in () if far and is_central else names:
                place = (far.name, remote_path(far.url)) if far else ()
                parties[name].add(Party(component.name, implements, *place))
    for name, contract in spec.contracts.items():
        if parties[name] or not is_central:
            yield Declaration(
                repo_id,
                name,
                contract.span.file,
                contract.span.line,
                tuple(sorted({endpoint.identity for endpoint in contract.endpoints})),
                tuple(
                    sorted(
                        {
                            endpoint_key(endpoint.kind, endpoint.name)
                            for endpoint in contract.endpoints
                        }
                    )
                ),
                tuple(sorted(parties[name])),
            )
