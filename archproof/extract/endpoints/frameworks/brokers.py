"""What the modules for message brokers share.

Their libraries differ in every language, so a call is known by its method's name. It is certain
if the object comes from the broker's library, and probable if it is only named like one that does.
"""

import re
from collections.abc import Callable

from archproof.extract.endpoints.evaluation.alternatives import either, force, items_of
from archproof.extract.endpoints.evaluation.annotations import annotations
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    Closure,
    External,
    Record,
    Value,
    name_of,
)
from archproof.extract.endpoints.findings.requests import topic
from archproof.extract.endpoints.frameworks.basics import spring_text
from archproof.languages import ir
from archproof.model.facts import FactKind

Names = Callable[[Call], Value]  # a call's topics, or NULL if it is no such call after all
PUBLISHES: FactKind = "publishes_topic"
SUBSCRIBES: FactKind = "subscribes_topic"


def argument(index: int | None, *keys: str) -> Names:
    """Finds the topics by position, by keyword, or in the options that are the first argument."""

    def names(call: Call) -> Value:
        first = call.given(0)
        return call.option(first, *keys) if type(first) is Record else call.given(index, *keys)

    return names


class Broker:
    def __init__(self, rules: Rules, name: str, library: str, variable: str) -> None:
        self._rules, self._name = rules, name
        self._library, self._variable = re.compile(library, re.I), re.compile(variable, re.I)
        rules.type("*")(self._typed)

    def _typed(self, call: Call) -> Value | None:
        kind = name_of(call.given(0))
        is_ours = call.frame.module.has_marker(self._name) and self._library.search(kind)
        return External(f"{kind}()") if is_ours else None

    def methods(self, kind: FactKind, names: str, topics: Names) -> None:
        def rule(call: Call) -> Value | None:
            receiver = call.receiver
            is_sure = type(receiver) is External and bool(self._library.search(receiver.name))
            is_named = self._variable.search(ir.last_name(call.receiver_node))
            is_likely = is_named and call.frame.module.has_marker(self._name)
            return self._report(call, kind, topics(call), is_sure) if is_sure or is_likely else None

        self._rules.method_name(names)(rule)

    def functions(self, kind: FactKind, names: str, topics: Names) -> None:
        """Adds rules for functions or constructors. Their result stays a value of the library."""

        def rule(call: Call) -> None:
            self._report(call, kind, topics(call), True)

        self._rules.call(names)(rule)

    def listeners(self, annotation: str, topics: Names) -> None:
        def hook(interpreter: Interpreter, holder: Class) -> None:
            declarations: list[Class | Closure] = [holder, *methods_of(holder)]
            for declared in declarations:
                for call in annotations(interpreter, declared, annotation):
                    self._report(call, SUBSCRIBES, spring_text(call.frame, topics(call)), True)

        self._rules.each_class(hook)

    def _report(self, call: Call, kind: FactKind, topics: Value, is_sure: bool) -> Value | None:
        names = [value for value in items_of(topics) if type(force(value)) not in (Closure, Record)]
        if topics is NULL or not names:
            return None
        topic(call, kind, self._name, either(names), is_sure)
        return UNKNOWN
