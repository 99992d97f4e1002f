"""tach's modules and layers."""

import re
from collections.abc import Callable, Iterator
from itertools import product

from archproof.formats.globs import glob_problem, literal_prefix, matcher
from archproof.model.folders import join, parent
from archproof.model.graph import PlacedFact
from archproof.onboarding.converters.bans import (
    REST,
    flow_rules,
    only,
    package_rules,
    unread_source,
)
from archproof.onboarding.converters.modules import PYTHON_FILES, Components, ModuleIndex, Named
from archproof.onboarding.converters.packages import Packages
from archproof.onboarding.converters.tables import Table, parse
from archproof.onboarding.drafts import Block, Difference, Draft, Part, any_of, below
from archproof.onboarding.survey import CodeOverview

_ROOT = "<root>"
_ROOT_NAME = "Unassigned_"  # no module's name has an underscore at its end
_ROOT_MODES = ("ignore", "allow", "dependenciesonly", "forbid")
_DOMAIN_FILE = "tach.domain.toml"
_DOMAIN_ROOT = "<domain_root>"
_DEFAULT_EXCLUDE = ["**/tests", "**/docs", "**/venv"]
_SETTINGS = (
    *("modules", "layers", "exclude", "source_roots", "root_module", "interfaces", "rules"),
    *("ignore_type_checking_imports", "forbid_circular_dependencies", "layers_explicit_depends_on"),
    *("cache", "respect_gitignore", "plugins"),  # these bear on no rule
)
_MODULE_KEYS = (
    *("path", "paths", "depends_on", "cannot_depend_on", "cannot_depend_on_external"),
    *("layer", "visibility", "utility", "unchecked"),
)
_LENIENCY = "while tach lets some through, as from a module without depends_on"
_IGNORED = re.compile(r"#\s*tach-ignore")


def settings_in(file: Table) -> Table | None:
    if "tach" in file.table("tool").values:
        return file.table("tool").table("tach")
    return file if file.values.keys() & {"modules", "source_roots"} else None


def convert(settings: Table, survey: CodeOverview) -> Draft:
    project = _Project(settings, survey)
    ignores_types = settings.flag("ignore_type_checking_imports", True)
    excuses = _ignore_comments(survey)
    rules = {
        "Layering": (project.layer_rules(), "A module may not import from a higher layer"),
        "Dependencies": (project.dependency_rules(), "A module imports only what it declares"),
    }
    blocks = [
        Block(name, lines, because, None, ignores_types, excuses)
        for name, (lines, because) in rules.items()
        if lines
    ]
    if settings.flag("forbid_circular_dependencies") and (cycles := project.cycle_rules()):
        blocks.append(Block("Acyclic", cycles, None, None, ignores_types, lambda fact: True))
        reason = "it judges the imports, not the declarations; the baseline holds today's cycles"
        project.differences.append(Difference("forbid_circular_dependencies", "stricter", reason))
    return Draft("", project.parts(), blocks, differences=project.differences)


def _ignore_comments(survey: CodeOverview) -> Callable[[PlacedFact], bool]:
    def excuses(placed: PlacedFact) -> bool:
        if not placed.file.endswith((".py", ".pyi")):
            return True  # tach reads only Python
        number = placed.fact.line
        above = survey.revision.line(placed.file, number - 1).strip() if number > 1 else ""
        return bool(
            _IGNORED.match(above) or _IGNORED.search(survey.revision.line(placed.file, number))
        )

    return excuses


