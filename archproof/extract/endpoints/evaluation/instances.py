"""Making instances: by a constructor, or from nothing but a declared type."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from archproof.extract.endpoints.evaluation import arguments, calls, expressions, modules, objects
from archproof.extract.endpoints.evaluation.texts import with_default
from archproof.extract.endpoints.evaluation.values import (
    LIBRARY_PART,
    NULL,
    UNKNOWN,
    Class,
    Closure,
    Code,
    Handle,
    Lazy,
    Outside,
    Record,
    Unknown,
    Value,
    either,
    find,
    force,
    settled,
    unknown_of,
)
from archproof.extract.endpoints.evaluation.world import MAX_COPIES, Frame
from archproof.languages import ir, is_test
from archproof.model.budget import spend

_MAX_DELEGATIONS = 2


def generic(holder: Class) -> Record:
    """The instance on which a class's methods are run when no real one is known."""
    if holder.generic is None:
        made = holder.generic = Record(of=holder, rest=(Unknown("", holder),))
        for constructor in _constructors(holder, made)[-1:]:
            holder.module.world.nested(partial(calls.run_alone, constructor, owner=holder))
        if objects.CONSTRUCTOR not in holder.members and holder.bases:
            made.postponed.append(Lazy(lambda: _inherit_generic(holder, made)))
    return holder.generic


def unreached(holder: Class) -> Iterator[Closure]:
    """The asides, and the constructors that `generic` leaves out. They change only a copy."""
    for node, at in (*_by_size(holder)[:-1], *holder.asides):
        copy = replace(generic(holder), fields=dict(generic(holder).fields), postponed=[])
        yield Closure(calls.code_of(node, at), at.scope, copy, holder)


def _inherit_generic(holder: Class, made: Record) -> Value:
    for closure in [c for base in objects.ancestry(holder) for c in _constructors(base, made)][:1]:
        calls.run_alone(closure, owner=holder)
    return UNKNOWN


def _by_size(holder: Class) -> list[tuple[ir.Expr, Frame]]:
    """The constructors, with the one that has the most parameters last."""
    return sorted(holder.members.get(objects.CONSTRUCTOR, ()), key=lambda each: len(each[0][2]))


def _constructors(holder: Class, made: Record) -> list[Closure]:
    return [Closure(calls.code_of(n, at), at.scope, made, holder) for n, at in _by_size(holder)]


def construct(call: "arguments.Call", holder: Class) -> Value:
    made = Record(of=holder)
    spend(len(holder.members) + len(holder.generic.fields if holder.generic else ()))
    for name, value in list(holder.generic.fields.items()) if holder.generic else ():
        # With its routers in place, the methods that the constructor calls are followed.
        if calls.is_router(value) and name in holder.members and holder.members[name][0][0][2]:
            made.fields[name] = force(objects.member(call.frame, made, name))
    _initialise(call, holder, made)
    if objects.extends_a_framework(holder):
        objects.catch_up(made)
    if call.arguments or call.keywords:
        holder.is_called = True
        shapes = call.world.once(("shapes", holder), set)
        shape = call.site, _shape(made)
        if shape not in shapes and len(holder.instances) < MAX_COPIES:
            shapes.add(shape)
            holder.instances.append(made)
        elif shape not in shapes:
            holder.left_out.add(call.site)
        if any(map(calls.is_handle, made.fields.values())) and call.frame.of is not holder:
            call.world.heat(holder)
    return made


def _shape(value: Value, depth: int = 3) -> object:
    """What tells one instance from another, as far as endpoints go."""
    spend()
    value = settled(value)
    if type(value) in (str, Unknown, Lazy) or isinstance(value, Handle):
        return value if type(value) is not Unknown else value.owner
    inside = getattr(value, "parts", None) or getattr(value, "values", ())
    inside = value.fields.values() if type(value) is Record else inside
    return tuple(_shape(each, depth - 1) for each in inside) if depth else None


def _initialise(call: "arguments.Call", holder: Class, made: Record) -> None:
    for each in [holder] if objects.CONSTRUCTOR in holder.members else objects.lineage(holder):
        if type(each) is Class and (closures := _constructors(each, made)):
            calls.dispatch(replace(call, receiver=None), either(closures), now=True)
            return
        if type(each) is Outside and any(call.world.rules_for("call", each.name)):
            made.fields[LIBRARY_PART] = calls.dispatch(call, each)
            return
        if not call.world.family.is_scripted:
            break
    # A struct, record or data class takes its fields in order, or by name.
    declared = [n for n, [(node, _), *_] in holder.members.items() if node[0] == "field"]
    names = [name for name in declared if "static" not in holder.members[name][0][0].traits]
    made.fields |= dict(zip(names, call.arguments, strict=False)) | call.keywords


