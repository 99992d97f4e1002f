"""How to repair a violation, worked out from the rules and from what the code does now."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, pairwise
from typing import Literal

from archproof.model.facts import CALL_KINDS, DEPENDENCY_KINDS, MESSAGE_KINDS
from archproof.model.graph import PlacedFact
from archproof.model.links import is_link
from archproof.model.text import counted
from archproof.model.violations import Advice
from archproof.policy.cycle_groups import edges_on_cycles
from archproof.policy.findings import Finding
from archproof.policy.network import NOTHING, Network, Successors
from archproof.policy.permissions import Permissions
from archproof.policy.reader import NO_CALLS, FactReader, View
from archproof.policy.rules.cycles import files_reached
from archproof.policy.rules.interfaces import is_public
from archproof.policy.rules.paths import path_ban
from archproof.spec.rules import (
    DenyCycle,
    DenyImportChain,
    RequireDataFlowVia,
    RequireFlowVia,
    Rule,
)

# A component with more files is hardly a boundary service, and reading it would slow every check.
MAX_BOUNDARY_FILES = 500
_BOUNDARY_ROLES = ("data_access", "infrastructure", "integration")
_FILES_SUGGESTED = 10
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")


class Adviser:
    def __init__(self, checked: FactReader) -> None:
        # Evidence of its own, so that what advice reads does not count as read by the rules.
        self._reader = FactReader(checked.graph, checked.needs._replace(kinds=DEPENDENCY_KINDS))
        self._entities = checked.entities
        # Calls are costly to follow, and bear on a repair only where the rules have met some.
        facts = (placed for record in checked.records.values() for placed in record.facts)
        calls = CALL_KINDS if any(map(is_link, facts)) else NO_CALLS
        self._flows = View(self._reader, type_only=True, probable=True, calls=calls).flows()
        self._permissions = Permissions(checked.entities)
        self._boundaries: dict[tuple[str, str], str | None] = {}
        self._path_rules = [
            rule
            for rule in checked.entities.spec.rules
            if rule.traits.reads == "paths" or isinstance(rule.body, DenyImportChain)
        ]

    def advise(self, finding: Finding) -> Advice:
        if finding.advice:
            return finding.advice
        advice = self._worked_out(finding)
        # A step of a path may start at a file in no component.
        known = self._entities.components
        return advice._replace(components=[name for name in advice.components if name in known])

    def _worked_out(self, finding: Finding) -> Advice:
        body = finding.rule.body
        if finding.type == "public_interface_violation":
            return self._use_public_file(finding)
        if finding.type == "package_violation":
            return self._confine_package(finding)
        if isinstance(body, RequireFlowVia | RequireDataFlowVia):
            return self._use_gateway(finding, self._entities.select(body.via))
        if finding.route and len(finding.hops) > 1:
            return self._cut_path(finding)
        return self._replace_flow(finding)

    def _replace_flow(self, finding: Finding) -> Advice:
        source, target, fact = finding.source or "", finding.target, finding.hops[0].fact
        files = {fact.file: "holds the offending dependency"}
        if boundary := self._boundary(source, target):
            files |= self._entry_of(boundary, target, fact)
            place = f", in {list(files)[-1]}" if len(files) > 1 else ""
            does = target in self._links(boundary)
            text = (
                f"{boundary} may use {target}{' and already does' if does else ''}, and {source}"
                f" may use {boundary}. Move the access there{place}, and call it from {fact.file}."
            )
            fix_class = "introduce_boundary_service"
            return Advice(fix_class, [source, boundary], files, text, "high" if does else "low")
        if target not in self._entities.components:
            if advice := self._longer_way(source, target, fact, None):
                return advice
            text = (
                f"The rules leave {source} no way to {target}, directly or through another"
                " component. If the access is needed, the spec has to change or it must be waived."
            )
            return Advice("change_architecture", [source], files, text, "high", True)
        if fact.fact.kind in CALL_KINDS:
            what = "message" if fact.fact.kind in MESSAGE_KINDS else "call"
            text = (
                f"Do without the {what} to {target} in {fact.file}, or move it to a component that"
                f" may use {target}."
            )
            return Advice("remove_dependency", [source], files, text)
        files |= {
            p: "is imported" for f in finding.occurrences or [fact] if (p := f.fact.target_file)
        }
        needed = fact.fact.target_file or target
        back = self._permissions.allows(target, source)
        home = source if back else self._shared_home(source, target)
        text = f"Move what {fact.file} needs from {needed} to {home}, which {target} may use too"
        if home is None:
            text = f"No component may serve both. Move the code that needs {needed} to {target}"
        text += f", or have {target} pass it in." if back else "."
        components = list(dict.fromkeys([source, target, home or source]))
        return Advice("move_dependency", components, files, text)

    def _use_gateway(self, finding: Finding, gateways: frozenset[str]) -> Advice:
        # The last component before the target is the one that has to turn to the gateway.
        last = finding.hops[-1]
        for hop in reversed(finding.hops):
            usable = gateways & self._permissions.between(hop.source, finding.target)
            if gateway := min(usable, key=self._rank(hop.source, finding.target), default=None):
                files = {hop.fact.file: "bypasses the gateway"}
                files |= self._entry_of(gateway, finding.target, hop.fact)
                text = f"Replace the dependency of {hop.fact.file} on {hop.target} by a call to"
                text += f" {gateway}, the only way to {finding.target} that the rule allows."
                return Advice(
                    "introduce_boundary_service", [hop.source, gateway], files, text, "high"
                )
        for hop in finding.hops:
            for gateway in sorted(gateways):
                if advice := self._longer_way(hop.source, finding.target, hop.fact, gateway):
                    return advice
        text = (
            f"Other rules forbid each way from {last.source} through the gateway to {last.target}."
        )
        files = {last.fact.file: "bypasses the gateway"}
        return Advice("change_architecture", [last.source], files, text, "high", True)

    def _longer_way(
        self, source: str, target: str, fact: PlacedFact, gateway: str | None
    ) -> Advice | None:
        """Finds a permitted way of any length, through `gateway` if given.

        Ways in use come first.
        """
        permitted = self._permissions.network()
        for network in (self._lawful_flows, permitted):
            way = [source]
            for stop in filter(None, [gateway, target]):
                # The first step is the one to be written, so it need not exist yet.
                permitted.load([source])
                starts = (
                    [way[-1]]
                    if len(way) > 1
                    else [n for n in permitted.links[source] if n != target]
                )
                leg = network.path(starts, [stop], {target, *way})
                way = [] if leg is None else way + leg[len(way) > 1 :]
                if not way:
                    break
            if way and self._keeps_paths(way, fact.target):
                files = {fact.file: "holds the offending dependency"}
                files |= self._entry_of(way[1], way[2], fact)
                place = f", in {list(files)[-1]}" if len(files) > 1 else ""
                text = f"Have {fact.file} call {way[1]}{place}. The rules allow the way"
                text += f" {' -> '.join(way)}."
                confidence: Literal["high", "low"] = "low" if network is permitted else "high"
                return Advice("introduce_boundary_service", way[:2], files, text, confidence)
        return None

    @cached_property
    def _lawful_flows(self) -> Network:
        allows = self._permissions.allows

        def load(names: list[str]) -> dict[str, Successors]:
            return {n: {t: f for t, f in self._links(n).items() if allows(n, t)} for n in names}

        return Network("Flow", load)

    def _cut_path(self, finding: Finding) -> Advice:
        assert finding.route
        links, is_cycle = finding.route.network.links, finding.route.is_cycle
        # A hop that the change added is the natural one to take back.
        cut = min(finding.hops, key=lambda hop: (not hop.new, len(links[hop.source][hop.target])))
        sites = links[cut.source][cut.target]
        components = [cut.fact.subject or cut.source, cut.fact.target or cut.target]
        # A step within one component can only be told by its files.
        source, target = cut[:2] if components[0] == components[1] else components
        files = {f.file: f"holds the step {source} -> {target}" for f in sites[:_FILES_SUGGESTED]}
        why = "new" if cut.new else "lightest"
        text = (
            f"Remove {source} -> {target}, the {why} step of this {'cycle' if is_cycle else 'path'}"
            f" ({counted(len(sites), 'place')}): move the code that it needs, or pass it in."
        )
        is_only = len(list(islice(finding.route.edges(), len(finding.hops) + 1))) == len(
            finding.hops
        )
        if not is_only:
            text += " There are other ways round, so check again afterwards."
        fix_class = "break_cycle" if is_cycle else "move_dependency"
        components = list(dict.fromkeys(components))
        return Advice(fix_class, components, files, text, "high" if is_only else "medium")

    def _use_public_file(self, finding: Finding) -> Advice:
        fact, target = finding.hops[0].fact, finding.target
        private = fact.fact.target_file or ""
        doors = [
            p for p in self._entities.outline.files[target] if is_public(self._entities, target, p)
        ]
        using = {r.path for r in self._reader.read(doors) for f in r.facts if f.edge[1] == private}
        files = {fact.file: "holds the offending import"}
        if door := min(doors, key=lambda path: (path not in using, path), default=None):
            files[door] = f"is public in {target}"
            state = "which already imports" if door in using else "after exporting there what is in"
            text = f"Import from {door} instead, {state} {private}."
        else:
            globs = ", ".join(self._entities.declaration(target).public)
            text = (
                f"{target} has no public file yet. Add one that matches {globs}, and import that."
            )
        files[private] = "is private"
        components = list(filter(None, [finding.source, target]))
        return Advice(
            "use_public_interface", components, files, text, "high" if using else "medium"
        )

    def _confine_package(self, finding: Finding) -> Advice:
        source, package, fact = finding.source or "", finding.target, finding.hops[0].fact
        files = {fact.file: "imports the package"}
        barred = self._permissions.barred_from(fact.fact.imported)
        candidates = self._small(self._permissions.between(source, package) - barred)
        for name in sorted(candidates, key=self._rank(source, package)):
            records = self._reader.read(self._entities.outline.files[name])
            users = [r.path for r in records if any(f.fact.package == package for f in r.facts)]
            if (
                users
                and source not in self._links(name)
                and self._keeps_paths([source, name], None)
            ):
                files[max(users, key=lambda p: _likeness(p, fact.file))] = f"already uses {package}"
                text = f"{name} already imports {package}. Wrap it there, and call that instead."
                return Advice("introduce_boundary_service", [source, name], files, text)
        text = f"Do without {package} in {fact.file}, or have a caller pass in what it provides."
        return Advice("remove_dependency", [source], files, text)

    def _boundary(self, source: str, target: str) -> str | None:
        """Returns the best component through which `source` could lawfully get at `target`."""
        if (source, target) not in self._boundaries:
            # Code can be moved out of a component, so one stands in for it only if it does already.
            is_code = target in self._entities.components
            allowed = self._permissions.between(source, target)
            candidates = self._small(allowed) or ([] if is_code else sorted(allowed))
            self._flows.load(candidates)
            fitting = [
                name
                for name in candidates
                if self._entities.declaration(name).role not in ("test", "presentation")
                and (target in self._links(name) or not is_code)
                and (source not in self._links(name) or not is_code)
            ]
            best = sorted(fitting, key=self._rank(source, target))
            lawful = (name for name in best if self._keeps_paths([source, name, target], target))
            self._boundaries[source, target] = next(lawful, None)
        return self._boundaries[source, target]

    def _rank(self, source: str, target: str) -> Callable[[str], tuple[int | str, ...]]:
        def key(name: str) -> tuple[int | str, ...]:
            links = self._links(name)
            has_role = self._entities.declaration(name).role in _BOUNDARY_ROLES
            has_code = bool(self._entities.outline.files[name])
            uses = len(links.get(target, ()))
            return not uses, source in links, not has_role, not has_code, -uses, name

        return key

    def _keeps_paths(self, way: Sequence[str], target: str | None) -> bool:
        """Whether `way`, in place of its start's flow to `target`, keeps the rules on paths."""
        source, added = way[0], dict(pairwise(way))
        steps = {(a, b) for a, b in added.items() if b not in self._links(a)}
        detours: dict[Network, Network] = {}
        for rule in self._path_rules:
            # Each rule judges the way among the dependencies that it sees itself.
            view = View.of(self._reader, rule, probable=True)
            if isinstance(rule.body, DenyImportChain):
                view = view._replace(calls=NO_CALLS)
            if (flows := view.flows()) not in detours:
                detours[flows] = _detoured(flows, added, (source, target))
            if steps.intersection(self._offending_edges(rule, detours[flows])):
                return False
        return True

    def _offending_edges(self, rule: Rule, network: Network) -> Iterator[tuple[str, str]]:
        select, body = self._entities.select, rule.body
        if isinstance(body, DenyCycle):
            members = select(*body.among) if body.among else self._entities.components
            files = files_reached(network, members, self._entities.outline.unowned)
            for cycle_group in network.cycle_groups(members | files):
                yield from edges_on_cycles(
                    network, set(cycle_group), files.intersection(cycle_group)
                )
        elif isinstance(body, DenyImportChain):
            yield from network.edges_between(select(body.source), select(body.target), NOTHING)
        elif ban := path_ban(rule, self._entities):
            yield from network.edges_between(*ban)

    def _entry_of(self, component: str, target: str, offending: PlacedFact) -> dict[str, str]:
        """Picks the component's file that most likely suits the offending file's need."""
        users = self._links(component).get(target, ())
        same = {fact.file for fact in users if fact.edge[1] == offending.edge[1]}
        using = {fact.file for fact in users}
        code = [offending.file] if offending.file in self._entities.outline.owners else []
        known = {fact.edge[1] for record in self._reader.read(code) for fact in record.facts}

        def score(path: str) -> tuple[int, ...]:
            likeness = _likeness(path, offending.file)
            return likeness, path in same, path in using, path in known, "__init__" not in path

        best = max(self._entities.outline.files[component], key=score, default=None)
        does = "already uses" if best in using else "may use"
        return {best: f"belongs to {component}, and {does} {target}"} if best else {}

    def _shared_home(self, first: str, second: str) -> str | None:
        allows = self._permissions.allows
        usable = (c for c in sorted(self._links(first)) if c in self._entities.components)
        return next(
            (c for c in usable if c != second and allows(first, c) and allows(second, c)), None
        )

    def _small(self, names: frozenset[str]) -> list[str]:
        files = self._entities.outline.files
        return sorted(name for name in names if len(files[name]) <= MAX_BOUNDARY_FILES)

    def _links(self, name: str) -> Successors:
        self._flows.load([name])
        return self._flows.links[name]


def _detoured(flows: Network, added: Mapping[str, str], removed: tuple[str, str | None]) -> Network:
    def links(name: str) -> Successors:
        kept = {end: facts for end, facts in flows.links[name].items() if (name, end) != removed}
        return {**kept, added[name]: ()} if name in added else kept

    def load(names: list[str]) -> dict[str, Successors]:
        flows.load(names)
        return {name: links(name) for name in names}

    return Network("Flow", load)


def _likeness(first: str, second: str) -> int:
    """Counts the words that two file names share, as OrdersController and order_repository do."""

    def words(path: str) -> set[str]:
        stem = path.rpartition("/")[2].partition(".")[0]
        return {word.lower().removesuffix("s") for word in _WORD.findall(stem)} - {"init", "index"}

    return len(words(first) & words(second))
