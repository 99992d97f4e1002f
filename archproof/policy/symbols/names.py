"""Whether a name in the code fits a pattern of the spec. The answer may be open."""

import re
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from fnmatch import translate
from functools import lru_cache

from archproof.formats.globs import alternatives
from archproof.model.symbols import Reference, Symbol

_WORD = re.compile(r"[A-Z][a-z0-9]+")
_ERRORS = frozenset({"Error", "Exception", "Throwable"})


class Fit(IntEnum):
    """`min` is "and", and `max` is "or"."""

    NO = 0
    MAYBE = 1
    YES = 2

    @property
    def opposite(self) -> "Fit":
        return Fit(2 - self)


def fit_if(holds: object) -> Fit:
    return Fit.YES if holds else Fit.NO


def best(fits: Iterable[Fit]) -> Fit:
    result = Fit.NO
    for fit in fits:
        if fit is Fit.YES:
            return fit
        result = max(result, fit)
    return result


def agreed(fits: Iterable[Fit]) -> Fit:
    """The answer for one of several candidates, where it is not known which."""
    distinct = set(fits)
    return Fit.MAYBE if len(distinct) > 1 else distinct.pop() if distinct else Fit.NO


class Pattern:
    """With a dot it means a full name, and without one the last part of a name.

    If it `has_members`, it also means whatever lies in a package or a class of that name.
    """

    def __init__(self, text: str, has_members: bool) -> None:
        self._globs = alternatives(text.replace("::", "."))
        self._has_members = has_members
        self._whole = _compiled(glob for glob in self._globs if "." in glob)
        self._last = _compiled(glob for glob in self._globs if "." not in glob)
        self._words = {word for glob in self._globs for word in glob.split(".")}
        # After a package or a class, `*` says nothing of a member whose owner is unknown.
        endings = (glob.rpartition(".")[2] for glob in self._globs)
        self._member = _compiled(ending for ending in endings if ending.strip("*"))
        self.fits_name = lru_cache(maxsize=4096)(self._fits_name)

    def _fits_name(self, name: str) -> bool:
        parts = name.split(".")
        ends = range(1, len(parts) + 1) if self._has_members else [len(parts)]
        return any(self._last(parts[n - 1]) or self._whole(".".join(parts[:n])) for n in ends)

    def fits_symbol(self, symbol: Symbol) -> bool:
        return any(map(self.fits_name, (symbol.title, *symbol.full_names)))

    def fit(self, reference: Reference) -> Fit:
        fit = agreed(fit_if(self.fits_symbol(symbol)) for symbol in reference.symbols)
        if fitting := [name for name in reference.names if self.fits_name(name)]:
            # Of the places that a name may come from, a pattern that spells it shows the true one.
            is_sure = len(fitting) == len(reference.names) or reference.word in self._words
            fit = max(fit, Fit.YES if is_sure else Fit.MAYBE)
        member = reference.last_part
        if reference.receiver and reference.receiver.kind != "file":
            owners = (reference.receiver.title, *reference.receiver.full_names)
            is_named = any(self._whole(f"{owner}.{member}") for owner in owners)
            is_inside = self._has_members and self.fits_symbol(reference.receiver)
            fit = max(fit, fit_if(is_named or is_inside))
        if reference.may_be_any and self._member(member):
            fit = max(fit, Fit.MAYBE)
        return fit

    def may_be_above(self, names: Sequence[str]) -> bool:
        """Whether a library's class may extend this one. Its source is not here to tell.

        It may if the two come from one vendor, or their names end in the same word.
        """
        return any(_kinship(glob) & _kinship(name) for glob in self._globs for name in names)


@lru_cache(maxsize=256)
def pattern(text: str, has_members: bool = False) -> Pattern:
    return Pattern(text, has_members)


def _compiled(globs: Iterable[str]) -> Callable[[str], bool]:
    match = re.compile("|".join(map(translate, globs)) or "(?!)").match
    return lambda name: match(name) is not None


def _kinship(name: str) -> set[str]:
    *package, last = name.split(".")
    nouns = [word for word in _WORD.findall(last) if word != "Base"][-1:]
    words = {"Error" if word in _ERRORS else word for word in nouns}
    # In `org.acme` and `com.acme`, the vendor is the second part.
    vendor = ".".join(package[: 2 if package and len(package[0]) <= 3 else 1])
    return words | {f"{vendor}."} if vendor else words
