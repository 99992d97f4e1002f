import json

import pytest

from archproof.model.errors import ArchproofError
from tests.support import ask, commit, run_cli, write

MODULES = "web api logic store util features/a features/b features/c"
PYTHON = {
    "src/app/__init__.py": "",
    "src/app/features/__init__.py": "",
    "src/app/store/secret.py": "",
    **{f"src/app/{name}/__init__.py": "" for name in MODULES.split()},
}


def convert(root, source, files):
    commit(root, files)
    drafted = ask(root, "draft_spec", {"from": source})
    write(root, drafted["files"])
    return drafted


def passes(root, overlay=None):
    return ask(root, "check_repo", {"overlay": overlay or {}})["passed"]


def imports(*edges):
    """`"store.secret -> web"` as files."""
    files = {}
    for source, target in (edge.split(" -> ") for edge in edges):
        stem = f"src/app/{source.replace('.', '/')}"
        path = f"{stem}.py" if f"{stem}.py" in PYTHON else f"{stem}/__init__.py"
        files[path] = files.get(path, "") + f"import app.{target}\n"
    return files


def contract(*bodies, settings=""):
    each = (f"[importlinter:contract:c{n}]\nname = C{n}\n{b}\n" for n, b in enumerate(bodies))
    return {".importlinter": f"[importlinter]\nroot_package = app\n{settings}\n{''.join(each)}"}


def effects(drafted):
    return [(each["rule"], each["effect"]) for each in drafted["differences"]]


LAYERS = "type = layers\ncontainers = app\nlayers =\n  web | api\n  logic : util\n  (gone)\n  store"
FORBIDDEN = "type = forbidden\nsource_modules = app.web\nforbidden_modules = app.store"
SECRET = "type = protected\nprotected_modules = app.store.secret\nallowed_importers = app.logic"
SIBLINGS = "type = acyclic_siblings\nancestors = app"
CONTRACTS = [
    ([LAYERS], ["web -> logic", "logic -> util", "util -> logic"], True),
    ([LAYERS], ["store -> logic"], False),
    ([LAYERS], ["web -> api"], False),
    ([LAYERS], ["store -> features.a", "features.a -> web"], False),
    ([LAYERS, SECRET], ["store.secret -> web"], False),
    ([FORBIDDEN], ["web -> logic", "logic -> store.secret"], False),
    ([f"{FORBIDDEN}\nallow_indirect_imports = True"], ["web -> logic", "logic -> store"], True),
    ([f"{FORBIDDEN}\nallow_indirect_imports = True"], ["web -> store"], False),
    ([f"{FORBIDDEN}\nas_packages = False"], ["web -> store.secret"], True),
    ([f"{FORBIDDEN}\nas_packages = False"], ["web -> store"], False),
    ([FORBIDDEN.replace("app.web", "app")], ["util -> store"], False),
    ([FORBIDDEN.replace("app.web", "app")], ["store -> store.secret"], True),
    (["type = independence\nmodules = app.features.*"], ["features.a -> util"], True),
    (["type = independence\nmodules = app.features.*"], ["features.a -> features.b"], False),
    (["type = independence\nmodules = app.features.*"], ["features.new -> features.b"], False),
    ([SECRET], ["logic -> store.secret", "web -> logic"], True),
    ([SECRET], ["store -> store.secret"], False),
    ([SIBLINGS], ["web -> api", "api -> util"], True),
    ([SIBLINGS], ["web -> api", "api -> web"], False),
    ([SIBLINGS, SECRET], ["store.secret -> util", "util -> store"], False),
]


@pytest.mark.parametrize(("bodies", "edges", "kept"), CONTRACTS)
def test_import_linter_verdicts(tmp_path, bodies, edges, kept):
    convert(tmp_path, "import-linter", {**PYTHON, **contract(*bodies)})
    assert passes(tmp_path)
    assert passes(tmp_path, imports(*edges)) == kept


def test_a_contract_that_is_broken_today_stays_broken(tmp_path):
    body = f"{FORBIDDEN}\nignore_imports = app.logic -> app.store"
    edges = imports("web -> logic", "logic -> store", "logic -> util", "util -> store")
    assert convert(tmp_path, "import-linter", {**PYTHON, **contract(body), **edges})["failing"] == 1
    assert not passes(tmp_path)


