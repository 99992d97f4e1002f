"""Nodes, resources, components and services: the declarations whose body is `key: value` pairs."""

import re
from collections.abc import Collection
from itertools import takewhile
from typing import NamedTuple

from archproof.formats.globs import glob_problem
from archproof.model.errors import did_you_mean
from archproof.model.text import printable
from archproof.spec.declarations import Component, Inert, Infrastructure
from archproof.spec.parsing.cursor import Cursor
from archproof.spec.syntax import Namespace
from archproof.spec.tokens import Token
from archproof.spec.vocabulary import INFRASTRUCTURE_PROPERTIES, NODE_TYPES, RESOURCE_TYPES, ROLES

_REFERENCE_KEYS: dict[str, Namespace] = {"runs_on": "node", "repo": "repo"}
_REFERENCE_LIST_KEYS: dict[str, Namespace] = {
    "implements": "contract",
    "consumes": "contract",
    "handles": "data type",
}
_SINGLE_KEYS = (
    "paths",
    "each",
    "owner",
    "role",
    "layer",
    "optional",
    "exclusive",
    *_REFERENCE_KEYS,
)
_LIST_KEYS = ("exclude", "public", "tags", *_REFERENCE_LIST_KEYS)
_COMPONENT_KEYS = (*_SINGLE_KEYS, *_LIST_KEYS)
_ADDRESS_HINTS = {
    "host": 'give one name in quotes, with no scheme, port or wildcard, as in "orders-db"',
    "database": 'give one name in quotes, with no wildcard, as in "orders"',
}
_ADDRESS_PART = re.compile(r"[\w.-]+")
_INFRASTRUCTURE_KEYS = (*INFRASTRUCTURE_PROPERTIES, *_ADDRESS_HINTS)
_ONE_GLOB_HINT = 'join several globs with braces, as in "{src,lib}/**"'


class Property(NamedTuple):
    key: Token
    values: tuple[Token, ...]


def node(cursor: Cursor, name: Token) -> Infrastructure:
    return _infrastructure(cursor, name, "node", NODE_TYPES)


def resource(cursor: Cursor, name: Token) -> Infrastructure:
    return _infrastructure(cursor, name, "resource", RESOURCE_TYPES)


def service(cursor: Cursor, name: Token) -> Inert:
    keys = {
        entry.key.text for entry in cursor.block(_free_property, Cursor.at_key, semicolons=False)
    }
    for required in ("runs_on", "failure_mode"):
        if required not in keys and cursor.intact:
            cursor.problems.error(name, f"service {name} has no '{required}'")
    return Inert("service", name.text, name.span)


def component(cursor: Cursor, name: Token) -> Component:
    properties = cursor.block(_component_property, Cursor.at_key, semicolons=False)
    single: dict[str, str] = {}
    lists: dict[str, dict[str, None]] = {key: {} for key in _LIST_KEYS}
    for key, values in properties:
        meaning = "paths" if key.text == "directory" else key.text
        if meaning in lists:
            lists[meaning].update((value.value, None) for value in values)
        elif meaning not in _SINGLE_KEYS:
            _warn_of_unknown_key(cursor, key, _COMPONENT_KEYS)
        elif values:
            if meaning in single:
                hint = _ONE_GLOB_HINT if meaning in ("paths", "each") else None
                cursor.problems.warning(key, f"{key} is repeated; only the last counts", hint)
            single[meaning] = values[0].value
    if "paths" in single and "each" in single:
        cursor.problems.error(name, f"component {name} has both 'paths' and 'each'", "keep one")
    elif "paths" not in single and "each" not in single and cursor.intact:
        _report_missing_paths(cursor, name, properties)
    return Component(
        name.text,
        name.span,
        paths=single.get("paths"),
        each=single.get("each"),
        exclude=tuple(lists["exclude"]),
        public=tuple(lists["public"]),
        owner=single.get("owner"),
        runs_on=single.get("runs_on"),
        role=single.get("role"),
        layer=single.get("layer"),
        repo=single.get("repo"),
        implements=tuple(lists["implements"]),
        consumes=tuple(lists["consumes"]),
        handles=tuple(lists["handles"]),
        optional=single.get("optional") == "true",
        exclusive=single.get("exclusive") == "true",
        tags=tuple(lists["tags"]),
    )


def glob(cursor: Cursor, of_folders: bool = False) -> Token:
    return _checked_glob(cursor, cursor.string("a glob"), of_folders)


def _checked_glob(cursor: Cursor, token: Token, of_folders: bool = False) -> Token:
    if problem := glob_problem(token.value, of_folders):
        cursor.problems.error(token, printable(problem))
    return token


