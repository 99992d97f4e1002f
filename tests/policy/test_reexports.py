"""A name that a file in no component only passes on gives a flow to where it comes from."""

import pytest

from archproof.engine.context import RequestContext
from archproof.operations.registry import call
from tests.support import ask, commit, write

SPEC = """
component Web { paths: "**/web/**" }
component Db { paths: "**/db/**" }
invariant Apart { deny flow Web -> Db }
"""
YES, NO, MAYBE, TYPES, GAP = "definite", "none", "probable", "type-only", "gap"


def outcomes(root, files):
    """For each file of Web, the firmest thing that is known of its flow to Db."""
    write(root, {"architecture.ag": SPEC, **files})
    found = {path: NO for path in files if "web/" in path}
    verdict = ask(root, "check_repo")
    for gap in verdict["coverage"]["unresolved_imports"]:
        if gap["message"].startswith("Cannot follow"):
            found[gap["file"]] = GAP
    flows = ask(root, "list_facts", {"filters": {"kind": "flow"}, "limit": 1000})["facts"]
    for wanted in (MAYBE, TYPES, YES):
        for flow in flows:
            firmness = TYPES if flow.get("type_only") else flow["confidence"]
            if firmness == wanted and flow["target"] == "Db":
                found[flow["provenance"]["file"]] = wanted
    return found


def assert_outcomes(root, shared, pattern, importers):
    files = {pattern.format(n): text for n, (text, _) in enumerate(importers)}
    found = outcomes(root, {**shared, **files})
    assert [(text, found[path]) for path, text in files.items()] == importers


SCRIPT_DB = {
    "db/rows.ts": "export const rows = [1];\nexport type Row = number;\nexport default rows;\n",
    "util.ts": "export const version = 1;\n",
}
SCRIPT_IMPORTERS = [
    ('import { rows } from "../index";', YES),
    ('import { rows as all, version } from "../index";\nall.length;', YES),
    ('import { version } from "../index";\nconst rows = version;', NO),
    ('import "../index";', NO),
    ('import * as all from "../index";\nall.rows.length;', YES),
    ('import * as all from "../index";\nall["rows"];', YES),
    ('import * as all from "../index";\nall.version;\n// all.rows', NO),
    ('import * as all from "../index";\nall.version;\nconst f = (all) => all.rows;', NO),
    ('import * as all from "../index";\nconst { version } = all;', NO),
    ('import * as all from "../index";\nconst same = all;\nsame.rows;', YES),
    ('import * as all from "../index";\nall[name];', YES),
    ('import * as all from "../index";\nrun({ all });', YES),
    ('import all = require("../index");\nall.version;', NO),
    ('import all = require("../index");\nall.rows;', YES),
    ('export { rows as mine } from "../index";', YES),
    ('export { version } from "../index";', NO),
    ('export * from "../index";', YES),
    ('const { rows } = require("../index");', YES),
    ('const { version: rows } = require("../index");', NO),
    ('export const { version } = require("../index");', NO),
    ('let all;\nall = require("../index");\nall.version;', NO),
    ('require("../index").rows;', YES),
    ('const { rows } = await import("../index");', YES),
    ('import("../index").then((all) => all.version);', NO),
    ('import("../index").then(({ rows }) => rows);', YES),
    ('import type { rows } from "../index";', TYPES),
    ('import { type rows, version } from "../index";', TYPES),
    ('let a: typeof import("../index").rows;', TYPES),
]
VERSION = "export const version = 1;\n"


