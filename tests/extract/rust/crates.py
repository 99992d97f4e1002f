"""A small crate to put a file into."""

from tests.support import analyse


def manifest(name, more=""):
    return f'[package]\nname = "{name}"\nedition = "2021"\n{more}'


CRATE = {
    "Cargo.toml": manifest("app", '[dependencies]\nredis = "1"\nsqlx = "1"\nmongodb = "1"'),
    "src/lib.rs": "pub mod db; pub mod web; mod user;",
    "src/db.rs": "pub mod pool;",
    "src/db/pool.rs": "",
    "src/web.rs": "",
}


def check(source, files=None, path="src/user.rs"):
    files = {**CRATE, **(files or {}), path: source}
    return analyse({name: text for name, text in files.items() if text is not None})[path]


def outcome(*arguments, **options):
    """The files and outside paths, with "?" after a probable one, and the kinds of the gaps."""
    found = check(*arguments, **options)
    return {
        (fact.target_file or fact.module) + "?" * (fact.confidence != "definite")
        for fact in found.facts
        if fact.kind == "imports"
    } | {gap.kind for gap in found.gaps}
