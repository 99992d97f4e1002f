"""How names pass between Go packages: by `type X = p.X`, `var X = p.X` and `const X = p.X`."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from archproof.languages.analysis import Project, SourceFile
from archproof.languages.exports import Export, Exports, Summaries, Symbol, Taken
from archproof.languages.go.aliases import ALIASES
from archproof.languages.go.imports import IMPORTS, ImportRow
from archproof.languages.go.resolver import ImportResolver
from archproof.model.folders import parent

Packages = dict[str, list[Taken]]  # by the name that qualifies their members, or "" for none


class GoNames:
    reader = ALIASES

    def __init__(self, project: Project, resolver: ImportResolver) -> None:
        self._project, self._resolver = project, resolver
        self._aliases, self._imports = Summaries(project, ALIASES), Summaries(project, IMPORTS)

    def at_most(self, file: SourceFile, imported: Sequence[str]) -> list[Symbol]:
        return [Symbol(folder, ()) for folder in imported]

    def taken(self, file: SourceFile) -> Iterator[Taken]:
        packages = self._packages(file.path, file.summary(IMPORTS)["imports"])
        for qualifier, name in file.summary(ALIASES)["used"]:
            for line, symbol, _ in packages.get(qualifier, ()):
                yield Taken(line, symbol._replace(name=(name,)))

    def prepare(self, files: Sequence[str]) -> None:
        self._aliases.load(path for folder in files for path in self._files.get(folder, ()))

    def exports(self, file: str, scope: Hashable) -> Exports:
        self.prepare([file])
        rows: list[Export] = []
        problem = None
        for path in self._files.get(file, ()):
            summary = self._aliases.of(path)
            if summary is None or summary["is_broken"]:
                problem = f"{path} could not be read"
            rows += (
                Export((name,), file=path) for name in (summary["declared"] if summary else ())
            )
            if summary and summary["aliases"] and (imports := self._imports.of(path)):
                packages = self._packages(path, imports["imports"])
                for name, (qualifier, member) in summary["aliases"]:
                    homes = [taken.symbol for taken in packages.get(qualifier, ())]
                    # A bare name is the package's own, or that of one imported with a dot.
                    homes += [] if qualifier else [Symbol(file, ())]
                    rows += [Export((name,), h._replace(name=(member,)), file=path) for h in homes]
        return Exports(rows, problem=problem)

    def _packages(self, path: str, imports: Sequence[ImportRow]) -> Packages:
        packages: Packages = defaultdict(list)
        for imported, alias, line in imports:
            resolution = self._resolver.resolve(parent(path), imported)
            for folder in (folder or "." for folder in resolution.folders):
                taken = Taken(line, Symbol(folder, (), certain=resolution.certain))
                packages["" if alias == "." else alias or self._name_of(folder)].append(taken)
        return packages

    def _name_of(self, folder: str) -> str:
        """A generator beside the package's own files is in the package `main`."""
        summaries = (self._aliases.of(path) for path in self._files.get(folder, ()))
        return next((s["package"] for s in summaries if s and s["package"] != "main"), "main")

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        by_folder = defaultdict(list)
        for path in self._project.with_suffix(".go"):
            if not path.endswith("_test.go"):
                by_folder[parent(path) or "."].append(path)
        return by_folder
