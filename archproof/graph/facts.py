"""The one graph that rules are judged on, and that lists and pictures show."""

from collections.abc import Callable, Mapping, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from archproof.model.facts import CALL_KINDS, FactKind, Gap
from archproof.model.graph import FileRecord, Graph, Outline, PlacedFact
from archproof.model.links import Links, unresolved_notices
from archproof.model.sources import SourceFiles
from archproof.model.violations import Notice
from archproof.spec.declarations import Spec
from archproof.spec.entities import Entities, is_router
from archproof.spec.queries import Query

if TYPE_CHECKING:
    from archproof.graph.matching import Matches, Reported
    from archproof.graph.references import ProjectReferences
    from archproof.spec.query_results import Emission

PluginOutput = tuple[Sequence["Reported"], Sequence[Gap]]
_ACROSS_FILES = ("flow", "event")  # a rule on these facts looks beyond the files in scope


class FactGraph:
    """The sum of what extractors, links, queries, plugins and configuration files say.

    Nothing is read, and no module is loaded for it, before it is asked for.
    """

    def __init__(
        self,
        spec: Spec,
        extracted: Graph,
        *,
        links: Links,
        files: SourceFiles,
        queries: Sequence[Query],
        run_plugins: Callable[[], PluginOutput],
    ) -> None:
        self.repo_id = extracted.repo_id
        self.extracted = extracted  # only what the extractors found
        self.links = links
        self.files = files
        self.queries = queries
        self._spec = spec
        self._run_plugins = run_plugins
        self._emissions: dict[tuple[str, frozenset[str] | None], Emission] = {}
        self._shown_gaps: Sequence[Gap] = ()

    @property
    def outline(self) -> Outline:
        return self.links.outline

    @cached_property
    def entities(self) -> Entities:
        return Entities(self._spec, self.outline)

    def records(self, paths: Sequence[str], kinds: frozenset[FactKind]) -> Mapping[str, FileRecord]:
        """Returns files with their facts. Links come with imports, or with all kinds of call."""
        if kinds == CALL_KINDS:
            return self.links.calls(paths)
        records = self.extracted.records(paths, kinds)
        libraries = self.links.libraries(paths) if "imports" in kinds else {}
        linked = {
            path: records[path]._replace(facts=(*records[path].facts, *links))
            for path, links in libraries.items()
        }
        return {**records, **linked}

    # Queries and plugins

    @cached_property
    def plugin_output(self) -> PluginOutput:
        """What the spec's plugins report, and a gap for each plugin that may not run."""
        return self._run_plugins() if self._spec.has_plugins else ((), ())

    @property
    def has_plugin_facts(self) -> bool:
        return bool(self.plugin_output[0])

    @property
    def plugin_gaps(self) -> Sequence[Gap]:
        return self.plugin_output[1]

    def matches(self, query: Query, scope: Set[str] | None) -> "Matches":
        from archproof.graph.matching import matches_of

        return matches_of(query, self, self.files, self.plugin_output[0], scope)

    def emitted(self, kind: str, scope: Set[str] | None) -> "Emission":
        """Runs the queries that emit this kind of fact, once."""
        key = kind, None if scope is None or kind in _ACROSS_FILES else frozenset(scope)
        if key not in self._emissions:
            from archproof.graph.emission import Emitter

            emitter = Emitter(self.repo_id, self.entities, self.plugin_output[0])
            queries = (query for query in self.queries if query.kind == kind)
            matches = [(query, self.matches(query, key[1])) for query in queries]
            self._emissions[key] = emitter.emit(kind, matches)
        return self._emissions[key]

    @cached_property
    def emitted_flows(self) -> Mapping[str, Sequence[PlacedFact]]:
        """The flows from queries and plugins, by their source."""
        by_source: dict[str, list[PlacedFact]] = {}
        for flow in self.emitted("flow", None).flows if self._can_emit else ():
            by_source.setdefault(flow.subject or "", []).append(flow)
        return by_source

    @property
    def _can_emit(self) -> bool:
        return bool(self.queries) or self.has_plugin_facts

    # Flows that no code file of this repository gives

    def is_configured(self, entity: str) -> bool:
        """Whether its configuration files say where it leads: it has no code, or is a router."""
        if entity not in self.outline.components:
            return False
        has_code = self.outline.files[entity]
        if has_code and not is_router(self._spec, self.entities.declaration(entity)):
            return False
        return bool(self.files.configuration(entity))

    def added_flows(self, entity: str, follow_foreign: bool) -> tuple[list[PlacedFact], list[Gap]]:
        """Returns an entity's flows beyond those in its `records`, and its configuration's gaps."""
        flows = list(self.emitted_flows.get(entity, ()))
        if follow_foreign and self.outline.is_foreign(entity):
            flows += self.links.leaving(entity)
        configured, gaps = self._configured_flows(entity)
        return flows + configured, gaps

    def referenced_flows(self, entity: str) -> list[PlacedFact]:
        """Returns the flows from those references between projects that no code uses."""
        is_own = entity in self.outline.components
        return list(self._references.flows_from(entity)) if is_own and self._references else []

    @cached_property
    def _references(self) -> "ProjectReferences | None":
        if not (manifests := self.files.linked_projects()):
            return None
        from archproof.graph.references import ProjectReferences

        return ProjectReferences(self.extracted, self.files, manifests)

    def all_added_flows(self) -> tuple[list[PlacedFact], list[Gap]]:
        """Returns all flows that no code file gives, and what could hide more."""
        flows = [flow for emitted in self.emitted_flows.values() for flow in emitted]
        gaps: list[Gap] = []
        for configured, unread in map(self._configured_flows, self.outline.components):
            flows += configured
            gaps += unread
        flows += (flow for name in self.outline.components for flow in self.referenced_flows(name))
        gaps += self.plugin_gaps
        return flows, [*gaps, *(self.emitted("flow", None).gaps if self._can_emit else ())]

    def _configured_flows(self, entity: str) -> tuple[list[PlacedFact], list[Gap]]:
        if not self.is_configured(entity):
            return [], []
        from archproof.graph.configuration import flows_named_by

        return flows_named_by(entity, self, self.files)

    # Lists and pictures

    def flows_at(self, end: Literal["subject", "target"], names: Set[str]) -> list[PlacedFact]:
        outline = self.outline
        foreign = sorted(name for name in names if outline.is_foreign(name))
        if end == "subject":
            paths = sorted({path for name in names for path in outline.files.get(name, ())})
            outside = [flow for name in foreign for flow in self.links.leaving(name)]
        else:
            paths = [path for path, owners in outline.owners.items() if owners]
            outside = self.links.arriving(names)
        linked = (flow for flows in self.link_flows(paths) for flow in flows)
        own = self.extracted.flows_at(end, set(names).difference(foreign)) if paths else []
        inside = sorted([*own, *linked], key=lambda flow: flow.file)
        return [f for f in (*inside, *outside, *self.shown_flows) if getattr(f, end) in names]

    def warnings(self) -> list[Notice]:
        """Says why the flows that were listed or drawn so far may be incomplete."""
        notices = self.links.warnings()
        for name in sorted(self.outline.external_components):
            if self.links.repository_of(name) is None:
                message = f"'{name}' lives in a repository that is not indexed, or not visible"
                notices.append(Notice("repository_left_out", message))
        foreign_calls = self.links.foreign_reading().unresolved_calls
        notices += unresolved_notices([*self.links.unresolved_calls(), *foreign_calls])
        return notices + [Notice(g.kind, g.message, g.file, g.line) for g in self._shown_gaps]

    @cached_property
    def shown_flows(self) -> list[PlacedFact]:
        """All the added flows. Once they are shown, `warnings` has their gaps."""
        flows, self._shown_gaps = self.all_added_flows()
        return flows

    def link_flows(self, paths: Sequence[str]) -> list[list[PlacedFact]]:
        """Returns for each file the flows that its calls and its imports of libraries give."""
        calls, libraries = self.links.calls(paths), self.links.libraries(paths)
        links = ((*calls[path].facts, *libraries.get(path, ())) for path in paths)
        return [[placed for placed in facts if placed.kind == "flow"] for facts in links]
