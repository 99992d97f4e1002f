"""Where a variable is used, who calls a function, and which function a call runs.

Each answer is None unless it is known to be complete. It may hold more than the truth: calls are
matched by name alone, since an object can reach a file in ways that no import shows.
"""

import posixpath
import re
from collections.abc import Iterator

from tree_sitter import Node

from archproof.extract.endpoints.evaluation.alternatives import force
from archproof.extract.endpoints.evaluation.classes import external_bases
from archproof.extract.endpoints.evaluation.values import Closure
from archproof.extract.endpoints.reads.clients import files_with
from archproof.extract.endpoints.reads.held import Trace
from archproof.extract.endpoints.reads.located import (
    File,
    Unit,
    Word,
    file_at,
    names_in,
    patterns_of,
)
from archproof.extract.endpoints.reads.models import frame_at
from archproof.languages import ir
from archproof.languages.nodes import field
from archproof.languages.syntax import line_of, text_of

_MOST_FILES = 40  # that mention a function's name
_REFLECTING = ("locals", "vars", "globals", "eval", "exec", "arguments")
_VARIABLE_TOKENS = (
    "identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
)
_WITH_OTHER_NAME = ("keyword_argument", "method_invocation", "argument")
_PASSING_ON = re.compile(r"import|export_specifier|dotted_name|object_pattern")
# No framework calls a method or uses its result because of one of these.
_PLAIN_ANNOTATIONS = frozenset(
    {"staticmethod", "classmethod", "Override", "Injectable", "dataclass", "retry", "on_exception"}
)
_PLAIN_BASES = ("ABC", "Generic", "Protocol", "object", "OnModuleInit", "OnDestroy")

Uses = list[tuple[Unit, ir.Name]]
Calls = list[tuple[Unit, ir.Call]]


def uses_of(
    trace: Trace, unit: Unit, binding: ir.Node, name: str, is_assigned: bool
) -> Uses | None:
    """The expressions that may see the value which `binding` gives to a variable."""
    function = binding if isinstance(binding, ir.Function) else unit.function_around(binding)
    if not re.fullmatch(r"[\w$]+", name):
        return None
    if function is None:
        return _uses_in_file(trace, unit, name)
    if _may_hide_a_use(unit, function, name):
        return None
    scope = _scope_of(trace, unit, binding, function)
    inside = (use for use in unit.uses.get(name, ()) if _sees(unit, use, scope))
    is_in_order = trace.interpreter.family.is_scripted and isinstance(binding, ir.Let)
    is_in_order &= not is_assigned
    return [(unit, use) for use in inside if not is_in_order or _may_follow(unit, binding, use)]


def _uses_in_file(trace: Trace, own: Unit, name: str) -> Uses | None:
    """A script's variable, unless another file or a template could use it."""
    file, interpreter = own.file, trace.interpreter
    others = [path for path in files_with(interpreter, name) if path != file.path]
    is_module = "import " in file.text or "require(" in file.text
    if others and (not is_module or interpreter.resolver.reaches(others, file.path)):
        return None
    if file.shows_in_markup(name) or any(_code_tokens(file, word) for word in _REFLECTING[:5]):
        return None
    uses: Uses = []
    for unit in dict.fromkeys(map(file.unit_of, _code_tokens(file, name))):
        if unit is None or _may_hide_a_use(unit, unit.root, name):
            return None
        uses += [(unit, use) for use in unit.uses.get(name, ()) if _sees(unit, use, unit.root)]
    return uses


def _code_tokens(file: File, name: str) -> list[Node]:
    return [token for token in file.tokens(name) if token.type in _VARIABLE_TOKENS]


def _may_hide_a_use(unit: Unit, scope: ir.Function | ir.Block, name: str) -> bool:
    """Whether the source names the variable more often than the IR explains."""
    if any(unit.is_inside(use, scope) for word in _REFLECTING for use in unit.uses.get(word, ())):
        return True
    start, end = scope.span if isinstance(scope, ir.Function) else unit.syntax.byte_range
    unexplained = sum(
        start <= token.start_byte < end
        and token.end_byte not in unit.words
        and not (token.parent and token.parent.type in _WITH_OTHER_NAME and _is_name(token))
        for token in _code_tokens(unit.file, name)
    )
    declared = sum(unit.is_inside(binding, scope) for binding in unit.bindings.get(name, ()))
    return unexplained > (0 if name == "it" else declared)


def _is_name(token: Node) -> bool:
    return token in (field(token.parent, "name"), field(token.parent, "key"))


def _scope_of(trace: Trace, unit: Unit, binding: ir.Node, function: ir.Function) -> ir.Node:
    """JavaScript's `var` is visible in its whole function, and a case's variable in its switch."""
    is_hoisted = trace.language == "typescript" and unit.file.tokens("var")
    if binding is function or not trace.interpreter.family.has_blocks or is_hoisted:
        return function
    if isinstance(binding, ir.For):
        return binding
    block = next((a for a in unit.ancestors(binding) if isinstance(a, ir.Block)), function)
    return function if isinstance(unit.parent(block), ir.Case) else block


