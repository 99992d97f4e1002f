"""What the benchmarks share: scratch copies of repositories, facts, labels and scores."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter

from archproof.engine.context import RequestContext
from archproof.operations.registry import call
from tests.support import commit, git

Edges = set[tuple[str, ...]]
Entry = TypeVar("Entry")
ONE_COMPONENT = {"architecture.ag": 'component All { paths: "**" }'}


@contextmanager
def scratch_copy(repository: Path) -> Iterator[Path]:
    """A copy to edit, with an empty cache and store in the environment."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "repository")
        shutil.copytree(repository, root, symlinks=True)
        # Copying changed every file's stat, which git's index remembers.
        subprocess.run(["git", "status"], cwd=root, capture_output=True, check=True)
        os.environ["ARCHPROOF_CACHE_DIR"] = f"{folder}/cache"
        os.environ["ARCHPROOF_DATA_DIR"] = f"{folder}/data"
        yield root


def copy_commit(folder: Path, name: str, commit_id: str, scratch: Path) -> Path:
    """Copies one commit of the repository `owner/name` to a new repository, `scratch/name`.

    `folder` holds the original at `owner+name` or `owner+name/repo`, bare or not.
    """
    base, root = folder / name.replace("/", "+"), scratch / name.rpartition("/")[2]
    original = base if (base / ".git").exists() or not (base / "repo").is_dir() else base / "repo"
    for words in (
        ["clone", "-q", "--shared", "--no-checkout", "--", original, root],
        ["-C", root, "read-tree", "--", commit_id],
    ):
        done = subprocess.run(["git", *words], capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"cannot read {name} at {commit_id}: {done.stderr.strip()}")
    # A mirror may lack its largest files. git names those and writes the others.
    subprocess.run(["git", "checkout-index", "--all"], cwd=root)
    # Without an origin, archproof names the repository after its folder.
    shutil.rmtree(root / ".git")
    git(root, "init", "-q", "-b", "main")
    # The original may track files that its own .gitignore names.
    git(root, "add", "--force", ".")
    commit(root)
    return root


def list_facts(root: Path, *kinds: str) -> Iterator[dict[str, Any]]:
    """Every fact of these kinds, probable ones too, from an empty cache and store."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(ARCHPROOF_CACHE_DIR=folder, ARCHPROOF_DATA_DIR=folder)
        context = RequestContext.local(root)
        for kind in kinds:
            request = {"repo": {"root": str(root)}, "overlay": ONE_COMPONENT, "limit": 10_000}
            request["filters"] = {"kind": kind}
            while True:
                page = call("list_facts", request, context)
                yield from page["facts"]
                if not page["next_cursor"]:
                    break
                request["cursor"] = page["next_cursor"]


def read_labels(
    files: list[Path], schema: type[list[Entry]], name_of: Callable[[Entry], str]
) -> dict[str, Entry]:
    """The entries of several YAML lists, by name."""
    entries_by_name = {}
    for file in files:
        try:
            entries = TypeAdapter(schema).validate_python(yaml.safe_load(file.read_bytes()))
        except (OSError, ValueError, yaml.YAMLError) as error:
            sys.exit(f"cannot read {file}: {error}")
        for entry in entries:
            if (name := name_of(entry)) in entries_by_name:
                sys.exit(f"{file} labels {name} a second time")
            entries_by_name[name] = entry
    return entries_by_name


def print_differences(ours: Edges, true: Edges, shown: int | None = None) -> None:
    for word, edges in (("missed", true - ours), ("extra", ours - true)):
        for source, target, *kind in sorted(edges)[:shown]:
            print(f"  {word}: {source} -> {target}", *kind)


def accuracy(ours: Edges, true: Edges) -> str:
    right = len(ours & true)
    return f"recall {right / max(len(true), 1):.4f}, precision {right / max(len(ours), 1):.4f}"


def score(ours: Edges, true: Edges) -> str:
    return f"{accuracy(ours, true)} ({len(true - ours)} missed, {len(ours - true)} extra)"


def p95(seconds: Sequence[float]) -> float:
    return statistics.quantiles(seconds, n=20)[-1]
