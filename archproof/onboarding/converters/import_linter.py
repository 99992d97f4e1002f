"""import-linter's contracts."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations, permutations, product
from typing import NamedTuple

from archproof.diagrams.ordering import top_down
from archproof.formats.globs import literal, matcher
from archproof.languages import is_test
from archproof.model.folders import parent
from archproof.model.graph import PlacedFact
from archproof.onboarding.converters.bans import (
    REST,
    Pair,
    chain_rules,
    flow_rules,
    package_rules,
    unread_source,
)
from archproof.onboarding.converters.modules import (
    Components,
    ModuleIndex,
    Named,
    is_within,
    matches,
)
from archproof.onboarding.converters.packages import Packages
from archproof.onboarding.converters.tables import Table
from archproof.onboarding.drafts import (
    Block,
    Difference,
    Draft,
    Effect,
    any_of,
    below,
    distinct_names,
)
from archproof.onboarding.survey import CodeOverview

# A contract's rules can be written only when all contracts have named their modules.
Rules = Callable[[Components], list[str]]

_EXCUSING = ("ignore_imports", "ignored_imports", "allowed_imports")
_COMMON = (
    *("id", "name", "type", "broken_contract_guidance", *_EXCUSING),
    *("unmatched_ignore_imports_alerting", "unmatched_ignored_imports_alerting"),
)
_OPTIONS = {
    "forbidden": ("source_modules", "forbidden_modules", "allow_indirect_imports", "as_packages"),
    "independence": ("modules",),
    "layers": ("layers", "containers", "exhaustive", "exhaustive_ignores"),
    "protected": ("protected_modules", "allowed_importers", "as_packages"),
    "acyclic_siblings": ("ancestors", "depth", "skip_descendants"),
}
_SETTINGS = (
    *("root_package", "root_packages", "contracts", "contract_types"),
    *("include_external_packages", "exclude_type_checking_imports"),
)
_WORDS_IN_A_NAME = 5


def settings_in(file: Table) -> Table | None:
    if "importlinter" in file.values:
        sections = (name for name in file.values if name.startswith("importlinter:"))
        contracts = [
            {"id": name.rpartition(":")[2], **file.table(name).values} for name in sections
        ]
        return Table(file.path, {**file.table("importlinter").values, "contracts": contracts})
    if "importlinter" in file.table("tool").values:
        return file.table("tool").table("importlinter")
    return file if file.values.keys() & {"root_package", "root_packages"} else None


def convert(settings: Table, survey: CodeOverview) -> Draft:
    project = _Project(settings, survey)
    contracts = [_Contract(project, table) for table in settings.tables("contracts")]
    writers = [contract.rules() for contract in contracts]
    components = Components(survey, project.index, project.named, project.parents)
    project.differences += map(unread_source, components.unread)
    blocks = []
    names = distinct_names([[contract.short_name] for contract in contracts], "Contract")
    for name, contract, write in zip(names, contracts, writers, strict=True):
        if rules := write(components):
            blocks.append(contract.block(name, rules))
        elif not any(difference.rule == contract.title for difference in project.differences):
            contract.note("not_converted", "it forbids nothing among the modules that exist")
    return Draft("", [*components.parts, REST], blocks, differences=project.differences)


class _Tier(NamedTuple):
    modules: list[Named]
    are_independent: bool


class _Project:
    def __init__(self, settings: Table, survey: CodeOverview) -> None:
        self.survey = survey
        self.packages = settings.texts("root_packages") or [settings.text("root_package")]
        self.ignores_types = settings.flag("exclude_type_checking_imports")
        folders = {self._folder_of(package, settings): package for package in self.packages}
        files = [p for p in survey.code if p.startswith(tuple(f"{folder}/" for folder in folders))]
        roots = [folder[: -len(package)].rstrip("/") for folder, package in folders.items()]
        self.index = ModuleIndex(set(files), roots)
        self.outside = Packages(survey, self.index.module_of)
        self._roots = sorted(set(roots))
        self.named = [Named(package) for package in self.packages]
        self.parents: list[str] = []  # of wildcards
        self.differences = [
            Difference(f"the setting {key}", "not_converted", "archproof does not know it")
            for key in settings.keys_beside(_SETTINGS)
        ]

    def is_internal(self, expression: str) -> bool:
        return expression.startswith("*") or any(is_within(expression, p) for p in self.packages)

    def glob_of(self, expression: str) -> str | None:
        """Globs for the files of just these modules. A wildcard also takes later ones."""
        module_of = self.index.module_of
        files = [path for path, module in module_of.items() if matches(expression, module)]
        if not files or "*" not in expression:
            return any_of(map(literal, files)) if files else None
        *packages, last = expression.split(".")
        folders = "".join("*/**/" if package == "**" else f"{package}/" for package in packages)
        own = "!(__init__)" if last in ("*", "**") else last
        inside = "*/**/*.py" if last == "**" else f"{last}/__init__.py"
        globs = [below(root, f"{folders}{{{own}.py,{inside}}}") for root in self._roots]
        globs = [glob for glob in globs if any(map(matcher(glob), files))]
        stubs = (path for path in files if not any(matcher(glob)(path) for glob in globs))
        return any_of([*globs, *map(literal, stubs)])

    def _folder_of(self, package: str, settings: Table) -> str:
        """import-linter imports the package to find it. We take the likeliest folder."""
        ending, code = "/" + package.replace(".", "/"), self.survey.code
        globs = [
            folder
            for folder in self.survey.listing.directories
            if f"/{folder}".endswith(ending)
            and any(path.startswith(f"{folder}/") and path.endswith(".py") for path in code)
        ]
        if not globs:
            raise settings.error(f"the root package '{package}' is not in this repository")

        def doubt(folder: str) -> tuple[object, ...]:
            has_init = f"{folder}/__init__.py" in self.survey.listing.files
            is_near = folder.startswith(parent(settings.path))
            return (
                not is_near,
                is_test(f"{parent(folder)}/"),
                not has_init,
                folder.count("/"),
                folder,
            )

        return min(globs, key=doubt)


class _Contract:
    def __init__(self, project: _Project, table: Table) -> None:
        self._project, self._index, self._table = project, project.index, table
        self._name = table.text("name", table.text("id", "unnamed"))
        self.title = f"'{self._name}'"
        words = " ".join(self._name.split()[:_WORDS_IN_A_NAME])
        self.short_name = words if table.text("id", "0").isdigit() else table.text("id")

    def note(self, effect: Effect, reason: str) -> None:
        self._project.differences.append(Difference(self.title, effect, reason))

    def rules(self) -> Rules:
        kind = self._table.text("type")
        if kind not in _OPTIONS:
            self.note("not_converted", f"archproof has no rule like the contract type '{kind}'")
            return lambda components: []
        for key in self._table.keys_beside((*_COMMON, *_OPTIONS[kind])):
            self.note("not_converted", f"archproof does not know its option '{key}'")
        return {
            "forbidden": self._forbidden,
            "independence": self._independence,
            "layers": self._layers,
            "protected": self._protected,
            "acyclic_siblings": self._acyclic_siblings,
        }[kind]()

    def block(self, name: str, rules: list[str]) -> Block:
        written = [text for key in _EXCUSING for text in self._table.texts(key)]
        ignored = [[end.strip() for end in line.split("->")] for line in written]
        if any(len(ends) != 2 for ends in ignored):
            raise self._table.error(f"each ignored import of {self.title} must read 'a -> b'")
        outside = [ends for ends in ignored if not self._project.is_internal(ends[1])]
        if any("*" in source for source, _ in outside):
            reason = "the baseline holds its ignored imports of other packages as they are today"
            self.note("stricter", f"{reason}, so a new one fails although a wildcard excuses it")
        inside = [pair for ends in ignored if ends not in outside for pair in self._globs(*ends)]
        module_of = self._index.module_of

        def excuses(placed: PlacedFact) -> bool:
            if placed.file not in module_of:
                return True  # import-linter reads nothing outside its root packages
            source, package = module_of[placed.file], placed.fact.package
            return package is not None and any(
                matches(a, source) and matches(b, package) for a, b in ignored
            )

        guidance = " ".join(self._table.texts("broken_contract_guidance"))
        because = f"{self._name}. {guidance}" if guidance else self._name
        return Block(name, rules, because, None, self._project.ignores_types, excuses, inside)

    def _globs(self, source: str, target: str) -> Iterator[str]:
        """The globs of an ignored import's two ends, if both exist."""
        importers, imported = map(self._project.glob_of, (source, target))
        if importers and imported:
            yield f'"{importers}" -> "{imported}"'
        else:
            reason = f"the ignored import '{source} -> {target}' names no module, and is left out"
            self.note("stricter", reason)

    def _expand(self, expression: str, optional: bool = False) -> list[str]:
        """An `optional` module may be missing, and is then covered once it appears."""
        modules = self._index.matching(expression)
        is_awaited = not modules and optional and self._project.is_internal(expression)
        if is_awaited and self._index.future_stems(expression):
            return [expression]
        if not modules:
            self.note("weaker", f"no module matches '{expression}', so that part is left out")
        elif "*" in expression:
            self.note("weaker", f"'{expression}' was expanded, and may miss a module added later")
            if expression.endswith(".*") and expression.count("*") == 1:
                self._project.parents.append(expression.removesuffix(".*"))
        return modules

    def _named(self, expressions: list[str], optional: bool = False) -> list[Named]:
        as_package = self._table.flag("as_packages", True)
        named = [Named(m, as_package) for e in expressions for m in self._expand(e, optional)]
        self._project.named += named
        return named

    def _listed(self, key: str) -> list[Named]:
        return self._named(self._table.texts(key, required=True))

    def _package_globs(self, names: list[str]) -> list[str]:
        problems = {glob: self._project.outside.problem(glob) for glob in map(literal, names)}
        for problem in filter(None, problems.values()):
            self.note("not_converted", problem)
        return [glob for glob, problem in problems.items() if not problem]

    def _chains(self, pairs: list[tuple[Named, Named]]) -> Rules:
        return lambda components: chain_rules(_between(components, pairs), components.families)

    def _forbidden(self) -> Rules:
        forbidden = self._table.texts("forbidden_modules", required=True)
        outside = [module for module in forbidden if not self._project.is_internal(module)]
        sources = self._listed("source_modules")
        targets = self._named(
            [module for module in forbidden if module not in outside], optional=True
        )
        pairs, globs = list(product(sources, targets)), self._package_globs(outside)
        is_direct = self._table.flag("allow_indirect_imports")
        if globs and not is_direct:
            reason = f"only a direct import of {', '.join(globs)} fails, not one through a chain"
            self.note("weaker", reason)

        def write(components: Components) -> list[str]:
            if is_direct:
                rules = flow_rules(_between(components, pairs), [*components.everything, REST.name])
            else:
                rules = self._chains(pairs)(components)
            return rules + package_rules(components.read(components.of(*sources)), globs)

        return write

    def _independence(self) -> Rules:
        return self._chains(list(permutations(self._listed("modules"), 2)))

    def _layers(self) -> Rules:
        containers = [m for text in self._table.texts("containers") for m in self._expand(text)]
        prefixes = (
            [f"{container}." for container in containers]
            if self._table.texts("containers")
            else [""]
        )
        stacks = [list(self._tiers(prefix)) for prefix in prefixes]
        if self._table.flag("exhaustive"):
            self.note("weaker", "it is not exhaustive: a module that is in no layer fails nothing")
        return lambda components: [rule for tiers in stacks for rule in _layered(components, tiers)]

    def _tiers(self, prefix: str) -> Iterator[_Tier]:
        for line in self._table.texts("layers", required=True):
            modules = []
            for tail in map(str.strip, line.replace(":", "|").split("|")):
                modules += self._named([prefix + tail.strip("()")], optional=tail.startswith("("))
            yield _Tier(modules, are_independent="|" in line)

    def _protected(self) -> Rules:
        written = self._table.texts("protected_modules", required=True)
        outside = [module for module in written if not self._project.is_internal(module)]
        protected = self._named([module for module in written if module not in outside])
        allowed, globs = self._listed("allowed_importers"), self._package_globs(outside)

        def write(components: Components) -> list[str]:
            free = components.of(*allowed)
            others = components.read(name for name in components.everything if name not in free)
            inner = [components.of(named) for named in protected]
            pairs = [(a, b) for names in inner for a in others if a not in names for b in names]
            packages = package_rules(others, globs)
            return flow_rules(pairs, [*components.everything, REST.name]) + packages

        return write

    def _acyclic_siblings(self) -> Rules:
        written = self._table.texts("ancestors", required=True)
        ancestors = [module for expression in written for module in self._expand(expression)]
        broods = [self._named(self._index.matching(f"{ancestor}.*")) for ancestor in ancestors]
        reason = "only today's children of each ancestor are checked, and not those further down"
        self.note("weaker", reason)

        def write(components: Components) -> list[str]:
            read = ([m for m in brood if components.read(components.of(m))] for brood in broods)
            return [self._acyclic(components, siblings) for siblings in read if len(siblings) > 1]

        return write

    def _acyclic(self, components: Components, siblings: list[Named]) -> str:
        tiers = {
            sibling.module: ", ".join(components.read(components.of(sibling)))
            for sibling in siblings
        }
        if len(components.of(*siblings)) == len(siblings):
            return f"deny cycle among {', '.join(tiers.values())}"
        # A cycle between packages need not be one between the components that they were cut into.
        self.note("stricter", "other rules split these siblings, so their order of today is fixed")
        depth = siblings[0].module.count(".") + 1
        sibling_of = {
            path: ".".join(module.split(".")[:depth])
            for path, module in self._index.module_of.items()
        }
        imports = self._project.survey.imports(sibling_of, not self._project.ignores_types)
        ends = ((sibling_of[a], sibling_of.get(b, "")) for a, b in imports)
        weights = Counter((a, b) for a, b in ends if a in tiers and b in tiers)
        return "layers " + " > ".join(tiers[tier] for tier in top_down(tiers, weights))


