"""Spring Cloud Stream. Code names a binding, and a setting gives that its destination."""

import re

from archproof.extract.endpoints.evaluation.alternatives import (
    either,
    items_of,
)
from archproof.extract.endpoints.evaluation.annotations import (
    annotations,
)
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import (
    first_literal,
    literals,
    with_default,
)
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    Class,
    Handle,
    Items,
    Value,
    name_of,
)
from archproof.extract.endpoints.findings.topics import Topic
from archproof.extract.endpoints.frameworks.basics import spring_text
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    report_topics,
)
from archproof.languages import ir
from archproof.model.facts import FactKind

rules = Rules()
_FUNCTIONS: dict[str, tuple[FactKind, ...]] = {
    "Supplier": (PUBLISHES,),
    "Consumer": (SUBSCRIBES,),
    "Function": (SUBSCRIBES, PUBLISHES),
}
_BINDER = re.compile(r"stream-(?:binder-)?(kafka|rabbit)")


def _key(binding: str) -> str:
    return f"spring.cloud.stream.bindings.{binding}.destination"


def _report(call: Call, kind: FactKind, binding: Value) -> Value | None:
    """Without a setting, the destination has the name of its binding."""
    frame = call.frame
    if name_of(binding).endswith((".INPUT", ".OUTPUT")):  # the library's own constants
        binding = name_of(binding).rpartition(".")[2].lower()
    names = [spring_text(frame, f"${{{_key(name)}:{name}}}") for name in literals(binding)]
    target = either(names) if names else binding
    if "," in (listed := first_literal(target)):
        target = Items([name.strip() for name in listed.split(",")])
        names = []  # No one name is then the exchange.
    binders = set(_BINDER.findall(call.interpreter.settings.jvm_build_file(call.site.path)))
    if binders == {"rabbit"}:  # There, a destination is an exchange.
        exchange, key = target if names else NULL, "#" if kind == SUBSCRIBES else NULL
        return report_topics(call, kind, "rabbitmq", Topic(target, exchange, key=key))
    return report_topics(call, kind, "kafka" if binders == {"kafka"} else "cloud-stream", target)


@rules.type("StreamBridge StreamOperations")
def _bridge(call: Call) -> Value:
    return Handle("spring_stream")


@rules.call("spring_stream:send")
def _send(call: Call) -> Value | None:
    return _report(call, PUBLISHES, call.given(0))


@rules.each_class
def _bindings(interpreter: Interpreter, holder: Class) -> None:
    if not holder.module.has_marker("spring_stream"):
        return
    for call in annotations(interpreter, holder, "EnableBinding"):
        names = (name_of(item).removesuffix(".class") for item in items_of(call.given(0, "value")))
        if any(name.rpartition(".")[2] in ("Source", "Processor") for name in names):
            _report(call, PUBLISHES, "output")
    for method in methods_of(holder):
        for call in annotations(interpreter, method, "StreamListener"):
            _report(call, SUBSCRIBES, call.given(0, "value", "target"))
        for call in annotations(interpreter, method, "Output"):
            _report(call, PUBLISHES, with_default(call.given(0, "value"), method.node.name))
        for call in annotations(interpreter, method, "Bean"):
            _function(call, method.node)


def _function(call: Call, bean_method: ir.Function) -> None:
    """A bean that is a function is bound, unless a definition lists only others."""
    settings, path = call.interpreter.settings, call.site.path
    name = call.text(0, "name", "value") or bean_method.name
    keys = ("spring.cloud.function.definition", "spring.cloud.stream.function.definition")
    definition = next(filter(None, (settings.spring(path, key) for key in keys)), name)
    chains = [re.split(r"\s*[|,]\s*", chain.strip()) for chain in definition.split(";")]
    for kind in _FUNCTIONS.get(ir.last_name(bean_method.returns), ()):
        end, suffix = (0, "in") if kind == SUBSCRIBES else (-1, "out")
        for chain in (chain for chain in chains if chain[end] == name):
            binding = f"{''.join(chain)}-{suffix}-0"
            binding = (
                settings.spring(path, f"spring.cloud.stream.function.bindings.{binding}") or binding
            )
            has_library = re.search("cloud-(starter-)?stream", settings.jvm_build_file(path))
            if has_library or settings.spring(path, _key(binding)):
                _report(call, kind, binding)
