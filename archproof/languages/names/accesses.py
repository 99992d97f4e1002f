"""The technologies that a file accesses, from the names that it takes from outside."""

from collections.abc import Iterable, Iterator, Sequence

from archproof.languages.names.outline import shown
from archproof.languages.relational import ANY_RELATIONAL, SQL_DATABASES
from archproof.languages.technologies import DriverTable, Use
from archproof.model.facts import Fact
from archproof.model.refs import PackageRef


class DriverClients:
    """Recognises a driver's client by its name, since no source here says what a package holds."""

    def __init__(self, table: DriverTable) -> None:
        self._table = table
        self._known: dict[tuple[str, str, tuple[str, ...]], Fact | None] = {}

    def access(self, module: str, name: str, literals: tuple[str, ...] = ()) -> Fact | None:
        """Returns the access that naming `name` of `module` is, if it is a client."""
        key = module, name, literals
        if key not in self._known:
            imported = Fact("imports", 0, "", target=PackageRef(module, module, (name,)))
            facts = self._table.accesses([imported], lambda: [Use(module, name, 0, literals)])
            self._known[key] = next((e for e in facts if e.confidence == "definite"), None)
        return self._known[key]

    def named(
        self, name: str, opened: Iterable[str], line: int, literals: tuple[str, ...] = ()
    ) -> Iterator[tuple[str, Fact]]:
        """Yields the clients in a dotted name that is full, or starts in an opened module."""
        parts = shown(name).split(".")
        full = [(".".join(parts[:at]), parts[at]) for at in range(1, len(parts))]
        for module, part in (*full, *((module, parts[0]) for module in opened)):
            if self._table.knows(f"{module}.{part}") and (
                fact := self.access(module, part, literals)
            ):
                yield module, fact._replace(line=line)
                return

    def summed_up(self, named: Sequence[Fact], imports: Iterable[Fact]) -> list[Fact]:
        """Returns one fact for each technology.

        A driver that is only imported is a probable access.
        """
        by_technology: dict[str | None, Fact] = {}
        for fact in (
            *sorted(named, key=lambda f: (f.confidence, f.line)),
            *self._table.accesses(imports, tuple),
        ):
            by_technology.setdefault(fact.technology, fact)
        vague = by_technology.get(ANY_RELATIONAL)
        exact = (by_technology[name].confidence for name in SQL_DATABASES if name in by_technology)
        if vague and any(confidence in ("definite", vague.confidence) for confidence in exact):
            del by_technology[ANY_RELATIONAL]
        return sorted(by_technology.values(), key=lambda fact: fact.line)
