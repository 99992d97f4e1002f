"""Which extension a call such as `order.total()` means, as far as the source shows it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from archproof.languages.names.index import Entry
from archproof.languages.names.lookup import Lookup, takes
from archproof.languages.names.outline import (
    NOT_CALLED,
    PERHAPS,
    REFERENCED,
    Reference,
    Role,
    last_of,
    shown,
)

_TOP_TYPES = ("", "Any", "Object", "object")


class ExtensionChoice(NamedTuple):
    entries: Sequence[Entry] = ()
    certain: bool = False  # no member of the receiver can be meant instead


def choose(lookup: Lookup, call: Reference, named_types: Iterable[Entry]) -> ExtensionChoice:
    """`named_types` are the types that the calling file names: the likely receivers."""
    candidates = [
        entry for entry in visible_extensions(lookup, call.scope, call.name) if _fits(entry, call)
    ]

    if not candidates:
        return ExtensionChoice()

    is_common = call.name in lookup.rules.common_members
    written, is_guess = call.receiver.removeprefix(PERHAPS), call.receiver.startswith(PERHAPS)
    receiver = lookup.resolve(call.scope, written, "name" if is_guess else "type")
    if not written or (is_guess and not receiver.types):
        return ExtensionChoice(
            candidates,
            not is_common and not any(_has_member(lookup, call, [e]) for e in named_types),
        )

    if receiver.types and _has_member(lookup, call, receiver.types):
        return ExtensionChoice()
    outside, ancestry = [receiver.outside_name or written], []
    if receiver.types:
        outside = lookup.outside_bases(receiver.types[0].full_name, receiver.types)
        ancestry = lookup.ancestry(receiver.types[0].full_name, receiver.types)
    levels = {parts[0].full_name: level for level, parts in enumerate(ancestry)}
    levels |= {_simple(name): len(ancestry) for name in outside}
    exact: dict[int, list[Entry]] = {}
    possible = []
    for candidate in candidates:
        written = candidate.declared.receiver or ""
        extended = lookup.of(candidate).resolve(candidate.declared.scope, written, "type").types
        name = extended[0].full_name if extended else _simple(written)
        if name in levels:
            exact.setdefault(levels[name], []).append(candidate)
        elif name in _TOP_TYPES or (
            extended[0].declared.kind == "alias"
            if extended
            else outside and name not in lookup.rules.final_types
        ):
            possible.append(candidate)
    certain = not (is_common and outside)
    return ExtensionChoice(exact[min(exact)] if exact else possible, certain)


def is_declared(lookup: Lookup, call: Reference) -> bool:
    """Whether the source shows that a type of the repository has the member."""
    types = lookup.resolve(call.scope, call.receiver.removeprefix(PERHAPS), "type").types
    return bool(types) and _has_member(lookup, call, types)


def _has_member(lookup: Lookup, call: Reference, types: Sequence[Entry]) -> bool:
    role: Role = "call" if call.arguments >= 0 else "value"
    return bool(lookup.member(types[0].full_name, call.name, role, call.arguments, types))


def _fits(entry: Entry, call: Reference) -> bool:
    if call.recovered or call.arguments == REFERENCED:
        return True
    is_property = entry.declared.kind == "property"
    return is_property == (call.arguments == NOT_CALLED) and takes(entry, call.arguments)


def _simple(name: str) -> str:
    """Returns the last name of an outside type, by which its spellings can be compared."""
    return last_of(shown(name))


def visible_extensions(lookup: Lookup, start: int, name: str) -> list[Entry]:
    ranked: list[tuple[int, Entry]] = []
    for scope in lookup.outward(start):
        if lookup.outline.scopes[scope].is_type:
            continue
        imports = lookup.imports(scope)
        for statement in imports.get(name, ()):
            steps = lookup.imported(scope, statement).steps
            ranked += [(0, entry) for entry in (steps[-1] if steps else ())]
        ranked += lookup.declared(lookup.outline.scopes[scope].container, name)
        for imported in imports.get("", ()):
            target = lookup.imported(scope, imported)
            if target.outside_name:
                ranked += lookup.declared(target.outside_name, name)
            for holder in target.types:
                beside = holder.outline.entries.get((holder.declared.container, name), ())
                ranked += [(0, entry) for entry in beside]
    # Rank tells copies of one function apart, so it applies within each namespace.
    by_container: dict[str, list[tuple[int, Entry]]] = {}
    for rank, entry in dict.fromkeys(ranked):
        if entry.declared.receiver is not None:
            by_container.setdefault(entry.declared.container, []).append((rank, entry))
    return [entry for group in by_container.values() for entry in lookup.nearest(group)]
