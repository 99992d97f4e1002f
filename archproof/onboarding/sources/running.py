"""Onboards a source: lists it, remembers what it has, and runs a job for each repository."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from archproof.engine.context import RequestContext
from archproof.engine.jobs import submit, wait_for
from archproof.engine.running import run_quietly, start
from archproof.engine.schedules import next_run
from archproof.exemptions.instants import parse_instant
from archproof.model.errors import ArchproofError
from archproof.onboarding.sources.listing import candidates_of
from archproof.onboarding.sources.planning import Status, Step, plan
from archproof.source.parallel import cores
from archproof.store.records import OPEN, Job, JobRequest, Source, SourceMember

_log = logging.getLogger(__name__)


def remember(context: RequestContext, source: Source, steps: Sequence[Step]) -> None:
    """Runs before any job, so that a run that is cut short still knows each repository's id."""
    store = context.services.store()
    forgotten = {m.key: m for m in store.find(SourceMember) if m.source_id == source.key}
    for step in steps:
        if not (step.identity and step.repo_id):
            continue
        old = forgotten.pop(step.identity, None)
        member, event = SourceMember(step.identity, source.key, step.repo_id, step.name), None
        if step.status == "gone" and old:
            member = member._replace(gone_at=old.gone_at or context.services.instant())
            event = context.event(step.repo_id, "repository.gone", step.repo_id, source.location)
        if member != old:
            store.change(SourceMember, member.key, _to(member), event)
    listed_ids = {step.repo_id for step in steps}
    # One that was only removed from the registry keeps its id, and so its waivers, if it returns.
    for member in forgotten.values():
        if member.repo_id in listed_ids:
            store.change(SourceMember, member.key, _to(None))


def _to(member: SourceMember | None) -> Callable[[SourceMember | None], SourceMember | None]:
    return lambda _: member


def carry_out(context: RequestContext, steps: Sequence[Step], wait_seconds: float) -> list[Step]:
    """With workers, a job that has not ended after `wait_seconds` goes on without us."""
    requests = [step.request for step in steps if step.request]
    if context.services.queue is None:
        jobs = _run_here(context, requests)
    else:
        jobs = _run_on_workers(context, requests, time.monotonic() + wait_seconds)
    by_repository = {job.repo_id: job for job in jobs}
    return [_after(s, by_repository[s.request.repo_id]) if s.request else s for s in steps]


def _run_here(context: RequestContext, requests: Sequence[JobRequest]) -> list[Job]:
    """A job's work is done by a child process, so one thread for each core keeps them all busy."""
    progress, quiet, jobs = context.services.progress, context.with_services(progress=None), []
    pool = ThreadPoolExecutor(cores())
    try:
        for future in as_completed(
            [pool.submit(_resume_and_start, quiet, request) for request in requests]
        ):
            jobs.append(future.result())
            if progress:
                progress(len(jobs), len(requests))
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl-C starts no more jobs.
    return jobs


def _resume_and_start(context: RequestContext, request: JobRequest) -> Job:
    """Without workers, nobody else would end a job whose process was killed."""
    for job in context.services.store().find(Job, request.repo_id, OPEN):
        run_quietly(context, job.job_id)
    return start(context, request)


def _run_on_workers(
    context: RequestContext, requests: Sequence[JobRequest], deadline: float
) -> list[Job]:
    jobs = [submit(context, request) for request in requests]
    return [wait_for(context.services, job, deadline - time.monotonic()) for job in jobs]


def _after(step: Step, job: Job) -> Step:
    done: Status = "unchanged" if job.commit and job.commit == step.previous_commit else "indexed"
    status: Status = "queued" if job.tag == OPEN else "failed" if job.error else done
    return step._replace(status=status, reason=job.error or step.reason, job_id=job.job_id)


def onboard_due_sources(context: RequestContext) -> None:
    for source in context.services.store().find(Source):
        if _claim(context, source):
            _onboard_on_schedule(context, source)


def _claim(context: RequestContext, source: Source) -> bool:
    """Moves a source that is due to its next time. Of two schedulers, only one succeeds."""
    now, claimed = context.services.now(), False
    if not (source.cron and source.next_run_at) or parse_instant(source.next_run_at) > now:
        return False
    advanced = source._replace(next_run_at=next_run(source.cron, now))

    def advance(stored: Source | None) -> Source | None:
        nonlocal claimed
        claimed = stored == source
        return advanced if claimed else stored

    context.services.store().change(Source, source.key, advance)
    return claimed


def _onboard_on_schedule(context: RequestContext, source: Source) -> None:
    try:
        steps = plan(context, source, candidates_of(context.caller, source, None))
        remember(context, source, steps)
        steps = carry_out(context, steps, 0)
    except ArchproofError as error:
        _log.warning("a source failed: %s", error.message, extra={"source": source.location})
        problem: str | None = error.message
    else:
        counts = Counter[str](step.status for step in steps)
        _log.info("a source was onboarded", extra={"source": source.location, **counts})
        problem = first_failure(steps)
    record_outcome(context, source, problem)


def first_failure(steps: Sequence[Step]) -> str | None:
    return next((f"{s.name}: {s.reason}" for s in steps if s.status == "failed"), None)


def record_outcome(context: RequestContext, source: Source, problem: str | None) -> None:
    instant = context.services.instant()
    context.services.store().change(
        Source, source.key, lambda old: old and old._replace(last_run_at=instant, error=problem)
    )
