"""Imports and full names that lead out of the repository."""

import re

from archproof.languages.names.lexing import words
from archproof.model.facts import Fact
from archproof.model.refs import PackageRef

_DOMAINS = words(
    "com org net io dev edu gov info app ai co me de fr uk nl ch it es eu cn ru jp br se no"
)
_STANDARD = re.compile(
    r"(java|jdk|sun|com\.sun|kotlin|org\.w3c\.dom|org\.xml\.sax|org\.ietf\.jgss|javax\.("
    r"accessibility|annotation\.processing|crypto|imageio|lang|management|naming|net|print|rmi"
    r"|script|security|smartcardio|sound|sql|swing|tools|transaction\.xa|xml(?!\.(bind|ws|soap))"
    r"))(\.|$)"
)
_ROOTS = _DOMAINS - {"it", "app", "info", "no"} | words(
    "java javax jakarta jdk sun kotlin kotlinx android androidx scala groovy"
)


def split(name: str, is_wildcard: bool = False) -> tuple[str, str]:
    """Returns the package and the first name in it. By convention, only types are capitalised."""
    parts = name.split(".")
    last = len(parts) if is_wildcard else max(len(parts) - 1, 1)
    at = next((at for at, part in enumerate(parts) if at and part[:1].isupper()), last)
    return ".".join(parts[:at]), "".join(parts[at : at + 1])


def is_full_name(name: str, is_type: bool) -> bool:
    """Whether a dotted name that no scope knows starts with a package, not with a variable."""
    package, symbol = split(name)
    head, *more = package.split(".")
    if not symbol or not head[:1].islower():
        return False
    if is_type:
        return True
    is_class = symbol[0].isupper() and not symbol.isupper()
    if head in _ROOTS:
        return bool(more)
    return is_class and bool(more)


def outside(package: str, symbol: str, line: int, verb: str) -> Fact:
    parts = package.split(".")
    target = PackageRef(
        # Its owner, so that a rule on any longer prefix matches too.
        name=".".join(parts[: 2 if parts[0] in _DOMAINS else 1]),
        module=package,
        symbols=(symbol,) if symbol else (),
        standard=_STANDARD.match(package) is not None,
    )
    return Fact("imports", line, f"{verb} '{package}.{symbol or '*'}'", target=target)
