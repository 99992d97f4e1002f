"""What frameworks and bundlers add to resolution, in files that are generated or are code."""

import re

from archproof.languages.analysis import Project
from archproof.languages.typescript.manifests import mapping, strings
from archproof.languages.typescript.packages import Package, Packages
from archproof.languages.typescript.paths import SCRIPT_SUFFIXES
from archproof.languages.typescript.specifiers import Outside
from archproof.model.folders import join, upwards

_SVELTEKIT_MODULE = re.compile(r"\$(?:app|env)/.*|\$service-worker|\.\.?/(?:.*/)?\$types(?:\.js)?")
_NUXT_MODULE = re.compile(r"#app(?:/.*)?|#vue-router|#head|#imports|#components")
AUTO_IMPORT_PLUGINS = ("unplugin-vue-components", "unplugin-auto-import")
_PLATFORMS = (".ios", ".android", ".native", ".web")


class Conventions:
    def __init__(self, project: Project, packages: Packages) -> None:
        self._project = project
        self._packages = packages
        self._roots: dict[tuple[str, str], str | None] = {}

    def _root_of(self, directory: str, tool: str, dependency: str) -> str | None:
        """Returns the nearest directory that is set up for a framework."""
        key = directory, tool
        if key not in self._roots:
            configs = [f"{tool}.config{suffix}" for suffix in SCRIPT_SUFFIXES]
            self._roots[key] = next(
                (
                    above
                    for above in upwards(directory)
                    if any(join(above, name) in self._project.paths for name in configs)
                    or (
                        (package := self._packages.at(above)) and dependency in package.dependencies
                    )
                ),
                None,
            )
        return self._roots[key]

    def alias_targets(self, directory: str, specifier: str) -> list[str]:
        """Returns where the aliases in SvelteKit's or Nuxt's generated tsconfig would lead."""
        head, _, rest = specifier.partition("/")
        if head == "$lib":
            root, folders = self._root_of(directory, "svelte", "@sveltejs/kit"), ["src/lib"]
        elif head in ("~", "@", "~~", "@@", "#shared"):
            root = self._root_of(directory, "nuxt", "nuxt")
            folders = ["app", ".", "src"] if len(head) == 1 else [head.strip("~@#") or "."]
        else:
            return []
        return [] if root is None else [join(root, f"{folder}/{rest}") for folder in folders]

    def generated_module(self, directory: str, specifier: str) -> Outside | None:
        for pattern, tool, package in (
            (_SVELTEKIT_MODULE, "svelte", "@sveltejs/kit"),
            (_NUXT_MODULE, "nuxt", "nuxt"),
        ):
            if pattern.fullmatch(specifier) and self._root_of(directory, tool, package) is not None:
                return Outside(package, specifier)
        return None

    def auto_importing_root(self, directory: str) -> str | None:
        """Returns the project around a directory, if its build adds imports to its files."""
        if (root := self._root_of(directory, "nuxt", "nuxt")) is not None:
            return root
        packages = self._packages.around(directory)
        has_plugin = any(name in p.dependencies for p in packages for name in AUTO_IMPORT_PLUGINS)
        return packages[0].directory if has_plugin else None

    def platforms(self, directory: str) -> tuple[str, ...]:
        """Returns the suffixes by which React Native picks one of several files."""
        packages = self._packages.around(directory)
        return (
            _PLATFORMS
            if any("react-native" in package.dependencies for package in packages)
            else ()
        )

    def sign_of_alias(self, directory: str, name: str, base_urls: list[str]) -> str | None:
        """Returns why a name that no package.json declares may be the repository's own."""
        if namesakes := self._packages.by_name.get(name):
            return f"{join(namesakes[0].directory, 'package.json')} has that name"
        head = name.partition("/")[0]
        roots = [package.directory for package in self._packages.around(directory)[:1]] + [""]
        for root in [*roots, *base_urls]:
            for folder in (f"src/{head}", f"src/{head.lstrip('@')}", head, head.lstrip("@")):
                if (path := join(root, folder)) in self._project.directories:
                    return f"the folder {path} has that name"
        return None


def module_aliases(package: Package) -> dict[str, list[str]]:
    """Returns the table of the `module-alias` package, in the shape of `paths`."""
    return {
        name + rest: [join(package.directory, target + rest)]
        for name, targets in mapping(package.fields.get("_moduleAliases")).items()
        for target in strings(targets)
        for rest in ("", "/*")
    }
