"""Copes with code that the grammar rejects: its names and declarations come from its tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Language, Node

from archproof.languages.names.outline import Kind
from archproof.languages.nodes import line_at
from archproof.languages.syntax import Unparsable, error_nodes, line_of, parse

_WORD = r"[^\W\d]\w*+"
_TOKEN = re.compile(rf"(?P<name>{_WORD}(?:\s*+\. *+{_WORD})*+)|\w+|::|\.\.[.<]?|\S|\n")
_DIRECTIVE = rb"(?m)^(?:global )?(?:import|package|using(?! *\(| var\b))\b.*"
_NAMESPACE = re.compile(r"\bnamespace\s+[\w.]+\s*\{")
_CONFLICT = rb"(?m)^(?:<{7}|>{7}) "


def parsed(language: Language, source: bytes) -> Node | None:
    try:
        return parse(language, source).root_node
    except Unparsable:
        return None


def damaged_header(root: Node, code: bytes) -> tuple[str, int] | None:
    """Returns a problem and its line, if recovery may have taken an import for other code."""
    if marker := re.search(_CONFLICT, code):
        return "Has an unresolved merge conflict", line_at(code, marker.start())
    end = max((match.end() for match in re.finditer(_DIRECTIVE, code)), default=-1)
    error = next(error_nodes(root), None)
    if error is None or error.end_byte > end:
        return None
    return "A syntax error among the imports could hide one", line_of(error)


class Keywords(NamedTuple):
    declaring: dict[str, Kind]  # each is followed by the name that it declares
    directive: str  # a pattern for the start of a line that affects lookup, such as an import
    decorated_names: bool = False  # a type's name holds its arity, and an attribute's a suffix
    extension: str = "(?!)"  # a pattern that captures the name of an extension being declared


class Recovered(NamedTuple):
    names: dict[str, int]  # each with its first line
    members: dict[str, int]
    declarations: list[tuple[str, Kind, int]]  # only those outside all brackets but a namespace's
    directives: list[tuple[str, int, int]]  # each word with its line and its column


def scan(code: str, line: int, keywords: Keywords) -> Recovered:
    """`code` holds no comments or strings, and starts on `line`."""
    recovered = Recovered({}, {}, [], [])
    for number, text in enumerate(code.split("\n"), line):
        if directive := re.match(rf"\s*{keywords.directive}", text):
            recovered.directives.append(
                (directive[1], number, len(text[: directive.start(1)].encode()))
            )
    namespaces = {match.end() for match in _NAMESPACE.finditer(code)}
    declared, depth, previous = set(), 0, ""
    for token in _TOKEN.finditer(code):
        word = "".join(token[0].split())
        if token.lastgroup and word not in keywords.declaring:
            head, *rest = word.split(".")
            if keywords.decorated_names:
                word += _arity(code[token.end() : token.end() + 300])
                if previous == "[":
                    recovered.names.setdefault(f"{word}Attribute", line)
            if previous in keywords.declaring and not rest:
                declared.add(word)
                if depth == 0:
                    recovered.declarations.append((word, keywords.declaring[previous], line))
            elif previous == ".":
                rest.append(head)
            else:
                recovered.names.setdefault(word, line)
            for member in rest:
                recovered.members.setdefault(member, line)
        if token.end() not in namespaces:
            depth = max(depth + (word in ("{", "(")) - (word in ("}", ")")), 0)
        line += token[0].count("\n")
        previous = "" if previous == "::" else word  # `Foo::class` declares nothing
    for name in [name for name in recovered.names if name.partition(".")[0] in declared]:
        del recovered.names[name]
    return recovered


def exported(recovered: Recovered, code: str, keywords: Keywords) -> Iterator[tuple[str, int]]:
    """Yields the names that a whole file's tokens declare for other files, with their lines."""
    yield from ((name, line) for name, _, line in recovered.declarations)
    for extension in re.finditer(keywords.extension, code):
        yield extension[1], code.count("\n", 0, extension.start(1)) + 1


def _arity(following: str) -> str:
    """Returns the mark for the type arguments at the start of `following`, if it has any."""
    depth = commas = 0
    for letter in following if following.startswith("<") else "":
        depth += (letter in "<([") - (letter in ">)]")
        commas += letter == "," and depth == 1
        if not depth:
            return f"`{commas + 1}" if letter == ">" else ""
    return ""
