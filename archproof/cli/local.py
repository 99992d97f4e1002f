"""Runs a command's operations, in this process or on a server."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from archproof import settings
from archproof.cli.lifetime import process, short_lived
from archproof.cli.terminal import progress_bar
from archproof.engine.context import RequestContext
from archproof.engine.services import server_extra
from archproof.model.errors import ArchproofError, Span
from archproof.source.parallel import Progress

if TYPE_CHECKING:
    from archproof.workers.queue import CeleryQueue


def context_from_environment(cwd: Path | None) -> RequestContext:
    """Uses the store and the workers that the environment names."""
    # A job's child process inherits its pipe and reports its memory in ways that Windows lacks.
    context = RequestContext.local(cwd).with_services(isolates_jobs=sys.platform != "win32")
    if url := settings.redis_url():
        return context.with_services(queue=partial(celery_queue, url), indexes_on_demand=True)
    return context


@cache
def celery_queue(url: str) -> "CeleryQueue":
    with server_extra():
        from archproof.workers.queue import CeleryQueue
    return CeleryQueue(url)


@contextmanager
def local_context() -> Iterator[RequestContext]:
    try:
        cwd = Path.cwd()
    except OSError as error:
        message = f"cannot read the current folder: {error.strerror}"
        raise ArchproofError("unreadable_path", message) from error
    with short_lived(), progress_bar() as progress:
        context = context_from_environment(cwd).with_services(progress=progress)
        if process.is_daemon:
            context = context.with_services(workspaces=process.workspaces)
        process.workspaces = context.services.workspaces
        yield context


def answer_to(
    name: str, body: str | bytes, remote: bool = False, progress: Progress | None = None
) -> dict[str, Any]:
    """With `remote`, the server at ARCHPROOF_URL answers, if one is named.

    `progress` takes the place of the bar that counts files.
    """
    from archproof.operations.registry import find

    operation = find(name)
    request = operation.parse(body)
    with local_context() as context:
        if remote and (url := os.environ.get("ARCHPROOF_URL")):
            from archproof.cli.remote import ask_server

            return ask_server(url, operation, request, context)
        context = context.with_services(progress=progress or context.services.progress)
        return operation.run(request, context).as_json()


def perform(
    name: str, request: Mapping[str, object], remote: bool = False, progress: Progress | None = None
) -> dict[str, Any]:
    """Runs an operation. Fields whose value is None are left out of its request."""
    body = json.dumps({key: value for key, value in request.items() if value is not None})
    answer = answer_to(name, body, remote, progress)
    if error := answer.get("error"):
        span = Span(**error["span"]) if error["span"] else None
        raise ArchproofError(error["code"], error["message"], span)
    return answer


def ended_job(job_id: str) -> dict[str, Any]:
    """Waits for a job that may take longer than one request may."""
    job: dict[str, Any] = {"state": "queued"}
    while job["state"] in ("queued", "running"):
        job = perform("get_job", {"job_id": job_id, "wait_seconds": 30}, remote=True)
    return job
