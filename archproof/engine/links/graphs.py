"""A graph in which links are flows, like imports."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from archproof import settings
from archproof.engine.context import RequestContext
from archproof.engine.graphs import graph_for
from archproof.engine.inputs import RevisionInputs
from archproof.engine.revisions import Revision
from archproof.graph.live import LiveGraph
from archproof.graph.ownership import names_for
from archproof.model.facts import CALL_KINDS, DEPENDENCY_KINDS, FactKind, Gap
from archproof.model.graph import FactQuery, FileRecord, Outline, PlacedFact, field_of
from archproof.model.links import LinkedOutline, is_foreign, is_link, is_unresolved
from archproof.model.text import counted
from archproof.model.violations import Notice
from archproof.policy.search import forbidden_targets, gather
from archproof.spec.declarations import Spec
from archproof.spec.entities import Entities

if TYPE_CHECKING:
    from archproof.links.flows import Flows
    from archproof.links.organisation import Organisation

_IMPORTS: frozenset[FactKind] = frozenset({"imports"})
# In its file, a link comes after every extracted fact, and an emitted flow after every link.
_FIRST_LINK = 2**30
_FIRST_EMITTED = _FIRST_LINK + 2**29
# When the whole of a large repository is evaluated for its calls: always, once a call may lead into
# the repository, or once a call may break one of the spec's rules.
Reading = Literal["whole", "nearby", "for_rules"]


def has_siblings(context: RequestContext, revision: Revision) -> bool:
    """Whether any other repository is registered."""
    repository = revision.repository
    if repository.offline or not (context.services.on_platform or settings.data_dir().is_dir()):
        return False
    from archproof.store.records import Registration

    own = (repository.repo_id, str(repository.checkout.root))
    entries = context.services.store().find(Registration, limit=2)
    return bool(entries[1:]) or any(e.repo_id != own[0] and e.root != own[1] for e in entries)


def linked_graph(context: RequestContext, revision: Revision, spec: Spec) -> "LinkedGraph":
    """With every flow that a rule could see, for showing them."""
    return _WithEmittedFlows(context, revision, spec, is_alone=not has_siblings(context, revision))


class LinkedGraph:
    """It loads the code that links only once there is something to link."""

    def __init__(
        self,
        context: RequestContext,
        revision: Revision,
        spec: Spec,
        is_alone: bool,
        reading: Reading = "nearby",
    ) -> None:
        """If it `is_alone`, no other repository is registered."""
        self._context, self._revision, self._spec = context, revision, spec
        self._plain = graph_for(context, revision, spec)
        self.repo_id = self._plain.repo_id
        self._is_alone, self._reading = is_alone, reading
        self.spans_repositories = not is_alone or bool(spec.repos)
        self.is_partial = False  # some calls come from a part of the repository, without its routes
        self._calls: dict[str, FileRecord] = {}  # of the files that were searched, with their links
        self._libraries: dict[str, list[PlacedFact]] = {}

    @cached_property
    def organisation(self) -> "Organisation":
        from archproof.engine.links.organisation import lone_organisation, organisation_for

        make = lone_organisation if self._is_alone else organisation_for
        return make(self._context, self._revision, self._spec, self._plain)

    @cached_property
    def flows(self) -> "Flows":
        from archproof.links.flows import Flows

        return Flows(self.organisation, self._spec, self._revision.repository.names)

    @cached_property
    def outline(self) -> Outline:
        if not self.spans_repositories:
            return self._plain.outline
        plain, foreign = self._plain.outline, self.flows.foreign.components
        components, repos = dict(plain.components), self.flows.foreign.repos.values()
        self.organisation.named([name for repo in repos for name in names_for(repo)])  # at once
        for name in (name for name, component in foreign.items() if component.each):
            if home := self.flows.home_of(name):
                components |= self.flows.ownership(home).components
        elsewhere = {name for name, declared in components.items() if declared in foreign}
        present = {components[name] for name in elsewhere if self.flows.home_of(name)}
        empty = [name for name in plain.empty if name not in present]
        linked_outline = LinkedOutline(components, plain.owners, plain.opaque, empty)
        linked_outline.elsewhere = elsewhere
        return linked_outline

    def has_entity(self, name: str) -> bool:
        """For a name like `<repo_id>/<Component>`."""
        home = self.flows.home_of(name) if "/" in name else None
        return home is not None and name in self.flows.entities_in(home)

    def warnings(self) -> list[Notice]:
        """Why the links that were sought may be incomplete. Raises if a snapshot was replaced."""
        self.organisation.confirm()
        notices = self.organisation.warnings()
        for name in sorted(self.outline.elsewhere):
            if self.flows.home_of(name) is None:
                message = f"'{name}' lives in a repository that is not indexed, or not visible"
                notices.append(Notice("repository_left_out", message))
        return notices + unresolved_notices([*self.unresolved, *self.flows.unresolved])

    @property
    def unresolved(self) -> list[PlacedFact]:
        """This repository's calls with an unknown target, in the files that were searched."""
        return [f for record in self._calls.values() for f in record.facts if is_unresolved(f)]

    @property
    def unlinked(self) -> list[PlacedFact]:
        """The calls that gave no flow, and are not aimed at a stranger's host."""
        calls: list[PlacedFact] = []
        for record in self._calls.values():
            linked = {placed.fact.line for placed in record.facts if is_link(placed)}
            calls += (f for f in record.facts if f.fact.line not in linked and not f.test)
        return [call for call in calls if not self._is_outside(call)]

    def records(self, paths: Sequence[str], kinds: frozenset[FactKind]) -> Mapping[str, FileRecord]:
        if kinds == CALL_KINDS:
            self._link_calls(paths)
            return {path: self._calls[path] for path in paths}
        found = self._plain.records(paths, kinds)
        if "imports" not in kinds or self._is_alone:
            return found
        self._link_libraries(paths)
        return {p: r._replace(facts=(*r.facts, *self._libraries[p])) for p, r in found.items()}

    def facts(self, query: FactQuery) -> list[tuple[int, PlacedFact]]:
        wanted, first = query.equal, query.after or ("", -1)
        if is_foreign(self.outline, subject := str(wanted.get("subject", ""))):
            return _matching(enumerate(self.flows.leaving(subject)), query)[: query.limit]
        found = self._plain.facts(query)
        if wanted.get("kind", "flow") != "flow":
            return found
        last = found[-1][1].file if found and len(found) == query.limit else None
        paths = [
            path
            for path, owners in self.outline.owners.items()
            if first[0] <= path <= (last or path)
            and wanted.get("file", path) == path
            and (wanted["subject"] in owners if "subject" in wanted else owners)
        ]
        for flows in self._link_flows(paths):
            found += _matching(enumerate(flows, _FIRST_LINK), query)
        return _first_page(found, query)

    def flows_at(self, end: Literal["subject", "target"], names: Set[str]) -> list[PlacedFact]:
        outline = self.outline
        foreign = sorted(name for name in names if is_foreign(outline, name))
        if end == "subject":
            paths = sorted({path for name in names for path in outline.files.get(name, ())})
            outside = [placed for name in foreign for placed in self.flows.leaving(name)]
        else:
            paths = [path for path, owners in outline.owners.items() if owners]
            outside = self._arriving(names, foreign)
        linked = (flow for flows in self._link_flows(paths) for flow in flows)
        own = self._plain.flows_at(end, set(names).difference(foreign)) if paths else []
        inside = sorted([*own, *linked], key=lambda placed: placed.file)
        return [placed for placed in (*inside, *outside) if getattr(placed, end) in names]

    def _arriving(self, names: Set[str], foreign: Sequence[str]) -> list[PlacedFact]:
        """At least the flows from other repositories that end at these entities."""
        if not self.spans_repositories:
            return []
        from archproof.links.search import library_links_to, links_to
        from archproof.links.values import ANSWERING

        flows, organisation, here = self.flows, self.organisation, self.organisation.here
        homes = dict.fromkeys(filter(None, map(flows.home_of, foreign)))
        sources = set(self.outline.elsewhere if names - self.outline.components.keys() else ())
        for member in (here, *homes):
            served = [s for s in member.sites(ANSWERING) if not names.isdisjoint(flows.names(s))]
            links = [*links_to(organisation, served), *library_links_to(organisation, [member])]
            outside = (link.caller for link in links if link.caller.repo_id != here.repo_id)
            sources.update(name for site in outside for name in flows.names(site))
        for member in homes:
            sources.update(flows.entities_in(member))
        return [placed for name in sorted(sources) for placed in flows.leaving(name)]

    def _link_flows(self, paths: Sequence[str]) -> list[list[PlacedFact]]:
        """For each file, the flows that its calls and its imports of libraries give."""
        self._link_calls(paths)
        self._link_libraries(paths)
        links = ((*self._calls[path].facts, *self._libraries[path]) for path in paths)
        return [[placed for placed in facts if placed.kind == "flow"] for facts in links]

    def _link_libraries(self, paths: Sequence[str]) -> None:
        if missing := [path for path in dict.fromkeys(paths) if path not in self._libraries]:
            records = {} if self._is_alone else self._plain.records(missing, _IMPORTS)
            links = self._links_of(list(records.values()))
            self._libraries |= {path: links[path] for path in missing}

    def _link_calls(self, paths: Sequence[str]) -> None:
        if not (missing := [path for path in dict.fromkeys(paths) if path not in self._calls]):
            return
        records, is_partial = self._calls_in(missing)
        self.is_partial |= is_partial
        known = [] if is_partial else [r for r in records.values() if any(map(_is_known, r.facts))]
        callers = [record.path for record in known]
        dependencies = self.records(callers, DEPENDENCY_KINDS).values() if callers else ()
        links = self._links_of(known, (fact for record in dependencies for fact in record.facts))
        for path in missing:
            record = records.get(path) or FileRecord(path, "read", (), ())
            self._calls[path] = record._replace(facts=(*record.facts, *links[path]))

    def _calls_in(self, paths: Sequence[str]) -> tuple[Mapping[str, FileRecord], bool]:
        """And whether they come from a part of the repository. The rest of it, with its routes, is
        evaluated only once a call might lead there."""
        if isinstance(plain := self._plain, LiveGraph) and self._reading != "whole":
            records, is_partial = plain.calls_nearby(paths)
            calls = (call for record in records.values() for call in record.facts)
            if not is_partial or not any(self._may_link(c, plain) for c in calls if _is_known(c)):
                return records, is_partial
        return self._plain.records(paths, CALL_KINDS), False

    def _may_link(self, call: PlacedFact, plain: LiveGraph) -> bool:
        from archproof.links import hosts

        host = hosts.host_of(call.fact)
        if host is None or hosts.is_private(host):
            return True
        if self._is_outside(call):
            return False
        if self._reading != "for_rules" or self.spans_repositories:
            return True
        # Many a program calls its owner's public site, which few rules are about.
        targets = forbidden_targets(Entities(self._spec, self.outline), call.subject)
        files = (path for name in targets or () for path in self.outline.files.get(name, ()))
        return targets is None or plain.serves_nearby(list(files))

    def _is_outside(self, call: PlacedFact) -> bool:
        """Whether it is aimed at a host that is no service of ours."""
        if call.fact.host is None:
            return False
        from archproof.links import hosts

        names = self._revision.repository.names
        called = {hosts.loose_name(name.name) for name in hosts.called_names(call.fact, names)}
        return hosts.is_outside(call.fact, names) and called.isdisjoint(self._service_names)

    @cached_property
    def _service_names(self) -> set[str]:
        """Every name by which a call could mean this repository's code, in loose spelling."""
        from archproof.links.hosts import loose_name

        names = {service.name for service in self.organisation.here.profile.services}
        names.update(name.rpartition(".")[2] for name in self.outline.components)
        names.update(folder for path in self.outline.owners for folder in path.split("/")[:-1])
        return set(map(loose_name, names))

    def _links_of(
        self, records: Sequence[FileRecord], beside: Iterable[PlacedFact] = ()
    ) -> Mapping[str, list[PlacedFact]]:
        by_file = defaultdict(list)
        for link in (
            self.flows.of_records(self.organisation.here, records, beside) if records else ()
        ):
            by_file[link.file].append(link)
        return by_file


