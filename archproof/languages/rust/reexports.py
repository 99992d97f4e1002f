"""How items pass between Rust modules. The resolver already sees through re-exported modules."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple, cast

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
from archproof.languages.rust.crates import Item, Lost, Meaning
from archproof.languages.rust.items import ITEMS, ModuleItems
from archproof.languages.rust.modules import SUMMARY, Module, ModuleTrees
from archproof.languages.rust.resolver import ImportResolver
from archproof.languages.rust.scanning import CRATE, PRIVATE, PUBLIC

_IN_A_MACRO = ModuleItems(items=[], has_macros=True)


class _View(NamedTuple):
    """A module, as a path or a glob sees it."""

    module: Module
    least: int = PRIVATE  # the lowest visibility that is seen from there


class RustNames:
    reader = SUMMARY

    def __init__(self, project: Project, trees: ModuleTrees) -> None:
        self._trees = trees
        self._resolver = ImportResolver(trees)
        self._items = Summaries(project, ITEMS)

    def at_most(self, file: SourceFile, imported: Sequence[str]) -> None:
        return None

    def taken(self, file: SourceFile) -> Iterator[Taken]:
        placement = self._trees.place(file.path)
        for top in placement.modules:
            scopes = self._trees.scopes_in(top)
            for index, path, line, imported, _ in file.summary(SUMMARY)["paths"]:
                for scope in scopes.get(index, ()):
                    for taken in self._taken_by(file, scope, path, line, imported):
                        is_sure = placement.certain
                        yield taken._replace(symbol=taken.symbol._replace(certain=is_sure))

    def _taken_by(
        self, file: SourceFile, scope: Module, path: str, line: int, imported: bool
    ) -> Iterator[Taken]:
        names = self._trees.scope(scope)["names"]
        globs = [seen for seen, written in names.get(WILDCARD, ()) if imported and written == path]
        if self._resolver.is_closed_to(scope, f"{path}::*" if globs else path):
            return
        for meaning in self._resolver.resolve(scope, path, imported):
            if isinstance(meaning, Item):
                least = PRIVATE if meaning.module.root == scope.root else PUBLIC
                yield Taken(line, _symbol(meaning, least))
            elif isinstance(meaning, Module) and globs and meaning.file != file.path:
                mentioned = None
                if max(globs) == PRIVATE:
                    items = file.summary(ITEMS)
                    own = (name for m in items["modules"].values() for name, *_ in m["items"])
                    mentioned = frozenset(items["used"]).difference(own, names)
                yield Taken(
                    line, _behind_glob(scope, meaning)._replace(name=(WILDCARD,)), mentioned
                )

    def prepare(self, files: Sequence[str]) -> None:
        self._items.load(files)

    def exports(self, file: str, scope: Hashable) -> Exports:
        module, least = cast(_View, scope)
        if (summary := self._items.of(file)) is None:
            return UNREADABLE
        own = summary["modules"].get(self._inline_path(module), _IN_A_MACRO)
        rows: list[Export] = []
        for name, visibility, aliased in own["items"]:
            if visibility >= least:
                rows += (
                    self._rows(module, name, aliased, False)
                    if aliased
                    else [Export((name,), rank=1)]
                )
        for name, bindings in self._trees.scope(module)["names"].items():
            for visibility, path in bindings:
                if visibility >= least:
                    number = len(rows)
                    rows += (
                        r._replace(statement=number) for r in self._rows(module, name, path, True)
                    )
        for part in self._trees.included(module):
            rows.append(
                Export((WILDCARD,), Symbol(part.file, (), _View(part)), statement=len(rows))
            )
        return Exports(rows, is_open=own["has_macros"])

    def _rows(self, module: Module, name: str, path: str, imported: bool) -> Iterator[Export]:
        # Types, values and macros may share a name, so only a glob is hidden by another row.
        row = Export((name,), rank=int(name != WILDCARD))
        # The resolver leaves out an item that is in scope already.
        home = module.root if imported and module.package.is_2015 else module
        in_scope: list[Meaning] = [Item(home, path.partition("::")[0])]
        for meaning in self._resolver.resolve(module, path, imported) or in_scope:
            if isinstance(meaning, Item):
                yield row._replace(source=_symbol(meaning))
            elif isinstance(meaning, Module) and name == WILDCARD:
                yield row._replace(source=_behind_glob(module, meaning))
            else:
                yield row._replace(problem=meaning.why if isinstance(meaning, Lost) else None)

    def _inline_path(self, module: Module) -> tuple[str, ...]:
        if module.index == 0 or module.outer is None:
            return ()
        declared = self._trees.scope(module.outer)["modules"].items()
        names = (name for name, rows in declared if any(row[2] == module.index for row in rows))
        return (*self._inline_path(module.outer), next(names, ""))


def _symbol(item: Item, least: int = PRIVATE) -> Symbol:
    return Symbol(item.module.file, (item.name,), _View(item.module, least))


def _behind_glob(viewer: Module, target: Module) -> Symbol:
    return Symbol(target.file, (), _View(target, PRIVATE if target in viewer.lineage() else CRATE))