def test_ignored_imports_are_excused_and_no_others(tmp_path):
    body = f"{FORBIDDEN}\nignore_imports =\n  app.logic -> app.store.*"
    edges = imports("web -> logic", "logic -> store.secret")
    drafted = convert(tmp_path, "import-linter", {**PYTHON, **contract(body), **edges})
    assert effects(drafted) == []
    assert drafted["rules"] == drafted["files"]["architecture.ag"].count("deny ")
    assert passes(tmp_path)
    assert not passes(tmp_path, imports("logic -> store.secret", "logic -> store"))


def test_what_is_lost_is_listed_in_the_answer_and_the_spec(tmp_path):
    outside = "type = forbidden\nsource_modules = app.logic\nforbidden_modules =\n django\n app.old"
    files = contract("type = my_own", outside, f"{LAYERS}\nexhaustive = true\nshiny = 1")
    drafted = convert(tmp_path, "import-linter", {**PYTHON, **files})
    assert effects(drafted) == [
        ("'C0'", "not_converted"),
        ("'C1'", "weaker"),
        ("'C2'", "not_converted"),
        ("'C2'", "weaker"),
    ]
    assert "// Not converted: 'C0'" in drafted["files"]["architecture.ag"]
    assert not passes(tmp_path, {"src/app/logic/x.py": "from django.db import models\n"})


PYPROJECT = """
[tool.importlinter]
root_packages = ["app"]
exclude_type_checking_imports = true
[[tool.importlinter.contracts]]
name = "No \\"store\\" }\\n in web"
type = "forbidden"
source_modules = ["app.web"]
forbidden_modules = ["app.store"]
"""
TYPE_ONLY = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import app.store\n"


def test_pyproject_with_type_checking_imports_excluded(tmp_path):
    convert(
        tmp_path, "import-linter", {**PYTHON, "setup.cfg": "[x]\n", "pyproject.toml": PYPROJECT}
    )
    assert passes(tmp_path, {"src/app/web/x.py": TYPE_ONLY})
    assert not passes(tmp_path, imports("web -> store"))


def test_the_command_takes_a_file_and_lists_the_differences(tmp_path):
    commit(tmp_path, {**PYTHON, "setup.cfg": contract(FORBIDDEN, "type = mine")[".importlinter"]})
    done = run_cli(tmp_path / "src", "init", "--from", "../setup.cfg")
    assert done.returncode == 0 and "Not converted (1)\n  'C1'" in done.stdout
    assert not passes(tmp_path, imports("web -> store"))


TACH = """
source_roots = ["src"]
layers = ["ui", {name = "middle", closed = true}, "base"]
exact = true
modules = [
  {paths = ["app.web", "app.api"], layer = "ui", depends_on = []},
  {path = "app.logic", layer = "middle", cannot_depend_on = ["app.features.a.**"]},
  {path = "app.store", layer = "base", depends_on = [{path = "app.store.secret"}]},
  {path = "app.store.secret", visibility = ["app.store"]},
  {path = "app.util", utility = true, depends_on = []},
  {path = "app.features.a", unchecked = true, depends_on = []},
]
[[interfaces]]
expose = ["run"]
from = ["app.logic"]
"""


@pytest.mark.parametrize(
    ("edge", "kept"),
    [
        *((e, True) for e in ("web -> logic", "web -> util", "store -> store.secret")),
        *((e, True) for e in ("features.a -> web", "util -> features.b", "logic -> store")),
        *((e, False) for e in ("web -> api", "web -> store", "logic -> web", "util -> store")),
        *((e, False) for e in ("logic -> features.a", "logic -> store.secret")),
    ],
)
def test_tach_verdicts(tmp_path, edge, kept):
    drafted = convert(tmp_path, "tach", {**PYTHON, "tach.toml": TACH})
    assert [effect for _, effect in effects(drafted)] == [*["not_converted"] * 2, "stricter"]
    assert passes(tmp_path, imports(edge)) == kept


def test_tach_ignore_comments_excludes_and_root(tmp_path):
    files = {
        "tach.toml": f'root_module = "allow"\n{TACH}',
        "src/app/util/x.py": "# tach-ignore\nimport app.web\nimport app.api  # tach-ignore(why)\n",
        "src/app/util/tests/x.py": "import app.web\n",
    }
    convert(tmp_path, "tach.toml", {**PYTHON, **files})
    assert passes(tmp_path, {"src/app/util/y.py": TYPE_ONLY})
    assert not passes(tmp_path, imports("util -> features.b"))


