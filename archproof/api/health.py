"""/healthz, /readyz, /metrics, and a log line for each request."""

import json
import logging
import time
from collections import Counter as Tally
from collections.abc import Callable, Iterator

from fastapi import APIRouter, Request, Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from archproof.api.guard import PROBES
from archproof.api.responses import JSON
from archproof.engine.context import RequestContext
from archproof.engine.services import Services
from archproof.exemptions.instants import parse_instant
from archproof.model.errors import ArchproofError
from archproof.operations.registry import operations
from archproof.store.records import OPEN, Job

router = APIRouter()
_AREAS = ("mcp", "review", "webhooks", "metrics")
_log = logging.getLogger(__name__)


@router.get("/healthz")
async def _alive() -> Response:
    return Response('{"status": "ok"}', media_type=JSON)


@router.get("/readyz")
def _ready(request: Request) -> Response:
    """Is ready even without the queue: verdicts are still served, and jobs wait in the store."""
    checks = _checks(request.app.state.context.services)
    status = "ok" if all(checks.values()) else "degraded" if checks["store"] else "unavailable"
    body = json.dumps({"status": status, **checks})
    return Response(body, 200 if checks["store"] else 503, media_type=JSON)


@router.get("/metrics")
def _metrics(request: Request) -> Response:
    context: RequestContext = request.state.principal.narrowed(request.app.state.context)
    context.caller.require_every_repository("read metrics")
    return Response(generate_latest(request.app.state.metrics), media_type=CONTENT_TYPE_LATEST)


def _checks(services: Services) -> dict[str, bool]:
    def works(probe: Callable[[], object]) -> bool:
        try:
            probe()
        except ArchproofError as error:
            _log.warning("not ready: %s", error.message)
            return False
        return True

    checks = {"store": works(lambda: services.store().ping())}
    if queue := services.queue:
        checks["queue"] = works(lambda: queue().length())
    return checks


def metrics_of(services: Services) -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_StoreMetrics(services))
    return registry


class _StoreMetrics(Collector):
    """Reads the store at each scrape, so that the workers need no port of their own."""

    def __init__(self, services: Services) -> None:
        self._services = services

    def collect(self) -> Iterator[GaugeMetricFamily]:
        checks = _checks(self._services)
        yield _by_label("up", "Whether it answers.", "service", checks)
        if not checks["store"]:
            return
        store, now = self._services.store(), self._services.now()
        entries, jobs = store.registrations(), store.find(Job, tag=OPEN)
        stale = sum(entry.error is not None for entry in entries)
        states = {"fresh": len(entries) - stale, "stale": stale}
        yield _by_label("repositories", "Registered repositories.", "state", states)
        states = {"queued": 0, "running": 0, **Tally(job.state for job in jobs)}
        yield _by_label("open_jobs", "Jobs that have not ended.", "state", states)
        ages = ((now - parse_instant(job.created_at)).total_seconds() for job in jobs)
        yield GaugeMetricFamily(
            "archproof_oldest_job_seconds", "The age of the oldest open job.", max(ages, default=0)
        )
        facts = sum(entry.facts or 0 for entry in entries)
        yield GaugeMetricFamily("archproof_facts", "Facts in the current snapshots.", facts)


def _by_label(
    name: str, meaning: str, label: str, values: dict[str, int] | dict[str, bool]
) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"archproof_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family


class Observer:
    """Times and logs requests. It wraps the guard, so that refusals are counted too."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._seconds = Histogram(
            "archproof_request_seconds", "HTTP requests.", ["route", "status"], registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in PROBES:
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def observed(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, observed)
        finally:
            route, seconds = _route(scope["path"]), time.perf_counter() - started
            self._seconds.labels(route, status).observe(seconds)
            principal = scope.get("state", {}).get("principal")
            about = {"route": route, "status": status, "seconds": round(seconds, 4)}
            _log.info("request", extra={**about, "actor": principal and principal.name})


def _route(path: str) -> str:
    """Returns one of a few fixed names, since Prometheus keeps every value of a label."""
    area, _, rest = path.lstrip("/").partition("/")
    if area == "v1" and rest in operations():
        return rest
    return area if area in _AREAS else "other"
