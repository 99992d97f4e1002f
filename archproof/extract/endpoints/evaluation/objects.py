"""Classes, and the members of any value."""

from collections.abc import Iterator
from functools import partial

from archproof.extract.endpoints.evaluation import arguments, calls, expressions, instances, modules
from archproof.extract.endpoints.evaluation.values import (
    LIBRARY_PART,
    NULL,
    UNKNOWN,
    Bound,
    Class,
    Closure,
    Either,
    Handle,
    Items,
    Lazy,
    Outside,
    Record,
    Site,
    Unknown,
    Value,
    alternatives,
    apart_if_many,
    capped,
    either,
    force,
    resolved,
    settled,
)
from archproof.extract.endpoints.evaluation.world import MAX_COPIES, Frame, Module, Scope
from archproof.languages import ir
from archproof.model.budget import spend, spend_on_text

CONSTRUCTOR = "<constructor>"
_MAX_SPREADS = 32  # objects from which one object takes the fields that it lacks


def declare(node: ir.Expr, frame: Frame) -> Class:
    if id(node) in frame.world.classes:
        return frame.world.classes[id(node)]
    written = ir.Class(*node)
    made = frame.world.classes[id(node)] = Class(written.name, frame.module, node=written)
    holder = made if frame.world.family.is_nominal else None
    made.frame = Frame(frame.module, Scope(frame.scope, holder), of=made)
    made.statics.of = made
    outer = Frame(frame.module, frame.scope)
    made.bases = [_evaluated_later(base, outer) for base in written.bases]
    frame.module.classes.append(made)
    _add_members(made, written.members, made.frame)
    calls.decorate(made, frame)
    if extends_a_framework(made):
        frame.world.heat(made)
    return made


def extends_a_framework(holder: Class) -> bool:
    world = holder.module.world
    outside = (base for base in holder.bases if type(base) is Outside)
    return any(any(world.rules_for("call", base.name)) for base in outside if "." in base.name)


def _evaluated_later(node: ir.Expr, frame: Frame) -> Value:
    if frame.world.family.is_scripted:
        return expressions.evaluate(node, frame)
    return frame.lazily(lambda: expressions.evaluate(node, frame), ir.last_name(node))


def extend(node: ir.Expr, frame: Frame) -> Value:
    _, written, bases, members = node
    target = force(expressions.evaluate(written, frame))
    if type(target) is Class:
        target.bases += [_evaluated_later(base, frame) for base in bases]
        _add_members(target, members, Frame(frame.module, frame.scope, of=target))
    else:  # an enum or a library's type, whose methods are run all the same
        for member in members:
            expressions.evaluate(member, frame)
    return UNKNOWN


def _add_members(holder: Class, members: tuple[ir.Expr, ...], frame: Frame) -> None:
    spend(len(members))
    for node in members:
        if node[0] == "class":
            holder.statics.fields[node[1]] = declare(node, frame)
            continue
        if ir.ASIDE in node.traits:
            holder.asides.append((node, frame))
            continue
        is_constructor = node[0] == "func" and "constructor" in node.traits
        name = CONSTRUCTOR if is_constructor else node[1]
        if name not in holder.members:
            frame.world.declaring.setdefault(name, []).append(holder)
        holder.members.setdefault(name, []).append((node, frame))
        if node[0] == "func" and not is_constructor:
            frame.module.jobs.append(
                (Closure(calls.code_of(node, frame), frame.scope, of=holder), ())
            )


def lineage(start: Class) -> list[Value]:
    """A class, then the classes and outside types from which it inherits."""
    values: list[Value] = [start]
    for each in values:
        if type(each) is Class and each.bases:
            spend(len(each.bases) + len(values))
            values += [base for base in map(force, each.bases) if base not in values]
    return values


def ancestry(start: Class) -> list[Class]:
    return [each for each in lineage(start) if type(each) is Class]


def is_inherited(holder: Class) -> bool:
    """By a class of the files that take part."""
    return bool(subclasses(holder))


def subclasses(holder: Class) -> list[Class]:
    """Those in the files that take part. The table is made anew once more classes are known."""
    world = holder.module.world
    count, table = world.shared.get(subclasses, (0, {}))
    if count != len(world.classes):
        count, table = len(world.classes), {}

        def enter(subclass: Class) -> None:
            for base in ancestry(subclass)[1:]:
                table.setdefault(base, []).append(subclass)

        for subclass in list(world.classes.values()):
            world.bounded(Site(subclass.module.path, subclass.node.line), enter, subclass)
        world.shared[subclasses] = count, table
    return list(table.get(holder, ()))


def functions(holder: Class) -> Iterator[tuple[ir.Function, Frame]]:
    for name, overloads in holder.members.items():
        spend(len(overloads))
        for node, frame in overloads:
            if node[0] == "func" and name != CONSTRUCTOR:
                yield ir.Function(*node), frame


def spread_into(record: Record, value: Value) -> None:
    value = settled(value)
    if type(value) is Record and not value.of:
        spend(len(value.fields))
        record.fields |= value.fields
        sources = value.rest
    else:
        sources = () if value is NULL else (value,)
    spend(len(sources) + len(record.rest))
    record.rest = tuple(capped(list(dict.fromkeys((*sources, *record.rest))), _MAX_SPREADS))


