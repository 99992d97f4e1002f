"""trace_impact."""

from typing import Self

from pydantic import Field, model_validator

from archproof.engine.checking import diff_base, members_of
from archproof.engine.context import RequestContext
from archproof.engine.differences import differences
from archproof.engine.exemptions import staleness_warnings
from archproof.engine.links.consumer_tests import ConsumerTests
from archproof.engine.links.linker import Linker
from archproof.engine.links.losses import Losses
from archproof.engine.links.organisation import indexed_organisation, organisation_for
from archproof.engine.links.stored_map import current_map
from archproof.engine.repositories import current_repository
from archproof.engine.revisions import Revision
from archproof.engine.specs import ownership_in, spec_for_facts
from archproof.links import subjects
from archproof.links.consumers import Consumers
from archproof.links.impact import Party, Use, affected_by
from archproof.links.organisation import Organisation
from archproof.links.stored_map.view import MapView
from archproof.links.values import Link
from archproof.model.errors import ArchproofError, unknown_name
from archproof.model.refs import parse_component
from archproof.model.violations import Notice
from archproof.operations.registry import operation
from archproof.operations.wire.base import Input
from archproof.operations.wire.impact import (
    Affected,
    Consumer,
    Dependency,
    Endpoint,
    ImpactResponse,
    summary_of,
)
from archproof.operations.wire.links import Place, Unseen, place_fields, snapshots_of
from archproof.operations.wire.service_impact import service_impact_response
from archproof.operations.wire.targets import Name, OverlayRequest
from archproof.operations.wire.verdicts import warnings_of

_NODE_KINDS = ("service", "datastore", "table", "topic")
_SUBJECTS = ("endpoint", "contract_id", "component_id", "diff", *_NODE_KINDS)


class Diff(Input):
    base: Name = Field("HEAD", description="A git ref. The merge base with it is used.")


class ImpactRequest(OverlayRequest):
    spans_repositories = True

    endpoint: Name | None = Field(
        None,
        description="Such as `GET /users/{id}`, `/users/{id}` for every method, `rpc Cart.Get`,"
        " `query user` or `topic order.paid`.",
    )
    contract_id: Name | None = None
    component_id: Name | None = Field(None, description="Or `<repo_id>/<Component>`.")
    diff: Diff | None = Field(None, description="`{}` for the uncommitted changes.")
    service: Name | None = Field(
        None, description="Its name or id on the map, as with the next three."
    )
    datastore: Name | None = None
    table: Name | None = None
    topic: Name | None = None
    depth: int = Field(100, ge=1, le=100, description="1 for the direct dependants alone.")
    limit: int = Field(100, ge=1, le=10_000, description="The most lines in each list of lines.")

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if sum(getattr(self, subject) is not None for subject in _SUBJECTS) != 1:
            raise ValueError(f"give one of `{'`, `'.join(_SUBJECTS[:-1])}` and `{_SUBJECTS[-1]}`")
        return self


@operation()
def trace_impact(request: ImpactRequest, context: RequestContext) -> ImpactResponse:
    """Show who is affected by a diff, or if an endpoint, contract, component, service, datastore,
    table or topic changes: the lines that use it in every indexed repository, and then whatever
    depends on those. Ask before you remove or reshape one. `unseen` counts what could hide more."""
    revision = _revision(request, context)
    organisation = (
        organisation_for(context, revision, spec_for_facts(revision))
        if revision
        else indexed_organisation(context)
    )
    view = current_map(context, organisation)
    notices: list[Notice] = [*(staleness_warnings(revision) if revision else ()), *view.warnings()]
    for kind in _NODE_KINDS:
        if name := getattr(request, kind):
            return service_impact_response(view, kind, name, request.depth, request.limit, notices)
    start = _start(request, context, view, revision)
    links = [link for subject in start.subjects for link in subject.links]
    affected = affected_by(view, links, start.parties, request.depth)
    broken = {link for subject in start.subjects if subject.change for link in subject.links}
    unseen, most = Unseen.of(organisation), request.limit
    consumers, tests = Consumers(organisation), ConsumerTests(context, organisation, revision)

    def harm(link: Link | None) -> dict[str, object]:
        if link is None or link not in broken:
            return {}
        site = link.consumer
        covering = tests.of(site.repo_id, site.placed.file, site.fact.line)
        rows = None if covering is None else [test._asdict() for test in covering[:most]]
        return {**consumers.fields(site), "tests": rows}

    def dependency(use: Use) -> Dependency:
        return Dependency.model_validate(
            place_fields(organisation, use.site, use.link)
            | harm(use.link)
            | {
                "kind": use.link.kind if use.link else "import",
                "on": "/".join(filter(None, use.on)),
                "endpoint": use.site.fact.endpoint,
            }
        )

    def endpoint(subject: subjects.Subject) -> Endpoint:
        uses = sorted(subject.links, key=lambda link: link.consumer.order)
        places = [place_fields(organisation, k.consumer, k) | harm(k) for k in uses[:most]]
        provider = subject.provider and place_fields(organisation, subject.provider)
        return Endpoint(
            endpoint=subject.address.name,
            kind=subject.address.kind,
            change=subject.change,
            provider=Place.model_validate(provider) if provider else None,
            consumers=list(map(Consumer.model_validate, places)),
            consumer_count=len(uses),
        )

    rows = [
        Affected(
            repo_id=dependant.party[0],
            component_id=dependant.party[1],
            distance=dependant.distance,
            confidence=dependant.confidence,
            breaks=any(use.link in broken for use in dependant.uses),
            via=list(
                map(
                    dependency,
                    sorted(dependant.uses, key=lambda u: u.link not in broken)[:most],
                )
            ),
            via_count=len(dependant.uses),
        )
        for dependant in affected
    ]
    lines = sorted({link.consumer.where for link in broken})
    return ImpactResponse(
        summary=summary_of(rows, "component", unseen, lines),
        endpoints=list(map(endpoint, start.subjects)),
        affected=rows,
        unseen=unseen,
        warnings=warnings_of([*notices, *start.warnings, *organisation.warnings()]),
        snapshots=snapshots_of(organisation),
    )


