"""Hides other repositories' names from a token that is limited to some repositories."""

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from itertools import chain
from typing import Literal, NamedTuple

from archproof.engine.context import RequestContext
from archproof.engine.repositories import open_registered
from archproof.engine.revisions import revision_at
from archproof.engine.specs import load_spec
from archproof.languages import BY_SUFFIX, suffix_of
from archproof.model import ids
from archproof.model.errors import ArchproofError
from archproof.model.exemptions import Covered
from archproof.model.facts import FactKind
from archproof.model.graph import FactQuery, FileRecord, Graph, Outline, PlacedFact, split_edge_end
from archproof.model.refs import FileRef, family_of, parse_component, parse_label
from archproof.spec.declarations import Spec


class VisibleGraph:
    """Filters a snapshot's outline, which lists every component of the central spec."""

    def __init__(self, graph: Graph, spec: Spec) -> None:
        self.repo_id = graph.repo_id
        self._graph, self._spec = graph, spec

    @cached_property
    def outline(self) -> Outline:
        whole, declared = self._graph.outline, self._spec.components
        placeholders = [n for n, c in declared.items() if c.paths and n not in whole.components]
        components = {
            name: family for name, family in whole.components.items() if family in declared
        }
        components |= {name: name for name in placeholders}
        empty = sorted({*placeholders, *declared.keys() & whole.empty})
        return Outline(components, whole.owners, whole.opaque, empty, whole.styles)

    def records(self, paths: Sequence[str], kinds: frozenset[FactKind]) -> Mapping[str, FileRecord]:
        return self._graph.records(paths, kinds)

    def facts(self, query: FactQuery) -> list[tuple[int, PlacedFact]]:
        return self._graph.facts(query)

    def flows_at(self, end: Literal["subject", "target"], names: Set[str]) -> list[PlacedFact]:
        return self._graph.flows_at(end, names)


class HiddenNames(NamedTuple):
    """Names to keep from the caller. Stored scans, waivers and baselines may contain them."""

    repo_ids: Set[str] = frozenset()
    declared: Set[str] = frozenset()  # the central spec's components, contracts and blocks

    def occur_in(self, name: str) -> bool:
        """`name` is the part of a violation's or waiver's id that follows the repository."""
        return any(map(self._is_hidden, ids.split(name)))

    def occur_in_id(self, identifier: str) -> bool:
        return self.occur_in(identifier.split(":", 2)[-1])

    def occur_in_covers(self, entries: Iterable[Covered]) -> bool:
        return any(
            self.occur_in(entry.violation) or any(map(self._is_hidden_end, chain(*entry.edges)))
            for entry in entries
        )

    def _is_hidden_end(self, end: str) -> bool:
        kind, name = split_edge_end(end)
        return self._is_hidden(name if kind == "entity" else end)

    def _is_hidden(self, segment: str) -> bool:
        named = parse_label(segment)
        is_file_elsewhere = isinstance(named, FileRef) and named.repo_id in self.repo_ids
        if is_file_elsewhere or segment in self.repo_ids:
            return True
        if suffix_of(segment) in BY_SUFFIX:
            return False
        # A component's name may hold a colon too, if it is named after a folder.
        component = parse_component(segment)
        return family_of(segment) in self.declared or component.repo_id in self.repo_ids


def hidden_names(context: RequestContext, repo_id: str) -> HiddenNames:
    """Returns the names that this repository's records may hold and the caller may not learn."""
    if context.caller.repo_ids is None:
        return HiddenNames()
    entries = {entry.repo_id: entry for entry in context.services.store().registrations()}
    repo_ids = {name for name in entries if not context.caller.may_see(name)}
    if repo_id not in entries or entries[repo_id].spec_repo not in repo_ids:
        return HiddenNames(repo_ids)
    part = load_spec(revision_at(open_registered(context, entries[repo_id])))
    whole = load_spec(revision_at(open_registered(context.unlimited(), entries[repo_id])))
    return HiddenNames(repo_ids, _names_in(whole) - _names_in(part))


def require_all_visible(hidden: HiddenNames, entries: Iterable[Covered], what: str) -> None:
    """Stops a caller from rewriting a waiver or baseline without the entries hidden from them."""
    if hidden.occur_in_covers(entries):
        message = f"{what} also covers violations that are hidden from this token"
        raise ArchproofError("forbidden", f"{message}. Use one that sees every repository")


def _names_in(spec: Spec) -> set[str]:
    return {*spec.components, *spec.contracts, *(rule.block for rule in spec.rules)}
