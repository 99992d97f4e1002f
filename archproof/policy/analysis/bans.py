"""Every rule on flows or imports, in one form: no path from these to those through these others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from archproof.policy.analysis.packages import includes
from archproof.policy.analysis.steps import (
    FLOWS,
    IMPORTS,
    PLAINEST_FIRST,
    REEXPORTS,
    Kind,
    Kinds,
    WitnessStep,
    ignored_kinds,
)
from archproof.policy.analysis.universe import SpecSide, Universe, WitnessPlace, by_owner
from archproof.policy.rules import flows
from archproof.policy.rules.packages import alternatives
from archproof.policy.rules.paths import path_ban
from archproof.spec import rules
from archproof.spec.rules import Rule

# A rule on imports is about places. One on flows is about entities, and files in no component.
Node = str | WitnessPlace
Nodes = frozenset[Node]
_Paths = tuple[Set[Node], Set[Node], Set[Node]]  # sources, targets, and what may lie between
_DIRECT: Nodes = frozenset()


class Ban(NamedTuple):
    rule: Rule
    sources: Nodes
    targets: Nodes
    through: Nodes  # where a path may go on
    kinds: Kinds  # of the dependencies that count

    @property
    def is_cycle(self) -> bool:
        """A cycle has to pass another component, since files in no component make none."""
        return isinstance(self.rule.body, rules.DenyCycle)

    def kinds_to_try(self) -> list[Kind]:
        """Lists the kinds of step between files. A plain import breaks the fewest rules."""
        kinds = (self.kinds - REEXPORTS or self.kinds) - {"access"}
        return [kind for kind in PLAINEST_FIRST if kind in kinds]


def in_order(nodes: Iterable[Node]) -> list[Node]:
    """Sorts entities before files."""
    return sorted(nodes, key=lambda node: (isinstance(node, WitnessPlace), node))


class Bans:
    """One spec's rules over a universe."""

    def __init__(self, universe: Universe, side: SpecSide) -> None:
        self.side = side
        self._files = frozenset(universe.files)
        self._unowned = frozenset(file for file in self._files if not side.owners(file))
        bodies = (rule.body for version in universe.sides for rule in version.spec.rules)
        globs = (body.package for body in bodies if isinstance(body, rules.DenyPackage))
        # A glob stands for the packages that it denies.
        self._packages = {
            WitnessPlace(alternative, "package")
            for glob in globs
            for alternative in alternatives(glob)
        }
        self._owned = by_owner(side, [*universe.files, *universe.technologies])
        self.of = {
            rule.id: list(self._of(rule))
            for rule in side.spec.rules
            if rule.traits.is_on_dependencies
        }
        self._by_source: dict[Node, list[Ban]] = defaultdict(list)
        for ban in (ban for bans in self.of.values() for ban in bans):
            for source in ban.sources:
                self._by_source[source].append(ban)

    def places(self, node: Node) -> frozenset[WitnessPlace]:
        return (
            frozenset([node])
            if isinstance(node, WitnessPlace)
            else self._owned.get(node, frozenset())
        )

    def starting_at(self, node: Node) -> Sequence[Ban]:
        return self._by_source.get(node, ())

    def broken_by(self, steps: Sequence[WitnessStep]) -> Iterator[Ban]:
        starts: list[Node] = [name for step in steps for name in self.side.owners(step.file)]
        starts += [step.file for step in steps]
        bans = {id(ban): ban for node in starts for ban in self.starting_at(node)}
        return (ban for ban in bans.values() if self.breaks(ban, steps))

    def may_deny(self, step: WitnessStep) -> Rule | None:
        """Finds a rule on packages that may or may not forbid this step."""
        for rule in self.side.spec.rules if step.target.kind == "package" else ():
            if isinstance(body := rule.body, rules.DenyPackage):
                applies = step.file in self._files_of(self.side.entities.select(body.source))
                answers = (includes(glob, step.target.name) for glob in alternatives(body.package))
                if applies and None in answers:
                    return rule
        return None

    def breaks(self, ban: Ban, steps: Sequence[WitnessStep]) -> bool:
        def nodes(place: WitnessPlace) -> list[Node]:
            return [place, *self.side.owners(place)]

        arcs = [
            (start, end)
            for file, target, kind in steps
            if kind in ban.kinds
            for start in nodes(file)
            for end in nodes(target)
            if start != end
        ]
        reached = _reached(arcs, ban.sources, ban.through)
        if ban.is_cycle:
            others = {node for node in reached & ban.through if isinstance(node, str)}
            reached = _reached(arcs, others - ban.sources, ban.through)
        return not reached.isdisjoint(ban.targets)

    def _of(self, rule: Rule) -> Iterator[Ban]:
        single = list(flows.bans(rule, self.side.entities))
        groups: list[tuple[Iterable[_Paths], Kinds]] = [
            (((sources, targets, _DIRECT) for sources, targets in single), FLOWS),
            ((paths for ends in single for paths in _apart(*ends, self._unowned)), REEXPORTS),
            (self._on_paths(rule), FLOWS),
            (self._on_imports(rule), IMPORTS),
        ]
        for group, kinds in groups:
            seen = kinds.difference(ignored_kinds(rule))
            for sources, targets, through in group:
                if sources and targets:
                    ends = frozenset(sources), frozenset(targets)
                    yield Ban(rule, *ends, frozenset(through), seen)

    def _on_paths(self, rule: Rule) -> Iterator[_Paths]:
        entities, body = self.side.entities, rule.body
        if isinstance(body, rules.DenyCycle):
            members = entities.select(*body.among) if body.among else entities.components
            through = members | self._unowned
            yield from (({name}, {name}, through) for name in sorted(members))
        elif ban := path_ban(rule, entities):
            through = (entities.components - ban.gateways) | self._unowned
            # Only a rule that names its ends counts a path that returns to its source.
            if isinstance(body, rules.DenyReach | rules.RequireFlowVia):
                yield ban.sources, ban.targets, through
            else:
                yield from _apart(ban.sources, ban.targets, through)

    def _on_imports(self, rule: Rule) -> Iterator[_Paths]:
        select = self.side.entities.select
        match rule.body:
            case rules.DenyImportChain(source, target):
                for name in sorted(select(source)):
                    yield (
                        self._files_of([name]),
                        self._files_of(select(target) - {name}),
                        self._files,
                    )
            case rules.DenyPackage(source, glob):
                wide = alternatives(glob)
                denied = {p for p in self._packages if any(includes(g, p.name) for g in wide)}
                yield self._files_of(select(source)), denied, _DIRECT
            case rules.RequirePublic(target):
                for name in sorted(select(target)):
                    inside = self._files_of([name])
                    private = {place for place in inside if name not in self.side.public_in(place)}
                    yield self._files - inside, private, _DIRECT

    def _files_of(self, names: Iterable[str]) -> frozenset[WitnessPlace]:
        return frozenset().union(*map(self.places, names)) & self._files


def _apart(sources: Set[str], targets: Set[str], through: Set[Node]) -> Iterator[_Paths]:
    """Yields the paths from each source to the targets other than itself."""
    both = sources & targets
    yield sources - both, targets, through
    yield from (({name}, targets - {name}, through) for name in sorted(both))


def _reached(arcs: Sequence[tuple[Node, Node]], sources: Set[Node], through: Nodes) -> set[Node]:
    reached: set[Node] = set()
    while more := {
        end
        for start, end in arcs
        if end not in reached and (start in sources or (start in reached and start in through))
    }:
        reached |= more
    return reached
