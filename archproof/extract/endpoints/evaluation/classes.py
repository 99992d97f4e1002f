"""Declares classes, and follows their inheritance."""

from bisect import insort
from collections.abc import Iterator, Sequence

from archproof.extract.endpoints.evaluation.alternatives import force, peek
from archproof.extract.endpoints.evaluation.annotations import decorate
from archproof.extract.endpoints.evaluation.interpreter import Frame, Interpreter
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Class,
    Closure,
    Code,
    External,
    Field,
    Record,
    Scope,
    Value,
)
from archproof.languages import ir
from archproof.model.budget import spend


def code_of(node: ir.Function, frame: Frame) -> Code:
    codes = frame.interpreter.codes
    if id(node) not in codes:
        codes[id(node)] = Code(node.name, frame.module, node)
    return codes[id(node)]


def declare_class(node: ir.Class, frame: Frame) -> Class:
    interpreter = frame.interpreter
    if id(node) in interpreter.classes:
        return interpreter.classes[id(node)]
    holder = Class(node.name, frame.module, node, Scope(frame.scope))
    interpreter.classes[id(node)] = holder.statics.of = holder
    holder.scope.holder = holder if interpreter.family.is_nominal else None
    holder.bases = [_base(base, frame.beside(frame.scope)) for base in node.bases]
    frame.module.classes.append(holder)
    _add_members(holder, node.members, interpreter.frame_of(holder))
    decorate(holder, frame)
    if extends_a_framework(interpreter, holder):
        interpreter.request_callers(holder)
    return holder


def extend_class(node: ir.Impl, frame: Frame) -> Value:
    holder = force(frame.interpreter.evaluate(node.type, frame))
    if type(holder) is Class:
        holder.bases += [_base(base, frame) for base in node.bases]
        _add_members(holder, node.members, frame.beside(frame.scope, holder))
    else:  # It is an enum or a library's type, whose methods are run all the same.
        for member in node.members:
            frame.interpreter.evaluate(member, frame)
    return UNKNOWN


def _base(node: ir.Expr, frame: Frame) -> Value:
    """In a compiled language, a base class may be declared after the class that extends it."""
    if frame.interpreter.family.is_scripted:
        return frame.interpreter.evaluate(node, frame)
    return frame.lazily(lambda: frame.interpreter.evaluate(node, frame), ir.last_name(node))


def _add_members(holder: Class, nodes: Sequence[ir.Expr], frame: Frame) -> None:
    spend(len(nodes))
    for node in nodes:
        if isinstance(node, ir.Class):
            holder.statics.fields[node.name] = declare_class(node, frame)
        elif isinstance(node, ir.Field):
            _add_member(holder, Field(node, frame.module, frame.scope, holder), frame)
        elif isinstance(node, ir.Function):
            method = Closure(code_of(node, frame), frame.scope, of=holder)
            if ir.ASIDE in node.traits:
                holder.asides.append(method)
            elif "constructor" in node.traits:
                insort(holder.constructors, method, key=lambda other: len(other.node.parameters))
            else:
                _add_member(holder, method, frame)
                frame.module.jobs.append((method, ()))


def _add_member(holder: Class, member: Closure | Field, frame: Frame) -> None:
    name = member.node.name
    if name not in holder.members:
        frame.interpreter.declaring.setdefault(name, []).append(holder)
    holder.members.setdefault(name, []).append(member)


def methods_of(holder: Class) -> Iterator[Closure]:
    """The methods that the class itself declares, without its constructors."""
    for overloads in list(holder.members.values()):
        spend(len(overloads))
        yield from (member for member in overloads if type(member) is Closure)


def inherited_methods(holder: Class) -> Iterator[Closure]:
    """The methods of a class, and then those of its bases."""
    return (method for base in ancestry(holder) for method in methods_of(base))


def lineage(start: Class) -> list[Value]:
    """A class, then the classes and external types from which it inherits."""
    types: list[Value] = [start]
    for holder in types:
        if type(holder) is Class and holder.bases:
            spend(len(holder.bases) + len(types))
            types += [base for base in map(force, holder.bases) if base not in types]
    return types


def ancestry(start: Class) -> list[Class]:
    return [holder for holder in lineage(start) if type(holder) is Class]


def known_ancestry(start: Class) -> list[Class]:
    """The part of the ancestry that is known without loading any file."""
    holders = [start]
    for holder in holders:
        bases = map(peek, holder.bases)
        holders += [base for base in bases if type(base) is Class and base not in holders]
    return holders


def external_bases(start: Class) -> list[str]:
    return [base.name for base in lineage(start) if type(base) is External]


def extends_a_framework(interpreter: Interpreter, holder: Class) -> bool:
    bases = (peek(base) for above in known_ancestry(holder) for base in above.bases)
    names = (base.name for base in bases if type(base) is External)
    return any("." in name and interpreter.has_rule("call", name) for name in names)


def is_inherited(interpreter: Interpreter, holder: Class) -> bool:
    """Whether a class of the loaded files extends this one."""

    def find_bases() -> set[Class]:
        bases: set[Class] = set()
        for other in list(interpreter.classes.values()):
            interpreter.bounded(other.site, lambda c: bases.update(ancestry(c)[1:]), other)
        return bases

    # The count is in the key, so that the set is made anew once more classes are known.
    return holder in interpreter.once((is_inherited, len(interpreter.classes)), find_bases)


def run_base_constructors(record: Record) -> None:
    while record.postponed:
        spend(1 + len(record.fields))
        own = dict(record.fields)
        force(record.postponed.pop(0))
        record.fields |= own  # What the subclass assigns comes after its base's constructor.
