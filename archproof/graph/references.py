"""Flows from a build's references between projects, where no code has used them yet."""

from collections.abc import Iterator, Sequence
from functools import cache

from archproof.languages import BY_SUFFIX, is_test, language_of_project, suffix_of
from archproof.model.facts import Fact
from archproof.model.folders import parent, upwards
from archproof.model.graph import Graph, PlacedFact
from archproof.model.refs import FileRef
from archproof.model.sources import SourceFiles
from archproof.model.statements import statement


class ProjectReferences:
    """A project stands for a component only if that has all of its code, tests aside."""

    def __init__(self, graph: Graph, files: SourceFiles, manifests: Sequence[str]) -> None:
        self._graph, self._files = graph, files
        by_folder: dict[tuple[str, str], list[str]] = {}
        self._code: dict[str, list[str]] = {}
        for manifest in manifests:
            ecosystem = language_of_project(manifest).ecosystem
            self._code[manifest] = by_folder.setdefault((ecosystem, parent(manifest)), [])

        @cache
        def code_around(ecosystem: str, folder: str) -> list[str]:
            keys = ((ecosystem, above) for above in upwards(folder))
            return next((by_folder[key] for key in keys if key in by_folder), [])

        for path in graph.outline.owners:
            if (reader := BY_SUFFIX.get(suffix_of(path))) and not files.is_build_script(path):
                code_around(reader.ecosystem, parent(path)).append(path)
        self._components = cache(self._components_of)

    def flows_from(self, component: str) -> Iterator[PlacedFact]:
        for manifest in self._code:
            if any(component in self._components(manifest, is_dev) for is_dev in (False, True)):
                yield from self._unused(manifest, component)

    def _unused(self, manifest: str, component: str) -> Iterator[PlacedFact]:
        references = [
            (entry, target)
            for entry in self._files.manifests().references(manifest)
            if entry.project in self._code and component in self._components(manifest, entry.is_dev)
            for target in sorted(self._components(entry.project, False) - {component})
        ]
        # Where code uses a reference, that line is the flow, and a waiver of it is enough.
        code = self._code[manifest] if references else []
        records = self._graph.records(code, frozenset({"imports"})).values()
        used = {placed.target for record in records for placed in record.facts}
        for number, (entry, target) in enumerate(references, 1):
            if target not in used:
                other = entry.project or ""
                evidence = f"Refers to the project in {parent(other) or 'the root'}"
                fact = Fact("flow", entry.line, evidence, target=FileRef(other))
                made = statement(
                    self._graph.repo_id, component, target, entry.file, fact, number=number
                )
                yield PlacedFact(*made)

    def _components_of(self, manifest: str, of_tests: bool) -> frozenset[str]:
        owners, code = self._graph.outline.owners, self._code[manifest]
        tests = [path for path in code if is_test(path)]
        # A project of tests has no other code.
        paths = tests if of_tests or len(tests) == len(code) else set(code).difference(tests)
        if not paths:
            return frozenset(() if of_tests else self._files.owners(manifest))
        owned = [frozenset(owners[path]) for path in paths if owners[path]]
        return frozenset.intersection(*owned) if owned else frozenset()
