"""The registry of languages. Each has one record here, and its code in one folder below."""

import re
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from archproof.model.import_styles import ImportStyle


class Family(NamedTuple):
    """The traits of some languages whose files can name each other, such as Java and Kotlin."""

    name: str  # that of their folder
    has_blocks: bool = True  # a block has variables of its own
    is_scripted: bool = False  # a file's statements run in order, and its names must be imported
    is_nominal: bool = False  # members need no `this`, and an outside type goes by its last name
    # Otherwise the files of one folder share a namespace, and use each other without an import.
    file_is_module: bool = False
    imports_namespaces: bool = False  # so a file does not show which one an outside type is from
    injects_clients: bool = False  # a file is usually handed its database client, and opens none
    resolves_contexts: bool = False  # its analyser finds the database of each ORM context
    folder_is_package: bool = False  # its variables and a type's methods may be in any of its files
    hoists_declarations: bool = True  # functions and constants can be used above their declarations
    has_exports_object: bool = False  # a file exports by assigning to `module.exports`

    # Classes
    class_body_is_scope: bool = False  # a field's value can name the fields above it
    decorators_are_calls: bool = False  # otherwise they only mark what they stand on
    decorators_hold_factories: bool = False  # as in `@Module({ useFactory })`
    has_generated_getters: bool = False  # as Lombok writes them
    has_implicit_interfaces: bool = False  # a type implements one by having its methods
    has_magic_properties: bool = False  # one of a library's object is any value, as in Eloquent
    keeps_methods_apart: bool = False  # a method may have the name of a property
    embeds_types: bool = False  # a base is a field, whose members show through

    # Calls
    has_lambda_receivers: bool = False  # as in `router { GET("/a") }` and `client.apply { }`
    has_extension_functions: bool = False  # `x.f()` can mean a function at the top of a file
    wraps_scripts_in_functions: bool = False  # as in `(function () { ... })()`
    calls_methods_by_index: bool = False  # as in `api[method](url)`
    plugins_wrap_clients: bool = False  # `retrying(client)` returns the client
    passes_senders: bool = False  # as in `executor.submit(requests.get, url)`
    hands_clients_on: bool = False  # most files that hold a client only pass it to a library

    # Text
    formats_with_braces: bool = False  # `"{}".format(x)`, where others have `"%s".format(x)`
    separator_has_join: bool = False  # `"/".join(parts)`, where others have `parts.join("/")`


class Language(NamedTuple):
    """A part is written `module:name`, within the language's folder, and is loaded on first use."""

    name: str
    suffixes: tuple[str, ...]
    extractor: str  # its name in the provenance of facts
    family: Family
    ecosystem: str  # its package registry, which also names its table in `drivers/`
    import_style: ImportStyle
    grammar: str  # the module of its tree-sitter grammar
    analyser: str  # an `analysis.Analyser`, made from a project
    requirements: str  # a `requirements.Requirements`, for rules on manifests
    root_names: str  # a pattern for the names of the files that make their folder a project
    resolver: str | None = None  # a `resolver.Resolver`. Without it, no code is evaluated
    lowering: str | None = None  # a `lowering.Lowering`
    declarations: str | None = None  # a `declarations.Declarations`, for rules on symbols
    manifest_names: str | None = None  # a pattern for the names of its manifests
    manifest: str | None = None  # a function from a `manifests.ManifestFile` to its `Manifest`
    trees: str | None = None  # a function like `trees.trees_of`, if the grammar needs help
    markup_suffixes: tuple[str, ...] = ()  # those of its files whose code lies in markup
    # A function of such a file's path and content. It returns the bytes that readers are given.
    prepare_markup: str | None = None
    client_filter: str | None = None  # an `analysis.ClientFilter`
    encoding: str | None = None  # a function that finds the encoding which a file declares
    edit_rules: str | None = None  # an `editing.EditRules`, if the grammar is not enough
    naming: str | None = None  # a `scopes.Naming`. Without it, names cannot be renamed
    ranks_operators: bool = True  # its grammar ranks operators as its compiler does
    has_method_references: bool = False  # `orders::save`, which is lowered as `orders.save`
    has_global_statement: bool = False  # a function's `let` may then bind a variable of the module
    extractor_aliases: tuple[str, ...] = ()  # aglc's names for it, on which queries filter
    never_run: tuple[str, ...] = ()  # the endings of type stubs and build scripts
    # These three hold endings of paths. One that starts with "/" is a whole name.
    build_scripts: tuple[str, ...] = ()  # code that only builds the program
    project_files: tuple[str, ...] = ()  # they often stay behind when code moves away
    linked_projects: tuple[str, ...] = ()  # manifests that can refer to others of their kind
    # A draft has these even while they match nothing, so that a first test is no product.
    test_globs: tuple[str, ...] = ()
    tooling_globs: tuple[str, ...] = ()  # from a project's folder, the code that is no product
    app_layers: tuple[str, ...] = ()  # the folders which show that an `app` holds a whole program
    reads_role_checks: bool = False  # `permission` blocks are checked against its methods

    def load(self, part: str) -> Any:
        module, _, name = part.partition(":")
        return getattr(import_module(f"{__name__}.{self.family.name}.{module}"), name)


