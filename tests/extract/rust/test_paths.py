"""Which paths a Rust file names, and to which modules they lead."""

import pytest

from tests.extract.rust.crates import check, outcome

DEEP = "src/db/pool.rs"


@pytest.mark.parametrize(
    "source",
    [
        "use crate::db::{pool::{self as p}};",
        "use {crate::db::pool::Pool,};",
        "pub(in crate::db) use crate :: db /* a /* b */ */ :: r#pool :: * ;",
        "\ufeffuse crate::db::\r\n    pool::Pool;\r\n",
        "fn f() { use super::db::pool::Pool as _; }",
        "fn f() -> impl crate::db::pool::T + use<> {}",
        "fn f() { <u8 as crate::db::pool::T>::a::b(); }",
        "fn f() { for _ in crate::db::pool::all() {} }",
        "#[derive(crate::db::pool::D)] struct S;",
        "struct S(pub (crate::db::pool::A, u8));",
        "fn f() { crate::db::pool::m!(); }",
        "macro_rules! m { ($n:ident) => { $crate::db::pool::$n(); $n::a::b(); use $n::c; } }",
        "m! { use crate::db::{pool::Pool}; }",
        "m!(use $($a)::*; crate::db::pool::f());",
        "fn f<'a>(q: &'a str) { let _ = ('\"', b'\\'', '{', 'é', crate::db::pool::f(), \"\"); }",
        'const S: &str = r##"a"# crate::web::X "##; use crate::db::pool::Pool;',
        "fn f() { quote! { crate::gone::x::y(); use z::w; }; crate::db::pool::f() }",
        "/// [`crate::web::X`]\n//! use crate::web;\nuse crate::db::pool::Pool;",
        "fn f() { let _ = (u8::MAX, crate::db::pool::f()); } #[allow(clippy::all)] struct S;",
    ],
)
def test_spellings(source):
    assert outcome(source) == {DEEP}


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("use crate::db; fn f() { db::pool::f() }", {"src/db.rs", DEEP}),
        ("use crate::db as Db; fn f() { Db::pool::f() }", {"src/db.rs", DEEP}),
        ("use crate::db::*; fn f() { pool::f() }", {"src/db.rs", DEEP}),
        ("use pool::*; use db::*; use super::*;", {"src/lib.rs", "src/db.rs", DEEP}),
        ("fn f() { db::pool::f(); use crate::db; }", {"src/db.rs", DEEP}),
        ("use crate::db; mod t { use super::*; fn f() { db::pool::f() } }", {"src/db.rs", DEEP}),
        ("fn f() { use crate::db as redis; } fn g() { redis::f() }", {"src/db.rs", "redis::f"}),
        ("use crate::db as redis; mod t { fn g() { redis::f() } }", {"src/db.rs", "redis::f"}),
        ("use crate::web as redis; fn g() { ::redis::f() }", {"src/web.rs", "redis::f"}),
        ("use crate::db::*; fn f() { redis::f() }", {"src/db.rs", "redis::f"}),
        ("use crate::db::Pool; fn f() { Pool::new() }", {"src/db.rs"}),
        ("fn f() { crate::db::pool() }", {"src/db.rs"}),
        ("fn f() { crate::db::handle::new() }", {"src/db.rs"}),
        ("use crate::web::connections::Pool;", {DEEP}),
        ("use crate::web::copy;", {"src/web.rs"}),
        ("use crate::web::Client;", {"src/web.rs"}),
        ("use crate::web::redis::Client;", {"src/web.rs", "redis::Client"}),
        ("use std::process; fn f() { process::exit(0) }", {"std::process", "std::process::exit"}),
        ("use redis::redis; fn f() { redis::f() }", {"redis::redis", "redis::f"}),
        ("use redis::Client; fn f() { Client::open() }", {"redis::Client"}),
        ("struct S<'a>(&'a ::std::X);", {"std::X"}),
        ("impl<T> ::std::X for T {}", {"std::X"}),
        ("extern crate redis as r; fn f() { r::f() }", {"redis", "redis::f"}),
        ("use redis::*; fn f() { streams::f() }", {"redis"}),
        ("enum E { A } use E::*; use self::E::A;", set()),
        ("use unheard::X;", {"unheard::X?"}),
        ("use crate::gone::X;", {"unresolved_import"}),
        ("use crate::db::gone::X;", {"src/db.rs?", "unresolved_import"}),
        ("use super::super::X;", {"unresolved_import"}),
        ("mod gone; use gone::X;", {"unresolved_import"}),
        ("use crate::db::*; use self::*; mod a { pub use super::*; } use a::*;", {"src/db.rs"}),
        ('include!(concat!(env!("OUT_DIR"), "/a.rs")); use made::X;', {"computed_import"}),
    ],
)
def test_names(source, wanted):
    files = {
        "src/db.rs": "pub mod pool; mod redis {} pub use pool::{Pool, pool}; pub struct handle;",
        "src/web.rs": "pub use crate::db::pool as connections; pub use redis::{self, Client};"
        "mod copy; pub use copy::copy;",
        "src/web/copy.rs": "",
    }
    assert outcome(source, files) == wanted


