"""Celery. A topic is the name of a task, to which the task subscribes."""

from archproof.extract.endpoints.evaluation.annotations import annotations_in
from archproof.extract.endpoints.evaluation.interpreter import Call, Frame, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import NULL, Closure, Module, Value
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    argument,
    report_topics,
)
from archproof.languages import ir

rules = Rules()
_celery = Broker(rules, "celery", "celery", "celery|app|client|worker")
_DECORATORS = ("task", "shared_task", "periodic_task")


def _task(frame: Frame, function: ir.Function) -> tuple[Call, Value] | None:
    """A task's decorator and its name, which by default is its module's and its own."""
    for call in annotations_in(frame, function, _DECORATORS):
        name = call.given(None, "name")
        return call, f"{_module_name(frame)}.{function.name}" if name is NULL else name
    return None


def _module_name(frame: Frame) -> str:
    """The folders count from the outermost one that is a package."""
    *folders, stem = frame.module.path.removesuffix(".py").split("/")
    paths, start = frame.interpreter.project.paths, len(folders)
    while start and "/".join([*folders[:start], "__init__.py"]) in paths:
        start -= 1
    return ".".join([*folders[start:], stem]).removesuffix(".__init__")


@rules.each_file
def _tasks(interpreter: Interpreter, module: Module) -> None:
    frame = interpreter.frame_of(module)
    for node in ir.walk(*module.tree) if module.has_marker("celery") else ():
        if isinstance(node, ir.Function) and (task := _task(frame, node)):
            call, name = task
            report_topics(call, SUBSCRIBES, "celery", name)


@rules.method_name("delay delay_on_commit apply_async apply_async_on_commit s si signature")
def _start(call: Call) -> Value | None:
    function = call.receiver
    if type(function) is not Closure or not function.module.has_marker("celery"):
        return None
    task = _task(call.interpreter.frame_of(function), function.node)
    return report_topics(call, PUBLISHES, "celery", task[1]) if task else None


_celery.methods(PUBLISHES, "send_task signature", argument(0, "name"))