_DOTTED = r"[\w.$]*", "a dotted name as code imports it, not a registry's name or a path"
_WITH_SCRIPTS = (".vue", ".svelte", ".astro")
_RAZOR = (".razor", ".cshtml")
_JAVA = Language(
    name="Java",
    suffixes=(".java",),
    extractor="Java AST analyzer",
    family=Family(
        "jvm",
        is_nominal=True,
        injects_clients=True,
        has_generated_getters=True,
        has_lambda_receivers=True,
        has_extension_functions=True,
    ),
    ecosystem="maven",
    grammar="tree_sitter_java",
    analyser="analyser:JvmAnalyser",
    requirements="requirements:JvmRequirements",
    root_names=r"pom\.xml|build\.gradle(\.kts)?",
    linked_projects=("/pom.xml", "/build.gradle", "/build.gradle.kts"),
    resolver="symbols:JvmResolver",
    lowering="java_lowering:LOWERING",
    declarations="declarations:JavaDeclarations",
    has_method_references=True,
    manifest_names=r"pom\.xml|build\.gradle(\.kts)?|.*\.versions\.toml",
    project_files=("/pom.xml", "/build.gradle"),
    manifest="manifests:describe",
    test_globs=("**/src/*Test/**", "**/src/test*/**", "**/src/androidTest*/**"),
    import_style=ImportStyle(
        name_shape=(
            r"(?:[^\W\dA-Z][\w$]*\.)*(?:[^\W\dA-Z][\w$]*|(?<=\.)[A-Z][\w$]*)?",
            "a package, or a top-level class with its package, not an artifact or a member",
        ),
        member_separator=".",
        always_open=("java.lang",),
        loaded_by_name=("/package-info.java", "/module-info.java"),
        shares_namespaces=True,
        opens_namespaces=True,
    ),
)
LANGUAGES = (
    Language(
        name="Python",
        suffixes=(".py", ".pyi", ".pyw"),
        extractor="Python AST analyzer",
        family=Family(
            "python",
            has_blocks=False,
            is_scripted=True,
            file_is_module=True,
            hoists_declarations=False,
            class_body_is_scope=True,
            decorators_are_calls=True,
            passes_senders=True,
            hands_clients_on=True,
            formats_with_braces=True,
            separator_has_join=True,
        ),
        ecosystem="pypi",
        grammar="tree_sitter_python",
        analyser="analyser:PythonAnalyser",
        requirements="requirements:PythonRequirements",
        root_names=r"pyproject\.toml|setup\.(cfg|py)",
        linked_projects=("/pyproject.toml",),
        resolver="symbols:PythonResolver",
        lowering="lowering:LOWERING",
        declarations="declarations:PythonDeclarations",
        never_run=(".pyi",),
        build_scripts=("/setup.py",),
        tooling_globs=("setup.py", "noxfile.py"),
        trees="parsing:trees_of",
        encoding="parsing:declared_encoding",
        has_global_statement=True,
        edit_rules="editing:PythonEdits",
        naming="naming:NAMING",
        manifest_names=r"pyproject\.toml|setup\.(cfg|py)|requirements.*\.(txt|in)",
        manifest="manifests:describe",
        client_filter="clients:PythonClients",
        test_globs=("**/tests/**", "**/test_*.py", "**/*_test.py", "**/conftest.py"),
        import_style=ImportStyle(
            name_shape=_DOTTED,
            member_separator=".",
            binds_top_package=True,
            loaded_by_name=("/__init__.py", "/__main__.py", "/conftest.py", ".pyi"),
            has_generic_names=True,
            registry_affixes=r"^python-|-(?:python|py|binary)$",
        ),
    ),
    Language(
        name="TypeScript/JavaScript",
        suffixes=(".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", *_WITH_SCRIPTS),
        markup_suffixes=_WITH_SCRIPTS,
        extractor="TypeScript AST/regex analyzer",  # the protocol's examples filter on this name
        family=Family(
            "typescript",
            is_scripted=True,
            file_is_module=True,
            has_exports_object=True,
            injects_clients=True,
            decorators_hold_factories=True,
            wraps_scripts_in_functions=True,
            calls_methods_by_index=True,
            plugins_wrap_clients=True,
        ),
        ecosystem="npm",
        grammar="tree_sitter_typescript",
        analyser="analyser:TypeScriptAnalyser",
        requirements="requirements:NpmRequirements",
        root_names=r"package\.json",
        linked_projects=("/package.json",),
        resolver="symbols:TypeScriptResolver",
        lowering="lowering:LOWERING",
        declarations="declarations:TypeScriptDeclarations",
        never_run=(".d.ts",),
        project_files=("/package.json", "/tsconfig.json"),
        trees="reading:trees_of",
        edit_rules="editing:TypeScriptEdits",
        naming="naming:NAMING",
        manifest_names=r"package\.json",
        manifest="manifests:describe",
        import_style=ImportStyle(
            standard_scheme="node:",
            loaded_by_name=(".d.ts", ".d.mts", ".d.cts"),
            names_paths=True,
            spells_published_name=True,
        ),
        extractor_aliases=("TypeScript/Node.js server analyzer",),
        test_globs=("**/__tests__/**", "**/*.test.*", "**/*.spec.*"),
        tooling_globs=("*.config.*", "*.conf.js", "gulpfile.*", "*.preset.js", ".*.{js,cjs,mjs}"),
    ),
    Language(
        name="C#",
        suffixes=(".cs", *_RAZOR),
        markup_suffixes=_RAZOR,
        prepare_markup="razor.translation:with_name",
        extractor="C# AST/regex analyzer",
        family=Family(
            "csharp",
            is_nominal=True,
            imports_namespaces=True,
            injects_clients=True,
            resolves_contexts=True,
        ),
        ecosystem="nuget",
        grammar="tree_sitter_c_sharp",
        analyser="analyser:CSharpAnalyser",
        requirements="requirements:NuGetRequirements",
        root_names=r".+\.csproj",
        linked_projects=(".csproj",),
        resolver="symbols:CSharpResolver",
        lowering="lowering:LOWERING",
        declarations="declarations:CSharpDeclarations",
        trees="reading:trees_of",
        edit_rules="razor.editing:CSharpEdits",
        manifest_names=r".+\.csproj",
        manifest="msbuild:describe",
        project_files=(".csproj",),
        test_globs=("**/*Tests/**", "**/*.Test/**"),
        reads_role_checks=True,
        import_style=ImportStyle(
            name_shape=_DOTTED,
            member_separator=".",
            always_open=("",),
            opens_namespaces=True,
            folds_case_below_top=True,
        ),
    ),
    _JAVA,
    _JAVA._replace(
        name="Kotlin",
        suffixes=(".kt", ".kts"),
        extractor="Kotlin AST analyzer",
        lowering="kotlin_lowering:LOWERING",
        declarations="declarations:KotlinDeclarations",
        has_method_references=False,
        never_run=(".kts",),
        build_scripts=(".gradle.kts",),
        grammar="tree_sitter_kotlin",
        trees="kotlin_spelling:trees_of",
        ranks_operators=False,
        import_style=_JAVA.import_style._replace(always_open=("java.lang", "kotlin")),
        extractor_aliases=("Kotlin regex analyzer",),
    ),
    Language(
        name="Go",
        suffixes=(".go",),
        extractor="Go AST analyzer",
        family=Family(
            "go", folder_is_package=True, has_implicit_interfaces=True, embeds_types=True
        ),
        ecosystem="go",
        grammar="tree_sitter_go",
        analyser="analyser:GoAnalyser",
        requirements="requirements:GoRequirements",
        root_names=r"go\.mod",
        resolver="symbols:GoResolver",
        lowering="lowering:LOWERING",
        declarations="declarations:GoDeclarations",
        manifest_names=r"go\.mod",
        project_files=("/go.mod", "/go.sum"),
        test_globs=("**/*_test.go", "**/testdata/**"),
        manifest="manifests:describe",
        import_style=ImportStyle(
            name_shape=(r"[\w.~+/-]*", "an import path"),
            member_separator=".",
            names_paths=True,
            spells_published_name=True,
            imports_folders=True,
            never_imported=("_test.go",),
            # Many modules end in the name of a standard package, which a rule may well mean.
            never_shortened=r"(archive|bufio|bytes|cmp|compress|container|context|crypto|database"
            r"|debug|embed|encoding|errors|expvar|flag|fmt|go|hash|html|image|index|io|iter|log"
            r"|maps|math|mime|net|os|path|plugin|reflect|regexp|runtime|slices|sort|strconv|strings"
            r"|structs|sync|syscall|testing|text|time|unicode|unique|unsafe|weak)(/|$)",
        ),
    ),
    Language(
        name="Rust",
        suffixes=(".rs",),
        extractor="Rust AST analyzer",
        family=Family("rust", file_is_module=True),
        ecosystem="cargo",
        grammar="tree_sitter_rust",
        analyser="analyser:RustAnalyser",
        requirements="requirements:CargoRequirements",
        root_names=r"Cargo\.toml",
        linked_projects=("/Cargo.toml",),
        resolver="symbols:RustResolver",
        lowering="lowering:LOWERING",
        declarations="declarations:RustDeclarations",
        manifest_names=r"Cargo\.toml",
        manifest="cargo:describe",
        build_scripts=("/build.rs",),
        tooling_globs=("build.rs",),
        test_globs=("**/tests/**", "**/tests.rs"),
        import_style=ImportStyle(
            name_shape=(r"[\w-]*(?:::\w*)*", "a crate, or a path with '::'"),
            member_separator="::",
            loaded_by_name=("/lib.rs", "/main.rs", "/mod.rs"),
            spells_published_name=True,
            may_rename_packages=True,
        ),
    ),
    Language(
        name="Swift",
        suffixes=(".swift",),
        extractor="Swift AST analyzer",
        family=Family("swift", injects_clients=True),
        ecosystem="swiftpm",
        grammar="tree_sitter_swift",
        analyser="analyser:SwiftAnalyser",
        requirements="requirements:SwiftRequirements",
        root_names=r"Package\.swift",
        declarations="declarations:SwiftDeclarations",
        build_scripts=("/Package.swift",),
        ranks_operators=False,
        import_style=ImportStyle(name_shape=_DOTTED, member_separator=".", always_open=("",)),
        test_globs=("**/*Tests/**",),
    ),
    Language(
        name="PHP",
        suffixes=(".php", ".phtml"),
        markup_suffixes=(".blade.php",),
        prepare_markup="blade:as_php",
        extractor="PHP AST analyzer",
        family=Family(
            "php",
            has_blocks=False,
            is_scripted=True,
            injects_clients=True,
            has_magic_properties=True,
            keeps_methods_apart=True,
        ),
        ecosystem="composer",
        grammar="tree_sitter_php",
        analyser="analyser:PhpAnalyser",
        requirements="requirements:ComposerRequirements",
        root_names=r"composer\.json",
        linked_projects=("/composer.json",),
        resolver="symbols:PhpResolver",
        lowering="lowering:PhpLowering",
        declarations="declarations:PhpDeclarations",
        trees="parsing:trees_of",
        edit_rules="editing:PhpEdits",
        manifest_names=r"composer\.json",
        manifest="composer:describe",
        project_files=("/composer.json", "/composer.lock"),
        import_style=ImportStyle(
            name_shape=(r"[\w.]*", "a namespace as code names it, not Composer's vendor/name"),
            loaded_by_name=(".blade.php", ".phtml", "/index.php"),
            has_generic_names=True,
            shares_namespaces=True,
            has_vendor_names=True,
        ),
        test_globs=("**/tests/**", "**/Tests/**"),
        tooling_globs=(
            "{bootstrap,config,database,lang,migrations,public}/**/*.php",
            *("resources/lang/**/*.php", ".*.php", "{_ide_helper*,deptrac,ecs,rector}.php"),
        ),
        app_layers=("Http", "Providers"),
    ),
    Language(
        name="Ruby",
        suffixes=(".rb", ".rake", ".ru", ".erb", ".jbuilder", ".builder", ".rabl", ".arb", ".thor"),
        extractor="Ruby AST analyzer",
        family=Family(
            "ruby",
            has_blocks=False,
            is_scripted=True,
            hoists_declarations=False,
            has_lambda_receivers=True,
        ),
        ecosystem="rubygems",
        grammar="tree_sitter_ruby",
        analyser="analyser:RubyAnalyser",
        requirements="requirements:RubyRequirements",
        root_names=r"Gemfile|.+\.gemspec",
        linked_projects=(".gemspec",),
        resolver="symbols:RubyResolver",
        lowering="lowering:LOWERING",
        declarations="declarations:RubyDeclarations",
        trees="parsing:trees_of",
        edit_rules="editing:RubyEdits",
        manifest_names=r"Gemfile|.+\.gemspec",
        manifest="manifests:describe",
        project_files=("/Gemfile", "/Gemfile.lock", ".gemspec"),
        import_style=ImportStyle(
            names_constants=True,
            loaded_by_name=(
                *(".rake", ".ru", ".erb", ".jbuilder", ".builder", ".rabl", ".arb", ".thor"),
                *("_controller.rb", "_helper.rb", "/config/routes.rb", "/db/schema.rb"),
            ),
        ),
        test_globs=("**/spec/**/*.{rb,erb}", "**/test/**"),
        tooling_globs=("db/**/*.rb", "lib/tasks/**/*.{rb,rake}", "config/**/*.rb", "config.ru"),
        app_layers=("models", "controllers"),
    ),
)

