"""Decides how much of linking a check needs. A plain check needs none, and imports no more."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from archproof.engine.host import Host
from archproof.engine.trees import Tree
from archproof.model import settings
from archproof.model.graph import Graph
from archproof.model.violations import RuleNote
from archproof.policy.search import ExtraRule
from archproof.policy.verdict import Judgement
from archproof.spec.declarations import Spec

if TYPE_CHECKING:
    from archproof.engine.links.organisation import Organisation

ON_ONE_FLOW = ("DenyFlow", "Layers", "Independent", "Only")
ON_FLOWS = (
    *ON_ONE_FLOW,
    *("DenyReach", "RequireFlowVia", "DenyCycle", "DenyDataFlow", "RequireDataFlowVia"),
    *("DenyClassification", "DenyJurisdiction", "RequireAuth", "DenyFlowWhenData"),
)
_FEW_REPOSITORIES = 20
_NOT_FOLLOWED = (
    "the components run as separate services, and calls between them were not followed."
    " Declare a contract, or check strictly"
)


class Pin(NamedTuple):
    repo_id: str
    commit: str
    snapshot: str


def has_siblings(host: Host, tree: Tree) -> bool:
    """Whether any other repository is registered."""
    repository = tree.repository
    if repository.offline or not (host.on_platform or settings.data_dir().is_dir()):
        return False
    from archproof.graph.records import Registration

    own = (repository.repo_id, str(repository.checkout.root))
    entries = host.store().find(Registration, limit=2)
    return bool(entries[1:]) or any(e.repo_id != own[0] and e.root != own[1] for e in entries)


def _may_be_relied_on(host: Host, tree: Tree) -> bool:
    """False if no other repository uses any endpoint, or has anything that could hide a use.

    It spares the everyday check a comparison with HEAD, and is asked only where that is cheap.
    """
    if tree.commit or host.repo_ids is not None:
        return True
    from archproof.graph.records import BrokenLink, Registration, ReshapedLink
    from archproof.links.keys import EVERY_KEY
    from archproof.links.values import USING

    store, root = host.store(), str(tree.repository.checkout.root)
    entries = store.find(Registration, limit=_FEW_REPOSITORIES + 1)
    others = {each.repo_id: each for each in entries if each.root != root}
    return bool(
        entries[_FEW_REPOSITORIES:]
        or any(each.error or not each.snapshot for each in others.values())
        or store.find(BrokenLink, limit=1)
        or store.find(ReshapedLink, limit=1)
        or any(each.repo_id in others for each in store.links.blindness())
        or any(s.repo_id in others for s, _ in store.links.endpoints(USING, [EVERY_KEY]))
    )


class Linking:
    """The part that links play in one check."""

    def __init__(self, host: Host, tree: Tree, spec: Spec, always: bool) -> None:
        self._host, self._tree, self._spec = host, tree, spec
        # It depends on the spec alone, so that indexing a stranger changes no verdict on flows.
        nodes = {each.runs_on for each in spec.components.values()} - {None}
        self._gives_flows = always or bool(spec.contracts or spec.repos) or len(nodes) > 1
        self._sides: list[tuple[Tree, Graph, Organisation]] = []

    @cached_property
    def _has_siblings(self) -> bool:
        return has_siblings(self._host, self._tree)

    @cached_property
    def _protects(self) -> bool:
        return self._has_siblings and _may_be_relied_on(self._host, self._tree)

    def graph(self, tree: Tree) -> Graph:
        """Of the checked tree first, and then of a diff's base."""
        graph = tree.graph(self._host, self._spec)
        if not self._gives_flows and not self._protects:
            return graph
        from archproof.engine.links.graphs import LinkedGraph
        from archproof.engine.links.organisation import around

        organisation = around(self._host, tree, self._spec, graph, not self._has_siblings)
        if self._gives_flows:
            graph = LinkedGraph(organisation, self._spec, tree.repository.names)
        self._sides.append((tree, graph, organisation))
        return graph

    def rules(self, base: Tree | None) -> list[ExtraRule]:
        """Those that protect the links between this repository and others."""
        if not self._protects:
            return []
        from archproof.engine.links.protection import protecting_rules

        return protecting_rules(self._spec, self._sides, base)

    def amended(self, judgement: Judgement, strict: bool) -> Judgement:
        """With what is to be said about links that could not be followed."""
        if self._gives_flows:
            from archproof.engine.links.doubts import with_doubts

            return with_doubts(judgement, self._tree, strict)
        if not reads_flows(judgement):
            return judgement
        coverage = judgement.verdict.coverage._replace(calls_left_out=True)
        if self._has_services(judgement):
            unchecked = (*coverage.unchecked, RuleNote("links", _NOT_FOLLOWED))
            coverage = coverage._replace(unchecked=unchecked)
        return judgement._replace(verdict=judgement.verdict._replace(coverage=coverage))

    def pins(self) -> list[Pin]:
        """The other repositories' snapshots that were used."""
        for _, _, organisation in self._sides:
            organisation.confirm()
        found = {name: each for *_, side in self._sides for name, each in side.pins.items()}
        return [Pin(name, each.commit, each.key) for name, each in sorted(found.items())]

    def _has_services(self, judgement: Judgement) -> bool:
        """By a sign that costs nothing: components below separate Dockerfiles."""
        entities, files = judgement.evidence.entities, self._tree.source.listing.files
        images = set()
        for paths in entities.outline.files.values():
            folder = paths[0] if paths else ""
            while folder and f"{folder}/Dockerfile" not in files:
                folder = folder.rpartition("/")[0]
            images.add(folder)
        return len(images - {""}) > 1


def reads_flows(judgement: Judgement) -> bool:
    return any(rule.kind in (*ON_FLOWS, "Custom") for rule in judgement.rules)


def graph_as_checked(host: Host, tree: Tree, spec: Spec) -> Graph:
    """With links as flows exactly if a check that is not strict would follow them."""
    return Linking(host, tree, spec, always=False).graph(tree)
