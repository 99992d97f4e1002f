"""archproof's own processes for one test, and ways to look into the services."""

import time

from archproof.cli.local import context_from_environment
from archproof.engine.context import RequestContext
from archproof.operations.registry import call
from tools.stack.services import Archproof, free_port


def cypher(text, **parameters):
    connection = RequestContext.local(None).services.store().connection
    return connection.attempt(lambda session: session.run(text, parameters).values())


def count(pattern):
    return cypher(f"MATCH {pattern} RETURN count(*)")[0][0]


def eventually(probe, seconds=120):
    """The first answer of `probe` that is true."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)
    return found


def index(context, root, repo_id=None, by_url=True, ref=None, **more):
    repo = {"repo_id": repo_id or root.name, "ref": ref and {"kind": "branch", "branch": ref}}
    place = (
        {"url": root.as_uri(), "repo": repo} if by_url else {"repo": {**repo, "root": str(root)}}
    )
    return call("index_repo", {**place, **more}, context)


def entry_of(context, repo_id):
    return next(
        (e for e in call("list_repos", {}, context)["repos"] if e["repo_id"] == repo_id), None
    )


def warning_codes(answer):
    return [each["code"] for each in answer["warnings"]]


class Cluster:
    def __init__(self, folder, redis, stack):
        self.context, self.redis = (
            context_from_environment(folder).with_services(isolates_jobs=False),
            redis,
        )
        self._folder, self._stack, self._started = folder, stack, 0

    def call(self, operation, **request):
        return call(operation, request, self.context)

    def ended(self, job_id):
        return self.call("get_job", job_id=job_id, wait_seconds=120)

    def worker(self, concurrency=1, **env):
        return self._start(
            ["worker", "--concurrency", concurrency, "--alive-file", self._folder / "alive"],
            "ready",
            env,
        )

    def scheduler(self, **env):
        return self._start(["scheduler"], "ready", env)

    def server(self, **env):
        """Returns its URL."""
        port = free_port()
        self.server_process = self._start(["serve", "--port", port], "Serving on", env)
        return f"http://127.0.0.1:{port}"

    def _start(self, words, ready, env):
        self._started += 1
        service = Archproof(self._folder / "logs" / f"{words[0]}{self._started}.log", words, env)
        service.start()
        self._stack.callback(service.stop, 9)
        service.wait_for_line(ready)
        return service


def operators_in(plan):
    yield plan["operatorType"].partition("@")[0]
    for child in plan.get("children", ()):
        yield from operators_in(child)
