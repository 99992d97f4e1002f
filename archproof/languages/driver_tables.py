"""The tables of drivers: one for each ecosystem in `drivers/`, and a repository's own."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from archproof.languages.technologies import DIALECTS, Driver, DriverTable, Query
from archproof.model.errors import ArchproofError, Span, did_you_mean

OWN_TABLE = ".archproof/drivers.toml"
FORMAT_VERSION = 1
_FOLDER = Path(__file__).parent / "drivers"
_KEYS = ("ecosystem", *Driver._fields)


@lru_cache(maxsize=64)
def driver_table(ecosystem: str, own: str | None = None) -> DriverTable:
    """`own` is the text of the repository's table. Its rows win over the built-in ones."""
    table = _built_in(ecosystem)
    rows = [Driver(**row) for row in table["driver"]]
    rows += [driver for where, driver in _own_rows(own or "") if where == ecosystem]
    return DriverTable(rows, table["separator"], [Query(**row) for row in table["query"]])


def detectable(own: str | None = None) -> set[str]:
    """Returns every technology that some table can find."""
    tables = (driver_table(ecosystem, own) for ecosystem in ecosystems())
    return {*DIALECTS, *(name for table in tables for name in table.technologies)} - {""}


@cache
def ecosystems() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


@cache
def _built_in(ecosystem: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads((_FOLDER / f"{ecosystem}.toml").read_text("utf-8"))


def _own_rows(text: str) -> Iterator[tuple[str, Driver]]:
    import tomllib

    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        last = text.rstrip().count("\n") + 1
        raise _error(text, int(line[1]) if line else last, f"not valid TOML: {error}") from None
    rows = table.pop("driver", [])
    version = table.pop("version", FORMAT_VERSION)
    if version is True or version != FORMAT_VERSION:
        raise _error(text, 1, f"this archproof reads version {FORMAT_VERSION}, not {version!r}")
    if table or not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise _error(text, 1, "expected only `version` and [[driver]] tables")
    headers = [n for n, line in enumerate(text.split("\n"), 1) if line.lstrip().startswith("[[")]
    for index, row in enumerate(rows):
        if problem := _problem_in(row):
            raise _error(text, headers[index] if index < len(headers) else 1, problem)
        if _built_in(row["ecosystem"]).get("hyphen_is_underscore"):
            row["modules"] = [module.replace("-", "_") for module in row["modules"]]
        yield row.pop("ecosystem"), Driver(**row)


def _problem_in(row: Mapping[str, Any]) -> str | None:
    for key in sorted(row.keys() - _KEYS):
        return _with_hint(f"unknown key '{key}'", did_you_mean(key, _KEYS))
    for key in ("ecosystem", "technology"):
        if not isinstance(row.get(key), str) or not row[key]:
            return f"a driver needs `{key}`, as text"
    if (ecosystem := str(row["ecosystem"])) not in ecosystems():
        hint = did_you_mean(ecosystem, ecosystems()) or f"use {', '.join(ecosystems())}"
        return _with_hint(f"unknown ecosystem '{ecosystem}'", hint)
    for key, value in (
        ("modules", row.get("modules") or None),
        ("clients", row.get("clients", [])),
    ):
        if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
            return f"`{key}` must be a list of names"
    if not re.fullmatch(r"\w+", str(row["technology"])):
        return f"the technology {row['technology']!r} is no node type, and no name in a spec"
    if problem := _problem_with_names(ecosystem, row["modules"], row.get("clients", [])):
        return problem
    if not isinstance(row.get("by_dialect", False), bool):
        return "`by_dialect` must be true or false"
    return None


def _problem_with_names(ecosystem: str, modules: list[str], clients: list[str]) -> str | None:
    """A name that nothing could match would let every access through."""
    separator = _built_in(ecosystem)["separator"]
    part = {".": r"\w+", "::": r"[\w-]+"}.get(separator, r"[^\s*?/\\]+")
    for module in modules:
        if not all(re.fullmatch(part, segment) for segment in module.split(separator)):
            hint = f"write it as the code imports it, with '{separator}' and no wildcard"
            return _with_hint(f"no import could name the module {module!r}", hint)
    for client in clients:
        if re.search(r"[\s.:/()]", client):
            return _with_hint(
                f"no use could match the client {client!r}", "give its last name only"
            )
    return None


def _with_hint(message: str, hint: str | None) -> str:
    return f"{message} ({hint})" if hint else message


def _error(text: str, line: int, message: str) -> ArchproofError:
    start = sum(len(earlier) + 1 for earlier in text.split("\n")[: line - 1])
    span = Span(OWN_TABLE, start, start, line, 1)
    return ArchproofError("invalid_file", f"{OWN_TABLE}:{line}: {message}", span)
