"""Go's functional options, as in `NewPublisher(conn, WithTopic("placed"))`.

Each call that is given options stands for one instance of the struct that they change.
"""

import posixpath
from collections.abc import Iterator, Set

from archproof.extract.endpoints.evaluation import modules
from archproof.extract.endpoints.evaluation.alternatives import find
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.instances import generic
from archproof.extract.endpoints.evaluation.interpreter import MAX_COPIES, Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal
from archproof.extract.endpoints.evaluation.values import Class, Closure, Items, Module, Record
from archproof.extract.endpoints.findings.requests import messages
from archproof.languages import ir, is_test
from archproof.model.budget import cut

rules = Rules()


@rules.each_class
def _configured(interpreter: Interpreter, holder: Class) -> None:
    if not holder.needs_callers or not holder.module.has_marker("go_options"):
        return
    # `var _ Publisher = (*publisher)(nil)` gives an instance too, but one without defaults.
    made = list(holder.instances) or [generic(interpreter, holder)]
    defaults = max(made, key=_known_fields)
    options, constructors = _functions_for(interpreter, holder)
    calls = list(_calls_of(interpreter, options | constructors)) if options else []
    configured = [(call, changes) for call in calls if (changes := _changes(call, holder))]
    for call, changes in configured[:MAX_COPIES]:
        instance = Record(
            defaults.fields | changes.fields, holder, defaults.rest, made_at=call.site
        )
        for method in methods_of(holder):
            interpreter.bounded(call.site, interpreter.run_alone, method.bound_to(instance))
    for call, _ in configured[MAX_COPIES:]:
        cut("copies", call.site)
    if configured:
        holder.is_called = True
    if len(configured) >= max(1, sum(call.name in constructors for call in calls)):
        # No instance is left with the defaults.
        reported = messages(interpreter)
        reported[:] = [message for message in reported if message.chain != (defaults.made_at,)]


def _known_fields(instance: Record) -> int:
    return sum(bool(first_literal(value)) for value in list(instance.fields.values()))


def _functions_for(interpreter: Interpreter, holder: Class) -> tuple[set[str], set[str]]:
    """The names of the functions that make options for a struct, and of those that make it."""
    options, constructors = set(), set()
    for module in _modules_with(interpreter, {holder.name}, _package_of(holder.module)):
        for function in (node for node in module.tree if isinstance(node, ir.Function)):
            for node in ir.walk(function.body):
                if isinstance(node, ir.Function) and _is_option(node, holder):
                    options.add(function.name)
                elif isinstance(node, ir.Call) and ir.last_name(node) == holder.name:
                    constructors.add(function.name)
    return options, constructors


def _is_option(function: ir.Function, holder: Class) -> bool:
    return [ir.last_name(parameter.type) for parameter in function.parameters] == [holder.name]


def _package_of(module: Module) -> str:
    return posixpath.dirname(module.path)


def _modules_with(
    interpreter: Interpreter, words: Set[str], package: str | None = None
) -> Iterator[Module]:
    for path in sorted(set[str]().union(*interpreter.index.mentioning(words).values())):
        if not is_test(path) and package in (None, posixpath.dirname(path)):
            yield modules.load(interpreter, path)


def _calls_of(interpreter: Interpreter, names: Set[str]) -> Iterator[Call]:
    """The calls of these functions, and those that are handed their results, with only these."""
    for module in _modules_with(interpreter, names):
        frame = interpreter.frame_of(module)
        for node in (node for node in ir.walk(*module.tree) if isinstance(node, ir.Call)):
            given = [argument for argument in node.arguments if ir.last_name(argument) in names]
            if given or ir.last_name(node) in names:
                arguments = interpreter.evaluate_items(given, frame)
                yield Call(frame, node.line, ir.last_name(node), arguments=arguments)


def _changes(call: Call, holder: Class) -> Record | None:
    """The fields that the options among a call's arguments set."""
    changes = Record(of=holder)
    for option in find(Items(call.arguments), Closure):
        is_ours = _package_of(option.module) == _package_of(holder.module)
        if is_ours and _is_option(option.node, holder):
            call.run(option, changes)
    return changes if changes.fields else None
