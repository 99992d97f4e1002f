"""Loading files, and finding what a name means."""

import posixpath
from typing import Any

from archproof.extract.endpoints.evaluation import calls, expressions, objects
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Items,
    Lazy,
    Outside,
    Record,
    Site,
    Unknown,
    Value,
    force,
)
from archproof.extract.endpoints.evaluation.world import Frame, Module, Scope, World
from archproof.languages import BY_SUFFIX, ir
from archproof.languages.analysis import Reader
from archproof.languages.resolver import Definition, Resolved
from archproof.languages.trees import trees_of
from archproof.model.budget import cut, spend

_MAX_BYTES = 2_000_000
_MAX_MEAN_LINE = 1_000  # longer lines are those of a minified bundle


def _lower(suffix: str, content: bytes) -> Any:
    language = BY_SUFFIX[suffix]
    if not language.lowering or len(content) > min(
        _MAX_BYTES, _MAX_MEAN_LINE * (content.count(b"\n") + 20)
    ):
        return None
    lowered = language.load(language.lowering)().file(list(trees_of(suffix, content)))
    return (*lowered, len(content))


TREES = Reader("endpoints-tree", _lower, is_slow=True)


def preload(world: World, paths: list[str]) -> None:
    """Reads many files at once, which is faster than one by one."""
    trees = world.once(TREES, dict)
    missing = [path for path in paths if path not in trees]
    if missing:
        trees.update(dict.fromkeys(missing), **world.project.summaries(TREES, missing))


def load(world: World, path: str) -> Module:
    if path not in world.modules:
        module = world.modules[path] = Module(world, path, Scope(None, is_function=True))
        if world.family.name == "typescript":
            exports = Record()
            module.scope.names |= {"exports": exports, "module": Record({"exports": exports})}
        if path in world.index.surveys:
            preload(world, [path])
            tree, broken_line, size = world.shared[TREES][path] or (None, None, 0)
            # Also where only a value is needed: it may be the router or the wrapper.
            if tree is None or broken_line:
                cut("syntax" if broken_line else "size", Site(path, broken_line or 1))
            world.budget.admit(path, size)
            world.bounded(Site(path, 1), _run, module, tree or ())
            world.bounded(Site(path, 1), _forget_placeholders, module)
    return world.modules[path]


def _run(module: Module, statements: tuple[ir.Plain, ...]) -> None:
    module.tree = ir.read_all(statements)
    expressions.run(module.tree, module.frame)


def _forget_placeholders(module: Module) -> None:
    """Where a setter does `config[key] = value`, a first value such as "unset" is not the last."""
    tables = {name: v for name, v in module.scope.names.items() if type(v) is Record and v.fields}
    tables = {name: v for name, v in tables.items() if str in map(type, v.fields.values())}
    for node in ir.walk(*module.tree) if tables else ():
        if not isinstance(node, ir.Assign) or not isinstance(node.target, ir.Index):
            continue
        is_computed = isinstance(node.target.key, tuple)
        if is_computed and (table := tables.get(ir.dotted(node.target.holder))):
            spend(len(table.fields))
            for key, value in table.fields.items():
                if type(value) is str and "/" not in value:
                    table.fields[key] = Unknown(key)


def exports_of(module: Module) -> Value:
    holder = module.scope.names.get("module")
    is_script = module.world.family.name == "typescript" and type(holder) is Record
    return holder.fields.get("exports", UNKNOWN) if is_script and holder else module


def imported(frame: Frame, module: str, name: str) -> Value:
    return linked(frame, frame.world.resolver.imported(frame.module.path, module, name))


def linked(frame: Frame, link: Resolved) -> Value:
    if not isinstance(link, Definition):
        return outside(frame, link) if link else UNKNOWN
    lazy = frame.lazily(lambda: _at(frame, link), link.names[-1] if link.names else "*")
    lazy.path = link.path
    return lazy