def call_super(call: "arguments.Call", is_method: bool) -> Value:
    holder, this = call.frame.of, modules.lookup(call.frame, "this")
    if holder is None or type(this) is not Record:
        return UNKNOWN

    def run() -> Value:
        for base in objects.lineage(holder)[1:]:
            if (
                not is_method
                and type(base) is Outside
                and any(call.world.rules_for("call", base.name))
            ):
                this.fields[LIBRARY_PART] = calls.dispatch(call, base)
            elif not is_method and type(base) is Class:
                _initialise(call, base, this)
                break
            elif type(base) is Class and call.name in base.members:
                return calls.dispatch(call, objects.member_in(this, base, call.name), now=True)
        return (
            calls.dispatch(call, objects.from_library(call.frame, this, call.name))
            if is_method
            else NULL
        )

    lazy = call.frame.lazily(run, call.name, *call.arguments, *call.keywords.values())
    if not is_method:
        this.postponed.append(lazy)
    return lazy


def call_abstract(call: "arguments.Call", function: Closure) -> Value:
    """Calls every implementation in the files that take part."""
    world, interface, name = call.world, function.of, function.code.name
    # Where each implementation calls the next, as middleware does, they come in too many orders.
    sites = world.once(("abstract", function.code), set)
    sites.add(call.site)
    is_deep = sum(caller.site in sites for caller in call.frame.callers) >= _MAX_DELEGATIONS
    results = []
    for other in list(world.declaring.get(name, ())) if interface else ():
        spend()
        if other is interface or is_test(other.module.path):
            continue
        assert interface
        if world.family.name == "go":
            fits = all(
                objects.own_member(generic(other), other, member) is not None
                for member in interface.members
            )
        else:
            fits = interface in objects.ancestry(other)
        if fits and other.members[name][0][0][3] is not None:
            method = objects.member_in(_representative(other), other, name)
            if not is_deep:
                results.append(calls.dispatch(call, method, now=True))
            else:
                for closure in find(method, Closure):
                    calls.leave_out(call, closure.code)
    frame = Frame(function.code.module, function.scope)
    return either(results) if results else typed(frame, UNKNOWN, function.code.node.returns)


def _representative(holder: Class) -> Record:
    """What is injected where a class is asked for: its one real instance, if it has one."""
    spend(sum(len(instance.fields) for instance in holder.instances) // 8)
    real = [
        record
        for record in holder.instances
        if not any(getattr(settled(value), "owner", None) for value in record.fields.values())
    ]
    return real[0] if len(real) == 1 else generic(holder)


def provided(frame: Frame, declared: ir.Parameter | ir.Field, hole: Unknown) -> Value:
    """The value of a parameter or field that someone else fills in."""
    injected = frame.world.rules.tables["injected"]
    for call in arguments.annotations(frame, declared, *injected) if declared.annotations else ():
        call.receiver, call.written = hole, declared.type
        if (found := injected[call.name][0](call)) is not None:
            return found
    if frame.world.rules.tables["parameter"] and isinstance(declared, ir.Parameter):
        for name in (hole.name, "*"):
            if (found := calls.by_rule(frame, "parameter", name, hole)) is not None:
                return found
    value = typed(frame, hole, declared.type)
    default = declared.default if isinstance(declared, ir.Parameter) else None
    if value is hole and type(hole.owner) is Class and default is not None:
        return with_default(hole, expressions.evaluate(default, frame))
    if ir.is_form(default, "call", "func"):  # for the requests that it may make
        expressions.evaluate(default, frame)
    return value


def typed(frame: Frame, value: Value, declared: ir.Expr) -> Value:
    """`value`, or if that is unknown, whatever its declared type says of it."""
    value = settled(value)
    if not ir.is_form(declared, "name", "get") or type(value) not in (Unknown, Outside, Lazy):
        return value
    kind = settled(expressions.evaluate(declared, Frame(frame.module, frame.scope, of=frame.of)))
    if type(kind) is Lazy and kind.path == frame.module.path:  # an alias
        kind = force(kind)
    if type(kind) in (Class, Lazy):
        name = value.name if type(value) is not Outside else ""
        return frame.lazily(lambda: instance_of(frame, force(kind), force(value)), name, value)
    if (
        type(value) is Lazy
        and type(kind) is Outside
        and not any(frame.world.rules_for("type", kind.name))
    ):
        return value
    return instance_of(frame, kind, force(value) if type(kind) is Outside else value)


def instance_of(frame: Frame, kind: Value, value: Value) -> Value:
    if type(value) not in (Unknown, Outside):
        return value
    hole = unknown_of(value)
    if type(kind) is Class:
        is_data = type(hole.owner) is Code and objects.CONSTRUCTOR not in kind.members
        if is_data and not any(objects.functions(kind)):
            return Record(of=kind, rest=(hole,))
        return _representative(kind)
    kind = kind.fields.get("<type>") if isinstance(kind, Handle) else kind
    if type(kind) is not Outside:
        return value
    for name in (kind.name, "*"):
        if (found := calls.by_rule(frame, "type", name, hole, kind)) is not None:
            return found
    return value
