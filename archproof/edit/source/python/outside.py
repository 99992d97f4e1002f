"""Whether other code can reach a Python name: by importing it, or by passing it as a keyword.

Calls are matched to functions by name and without types, so doubt leads to a refusal.
"""

import re
from collections.abc import Iterable, Iterator, Set

from tree_sitter import Node

from archproof.edit.documents import Document
from archproof.edit.source.names import Binding
from archproof.edit.source.parsing import Parsed
from archproof.edit.surroundings import Surroundings
from archproof.ingest.syntax import line_of, text_of

_SUFFIXES = (".py", ".pyi", ".pyw")
_SETTINGS = (".toml", ".cfg", ".ini", ".yml", ".yaml")  # where entry points are named
_CONSTRUCTORS = ("__init__", "__new__")
_STAR_IMPORT = re.compile(r"\bimport\s*\*")


def use_elsewhere(binding: Binding, parsed: Parsed, around: Surroundings) -> str | None:
    if binding.scope.kind == "module":
        return _import_of(binding.name, parsed, around)
    function = binding.declared.function
    return function and _keyword_use(text_of(binding.node), function, parsed, around)


def _import_of(name: str, parsed: Parsed, around: Surroundings) -> str | None:
    quoted = rf"""["']{name}["']"""
    if "__all__" in parsed.text and re.search(quoted, parsed.text):
        return "__all__ may list it"
    if re.search(r"\bmodules\[\s*__name__\s*]|^def __(getattr|dir)__\b", parsed.text, re.MULTILINE):
        return "the module looks up its own names"
    module = re.sub(r"(/__init__)?\.\w+$", "", parsed.path).rpartition("/")[2]
    qualified = re.compile(rf"\b{re.escape(module)}[.:]{name}\b")
    taken = re.compile(
        rf"\.\s*{name}\b|{quoted}|\bimport\b(?:\s*\([^)]*?|(?:.|\\\r?\n)*?)\b{name}\b"
    )
    for other in around.mentioning([name, "import"], _SUFFIXES + _SETTINGS):
        is_here = other.path == parsed.path
        if name in other.text and qualified.search(other.text) and not is_here:
            return f"{other.path} refers to {module}.{name}"
        is_twin = other.path.removesuffix("i") == parsed.path.removesuffix("i") and not is_here
        if is_twin and re.search(rf"\b{name}\b", other.text):
            return f"{other.path} declares it too"
        may_take = name in other.text and taken.search(other.text)
        may_take = may_take or (name[0] != "_" and _STAR_IMPORT.search(other.text))
        if may_take and other.path.endswith(_SUFFIXES) and not is_here:
            for fact in around.imports_of(other.path):
                # One that resolves to nothing here may still find the file through `sys.path`.
                is_namesake = not fact.standard and (fact.module or "").split(".")[-1] == module
                if fact.target_file == parsed.path or is_namesake:
                    return f"it is imported by {other.path}:{fact.line}"
    return None


def _keyword_use(name: str, function: Node, parsed: Parsed, around: Surroundings) -> str | None:
    own_name = text_of(function.child_by_field_name("name"))
    holders = list(_definitions_around(function))
    owner = holders[0] if holders and holders[0].type == "class_definition" else None
    parameters = function.child_by_field_name("parameters")
    first = parameters.named_children[0] if parameters else None
    is_receiver = owner and name in ("self", "cls") and re.match(rf"{name}\b", text_of(first))
    if is_receiver:
        return None
    callees = {own_name}
    if owner and own_name in (*_CONSTRUCTORS, "__call__"):
        callees = _with_subclasses(text_of(owner.child_by_field_name("name")), around)
    outermost = text_of(holders[-1].child_by_field_name("name")) if holders else ""
    # A function that is only a value, or that an outer one returns, is called under any name.
    carriers = {outermost} if holders and not owner else set()
    if own_name == "__call__":
        carriers = callees
    if not own_name:
        carriers.add(_assigned_name(function))
    words = (callees | carriers) - {""}
    others = around.mentioning(words, _SUFFIXES) if words else ()
    for file in (parsed, *_parsed(others, name, parsed.path)):
        is_loose = not own_name and file is parsed
        is_loose = is_loose or (
            file is not parsed and any(word in file.text for word in carriers - {""})
        )
        reach = callees | ({own_name, "cls", "__class__"} if own_name in _CONSTRUCTORS else set())
        is_visible = file is parsed or owner or not holders
        calls, escapes = _calls(file, reach - {""} if is_visible else set(), callees)
        for call in calls:
            if how := _passing(name, call):
                return f"it {how} in {file.path}:{line_of(call)}"
        is_decorated = file is parsed and not owner and _is_decorated(function)
        if escapes or is_loose or is_decorated or own_name == "__call__":
            for node in file.nodes_spelt(name):
                if _is_key(node):
                    return f"it may be passed by keyword in {file.path}:{line_of(node)}"
    return None


