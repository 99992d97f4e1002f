"""python -m tools.stack start | stop | prepare

The stack keeps its data and its logs in .stack/, from one start to the next.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from archproof.api.tokens import Tokens
from tools.stack.services import (
    PROJECT,
    Archproof,
    Neo4j,
    Redis,
    Service,
    end_group,
    free_port,
    secret_in,
    write_private,
)
from tools.stack.supplies import StackError, prepare, prepare_browser

HOME = PROJECT / ".stack"
ENV = HOME / "env"
_PROCESSES = HOME / "processes"  # a line for each: its id, and when it started
_TOKEN_NAME = "stack"


def start() -> None:
    known = _recorded()
    if ENV.exists() and known and all(_started_at(pid) == at for pid, at in known):
        print(f"The stack is running. Its variables are in {ENV}")
        return
    stop()
    prepare()
    browser_port = _browser_port()
    try:
        url = _start_all(browser_port)
    except BaseException:
        stop()
        raise
    if browser_port:
        print(f"Neo4j Browser is at http://127.0.0.1:{browser_port}/browser/")
    print(f"archproof is serving on {url}. To use it:\n  set -a; . {ENV}; set +a")


def _browser_port() -> int | None:
    try:
        prepare_browser()
    except StackError as error:
        print(f"{error}\nThe stack starts without Neo4j Browser.")
        return None
    return free_port()


def _start_all(browser_port: int | None) -> str:
    graph = Neo4j(HOME / "neo4j", browser_port=browser_port)
    broker, port = Redis(HOME / "redis"), free_port()
    _launch(graph, broker)
    broker.wait()
    graph.wait()
    shared = {
        **graph.variables,
        **broker.variables,
        "ARCHPROOF_DATA_DIR": str(HOME / "data"),
        "ARCHPROOF_WEBHOOK_SECRET": secret_in(HOME / "webhook-secret"),
        "ARCHPROOF_NOTIFY_SECRET": secret_in(HOME / "notify-secret"),
    }
    defaults = {
        "ARCHPROOF_ROOTS": tempfile.gettempdir(),
        "ARCHPROOF_GIT_HOSTS": "127.0.0.1,localhost",
        "ARCHPROOF_NOTIFY_HOSTS": "127.0.0.1,localhost",
        "ARCHPROOF_CACHE_DIR": str(HOME / "cache"),
    }
    env = {**shared, **{name: os.environ.get(name, value) for name, value in defaults.items()}}
    token = _new_token()
    api, worker, scheduler = (
        Archproof(HOME / "logs" / f"{words[0]}.log", words, env)
        for words in (
            ["serve", "--port", str(port)],
            ["worker", "--concurrency", "2"],
            ["scheduler"],
        )
    )
    _launch(api, worker, scheduler)
    api.wait_for_line("Serving on")
    worker.wait_for_line("ready")
    scheduler.wait_for_line("ready")
    url = f"http://127.0.0.1:{port}"
    variables = {"ARCHPROOF_URL": url, "ARCHPROOF_TOKEN": token, **shared}
    write_private(ENV, "".join(f"{name}={value}\n" for name, value in variables.items()))
    return url


def _new_token() -> str:
    tokens = Tokens(HOME / "data")
    if any(each.name == _TOKEN_NAME for each in tokens.all()):
        tokens.revoke(_TOKEN_NAME)
    return tokens.create(_TOKEN_NAME, "write")


def _launch(*services: Service) -> None:
    for each in services:
        each.start()
        assert each.process
        with _PROCESSES.open("a") as file:
            file.write(f"{each.process.pid} {_started_at(each.process.pid)}\n")


def stop() -> None:
    for pid, at in reversed(_recorded()):

        def is_ours(pid: int = pid, at: str = at) -> bool:
            return bool(at) and _started_at(pid) == at  # an id may have gone to another process

        if is_ours():
            end_group(pid, is_ours)
    _PROCESSES.unlink(missing_ok=True)
    ENV.unlink(missing_ok=True)


def _recorded() -> list[tuple[int, str]]:
    lines = _PROCESSES.read_text().splitlines() if _PROCESSES.exists() else []
    return [(int(pid), at) for pid, _, at in (line.partition(" ") for line in lines)]


def _started_at(pid: int) -> str:
    """Empty for a process that has ended."""
    if Path("/proc/self").exists():
        try:
            state, *fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        except OSError:
            return ""
        return "" if state == "Z" else fields[18]
    command = ["ps", "-o", "lstart=", "-p", str(pid)]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def _prepare_tests() -> None:
    try:
        prepare()
    except StackError as error:
        if os.environ.get("CI"):
            raise
        print(f"{error}\nUntil then, the tests that start these services are skipped.")


if __name__ == "__main__":
    commands = {"start": start, "stop": stop, "prepare": _prepare_tests}
    if len(sys.argv) != 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    try:
        commands[sys.argv[1]]()
    except StackError as error:
        sys.exit(str(error))
