"""Who calls a function, and which function a call runs.

Each answer is None unless it is known to be complete. It may hold more than the truth: a call is
matched by its name, unless its receiver is known to be something else.
"""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from archproof.extract.endpoints.evaluation.alternatives import force
from archproof.extract.endpoints.evaluation.classes import ancestry, external_bases
from archproof.extract.endpoints.evaluation.instances import generic
from archproof.extract.endpoints.evaluation.values import Class, Closure, Handle, Record
from archproof.extract.endpoints.reads.clients import files_with
from archproof.extract.endpoints.reads.held import Trace
from archproof.extract.endpoints.reads.located import (
    File,
    Unit,
    Word,
    file_at,
    is_label,
    without_places,
)
from archproof.extract.endpoints.reads.models import frame_at
from archproof.languages import ir
from archproof.languages.nodes import field
from archproof.languages.syntax import line_of, text_of

_MOST_FILES = 40  # that mention a function's name
_COMMON_NAME = 8  # A name that is no longer than this may well be in use for something else.
_PASSING_ON = re.compile(r"import|export_specifier|dotted_name|object_pattern")
# No framework calls a method or uses its result because of one of these.
_PLAIN_ANNOTATIONS = frozenset(
    {"staticmethod", "classmethod", "Override", "Injectable", "dataclass", "retry", "on_exception"}
)
_PLAIN_BASES = ("ABC", "Generic", "Protocol", "object", "OnModuleInit", "OnDestroy")

Calls = list[tuple[Unit, ir.Call]]


def may_be_wrapped(function: ir.Function) -> bool:
    """A decorator sees the arguments and the result, and so does a framework that it tells."""
    return not _PLAIN_ANNOTATIONS.issuperset(map(ir.last_name, function.annotations))


def is_called_by_a_framework(trace: Trace, unit: Unit, function: ir.Function) -> bool:
    """A handler's result is sent on, whoever else calls it."""
    holder = unit.parent(function)
    marks: tuple[ir.Expr, ...] = ()
    if isinstance(holder, ir.Class) and "private" not in function.traits:
        marks += holder.annotations if trace.interpreter.family.is_scripted else ()
        if holder.bases and not function.name.startswith("_"):
            declared = frame_at(trace, unit, function).of
            bases = external_bases(declared) if declared else [""]
            if not all(base.endswith(_PLAIN_BASES) for base in bases):
                return True
    return not _PLAIN_ANNOTATIONS.issuperset(map(ir.last_name, marks))


def callers_of(trace: Trace, unit: Unit, function: ir.Function) -> Calls | None:
    """None also if the repository never calls it, since then someone else must."""
    key = callers_of, id(function)
    return trace.interpreter.once(key, lambda: _find_callers(trace, unit, function))


def _find_callers(trace: Trace, unit: Unit, function: ir.Function) -> Calls | None:
    name, interpreter, own = function.name, trace.interpreter, unit.file
    holder = unit.parent(function)
    if not name or "getter" in function.traits or _is_exported_as_default(unit, name):
        return None
    if isinstance(holder, ir.Map) and isinstance(unit.parent(holder), ir.Call):
        return None  # It is an option that a library calls.
    paths = _files_that_may_call(trace, unit, function)
    if len(paths) > _MOST_FILES or name in _called_by_templates(trace):
        return None
    is_member = isinstance(holder, ir.Class | ir.Field)
    owner = frame_at(trace, unit, function).of if is_member else None
    calls: Calls = []
    for file in (file_at(interpreter, path) for path in paths):
        if file is own or not _has_its_own(trace, file, unit, function):
            if (found := _calls_in(trace, file, name, owner)) is None:
                return None
            calls += found
    # A stranger's `cache.get()` must not pass for a caller of this class's `get`.
    is_method = is_member or isinstance(holder, ir.Map | ir.Impl)
    stem = posixpath.basename(own.path).partition(".")[0]
    marks = (
        (owner.name if owner else stem, stem) if is_method and len(name) <= _COMMON_NAME else [""]
    )
    is_used = any(u.file is own or mark in u.file.text for u, _ in calls for mark in marks)
    return calls if is_used else None


