"""Reads where a driver connects from the arguments and options that it is given."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from archproof.deployment.products import product_named_in, product_of_scheme
from archproof.extract.connections.names import (
    ADDRESS_OPTION,
    DATABASE_OPTION,
    DIALECT_OPTION,
    simplified,
)
from archproof.extract.connections.templates import Part, Target, name_in, targets_in
from archproof.extract.endpoints.evaluation.alternatives import alternatives
from archproof.extract.endpoints.evaluation.texts import Pieces, expand, holes, literal
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    External,
    Items,
    Record,
    Text,
    Unknown,
    Value,
)
from archproof.languages.relational import ANY_RELATIONAL
from archproof.languages.technologies import dialect_of
from archproof.model.budget import Site, spend
from archproof.model.fact_data import ConnectionData
from archproof.model.facts import Fact
from archproof.model.refs import DatastoreRef

_MAX_DEPTH = 8
_GIVEN = "<given>"
_VAGUE = (ANY_RELATIONAL, "message_queue", "message_bus", "cache", "")
_IS_ADDRESS = re.compile(r"://|^jdbc:|:\d{2,5}\b|[=@]")
# These hold no address, or get theirs from a call that is read by itself.
_NO_ARGUMENT = re.compile(r"(?i)ctx|context|Properties\(|HashMap\(")


class Opening(NamedTuple):
    """A call that connects. Its arguments are read last, since later code may fill them in."""

    site: Site
    technology: str
    arguments: Sequence[Value]
    takes_host: bool = False  # a bare name among its arguments is a host
    is_sure: bool = False  # it connects even if it is given no address
    caller: str | None = None


class Options(NamedTuple):
    """The texts among some arguments, by what they say."""

    addresses: list[Pieces]
    databases: list[Pieces]
    dialects: list[str]


def made_by_driver(name: str, arguments: Sequence[Value]) -> External:
    """The result of a driver's call, such as its options. It keeps what the call was given."""
    return External(f"{name}()", (Record({_GIVEN: Items(list(arguments))}),))


def arguments_of(value: Value) -> Items | None:
    """The inverse of `made_by_driver`, or None for any other value."""
    holder = value.arguments[0] if type(value) is External and value.arguments else None
    given = holder.fields.get(_GIVEN) if type(holder) is Record else None
    return given if type(given) is Items else None


def options_of(opening: Opening) -> Options:
    options, unnamed = Options([], [], []), []
    for key, value in _leaves("", Items(list(opening.arguments)), _MAX_DEPTH):
        if ADDRESS_OPTION.fullmatch(key):
            options.addresses.extend(expand(value))
        elif DATABASE_OPTION.fullmatch(key):
            options.databases.extend(expand(value))
        elif type(value) is str and (DIALECT_OPTION.fullmatch(key) or _is_dialect(value, opening)):
            options.dialects.append(value)
        elif not key and not (type(value) is Unknown and _NO_ARGUMENT.fullmatch(value.name)):
            unnamed.append(value)
    # Only the first is read, since a user and a password may follow it.
    for pieces in expand(unnamed[0]) if unnamed and not options.addresses else ():
        if opening.takes_host or holes(pieces) or _IS_ADDRESS.search(literal(pieces) or ""):
            options.addresses.append(pieces)
    return options


def facts_of(opening: Opening, options: Options) -> Iterator[Fact]:
    targets = [target for pieces in options.addresses for target in targets_in(pieces)]
    for target in targets or ([Target()] if opening.is_sure or options.dialects else []):
        technology = _technology(opening.technology, target.scheme, options.dialects)
        for database in map(name_in, options.databases) if options.databases else [target.database]:
            if technology == "sqlite":  # Its address is the path of a file.
                target, database = Target(), Part()
            if technology:
                yield _fact(opening, technology, target._replace(database=database))


def _is_dialect(text: str, opening: Opening) -> bool:
    return opening.technology in _VAGUE and text.isalnum() and dialect_of(text) is not None


def _leaves(key: str, holder: Value, depth: int) -> Iterator[tuple[str, Value]]:
    """The texts and holes in a value, each with the name of the option that holds it."""
    choices = alternatives(holder)
    if choices and all(_is_text(choice) for choice in choices):
        yield key, holder
        return
    for value in choices if depth else [UNKNOWN]:
        spend()
        if _is_text(value):
            yield key, value
        elif type(value) is Items:
            for item in value.values:
                yield from _leaves(key, item, depth - 1)
        elif type(value) is Record:
            for name, field in list(value.fields.items()):
                yield from _leaves(simplified(name), field, depth - 1)
                if name in value.overridable:
                    yield simplified(name), UNKNOWN
            for source in value.rest:
                yield from _leaves("", source, depth - 1)
        elif type(value) is External and (given := arguments_of(value)) is not None:
            yield from _leaves(key, given, depth - 1)
        elif type(value) is External and not _NO_ARGUMENT.match(value.name):
            yield key, UNKNOWN


def _is_text(value: Value) -> bool:
    return type(value) in (str, Text, Unknown) or (type(value) is Items and value.is_text)


def _technology(of_driver: str, scheme: str, dialects: Sequence[str]) -> str:
    """A driver that serves several products leaves the choice to its arguments."""
    if of_driver not in _VAGUE:
        return of_driver
    named = (product_named_in(dialect) or dialect_of(dialect) for dialect in dialects)
    return product_of_scheme(scheme) or next(filter(None, named), of_driver)


def _fact(opening: Opening, technology: str, target: Target) -> Fact:
    host, database = target.host, target.database
    place = "/".join(filter(None, [host.text, database.text])) if host.text else ""
    evidence = f"Connects to {technology}{f' at {place}' if place else ''}"
    if host.settings:
        evidence += f"{', or' if place else ''} where {host.settings[0]} says"
    port = str(target.port) if target.port else None
    return Fact(
        "opens_connection",
        opening.site.line,
        evidence,
        target=DatastoreRef(technology, host.text, database.text),
        data=ConnectionData(host.settings, database.settings, port, opening.caller),
    )
