"""Neo4j, Redis and archproof's own processes, each in a folder and a process group of its own."""

import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import neo4j
import redis

from tools.stack.supplies import StackError, browser_jar, neo4j_jars

PROJECT = Path(__file__).resolve().parents[2]
_START_SECONDS = 240
_STOP_SECONDS = 30
_OPENED = ("java.nio", "java.io", "sun.nio.ch")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def secret_in(path: Path) -> str:
    """Made once, so that stored data stays usable."""
    if not path.exists():
        write_private(path, secrets.token_hex(20))
    return path.read_text()


def write_private(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    path.write_text(text)


def end_group(pid: int, is_running: Callable[[], bool], how: int = signal.SIGTERM) -> None:
    """Asks the leader to end, and then kills whatever is left of its group."""
    deadline = time.monotonic() + _STOP_SECONDS
    with suppress(ProcessLookupError, PermissionError):
        (os.killpg if how == signal.SIGKILL else os.kill)(pid, how)
        while is_running() and time.monotonic() < deadline:
            time.sleep(0.05)
        os.killpg(pid, signal.SIGKILL)


class Service:
    def __init__(
        self, log: Path, command: Sequence[str], env: Mapping[str, str] | None = None
    ) -> None:
        self.log, self._command, self._env = log, command, {**os.environ, **(env or {})}
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self._command,
                cwd="/",  # in no checkout
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def stop(self, how: int = signal.SIGTERM) -> None:
        if process := self.process:
            end_group(process.pid, lambda: process.poll() is None, how)
            process.wait()
            self.process = None

    def wait_until(self, is_ready: Callable[[], object]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not is_ready():
            if not self.process or self.process.poll() is not None or time.monotonic() > deadline:
                ending = self.log.read_text(errors="replace")[-2000:]
                raise StackError(f"{self.log.stem} did not start. {self.log} ends:\n{ending}")
            time.sleep(0.1)

    def wait_for_line(self, text: str) -> None:
        self.wait_until(lambda: text in self.log.read_text(errors="replace"))


class Archproof(Service):
    def __init__(self, log: Path, words: Sequence[object], env: Mapping[str, str]) -> None:
        log.unlink(missing_ok=True)  # its lines tell when this run is ready
        command = [sys.executable, "-P", "-m", "archproof", *map(str, words)]
        super().__init__(log, command, {**env, "PYTHONPATH": str(PROJECT)})


class Neo4j(Service):
    def __init__(
        self,
        home: Path,
        heap: str = "1g",
        pages: str = "512m",
        brief: bool = False,
        browser_port: int | None = None,
    ) -> None:
        """One that is `brief` starts sooner, and never reaches its full speed."""
        port, self._password = free_port(), secret_in(home / "password")
        self._uri = f"bolt://127.0.0.1:{port}"
        self.variables = {
            "ARCHPROOF_NEO4J_URI": self._uri,
            "ARCHPROOF_NEO4J_USER": "neo4j",
            "ARCHPROOF_NEO4J_PASSWORD": self._password,
        }
        configuration = {
            "server.bolt.listen_address": f"127.0.0.1:{port}",
            "server.bolt.advertised_address": f"127.0.0.1:{port}",
            # The driver gives up on a server that is silent for two of these.
            "server.bolt.connection_keep_alive": "5s",
            "server.http.enabled": "false",
            "server.https.enabled": "false",
            "server.memory.pagecache.size": pages,
            "dbms.usage_report.enabled": "false",
            "db.tx_log.preallocate": "false",
            "db.tx_log.rotation.retention_policy": "keep_none",
        }
        class_path = f"{neo4j_jars()}/*"
        if browser_port:
            class_path += f":{browser_jar()}"
            configuration |= {
                "server.http.enabled": "true",
                "server.http.listen_address": f"127.0.0.1:{browser_port}",
                "server.http.advertised_address": f"127.0.0.1:{browser_port}",
                "client.allow_telemetry": "false",
            }
        lines = (f"{key}={value}\n" for key, value in configuration.items())
        write_private(home / "conf" / "neo4j.conf", "".join(lines))
        command = [
            *("java", f"-Xmx{heap}", "-Dfile.encoding=UTF-8", "-XX:+ExitOnOutOfMemoryError"),
            *(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"] if brief else []),
            *(f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in _OPENED),
            *("-cp", class_path, "org.neo4j.server.CommunityEntryPoint"),
            *(f"--home-dir={home}", f"--config-dir={home / 'conf'}", "--console-mode"),
        ]
        super().__init__(home / "neo4j.log", command)

    def wait(self) -> None:
        self.wait_until(self._answers)

    def _answers(self) -> bool:
        try:
            self._ask(self._password, "neo4j", "RETURN 1")
        except neo4j.exceptions.AuthError:  # a new database has the password that all have
            with suppress(neo4j.exceptions.Neo4jError):
                self._ask("neo4j", "system", "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new")
            return False
        except (neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError, OSError):
            return False
        return True

    def _ask(self, password: str, database: str, text: str) -> None:
        driver = neo4j.GraphDatabase.driver(self._uri, auth=("neo4j", password))
        with driver, driver.session(database=database) as session:
            session.run(text, new=self._password).consume()


class Redis(Service):
    def __init__(self, home: Path) -> None:
        port, password = free_port(), secret_in(home / "password")
        self.url = f"redis://:{password}@127.0.0.1:{port}/0"
        self.variables = {"ARCHPROOF_REDIS_URL": self.url}
        # Nothing is saved: the store has every job.
        lines = f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\n'
        write_private(home / "redis.conf", lines)
        super().__init__(home / "redis.log", ["redis-server", str(home / "redis.conf")])

    def wait(self) -> None:
        self.wait_until(self._answers)

    def _answers(self) -> bool:
        with suppress(redis.RedisError), redis.Redis.from_url(self.url) as client:
            return bool(client.ping())
        return False
