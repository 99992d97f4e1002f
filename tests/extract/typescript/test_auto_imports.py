"""The imports that a build adds."""

import pytest

from tests.support import analyse

FILES = {
    "components/Header.vue": "",
    "components/base/foo/FooButton.vue": "",
    "components/cart/index.client.vue": "",
    "composables/use-cart.ts": "export default () => 1;",
    "composables/index.ts": "export * from './deep/money';",
    "composables/deep/money.ts": "export const useMoney = () => 1;",
    "composables/deep/hidden.ts": "export const useHidden = () => 1;",
    "utils/text.ts": "export function shout() {}",
    "server/utils/db.ts": "export const useDb = () => 1;",
    "layers/pay/nuxt.config.ts": "",
    "layers/pay/app/components/PayForm.vue": "",
    "widgets/deep/Dial.vue": "",
    "stores/user.ts": "export const useUser = () => 1;",
}


def imported(text, path="pages/a.vue", config="", files=FILES):
    found = analyse({"nuxt.config.ts": f"export default {{ {config} }}", **files, path: text})[path]
    return [fact.target_file for fact in found.facts if fact.target_file] + [
        gap.kind for gap in found.gaps
    ]


def page(markup="", script=""):
    return f"<script setup lang='ts'>{script}</script>\n<template>{markup}</template>"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (page("<BaseFooButton />"), "components/base/foo/FooButton.vue"),
        (
            page("<lazy-base-foo-button></lazy-base-foo-button>"),
            "components/base/foo/FooButton.vue",
        ),
        (page("<Cart />"), "components/cart/index.client.vue"),
        (page("<PayForm />"), "layers/pay/app/components/PayForm.vue"),
        ("<template lang='pug'>\ndiv\n  Header(a='b')\n</template>", "components/Header.vue"),
        (page(script="resolveComponent('Header')"), "components/Header.vue"),
        (page(script="import { Header as Top } from '#components'"), "components/Header.vue"),
        (page(script="import { shout } from '#imports'"), "utils/text.ts"),
        (page(script="import * as all from '#imports'"), "computed_import"),
        (page(script="const cart = useCart()"), "composables/use-cart.ts"),
        (page(script="useMoney()"), "composables/index.ts"),
        (page("<a :title='shout(a)' />"), "utils/text.ts"),
    ],
)
def test_nuxt_imports_it(text, expected):
    assert imported(text) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        page("<header /><!-- <Cart /> --><FooButton />"),
        page("<Cart />{{ shout(1) }}", "import { Cart, shout } from 'kit'"),
        page("{{ a.shout() }} {{ 'shout()' }} shout()"),
        page(script="function f(shout) { shout() }; useHidden(); useDb(); useUser()"),
    ],
)
def test_nuxt_does_not_import_it(text):
    assert imported(text) == []


def test_the_server_has_its_own():
    assert imported("useDb(); shout()", "server/api/a.ts") == ["server/utils/db.ts"]


@pytest.mark.parametrize(
    ("config", "text", "expected"),
    [
        ("components: false", page("<Header />"), []),
        ("components: ['~/widgets']", page("<DeepDial /><Header />"), ["widgets/deep/Dial.vue"]),
        (
            "components: { dirs: [{ path: '~/widgets', prefix: 'W', pathPrefix: false }] }",
            page("<WDial />"),
            ["widgets/deep/Dial.vue"],
        ),
        (
            "imports: { dirs: ['composables/**'] }",
            page(script="useHidden()"),
            ["composables/deep/hidden.ts"],
        ),
        ("modules: ['@pinia/nuxt']", page(script="useUser()"), ["stores/user.ts"]),
        ("srcDir: 'other'", page("<Header />"), []),
    ],
)
def test_nuxts_options(config, text, expected):
    assert imported(text, config=config) == expected


def test_the_plugins_for_bundlers():
    files = {
        "package.json": '{"devDependencies": {"unplugin-vue-components": "1"}}',
        "vite.config.ts": """import Components from 'unplugin-vue-components/vite';
        import AutoImport from 'unplugin-auto-import/vite';
        export default { plugins: [Components(), AutoImport({ dirs: ['./src/hooks'] })] };""",
        "src/components/deep/Dial.vue": "",
        "src/hooks/time.ts": "export const useTime = () => 1;",
        "src/App.vue": page("<Dial />", "useTime()"),
    }
    found = [(fact.line, fact.target_file) for fact in analyse(files)["src/App.vue"].facts]
    assert found == [(1, "src/hooks/time.ts"), (2, "src/components/deep/Dial.vue")]
