"""What a verdict rests on in other repositories, and which of that an update of the map changes.

Both are sets of look-ups, so a store finds the verdicts that are outdated by an index.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Set
from functools import partial
from typing import Any

from archproof.links.index import ProviderIndex, index_key, repository_key
from archproof.links.keys import KeyRange
from archproof.links.stored_map import look_ups
from archproof.links.stored_map.surfaces import touched, without_lines
from archproof.links.stored_map.values import MapChange, Share, StoredMap
from archproof.links.system_map.values import Edge
from archproof.links.values import CALLING
from archproof.model.facts import FactKind
from archproof.model.graph import Graph
from archproof.model.snapshots import Snapshot

# A look-up of one word is broad: a commit of any repository may change its answer.
ANYTHING = "anything"
MEMBERS = "members"  # which repositories there are
_UNSEEN = "unseen"  # how many calls and files of each could hide a link
_MOST_LOOK_UPS = 500  # Beyond this many of one kind, any of that kind counts.
_FINDS_USERS = (index_key("imports", ""), index_key("probes", ""))
_FINDS_REPOSITORY = look_ups.of_key(repository_key(""))


def of_facts(repo_id: str) -> str:
    """All that its code says, apart from line numbers."""
    return f"facts {repo_id}"


def of_snapshot(repo_id: str) -> str:
    return f"snapshot {repo_id}"


def of_share(repo_id: str) -> str:
    """Its nodes, edges and links on the map, apart from line numbers."""
    return f"share {repo_id}"


def of_users(repo_id: str) -> str:
    """The links that end in it."""
    return f"users {repo_id}"


def _of_node(node_id: str) -> str:
    return f"node {node_id}"


def _of_listing(listing: str) -> str:
    return f"listing {listing}"


def _kind_of(look_up: str) -> str:
    return look_up.partition(" ")[0]


def is_broad(look_up: str) -> bool:
    return look_up == _kind_of(look_up)


def changed_by(change: MapChange) -> set[str]:
    """The look-ups whose answers one repository's new share may have changed."""
    repo_id, old, new = change.repo_id, change.old, change.new
    changed = touched(repo_id, old.surface, new.surface, is_old_all=True)
    if any(look_up.startswith(_FINDS_REPOSITORY) for look_up in changed):
        changed.add(MEMBERS)
    if old.outlook.unseen != new.outlook.unseen:
        changed.add(_UNSEEN)
    if old.outlook.snapshot != new.outlook.snapshot:
        changed.add(of_snapshot(repo_id))
    if old.outlook.facts != new.outlook.facts:
        changed.add(of_facts(repo_id))
    before, after = ({repr(without_lines(e, [])): e for e in share.edges} for share in (old, new))
    edges = [(before | after)[text] for text in before.keys() ^ after.keys()]
    if edges or _apart_from_edges(old) != _apart_from_edges(new):
        changed.add(of_share(repo_id))
    changed.update(map(_of_node, _ends(edges)))
    changed.update(of_users(link.callee.repo_id) for edge in edges for link in edge.links)
    listings = look_ups.listings(old) ^ look_ups.listings(new)
    changed.update(_of_listing(text) for name in listings for text in (name, _kind_of(name)))
    return changed


def with_kinds(changed: Set[str]) -> set[str]:
    """Adds the look-ups that stand for many."""
    return {*changed, *map(_kind_of, changed), ANYTHING} if changed else set()


def _apart_from_edges(share: Share) -> object:
    part = share.map and share.map._replace(commit=None, edges=(), files=0)
    return without_lines(part, [])


def _ends(edges: Iterable[Edge]) -> Iterator[str]:
    return (node.id for edge in edges for node in (edge.source, edge.target))


