"""The code that leads to a line, by calls and by imports. It is read, and never run."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from archproof.extract.endpoints.evaluation.modules import TREES
from archproof.extract.endpoints.scans import ScanIndex
from archproof.extract.orm.origins import Tracer
from archproof.extract.orm.scopes import File, Scope
from archproof.languages import Language, ir, is_test
from archproof.languages.analysis import Project

_MOST_FUNCTIONS = 200


class Mention(NamedTuple):
    """A line that calls a function, hands it to something, or declares it."""

    file: str
    line: int
    through: tuple[str, ...]  # the functions from that one down to the one with the sought line


class Callers:
    """Searches the files of one family of languages."""

    def __init__(self, project: Project, language: Language) -> None:
        self._project, self._family = project, language.family
        self._index = ScanIndex(project, language)
        self._resolver = self._index.resolver(project)
        self._file, self._importers = cache(self._read), cache(self._find_importers)
        drivers = project.drivers(language.ecosystem)
        self._tracer = Tracer(language.family, self._resolver, drivers, self._file)

    def leading_to(self, path: str, line: int) -> Iterator[Mention]:
        """Goes up from the function that holds the line, with the shortest ways first."""
        holders = (s for call, s in self._file(path).calls if line in (call.line, call.start_line))
        pending: list[tuple[Scope, tuple[str, ...]]] = [
            (scope, ()) for scope in dict.fromkeys(holders)
        ]
        seen: set[Scope] = set()
        for scope, below in pending:
            if not isinstance(node := scope.node, ir.Function) or scope in seen:
                continue
            if len(seen) == _MOST_FUNCTIONS:
                return
            seen.add(scope)
            through: tuple[str, ...] = (node.name, *below) if node.name else below
            marks = (mark.line for mark in node.annotations if isinstance(mark, ir.Call))
            yield from (Mention(scope.file.path, at, through) for at in (node.line, *marks))
            for call, within in self._uses(scope, node.name):
                yield Mention(within.file.path, call.line, through)
                if not is_test(within.file.path):
                    pending.append((within, through))

    def importing(self, path: str) -> list[str]:
        """The tests that import the file, or name one of its types."""
        if not self._family.is_nominal:
            return list(filter(is_test, self._importers(path)))
        names = self._index.mentioning(
            node.name for node in self._file(path).tree if isinstance(node, ir.Class)
        )
        return sorted(
            {
                test
                for name, files in names.items()
                for test in filter(is_test, files)
                if any(o.file.path == path for o in self._named(name, test))
            }
        )

    def _named(self, name: str, path: str) -> Iterator[Scope]:
        origins = self._tracer.named(name, self._file(path).top)
        return (origin for origin in origins if isinstance(origin, Scope))

    def _uses(self, function: Scope, name: str) -> Iterator[tuple[ir.Call, Scope]]:
        """Each call of the function, and each that is given it and so may run it."""
        path = function.file.path
        paths = {path, *self._index.mentioning([name]).get(name, ())}
        # A script may import it under any name.
        paths.update(self._importers(path) if self._family.is_scripted else ())
        for call, scope in (row for other in sorted(paths) for row in self._file(other).calls):
            given = (a for a in call.arguments if isinstance(a, ir.Name | ir.Get | ir.Function))
            if any(function in self._tracer.trace(node, scope) for node in (call.callee, *given)):
                yield call, scope

    def _find_importers(self, path: str) -> Sequence[str]:
        if self._family.is_scripted or self._family.folder_is_package:
            return self._resolver.reaches(list(self._index.paths), path)
        return ()

    def _read(self, path: str) -> File:
        trees = self._project.summaries(TREES, [path] if path in self._index.scans else [])
        return File(path, ir.read_all((trees.get(path) or [()])[0]))
