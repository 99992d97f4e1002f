"""How names pass between TypeScript and JavaScript modules."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from archproof.languages.analysis import Project, SourceFile
from archproof.languages.exports import (
    UNREADABLE,
    WILDCARD,
    Export,
    Exports,
    Summaries,
    Symbol,
    Taken,
)
from archproof.languages.typescript.exports import EXPORTS
from archproof.languages.typescript.lookup import is_declaration
from archproof.languages.typescript.references import Reference
from archproof.languages.typescript.resolver import Resolution
from archproof.languages.typescript.takings import TAKINGS


class TypeScriptNames:
    reader = TAKINGS

    def __init__(self, project: Project, resolve: Callable[[str, Reference], Resolution]) -> None:
        self._resolve = resolve
        self._exports = Summaries(project, EXPORTS)

    def at_most(self, file: SourceFile, imported: Sequence[str]) -> list[Symbol]:
        return [Symbol(path, ()) for path in imported]

    def taken(self, file: SourceFile) -> Iterator[Taken]:
        for row, name, certain in file.summary(TAKINGS):
            reference = Reference(*row)
            type_only = reference.type_only or is_declaration(file.path)
            if reference.form != "computed":
                for target in self._resolve(file.path, reference).files:
                    yield Taken(reference.line, Symbol(target, name, None, type_only, certain))

    def prepare(self, files: Sequence[str]) -> None:
        self._exports.load(files)

    def exports(self, file: str, scope: Hashable) -> Exports:
        if (summary := self._exports.of(file)) is None:
            return UNREADABLE
        rows = []
        for number, (name, imported, member, certain) in enumerate(summary["rows"]):
            # A name that the file exports itself hides the same name behind a wildcard.
            row = Export(name, rank=int(name[-1:] != (WILDCARD,)), statement=number)
            sources = []
            if imported:
                reference = Reference(*imported)
                resolution = self._resolve(file, reference)
                sources = [
                    Symbol(f, member, None, reference.type_only, certain) for f in resolution.files
                ]
                if resolution.failure:
                    row = row._replace(problem=f"'{reference.specifier}' does not resolve")
            rows += [row._replace(source=source) for source in sources] or [row]
        if summary["is_commonjs"] and all(row.name != ("default",) for row in rows):
            rows.append(Export(("default",), Symbol(file, ()), rank=1))
        problem = summary["problem"]
        return Exports(rows, None, {"default"}, problem is not None, problem)
