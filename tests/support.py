"""Helpers that tests share."""

import os
import subprocess
import sys
from pathlib import Path

from archproof.engine.context import RequestContext
from archproof.extract.extraction import Extraction, holds_code
from archproof.model.facts import ALL_KINDS
from archproof.operations.registry import call
from archproof.source.overlay import Overlay

PROJECT = Path(__file__).resolve().parent.parent


def as_bytes(text):
    return text if isinstance(text, bytes) else text.encode()


def analyse(files):
    """The facts of each source file of a repository that exists only in memory."""
    source = Overlay(None, {path: as_bytes(text) for path, text in files.items()})
    code = [path for path in source.listing.ordered if holds_code(source.listing, path)]
    return Extraction(None).facts(source, code, ALL_KINDS)


def write(root, files):
    """Writes files byte for byte. None deletes one."""
    for name, text in files.items():
        path = root / name
        if text is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(as_bytes(text))


def git(root, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    done = subprocess.run(
        ["git", *identity, "-c", "commit.gpgsign=false", *arguments],
        cwd=root,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit(root, files=None):
    """Writes and commits files, making the repository if need be. Returns the commit's id."""
    root.mkdir(parents=True, exist_ok=True)
    if not (root / ".git").exists():
        git(root, "init", "-q", "-b", "main")
    write(root, files or {})
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "change")
    return git(root, "rev-parse", "HEAD")


def ask(root, operation, request=None):
    """One operation, from a process that remembers nothing."""
    return call(operation, request or {}, RequestContext.local(root))


# For a script whose hooks must see a job's work, which a child process would otherwise do.
JOBS_IN_THIS_PROCESS = """
from archproof.engine import isolation, running
running.Supervisor = lambda context, *rest: isolation.Supervisor(
    context.with_services(isolates_jobs=False), *rest
)
"""


def run_cli(root, *words, **options):
    command = [sys.executable, "-m", "archproof", *map(str, words)]
    environment = {**os.environ, "PYTHONPATH": str(PROJECT), **options.pop("env", {})}
    return subprocess.run(
        command, cwd=root, env=environment, capture_output=True, text=True, **options
    )
