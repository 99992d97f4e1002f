"""Does a job's work in a child process, which is killed when it takes too much time or memory.

A thread cannot be stopped, least of all inside a parser or a regular expression. The parent only
waits, so it can always keep the job's lease, record the cause and go on to the next job.
"""

import gc
import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import QueueHandler
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

from archproof import settings
from archproof.engine.context import RequestContext
from archproof.engine.indexing import ReportStage
from archproof.engine.job_processes import Child, idle
from archproof.engine.jobs import as_cause, job_limits
from archproof.engine.services import Services
from archproof.engine.workspace import Workspaces
from archproof.model.errors import ArchproofError
from archproof.source.cache import SummaryCache
from archproof.source.parallel import ForkSafeThread, forks_allowed
from archproof.store.records import Job

T = TypeVar("T")
# It must be a top-level function, so that it can be pickled.
Work = Callable[[RequestContext, Job, ReportStage], T]

_POLL_SECONDS = 0.05
_IDLE_SECONDS = 1
_PARSED_REPOSITORIES = 2  # jobs seldom return to one soon, and the cache on disk has the rest
_MOST_IDLE = 2
# Python seldom frees the memory that a large repository took, which would count against the next
# job. So a child is reused only while it is below this share of the limit.
_SHARE_TO_REUSE = 0.25


class Supervisor:
    """Runs the steps of one job, which share one time limit."""

    def __init__(self, context: RequestContext, job: Job, report: ReportStage) -> None:
        self._context, self._job, self._report = context, job, report
        self._limits = job_limits()
        self._seconds_left = self._limits.seconds
        self._stage = "starting"

    def run(self, work: Work[T]) -> T:
        if not self._context.services.isolates_jobs:
            return work(self._context, self._job, self._report)
        child, started = Child.take(), time.monotonic()
        try:
            kind, outcome = self._ask(child, work, started + self._seconds_left)
        except BaseException:
            child.kill()
            raise
        self._seconds_left -= time.monotonic() - started
        if len(idle) < _MOST_IDLE and child.megabytes() < self._limits.megabytes * _SHARE_TO_REUSE:
            idle.append(child)
        else:
            child.kill()
        if kind == "failure":
            raise outcome
        return cast(T, outcome)

    def _ask(self, child: Child, work: Work[T], deadline: float) -> tuple[str, Any]:
        services, caller = self._context
        queue = services.queue if services.on_platform else None
        setup = (caller._replace(cwd=None, repo_ids=None), services.on_platform, queue)
        next_look = 0.0
        with suppress(EOFError, ConnectionError):
            child.pipe.send((work, self._job, setup))
            while child.process.poll() is None:
                if (now := time.monotonic()) >= next_look:
                    next_look = now + _POLL_SECONDS
                    self._enforce_limits(child, now > deadline)
                if child.pipe.poll(_POLL_SECONDS):
                    kind, content = child.pipe.recv()
                    if kind in ("result", "failure"):
                        return kind, content
                    self._pass_on(kind, content)
        status = child.process.wait()
        how = f"signal {-status}" if status < 0 else f"exit status {status}"
        hint = ", as it does when the machine is out of memory" * (status == -signal.SIGKILL)
        message = f"while {self._stage}, the job's process ended with {how}{hint}"
        raise ArchproofError("internal_error", message)

    def _enforce_limits(self, child: Child, is_late: bool) -> None:
        if is_late:
            took, variable = f"{self._limits.seconds:g} seconds", "ARCHPROOF_JOB_SECONDS"
        elif child.megabytes() > self._limits.megabytes:
            took, variable = f"{self._limits.megabytes:g} MB of memory", "ARCHPROOF_JOB_MEGABYTES"
        else:
            return
        message = f"the job took more than {took}, and was stopped while {self._stage}"
        raise ArchproofError("limit_exceeded", f"{message}. {variable} sets the limit")

    def _pass_on(self, kind: str, content: Any) -> None:
        if kind == "log":
            logger = logging.getLogger(content.name)
            if logger.isEnabledFor(content.levelno):
                logger.handle(content)
            return
        for self._stage, done, total in content:
            self._report(self._stage, done, total)
        if self._stage == "parsing" and self._context.services.progress:
            self._context.services.progress(done, total)


class _Parent(QueueHandler):
    """The child's end of the pipe, which also carries its log."""

    def __init__(self, descriptor: int) -> None:
        logging.Handler.__init__(self)
        os.set_inheritable(descriptor, False)
        self.pipe = Connection(descriptor)
        self._sending = threading.Lock()
        self._unsent: list[tuple[str, int, int]] = []
        self._stage, self._due = "", 0.0

    def send(self, kind: str, content: object) -> None:
        with self._sending:
            self._send_progress()
            self.pipe.send((kind, content))

    def enqueue(self, record: logging.LogRecord) -> None:
        self.send("log", record)

    def report(self, stage: str, done: int, total: int) -> None:
        """Sending a report takes longer than reading a small file, so they go in batches."""
        with self._sending:
            self._unsent.append((stage, done, total))
            if stage != self._stage or done == total or time.monotonic() >= self._due:
                self._stage, self._due = stage, time.monotonic() + _POLL_SECONDS
                self._send_progress()

    def _send_progress(self) -> None:
        if self._unsent:
            self.pipe.send(("progress", self._unsent))
            self._unsent = []


def serve(descriptor: str) -> None:
    """Runs the child's main loop."""
    ForkSafeThread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    parent = _Parent(int(descriptor))
    logging.basicConfig(handlers=[parent], format="%(message)s")
    logging.getLogger("archproof").setLevel(logging.DEBUG)
    workspaces = Workspaces(SummaryCache(settings.cache_dir()), _PARSED_REPOSITORIES)
    local = Services.from_environment()._replace(workspaces=workspaces)
    gc.disable()  # During a job, the collector would walk its facts again and again.
    with suppress(EOFError, ConnectionError):
        while True:
            work, job, (caller, on_platform, queue) = parent.pipe.recv()
            services = local._replace(queue=queue) if on_platform else local.embedded()
            context = RequestContext(services, caller)
            try:
                with forks_allowed():  # Unlike a worker or a server, it has no threads at work.
                    outcome = "result", work(context, job, parent.report)
            except Exception as error:
                outcome = "failure", as_cause(error, job)
            parent.send(*outcome)
            gc.collect(0)
            if not parent.pipe.poll(_IDLE_SECONDS):
                gc.collect()
    os._exit(0)  # a normal exit would spend a while freeing facts


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_POLL_SECONDS * 4)
    os._exit(1)
