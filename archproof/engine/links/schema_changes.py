"""Endpoints whose shape an indexed commit changed under those that use them.

Which fields a consumer reads is not known, so the sign that it has caught up is a change to the
file that makes the call. Until then, its provider is held against the commit with the old shape.
"""

from collections.abc import Iterator
from functools import partial

from archproof.engine.context import RequestContext
from archproof.engine.links.breakage import Breakage
from archproof.engine.links.members import Member
from archproof.engine.links.organisation import Organisation
from archproof.engine.revisions import Revision
from archproof.extract.project import content_id_of
from archproof.spec.declarations import Spec
from archproof.store.records import Registration, ReshapedLink


def record_reshapes(
    context: RequestContext, revision: Revision, spec: Spec, current: Registration
) -> None:
    """Runs before `revision` takes the place of its repository's `current` commit."""
    store = context.services.store()
    for reshaped_link in _caught_up(context, revision, current):
        store.change(ReshapedLink, reshaped_link.key, lambda _: None)
    if not store.find(Registration, limit=2)[1:]:
        return
    records = {each.key: each for each in _reshaped(context, revision, spec)}
    for key in {each.key for each in store.find(ReshapedLink, tag=current.repo_id)}.union(records):
        store.change(ReshapedLink, key, partial(lambda new, _: new, records.get(key)))


def _caught_up(
    context: RequestContext, revision: Revision, current: Registration
) -> Iterator[ReshapedLink]:
    records = context.services.store().find(ReshapedLink, current.repo_id)
    if records and revision.checkout.require_git().find_commit(current.commit or ""):
        old = Revision.of_commit(revision.repository, current.commit)
        for record in records:
            if content_id_of(old.source, record.file) != content_id_of(
                revision.source, record.file
            ):
                yield record


def _reshaped(context: RequestContext, revision: Revision, spec: Spec) -> Iterator[ReshapedLink]:
    context, repo_id = context.unlimited(), revision.repo_id
    organisation = Organisation(context, Member.of_tree(context, repo_id, revision, spec))
    for reshaped in Breakage(organisation, revision, spec, None).reshaped:
        for link, commit in reshaped.links.items():
            user, address = link.consumer, reshaped.change.address
            # A folder without commits is never published, so nothing would end its record.
            if commit and organisation.member(user.repo_id).commit:
                yield ReshapedLink(user.repo_id, user.placed.file, repo_id, *address, commit)
