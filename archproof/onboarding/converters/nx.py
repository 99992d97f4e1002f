"""The options of Nx's lint rule `enforce-module-boundaries`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from archproof.deployment.files import Files
from archproof.formats.decoding import decode
from archproof.formats.globs import literal
from archproof.formats.path_patterns import REGEX, match
from archproof.languages.typescript.nx import NxProject, nx_projects
from archproof.model.fact_data import ImportData
from archproof.model.folders import parent, upwards
from archproof.model.graph import PlacedFact
from archproof.onboarding.converters.expressions import Unconvertible, pattern_of
from archproof.onboarding.converters.tables import Table
from archproof.onboarding.drafts import (
    Block,
    Difference,
    Draft,
    Effect,
    Part,
    any_of,
    below,
    distinct_names,
    spelt,
)
from archproof.onboarding.survey import CodeOverview

RULE_NAMES = ("@nx/enforce-module-boundaries", "@nrwl/nx/enforce-module-boundaries")
HOW_TO_SAVE = (
    "Save its rules as JSON, and convert that file:\n"
    "  npx eslint --print-config ANY_SOURCE_FILE > rules.json"
)
_CONSTRAINT_KEYS = (
    *("sourceTag", "allSourceTags", "onlyDependOnLibsWithTags", "notDependOnLibsWithTags"),
    *("bannedExternalImports", "allowedExternalImports"),
)
_OPTIONS = ("depConstraints", "allow", "allowCircularSelfDependency", "banTransitiveDependencies")
_DISABLED = re.compile(r"eslint-disable(-next-line|-line)?(?=\s*(?:\*/|$)|.*module-boundaries)")
_TITLE = "enforce-module-boundaries"


def settings_in(file: Table) -> Table | None:
    """Returns the rule's first setting that has constraints, with its severity."""
    configs = [file, *file.tables("overrides")]
    settings = [c.table("rules").values.get(name) for c in configs for name in RULE_NAMES]
    active = [
        {**options, "severity": level, "settings": len(list(filter(None, settings)))}
        for level, options, *_ in (s for s in settings if isinstance(s, list) and len(s) > 1)
        if isinstance(options, dict) and level not in ("off", 0)
    ]
    active.sort(key=lambda options: not options.get("depConstraints"))
    return Table(file.path, active[0]) if active else None


def convert(settings: Table, survey: CodeOverview) -> Draft:
    return _Conversion(settings, survey).draft()


