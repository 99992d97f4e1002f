"""Every rule on flows or imports, in one form: no path from these to those through these others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from archproof.policy.analysis.packages import includes
from archproof.policy.analysis.universe import Place, Side, Universe, by_owner
from archproof.policy.rules import flows
from archproof.policy.rules.packages import alternatives
from archproof.policy.rules.paths import path_ban
from archproof.spec import rules
from archproof.spec.rules import Rule

Node = str | Place  # an entity for a rule on flows, a place for a rule on imports
Nodes = frozenset[Node]
_DIRECT: Nodes = frozenset()

KINDS = (
    *("DenyFlow", "Layers", "Independent", "Only", "DenyReach", "RequireFlowVia", "DenyCycle"),
    *("DenyImportChain", "DenyPackage", "RequirePublic", "DenyDataFlow", "RequireDataFlowVia"),
    *("DenyClassification", "DenyJurisdiction", "RequireAuth", "DenyFlowWhenData"),
)


class Step(NamedTuple):
    """One dependency."""

    file: Place
    target: Place
    type_only: bool = False

    def __str__(self) -> str:
        verb = "uses" if self.target.kind == "technology" else "imports"
        return f"{self.file} {verb} {self.target}{' for types only' if self.type_only else ''}"


class Ban(NamedTuple):
    rule: Rule
    sources: Nodes
    targets: Nodes
    through: Nodes  # where a path may go on

    def sees(self, target: Place, type_only: bool) -> bool:
        return not (type_only and self.rule.ignore_type_only and target.kind != "technology")


def ignored_beyond(rule: Rule, other: Rule) -> list[rules.IgnoredImport]:
    """The `ignore import` lines that `rule` has and `other` lacks. Globs are compared as text."""
    known = {each[:2] for each in other.ignored_imports}
    return [each for each in rule.ignored_imports if each[:2] not in known]


class Bans:
    """One spec's rules over a universe."""

    def __init__(self, universe: Universe, side: Side) -> None:
        self.side = side
        self._files = frozenset(universe.files)
        bodies = (rule.body for each in universe.sides for rule in each.spec.rules)
        globs = (body.package for body in bodies if isinstance(body, rules.DenyPackage))
        # A glob stands for the packages that it denies.
        self._packages = {Place(each, "package") for glob in globs for each in alternatives(glob)}
        self._owned = by_owner(side, [*universe.files, *universe.technologies])
        self.of = {rule.id: list(self._of(rule)) for rule in side.spec.rules if rule.kind in KINDS}
        self._by_source: dict[Node, list[Ban]] = defaultdict(list)
        for ban in (ban for each in self.of.values() for ban in each):
            for source in ban.sources:
                self._by_source[source].append(ban)

    def places(self, node: Node) -> frozenset[Place]:
        return frozenset([node]) if isinstance(node, Place) else self._owned.get(node, frozenset())

    def starting_at(self, node: Node) -> Sequence[Ban]:
        return self._by_source.get(node, ())

    def broken_by(self, steps: Sequence[Step]) -> Iterator[Ban]:
        starts: list[Node] = [name for step in steps for name in self.side.owners(step.file)]
        starts += [step.file for step in steps]
        bans = {id(ban): ban for node in starts for ban in self.starting_at(node)}
        return (ban for ban in bans.values() if self.breaks(ban, steps))

    def may_deny(self, step: Step) -> Rule | None:
        """A rule on packages of which it cannot be told whether it forbids this step."""
        for rule in self.side.spec.rules if step.target.kind == "package" else ():
            if isinstance(body := rule.body, rules.DenyPackage):
                applies = step.file in self._files_of(self.side.entities.select(body.source))
                answers = (includes(glob, step.target.name) for glob in alternatives(body.package))
                if applies and None in answers:
                    return rule
        return None

    def breaks(self, ban: Ban, steps: Sequence[Step]) -> bool:
        owners = self.side.owners
        seen = [step for step in steps if ban.sees(step.target, step.type_only)]
        arcs: list[tuple[Node, Node]] = [step[:2] for step in seen]
        arcs += [(a, b) for s in seen for a in owners(s.file) for b in owners(s.target) if a != b]
        reached: set[Node] = set()
        while more := {
            b
            for a, b in arcs
            if b not in reached and (a in ban.sources or (a in reached and a in ban.through))
        }:
            reached |= more
        return not reached.isdisjoint(ban.targets)

    def _of(self, rule: Rule) -> Iterator[Ban]:
        for sources, targets, through in (*self._on_flows(rule), *self._on_imports(rule)):
            if sources and targets:
                yield Ban(rule, frozenset(sources), frozenset(targets), frozenset(through))

    def _on_flows(self, rule: Rule) -> Iterator[tuple[Set[Node], Set[Node], Set[Node]]]:
        entities, body = self.side.entities, rule.body
        every = entities.components
        yield from ((a, b, _DIRECT) for a, b in flows.bans(rule, entities))
        if isinstance(body, rules.DenyCycle):
            members = entities.select(*body.among) if body.among else every
            yield from (({name}, {name}, members) for name in sorted(members))
        elif ban := path_ban(rule, entities):
            # Only a rule that names its ends counts a path that returns to its source.
            is_named = isinstance(body, rules.DenyReach | rules.RequireFlowVia)
            both = frozenset() if is_named else ban.sources & ban.targets
            through = every - ban.gateways
            yield ban.sources - both, ban.targets, through
            yield from (({name}, ban.targets - {name}, through) for name in sorted(both))

    def _on_imports(self, rule: Rule) -> Iterator[tuple[Set[Node], Set[Node], Set[Node]]]:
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
                    private = {each for each in inside if name not in self.side.public_in(each)}
                    yield self._files - inside, private, _DIRECT

    def _files_of(self, names: Iterable[str]) -> frozenset[Place]:
        return frozenset().union(*map(self.places, names)) & self._files
