"""Which classes a value of unknown type could have, where every signature states its types.

Such a value came out of a generic type or a library. Its class is then named in the file itself, or
in a declaration that the file uses.
"""

from collections.abc import Callable, Sequence

from archproof.model.symbols import Symbol, Use

UsesOf = Callable[[Symbol], Sequence[Use]]


def possible_receivers(
    uses: Sequence[Use], uses_of: UsesOf, bases_of: Callable[[Symbol], Sequence[Symbol]]
) -> set[Symbol]:
    """`uses` are those of one file."""
    unknown = {use.target.last_part for use in uses if use.target.may_be_any}
    pending = [symbol for use in uses for symbol in (*_named(use), *use.source.enclosing)]
    seen: set[Symbol] = set()
    while pending:
        if (symbol := pending.pop()) in seen:
            continue
        seen.add(symbol)
        if symbol.is_class:
            pending += bases_of(symbol)
            pending += (m for name in unknown & symbol.members.keys() for m in symbol.members[name])
        elif symbol.parent and symbol.parent.is_class:
            pending.append(symbol.parent)
        # A type may be left to the compiler, so what the code makes counts too.
        named = (other for use in uses_of(symbol) for other in _named(use))
        pending += (
            o if o.is_class else o.parent or o
            for o in named
            if o.is_class or o.kind == "constructor"
        )
    return seen


def _named(use: Use) -> Sequence[Symbol]:
    return (*use.target.symbols, *filter(None, [use.target.receiver]))
