"""Makes instances: by a constructor, or from nothing but a declared type."""

from functools import partial

from archproof.extract.endpoints.evaluation.alternatives import (
    either,
    force,
    is_handle,
    is_router,
    peek,
)
from archproof.extract.endpoints.evaluation.annotations import annotations_in
from archproof.extract.endpoints.evaluation.classes import (
    ancestry,
    extends_a_framework,
    known_ancestry,
    lineage,
    methods_of,
    run_base_constructors,
)
from archproof.extract.endpoints.evaluation.interpreter import (
    MAX_COPIES,
    NO_RECEIVER,
    Call,
    Frame,
    Interpreter,
)
from archproof.extract.endpoints.evaluation.texts import with_default
from archproof.extract.endpoints.evaluation.values import (
    LIBRARY_PART,
    UNKNOWN,
    Class,
    Closure,
    Code,
    External,
    Field,
    Handle,
    Lazy,
    Record,
    Unknown,
    Value,
    contents,
    name_of,
    unknown_of,
)
from archproof.languages import ir
from archproof.model.budget import Site, spend

ANY_CLASS = "*"  # the name of the `configured` rules for classes without an annotation


def generic(interpreter: Interpreter, holder: Class) -> Record:
    """The instance on which a class's methods are run when no real one is known."""
    if holder.generic is None:
        record = holder.generic = Record(of=holder, rest=(Unknown("", holder),))

        def construct_with(constructors: list[Closure]) -> Value:
            for constructor in constructors:
                interpreter.run_alone(constructor.bound_to(record), owner=holder)
            return UNKNOWN

        def construct_with_inherited() -> Value:
            return construct_with([c for base in ancestry(holder) for c in base.constructors][:1])

        if holder.constructors:
            interpreter.nested(partial(construct_with, holder.constructors[-1:]))
        elif holder.bases:
            record.postponed.append(Lazy(construct_with_inherited))
    return holder.generic


def construct(call: Call, holder: Class) -> Value:
    interpreter, record = call.interpreter, Record(of=holder)
    record.made_at = call.frame.callers[0].site if call.frame.callers else call.site
    known = dict(holder.generic.fields) if holder.generic else {}
    spend(len(holder.members) + len(known))
    for name, value in known.items():
        # With its routers in place, the methods that the constructor calls are followed.
        if is_router(value) and name in holder.members and _has_value(holder.members[name][0]):
            record.fields[name] = force(interpreter.member(call.frame, record, name))
    initialise(call, holder, record)
    if extends_a_framework(interpreter, holder):
        run_base_constructors(record)
    if call.inputs:
        holder.is_called = True
        shapes = interpreter.once(("shapes", holder), set[tuple[Site, object]])
        shape = call.site, _shape(record)
        if shape not in shapes and len(holder.instances) < MAX_COPIES:
            shapes.add(shape)
            holder.instances.append(record)
        elif shape not in shapes:
            holder.dropped.add(call.site)
        if any(map(is_handle, record.fields.values())) and call.frame.of is not holder:
            interpreter.request_callers(holder)
    return record


def _has_value(member: Closure | Field) -> bool:
    return type(member) is Closure or bool(member.node.value)


def _shape(value: Value, depth: int = 3) -> object:
    """What tells one instance from another, as far as endpoints go."""
    spend()
    value = peek(value)
    if type(value) is Unknown:
        return value.owner
    if isinstance(value, (str, Lazy, Handle)):
        return value
    return tuple(_shape(part, depth - 1) for part in contents(value)) if depth else None


def initialise(call: Call, holder: Class, record: Record) -> None:
    """Runs the constructor that the class declares or inherits."""
    interpreter = call.interpreter
    for base in [holder] if holder.constructors else lineage(holder):
        if type(base) is Class and base.constructors:
            overloads = either(constructor.bound_to(record) for constructor in base.constructors)
            interpreter.dispatch(call.on(NO_RECEIVER), overloads, now=True)
            return
        if type(base) is External and interpreter.has_rule("call", base.name):
            record.fields[LIBRARY_PART] = interpreter.dispatch(call, base)
            return
        if not interpreter.family.is_scripted:
            break
    # A struct, record or data class takes its fields in order, or by name.
    names = [
        name
        for name, [member, *_] in holder.members.items()
        if type(member) is Field and "static" not in member.node.traits
    ]
    record.fields |= dict(zip(names, call.arguments, strict=False)) | call.keywords


