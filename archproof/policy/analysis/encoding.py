"""One path of dependencies that breaks a ban, as a formula for Z3.

Step i starts at a place `s<i>_<n>` and ends at a place `d<i>_<n>`, and `at<i>_<n>` is the node that
the path has come to before it. `k<i>_<kind>` is its kind. A model may choose more than it needs:
that only breaks more rules.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from archproof.policy.analysis.bans import Ban, Bans, Node, in_order
from archproof.policy.analysis.session import OutOfBudget, Session, any_of, declared
from archproof.policy.analysis.steps import REEXPORTS, Kind, WitnessStep
from archproof.policy.analysis.universe import WitnessPlace
from archproof.spec.rules import Rule

_MOST_CHOICES = 40_000


class PathQuestion:
    def __init__(self, session: Session, bans: Bans, ban: Ban, length: int) -> None:
        self._session = session
        self._bans = bans
        self._ban = ban
        self._kinds = [{kind: f"k{i}_{kind}" for kind in ban.kinds_to_try()} for i in range(length)]
        self._numbers: dict[Node, int] = {}
        self._switches: dict[str, Rule] = {}
        self._told = 0
        # A path that meets a source again has a shorter one inside it.
        onward = (ban.through - ban.sources) | ban.targets
        if length * len(onward) > _MOST_CHOICES:
            raise OutOfBudget
        self._nodes = [
            in_order(nodes) for nodes in (ban.sources, *[onward] * (length - 1), ban.targets)
        ]
        self._starts = [self._places("s", i, self._leaving(i), True) for i in range(length)]
        only_files = REEXPORTS.issuperset(ban.kinds)
        self._ends = [self._places("d", i, self._nodes[i + 1], only_files) for i in range(length)]
        self._names = [name for kinds in self._kinds for name in kinds.values()]
        self._names += [n for part in (*self._starts, *self._ends) for n in part.values()]
        self._names += [self._at(i, n) for i, nodes in enumerate(self._nodes) for n in nodes]
        session.tell([declared(self._names), *(f"(assert {part})" for part in self._course())])

    def forbid(self, bans: Bans, ban: Ban) -> None:
        """Requires the path to obey `ban`.

        The constants `a…` mark what its sources reach. For a cycle, `b…` mark the files in no
        component that they reach by way of another component.
        """
        self._told += 1
        switch = next((s for s, rule in self._switches.items() if rule is ban.rule), None)
        fresh, formulas = {} if switch else {f"r{self._told}": None}, []
        switch = switch or f"r{self._told}"
        self._switches[switch] = ban.rule
        leaving, arriving = in_order(ban.sources | ban.through), in_order(ban.targets | ban.through)

        def marked(node: Node, mark: str = "a") -> str:
            if node in ban.targets:
                return f"(not {switch})"
            fresh[name := f"{mark}{self._told}_{self._number(node)}"] = None
            return name

        for i, starts in enumerate(self._starts):
            chosen = dict(_chosen(bans, leaving, starts))
            departures = {
                node: term if node in ban.sources else f"(and {term} {marked(node)})"
                for node, term in chosen.items()
            }
            some, other = f"one{self._told}_{i}", f"two{self._told}_{i}"
            fresh |= {some: None, other: None}
            formulas.append(f"(= {some} {any_of(departures.values())})")
            arrivals = dict(_chosen(bans, arriving, self._ends_seen_by(ban, i)))
            causes = dict.fromkeys(arrivals, some)
            if ban.is_cycle:
                beyond = (
                    f"(and {term} {marked(node, 'b' if isinstance(node, WitnessPlace) else 'a')})"
                    for node, term in chosen.items()
                    if node not in ban.sources
                )
                formulas.append(f"(= {other} {any_of(beyond)})")
                causes |= dict.fromkeys(ban.targets, other)
                formulas += (
                    f"(=> (and {other} {term}) {marked(node, 'b')})"
                    for node, term in arrivals.items()
                    if isinstance(node, WitnessPlace)
                )
            # Nothing flows to itself, so what both ends of a step belong to needs another source.
            elif selfish := departures.keys() & arrivals.keys() & ban.sources:
                terms = " ".join(departures.values())
                formulas.append(f"(= {other} ((_ at-least 2) false {terms}))")
                causes |= {node: f"(ite {departures[node]} {other} {some})" for node in selfish}
            for node, term in arrivals.items():
                formulas.append(f"(=> (and {causes[node]} {term}) {marked(node)})")
        self._session.tell([declared(fresh), *(f"(assert {formula})" for formula in formulas)])

    def path(self) -> list[WitnessStep]:
        """Returns a path that meets all requirements. It is empty if there is none."""
        if not self._session.is_satisfiable(list(self._switches)):
            return []
        true = self._session.true_of(self._names)

        def node_at(i: int) -> Node:
            """Entities come first, so a cycle passes the other component that the model has."""
            return next(node for node in self._nodes[i] if self._at(i, node) in true)

        def place(node: Node, names: Mapping[WitnessPlace, str]) -> WitnessPlace:
            return min(option for option in self._bans.places(node) if names.get(option) in true)

        steps: list[WitnessStep] = []
        while not steps or node_at(len(steps)) not in self._ban.targets:
            i = len(steps)
            start, end = place(node_at(i), self._starts[i]), place(node_at(i + 1), self._ends[i])
            kind: Kind = next(kind for kind, name in self._kinds[i].items() if name in true)
            steps.append(WitnessStep(start, end, "access" if end.kind == "technology" else kind))
        return steps

    def reasons(self) -> list[Rule]:
        """Returns a minimal set of rules that leaves no path.

        Call it once `path` has found none.
        """
        return [self._switches[switch] for switch in self._session.needed_of(list(self._switches))]

    def _course(self) -> Iterator[str]:
        yield any_of(self._at(0, node) for node in self._nodes[0])
        for i, (starts, ends) in enumerate(zip(self._starts, self._ends, strict=True)):
            here, there = self._leaving(i), self._nodes[i + 1]
            yield any_of(self._kinds[i].values())
            goes_on = any_of(self._at(i, node) for node in here)
            yield f"(=> {goes_on} {any_of(self._at(i + 1, node) for node in there)})"
            for moment, nodes, names in ((i, here, starts), (i + 1, there, ends)):
                terms = dict(_chosen(self._bans, nodes, names))
                yield from (f"(=> {self._at(moment, n)} {terms.get(n, 'false')})" for n in nodes)
            for node in in_order({*here} & {*there}):
                yield f"(not (and {self._at(i, node)} {self._at(i + 1, node)}))"
            yield from (f"(not (and {name} {ends[p]}))" for p, name in starts.items() if p in ends)
        if self._ban.is_cycle:
            (source,) = self._ban.sources
            passed: list[str] = []
            for i, nodes in enumerate(self._nodes[1:], 1):
                yield f"(=> {self._at(i, source)} {any_of(passed)})"
                passed += (self._at(i, n) for n in nodes if isinstance(n, str) and n != source)

    def _ends_seen_by(self, ban: Ban, i: int) -> dict[WitnessPlace, str]:
        """Maps each place to a formula which says that step i ends there and `ban` sees it."""
        seen = [name for kind, name in self._kinds[i].items() if kind in ban.kinds]
        ends: dict[WitnessPlace, str] = {}
        for place, name in self._ends[i].items():
            if place.kind == "technology":
                ends |= {place: name} if "access" in ban.kinds else {}
            elif seen:
                is_always = len(seen) == len(self._kinds[i])
                ends[place] = name if is_always else f"(and {name} {any_of(seen)})"
        return ends

    def _leaving(self, i: int) -> Sequence[Node]:
        return [node for node in self._nodes[i] if i == 0 or node not in self._ban.targets]

    def _places(
        self, prefix: str, i: int, nodes: Iterable[Node], code: bool
    ) -> dict[WitnessPlace, str]:
        places = sorted({place for node in nodes for place in self._bans.places(node)})
        return {p: f"{prefix}{i}_{self._number(p)}" for p in places if p.kind == "file" or not code}

    def _at(self, i: int, node: Node) -> str:
        return f"at{i}_{self._number(node)}"

    def _number(self, node: Node) -> int:
        return self._numbers.setdefault(node, len(self._numbers))


def _chosen(
    bans: Bans, nodes: Iterable[Node], names: Mapping[WitnessPlace, str]
) -> Iterator[tuple[Node, str]]:
    """Yields each node with such a place, and a formula which says that one is chosen."""
    for node in nodes:
        if own := sorted(names[place] for place in bans.places(node) if place in names):
            yield node, any_of(own)
