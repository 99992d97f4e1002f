"""Python: imports resolved as the interpreter resolves them, and the drivers among them."""

from collections.abc import Iterator, Set
from typing import TYPE_CHECKING, Literal

from archproof.languages.analysis import Project, Reader, SourceFile
from archproof.languages.python.resolver import Importer, ImportResolver
from archproof.languages.python.statements import IMPORTS, Import, ImportSummary
from archproof.languages.python.uses import read_names, read_uses
from archproof.languages.technologies import Use, names_used
from archproof.model.fact_data import ImportData
from archproof.model.facts import Fact, FactKind, FileFacts, FileStatus, Gap
from archproof.model.refs import FileRef, PackageRef

if TYPE_CHECKING:
    from archproof.languages.exports import Names

USES = Reader("python-uses", read_uses)
NAMES = Reader("python-names", read_names)


class PythonAnalyser:
    reader: Reader[ImportSummary] = IMPORTS

    def __init__(self, project: Project) -> None:
        self._project = project
        self._resolver = ImportResolver(project)

    def analyse(self, file: SourceFile, kinds: Set[FactKind]) -> FileFacts:
        summary = file.summary(IMPORTS)
        statements = [Import(*row) for row in summary["imports"]]
        importer = self._resolver.importer(file.path, statements)
        results = [
            result for statement in statements for result in self._judge(importer, statement)
        ]
        imports = [fact for fact in results if isinstance(fact, Fact)]
        if "outside_names" in kinds:
            return FileFacts(tuple(names_used(imports, (Use(*r) for r in file.summary(NAMES)))))
        gaps = [gap for gap in results if isinstance(gap, Gap)]
        gaps += [Gap("invalid_manifest", file.path, None, problem) for problem in importer.problems]
        gaps += [
            Gap("computed_import", file.path, line, "Imports a module by a computed name")
            for line in summary["computed"]
        ]
        gaps += [Gap("syntax_error", file.path, line, why) for line, why in summary["doubts"]]
        facts = imports if "imports" in kinds else []
        if "accesses_technology" in kinds:
            facts = facts + self._project.drivers("pypi").accesses(
                imports, lambda: (Use(*row) for row in file.summary(USES))
            )
        status: FileStatus = "partly_read" if summary["doubts"] else "read"
        packages = (
            p for imported in statements for p in self._resolver.packages(importer, imported)
        )
        return FileFacts(tuple(facts), tuple(gaps), status, tuple(packages))

    def names(self, project: Project) -> "Names":
        from archproof.languages.python.reexports import PythonNames

        return PythonNames(project, self._resolver)

    def _judge(self, importer: Importer, statement: Import) -> Iterator[Fact | Gap]:
        resolution = self._resolver.resolve(importer, statement)
        type_only = statement.type_only or importer.path.endswith(".pyi")
        strategy: Literal["ast", "regex"] = "regex" if statement.recovered else "ast"
        for target, name in resolution.files.items():
            if target != importer.path:
                yield Fact(
                    "imports",
                    statement.line,
                    f"Imports '{name}'",
                    "definite" if resolution.certain else "probable",
                    target=FileRef(target),
                    type_only=type_only,
                    strategy=strategy,
                    data=ImportData(name),
                )
        if resolution.package:
            symbols = tuple(name for name in statement.names if name != "*")
            yield Fact(
                "imports",
                statement.line,
                f"Imports '{statement.written}'",
                target=PackageRef(
                    resolution.package, statement.module, symbols, resolution.standard
                ),
                type_only=type_only,
                strategy=strategy,
            )
        if resolution.problem:
            yield Gap("unresolved_import", importer.path, statement.line, resolution.problem)
