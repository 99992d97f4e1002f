"""Whether the daemon would do just what a caller's own process would."""

import os
import socket
import struct
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import archproof

_STATUS_FIELDS = tuple(b"Uid Gid Groups Cap NoNewPrivs Seccomp Umask Cpus_allowed".split())
_NAMESPACES = ("mnt", "net", "pid", "user")


def peer_of(connection: socket.socket) -> int:
    """Returns the id of the process at the other end, as the kernel knows it."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    return int(struct.unpack("iII", credentials)[0])


def confinement_of(process_id: int) -> list[object]:
    """Its user, rights, limits and view of the files. A daemon must be no way out of a sandbox."""
    folder = Path("/proc", str(process_id))
    status = (folder / "status").read_bytes().splitlines()
    fields = [line for line in status if line.startswith(_STATUS_FIELDS)]
    # A sandbox that Landlock makes shows only in this flag, so two of them would look alike.
    if b"NoNewPrivs:\t0" not in fields:
        raise PermissionError(f"process {process_id} may be in a sandbox")
    label, root = b"", (folder / "root").stat()
    with suppress(OSError):  # A kernel without SELinux or AppArmor has none.
        label = (folder / "attr/current").read_bytes()
    namespaces = [os.readlink(folder / "ns" / name) for name in _NAMESPACES]
    limits = [(folder / name).read_bytes() for name in ("limits", "cgroup")]
    return [fields, label, root.st_dev, root.st_ino, namespaces, limits]


def last_change_of_code() -> int:
    """When archproof was last edited, or any package installed or removed, in nanoseconds."""
    try:
        return max(os.stat(path).st_ctime_ns for path in _code())
    except OSError:  # A file was removed.
        return time.time_ns()


@cache
def _code() -> list[str]:
    """A module that is added later is loaded only through one that has changed."""
    paths = [sys.executable, *(p for p in sys.path if p.endswith("-packages") and os.path.isdir(p))]
    for folder, subfolders, names in os.walk(archproof.__path__[0]):
        subfolders[:] = (name for name in subfolders if name != "__pycache__")
        paths += (f"{folder}/{name}" for name in names)
    return paths
