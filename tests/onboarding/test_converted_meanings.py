"""A converted spec reports what the original tool would, although archproof sees more."""

import json

import pytest

from archproof.source import MAX_FILE_BYTES
from tests.onboarding.test_converters import (
    FORBIDDEN,
    LAYERS,
    PYTHON,
    SIBLINGS,
    TYPESCRIPT,
    contract,
    convert,
    effects,
    imports,
    passes,
    rule,
)
from tests.support import ask

DIRECT = f"{FORBIDDEN}\nallow_indirect_imports = True"
HUGE = " " * (MAX_FILE_BYTES + 1)


def adopt(root, source, files):
    drafted = convert(root, source, files)
    assert drafted["failing"] == 0
    for strict in (False, True):
        verdict = ask(root, "check_repo", {"options": {"strict": strict}})
        assert verdict["passed"], verdict
        assert not verdict["warnings"]
    return drafted


def tach(*modules, settings=""):
    each = "".join(f"[[modules]]\npath = 'app.{name}'\n{keys}\n" for name, keys in modules)
    return {"tach.toml": f"source_roots = ['src']\n{settings}\n{each}"}


def cruiser(*forbidden):
    return {".dependency-cruiser.json": json.dumps({"forbidden": forbidden})}


WEB_ALONE = (("web", "depends_on = []"), ("store", ""))
PYTHON_TOOLS = [("import-linter", contract(DIRECT)), ("tach", tach(*WEB_ALONE))]
UI_TO_DB = cruiser(rule({"path": "^src/ui"}, {"path": "^src/db"}))


@pytest.mark.parametrize(("tool", "config"), PYTHON_TOOLS)
def test_a_call_is_no_import(tmp_path, tool, config):
    files = {
        "src/app/store/api.py": "from flask import Flask\napp = Flask(__name__)\n"
        "@app.get('/rows')\ndef rows(): ...\n",
        "src/app/web/page.py": "import requests\nrequests.get('http://localhost/rows')\n",
    }
    assert list(adopt(tmp_path, tool, {**PYTHON, **config, **files})["files"]) == [
        "architecture.ag"
    ]
    spec = (tmp_path / "architecture.ag").read_text()
    (tmp_path / "architecture.ag").write_text(spec.replace("ignore calls", ""))
    assert ask(tmp_path, "check_repo", {"options": {"strict": True}})["violations"]


@pytest.mark.parametrize(("tool", "config"), PYTHON_TOOLS)
def test_a_name_that_another_file_passes_on_is_no_import(tmp_path, tool, config):
    adopt(tmp_path, tool, {**PYTHON, **config, "src/app/store/secret.py": "rows = 1\n"})
    barrel = {"src/barrel.py": "from app.store.secret import rows\n"}
    assert passes(tmp_path, {**barrel, "src/app/web/x.py": "from barrel import rows\n"})
    assert not passes(tmp_path, imports("web -> store"))


def test_a_new_barrel_gives_no_import_to_dependency_cruiser(tmp_path):
    files = {"src/ui/a.ts": "", "src/db/a.ts": "export const rows = 1;"}
    adopt(tmp_path, "dependency-cruiser", {**files, **UI_TO_DB})
    barrel = {"src/all.ts": "export { rows } from './db/a';"}
    assert passes(tmp_path, {**barrel, "src/ui/a.ts": "import { rows } from '../all';"})
    assert not passes(tmp_path, {"src/ui/a.ts": "import { rows } from '../db/a';"})


@pytest.mark.parametrize(
    ("tool", "config"),
    [
        ("import-linter", contract(SIBLINGS)),
        ("tach", tach(("web", ""), ("store", ""), settings="forbid_circular_dependencies = true")),
    ],
)
def test_no_cycle_leads_through_a_file_outside_the_modules(tmp_path, tool, config):
    adopt(tmp_path, tool, {**PYTHON, **config, **imports("web -> store")})
    outside = {"src/app/store/x.py": "import glue\n", "src/glue.py": "import app.web\n"}
    assert passes(tmp_path, outside)
    assert not passes(tmp_path, imports("store -> web"))


@pytest.mark.parametrize(
    ("tool", "config"),
    [
        ("import-linter", contract(LAYERS)),
        ("import-linter", contract(FORBIDDEN.replace("store", "gone").replace("web", "store"))),
        ("tach", tach(("store", "depends_on = []"), ("gone", ""))),
    ],
)
@pytest.mark.parametrize("path", ["src/app/gone.py", "src/app/gone/__init__.py"])
def test_a_module_that_may_be_missing_is_covered_once_it_appears(tmp_path, tool, config, path):
    assert effects(adopt(tmp_path, tool, {**PYTHON, **config, "src/app/gone/left.c": ""})) == []
    assert passes(tmp_path, {path: ""})
    assert not passes(tmp_path, {path: "", **imports("store -> gone")})


