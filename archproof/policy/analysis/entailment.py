"""Is there code that breaks one ban and obeys a set of rules? Z3 finds it, or proves there is none.

Less code never breaks more of these rules, so it is enough to try single paths. A rule is given to
Z3 only once a proposed path has broken it, which keeps the questions small.
"""

from collections.abc import Callable, Iterator, Sequence, Set
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

from archproof.policy.analysis.bans import Ban, Bans, Node, in_order
from archproof.policy.analysis.encoding import PathQuestion
from archproof.policy.analysis.session import Session
from archproof.policy.analysis.steps import WitnessStep, ignored_beyond
from archproof.policy.analysis.universe import Universe, WitnessPlace
from archproof.spec.rules import Rule

_GUESS_ABOVE = 40  # nodes; for fewer, a question costs Z3 next to nothing
_GUESSES = 5000
_GUESS_COST = 100  # in Z3's units


class Answer(NamedTuple):
    witness: Sequence[WitnessStep] = ()
    reasons: Sequence[Rule] = ()  # if there is none: rules that together forbid every such path
    by_names: bool = False  # proved from the names of entities, whatever kinds of file they have


class Prover:
    """Holds bans of the `given` spec against the rules of the `kept` one, which may be the same."""

    def __init__(self, universe: Universe, given: Bans, kept: Bans, session: Session) -> None:
        self._order = {
            place: n for n, place in enumerate([*universe.files, *universe.technologies])
        }
        self._given = given
        self._kept = kept
        self._session = session
        self._ignoring = [rule for rule in kept.side.spec.rules if rule.ignored_imports]

    def ask(self, ban: Ban, waived: Set[str] = frozenset()) -> Answer:
        """`waived` are the ids of rules that need not be obeyed. May raise `OutOfBudget`."""
        if blind := self.blind_to(ban):
            waived = {*waived, *(rule.id for rule in blind)}
        return self.ask_plainly(ban, waived)

    def blind_to(self, ban: Ban) -> list[Rule]:
        """Returns the kept rules that ignore imports which `ban` sees.

        They prove nothing about it.
        """
        return [rule for rule in self._ignoring if ignored_beyond(rule, ban.rule)]

    def ask_plainly(self, ban: Ban, waived: Set[str] = frozenset()) -> Answer:
        """Asks as if no rule had an `ignore import`."""
        if wider := self._wider(ban, waived):
            return Answer(reasons=[wider.rule], by_names=isinstance(min(ban.sources), str))
        return self._search(ban, waived)

    def _wider(self, ban: Ban, waived: Set[str]) -> Ban | None:
        """Most rules are covered by one other, or by themselves in the next version."""
        for other in self._kept.starting_at(min(ban.sources)):
            if (
                other.rule.id not in waived
                and other.is_cycle <= ban.is_cycle
                and all(ours <= theirs for ours, theirs in zip(ban[1:], other[1:], strict=True))
                and all(self._shrunk.isdisjoint(nodes) for nodes in ban[1:4])
            ):
                return other
        return None

    @cached_property
    def _shrunk(self) -> set[Node]:
        names = {name for place in self._order for name in self._given.side.owners(place)}
        return {
            entity
            for entity in names
            if not self._given.places(entity) <= self._kept.places(entity)
        }

    def _search(self, ban: Ban, waived: Set[str]) -> Answer:
        def broken_by(steps: Sequence[WitnessStep]) -> Iterator[Ban]:
            return (
                violated
                for violated in self._kept.broken_by(steps)
                if violated.rule.id not in waived
            )

        def is_lawful(steps: Sequence[WitnessStep]) -> bool:
            return not any(broken_by(steps))

        if len(ban.through) > _GUESS_ABOVE:
            guesses = (
                [step if step.kind == "access" else step._replace(kind=kind) for step in steps]
                for steps in self._short_paths(ban)
                for kind in ban.kinds_to_try()
            )
            for steps in islice(guesses, _GUESSES):
                self._session.spend(_GUESS_COST)
                if is_lawful(steps) and self._given.breaks(ban, steps):
                    return Answer(self._plainest(ban, steps, is_lawful))
        known: list[Ban] = []
        longest = len(ban.through - ban.sources - ban.targets) + 1
        if ban.is_cycle:  # it may pass a file in no component on the way out and on the way back
            longest += sum(isinstance(node, WitnessPlace) for node in ban.through)
        for length in _lengths(longest):
            with self._session.scope():
                question = PathQuestion(self._session, self._given, ban, length)
                for violated in known:
                    question.forbid(self._kept, violated)
                while steps := question.path():
                    if (broken := next(broken_by(steps), None)) is None:
                        return Answer(self._plainest(ban, steps, is_lawful))
                    known.append(broken)
                    question.forbid(self._kept, broken)
                reasons = question.reasons() if length == longest else []
        return Answer(reasons=reasons)

    def _short_paths(self, ban: Ban) -> Iterator[list[WitnessStep]]:
        """Proposes short paths. In a large spec, one of them is usually a witness."""

        def places(node: Node) -> list[WitnessPlace]:
            return sorted(self._given.places(node), key=self._order.__getitem__)

        def step(file: WitnessPlace, target: WitnessPlace) -> WitnessStep:
            return WitnessStep(file, target, "access" if target.kind == "technology" else "import")

        starts = [place for place in places(min(ban.sources)) if place.kind == "file"]
        ends = places(max(ban.targets))
        yield from ([step(a, b)] for a, b in product(starts, ends) if a != b)
        for middle in sorted(
            in_order(ban.through),
            key=lambda node: isinstance(node, str) and node not in self._shrunk,
        ):
            inside = [place for place in places(middle) if place.kind == "file"]
            for a, b, c, d in product(starts[:1], inside, inside, ends[-1:]):
                yield from [[step(a, b), step(c, d)]] if a != b and c != d else ()

    def _plainest(
        self, ban: Ban, steps: list[WitnessStep], is_lawful: Callable[[Sequence[WitnessStep]], bool]
    ) -> list[WitnessStep]:
        """Returns the same witness with ordinary files and imports, wherever those will do."""
        for number in range(len(steps)):
            options = list(self._plainer(ban, steps[number]))
            while options:
                tried = [*steps[:number], options.pop(0), *steps[number + 1 :]]
                if self._given.breaks(ban, tried) and is_lawful(tried):
                    steps, options = tried, list(self._plainer(ban, tried[number]))
        # A plainer file can be a short cut, which leaves some steps without a use.
        for number in reversed(range(len(steps))):
            if self._given.breaks(ban, tried := [*steps[:number], *steps[number + 1 :]]):
                steps = tried
        return steps

    def _plainer(self, ban: Ban, step: WitnessStep) -> Iterator[WitnessStep]:
        def earlier(place: WitnessPlace) -> list[WitnessPlace]:
            kin = {p for name in self._given.side.owners(place) for p in self._given.places(name)}
            places = (
                p for p in kin if p.kind == place.kind and self._order[p] < self._order[place]
            )
            return sorted((p for p in places if p not in step[:2]), key=self._order.__getitem__)

        if step.kind in (kinds := ban.kinds_to_try()):
            yield from (step._replace(kind=kind) for kind in kinds[: kinds.index(step.kind)])
        yield from (step._replace(file=plainer) for plainer in earlier(step.file))
        yield from (step._replace(target=plainer) for plainer in earlier(step.target))


def _lengths(longest: int) -> Iterator[int]:
    """Short witnesses are the clearest, and the cheapest to find."""
    yield from (length for length in (1, 2, 3, 6) if length < longest)
    yield longest
