"""Where a Rust file stands in its crates, and which crates it can name."""

import pytest

from archproof.extract.extraction import Extraction
from archproof.model.facts import DEPENDENCY_KINDS
from archproof.source.overlay import Overlay
from tests.extract.rust.crates import CRATE, manifest, outcome
from tests.support import ask, commit


@pytest.mark.parametrize(
    ("declaration", "wanted"),
    [
        ("mod a;", {"src/web/a.rs"}),
        ("wrap! { pub mod a; }", {"src/web/a.rs"}),
        ('#[path = r"..\\b.rs"] #[cfg(unix)] pub mod a;', {"b.rs"}),
        ('#[cfg_attr(unix, path = "b.rs")] mod a;', {"src/b.rs", "src/web/a.rs"}),
        (
            'cfg_if! { if #[cfg(x)] { #[path = "b.rs"] mod a; } else { mod a; } }',
            {"src/b.rs", "src/web/a.rs"},
        ),
        ('mod i { #[path = "b.rs"] pub mod a; } use i::a;', {"src/web/i/b.rs"}),
        ('#[path = "web/i"] mod j { pub mod b; } use j::b as a;', {"src/web/i/b.rs"}),
        ('#[path = "b.rs"] mod b; use b::db as a;', {"src/db.rs"}),
        ('include!("part.rs");', {"src/web/a.rs"}),
        ('#[path = "../../b.rs"] mod a;', {"src/web.rs?", "unresolved_import"}),
        ('#[path = "lib.rs"] mod a;', {"src/web.rs?", "unresolved_import"}),
        ("declare_all!();", {"src/web.rs?", "unresolved_import"}),
    ],
)
def test_module_files(declaration, wanted):
    files = dict.fromkeys(["src/web/a.rs", "src/web/i/b.rs", "b.rs"], "")
    files |= {"src/web.rs": declaration, "src/b.rs": "pub mod db;"}
    files["src/part.rs"] = '#[path = "web/a.rs"] pub mod a;'
    assert outcome("use crate::web::a::X;", files) == wanted


def test_an_included_file_stands_in_the_module_that_includes_it():
    files = {"src/db.rs": 'pub mod pool; include!("part.rs");'}
    source = "fn f() { pool::f(); super::web::f() }"
    assert outcome(source, files, "src/part.rs") == {"src/db/pool.rs", "src/web.rs"}
    assert outcome(files["src/db.rs"], {"src/part.rs": ""}, "src/db.rs") == {"src/part.rs"}


def test_a_file_that_two_crates_share_depends_on_what_each_has():
    files = {"src/main.rs": "mod user; mod db { pub struct X; }"}
    assert outcome("use crate::db::X;", files) == {"src/db.rs", "src/main.rs"}
    assert outcome("use crate::web::X;", files) >= {"src/web.rs"}


def test_a_file_that_only_another_package_mounts():
    files = {
        "tool/Cargo.toml": manifest("tool"),
        "tool/src/main.rs": '#[path = "../../shared/x.rs"] mod x; mod db;',
        "tool/src/db.rs": "",
    }
    assert outcome("use crate::db::X;", files, "shared/x.rs") == {"tool/src/db.rs"}


def test_an_undeclared_file_is_placed_by_its_path():
    source = "use super::pool::X; use redis::Client;"
    assert outcome(source, path="src/db/new.rs") == {"src/db/pool.rs?", "redis::Client"}
    assert outcome("use app::web::X;", path="tests/ui/a.rs") == {"src/web.rs"}
    assert outcome("use super::X;", path="src/none/a.rs") == {"unresolved_import"}


def test_a_tree_that_doubles_at_each_level_is_cut_and_said():
    twice = '#[path = "m{0}.rs"] mod a; mod i {{ #[path = "../m{0}.rs"] mod b; }}'
    files = {f"src/m{n}.rs": twice.format(n + 1) for n in range(30)}
    files["src/lib.rs"] = twice.format(0)
    assert outcome("", files, "src/m30.rs") == {"unresolved_import"}


@pytest.mark.parametrize("root", ["tests/t.rs", "examples/e/main.rs", "benches/b.rs", "build.rs"])
def test_other_targets_are_crates_of_their_own(root):
    helper = f"{root.rpartition('/')[0]}/web/mod.rs".lstrip("/")
    source = "mod web; use crate::web::X; use app::db::Y;"
    assert outcome(source, {helper: ""}, root) == {helper, "src/db.rs"}


def test_targets_can_be_declared_instead_of_discovered():
    files = {
        "Cargo.toml": manifest("app", 'autotests = false\n[[test]]\nname = "all"'),
        "tests/all.rs": "mod one; mod util;",
        "tests/util.rs": "",
    }
    assert outcome("use crate::util::X;", files, "tests/one.rs") == {"tests/util.rs"}