def _files_that_may_call(trace: Trace, unit: Unit, function: ir.Function) -> list[str]:
    name, path = function.name, unit.file.path
    is_nested = isinstance(unit.parent(function), ir.Block | ir.Let) and unit.function_around(
        function
    )
    if is_nested and all(_call_of(unit, use) for use in unit.uses.get(name, ())):
        return [path]
    paths = files_with(trace.interpreter, name.strip("#$"))
    if trace.interpreter.family.folder_is_package and name[0].islower():
        return [other for other in paths if posixpath.dirname(other) == posixpath.dirname(path)]
    return paths


def _call_of(unit: Unit, callee: ir.Node) -> ir.Call | None:
    outer = unit.parent(callee)
    return outer if isinstance(outer, ir.Call) and outer.callee is callee else None


def _is_of_another_class(trace: Trace, unit: Unit, member: ir.Expr, owner: Class | None) -> bool:
    """Whether `this.field.member` is known to belong to a class that is unrelated to `owner`."""
    names, interpreter = ir.written_names(without_places(member)), trace.interpreter
    if owner is None or len(names) != 3 or names[0] not in ("this", "self"):
        return False
    frame = frame_at(trace, unit, member)
    if frame.of is None:
        return False
    receiver = force(interpreter.member(frame, generic(interpreter, frame.of), names[1]))
    if isinstance(receiver, Handle):
        return receiver.is_client and not external_bases(owner)
    # Python's annotations may name a protocol, or just a default that another object replaces.
    other = receiver.of if type(receiver) is Record and trace.language != "python" else None
    if other is None or {"abstract", "interface"} & {*other.node.traits}:
        return False
    is_related = not {*ancestry(owner)}.isdisjoint(ancestry(other))
    return not is_related and not files_with(interpreter, f"useClass {owner.name}")


def _has_its_own(trace: Trace, file: File, unit: Unit, function: ir.Function) -> bool:
    """Whether a script declares a function of that name itself, and cannot see this one."""
    if not trace.interpreter.family.is_scripted or unit.parent(function) is not unit.root:
        return False
    is_declared = any(_declares(token) for token in file.tokens(function.name))
    return is_declared and not trace.interpreter.resolver.reaches([file.path], unit.file.path)


def _declares(token: Node) -> bool:
    return is_label(token) and field(token.parent, "body") is not None


def _is_exported_as_default(unit: Unit, name: str) -> bool:
    """Its importers may then call it by any name."""
    implied = (use for use in unit.uses.get(name, ()) if type(use.identifier) is not Word)
    return not all(_keeps_its_name(unit, use, name) for use in implied)


def _called_by_templates(trace: Trace) -> set[str]:
    project = trace.interpreter.project

    def search() -> set[str]:
        texts = (project.text(path) or "" for path in project.with_suffix(".html"))
        code = (part for text in texts for part in re.findall(r'\{[{%][^}]*|="[^"]*\(', text))
        return {name for part in code for name in re.findall(r"\b(\w+)\(", part)}

    is_scripted = trace.interpreter.family.is_scripted
    return trace.interpreter.once(_called_by_templates, search) if is_scripted else set()


def _calls_in(trace: Trace, file: File, name: str, owner: Class | None) -> Calls | None:
    """None if the file does anything else with the name than to call, declare or import it."""
    calls: Calls = []
    if file.shows_in_markup(name):
        return None
    for token in file.tokens(name):
        text, parent = text_of(token), token.parent
        if "comment" in token.type or parent is None:
            continue
        if not token.type.endswith(("identifier", "identifier_pattern")):
            is_path = parent.parent is not None and "import" in parent.parent.type
            if not is_path and (text == name or f".{name}(" in text):  # `getattr`, or a template
                return None
        elif text != name or _declares(token):
            continue
        elif _PASSING_ON.search(parent.type):
            if field(parent, "alias") or field(parent.parent, "alias"):
                return None
        elif (found := _calls_at(trace, file, token, owner)) is None:
            return None
        else:
            calls += found
    return calls


