"""archproof scheduler."""

import signal
import threading
from argparse import ArgumentParser, Namespace
from pathlib import Path

from archproof.cli.commands import PASSED
from archproof.cli.serving import job_context
from archproof.engine.services import server_extra
from archproof.workers.logs import log_as_json


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--alive-file", type=Path, metavar="FILE", help="touched every second, for a health check")


def run(arguments: Namespace) -> int:
    with server_extra():
        from archproof.workers.scheduler import schedule

    context, stop = job_context(), threading.Event()
    if not context.services.on_platform:
        # It scans the user's own repositories, so by default it has the rights of their commands.
        caller = context.caller
        context = context.with_caller(
            roots=caller.roots or None, git_hosts=caller.git_hosts or None
        )
    log_as_json()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    schedule(context, stop, arguments.alive_file)
    return PASSED
