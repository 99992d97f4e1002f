"""The symbols of each file that has been read so far."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from archproof.extract.project import RecordingProject
from archproof.extract.symbols.reading import SYMBOLS
from archproof.extract.symbols.rows import ADDITION, FILE, Declared, FileRows
from archproof.languages import BY_SUFFIX, UNREAD_BY_SUFFIX, Language, suffix_of
from archproof.languages.declarations import Declarations
from archproof.model.facts import Gap, GapKind
from archproof.model.symbols import Symbol
from archproof.source import TooLarge


class SymbolFile(NamedTuple):
    path: str
    language: Language
    dialect: type[Declarations]
    rows: FileRows
    symbols: Sequence[Symbol]  # in the order of their rows

    @property
    def top(self) -> Symbol:
        return self.symbols[FILE]


class SymbolFiles:
    def __init__(self, project: RecordingProject) -> None:
        self.project = project
        self.declared: dict[Symbol, Declared] = {}
        self._files: dict[str, SymbolFile | None] = {}

    def get(self, path: str) -> SymbolFile | None:
        if path not in self._files:
            self.load([path])
        return self._files[path]

    def of(self, symbol: Symbol) -> SymbolFile:
        file = self._files[symbol.file]
        assert file is not None
        return file

    def load(self, paths: Iterable[str]) -> None:
        """Reads many files at once, which uses every core."""
        missing = dict.fromkeys(path for path in paths if path not in self._files)
        self._files |= missing
        readable = [path for path in missing if path in self.project.paths and _is_supported(path)]
        for path, rows in self.project.summaries(SYMBOLS, readable).items() if readable else ():
            self._files[path] = self._file(path, FileRows._make(rows)) if rows else None

    def gap(self, path: str) -> Gap | None:
        if file := self.get(path):
            message = "A syntax error here could hide a symbol or a use"
            line = file.rows.broken_line
            return Gap("syntax_error", path, line, message) if line else None
        kind: GapKind
        if error := self.project.unread.get(path):
            kind, why = "too_large" if isinstance(error, TooLarge) else "unreadable", str(error)
        elif path not in self.project.paths:
            is_submodule = path in self.project.source.listing.submodules
            kind = "submodule" if is_submodule else "symlink"
            why = f"it lies behind a {kind}"
        elif _is_supported(path):
            kind, why = "too_large", "its code is nested too deeply"
        else:
            suffix = suffix_of(path)
            name = BY_SUFFIX[suffix].name if suffix in BY_SUFFIX else UNREAD_BY_SUFFIX.get(suffix)
            kind, why = "unsupported_language", f"{name} is not supported for these"
        return Gap(kind, path, None, f"Its symbols are not read: {why}")

    def _file(self, path: str, rows: FileRows) -> SymbolFile:
        language = BY_SUFFIX[suffix_of(path)]
        dialect: type[Declarations] = language.load(language.declarations or "")
        declared = list(map(Declared._make, rows.symbols))
        modules = dialect.packages(self.project, path)
        stated = next((row.namespace for row in declared if row.namespace), "")
        symbols = [Symbol("file", path, path, 1, packages=modules or [stated])]
        for row in declared[1:]:
            parent = symbols[row.parent]
            packages = [row.namespace] if row.namespace else parent.packages
            symbol = Symbol(row.kind, row.name, path, row.line, parent, {*row.modifiers}, packages)
            symbols.append(symbol)
            if row.kind != ADDITION:
                parent.members.setdefault(row.name, []).append(symbol)
        self.declared.update(zip(symbols, declared, strict=True))
        return SymbolFile(path, language, dialect, rows, symbols)


def _is_supported(path: str) -> bool:
    language = BY_SUFFIX.get(suffix_of(path))
    return language is not None and language.declarations is not None
