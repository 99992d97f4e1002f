"""What counts as an import, on which line, and whether it is only types."""

import pytest

from tests.support import analyse

# Valid or not, this sends everything after it through recovery from tokens.
PARSE_ERROR = "const broken = (1 + ;\n"
both_readers = pytest.mark.parametrize("before", ["\n", PARSE_ERROR], ids=["tree", "tokens"])


def read(text, name="a.ts"):
    return analyse({name: text})[name]


def modules(found):
    return [fact.module for fact in found.facts if fact.kind == "imports"]


def gap_kinds(found):
    return [gap.kind for gap in found.gaps]


@both_readers
@pytest.mark.parametrize(
    ("code", "type_only"),
    [
        ('import type A from "m"', True),
        ('import type * as A from "m"', True),
        ('import { type A, /* c */ type B as C, } from "m"', True),
        ('export { type A } from "m"', True),
        ('export type * as A from "m"', True),
        ('import type A = require("m")', True),
        ('let a: import("m").A<string>', True),
        ('f<typeof import("m")>()', True),
        ('import { type A, b } from "m"', False),
        ('import a, { type B } from "m"', False),
        ('import type from "m"', False),
        ('import type, { a } from "m"', False),
        ('import { type } from "m"', False),
        ('import { type as kind } from "m"', False),
        ('import {} from "m"', False),
        ('import{a}from"m"', False),
        ('import from from "m"', False),
        ('import /* c */ "m"', False),
        ('import defer * as a from "m"', False),
        ('import a from "m" with { type: "json" }', False),
        ('export * from "m" with { type: "json" }', False),
        ('export type A = 1\nexport { b } from "m"', False),
        ('export import a = require("m")', False),
        ('import("m").then(run)', False),
        ('const a = (await import("m", { with: {} })).default', False),
        ('const a = [...require("m")]', False),
        ('const a = module.require("m")', False),
        ('const a = new require("m")', False),
        ('const a = require?.("\\u006d")', False),
        ('const a = createRequire(import.meta.url)("m")', False),
        ('const load = createRequire(import.meta.url); load("m")', False),
        ('const load = require; load("m")', False),
    ],
)
def test_forms(before, code, type_only):
    found = read(before + code + "\n")
    line = 2 + code.count("\n")
    assert [(f.module, f.line, f.type_only) for f in found.facts] == [("m", line, type_only)]
    assert (found.gaps, found.status) == ((), "read")


@pytest.mark.parametrize(
    "code",
    [
        '(0, require)("m")',
        '(require as any)(("m" as string))',
        'define(["require", "m"], function () {})',
        'define("name", ["m"], function () {})',
        'require(["m"], function () {})',
        'import.defer("m")',
    ],
)
def test_rarer_ways_to_load(code):
    assert modules(read(code)) == ["m"]


@both_readers
@pytest.mark.parametrize(
    "code",
    [
        "import(name)",
        "import(`./pages/${name}`)",
        'require("./" + name)',
        'require(fast ? "a" : "b")',
        'import.meta.glob<Page>("./*.ts")',
        'require.context("./pages")',
        'require.main.require("./a")',
        "new Worker(new URL(name, import.meta.url))",
        "const load = createRequire(import.meta.url); load(name)",
    ],
)
def test_computed_targets_are_gaps(before, code):
    found = read(before + code)
    assert [(gap.kind, gap.line) for gap in found.gaps] == [("computed_import", 2)]
    assert found.facts == ()


def test_require_as_a_callback_is_a_gap():
    assert gap_kinds(read("names.map(require)", "a.js")) == ["computed_import"]


@both_readers
@pytest.mark.parametrize(
    "code",
    [
        '// import "ghost"',
        "const a = 'import \"ghost\"', glob = 'src/*'",
        'const a = `${{ b: `}` }.b} import "ghost"`',
        'const a = /import "ghost" `/',
        "if (a) /`'/.test(b)",
        "const a = b! / c, d = '/', e = f++ / 2",
        'const a = <p title="`" {...b}>Don\'t import "ghost" /* {c && <><br />`</>}</p>',
        "const a = <T,>(b: T) => b, c: <T>(d: T) => T = a",
        'a.import("ghost"); a?.require("ghost"); Array.from("ghost"); myrequire("ghost")',
        "class A { import(name: string) {} require(name) {} }",
        "declare function require(name: string): any",
        'require.resolve("ghost"); if (require.main === module) run(typeof require)',
        "const a = { import: 1, from: 'ghost' }, b = last",
    ],
)
def test_lookalikes_neither_count_nor_hide_what_follows(before, code):
    found = read(f'{before}{code}\nimport "real"\n/* ` */', "a.tsx")
    assert (modules(found), found.gaps) == (["real"], ())


def test_a_statement_is_on_its_first_line():
    found = read('\r\n\r\nimport {\r\n  a,\r\n} from "m"\r\nexport {\r\n  b\r\n} from "n"')
    assert [fact.line for fact in found.facts] == [3, 6]


