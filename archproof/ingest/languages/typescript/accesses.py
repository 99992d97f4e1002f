"""Which databases, caches and queues a file accesses."""

from collections.abc import Iterator, Sequence
from functools import cache

from archproof.ingest.analysis import SourceFile
from archproof.ingest.languages.typescript.prisma import Schemas
from archproof.ingest.technologies import Use, driver_table
from archproof.model.facts import Fact

PRISMA = "@prisma/client"
# Each of these holds several drivers, or a driver among other things. What is used tells which.
_COLLECTIONS = frozenset({"aws-sdk", "bun", "firebase-admin", "kysely"})


def accesses(
    file: SourceFile,
    imports: Sequence[tuple[str, Fact]],
    schemas: Schemas,
    generators: dict[str, str],
) -> list[Fact]:
    """`imports` are those of outside packages, each with its specifier as written.

    `generators` has the Prisma schema behind each specifier of a generated client.
    """

    @cache
    def all_uses() -> list[Use]:
        from archproof.ingest.languages.typescript.uses import USES

        return [Use(*use) for use in file.summary(USES)]

    def through(chosen: Sequence[tuple[str, Fact]]) -> list[Fact]:
        modules = {specifier: fact.module or "" for specifier, fact in chosen if not fact.type_only}

        def uses() -> Iterator[Use]:
            for use in all_uses() if modules else ():
                if use.module in modules:
                    yield use._replace(module=modules[use.module])

        facts = [fact for _, fact in chosen]
        for fact in facts[:]:
            if fact.module in _COLLECTIONS and not fact.type_only:
                used = [use.name.partition(".")[0] for use in uses() if use.module == fact.module]
                facts.append(fact._replace(symbols=tuple(used)))
        return driver_table("npm").accesses(facts, uses)

    found = through([each for each in imports if each[1].package != PRISMA])
    for specifier, fact in imports:
        if fact.package == PRISMA:
            for access in through([(specifier, fact)]):
                for technology in schemas.technologies(generators.get(specifier, file.path)):
                    evidence = access.evidence.replace("relational_db", technology)
                    found.append(access._replace(technology=technology, evidence=evidence))
    strongest: dict[str | None, Fact] = {}
    for fact in sorted(found, key=lambda fact: (fact.confidence, fact.type_only, fact.line)):
        strongest.setdefault(fact.technology, fact)
    return list(strongest.values())