def _infrastructure(
    cursor: Cursor, name: Token, keyword: str, types: Collection[str]
) -> Infrastructure:
    cursor.expect(":")
    kind = cursor.word(f"a {keyword} type")
    parameter = None
    if cursor.accept("("):
        parameter = cursor.word("a parameter").text
        cursor.expect(")")
    if kind.text not in types and kind.text in NODE_TYPES | RESOURCE_TYPES:
        other = "resource" if keyword == "node" else "node"
        cursor.problems.error(kind, f"{kind} is a {other} type", f"declare {name} as a {other}")
        cursor.intact = False
    elif not cursor.problems.require_one_of(kind, f"{keyword} type", types):
        cursor.intact = False

    settings: dict[str, str] = {}
    for key, values in cursor.block(_free_property, Cursor.at_key, semicolons=False):
        if key.text not in _INFRASTRUCTURE_KEYS:
            _warn_of_unknown_key(cursor, key, _INFRASTRUCTURE_KEYS)
        elif key.text in settings:
            cursor.problems.warning(key, f"{key} is repeated; only the first counts")
        elif not values:
            cursor.problems.error(key, f"{key} has no value")
        elif key.text in _ADDRESS_HINTS:
            settings[key.text] = values[0].value
            if len(values) > 1 or not _ADDRESS_PART.fullmatch(values[0].value):
                message = f"this {key.text} can match no connection"
                cursor.problems.error(values[0], message, _ADDRESS_HINTS[key.text])
        else:
            settings[key.text] = values[0].value
            if keyword == "node" or key.text != "connectivity":  # aglc lets a resource have any
                choices = INFRASTRUCTURE_PROPERTIES[key.text]
                cursor.problems.require_one_of(values[0], f"{key.text} value", choices)
            _warn_of_extra_values(cursor, key, values)
    return Infrastructure(name.text, kind.text, name.span, parameter, **settings)


def _key(cursor: Cursor, known: Collection[str]) -> Token:
    if cursor.token.kind != "word":
        raise cursor.unexpected("a key")
    if not cursor.at_key() and cursor.token.text not in known:
        raise cursor.unexpected("a 'key: value' pair", near=known)
    key = cursor.take()
    cursor.expect(":")
    return key


def _free_property(cursor: Cursor) -> Property:
    return Property(_key(cursor, _INFRASTRUCTURE_KEYS), _free_values(cursor))


def _free_values(cursor: Cursor) -> tuple[Token, ...]:
    values = []
    while not (cursor.at_key() or cursor.at(";") or cursor.at_end_of_block()):
        if not cursor.accept(","):
            values.append(cursor.take_any())
    return tuple(values)


def _component_property(cursor: Cursor) -> Property:
    key = _key(cursor, _COMPONENT_KEYS)
    values = _component_values(cursor, key)
    cursor.accept(",")
    return Property(key, values)


def _component_values(cursor: Cursor, key: Token) -> tuple[Token, ...]:
    if key.text in _REFERENCE_KEYS:
        return (cursor.reference(_REFERENCE_KEYS[key.text]),)
    if key.text in _REFERENCE_LIST_KEYS:
        return cursor.separated(",", lambda: cursor.reference(_REFERENCE_LIST_KEYS[key.text]))
    match key.text:
        case "paths" | "directory" | "each":
            pattern = glob(cursor, of_folders=key.text == "each")
            cursor.accept(",")
            if cursor.token.kind == "string":
                raise cursor.fail(cursor.token, f"{key} takes one glob", _ONE_GLOB_HINT)
            return (pattern,)
        case "exclude" | "public":
            return _glob_list(cursor, key)
        case "tags":
            return tuple(token for token in _free_values(cursor) if token.text not in ("[", "]"))
        case "role":
            role = cursor.word("a role")
            if not cursor.problems.require_one_of(role, "role", ROLES):
                cursor.intact = False
            return (role,)
        case "layer":
            return (cursor.word("a layer"),)
        case "optional" | "exclusive":
            values = _free_values(cursor)
            # aglc skips this key whatever it holds, so another value cannot be an error.
            if [value.value for value in values] not in (["true"], ["false"]):
                cursor.problems.warning(key, f"{key} takes true or false, and counts as false")
                return ()
            return values
        case "owner":
            values = _free_values(cursor)
            if len(values) > 1 and values[0].text == "@":  # a handle, as CODEOWNERS has them
                values = (values[0].through(values[1]), *values[2:])
            _warn_of_extra_values(cursor, key, values)
            return values
    return _free_values(cursor)


def _glob_list(cursor: Cursor, key: Token) -> tuple[Token, ...]:
    # aglc skips these keys whatever they hold, so `public: true` has to stay valid.
    values = [token for token in _free_values(cursor) if token.text not in ("[", "]")]
    # Stop at a stray word: in `exclude: "a" public "b"`, "b" must not be excluded.
    globs = list(takewhile(lambda token: token.kind == "string", values))
    message = f"{key} takes globs in double quotes"
    if not values:
        cursor.problems.warning(key, message)
    elif len(globs) < len(values):
        stray = values[len(globs)]
        cursor.problems.warning(stray, f"{message}; {stray.through(values[-1])} is ignored")
    return tuple(_checked_glob(cursor, token) for token in globs)


def _warn_of_unknown_key(cursor: Cursor, key: Token, known: Collection[str]) -> None:
    cursor.problems.warning(key, f"unknown key {key} is ignored", near=known)


def _warn_of_extra_values(cursor: Cursor, key: Token, values: tuple[Token, ...]) -> None:
    if len(values) > 1:
        cursor.problems.warning(values[1], f"{key} takes one value; {values[1]} is ignored")


def _report_missing_paths(cursor: Cursor, name: Token, properties: list[Property]) -> None:
    # A refused spec shows no warnings, so the error itself has to name a misspelt key.
    for key, _ in properties:
        if key.text not in _COMPONENT_KEYS and (hint := did_you_mean(key.text, ("paths", "each"))):
            cursor.problems.error(key, f"component {name} has {key} but no 'paths'", hint)
            return
    cursor.problems.error(name, f"component {name} has no 'paths'", 'add paths: "<glob>"')
