"""Walks lowered code in the order of evaluation, and records each write and call with its guard."""

from collections.abc import Callable, Sequence

from archproof.extract.behaviour.conditions import Meaning, Reading, property_of
from archproof.extract.behaviour.knowledge import UNREACHABLE, Alias, Knowledge, after_write, joined
from archproof.extract.behaviour.lowering import Lowering
from archproof.extract.behaviour.shapes import (
    UNKNOWN,
    Assign,
    Block,
    Call,
    Choice,
    Constant,
    Exit,
    Function,
    Loop,
    Member,
    Name,
    Operation,
    Shape,
    Try,
    Type,
    member,
    negated,
)
from archproof.extract.behaviour.wiring import registered_by, registered_in, types_in
from archproof.model.behaviour import ALWAYS, Act, Class, Guard, Path, Place, combined, keeping

Write = tuple[Path, str | None]  # the arguments of `Knowledge.after_write`


class Flow:
    def __init__(self, language: Lowering) -> None:
        self.acts: list[Act] = []
        self.classes: list[Class] = []
        self._language = language
        self._known = Knowledge()
        self._variables: set[str] = set()
        self._place = Place()
        self._counter = 0
        self._writes: list[Write] = []
        self._breaks: list[Knowledge] = []
        self._needs: list[tuple[str, int]] = []
        self._rehearsing = False  # only to learn what a loop writes

    @property
    def _reading(self) -> Reading:
        language = self._language
        return Reading(self._known, self._variables, language.implicit_this, language.accessors)

    def walk(self, shape: Shape | None) -> None:
        if isinstance(shape, Block):
            for item in shape.items:
                self.walk(item)
            for name in shape.ends:
                self._forget((name,), name)
        elif isinstance(shape, Call):
            self._call(shape)
        elif isinstance(shape, Member):
            self.walk(shape.holder)
        elif isinstance(shape, Operation):
            self._operation(shape)
        elif isinstance(shape, Assign):
            self.walk(shape.target)
            self._assign(shape, shape.value)
        elif isinstance(shape, Choice):
            self._choice(shape, self.walk)
        elif isinstance(shape, Loop):
            self._loop(shape)
        elif isinstance(shape, Try):
            self._try(shape)
        elif isinstance(shape, Exit):
            self.walk(shape.value)
            self._breaks += [self._known] if shape.kind == "break" else []
            self._known = Knowledge() if shape.kind == "jump" else UNREACHABLE
        elif isinstance(shape, Function):
            self._function(shape)
        elif isinstance(shape, Type):
            self._type(shape)

    def _operation(self, shape: Operation) -> None:
        first, *rest = shape.operands or [Block()]
        if shape.operator in ("and", "or") and len(rest) == 1:
            condition = first if shape.operator == "and" else negated(first)
            self._choice(Choice([(condition, rest[0])]), self.walk)
            return
        if shape.operator == "assume":
            when_true, _ = self._test(first)
            self._known = self._known.assuming(when_true)
        else:
            self.walk(Block(shape.operands))

    def _test(self, shape: Shape) -> Meaning:
        """Walks a condition. A write in it voids what was compared before, as `o := f()` does."""
        if isinstance(shape, Operation) and shape.operator == "not":
            return self._test(shape.operands[0])[::-1]
        if isinstance(shape, Operation) and shape.operator in ("and", "or") and shape.operands:
            return self._test_each(shape.operands, is_and=shape.operator == "and")
        reading, writes = self._reading, len(self._writes)
        self.walk(shape)
        return self._still((reading.guard(shape), reading.guard(shape, holds=False)), writes)

    def _test_each(self, operands: Sequence[Shape], is_and: bool) -> Meaning:
        found = [self._test(operands[0])]
        certain, first_writes = self._known, len(self._writes)  # the others may not be reached
        for operand in operands[1:]:
            self._known = self._known.assuming(found[-1][0 if is_and else 1])
            writes = len(self._writes)
            meaning = self._test(operand)
            found = [*(self._still(each, writes) for each in found), meaning]
        self._known = self._forgetting(certain, self._writes[first_writes:])
        when_true, when_false = zip(*found, strict=True)
        joins, opposite = ("and", "or") if is_and else ("or", "and")
        return combined(joins, when_true), combined(opposite, when_false)

    def _still(self, meaning: Meaning, since: int) -> Meaning:
        """What is left of it after the writes from number `since` on."""
        when_true, when_false = meaning
        for write in self._writes[since:]:
            when_true, when_false = (after_write(g, *write) for g in (when_true, when_false))
        return when_true, when_false

    def _choice(self, shape: Choice, visit: Callable[[Shape], None]) -> None:
        before, place, outer_breaks = self._known, self._place, self._breaks
        writes = len(self._writes)
        entries: list[Knowledge | None] = []  # None for a default arm
        for condition, _ in shape.arms:
            if condition is None:
                entries.append(None)
                continue
            when_true, when_false = self._test(condition)
            entries.append(self._known.assuming(when_true))
            self._known = self._known.assuming(when_false)
        unmatched, fallen, choice = self._known, UNREACHABLE, self._next()
        ends = [] if any(condition is None for condition, _ in shape.arms) else [unmatched]
        self._breaks = ends if shape.catches_break else outer_breaks
        is_plain, arm = True, 0
        for entry, (_, body) in zip(entries, shape.arms, strict=True):
            arm += not fallen.reachable
            self._place = place._replace(arms=(*place.arms, (choice, arm)))
            self._known = start = joined([entry or unmatched, fallen])
            visit(body)
            is_plain &= self._known == start
            fallen = self._known if shape.falls_through else UNREACHABLE
            ends += [] if shape.falls_through else [self._known]
        is_plain &= len(self._writes) == writes
        self._known = before if is_plain else joined([*ends, fallen])
        self._place, self._breaks = place, outer_breaks

    def _loop(self, shape: Loop) -> None:
        before, breaks, writes = self._known, self._breaks, len(self._writes)
        was_rehearsing, self._rehearsing, self._breaks = self._rehearsing, True, []
        self.walk(Block([shape.condition or Block(), shape.body]))
        self._rehearsing = was_rehearsing
        self._known = before = self._forgetting(before, self._writes[writes:])
        if not was_rehearsing:
            self.walk(Choice([(shape.condition, shape.body)]))
        self._known, self._breaks = before, breaks

    def _try(self, shape: Try) -> None:
        before, writes = self._known, len(self._writes)
        self.walk(shape.body)
        ends, interrupted = [self._known], self._forgetting(before, self._writes[writes:])
        for handler in shape.handlers:
            self._known = interrupted
            self.walk(handler)
            ends.append(self._known)
        self._known, writes = self._forgetting(before, self._writes[writes:]), len(self._writes)
        self.walk(shape.final)
        self._known = self._forgetting(joined(ends), self._writes[writes:])

    def _forgetting(self, known: Knowledge, writes: Sequence[Write]) -> Knowledge:
        for write in dict.fromkeys(writes):
            known = known.after_write(*write)
        return known

    def _function(self, shape: Function) -> None:
        """It may run at any time, so nothing that holds around it holds inside."""
        if self._rehearsing:
            return
        if shape.constructs:
            self._needs += [(parameter.type, parameter.line) for parameter in shape.parameters]
        self.acts += registered_in(shape, self._place)
        outer = self._known, self._variables, self._place, self._writes, self._breaks
        name = ".".join(filter(None, [self._place.function, shape.name]))
        self._known, self._place, self._writes, self._breaks = (
            Knowledge(),
            Place(name, self._next()),
            [],
            [],
        )
        self._variables = self._variables | {parameter.name for parameter in shape.parameters}
        self.walk(shape.body)
        self._known, self._variables, self._place, self._writes, self._breaks = outer

    def _type(self, shape: Type) -> None:
        if self._rehearsing:
            return
        outer = self._known, self._place, self._needs
        self.acts += registered_in(shape, self._place)
        self._needs = [(parameter.type, parameter.line) for parameter in shape.needs]
        self._place = Place(".".join(filter(None, [self._place.function, shape.name])))
        self.walk(shape.body)
        needs = [each for each in self._needs if each[0]]
        self.classes.append(Class(shape.name, shape.line, shape.is_value, needs))
        self._known, self._place, self._needs = outer

    def _assign(self, shape: Assign, value: Shape | None) -> None:
        """Each value that the right side can have is a write of its own, under its own guard."""
        if isinstance(value, Operation) and self._has_default(value):
            value = Choice([(UNKNOWN, value.operands[0]), (None, value.operands[1])])
        if isinstance(value, Choice):
            self._choice(value, lambda arm: self._assign(shape, arm))
        elif isinstance(value, Block) and value.has_value and value.items:
            self.walk(Block(value.items[:-1]))
            self._assign(shape, value.items[-1])
            self.walk(value._replace(items=()))
        elif isinstance(value, Exit):
            if value.kind == "break":  # Java's `yield`
                self._assign(shape, value.value)
            self.walk(value._replace(value=None) if value.kind == "break" else value)
        elif isinstance(value, Operation) and value.operator != "assume":
            self._write(shape, value, self._test(value))
        else:
            self.walk(value)
            while isinstance(value, Assign):
                value = value.value
            self._write(shape, value)

    def _has_default(self, value: Operation) -> bool:
        """As `given or Status.Draft` has."""
        if value.operator != "or" or len(value.operands) != 2:
            return False
        found = self._reading.member(value.operands[1])
        return found is not None and found[0][:1].isupper()

    def _write(self, shape: Assign, value: Shape | None, meaning: Meaning | None = None) -> None:
        """`meaning` is given if the value is a condition."""
        target, reading = shape.target, self._reading
        if isinstance(target, Name) and len(target.parts) == 1:
            name = target.parts[0]
            if shape.declares or name in self._variables or not reading.implicit_this:
                self._bind(name, value, meaning)
                return
            target = Name(("this", name))
        if not isinstance(target, Name | Member):
            return
        path = reading.path(target)
        holder = target.holder if isinstance(target, Member) else Name(target.parts[:-1])
        name = target.name if isinstance(target, Member) else target.parts[-1]
        guard = self._known.about(path[:1]) if path else ALWAYS
        properties = {"property": name, **_spelt("object", holder), **self._valued("value", value)}
        if previous := _only_value(keeping(guard, lambda each: each == path)):
            properties["previousMember"] = previous
        shown = ".".join(filter(None, [properties.get("valueEnum"), properties.get("value")]))
        written = ".".join(filter(None, [properties.get("object"), name]))
        evidence = f"Sets {written}" + (f" to {shown}" if shown else "")
        self._record("assignment", shape.line, evidence, properties, path and path[:-1], guard)
        if path:
            self._forget(path, None)
            if value is not None and (constant := reading.constant(value)) is not None:
                self._known = self._known.assuming(("is", path, "==", constant))

    def _bind(self, name: str, value: Shape | None, meaning: Meaning | None) -> None:
        reading = self._reading
        alias = None
        if meaning:
            alias = Alias(name, None, *(after_write(each, (name,), name) for each in meaning))
        elif (path := reading.path(value)) and (path[0] != name or name == "this"):
            alias = Alias(name, path, constant=reading.member(value))
        self._forget((name,), name)
        if self._place.serial:  # what a file or a class binds may well be an enum
            self._variables.add(name)
            if alias:
                self._known = self._known._replace(aliases=(*self._known.aliases, alias))

    def _forget(self, path: Path, variable: str | None) -> None:
        self._writes.append((path, variable))
        if self._known.conditions or self._known.aliases:
            self._known = self._known.after_write(path, variable)

    def _call(self, shape: Call, ends_chain: bool = True) -> None:
        if isinstance(shape.receiver, Call):
            self._call(shape.receiver, ends_chain=False)
        else:
            self.walk(shape.receiver)
        name = property_of(shape.callee)
        is_setter = shape.callee.startswith("set") and name != shape.callee
        if is_setter and self._language.accessors and len(shape.arguments) == 1:
            target = member(shape.receiver or Name(("this",)), name)
            self._assign(Assign(target, None, shape.line), shape.arguments[0])
        else:
            self.walk(Block(shape.arguments))
        if shape.creates or self._rehearsing:
            return
        properties = {"callee": shape.callee, "method": shape.callee}
        properties |= _spelt("receiver", shape.receiver)
        properties |= self._valued("argument", shape.arguments[0] if shape.arguments else None)
        if types := [*shape.types, *types_in(shape.arguments[:1])]:
            properties["typeArgument"] = types[0]
        shown = ".".join(filter(None, [properties.get("argumentEnum"), properties.get("argument")]))
        called = ".".join(filter(None, [properties.get("receiver"), shape.callee]))
        holder = self._reading.path(shape.receiver)
        evidence = f"Calls {called}({shown[:60]})"
        self._record(
            "call", shape.line, evidence, properties, holder, self._known.about((holder or ())[:1])
        )
        self.acts += registered_by(shape, self._place, ends_chain)

    def _valued(self, role: str, value: Shape | None) -> dict[str, str]:
        if found := self._reading.member(value):
            return {f"{role}Enum": found[0], f"{role}Member": found[1], role: found[1]}
        return {role: value.text} if isinstance(value, Constant) else {}

    def _record(
        self,
        kind: str,
        line: int,
        evidence: str,
        properties: dict[str, str],
        holder: Path | None,
        guard: Guard,
    ) -> None:
        if not self._rehearsing:
            place = self._place._replace(order=self._next())
            self.acts.append(Act(kind, line, evidence, properties, place, holder or (), guard))

    def _next(self) -> int:
        self._counter += 1
        return self._counter


def _spelt(role: str, shape: Shape | None) -> dict[str, str]:
    """The last one or two names of an object, as written."""
    if isinstance(shape, Name):
        return {role: ".".join(shape.parts[-2:]).replace(".[", "[")}
    return {role: shape.name} if isinstance(shape, Member) else {}


def _only_value(guard: Guard) -> str | None:
    """The one value that a guard on one path leaves it."""
    for part in guard[1:] if guard[0] == "and" else [guard]:
        if part[0] == "is" and part[2] == "==" and part[3] != "true":
            return str(part[3])
    return None