# Code that we recognise but cannot read. A verdict counts these files as skipped.
_UNREAD = {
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
    "Haml": ".haml",
    "Haskell": ".hs",
    "Julia": ".jl",
    "Jupyter": ".ipynb",
    "Lua": ".lua",
    "MDX": ".mdx",
    "Objective-C": ".m .mm",
    "OCaml": ".ml",
    "Perl": ".pl .pm",
    "R": ".r .R",
    "Scala": ".scala .sc",
    "Slim": ".slim",
    "Twig": ".twig",
    "Visual Basic": ".vb",
    "Zig": ".zig",
}

BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
IMPORT_STYLES = {suffix: language.import_style for suffix, language in BY_SUFFIX.items()}
BUILD_SCRIPTS = tuple(ending for language in LANGUAGES for ending in language.build_scripts)
PROJECT_FILES = tuple(ending for language in LANGUAGES for ending in language.project_files)
UNREAD_BY_SUFFIX = {
    suffix: name for name, suffixes in _UNREAD.items() for suffix in suffixes.split()
}
# On Windows, `Program.CS` is compiled like any other file.
UNREAD_BY_SUFFIX |= dict.fromkeys(
    (spelling for suffix in BY_SUFFIX for spelling in (suffix.upper(), suffix.title())),
    "a suffix with capitals",
)
CODE_SUFFIXES = (*BY_SUFFIX, *UNREAD_BY_SUFFIX)

