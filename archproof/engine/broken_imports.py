"""Imports that cannot work: of a module that is not there, or of a name that it does not have."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from archproof.engine.new_files import same_module
from archproof.engine.revisions import Revision
from archproof.extract.reexports.taken_names import TakenNames, words_at_risk
from archproof.formats.decoding import decode
from archproof.languages import BY_SUFFIX, Family, Language, suffix_of, suffixes_of
from archproof.languages.exports import TakenName
from archproof.languages.syntax import line_of
from archproof.model.errors import ArchproofError
from archproof.model.fact_data import ImportData
from archproof.model.facts import FileFacts
from archproof.model.refs import Ref
from archproof.model.requirements import Declaration
from archproof.source import Blob, Unreadable
from archproof.source.version import extractor_version

# These have names that their text does not export.
_HAS_IMPLIED_NAMES = (".vue", ".svelte", ".d.ts", ".d.mts", ".d.cts")
# A line at the top level, an import, or one name in the list of an import.
_MAY_BIND = re.compile(rb"^\S|\b(?:import|require)\b|^\s*[\w$ ]+,?\s*(?:#|//|$)")
# What these modules export can be had without an import, given the right settings.
_ALSO_GLOBAL = re.compile(
    r"vitest|@jest/globals|mocha|bun:test|vue|#imports|#app|node-fetch|node:.*"
)


class BrokenImport(NamedTuple):
    file: str
    line: int
    message: str
    name: str | None = None  # None if the module itself is missing
    came_from: str | None = None  # the file that gave the name, if the import has left that

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class Imports:
    """The imports of one revision, as far as they are asked for."""

    def __init__(self, revision: Revision) -> None:
        self.revision = revision
        self._extraction = revision.repository.workspace.extraction(revision.lane)
        self._names: dict[Family, TakenNames] = {}
        self._facts: dict[str, FileFacts] = {}
        self._taken: dict[str, list[TakenName]] = {}

    def facts(self, paths: Collection[str]) -> Mapping[str, FileFacts]:
        if missing := [path for path in paths if path not in self._facts]:
            source = self.revision.source
            self._facts |= self._extraction.facts(source, missing, frozenset({"imports"}))
        return {path: self._facts[path] for path in paths}

    def code_like(self, paths: Iterable[str]) -> list[str]:
        """Returns all the files that could import one of these."""
        families = {BY_SUFFIX[s].family for s in map(suffix_of, paths) if s in BY_SUFFIX}
        suffixes = (suffix for family in families for suffix in suffixes_of(family))
        by_suffix = self.revision.listing.by_suffix
        return sorted(path for suffix in suffixes for path in by_suffix.get(suffix, ()))

    def importers(self, among: Collection[str]) -> Mapping[str, set[str]]:
        """Maps each file to those that import it, or its folder."""
        importers = defaultdict(set)
        for path, found in self.facts(among).items():
            for target in (*(fact.target_file for fact in found.facts), *found.within_reach):
                importers[target or ""].add(path)
        return importers

    def has(self, path: str) -> bool:
        return path in self.revision.listing.files and suffix_of(path) in BY_SUFFIX

    def content(self, path: str) -> bytes:
        try:
            return self.revision.source.read(path).content
        except Unreadable:
            return b""

    def prepare(self, paths: Collection[str]) -> None:
        """Reads these files in one batch."""
        self.facts(paths)
        for language in {BY_SUFFIX[suffix_of(path)] for path in paths} if len(paths) > 1 else ():
            self._names_in(language).prepare([p for p in paths if p.endswith(language.suffixes)])

    def taken(self, path: str) -> list[TakenName]:
        if path not in self._taken:
            try:
                self._taken[path] = self._names_in(BY_SUFFIX[suffix_of(path)]).of(path)
            except (Unreadable, RecursionError):
                self._taken[path] = []  # A check's coverage lists the file.
        return self._taken[path]

    def bound_otherwise(self, earlier: "Imports", path: str, words: set[str]) -> set[str]:
        language = BY_SUFFIX[suffix_of(path)]
        return self._names_in(language).bound_otherwise(earlier._names_in(language), path, words)

    def has_doubts(self, path: str, since: "Imports | None") -> bool:
        """With `since`, the names that the file took then too are not looked up again."""
        language = BY_SUFFIX[suffix_of(path)]
        if self.facts([path])[path].gaps:
            return True
        if since is None or not language.family.is_scripted:
            return not all(taken.is_offered for taken in self.taken(path))
        try:
            return self._names_in(language).lacks_any_since(since._names_in(language), path)
        except (Unreadable, RecursionError):
            return True

    def broken_in(self, path: str, worked: Collection[str] = ()) -> list[BrokenImport]:
        """A name that is only tried, or may be implied, counts only if it `worked` before."""
        if not self.has(path):
            return []
        [found] = self.facts([path]).values()
        # Where a line also gives a package, the gap only doubts that it is one.
        outside = {fact.line for fact in found.facts if fact.package}
        gaps = (gap for gap in found.gaps if gap.kind == "unresolved_import")
        broken = [BrokenImport(path, g.line or 1, g.message) for g in gaps if g.line not in outside]
        offered = {taken[:2] for taken in self.taken(path) if taken.is_offered}
        for line, name, file, _ in dict.fromkeys(self.taken(path)):
            if (line, name) not in offered and (name in worked or self._is_sure(path, name, file)):
                broken.append(BrokenImport(path, line, f"{file} has no '{name}' to import", name))
        return broken

    def _names_in(self, language: Language) -> TakenNames:
        if language.family not in self._names:
            names = self._extraction.taken_names(self.revision.source, language)
            self._names[language.family] = names
        return self._names[language.family]

    def _is_sure(self, path: str, name: str, file: str) -> bool:
        if not BY_SUFFIX[suffix_of(path)].family.is_scripted or file.endswith(_HAS_IMPLIED_NAMES):
            return BY_SUFFIX[suffix_of(path)].family.folder_is_package
        word = re.escape(name)
        is_optional = rf"""attr\(.*["']{word}["']|\.{word}\s*=[^=]|try:\s*from [^:]*\b{word}\b"""
        return not re.search(is_optional, decode(self.content(path)))


def newly_broken(
    before: Imports,
    after: Imports,
    paths: Iterable[str],
    moves: Mapping[str, str] = {},
    unaffected: Collection[str] = (),
) -> list[BrokenImport]:
    """Returns what is broken in these files, and was not. `moves` maps new paths to old ones.

    The `unaffected` ones take no name that another file may have lost.
    """
    paths = sorted(filter(after.has, paths))
    after.prepare(paths)
    pairs = [(moves.get(path, path), path) for path in paths]
    broken = [
        one
        for old, new in pairs
        for one in _broken_by_change(before, after, old, new, new in unaffected)
    ]
    if not broken:
        return []
    edited = [old for old, new in pairs if before.content(old) != after.content(new)]
    # Code that moves between the edited files may well bring an import that never resolved.
    carried = {one.name or one.message for path in edited for one in before.broken_in(path)}
    return [one for one in broken if one.came_from or (one.name or one.message) not in carried]


def affected_by(changed: Collection[str], before: Imports, after: Imports) -> set[str]:
    """Returns the files that may take a name which these changed files no longer have."""
    at_risk: dict[str, set[str] | None] = {}
    for path in filter(before.has, changed):
        old, new = before.content(path), after.content(path) if after.has(path) else None
        try:
            words = set() if old == new else _words_at_risk(after.revision, path, old, new)
            at_risk[path] = after.bound_otherwise(before, path, words) if words and new else words
        except (Unreadable, RecursionError):
            at_risk[path] = None
        at_risk[path] = None if new is None else at_risk[path]
    for path in (path for path in changed if after.has(path) and not before.has(path)):
        at_risk |= dict.fromkeys(same_module(path, before.revision.listing))  # It may hide them.
    at_risk = {path: words for path, words in at_risk.items() if words != set()}
    candidates = before.code_like(at_risk) if at_risk else []
    if None not in at_risk.values():  # To search a file costs a fraction of resolving its imports.
        sought = {word for words in at_risk.values() for word in words or ()}
        candidates = [path for path in candidates if _may_take(after.content(path), sought)]
    importers = before.importers(candidates)
    affected: set[str] = set()
    for path, words in at_risk.items():
        pending, seen = [path], {path}
        for file in pending:
            folder = file.rpartition("/")[0] or "."
            for importer in {*importers.get(file, ()), *importers.get(folder, ())} - seen:
                seen.add(importer)
                text = decode(after.content(importer))
                if words is None or any(word in text for word in words):
                    affected.add(importer)
                pending += [importer] if _passes_all_on(text) else []
    return affected


def _words_at_risk(revision: Revision, path: str, old: bytes, new: bytes | None) -> set[str] | None:
    """Each check until the next commit asks about this file again."""
    key = f"{extractor_version()}:at-risk:{path}:{Blob.of(old).id}:{new and Blob.of(new).id}"
    cache = revision.repository.workspace.cache
    return cache.result_of(key, lambda: words_at_risk(path, old, new))


def _may_take(content: bytes, words: Collection[str]) -> bool:
    text = decode(content)
    return any(word in text for word in words) or _passes_all_on(text)


def _passes_all_on(text: str) -> bool:
    """Only the text before each star is matched, since a search of it all takes far longer."""
    starred = (part.rstrip().removesuffix("type").rstrip() for part in text.split("*")[:-1])
    return "require(" in text or any(p.endswith(("import", "export", "::")) for p in starred)


def _broken_by_change(
    before: Imports, after: Imports, old: str, new: str, is_unaffected: bool
) -> Iterator[BrokenImport]:
    if not before.has(old):
        yield from after.broken_in(new)
        return
    was, now = before.content(old), after.content(new)
    is_plain = BY_SUFFIX[suffix_of(new)].naming and was != now and not _lost_a_binding(was, now)
    is_plain = is_plain and (
        before.revision.listing.same_as(after.revision.listing)
        or (is_unaffected and _targets(before, old) <= _targets(after, new))
    )
    if is_plain and not after.has_doubts(new, before if is_unaffected else None):
        return  # This spares most checks a look at the earlier state.
    worked = {taken.name: taken for taken in before.taken(old) if taken.is_offered}
    still = {taken.name for taken in after.taken(new) if taken.is_offered}
    lost = {name: taken for name, taken in worked.items() if name not in still}
    targets = {fact.target_file for fact in after.facts([new])[new].facts}
    broken = after.broken_in(new, worked)
    known = {one.name or one.message for one in before.broken_in(old)} if broken else set()
    text = decode(after.content(new))
    broken = [one for one in broken if (one.name or one.message) not in known]
    for one in broken:
        names = [one.name] if one.name else [n for n in lost if _spells(text, n)]
        sources = (lost[name].file for name in names if name in lost)
        left = (file for file in sources if file not in targets and after.has(file))
        yield one._replace(came_from=next(left, None))
    if not broken:
        yield from _now_outside(before, after, old, new)
        yield from _from_unknown_packages(before, after, old, new, lost)
        yield from _left_unbound(before, after, old, new, lost)


def _targets(imports: Imports, path: str) -> set[Ref | None]:
    return {fact.target for fact in imports.facts([path])[path].facts}


def _now_outside(before: Imports, after: Imports, old: str, new: str) -> Iterator[BrokenImport]:
    """Once its file or its alias is gone, an import can look like one of an outside package."""
    facts = before.facts([old])[old].facts
    was_outside = {fact.module for fact in facts}
    gone = {fact.data_of(ImportData).name: fact.target_file for fact in facts if fact.target_file}
    for fact in after.facts([new])[new].facts:
        for name, file in gone.items():
            is_same = fact.module and name and re.match(rf"{re.escape(fact.module)}(\.|$)", name)
            if is_same and fact.module not in was_outside and not fact.standard:
                yield BrokenImport(new, fact.line, f"'{name}' no longer leads to {file}")


def _from_unknown_packages(
    before: Imports, after: Imports, old: str, new: str, lost: Mapping[str, TakenName]
) -> Iterator[BrokenImport]:
    """A misspelt module looks like an outside package, but one that nothing declares or uses."""
    language, revision = BY_SUFFIX[suffix_of(new)], after.revision
    was_outside = {fact.package for fact in before.facts([old])[old].facts}
    facts = after.facts([new])[new].facts
    fresh = [f for f in facts if f.package and not (f.standard or f.package in was_outside)]
    if not (fresh and lost and language.naming and language.requirements):
        return
    from archproof.languages.modules import module_of
    from archproof.languages.rewriting import module_system

    try:
        module = module_of(module_system(language).module, new, decode(after.content(new)))
    except ArchproofError:
        return
    project = revision.repository.workspace.project(revision.source)
    requirements = language.load(language.requirements)(project)
    for fact, imported in product(fresh, module.imports):
        name = imported.name or imported.source.rpartition(".")[2]
        if name not in lost or imported.source != (fact.module or fact.package):
            continue
        declared = requirements.declaration(new, fact)
        if not isinstance(declared, Declaration) or declared.scopes:
            continue
        others = before.facts(before.code_like([old])).values()
        if all(other.package != fact.package for found in others for other in found.facts):
            message = f"'{imported.source}' is no module here, and no manifest declares it"
            source = lost[name].file
            yield BrokenImport(new, fact.line, message, name, source if after.has(source) else None)


def _left_unbound(
    before: Imports, after: Imports, old: str, new: str, lost: Mapping[str, TakenName]
) -> Iterator[BrokenImport]:
    """Yields the uses of a name whose import, or whose declaration in another file, has gone."""
    was, now = before.content(old), after.content(new)
    uses: Iterable[tuple[str, int]] = ()
    if not BY_SUFFIX[suffix_of(new)].naming:
        words = [name.rpartition(".")[2] for name in lost]
        uses = _unchanged_uses(new, decode(was), decode(now), words)
    elif _lost_a_binding(was, now):
        uses = _unbound(old, decode(was), new, decode(now), lost).items()
    for name, line in uses:
        file = lost[name].file if name in lost else None
        # A framework such as Nuxt imports some names by itself, and the facts then say so.
        is_implied = old == new and any(
            fact.target_file == file and fact.line == line and file
            for fact in after.facts([new])[new].facts
        )
        if not is_implied:
            message = f"'{name}' is still used, but is no longer imported or declared"
            yield BrokenImport(new, line, message, name, file if file and after.has(file) else None)


def _unbound(old: str, was: str, new: str, now: str, lost: Collection[str]) -> dict[str, int]:
    """Returns each name that has lost its binding, with the line of its first use."""
    from archproof.languages.modules import module_of
    from archproof.languages.rewriting import module_system

    language = BY_SUFFIX[suffix_of(new)]
    kind, naming = module_system(language).module, language.load(language.naming or "")
    try:
        module, earlier = module_of(kind, new, now), module_of(kind, old, was)
    except ArchproofError:
        return {}
    free = [name for name in module.free_names if name in was and not naming.is_built_in(name)]
    if module.wildcards_bind and module.wildcards:  # These may bring in any name but a lost one.
        free = [name for name in free if name in lost]
    if not free:
        return {}
    imported = {i.local for i in earlier.imports}
    also_global = {i.local for i in earlier.imports if _ALSO_GLOBAL.fullmatch(i.source)}
    bound = {*earlier.bindings, *imported} - also_global - earlier.free_names.keys()
    return {name: line_of(module.free_names[name][0].node) for name in free if name in bound}


def _lost_a_binding(old: bytes, new: bytes) -> bool:
    gone = {*old.splitlines()} - {*new.splitlines()}
    return any(map(_MAY_BIND.search, gone))


def _unchanged_uses(path: str, was: str, now: str, words: list[str]) -> Iterator[tuple[str, int]]:
    """Without scopes, a word counts as a use only if each line that has it is an old one."""
    if not words:
        return
    from archproof.languages.editing import Parsed

    parsed, old_lines, lines = Parsed(path, now), {*was.split("\n")}, now.split("\n")
    for word in words:
        nodes = (
            node
            for node in parsed.nodes_spelt(word)
            if "identifier" in node.type or node.type in ("name", "constant")
        )
        numbers = [node.start_point[0] for node in nodes]
        if numbers and all(lines[min(number, len(lines) - 1)] in old_lines for number in numbers):
            yield word, numbers[0] + 1


def _spells(text: str, word: str) -> bool:
    return re.search(rf"(?<![\w$]){re.escape(word)}(?![\w$])", text) is not None