def _calls_at(trace: Trace, file: File, token: Node, owner: Class | None) -> Calls | None:
    if (unit := file.unit_of(token)) is None:
        return None
    node, name = unit.words.get(token.end_byte), text_of(token)
    if node is None:  # Java's calls have no word, and nor have keys and declarations.
        calls = unit.calls.get((line_of(token), name), ())
        is_renamed = token.parent is not None and token.parent.type == "pair_pattern"
        return [(unit, call) for call in calls] if is_label(token) and not is_renamed else None
    if _is_of_another_class(trace, unit, node, owner):
        return []
    if call := _call_of(unit, node):
        return [(unit, call)]
    return [] if _keeps_its_name(unit, node, name) else None


def _keeps_its_name(unit: Unit, node: ir.Node, name: str) -> bool:
    """Whether a function is only handed on under the name that it has: `{ getUser }`."""
    outer = unit.parent(node)
    if isinstance(outer, ir.Map):
        is_same = any(key == name and value is node for key, value in outer.entries)
        return is_same and not isinstance(unit.parent(outer), ir.Call)
    return isinstance(outer, ir.Assign) and ir.last_name(outer.target) == name


def functions_named_by(
    trace: Trace, unit: Unit, callee: ir.Expr
) -> list[tuple[Unit, ir.Function]] | None:
    """The functions of the repository that an expression can be."""
    if isinstance(callee, ir.Function):
        return [(unit, callee)]
    names, interpreter = ir.written_names(without_places(callee)), trace.interpreter
    if not names:
        return None
    name, bindings = names[-1], unit.binding_of(names[0], callee)
    is_own = names[0] == "this" or any(_is_receiver(b, names[0]) for b in bindings)
    if len(names) == (2 if is_own else 1 if interpreter.family.is_nominal and not bindings else 0):
        return _methods(trace, unit, name)
    if bindings:
        value = bindings[0].value if isinstance(bindings[0], ir.Let) else None
        is_plain = len(names) == len(bindings) == len(unit.bindings[name]) == 1
        is_kept = is_plain and not any(_is_assigned(unit, use) for use in unit.uses.get(name, ()))
        return [(unit, value)] if is_kept and isinstance(value, ir.Function) else None
    inner = [f for f in unit.functions.get(name, ()) if unit.function_around(f) and len(names) == 1]
    if inner:
        is_visible = all(unit.is_inside(callee, unit.function_around(f)) for f in inner)
        return [(unit, function) for function in inner] if is_visible else None
    found = force(interpreter.evaluate(without_places(callee), frame_at(trace, unit, callee)))
    if type(found) is not Closure or found.code.name != name:
        return None
    if found.of:
        return _methods(trace, unit, name, found.module.path)
    return list(_declared_in(file_at(interpreter, found.module.path), name)) or None


def _is_assigned(unit: Unit, use: ir.Name) -> bool:
    outer = unit.parent(use)
    return isinstance(outer, ir.Assign) and outer.target is use


def _is_receiver(binding: ir.Node, name: str) -> bool:
    parameters = binding.parameters if isinstance(binding, ir.Function) else ()
    return any(p.kind == "self" and p.pattern == name for p in parameters)


def _methods(
    trace: Trace, unit: Unit, name: str, declared_in: str = ""
) -> list[tuple[Unit, ir.Function]] | None:
    """All the methods of a name, since any of them may override the one that is meant."""
    interpreter, own = trace.interpreter, declared_in or unit.file.path
    paths = files_with(interpreter, name.strip("#$"))
    if interpreter.family.folder_is_package:
        paths = [path for path in paths if posixpath.dirname(path) == posixpath.dirname(own)]
    if len(paths) > _MOST_FILES:
        return None
    found = [each for path in paths for each in _declared_in(file_at(interpreter, path), name)]
    is_ours = interpreter.family.folder_is_package or any(u.file.path == own for u, _ in found)
    return found if found and is_ours else None


def _declared_in(file: File, name: str) -> Iterator[tuple[Unit, ir.Function]]:
    named = (token for token in file.tokens(name) if is_label(token))
    for unit in filter(None, dict.fromkeys(map(file.unit_of, named))):
        yield from ((unit, f) for f in unit.functions.get(name, ()) if f.body is not None)
