"""A graph in which links are flows, like imports."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from typing import Literal

from archproof.engine.host import Host
from archproof.engine.inputs import TreeInputs
from archproof.engine.links.flows import Flows
from archproof.engine.links.occasion import has_siblings
from archproof.engine.links.organisation import Organisation, around
from archproof.engine.links.profiles import is_unresolved
from archproof.engine.trees import Tree
from archproof.graph.ownership import names_for
from archproof.links import hosts
from archproof.links.values import ANSWERING, CALLING
from archproof.model.facts import DEPENDENCY_KINDS, ENDPOINT_KINDS, FactKind, Gap
from archproof.model.graph import FactQuery, FileRecord, PlacedFact, field_of
from archproof.model.links import LinkedOutline, is_foreign
from archproof.model.text import counted
from archproof.model.violations import Notice
from archproof.policy.search import gather
from archproof.spec.declarations import Spec

# In its file, a link comes after every extracted fact, and an emitted flow after every link.
_FIRST_LINK = 2**30
_FIRST_EMITTED = _FIRST_LINK + 2**29


def linked_graph(host: Host, tree: Tree, spec: Spec) -> "LinkedGraph":
    """With every flow that a rule could see, whatever the spec declares."""
    organisation = around(host, tree, spec, is_alone=not has_siblings(host, tree))
    return _WithEmittedFlows(organisation, tree, spec)


class LinkedGraph:
    def __init__(self, organisation: Organisation, spec: Spec, repo_names: frozenset[str]) -> None:
        here = organisation.here
        self.repo_id = here.graph.repo_id
        self.organisation = organisation
        self.flows = Flows(organisation, spec, repo_names)
        self._here, self._plain = here, here.graph
        self._links: dict[str, list[PlacedFact]] = {}
        self._endpoints: dict[str, FileRecord] = {}  # of the files whose links were sought

    @cached_property
    def outline(self) -> LinkedOutline:
        plain, foreign = self._plain.outline, self.flows.foreign.components
        components, repos = dict(plain.components), self.flows.foreign.repos.values()
        self.organisation.named([name for each in repos for name in names_for(each)])  # at once
        for name in (name for name, each in foreign.items() if each.each):
            if home := self.flows.home_of(name):
                components |= self.flows.ownership(home).components
        elsewhere = {name for name, declared in components.items() if declared in foreign}
        present = {components[name] for name in elsewhere if self.flows.home_of(name)}
        empty = [name for name in plain.empty if name not in present]
        found = LinkedOutline(components, plain.owners, plain.opaque, empty)
        found.elsewhere = elsewhere
        return found

    def has_entity(self, name: str) -> bool:
        """For a name like `<repo_id>/<Component>`."""
        home = self.flows.home_of(name) if "/" in name else None
        return home is not None and name in self.flows.entities_in(home)

    def warnings(self) -> list[Notice]:
        """Why the links that were sought may be incomplete. Raises if a snapshot was replaced."""
        self.organisation.confirm()
        found = self.organisation.warnings()
        for name in sorted(self.outline.elsewhere):
            if self.flows.home_of(name) is None:
                message = f"'{name}' lives in a repository that is not indexed, or not visible"
                found.append(Notice("repository_left_out", message))
        return found + self.unresolved_notices()

    @property
    def unresolved(self) -> list[PlacedFact]:
        """The calls with an unknown target, in the files whose links were sought."""
        facts = (fact for record in self._endpoints.values() for fact in record.facts)
        return [*filter(is_unresolved, facts), *self.flows.unresolved]

    @property
    def unlinked(self) -> list[PlacedFact]:
        """The calls that gave no flow, and are not aimed at a stranger's host."""
        linked = {(path, each.fact.line) for path, flows in self._links.items() for each in flows}
        facts = (fact for record in self._endpoints.values() for fact in record.facts)
        calls = (f for f in facts if f.kind in CALLING and not f.test)
        calls = (f for f in calls if (f.file, f.fact.line) not in linked)
        return [f for f in calls if not hosts.is_outside(f.fact, self._here.profile.names)]

    def unresolved_notices(self) -> list[Notice]:
        calls = self.unresolved
        message = f"No flow came of {counted(len(calls), 'call')} with an unknown target"
        return [Notice("unresolved_calls", message, c.file, c.fact.line) for c in calls[:1]]

    def records(self, paths: Sequence[str], kinds: frozenset[FactKind]) -> Mapping[str, FileRecord]:
        found = self._plain.records(paths, kinds)
        if "imports" not in kinds:
            return found
        self._link([path for path in paths if self.outline.owners[path]])
        return {path: self._with_links(record) for path, record in found.items()}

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
        self._link(paths)
        for path in paths:
            found += _matching(enumerate(self._links[path], _FIRST_LINK), query)
        return _first_page(found, query)

    def flows_at(self, end: Literal["subject", "target"], names: Set[str]) -> list[PlacedFact]:
        outline = self.outline
        foreign = sorted(name for name in names if is_foreign(outline, name))
        if end == "subject":
            paths = sorted({path for name in names for path in outline.files.get(name, ())})
            outside = [each for name in foreign for each in self.flows.leaving(name)]
        else:
            paths = [path for path, owners in outline.owners.items() if owners]
            outside = self._arriving(names, foreign)
        self._link(paths)
        linked = (each for path in paths for each in self._links[path])
        own = self._plain.flows_at(end, set(names).difference(foreign)) if paths else []
        inside = sorted([*own, *linked], key=lambda each: each.file)
        return [each for each in (*inside, *outside) if getattr(each, end) in names]

    def _arriving(self, names: Set[str], foreign: Sequence[str]) -> list[PlacedFact]:
        """At least the flows from other repositories that end at these entities."""
        flows, organisation = self.flows, self.organisation
        homes = dict.fromkeys(filter(None, map(flows.home_of, foreign)))
        sources = set(self.outline.elsewhere if names - self.outline.components.keys() else ())
        for member in (self._here, *homes):
            served = [s for s in member.sites(ANSWERING) if not names.isdisjoint(flows.names(s))]
            links = [*organisation.links_to(served), *organisation.library_users(member)]
            outside = (each.caller for each in links if each.caller.repo_id != self._here.repo_id)
            sources.update(name for site in outside for name in flows.names(site))
        for member in homes:
            sources.update(flows.entities_in(member))
        return [each for name in sorted(sources) for each in flows.leaving(name)]

    def _link(self, paths: Sequence[str]) -> None:
        if missing := [path for path in dict.fromkeys(paths) if path not in self._links]:
            endpoints = self._plain.records(missing, ENDPOINT_KINDS)
            imports = self._plain.records(missing, DEPENDENCY_KINDS)
            by_file = defaultdict(list)
            for flow in self.flows.of_records(self._here, [*imports.values(), *endpoints.values()]):
                by_file[flow.file].append(flow)
            self._endpoints |= endpoints
            self._links |= {path: by_file[path] for path in missing}

    def _with_links(self, record: FileRecord) -> FileRecord:
        if (endpoints := self._endpoints.get(record.path)) is None:
            return record
        outgoing = (each for each in endpoints.gaps if each.could_hide(CALLING))
        return record._replace(
            status=endpoints.status if record.status == "read" else record.status,
            facts=(*record.facts, *self._links[record.path]),
            gaps=tuple(dict.fromkeys([*record.gaps, *outgoing])),
        )


class _WithEmittedFlows(LinkedGraph):
    """Adds those of queries, plugins and configuration files. It is not for a check, which adds
    them itself."""

    def __init__(self, organisation: Organisation, tree: Tree, spec: Spec) -> None:
        super().__init__(organisation, spec, tree.repository.names)
        self._spec, self._inputs = spec, TreeInputs(organisation.host, tree, spec)
        self._gaps: list[Gap] = []

    def facts(self, query: FactQuery) -> list[tuple[int, PlacedFact]]:
        emitted = _matching(enumerate(self._emitted, _FIRST_EMITTED), query)
        return _first_page([*super().facts(query), *emitted], query)

    def flows_at(self, end: Literal["subject", "target"], names: Set[str]) -> list[PlacedFact]:
        emitted = (each for each in self._emitted if getattr(each, end) in names)
        return [*super().flows_at(end, names), *emitted]

    def warnings(self) -> list[Notice]:
        return [
            *super().warnings(),
            *(Notice(g.kind, g.message, g.file, g.line) for g in self._gaps),
        ]

    @cached_property
    def _emitted(self) -> list[PlacedFact]:
        found, self._gaps = gather(self._spec, self, None, self._inputs).flows_beside_the_graph()
        return found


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
