"""Go imports: how they are read, where they lead, and what is said when they lead nowhere."""

import pytest

from tests.support import analyse, ask, commit

MODULE = "module x.test/app\n"
PACKAGE = "package p\n"


def check(source, files=None, importer="main.go"):
    files = {"go.mod": MODULE, "db/db.go": PACKAGE, **(files or {}), importer: source}
    return analyse({path: text for path, text in files.items() if text is not None})[importer]


def importing(path, files=None, importer="main.go"):
    """The targets, with "?" after a probable one, and then the kinds of the gaps."""
    found = check(f'package p\nimport "{path}"\n', files, importer)
    return [
        (fact.target_file or f"package {fact.package}") + "?" * (fact.confidence != "definite")
        for fact in found.facts
        if fact.kind == "imports"
    ] + [gap.kind for gap in found.gaps]


def module(folder, name, *packages, more=""):
    files = {f"{folder}/{each}/p.go".replace("//", "/"): PACKAGE for each in packages}
    return {f"{folder}/go.mod": f"module {name}\n{more}", **files}


@pytest.mark.parametrize(
    "source",
    [
        'package p; import ("x.test/app/db"); func f() {}',
        'package p\nimport "x.test/app/db"',
        '\ufeffpackage p\r\nimport (\r\n\t"x.test/app/db"\r\n)\r\n',
        '/*\nfunc f()\nimport "y"\n*/\npackage p // type\nimport "x.test/app/db"\n',
        'package p\nimport "x.test/app/\\x64\\142"\n',
        'package p\nimport types "x.test/app/db"\nvar s = `\nimport "y.test/z"\n`\n',
        'package p\nimport "x.test/app/db"\nfunc broken( {\n',
        b'// caf\xe9\npackage p\nimport "x.test/app/db"\n',
    ],
)
def test_spellings(source):
    found = check(source)
    assert [(f.target_file, f.strategy) for f in found.facts] == [("db", "ast")]
    assert (found.gaps, found.status) == ((), "read")


@pytest.mark.parametrize(
    "source",
    [
        'package p\nimport (\n"x.test/app/db"\nfunc f() { g("y.test/z") }\n',
        'package p\nimprot "a"\nimport "x.test/app/db"\n',
        'package p\nvar v = 1\nimport "x.test/app/db"\n',
        'package p\n\nimport "x.test/app/db"\n/* import "a"\n',
    ],
)
def test_a_broken_header_is_a_gap_and_its_imports_are_recovered(source):
    found = check(source)
    assert [(f.target_file, f.line, f.strategy) for f in found.facts] == [("db", 3, "regex")]
    assert ([gap.kind for gap in found.gaps], found.status) == (["syntax_error"], "partly_read")


@pytest.mark.parametrize(
    ("path", "wanted"),
    [
        ("x.test/app", ["."]),
        ("./db", ["db"]),
        ("../db", ["unresolved_import"]),
        ("x.test/app/gone", ["unresolved_import"]),
        ("x.test/application/db", ["package x.test/application/db"]),
        ("app/db", ["unresolved_import"]),
        ("", ["unresolved_import"]),
        ("net/http", ["package net/http"]),
        ("C", ["package C"]),
        ("github.com/a/b/v3/c", ["package github.com/a/b"]),
    ],
)
def test_paths(path, wanted):
    assert importing(path) == wanted


def test_a_folder_of_tests_alone_is_no_package():
    assert importing("x.test/app/t", {"t/a_test.go": PACKAGE}) == ["unresolved_import"]


@pytest.mark.parametrize(
    ("directives", "wanted"),
    [
        ("replace y.test/lib => ./fork", ["fork/a"]),
        ('replace(\r\n"y.test/lib"=>"./fork" // why\r\n)\r\n', ["fork/a"]),
        ("replace y.test/lib => .\\fork\\", ["fork/a"]),
        ("replace y.test/lib v1.0.0 => ./fork", ["fork/a"]),
        ("replace y.test/lib v0.9.0 => ./fork", ["package y.test/lib"]),
        ("replace y.test/lib v1.0.0 => ./fork\nreplace y.test/lib => ./gone", ["fork/a"]),
        ("replace y.test/lib => z.test/lib v1.0.0", ["package y.test/lib"]),
        ("replace y.test/lib => ../fork", ["package y.test/lib"]),
        ("replace y.test/lib => /fork", ["package y.test/lib"]),
        ("replace y.test/lib => ./gone", ["unresolved_import"]),
        ("replace y.test/lib ./fork", ["package y.test/lib", "invalid_manifest"]),
        ("replaces y.test/lib => ./fork", ["package y.test/lib", "invalid_manifest"]),
        ("replace (\ny.test/lib => ./fork", ["fork/a", "invalid_manifest"]),
        ("retract [v1.0.0, v1.1.0]\nrequire ()\ntool y.test/lib/a", ["package y.test/lib"]),
    ],
)
def test_replacements(directives, wanted):
    manifest = f"\ufeff{MODULE}require y.test/lib v1.0.0\n{directives}"
    files = {"go.mod": manifest, **module("fork", "z.test/fork", "a")}
    assert importing("y.test/lib/a", files) == wanted