def test_in_the_2015_edition_a_use_starts_at_the_root():
    files = {
        "Cargo.toml": '[package]\nname = "app"\n[dependencies]\nredis = "1"',
        "src/lib.rs": "extern crate redis as r; mod db; mod web; mod user;",
    }
    source = "use db::pool::X; use r::Y; use std::io; fn f() { ::web::f() }"
    assert outcome(source, files) == {"src/db/pool.rs", "src/web.rs", "redis::Y", "std::io"}


def test_without_cargo_the_usual_layout_holds_and_the_lack_is_said():
    found = outcome("use crate::db::X; use redis::Y;", {"Cargo.toml": None})
    assert found == {"src/db.rs", "redis::Y?", "invalid_manifest"}


LIBRARY = "libs/kit/src/lib.rs"


@pytest.mark.parametrize(
    ("entry", "wanted"),
    [
        ('[dev-dependencies]\nkit.path = "libs\\\\kit/"', {LIBRARY}),
        ("[target.'cfg(unix)'.dependencies]\nkit = { path = 'libs/kit' }", {LIBRARY}),
        (
            '[dependencies]\nkit.workspace = true\n[workspace.dependencies]\nkit.path = "libs/kit"',
            {LIBRARY},
        ),
        ('[dependencies]\nkit = "1"\n[patch.crates-io]\nkit.path = "libs/kit"', {LIBRARY}),
        ('[dependencies]\nkit = "1"', {"kit::X"}),
        ('[workspace]\n[dependencies]\nkit = "1"', {"kit::X", "unresolved_import"}),
        ('[dependencies]\nkit.package = "other-kit"', {"other_kit::X"}),
        ('[dependencies]\nkit-rs = "1"', {"kit_rs::X"}),
        ('[dependencies]\nkit.path = "../libs/kit"', {"kit::X"}),
        ('[dependencies]\nkit.path = "C:/libs/kit"', {"kit::X"}),
        ('[dependencies]\nkit.path = "gone"', {"unresolved_import"}),
        ("[dependencies]\nkit.workspace = true", {"kit::X", "invalid_manifest"}),
        ("[workspace]", {"unresolved_import"}),
        ("[dependencies", {"kit::X?", "invalid_manifest"}),
        ("[dependencies]\nkit = [1]\n[lib]\npath = 3\n[target]\na = 1\n[bin]", {"kit::X"}),
    ],
)
def test_dependencies(entry, wanted):
    files = {
        "Cargo.toml": "\ufeff" + manifest("app", entry).replace("\n", "\r\n"),
        "libs/kit/Cargo.toml": manifest("kit"),
        LIBRARY: "",
    }
    assert outcome("use kit::X;", files) == wanted


def test_one_file_needs_only_the_modules_on_its_paths():
    class Watched(Overlay):
        def read(self, path):
            read.add(path)
            return super().read(path)

    read = set()
    files = {**CRATE, "src/user.rs": "use crate::db::X;"}
    source = Watched(None, {path: text.encode() for path, text in files.items()})
    Extraction(None).facts(source, ["src/user.rs"], DEPENDENCY_KINDS, trace_queries=False)
    assert read == {"Cargo.toml", "src/lib.rs", "src/user.rs", "src/db.rs"}


@pytest.mark.parametrize(
    ("rule", "wanted"),
    [
        ("deny flow Web -> Db", ["flow_violation"]),
        ("deny flow Db -> Web", []),
        ("deny flow Db -> Store", ["flow_violation"]),
        ("deny reach Web -> Store", ["reach_violation"]),
        ("deny import_chain Web -> Db", ["chain_violation"]),
        ("layers Db > Web", ["layer_violation"]),
        ("independent Db, Web", ["independence_violation"]),
        ("deny cycle", []),
        ("require public Db", ["public_interface_violation"]),
        ('deny package Db -> "tokio-postgres"', ["package_violation"]),
        ('deny package Db -> "tokio_postgres"', ["package_violation"]),
        ('deny package Db -> "tokio"', []),
        ('deny package Web -> "std::fs"', ["package_violation"]),
        ('deny package Web -> "*"', []),
    ],
)
def test_rules(rule, wanted, tmp_path):
    spec = f"""
        node Store : postgres {{ }}
        component Web {{ paths: "src/web.rs" }}
        component Db {{ paths: "src/db{{.rs,/**}}" public: "src/db.rs" }}
        invariant Rule {{ {rule} }}
    """
    files = {
        "architecture.ag": spec,
        "Cargo.toml": manifest("app", '[dependencies]\npg.package = "tokio-postgres"'),
        "src/web.rs": "use std::{fs::File, io}; fn f() { crate::db::pool::f() }",
        "src/db/pool.rs": "pub fn f() { pg::connect(u); }",
    }
    commit(tmp_path, {**CRATE, **files})
    assert [each["type"] for each in ask(tmp_path, "check_repo")["violations"]] == wanted
