"""The answer of trace_impact about a service, datastore, table or topic."""

from collections.abc import Iterator, Sequence

from archproof.links.service_impact import AffectedService, services_affected_by
from archproof.links.stored_map.view import MapView
from archproof.links.system_map.values import Edge
from archproof.model.errors import ArchproofError
from archproof.model.violations import Notice
from archproof.operations.wire.impact import Affected, Dependency, ImpactResponse, summary_of
from archproof.operations.wire.links import Unseen, snapshots_of
from archproof.operations.wire.verdicts import warnings_of

_IDS_NAMED = 10


def service_impact_response(
    view: MapView, kind: str, name: str, depth: int, limit: int, notices: Sequence[Notice]
) -> ImpactResponse:
    organisation, changed = view.organisation, view.named(kind, name)
    if not changed:
        message = f"the map has no {kind} '{name}'. system_map shows what it has"
        raise ArchproofError("not_found", message)
    if len(changed) > 1:
        named = ", ".join(node.id for node in changed[:_IDS_NAMED])
        message = f"'{name}' names {len(changed)} nodes, and all count. An id chooses one: {named}"
        notices = [*notices, Notice("ambiguous_name", message)]
    services = services_affected_by(view, changed, depth)
    nodes = (*changed, *(service.node for service in services))
    view.meet({node.repo_id for node in nodes if node.repo_id})
    affected, unseen = [_affected(service, limit) for service in services], Unseen.of(organisation)
    return ImpactResponse(
        summary=summary_of(affected, "service", unseen),
        endpoints=[],
        affected=affected,
        unseen=unseen,
        warnings=warnings_of([*notices, *organisation.warnings()]),
        snapshots=snapshots_of(organisation),
    )


def _affected(service: AffectedService, limit: int) -> Affected:
    via = [dependency for edge in service.edges for dependency in _dependencies(edge)]
    return Affected(
        repo_id=service.node.repo_id or "",
        component_id=None,
        service=service.node.name if service.node.kind == "service" else None,
        distance=service.distance,
        confidence=service.confidence,
        breaks=False,
        via=via[:limit],
        via_count=len(via),
    )


def _dependencies(edge: Edge) -> Iterator[Dependency]:
    """The edge's lines in the dependant's repository, or else those that configure it."""
    own = [line for line in edge.evidence if line.repo_id == edge.source.repo_id]
    for line in own or edge.evidence:
        yield Dependency(
            repo_id=line.repo_id,
            component_id=None,
            file=line.file,
            line=line.line,
            evidence=line.text,
            confidence=edge.confidence,
            kind="message" if edge.kind in ("listens", "consumes") else edge.kind,
            on=edge.target.id,
        )
