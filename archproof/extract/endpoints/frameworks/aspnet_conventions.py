"""What ASP.NET Core's conventions do to the routes of a project's controllers."""

import re

from archproof.extract.endpoints.evaluation.alternatives import either, find
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.texts import first_literal, literals, map_known_parts
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    External,
    Handle,
    Items,
    Record,
    Text,
    Value,
)
from archproof.extract.endpoints.findings.routers import DOUBT
from archproof.formats.regexes import compiled
from archproof.languages import ir

TEMPLATE = "<template>"  # the field in which an attribute or a Carter module keeps its path

_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_KEEPING_CALLS = frozenset({"ToString", "IsNullOrEmpty", "FromMilliseconds", "FromSeconds"})


def _key(interpreter: Interpreter, path: str, what: str) -> tuple[str, str]:
    return what, interpreter.settings.project_of(path, ".csproj")


def add_convention(call: Call) -> None:
    """The rule for `options.Conventions.Add(convention)`."""
    if ir.last_name(call.receiver_node) != "Conventions" or not call.arguments:
        return
    interpreter, convention = call.interpreter, call.given(len(call.arguments) - 1)
    if type(convention) is External and "RouteTokenTransformerConvention" in convention.name:
        own = next((record.of for record in find(convention, Record)), None)
        interpreter.shared[_key(interpreter, call.site.path, "transformer")] = own or UNKNOWN
    elif type(convention) is Record and convention.of and _sets_routes(interpreter, convention.of):
        # It rewrites routes by its own logic, which most often puts its template before them.
        fields = Items(list(convention.fields.values()))
        templates = (handle.fields.get(TEMPLATE, NULL) for handle in find(fields, Handle))
        prefix = next(templates, first_literal(fields))
        interpreter.shared[_key(interpreter, call.site.path, "prefix")] = Text((DOUBT, prefix))


def add_path_base(call: Call) -> None:
    """The rule for `UsePathBase(base)`. Each route then answers with the base and without it."""
    if literals(call.given(0)):
        call.interpreter.shared[_key(call.interpreter, call.site.path, "base")] = call.given(0)


def path_base(interpreter: Interpreter, path: str) -> Value:
    return either(["", interpreter.shared.get(_key(interpreter, path, "base"), "")])


def _sets_routes(interpreter: Interpreter, convention: Class) -> bool:
    return interpreter.index.mentions(convention.module.path, "AttributeRouteModel")


def conventional_prefix(interpreter: Interpreter, holder: Class) -> Value:
    prefix: Value = interpreter.shared.get(_key(interpreter, holder.module.path, "prefix"), "")
    return prefix


def transformed(interpreter: Interpreter, holder: Class, token: Value) -> Value:
    """A token's value after the project's transformer. It is unknown if we cannot read that."""
    transformer = interpreter.shared.get(_key(interpreter, holder.module.path, "transformer"))
    if type(transformer) is not Class:
        return token if transformer is None else UNKNOWN
    calls = [node for node in ir.walk(transformer.node) if isinstance(node, ir.Call)]
    texts = [text for call in calls for text in call.arguments if type(text) is str]
    steps = {ir.last_name(call) for call in calls} - _KEEPING_CALLS
    lowering = {step for step in steps if step.startswith("ToLower")}
    steps -= lowering
    expression = compiled(texts[0]) if len(texts) == 2 else None

    def change(text: str) -> str:
        if steps == {"Kebaberize"}:
            return _WORD_START.sub("-", text).lower()
        if expression:
            text = expression.sub(lambda match: _replacement(texts[1], match.groups("")), text)
        return text.lower() if lowering else text

    is_read = steps <= {"Replace", "Regex"} and expression if texts else steps <= {"Kebaberize"}
    return map_known_parts(token, change) if is_read else UNKNOWN


def _replacement(template: str, groups: tuple[str, ...]) -> str:
    return re.sub(r"\$([1-9])", lambda number: "".join(groups[int(number[1]) - 1 :][:1]), template)
