"""Annotations, decorators and attributes. Rules see them as calls."""

from collections.abc import Container, Iterator

from archproof.extract.endpoints.evaluation.interpreter import Call, Frame, Interpreter
from archproof.extract.endpoints.evaluation.values import Bound, Class, Closure, Code, Handle, Lazy
from archproof.languages import ir


def annotations(interpreter: Interpreter, declared: Class | Closure, *names: str) -> Iterator[Call]:
    """The annotations of a class or function that have one of these names."""
    return annotations_in(interpreter.frame_of(declared), declared.node, names)


def annotations_in(
    frame: Frame, node: ir.Function | ir.Class | ir.Field | ir.Parameter, names: Container[str]
) -> Iterator[Call]:
    interpreter = frame.interpreter
    for annotation in node.annotations:
        if (name := ir.last_name(annotation)) in names:
            call = Call(frame, node.line or 1, name, full_name=ir.dotted(annotation))
            if isinstance(annotation, ir.Call):
                call.line = annotation.line
                call.arguments = interpreter.evaluate_items(annotation.arguments, frame)
                for keyword, value in annotation.keywords:
                    call.keywords[keyword] = interpreter.evaluate(value, frame)
            yield call


def has_annotation(declared: Class | Closure | Code, *names: str) -> bool:
    return any(ir.last_name(annotation) in names for annotation in declared.node.annotations)


def decorate(declared: Closure | Class, frame: Frame) -> None:
    """In Python a decorator is a call, and that is how routes are declared."""
    interpreter, node = frame.interpreter, declared.node
    if not interpreter.family.decorators_are_calls or not node.annotations:
        return
    decorators = tuple(interpreter.evaluate(annotation, frame) for annotation in node.annotations)
    if type(declared) is Closure:
        declared.decorators = decorators
    for decorator in decorators:
        if isinstance(decorator, (Handle, Bound, Lazy)):
            interpreter.dispatch(Call(frame, node.line, "", arguments=[declared]), decorator)