def test_the_replacements_of_a_workspace_override_those_of_its_modules():
    files = {
        "go.mod": f"{MODULE}replace y.test/lib => ./old",
        "go.work": "use .\nuse ../elsewhere\nreplace y.test/lib => ./new",
        **module("old", "y.test/lib", ""),
        **module("new", "y.test/lib", ""),
    }
    assert importing("y.test/lib", files) == ["new"]
    assert importing("y.test/lib", {**files, "go.work": "use ./new"}) == ["old"]


def test_a_module_of_the_repository_that_nothing_links():
    files = module("sdk", "x.test/app/sdk", "conn")
    assert importing("x.test/app/sdk/conn", files) == ["sdk/conn?"]
    files["go.mod"] = f"{MODULE}require x.test/app/sdk v1.0.0"
    assert importing("x.test/app/sdk/conn", files) == [
        "package x.test/app/sdk",
        "unresolved_import",
    ]


def test_a_nested_module_is_no_part_of_the_outer_one():
    assert importing("x.test/app/sdk/a", module("sdk", "y.test/sdk", "a")) == ["unresolved_import"]


def test_another_major_version_of_the_module_itself_is_outside():
    files = {"go.mod": f"{MODULE}require x.test/app/v2 v2.0.0"}
    assert importing("x.test/app/v2/db", files) == ["package x.test/app"]


def test_vendored_code_stays_third_party():
    files = {
        "go.mod": f"{MODULE}require y.test/l v1.0.0",
        **module("vendor/y.test/l", "y.test/l", ""),
    }
    assert importing("y.test/l", files) == ["package y.test/l"]


@pytest.mark.parametrize("manifest", [None, "", "go 1.22"])
def test_without_a_module_path_only_standard_imports_are_sure(manifest):
    assert importing("x.test/app/db", {"go.mod": manifest})[-1] == "invalid_manifest"
    assert importing("fmt", {"go.mod": manifest}) == ["package fmt"]


@pytest.mark.parametrize(
    ("imports", "body", "wanted"),
    [
        ('"database/sql"', 'sql.Open("pgx", d)', {"postgres": "definite"}),
        ('"database/sql"', "sql.Open(name, d)", {"relational_db": "definite"}),
        ('"database/sql"', "_ = sql.ErrNoRows", {"relational_db": "probable"}),
        ('"database/sql"; _ "github.com/lib/pq"', "sql.Open(name, d)", {"postgres": "definite"}),
        ('"database/sql"; _ "github.com/lib/pq"', "", {"postgres": "probable"}),
        ('"gorm.io/gorm"; "gorm.io/driver/mysql"', "gorm.Open(d)", {"mysql": "definite"}),
        ('r "github.com/redis/go-redis/v9"', "r.NewClient(o)", {"redis": "definite"}),
        ('. "github.com/redis/go-redis/v9"', "NewClient(o)", {"redis": "definite"}),
        ('"github.com/redis/go-redis/v9"', "other.NewClient(o)", {"redis": "probable"}),
        ('"github.com/segmentio/kafka-go"', "_ = &kafka.Writer{}", {"message_queue": "definite"}),
        ('"database/sql/driver"; "go.mongodb.org/mongo-driver/bson"', "", {}),
        ('"github.com/lib/pqueue"', "pqueue.Open()", {}),
    ],
)
def test_technologies(imports, body, wanted):
    facts = check(f"package p\nimport ({imports})\nfunc f() {{ {body} }}\n").facts
    assert {f.technology: f.confidence for f in facts if f.technology} == wanted


@pytest.mark.parametrize(
    ("rule", "wanted"),
    [
        ("deny flow Web -> Db", ["flow_violation"]),
        ("deny flow Web -> Root", []),
        ("deny flow Db -> Root", ["flow_violation"]),
        ("deny flow Db -> Store", ["flow_violation"]),
        ("deny reach Web -> Store", ["reach_violation"]),
        ("deny import_chain Web -> Root", ["chain_violation"]),
        ("layers Db > Web", ["layer_violation"]),
        ("only Web -> Root", ["allow_list_violation"]),
        ("deny cycle", []),
        ("require public Db", []),
        ("require public Root", ["public_interface_violation"]),
        ('deny package Db -> "github.com/jackc/pgx"', ["package_violation"]),
        ('deny package Db -> "github.com/jackc/pgx/v5/pgxpool"', ["package_violation"]),
        ('deny package Db -> "github.com/jackc/*"', ["package_violation"]),
        ('deny package Web -> "net/http"', ["package_violation"]),
        ('deny package Web -> "*"', []),
    ],
)
def test_rules(rule, wanted, tmp_path):
    spec = f"""
        node Store : postgres {{ }}
        component Web {{ paths: "web/**" }}
        component Db {{ paths: "db/**" public: "db/*.go" }}
        component Root {{ paths: "*.go" public: "api/**" }}
        invariant Rule {{ {rule} }}
    """
    pool = '"github.com/jackc/pgx/v5/pgxpool"'
    files = {
        "architecture.ag": spec,
        "go.mod": f"{MODULE}require github.com/jackc/pgx/v5 v5.7.1",
        "app.go": PACKAGE,
        "web/web.go": 'package web\nimport ("net/http"; "x.test/app/db")\n',
        "db/db.go": f'package db\nimport ("x.test/app"; {pool})\nvar p, _ = pgxpool.New(c, d)\n',
    }
    commit(tmp_path, files)
    assert [each["type"] for each in ask(tmp_path, "check_repo")["violations"]] == wanted
