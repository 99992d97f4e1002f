"""Where a specifier leads, and what is reported when it leads nowhere."""

import json

import pytest

from tests.support import analyse


def check(specifier, files, importer="src/main.ts", statement="import %s"):
    """`files` may give a manifest as a dict."""
    texts = {name: json.dumps(v) if isinstance(v, dict) else v for name, v in files.items()}
    return analyse({**texts, importer: statement % json.dumps(specifier)})[importer]


def targets(*arguments, **options):
    found = check(*arguments, **options)
    assert found.gaps == ()
    return [fact.target_file or f"package {fact.package}" for fact in found.facts]


def gap_kinds(*arguments, **options):
    return [gap.kind for gap in check(*arguments, **options).gaps]


def empty(*names):
    return dict.fromkeys(names, "")


def tsconfig(**options):
    return {"tsconfig.json": {"compilerOptions": options}}


def workspace(manifest, *files):
    return {
        "package.json": {"workspaces": {"packages": ["libs/**"]}},
        "libs/a/package.json": {"name": "a", **manifest},
        **empty(*(f"libs/a/{name}" for name in files)),
    }


@pytest.mark.parametrize(
    ("specifier", "file"),
    [
        ("./a.css", "src/a.css"),
        ("./a.svg?raw", "src/a.svg"),
        ("!!raw-loader?x!./a.txt", "src/a.txt"),
        ("./data", "src/data.json"),
        ("./Card", "src/Card.vue"),
        ("./state.svelte", "src/state.svelte.ts"),
        ("./a.css", "src/a.d.css.ts"),
        ("./a.jsx", "src/a.tsx"),
        ("./a", "src/a/index.mjs"),
        ("..\\b", "b.ts"),
        ("/src/a", "src/a.ts"),
        ("/logo.svg", "public/logo.svg"),
    ],
)
def test_files_that_a_bundler_finds(specifier, file):
    assert targets(specifier, empty(file)) == [file]


@pytest.mark.parametrize(
    ("specifier", "package", "module", "standard"),
    [
        ("fs/promises", "fs", "fs/promises", True),
        ("node:fs", "fs", "node:fs", True),
        ("test", "test", "test", False),
        ("@scope/name/deep", "@scope/name", "@scope/name/deep", False),
        ("npm:ms@2/lib", "ms", "ms/lib", False),
        ("icons/a.svg?url", "icons", "icons/a.svg", False),
        ("../node_modules/ms/lib", "ms", "ms/lib", False),
        ("virtual:routes", "virtual:routes", "virtual:routes", False),
    ],
)
def test_outside_packages(specifier, package, module, standard):
    found = check(specifier, {})
    assert [(f.package, f.module, f.standard) for f in found.facts] == [(package, module, standard)]
    assert found.gaps == ()


def test_a_declaration_does_not_hide_the_code_behind_it():
    files = empty("src/a.d.ts", "src/a.js")
    assert targets("./a", files) == ["src/a.d.ts", "src/a.js"]
    assert targets("./a", files, statement="import type A from %s") == ["src/a.d.ts"]
    files = workspace({"types": "types/a.d.ts", "main": "lib/a.js"}, "types/a.d.ts", "lib/a.js")
    assert targets("a", files) == ["libs/a/types/a.d.ts", "libs/a/lib/a.js"]


def test_javascript_also_reaches_the_javascript_beside_typescript():
    files = empty("src/a.ts", "src/a.js")
    assert targets("./a.js", files) == ["src/a.ts"]
    assert targets("./a.js", files, "src/main.js") == ["src/a.ts", "src/a.js"]


def test_root_dirs_and_module_suffixes():
    assert targets("./a", tsconfig(rootDirs=["src", "gen"]) | empty("gen/a.ts")) == ["gen/a.ts"]
    files = empty("src/a.ts", "src/a.ios.ts")
    assert targets("./a", files | tsconfig(moduleSuffixes=[".ios", ""])) == ["src/a.ios.ts"]
    files["package.json"] = {"dependencies": {"react-native": "*"}}
    assert targets("./a", files) == ["src/a.ts", "src/a.ios.ts"]


def test_base_url_does_not_capture_packages():
    assert targets("firebase", tsconfig(baseUrl=".") | empty("firebase.json")) == [
        "package firebase"
    ]
    assert targets("main", tsconfig(baseUrl="src")) == ["package main"]


def test_a_file_that_no_config_includes_takes_the_nearest():
    config = {"compilerOptions": {"paths": {"@/*": ["./src/*"]}}, "include": ["src"]}
    files = {"web/tsconfig.json": config, "tsconfig.json": {}, "web/src/a.ts": ""}
    assert targets("@/a", files, "web/test/a.ts") == ["web/src/a.ts"]


def test_a_build_config_does_not_displace_the_one_above():
    files = tsconfig(paths={"db": ["./db.ts"]}) | {"src/tsconfig.build.json": {}, "db.ts": ""}
    assert targets("db", files) == ["db.ts"]