def member(frame: Frame, holder: Value, name: str) -> Value:
    spend()
    holder = settled(holder)
    kind = type(holder)
    if kind in (Unknown, Outside) and f"*.{name}" in frame.world.rules.tables["value"]:
        return calls.by_rule(frame, "value", f"*.{name}", holder)
    if kind is Unknown:
        return holder.inside(name) if holder.name else holder.called(name)
    if kind is Lazy:
        return frame.lazily(lambda: member(frame, resolved(holder), name), name, holder)
    if kind is Either:
        choices, waiting = apart_if_many(alternatives(holder, settled))
        results = [member(frame, choice, name) for choice in choices]
        if waiting:
            later = frame.lazily(
                lambda: member(frame, resolved(waiting), name), name, *waiting.values
            )
            results.append(later)
        return either(results, None if waiting else holder.test)
    if kind is Class or kind is Record:
        record = holder.statics if kind is Class else holder
        found = record.fields.get(name)
        if found is None or (found is NULL and record.of):
            found = own_member(record, record.of, name) if record.of else None
        if found is None and (record.of or record.rest):
            return frame.lazily(lambda: _inherited(frame, record, name), name, *record.rest)
        return NULL if found is None else found
    if kind is Module:
        return frame.lazily(lambda: _of_module(holder, name), name)
    if kind is Outside:
        spend_on_text(len(holder.name))
        link = frame.world.resolver.qualified(frame.module.path, holder.name, name)
        found = modules.linked(frame, link or f"{holder.name}.{name}")
        if type(found) is Outside:
            found.arguments = holder.arguments
            return calls.by_rule(frame, "value", f"{holder.name}.*", holder, name) or found
        return found
    if isinstance(holder, Bound | Handle):
        handle = holder.handle if isinstance(holder, Bound) else holder
        if name in handle.fields:
            return handle.fields[name]
        if name in ("Value", "value", "current", "Result"):  # it came out of a box that we skipped
            return handle
        for key in (name, "*"):
            if (
                found := calls.by_rule(frame, "value", f"{handle.kind}:{key}", handle, name)
            ) is not None:
                return found
        return Bound(handle, name)
    if kind is Items and name in ("length", "Length", "Count", "size"):
        return len(holder.values)
    return NULL if holder is NULL else Unknown(name)


def _of_module(module: Module, name: str) -> Value:
    found = modules.member_of(module, name)
    return Unknown(name) if found is None else found


def declared_member(holder: Value, name: str) -> Value | None:
    """A member that an object's class declares or inherits."""
    record = holder.statics if type(holder) is Class else holder
    if type(record) is not Record:
        return None
    if record.fields.get(name, NULL) is not NULL or not record.of:
        return record.fields.get(name)
    for each in ancestry(record.of):
        if each is not record.of and name in each.members:
            catch_up(record)
        found = record.fields.get(name) if each is not record.of else None
        if (found := own_member(record, each, name) if found is None else found) is not None:
            return found
    return None


def has_field(holder: Value, name: str) -> bool:
    owner = holder if type(holder) is Class else getattr(holder, "of", None)
    return owner is not None and any(name in each.members for each in ancestry(owner))


def catch_up(record: Record) -> None:
    while record.postponed:
        spend(1 + len(record.fields))
        own = dict(record.fields)
        force(record.postponed.pop(0))
        record.fields |= own  # what the subclass assigns comes after its base's constructor


def own_member(record: Record, holder: Class, name: str) -> Value | None:
    if name not in holder.members and holder.module.world.family.name == "go":
        for path in holder.module.world.resolver.extending(holder.module.path, name):
            modules.load(holder.module.world, path)
    if name in holder.members:
        return member_in(record, holder, name)
    return holder.statics.fields.get(name)


def member_in(record: Record, holder: Class, name: str) -> Value:
    node, frame = holder.members[name][0]
    this = record.of if record.of and record is record.of.statics else record
    if node[0] == "func":
        nodes = (
            holder.members[name][-1:] if frame.world.family.is_scripted else holder.members[name]
        )
        spend(len(nodes))
        closures = [
            Closure(calls.code_of(n, at), at.scope, this, holder)
            for n, at in nodes
            if n[0] == "func"
        ]
        if "getter" in node.traits:
            call = arguments.Call(frame, node[4], name)
            record.fields[name] = frame.lazily(lambda: calls.invoke(call, closures[0]), name)
            return record.fields[name]
        return either(closures)
    field = ir.Field(*node)
    if "static" in field.traits or "object" in holder.node.traits:
        record, this = holder.statics, holder
    if record.fields.get(name, NULL) is NULL:
        record.fields[name] = frame.lazily(lambda: _initial(record, this, field, frame), name)
        record.fields[name].path = frame.module.path if field.value is not None else ""
        if field.value is None:
            force(record.fields[name])
    return record.fields[name]