@pytest.mark.parametrize(
    "source",
    [
        "use crate::db::pool::Pool\nfn f() {}",
        "use crate::db::pool::{Pool;",
        "use crate::db::pool::Pool; fn f() {",
        "use crate::db::pool::Pool; }",
        'use crate::db::pool::Pool; const S: &str = "a;\nuse crate::web::X;',
        "use crate::db::pool::Pool; /* /* */ use crate::web::X;",
    ],
)
def test_an_error_that_could_hide_a_path_is_a_gap(source):
    assert outcome(source) == {DEEP, "syntax_error"}
    assert check(source).status == "partly_read"


def test_other_errors_hide_nothing():
    source = 'fn f() { let = = r#"crate::web::X"#; // crate::web::Y\n crate::db::pool::f() }'
    assert outcome(source) == {DEEP}


def test_a_path_has_the_line_where_it_first_stands():
    source = '/*\n*/ const S: &str = "\n";\nuse crate::{\n web::X};\nfn f() {\n crate::db::f() }'
    assert [(f.target_file, f.line) for f in check(source).facts] == [
        ("src/web.rs", 4),
        ("src/db.rs", 7),
    ]


@pytest.mark.parametrize(
    "source",
    [
        "".join(f"use a{n + 1} as a{n};" for n in range(2000)),
        "mod a {" * 200 + "}" * 200,
        "use " + "a::" * 200 + "b;",
    ],
    ids=["imports", "scopes", "names"],
)
def test_what_is_too_deep_to_follow_is_said(source):
    assert outcome(source) == {"unreadable"}


def test_a_glob_of_a_large_module():
    crowded = "pub mod pool;" + "".join(f"mod m{n} {{}}" for n in range(300))
    found = outcome("use crate::db::*; use pool::X;", {"src/db.rs": crowded})
    assert found == {"src/db.rs", DEEP}


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("use redis::Client;", {"redis": "probable"}),
        ("use redis::Client as C; fn f() { C::open(u); }", {"redis": "definite"}),
        ("use redis::*; fn f() { Client::open(u); }", {"redis": "definite"}),
        ("use sqlx::FromRow;", {"relational_db": "probable"}),
        ("use sqlx::{query, PgPool};", {"postgres": "probable"}),
        ("use sqlx::{Pool, Postgres}; fn f() { Pool::connect(u); }", {"postgres": "definite"}),
        ('fn f() { sqlx::AnyPool::connect("mysql://a:b@c"); }', {"mysql": "definite"}),
        ("use mongodb::bson::Id; fn f() { Id::new(); }", {}),
        ("mod redis { pub fn open() {} } fn f() { redis::open() }", {}),
    ],
)
def test_technologies(source, wanted):
    assert {f.technology: f.confidence for f in check(source).facts if f.technology} == wanted