class _Conversion:
    def __init__(self, settings: Table, survey: CodeOverview) -> None:
        self._settings, self._survey = settings, survey
        self._differences: list[Difference] = []
        files = Files.of_bytes(survey.listing.files, survey.revision.read)
        self._code_folders = {above for path in survey.code for above in upwards(parent(path))}
        self._projects = [p for p in nx_projects(files) if p.folder in self._code_folders]
        if not self._projects:
            raise settings.error("this repository has no Nx project with code")
        self._parts = self._components()
        by_folder = {f: name for name, f in survey.ownership(self._parts).folders().items()}
        self._names = {project: spelt(by_folder[project.folder]) for project in self._projects}

    def draft(self) -> Draft:
        settings, constraints = self._settings, self._settings.tables("depConstraints")
        rules = [rule for constraint in constraints for rule in self._rules(constraint)]
        sources = [self._source(constraint) for constraint in constraints]
        if sources and "*" not in sources:
            known = dict.fromkeys(tag for c in constraints for tag in self._source_tags(c))
            rules.append(f"deny flow * except {self._tag(list(known))} -> *")
        projects = ["deny cycle"] * (len(self._projects) > 1)
        if applications := ", ".join(self._applications()):
            projects.append(f"deny flow * -> {applications}")
        projects += ["deny undeclared_package in *"] * settings.flag("banTransitiveDependencies")
        for key in settings.keys_beside((*_OPTIONS, "severity", "settings")):
            if settings.values[key]:
                self._note(f"the option {key}", "not_converted", "archproof has nothing like it")
        if settings.values["settings"] != 1:
            self._note(
                _TITLE, "stricter", "it is set more than once, and one setting holds for all"
            )
        reason = "it does not matter how an import is written: by a relative path, by the project's"
        reason += " own name, or statically although the library is lazy-loaded"
        self._note(_TITLE, "weaker", reason)
        common = Block(
            "",
            (),
            excuses=self._is_excused,
            ignored_imports=self._allowed(),
            is_warning=settings.values["severity"] in ("warn", 1),
            is_optional=True,
        )
        because = "No projects form a cycle, and none imports an application"
        blocks = [
            common._replace(name="Tags", rules=list(dict.fromkeys(rules))),
            common._replace(name="Projects", rules=projects, because=because),
        ]
        return Draft("", self._parts, [b for b in blocks if b.rules], (), self._differences)

    def _note(self, title: str, effect: Effect, reason: str) -> None:
        self._differences.append(Difference(title, effect, reason))

    def _components(self) -> list[Part]:
        """A folder of projects becomes a family, which also takes in those that are added later."""
        folders = {project.folder for project in self._projects}
        holders = {above for folder in folders for above in upwards(folder)}
        strays = {parent(folder) for folder in self._code_folders - holders}
        nested = {
            f for f in folders if f and not folders.isdisjoint(set(upwards(parent(f))) - {""})
        }
        places: dict[tuple[str, bool], None] = {}
        for folder in sorted(folders):
            is_member = (
                bool(parent(folder)) and parent(folder) not in strays and folder not in nested
            )
            places[parent(folder) if is_member else folder, is_member] = None
        names = distinct_names([folder.split("/") for folder, _ in places], "Root")
        parts = [
            Part(name, below(folder, "*" if is_family else "**"), is_family=is_family)
            for name, (folder, is_family) in zip(names, places, strict=True)
        ]
        comment = "Each project has the tags in its project.json or package.json."
        return [parts[0]._replace(comment=comment), *parts[1:]]

    def _applications(self) -> Iterator[str]:
        by_family: dict[str, list[NxProject]] = defaultdict(list)
        for project, name in self._names.items():
            by_family[name.partition(".")[0]].append(project)
        for family, projects in by_family.items():
            applications = [self._names[project] for project in projects if project.is_application]
            yield from [family] if len(applications) == len(projects) else applications

    # Constraints

    def _rules(self, constraint: Table) -> Iterator[str]:
        source = self._source(constraint)
        title = f"the constraint on {', '.join(self._source_tags(constraint))}"
        for key in constraint.keys_beside(_CONSTRAINT_KEYS):
            self._note(title, "weaker", f"archproof has nothing like `{key}`")
        allowed = constraint.texts("onlyDependOnLibsWithTags")
        if allowed and "*" not in allowed:
            yield f"deny flow {source} -> * except {self._tag(allowed)}"
        elif not allowed and "onlyDependOnLibsWithTags" in constraint.values:
            yield f'deny flow {source} -> tag "*"'  # to Nx, that leaves the projects with no tag
        if denied := constraint.texts("notDependOnLibsWithTags"):
            yield f"deny reach {source} -> {self._tag(denied)}"
        try:
            if banned := constraint.texts("bannedExternalImports"):
                yield f"deny import {source} -> {_packages(banned)} except {_packages(['node:*'])}"
            if "allowedExternalImports" in constraint.values:
                spared = ["node:*", *constraint.texts("allowedExternalImports")]
                yield f'deny import {source} -> package "*" except {_packages(spared)}'
        except Unconvertible as error:
            self._note(title, "weaker", str(error))

    def _source_tags(self, constraint: Table) -> list[str]:
        return constraint.texts("allSourceTags") or [constraint.text("sourceTag")]

    def _source(self, constraint: Table) -> str:
        first, *others = self._source_tags(constraint)
        if not others:
            return self._tag([first])
        lacking = [
            self._names[project]
            for project in self._projects
            if _has(project, first) and not all(_has(project, tag) for tag in others)
        ]
        reason = f"it also holds for a new project that has only the tag {first}"
        self._note(f"the constraint on {', '.join([first, *others])}", "stricter", reason)
        return self._tag([first]) + (f" except {', '.join(lacking)}" if lacking else "")

    def _tag(self, tags: Sequence[str]) -> str:
        if "*" in tags:
            return "*"
        globs = []
        for tag in tags:
            if _is_expression(tag):
                known = sorted({own for project in self._projects for own in project.tags})
                globs += [literal(own) for own in known if _fits(own, tag)] or [literal(tag)]
                self._note(f"the tag {tag}", "weaker", "it stands for the tags that fit it today")
            else:
                globs.append("*".join(map(literal, tag.split("*"))))
        return f'tag "{any_of(globs)}"'

    # Exceptions

    def _allowed(self) -> list[str]:
        """`allow` names imports as they are written, and `ignore import` the files they lead to."""
        patterns = self._settings.texts("allow")
        files = {
            fact.target_file
            for _, fact in self._survey.facts(self._survey.code if patterns else ())
            if fact.target_file and any(_allows(p, fact.data_of(ImportData).name) for p in patterns)
        }
        if files:
            self._note(
                "the option allow", "stricter", "it covers the files that are imported today"
            )
        return [f'"**" -> "{literal(path)}"' for path in sorted(files)]

    def _is_excused(self, placed: PlacedFact) -> bool:
        """ESLint reads only scripts, and a comment can switch it off."""
        if not re.search(r"\.(?:[cm]?[jt]s|[jt]sx|vue|svelte)$", placed.file):
            return True
        line = placed.fact.line
        lines = decode(self._survey.revision.read(placed.file) or b"").split("\n")[:line]
        return any(
            (comment := _DISABLED.search(text))
            and comment[1] in (None, {line: "-line", line - 1: "-next-line"}.get(number))
            for number, text in enumerate(lines, 1)
        )


def _is_expression(tag: str) -> bool:
    return len(tag) > 2 and tag[0] == tag[-1] == "/"


def _fits(own: str, tag: str) -> bool:
    if _is_expression(tag):
        return match(REGEX + tag[1:-1], own) is not None
    return fnmatchcase(own, tag)


def _has(project: NxProject, tag: str) -> bool:
    return tag == "*" or any(_fits(own, tag) for own in project.tags)


def _allows(pattern: str, specifier: str) -> bool:
    if pattern.endswith(("/**", "/*")):
        return specifier.startswith(pattern.rstrip("*"))
    return match(REGEX + pattern, specifier) is not None


def _packages(globs: Sequence[str]) -> str:
    """Nx matches the whole of what is imported, so `lodash` leaves out `lodash/fp`."""
    expressions = ("^" + re.sub(r"\.?\*", ".*", glob) + "$" for glob in globs)
    return f'package "{pattern_of(list(expressions))}"'