class Dependencies:
    """Watches a check of one repository, through its `index` and its `map`."""

    def __init__(self, repo_id: str, index: ProviderIndex, stored: StoredMap) -> None:
        self.snapshots: dict[str, str] = {}  # the key of each that a look-up found, by repository
        self.repo_ids: set[str] = set()  # all that an answer named
        self.index: Any = _Watched(index, self._saw_in_index)
        self.map: Any = _Watched(stored, self._saw_in_map)
        self._repo_id = repo_id
        self._asked: set[str] = set()
        self._outlined: set[str] = set()  # those whose paths were read
        self._entered: set[str] = set()  # those whose facts were read
        self._sought_users = False
        self._unsettled: list[str] = []

    def look_ups(self, declares_others: bool) -> set[str]:
        asked = self._asked.union(map(look_ups.of_repository, self.snapshots))
        # A spec's globs for another repository are matched with its paths.
        entered = self._entered | self._outlined if declares_others else self._entered
        asked.update(map(of_facts, entered), map(of_share, {self._repo_id, *entered}))
        if self._sought_users:
            asked.update(map(of_users, {self._repo_id, *entered}))
        kinds = Counter(map(_kind_of, asked))
        return {
            _kind_of(text) if kinds[_kind_of(text)] > _MOST_LOOK_UPS else text for text in asked
        }

    def _saw_in_index(self, method: str, arguments: Sequence[Any], answer: Any) -> Any:
        if method == "graph":
            return answer and _WatchedGraph(
                answer, partial(self._saw_in_graph, arguments[0].repo_id)
            )
        if method == "with_keys":
            self._saw_keys(arguments[0])
            self._found(snapshot for _, snapshot in answer)
        elif method == "endpoints":
            self._saw_ranges(*arguments)
            self._found(snapshot for snapshot, _ in answer)
            self._entered.update(s.repo_id for s, placed in answer if placed.kind in CALLING)
        elif method == "endpoints_in":
            # A repository's surface has what it serves, and not what it calls.
            if not CALLING.isdisjoint(arguments[1]):
                self._sought_users = True
                self._entered.update(snapshot.repo_id for snapshot in arguments[0])
        elif method == "memberships":
            if arguments and arguments[0] is not None:
                self._asked.update(map(look_ups.of_repository, arguments[0]))
            else:
                self._asked.add(MEMBERS)
        elif method == "recorded":
            self.repo_ids.update(name for row in answer for name in (row.repo_id, row.provider))
        elif method == "unsettled":
            self._unsettled = [row.repo_id for row in answer]
            self.repo_ids.update(row.repo_id for row in answer if not row.has_snapshot)
        elif method == "unresolved_counts":  # The check says what could hide a consumer.
            self.repo_ids.update((row.repo_id for row in answer), self._unsettled)
            self._asked.add(_UNSEEN)
        elif method != "profiles":  # Those of repositories that were found.
            self._asked.add(ANYTHING)
        return answer

    def _saw_keys(self, keys: Collection[str]) -> None:
        self._sought_users |= any(key.startswith(_FINDS_USERS) for key in keys)
        self._asked.update(look_ups.of_key(key) for key in keys if not key.startswith(_FINDS_USERS))

    def _saw_ranges(self, kinds: Collection[FactKind], ranges: Sequence[KeyRange]) -> None:
        self._sought_users |= not CALLING.isdisjoint(kinds)
        answering = set(kinds) - CALLING
        self._asked.update(look_ups.of_range(kind, span) for kind in answering for span in ranges)

    def _found(self, snapshots: Iterable[Snapshot]) -> None:
        self.snapshots |= {snapshot.repo_id: snapshot.key for snapshot in set(snapshots)}
        self.repo_ids.update(self.snapshots)

    def _saw_in_graph(self, repo_id: str, attribute: str) -> None:
        (self._outlined if attribute == "outline" else self._entered).add(repo_id)

    def _saw_in_map(self, method: str, arguments: Sequence[Any], answer: Any) -> Any:
        if method in ("shares", "outlooks", "maps") and arguments[0] is not None:
            self._asked.update(map(of_share, arguments[0]))
            self.repo_ids.update(arguments[0])
        elif method == "listed":
            listings = (low if low == high else _kind_of(low) for low, high in arguments[0])
            self._asked.update(map(_of_listing, listings))
            self.repo_ids.update(answer)
        elif method in ("edges_at", "paths_at", "uses_of"):
            self._asked.update(map(of_users if method == "uses_of" else _of_node, arguments[0]))
            self._asked.update(map(_of_node, _ends(answer)) if method == "paths_at" else ())
            self.repo_ids.update(line.repo_id for edge in answer for line in edge.evidence)
            nodes = (node for edge in answer for node in (edge.source, edge.target))
            self.repo_ids.update(node.repo_id for node in nodes if node.repo_id)
        elif method not in ("state", "outlooks_since", "mark_all", "publish"):
            self._asked.add(ANYTHING)
        return answer


class _Watched:
    """Shows each call of a method to `see`, which returns the answer to pass on."""

    def __init__(self, watched: object, see: Callable[[str, Sequence[Any], Any], Any]) -> None:
        self._watched, self._see = watched, see

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            answer = getattr(self._watched, method)(*arguments, **options)
            return self._see(method, [*arguments, *options.values()], answer)

        return call


class _WatchedGraph:
    def __init__(self, graph: Graph, see: Callable[[str], None]) -> None:
        self._graph, self._see = graph, see

    def __getattr__(self, attribute: str) -> Any:
        self._see(attribute)
        return getattr(self._graph, attribute)