@pytest.mark.parametrize(
    "barrel",
    [
        'export { rows } from "./db/rows";\n' + VERSION,
        'export { default as rows } from "./db/rows";\n' + VERSION,
        'export * from "./db/rows";\nexport * from "./util";\n',
        'export * from "./db/rows";\nexport * from "react";\n' + VERSION,
        'export * as rows from "./db/rows";\n' + VERSION,
        'import a from "./db/rows";\nconst version = a.length;\nexport { a as rows, version };',
        'import * as db from "./db/rows";\nexport const rows = db.rows;\n' + VERSION,
        'import * as db from "./db/rows";\nexport const { rows } = db;\n' + VERSION,
        'export * from "./loop";\n' + VERSION,
        'module.exports = { rows: require("./db/rows").rows, version: 1 };',
        'module.exports = { ...require("./db/rows"), ...require("./util") };',
        'const { rows } = require("./db/rows");\nexports.rows = rows;\nexports.version = 1;',
        'module.exports = require("./db/rows");\nmodule.exports.version = 1;',
        'Object.assign(module.exports, require("./db/rows"), { version: 1 });',
        'const all = { version: 1 };\nall.rows = require("./db/rows");\nexport = all;',
        '__exportStar(require("./db/rows"), exports);\nexports.version = 1;',
        'module.exports = { get rows() { return require("./db/rows"); }, version: 1 };',
        'var db = require("./db/rows");\nexports.rows = exports.version = void 0;\n'
        'Object.defineProperty(exports, "rows", { get: function () { return db.rows; } });',
    ],
)
def test_script_barrels(tmp_path, barrel):
    loop = 'export * from "./index";\nexport { rows } from "./db/rows";\n'
    shared = {**SCRIPT_DB, "index.ts": barrel, "loop.ts": loop}
    assert_outcomes(tmp_path, shared, "web/{}.ts", SCRIPT_IMPORTERS)


def test_script_defaults_types_and_doubts(tmp_path):
    shared = {
        **SCRIPT_DB,
        "plain.ts": 'export { default } from "./db/rows";\nexport type { Row } from "./db/rows";',
        "star.ts": 'export * from "./db/rows";\nexport const rows = 2;\nexport default 1;',
        "object.ts": 'import { rows } from "./db/rows";\nexport default { rows, version: 1 };',
        "wraps.ts": 'import { rows } from "./db/rows";\nexport const count = () => rows.length;',
        "common.cjs": 'exports.rows = require("./db/rows").rows;\nexports.version = 1;',
        "merged.js": 'module.exports = merge(require("./db/rows"), require("./util"));',
        "loaded.js": 'for (const n of names) exports[n] = require("./db/" + n);',
        "types.ts": 'export type * from "./db/rows";\nexport * from "./util";',
        "lost.ts": 'export * from "./missing";',
    }
    importers = [
        ('import rows from "../plain";', YES),
        ('import { Row } from "../plain";', TYPES),
        ('import { Row } from "../types";', TYPES),
        ('import { version } from "../types";', NO),
        ('import one, { rows } from "../star";', NO),
        ('import * as all from "../star";\nlet row: all.Row;', YES),
        ('import all from "../object";\nall.rows;', YES),
        ('import all from "../object";\nall.version;', NO),
        ('import { count } from "../wraps";', NO),
        ('import all from "../common.cjs";\nall.rows;', YES),
        ('import all from "../common.cjs";\nall.version;', NO),
        ('import { rows } from "../merged";', MAYBE),
        ('import { rows } from "../loaded";', GAP),
        ('import { rows } from "../lost";', GAP),
    ]
    assert_outcomes(tmp_path, shared, "web/{}.ts", importers)


def test_markup_uses_a_namespace(tmp_path):
    shared = {**SCRIPT_DB, "index.ts": 'export { rows } from "./db/rows";\n' + VERSION}
    script = '<script setup>\nimport * as all from "../index";\n</script>\n'
    importers = [
        (script + "<template>{{ all.rows }}</template>", YES),
        (script + "<template>{{ all.version }}</template>", NO),
    ]
    assert_outcomes(tmp_path, shared, "web/{}.vue", importers)


