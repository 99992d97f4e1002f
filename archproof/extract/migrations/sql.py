"""The steps in a text of SQL.

They are read from sqlglot's tokens. Its parsers give up on much DDL, such as an `ALTER TABLE` with
actions of several kinds or one inside `DO $$ … $$`, and a migration does not name its dialect.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sqlglot.errors import TokenError
from sqlglot.tokens import Tokenizer

from archproof.extract.migrations.steps import Step
from archproof.model.errors import ArchproofError

# The rest of the file undoes the migration, in goose, dbmate, sql-migrate, MyBatis, Play and tern.
_DOWN = re.compile(
    r"(?im)^\s*(?:--|#)[\s/-]*(?:\+goose\s+down|migrate:down|\+migrate\s+down|@undo|!downs"
    r"|create above / drop below)"
)
_UP = re.compile(r"(?im)^\s*(?:--|#)[\s-]*(?:\+goose\s+up|migrate:up|\+migrate\s+up|!ups)")
_START = re.compile(
    r"(?:(?:ALTER|RENAME) TABLE|(?:DROP|CREATE)"
    r" (?:OR |REPLACE |MATERIALIZED |UNLOGGED |VIRTUAL )*(?:TABLE|VIEW)|SP_RENAME)\b"
)
# T-SQL needs no semicolon before these.
_ENDS = {";", "GO", "END", "EXEC", "EXECUTE", "INSERT", "BEGIN", "COMMIT", "DECLARE", "PRINT"}
_FILLERS = {"IF", "NOT", "EXISTS", "ONLY", "COLUMN"}
_NO_COLUMNS = {
    *("CONSTRAINT", "INDEX", "KEY", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK", "PARTITION", "LIKE"),
    *("DEFAULT", "FULLTEXT", "SPATIAL", "EXCLUDE", "PERIOD", "SYSTEM", "UNUSED"),
}


class _AnyDialect(Tokenizer):
    IDENTIFIERS = ['"', "`", ("[", "]")]  # noqa: RUF012
    COMMANDS = set()  # noqa: RUF012


class _MySql(_AnyDialect):
    STRING_ESCAPES = ["'", "\\"]  # noqa: RUF012
    COMMENTS = ["--", "#", ("/*", "*/")]  # noqa: RUF012


class _Word(NamedTuple):
    text: str
    keyword: str  # in capitals, or empty if it is quoted
    line: int


def steps_in_file(text: str) -> Iterator[Step]:
    if down := _DOWN.search(text):
        up = _UP.search(text, down.end())
        end = up.start() if up else len(text)
        text = text[: down.start()] + "\n" * text.count("\n", down.start(), end) + text[end:]
    return steps_in(text)


def steps_in(text: str) -> Iterator[Step]:
    words = _words(text)
    keywords = [word.keyword for word in words]
    starts = [at for at in range(len(words)) if _START.match(" ".join(keywords[at : at + 5]))]
    for start, limit in pairwise([*starts, len(words)]):
        end = next((at for at in range(start, limit) if keywords[at] in _ENDS), limit)
        yield from _statement(words[start:end])


def _words(text: str) -> list[_Word]:
    for tokenizer in (_AnyDialect, _MySql):
        try:
            tokens = tokenizer().tokenize(text)
        except TokenError:
            continue
        return [
            _Word(part, "" if is_quoted else part.upper(), token.line)
            for token in tokens
            for is_quoted in [token.token_type.name.endswith(("IDENTIFIER", "STRING"))]
            for part in ([token.text] if is_quoted else token.text.split())
        ]
    raise ArchproofError("invalid_file", "a quote or a comment in its SQL is not closed")


def _statement(words: Sequence[_Word]) -> Iterator[Step]:
    verb, line = words[0].keyword, words[0].line
    if verb == "SP_RENAME":
        yield from _renamed_by_procedure([word.text for word in words if not word.keyword], line)
        return
    noun = next(at for at, word in enumerate(words) if word.keyword in ("TABLE", "VIEW"))
    table, rest = _name(words[noun + 1 :])
    if verb == "CREATE":
        is_listed = words[noun].keyword == "TABLE" and _first(rest) == "("
        parts = _split(rest[1:]) if is_listed else []
        is_listed &= all(_first(part) != "LIKE" for part in parts)
        columns = tuple(part[0].text for part in parts if _first(part) not in _NO_COLUMNS)
        yield Step("add", line, table, columns=columns if is_listed else None)
    elif verb == "ALTER":
        action = ""
        for part in _split(rest):
            # In T-SQL, one `ADD` or `DROP COLUMN` is followed by a list.
            if len(part) == 1 or (
                action == "ADD" and _first(part) not in ("ADD", "DROP", "RENAME", "CHANGE", "ALTER")
            ):
                part = [_Word(action, action, part[0].line), *part]
            is_about_column = _first(part[1:]) not in _NO_COLUMNS
            action = _first(part) if is_about_column else ""
            yield from _action(table, action, part[1:], part[0].line)
    else:
        for part in _split(words[noun + 1 :]):
            name, after = _name(part)
            if verb == "DROP":
                yield Step("drop", line, name)
            else:
                yield Step("rename", line, name, new_name=_name(after[1:])[0])


def _action(table: str, verb: str, words: Sequence[_Word], line: int) -> Iterator[Step]:
    if verb in ("ADD", "DROP"):
        words = _without_fillers(words)
        for part in _split(words[1:]) if _first(words) == "(" else filter(None, [words]):
            yield Step("add" if verb == "ADD" else "drop", line, table, part[0].text)
    elif verb == "RENAME" and _first(words) in ("TO", "AS"):
        yield Step("rename", line, table, new_name=_name(words[1:])[0])
    elif verb in ("RENAME", "CHANGE"):
        old, rest = _name(words)
        new = _name(rest[1:] if verb == "RENAME" else rest)[0]
        yield (
            Step("rename", line, table, old, new) if new else Step("rename", line, table, None, old)
        )


def _renamed_by_procedure(texts: Sequence[str], line: int) -> Iterator[Step]:
    old, new, kind, *_ = *texts, "", "", ""
    *above, name = (part.strip("[]") for part in old.split("."))
    if kind.upper() == "COLUMN" and above:
        yield Step("rename", line, above[-1], name, new)
    elif kind.upper() in ("", "OBJECT"):
        yield Step("rename", line, name, new_name=new)


def _first(words: Sequence[_Word]) -> str:
    return words[0].keyword if words else ""


def _without_fillers(words: Sequence[_Word]) -> Sequence[_Word]:
    while _first(words) in _FILLERS:
        words = words[1:]
    return words


def _name(words: Sequence[_Word]) -> tuple[str, Sequence[_Word]]:
    """Returns the last part of the dotted name at the start, and the words after it."""
    words = _without_fillers(words)
    while (dot := _dot_after_schema(words)) is not None:
        words = words[dot + 1 :]
    return words[0].text if words else "", words[1:]


def _dot_after_schema(words: Sequence[_Word]) -> int | None:
    """A schema may be one of Flyway's placeholders, such as `${schema}`."""
    keywords = [word.keyword for word in words[:8]]
    end = keywords.index("}") if keywords[:2] == ["$", "{"] and "}" in keywords else 0
    return end + 1 if keywords[end + 1 : end + 2] == ["."] else None


def _split(words: Sequence[_Word]) -> list[list[_Word]]:
    """Splits a list at its own commas. It ends at a bracket that it has not opened."""
    parts: list[list[_Word]] = [[]]
    depth = 0
    for word in words:
        depth += {"(": 1, ")": -1}.get(word.keyword, 0)
        if depth < 0:
            break
        if word.keyword == "," and depth == 0:
            parts.append([])
        else:
            parts[-1].append(word)
    return [part for part in parts if part]
