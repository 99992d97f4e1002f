"""Rust: each path leads to the file of the deepest module that it names, or to an outside crate."""

from collections.abc import Set
from typing import TYPE_CHECKING

from archproof.languages.analysis import Project, Reader, SourceFile
from archproof.languages.relational import narrowed_accesses
from archproof.languages.rust.dependencies import FileDependencies
from archproof.languages.rust.modules import SUMMARY, ModuleTrees
from archproof.languages.rust.resolver import ImportResolver
from archproof.languages.rust.scanning import RustSummary
from archproof.languages.rust.words import WORDS
from archproof.model.facts import FactKind, FileFacts, Gap

if TYPE_CHECKING:
    from archproof.languages.exports import Names


class RustAnalyser:
    reader: Reader[RustSummary] = SUMMARY

    def __init__(self, project: Project) -> None:
        self._project = project
        self._trees = ModuleTrees(project)
        self._resolver = ImportResolver(self._trees)

    def analyse(self, file: SourceFile, kinds: Set[FactKind]) -> FileFacts:
        summary = file.summary(SUMMARY)
        try:
            dependencies = FileDependencies(self._trees, self._resolver, file.path, summary)
        except RecursionError:
            self._resolver = ImportResolver(self._trees)  # it was stopped halfway
            why = "Not read: its names lead through too many imports"
            return FileFacts(gaps=(Gap("unreadable", file.path, None, why),), status="skipped")
        if "outside_names" in kinds:
            return FileFacts(tuple(dependencies.outside_names(file.summary(WORDS))))
        facts = dependencies.imports if "imports" in kinds else []
        if "accesses_technology" in kinds:
            drivers = self._project.drivers("cargo")
            facts = facts + narrowed_accesses(
                drivers, dependencies.crates, lambda: dependencies.uses
            )
        doubts = [Gap("syntax_error", file.path, line, why) for line, why in summary["doubts"]]
        return FileFacts(
            tuple(facts), (*dependencies.gaps, *doubts), "partly_read" if doubts else "read"
        )

    def names(self, project: Project) -> "Names":
        from archproof.languages.rust.reexports import RustNames

        return RustNames(project, self._trees)
