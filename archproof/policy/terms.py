"""SMT-LIB terms for the rules that are about names, numbers and states."""

import re
from collections.abc import Callable, Iterable
from fractions import Fraction

from archproof.model.behaviour import Guard

_NUMBER = re.compile(r"[+-]?([0-9]{1,100}(\.[0-9]{0,100})?|\.[0-9]{1,100})([eE][+-]?[0-9]{1,3})?")
_NOT_PLAIN = re.compile(r"[^ -~]|\\")
_LAST_CHARACTER = 0x2FFFF  # of SMT-LIB's alphabet


def text(value: str) -> str:
    def escaped(character: re.Match[str]) -> str:
        code = ord(character[0])
        return f"\\u{{{code:x}}}" if code <= _LAST_CHARACTER else f"\\u{{0}}{code:x};"

    return '"' + _NOT_PLAIN.sub(escaped, value).replace('"', '""') + '"'


def number_in(value: str) -> Fraction | None:
    """Reads a number exactly, so that 0.1 is a tenth."""
    return Fraction(value) if _NUMBER.fullmatch(value) else None


def real(number: Fraction) -> str:
    size = f"{abs(number.numerator)}.0"
    size = size if number.denominator == 1 else f"(/ {size} {number.denominator}.0)"
    return f"(- {size})" if number < 0 else size


def all_of(formulas: Iterable[str]) -> str:
    return _joined("and", "true", formulas)


def any_of(formulas: Iterable[str]) -> str:
    return _joined("or", "false", formulas)


def _joined(operator: str, neutral: str, formulas: Iterable[str]) -> str:
    parts = [item for item in dict.fromkeys(formulas) if item != neutral]
    return f"({operator} {' '.join(parts)})" if len(parts) > 1 else parts[0] if parts else neutral


def is_one_of(term: str, values: Iterable[str]) -> str:
    return any_of(f"(= {term} {text(value)})" for value in sorted(values))


def strings(*names: str) -> list[str]:
    return [f"(declare-const {name} String)" for name in names]


def has_values(**values: str) -> str:
    return all_of(f"(= {name} {text(value)})" for name, value in values.items())


def of_guard(guard: Guard, comparison: Callable[[tuple[str, ...], str, str], str]) -> str:
    """`comparison` gives "true" for one that it cannot use."""
    if guard[0] == "is":
        return comparison(*guard[1:])
    parts = [of_guard(part, comparison) for part in guard[1:]]
    return all_of(parts) if guard[0] == "and" else "true" if "true" in parts else any_of(parts)