def test_only_recovered_imports_have_the_regex_strategy():
    found = read('import "a"\nexport type * from "b"\n')
    assert [fact.strategy for fact in found.facts] == ["ast", "regex"]


def test_flow_annotations_hide_nothing():
    found = read('import typeof A from "a"\nfunction f<T>(x: ?T): T {}\nrequire("b")', "a.js")
    assert [(f.module, f.type_only) for f in found.facts] == [("a", True), ("b", False)]


@pytest.mark.parametrize(
    "opening", ["const a = `open", "/* open", 'const a = "open', "import { a } from", "`${" * 2000]
)
def test_an_open_construct_is_a_gap(opening):
    found = read(f'import "first"\n{opening}\nimport "second"\n')
    assert (gap_kinds(found), found.status) == (["syntax_error"], "partly_read")
    assert modules(found)[0] == "first"


@pytest.mark.parametrize(
    ("head", "tail", "expected"),
    [
        ('import "a"', '/**\n * import b from "b"\n */', ["a"]),
        ('import "a"', 'const b = 2\n * import ("b")', ["a", "b"]),
        ('import "a"', '/*\n * import x */ import "b"', ["a", "b"]),
        ('import "a"', 'export { b } from\n"b"', ["a", "b"]),
        ('/* a/\nimport "ghost"\n*/', "", []),
        ('const a = `\nimport "ghost"\n`', "", []),
    ],
)
def test_skipping_the_body_of_a_long_file_changes_nothing(head, tail, expected):
    found = read(head + "\n" + "run();\n" * 50 + tail)
    assert (modules(found), found.gaps) == (expected, ())


def test_everything_in_a_declaration_file_is_types():
    assert [fact.type_only for fact in read('import { A } from "m"', "a.d.mts").facts] == [True]


JSDOC = """/**
 * Call import("prose") first.
 * @import { A } from "a"
 * @param {{ b: import("b").B }} options or import("prose")
 * @example await import("example")
 */
/* @type {import("plain")} */
"""


def test_jsdoc_types_count_in_javascript_only():
    found = read(JSDOC, "a.js")
    assert [(f.module, f.line, f.type_only) for f in found.facts] == [
        ("a", 3, True),
        ("b", 4, True),
    ]
    assert read(JSDOC, "a.ts").facts == ()


def test_paths_in_directives_workers_and_augmentations():
    text = """/// <reference path="first.ts" />
new SharedWorker(new URL("worker.ts", import.meta.url))
/// <reference path="late.ts" />
declare module "./augmented" {}
declare module "*.svg" {}
"""
    others = dict.fromkeys(["first.ts", "worker.ts", "late.ts", "augmented.ts"], "")
    found = analyse({"a.ts": text, **others})["a.ts"]
    assert [fact.target_file for fact in found.facts] == ["first.ts", "worker.ts", "augmented.ts"]
    assert found.gaps == ()


def test_vue_markup():
    text = """<template>
  <template v-if="a > b" title="<script>">{{ "<!--" }} import("prose")</template>
  <img :src="require('picture')" alt="require('prose')" @click="import(name)">
</template>
<docs><script>import "sample"</script></docs>
<script src="./logic.ts"></script>
<script setup lang="tsx">
import "real"
</script>
"""
    found = analyse({"a.vue": text, "logic.ts": ""})["a.vue"]
    assert [(f.module or f.target_file, f.line) for f in found.facts] == [
        ("picture", 3),
        ("logic.ts", 6),
        ("real", 8),
    ]
    assert [(gap.kind, gap.line) for gap in found.gaps] == [("computed_import", 3)]


def test_svelte_markup():
    text = """{@html `<script>import "ghost"</script>`}
<svelte:head><script type="application/ld+json">{"a": "import('ghost')"}</script></svelte:head>
{#await import("lazy") then { default: A }}<A title="it's {a ? "}" : b}" />{/await}
<button onclick={() => import("clicked")}>Don't import("prose")</button>
<style>a { content: "`" }</style>
<script>import "real"</script>
"""
    found = read(text, "a.svelte")
    assert [(f.module, f.line) for f in found.facts] == [("lazy", 3), ("clicked", 4), ("real", 6)]
    assert found.gaps == ()


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('<script>\nimport "a"', "syntax_error"),
        ('<!-- open\n<script>import "a"</script>', "syntax_error"),
        ('<template><a b="></template>\n<script>import "a"</script>', "syntax_error"),
        ('<scrip>import "a"</script>', "syntax_error"),
        ('<script a="b>\nimport \'a\'\n</script>\n<i c="">\n</script>', "syntax_error"),
        ('<script lang="coffee">a = require "a"</script>', "unsupported_language"),
        ("<template lang='pug'>img(:src=\"require('a')\")</template>", "unsupported_language"),
    ],
)
def test_markup_that_cannot_be_read_is_a_gap(text, kind):
    found = read(text, "a.vue")
    assert (set(gap_kinds(found)), found.status) == ({kind}, "partly_read")
