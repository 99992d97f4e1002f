"""The readers of behaviour, which are cached by content like any other."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from tree_sitter import Node

from archproof.extract.behaviour.dialects import DIALECTS
from archproof.extract.behaviour.methods import methods_in
from archproof.extract.behaviour.minimal_apis import endpoints_in
from archproof.extract.behaviour.walker import Walker
from archproof.languages import BY_SUFFIX, ir
from archproof.languages.analysis import Reader
from archproof.languages.nodes import children_of, line_at, passed_over
from archproof.languages.syntax import error_nodes, line_of, nodes_at, text_of
from archproof.languages.trees import trees_of
from archproof.model.behaviour import Act, CodePosition

T = TypeVar("T")

_LOCATOR = re.compile(rb"\bIServiceProvider\b")
_CAPITALISED = re.compile(rb"(?<!\w)[A-Z\xc0-\xff]")
Damage = tuple[int, str]  # a line that the grammar fails on, and the words that it could hide


def _damage(suffix: str, root: Node, source: bytes) -> Iterator[Damage]:
    if (offset := passed_over(root, source)) is not None:
        yield line_at(source, offset), _words(source[offset:])
    if not root.has_error:
        return
    if DIALECTS[BY_SUFFIX[suffix].name].errors_spread:
        yield line_of(next(error_nodes(root), root)), _words(source)
        return
    lines = source.split(b"\n")
    for node in error_nodes(root):
        yield line_of(node), _words(b" ".join(lines[node.start_point[0] : node.end_point[0] + 1]))


def _words(text: bytes) -> str:
    return " ".join(sorted(set(re.findall(r"\w+", text.decode().lower()))))


def _statements(suffix: str, root: Node) -> tuple[ir.Expr, ...]:
    language = BY_SUFFIX[suffix]
    assert language.lowering, "every language with a dialect has one"
    return ir.read_all(language.load(language.lowering)().statements(children_of(root)))


def _identifiers(root: Node, source: bytes, start: re.Pattern[bytes]) -> Iterator[Node]:
    """Finds names wherever they stand, also in the types that the IR shortens or leaves out."""
    return (node for node in nodes_at(root, source, start) if node.type == "identifier")


def _behaviour(suffix: str, content: bytes) -> Sequence[Any]:
    walker, locators, damage = Walker(DIALECTS[BY_SUFFIX[suffix].name]), [], []
    acts: list[Act] = []
    seen: set[str] = set()
    for root, source in trees_of(suffix, content):
        walker.walk_all(_statements(suffix, root))
        acts += _unseen(walker.acts, seen)
        walker.acts.clear()
        named = _identifiers(root, source, _LOCATOR)
        locators += [line_of(node) for node in named if text_of(node) == "IServiceProvider"]
        damage += list(_damage(suffix, root, source))
    plain = [act._replace(place=act.place[:])[:] for act in acts]  # type: ignore[arg-type]
    return (
        plain,
        _distinct(holder[:] for holder in walker.classes),
        _distinct(locators),
        _distinct(damage),
    )


def _unseen(acts: Sequence[Act], seen: set[str]) -> list[Act]:
    """Leaves out the functions that an earlier `#if` variant of the file had too.

    A function that differs is kept whole, since rules pair the acts of one function.
    """
    functions: dict[int, list[object]] = {}
    for act in acts:
        functions.setdefault(act.place.serial, []).append(act._replace(place=CodePosition()))
    keys = {serial: repr(own) for serial, own in functions.items()}
    new = {serial for serial, key in keys.items() if key not in seen}
    seen.update(keys.values())
    return [act for act in acts if act.place.serial in new]


def _distinct(items: Iterable[T]) -> list[T]:
    return list({repr(item): item for item in items}.values())


def _methods(suffix: str, content: bytes) -> Sequence[Any]:
    """Returns the methods, the damage, and the lines of endpoints with handlers elsewhere."""
    methods, damage, unseen = [], [], []
    for root, source in trees_of(suffix, content):
        statements = _statements(suffix, root)
        endpoints = list(endpoints_in(statements)) if b"Map" in source else []
        nodes = _identifiers(root, source, _CAPITALISED)
        names = [(node.start_byte, text) for node in nodes if (text := text_of(node))[:1].isupper()]
        methods += [method[:] for method in methods_in(statements, endpoints, names)]
        damage += list(_damage(suffix, root, source))
        unseen += [endpoint.call.start_line for endpoint in endpoints if not endpoint.handlers]
    return _distinct(methods), _distinct(damage), _distinct(unseen)


BEHAVIOUR = Reader("behaviour", _behaviour)
METHODS = Reader("csharp-methods", _methods)
