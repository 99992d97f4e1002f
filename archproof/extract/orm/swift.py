"""Swift's calls on a database. Its code is not lowered, so they are known by their spelling."""

import re

from archproof.languages.analysis import Reader
from archproof.languages.names.lexing import code_of
from archproof.languages.nodes import line_at
from archproof.languages.swift.syntax import SwiftWalker
from archproof.languages.syntax import normalised

_DATABASE = rb"(?:db|database|transaction|tx)\b"
# `Todo.query(on: req.db)`, and `req.db.query(Todo.self)`.
_CALL = re.compile(
    rb"\.(\w+)\((?:[^()]|\([^()]{0,200}\)){0,200}?\bon:\s*(?:\w+\.){0,4}%b|\b%b\s*\.(\w+)\s*[({]"
    % (_DATABASE, _DATABASE)
)


def _read(suffix: str, content: bytes) -> list[tuple[str, int]]:
    code = code_of(normalised(content), SwiftWalker.lexis).text
    offsets: dict[bytes, int] = {}
    for call in _CALL.finditer(code):
        offsets.setdefault(call[1] or call[2], call.start())
    return [(method.decode(), line_at(code, offset)) for method, offset in offsets.items()]


DATABASE_CALLS = Reader("swift-database-calls", _read)
