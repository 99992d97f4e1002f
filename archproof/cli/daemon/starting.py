"""Turns a copy of a command's process into the daemon, with all that the command has learnt."""

import os
from contextlib import suppress

from archproof.cli.daemon import protocol
from archproof.cli.lifetime import process
from archproof.source.parallel import between_forks, is_fork_safe

FILES_WORTH_A_DAEMON = 200


def start_daemon(command_started_ns: int) -> None:
    """It takes the place of any other, so a user has at most one for each cache."""
    latest = process.workspaces and process.workspaces.latest()
    if not (latest and latest.checkout.size >= FILES_WORTH_A_DAEMON and is_fork_safe()):
        return
    import socket

    from archproof.cli.daemon.trust import confinement_of
    from archproof.engine.commits import stop_readers

    confinement_of(os.getpid())  # In a sandbox it raises, before another daemon is replaced.
    stop_readers()
    file = protocol.socket_file()
    file.parent.mkdir(mode=0o700, exist_ok=True)
    # The socket is made before the command ends, so that the next one already finds it.
    with socket.socket(socket.AF_UNIX) as listener:
        with protocol.address_of(file) as address:
            with suppress(FileNotFoundError):
                os.unlink(address)
            listener.bind(address)
            bound = os.stat(address)
        listener.listen()
        with between_forks:
            child = os.fork()
        if child == 0:
            try:
                _detach()
                from archproof.cli.daemon.server import Daemon

                Daemon(listener, file, bound, command_started_ns).serve()
            finally:
                os._exit(0)


def _detach() -> None:
    """Lets go of the terminal, and of the pipes and locks on which the caller may be waiting."""
    os.setsid()
    os.chdir("/")
    nothing = os.open(os.devnull, os.O_RDWR)
    for number in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):  # The listing's own is closed by now.
            if os.get_inheritable(number):  # Those that Python opened are not.
                os.dup2(nothing, number)
    os.close(nothing)