class _Project:
    def __init__(self, settings: Table, survey: CodeOverview) -> None:
        self._settings, self._survey = settings, survey
        self.differences = list(_unconverted(settings))
        top = parent(settings.path)
        patterns = [join(top, text) for text in settings.texts("source_roots") or ["."]]
        excluded = settings.texts("exclude") if "exclude" in settings.values else _DEFAULT_EXCLUDE
        # An entry names files or a folder, and only the tree can tell which.
        globs = [
            below(top, pattern.rstrip("/") + tail) for pattern in excluded for tail in ("", "/**")
        ]
        for glob in filter(None, (*patterns, *globs)):
            if problem := '"' in glob or not glob.isprintable() or glob_problem(glob):
                raise settings.error(f"{glob!r} is no usable glob" if problem is True else problem)
        folders = sorted(survey.listing.directories)
        self._roots = [f for f in folders if any(f == p or (p and matcher(p)(f)) for p in patterns)]
        self._excluded = {glob: list(filter(matcher(glob), survey.code)) for glob in globs}
        files = set(survey.code).difference(*self._excluded.values())
        self._index = ModuleIndex(files, self._roots)
        self._modules = dict(self._declared())
        named = (Named(module) for module in self._modules if module != _ROOT)
        self._components = Components(survey, self._index, named)
        self._packages = Packages(survey, self._index.module_of)
        self.differences += map(unread_source, self._components.unread)
        self._root_mode = settings.choice("root_module", _ROOT_MODES)
        if self._root_mode == "ignore" or not self._roots:
            self._modules.pop(_ROOT, None)
        else:
            self._modules.setdefault(_ROOT, Table(settings.path, {"depends_on": []}))
        self._layers = settings.tables("layers", short_for="name")

    def parts(self) -> list[Part]:
        parts = list(self._components.parts)
        if _ROOT in self._modules:
            glob = any_of(below(root, PYTHON_FILES) for root in self._roots)
            comment = "tach's <root>: the files in no module."
            parts.append(Part(_ROOT_NAME, glob, comment=comment, optional=True))
        excluded = {glob: files for glob, files in self._excluded.items() if files}
        parts = [part._replace(exclude=_excludes_for(part.glob, excluded)) for part in parts]
        return [*parts, REST]

    def cycle_rules(self) -> list[str]:
        names = self._components.read(n for module in self._modules for n in self._names(module))
        return [f"deny cycle among {', '.join(names)}"] if len(names) > 1 else []

    def layer_rules(self) -> list[str]:
        checked = list(filter(self._is_checked, self._modules))
        tiers = [
            ", ".join(n for m in checked if self._layer_of(m) == level for n in self._names(m))
            for level in range(len(self._layers))
        ]
        tiers = list(filter(None, tiers))
        return ["layers " + "\n     > ".join(tiers)] if len(tiers) > 1 else []

    def dependency_rules(self) -> list[str]:
        everything = [name for module in self._modules for name in self._names(module)]
        everything.append(REST.name)
        rules = []
        for module, table in self._modules.items():
            if not self._is_checked(module):
                continue
            packages = self._denied_packages(module)
            denied = [n for m in self._modules if self._denies(module, m) for n in self._names(m)]
            for name in self._names(module):
                if "depends_on" in table.values:
                    rules.append(only(name, [n for n in everything if n not in (name, *denied)]))
                else:
                    rules += flow_rules(product([name], denied), everything)
                rules += package_rules([name], packages)
        return rules

    def _is_checked(self, module: str) -> bool:
        is_read = set(self._components.unread).isdisjoint(self._names(module))
        return is_read and not self._modules[module].flag("unchecked")

    def _denied_packages(self, module: str) -> list[str]:
        globs = []
        for name in self._modules[module].texts("cannot_depend_on_external"):
            glob = self._packages.of_distribution(name)
            if problem := self._packages.problem(glob):
                self.differences.append(Difference(f"the module '{module}'", "weaker", problem))
            else:
                globs.append(glob)
        return globs

    def _denies(self, source: str, target: str) -> bool:
        if source == target:
            return False
        ours, theirs = self._modules[source], self._modules[target]
        if target == _ROOT and self._root_mode != "allow":
            return True
        is_hidden = not any(_matches(text, source) for text in theirs.texts("visibility"))
        if "visibility" in theirs.values and is_hidden:
            return True
        upper, lower = self._layer_of(source), self._layer_of(target)
        if upper is not None and lower is not None and upper != lower:
            if upper > lower:
                # The `layers` rule says so, but it leaves out the modules that are not checked.
                return "depends_on" in ours.values or not self._is_checked(target)
            if any(layer.flag("closed") for layer in self._layers[upper + 1 : lower]):
                return True
            if theirs.flag("utility") or not self._settings.flag("layers_explicit_depends_on"):
                return False

        def lists(key: str) -> bool:
            return any(_matches(table.text("path"), target) for table in ours.tables(key, "path"))

        is_undeclared = "depends_on" in ours.values and not lists("depends_on")
        return lists("cannot_depend_on") or (is_undeclared and not theirs.flag("utility"))

    def _names(self, module: str) -> list[str]:
        return [_ROOT_NAME] if module == _ROOT else self._components.own(module)

    def _layer_of(self, module: str) -> int | None:
        table, names = self._modules[module], [layer.text("name") for layer in self._layers]
        if "layer" not in table.values:
            return None
        if table.text("layer") not in names:
            raise table.error(f"the layer '{table.text('layer')}' is not among `layers`")
        return names.index(table.text("layer"))

    def _declared(self) -> Iterator[tuple[str, Table]]:
        """A later entry for a module replaces an earlier one."""
        for table in (*self._settings.tables("modules"), *self._domain_modules()):
            for path in table.texts("paths") or [table.text("path")]:
                title = f"the module '{path}'"
                modules = [
                    m
                    for m in (_ROOT, *self._index.places)
                    if m == path or (m != _ROOT and _matches(path, m))
                ]
                if not modules and self._index.future_stems(path):
                    modules = [path]  # tach only warns, and checks the module once it appears
                if not modules:
                    self.differences.append(Difference(title, "not_converted", "it has no file"))
                elif modules != [path]:
                    reason = "the pattern was expanded, and misses a module added later"
                    self.differences.append(Difference(title, "weaker", reason))
                for key in table.keys_beside(_MODULE_KEYS):
                    if table.values[key] is not False:
                        reason = f"archproof has nothing like `{key}`"
                        self.differences.append(Difference(title, "weaker", reason))
                if "visibility" in table.values:
                    reason = f"its visibility holds for every import, {_LENIENCY}"
                    self.differences.append(Difference(title, "stricter", reason))
                yield from ((module, table) for module in modules)

    def _domain_modules(self) -> Iterator[Table]:
        """What a package declares for itself, in names that start at that package."""
        for domain, places in self._index.places.items():
            for path in (f"{place}/{_DOMAIN_FILE}" for place in places):
                if path in self._survey.listing.files:
                    file = parse(path, self._survey.revision.read(path) or b"")
                    self.differences += _interfaces(file)
                    if "root" in file.values:
                        root = {**file.table("root").values, "path": _DOMAIN_ROOT}
                        yield _in_domain(Table(path, root), domain)
                    yield from (_in_domain(table, domain) for table in file.tables("modules"))


