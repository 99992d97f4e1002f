"""A call, as a rule sees it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from archproof.extract.endpoints.evaluation import calls, expressions, objects
from archproof.extract.endpoints.evaluation.texts import literals, only_literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Closure,
    Items,
    Record,
    Site,
    Spread,
    Unknown,
    Value,
    alternatives,
    either,
    find,
    force,
)
from archproof.extract.endpoints.evaluation.world import Frame, World
from archproof.languages import ir

T = TypeVar("T")


@dataclass(eq=False, repr=False, slots=True)
class Call:
    frame: Frame
    line: int
    name: str  # of the function or method
    receiver: Value = None
    arguments: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)
    written: ir.Expr = None  # the receiver, as the source has it
    full_name: str = ""  # for something of a library

    @property
    def world(self) -> World:
        return self.frame.world

    @property
    def site(self) -> Site:
        return Site(self.frame.module.path, self.line)

    def given(self, index: int | None, *keywords: str) -> Value:
        """An argument, by keyword or else by position. NULL if it is absent."""
        for keyword in keywords:
            if keyword in self.keywords:
                return force(self.keywords[keyword])
        for at, each in enumerate(self.arguments if index is not None else ()):
            if type(each) is Spread:
                return force(each.value) if type(force(each.value)) is Unknown else UNKNOWN
            if at == index:
                return force(each)
        spread = self.keywords.get("**")
        return NULL if spread is None or not keywords else self.option(spread, *keywords)

    def option(self, options: Value, *names: str) -> Value:
        """The first of these fields that an object of options has, or NULL."""
        found = []
        for alternative in alternatives(options):
            if type(alternative) in (Record, Unknown):
                values = [force(objects.member(self.frame, alternative, name)) for name in names]
                known = [value for value in values if value is not NULL]
                found += sorted(known, key=lambda value: type(value) is Unknown)[:1]
        return either(found)

    def text(self, index: int | None, *keywords: str) -> str:
        return only_literal(self.given(index, *keywords))

    def texts(self, index: int | None, *keywords: str) -> list[str]:
        return literals(self.given(index, *keywords))

    def all(self, kind: type[T], start: int = 0) -> list[T]:
        """The values of a class among the arguments."""
        return list(find(Items([*self.arguments[start:], *self.keywords.values()]), kind))

    def run(self, function: Value, *arguments: Value, on: Value = None) -> Value:
        """Calls a function that the framework would call. `on` is a Kotlin lambda's receiver."""
        inner = replace(self, receiver=None, arguments=list(arguments), keywords={})
        found = (calls.invoke(inner, closure, on) for closure in find(function, Closure))
        return either(found)


def annotations(
    frame: Frame, node: ir.Function | ir.Class | ir.Field | ir.Parameter, *names: str
) -> Iterator[Call]:
    """A declaration's annotations, decorators or attributes of these names, as calls."""
    for annotation in node.annotations:
        name = ir.last_name(annotation)
        if name in names:
            written = (
                annotation
                if isinstance(annotation, ir.Call)
                else ir.Call("call", annotation, (), (), getattr(node, "line", 1))
            )
            arguments = expressions.listed(written[2], frame)
            keywords = {key: expressions.evaluate(value, frame) for key, value in written[3]}
            yield Call(
                frame, written[4], name, None, arguments, keywords, full_name=ir.dotted(annotation)
            )


def has_annotation(node: ir.Function | ir.Class | ir.Field, *names: str) -> bool:
    return any(ir.last_name(annotation) in names for annotation in node.annotations)
