"""dependency-cruiser's rules."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

from archproof.formats.globs import literal
from archproof.languages import BY_SUFFIX, suffix_of
from archproof.model.graph import PlacedFact
from archproof.onboarding.converters.bans import REST, Pair, chain_rules, flow_rules, unread_source
from archproof.onboarding.converters.cells import ANY_NAME, Cell, cells_of
from archproof.onboarding.converters.packages import Packages
from archproof.onboarding.converters.tables import Table
from archproof.onboarding.drafts import Block, Difference, Draft, Effect, Part, distinct_names
from archproof.onboarding.survey import CodeOverview

_PATHS = ("path", "pathNot")
_TO = (*_PATHS, "reachable", "circular", "dependencyTypes", "dependencyTypesNot")
_TYPES = frozenset({"local", "npm", "core"})
_SEVERITIES = ("warn", "error", "info", "ignore")
_GROUP = re.compile(r"\$(\d)")
_MOST_REPEATS = 4


class _Unconvertible(Exception):
    pass


def settings_in(file: Table) -> Table | None:
    return file if file.values.keys() & {"forbidden", "allowed", "required", "extends"} else None


def convert(settings: Table, survey: CodeOverview) -> Draft:
    return _Conversion(settings, survey).draft()


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    # A repeated group can take exponential time, which dependency-cruiser refuses too.
    plain = re.sub(r"\\.|\[[^\]]*\]", "x", pattern)
    repeats = max(len(re.findall(r"[*+{]", branch)) for branch in plain.split("|"))
    if re.search(r"\)[*+{]", plain) or repeats > _MOST_REPEATS:
        raise _Unconvertible(f"the expression {pattern} repeats too much to be run safely")
    try:
        return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", pattern))
    except (re.error, RecursionError, OverflowError) as error:
        raise _Unconvertible(f"the expression {pattern} cannot be read: {error}") from None


class _End(NamedTuple):
    """The `from` or `to` of a rule."""

    path: str
    path_not: str

    @classmethod
    def of(cls, table: Table) -> "_End":
        return cls(*("|".join(table.texts(key)) for key in _PATHS))

    def takes(self, path: str) -> bool:
        is_out = self.path_not and _compiled(self.path_not).search(path)
        return not is_out and _compiled(self.path).search(path) is not None

    def given(self, source: "_End", path: str) -> "_End":
        """This end, with `$1` and so on replaced by what the groups of `source` match in `path`."""
        match = _compiled(source.path).search(path)
        groups = [match[0], *filter(None, match.groups())] if match else []

        def group(number: re.Match[str]) -> str:
            return re.escape(groups[int(number[1])]) if int(number[1]) < len(groups) else number[0]

        return _End(*(_GROUP.sub(group, pattern) for pattern in self))


class _Rule:
    def __init__(self, table: Table, files: Sequence[str]) -> None:
        self.table, self.to = table, table.table("to")
        unknown = [*table.table("from").keys_beside(_PATHS), *self.to.keys_beside(_TO)]
        unknown += ["module"] * ("module" in table.values)
        unknown += ["scope"] * (table.text("scope", "module") != "module")
        unknown += [k for k in ("reachable", "circular") if not self.to.flag(k, True)]
        wanted, unwanted = self.to.texts("dependencyTypes"), self.to.texts("dependencyTypesNot")
        unknown += sorted({*wanted, *(set(unwanted) - {"type-only"})} - _TYPES)
        if unknown:
            raise _Unconvertible(f"archproof has nothing like {', '.join(unknown)}")
        self.types = (set(wanted) or _TYPES) - set(unwanted)
        self.ignores_types = "type-only" in unwanted
        self.source, self.target = _End.of(table.table("from")), _End.of(self.to)
        targets = {self.target.given(self.source, p) for p in files if self.source.takes(p)}
        self.target.takes(ANY_NAME)  # so that a bad expression is refused here
        self.patterns = [_compiled(p) for end in (self.source, *sorted(targets)) for p in end if p]

    def pairs(self, cells: Sequence[Cell]) -> Iterator[tuple[Cell, Cell]]:
        for cell in cells if "local" in self.types else ():
            sources = filter(self.source.takes, cell.files)
            ends = {self.target.given(self.source, path) for path in sources}
            for other in cells:
                if any(end.takes(other.files[0]) for end in ends):
                    yield cell, other


class _Conversion:
    def __init__(self, settings: Table, survey: CodeOverview) -> None:
        self._settings, self._survey = settings, survey
        self._differences: list[Difference] = []
        self._options = settings.table("options")
        self._scope = _End(self._option("includeOnly"), self._option("exclude"))
        self._files = [
            p for p in survey.code if BY_SUFFIX[suffix_of(p)].family.name == "typescript"
        ]
        self._cells: list[Cell] = []
        self._names: list[str] = []
        self._unread: list[str] = []  # the cells whose files a check would all skip
        self._packages = Packages(survey, self._files)

    def draft(self) -> Draft:
        settings = self._settings
        forbidden = dict(self._rules("forbidden"))
        allowed = dict(self._rules("allowed"))
        try:
            patterns = [_compiled(pattern) for pattern in self._scope if pattern]
        except _Unconvertible as error:
            raise settings.error(str(error)) from None
        patterns += [p for rule in (*forbidden.values(), *allowed.values()) for p in rule.patterns]
        if not self._files:
            raise settings.error("this repository has no JavaScript or TypeScript")
        cells = cells_of(self._files, list(dict.fromkeys(patterns)))
        parts = self._parts(cells)
        self._names = [part.name for part in parts]
        self._cells = [cell for cell in cells if self._scope.takes(cell.files[0])]
        readable = set(self._survey.readable(path for cell in self._cells for path in cell.files))
        self._unread = [cell.part.name for cell in self._cells if readable.isdisjoint(cell.files)]
        self._differences += map(unread_source, self._unread)
        blocks = [b for title, rule in forbidden.items() if (b := self._forbidding(title, rule))]
        if allowed and settings.choice("allowedSeverity", _SEVERITIES) != "ignore":
            blocks += self._allowing(list(allowed.values()))
        for table in settings.tables("required"):
            self._note(table.text("name", "required"), "not_converted", "no rule demands an import")
        for base in settings.texts("extends"):
            self._note(base, "not_converted", "copy its rules into this file, and convert again")
        if blocks:
            reason = "the globs cover the folders and endings that match today, not new matches"
            self._note("every expression", "weaker", reason)
        names = distinct_names([[block.name] for block in blocks], "Rule")
        blocks = [block._replace(name=name) for name, block in zip(names, blocks, strict=True)]
        return Draft("", parts, blocks, differences=self._differences)

    def _note(self, title: str, effect: Effect, reason: str) -> None:
        self._differences.append(Difference(title, effect, reason))

    def _parts(self, cells: list[Cell]) -> list[Part]:
        """Some expressions, such as those that look behind, divide files as no globs here do."""
        ownership = self._survey.ownership([cell.part for cell in cells])
        parts = []
        for cell in cells:
            if wrong := [p for p in cell.files if ownership.owners(p) != (cell.part.name,)]:
                reason = f"its glob does not take {', '.join(wrong[:3])} for itself; correct it"
                self._note(f"the component {cell.part.name}", "weaker", reason)
            parts.append(cell.part._replace(optional=wrong == cell.files))
        return parts if any(part.glob == REST.glob for part in parts) else [*parts, REST]

    def _option(self, key: str) -> str:
        if isinstance(self._options.values.get(key), dict):
            return "|".join(self._options.table(key).texts("path"))
        return "|".join(self._options.texts(key))

    def _rules(self, key: str) -> Iterator[tuple[str, _Rule]]:
        seen: set[str] = set()
        for number, table in enumerate(self._settings.tables(key), 1):
            title = table.text("name", f"{key} {number}")
            title += f" {number}" * (title in seen)
            seen.add(title)
            try:
                if table.choice("severity", _SEVERITIES) != "ignore":
                    yield title, _Rule(table, self._files)
            except _Unconvertible as error:
                self._note(title, "not_converted", str(error))

    def _forbidding(self, title: str, rule: _Rule) -> Block | None:
        ignores_types = rule.ignores_types or not self._options.values.get("tsPreCompilationDeps")
        excuses = self._excuses(title, rule.table.choice("severity", _SEVERITIES))
        if rule.to.flag("circular"):
            ends = dict.fromkeys(c.part.name for pair in rule.pairs(self._cells) for c in pair)
            names = [name for name in ends if name not in self._unread]
            rules = [f"deny cycle among {', '.join(names)}"] if len(names) > 1 else []
            self._note(title, "weaker", "a cycle of files inside one component is not found")
            self._note(title, "stricter", "components can form a cycle where their files form none")
            excuses = excuses or self._is_on_no_cycle(not ignores_types)
        else:
            pairs = self._across(title, list(rule.pairs(self._cells)))
            is_chain = rule.to.flag("reachable")
            rules = chain_rules(pairs, {}) if is_chain else flow_rules(pairs, self._names)
            rules += self._package_rules(title, rule)
        if not rules:
            self._differences = [
                difference for difference in self._differences if difference.rule != title
            ]
            self._note(title, "not_converted", "it separates no two groups of today's files")
            return None
        because = rule.table.text("comment", "") or None
        return Block(title, rules, because, None, ignores_types, excuses or (lambda fact: False))

    def _allowing(self, rules: list[_Rule]) -> Iterator[Block]:
        fine = {(a.part.name, b.part.name) for rule in rules for a, b in rule.pairs(self._cells)}
        every = product(self._cells, repeat=2)
        pairs = [(a, b) for a, b in every if (a.part.name, b.part.name) not in fine]
        self._note("allowed", "weaker", "imports of packages are not limited")
        if written := flow_rules(self._across("allowed", pairs), self._names):
            excuses = self._excuses(
                "allowed", self._settings.choice("allowedSeverity", _SEVERITIES)
            )
            ignores_types = not self._options.values.get("tsPreCompilationDeps")
            yield Block("allowed", written, None, None, ignores_types, excuses or (lambda f: False))

    def _across(self, title: str, pairs: list[tuple[Cell, Cell]]) -> list[Pair]:
        if inside := [a.part.name for a, b in pairs if a is b and len(a.files) > 1]:
            self._note(title, "weaker", f"imports within {', '.join(inside)} are not checked")
        names = ((a.part.name, b.part.name) for a, b in pairs if a is not b)
        return [(a, b) for a, b in names if a not in self._unread]

    def _excuses(self, title: str, severity: str) -> Callable[[PlacedFact], bool] | None:
        if severity == "error":
            return None
        reason = f"its severity was {severity}. The baseline holds today's cases; a new one fails"
        self._note(title, "stricter", reason)
        return lambda fact: True

    def _is_on_no_cycle(self, type_only: bool) -> Callable[[PlacedFact], bool]:
        imported: dict[str, list[str]] = defaultdict(list)
        for source, target in self._survey.imports(self._files, type_only):
            imported[source].append(target)

        @cache
        def reach(start: str) -> set[str]:
            seen, pending = {start}, [start]
            while pending:
                fresh = set(imported[pending.pop()]) - seen
                seen |= fresh
                pending += fresh
            return seen

        return lambda placed: placed.file not in reach(placed.fact.target_file or "")

    def _package_rules(self, title: str, rule: _Rule) -> list[str]:
        """A package's path is `node_modules/NAME/…`, and a core module's is its name."""
        end, globs = rule.target, []
        words = re.findall(r"[@\w][\w@/.-]*", re.sub(r"\\(.)|\[(.)\]", r"\1\2", end.path))
        names = [w.rpartition("node_modules")[2].strip("/.") for w in words]
        used = [imported.fact for imported in self._survey.package_imports(self._files)]
        names += [fact.package for fact in used]
        installed = {fact.package for fact in used if not fact.standard}

        def takes(path: str) -> bool:
            return end.takes(path) and self._scope.takes(path)

        def takes_package(name: str) -> bool:
            return "npm" in rule.types and takes(f"node_modules/{name}/index.js")

        is_open = takes_package(ANY_NAME)
        if is_open and not end.path_not and "node_modules" not in self._scope.path_not:
            globs, names = ["*"], []
        elif is_open:
            self._note(title, "weaker", "of the packages, only those in use today are denied")
        for name in filter(None, dict.fromkeys(names)):
            is_local = name.partition("/")[0] in self._survey.listing.directories
            may_be_core = not is_local and name not in installed
            if takes_package(name):
                is_scope = name.startswith("@") and "/" not in name
                is_prefix = not is_open and takes_package(name + ANY_NAME)
                globs.append(literal(name) + ("*" if is_prefix else "/*" if is_scope else ""))
            elif "core" in rule.types and may_be_core and takes(name):
                globs.append(literal(name))
        if "core" in rule.types and takes(ANY_NAME):
            self._note(title, "weaker", "not every core module of Node is denied")
        if globs and rule.to.flag("reachable"):
            self._note(title, "weaker", "only a direct import of a package fails")
        users = [cell.part.name for cell in self._cells if rule.source.takes(cell.files[0])]
        users = [name for name in users if name not in self._unread]
        problems = {glob: self._packages.problem(glob) for glob in globs}
        for problem in filter(None, problems.values()):
            self._note(title, "weaker", problem)
        globs = [glob for glob, problem in problems.items() if not problem]
        return [f'deny package {name} -> "{glob}"' for name, glob in product(users, globs)]