PYTHON_DB = {
    "app/__init__.py": "",
    "app/web/__init__.py": "",
    "app/db/__init__.py": "",
    "app/db/store.py": "rows = [1]\n_secret = 2\n",
    "app/util.py": "version = 1\n",
}
PYTHON_IMPORTERS = [
    ("from app.shared import rows", YES),
    ("from ..shared import rows as mine, version\nprint(mine)", YES),
    ("from app.shared import version\nrows = version", NO),
    ("def late():\n    from app.shared import rows\n    return rows", YES),
    ("import app.shared", NO),
    ("from app import shared", NO),
    ("from app import shared\nshared.version\ndef f(shared=0):\n    return shared", NO),
    ("from app import shared\ndef f():\n    shared = 1\n    return shared", NO),
    ("import app.shared\nprint(app.shared.rows)", YES),
    ("import app.shared\nprint(app.shared.version)  # app.shared.rows", NO),
    ("import app.shared as s\nprint(f'{s.rows}')", YES),
    ("from app import shared\nshared.rows.append(1)", YES),
    ("from app import shared\nprint(shared.version, shared.__name__)", NO),
    ("from app import shared\ndef f(a: 'shared.rows'): ...", YES),
    ("from app import shared\ngetattr(shared, 'rows')", YES),
    ("from app import shared\ngetattr(shared, name)", MAYBE),
    ("from app.shared import *\nprint(rows)", YES),
    ("from app.shared import *\nprint(version)", MAYBE),
    ("import importlib\ns = importlib.import_module('app.shared')\ns.rows", YES),
    ("import importlib\nimportlib.import_module('app.shared').version", NO),
    ("import typing\nif typing.TYPE_CHECKING:\n    from app.shared import rows", TYPES),
]


@pytest.mark.parametrize(
    "barrel",
    [
        "from app.db.store import rows\nversion = len(rows)",
        "from ..db import store as rows\ndef version():\n    return rows",
        "from app.db.store import *\nfrom app.util import *",
        "from app.db.store import *\nversion = 1\n__all__ = ['rows']\n__all__ += ['version']",
        "from app.db import store\nrows = store.rows\nversion = 1",
        "import app.db.store\nrows, version = app.db.store.rows, 1",
        "try:\n    from app.db.store import rows\nexcept Exception:\n    rows = None\nversion = 1",
        "from .loop import *\nversion = 1",
        "version = 1\ndef __getattr__(name):\n    from app.db.store import rows\n    return rows",
    ],
)
def test_python_barrels(tmp_path, barrel):
    loop = "from . import *\nfrom app.db.store import rows\n"
    shared = {**PYTHON_DB, "app/shared/__init__.py": barrel, "app/shared/loop.py": loop}
    assert_outcomes(tmp_path, shared, "app/web/m{}.py", PYTHON_IMPORTERS)


def test_python_hiding_and_packages(tmp_path):
    shared = {
        **PYTHON_DB,
        "app/__init__.py": "from .db.store import rows\nfrom . import db\n",
        "app/listed.py": "from app.db.store import rows\nversion = 1\n__all__ = ['version']",
        "app/hides.py": "from app.db.store import *\ndef rows(): ...",
        "app/inner.py": "def rows():\n    from app.db.store import rows\n    return rows",
        "app/lazy.py": "def __getattr__(name):\n    return __import__(name)",
        "app/named/__init__.py": "from .rows import rows",
        "app/named/rows.py": "from app.db.store import rows",
        "app/spaces/plain.py": "from app.db.store import rows",
    }
    importers = [
        ("from app.listed import *\nprint(rows)", NO),
        ("from app.listed import rows", YES),
        ("from app.hides import rows", NO),
        ("from app.inner import rows", NO),
        ("from app.lazy import rows", GAP),
        ("from app.named import rows\nlen(rows)", YES),
        ("import app.spaces.plain\napp.spaces.plain.rows", YES),
        ("import app.web.m0\napp.rows", YES),
        ("import app.web.m0\napp.web.m0.version", NO),
        ("import app\napp.db.store.rows", YES),
    ]
    assert_outcomes(tmp_path, shared, "app/web/m{}.py", importers)


def test_a_python_package_takes_all_that_its_wildcard_brings(tmp_path):
    files = {"app/shared.py": "from app.db.store import rows"}
    files["app/web/__init__.py"] = "from app.shared import *"
    assert outcomes(tmp_path, PYTHON_DB | files) == {"app/web/__init__.py": YES}


