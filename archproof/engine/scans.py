"""A drift scan: the current snapshot's violations against those of the scan before."""

from datetime import timedelta

from archproof import settings
from archproof.engine.checking import CheckOptions, check
from archproof.engine.context import RequestContext
from archproof.engine.drift import Side, compare
from archproof.engine.notifications import notify
from archproof.engine.repositories import locate
from archproof.engine.retrying import retried_if_outdated
from archproof.engine.revisions import revision_at
from archproof.engine.stored_exemptions import covers_in, covers_text
from archproof.model.errors import ArchproofError
from archproof.model.snapshots import digest_of
from archproof.source.clones import locked
from archproof.store.records import Job, Scan, Schedule, new_id

EXPIRING_WITHIN = timedelta(days=14)
_SCANS_PER_STEP = 5


def scan(context: RequestContext, job: Job) -> Scan:
    """One job records one scan, however often it runs."""
    with locked(settings.data_dir() / "locks" / f"scan-{digest_of(job.repo_id)}"):
        return _notified(context, _scan_of(context, job) or _record(context, job))


def record_failed_scan(context: RequestContext, job: Job, cause: ArchproofError) -> Scan:
    failed = _new_scan(context, job)._replace(error=cause.message)
    return _notified(context, _scan_of(context, job) or context.services.store().add(failed))


def _scan_of(context: RequestContext, job: Job) -> Scan | None:
    return next(iter(context.services.store().find(Scan, tag=job.job_id)), None)


def _new_scan(context: RequestContext, job: Job) -> Scan:
    return Scan(
        new_id("scan"), job.repo_id, job.job_id, context.services.instant(), job.schedule_id
    )


def _record(context: RequestContext, job: Job) -> Scan:
    repository = locate(context, job.repo_id)
    revision = revision_at(repository, repository.entry.commit if repository.entry else None)
    judged = retried_if_outdated(check)(
        context, revision, CheckOptions()
    )  # others are being scanned too
    if judged.verdict.failure:  # it would report every violation of that rule as resolved
        raise judged.verdict.failure
    after, last = Side.judged(revision, judged.judgement), _last_good_scan(context, job.repo_id)
    if last and last.covers:
        before = covers_in(last.covers)
    else:  # the first scan starts from what was accepted
        accepted = {suppressed.violation.id for suppressed in judged.verdict.suppressed}
        pairs = zip(judged.judgement.findings, after.entries, strict=True)
        before = [entry for identifier, entry in pairs if identifier in accepted]
    drift = compare(Side(before), after, revision)
    new, existing, resolved = (tuple(change.violation_id for change in found) for found in drift)
    soon, waivers = context.services.now() + EXPIRING_WITHIN, judged.exemptions.waivers
    found = _new_scan(context, job)._replace(
        commit=revision.commit,
        passed=judged.verdict.passed,
        new=new,
        existing=existing,
        resolved=resolved,
        suppressed=len(judged.verdict.suppressed),
        doubts=len(judged.verdict.coverage.doubts),
        expiring_waivers=tuple(sorted(k for k, w in waivers.items() if w.expires_at <= soon)),
        covers=covers_text(after.entries),
    )
    context.services.store().add(found)
    if last:
        context.services.store().change(
            Scan, last.key, lambda old: old and old._replace(covers=None)
        )
    return found


def _last_good_scan(context: RequestContext, repo_id: str) -> Scan | None:
    before = None
    while scans := context.services.store().find(
        Scan, repo_id, before=before, limit=_SCANS_PER_STEP
    ):
        for each in scans:
            if each.error is None:
                return each
        before = scans[-1].key
    return None


def _notified(context: RequestContext, found: Scan) -> Scan:
    has_news = found.new or found.resolved or found.expiring_waivers or found.error
    schedule = (
        context.services.store().get(Schedule, found.schedule_id) if found.schedule_id else None
    )
    if found.notification or not (has_news and schedule and schedule.notify_url):
        return found
    outcome = notify(schedule.notify_url, found)
    context.services.store().change(
        Scan, found.key, lambda old: old and old._replace(notification=outcome)
    )
    return found._replace(notification=outcome)
