"""The aliases that tools other than the compiler declare."""

import pytest

from tests.extract.typescript.test_resolution import check, empty, targets

FILES = {"package.json": {}, **empty("app/a.ts", "app/b.ts")}


@pytest.mark.parametrize(
    ("specifier", "name", "text"),
    [
        ("@/a", "vite.config.ts", "f({ resolve: { alias: { '@': resolve(__dirname, 'app') } } })"),
        ("@/a", "vite.config.js", "f({ alias: { '@': '/app' } })"),
        ("@/a", "vite.config.js", "f({ alias: { '@/': `${path.resolve('app')}/` } })"),
        ("/@/a", "vite.config.js", "f({ alias: { '/@': process.cwd() + '/app' } })"),
        (
            "@/a",
            "vite.config.mts",
            "const alias = [{ find: '@', replacement: new URL('app', import.meta.url).pathname }];"
            "export default () => ({ resolve: { alias } });",
        ),
        ("~a", "vite.config.js", "f({ alias: [{ find: /^~/, replacement: './app/' }] })"),
        ("x/a", "vite.config.js", r"f({ alias: [{ find: /^x\/(.*)$/, replacement: '/app/$1' }] })"),
        ("one", "webpack.config.js", "f({ alias: { one$: path.join(__dirname, 'app/a.ts') } })"),
        (
            "@/a",
            "build/webpack.base.conf.js",
            "function at(dir) { return path.join(__dirname, '..', dir) }"
            "module.exports = { resolve: { alias: { ...others, '@': at('app') } } }",
        ),
        ("a", "webpack.common.js", "f({ resolve: { modules: ['node_modules', 'app'] } })"),
        ("y/a", "vue.config.js", "c.resolve.alias.set('x', resolve('x')).set('y', resolve('app'))"),
        ("@/a", "next.config.js", "config.resolve.alias['@'] = path.resolve(__dirname, 'app')"),
        ("x/a", "next.config.ts", "f({ turbopack: { resolveAlias: { x: './app' } } })"),
        ("x/a", "rollup.config.mjs", "alias({ entries: [{ find: 'x', replacement: './app' }] })"),
        ("$x/a", "svelte.config.js", "f({ kit: { alias: { $x: 'app' } } })"),
        ("x/a", "svelte.config.js", "f({ kit: { alias: { 'x/*': 'app/*' } } })"),
        ("x/a", "nuxt.config.ts", "f({ alias: { x: '~/app' } })"),
        ("x/a", "metro.config.js", "c.resolver.extraNodeModules = { x: __dirname + '/app' }"),
        ("@/a", "jest.config.js", "f({ moduleNameMapper: { '^@/(.*)$': '<rootDir>/app/$1' } })"),
        (
            "@a",
            "babel.config.js",
            r"f([['module-resolver', { alias: { '^@(.+)': './app/\\1' } }]])",
        ),
        ("a", ".babelrc", '{"plugins": [["module-resolver", {"root": ["./a*"]}]]} // all'),
        ("x/a", "package.json", {"alias": {"x": "./app"}}),
        ("a", "package.json", {"jest": {"rootDir": "app", "modulePaths": ["<rootDir>"]}}),
        ("a", "package.json", {"babel": {"plugins": [["module-resolver", {"root": "./app"}]]}}),
        ("x/a.ts", "deno.jsonc", '{"imports": {"x/": "./app/"}} // ours'),
        ("@x/me/a", "deno.json", {"name": "@x/me", "exports": {"./a": "./app/a.ts"}}),
        ("x/a", "tsconfig.web.json", {"compilerOptions": {"paths": {"x/*": ["./app/*"]}}}),
    ],
)
def test_an_alias_leads_to_its_file(specifier, name, text):
    assert targets(specifier, FILES | {"tsconfig.json": {}, name: text}) == ["app/a.ts"]


