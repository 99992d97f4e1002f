"""Gets a revision's graph: from the store, from a worker, or by reading the files here."""

from typing import TYPE_CHECKING

from archproof.engine.context import RequestContext
from archproof.engine.extra_rules import central_drivers
from archproof.engine.revisions import Revision
from archproof.engine.specs import spec_for_facts
from archproof.formats.decoding import decode
from archproof.languages.driver_tables import OWN_TABLE
from archproof.model.errors import ArchproofError
from archproof.model.exemptions import BASELINE, WAIVERS
from archproof.model.graph import Graph
from archproof.source.overlay import Overlay
from archproof.source.parallel import Progress
from archproof.source.version import snapshot_version
from archproof.spec.declarations import Spec

if TYPE_CHECKING:
    from archproof.model.snapshots import Snapshot


def graph_for(context: RequestContext, revision: Revision, spec: Spec) -> Graph:
    """Uses the stored graph of a commit, and may wait for a worker to index it."""
    repository = revision.repository
    if not revision.commit or repository.offline or revision.overlaid - {BASELINE, WAIVERS}:
        return live_graph(revision, spec, context.services.progress)
    snapshot = snapshot_of(revision, spec)
    stored = context.services.store().graph(snapshot)
    if stored is None and repository.has_workers and _is_own_spec(revision, spec):
        from archproof.engine.jobs import index_for_check

        index_for_check(context, repository.repo_id, revision.commit)
        if (stored := context.services.store().graph(snapshot)) is None:
            message = "the worker stored another snapshot than this request needs. Retry;"
            message += " if it stays so, the workers run another version of archproof"
            raise ArchproofError("conflict", message)
    if stored and repository.hides_its_spec:
        from archproof.engine.visibility import VisibleGraph

        return VisibleGraph(stored, spec)
    return stored or live_graph(revision, spec, context.services.progress)


def live_graph(revision: Revision, spec: Spec, progress: Progress | None) -> Graph:
    """Returns a graph that parses the revision's files when their facts are asked for."""
    repository, source = revision.repository, revision.source
    if (drivers := central_drivers(revision)) is not None:
        source = Overlay(source, {OWN_TABLE: drivers})
    return repository.workspace.graph(
        revision.lane, source, spec, repository.repo_id, repository.names, progress
    )


def snapshot_of(revision: Revision, spec: Spec) -> "Snapshot":
    """Returns the key under which the store keeps this commit's graph."""
    from archproof.model.snapshots import Snapshot, digest_of

    policy = f"{spec.digest}:{revision.repository.origin or ''}"
    if (drivers := central_drivers(revision)) is not None:
        policy += f":{digest_of(decode(drivers).splitlines())}"
    return Snapshot(revision.repo_id, revision.commit or "", snapshot_version(), policy)


def _is_own_spec(revision: Revision, spec: Spec) -> bool:
    """Is false for the base of a diff that is judged by a later spec."""
    try:
        return spec_for_facts(revision).digest == spec.digest
    except ArchproofError:
        return False
