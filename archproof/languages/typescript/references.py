"""What one file says about other modules, before any of it is resolved."""

import re
from typing import Literal, NamedTuple

from archproof.model.facts import GapKind

Form = Literal[
    "static",  # an import or export-from statement, or an import type
    "dynamic",  # import()
    "require",
    "path",  # a path from the file's own directory, with or without "./"
    "augmentation",  # declare module "…", which may as well name nothing
    "computed",  # the specifier holds the name of the construct
]


class Reference(NamedTuple):
    offset: int  # where the specifier starts, in bytes; it tells two references apart
    line: int
    specifier: str
    form: Form
    type_only: bool = False
    recovered: bool = False


class Doubt(NamedTuple):
    """A place past which the file may hold imports that were not found."""

    line: int
    cause: str
    kind: GapKind = "syntax_error"


class ScriptImports(NamedTuple):
    references: list[Reference]
    doubts: list[Doubt]


IDENTIFIER = rb"[\w$\x80-\xff]+"

_ESCAPE = re.compile(r"\\(?:u\{(0*[\da-fA-F]{1,5})\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|\n|(.))")
_TYPE_OPERATOR = re.compile(rb"\b(?:typeof|keyof)\s+$")
_AWAIT = re.compile(rb"\bawait\s+$")
_TYPE_MEMBER = re.compile(rb"\s*\.\s*(?!(?:then|catch|finally)\b)[\w$]")


def string_value(literal: bytes) -> str:
    """Returns the value of a literal that still has its quotes."""
    return _ESCAPE.sub(_unescaped, literal[1:-1].decode("utf-8", "replace"))


def _unescaped(escape: re.Match[str]) -> str:
    digits = escape[1] or escape[2] or escape[3]
    if digits is None:
        return escape[4] or ""
    return chr(int(digits, 16)).encode("utf-8", "replace").decode()


def is_import_type(source: bytes, start: int, end: int) -> bool:
    """Whether the `import("…")` between these offsets of TypeScript can only be a type.

    The grammar often takes such a type for a call, so the tokens around it decide.
    """
    before = source[max(start - 24, 0) : start]
    if _TYPE_OPERATOR.search(before):
        return True
    return bool(_TYPE_MEMBER.match(source, end)) and not _AWAIT.search(before)