def _initial(record: Record, this: Value, field: ir.Field, at: Frame) -> Value:
    is_python = at.world.family.name == "python"  # there, a class's body sees its own names
    scope = Scope(at.scope, this if at.world.family.is_nominal or is_python else None, True)
    scope.names["this"] = this
    frame = Frame(at.module, scope, of=at.of)
    if is_python and any(expression == ("name", field.name) for expression in ir.walk(field.value)):
        scope.holder = None
    value = (
        NULL
        if field.annotations and not is_python and field.value in (None, ir.NULL)
        else expressions.evaluate(field.value, frame)
    )
    if value is not NULL and field.value is not None:
        return instances.typed(frame, value, field.type)
    if (assigned := _assigned(record, field.name)) is not None:
        return assigned
    origin = next((each for each in record.rest if type(each) is Unknown), None)
    if origin is None and not at.world.family.is_nominal and not field.type:
        return NULL
    return instances.provided(frame, field, (origin or UNKNOWN).called(field.name))


def _assigned(record: Record, name: str) -> Value | None:
    """What a method other than the constructor, such as `connect`, puts in a field."""
    if not record.of or record is record.of.statics:
        return None
    world = record.of.module.world
    # A setter may make another instance and read this field of it, and so on without end.
    asked = world.once(("asked", record.of, name), set)
    if record not in asked and len(asked) >= MAX_COPIES and record is not record.of.generic:
        return member(record.of.frame, instances.generic(record.of), name)
    before = record.fields.get(name)
    for holder in ancestry(record.of):
        for node, frame in world.once(("setters", holder), partial(_setters, holder)).get(name, ()):
            spend()
            function = Closure(calls.code_of(node, frame), frame.scope, record, holder)
            if (id(record), function.code) not in world.shared:
                world.shared[id(record), function.code] = record
                asked.add(record)
                world.bounded(Site(frame.module.path, node[4]), calls.run_alone, function)
    after = record.fields.get(name)
    return None if after is before or after is NULL else after


def _setters(holder: Class) -> dict[str, list[tuple[ir.Expr, Frame]]]:
    found: dict[str, list[tuple[ir.Expr, Frame]]] = {}
    for name, overloads in holder.members.items():
        for node, frame in overloads if name != CONSTRUCTOR else ():
            steps = ir.walk(node[3]) if node[0] == "func" else ()
            for field in {ir.last_name(s[1]) for s in steps if s[0] == "set"}:
                found.setdefault(field, []).append((node, frame))
    return found


def _inherited(frame: Frame, record: Record, name: str) -> Value:
    if record.of:
        catch_up(record)
        for base in record.of.bases if frame.world.family.name == "go" else ():
            embedded = force(member(frame, record, base.name))
            if isinstance(embedded, Handle) or declared_member(embedded, name) is not None:
                return member(frame, embedded, name)
        for look in (declared_member, _assigned):
            if (found := look(record, name)) is not None:
                return found
        if record is record.of.statics:
            return Outside(f"{record.of.name}.{name}", (record.of,))
        if (found := from_library(frame, record, name)) is not UNKNOWN:
            return found
    found = [force(member(frame, value, name)) for value in record.rest]
    known = [each for each in found if each is not NULL and type(each) is not Outside]
    known.sort(key=lambda each: type(each) is Unknown)
    return known[0] if known else Unknown(name) if record.of else NULL


def from_library(frame: Frame, record: Record, name: str) -> Value:
    catch_up(record)
    for base in lineage(record.of) if record.of and LIBRARY_PART not in record.fields else ():
        if type(base) is Outside and isinstance(
            made := instances.instance_of(frame, base, UNKNOWN), Handle
        ):
            record.fields[LIBRARY_PART] = made
    base = record.fields.get(LIBRARY_PART)
    return member(frame, base, name) if isinstance(base, Handle) else UNKNOWN


def assign(frame: Frame, holder: Value, name: str, value: Value, replaces: bool = False) -> None:
    holder = settled(holder)
    if type(lazy := holder) is Lazy:

        def later() -> Value:
            assign(frame, force(lazy), name, value)
            return NULL

        frame.lazily(later, name, lazy, value)
    for alternative in alternatives(holder, settled):
        alternative = (
            alternative.statics
            if type(alternative) is Class
            else alternative.handle
            if type(alternative) is Bound
            else alternative
        )
        if type(alternative) is Module:
            alternative.scope.names[name] = expressions.merged(
                alternative.scope.names.get(name, NULL), value
            )
        elif isinstance(alternative, Handle):
            alternative.fields[name] = value
        elif type(alternative) in (Unknown, Outside) and name.startswith("$"):
            frame.world.shared["global", name] = value  # as in `Vue.prototype.$http = client`
        elif type(alternative) is Record:
            is_certain = replaces or frame.building is alternative or not alternative.of
            if (
                not is_certain
                and name not in alternative.fields
                and alternative.of
                and name in alternative.of.members
            ):
                old = alternative.of.members[name][0][0][2]
                alternative.fields[name] = old if type(old) is str else NULL
            old = alternative.fields.get(name, NULL)
            is_certain = is_certain or (
                type(old) is Lazy and old.compute is None and old.value is None
            )
            new = value if is_certain else expressions.merged(old, value)
            expressions.store(frame, alternative.fields, name, new)
