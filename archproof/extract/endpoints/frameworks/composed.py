"""A project's own annotations, attributes and decorators that stand for a framework's."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from archproof.extract.endpoints.evaluation.alternatives import force, items_of
from archproof.extract.endpoints.evaluation.annotations import annotations, annotations_in
from archproof.extract.endpoints.evaluation.classes import ancestry, methods_of
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    Class,
    Closure,
    External,
    Field,
    Value,
)
from archproof.languages import ir
from archproof.model.budget import spend

# From the use of a project's annotation and its declaration, to the annotations that it stands for.
Expansion = Callable[[Call, Value, Collection[str]], Iterable[Call]]
JVM_ANNOTATION = re.compile(r"(?:@interface|annotation class) (\w+)")
_MAX_LEVELS = 4
_SYNONYMS = {"path": "value", "url": "value"}


def composed(
    interpreter: Interpreter, declared: Class | Closure, names: Collection[str], expand: Expansion
) -> Iterator[Call]:
    """The annotations of these names, whether they are written there or inside others."""
    frame = interpreter.frame_of(declared)
    yield from annotations(interpreter, declared, *names)
    callees = (node.callee for node in declared.node.annotations if isinstance(node, ir.Call))
    for name, callee in {ir.last_name(callee): callee for callee in callees}.items():
        if name in names:
            continue
        definition = force(interpreter.evaluate(callee, frame))
        if type(definition) is External and interpreter.language == "csharp":
            definition = force(interpreter.evaluate(ir.Name("name", f"{name}Attribute"), frame))
        if type(definition) in (Class, Closure):
            for use in annotations(interpreter, declared, name):
                yield from expand(use, definition, names)


def meta_annotations(
    use: Call, definition: Value, names: Collection[str], level: int = 0
) -> Iterator[Call]:
    """In Java and Kotlin, an annotation's elements override those of the ones that it carries."""
    if type(definition) is not Class or level == _MAX_LEVELS:
        return

    def deeper(inner: Call, its_definition: Value, names: Collection[str]) -> Iterator[Call]:
        return meta_annotations(inner, its_definition, names, level + 1)

    for carried in composed(use.interpreter, definition, names, deeper):
        elements = _elements(carried) | _overrides(use, definition)
        yield replace(use, name=carried.name, arguments=[], keywords=elements)


def method_annotations(
    interpreter: Interpreter, holder: Class, names: Collection[str]
) -> Iterator[tuple[Closure, Call]]:
    """On the JVM, a method that overrides another keeps its mapping, unless it has one itself."""
    mapped_in: dict[tuple[str, int], Class] = {}
    for base in ancestry(holder):
        for method in methods_of(base):
            for mapping in composed(interpreter, method, names, meta_annotations):
                signature = method.node.name, len(method.node.parameters)
                if mapped_in.setdefault(signature, base) is base:
                    yield method, mapping


def _elements(annotation: Call) -> dict[str, Value]:
    given = {"value": annotation.given(0)} | annotation.keywords
    return {_SYNONYMS.get(name, name): value for name, value in given.items() if value is not NULL}


def _overrides(use: Call, definition: Class) -> dict[str, Value]:
    """An element stands for the one that its `@AliasFor` names, or else for its namesake."""
    frame = use.interpreter.frame_of(definition)
    elements: list[tuple[str, ir.Field | ir.Parameter, ir.Expr]] = [
        (name, member.node, member.node.value)
        for name, [member, *_] in definition.members.items()
        if type(member) is Field
    ]
    for constructor in definition.constructors:
        elements += [(str(p.pattern), p, p.default) for p in constructor.node.parameters]
    defaults: dict[str, Value] = {}
    given: dict[str, Value] = {}
    for position, (name, node, default) in enumerate(elements):
        aliases = annotations_in(frame, node, ["AliasFor"])
        target = next((alias.text(0, "attribute", "value") for alias in aliases), "") or name
        target = _SYNONYMS.get(target, target)
        is_positional = name == "value" or (isinstance(node, ir.Parameter) and not position)
        if (value := use.given(0 if is_positional else None, name)) is not NULL:
            given[target] = value
        elif default and items_of(value := use.interpreter.evaluate(default, frame)):
            defaults[target] = value
    return defaults | given


def returned_decorators(use: Call, definition: Value, names: Collection[str]) -> Iterator[Call]:
    """In TypeScript, a function returns a framework's decorator, or several that it has joined."""
    pending = items_of(use.run(definition, *use.arguments))
    for decorator in map(force, pending):
        spend()
        if type(decorator) is External:
            name = decorator.name.removesuffix("()").rpartition(".")[2]
            if name in names:
                yield replace(use, name=name, arguments=list(decorator.arguments))
            else:
                pending += [item for part in decorator.arguments for item in items_of(part)]


def decorator_around(*names: str) -> re.Pattern[str]:
    """Finds the name of an exported function that calls one of these decorators."""
    body = r"(?:(?!export\b)[^@]){0,1000}?"
    return re.compile(rf"export (?:const|function) (\w+)(?={body}\b(?:{'|'.join(names)})\()")


def declared_names(interpreter: Interpreter, marker: str, declaration: re.Pattern[str]) -> set[str]:
    """What a framework's files declare for other files, which may have no marker of their own."""
    paths = {path for path, scan in interpreter.index.scans.items() if marker in scan.frameworks}
    names: set[str] = set()
    seen: set[str] = set()
    for _ in range(_MAX_LEVELS):
        for path in sorted(paths):
            text = interpreter.project.text(path) or ""
            names.update(declaration.findall(text))
        seen |= paths
        users = interpreter.index.mentioning(names).values() if names else ()
        paths = {path for files in users for path in files} - seen
    return names
