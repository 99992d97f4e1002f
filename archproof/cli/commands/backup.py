"""archproof backup. The file is JSON Lines: a header with the count, then one record a line."""

import json
import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from archproof.cli.commands import PASSED
from archproof.cli.local import perform
from archproof.cli.terminal import print_lines
from archproof.formats.decoding import lines_in
from archproof.model.errors import ArchproofError
from archproof.model.text import counted
from archproof.source.writing import writing

FORMAT, FORMAT_VERSION = "archproof backup", 1
_BYTES_PER_REQUEST = 4 * 1024 * 1024


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=["export", "import"])
    parser.add_argument("file", type=Path, metavar="FILE")


def run(arguments: Namespace) -> int:
    print_lines([[(_export if arguments.action == "export" else _import)(arguments.file)]])
    return PASSED


def _export(path: Path) -> str:
    records, cursor = [], None
    while True:
        page = perform("export_records", {"cursor": cursor}, remote=True)
        records += page["records"]
        if not (cursor := page["next_cursor"]):
            break
    header = {"format": FORMAT, "version": FORMAT_VERSION, "records": len(records)}
    draft = path.parent / f".{path.name}.tmp"
    with writing(path), ExitStack() as cleanup:
        draft.touch(0o600)  # a schedule's URL may be a secret
        cleanup.callback(draft.unlink, missing_ok=True)
        with draft.open("w") as file:
            file.writelines(f"{json.dumps(row)}\n" for row in (header, *records))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return f"Exported {counted(len(records), 'record')} to {path}."


def _import(path: Path) -> str:
    batches, totals = list(_batches(_read(path))), Counter[str]()
    for dry_run in (True, False):  # so that a mistake late in the file leaves the store as it was
        for batch in batches:
            request = {"format_version": FORMAT_VERSION, "records": batch, "dry_run": dry_run}
            answer = perform("import_records", request, remote=True)
            totals.update({name: answer[name] for name in ("added", "unchanged", "kept")})
    return (
        f"Added {counted(totals['added'], 'record')}. {totals['unchanged']:,} were there already,"
        f" and for {totals['kept']:,} the store's own version was kept."
    )


def _read(path: Path) -> list[Any]:
    try:
        lines = lines_in(path.read_bytes())
    except OSError as error:
        raise ArchproofError(
            "unreadable_path", f"cannot read '{path}': {error.strerror}"
        ) from error
    values = []
    for number, line in enumerate(lines, 1):
        try:
            values += [json.loads(line)] if line.strip() else []
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it cannot be parsed")
            raise ArchproofError(
                "invalid_file", f"{path}:{number}: not valid JSON: {cause}"
            ) from None
    header, *records = values or [None]
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        problem = "this is not a file from `archproof backup export`"
    elif header.get("version") != FORMAT_VERSION:
        problem = f"this archproof reads version {FORMAT_VERSION}, not {header.get('version')!r}"
    elif header.get("records") != len(records):
        problem = f"it has {len(records)} records, and its first line says {header.get('records')}"
    else:
        return records
    raise ArchproofError("invalid_file", f"{path}: {problem}")


def _batches(records: list[Any]) -> Iterator[list[Any]]:
    batch: list[Any] = []
    size = 0
    for record in records:
        length = len(json.dumps(record))
        if batch and size + length > _BYTES_PER_REQUEST:
            yield batch
            batch, size = [], 0
        batch.append(record)
        size += length
    yield batch
