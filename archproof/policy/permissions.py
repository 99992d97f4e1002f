"""What a spec lets one entity depend on."""

from collections.abc import Iterator

from archproof.model.refs import PackageRef
from archproof.policy.network import NOTHING, Network, Successors
from archproof.policy.reader import View
from archproof.policy.rules.flows import bans
from archproof.policy.rules.packages import is_denied
from archproof.policy.rules.paths import path_ban
from archproof.spec.entities import Entities
from archproof.spec.rules import (
    DenyCycle,
    DenyImportChain,
    DenyPackage,
    Rule,
)


class Permissions:
    """What the rules say by themselves, whatever the code does today."""

    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._bans = [(rule, *ban) for rule in entities.spec.rules for ban in self._of(rule)]
        self._denied: dict[tuple[str, bool], frozenset[str]] = {}

    def forbidding(self, source: str) -> Iterator[tuple[Rule, frozenset[str]]]:
        """Yields each rule that a flow from `source` could break, with its forbidden targets."""
        for rule, sources, targets in self._bans:
            if source in sources and targets - {source}:
                yield rule, targets - {source}

    def between(self, source: str, target: str) -> frozenset[str]:
        """Returns the other components that `source` may use, and that may use `target`."""
        usable = self._entities.components - self._denied_to(source, outward=True)
        return usable - self._denied_to(target, outward=False) - {source, target}

    def allows(self, source: str, target: str) -> bool:
        return target not in self._denied_to(source, outward=True)

    def network(self) -> Network:
        """Returns every flow that no rule forbids by itself."""
        entities = self._entities
        everything = {*entities.components, *entities.spec.nodes, *entities.spec.resources}

        def links(name: str) -> Successors:
            usable = everything - self._denied_to(name, outward=True) - {name}
            return dict.fromkeys(usable if name in entities.components else (), ())

        return Network("Flow", lambda names: {name: links(name) for name in names})

    def barred_from(self, imported: PackageRef) -> frozenset[str]:
        """Returns the components that may not import this package."""
        bodies = (rule.body for rule in self._entities.spec.rules)
        return self._entities.select(
            *(
                b.source
                for b in bodies
                if isinstance(b, DenyPackage) and is_denied(b.package, imported)
            )
        )

    def _denied_to(self, name: str, outward: bool) -> frozenset[str]:
        if (name, outward) not in self._denied:
            pairs = ((a, b) if outward else (b, a) for _, a, b in self._bans)
            others = frozenset[str]().union(*(far for near, far in pairs if name in near))
            self._denied[name, outward] = others - {name}
        return self._denied[name, outward]

    def _of(self, rule: Rule) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
        yield from bans(rule, self._entities)
        # A single flow is a path too, and passes through no gateway.
        if ban := path_ban(rule, self._entities):
            yield ban.sources, ban.targets
        if isinstance(rule.body, DenyImportChain):
            yield self._entities.select(rule.body.source), self._entities.select(rule.body.target)


def closed_by_paths(rule: Rule, node: str, view: View) -> set[str]:
    """Lists the entities to which a new dependency would complete a forbidden path or cycle.

    `node` is a component, or the path of a file that is in none.
    """
    body, entities, network = rule.body, view.entities, view.flows()
    components = entities.components
    if isinstance(body, DenyCycle) and entities.are_subject_to(rule):
        members = entities.select(*body.among) if body.among else components
        # A cycle needs two components, so a file stands for those that lead straight to it.
        if node in components:
            lasts = members & {node}
        else:
            lasts = frozenset(m for m in members if node in network.explore([m], components))
        blocked = components - members
        return {
            name
            for name in (members - {node} if lasts else NOTHING)
            if not (lasts - {name}).isdisjoint(network.explore([name], blocked))
        }
    if not (ban := path_ban(rule, entities)):
        return set()
    sources, targets, blocked = ban
    if node not in sources and (node in blocked or node not in network.explore(sources, blocked)):
        return set()
    others = components - blocked - {node}
    leading = {name for name in others if not targets.isdisjoint(network.explore([name], blocked))}
    return (leading | targets) - {node}


def closed_by_chains(rule: Rule, path: str, view: View) -> frozenset[str]:
    """Lists the components that a file must not import, since a forbidden chain leads to it."""
    if not isinstance(body := rule.body, DenyImportChain):
        return NOTHING
    entities, network = view.entities, view.file_imports()
    sources = entities.select(body.source)
    leading = [name for name in sources if path in network.explore(entities.outline.files[name])]
    return NOTHING.union(*(entities.select(body.target) - {name} for name in leading))
