"""What a GraphQL operation selects below each root field, as the reads of its call."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import graphql

from archproof.formats.graphql_text import INSERTED, PLACEHOLDER
from archproof.model.fact_data import FieldRead

_MOST_READS = 2000
_DEEPEST = 100
_BLANKS = {"string_value": '""', "int_value": "0", "float_value": "0.5"}


class Document(NamedTuple):
    """An operation's or a fragment's text, and where it lies."""

    definitions: Sequence[Any]
    file: str  # empty for the file of the call
    line: int

    def line_of(self, node: Any) -> int:
        return int(self.line + node.loc.start_token.line - 1)


Fragments = Callable[[str], Sequence[Document]]  # finds the definitions of a name in other text


class RootField(NamedTuple):
    name: str | None  # such as "query user". None if it is known only at run time.
    line: int
    reads: tuple[FieldRead, ...]


def parse(text: str, file: str, line: int) -> Document | None:
    try:
        return Document(graphql.parse(text).definitions, file, line)
    except (graphql.GraphQLError, RecursionError):
        return None


def fragment_in(text: str, name: str, file: str) -> Document | None:
    """Cuts a fragment out of any file, since code passes fragments around in too many ways."""
    if start := re.search(rf"\bfragment\s+{name}\s+on\b", text):
        written, depth = PLACEHOLDER.sub(INSERTED, text[start.start() :]), 0
        for brace in re.finditer(r"[{}]", written):
            if (depth := depth + (1 if brace[0] == "{" else -1)) == 0:
                return parse(written[: brace.end()], file, text.count("\n", 0, start.start()) + 1)
    return None


def root_fields(document: Document, elsewhere: Fragments) -> Iterator[RootField]:
    for operation in document.definitions:
        if isinstance(operation, graphql.OperationDefinitionNode):
            yield from _Selections(document, operation, elsewhere).roots()


class _Selections:
    def __init__(self, document: Document, operation: Any, elsewhere: Fragments) -> None:
        self._document, self._operation, self._elsewhere = document, operation, elsewhere
        # A variable with a default may be passed wherever one that is never null may.
        self._variables = {
            node.variable.name.value: graphql.print_ast(node.type).removesuffix("!")
            + ("!" if node.default_value or isinstance(node.type, graphql.NonNullTypeNode) else "")
            for node in operation.variable_definitions or ()
        }

    def roots(self) -> Iterator[RootField]:
        pending = [
            (self._document, node, None) for node in self._operation.selection_set.selections
        ]
        spread: set[str] = set()
        for document, node, line in pending:
            # A field from another file's fragment is called at the line that spreads it.
            at: Any = line or document.line_of(node)
            if isinstance(node, graphql.FieldNode):
                if (name := node.name.value) == INSERTED:
                    yield RootField(None, at, ())
                elif not name.startswith("__"):
                    reads = self._bounded(document, node)
                    yield RootField(f"{self._operation.operation.value} {name}", at, reads)
                continue
            if isinstance(node, graphql.FragmentSpreadNode):
                if node.name.value in spread:
                    continue
                spread.add(node.name.value)
            for home, fragment in self._fragments(document, node):
                kept = None if home is self._document else at
                pending += ((home, inner, kept) for inner in fragment.selection_set.selections)

    def _bounded(self, document: Document, node: Any) -> tuple[FieldRead, ...]:
        reads = list(islice(self._field(document, node, (), frozenset()), _MOST_READS + 1))
        if len(reads) > _MOST_READS:
            reads = [reads[0], reads[0]._replace(escapes=True)]
        return tuple(dict.fromkeys(reads))

    def _field(
        self, document: Document, node: Any, path: tuple[str, ...], spread: frozenset[str]
    ) -> Iterator[FieldRead]:
        arguments = self._object(node.arguments) if node.arguments else ""
        yield FieldRead(path, document.line_of(node), False, document.file, arguments)
        yield from self._below(document, node, path, spread)

    def _below(
        self, document: Document, holder: Any, path: tuple[str, ...], spread: frozenset[str]
    ) -> Iterator[FieldRead]:
        """An alias renames only the answer, so paths hold the names of the schema."""
        for node in holder.selection_set.selections if holder.selection_set else ():
            name = node.name.value if getattr(node, "name", None) else ""
            unknown = FieldRead(path, document.line_of(node), True, document.file)
            if isinstance(node, graphql.FieldNode):
                if INSERTED in name:
                    yield unknown
                elif not name.startswith("__"):
                    yield from self._field(document, node, (*path, name), spread)
                continue
            fragments = [] if name in spread else self._fragments(document, node)
            if not fragments or len(spread) + len(path) > _DEEPEST:
                yield unknown
                continue
            for home, fragment in fragments:
                inner = path
                if condition := fragment.type_condition:
                    if INSERTED in condition.name.value:
                        yield unknown
                    inner = (*path, f"...{condition.name.value}")
                    yield FieldRead(inner, home.line_of(fragment), False, home.file)
                yield from self._below(home, fragment, inner, spread | {name} - {""})

    def _fragments(self, document: Document, node: Any) -> list[tuple[Document, Any]]:
        if isinstance(node, graphql.InlineFragmentNode):
            return [(document, node)]
        name = node.name.value
        return _named(name, [self._document]) or _named(name, self._elsewhere(name))

    def _object(self, fields: Sequence[Any]) -> str:
        return "{" + ",".join(f"{f.name.value}:{self._value(f.value)}" for f in fields) + "}"

    def _value(self, node: Any) -> str:
        """Only the kind of a string or a number is kept, since its value could be a secret."""
        if isinstance(node, graphql.VariableNode):
            return f'"${self._variables.get(node.name.value, "")}"'
        if isinstance(node, graphql.ObjectValueNode):
            return self._object(node.fields)
        if isinstance(node, graphql.ListValueNode):
            return f"[{','.join(dict.fromkeys(map(self._value, node.values)))}]"
        text = _BLANKS.get(node.kind) or graphql.print_ast(node)
        return '"$"' if INSERTED in text else text


def _named(name: str, documents: Sequence[Document]) -> list[tuple[Document, Any]]:
    return [
        (document, node)
        for document in documents
        for node in document.definitions
        if isinstance(node, graphql.FragmentDefinitionNode) and node.name.value == name
    ]
