"""The SQL that a file hands to a call, assigns to a command or returns."""

import re
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from archproof.extract.orm.scopes import File, Scope
from archproof.extract.orm.tables import sql
from archproof.extract.orm.tables.code import SQL_WORDS, Code, option_of
from archproof.extract.orm.tables.mappers import statements_in
from archproof.extract.orm.tables.naming.base import Naming, Tables, name_of, named, with_columns
from archproof.extract.orm.tables.texts import TEXT_CALLS
from archproof.formats.regexes import matches_in
from archproof.languages import ir
from archproof.languages.analysis import Reader
from archproof.languages.ir import Expr
from archproof.languages.resolver import nearest
from archproof.languages.syntax import normalised
from archproof.model.facts import Confidence, TableKind
from archproof.model.refs import TableRef

_HINT = re.compile(
    rb"""["'`\n][ \t(]*+(?:SELECT\b|UPDATE\s|TRUNCATE\s|COPY\s|(?i:select\s[^;]{0,1000}?\bfrom\b"""
    rb"""|(?:insert|replace|merge)\s+(?:\w+\s+){0,2}into\s|update\s[^;]{0,200}?\bset\b"""
    rb"""|delete\s+from\s|truncate\s+table\s|with\s+[\w ]{1,80}?\sas\s*\())"""
    rb"""|@(?:Query|Select|Insert|Update|Delete)\(|<script>"""
)
# The start of each hint, which is far quicker to search for.
_HINT_START = (
    r"""(?i)["'`\n][ \t(]*(?:select|update|truncate|copy|insert|replace|merge|delete|with)\b"""
)
_HINT_START += r"|@(?:Query|Select|Insert|Update|Delete)\(|<script>"
# What these are given is SQL, whatever library they are of.
_RUNNING = re.compile(
    r"(?i)(?:\$|must|named|create(?:native)?|batch)?(?:exec(?:ute)?(?:many|script)?|query|prepare)"
    r"(?:_?(?:raw|unsafe|context|async|rowx?|x|as|scalar|statement|update|query|for\w+))*"
    r"|\w*sql(?:raw|interpolated|command)?(?:async)?|CommandText"
)
_ANNOTATIONS = ("Select", "Insert", "Update", "Delete")
# What these are given is shown to a person, compared, or kept for an ORM to run later.
_NOT_RUNNING = re.compile(
    r"(?i)_|t|it|test|describe|gettext\w*|(?:log|print|assert|expect|write|debug|warn|fatal)\w*"
    r"|info\w*|trace|panic\w*|\w*(?:error|exception)f?|(?:starts|ends)_?with|contains|includes"
    r"|equals|replace\w*|compile|match|len|Named(?:Native)?Query|SQL(?:Delete|Insert)|Subselect"
)
_JPQL_ONLY = re.compile(r"(?i)(?<=join)\s+fetch\b|\bnew\s+[\w.$\\]+(?=\s*\()")
_NAMESPACE = re.compile(r"\\?\b(?:\w++\\+)+")  # of an entity in Doctrine's DQL


def _has_sql(suffix: str, content: bytes) -> bool:
    source = normalised(content)
    return any(_HINT.match(source, start) for start in matches_in(source, _HINT_START))


HAS_SQL = Reader("orm-has-sql", _has_sql)


class Access(NamedTuple):
    kind: TableKind
    table: TableRef | None
    line: int
    means: str  # how the file does it, such as "in SQL"
    confidence: Confidence = "definite"


