"""Where a command finds the daemon, and what the two must agree on."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from archproof import settings

COMMANDS = ("check", "hook")  # They write nothing but the cache.
READY = b"ready"
_DEFAULT_SECONDS = 600
# These can change an answer or its colours, through archproof, git, Python or rich.
_VARIABLES = (
    *("ARCHPROOF_", "GIT_", "PYTHON", "LD_", "XDG_", "HOME", "PATH", "SUDO_UID", "LANG", "LC_"),
    *("TZ", "TERM", "COLORTERM", "NO_COLOR", "FORCE_COLOR", "TTY_"),
)


class Request(NamedTuple):
    environment: str
    folder: str
    words: list[str]
    stdin: bytes
    terminals: tuple[bool, bool]  # whether stdout and stderr are


def idle_seconds() -> float:
    """How long a daemon waits for another command. With 0, none is started or asked."""
    # A plugin must run in its caller's sandbox, and a connection to Neo4j survives no fork.
    if sys.platform != "linux" or settings.listed("ARCHPROOF_ALLOW_PLUGINS") or settings.neo4j():
        return 0
    default = 0 if os.environ.get("CI") else _DEFAULT_SECONDS
    return settings.number("ARCHPROOF_DAEMON_SECONDS", default)


def environment() -> str:
    """All that a command takes from its process, apart from its words, folder and streams."""
    variables = sorted(item for item in os.environ.items() if item[0].startswith(_VARIABLES))
    return ascii([sys.executable, sys.flags, sys.path, __file__, variables])


def socket_file() -> Path:
    """It lies in the cache, so that deleting the cache also ends the daemon."""
    return settings.cache_dir().absolute() / "daemon" / "socket"


@contextmanager
def address_of(file: Path) -> Iterator[str]:
    """Yields a name that fits a socket's 108 bytes. Raises if others could reach the file."""
    folder = os.open(file.parent, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        status = os.fstat(folder)
        if status.st_uid != os.geteuid() or status.st_mode & 0o077:
            raise PermissionError(f"{file.parent} is not private")
        yield f"/proc/self/fd/{folder}/{file.name}"
    finally:
        os.close(folder)
