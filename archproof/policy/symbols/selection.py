"""Which symbols a selector stands for. A component stands for all those in its files."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import cast

from archproof.model.symbols import KINDS, Aspect, Reference, Symbol, Symbols, Use
from archproof.policy.symbols.names import Fit, agreed, best, fit_if, pattern
from archproof.spec.declarations import SymbolKey
from archproof.spec.entities import Entities
from archproof.spec.rules import Selector

# The keys that need no name to be resolved are asked first.
_PLAIN_KEYS = ("kind", "named", "modifier", "in")
_USE_KEYS = {"calls": "call", "writes": "write"}


class Selection:
    def __init__(self, entities: Entities, table: Symbols) -> None:
        self.entities, self.table = entities, table
        self._sets = entities.spec.symbols
        self._declared_names: dict[str, bool] = {}
        self.fit = cache(self._fit)
        self.covers = cache(self._covers)
        self.files = cache(self._files)
        self._fit_of_set = cache(self._fit_of_set_now)

    def is_set(self, selector: Selector) -> bool:
        return selector.by == "name" and selector.name in self._sets

    def _files(self, selector: Selector) -> frozenset[str]:
        """The only files in which it can have symbols. No others need be read."""
        outline = self.entities.outline
        if not self.is_set(selector):
            components = self.entities.select(selector)
            return frozenset(path for name in components for path in outline.files.get(name, ()))
        files = frozenset(outline.owners)
        for key in (key for key in self._sets[selector.name].keys if key.name == "in"):
            places = [value for value in key.values if isinstance(value, Selector)]
            if not any(map(self.is_set, places)):  # a class may have methods in other files
                files &= self.files_of(places)
        return files

    def files_of(self, selectors: Iterable[Selector]) -> frozenset[str]:
        return frozenset[str]().union(*map(self.files, selectors))

    def candidates(self, selectors: Iterable[Selector]) -> Iterator[Symbol]:
        """Yields the declarations in those files."""
        by_file = self.table.declared_in(sorted(self.files_of(selectors)))
        return (symbol for symbols in by_file.values() for symbol in symbols[1:])

    def _fit(self, selector: Selector, symbol: Symbol) -> Fit:
        """Whether the symbol itself is selected."""
        whole, *exceptions = selector.parts
        if exceptions:
            fit = self.fit(whole, symbol)
            return fit and min(fit, best(self.fit(e, symbol) for e in exceptions).opposite)
        if symbol.file not in self.files(whole):
            return Fit.NO
        return self._fit_of_set(whole.name, symbol) if self.is_set(whole) else Fit.YES

    def _covers(self, selector: Selector, symbol: Symbol) -> Fit:
        """Whether the symbol, or one that it lies in, is selected."""
        whole, *exceptions = selector.parts
        around = symbol.enclosing if self.is_set(whole) else [symbol]
        fit = best(self.fit(whole, outer) for outer in around)
        return fit and min(fit, best(self.covers(e, symbol) for e in exceptions).opposite)

    def holder(self, selector: Selector, symbol: Symbol) -> Symbol:
        """The outermost symbol through which `covers` holds."""
        around = reversed(symbol.enclosing)
        return max(around, key=lambda outer: self.fit(selector.parts[0], outer))

    def targets(self, use: Use) -> tuple[Sequence[Symbol], bool]:
        """The declarations that a use may mean, and whether it surely means one of them."""
        target = use.target
        if target.may_be_any and not target.symbols and use.kind != "type":
            return self.table.members_called(target.last_part, use.source.file), False
        return target.symbols, True

    def _fit_of_set_now(self, name: str, symbol: Symbol) -> Fit:
        fit = fit_if(symbol.kind != "file")
        for key in self._keys[name]:
            fit = fit and min(fit, best(self._fit_of(key, v, symbol) for v in key.values))
        return fit

    @cached_property
    def _keys(self) -> dict[str, list[SymbolKey]]:
        return {
            name: sorted(declared.keys, key=lambda key: key.name not in _PLAIN_KEYS)
            for name, declared in self._sets.items()
        }

    def _fit_of(self, key: SymbolKey, value: str | Selector, symbol: Symbol) -> Fit:
        match key.name, value:
            case "kind", _:
                return fit_if(value in (symbol.kind, KINDS[symbol.kind]))
            case "named", str():
                return fit_if(pattern(value).fits_symbol(symbol))
            case "modifier", str():
                return fit_if(symbol.modifiers >= set(value.split()))
            case "in", Selector():
                outer = symbol.parent if self.is_set(value) else symbol
                return self.covers(value, outer or symbol)
            case "calls" | "writes", _:
                uses = (u for u in self._uses_within(symbol) if u.kind == _USE_KEYS[key.name])
                return best(self._fit_of_use(value, use) for use in uses)
            case "extends", _:
                bases = self.table.references(symbol, "extends")
                return best(self._fit_of_base(value, base) for base in bases)
        references = self.table.references(symbol, cast(Aspect, key.name))
        return best(self._fit_of_reference(value, reference) for reference in references)

    def _fit_of_reference(self, value: str | Selector, reference: Reference) -> Fit:
        if not (reference.symbols or reference.names):
            if isinstance(value, str) and "(" not in value and reference.word:
                return min(Fit.MAYBE, pattern(value).fit(reference._replace(may_be_any=True)))
            return Fit.MAYBE
        if isinstance(value, Selector):
            return agreed(self.fit(value, symbol) for symbol in reference.symbols)
        name, _, wanted = value.removesuffix(")").partition("(")
        fit = pattern(name).fit(reference)
        if fit and wanted:
            given = reference.arguments
            fits = (Fit.MAYBE if a is None else fit_if(fnmatchcase(a, wanted)) for a in given)
            return min(fit, best(fits))
        return fit

    def _fit_of_base(self, value: str | Selector, base: Reference) -> Fit:
        if not (base.symbols or base.names):
            return Fit.MAYBE
        fit = self._fit_of_reference(value, base)
        if fit or not (isinstance(value, str) and pattern(value).may_be_above(base.names)):
            return fit
        return Fit.NO if self._is_declared(value) else Fit.MAYBE

    def _is_declared(self, name: str) -> bool:
        """No library's class extends one of the repository's own."""
        if name not in self._declared_names:
            by_file = self.table.declared_in(list(self.entities.outline.owners))
            classes = (
                symbol for symbols in by_file.values() for symbol in symbols if symbol.is_class
            )
            self._declared_names[name] = any(map(pattern(name).fits_symbol, classes))
        return self._declared_names[name]

    def _fit_of_use(self, value: str | Selector, use: Use) -> Fit:
        if isinstance(value, str):
            return pattern(value, True).fit(use.target)
        targets, is_sure = self.targets(use)
        fit = agreed(self.covers(value, target) for target in targets)
        return fit if is_sure else min(fit, Fit.MAYBE)

    def _uses_within(self, symbol: Symbol) -> Iterator[Use]:
        yield from self.table.uses_by(symbol)
        for member in (member for same in symbol.members.values() for member in same):
            yield from self._uses_within(member)