def _revision(request: ImpactRequest, context: RequestContext) -> Revision | None:
    """Returns None if the request names no repository, and needs none."""
    is_foreign = not request.component_id or parse_component(request.component_id).repo_id
    if not (request.repo or request.repo_id or request.overlay or request.diff) and is_foreign:
        here = current_repository(context)
        if (
            not here
            or not (here.has_spec() or here.entry)
            or not context.caller.may_see(here.repo_id)
        ):
            return None
    return request.revision(context)


def _start(
    request: ImpactRequest,
    context: RequestContext,
    view: MapView,
    revision: Revision | None,
) -> subjects.Start:
    organisation = view.organisation
    if request.contract_id:
        return subjects.at_contract(view, request.contract_id)
    if request.endpoint:
        breakage = revision and _losses(context, organisation, revision, None).endpoints
        # A request about a consumer's repository means the endpoint wherever it is served.
        named = organisation.here.repo_id if request.repo or request.repo_id else None
        return subjects.at_endpoint(view, request.endpoint, breakage, named)
    if request.component_id:
        return subjects.at_parties(
            view, _parties(request.component_id, context, organisation, revision)
        )
    assert revision is not None
    assert request.diff is not None
    if revision.commit and not revision.overlaid and "base" not in request.diff.model_fields_set:
        raise ArchproofError("invalid_request", "the diff of a commit needs a `base`")
    is_uncommitted = request.diff.base == "HEAD" and revision.commit
    base = diff_base(
        revision, revision.commit if is_uncommitted and revision.commit else request.diff.base
    )
    spec, changed = spec_for_facts(revision), differences(base, revision)
    owners = {name for path in changed for name in ownership_in(revision, spec).owners(path)}
    losses = _losses(context, organisation, revision, base)
    return subjects.at_diff(losses.endpoints, losses.of_code, owners)


def _losses(
    context: RequestContext, organisation: Organisation, revision: Revision, base: Revision | None
) -> Losses:
    spec = spec_for_facts(revision)
    return Losses(context, organisation, revision, spec, base, with_inner_uses=True)


def _parties(
    name: str, context: RequestContext, organisation: Organisation, revision: Revision | None
) -> set[Party]:
    named = parse_component(name)
    repo_id, component = named.repo_id or "", named.name
    if repo_id or revision is None:
        if (member := organisation.named([repo_id])) is None:
            raise ArchproofError(
                "unknown_repository", f"'{repo_id}' is not indexed, or not visible"
            )
        known = member.graph.outline.components
        if not (
            members := {
                component_id
                for component_id, family in known.items()
                if component in (component_id, family)
            }
        ):
            raise unknown_name("unknown_component", "component", component, known)
        return {(member.repo_id, component_id) for component_id in members}
    linker = Linker(context, revision, spec_for_facts(revision))
    linker.organisation = organisation  # so that the caller finds the repositories met here
    parties: set[Party] = set()
    for component_id in members_of(spec_for_facts(revision), linker.outline, name):
        if component_id not in linker.outline.external_components:
            parties.add((organisation.here.repo_id, component_id))
        elif home := linker.flows.home_of(component_id):
            owners = (
                home.graph.outline.owners[path] for path in linker.flows.files_of(component_id)
            )
            parties.update((home.repo_id, owner) for own in owners for owner in own or (None,))
        else:
            message = f"'{component_id}' lives in a repository that is not indexed, or not visible"
            raise ArchproofError("unknown_repository", message)
    return parties
