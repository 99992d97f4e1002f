"""Where a command's operations run: in this process, or on a server."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from archproof.cli.lifetime import short_lived
from archproof.cli.terminal import progress_bar
from archproof.engine.host import Host
from archproof.model.errors import ArchproofError, Span


@contextmanager
def local_host() -> Iterator[Host]:
    try:
        cwd = Path.cwd()
    except OSError as error:
        message = f"cannot read the current folder: {error.strerror}"
        raise ArchproofError("unreadable_path", message) from error
    with short_lived(), progress_bar() as progress:
        yield Host.local(cwd)._replace(progress=progress, isolates_jobs=True)


def answer_to(name: str, body: str | bytes, remote: bool = False) -> dict[str, Any]:
    """With `remote`, the server at ARCHPROOF_URL answers, if one is named."""
    from archproof.operations.registry import find

    operation = find(name)
    request = operation.parse(body)
    with local_host() as host:
        if remote and (url := os.environ.get("ARCHPROOF_URL")):
            from archproof.cli.remote import ask_server

            return ask_server(url, operation, request, host)
        return operation.run(request, host).as_json()


def perform(name: str, request: Mapping[str, object], remote: bool = False) -> dict[str, Any]:
    """Runs an operation. Fields whose value is None are left out of its request."""
    body = json.dumps({key: value for key, value in request.items() if value is not None})
    answer = answer_to(name, body, remote)
    if error := answer.get("error"):
        span = Span(**error["span"]) if error["span"] else None
        raise ArchproofError(error["code"], error["message"], span)
    return answer
