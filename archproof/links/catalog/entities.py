"""The entities of all catalog files, and the nodes of the map that each describes."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from archproof.links.directory import Directory
from archproof.links.hosts import exact_name, is_generic, loose_name
from archproof.links.system_map.values import Node, SystemMap
from archproof.links.values import Evidence
from archproof.model.deployment import CatalogEntry, CatalogReference

_STORE_SUFFIX = re.compile(r"(?<=.)(?:db|database|store|cache|queue|topic|broker|cluster)$")


class Entity(NamedTuple):
    repo_id: str
    entry: CatalogEntry

    @property
    def label(self) -> str:
        return f"{self.entry.kind}:{self.entry.name}"

    @property
    def place(self) -> Evidence:
        return Evidence(self.repo_id, self.entry.file, self.entry.line, f"Declares {self.label}")


class Target(NamedTuple):
    """What a reference names, in lower case, since Backstage ignores case there."""

    kind: str | None
    namespace: str
    name: str

    @classmethod
    def of(cls, reference: CatalogReference, entity: Entity) -> "Target":
        kind, _, path = reference.target.strip().lower().rpartition(":")
        namespace, _, name = path.rpartition("/")
        default_kind = "api" if reference.relation.endswith("Apis") else None
        return cls(kind or default_kind, namespace or entity.entry.namespace.lower(), name)


class Declaration(NamedTuple):
    """An entity's reference to another."""

    entity: Entity
    target: Target
    reference: CatalogReference
    repo_id: str  # of the line, which for `dependencyOf` is in the target's entry

    @property
    def place(self) -> Evidence:
        relation, target, file, line = self.reference
        return Evidence(self.repo_id, file, line, f"{relation}: {target}")


class Catalog:
    def __init__(self, mapped: SystemMap, directory: Directory) -> None:
        self.entities = [
            Entity(repo_id, entry)
            for repo_id in mapped.repo_ids
            for entry in directory.deployment(repo_id).catalog
        ]
        self._nodes = {node.id: node for node in mapped.nodes}
        self._by_name: dict[tuple[str, str], list[Entity]] = defaultdict(list)
        for entity in self.entities:
            self._by_name[entity.entry.namespace.lower(), entity.entry.name.lower()].append(entity)
        self.declarations = list(self._declarations())
        self._providers: dict[Target, list[Entity]] = defaultdict(list)
        for declaration in self.declarations:
            if declaration.reference.relation == "providesApis":
                self._providers[declaration.target].append(declaration.entity)
        self._described: dict[Entity, list[Node]] = defaultdict(list)
        self._entities_of: dict[str, list[Entity]] = defaultdict(list)
        self._join_components(mapped, directory)

    def named(self, target: Target) -> list[Entity]:
        namesakes = self._by_name.get((target.namespace, target.name), ())
        return [entity for entity in namesakes if target.kind in (None, entity.entry.kind)]

    def providers(self, api: Target) -> Sequence[Entity]:
        return self._providers.get(api, ())

    def nodes_of(self, component: Entity) -> Sequence[Node]:
        """One entry may describe several services that are built from one source."""
        return self._described.get(component, ())

    def entities_of(self, node: Node) -> Sequence[Entity]:
        return self._entities_of.get(node.id, ())

    def means(self, target: Target, node: Node) -> bool:
        """Whether a reference stands for this node, by its entity or else by its name."""
        entities = self.named(target)
        described = [
            other
            for entity in (*entities, *self.providers(target))
            for other in self.nodes_of(entity)
        ]
        if described:
            return any(other.id == node.id for other in described)
        if self.entities_of(node) and node.kind == "service":
            return False
        titles = filter(None, (entity.entry.title for entity in entities))
        return not _spellings(node).isdisjoint(map(plain_name, (target.name, *titles)))

    def _declarations(self) -> Iterator[Declaration]:
        for entity in self.entities:
            for reference in entity.entry.references:
                target, (repo_id, entry) = Target.of(reference, entity), entity
                if reference.relation != "dependencyOf":
                    yield Declaration(entity, target, reference, repo_id)
                    continue
                itself = Target(entry.kind, entry.namespace.lower(), entry.name.lower())
                for dependant in self.named(target):
                    yield Declaration(dependant, itself, reference, repo_id)

    def _join_components(self, mapped: SystemMap, directory: Directory) -> None:
        """By the annotation, then as the map does for owners, and last by a name that is unique."""
        for entity in self.entities:
            if node := self._nodes.get(entity.entry.node_id or ""):
                self._join(entity, node)
        annotated = set(self._described)
        for repo_id in mapped.repo_ids:
            for service in directory.services_in(repo_id):
                details = directory.details(service)
                if details.entry and details.entry_repo_id and service.id in self._nodes:
                    entity = Entity(details.entry_repo_id, details.entry)
                    if entity not in annotated:
                        self._join(entity, self._nodes[service.id])
        for spell in (exact_name, loose_name):
            self._join_by_name(spell)

    def _join_by_name(self, spell: Callable[[str], str]) -> None:
        without_entry = defaultdict(list)
        for node in self._nodes.values():
            if node.kind in ("service", "library") and not self.entities_of(node):
                without_entry[spell(node.name)].append(node)
        for entity in self.entities:
            if entity.entry.kind == "component" and not self.nodes_of(entity):
                names = filter(None, [entity.entry.name, entity.entry.title])
                fitting = {node for name in names for node in without_entry[spell(name)]}
                if len(fitting) == 1:
                    self._join(entity, fitting.pop())

    def _join(self, entity: Entity, node: Node) -> None:
        self._described[entity].append(node)
        self._entities_of[node.id].append(entity)


def plain_name(name: str) -> str:
    """`orders-db`, `Orders` and `orders-api` are all `orders`."""
    return _STORE_SUFFIX.sub("", loose_name(name)) or name


def _spellings(node: Node) -> set[str]:
    """A store may be named after its host, database or product, and a host after one label."""
    names = [node.name]
    if node.kind == "external":
        names += (label for label in node.name.split(".")[:-1] if not is_generic(label))
    elif node.kind in ("datastore", "broker"):
        host, _, database = node.name.partition("/")
        parts = list(filter(None, [host.partition(".")[0], database, node.technology]))
        names += (*parts, *(first + second for first in parts for second in parts))
    return set(map(plain_name, names))