def unresolved_notices(calls: Sequence[PlacedFact]) -> list[Notice]:
    message = f"No flow came of {counted(len(calls), 'call')} with an unknown target"
    return [Notice("unresolved_calls", message, call.file, call.fact.line) for call in calls[:1]]


def _is_known(call: PlacedFact) -> bool:
    return call.fact.endpoint is not None and not call.test


class _WithEmittedFlows(LinkedGraph):
    """Adds those of queries, plugins and configuration files. It is not for a check, which adds
    them itself."""

    def __init__(
        self, context: RequestContext, revision: Revision, spec: Spec, is_alone: bool
    ) -> None:
        super().__init__(context, revision, spec, is_alone)
        self._inputs = RevisionInputs(context, revision, spec)
        self._gaps: list[Gap] = []

    def facts(self, query: FactQuery) -> list[tuple[int, PlacedFact]]:
        emitted = _matching(enumerate(self._emitted, _FIRST_EMITTED), query)
        return _first_page([*super().facts(query), *emitted], query)

    def flows_at(self, end: Literal["subject", "target"], names: Set[str]) -> list[PlacedFact]:
        emitted = (placed for placed in self._emitted if getattr(placed, end) in names)
        return [*super().flows_at(end, names), *emitted]

    def warnings(self) -> list[Notice]:
        return [
            *super().warnings(),
            *(Notice(g.kind, g.message, g.file, g.line) for g in self._gaps),
        ]

    @cached_property
    def _emitted(self) -> list[PlacedFact]:
        facts, self._gaps = gather(self._spec, self, None, self._inputs).flows_beside_the_graph()
        return facts


def _first_page(
    found: list[tuple[int, PlacedFact]], query: FactQuery
) -> list[tuple[int, PlacedFact]]:
    return sorted(found, key=lambda each: (each[1].file, each[0]))[: query.limit]


def _matching(
    flows: Iterable[tuple[int, PlacedFact]], query: FactQuery
) -> list[tuple[int, PlacedFact]]:
    return [
        (position, flow)
        for position, flow in flows
        if (flow.file, position) > (query.after or ("", -1))
        and all(field_of(flow, name) == value for name, value in query.equal.items())
    ]