@pytest.mark.parametrize(
    ("importing", "exporting"),
    [
        ("import { alias } from './tools/places';", "export const alias = %s;"),
        ("const { alias } = require('./tools/places');", "module.exports = { alias: %s };"),
        ("import alias from './tools/places.js';", "export default %s;"),
    ],
)
def test_aliases_from_another_file(importing, exporting):
    files = {
        "vite.config.js": importing + "export default { resolve: { alias } };",
        "tools/places.js": exporting % "{ x: path.resolve(__dirname, '../app') }",
    }
    assert targets("x/a", FILES | files) == ["app/a.ts"]


def test_both_sides_of_a_condition_count():
    config = "f({ alias: { x: isWeb ? './app/a' : './app/b' } })"
    assert targets("x", FILES | {"vite.config.js": config}) == ["app/a.ts", "app/b.ts"]


def test_a_declared_package_keeps_its_fact_and_no_mock_replaces_it():
    files = FILES | {"package.json": {"dependencies": {"x": "1"}}}
    alias = "f({ alias: { x: './app/a' } })"
    assert targets("x", files | {"vite.config.js": alias}) == ["app/a.ts", "package x"]
    assert targets("x", files | {"vitest.config.js": alias}) == ["package x"]
    other = {"compilerOptions": {"paths": {"x": ["./app/a"]}}}
    assert targets("x", files | {"tsconfig.json": {}, "tsconfig.spec.json": other}) == ["package x"]


def test_the_aliases_of_a_neighbour_do_not_apply():
    files = FILES | {"web/vite.config.js": "f({ alias: { x: '../app' } })"}
    assert targets("x/a", files) == ["package x"]


def test_a_url_keeps_the_name_that_it_is_given():
    files = {"deno.json": {"imports": {"redis": "https://deno.land/x/redis/mod.ts"}}}
    assert check("redis", files).facts[0].package == "redis"


def test_denos_workspace_and_separate_import_map():
    files = {
        "deno.json": {"workspace": ["./libs/*"], "importMap": "./maps/all.json"},
        "maps/all.json": {"imports": {"a": "../app/a.ts"}},
        "libs/cart/deno.json": {"name": "@shop/cart", "exports": "./mod.ts"},
        "libs/cart/mod.ts": "",
    }
    assert targets("@shop/cart", FILES | files) == ["libs/cart/mod.ts"]
    assert targets("a", FILES | files) == ["app/a.ts"]


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": {"dependencies": {"db": "npm:pg@^8"}}},
        {"package.json": {"devDependencies": {"db": "npm:pg"}}},
        {"deno.json": {"imports": {"db": "npm:pg@8"}}},
        {"webpack.config.js": "f({ alias: { db: 'pg' } })"},
    ],
)
def test_a_package_under_another_name(files):
    for specifier, module in (("db", "pg"), ("db/lib", "pg/lib")):
        imported = check(specifier, files).facts[0]
        assert (imported.package, imported.module) == ("pg", module)


@pytest.mark.parametrize(
    "value",
    [
        "find('x')",
        "'./gone'",
        "loop",
        "grown(grown(grown('a')))",
        "[" * 5_000 + "]" * 5_000,
        "path.resolve(__dirname, '../../..')",
    ],
    ids=range(6),
)
def test_an_alias_without_a_file_is_a_gap(value):
    config = (
        f"const loop = [loop, loop], grown = (a) => grown(a + a); f({{ alias: {{ x: {value} }} }})"
    )
    [gap] = check("x/a", FILES | {"vite.config.js": config}).gaps
    assert gap.kind == "unresolved_import"
    assert "in vite.config.js" in gap.message


def test_a_computed_table_casts_doubt_only_on_undeclared_names():
    files = {"package.json": {"dependencies": {"x": "1"}}, "vite.config.js": "f({ alias: all() })"}
    assert targets("x", files) == ["package x"]
    assert targets("virtual:icons", files) == ["package virtual:icons"]
    assert [gap.kind for gap in check("y", files).gaps] == ["unresolved_import"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("name", "form"), [(".babelrc", "%s"), ("vite.config.js", "f(%s)")])
def test_a_config_that_was_saved_on_windows(encoding, name, form):
    text = form % '{\r\n"alias": {"é": "./app"}\r\n}'
    assert targets("é/a", FILES | {name: text.encode(encoding)}) == ["app/a.ts"]