def representative(interpreter: Interpreter, holder: Class) -> Record:
    """What is injected where a class is asked for: its one real instance, if it has one."""
    spend(sum(len(instance.fields) for instance in holder.instances) // 8)
    real = [record for record in holder.instances if not any(map(_is_parameter, contents(record)))]
    return real[0] if len(real) == 1 else generic(interpreter, holder)


def _is_parameter(value: Value) -> bool:
    value = peek(value)
    return isinstance(value, (Unknown, Handle)) and value.owner is not None


def provided(frame: Frame, declared: ir.Parameter | ir.Field, hole: Unknown) -> Value:
    """The value of a parameter or field that someone else fills in."""
    interpreter = frame.interpreter
    for call in annotations_in(frame, declared, interpreter.rules["injected"]):
        call.receiver, call.receiver_node = hole, declared.type
        if (injected := call.by_rule("injected", call.name)) is not None:
            return injected
    if interpreter.rules["parameter"] and isinstance(declared, ir.Parameter):
        for name in (hole.name, "*"):
            if (injected := frame.by_rule("parameter", name, hole)) is not None:
                return injected
    value = typed(frame, hole, declared.type)
    default = declared.default if isinstance(declared, ir.Parameter) else None
    if value is hole and type(hole.owner) is Class and default is not None:
        return with_default(hole, interpreter.evaluate(default, frame))
    if isinstance(default, (ir.Call, ir.Function)):  # The default may make requests.
        interpreter.evaluate(default, frame)
    return value


def configured(frame: Frame, field: ir.Field, hole: Unknown) -> Value | None:
    """The value of a field that a framework fills in from the settings."""
    interpreter = frame.interpreter
    if type(frame.of) is Class and "static" not in field.traits:
        for call in annotations_in(frame, frame.of.node, interpreter.rules["configured"]):
            call.receiver, call.receiver_node = Unknown(field.name), field.type
            call.keywords["<default>"] = interpreter.evaluate(field.value, frame)
            return call.by_rule("configured", call.name)
        return frame.by_rule("configured", ANY_CLASS, hole)
    return None


def typed(frame: Frame, value: Value, declared: ir.Expr) -> Value:
    """`value`, or if that is unknown, whatever its declared type says of it."""
    value = peek(value)
    if type(declared) not in (ir.Name, ir.Get) or type(value) not in (Unknown, External, Lazy):
        return value
    scope = frame.module.scope if _is_hidden_by_member(frame, declared) else frame.scope
    kind = peek(frame.interpreter.evaluate(declared, frame.beside(scope, frame.of)))
    if type(kind) is Lazy and kind.path == frame.module.path:  # It is an alias.
        kind = force(kind)
    if type(kind) in (Class, Lazy):
        name = "" if type(value) is External else name_of(value)
        return frame.lazily(lambda: instance_of(frame, force(kind), force(value)), name, value)
    if type(kind) is not External:
        return instance_of(frame, kind, value)
    if type(value) is Lazy and not frame.interpreter.has_rule("type", kind.name):
        return value
    return instance_of(frame, kind, force(value))


def _is_hidden_by_member(frame: Frame, declared: ir.Expr) -> bool:
    """A property is often named after its type, as in C#'s `HttpClient HttpClient { get; }`."""
    if not frame.of or not frame.interpreter.family.is_nominal or type(declared) is not ir.Name:
        return False
    return any(declared.identifier in base.members for base in known_ancestry(frame.of))


def instance_of(frame: Frame, kind: Value, value: Value) -> Value:
    if type(value) not in (Unknown, External):
        return value
    hole = unknown_of(value)
    if type(kind) is Class:
        if type(hole.owner) is Code and not kind.constructors and not any(methods_of(kind)):
            return Record(of=kind, rest=(hole,))  # It is plain data, which the caller fills in.
        return representative(frame.interpreter, kind)
    for name in (kind.name, "*") if type(kind) is External else ():
        if (instance := frame.by_rule("type", name, hole, kind)) is not None:
            return instance
    return value