def _sees(unit: Unit, use: ir.Name, scope: ir.Node) -> bool:
    """A parameter of an inner function hides the variable. Kotlin's `it` may be only implied."""
    inner: ir.Node = use
    for outer in unit.ancestors(use):
        if outer is scope:
            return True
        is_body = isinstance(outer, ir.Function) and inner is outer.body and use.identifier != "it"
        if is_body and any(use.identifier in names_in(pattern) for pattern in patterns_of(outer)):
            return False
        inner = outer
    return False


def _may_follow(unit: Unit, let: ir.Node, use: ir.Name) -> bool:
    """Tells `data = data["items"]` from its uses, where statements plainly run in order."""
    block, function = unit.parent(let), unit.function_around(let)
    if not isinstance(block, ir.Block) or unit.function_around(use) is not function:
        return True
    way = [use, *unit.ancestors(use)]
    holders = {id(node) for node in way}
    places = (at for at, statement in enumerate(block.statements) if id(statement) in holders)
    if (place := next(places, None)) is None:
        return True
    start = next(at for at, statement in enumerate(block.statements) if statement is let)
    if place <= start:
        return any(isinstance(outer, ir.For | ir.While) for outer in unit.ancestors(let))
    between = block.statements[start + 1 : place]
    return not any(isinstance(s, ir.Let) and s.pattern == use.identifier for s in between)


def declaration_for(unit: Unit, assignment: ir.Assign, name: str) -> ir.Let | None:
    """The local variable that is assigned. A parameter may be Go's pointer or C#'s `out`."""
    for binding in unit.binding_of(name, assignment):
        if isinstance(binding, ir.Let) and unit.is_inside(assignment, _block_around(unit, binding)):
            return binding
    return None


def _block_around(unit: Unit, node: ir.Node) -> ir.Node | None:
    return next((outer for outer in unit.ancestors(node) if isinstance(outer, ir.Block)), None)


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
    name, interpreter, own = function.name, trace.interpreter, unit.file
    if not name or "getter" in function.traits or _is_exported_as_default(unit, name):
        return None
    holder = unit.parent(function)
    is_local = isinstance(holder, ir.Block) and holder is not unit.root
    paths = [own.path] if is_local else files_with(interpreter, name.strip("#$"))
    if len(paths) > _MOST_FILES or name in _called_by_templates(trace):
        return None
    calls: Calls = []
    for file in (file_at(interpreter, path) for path in paths):
        if file is not own and _has_its_own(trace, file, unit, function):
            continue
        found = _calls_in(file, name)
        if found is None:
            return None
        calls += found
    stem = posixpath.splitext(posixpath.basename(own.path))[0].split(".")[0]
    is_method = isinstance(holder, ir.Class | ir.Map | ir.Impl | ir.Field)
    near = (u.file for u, _ in calls)
    marks = (holder.name, stem) if isinstance(holder, ir.Class) else (stem,)
    is_used = any(
        f is own or not is_method or len(name) > 8 or any(mark in f.text for mark in marks)
        for f in near
    )
    return calls if is_used else None


def _has_its_own(trace: Trace, file: File, unit: Unit, function: ir.Function) -> bool:
    """Whether a script declares a function of that name itself, and cannot see this one."""
    if not trace.interpreter.family.is_scripted or unit.parent(function) is not unit.root:
        return False
    is_declared = any(_declares(token) for token in file.tokens(function.name))
    return is_declared and not trace.interpreter.resolver.reaches([file.path], unit.file.path)


def _declares(token: Node) -> bool:
    return _is_name(token) and field(token.parent, "body") is not None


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


def _calls_in(file: File, name: str) -> Calls | None:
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
        elif (found := _calls_at(file, token, name)) is None:
            return None
        else:
            calls += found
    return calls


def _calls_at(file: File, token: Node, name: str) -> Calls | None:
    if (unit := file.unit_of(token)) is None:
        return None
    node = unit.words.get(token.end_byte)
    if node is None:  # Java's calls have no word, and nor have keys and declarations.
        calls = unit.calls.get((line_of(token), name), ())
        is_renamed = token.parent is not None and token.parent.type == "pair_pattern"
        return [(unit, call) for call in calls] if _is_name(token) and not is_renamed else None
    outer = unit.parent(node)
    if isinstance(outer, ir.Call) and outer.callee is node:
        return [(unit, outer)]
    return [] if _keeps_its_name(unit, node, name) else None


def _keeps_its_name(unit: Unit, node: ir.Node, name: str) -> bool:
    """Whether a function is only handed on under the name that it has: `{ getUser }`."""
    outer = unit.parent(node)
    if isinstance(outer, ir.Map):
        return any(key == name and value is node for key, value in outer.entries)
    return isinstance(outer, ir.Assign) and ir.last_name(outer.target) == name


def functions_named_by(
    trace: Trace, unit: Unit, callee: ir.Expr
) -> list[tuple[Unit, ir.Function]] | None:
    """The functions of the repository that an expression can be."""
    if isinstance(callee, ir.Function):
        return [(unit, callee)]
    names, interpreter = ir.written_names(callee), trace.interpreter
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
    found = force(interpreter.evaluate(callee, frame_at(trace, unit, callee)))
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
    named = (token for token in file.tokens(name) if _is_name(token))
    for unit in filter(None, dict.fromkeys(map(file.unit_of, named))):
        yield from ((unit, f) for f in unit.functions.get(name, ()) if f.body is not None)
