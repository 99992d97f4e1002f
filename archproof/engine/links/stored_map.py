"""Keeps the stored map current, and opens it for a request."""

from collections.abc import Callable, Iterable, Sequence

from archproof.engine.context import RequestContext
from archproof.engine.links.organisation import organisation_over
from archproof.engine.map_drift.history import drift_records
from archproof.engine.summaries.updates import relinking_records
from archproof.graph.ownership import names_for
from archproof.links.organisation import Organisation
from archproof.links.stored_map.look_ups import RecordingIndex, RememberedIndex
from archproof.links.stored_map.relinking import RepositoryLinker, Standing, relinked
from archproof.links.stored_map.values import MapChange, MapState, MapUpdate
from archproof.links.stored_map.view import MapView
from archproof.links.system_map.code import SystemCode
from archproof.model.errors import Outdated
from archproof.source.version import snapshot_version
from archproof.store.base import Store
from archproof.store.records import Record, Registration

Observer = Callable[[RequestContext, Sequence[MapChange]], Iterable[Record]]
# Each is told of an update while the store still holds the old map. The records that it returns
# are written in the update's own transaction. That may fail, so it writes nothing itself.
_OBSERVERS: Sequence[Observer] = (drift_records, relinking_records)
_MARKS_PER_UPDATE = 100


def relink(context: RequestContext) -> MapState:
    """Links what had changed when it was called, whoever changed it. Returns the state then."""
    context, stored = context.unlimited(), context.services.store().map
    state = stored.state()
    if state.version != snapshot_version() and context.services.store().find(Registration, limit=1):
        stored.mark_all(snapshot_version())
        state = stored.state()
    # A mark keeps its generation until it is cleared, so later ones cannot hold this loop up.
    due = {(mark.repo_id, mark.generation) for mark in state.marks}
    while any((mark.repo_id, mark.generation) in due for mark in state.marks):
        # Whatever outdates an attempt leaves a mark or a new generation.
        try:
            _update(context, state)
        except Outdated:
            if stored.state() == state:
                raise
        state = stored.state()
    return state


def _update(context: RequestContext, state: MapState) -> None:
    store = context.services.store()
    remembered = RememberedIndex(store.links)

    def open_linker(repo_id: str) -> RepositoryLinker:
        # Each gets an organisation of its own, whose caches then hide none of its look-ups.
        index = RecordingIndex(remembered)
        code = SystemCode(organisation_over(context, index))
        return RepositoryLinker(repo_id, _standing(store, repo_id), code, index)

    marks = sorted(state.marks, key=lambda mark: mark.generation)[:_MARKS_PER_UPDATE]
    half_seen = {mark.repo_id for mark in state.marks if mark.generation != state.generation}
    changes = relinked(store.map, [mark.repo_id for mark in marks], open_linker, half_seen)
    records = [record for observer in _OBSERVERS for record in observer(context, changes)]
    store.map.publish(MapUpdate(state, marks, changes), records)


def _standing(store: Store, repo_id: str) -> Standing | None:
    if (entry := store.registration(repo_id)) is None:
        return None
    home = (entry.spec_repo and store.registration(entry.spec_repo)) or entry
    return Standing(sorted(entry.names), home.repo_id, home.declares)


def current_map(context: RequestContext, organisation: Organisation) -> MapView:
    """The map of an organisation that was opened over the store.

    Its live repositories, and those that they touch, are linked anew and not stored. So are those
    whose stored links rest on a repository that the caller may not see.
    """
    store, visible = context.services.store(), context.caller.repo_ids
    state, code = relink(context), SystemCode(organisation)
    changed = {*organisation.live, *_joined_by_spec_at_hand(store, organisation)}
    if visible is not None:
        outlooks = store.map.outlooks(visible)
        changed.update(name for name in outlooks if not visible >= set(outlooks[name].read))

    def open_linker(repo_id: str) -> RepositoryLinker:
        return RepositoryLinker(repo_id, _standing(store, repo_id), code)

    changes = relinked(store.map, changed, open_linker, visible=visible)
    replaced = {change.repo_id: change.new for change in changes}
    return MapView(store.map, state, organisation, visible, replaced)


def _joined_by_spec_at_hand(store: Store, organisation: Organisation) -> list[str]:
    """The repositories that it declares and does not judge. For this request, they are a system."""
    tree = organisation.here.tree if organisation.checked else None
    homes = map(organisation.named, map(names_for, tree.spec.repos.values() if tree else ()))
    own = _standing(store, organisation.checked or "")
    entries = filter(None, (store.registration(home.repo_id) for home in homes if home))
    return [e.repo_id for e in entries if not own or (e.spec_repo or e.repo_id) != own.spec_repo]
