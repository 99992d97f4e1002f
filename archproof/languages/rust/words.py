"""The paths and names of a Rust file that a glob import could have brought in."""

import re

from archproof.languages.analysis import Reader
from archproof.languages.rust.lexing import Code

# A name in lower case that is not called and starts no path is most likely a variable.
_USED = re.compile(rb"(?<![\w.'])(?<!::)(?:\w++(?:::\w++)+|[A-Z]\w*+|\w++(?=[(!]|::<))")
_DECLARED = re.compile(rb"\b(?:fn|struct|enum|union|trait|type|mod|const|static|let)\s+(\w+)")


def _read(suffix: str, content: bytes) -> list[tuple[str, int]]:
    code = Code(content)
    lines: dict[bytes, int] = {}
    declared = set(_DECLARED.findall(code.text))
    for used in _USED.finditer(code.text):
        if used[0] not in lines and used[0].partition(b"::")[0] not in declared:
            lines[used[0]] = code.line_at(used.start())
    return [(path.decode(), line) for path, line in lines.items()]


WORDS = Reader("rust-words", _read)
