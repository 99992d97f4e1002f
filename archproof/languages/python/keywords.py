"""Whether a call in the repository may pass a parameter by keyword.

Calls are matched to functions by name and without types, so doubt leads to a refusal.
"""

import re
from collections.abc import Iterator, Set
from itertools import chain, takewhile
from typing import NamedTuple

from tree_sitter import Node

from archproof.languages import BY_SUFFIX
from archproof.languages.editing import Parsed
from archproof.languages.python.frameworks import decorators_of
from archproof.languages.scopes import OtherFiles
from archproof.languages.syntax import line_of, text_of

SUFFIXES = BY_SUFFIX[".py"].suffixes
_CONSTRUCTORS = ("__init__", "__new__")
_NOT_BINDING = ("call", "function_definition", "dotted_name")


class _Callee(NamedTuple):
    """The names under which a function can be reached."""

    node: Node
    name: str  # empty for a lambda
    owner: Node | None  # the class of a method
    names: Set[str]  # that call it: its own, or for a constructor those of the classes
    carriers: Set[str]  # whose value may be the function, which is then called under any name
    is_nested: bool
    is_decorated: bool  # a function, and no method


def keyword_use(
    parameter: str, function: Node, home: Parsed, other_files: OtherFiles
) -> str | None:
    callee = _callee(function, parameter, other_files)
    if callee is None:
        return None
    may_pass = re.compile(rf"\b{parameter}(\s*=|.\s*:)|\*\*")
    words = callee.names | callee.carriers
    others = (
        Parsed(document.path, document.text)
        for document in (other_files.mentioning(words, SUFFIXES) if words else ())
        if document.path != home.path and may_pass.search(document.text)
    )
    for files in ([home], others):
        for file in files:
            if how := _use_in(file, file is home, parameter, callee, other_files):
                return how
    return None


def _callee(function: Node, parameter: str, other_files: OtherFiles) -> _Callee | None:
    """Returns None if the parameter is the receiver of a method, which no call names."""
    name, holders = _name_of(function), list(_definitions_around(function))
    owner = holders[0] if holders and holders[0].type == "class_definition" else None
    written = text_of(function.child_by_field_name("parameters"))
    if owner and parameter in ("self", "cls") and re.match(rf"\(\s*{parameter}\b", written):
        return None
    names, carriers = {name}, set()
    if owner and name in _CONSTRUCTORS:
        names = _with_subclasses(_name_of(owner), other_files)
    elif owner and name == "__call__":
        carriers = _with_subclasses(_name_of(owner), other_files)
    elif holders and not owner:
        carriers.add(_name_of(holders[-1]))  # it may be returned
    if not name and function.parent:
        carriers.add(text_of(function.parent.child_by_field_name("left")).rpartition(".")[2])
    is_nested = bool(holders) and not owner
    is_decorated = bool(decorators_of(function)) and not owner
    return _Callee(function, name, owner, names - {""}, carriers - {""}, is_nested, is_decorated)


def _use_in(
    file: Parsed, is_home: bool, parameter: str, callee: _Callee, other_files: OtherFiles
) -> str | None:
    calls, escapes = _calls(file, callee) if is_home or not callee.is_nested else ([], False)
    for call in calls:
        if not (is_home and _goes_to_base(call, callee)) and (
            how := _passing(parameter, call, callee)
        ):
            return f"it {how} in {file.path}:{line_of(call)}"
    if is_home:
        escapes = escapes or callee.is_decorated or callee.name in ("", "__call__")
    elif not escapes:
        escapes = any(any(file.nodes_spelt(word)) for word in callee.carriers)
    for call in _calls_with_key(file, parameter) if escapes or callee.is_decorated else ():
        if _goes_through_wrapper(call, callee) or (
            escapes and not _goes_elsewhere(call, file, parameter, callee, other_files)
        ):
            return f"it may be passed by keyword in {file.path}:{line_of(call)}"
    return None


def _goes_through_wrapper(call: Node, callee: _Callee) -> bool:
    """A decorator's result may have methods that call the function, such as `task.delay(x=1)`."""
    receivers = text_of(call.child_by_field_name("function")).split(".")[:-1]
    return callee.is_decorated and callee.name in receivers


def _goes_elsewhere(
    call: Node, file: Parsed, parameter: str, callee: _Callee, other_files: OtherFiles
) -> bool:
    """Whether it names another function that declares this parameter, and no variable."""
    name = text_of(call.child_by_field_name("function")).rpartition(".")[2]
    if not name.isidentifier() or name in callee.names | callee.carriers:
        return False
    if any(holder.type not in _NOT_BINDING for _, holder in _uses(file, name)):
        return False
    heading = re.compile(rf"\bdef {name}\((?:[^()]*,)?\s*{parameter}\b")
    others = (document.text for document in other_files.mentioning({name}, SUFFIXES))
    return any(map(heading.search, chain([file.text], others)))


def _name_of(definition: Node) -> str:
    return text_of(definition.child_by_field_name("name"))


