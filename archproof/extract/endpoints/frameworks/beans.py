"""Spring's beans, for the queues and exchanges that one method declares and others are given."""

from archproof.extract.endpoints.evaluation.alternatives import force
from archproof.extract.endpoints.evaluation.annotations import annotations
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.instances import generic
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.values import UNKNOWN, Closure, Lazy, Value
from archproof.languages import ir, is_test
from archproof.model.budget import spend


def bean(call: Call, name: str, type_name: str = "") -> Value:
    """The bean of this name in the caller's project, or else the only one of this type."""
    interpreter = call.interpreter
    project = interpreter.settings.jvm_project_of(call.site.path)
    key = bean, len(interpreter.classes)  # They are listed anew once more classes are known.
    beans = interpreter.once(key, lambda: _beans(interpreter)).get(project, [])
    spend(len(beans))
    by_name = [method for bean_name, method in beans if bean_name == name]
    by_type = [
        method
        for _, method in beans
        if type_name and ir.last_name(method.node.returns) == type_name
    ]
    chosen = [method for method in by_name if method.of is call.frame.of] or by_name or by_type
    if len(chosen) != 1 or not (holder := chosen[0].of):
        return UNKNOWN
    result = Lazy(lambda: interpreter.run_alone(chosen[0].bound_to(generic(interpreter, holder))))
    return interpreter.nested(
        lambda: force(interpreter.once((bean, chosen[0].code), lambda: result))
    )


def _beans(interpreter: Interpreter) -> dict[str, list[tuple[str, Closure]]]:
    """Each bean's name and method, by the folder of its project."""
    beans: dict[str, list[tuple[str, Closure]]] = {}
    for holder in list(interpreter.classes.values()):
        path = holder.module.path
        for method in () if is_test(path) else methods_of(holder):
            for annotation in annotations(interpreter, method, "Bean"):
                name = annotation.text(0, "name", "value") or method.node.name
                beans.setdefault(interpreter.settings.jvm_project_of(path), []).append(
                    (name, method)
                )
    return beans
