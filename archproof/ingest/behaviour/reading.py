"""The readers of behaviour, which are cached by content like any other."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any, TypeVar

from tree_sitter import Node

from archproof.ingest.analysis import Reader
from archproof.ingest.behaviour.flow import Flow
from archproof.ingest.behaviour.methods import methods_in
from archproof.ingest.languages import BY_SUFFIX
from archproof.ingest.sources import Unreadable
from archproof.ingest.syntax import (
    error_nodes,
    grammar,
    line_of,
    nodes_at,
    normalised,
    parse,
    text_of,
)
from archproof.model.behaviour import Act, Place

T = TypeVar("T")

# By the language's name: its lowering's module and class, and its grammar.
LOWERINGS = {
    "TypeScript/JavaScript": ("typescript", "TypeScript", ""),
    "Python": ("python", "Python", "tree_sitter_python"),
    "C#": ("csharp", "CSharp", "tree_sitter_c_sharp"),
    "Java": ("java", "Java", "tree_sitter_java"),
    "Kotlin": ("kotlin", "Kotlin", "tree_sitter_kotlin"),
}
_MOST_VARIANTS = 24
_LOCATOR = re.compile(rb"\bIServiceProvider\b")
Damage = tuple[int, str]  # a line that the grammar fails on, and the words that it could hide


def _trees(suffix: str, content: bytes) -> Iterator[tuple[Node, bytes]]:
    source = normalised(content)
    module = LOWERINGS[BY_SUFFIX[suffix].name][2]
    if module == "tree_sitter_kotlin":
        from archproof.ingest.languages.jvm.kotlin_spelling import respelt
        from archproof.ingest.languages.names.recovery import parsed

        source = respelt(source) + b"\n"
        if (root := parsed(grammar(module), source)) is None:
            raise Unreadable("the parser cannot recover from a syntax error in it")
        yield root, source
        return
    if module == "tree_sitter_c_sharp":
        from archproof.ingest.languages.csharp.syntax import CSharpWalker
        from archproof.ingest.languages.names.lexing import variants

        # The grammar passes over every branch of an `#if` but the first, and reports no error.
        for count, text in enumerate(variants(source, CSharpWalker.lexis)):
            if count == _MOST_VARIANTS:
                raise Unreadable("it has too many #if branches to read them all")
            yield parse(grammar(module), text + b"\n").root_node, text
        return
    if module:
        yield parse(grammar(module), source + b"\n").root_node, source
        return
    from archproof.ingest.languages.typescript.nodes import grammar_of
    from archproof.ingest.languages.typescript.reading import scripts_of

    for script, dialect in scripts_of(suffix, source):
        yield parse(grammar_of(dialect), script).root_node, script


def _damage(root: Node, source: bytes) -> Iterator[Damage]:
    lines = source.split(b"\n") if root.has_error else []
    for node in error_nodes(root):
        text = b" ".join(lines[node.start_point[0] : node.end_point[0] + 1]).decode()
        yield line_of(node), " ".join(sorted(set(re.findall(r"\w+", text.lower()))))


def _behaviour(suffix: str, content: bytes) -> Sequence[Any]:
    module, name, _ = LOWERINGS[BY_SUFFIX[suffix].name]
    language = getattr(import_module(f"archproof.ingest.behaviour.languages.{module}"), name)()
    flow, locators, damage = Flow(language), [], []
    acts: list[Act] = []
    seen: set[str] = set()
    for root, source in _trees(suffix, content):
        flow.walk(language.lower(root))
        acts += _unseen(flow.acts, seen)
        flow.acts.clear()
        named = nodes_at(root, source, _LOCATOR)
        locators += [
            line_of(each)
            for each in named
            if text_of(each) == "IServiceProvider" and each.type == "identifier"
        ]
        damage += list(_damage(root, source))
    plain = [act._replace(place=act.place[:])[:] for act in acts]  # type: ignore[arg-type]
    return plain, _once(each[:] for each in flow.classes), _once(locators), _once(damage)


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
    trees = list(_trees(suffix, content))
    methods = _once(each[:] for root, _ in trees for each in methods_in(root))
    return methods, _once(each for tree in trees for each in _damage(*tree))


BEHAVIOUR = Reader("behaviour", _behaviour)
METHODS = Reader("csharp-methods", _methods)
