"""The prefixes that Spring's configuration classes give to controllers."""

import re
from collections.abc import Iterator

from archproof.extract.endpoints.evaluation.alternatives import either, force, items_of
from archproof.extract.endpoints.evaluation.classes import ancestry, lineage
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.texts import expand, literal
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Class,
    Closure,
    External,
    Items,
    Text,
    Value,
    name_of,
)
from archproof.extract.endpoints.findings.routers import DOUBT
from archproof.extract.endpoints.frameworks.basics import spring_text
from archproof.extract.endpoints.frameworks.composed import composed, meta_annotations
from archproof.languages import ir

_PACKAGE = re.compile(r"^[ \t]*package ([\w.]+)", re.MULTILINE)
_MAPPING_METHODS = {"getMappingForMethod", "registerHandlerMethod"}


def add_prefix(call: Call) -> Value:
    """The rule for `addPathPrefix(prefix, predicate)`, and for setting a whole map of them."""
    call.interpreter.once(add_prefix, dict[object, Call])[call.site, id(call.receiver_node)] = call
    return UNKNOWN


def configured_prefix(interpreter: Interpreter, holder: Class) -> Value:
    """The first prefix whose predicate picks the controller. If we cannot tell, it is doubtful."""
    project_of = interpreter.settings.jvm_project_of
    own = project_of(holder.module.path)
    if own in interpreter.once(configured_prefix, lambda: set(_remapping_projects(interpreter))):
        return DOUBT
    possible: list[Value] = []
    last: Value = ""
    for call in interpreter.once(add_prefix, dict[object, Call]).values():
        if project_of(call.site.path) != own:
            continue
        if call.name != "addPathPrefix":
            return DOUBT
        prefix = spring_text(call.frame, call.given(0))
        if picks := _picks(interpreter, call.given(1), holder):
            last = prefix
            break
        if picks is None:
            possible.append(prefix)
    return Text((DOUBT, either([*possible, last]))) if possible else last


def _remapping_projects(interpreter: Interpreter) -> Iterator[str]:
    """A subclass of the handler mapping can change any path, in ways that we do not follow."""
    for holder in interpreter.classes.values():
        if not _MAPPING_METHODS.isdisjoint(holder.members):
            yield interpreter.settings.jvm_project_of(holder.module.path)


def _picks(interpreter: Interpreter, predicate: Value, holder: Class) -> bool | None:
    if type(predicate) is Closure:
        body = predicate.node.body
        result = body.value if isinstance(body, ir.Return) else None
        if isinstance(result, ir.Call) and ir.last_name(result) == "isAnnotationPresent":
            present = set(map(ir.last_name, holder.node.annotations))
            return any(ir.last_name(argument) in present for argument in result.arguments)
        return result if type(result) is bool else None
    name = name_of(predicate).rpartition("HandlerTypePredicate.")[2]
    if type(predicate) is not External:
        return None
    given = [force(item) for item in items_of(Items(list(predicate.arguments)))]
    names = [name_of(value).rpartition(".")[2] for value in given]
    if name == "forAnyHandlerType()":
        return True
    if name == "forAnnotation()" and all(names) and "java" not in names:
        if "Controller" in names:
            return True
        annotated = (
            composed(interpreter, base, names, meta_annotations) for base in ancestry(holder)
        )
        return any(map(any, annotated))
    if name == "forAssignableType()" and all(names) and "java" not in names:
        return any(name_of(base).rpartition(".")[2] in names for base in lineage(holder))
    if name in ("forBasePackage()", "forBasePackageClass()"):
        packages = [
            _package(interpreter, value) if type(value) is Class else literal(expand(value)[0])
            for value in given
        ]
        own = f"{_package(interpreter, holder)}."
        if any(package and own.startswith(f"{package.rstrip('.')}.") for package in packages):
            return True
        return None if None in packages else False
    return None


def _package(interpreter: Interpreter, holder: Class) -> str:
    match = _PACKAGE.search(interpreter.project.text(holder.module.path) or "")
    return match[1] if match else ""
