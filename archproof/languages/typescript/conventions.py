"""What frameworks and bundlers add to resolution, in files that are generated or are code."""

import re

from archproof.languages.analysis import Project
from archproof.languages.typescript.manifests import mapping, strings
from archproof.languages.typescript.packages import Package, Packages
from archproof.languages.typescript.specifiers import Outside
from archproof.model.folders import join, upwards

_SVELTEKIT_MODULE = re.compile(r"\$(?:app|env)/.*|\$service-worker|\.\.?/(?:.*/)?\$types(?:\.js)?")
_NUXT_MODULE = re.compile(r"#app(?:/.*)?|#vue-router|#head")
_PLATFORMS = (".ios", ".android", ".native", ".web")
_SCRIPT_SUFFIXES = ("js", "ts", "mjs", "mts", "cjs", "cts")
_TOOLS = "vite vitest webpack rspack rsbuild rollup babel metro next nuxt vue svelte astro craco"
_ALIASING_FILES = (
    *(f"{tool}.config.{suffix}" for tool in _TOOLS.split() for suffix in _SCRIPT_SUFFIXES),
    *(".babelrc", ".babelrc.js", "deno.json", "deno.jsonc", "import_map.json"),
)
_ALIAS_TABLE = re.compile(r"""[aA]lias\w*["']?\s*[:=]\s*[{\[]|"imports"\s*:\s*\{""")
_KEY = re.compile(
    r"""find\s*:\s*["']([^"']+)["']|["']?([@\w/.-]++)\$?["']?\s*:(?!\s*["'](?:npm|jsr|node|https?):)"""
)
_BRACKET = re.compile(r"[\[\]{}]")


class Conventions:
    def __init__(self, project: Project, packages: Packages) -> None:
        self._project = project
        self._packages = packages
        self._roots: dict[tuple[str, str], str | None] = {}
        self._tool_aliases: dict[str, dict[str, str]] = {}

    def _root_of(self, directory: str, tool: str, dependency: str) -> str | None:
        """Returns the nearest directory that is set up for a framework."""
        key = directory, tool
        if key not in self._roots:
            configs = [f"{tool}.config.{suffix}" for suffix in _SCRIPT_SUFFIXES]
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
        for above in upwards(directory):
            aliases = self._aliases_in(above)
            if config := aliases.get(name) or aliases.get(head):
                return f"{config} lists it among its aliases"
        return None

    def _aliases_in(self, directory: str) -> dict[str, str]:
        if directory not in self._tool_aliases:
            prefix = f"{directory}/" if directory else ""
            self._tool_aliases[directory] = {
                key: path
                for name in _ALIASING_FILES
                if (path := prefix + name) in self._project.paths
                for key in _alias_keys(self._project.text(path) or "")
            }
        return self._tool_aliases[directory]


def module_aliases(package: Package) -> dict[str, list[str]]:
    """Returns the table of the `module-alias` package, in the shape of `paths`."""
    return {
        name + rest: [join(package.directory, target + rest)]
        for name, targets in mapping(package.fields.get("_moduleAliases")).items()
        for target in strings(targets)
        for rest in ("", "/*")
    }


def _alias_keys(text: str) -> list[str]:
    keys = []
    for table in _ALIAS_TABLE.finditer(text):
        depth = 1
        for bracket in _BRACKET.finditer(text, table.end()):
            depth += 1 if bracket[0] in "[{" else -1
            if depth == 0:
                pairs = _KEY.findall(text, table.end(), bracket.start())
                keys += [(first or second).rstrip("/") for first, second in pairs]
                break
    return keys
