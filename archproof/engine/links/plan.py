"""What a check owes to other repositories: the rules that protect them, and their snapshots."""

from collections.abc import Sequence
from typing import NamedTuple

from archproof.engine.context import RequestContext
from archproof.engine.links.linker import Linker
from archproof.engine.revisions import Revision
from archproof.policy.search import ExtraRule
from archproof.spec.declarations import Spec

_FEW_REPOSITORIES = 20


class Pin(NamedTuple):
    repo_id: str
    commit: str
    snapshot: str


def _may_be_relied_on(context: RequestContext, revision: Revision) -> bool:
    """False if no other repository uses any endpoint, or has anything that could hide a use.

    It spares the everyday check a comparison with HEAD, and is asked only where that is cheap.
    """
    if revision.commit or context.caller.repo_ids is not None:
        return True
    from archproof.links.keys import EVERY_KEY
    from archproof.links.records import BrokenLink, SchemaChangedLink
    from archproof.links.values import USING
    from archproof.store.records import Registration

    store, root = context.services.store(), str(revision.checkout.root)
    entries = store.find(Registration, limit=_FEW_REPOSITORIES + 1)
    others = {entry.repo_id: entry for entry in entries if entry.root != root}
    return bool(
        len(entries) > _FEW_REPOSITORIES
        or any(other.error or not other.snapshot for other in others.values())
        or store.find(BrokenLink, limit=1)
        or store.find(SchemaChangedLink, limit=1)
        or any(counts.repo_id in others for counts in store.links.unresolved_counts())
        or any(s.repo_id in others for s, _ in store.links.endpoints(USING, [EVERY_KEY]))
    )


def link_rules(
    context: RequestContext, spec: Spec, linkers: Sequence[Linker], base: Revision | None
) -> list[ExtraRule]:
    """Returns the rules that protect the links between this repository and others.

    The first of `linkers` is the checked revision's. A second one is that of a diff's base.
    """
    if linkers[0].is_alone or not _may_be_relied_on(context, linkers[0].revision):
        return []
    from archproof.engine.links.protection import protecting_rules

    sides = [(linker.revision, linker, linker.organisation) for linker in linkers]
    return protecting_rules(context, spec, sides, base)


def confirmed_pins(linkers: Sequence[Linker]) -> list[Pin]:
    """Lists the other repositories' snapshots that were used. Raises if one was replaced."""
    organisations = [linker.organisation for linker in linkers if linker.may_have_used_others]
    for organisation in organisations:
        organisation.confirm()
    used = {name: snapshot for side in organisations for name, snapshot in side.pins.items()}
    return [Pin(name, snapshot.commit, snapshot.key) for name, snapshot in sorted(used.items())]
