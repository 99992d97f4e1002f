"""The arguments of annotations, as far as they are constants."""

import re
from collections.abc import Iterable, Iterator

from archproof.extract.endpoints.evaluation.alternatives import force
from archproof.extract.endpoints.evaluation.interpreter import Frame
from archproof.languages import ir

Constant = str | int | float | bool | None
_NUMBER = re.compile(r"-?\d+(\.\d+)?(?=[lLfFdDmM]?$)")


def constant(frame: Frame, node: ir.Expr) -> Constant:
    """None if the value is not known."""
    if isinstance(node, ir.Number):
        match = _NUMBER.match(node.text.replace("_", ""))
        return match and (float(match[0]) if match[1] else int(match[0]))
    is_evaluated = isinstance(node, ir.Name | ir.Get | ir.Text | ir.Operation)
    value = force(frame.interpreter.evaluate(node, frame)) if is_evaluated else node
    return value if isinstance(value, str | int) else None


class Annotations:
    """Those of one declaration. Of several with one name, the first counts."""

    def __init__(self, marks: Iterable[tuple[Frame, ir.Expr]] = ()) -> None:
        self.marks = list(marks)

    @classmethod
    def at(cls, frame: Frame, nodes: Iterable[ir.Expr]) -> "Annotations":
        return cls((frame, node) for node in nodes)

    def __add__(self, other: "Annotations") -> "Annotations":
        return Annotations(self.marks + other.marks)

    def __bool__(self) -> bool:
        return bool(self.marks)

    def named(self, *names: str) -> "Annotations":
        return Annotations(m for m in self.marks if ir.last_name(m[1]).partition("<")[0] in names)

    def has(self, *names: str) -> bool:
        return bool(self.named(*names))

    def arguments(self, position: int | None, *keywords: str) -> Iterator[tuple[Frame, ir.Expr]]:
        for frame, mark in self.marks:
            if isinstance(mark, ir.Call):
                given = dict(mark.keywords)
                yield from ((frame, given[keyword]) for keyword in keywords if keyword in given)
                if position is not None and position < len(mark.arguments):
                    yield frame, mark.arguments[position]

    def node(self, position: int | None, *keywords: str) -> ir.Expr:
        return next((node for _, node in self.arguments(position, *keywords)), None)

    def value(self, position: int | None, *keywords: str) -> Constant:
        return next((constant(*given) for given in self.arguments(position, *keywords)), None)

    def word(self, position: int | None, *keywords: str) -> str:
        """The last name of an argument such as `Access.READ_ONLY`."""
        return ir.last_name(self.node(position, *keywords))

    def texts(self, *keywords: str) -> list[str]:
        """The texts in all positional arguments and in these keywords. Each may be a list."""
        calls = ((frame, mark) for frame, mark in self.marks if isinstance(mark, ir.Call))
        given = [(frame, node) for frame, call in calls for node in call.arguments]
        found = [
            constant(frame, item)
            for frame, node in (*given, *self.arguments(None, *keywords))
            for item in (node.items if isinstance(node, ir.List) else [node])
        ]
        return [text for text in dict.fromkeys(found) if isinstance(text, str)]