def test_a_family_does_not_take_a_module_that_appears_later(tmp_path):
    family = "type = independence\nmodules = app.features.*"
    awaited = FORBIDDEN.replace("app.store", "app.features.d")
    adopt(tmp_path, "import-linter", {**PYTHON, **contract(family, awaited)})
    assert not passes(tmp_path, {"src/app/features/d/x.py": "", **imports("web -> features.d.x")})


@pytest.mark.parametrize("beside", ["README.md", "native.c", "settings.yml"])
def test_a_namespace_package_needs_no_file_of_its_own(tmp_path, beside):
    files = {"src/app/web/x.py": "", "src/app/store/x.py": "", f"src/app/{beside}": "a: Store\n"}
    config = contract(DIRECT, DIRECT.replace("app.web", "app"))
    adopt(tmp_path, "import-linter", {**files, **config})
    assert not passes(tmp_path, {"src/app/x.py": "import app.store.x\n"})


def test_tachs_root_shares_no_file_with_a_module(tmp_path):
    config = "root_module = 'forbid'\nmodules = [{path = 'web', depends_on = []}]"
    adopt(tmp_path, "tach", {"tach.toml": config, "web/x.py": "import web.y\n", "web/y.py": ""})
    assert not passes(tmp_path, {"main.py": "import web.x\n"})


def test_tachs_root_may_be_empty(tmp_path):
    config = tach(*WEB_ALONE, settings="root_module = 'forbid'")
    adopt(tmp_path, "tach", {"src/app/web/x.py": "", "src/app/store/x.py": "", **config})


@pytest.mark.parametrize(
    ("tool", "huge"),
    [
        ("import-linter", "src/app/web.py"),
        ("tach", "src/app/web.py"),
    ],
)
def test_no_rule_starts_from_code_that_is_not_read(tmp_path, tool, huge):
    files = {
        **contract(DIRECT, DIRECT.replace("app.web", "app.api")),
        **tach(*WEB_ALONE, ("api", "depends_on = []")),
        **dict.fromkeys(["src/app/api.py", "src/app/store.py"], ""),
    }
    drafted = convert(tmp_path, tool, {**files, huge: HUGE})
    assert any("can read none" in each["reason"] for each in drafted["differences"])
    assert passes(tmp_path)


def test_endings_and_folders_share_no_file(tmp_path):
    config = cruiser(
        rule({"path": "^(?!src/).*[.]spec[.]ts$"}, {"path": "^lib/"}),
        rule({"path": "^src/"}, {"path": "^e2e/"}),
    )
    files = {"src/a.spec.ts": "import '../lib/a';", "lib/a.ts": "", "e2e/a.ts": "", "a.spec.ts": ""}
    drafted = adopt(tmp_path, "dependency-cruiser", {**files, **config})
    assert not any("does not take" in each["reason"] for each in drafted["differences"])
    assert not passes(tmp_path, {"a.spec.ts": "import './lib/a';"})


@pytest.mark.parametrize(
    ("distribution", "module"),
    [("PyYAML", "yaml"), ("SQLAlchemy", "sqlalchemy"), ("python-redis", "redis")],
)
def test_tach_names_distributions(tmp_path, distribution, module):
    config = tach(("web", f"cannot_depend_on_external = ['{distribution}']"))
    adopt(tmp_path, "tach", {**PYTHON, **config, "src/app/store/x.py": f"import {module}\n"})
    assert not passes(tmp_path, {"src/app/web/x.py": f"import {module}\n"})


@pytest.mark.parametrize("name", ["PyYAML", "SQLAlchemy", "some-thing"])
def test_a_package_that_can_match_nothing_is_listed(tmp_path, name):
    config = contract(DIRECT.replace("app.store", f"app.store\n  {name}"))
    files = {**config, "src/app/web/x.py": "import sqlalchemy\n"}
    drafted = adopt(tmp_path, "import-linter", {**PYTHON, **files})
    assert effects(drafted) == [("'C0'", "not_converted")]


@pytest.mark.parametrize("options", [{"includeOnly": "^src"}, {"exclude": "node_modules"}])
def test_packages_outside_dependency_cruisers_scope_are_not_denied(tmp_path, options):
    config = {"forbidden": [rule({"path": "^src/ui"}, {"pathNot": "^src/ui"})], "options": options}
    files = {"dc.json": json.dumps(config), "src/ui/a.ts": "import 'zod';"}
    adopt(tmp_path, "dc.json", {**TYPESCRIPT, **files})
    assert not passes(tmp_path, {"src/ui/a.ts": "import '../db/a';"})


def test_dependency_cruiser_drops_only_the_package_that_is_refused(tmp_path):
    config = cruiser(rule({"path": "^src/ui"}, {"path": "node_modules/(pillow|pg)/"}))
    adopt(tmp_path, "dependency-cruiser", {**TYPESCRIPT, **config})
    assert not passes(tmp_path, {"src/ui/a.ts": "import 'pg';"})