def test_tach_says_where_it_is_stricter(tmp_path):
    config = (
        'source_roots = ["src"]\nroot_module = "dependenciesonly"\n[[modules]]\npath = "app.web"\n'
        '[[modules]]\npath = "app.store"\nvisibility = ["app.logic"]\n'
    )
    drafted = convert(tmp_path, "tach", {**PYTHON, "tach.toml": config})
    found = [(each["rule"], each["effect"]) for each in drafted["differences"]]
    assert found == [("root_module", "stricter"), ("the module 'app.store'", "stricter")]


def test_tach_domains(tmp_path):
    domain = (
        '[root]\ndepends_on = ["b"]\n[[modules]]\npaths = ["b", "c"]\ndepends_on = ["//app.api"]'
    )
    convert(
        tmp_path, "tach", {**PYTHON, "tach.toml": TACH, "src/app/features/tach.domain.toml": domain}
    )
    assert passes(tmp_path, imports("features -> features.b", "features.c -> api"))
    assert not passes(tmp_path, imports("features -> features.c"))
    assert not passes(tmp_path, imports("features.b -> web"))


SCRIPTS = "ui/a ui/b db/a db/a.spec lib/a features/x/a features/x/b features/y/a main"
TYPESCRIPT = {f"src/{name}.ts": "" for name in SCRIPTS.split()}


def rule(source, target, **more):
    return {"name": "r", "severity": "error", "from": source, "to": target, **more}


UI_TO_DB = rule({"path": "^src/ui"}, {"path": "^src/db"})
FEATURES = rule(
    {"path": "^src/features/([^/]+)/.+"}, {"path": "^src/features/", "pathNot": "^src/features/$1/"}
)
SPECS = rule({"pathNot": "[.]spec[.]ts$"}, {"path": "[.](?:spec|test)[.](?:js|ts)$"})
REACH = rule({"path": "^src/ui"}, {"path": "^src/db", "reachable": True})
PACKAGES = rule({"path": "^src/ui"}, {"path": ["node_modules/(pg|@aws-sdk)/", "^fs$"]})


@pytest.mark.parametrize(
    ("forbidden", "edits", "kept"),
    [
        (UI_TO_DB, {"ui/new/c": "../../db/a"}, False),
        (UI_TO_DB, {"ui/a": "../lib/a", "lib/a": "../db/a"}, True),
        (REACH, {"ui/a": "../lib/a", "lib/a": "../db/a"}, False),
        (FEATURES, {"features/x/a": "./b"}, True),
        (FEATURES, {"features/x/a": "../y/a"}, False),
        (SPECS, {"db/a": "./a.spec"}, False),
        (SPECS, {"ui/b.spec": "../db/a.spec"}, True),
        (rule({}, {"path": r"^src/main\.ts$"}), {"ui/a": "../main"}, False),
        *((PACKAGES, {"ui/a": name}, False) for name in ("pg", "@aws-sdk/client-s3", "node:fs")),
        (PACKAGES, {"ui/a": "pgx", "db/a": "pg"}, True),
    ],
)
def test_dependency_cruiser_verdicts(tmp_path, forbidden, edits, kept):
    config = {".dependency-cruiser.json": "// ours\n" + json.dumps({"forbidden": [forbidden]})}
    convert(tmp_path, "dependency-cruiser", {**TYPESCRIPT, **config})
    assert passes(tmp_path)
    overlay = {f"src/{name}.ts": f"import '{target}';\n" for name, target in edits.items()}
    assert passes(tmp_path, overlay) == kept


