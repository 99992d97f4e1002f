"""One path of dependencies that breaks a ban, as a formula for Z3.

Step i starts at a place `s<i>_<n>` and ends at a place `d<i>_<n>`, and `at<i>_<n>` is the node that
the path has come to before it. A model may choose more than it needs: that only breaks more rules.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from archproof.policy.analysis.bans import Ban, Bans, Node, Step
from archproof.policy.analysis.session import OutOfBudget, Session, any_of, declared
from archproof.policy.analysis.universe import Place
from archproof.spec.rules import Rule

_MOST_CHOICES = 40_000


class PathQuestion:
    def __init__(
        self, session: Session, bans: Bans, ban: Ban, length: int, type_only: bool
    ) -> None:
        self._session = session
        self._bans = bans
        self._ban = ban
        self._type_only = type_only
        self._numbers: dict[Node, int] = {}
        self._switches: dict[str, Rule] = {}
        self._told = 0
        # A path that meets a source again has a shorter one inside it.
        onward = (ban.through - ban.sources) | ban.targets
        if length * len(onward) > _MOST_CHOICES:
            raise OutOfBudget
        self._nodes = [
            sorted(nodes) for nodes in (ban.sources, *[onward] * (length - 1), ban.targets)
        ]
        self._starts = [self._places("s", i, self._leaving(i), True) for i in range(length)]
        self._ends = [self._places("d", i, self._nodes[i + 1], False) for i in range(length)]
        self._names = [n for each in (*self._starts, *self._ends) for n in each.values()]
        self._names += [self._at(i, n) for i, nodes in enumerate(self._nodes) for n in nodes]
        session.tell([declared(self._names), *(f"(assert {each})" for each in self._course())])

    def forbid(self, bans: Bans, ban: Ban) -> None:
        """The path must obey `ban`. The constants `a…` mark what its sources reach."""
        self._told += 1
        switch = next((s for s, rule in self._switches.items() if rule is ban.rule), None)
        fresh, formulas = {} if switch else {f"r{self._told}": None}, []
        switch = switch or f"r{self._told}"
        self._switches[switch] = ban.rule
        leaving, arriving = sorted(ban.sources | ban.through), sorted(ban.targets | ban.through)

        def reached(node: Node) -> str:
            if node in ban.targets:
                return f"(not {switch})"
            fresh[name := f"a{self._told}_{self._number(node)}"] = None
            return name

        for i, (starts, all_ends) in enumerate(zip(self._starts, self._ends, strict=True)):
            ends = {p: name for p, name in all_ends.items() if ban.sees(p, self._type_only)}
            departures = {
                node: term if node in ban.sources else f"(and {term} {reached(node)})"
                for node, term in _chosen(bans, leaving, starts)
            }
            some, several = f"one{self._told}_{i}", f"two{self._told}_{i}"
            fresh |= {some: None, several: None}
            formulas.append(f"(= {some} {any_of(departures.values())})")
            # Nothing flows to itself, so what both ends of a step belong to needs another source.
            arrivals = dict(_chosen(bans, arriving, ends))
            selfish = departures.keys() & arrivals.keys() & ban.sources
            if selfish:
                formulas.append(
                    f"(= {several} ((_ at-least 2) false {' '.join(departures.values())}))"
                )
            for node, term in arrivals.items():
                cause = f"(ite {departures[node]} {several} {some})" if node in selfish else some
                formulas.append(f"(=> (and {cause} {term}) {reached(node)})")
        self._session.tell([declared(fresh), *(f"(assert {each})" for each in formulas)])

    def path(self) -> list[Step]:
        """Empty if there is none."""
        if not self._session.is_satisfiable(list(self._switches)):
            return []
        true = self._session.true_of(self._names)

        def node_at(i: int) -> Node:
            return next(node for node in self._nodes[i] if self._at(i, node) in true)

        def place(node: Node, names: Mapping[Place, str]) -> Place:
            return min(each for each in self._bans.places(node) if names.get(each) in true)

        steps: list[Step] = []
        while not steps or node_at(len(steps)) not in self._ban.targets:
            i = len(steps)
            start, end = place(node_at(i), self._starts[i]), place(node_at(i + 1), self._ends[i])
            steps.append(Step(start, end, self._type_only and end.kind != "technology"))
        return steps

    def reasons(self) -> list[Rule]:
        """Once there is no path: a minimal set of rules that leaves none."""
        return [self._switches[each] for each in self._session.needed_of(list(self._switches))]

    def _course(self) -> Iterator[str]:
        yield any_of(self._at(0, node) for node in self._nodes[0])
        for i, (starts, ends) in enumerate(zip(self._starts, self._ends, strict=True)):
            here, there = self._leaving(i), self._nodes[i + 1]
            goes_on = any_of(self._at(i, node) for node in here)
            yield f"(=> {goes_on} {any_of(self._at(i + 1, node) for node in there)})"
            for moment, nodes, names in ((i, here, starts), (i + 1, there, ends)):
                terms = dict(_chosen(self._bans, nodes, names))
                yield from (f"(=> {self._at(moment, n)} {terms.get(n, 'false')})" for n in nodes)
            for node in sorted({*here} & {*there}):
                yield f"(not (and {self._at(i, node)} {self._at(i + 1, node)}))"
            yield from (f"(not (and {name} {ends[p]}))" for p, name in starts.items() if p in ends)

    def _leaving(self, i: int) -> Sequence[Node]:
        return [node for node in self._nodes[i] if i == 0 or node not in self._ban.targets]

    def _places(self, prefix: str, i: int, nodes: Iterable[Node], code: bool) -> dict[Place, str]:
        places = sorted({place for node in nodes for place in self._bans.places(node)})
        return {p: f"{prefix}{i}_{self._number(p)}" for p in places if p.kind == "file" or not code}

    def _at(self, i: int, node: Node) -> str:
        return f"at{i}_{self._number(node)}"

    def _number(self, node: Node) -> int:
        return self._numbers.setdefault(node, len(self._numbers))


def _chosen(
    bans: Bans, nodes: Iterable[Node], names: Mapping[Place, str]
) -> Iterator[tuple[Node, str]]:
    """Each node that has one of these places, with the formula that says that one is chosen."""
    for node in nodes:
        if own := sorted(names[place] for place in bans.places(node) if place in names):
            yield node, any_of(own)
