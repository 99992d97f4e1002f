"""Where a catalog's entries, dependencies and APIs differ from the map."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from archproof.deployment.products import product_named_in
from archproof.links.catalog.doubts import Doubts
from archproof.links.catalog.entities import Catalog, Declaration, Entity, plain_name
from archproof.links.catalog.uses import Uses, service_at
from archproof.links.directory import Service
from archproof.links.organisation import Organisation
from archproof.links.system_map.code import SystemCode
from archproof.links.system_map.values import Edge, MapGap, Node, SystemMap
from archproof.links.values import PROVIDING, USING, Evidence
from archproof.model.facts import CALL_KINDS, CONNECTION_KINDS, FactKind

DifferenceKind = Literal["not_found", "not_declared", "no_entry", "no_service"]
# Components of these types are deployed. A library or a documentation site need not be.
_DEPLOYED_TYPES = ("service", "website")
# A catalog also lists resources that no map shows, such as buckets and clusters.
_MAPPED_RESOURCE = re.compile(r"(?i)(?:\b|_)(?:db|database|datastore|cache|broker|queue|topic)s?\b")
_PROVIDED_BY_TYPE: Mapping[str, frozenset[FactKind]] = {
    "openapi": frozenset({"serves_route"}),
    "grpc": frozenset({"serves_rpc"}),
    "graphql": frozenset({"serves_graphql"}),
    "asyncapi": frozenset({"publishes_topic", "subscribes_topic"}),
}


class Difference(NamedTuple):
    kind: DifferenceKind
    subject: str  # the entity, or the service that has none
    message: str
    place: Evidence  # in the catalog for what it declares, and in the code for what it lacks
    entry: Evidence | None = None  # the entry that lacks it
    doubt: str | None = None  # why it could not be told


class CatalogComparison(NamedTuple):
    differences: list[Difference]
    entities: int
    unread: list[MapGap]


def catalog_comparison(mapped: SystemMap, organisation: Organisation) -> CatalogComparison:
    code = SystemCode(organisation)
    catalog, doubts = Catalog(mapped, code.directory), Doubts(mapped, code)
    differences = set(_Comparer(mapped, catalog, doubts, code).differences())
    ordered = sorted(differences, key=lambda difference: (difference.place, difference.message))
    return CatalogComparison(ordered, len(catalog.entities), doubts.unread_catalogs)


class _Comparer:
    def __init__(
        self, mapped: SystemMap, catalog: Catalog, doubts: Doubts, code: SystemCode
    ) -> None:
        self._mapped, self._catalog, self._doubts, self._code = mapped, catalog, doubts, code
        self._uses = Uses(mapped, code)
        self._explained: set[Edge] = set()
        self._unmatched: dict[Entity, list[Declaration]] = defaultdict(list)

    def differences(self) -> Iterator[Difference]:
        for declaration in self._catalog.declarations:
            if declaration.entity.entry.kind != "component":
                continue
            services = [
                n for n in self._catalog.nodes_of(declaration.entity) if n.kind == "service"
            ]
            if services and declaration.reference.relation == "providesApis":
                yield from self._unless_provided(declaration, services)
            elif services and not self._is_found(declaration, services):
                self._unmatched[declaration.entity].append(declaration)
        for declarations in self._unmatched.values():
            yield from map(self._not_found, declarations)
        for edge in self._mapped.edges:
            yield from self._unless_declared(edge)
        yield from self._undeclared_apis()
        yield from self._without_counterpart()

    # Declared and not found

    def _is_found(self, declaration: Declaration, services: Sequence[Node]) -> bool:
        """Marks the edges that bear the declaration out. A probable one is enough for that."""
        target, means = declaration.target, self._catalog.means
        uses = [use for service in services for use in self._uses.of(service)]
        edges = [
            edge
            for edge, other in uses
            if (means(target, other) and (target.kind != "api" or edge.kind != "library"))
            or (edge.kind == "message" and self._names_topic(declaration, edge))
        ]
        if not edges:
            onward = (use for service in services for use in self._uses.behind_gateways(service))
            edges = [edge for edge, other in onward if means(target, other)]
        if edges and edges[0].kind == "message" and target.kind == "resource":
            edges += (edge for edge, _ in uses if edge.kind == "broker")  # A topic implies it.
        self._explained.update(edges)
        return bool(edges)

    def _names_topic(self, declaration: Declaration, message: Edge) -> bool:
        target = declaration.target
        is_topic = plain_name(target.name) in map(plain_name, message.uses)
        return is_topic and target.kind != "component" and not self._catalog.providers(target)

    def _not_found(self, declaration: Declaration) -> Difference:
        name, (relation, written, _, _) = declaration.entity.entry.name, declaration.reference
        verb = "consumes" if relation == "consumesApis" else "depends on"
        if relation == "dependencyOf":
            written = f"{declaration.target.kind}:{declaration.target.name}"
        message = f"{name} {verb} {written} in the catalog, but not in the code"
        doubt = next(filter(None, self._reasons_to_miss(declaration)), None)
        return Difference(
            "not_found", declaration.entity.label, message, declaration.place, doubt=doubt
        )

    def _reasons_to_miss(self, declaration: Declaration) -> Iterator[str | None]:
        catalog, target = self._catalog, declaration.target
        entities = catalog.providers(target) if target.kind == "api" else catalog.named(target)
        others = [node for entity in entities for node in catalog.nodes_of(entity)]
        services = catalog.nodes_of(declaration.entity)
        is_resource = "resource" in (target.kind, *(entity.entry.kind for entity in entities))
        types = " ".join([target.name, *(entity.entry.type or "" for entity in entities)])
        is_store = is_resource and bool(_MAPPED_RESOURCE.search(types) or product_named_in(types))
        if not (others or is_store or any(catalog.means(target, n) for n in self._mapped.nodes)):
            yield f"nothing on the map is known to be {target.name}"
        for service in services:
            for edge, other in self._uses.of(service):
                if not others and self._may_be_same(declaration, edge):
                    yield f"it may be {other.name}, which the code uses"
                if edge.kind == "broker":
                    yield from (
                        self._doubts.about_code(node, ["publishes_topic"])
                        for node in others
                        if node.kind == "service"
                    )
            kinds = CONNECTION_KINDS if is_store else USING | CALL_KINDS
            yield self._doubts.about_code(service, kinds)

    def _may_be_same(self, declaration: Declaration, edge: Edge) -> bool:
        """A catalog's name for a resource need not be the one that the deployment gives it."""
        is_open = edge not in self._explained and edge.kind in ("store", "broker", "external")
        resources = self._catalog.named(declaration.target)
        if not is_open or self._catalog.entities_of(edge.target):
            return False
        if any(map(self._catalog.nodes_of, resources)):
            return False
        return declaration.target.kind in (None, "resource") or (
            edge.kind == "external" and not self._catalog.providers(declaration.target)
        )

    def _unless_provided(
        self, declaration: Declaration, services: Sequence[Node]
    ) -> Iterator[Difference]:
        types = (api.entry.type or "" for api in self._catalog.named(declaration.target))
        kinds = _PROVIDED_BY_TYPE.get(next(types, "").lower(), PROVIDING)
        if not any(self._provides(service, kinds) for service in services):
            name, written = declaration.entity.entry.name, declaration.reference.target
            message = f"{name} provides {written} in the catalog, but has no such endpoint"
            doubts = (self._doubts.about_code(service, kinds) for service in services)
            doubt, subject = next(filter(None, doubts), None), declaration.entity.label
            yield Difference("not_found", subject, message, declaration.place, doubt=doubt)

    def _provides(self, node: Node, kinds: frozenset[FactKind]) -> bool:
        """A call shows that there is an API, but not of which type."""
        if kinds == PROVIDING and self._uses.calls_to(node):
            return True
        service = service_at(node, self._code)
        if service and "serves_route" in kinds and self._uses.is_gateway(node):
            return True
        return bool(service and self._code.sites(service, kinds))

    # Found and not declared

    def _unless_declared(self, edge: Edge) -> Iterator[Difference]:
        user, used = edge.source, edge.target
        if edge.kind == "message":
            user, used = used, user
        entities = self._catalog.entities_of(user)
        is_within_entry = not set(entities).isdisjoint(self._catalog.entities_of(used))
        if not entities or is_within_entry or edge.kind == "platform" or edge in self._explained:
            return
        entity, verb = entities[0], "gets messages from" if edge.kind == "message" else "uses"
        message = f"{entity.entry.name} {verb} {used.name} in the code, but not in the catalog"
        doubts = [
            *["the edge is only probable"] * (edge.confidence != "definite"),
            *(
                f"it may be {declaration.target.name}, which the catalog declares"
                for declaration in self._unmatched.get(entity, ())
                if self._may_be_same(declaration, edge)
            ),
        ]
        place = (*self._uses.lines_in(user, edge), *edge.evidence, entity.place)[0]
        doubt = next(iter(doubts), None)
        yield Difference("not_declared", entity.label, message, place, entity.place, doubt)

    def _undeclared_apis(self) -> Iterator[Difference]:
        """A catalog that describes no API at all is not asked for them."""
        declarations = self._catalog.declarations
        providers = {d.entity for d in declarations if d.reference.relation == "providesApis"}
        if not providers and not any(d.target.kind == "api" for d in declarations):
            return
        for node in self._mapped.nodes:
            entities = self._catalog.entities_of(node)
            calls = [
                edge
                for edge in self._uses.calls_to(node)
                if set(entities).isdisjoint(self._catalog.entities_of(edge.source))
            ]
            if (
                entities
                and calls
                and providers.isdisjoint(entities)
                and not self._uses.is_gateway(node)
            ):
                call, entity = min(calls, key=lambda e: e.confidence != "definite"), entities[0]
                message = f"{call.source.name} calls {entity.entry.name}, which declares no API"
                doubt = None if call.confidence == "definite" else "the edge is only probable"
                place = (entity.place, *self._uses.lines_in(node, call))[-1]
                yield Difference("not_declared", entity.label, message, place, entity.place, doubt)

    # Whole entries

    def _without_counterpart(self) -> Iterator[Difference]:
        for node in self._mapped.nodes:
            service = service_at(node, self._code)
            is_due = service and service.application and not node.is_platform
            if service and is_due and not self._catalog.entities_of(node):
                message = f"the service {node.name} has no entry"
                doubt = self._doubts.about_entries()
                yield Difference("no_entry", node.id, message, _place_of(service), doubt=doubt)
        for entity in self._catalog.entities:
            is_deployed = entity.entry.kind == "component" and entity.entry.type in _DEPLOYED_TYPES
            if is_deployed and not self._catalog.nodes_of(entity):
                message = f"the entry {entity.entry.name} has no service"
                doubt = self._doubts.about_service_of(entity)
                yield Difference("no_service", entity.label, message, entity.place, doubt=doubt)


def _place_of(service: Service) -> Evidence:
    """Where it is deployed, or else its manifest."""
    text = f"Declares {service.name}"
    for repo_id, workload in service.workloads:
        return Evidence(repo_id, workload.file, workload.line, text)
    assert service.application is not None
    return Evidence(service.repo_id, service.application.file or ".", 1, text)