def _excludes_for(glob: str, excluded: dict[str, list[str]]) -> list[str]:
    """The globs of the excluded code that a component would otherwise have, now or later."""
    return [
        other
        for other, files in excluded.items()
        if ("**" in glob and other.startswith("**/")) or any(map(matcher(glob), files))
    ]


def _matches(pattern: str, module: str) -> bool:
    """tach matches a name as if it were a path, and `a.**` takes in `a` itself."""
    glob = re.sub(r"/\*\*$", "{,/**}", pattern.replace(".", "/"))
    if literal_prefix(glob) == glob or glob_problem(glob):
        return pattern == module
    return matcher(glob)(module.replace(".", "/"))


def _in_domain(module: Table, domain: str) -> Table:
    def whole(name: str) -> str:
        if name.startswith("//"):
            return name.removeprefix("//")
        return domain if name == _DOMAIN_ROOT else f"{domain}.{name}"

    names = {"paths": module.texts("paths") or [module.text("path")]}
    for key in module.values.keys() & {"depends_on", "cannot_depend_on", "visibility"}:
        names[key] = [table.text("path") for table in module.tables(key, "path")]
    resolved = {key: list(map(whole, members)) for key, members in names.items()}
    return Table(module.path, {**module.values, **resolved})


def _interfaces(file: Table) -> list[Difference]:
    guarded = (", ".join(table.texts("from")) or "all" for table in file.tables("interfaces"))
    reason = "they expose names, and archproof guards files: see `public` and `require public`"
    title = f"the interfaces in {file.path} (of {', '.join(guarded)})"
    return [Difference(title, "not_converted", reason)] if file.tables("interfaces") else []


def _unconverted(settings: Table) -> Iterator[Difference]:
    yield from _interfaces(settings)
    for key in settings.keys_beside(_SETTINGS):
        if settings.values[key]:
            yield Difference(f"the setting {key}", "not_converted", "archproof has nothing like it")
    for key, level in settings.table("rules").values.items():
        if key == "local_imports" and level != "error":
            yield Difference(f"rules.{key}", "stricter", "an import inside a function counts too")
        elif key != "local_imports" and level == "error":
            yield Difference(f"rules.{key}", "not_converted", "archproof has nothing like it")
    root_mode = settings.choice("root_module", _ROOT_MODES)
    if root_mode == "dependenciesonly":
        yield Difference("root_module", "stricter", f"every import of <root> fails, {_LENIENCY}")
    if root_mode == "forbid":
        yield Difference("root_module", "weaker", "a file in no module fails only by its imports")
