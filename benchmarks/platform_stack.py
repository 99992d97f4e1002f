"""A platform of its own for a benchmark, driven over HTTP."""

import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from archproof.settings import Neo4jSettings
from archproof.store.neo4j.connection import Connection
from tests.servers import http_client
from tools.stack.services import Archproof, Neo4j, Redis, Service, free_port
from tools.stack.supplies import prepare


class Platform(NamedTuple):
    client: Any
    graph: Connection
    services: dict[str, Service]

    def call(self, operation: str, **request: object) -> Any:
        answer = self.client.post(f"/v1/{operation}", json=request)
        assert answer.is_success, answer.text
        return answer.json()

    def ended(self, job_id: str) -> Any:
        while (job := self.call("get_job", job_id=job_id, wait_seconds=60))["state"] != "succeeded":
            assert job["state"] != "failed", job
        return job

    def rows(self, cypher: str) -> list[list[Any]]:
        return self.graph.attempt(lambda session: session.run(cypher).values())

    def count(self, pattern: str) -> int:
        return int(self.rows(f"MATCH {pattern} RETURN count(*)")[0][0])

    def peak_memory(self) -> str:
        """Of each service's largest process."""
        peaks = dict.fromkeys(self.services, 0)
        for name, status in self._about_processes("status"):
            kib = (status.partition("VmHWM:")[2] or "0").split()[0]
            peaks[name] = max(peaks[name], int(kib) // 1024)
        return ", ".join(f"{name} {size:,} MiB" for name, size in peaks.items())

    def cpu_seconds(self) -> float:
        """Of all the services. Other work on the machine changes this far less than the time."""
        fields = (stat.rpartition(")")[2].split() for _, stat in self._about_processes("stat"))
        return sum(int(ticks) for each in fields for ticks in each[11:15]) / os.sysconf(
            "SC_CLK_TCK"
        )

    def _about_processes(self, file: str) -> Iterator[tuple[str, str]]:
        """Linux only."""
        names = {each.process.pid: name for name, each in self.services.items() if each.process}
        for path in Path("/proc").glob(f"[0-9]*/{file}"):
            with suppress(OSError):
                if name := names.get(os.getpgid(int(path.parent.name))):
                    yield name, path.read_text()


@contextmanager
def platform(home: Path, roots: Path, workers: int) -> Iterator[Platform]:
    prepare()
    graph, broker, port = Neo4j(home / "neo4j", pages="1g"), Redis(home / "redis"), free_port()
    env = {
        **graph.variables,
        **broker.variables,
        "ARCHPROOF_DATA_DIR": str(home / "data"),
        "ARCHPROOF_CACHE_DIR": str(home / "cache"),
        "ARCHPROOF_ROOTS": str(roots),
    }
    api = Archproof(home / "api.log", ["serve", "--port", port, "--rate", 100_000], env)
    worker = Archproof(home / "worker.log", ["worker", "--concurrency", workers], env)
    services = {"Neo4j": graph, "Redis": broker, "API": api, "worker": worker}
    with ExitStack() as stack:
        for each in services.values():
            each.start()
            stack.callback(each.stop, signal.SIGKILL)
        graph.wait()
        api.wait_for_line("Serving on")
        worker.wait_for_line("ready")
        connection = Connection(Neo4jSettings(*graph.variables.values(), "neo4j"))
        stack.callback(connection.close)
        client = stack.enter_context(http_client(f"http://127.0.0.1:{port}"))
        yield Platform(client, connection, services)


def load_average() -> str:
    return f"load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores"