def _at(frame: Frame, place: Definition) -> Value:
    world = frame.world
    if place.path.endswith(".json"):
        found = world.once(("data", place.path), lambda: _data(world.settings.tree(place.path)))
        names = [name for name in place.names if name != "default"]
    else:
        found, names = load(world, place.path), list(place.names)
        if world.family.name == "typescript" and not names:
            exports = exports_of(found)
            return found if type(exports) is Record else exports
    for name in names:
        found = objects.member(frame, force(found), name)
    return found


def _data(tree: Any) -> Value:
    if isinstance(tree, dict):
        return Record({key: _data(value) for key, value in tree.items()})
    return Items([*map(_data, tree)]) if isinstance(tree, list) else NULL if tree is None else tree


def outside(frame: Frame, name: str) -> Value:
    found = Outside(name)
    if name in frame.world.rules.tables["value"]:
        return calls.by_rule(frame, "value", name, found) or found
    return found


def member_of(module: Module, name: str, seen: frozenset[str] = frozenset()) -> Value | None:
    """What a module, or a package's folder, offers under a name."""
    world, frame = module.world, module.frame
    if module.path.endswith("/"):
        for path in world.resolver.extending(module.path, name):
            if name in (names := load(world, path).scope.names):
                return names[name]
    exports = exports_of(module)
    if exports is module:
        if name in module.scope.names and not _is_underway(module.scope.names[name]):
            return module.scope.names[name]
    elif type(exports := force(exports)) is not Record:
        return exports if name == "default" else objects.member(frame, exports, name)
    elif name in exports.fields or exports.of or exports.rest or name == "default":
        is_whole = name == "default" and name not in exports.fields
        return exports if is_whole else objects.member(frame, exports, name)
    if link := world.resolver.below(module.path, name):
        return linked(frame, link)
    return _through_uses(module, name, seen)


def _is_underway(value: Value) -> bool:
    """As in a package that imports its own submodule."""
    return type(value) is Lazy and value.compute is None and value.value is None


def _through_uses(module: Module, name: str, seen: frozenset[str]) -> Value | None:
    world = module.world
    for use in reversed(module.uses) if module.path not in seen else ():
        spend()
        link = world.resolver.imported(module.path, use, "")
        if isinstance(link, str):
            full = f"{link}.{name}"
            if any(next(world.rules_for(sort, full), None) for sort in ("call", "type")):
                return outside(module.frame, full)
        elif link and _may_offer(world, link.path, name):
            used = force(_used(module, link))
            if type(used) is Module:
                found = member_of(used, name, seen | {module.path})
            else:
                found = objects.declared_member(used, name)
            if found is not None:
                return found
    return None


def _used(module: Module, place: Definition) -> Value:
    """Finding the `X` of `use self::X::*` may lead to that very use, which is then underway."""
    lazy = Lazy(lambda: _at(module.frame, place))
    return module.world.once(("use", place), lambda: lazy) if place.names else lazy


def _may_offer(world: World, path: str, name: str) -> bool:
    """Spares loading all that a package's entry point passes on."""
    is_entry = posixpath.basename(path).startswith(("index.", "__init__.", "mod.", "base."))
    return is_entry or path in world.modules or world.index.mentions(path, name)


def lookup(frame: Frame, name: str) -> Value:
    scope: Scope | None = frame.scope
    while scope is not None:
        if name in scope.names:
            return scope.names[name]
        if scope.holder is not None:
            found = objects.declared_member(scope.holder, name)
            if found is not None:
                return found
        scope = scope.parent
    module = frame.module
    if name not in module.linked:
        module.linked[name] = _global(module, name)
    return module.linked[name]


def _global(module: Module, name: str) -> Value:
    if name in ("this", ir.RECEIVER):
        return UNKNOWN
    if link := module.world.resolver.visible(module.path, name):
        return linked(module.frame, link)
    is_in_scope = module.world.family.name != "typescript"  # its `export *` only passes names on
    found = _through_uses(module, name, frozenset()) if is_in_scope else None
    return outside(module.frame, name) if found is None else found
