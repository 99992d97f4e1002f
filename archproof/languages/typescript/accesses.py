"""Which databases, caches and queues a file accesses."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from archproof.languages.analysis import SourceFile
from archproof.languages.relational import ANY_RELATIONAL
from archproof.languages.technologies import DriverTable, Use
from archproof.languages.typescript.prisma import Schemas
from archproof.model.facts import Fact
from archproof.model.refs import DatastoreRef

PRISMA = "@prisma/client"
# Each of these holds several drivers, or a driver among other things. What is used tells which.
_COLLECTIONS = frozenset({"aws-sdk", "bun", "firebase-admin", "kysely"})
# Each of these has a core for any database, and a part for each dialect.
_CORE_AND_DIALECTS = frozenset({"drizzle-orm", "kysely"})


class PackageImport(NamedTuple):
    specifier: str  # as written, which an alias makes differ from the fact's module
    fact: Fact
    schema: str | None  # the Prisma schema, for a client that is generated into the repository


def accesses(
    file: SourceFile, imports: Iterable[PackageImport], schemas: Schemas, table: DriverTable
) -> list[Fact]:
    """Returns the strongest fact for each technology."""

    @cache
    def uses() -> list[Use]:
        from archproof.languages.typescript.uses import USES

        return [Use(*use) for use in file.summary(USES)]

    groups: dict[tuple[str | None, str | None], list[PackageImport]] = {}
    for imported in imports:
        groups.setdefault((imported.fact.package, imported.schema), []).append(imported)
    all_facts: list[Fact] = []
    for (package, schema), group in groups.items():
        facts = sorted(_through(group, uses, table), key=_weakness)
        if package == PRISMA:
            facts = list(_by_provider(facts, schemas.technologies(schema or file.path)))
        elif package in _CORE_AND_DIALECTS and facts and facts[0].technology != ANY_RELATIONAL:
            facts = [fact for fact in facts if fact.technology != ANY_RELATIONAL]
        all_facts += facts
    strongest: dict[str | None, Fact] = {}
    for fact in sorted(all_facts, key=_weakness):
        strongest.setdefault(fact.technology, fact)
    return list(strongest.values())


def _weakness(fact: Fact) -> tuple[bool, bool, bool, int]:
    is_vague = fact.technology == ANY_RELATIONAL
    return fact.confidence != "definite", fact.type_only, is_vague, fact.line


def _through(
    imports: Sequence[PackageImport], all_uses: Callable[[], list[Use]], table: DriverTable
) -> list[Fact]:
    modules = {
        imported.specifier: imported.fact.module
        for imported in imports
        if not imported.fact.type_only
    }

    def uses() -> Iterator[Use]:
        for use in all_uses() if modules else ():
            if module := modules.get(use.module):
                yield use._replace(module=module)

    facts = [imported.fact for imported in imports]
    for _, fact, _ in imports:
        if fact.module in _COLLECTIONS and not fact.type_only:
            used = [use.name.partition(".")[0] for use in uses() if use.module == fact.module]
            facts.append(fact.importing(symbols=used))
    return table.accesses(facts, uses)


def _by_provider(facts: Iterable[Fact], technologies: Sequence[str]) -> Iterator[Fact]:
    for fact in facts:
        for technology in technologies:
            evidence = fact.evidence.replace(ANY_RELATIONAL, technology)
            yield fact._replace(target=DatastoreRef(technology), evidence=evidence)