RUST_IMPORTERS = [
    ("use crate::Rows;", YES),
    ("use crate::{Rows as Mine, VERSION};", YES),
    ("use crate::VERSION;\nstruct Rows;", NO),
    ("fn f() { crate::Rows::new(); }", YES),
    ("fn f() { crate::version(); }", NO),
    ("use crate::*;\nfn f(rows: Rows) {}", YES),
    ("use crate::*;\nfn f() { version(); }", MAYBE),  # a trait is used without being named
    ("pub use crate::*;", YES),
]


@pytest.mark.parametrize(
    "barrel",
    [
        "pub use db::Rows;",
        "use crate::db::Rows;",
        "pub use self::db::{Table as Rows};",
        "pub use db::*;",
        "pub type Rows = db::Rows;",
        "use db::Table;\npub type Rows = Table;",
        "pub use prelude::*;",
        "mod inner { pub use crate::db::*; }\npub use inner::Rows;",
        "cfg_if! { if #[cfg(unix)] { pub use db::Rows; } else { pub struct Rows; } }",
    ],
)
def test_rust_barrels(tmp_path, barrel):
    shared = {
        "Cargo.toml": '[package]\nname = "app"\nedition = "2021"\n',
        "src/lib.rs": "mod db;\nmod web;\nmod prelude;\nmod util;\npub use util::*;\n"
        f"pub const VERSION: u8 = 1;\n{barrel}\n",
        "src/util.rs": "pub fn version() {}\n",
        "src/prelude.rs": "pub use crate::*;\npub use crate::db::Rows;\n",
        "src/db/mod.rs": "pub struct Rows;\npub struct Table;\nfn version() {}\n",
        "src/web/mod.rs": "".join(f"mod m{n};\n" for n in range(len(RUST_IMPORTERS))),
    }
    assert_outcomes(tmp_path, shared, "src/web/m{}.rs", RUST_IMPORTERS)


def test_go_aliases(tmp_path):
    shared = {
        "go.mod": "module example.com/app\n",
        "db/db.go": "package db\ntype Row int\nconst Max = 1\nfunc Open() {}\n",
        "kit/v2/a.go": 'package shared\nimport "example.com/app/db"\ntype Row = db.Row\n'
        "type Own db.Row\nvar (\n\tVersion, Open = 1, db.Open\n)\nconst Max = db.Max\n",
        "kit/v2/b.go": "package shared\ntype Again = Row\n",
    }
    head = 'package web\nimport {}"example.com/app/kit/v2"\n'
    importers = [
        (head.format("") + "var a shared.Row", YES),
        (head.format("") + "var a shared.Again", YES),
        (head.format("") + "var a shared.Own\nvar b = shared.Version // shared.Row", NO),
        (head.format("s ") + "func f() { s.Open() }", YES),
        (head.format(". ") + "var a = Max", YES),
        (head.format(". ") + "var a = Version", NO),
    ]
    assert_outcomes(tmp_path, shared, "web/m{}.go", importers)


def test_kotlin_aliases(tmp_path):
    shared = {
        "src/db/Row.kt": "package app.db\nclass Row\n",
        "src/First.kt": "package app\nimport app.db.Row\ntypealias First = Row\nclass Own\n",
        "src/Second.kt": "package app\ntypealias Second = First\n",
    }
    importers = [
        ("package app.web\nimport app.Second\nfun f(a: Second) {}\n", YES),
        ("package app.web\nimport app.*\nval a = First()\n", YES),
        ("package app.web\nimport app.Own\nfun g(a: Own) {}\n", NO),
    ]
    assert_outcomes(tmp_path, shared, "src/web/M{}.kt", importers)