def _layered(components: Components, tiers: list[_Tier]) -> list[str]:
    upwards = [
        pair for high, low in combinations(tiers, 2) for pair in product(low.modules, high.modules)
    ]
    rows = list(filter(None, (components.of(*tier.modules) for tier in tiers)))
    names = [name for row in rows for name in row]
    # `layers` cannot say it if one layer lies inside another, or if one cannot be read.
    if len(rows) > 2 and len(set(names)) == len(names) == len(components.read(names)):
        rules = ["layers " + "\n     > ".join(map(", ".join, rows)) + " by import_chain"]
    else:
        rules = chain_rules(_between(components, upwards), components.families)
    for tier in (tier for tier in tiers if tier.are_independent):
        apart = list(permutations(tier.modules, 2))
        rules += chain_rules(_between(components, apart), components.families)
    return rules


def _between(components: Components, pairs: list[tuple[Named, Named]]) -> Iterator[Pair]:
    """Where one module holds the other, the inner one is taken out of the outer."""
    inside = {named: components.of(named) for named in {end for pair in pairs for end in pair}}
    for source, target in pairs:
        sources, targets = inside[source], inside[target]
        if set(targets) <= set(sources):
            sources = [name for name in sources if name not in targets]
        yield from product(components.read(sources), [n for n in targets if n not in sources])