def test_the_rules_that_dependency_cruiser_starts_with(tmp_path):
    """They are written as its own `--init` writes them: in a script."""
    kinds = {"dev": "npm-dev", "peer": "npm-peer", "optional": "npm-optional", "none": "npm-no-pkg"}
    rules = [rule({}, {"dependencyTypes": [kind]}, name=name) for name, kind in kinds.items()]
    rules += [
        rule({}, {"moreThanOneDependencyType": True}, name="twice"),
        rule({}, {"couldNotResolve": True}, name="lost"),
        rule({}, {"dependencyTypes": ["core"], "path": "^(sys|punycode)$"}, name="old"),
        rule({}, {"dependencyTypes": ["deprecated"]}, name="deprecated"),
    ]
    orphans = (
        "{ name: 'or' + `phans`, severity, to: {}, from: { orphan: true, pathNot: [...spared] } }"
    )
    script = "const severity = 'error', spared = [String.raw`^src/\\w`];\n"
    script += f"module.exports = {{ forbidden: [{orphans}, ...{json.dumps(rules)}] }};"
    manifest = {f"{name}Dependencies": {name: "1"} for name in ("dev", "peer", "optional")}
    manifest |= {"dependencies": {"twice": "1"}, "devDependencies": {"dev": "1", "twice": "1"}}
    files = {".dependency-cruiser.cjs": script, "package.json": json.dumps(manifest)}
    drafted = convert(tmp_path, "dependency-cruiser", TYPESCRIPT | files)
    assert [name for name, effect in effects(drafted) if effect == "not_converted"] == [
        "deprecated"
    ]
    assert drafted["rules"] == len(rules) and passes(tmp_path)
    edits = {name.title(): f"import '{name}';" for name in (*kinds, "twice")}
    for block, text in (
        edits | {"Lost": "import './a';", "Old": "import 'sys';", "Orphans": ""}
    ).items():
        verdict = ask(tmp_path, "check_repo", {"overlay": {"new.ts": text}})
        broken = {each["invariant"] for each in verdict["violations"]}
        assert block in broken and broken <= {block, "Orphans"}


def test_a_look_behind_keeps_its_meaning(tmp_path):
    config = {"forbidden": [rule({"path": "^src/ui"}, {"path": r"^src/db/.*(?<!\.spec)\.ts$"})]}
    convert(tmp_path, "dc.json", {**TYPESCRIPT, "dc.json": json.dumps(config)})
    assert passes(tmp_path, {"src/ui/a.ts": "import '../db/a.spec';"})
    assert not passes(tmp_path, {"src/ui/a.ts": "import '../db/a';"})


def test_dependency_cruiser_allow_lists_warnings_and_losses(tmp_path):
    config = {
        "forbidden": [
            {**UI_TO_DB, "name": "mild", "severity": "warn"},
            rule({"path": "(a+)+$"}, {}, name="slow"),
            rule({"path": "^gone"}, {"path": "^src"}, name="idle"),
        ],
        "allowed": [{"from": {"pathNot": "^src/lib"}, "to": {}}],
        "allowedSeverity": "error",
        "required": [{"name": "must"}],
    }
    files = {"dc.json": json.dumps(config), "src/ui/a.ts": "import '../db/a';\n"}
    drafted = convert(tmp_path, "dc.json", {**TYPESCRIPT, **files})
    lost = {name for name, effect in effects(drafted) if effect == "not_converted"}
    assert lost == {"slow", "must"}
    assert passes(tmp_path, {"src/ui/b.ts": "import '../db/a';\n"})
    assert not passes(tmp_path, {"gone/a.ts": "import '../src/main';\n"})
    assert not passes(tmp_path, {"src/lib/a.ts": "import '../main';\n"})


@pytest.mark.parametrize(
    ("source", "files", "message"),
    [
        ("import-linter", {}, "found no configuration of import-linter"),
        ("importlinter", {}, "did you mean 'import-linter'"),
        ("import-linter", {".importlinter": "name = x"}, "cannot parse .importlinter"),
        (
            "import-linter",
            {".importlinter": "[importlinter]\nroot_package=x"},
            "package 'x' is not",
        ),
        ("import-linter", contract("type = layers"), "`layers` is missing"),
        ("import-linter", contract("type = mine"), "no rule that can be converted"),
        ("import-linter", contract(f"{FORBIDDEN}\nignore_imports = a"), "must read 'a -> b'"),
        ("tach", {"tach.toml": "modules = 3"}, "`modules` must be a list"),
        ("tach", {"tach.toml": "modules = ["}, "cannot parse tach.toml"),
        ("dependency-cruiser", {".dependency-cruiser.js": "module.exports = f()"}, "is a program"),
        ("nx", {"eslint.config.js": "export default [{"}, "has a syntax error"),
        ("nx", {".eslintrc.json": "{}"}, "found no configuration of nx"),
        ("hexagon", {}, "did you mean 'hexagonal'"),
        ("dependency-cruiser", {".dependency-cruiser.json": "{"}, "cannot parse"),
        ("X.JSON", {"X.JSON": '{"forbidden": [{"severity": "Error"}]}'}, "must be one of warn"),
        ("x.json", {"x.json": "[]"}, "configures none of"),
    ],
)
def test_bad_configurations(tmp_path, source, files, message):
    with pytest.raises(ArchproofError, match=message):
        convert(tmp_path, source, {**PYTHON, **files})
