"""Finds what the name of a type stands for, and the members that hold its data."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archproof.extract.endpoints.evaluation import modules
from archproof.extract.endpoints.evaluation.alternatives import force
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.interpreter import Frame
from archproof.extract.endpoints.evaluation.values import Class, Field, Module
from archproof.languages import BY_SUFFIX, ir
from archproof.languages.nodes import child, field
from archproof.languages.resolver import Definition
from archproof.languages.trees import trees_of
from archproof.model.budget import spend, spend_on_text

_ACCESSOR = re.compile(r"(get|is|set)([A-Z]\w*)")
_EXPORTS = ir.Name("name", "exports")


class Interface(NamedTuple):
    """A TypeScript interface or alias. Its file may declare it in several parts."""

    module: Module
    nodes: tuple[ir.Interface, ...]


def declaration_of(frame: Frame, name: str) -> Class | Interface | None:
    """None for a type that the repository does not declare."""
    names = name.split(".")
    if frame.interpreter.language == "typescript" and (found := _interface(frame, names, set())):
        return found
    value = force(frame.interpreter.evaluate(ir.read(ir.path_of(names)), frame))
    return value if type(value) is Class else None


def _interface(frame: Frame, names: list[str], seen: set[str]) -> Interface | None:
    """Types leave no code, so the interpreter does not follow them from file to file."""
    module, interpreter = frame.module, frame.interpreter
    spend(len(module.tree))
    if (key := f"{module.path}:{names}") in seen:
        return None
    seen.add(key)
    own = tuple(n for n in module.tree if type(n) is ir.Interface and [n.name] == names)
    if own:
        return Interface(module, own)
    for source, wanted in _origins(module, names):
        link = interpreter.resolver.imported(module.path, source, "")
        if isinstance(link, Definition) and wanted:
            other = interpreter.frame_of(modules.load(interpreter, link.path))
            if found := _interface(other, wanted, seen):
                return found
    return None


def _origins(module: Module, names: list[str]) -> Iterator[tuple[str, list[str]]]:
    """The modules from which a file may take a name, each with what the name is there."""
    for node in module.tree:
        if isinstance(node, ir.Let | ir.Assign) and isinstance(node.value, ir.Import):
            bound = node.pattern if isinstance(node, ir.Let) else node.target
            if bound in (names[0], ir.Get("get", _EXPORTS, names[0])):
                name = names[0] if node.value.name == "default" else node.value.name
                yield node.value.module, [*filter(None, [name]), *names[1:]]
                return
    yield from ((use, names) for use in module.uses)


def inline_fields(text: str, line: int) -> list[ir.Field] | None:
    """The fields of `{ a: A }` or `struct { A A }` at `line`. None if it cannot be parsed."""
    spend_on_text(len(text))
    suffix, head = (".go", "type _ ") if text.startswith("struct") else (".ts", "interface _ ")
    language = BY_SUFFIX[suffix]
    lowering = language.load(language.lowering or "")()
    root, _ = next(iter(trees_of(suffix, f"{head}{text}\n".encode())))
    if root.has_error:
        return None
    if suffix == ".go":
        members = ir.read(lowering.statements(root.named_children)[0]).members
    else:
        members = ir.read_all(list(lowering.members_of_type(field(child(root), "body"))))
    return [member._replace(line=member.line + line - 1) for member in members]


def data_members(frame: Frame, holder: Class) -> list[ir.Field]:
    """The fields, properties and components that a class itself declares."""
    members: dict[str, ir.Field] = {}

    def add(member: ir.Field) -> None:
        """Java spreads a property's annotations over its field, accessors and parameter."""
        first = members.setdefault(member.name, member._replace(annotations=()))
        members[member.name] = first._replace(annotations=first.annotations + member.annotations)

    for declared, *_ in holder.members.values():
        if type(declared) is Field and "static" not in declared.node.traits:
            add(declared.node)
    is_nominal = frame.interpreter.family.is_nominal
    for parameter in (p for made in holder.constructors for p in made.node.parameters):
        if parameter.kind == "field" or (is_nominal and parameter.annotations):
            name, line = str(parameter.pattern), parameter.line
            rest = parameter.annotations, ("component",), line, parameter.type_text
            add(ir.Field("field", name, parameter.default, parameter.type, line, *rest))
    for method in methods_of(holder) if is_nominal else ():
        if member := _property(method.node, holder):
            add(member)
    return list(members.values())


def _property(method: ir.Function, holder: Class) -> ir.Field | None:
    """A setter takes a key, and so does any accessor that a serialiser's annotation marks."""
    match = _ACCESSOR.fullmatch(method.name)
    is_marked = any(ir.last_name(mark).startswith("Json") for mark in method.annotations)
    is_setter = match and match[1] == "set" and len(method.parameters) == 1
    has_setter = "getter" in method.traits and any(
        a.node.name == method.name for a in holder.asides
    )
    if "static" in method.traits or not (is_marked or is_setter or has_setter):
        return None
    name = match[2][0].lower() + match[2][1:] if match else method.name
    text = method.parameters[0].type_text if method.parameters else method.returns_text
    return ir.Field("field", name, None, None, method.line, method.annotations, (), 0, text)
