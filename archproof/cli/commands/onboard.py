"""archproof onboard."""

import os
import sys
import time
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections import Counter
from collections.abc import Iterator
from typing import Any

from archproof.cli.commands import FAILED, PASSED
from archproof.cli.local import ended_job, perform
from archproof.cli.terminal import Line, print_json, print_lines
from archproof.model.text import counted
from archproof.onboarding.sources.files import list_lines
from archproof.source.clones import is_url
from archproof.source.parallel import Progress

_SECONDS_BETWEEN_REPORTS = 2
# In the order of printing, so that failures come last.
_STYLES = {
    "unchanged": "dim",
    "skipped": "dim",
    "planned": "cyan",
    "queued": "cyan",
    "indexed": "green",
    "gone": "yellow",
    "failed": "red",
}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        metavar="SOURCE",
        help="the URL of a GitHub organisation or user, or of a GitLab group; a folder of"
        " checkouts; or a file of git URLs",
    )
    add("--host-kind", choices=["github", "gitlab"], help="for a host of your own")
    add("--site-path", metavar="PATH", help="for a GitLab below the top of its host")
    add("--include", action="append", metavar="PATTERN", help="such as 'shop-*'; repeatable")
    add("--exclude", action="append", metavar="PATTERN", help="repeatable; '' clears the list")
    add("--forks", action=BooleanOptionalAction, help="take forks too (default: no)")
    add("--cron", help="when the scheduler repeats this, in UTC; '' for never")
    add("--dry-run", action="store_true", help="only say what would be done")
    add("--no-wait", action="store_true", help="end once the workers have the jobs")
    add("--format", choices=["text", "json"], default="text")


def run(arguments: Namespace) -> int:
    progress = _progress_lines()
    answer = perform("onboard_repos", _request(arguments), remote=True, progress=progress)
    repositories = answer["repositories"]
    queued = [] if arguments.no_wait else [r for r in repositories if r["status"] == "queued"]
    for done, repository in enumerate(queued):
        progress(done, len(queued))
        job = ended_job(repository["job_id"])
        is_same = "commit" in job and job["commit"] == repository.get("previous_commit")
        repository["status"] = "unchanged" if is_same else "indexed"
        if failure := job.get("failure"):
            repository.update(status="failed", reason=failure["message"])
    answer["summary"] = Counter(repository["status"] for repository in repositories)
    if arguments.format == "json":
        print_json(answer)
    else:
        print_lines(_report(answer))
    return FAILED if answer["summary"]["failed"] else PASSED


def _request(arguments: Namespace) -> dict[str, object]:
    source = arguments.source if is_url(arguments.source) else os.path.abspath(arguments.source)
    request = {
        name: getattr(arguments, name) for name in ("host_kind", "site_path", "forks", "cron")
    }
    for name in ("include", "exclude"):
        patterns = getattr(arguments, name)
        request[name] = patterns and list(filter(None, patterns))
    # A server reads a list itself only if it is to read it again.
    if os.environ.get("ARCHPROOF_URL") and os.path.isfile(source) and arguments.cron is None:
        request["urls"] = list_lines(source)
    return {**request, "source": source, "dry_run": arguments.dry_run, "wait": False}


def _progress_lines() -> Progress:
    """Prints whole lines, which also suit the log of a CI job."""
    due = time.monotonic() + _SECONDS_BETWEEN_REPORTS

    def report(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            print_lines([[f"{done:,} of {total:,} done"]], sys.stderr)

    return report


def _report(answer: dict[str, Any]) -> Iterator[Line]:
    for status, style in _STYLES.items():
        for repository in answer["repositories"]:
            name, reason = repository["name"], repository.get("reason")
            is_routine = status in ("queued", "indexed") and reason == "new"
            if repository["status"] == status and reason and not is_routine:
                repo_id = repository.get("repo_id", name)
                known_as = "" if name == repo_id else f" (as {repo_id})"
                yield [(f"{status:<8}", style), f"{name}{known_as}: {reason}"]
    counts = [f"{answer['summary'][s]:,} {s}" for s in _STYLES if answer["summary"][s]]
    total = counted(len(answer["repositories"]), "repository", "repositories")
    yield [(f"{total} in {answer['source']}: {', '.join(counts) or 'nothing to do'}.", "bold")]