def _parsed(documents: Iterable[Document], name: str, but: str) -> Iterator[Parsed]:
    passes = re.compile(rf"\b{name}(\s*=|.\s*:)|\*\*")
    return (Parsed(d.path, d.text) for d in documents if d.path != but and passes.search(d.text))


def _definitions_around(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        if node.type in ("function_definition", "class_definition"):
            yield node


def _is_decorated(function: Node) -> bool:
    return function.parent is not None and function.parent.type == "decorated_definition"


def _assigned_name(value: Node) -> str:
    target = value.parent and value.parent.child_by_field_name("left")
    return text_of(target).rpartition(".")[2]


def _with_subclasses(name: str, around: Surroundings) -> set[str]:
    found, latest = {name}, {name}
    while latest:
        bases = "|".join(map(re.escape, latest))
        heading = re.compile(rf"\bclass\s+(\w+)(?:\[[^:]*?])?\s*\([^:]*?\b(?:{bases})\b")
        files = around.mentioning(latest, _SUFFIXES)
        latest = {each for file in files for each in heading.findall(file.text)} - found
        found |= latest
    return found


def _calls(file: Parsed, names: Set[str], values: Set[str]) -> tuple[list[Node], bool]:
    """The calls of these names, and whether one of `values` is also used in another way."""
    calls, escapes = [], False
    pending, seen = list(names), set(names)
    while pending:
        word = pending.pop()
        for node in file.nodes_spelt(word):
            holder = node.parent
            if holder and holder.child_by_field_name("attribute") == node:
                node, holder = holder, holder.parent
            if holder is None or node.type not in ("identifier", "attribute"):
                continue
            if holder.type == "call":
                if word in values or word not in names or _is_inside(node, values):
                    calls.append(holder)
            elif holder.type == "dotted_name":
                alias = text_of(holder.parent and holder.parent.child_by_field_name("alias"))
                pending += [alias] if alias and alias not in seen else []
                seen.add(alias)
            elif word in values or word not in names:
                escapes = escapes or _is_value(node, holder)
                if (
                    holder.type == "argument_list"
                    and holder.parent
                    and holder.parent.type == "call"
                ):
                    calls.append(holder.parent)  # such as partial(f, x=1)
    return calls, escapes


def _is_inside(node: Node, classes: Set[str]) -> bool:
    """`cls(…)` and `super().__init__(…)` construct only the class around them."""
    return any(text_of(d.child_by_field_name("name")) in classes for d in _definitions_around(node))


def _is_value(node: Node, holder: Node) -> bool:
    is_base = holder.parent is not None and holder.parent.type == "class_definition"
    is_label = holder.child_by_field_name("name") == node or holder.type in ("attribute", "type")
    return not (is_base or is_label or holder.child_by_field_name("left") == node)


def _is_key(word: Node) -> bool:
    """Whether it is the x of `f(x=1)`, or of `{"x": 1}`, which can be passed on as keywords."""
    key = word.parent if word.type == "string_content" else word
    holder = key and key.parent
    wanted = "keyword_argument" if key == word else "pair"
    return holder is not None and holder.type == wanted and holder.children[0] == key


def _passing(name: str, call: Node) -> str | None:
    arguments = call.child_by_field_name("arguments")
    for each in arguments.named_children if arguments else ():
        if each.type == "keyword_argument" and text_of(each.child_by_field_name("name")) == name:
            return "is passed by keyword"
        if each.type == "dictionary_splat":
            return "may be passed by keyword, through **,"
    return None
