"""The languages that can be read. Each module named here has `analyser(project) -> Analyser`."""

import re
from typing import NamedTuple


class SourceLanguage(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    module: str  # imported when the first such file is read
    extractor: str  # the name in provenance


LANGUAGES = (
    SourceLanguage("Python", (".py", ".pyi", ".pyw"), "python", "Python AST analyzer"),
    SourceLanguage(
        "TypeScript/JavaScript",
        (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte"),
        "typescript",
        # The protocol's examples filter on this name.
        "TypeScript AST/regex analyzer",
    ),
    SourceLanguage("C#", (".cs",), "csharp", "C# AST/regex analyzer"),
    SourceLanguage("Java", (".java",), "jvm", "Java AST analyzer"),
    SourceLanguage("Kotlin", (".kt", ".kts"), "jvm", "Kotlin AST analyzer"),
    SourceLanguage("Go", (".go",), "go", "Go AST analyzer"),
    SourceLanguage("Rust", (".rs",), "rust", "Rust AST analyzer"),
    SourceLanguage("Swift", (".swift",), "swift", "Swift AST analyzer"),
)

# Code that we recognise but cannot read. A verdict counts these files as skipped.
_UNREAD = {
    "Astro": ".astro",
    "C or C++": ".c .h .cc .cpp .cxx .hh .hpp",
    "C# script": ".csx",
    "Clojure": ".clj .cljs .cljc",
    "CoffeeScript": ".coffee",
    "Cython": ".pyx .pxd",
    "Dart": ".dart",
    "Elixir": ".ex .exs",
    "Elm": ".elm",
    "Ember's template tag": ".gjs .gts",
    "Erlang": ".erl",
    "F#": ".fs .fsx",
    "Groovy": ".groovy",
    "Haskell": ".hs",
    "Julia": ".jl",
    "Jupyter": ".ipynb",
    "Lua": ".lua",
    "MDX": ".mdx",
    "Objective-C": ".m .mm",
    "OCaml": ".ml",
    "Perl": ".pl .pm",
    "PHP": ".php",
    "R": ".r .R",
    "Razor": ".razor .cshtml",
    "Ruby": ".rb",
    "Scala": ".scala .sc",
    "Visual Basic": ".vb",
    "Zig": ".zig",
}

BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
UNREAD_BY_SUFFIX = {suffix: name for name, each in _UNREAD.items() for suffix in each.split()}
# On Windows, `Program.CS` is compiled like any other file.
UNREAD_BY_SUFFIX |= dict.fromkeys(
    (spelling for suffix in BY_SUFFIX for spelling in (suffix.upper(), suffix.title())),
    "a suffix with capitals",
)
CODE_SUFFIXES = (*BY_SUFFIX, *UNREAD_BY_SUFFIX)

_TEST_PATH = re.compile(
    r"(^|/)(tests?|__tests__|__mocks__|e2e|testdata|Tests|[^/]+\.\w*Tests?)/"
    r"|(^|/)(test_[^/]*|tests|conftest)\.py$|_test\.(py|go)$|\.(test|spec|e2e-spec|cy)\.\w+$"
)
# A web framework's file names make routes of their folders, and a route may be called `tests`.
_ROUTE_FILE = re.compile(r"/(route|page|layout|\+server|\+page(\.server)?)\.([jt]sx?|svelte)$")


def suffix_of(path: str) -> str:
    dot = path.rfind(".")
    return path[dot:] if dot > path.rfind("/") else ""


def is_test(path: str) -> bool:
    if (sign := _TEST_PATH.search(path)) is None:
        return False
    above = path[: sign.start()].split("/")
    return not (_ROUTE_FILE.search(path) and ("app" in above or "routes" in above))