def test_swift_aliases_and_exported_imports(tmp_path):
    targets = ", ".join(f'.target(name: "{name}")' for name in ("db", "Kit", "web"))
    shared = {
        "Package.swift": f'let package = Package(name: "App", targets: [{targets}])\n',
        "Sources/db/Row.swift": "public struct Row {}\n",
        "Sources/Kit/Kit.swift": "@_exported import db\npublic typealias Line = Row\n"
        "public struct Own {}\n",
    }
    importers = [
        ("import Kit\nfunc f(a: Row) {}\n", YES),
        ("import Kit\nfunc g(a: Line) {}\n", YES),
        ("import Kit\nfunc h(a: Kit.Line) {}\n", YES),
        ("import Kit\nfunc i(a: Own) {}\n", NO),
    ]
    assert_outcomes(tmp_path, shared, "Sources/web/M{}.swift", importers)


CLEAN = {
    "architecture.ag": SPEC,
    **SCRIPT_DB,
    "index.ts": 'export * from "./inner";\n',
    "inner.ts": "export const rows = [];\n",
    "web/page.ts": '\nimport { rows } from "../index";\n',
}
PASSING_ON = {"inner.ts": 'export { rows } from "./db/rows";\n'}


def places(verdict):
    return [(each["detected"]["file"], each["detected"]["line"]) for each in verdict["violations"]]


def test_a_change_to_the_barrel_alone_brings_the_violation(tmp_path):
    commit(tmp_path, CLEAN)
    context = RequestContext.local(tmp_path)
    assert call("check_repo", {}, context)["passed"]
    commit(tmp_path, PASSING_ON)
    for request in ({}, {"mode": "diff", "base": "HEAD~1"}):
        verdict = call("check_repo", request, context)
        assert places(verdict) == [("web/page.ts", 2)]
        assert "'rows' from db/rows.ts, through index.ts, inner.ts" in str(verdict["violations"])
    write(tmp_path, CLEAN)
    assert call("check_repo", {}, context)["passed"]


@pytest.mark.parametrize("path", ["web/page.ts", "index.ts", "inner.ts", "util.ts"])
def test_a_check_of_one_file_on_the_way_finds_it(tmp_path, path):
    commit(tmp_path, CLEAN | PASSING_ON)
    verdict = ask(tmp_path, "check_file", {"file_path": path})
    assert places(verdict) == ([] if path == "util.ts" else [("web/page.ts", 2)])


def test_a_proposed_barrel_is_judged_by_its_importers(tmp_path):
    commit(tmp_path, CLEAN)
    request = {"file_path": "inner.ts", "overlay": PASSING_ON}
    assert places(ask(tmp_path, "check_file", request)) == [("web/page.ts", 2)]


def test_the_imports_fact_stays_direct(tmp_path):
    commit(tmp_path, CLEAN | PASSING_ON)
    facts = ask(tmp_path, "list_facts", {"filters": {"kind": "imports", "file": "web/page.ts"}})
    assert [each["target_file"] for each in facts["facts"]] == ["index.ts"]


def test_a_barrel_in_a_component_is_not_looked_into(tmp_path):
    commit(
        tmp_path, CLEAN | PASSING_ON | {"architecture.ag": SPEC + 'component Kit { paths: "i*" }'}
    )
    assert ask(tmp_path, "check_repo")["passed"]


@pytest.mark.parametrize("target", ["index.ts", "db/rows.ts"])
def test_ignoring_the_import_or_its_origin_ignores_the_flow(tmp_path, target):
    spec = SPEC.replace("{ deny", f'{{\n ignore import "web/page.ts" -> "{target}"\n deny')
    commit(tmp_path, CLEAN | PASSING_ON | {"architecture.ag": spec})
    verdict = ask(tmp_path, "check_repo")
    assert verdict["passed"] and not verdict["warnings"]


def test_a_symlink_to_a_barrel(tmp_path):
    write(tmp_path, CLEAN | PASSING_ON | {"web/page.ts": 'import { rows } from "./link";\n'})
    (tmp_path / "web/link.ts").symlink_to("../index.ts")
    assert places(ask(tmp_path, "check_repo")) == [("web/page.ts", 1)]