def test_exclude_sends_a_file_to_the_next_reference():
    files = {
        "tsconfig.json": {"files": [], "references": [{"path": "a.json"}, {"path": "b.json"}]},
        "a.json": {"compilerOptions": {"baseUrl": "a"}, "exclude": ["**/*.spec.ts"]},
        "b.json": {"compilerOptions": {"baseUrl": "b"}, "references": [{"path": "."}]},
        **empty("a/x.ts", "b/x.ts"),
    }
    assert targets("x", files) == ["a/x.ts"]
    assert targets("x", files, "src/main.spec.ts") == ["b/x.ts"]


@pytest.mark.parametrize(
    ("importer", "statement", "options", "expected"),
    [
        ("main.ts", "import %s", {"moduleResolution": "bundler"}, "esm"),
        ("main.js", "require(%s)", {}, "cjs"),
        ("main.cts", "import %s", {"module": "nodenext"}, "cjs"),
        ("main.ts", "import %s", {"module": "nodenext"}, "cjs"),
        ("main.ts", "import(%s)", {"module": "nodenext"}, "esm"),
        ("main.ts", "import %s", {"customConditions": ["source"]}, "source"),
    ],
)
def test_export_conditions(importer, statement, options, expected):
    exports = {"source": "./source.ts", "import": "./esm.ts", "require": "./cjs.ts"}
    files = workspace({"exports": exports}, "source.ts", "esm.ts", "cjs.ts") | tsconfig(**options)
    assert targets("a", files, importer, statement) == [f"libs/a/{expected}.ts"]


@pytest.mark.parametrize(
    ("specifier", "manifest", "source"),
    [
        ("a", {"main": "dist/cjs/entry.cjs"}, "src/entry.ts"),
        ("a", {"main": "dist/a.umd.js"}, "src/index.ts"),
        ("a", {"main": "dist/entry.js"}, "entry.ts"),
        ("a", {"exports": {"browser": "./web.ts"}}, "web.ts"),
        ("a/b", {"exports": {"./*": {"types": "./dist/types/*.d.mts"}}}, "src/b/index.ts"),
        ("a/b", {"exports": {"./b": "./dist/bundle-b.js"}}, "src/b.tsx"),
        ("a/b", {"typesVersions": {"*": {"*": ["source/*"]}}}, "source/b.ts"),
        ("a/lib/b", {}, "src/b.ts"),
    ],
)
def test_unbuilt_packages_lead_to_their_source(specifier, manifest, source):
    assert targets(specifier, workspace(manifest, source)) == [f"libs/a/{source}"]


def test_a_committed_build_does_not_hide_its_source():
    files = workspace({"main": "out/a.js"}, "out/a.js", "code/a.ts")
    files["libs/a/tsconfig.json"] = {"compilerOptions": {"outDir": "out"}, "include": ["code"]}
    assert targets("a", files) == ["libs/a/out/a.js", "libs/a/code/a.ts"]


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("a", {"lerna.json": {}}),
        ("a", {"pnpm-workspace.yaml": "packages: ['./{packages,apps}/*/']"}),
        ("a", {"package.json": {"dependencies": {"a": "workspace:^"}}}),
        ("b", {"package.json": {"dependencies": {"b": "workspace:a@*"}}}),
        ("b", {"package.json": {"dependencies": {"b": "file:packages/a"}}}),
        ("b", {"package.json": {"devDependencies": {"b": "link:./packages/a"}}}),
    ],
)
def test_ways_to_link_a_package(name, files):
    member = {"packages/a/package.json": {"name": "a"}, "packages/a/index.js": ""}
    assert targets(name, files | member) == ["packages/a/index.js"]


@pytest.mark.parametrize(
    ("workspaces", "version"),
    [([], "*"), (["libs/*", "!libs/a"], "*"), (["libs/*"], "^2.0.0"), (["libs/*"], "npm:b@1")],
)
def test_a_namesake_that_would_not_be_linked(workspaces, version):
    files = workspace({"version": "1.0.0"}, "index.js")
    files["package.json"] = {"workspaces": workspaces, "dependencies": {"a": version}}
    assert targets("a", files) == ["package b" if version == "npm:b@1" else "package a"]


def test_installed_manifests_are_ignored():
    files = {"package.json": {"workspaces": ["**"]}, "node_modules/a/package.json": {"name": "a"}}
    assert targets("a", files | empty("node_modules/a/index.js")) == ["package a"]


def test_self_reference_and_private_names():
    manifest = {"name": "me", "exports": {"./a": "./src/a.js"}, "imports": {"#ui": "preact"}}
    files = {"package.json": manifest, "src/a.ts": ""}
    assert targets("me/a", files) == ["src/a.ts"]
    assert targets("#ui", files) == ["package preact"]


