"""A repository's dependencies, before it has a spec."""

from collections.abc import Iterable, Iterator, Sequence

from archproof.engine.context import RequestContext
from archproof.engine.fact_graphs import fact_graph
from archproof.engine.graphs import graph_for
from archproof.engine.maps import service_roots
from archproof.engine.revisions import Revision
from archproof.engine.roots import SPEC_FILE
from archproof.graph.ownership import Ownership
from archproof.languages import BY_SUFFIX, suffix_of
from archproof.model.facts import DEPENDENCY_KINDS, Fact
from archproof.model.graph import FileRecord, PlacedFact
from archproof.model.import_styles import ImportStyle
from archproof.onboarding.drafts import Draft, Part
from archproof.spec.compiler import compile_spec
from archproof.spec.declarations import Spec


def compiled(draft: Draft) -> Spec:
    return compile_spec(SPEC_FILE, {SPEC_FILE: draft.text().encode()}.get)


class CodeOverview:
    """Parses a file when it is first asked about."""

    def __init__(self, context: RequestContext, revision: Revision) -> None:
        self._context, self.revision = context, revision
        self.listing = revision.listing
        self._graph = graph_for(context, revision, compiled(Draft("", [Part("All", "**")])))
        self._records: dict[str, FileRecord] = {}
        # Those that a wildcard can match, in a language that can be read.
        self.code = [
            path for path in self._graph.outline.files["All"] if suffix_of(path) in BY_SUFFIX
        ]

    def ownership(self, parts: Sequence[Part]) -> Ownership:
        return Ownership(compiled(Draft("", parts)), set(), self.listing.directories)

    def service_roots(self) -> dict[str, str]:
        return service_roots(self._context, self.revision)

    def readable(self, paths: Iterable[str]) -> list[str]:
        """The files less those that a check skips, such as a huge bundle or a broken symlink."""
        opaque = self._graph.outline.opaque
        return [r.path for r in self._read(paths) if r.status != "skipped" and r.path not in opaque]

    def facts(self, paths: Iterable[str]) -> Iterator[tuple[str, Fact]]:
        return ((placed.file, placed.fact) for placed in self._placed(paths))

    def import_style(self, path: str) -> ImportStyle:
        return self._graph.outline.import_style(path)

    def package_imports(self, paths: Iterable[str]) -> list[PlacedFact]:
        return [placed for placed in self._placed(paths) if placed.fact.package]

    def flows(self, parts: Sequence[Part], paths: Sequence[str]) -> Iterator[tuple[str, str]]:
        """The dependencies between different parts that a strict check would find here."""
        graph = fact_graph(self._context, self.revision, compiled(Draft("", parts)))
        records = graph.extracted.records(paths, DEPENDENCY_KINDS).values()
        facts = [fact for record in records for fact in record.facts]
        facts += (
            flow for name in graph.outline.components for flow in graph.referenced_flows(name)
        )
        for placed in facts:
            if placed.kind == "flow" and placed.fact.confidence != "possible":
                yield placed.subject or "", placed.target or ""

    def imports(self, paths: Iterable[str], type_only: bool = True) -> list[tuple[str, str]]:
        """The imports from file to file. One of its files stands for a Go package."""
        files_at = self._graph.outline.files_at
        return [
            (path, files_at(fact.target_file)[0])
            for path, fact in self.facts(paths)
            if fact.target_file and fact.confidence == "definite"
            if type_only or not fact.type_only
        ]

    def _placed(self, paths: Iterable[str]) -> Iterator[PlacedFact]:
        return (fact for r in self._read(paths) for fact in r.facts if fact.kind != "flow")

    def _read(self, paths: Iterable[str]) -> list[FileRecord]:
        wanted = list(paths)
        missing = [path for path in wanted if path not in self._records]
        self._records.update(self._graph.records(missing, DEPENDENCY_KINDS))
        return [self._records[path] for path in wanted]
