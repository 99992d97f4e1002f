"""Which dialect of SQL an ORM speaks, as far as a repository's code and configuration say.

Every check with a database asks this, so it only searches text. Hosts and databases take an
evaluation, which `extract.connections` does for the checks that need them.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from archproof.formats.regexes import is_found
from archproof.languages import is_test, lists_dependencies
from archproof.languages.analysis import Project, Reader
from archproof.languages.relational import ANY_RELATIONAL, SQL_DATABASES
from archproof.languages.syntax import normalised
from archproof.languages.technologies import DIALECTS, dialect_of
from archproof.model.folders import parent, upwards

_STORES = (*SQL_DATABASES, "mongodb")
_SERVERS = frozenset(SQL_DATABASES) - {"sqlite"}
_DIALECT = "|".join(sorted(" ".join(DIALECTS[name] for name in _STORES).split(), reverse=True))
_COMMENT = re.compile(r"^[ \t]*(?:#|//|/?\*|<!--).*|^.*// indirect$", re.MULTILINE)
# A call that opens whichever database its first argument names.
_OPENING = re.compile(
    r"(?:create_(?:async_)?engine|new Sequelize|\b(?:sqlx?|ent|gorm)\.(?:Must)?(?:Open|Connect)"
    r"|(?:Database(?:::|\.)|Sequel\.)connect|DriverManager\.getConnection|new \\?PDO)"
    rf"""\(\s*(?:f?["'`](?:jdbc:)?({_DIALECT})\b)?"""
)
_SETTING = re.compile(
    rf"\b(?:jdbc|r2dbc):({_DIALECT}):|\b({_DIALECT})(?:\+\w+)?:(?://|:memory)"
    rf"|\bdb\.backends\.({_DIALECT})|\b(?:driver|dialects)/({_DIALECT})\b"
    rf"""|\b(?:provider|dialect|client|type)["']?[ \t]*[:=][ \t]*["']({_DIALECT})["']"""
    rf"""|\badapter["']?[ \t]*(?::|=>)[ \t]*["':]?({_DIALECT})\b"""
    rf"""|\bDB_CONNECTION\W{{1,5}}({_DIALECT})\b|\bdriver\W{{1,5}}(pdo_\w+)|\b({_DIALECT}):\w+="""
    rf"|\b(?:Use|Add)(?:N(pg)sql|((?i:{_DIALECT})))(?:DbContext)?[(<]"
    rf"|\b((?i:{_DIALECT}))(?:Ext)?Database\(|\.use\(\s*\.({_DIALECT})\("
)
_DRIVERS = {
    "postgres": r"""psycopg|asyncpg|org\.postgresql|lib/pq|jackc/pgx|["']pg["']|Npgsql"""
    r"|\bPg(?:Pool|Connection)|sqlx-postgres|mikro-orm/postgresql|FluentPostgres",
    "mysql": r"""(?i:pymysql)|mysqlclient|aiomysql|mysql-connector|go-sql-driver|["']mysql2?["']"""
    r"|My[sS]ql(?:Pool|Connect)|sqlx-mysql|mikro-orm/mysql|FluentMySQL",
    "mssql": r"""pymssql|mssql-jdbc|go-mssqldb|["'](?:mssql|tedious)["']|Data\.SqlClient""",
    "sqlite": r"""aiosqlite|sqlite-jdbc|go-sqlite3|sqlite3["']|Sqlite(?:Pool|Connection)"""
    r"|sqlx-sqlite|mikro-orm/sqlite|FluentSQLite",
    "mongodb": r"data-mongodb|mikro-orm/mongodb|FluentMongo",
    ANY_RELATIONAL: r"\b(?:jdbc|r2dbc):|h2database|hsqldb|data-(?:hibernate-)?(?:jpa|jdbc|r2dbc)",
}
_ANY_MENTION = "|".join([_OPENING.pattern, _SETTING.pattern, *_DRIVERS.values()])
_CONFIGURATION = re.compile(
    r"(?:^|/)(?:\.env[^/]*|alembic\.ini|persistence\.xml|hibernate\.cfg\.xml|[^/]*\.prisma"
    r"|(?:application|appsettings|ormconfig|config|database|doctrine|(?:docker-)?compose)[^/]*"
    r"\.(?:properties|ya?ml|json|toml|conf))$"
)


class _Mentions(NamedTuple):
    opened: list[str]  # the dialect of each opening call, or "" where no literal gives it
    settings: list[str]  # the dialects in its URLs and settings
    drivers: list[str]  # the dialects whose drivers it names


def _read(suffix: str, content: bytes) -> tuple[list[str], ...]:
    if not is_found(source := normalised(content), _ANY_MENTION):  # as in most files
        return [], [], []
    text = _COMMENT.sub("", source.decode())
    opened = {dialect_of(name) or "" for name in _OPENING.findall(text)}
    settings = {dialect_of("".join(names)) for names in _SETTING.findall(_OPENING.sub("", text))}
    drivers = [name for name, pattern in _DRIVERS.items() if re.search(pattern, text)]
    return sorted(opened), sorted(filter(None, settings)), drivers


MENTIONS = Reader("orm-dialects", _read)


class Databases(NamedTuple):
    dialects: Sequence[str] = ()
    is_fixed: bool = False  # literals in the code say so, and no deployment can override them


class Dialects:
    def __init__(self, project: Project, sources: Sequence[str]) -> None:
        self._project, self._sources = project, sources

    @cached_property
    def _manifests(self) -> list[str]:
        return sorted(filter(lists_dependencies, self._project.paths))

    @cached_property
    def _projects(self) -> set[str]:
        return {"", *map(parent, self._manifests)}

    @cached_property
    def _mentions(self) -> dict[str, _Mentions]:
        configuration = filter(_CONFIGURATION.search, self._project.paths)
        paths = sorted({*self._sources, *self._manifests, *configuration})
        # Tests swap the database, which says nothing about the product.
        rows = self._project.summaries(MENTIONS, [path for path in paths if not is_test(path)])
        return {path: _Mentions(*row) for path, row in rows.items() if any(row)}

    def opens(self, path: str) -> bool:
        return path in self._mentions and bool(self._mentions[path].opened)

    def near(self, path: str, uses_library: Callable[[str], bool], any_store: bool) -> Databases:
        """Returns the databases of the nearest project around `path` that mentions any."""
        for folder in filter(self._projects.__contains__, upwards(parent(path))):
            prefix = f"{folder}/".lstrip("/")
            inside = {file: own for file, own in self._mentions.items() if file.startswith(prefix)}
            opened = {
                name
                for file, mentions in inside.items()
                if uses_library(file)
                for name in mentions.opened
            }
            if opened and "" not in opened:
                return Databases(sorted(opened), is_fixed=True)
            settings = {name for mentions in inside.values() for name in mentions.settings}
            drivers = {name for mentions in inside.values() for name in mentions.drivers}
            # SQLite is often just the default for development, so then the drivers count too.
            is_set = not settings.isdisjoint(_SERVERS)
            if sql := (settings if is_set else settings | drivers).intersection(SQL_DATABASES):
                return Databases(sorted(sql | opened - {""}))
            # A project that is set up for SQL, as with H2, does not use MongoDB merely because a
            # shared file or another project names it.
            any_store = any_store and ("mongodb" in drivers or ANY_RELATIONAL not in drivers)
            if any_store and "mongodb" in settings | drivers:
                return Databases(["mongodb"])
        return Databases()
