"""The readers of behaviour, which are cached by content like any other."""

import re
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any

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

# By the language's name: its lowering's module and class, and its grammar.
LOWERINGS = {
    "TypeScript/JavaScript": ("typescript", "TypeScript", ""),
    "Python": ("python", "Python", "tree_sitter_python"),
    "C#": ("csharp", "CSharp", "tree_sitter_c_sharp"),
    "Java": ("java", "Java", "tree_sitter_java"),
    "Kotlin": ("kotlin", "Kotlin", "tree_sitter_kotlin"),
}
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
    for root, source in _trees(suffix, content):
        flow.walk(language.lower(root))
        named = nodes_at(root, source, _LOCATOR)
        locators += [
            line_of(each)
            for each in named
            if text_of(each) == "IServiceProvider" and each.type == "identifier"
        ]
        damage += list(_damage(root, source))
    acts = [act._replace(place=act.place[:])[:] for act in flow.acts]  # type: ignore[arg-type]
    return acts, [each[:] for each in flow.classes], locators, damage


def _methods(suffix: str, content: bytes) -> Sequence[Any]:
    ((root, source),) = _trees(suffix, content)
    return [each[:] for each in methods_in(root)], list(_damage(root, source))


BEHAVIOUR = Reader("behaviour", _behaviour)
METHODS = Reader("csharp-methods", _methods)
