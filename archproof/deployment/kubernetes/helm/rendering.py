"""Evaluates templates within a budget, and remembers where each line of the output comes from."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from archproof.deployment.kubernetes.helm.functions import FUNCTIONS
from archproof.deployment.kubernetes.helm.syntax import Node, Pipeline, Template, Term
from archproof.deployment.kubernetes.helm.values import UNKNOWN, Record, TooLarge, as_text, limited
from archproof.deployment.kubernetes.resources import Location, Text, Unreadable, text_at

Scope = ChainMap[str, Any]

_MAX_DEPTH = 40
_CHARACTERS_PER_STEP = 100
# These do not look inside their arguments, which are often all of a chart's values.
_SHALLOW = {"include", "tpl", "dict", "list", "default", "index", "get", "hasKey", "set", "dig"}
# What Python raises when a function gets the wrong arguments.
_MISUSE = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError)


class Output:
    def __init__(self) -> None:
        self.chunks: list[str] = []
        self.locations: list[Location] = []  # one for each line
        self.is_line_blank = True

    def write(self, text: str, location: Location, is_verbatim: bool) -> None:
        """A line comes from where its first word does, or from the value that ends up in it."""
        self.chunks.append(text)
        for offset, part in enumerate(text.split("\n")):
            source = (location[0], location[1] + offset) if is_verbatim else location
            if offset or not self.locations:
                self.locations.append(source)
                self.is_line_blank = True
            if part.strip():
                if isinstance(text, Text) and not is_verbatim:
                    self.locations[-1] = text.location
                elif self.is_line_blank:
                    self.locations[-1] = source
                self.is_line_blank = False


class Renderer:
    def __init__(self, steps: int, add_gap: Callable[[str, int, str], None]) -> None:
        self.definitions: dict[str, Sequence[Node]] = {}
        self.steps = steps  # those that are left
        self._add_gap = add_gap
        self._depth = 0
        self._location: Location = ("", 1)
        self._functions = {**FUNCTIONS, "include": self._include, "tpl": self._tpl}

    def render(self, nodes: Sequence[Node], dot: Any) -> Output:
        output = Output()
        self._run(nodes, ChainMap({"": dot, "$": dot}), output)
        return output

    def _spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise TooLarge

    def _run(self, nodes: Sequence[Node], scope: Scope, output: Output) -> str | None:
        """Returns "break" or "continue" if it meets one."""
        for node in nodes:
            self._spend(1)
            if node.kind in ("break", "continue"):
                return node.kind
            if node.kind == "text":
                self._write(node.text, node, output)
                continue
            self._location = node.location
            try:
                if node.kind == "print":
                    value = self._pipeline(node.pipeline, scope)
                    self._write("" if node.pipeline.variables else as_text(value), node, output)
                elif jump := self._block(node, scope.new_child(), output):
                    return jump
            except Unreadable as error:
                self._add_gap(*node.location, error.reason)
                scope.update(dict.fromkeys(node.pipeline.variables, UNKNOWN))
                # Leaving out a part of a name would give the name of something else.
                is_in_value = not (output.is_line_blank or "indent" in node.text)
                if node.kind == "print" and is_in_value and not node.pipeline.variables:
                    self._write(UNKNOWN, node, output)
        return None

    def _write(self, text: str, node: Node, output: Output) -> None:
        self._spend(len(text) // _CHARACTERS_PER_STEP + text.count("\n"))
        output.write(text, node.location, is_verbatim=node.kind == "text")

    def _block(self, node: Node, scope: Scope, output: Output) -> str | None:
        value = self._pipeline(node.pipeline, scope)
        if not value:
            return self._run(node.otherwise, scope, output)
        if node.kind == "with":
            scope[""] = value
        if node.kind != "range":
            return self._run(node.body, scope, output)
        for key, item in _items(value):
            self._spend(1)
            names = reversed(node.pipeline.variables)
            inner = scope.new_child({"": item, **dict(zip(names, (item, key), strict=False))})
            if self._run(node.body, inner, output) == "break":
                break
        return None

    def _pipeline(self, pipeline: Pipeline, scope: Scope) -> Any:
        piped: list[Term] = []
        for head, *arguments in pipeline.commands:
            value = self._command(head, arguments + piped, scope)
            piped = [Term("constant", value)]
        for name in pipeline.variables:
            holders = () if pipeline.is_declaration else (m for m in scope.maps if name in m)
            next(iter(holders), scope.maps[0])[name] = value
        return value

    def _command(self, head: Term, arguments: Sequence[Term], scope: Scope) -> Any:
        self._spend(1)
        # `and` and `or` evaluate no more of these than they need.
        values = (self._command(argument, (), scope) for argument in arguments)
        if head.kind == "constant":
            return head.value
        if head.kind == "function" and head.value in ("and", "or"):
            return _first_deciding(values, head.value == "or")
        if head.kind == "function":
            if head.value not in self._functions:
                raise Unreadable(f"the function `{head.value[:40]}` is not evaluated")
            value = self._call(head.value, self._functions[head.value], list(values))
        elif head.kind == "variable":
            value = scope.get(head.value)
        else:
            value = self._pipeline(head.value, scope)
        for position, field in enumerate(head.fields, 1):
            if isinstance(value, Record) and field in value.methods:
                given = list(values) if position == len(head.fields) else []
                value = self._call(field, value.methods[field], given)
            else:
                value = value.get(field) if isinstance(value, dict) else None
        return value

    def _call(self, name: str, function: Callable[..., Any], arguments: list[Any]) -> Any:
        pending = [] if name in _SHALLOW else list(arguments)
        while pending:
            value = pending.pop()
            self._spend(1 + (len(value) // _CHARACTERS_PER_STEP if isinstance(value, str) else 0))
            if isinstance(value, dict | list):
                pending += value.values() if isinstance(value, dict) else value
        try:
            value = function(*arguments)
        except (*_MISUSE, RecursionError):
            raise Unreadable(f"`{name}` cannot take these arguments") from None
        if isinstance(value, str | list):
            self._spend(limited(len(value)) // _CHARACTERS_PER_STEP)
        if type(value) is str and name != "include":
            # What is made from one of the chart's values is shown at that value's line.
            sources = [argument for argument in arguments if isinstance(argument, Text)]
            return text_at(value, sources[0].location) if len(sources) == 1 else value
        return value

    def _include(self, name: str, dot: Any) -> str:
        if name not in self.definitions:
            raise Unreadable("it includes a template that is not in the repository")
        return self._nested(self.definitions[name], dot)

    def _tpl(self, text: str, dot: Any) -> str:
        self._spend(text.count("{{"))
        template = Template(
            str(text), text.location_of_line(1) if isinstance(text, Text) else self._location
        )
        self.definitions.update(template.definitions)
        return self._nested(template.nodes, dot)

    def _nested(self, nodes: Sequence[Node], dot: Any) -> str:
        if self._depth >= _MAX_DEPTH:
            raise TooLarge
        self._depth += 1
        try:
            return "".join(map(str, self.render(nodes, dot).chunks))
        finally:
            self._depth -= 1


def _items(value: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, dict):
        return [(key, value[key]) for key in sorted(value, key=str)]
    if isinstance(value, list | int):
        return enumerate(value if isinstance(value, list) else range(value))
    raise Unreadable("`range` gets neither a list nor a map")


def _first_deciding(values: Iterable[Any], decides: bool) -> Any:
    value = None
    for value in values:
        if bool(value) == decides:
            break
    return value
