"""Go: imports resolved to package directories as the go command resolves them."""

from collections.abc import Iterator, Set
from typing import TYPE_CHECKING

from archproof.languages.analysis import Project, Reader, SourceFile
from archproof.languages.go.imports import IMPORTS, ImportSummary
from archproof.languages.go.resolver import ImportResolver
from archproof.languages.go.uses import read_names, read_uses
from archproof.languages.relational import narrowed_accesses
from archproof.languages.technologies import Use, names_used
from archproof.model.facts import Fact, FactKind, FileFacts, Gap
from archproof.model.folders import parent
from archproof.model.refs import FileRef, PackageRef

if TYPE_CHECKING:
    from archproof.languages.exports import Names

USES = Reader("go-uses", read_uses)
NAMES = Reader("go-names", read_names)


class GoAnalyser:
    reader: Reader[ImportSummary] = IMPORTS

    def __init__(self, project: Project) -> None:
        self._project = project
        self._resolver = ImportResolver(project)

    def analyse(self, file: SourceFile, kinds: Set[FactKind]) -> FileFacts:
        summary = file.summary(IMPORTS)
        results = list(self._judge(file.path, summary))
        imports = [fact for fact in results if isinstance(fact, Fact)]
        if "outside_names" in kinds:
            return FileFacts(tuple(names_used(imports, (Use(*r) for r in file.summary(NAMES)))))
        gaps = [gap for gap in results if isinstance(gap, Gap)]
        if gaps or not all(fact.standard for fact in imports):
            problems = self._resolver.problems(parent(file.path))
            gaps += [Gap("invalid_manifest", file.path, None, problem) for problem in problems]
        broken = summary["broken"]
        if broken is not None:
            gaps.append(Gap("syntax_error", file.path, broken, "The imports have a syntax error"))
        facts = imports if "imports" in kinds else []
        if "accesses_technology" in kinds:
            facts = facts + narrowed_accesses(
                self._project.drivers("go"),
                imports,
                lambda: (Use(*row) for row in file.summary(USES)),
            )
        return FileFacts(tuple(facts), tuple(gaps), "read" if broken is None else "partly_read")

    def names(self, project: Project) -> "Names":
        from archproof.languages.go.reexports import GoNames

        return GoNames(project, self._resolver)

    def _judge(self, path: str, summary: ImportSummary) -> Iterator[Fact | Gap]:
        for imported, _, line in summary["imports"]:
            resolution = self._resolver.resolve(parent(path), imported)
            fact = Fact("imports", line, f"Imports '{imported}'")
            if summary["broken"] is not None:
                fact = fact._replace(strategy="regex")
            for folder in resolution.folders:
                confidence = fact.confidence if resolution.certain else "probable"
                yield fact._replace(target=FileRef(folder or "."), confidence=confidence)
            if resolution.package:
                package = PackageRef(resolution.package, imported, standard=resolution.standard)
                yield fact._replace(target=package)
            if resolution.problem:
                yield Gap("unresolved_import", path, line, resolution.problem)