def _definitions_around(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        if node.type in ("function_definition", "class_definition"):
            yield node


def _with_subclasses(name: str, other_files: OtherFiles) -> set[str]:
    classes, latest = {name}, {name}
    while latest:
        bases = "|".join(map(re.escape, latest))
        heading = re.compile(rf"\bclass\s+(\w+)(?:\[[^:]*?])?\s*\([^:]*?\b(?:{bases})\b")
        files = other_files.mentioning(latest, SUFFIXES)
        latest = {subclass for file in files for subclass in heading.findall(file.text)} - classes
        classes |= latest
    return classes


def _calls(file: Parsed, callee: _Callee) -> tuple[list[Node], bool]:
    """Returns the calls that may be of this function, and whether it is also used as a value."""
    calls, escapes = [], False
    for word in (callee.name, "cls", "__class__") if callee.name in _CONSTRUCTORS else ():
        # These construct only the class in which they stand.
        for _, holder in _uses(file, word):
            if holder.type == "call" and callee.names & set(
                map(_name_of, _definitions_around(holder))
            ):
                calls.append(holder)
    pending, seen = sorted(callee.names), {"", *callee.names}
    while pending:
        for node, holder in _uses(file, pending.pop()):
            if holder.type == "call":
                calls.append(holder)
            elif holder.type == "dotted_name":
                alias = text_of(holder.parent and holder.parent.child_by_field_name("alias"))
                pending += {alias} - seen
                seen.add(alias)
            elif _is_value(node, holder):
                escapes = True
                passed = holder.parent if holder.type == "keyword_argument" else holder
                if passed and passed.type == "argument_list" and passed.parent:
                    calls.append(passed.parent)  # such as partial(f, x=1)
    return calls, escapes


def _uses(file: Parsed, word: str) -> Iterator[tuple[Node, Node]]:
    """Yields each `word` and `a.word`, with the node that holds it."""
    for node in file.nodes_spelt(word):
        holder = node.parent
        if holder and holder.child_by_field_name("attribute") == node:
            node, holder = holder, holder.parent
        if holder and node.type in ("identifier", "attribute"):
            yield node, holder


def _is_value(node: Node, holder: Node) -> bool:
    is_base = holder.parent is not None and holder.parent.type == "class_definition"
    is_label = holder.child_by_field_name("name") == node or holder.type in ("attribute", "type")
    return not (is_base or is_label or holder.child_by_field_name("left") == node)


def _goes_to_base(call: Node, callee: _Callee) -> bool:
    """`super().m()` in the method's own class calls some other method."""
    classes = (node for node in _definitions_around(call) if node.type == "class_definition")
    is_inside = callee.owner is not None and next(classes, None) == callee.owner
    return is_inside and re.fullmatch(r"super\(\)\.\w+", text_of(call.children[0])) is not None


def _passing(parameter: str, call: Node, callee: _Callee) -> str | None:
    arguments = call.child_by_field_name("arguments")
    for child in arguments.named_children if arguments else ():
        if child.type == "keyword_argument" and _name_of(child) == parameter:
            return "is passed by keyword"
        if child.type == "dictionary_splat" and not (
            _only_forwards(child, parameter, callee) or _fills_by_position(call, parameter, callee)
        ):
            return "may be passed by keyword, through **,"
    return None


def _fills_by_position(call: Node, parameter: str, callee: _Callee) -> bool:
    """Passing it by keyword as well would be an error, so no working program does."""

    def leading(node: Node, field: str) -> list[Node]:
        held = node.child_by_field_name(field)
        plain = (
            child for child in (held.named_children if held else ()) if child.type != "comment"
        )
        return list(takewhile(lambda child: not text_of(child).startswith("*"), plain))

    # In `partial(f, x, **options)`, the arguments do not line up with the parameters.
    if text_of(call.child_by_field_name("function")).rpartition(".")[2] not in callee.names:
        return False
    given = sum(child.type != "keyword_argument" for child in leading(call, "arguments"))
    # A receiver is counted as if it had to be given, which errs towards a refusal.
    filled = leading(callee.node, "parameters")[:given]
    return any(re.match(rf"{parameter}\b", text_of(child)) for child in filled)


def _only_forwards(splat: Node, parameter: str, callee: _Callee) -> bool:
    """Whether it is the `**kwargs` of an override, whose own callers are searched as well."""
    function = next(_definitions_around(splat), None)
    if function is None or _name_of(function) != callee.name:
        return False
    classes = map(_name_of, _definitions_around(function))
    if callee.name in _CONSTRUCTORS and callee.names.isdisjoint(classes):
        return False
    parameters = function.child_by_field_name("parameters")
    if not re.search(rf"{re.escape(text_of(splat))}\b", text_of(parameters)):
        return False
    options, body = re.escape(text_of(splat)[2:]), text_of(function.child_by_field_name("body"))
    is_changed = rf"""["']{parameter}["']|\b{options}(\.update|\s*\|?=[^=]|\[[^"'])"""
    return re.search(is_changed, body) is None


def _calls_with_key(file: Parsed, parameter: str) -> Iterator[Node]:
    """Yields the calls that have `x=…`, or `{"x": …}` after `**` or `kwargs=`."""
    for node in file.nodes_spelt(parameter):
        argument = node.parent
        if node.type == "string_content":
            pair = argument and argument.parent
            is_key = pair and pair.type == "pair" and pair.children[0] == argument
            argument = pair.parent.parent if is_key and pair and pair.parent else None
            if not text_of(argument).startswith(("**", "kwargs")):
                continue
        elif not (argument and argument.type == "keyword_argument" and not node.prev_sibling):
            continue
        if argument and argument.parent and argument.parent.parent:
            yield argument.parent.parent
