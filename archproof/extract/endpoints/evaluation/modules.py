"""Loads files, and finds what a name means."""

import posixpath
from collections.abc import Callable
from typing import Any

from archproof.extract.endpoints.evaluation.alternatives import force, peek
from archproof.extract.endpoints.evaluation.interpreter import Frame, Interpreter
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    External,
    Handle,
    Items,
    Lazy,
    Module,
    Record,
    Scope,
    Unknown,
    Value,
)
from archproof.languages import BY_SUFFIX, Language, ir
from archproof.languages.analysis import Reader
from archproof.languages.lowering import Lowering
from archproof.languages.resolver import Definition, Resolved
from archproof.languages.trees import trees_of
from archproof.model.budget import Site, cut, spend

_MAX_BYTES = 2_000_000
_MAX_MEAN_LINE = 1_000  # longer lines are those of a minified bundle


def lower_file(
    suffix: str, content: bytes, choose: Callable[[Language], type[Lowering]] | None = None
) -> Any:
    """`choose` gives a lowering in place of the language's own."""
    language, limit = BY_SUFFIX[suffix], _MAX_MEAN_LINE * (content.count(b"\n") + 20)
    if not language.lowering or len(content) > min(_MAX_BYTES, limit):
        return None
    lowering = choose(language) if choose else language.load(language.lowering)
    lowered = lowering().file(list(trees_of(suffix, content)))
    return (*lowered, len(content))


TREES = Reader("endpoints-tree", lower_file, is_slow=True)


def preload(interpreter: Interpreter, paths: list[str]) -> None:
    """Reads many files at once, which is faster than one by one."""
    trees = interpreter.once(TREES, dict[str, Any])
    if missing := [path for path in paths if path not in trees]:
        reader = interpreter.trees or TREES
        trees.update(dict.fromkeys(missing), **interpreter.project.summaries(reader, missing))


def load(interpreter: Interpreter, path: str) -> Module:
    if path in interpreter.modules:
        return interpreter.modules[path]
    module = interpreter.modules[path] = Module(path, Scope(None, is_function=True))
    if interpreter.family.has_exports_object:
        exports, module.has_exports = Record(), True
        module.scope.names |= {"exports": exports, "module": Record({"exports": exports})}
    if path in interpreter.index.scans:
        module.frameworks = interpreter.index.scans[path].frameworks
        preload(interpreter, [path])
        tree, broken_line, size = interpreter.shared[TREES][path] or (None, None, 0)
        # This is a gap even if only one value is needed, since that may be a router or a wrapper.
        if tree is None or broken_line:
            cut("syntax" if broken_line else "size", Site(path, broken_line or 1))
        interpreter.budget.admit(path, size)
        interpreter.bounded(Site(path, 1), _execute, interpreter, module, tree or ())
        interpreter.bounded(Site(path, 1), _forget_placeholders, module)
    return module


def _execute(interpreter: Interpreter, module: Module, statements: tuple[ir.Plain, ...]) -> None:
    module.tree = ir.read_all(statements)
    interpreter.execute(module.tree, interpreter.frame_of(module))


def _forget_placeholders(module: Module) -> None:
    """Where a setter does `config[key] = value`, a first value such as "unset" is not the last."""
    tables = {
        name: value
        for name, value in module.scope.names.items()
        if type(value) is Record and str in map(type, value.fields.values())
    }
    for node in ir.walk(*module.tree) if tables else ():
        if not isinstance(node, ir.Assign) or not isinstance(node.target, ir.Index):
            continue
        is_computed = isinstance(node.target.key, tuple)
        if is_computed and (table := tables.get(ir.dotted(node.target.holder))):
            spend(len(table.fields))
            for key, value in table.fields.items():
                if type(value) is str and "/" not in value:
                    table.fields[key] = Unknown(key)


def imported(frame: Frame, module: str, name: str) -> Value:
    return linked(frame, frame.interpreter.resolver.imported(frame.module.path, module, name))


def linked(frame: Frame, link: Resolved) -> Value:
    if not isinstance(link, Definition):
        return _external(frame, link) if link else UNKNOWN
    lazy = frame.lazily(lambda: _value_at(frame, link), link.names[-1] if link.names else "*")
    lazy.path = link.path
    return lazy


