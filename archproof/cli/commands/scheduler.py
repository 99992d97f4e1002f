"""archproof scheduler."""

import signal
import threading
from argparse import ArgumentParser, Namespace
from pathlib import Path

from archproof.cli.commands import PASSED
from archproof.engine.extras import server_extra
from archproof.workers.hosting import job_host
from archproof.workers.logs import log_as_json


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--alive-file", type=Path, metavar="FILE", help="touched every second, for a health check")


def run(arguments: Namespace) -> int:
    with server_extra():
        from archproof.workers.scheduler import schedule

    host, stop = job_host(), threading.Event()
    if not host.on_platform:  # it scans the user's own repositories, as any command of theirs may
        host = host._replace(roots=host.roots or None, git_hosts=host.git_hosts or None)
    log_as_json()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    schedule(host, stop, arguments.alive_file)
    return PASSED
