"""Nx's module boundaries, converted."""

import json

import pytest

from tests.onboarding.test_converters import convert, passes

TAGS = {"apps/web": ["app"], "libs/ui": ["ui", "cart"], "libs/kit": ["ui"], "libs/db": ["db"]}
TAGS |= {"libs/cart/logic": ["logic", "cart"], "libs/plain": []}
ALIASES = {f"@m/{folder.rpartition('/')[2]}": [f"{folder}/index.ts"] for folder in TAGS}
WORKSPACE = {"nx.json": "{}", "tsconfig.json": json.dumps({"compilerOptions": {"paths": ALIASES}})}
for folder, tags in TAGS.items():
    kind = "application" if folder.startswith("apps") else "library"
    WORKSPACE[f"{folder}/project.json"] = json.dumps({"tags": tags, "projectType": kind})
    WORKSPACE[f"{folder}/index.ts"] = ""
ANYTHING = {"sourceTag": "*", "onlyDependOnLibsWithTags": ["*"]}


def flat_config(*constraints, level="error"):
    options = "{ allow: [], depConstraints }"
    return {
        "eslint.config.mjs": "import nx from '@nx/eslint-plugin';\n"
        f"const depConstraints = {json.dumps(constraints)};\n"
        "export default [...nx.configs['flat/base'],\n"
        f"{{ rules: {{ '@nx/enforce-module-boundaries': ['{level}', {options}] }} }}];\n"
    }


def only(source, *targets):
    return {"sourceTag": source, "onlyDependOnLibsWithTags": targets}


NEVER_DB = {"sourceTag": "ui", "notDependOnLibsWithTags": ["db"]}
BOTH = {"allSourceTags": ["ui", "cart"], "onlyDependOnLibsWithTags": ["logic"]}
BANNED = {"sourceTag": "ui", "bannedExternalImports": ["@nestjs/*", "pg"]}
LISTED = {"sourceTag": "ui", "allowedExternalImports": ["react*"]}


@pytest.mark.parametrize(
    ("constraint", "edits", "kept"),
    [
        (only("ui", "ui"), {"libs/ui": "@m/kit"}, True),
        (only("ui", "ui"), {"libs/ui": "@m/db"}, False),
        (only("ui", "ui"), {"libs/ui": "@m/plain"}, False),
        (only("ui"), {"libs/ui": "@m/plain"}, True),
        (only("ui"), {"libs/ui": "@m/kit"}, False),
        (only("u*", "/^(db|logic)$/"), {"libs/kit": "@m/logic"}, True),
        (only("u*", "/^(db|logic)$/"), {"libs/kit": "@m/ui"}, False),
        (NEVER_DB, {"libs/ui": "@m/logic", "libs/cart/logic": "@m/db"}, False),
        (BOTH, {"libs/ui": "@m/db"}, False),
        (BOTH, {"libs/kit": "@m/db"}, True),
        (BANNED, {"libs/ui": "@nestjs/core"}, False),
        (BANNED, {"libs/ui": "pgx", "libs/db": "pg"}, True),
        (LISTED, {"libs/ui": "react-dom/client", "libs/kit": "node:fs"}, True),
        (LISTED, {"libs/ui": "vue"}, False),
        (ANYTHING, {"libs/ui": "@m/web"}, False),
        (ANYTHING, {"libs/ui": "@m/db", "libs/db": "@m/ui"}, False),
    ],
)
def test_verdicts(constraint, edits, kept, tmp_path):
    convert(tmp_path, "nx", WORKSPACE | flat_config(constraint, ANYTHING))
    assert passes(tmp_path)
    overlay = {f"{folder}/index.ts": f"import '{name}';" for folder, name in edits.items()}
    assert passes(tmp_path, overlay) == kept


def test_a_project_that_no_constraint_selects_may_use_no_other(tmp_path):
    convert(tmp_path, "nx", WORKSPACE | flat_config(only("ui", "*")))
    assert passes(tmp_path, {"libs/ui/index.ts": "import '@m/db';"})
    assert not passes(tmp_path, {"libs/db/index.ts": "import '@m/ui';"})


def test_a_later_project_and_a_later_tag_are_covered(tmp_path):
    convert(tmp_path, "nx", WORKSPACE | flat_config(only("later", "ui"), ANYTHING))
    new = {"libs/new/project.json": '{"tags": ["later"]}', "libs/new/index.ts": "import '@m/db';"}
    assert not passes(tmp_path, new)


def test_warnings_and_comments_fail_nothing(tmp_path):
    excused = "// eslint-disable-next-line @nx/enforce-module-boundaries\nimport '@m/db';"
    files = WORKSPACE | {"libs/ui/index.ts": excused}
    convert(tmp_path / "a", "nx", files | flat_config(only("ui", "ui")))
    assert passes(tmp_path / "a")
    convert(tmp_path / "b", "nx", WORKSPACE | flat_config(only("ui", "ui"), level="warn"))
    assert passes(tmp_path / "b", {"libs/ui/index.ts": "import '@m/db';"})


def test_every_project_with_code_may_have_a_tag(tmp_path):
    files = WORKSPACE | {"libs/plain/project.json": '{"tags": ["db"]}', "libs/art/logo.svg": ""}
    convert(tmp_path, "nx", files | flat_config(only("/./", "*")))
    assert passes(tmp_path)
