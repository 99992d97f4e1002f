"""A file's package, without parsing it. Lookup then parses only the packages that it enters."""

import re

from archproof.languages.syntax import normalised

_PART = r"(?:[\w$]+|`[^`\n]+`)"
_HEADER = re.compile(
    rf"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"
    |\bpackage\s+(?P<package>{_PART}(?:\s*\.\s*{_PART})*)
    |^(?P<past>import|class|interface|enum|record|fun|val|var|object)\b""",
    re.S | re.M | re.X,
)


def package_in(source: bytes) -> str:
    first = next(
        (m for m in _HEADER.finditer(source.decode(errors="replace")) if m.lastgroup), None
    )
    return re.sub(r"[\s`]", "", first["package"] or "") if first else ""


def read_package(suffix: str, content: bytes) -> str:
    return package_in(normalised(content))
