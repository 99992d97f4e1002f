"""The part that links play in a check: as flows, and as what other repositories rely on."""

from typing import NamedTuple

from archproof.engine.context import RequestContext
from archproof.engine.links.doubts import with_doubts
from archproof.engine.links.graphs import LinkedGraph, Reading, has_siblings
from archproof.engine.revisions import Revision
from archproof.model.graph import Graph
from archproof.policy.search import ExtraRule
from archproof.policy.verdict import Judgement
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
        entries[_FEW_REPOSITORIES:]
        or any(other.error or not other.snapshot for other in others.values())
        or store.find(BrokenLink, limit=1)
        or store.find(SchemaChangedLink, limit=1)
        or any(counts.repo_id in others for counts in store.links.unresolved_counts())
        or any(s.repo_id in others for s, _ in store.links.endpoints(USING, [EVERY_KEY]))
    )


class Linking:
    def __init__(
        self, context: RequestContext, revision: Revision, spec: Spec, reading: Reading
    ) -> None:
        self._context, self._revision, self._spec, self._reading = context, revision, spec, reading
        self._is_alone = not has_siblings(context, revision)
        self._sides: list[tuple[Revision, LinkedGraph]] = []

    def graph(self, revision: Revision) -> Graph:
        """Of the checked tree first, and then of a diff's base."""
        graph = LinkedGraph(self._context, revision, self._spec, self._is_alone, self._reading)
        self._sides.append((revision, graph))
        return graph

    def rules(self, base: Revision | None) -> list[ExtraRule]:
        """Those that protect the links between this repository and others."""
        if self._is_alone or not _may_be_relied_on(self._context, self._revision):
            return []
        from archproof.engine.links.protection import protecting_rules

        sides = [(revision, graph, graph.organisation) for revision, graph in self._sides]
        return protecting_rules(self._context, self._spec, sides, base)

    def amended(self, judgement: Judgement) -> Judgement:
        """With what is to be said about links that could not be followed."""
        return with_doubts(judgement, self._revision)

    def pins(self) -> list[Pin]:
        """The other repositories' snapshots that were used."""
        organisations = [] if self._is_alone else [graph.organisation for _, graph in self._sides]
        for organisation in organisations:
            organisation.confirm()
        used = {name: snapshot for side in organisations for name, snapshot in side.pins.items()}
        return [Pin(name, snapshot.commit, snapshot.key) for name, snapshot in sorted(used.items())]


def graph_as_checked(context: RequestContext, revision: Revision, spec: Spec) -> Graph:
    return Linking(context, revision, spec, "nearby").graph(revision)