@pytest.mark.parametrize(
    ("specifier", "manifests", "expected"),
    [
        ("$lib/a", empty("svelte.config.js"), "src/lib/a.ts"),
        ("$app/stores", empty("svelte.config.js"), "package @sveltejs/kit"),
        ("./$types", empty("svelte.config.js"), "package @sveltejs/kit"),
        ("~/a", empty("nuxt.config.ts"), "app/a.ts"),
        ("~~/app/a", {"package.json": {"devDependencies": {"nuxt": "4"}}}, "app/a.ts"),
        ("@x/a", {"package.json": {"_moduleAliases": {"@x": "app"}}}, "app/a.ts"),
    ],
)
def test_framework_aliases(specifier, manifests, expected):
    files = {"tsconfig.json": {"extends": ["./.svelte-kit/tsconfig.json", "./.nuxt/tsconfig.json"]}}
    assert targets(specifier, files | manifests | empty("src/lib/a.ts", "app/a.ts")) == [expected]


@pytest.mark.parametrize(
    ("specifier", "files"),
    [
        ("./gone", empty("other/gone.ts")),
        ("./A", empty("src/a.ts")),
        ("../../a", empty("a.ts")),
        ("../lib/a", {"package.json": {}, **empty("lib/other.ts", "src/a.ts")}),
        ("@/a", empty("src/a.ts")),
        ("~/a", empty("a.ts")),
        ("#a", {"package.json": {}}),
        ("@app/gone", tsconfig(paths={"@app/*": ["./src/*"]})),
        ("models/gone", tsconfig(baseUrl="app") | empty("app/models/a.ts")),
        ("a/gone", workspace({}, "index.ts")),
        ("a/b", workspace({"exports": {"./*": "./*.ts", "./b": None}}, "b.ts")),
        ("a", {"package.json": {"dependencies": {"a": "workspace:*"}}}),
        ("a", {"tools/a/package.json": {"name": "a"}}),
        ("components/a", empty("src/components/a.ts")),
        ("@components/a", empty("src/components/a.ts")),
        ("store", {"vite.config.ts": "export default { resolve: { alias: { store: here } } }"}),
    ],
)
def test_what_may_be_ours_and_has_no_file_is_a_gap(specifier, files):
    found = check(specifier, files)
    assert [(gap.kind, gap.line) for gap in found.gaps] == [("unresolved_import", 1)]
    assert not any(fact.target_file for fact in found.facts)


def test_a_declared_package_is_no_gap():
    files = {"package.json": {"dependencies": {"@app/a": "1"}}, "src/app/a.css": ""}
    assert targets("@app/a", files | tsconfig(paths={"@app/*": ["./x/*"]})) == ["package @app/a"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"tsconfig.json": '{\n"compilerOptions": {]'}, "tsconfig.json is not valid JSON"),
        ({"tsconfig.json": "[]"}, "tsconfig.json is not a JSON object"),
        ({"tsconfig.json": "[" * 100_000}, "tsconfig.json is nested too deeply"),
        (tsconfig(paths=["a"]), "'paths' a value of the wrong type"),
        ({"tsconfig.json": {"extends": "./b"}}, "extends './b', which is not in"),
        ({"tsconfig.json": {"extends": "./b"}, "b.json": {"extends": "./tsconfig"}}, "never ends"),
        ({"package.json": "{"}, "package.json is not valid JSON"),
        ({"pnpm-workspace.yaml": "packages: [a"}, "pnpm-workspace.yaml is not valid YAML"),
        (workspace({}) | {"libs/a/package.json": "{"}, "libs/a/package.json is not valid"),
    ],
)
def test_a_broken_manifest_is_named(files, cause):
    [gap] = check("a", files).gaps
    assert (gap.kind, gap.file) == ("invalid_manifest", "src/main.ts")
    assert cause in gap.message


def test_a_broken_manifest_leaves_other_files_alone():
    assert gap_kinds("a", {"web/tsconfig.json": "{", "tsconfig.json": "// empty"}) == []
    assert gap_kinds("./a", {"tsconfig.json": {"extends": "./gone"}, "src/a.ts": ""}) == []


@pytest.mark.parametrize("value", [None, 1, "x", [None, 1, ["x"]], {"*": {"*": 1}, ".": [{}]}])
def test_fields_of_any_type_are_survived(value):
    fields = "exports imports main typesVersions dependencies workspaces version _moduleAliases"
    options = "paths baseUrl rootDirs moduleSuffixes customConditions outDir module"
    files = workspace(dict.fromkeys(fields.split(), value))
    files["libs/a/tsconfig.json"] = {
        "compilerOptions": dict.fromkeys(options.split(), value),
        **dict.fromkeys(["extends", "references", "include", "files", "exclude"], value),
    }
    for specifier in ("a", "a/b", "#b", "./b"):
        assert "unresolved_import" in gap_kinds(specifier, files, "libs/a/main.ts")
