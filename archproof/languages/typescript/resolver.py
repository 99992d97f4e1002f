"""From a specifier to files of the repository, a package outside it, or the reason for neither."""

from typing import NamedTuple

from archproof.languages.analysis import Project
from archproof.languages.typescript.aliases import AliasTable, Target, ToolAliases
from archproof.languages.typescript.conventions import Conventions, module_aliases
from archproof.languages.typescript.lookup import FileLookup, Mode, is_declaration
from archproof.languages.typescript.manifests import strings
from archproof.languages.typescript.packages import Packages
from archproof.languages.typescript.paths import below, best_match, is_relative
from archproof.languages.typescript.references import Form
from archproof.languages.typescript.specifiers import (
    Outside,
    builtin,
    by_scheme,
    installed,
    split_package,
    without_bundler_syntax,
)
from archproof.languages.typescript.tsconfig import JAVASCRIPT, Config, Configs
from archproof.model.folders import join, parent


class Resolution(NamedTuple):
    files: tuple[str, ...] = ()
    outside: Outside | None = None
    failure: str | None = None  # with `outside`: why it may not be that package after all
    sought: tuple[str, ...] = ()  # the paths at which no file was found
    problems: tuple[str, ...] = ()  # of manifests that were met on the way


class Importer(NamedTuple):
    """All that resolution depends on in an importing file. Neighbours mostly share one."""

    directory: str
    configs: tuple[Config, ...]
    is_javascript: bool
    is_commonjs: bool  # its import statements are compiled to `require`
    other_configs: tuple[Config, ...] = ()  # their aliases are a last resort


