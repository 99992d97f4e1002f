"""dependency-cruiser's rules. Each keeps its expressions, so it also holds for files to come."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from archproof.formats.decoding import decode
from archproof.formats.globs import glob_problem, matcher
from archproof.formats.path_patterns import REGEX, branches
from archproof.languages import BY_SUFFIX, is_test, suffix_of
from archproof.model.folders import join, parent
from archproof.onboarding.converters.expressions import (
    EVERY_INSTALLED,
    End,
    Unconvertible,
    on_package_names,
    pattern_of,
)
from archproof.onboarding.converters.tables import Table
from archproof.onboarding.drafts import (
    Block,
    Difference,
    Draft,
    Effect,
    Part,
    any_of,
    distinct_names,
)
from archproof.onboarding.survey import CodeOverview
from archproof.spec.rules import Selector

_PATHS = ("path", "pathNot")
_SWITCHES = ("reachable", "circular", "couldNotResolve", "moreThanOneDependencyType")
_TO = (*_PATHS, *_SWITCHES, "dependencyTypes", "dependencyTypesNot", "viaOnly", "viaNot")
_ENTRIES = {
    "npm-no-pkg": "undeclared",
    "npm-unknown": "undeclared",
    "npm-dev": "dev",
    "npm-optional": "optional",
    "npm-peer": "peer",
}
_TYPES = frozenset({"local", "npm", "core", *_ENTRIES})
_TYPE_ONLY = frozenset({"type-only", "type-import", "pre-compilation-only"})
_SEVERITIES = ("warn", "error", "info", "ignore")
_COMMAND = re.compile(r"\b(?:depcruise|dependency-cruiser?)\s+([^&|;>\"]*)")
_CODE = Selector("Code")
_ANY_FILE = Selector(f"{REGEX}.", "files")
_ANY_PACKAGE = Selector(f"{REGEX}.", "package")
_STANDARD = "^node:"
_RESOLVED = (
    "node --input-type=module -e 'import load from \"dependency-cruiser/config-utl/"
    'extract-depcruise-config"; console.log(JSON.stringify(await load("./CONFIG")))\' > rules.json'
)
HOW_TO_SAVE = f"Save its rules as JSON, and convert that file:\n  {_RESOLVED}"


def settings_in(file: Table) -> Table | None:
    return file if file.values.keys() & {"forbidden", "allowed", "required", "extends"} else None


def convert(settings: Table, survey: CodeOverview) -> Draft:
    try:
        return _Conversion(settings, survey).draft()
    except Unconvertible as error:  # in an option, which all the rules depend on
        raise settings.error(str(error)) from None


def _end(table: Table) -> End:
    return End(*(table.texts(key) for key in _PATHS))


class _Conversion:
    def __init__(self, settings: Table, survey: CodeOverview) -> None:
        self._settings, self._survey = settings, survey
        self._differences: list[Difference] = []
        self._options = settings.table("options")
        self._files = [p for p in survey.code if BY_SUFFIX[suffix_of(p)].ecosystem == "npm"]
        self._included, self._excluded = self._option("includeOnly"), self._option("exclude")
        self._ignores_types = not self._options.values.get("tsPreCompilationDeps")

    def draft(self) -> Draft:
        settings = self._settings
        blocks, seen = [], set[str]()
        for number, table in enumerate(settings.tables("forbidden"), 1):
            title = table.text("name", f"forbidden {number}")
            title += f" {number}" * (title in seen)
            seen.add(title)
            try:
                if table.choice("severity", _SEVERITIES) != "ignore":
                    blocks.append(self._forbidding(title, table))
            except Unconvertible as error:
                self._note(title, "not_converted", str(error))
        if (
            settings.tables("allowed")
            and settings.choice("allowedSeverity", _SEVERITIES) != "ignore"
        ):
            try:
                blocks.append(self._allowing(settings.tables("allowed")))
            except Unconvertible as error:
                self._note("allowed", "not_converted", str(error))
        if not self._files:
            raise settings.error("this repository has no JavaScript or TypeScript")
        for table in settings.tables("required"):
            self._note(table.text("name", "required"), "not_converted", "no rule demands an import")
        for base in settings.texts("extends"):
            self._note(base, "not_converted", f"it is not in this file. {HOW_TO_SAVE}")
        if self._ignores_types and any(path.endswith((".ts", ".tsx")) for path in self._files):
            reason = "an import that the compiler drops still counts, unless it says `import type`"
            self._note("tsPreCompilationDeps", "stricter", reason)
        names = distinct_names([[block.name] for block in blocks], "Rule")
        blocks = [block._replace(name=name) for name, block in zip(names, blocks, strict=True)]
        return Draft("", [self._code()], blocks, differences=self._differences)

    def _note(self, title: str, effect: Effect, reason: str) -> None:
        self._differences.append(Difference(title, effect, reason))

    def _option(self, key: str) -> list[str]:
        is_table = isinstance(self._options.values.get(key), dict)
        texts = self._options.table(key).texts("path") if is_table else self._options.texts(key)
        return [branch for text in texts for branch in branches(text)]

    # Which files it reads

    @cached_property
    def _roots(self) -> list[str]:
        """The folders to read are arguments of the command, and no part of the configuration."""
        folder, folders = parent(self._settings.path), self._survey.listing.directories
        scripts = decode(self._survey.revision.read(join(folder, "package.json")) or b"")
        words = (word for command in _COMMAND.findall(scripts) for word in command.split())
        globs = {join(folder, word.strip("'")) for word in words if not word.startswith("-")}
        usable = (glob for glob in globs if glob and not glob_problem(glob))
        return [] if "" in globs else sorted(g for g in usable if any(map(matcher(g), folders)))

    def _code(self) -> Part:
        files = f"**/*.{any_of(suffix[1:] for suffix in BY_SUFFIX['.ts'].suffixes)}"
        if not self._roots:
            return Part("Code", files)
        comment = "The folders that package.json has it read."
        return Part("Code", f"{any_of(self._roots)}/{files}", comment=comment)

    def _source(self, end: End) -> Selector:
        return self._in_scope(end.without(self._local(self._option("doNotFollow"))), _CODE)

    def _in_scope(self, end: End, everything: Selector) -> Selector:
        end = end.without(self._local(self._excluded))
        if self._included and not end.paths and everything is not _CODE:
            end = end._replace(paths=self._included)
        selector = end.selector(everything)
        start = End(end.paths or [f"^{root}/" for root in self._roots])
        if self._included and end.paths != self._included and not start.lies_within(self._included):
            outside = Selector(f"!{pattern_of(self._included)}", "files")
            return selector._replace(exceptions=(*selector.exceptions, outside))
        return selector

    @staticmethod
    def _local(expressions: Sequence[str]) -> list[str]:
        """Leaves out those that are about installed packages, which no repository holds."""
        every = (branch for expression in expressions for branch in branches(expression))
        return [b for b in every if not re.fullmatch(r"[^|]*node_modules.*|\(\^\|/\)node_m.*", b)]

    def _detours(self, spared: Sequence[str] = ()) -> list[str]:
        """No cycle or chain leads through a file that it leaves out."""
        ends = [pattern_of(out)] if (out := [*self._local(self._excluded), *spared]) else []
        ends += [f"!{pattern_of(self._included)}"] if self._included else []
        return [f'"{_ANY_FILE.name}" -> "{end}"' for end in ends]

    # Rules

    def _forbidding(self, title: str, table: Table) -> Block:
        origin, to, via = table.table("from"), table.table("to"), table.table("to").table("viaOnly")
        wanted, unwanted = set(to.texts("dependencyTypes")), set(to.texts("dependencyTypesNot"))
        if wanted and wanted <= {"deprecated"}:
            raise Unconvertible("only a registry knows which packages are deprecated")
        unknown = [*origin.keys_beside((*_PATHS, "orphan")), *to.keys_beside(_TO)]
        unknown += [f"viaOnly.{key}" for key in via.keys_beside(("pathNot", "dependencyTypesNot"))]
        unknown += ["module"] * ("module" in table.values)
        unknown += ["scope"] * (table.text("scope", "module") != "module")
        unknown += [f"{key}: false" for key in _SWITCHES if not to.flag(key, True)]
        unknown += ["orphan: false"] * (not origin.flag("orphan", True))
        unknown += sorted((wanted | unwanted - _TYPE_ONLY) - _TYPES)
        unknown += sorted(set(via.texts("dependencyTypesNot")) - _TYPE_ONLY)
        if unknown:
            raise Unconvertible(f"archproof has nothing like {', '.join(unknown)}")
        source, target, ignored = self._source(_end(origin)), _end(to), []
        if origin.flag("orphan"):
            rules = [f"deny orphan in {source}"]
        elif to.flag("circular"):
            rules = [f"deny file_cycle in {source}"]
            ignored = self._detours([*via.texts("pathNot"), *to.texts("viaNot")])
            ignored += self._unless_to(_end(origin), target)
        elif to.flag("couldNotResolve"):
            rules = [f"deny unresolved_import in {source}"]
            self._note_unresolved(title, target)
        elif to.flag("moreThanOneDependencyType"):
            rules = [f"deny duplicate_package in {self._sparing(source, target)}"]
        elif to.flag("reachable"):
            files = self._in_scope(target, _ANY_FILE)
            rules, ignored = [f"deny import_chain {source} -> {files}"], self._detours()
            if on_packages := self._package_rules(source, target, _TYPES):
                self._note(title, "weaker", "only a direct import of a package fails")
                rules += on_packages
        else:
            rules = list(self._import_rules(title, source, target, wanted, unwanted))
        if not rules:
            raise Unconvertible("it can match nothing that the options let dependency-cruiser see")
        skips_types = not _TYPE_ONLY.isdisjoint([*unwanted, *via.texts("dependencyTypesNot")])
        return Block(
            title,
            rules,
            table.text("comment", "") or None,
            ignore_type_only=skips_types or self._ignores_types,
            ignored_imports=ignored,
            is_warning=table.choice("severity", _SEVERITIES) != "error",
            is_optional=True,
        )

    def _unless_to(self, source: End, target: End) -> list[str]:
        """A cycle counts only if its first import also fits the rule's `to`."""
        if not (target.paths or target.exceptions):
            return []
        start = source.selector(_ANY_FILE)
        lines = [f'{start} -> "{pattern_of(target.exceptions)}"'] if target.exceptions else []
        return lines + ([f'{start} -> "!{pattern_of(target.paths)}"'] if target.paths else [])

    def _note_unresolved(self, title: str, target: End) -> None:
        types = (
            rule.table("to").texts("dependencyTypes") for rule in self._settings.tables("forbidden")
        )
        if not any("npm-no-pkg" in listed for listed in types):
            reason = "archproof installs nothing, so add `deny undeclared_package` for packages"
            self._note(title, "weaker", reason)
        if target.paths or target.exceptions:
            self._note(title, "stricter", "it holds for every import that leads nowhere")

    def _import_rules(
        self, title: str, source: Selector, target: End, wanted: set[str], unwanted: set[str]
    ) -> Iterator[str]:
        types = (wanted or _TYPES) - unwanted
        local = End(self._local(target.paths), self._local(target.exceptions))
        if "local" in types and (local.paths or not target.paths):
            yield f"deny import {source} -> {self._in_scope(local, _ANY_FILE)}"
        if "npm" in types and not types.issuperset(_ENTRIES) and not wanted - {"npm", "core"}:
            self._note(title, "stricter", "it holds for packages however they are declared")
        yield from self._package_rules(source, target, types)
        entries = dict.fromkeys(_ENTRIES[name] for name in sorted(types & _ENTRIES.keys()))
        for entry in entries if "npm" not in types and self._sees_packages else ():
            if target.paths:
                raise Unconvertible(f"a rule on {entry} packages cannot name single ones")
            yield f"deny {entry}_package in {self._sparing(source, target)}"
            if entry == "dev":
                self._note_dev(title, source)

    def _note_dev(self, title: str, source: Selector) -> None:
        patterns = (
            part.name.removeprefix(REGEX) for part in source.parts[1:] if part.by == "files"
        )
        judged = End([source.name.removeprefix(REGEX)] * (source.by == "files"), list(patterns))
        reason = "a package that is also declared for production, or as a peer, passes"
        if test := next(
            (path for path in self._files if is_test(path) and judged.takes(path)), None
        ):
            reason += f", and so does any import in a test such as {test}"
        self._note(title, "weaker", reason)

    def _sparing(self, source: Selector, target: End) -> Selector:
        names = on_package_names(target.exceptions, npm=True, core=False)
        # An import of types is named after its package, and never after `@types`.
        names = [name for name in names if "@types" not in name]
        spared = [Selector(pattern_of(names), "package")] if names else []
        return source._replace(exceptions=(*source.exceptions, *spared))

    @cached_property
    def _sees_packages(self) -> bool:
        scope = End(self._included, self._excluded)
        return any("node_modules" in path for path in self._included) or scope.takes(
            "node_modules/a/index.js"
        )

    @cached_property
    def _package_names(self) -> set[str]:
        facts = (placed.fact for placed in self._survey.package_imports(self._files))
        return {fact.module or fact.package or "" for fact in facts}

    def _package_rules(
        self, source: Selector, target: End, types: frozenset[str] | set[str]
    ) -> list[str]:
        spared = [
            b for path in target.exceptions for b in branches(path) if self._may_be_package(b)
        ]
        npm, core = "npm" in types and self._sees_packages, "core" in types and not self._included
        npm &= EVERY_INSTALLED not in on_package_names(spared, npm, core)
        every = [branch for path in target.paths for branch in branches(path)]
        paths = [path for path in every if "local" not in types or self._may_be_package(path)]
        names = on_package_names(paths, npm, core) if target.paths else [_STANDARD] * (not npm)
        if not (npm or core) or (target.paths and not names):
            return []
        spared = on_package_names(spared, npm, core)
        spared += [_STANDARD] * (not core and not all(name[0] == "^" for name in names or ["."]))
        return [f"deny import {source} -> {End(names, spared).selector(_ANY_PACKAGE, 'package')}"]

    def _may_be_package(self, expression: str) -> bool:
        """An expression does not say whether it is meant for files or for packages."""
        end = End([re.sub(r"\$\d", "", expression)])
        if "node_modules" in expression or any(map(end.takes, self._package_names)):
            return True
        looks_like_a_name = re.fullmatch(r"\^?(?:@[\w-]+/)?[\w@()|:?-]*\$?", expression)
        return bool(looks_like_a_name) and not any(map(end.takes, self._files))

    def _allowing(self, tables: Sequence[Table]) -> Block:
        """All is denied, and then each import that is allowed is ignored."""
        source, ignored, packages = self._source(End()), [], list[str]()
        for table in tables:
            origin, to = table.table("from"), table.table("to")
            types, target = set(to.texts("dependencyTypes")) or _TYPES, _end(to)
            unknown = [*origin.keys_beside(_PATHS), *to.keys_beside((*_PATHS, "dependencyTypes"))]
            if unknown := [*unknown, *sorted(types - _TYPES)]:
                self._note("allowed", "weaker", f"an entry's {', '.join(unknown)} is left out")
            local = End(self._local(target.paths), self._local(target.exceptions))
            if "local" in types and (local.paths or not target.paths):
                ignored.append(f"{_end(origin).selector(_ANY_FILE)} -> {local.selector(_ANY_FILE)}")
            npm, core = not types.isdisjoint(["npm", *_ENTRIES]), "core" in types
            named = [
                path for path in target.paths if "local" not in types or self._may_be_package(path)
            ]
            every = ["node_modules"] * npm + ["^"] * core
            if names := on_package_names(named if target.paths else every, npm, core):
                packages += names
                if any(_end(origin)):
                    self._note("allowed", "weaker", "a package that some files may use, all may")
        rules = [f"deny import {source} -> {self._in_scope(End(), _ANY_FILE)}"]
        if self._sees_packages:
            rules += [
                f"deny import {source} -> {End((), packages).selector(_ANY_PACKAGE, 'package')}"
            ]
        return Block(
            "allowed",
            rules,
            "Only the imports that are listed are allowed",
            ignore_type_only=self._ignores_types,
            ignored_imports=ignored,
            is_warning=self._settings.choice("allowedSeverity", _SEVERITIES) != "error",
            is_optional=True,
        )
