"""The code around some lines, as far as an edit changed more than its comments and layout."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property

from tree_sitter import Node

from archproof.languages import BY_SUFFIX, is_test, suffix_of
from archproof.languages.trees import trees_of

Tokens = tuple[bytes, ...]
_Read = Callable[[str], bytes | None]

_FUNCTION = re.compile(r"(?:function|method|constructor)_(?:definition|declaration|item)")
_TYPE = re.compile(r"(?:class|interface|struct|record|object|type_alias)_(?:de\w+ion|item)")
_VARIABLES = ("assignment", "variable_declarator", "type_spec")


class EditedCode:
    def __init__(self, old: _Read, new: _Read, changed: Iterable[str]) -> None:
        self._changed = {p for p in changed if suffix_of(p) in BY_SUFFIX and not is_test(p)}
        self._old, self._new = (cache(_parser(read)) for read in (old, new))

    def around(
        self, places: Iterable[tuple[str, int]], is_near: Callable[[str], bool]
    ) -> list[Tokens]:
        """The changed ones among the functions or statements that hold these lines, and among the
        models and constants that those name. The latter are sought in the files that are near."""
        holders = [
            (path, _holder(node))
            for path, line in places
            if suffix_of(path) in BY_SUFFIX
            for root in self._new(path)
            if (node := _first_on(line, root))
        ]
        edited = [
            _tokens(node)
            for path, node in holders
            if path in self._changed and _unnamed(node) not in self._old_code
        ]
        declared = defaultdict(list)
        for path in filter(is_near, self._changed):
            for name, tokens in _declarations(self._new(path)):
                declared[name].append(tokens)
        pending = [token for _, node in holders for token in _tokens(node)]
        while pending:
            for tokens in declared.pop(pending.pop(), ()):
                pending += tokens
                edited += [] if tokens in self._old_declarations else [tokens]
        return edited

    @cached_property
    def _old_code(self) -> set[Tokens]:
        """Code that only moved, even to another file or under another name, has not changed."""
        nodes = (node for path in self._changed for r in self._old(path) for node in _walk(r))
        return {_unnamed(node) for node in nodes if _is_holder(node)}

    @cached_property
    def _old_declarations(self) -> set[Tokens]:
        return {tokens for path in self._changed for _, tokens in _declarations(self._old(path))}


def _parser(read: _Read) -> Callable[[str], list[Node]]:
    return lambda path: [root for root, _ in trees_of(suffix_of(path), read(path) or b"")]


def _walk(node: Node, enters: Callable[[Node], bool] = lambda _: True) -> Iterator[Node]:
    pending = [node]
    while pending:
        if "comment" not in (node := pending.pop()).type and enters(node):
            yield node
            pending += reversed(node.children)


def _first_on(line: int, root: Node) -> Node | None:
    """The last token of a line may close something else, so its first name or literal is taken."""
    nodes = _walk(root, lambda node: node.start_point[0] < line <= node.end_point[0] + 1)
    on_line = (n for n in nodes if n.is_named and n.start_point[0] + 1 == line and n.parent)
    return next((node for node in on_line if not node.named_child_count), None)


def _holder(node: Node) -> Node:
    while node.parent and not _is_holder(node):
        node = node.parent
    return node


def _is_holder(node: Node) -> bool:
    """A function, a member of a type or of an object of functions, or a top-level statement."""
    if (parent := node.parent) is None or not node.is_named:
        return False
    if parent.parent is None or _FUNCTION.fullmatch(node.type):
        return True
    value = node.child_by_field_name("value")
    is_function = value is not None and value.type in ("arrow_function", "function_expression")
    is_body = parent.type in ("block", "declaration_list") or parent.type.endswith("_body")
    return is_function or (is_body and bool(_TYPE.fullmatch(parent.parent.type)))


def _tokens(node: Node, enters: Callable[[Node], bool] = lambda _: True) -> Tokens:
    """A formatter may change quotes, final commas and semicolons, so these are left out."""
    leaves = (each for each in _walk(node, enters) if not each.child_count or _is_text(each))
    texts = ((leaf.text or b"").strip(b"'\"`,;") for leaf in leaves)
    return tuple(filter(None, texts))


def _is_text(node: Node) -> bool:
    """The children of a string's content, which are its escapes, do not cover all of it."""
    return node.type == "string_content"


def _unnamed(node: Node) -> Tokens:
    name = node.child_by_field_name("name") if _FUNCTION.fullmatch(node.type) else None
    return _tokens(node, lambda each: each != name and not _is_docstring(each))


def _is_docstring(node: Node) -> bool:
    holder = node.parent.type if node.type == "string" and node.parent else None
    return holder in ("expression_statement", "block")


def _declarations(roots: Collection[Node]) -> Iterator[tuple[bytes, Tokens]]:
    """Each type and variable outside the functions, by its name. Methods are left out."""

    def is_data(node: Node) -> bool:
        is_function = _FUNCTION.fullmatch(node.type) or node.type == "arrow_function"
        return not (is_function or _is_docstring(node))

    for node in (node for root in roots for node in _walk(root, is_data)):
        name = node.child_by_field_name("name") or node.child_by_field_name("left")
        if name and name.text and (_TYPE.fullmatch(node.type) or node.type in _VARIABLES):
            yield name.text, _tokens(node, is_data)
