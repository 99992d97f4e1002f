"""The Celery worker."""

import logging
import os
import socket
from pathlib import Path

from celery import signals

from archproof.engine.context import RequestContext
from archproof.engine.running import run_quietly
from archproof.model.errors import ArchproofError
from archproof.workers.queue import TASK, CeleryQueue

_log = logging.getLogger(__name__)


def work(
    context: RequestContext, queue: CeleryQueue, concurrency: int, alive_file: Path | None
) -> int:
    @queue.app.task(name=TASK, shared=False)
    def run(job_id: str) -> None:
        try:
            run_quietly(context, job_id)
        except ArchproofError as error:
            _log.warning("the job must run again: %s", error.message, extra={"job_id": job_id})

    def touch_alive_file(**_: object) -> None:
        if alive_file:
            alive_file.touch()

    # With any receiver here, Celery leaves logging as it is.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.heartbeat_sent.connect(touch_alive_file, weak=False)
    signals.worker_ready.connect(lambda **_: _log.info("the worker is ready"), weak=False)
    worker = queue.app.Worker(
        hostname=f"{os.getpid()}@{socket.gethostname()}",
        pool="prefork",
        concurrency=concurrency,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
    )
    worker.start()
    return int(worker.exitcode or 0)
