"""python -m tools.pin_release NAME

Records what users can come to rely on under tests/release/pinned/NAME: flags, schemas, ids,
stored files and a Neo4j graph. The tests hold every later version to it. It is never rewritten.
"""

import argparse
import hashlib
import json
import os
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import Any

from archproof.api.tokens import Tokens
from archproof.cli.commands import COMMANDS
from archproof.operations.about import tools
from tests.shop import DATABASE, FLOW, REPO_ID, WAIVER, ids_in, make_shop
from tests.support import PROJECT, ask, run_cli
from tools.pin_graph import FOLDER_MARK, pin_graph

PINNED = PROJECT / "tests/release/pinned"
MORE_RULES = """
invariant Shape { layers Data > Service  only Ui -> Api  deny import_chain Ui -> Data
  deny package Controllers -> "psycopg2"  require flow Ui -> Data via Api  independent Api, Data }
"""


def flags() -> list[str]:
    def of(prefix: str, parser: argparse.ArgumentParser) -> Iterator[str]:
        yield prefix
        for action in parser._actions:
            for name in action.option_strings or [f"<{action.dest}>"]:
                yield f"{prefix} {name}"
                yield from (f"{prefix} {name} {choice}" for choice in action.choices or ())
            for name, inner in action.choices.items() if isinstance(action.choices, dict) else ():
                yield from of(f"{prefix} {name}", inner)

    found = []
    for name in COMMANDS:
        parser = argparse.ArgumentParser(add_help=False)
        import_module(f"archproof.cli.commands.{name}").configure(parser)
        found += of(name, parser)
    return sorted(found)


def fields(side: str) -> dict[str, dict[str, str]]:
    """For each operation, each field's path with its types; `!` marks a required one."""

    def walk(schema: dict[str, Any], path: str, within: tuple[str, ...]) -> None:
        if (name := schema.get("$ref", "").rpartition("/")[2]) and name not in within:
            walk(definitions[name], path, (*within, name))
        for option in schema.get("anyOf", ()):
            walk(option, path, within)
        values = schema.get("enum") or ([schema["const"]] if "const" in schema else ())
        found.setdefault(path, set()).update(map(json.dumps, values), [schema.get("type", "")])
        for key, inner in schema.get("properties", {}).items():
            walk(inner, f"{path}.{key}", within)
            found[f"{path}.{key}"].update("!" * (key in schema.get("required", ())))
        for key in ("items", "additionalProperties"):
            if isinstance(schema.get(key), dict):
                walk(schema[key], f"{path}[]", within)

    result = {}
    for tool in tools():
        found: dict[str, set[str]] = {}
        definitions = getattr(tool, side).get("$defs", {})
        walk(getattr(tool, side), "", ())
        result[tool.name] = {path: " ".join(sorted(kinds - {""})) for path, kinds in found.items()}
    return result


def identifiers(shop: Path) -> list[str]:
    overlay = {"architecture.ag": (shop / "architecture.ag").read_text() + MORE_RULES}
    verdict = ask(shop, "check_repo", {"overlay": overlay})
    facts = [each["fact_id"] for each in ask(shop, "list_facts")["facts"]]
    return sorted({*ids_in(verdict), *(each["rule_id"] for each in verdict["violations"]), *facts})


def migrations() -> dict[str, str]:
    files = sorted((PROJECT / "archproof").glob("**/migrations/[0-9]*"))
    return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def _store_files(folder: Path, target: Path) -> None:
    shop, data = folder / "shop", folder / "data"
    ask(folder, "index_repo", {"url": f"file://{shop}", "repo_id": REPO_ID})
    held = {"repo_id": REPO_ID, "violation_id": DATABASE, **WAIVER}
    ask(folder, "manage_waiver", held)
    ask(folder, "manage_baseline", {"repo_id": REPO_ID, "name": "spring"})
    ask(folder, "scan_repo", {"repo_id": REPO_ID})
    run_cli(folder, "backup", "export", "backup.jsonl").check_returncode()
    with closing(sqlite3.connect(data / "store.sqlite")) as database:
        version = database.execute("PRAGMA user_version").fetchone()[0]
        dump = "\n".join([*database.iterdump(), f"PRAGMA user_version = {version};\n"])
    texts = {"store.sql": dump, "backup.jsonl": (folder / "backup.jsonl").read_text()}
    for name, text in texts.items():
        (target / name).write_text(text.replace(str(folder), FOLDER_MARK))
    Tokens(data).create("ci", "write", [REPO_ID])
    shutil.copy(data / "tokens.json", target)
    shutil.rmtree(data)
    ask(shop, "manage_waiver", {"violation_id": FLOW, **WAIVER})
    ask(shop, "manage_baseline")
    for name in ("waivers.yml", "baseline.json"):
        shutil.copy(shop / ".archproof" / name, target)


def main(name: str) -> None:
    target = PINNED / name
    if target.exists():
        sys.exit(f"{name} is pinned already, and a record is never rewritten")
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        os.environ.update(
            ARCHPROOF_DATA_DIR=f"{folder}/data", ARCHPROOF_CACHE_DIR=f"{folder}/cache"
        )
        records = {
            "flags": flags(),
            "requests": fields("input"),
            "responses": fields("output"),
            "ids": identifiers(make_shop(folder / "shop")),
            "migrations": migrations(),
        }
        for key, value in records.items():
            (target / f"{key}.json").write_text(json.dumps(value, indent=0, sort_keys=True) + "\n")
        _store_files(folder, target)
        pin_graph(PROJECT, folder / "graph", target)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
