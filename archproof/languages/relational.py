"""Accesses where one library serves every SQL database, and a second import says which."""

from collections.abc import Callable, Iterable, Sequence

from archproof.languages.technologies import DriverTable, Use
from archproof.model.facts import Fact

ANY_RELATIONAL = "relational_db"
SQL_DATABASES = ("postgres", "mysql", "mssql", "sqlite")


def narrowed_accesses(
    table: DriverTable, imports: Sequence[Fact], uses: Callable[[], Iterable[Use]]
) -> list[Fact]:
    """Finds accesses, and takes `database/sql` beside a PostgreSQL driver as PostgreSQL alone."""
    named = [fact.technology for fact in table.accesses(imports, tuple)]
    specific = [database for database in SQL_DATABASES if database in named]
    implied = specific if len(specific) == 1 else []
    facts = table.accesses(
        imports, lambda: (use._replace(literals=(*use.literals, *implied)) for use in uses())
    )
    if any(fact.technology in SQL_DATABASES for fact in facts):
        return [f for f in facts if f.technology != ANY_RELATIONAL or f.confidence == "definite"]
    return facts