class ImportResolver:
    def __init__(self, project: Project) -> None:
        self._packages = Packages(project)
        self._configs = Configs(project, self._packages)
        self._lookup = FileLookup(project, self._packages, self._configs)
        self.conventions = Conventions(project, self._packages)
        self._tools = ToolAliases(project, self._packages)
        self._resolved: dict[tuple[Importer, str, Form, bool], Resolution] = {}

    def origin(self, path: str) -> Importer:
        directory, configs = parent(path), self._configs.governing(path)
        is_commonjs = path.endswith((".cts", ".cjs"))
        if (
            configs
            and configs[0].resolution.startswith("node")
            and not path.endswith((".mts", ".mjs"))
        ):
            scope = self._packages.around(directory)[:1]
            is_module = any(package.fields.get("type") == "module" for package in scope)
            emits_modules = str(configs[0].value("module")).lower().startswith("es")
            is_commonjs = is_commonjs or not (is_module or emits_modules)
        others = self._configs.also_including(path, configs)
        return Importer(directory, configs, path.endswith(JAVASCRIPT), is_commonjs, others)

    def problems(self, origin: Importer) -> list[str]:
        """Returns what is wrong with the manifests that apply to a file."""
        scope = self._packages.around(origin.directory)[:1]
        return [problem for config in origin.configs for problem in config.problems] + [
            problem for package in scope for problem in package.problems
        ]

    def resolve(self, origin: Importer, specifier: str, form: Form, type_only: bool) -> Resolution:
        key = origin, specifier, form, type_only
        if key not in self._resolved:
            self._resolved[key] = self._resolve(*key)
        return self._resolved[key]

    def _resolve(self, origin: Importer, specifier: str, form: Form, type_only: bool) -> Resolution:
        if form == "path" and not specifier.startswith("/") and not by_scheme(specifier):
            specifier = f"./{specifier}"
        mode = self._mode(origin, form)
        first = self._find(origin, specifier, mode)
        if first.failure and (plain := without_bundler_syntax(specifier)) != specifier:
            return self.resolve(origin, plain, form, type_only)
        files = list(first.files)
        # The compiler's file is not always the one that runs, and rules are about both.
        for other in () if type_only and files else self._other_modes(origin, mode, first):
            files += self._find(origin, specifier, other).files
        if not files:
            return first
        if not is_relative(specifier) and self._lookup.is_output(files[0]):
            files += filter(None, [self._lookup.source_of(files[0], mode)])
        return Resolution(tuple(dict.fromkeys(files)), first.outside, problems=first.problems)

    def _mode(self, origin: Importer, form: Form) -> Mode:
        is_require = form == "require" or (form != "dynamic" and origin.is_commonjs)
        conditions = {"types", "require" if is_require else "import"}
        if not origin.configs:
            return Mode(frozenset({*conditions, "node"}))
        config = origin.configs[0]
        conditions.update(strings(config.value("customConditions")))
        if config.resolution != "bundler":
            conditions.add("node")
        suffixes = tuple(dict.fromkeys([*strings(config.value("moduleSuffixes")), ""]))
        return Mode(frozenset(conditions), suffixes, ignores_exports=config.resolution == "node10")

    def _other_modes(self, origin: Importer, mode: Mode, first: Resolution) -> list[Mode]:
        if first.outside and not first.files:
            return []
        runtime = Mode(
            mode.conditions - {"types"}, mode.module_suffixes, True, origin.is_javascript
        )
        differs = (
            origin.is_javascript or mode.ignores_exports or any(map(is_declaration, first.files))
        )
        platforms = (
            self.conventions.platforms(origin.directory) if mode.module_suffixes == ("",) else ()
        )
        return [runtime] * differs + [
            runtime._replace(module_suffixes=(platform,)) for platform in platforms
        ]

    def _find(self, origin: Importer, specifier: str, mode: Mode) -> Resolution:
        if is_relative(specifier) or specifier.startswith((".\\", "..\\")):
            resolution = self._relative(origin, specifier, mode)
        elif specifier.startswith("/") and not specifier.startswith("//"):
            resolution = self._rooted(origin, specifier, mode)
        else:
            resolution = self._with_tools(origin, specifier, mode)
            missing = tuple(base for config in origin.configs for base in config.missing_bases)
            if not builtin(specifier):
                resolution = resolution._replace(problems=resolution.problems + missing)
        if resolution.failure and (
            generated := self.conventions.generated_module(origin.directory, specifier)
        ):
            return Resolution(outside=generated)
        return resolution

    def _among(
        self, places: list[str], mode: Mode, failure: str, *, lenient: bool = True
    ) -> Resolution:
        for place in places:
            if outside := installed(place):
                if len(places) == 1:
                    return Resolution(outside=outside)
            elif file := self._lookup.module(place, mode, lenient=lenient):
                return Resolution((file,))
        for place in places if lenient else ():
            if not installed(place) and (file := self._lookup.source_of(place, mode)):
                return Resolution((file,))
        outside = next(filter(None, map(installed, places)), None)
        return (
            Resolution(outside=outside)
            if outside
            else Resolution(failure=failure, sought=tuple(places))
        )

    def _relative(self, origin: Importer, specifier: str, mode: Mode) -> Resolution:
        place = join(origin.directory, specifier)
        roots = origin.configs[0].places("rootDirs") if origin.configs else []
        rests = [rest for root in roots if (rest := below(root, place)) is not None]
        places = [place, *(join(root, min(rests, key=len)) for root in roots if rests)]
        failure = (
            "it leads out of the repository" if place.split("/")[0] == ".." else "no file matches"
        )
        if specifier.rpartition("/")[2] in ("", ".", ".."):
            file = next(
                filter(None, (self._lookup.directory(place, mode) for place in places)), None
            )
            return Resolution((file,)) if file else Resolution(failure=failure)
        return self._among(places, mode, failure)

    def _rooted(self, origin: Importer, specifier: str, mode: Mode) -> Resolution:
        """A dev server takes "/src/main.js" from the root of the package."""
        for aliased in (
            self._aliased(origin, specifier, mode),
            self._by_tools(origin, specifier, mode, is_last_resort=False),
        ):
            if aliased and aliased.files:
                return aliased
        root = next((package.directory for package in self._packages.around(origin.directory)), "")
        places = [join(root, folder + specifier) for folder in (".", "public")]
        return self._among(places, mode, "no file matches")

    def _aliased(self, origin: Importer, specifier: str, mode: Mode) -> Resolution | None:
        """Resolves by `paths` and `baseUrl`. Returns None if they leave the name to packages."""
        tables = [
            (config.path, config.aliases, config.places("baseUrl")) for config in origin.configs
        ]
        for package in self._packages.around(origin.directory)[:1]:
            tables.append((join(package.directory, "package.json"), module_aliases(package), []))
        failed = None
        for path, aliases, bases in tables:
            if match := best_match(aliases, specifier):
                pattern, rest = match
                places = [join("", target.replace("*", rest, 1)) for target in aliases[pattern]]
                # Under a catch-all, "firebase" must not find firebase.json.
                is_specific = pattern not in ("*", "@*")
                failure = f"the alias '{pattern}' in {path} leads to no file"
                resolution = self._among(places, mode, failure, lenient=is_specific)
                if resolution.files or (resolution.outside and is_specific):
                    return resolution
                failed = failed or (resolution if is_specific else None)
            if bases and not specifier.startswith("/"):
                resolution = self._among(
                    [join(bases[0], specifier)], mode, "", lenient="/" in specifier
                )
                if resolution.files:
                    return resolution
        return failed

    def _with_tools(self, origin: Importer, specifier: str, mode: Mode) -> Resolution:
        """Adds a tool's answer to the compiler's. We do not know which files the tool builds."""
        plain = self._bare(origin, specifier, mode)
        if not (origin.other_configs or self._tools.around(origin.directory)):
            return plain
        name = (split_package(specifier) or ("",))[0]
        is_declared = self._packages.link(origin.directory, name).declared
        is_package = is_declared or builtin(specifier) or by_scheme(specifier)
        is_settled = bool(plain.files or (plain.outside and is_package))
        if not is_settled and origin.other_configs:
            other = self._aliased(origin._replace(configs=origin.other_configs), specifier, mode)
            if other and other.files:
                return other
            plain = other or plain
        aliased = self._by_tools(origin, specifier, mode, is_last_resort=not is_settled)
        if aliased is None:
            return plain
        if is_settled:
            return plain._replace(files=tuple(dict.fromkeys(plain.files + aliased.files)))
        if aliased.outside and plain.outside and "//" in aliased.outside.package:
            return plain._replace(failure=None)  # A URL says less than the name that it is given.
        return aliased._replace(outside=plain.outside) if aliased.failure else aliased

    def _by_tools(
        self, origin: Importer, specifier: str, mode: Mode, *, is_last_resort: bool
    ) -> Resolution | None:
        """Mocks and root folders count only for a name that means nothing else."""
        tables, failed = self._tools.around(origin.directory), None
        for table in (table for table in tables if is_last_resort or not table.is_for_tests):
            if resolution := self._by_table(origin, table, specifier, mode):
                if not resolution.failure:
                    return resolution
                failed = failed or resolution
        for root in (root for table in tables if is_last_resort for root in table.roots):
            resolution = self._among([join(root, specifier)], mode, "", lenient="/" in specifier)
            if resolution.files:
                return resolution
        return failed

    def _by_table(
        self, origin: Importer, table: AliasTable, specifier: str, mode: Mode
    ) -> Resolution | None:
        if (match := best_match(table.aliases, specifier)) is None:
            return None
        pattern, rest = match
        targets = table.aliases[pattern]
        problem = "leads to no file" if targets else "has a target that cannot be read"
        alias = "an alias" if pattern == "*" else f"the alias '{pattern}'"
        failed = Resolution(failure=f"{alias} in {table.path} {problem}")
        found = [self._at_target(origin, target, rest, mode) or failed for target in targets]
        if files := tuple(file for resolution in found for file in resolution.files):
            return Resolution(files)
        return next((resolution for resolution in found if resolution.outside), failed)

    def _at_target(
        self, origin: Importer, target: Target, rest: str, mode: Mode
    ) -> Resolution | None:
        if target.path is not None:
            resolution = self._among([join("", target.path.replace("*", rest, 1))], mode, "")
            if resolution.files or resolution.outside:
                return resolution
        if target.specifier is None:
            return None
        resolution = self._bare(origin, target.specifier.replace("*", rest, 1), mode)
        return None if resolution.failure else resolution

    def _bare(self, origin: Importer, specifier: str, mode: Mode) -> Resolution:
        aliased = self._aliased(origin, specifier, mode)
        if aliased and not aliased.failure:
            return aliased
        if places := self.conventions.alias_targets(origin.directory, specifier):
            return self._among(places, mode, "the framework's alias leads to no file")
        if specifier.startswith("#"):
            resolution = self._private(origin, specifier, mode)
            return aliased if aliased and resolution.failure else resolution
        return self._package(origin, specifier, mode, aliased)

    def _private(self, origin: Importer, specifier: str, mode: Mode) -> Resolution:
        for package in self._packages.around(origin.directory)[:1]:
            for target in self._lookup.targets(package.fields.get("imports"), specifier, mode):
                if not is_relative(target):
                    return self._package(origin, target, mode, None)
                if file := self._lookup.first_target(package, [target], mode):
                    return Resolution((file,))
        return Resolution(failure="the 'imports' of package.json lead to no file")

    def as_package(self, origin: Importer, specifier: str, form: Form) -> Resolution:
        """Returns what a bare name means if no alias applies."""
        return self._package(origin, specifier, self._mode(origin, form), None)

    def _package(
        self, origin: Importer, specifier: str, mode: Mode, aliased: Resolution | None
    ) -> Resolution:
        if outside := builtin(specifier) or by_scheme(specifier):
            return Resolution(outside=outside)
        parts = split_package(specifier)
        if parts is None or "?" in specifier or "!" in specifier:
            return aliased or Resolution(failure="it is no package name, and no alias matches")
        name, subpath = parts
        link = self._packages.link(origin.directory, name)
        package = link.package
        for own in self._packages.around(origin.directory)[:1]:
            if own.name == name and own.fields.get("exports") is not None:
                package = own
        if package is not None:
            if file := self._lookup.in_package(package, subpath, mode):
                return Resolution((file,), problems=link.problems)
            failure = f"the package in {package.directory or 'the root'} has no file for it"
            return Resolution(failure=failure, problems=link.problems)
        if link.local:
            return Resolution(
                failure="it is declared as a local package, and none is there",
                problems=link.problems,
            )
        if link.installs:
            module = f"{link.installs}/{subpath}".rstrip("/")
            return Resolution(outside=Outside(link.installs, module), problems=link.problems)
        if link.declared or self._packages.link(origin.directory, f"@types/{name}").declared:
            return Resolution(outside=Outside(name, specifier), problems=link.problems)
        if aliased:
            return aliased
        base_urls = [base for config in origin.configs for base in config.places("baseUrl")]
        sign = self.conventions.sign_of_alias(origin.directory, name, base_urls)
        doubt = sign and f"no package.json declares it, and {sign}"
        return Resolution(outside=Outside(name, specifier), failure=doubt, problems=link.problems)
