"""Finds what the name of a type stands for, and the members that hold its data."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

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
    language = frame.interpreter.language
    has_aliases = language == "typescript" or (language == "python" and frame.interpreter.trees)
    if has_aliases and (found := _at_top(frame, names, (ir.Interface,), set())):
        return Interface(*found)
    value = force(frame.interpreter.evaluate(ir.read(ir.path_of(names)), frame))
    if type(value) is not Class and frame.of and frame.scope.parent:
        # A property is often named after its type, as in C#'s `State State { get; }`.
        return declaration_of(frame.beside(frame.scope.parent, frame.of), name)
    return value if type(value) is Class else None


def variable_of(frame: Frame, node: ir.Expr) -> tuple[Frame, ir.Let] | None:
    """The declaration of the variable at the top of a file that an expression names."""
    names = ir.written_names(node)
    found = _at_top(frame, names, (ir.Let,), set()) if names else None
    return found and (frame.interpreter.frame_of(found[0]), found[1][-1])


def _at_top(
    frame: Frame, names: list[str], kinds: tuple[type, ...], seen: set[str]
) -> tuple[Module, tuple[Any, ...]] | None:
    """Types leave no code, so the interpreter does not follow them from file to file."""
    module, interpreter = frame.module, frame.interpreter
    spend(len(module.tree))
    if (key := f"{module.path}:{names}") in seen:
        return None
    seen.add(key)
    declared: list[Any] = [node for node in module.tree if type(node) in kinds]
    own = tuple(n for n in declared if [n[1]] == names and not isinstance(n[2], ir.Import))
    if own:
        return module, own
    if interpreter.language == "python" and names[1:]:
        holder = force(interpreter.evaluate(ir.read(ir.path_of(names[:-1])), frame))
        inner = interpreter.frame_of(holder) if type(holder) is Module else None
        return _at_top(inner, names[-1:], kinds, seen) if inner else None
    for source, wanted in _origins(module, names):
        link = interpreter.resolver.imported(module.path, source, "")
        if isinstance(link, Definition) and wanted:
            other = interpreter.frame_of(modules.load(interpreter, link.path))
            if found := _at_top(other, wanted, kinds, seen):
                return found
    return None


def _origins(module: Module, names: list[str]) -> Iterator[tuple[str, list[str]]]:
    """The modules from which a file may take a name, each with what the name is there."""
    for node in module.tree:
        if isinstance(node, ir.Let | ir.Assign) and isinstance(node.value, ir.Import):
            bound = node.pattern if isinstance(node, ir.Let) else node.target
            for key, inner, _ in bound.entries if isinstance(bound, ir.FieldsPattern) else ():
                if inner == names[0]:
                    yield node.value.module, [key, *names[1:]]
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


def every_member(frame: Frame, holder: Class) -> Iterator[ir.Field]:
    """Each field, parameter and accessor by itself. A trait says which of them it is."""
    for declared, *_ in holder.members.values():
        if type(declared) is Field and "static" not in declared.node.traits:
            yield declared.node
    is_nominal = frame.interpreter.family.is_nominal
    for parameter in (p for made in holder.constructors for p in made.node.parameters):
        if parameter.kind == "field" or is_nominal:
            name, line = str(parameter.pattern), parameter.line
            traits = ("parameter", *("component",) * (parameter.kind == "field"))
            rest = parameter.annotations, traits, line, parameter.type_text
            yield ir.Field("field", name, parameter.default, parameter.type, line, *rest)
    for node in (method.node for method in methods_of(holder)):
        kind = "getter" if "getter" in node.traits else ""
        marks = set(map(ir.last_name, node.annotations))
        if frame.module.path.endswith((".java", ".kt")):
            match, count = _ACCESSOR.fullmatch(node.name), len(node.parameters)
            is_named = match and count == (match[1] == "set")
            is_marked = count < 2 and any(mark.startswith("Json") for mark in marks)
            kind = ("getter", "setter")[count] if is_named or is_marked else ""
        if (kind or "computed_field" in marks) and "static" not in node.traits:
            text = node.parameters[0].type_text if kind == "setter" else node.returns_text
            rest = node.annotations, (*node.traits, kind or "getter"), 0, text
            yield ir.Field("field", node.name, None, None, node.line, *rest)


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
