"""Turns what the paths of one file mean into facts and gaps."""

from collections.abc import Iterator, Sequence

from archproof.languages.rust.cargo import crate_name
from archproof.languages.rust.crates import STANDARD_CRATES, Lost, Meaning, Outside
from archproof.languages.rust.modules import Module, ModuleTrees
from archproof.languages.rust.resolver import ImportResolver
from archproof.languages.rust.scanning import RustSummary
from archproof.languages.technologies import Use
from archproof.model.facts import Fact, Gap, GapKind, outside_names
from archproof.model.refs import FileRef, PackageRef


class FileDependencies:
    def __init__(
        self, trees: ModuleTrees, resolver: ImportResolver, path: str, summary: RustSummary
    ) -> None:
        self._resolver, self._path = resolver, path
        self._imports: dict[tuple[int, str | None], Fact] = {}
        self._gaps: dict[str, Gap] = {}
        self._unparsed = set(summary["unparsed"])
        self.crates: list[Fact] = []  # the outside imports, as a driver table wants them
        self.uses: list[Use] = []
        self._members: list[tuple[Outside, int]] = []  # of outside types, with their lines
        placement = trees.place(path)
        self._is_placed = placement.certain
        scopes: dict[int, list[Module]] = {}
        for top in placement.modules:
            for index, modules in trees.scopes_in(top).items():
                scopes.setdefault(index, []).extend(modules)
            for problem in top.package.problems:
                self._gap("invalid_manifest", None, problem)
        if not placement.complete:
            self._gap("unresolved_import", None, "Too many modules are made of this one file")
        self._scopes = [scope for modules in scopes.values() for scope in modules]
        self._bound = {name for scope in summary["scopes"] for name in scope["names"]}
        for index, written, line, imported, scheme in summary["paths"]:
            self._follow(scopes.get(index, ()), written, line, imported, scheme)
        for scope in summary["scopes"]:
            for line, included in scope["includes"]:
                self._include(trees.beside(path, included), included, line)

    @property
    def imports(self) -> list[Fact]:
        return sorted(self._imports.values(), key=lambda fact: fact.line)

    @property
    def gaps(self) -> list[Gap]:
        return list(self._gaps.values())

    def outside_names(self, words: Sequence[tuple[str, int]]) -> Iterator[Fact]:
        """Yields the members of outside types, and the `words` that a glob may bring in."""
        blank = Fact("imports", 1, "")
        for member, line in self._members:
            holder = _of_crate(member._replace(below=member.below[:-1]), blank)
            yield outside_names(holder, [(member.below[-1], line)], holder.confidence)
        free = [(word, line) for word, line in words if word.partition("::")[0] not in self._bound]
        globs = (
            outside for scope in self._scopes for outside in self._resolver.outside_globs(scope)
        )
        for glob in dict.fromkeys(globs):
            yield outside_names(_of_crate(glob, blank), free, "possible")

    def _follow(
        self, scopes: Sequence[Module], path: str, line: int, imported: bool, scheme: str
    ) -> None:
        fact = Fact("imports", line, f"{'Imports' if imported else 'Names'} '{path}'")
        if line in self._unparsed:
            fact = fact._replace(strategy="regex")
        if not scopes:
            self._gap("unresolved_import", line, "The module around this path cannot be placed")
        answers = [self._resolver.resolve(scope, path, imported) for scope in scopes]
        # A file that several crates share may name what only one of them has, behind a `cfg`.
        sound = [
            meanings for meanings in answers if meanings and not any(map(_is_doubtful, meanings))
        ]
        is_member = path[0].isupper() and not imported  # of a type, whose `use` gave the fact
        for meaning in dict.fromkeys(m for meanings in sound or answers for m in meanings):
            if isinstance(meaning, Outside):
                self._use(meaning, line, scheme)
                is_crate_alias = len(meaning.below) == path.count("::")
                if not is_member or is_crate_alias:
                    self._leave(meaning, fact)
                elif meaning.below:
                    self._members.append((meaning, line))
            elif isinstance(meaning, Lost):
                self._gap("unresolved_import", line, meaning.why)
                # The way to it still counts, unless it got no further than the crate's root.
                if meaning.module and all(meaning.module is not scope.root for scope in scopes):
                    self._link(meaning.module.file, fact, False)
            else:
                module = meaning if isinstance(meaning, Module) else meaning.module
                is_foreign = all(module.root is not scope.root for scope in scopes)
                self._link(module.file, fact, self._is_placed or is_foreign)
        if is_member and not any(answers):
            for glob in (outside for s in scopes for outside in self._resolver.outside_globs(s)):
                self._use(glob._replace(below=(*glob.below, *path.split("::"))), line, scheme)

    def _link(self, target: str, fact: Fact, certain: bool) -> None:
        if target.endswith("/"):
            why = f"No crate declares this file, and no file is the module {target}"
            self._gap("unresolved_import", fact.line, why)
        elif target != self._path:
            linked = fact._replace(target=FileRef(target))
            linked = linked if certain else linked._replace(confidence="probable")
            known = self._imports.get((fact.line, target))
            if known is None or known.confidence != "definite":
                self._imports[fact.line, target] = linked

    def _leave(self, outside: Outside, fact: Fact) -> None:
        crate, fact = crate_name(outside.package), _of_crate(outside, fact)
        self._imports.setdefault((fact.line, f"::{fact.module}"), fact)
        if not fact.standard:
            below = ("::".join(outside.below),) if outside.below else ()
            self.crates.append(fact.importing(crate, below))

    def _use(self, outside: Outside, line: int, scheme: str) -> None:
        if outside.below and outside.package not in STANDARD_CRATES:
            name = ".".join(outside.below)
            self.uses.append(Use(crate_name(outside.package), name, line, [scheme]))

    def _include(self, target: str | None, written: str, line: int) -> None:
        if not written:
            self._gap("computed_import", line, "Includes a file by a computed name")
        elif target is None:
            self._gap("unresolved_import", line, f"No file is the included '{written}'")
        else:
            self._link(target, Fact("imports", line, f"Includes '{written}'"), True)

    def _gap(self, kind: GapKind, line: int | None, message: str) -> None:
        self._gaps.setdefault(message, Gap(kind, self._path, line, message))


def _of_crate(outside: Outside, fact: Fact) -> Fact:
    module = "::".join([crate_name(outside.package), *outside.below])
    package = PackageRef(outside.package, module, standard=outside.package in STANDARD_CRATES)
    return fact._replace(confidence="definite" if outside.declared else "probable", target=package)


def _is_doubtful(meaning: Meaning) -> bool:
    return isinstance(meaning, Lost) or (isinstance(meaning, Outside) and not meaning.declared)