def _value_at(frame: Frame, place: Definition) -> Value:
    interpreter, path, names = frame.interpreter, place.path, place.names
    if path.endswith(".json"):
        value = interpreter.once(("data", path), lambda: _data(interpreter.settings.tree(path)))
        names = tuple(name for name in names if name != "default")
    else:
        value = module = load(interpreter, path)
        if not names and type(module.exports) is not Record:
            return module.exports
    for name in names:
        value = interpreter.member(frame, force(value), name)
    return value


def _data(tree: object) -> Value:
    if isinstance(tree, dict):
        return Record({key: _data(value) for key, value in tree.items()})
    if isinstance(tree, list):
        return Items([*map(_data, tree)])
    return tree if isinstance(tree, str) else NULL


def _external(frame: Frame, name: str) -> Value:
    value = External(name)
    if name in frame.interpreter.rules["value"]:
        return frame.by_rule("value", name, value) or value
    return value


def module_member(
    interpreter: Interpreter, module: Module, name: str, seen: frozenset[str] = frozenset()
) -> Value | None:
    """What a module, or a package's folder, offers under a name."""
    frame = interpreter.frame_of(module)
    if module.path.endswith("/"):
        for path in interpreter.resolver.extending(module.path, name):
            if name in (names := load(interpreter, path).scope.names):
                return names[name]
    exports = module.exports
    if exports is module:
        value = module.scope.names.get(name)
        # The import is still underway where a package imports its own submodule.
        if value is not None and not (type(value) is Lazy and value.is_underway):
            return value
    else:
        exports = force(exports)
        if name == "default" and not (type(exports) is Record and name in exports.fields):
            return exports
        if type(exports) is not Record or name in exports.fields or exports.of or exports.rest:
            return interpreter.member(frame, exports, name)
    if link := interpreter.resolver.below(module.path, name):
        return linked(frame, link)
    return _through_uses(frame, name, seen)


def _through_uses(frame: Frame, name: str, seen: frozenset[str]) -> Value | None:
    interpreter, module = frame.interpreter, frame.module
    for use in reversed(module.uses) if module.path not in seen else ():
        spend()
        link = interpreter.resolver.imported(module.path, use, "")
        if isinstance(link, str):
            full_name = f"{link}.{name}"
            if interpreter.has_rule("call", full_name) or interpreter.has_rule("type", full_name):
                return _external(frame, full_name)
        elif link and _may_offer(interpreter, link.path, name):
            used = force(_used(frame, link))
            if type(used) is Module:
                value = module_member(interpreter, used, name, seen | {module.path})
            else:
                value = interpreter.declared_member(used, name)
            if value is not None:
                return value
    return None


def _used(frame: Frame, place: Definition) -> Value:
    """Finding the `X` of `use self::X::*` may lead to that very use, which is then underway."""
    lazy = Lazy(lambda: _value_at(frame, place))
    return frame.interpreter.once(("use", place), lambda: lazy) if place.names else lazy


def _may_offer(interpreter: Interpreter, path: str, name: str) -> bool:
    """This test spares us loading every file that a package's entry point passes on."""
    is_entry = posixpath.basename(path).startswith(("index.", "__init__.", "mod.", "base."))
    return is_entry or path in interpreter.modules or interpreter.index.mentions(path, name)


def lookup(frame: Frame, name: str) -> Value:
    scope: Scope | None = frame.scope
    while scope is not None:
        if name in scope.names:
            return scope.names[name]
        if scope.holder is not None:
            value = frame.interpreter.declared_member(scope.holder, name)
            if value is not None:
                return value
        scope = scope.parent
    if (receiver := lambda_receiver(frame)) and name in receiver.fields:
        return receiver.fields[name]
    module = frame.module
    if name not in module.globals:
        module.globals[name] = _global(frame.beside(module.scope), name)
    return module.globals[name]


def lambda_receiver(frame: Frame) -> Handle | None:
    """The framework's object whose members a Kotlin lambda names without `this`."""
    scope = frame.scope if frame.interpreter.family.has_lambda_receivers else None
    while scope is not None and ir.RECEIVER not in scope.names:
        scope = scope.parent
    receiver = peek(scope.names[ir.RECEIVER]) if scope else None
    return receiver if isinstance(receiver, Handle) else None


def _global(frame: Frame, name: str) -> Value:
    module = frame.module
    if name in ("this", ir.RECEIVER):
        return UNKNOWN
    if link := frame.interpreter.resolver.visible(module.path, name):
        return linked(frame, link)
    # JavaScript's `export *` passes names on, but does not bring them into scope.
    value = None if module.has_exports else _through_uses(frame, name, frozenset())
    return _external(frame, name) if value is None else value
