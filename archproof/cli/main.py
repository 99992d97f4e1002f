"""The entry point. It imports little, since a daemon may spare it all the rest."""

import gc
import io
import os
import sys
from typing import NoReturn

from archproof.cli.commands import FAILED, INTERRUPTED
from archproof.cli.daemon import client

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def run() -> NoReturn:
    if sys.platform == "win32":
        _as_on_posix()
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The caller has closed it.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115 - it lasts until the exit
    # With Python's usual threshold, a server or worker spends much time collecting its cached
    # facts.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    words = sys.argv[1:]
    status = client.ask_daemon(words)
    is_own = status is None
    if status is None:
        from archproof.cli.dispatch import main

        status = main(words)
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except OSError:
        status = max(status, FAILED)  # The verdict did not arrive, whichever it was.
    if is_own and status != INTERRUPTED:
        client.leave_daemon(words)
    # Freeing the solver and the facts one object at a time can take as long as the check did.
    os._exit(status)


def _as_on_posix() -> None:
    # Windows would run a git.exe that lies in the current folder, which is the checked repository.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe or a file would get the ANSI code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
