"""Celery on Redis. A message is only a job's id: the store has the job, so Redis may be lost."""

import logging
import os
import ssl

from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError

from archproof import settings
from archproof.model.errors import ArchproofError

QUEUE = "archproof"
TASK = "archproof.run_job"
_REDELIVERY_SECONDS = 6 * 3600  # a second delivery of a job that still runs does nothing
_CONNECT_SECONDS = 2
_FAILURES = (KombuError, RedisError, OSError)
# Without these, Celery accepts any certificate. Options in the URL replace them, and the Redis
# client then verifies by default.
_VERIFIED = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
_log = logging.getLogger(__name__)


class CeleryQueue:
    def __init__(self, url: str) -> None:
        settings.require_safe_redis_url(url)
        # Such variables are meant for another program, and Celery would prefer them to our
        # settings.
        for name in [key for key in os.environ if key.startswith("CELERY_")]:
            os.environ.pop(name, None)
        # The one built-in fixup would load the project that DJANGO_SETTINGS_MODULE names.
        self.app = Celery("archproof", broker=url, set_as_current=False, fixups=[])
        self.app.conf.update(
            broker_use_ssl=_VERIFIED if url.startswith("rediss://") else False,
            task_default_queue=QUEUE,
            task_ignore_result=True,
            task_acks_late=True,
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            worker_cancel_long_running_tasks_on_connection_loss=False,
            broker_transport_options={
                "visibility_timeout": _REDELIVERY_SECONDS,
                "socket_connect_timeout": _CONNECT_SECONDS,
                "socket_timeout": 5 * _CONNECT_SECONDS,
            },
        )

    def send(self, job_id: str) -> None:
        """If Redis is down, the job stays queued in the store until the scheduler sends it."""
        try:
            with self.app.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
                self.app.send_task(TASK, [job_id], connection=connection, retry=False)
        except _FAILURES as error:
            _log.warning("Redis did not take the job: %s", error, extra={"job_id": job_id})

    def length(self) -> int:
        try:
            with self.app.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
                return int(connection.default_channel.client.llen(QUEUE))  # type: ignore[attr-defined]
        except _FAILURES as error:
            raise ArchproofError("unavailable", f"Redis cannot be reached: {error}") from error