class Statements:
    def __init__(self, code: Code, naming: Naming) -> None:
        self._code, self._naming = code, naming

    @cached_property
    def paths(self) -> Set[str]:
        """The files that may hold SQL, or name a constant that does."""
        likely = sorted(self._code.mentioning(*SQL_WORDS.split()))
        hints = self._code.project.summaries(HAS_SQL, likely)
        holding = [path for path, has_sql in hints.items() if has_sql]
        constants = {name for file in self._code.load(holding) for name in self._constants(file)}
        users = self._code.index.mentioning(constants).values() if constants else ()
        return set(holding).union(*users)

    def _constants(self, file: File) -> Iterator[str]:
        for scope in (file.top, *(scope for scope in file.scopes.values() if scope.is_type)):
            for name, bindings in scope.bindings.items():
                starts = (text for binding in bindings for text in _literals_in(binding.value))
                if any(sql.references(text, False) for text in starts):
                    yield name.rpartition(".")[2]

    def in_file(self, file: File, queries: Set[int]) -> Iterator[Access]:
        """`queries` holds the `id` of each call that is known to go to a database."""
        calls = ((call, scope) for call, scope in file.calls if id(call) in queries)
        for node, scope in file.nodes() if file.path in self.paths else calls:
            if isinstance(node, ir.Call):
                yield from self.given_to(node, scope, id(node) in queries)
            elif isinstance(node, ir.Assign) and isinstance(node.target, ir.Get) and node.line:
                if ir.written_names(node.target)[:1] not in (
                    ["exports"],
                    ["module"],
                    ["this"],
                    ["self"],
                ):
                    yield from self._accesses(node.value, scope, node.target.name, node.line)
            elif isinstance(node, ir.With) and isinstance(node.value, ir.Call):
                for name, value in node.fields:
                    yield from self._accesses(value, scope, name, node.value.line)
            elif isinstance(node, ir.Return) and isinstance(scope.node, ir.Function):
                yield from self._accesses(node.value, scope, "", scope.node.line)

    def given_to(self, call: ir.Call, scope: Scope, is_query: bool) -> Iterator[Access]:
        method = ir.last_name(call)
        if method in TEXT_CALLS or (not is_query and _NOT_RUNNING.fullmatch(method)):
            return
        is_jpql = method in ("createQuery", "Query") and option_of(call, "nativeQuery") is not True
        is_sql = is_query or (method in _ANNOTATIONS and isinstance(call.callee, ir.Name))
        has_statement = False
        for value in _values_of(call):
            # The arguments after the statement are its parameters, which may be any prose.
            for access in self._accesses(value, scope, method, call.line, is_sql, is_jpql):
                has_statement = True
                yield access
            if has_statement or isinstance(value, str):
                return

    def of_method(self, method: Scope) -> Iterator[Access]:
        """The SQL that a repository's or a mapper's method has in an annotation, or in XML."""
        if not isinstance(node := method.node, ir.Function):
            return
        for mark in node.annotations:
            if isinstance(mark, ir.Call):
                yield from self.given_to(mark, method, False)
        interface = name_of(method.parent) if method.parent and node.body is None else ""
        project = self._code.project
        for path in nearest(method.file.path, project.named(f"{interface}.xml"))[:1]:
            text = statements_in(project.text(path) or "", interface).get(node.name)
            yield from self._accesses(text, method, "", node.line, is_query=True)

    def texts_given(self, call: ir.Call, scope: Scope) -> list[str]:
        return [text for value in _values_of(call) for text in self._code.texts.of(value, scope)]

    def _accesses(
        self,
        value: Expr,
        scope: Scope,
        receiver: str,
        line: int,
        is_query: bool = False,
        is_jpql: bool = False,
    ) -> Iterator[Access]:
        is_sql = is_query or bool(_RUNNING.fullmatch(receiver))
        is_jpql &= self._naming.has_entities
        for text in self._code.texts.of(value, scope):
            if is_jpql:
                text = _NAMESPACE.sub("", _JPQL_ONLY.sub(" ", text))
                text = re.sub(r"(?i)^\s*(?=from\s)", "select * ", text)
            for reference in sql.references(text, is_sql) if len(text) > len("truncate") else ():
                tables = self._entity(reference, scope) if is_jpql else _named_by(reference)
                for table in tables:
                    yield Access(
                        reference.kind, table, line, "in SQL", "definite" if is_sql else "probable"
                    )

    def _entity(self, reference: sql.Reference, scope: Scope) -> Tables:
        """Spring Data JDBC has a `@Query` too, whose names are those of tables."""
        name, path = reference.name or "", scope.file.path
        if reference.owner:
            return self._naming.of_field(reference.owner, name, path) or [None]
        is_class_name = name[:1].isupper() and not name.isupper()
        table = reference._replace(name=None if is_class_name else name)
        return self._naming.of_name(name, path, "") or _named_by(table)


def _named_by(reference: sql.Reference) -> Tables:
    return with_columns(named(reference.name), reference.columns)


def _values_of(call: ir.Call) -> Iterator[Expr]:
    for value in (*call.arguments, *(value for _, value in call.keywords)):
        if isinstance(value, ir.Map):  # as in `query({ text: "…" })`
            yield from (entry for key, entry in value.entries if key in ("text", "sql", "query"))
        elif isinstance(value, ir.List) and ir.last_name(call) in _ANNOTATIONS:
            yield _joined(value)
        elif isinstance(value, ir.List) and not value.items[1:]:
            yield from value.items
        else:
            yield value


def _joined(lines: ir.List) -> str:
    """MyBatis joins the strings of an annotation with spaces."""
    return " ".join(line if isinstance(line, str) else sql.HOLE for line in lines.items)


def _literals_in(value: Expr) -> Sequence[str]:
    if isinstance(value, ir.Function | ir.Class):
        return []
    if isinstance(value, str):
        return [value]
    parts = ir.parts(value) if isinstance(value, tuple) else ()
    texts = [text for part in parts for text in _literals_in(part)]
    return [sql.HOLE.join(texts)] if isinstance(value, ir.Text | ir.Operation) else texts
