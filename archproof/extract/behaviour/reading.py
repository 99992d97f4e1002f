"""The readers of behaviour, which are cached by content like any other."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any, TypeVar

from tree_sitter import Node

from archproof.extract.behaviour.flow import Flow
from archproof.extract.behaviour.methods import methods_in
from archproof.extract.behaviour.minimal_apis import endpoints_in
from archproof.languages import BY_SUFFIX
from archproof.languages.analysis import Reader
from archproof.languages.nodes import line_at, passed_over
from archproof.languages.syntax import (
    error_nodes,
    line_of,
    nodes_at,
    text_of,
)
from archproof.languages.trees import trees_of
from archproof.model.behaviour import Act, Place

T = TypeVar("T")

# By the language's name: its lowering's module and class.
LOWERINGS = {
    "TypeScript/JavaScript": ("typescript", "TypeScript"),
    "Python": ("python", "Python"),
    "C#": ("csharp", "CSharp"),
    "Java": ("java", "Java"),
    "Kotlin": ("kotlin", "Kotlin"),
}
# In recovering from an error, these grammars lose writes that are many lines from it.
_MISREAD_FAR_AWAY = ("Python", "Kotlin")
_LOCATOR = re.compile(rb"\bIServiceProvider\b")
Damage = tuple[int, str]  # a line that the grammar fails on, and the words that it could hide


def _damage(suffix: str, root: Node, source: bytes) -> Iterator[Damage]:
    if (offset := passed_over(root, source)) is not None:
        yield line_at(source, offset), _words(source[offset:])
    if not root.has_error:
        return
    if BY_SUFFIX[suffix].name in _MISREAD_FAR_AWAY:
        yield line_of(next(error_nodes(root), root)), _words(source)
        return
    lines = source.split(b"\n")
    for node in error_nodes(root):
        yield line_of(node), _words(b" ".join(lines[node.start_point[0] : node.end_point[0] + 1]))


def _words(text: bytes) -> str:
    return " ".join(sorted(set(re.findall(r"\w+", text.decode().lower()))))


def _behaviour(suffix: str, content: bytes) -> Sequence[Any]:
    module, name = LOWERINGS[BY_SUFFIX[suffix].name]
    language = getattr(import_module(f"archproof.extract.behaviour.languages.{module}"), name)()
    flow, locators, damage = Flow(language), [], []
    acts: list[Act] = []
    seen: set[str] = set()
    for root, source in trees_of(suffix, content):
        flow.walk(language.lower(root))
        acts += _unseen(flow.acts, seen)
        flow.acts.clear()
        named = nodes_at(root, source, _LOCATOR)
        locators += [
            line_of(node)
            for node in named
            if text_of(node) == "IServiceProvider" and node.type == "identifier"
        ]
        damage += list(_damage(suffix, root, source))
    plain = [act._replace(place=act.place[:])[:] for act in acts]  # type: ignore[arg-type]
    return plain, _once(holder[:] for holder in flow.classes), _once(locators), _once(damage)


def _unseen(acts: Sequence[Act], seen: set[str]) -> list[Act]:
    """Without the functions that an earlier variant of the file had too.

    One that differs is kept whole, since rules pair the acts of one function.
    """
    functions: dict[int, list[object]] = {}
    for act in acts:
        functions.setdefault(act.place.serial, []).append(act._replace(place=Place()))
    keys = {serial: repr(each) for serial, each in functions.items()}
    new = {serial for serial, key in keys.items() if key not in seen}
    seen.update(keys.values())
    return [act for act in acts if act.place.serial in new]


def _once(items: Iterable[T]) -> list[T]:
    return list({repr(each): each for each in items}.values())


def _methods(suffix: str, content: bytes) -> Sequence[Any]:
    """The methods, the damage, and the lines of endpoints whose handlers are in other files."""
    methods, damage, unseen = [], [], []
    for root, source in trees_of(suffix, content):
        endpoints = list(endpoints_in(root)) if b"Map" in source else []
        methods += [method[:] for method in methods_in(root, endpoints)]
        damage += list(_damage(suffix, root, source))
        unseen += [line_of(endpoint.call) for endpoint in endpoints if not endpoint.handlers]
    return _once(methods), _once(damage), _once(unseen)


BEHAVIOUR = Reader("behaviour", _behaviour)
METHODS = Reader("csharp-methods", _methods)
