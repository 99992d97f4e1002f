"""The daemon's side. It runs one command at a time, and ends whenever it is in doubt."""

import fcntl
import gc
import io
import marshal
import os
import resource
import select
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from importlib import import_module
from pathlib import Path
from typing import TextIO

from archproof.cli.daemon import protocol
from archproof.cli.daemon.trust import confinement_of, last_change_of_code, peer_of
from archproof.cli.dispatch import dispatch
from archproof.cli.lifetime import process
from archproof.engine.commits import stop_readers
from archproof.model.errors import ArchproofError

MOST_MEGABYTES = 1500
_SECONDS_BETWEEN_POLLS = 1
_SECONDS_FOR_A_MESSAGE = 5
_CLOCK_TICK_NS = 50_000_000  # A file's time may lag the clock by a tick of the kernel.
_NEEDED_AFTER_AN_EDIT = ("engine.links.changes", "extract.additions", "engine.import_warnings")


class _MayBeStale(Exception):
    """The daemon's answers may no longer be those of a new process."""


class Daemon:
    def __init__(
        self, listener: socket.socket, file: Path, bound: os.stat_result, started_ns: int
    ) -> None:
        """`bound` is the stat of the socket's file. No module was loaded before `started_ns`."""
        self._listener, self._file, self._bound = listener, file, bound
        self._started_ns = started_ns
        self._environment = protocol.environment()

    def serve(self) -> None:
        try:
            self._confinement, self._code = confinement_of(os.getpid()), last_change_of_code()
            if self._code < self._started_ns - _CLOCK_TICK_NS:
                self._serve()
        finally:
            if self._has_socket():
                self._file.unlink()

    def _serve(self) -> None:
        process.is_daemon = True
        gc.disable()
        gc.unfreeze()
        # The kernel sends this when a caller hangs up, as it does after Ctrl-C.
        signal.signal(signal.SIGIO, signal.default_int_handler)
        _prepare()
        while self._wait():
            connection, _ = self._listener.accept()
            with connection, suppress(EOFError, OSError):  # The caller then does the work itself.
                self._answer(connection)
            os.chdir("/")
            stop_readers()
            gc.collect(0)

    def _wait(self) -> bool:
        """Returns whether a command has come. Chores are done only while none is waiting."""
        deadline = time.monotonic() + protocol.idle_seconds()
        chores: list[Callable[[], object]] = [_prepare, gc.collect]
        while (left := deadline - time.monotonic()) > 0:
            if not self._has_socket() or _megabytes() > MOST_MEGABYTES:
                break
            if select.select([self._listener], [], [], min(left, _SECONDS_BETWEEN_POLLS))[0]:
                return True
            if chores:
                chores.pop(0)()
        return False

    def _has_socket(self) -> bool:
        """Is false once the cache was deleted, or another daemon has taken this one's place."""
        try:
            return os.path.samestat(self._file.stat(), self._bound)
        except OSError:
            return False

    def _answer(self, connection: socket.socket) -> None:
        if confinement_of(peer_of(connection)) != self._confinement:
            return
        connection.settimeout(_SECONDS_FOR_A_MESSAGE)
        connection.sendall(protocol.READY)
        if last_change_of_code() != self._code:
            raise _MayBeStale
        _, descriptors, _, _ = socket.recv_fds(connection, 1, 1)
        with _as_stderr(descriptors), connection.makefile("rb") as requests:
            request = protocol.Request(*marshal.load(requests))
            if (
                request.environment != self._environment
                or request.words[0] not in protocol.COMMANDS
            ):
                return
            with _stopping_at_hang_up(connection):
                answer = _run(request)
        connection.sendall(marshal.dumps(answer))


class _Output(io.TextIOWrapper):
    """Takes the place of a caller's stream, so that an answer is given whole or not at all."""

    def __init__(self, like: TextIO, is_terminal: bool) -> None:
        self.content, self._is_terminal = io.BytesIO(), is_terminal
        super().__init__(self.content, like.encoding, like.errors, write_through=True)

    def isatty(self) -> bool:
        return self._is_terminal


def _run(request: protocol.Request) -> tuple[int, bytes, bytes]:
    os.chdir(request.folder)
    sys.stdin = io.TextIOWrapper(io.BytesIO(request.stdin))
    stdout, stderr = map(_Output, (sys.stdout, sys.stderr), request.terminals)
    with redirect_stdout(stdout), redirect_stderr(stderr):
        try:
            status = dispatch(request.words)
        except Exception as error:  # What the daemon remembers could be the cause.
            raise _MayBeStale from error
    return status, stdout.content.getvalue(), stderr.content.getvalue()


@contextmanager
def _as_stderr(descriptors: list[int]) -> Iterator[None]:
    """Lets the progress bar draw on the caller's terminal."""
    own = os.dup(2)
    try:
        for descriptor in descriptors:
            os.dup2(descriptor, 2)
            os.close(descriptor)
        yield
    finally:
        os.dup2(own, 2)
        os.close(own)


@contextmanager
def _stopping_at_hang_up(connection: socket.socket) -> Iterator[None]:
    flags = fcntl.fcntl(connection, fcntl.F_GETFL)
    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETFL, flags | os.O_ASYNC)
    try:
        if select.select([connection], [], [], 0)[0]:  # It has hung up already.
            raise EOFError
        yield
    finally:
        fcntl.fcntl(connection, fcntl.F_SETFL, flags)


def _prepare() -> None:
    for module in _NEEDED_AFTER_AN_EDIT:
        import_module(f"archproof.{module}")
    if latest := process.workspaces and process.workspaces.latest():
        with suppress(ArchproofError):  # Its folder may be gone.
            latest.prepare()


def _megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
