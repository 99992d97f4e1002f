"""A command's side: it asks the daemon, or else leaves one behind."""

import io
import marshal
import os
import sys
import time
from contextlib import suppress

from archproof.cli.commands import FAILED, INTERRUPTED
from archproof.cli.daemon import protocol
from archproof.model.errors import ArchproofError

_STARTED_NS = time.time_ns()
_SECONDS_TO_WAIT = 1  # for a daemon that is busy with another command, or is stopping


def ask_daemon(words: list[str]) -> int | None:
    """Prints the daemon's answer and returns its exit status, or None if there is no answer."""
    try:
        if not _suits_daemon(words):
            return None
        status, *outputs = _answer_to(words)
    except ArchproofError as error:  # A setting is wrong.
        from archproof.cli.terminal import print_error

        print_error(error)
        return FAILED
    except (EOFError, OSError, ValueError):
        return None
    except KeyboardInterrupt:
        return INTERRUPTED
    try:
        for stream, output in zip((sys.stdout, sys.stderr), outputs, strict=True):
            stream.buffer.write(output)
            stream.flush()
    except OSError:
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    return status


def leave_daemon(words: list[str]) -> None:
    """For a command that has done its work itself, and printed its verdict."""
    with suppress(ArchproofError, OSError, KeyboardInterrupt):
        if _suits_daemon(words):
            from archproof.cli.daemon.starting import start_daemon

            start_daemon(_STARTED_NS)


def _suits_daemon(words: list[str]) -> bool:
    # A pre-commit hook has variables of its own each time, so no daemon would fit it.
    is_plain = {"--staged", "-h", "--help"}.isdisjoint(words)
    is_served = bool(words) and words[0] in protocol.COMMANDS
    return is_served and is_plain and protocol.idle_seconds() > 0


def _answer_to(words: list[str]) -> tuple[int, bytes, bytes]:
    with protocol.address_of(protocol.socket_file()) as address:
        import socket

        with socket.socket(socket.AF_UNIX) as daemon, daemon.makefile("rb") as answers:
            daemon.settimeout(_SECONDS_TO_WAIT)
            daemon.connect(address)
            if answers.read(len(protocol.READY)) != protocol.READY:
                raise ConnectionRefusedError
            daemon.settimeout(None)
            terminals = sys.stdout.isatty(), sys.stderr.isatty()
            stdin = _peek_stdin() if words[0] == "hook" else b""
            request = protocol.Request(protocol.environment(), os.getcwd(), words, stdin, terminals)
            socket.send_fds(daemon, [b"\0"], [sys.stderr.fileno()])  # for the progress bar
            daemon.sendall(marshal.dumps(tuple(request)))
            try:
                status, stdout, stderr = marshal.load(answers)
            except KeyboardInterrupt:
                # The daemon must erase its progress bar before the shell prints a prompt there.
                with suppress(OSError):
                    daemon.settimeout(_SECONDS_TO_WAIT)
                    daemon.shutdown(socket.SHUT_WR)
                    daemon.recv(1)
                raise
            return status, stdout, stderr


def _peek_stdin() -> bytes:
    """Leaves the input to be read again, since the command may yet have to run here."""
    content = sys.stdin.buffer.read()
    sys.stdin = io.TextIOWrapper(io.BytesIO(content))
    return content
