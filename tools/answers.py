"""Records archproof's full answers, so that a redesign can show that it changed none.

    python -m tools.answers record FOLDER [CASES.yml | REPOSITORY ...] [-k REGEX]
    python -m tools.answers compare BEFORE AFTER
    python -m tools.answers pin

Each answer is a file: every fact with its confidence and host, and a plain and a strict verdict
with their gaps. Only the answers that both folders have are compared. `pin` writes the few details
that the test suite holds each case to; read its diff before you commit it.
"""

import argparse
import difflib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from archproof.model.errors import ArchproofError
from tests.case_files import DETAILS, FOLDER, ONE_COMPONENT, build, details_of, request_for
from tests.support import ask

# These differ between two runs of the same code, or between two versions that mean the same.
_UNSTABLE = re.compile(r".*commit|.*_at|.*_ms|extractor_version|snapshot.*|base|next_cursor|smt.*")
_LINES_SHOWN = 40
_DATE = "2020-01-01T00:00:00Z"


def record(folder: Path, subject: dict[str, Any] | Path) -> None:
    with _scratch_root() as root:
        request = {}
        if isinstance(subject, Path):
            shutil.copytree(subject, root, symlinks=True, ignore=shutil.ignore_patterns(".git"))
            if not (root / "architecture.ag").exists():
                (root / "architecture.ag").write_text(ONE_COMPONENT)
        else:
            build(subject, root)
            request = request_for(subject)
        strict = request | {"options": request.get("options", {}) | {"strict": True}}
        answers = [_answer(root, "check_repo", request), _answer(root, "check_repo", strict)]
        lines = [line for a in answers for line in json.dumps(_stable(a), indent=1).splitlines()]
        lines += (json.dumps(_stable(fact)) for fact in _facts(root))
        text = "\n".join(lines).replace(str(root.parent), "")
    (folder / f"{_name_of(subject)}.txt").write_text(f"{text}\n")


def details(case: dict[str, Any]) -> list[str]:
    with _scratch_root() as root:
        build(case, root)
        return details_of(case, root)


def compare(before: Path, after: Path) -> int:
    """Prints the differences, and returns how many answers have any."""
    names = sorted({path.name for path in before.iterdir()} & {p.name for p in after.iterdir()})
    differing = 0
    for name in names:
        old, new = ((folder / name).read_text().splitlines() for folder in (before, after))
        if old != new:
            differing += 1
            changes = list(difflib.unified_diff(old, new, name, name, n=1, lineterm=""))
            print(*changes[:_LINES_SHOWN], f"({len(changes)} lines in all)", sep="\n")
    print(f"{differing} of {len(names)} answers differ")
    return differing


@contextmanager
def _scratch_root() -> Iterator[Path]:
    """A place for one repository, with a cache and a store of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(ARCHPROOF_CACHE_DIR=f"{scratch}/c", ARCHPROOF_DATA_DIR=f"{scratch}/d")
        # A commit's id is then the same in every run.
        os.environ.update(GIT_AUTHOR_DATE=_DATE, GIT_COMMITTER_DATE=_DATE)
        yield Path(scratch, "shop")


def _answer(root: Path, operation: str, request: dict[str, Any]) -> Any:
    try:
        return ask(root, operation, request)
    except ArchproofError as error:
        return error.as_json()


def _facts(root: Path) -> list[Any]:
    facts, cursor = [], None
    while True:
        page = _answer(root, "list_facts", {"limit": 10_000, "cursor": cursor})
        facts += page.get("facts", [page])
        if not (cursor := page.get("next_cursor")):
            return facts


def _stable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _stable(item) for key, item in value.items() if not _UNSTABLE.fullmatch(key)}
    return [_stable(item) for item in value] if isinstance(value, list) else value


def _name_of(subject: dict[str, Any] | Path) -> str:
    return f"repository-{subject.name}" if isinstance(subject, Path) else subject["name"]


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("action", choices=["record", "compare", "pin"])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("paths", nargs="*", type=Path, default=sorted(FOLDER.glob("*.yml")))
    parser.add_argument("-k", default="")
    options = parser.parse_args()
    if options.action == "compare":
        return 1 if compare(options.folder, options.paths[0]) else 0
    subjects = {
        _name_of(subject): subject
        for path in options.paths
        for subject in ([path] if path.is_dir() else yaml.safe_load(path.read_bytes()))
        if re.search(options.k, _name_of(subject))
    }
    with ProcessPoolExecutor() as pool:
        if options.action == "pin":
            rows = zip(subjects, pool.map(details, subjects.values()), strict=True)
            others = json.loads(DETAILS.read_text("utf-8")) if options.k else {}
            pinned = {name: lines for name, lines in (others | dict(rows)).items() if lines}
            DETAILS.write_text(json.dumps(pinned, indent=1, sort_keys=True) + "\n")
        else:
            options.folder.mkdir(parents=True, exist_ok=True)
            list(pool.map(partial(record, options.folder), subjects.values()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