_ROOT_NAME = re.compile("|".join(language.root_names for language in LANGUAGES))
# A Python service often has only this file, but so has many a folder of documentation.
_REQUIREMENTS = re.compile(r"requirements.*\.txt")
_TEST_PATH = re.compile(
    r"(^|/)(tests?|__tests__|__mocks__|e2e|testdata|Tests|[^/]+\.\w*Tests?)/"
    r"|(^|/)(test_[^/]*|tests|conftest)\.py$|_test\.(py|go)$|\.(test|spec|e2e-spec|cy)\.\w+$"
    r"|(^|/)(spec|features/(step_definitions|support))/.*\.e?rb$|_spec\.rb$"
)
# A web framework's file names make routes of their folders, and a route may be called `tests`.
_ROUTE_FILE = re.compile(r"/(route|page|layout|\+server|\+page(\.server)?)\.([jt]sx?|svelte)$")


def suffix_of(path: str) -> str:
    dot = path.rfind(".")
    return path[dot:] if dot > path.rfind("/") else ""


def suffixes_of(family: Family) -> list[str]:
    return [suffix for suffix, language in BY_SUFFIX.items() if language.family == family]


def extractor_of(path: str) -> str:
    language = BY_SUFFIX.get(suffix_of(path))
    return language.extractor if language else "archproof"


def family_name_of(path: str) -> str:
    """The same for all files that can name each other. For an unknown language, the suffix."""
    language = BY_SUFFIX.get(suffix_of(path))
    return language.family.name if language else suffix_of(path)


def language_of_project(manifest: str) -> Language:
    """`manifest` is one of some language's `linked_projects`."""
    return next(lang for lang in LANGUAGES if f"/{manifest}".endswith(lang.linked_projects))


def marks_project(path: str) -> bool:
    return _ROOT_NAME.fullmatch(path.rpartition("/")[2]) is not None


def lists_dependencies(path: str) -> bool:
    return marks_project(path) or _REQUIREMENTS.fullmatch(path.rpartition("/")[2]) is not None


def running_language(path: str) -> Language | None:
    """Returns the language of a file whose code runs as a part of the program."""
    language = BY_SUFFIX.get(suffix_of(path))
    return None if language is None or path.endswith(language.never_run) else language


@lru_cache(maxsize=2**16)
def is_test(path: str) -> bool:
    if (sign := _TEST_PATH.search(path)) is None:
        return False
    above = path[: sign.start()].split("/")
    return not (_ROUTE_FILE.search(path) and ("app" in above or "routes" in above))
