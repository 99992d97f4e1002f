"""The constants in a tool's configuration, such as vite.config.ts, which is never run.

The interpreter of endpoints cannot do this job: it needs imports to be resolved first.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias

from tree_sitter import Node

from archproof.languages.analysis import Project
from archproof.languages.nodes import children_of, descendants, field
from archproof.languages.syntax import Unparsable, parse, text_of
from archproof.languages.typescript.nodes import (
    WRAPPERS,
    arguments_of,
    dialect_of,
    grammar_of,
    literal_of,
    operands,
)
from archproof.languages.typescript.paths import SCRIPT_SUFFIXES
from archproof.model.folders import join, parent

ROOT = "/\0"  # stands for the repository's folder, in a path that is absolute when the tool runs


class Regex(NamedTuple):
    source: str


# None is unknown. The two sides of a condition are a list.
Setting: TypeAlias = "str | bool | Regex | list[Setting] | dict[str, Setting] | None"
_Arguments = Mapping[str, Setting]

_MAX_STEPS, _MAX_DEPTH, _MAX_LENGTH = 50_000, 40, 2_000
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration")
_KEEPING_CALLS = frozenset({"fileURLToPath", "normalize", "normalizePath", "slash", "realpathSync"})


def flattened(value: Setting) -> Iterator[Setting]:
    for item in value if isinstance(value, list) else [value]:
        yield from flattened(item) if isinstance(item, list) else [item]


def _resolved(*paths: str) -> str:
    return posixpath.normpath(posixpath.join(*paths))


class _Script:
    def __init__(self, path: str, text: str) -> None:
        is_json = not path.endswith(SCRIPT_SUFFIXES)
        source = f"export default {text}" if is_json else text
        try:
            grammar = grammar_of(dialect_of(posixpath.splitext(path)[1]))
            self.nodes = list(descendants(parse(grammar, source.encode()).root_node))
        except Unparsable:
            self.nodes = []
        self.path = path
        self.declarations: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            for name in _declared_by(node):
                self.declarations[name].append(node)

    def declaration_of(self, use: Node) -> Node | None:
        """The one in the innermost block around the use."""
        around: Node | None = use
        candidates = {_block_of(node): node for node in self.declarations.get(text_of(use), ())}
        while around and around not in candidates:
            around = around.parent
        return candidates.get(around)


def _declared_by(node: Node) -> list[str]:
    if node.type in ("variable_declarator", "function_declaration"):
        name = field(node, "name")
        is_pattern = name and name.type == "object_pattern"
        return list(map(text_of, children_of(name) if is_pattern else [name]))
    if node.type == "import_specifier":
        return [text_of(field(node, "alias") or field(node, "name"))]
    is_clause = node.type == "import_clause"
    return list(map(text_of, children_of(node, "identifier"))) if is_clause else []


def _block_of(node: Node | None) -> Node | None:
    while node and node.type not in ("statement_block", "program"):
        node = node.parent
    return node


def _last_name(node: Node | None) -> str:
    if node and node.type == "subscript_expression":
        return literal_of(field(node, "index") or node) or ""
    return text_of(field(node, "property") or node)


class ToolConfig:
    """One file. `directory` is the one in which the tool runs."""

    def __init__(self, project: Project, path: str, directory: str) -> None:
        self._project, self._directory = project, _resolved(ROOT, directory)
        self._scripts: dict[str, _Script] = {}
        self._script = self._load(path)
        self._steps = self._depth = 0

    def _load(self, path: str) -> _Script:
        if path not in self._scripts:
            self._scripts[path] = _Script(path, self._project.text(path) or "")
        return self._scripts[path]

    def settings(self, *names: str) -> Iterator[Setting]:
        """Each value that the file gives to an option of these names, wherever it does so."""
        for node in self._script.nodes:
            if node.type == "pair":
                key = field(node, "key")
                if key and (literal_of(key) or text_of(key)) in names:
                    yield self._at_top(field(node, "value"))
            elif node.type == "shorthand_property_identifier" and text_of(node) in names:
                yield self._at_top(node)
            elif node.type == "assignment_expression":
                yield from self._assigned(node, names)
            elif node.type == "call_expression":
                yield from self._added(node, names)

    def _assigned(self, node: Node, names: tuple[str, ...]) -> Iterator[Setting]:
        """Reads `resolve.alias = …` and `resolve.alias["@"] = …`."""
        target, value = field(node, "left"), field(node, "right")
        if _last_name(target) in names:
            yield self._at_top(value)
        elif _last_name(field(target, "object")) in names:
            yield {_last_name(target): self._at_top(value)}

    def _added(self, call: Node, names: tuple[str, ...]) -> Iterator[Setting]:
        """Reads `alias.set(a, b).set(c, d)`, `modules.push(a)` and `Object.assign(alias, …)`."""
        callee, arguments = field(call, "function"), arguments_of(call)
        method, holder = _last_name(callee), field(callee, "object")
        while holder and holder.type == "call_expression":
            holder = field(field(holder, "function"), "object")
        if method == "assign" and arguments:
            holder = arguments.pop(0)
        if _last_name(holder) in names or method in names:
            values = list(map(self._at_top, arguments))
            is_entry = method == "set" and len(values) == 2
            yield {values[0]: values[1]} if is_entry and isinstance(values[0], str) else values

    def _at_top(self, node: Node | None) -> Setting:
        return self._value(node, self._script, {})

    def _value(self, node: Node | None, script: _Script, given: _Arguments) -> Setting:
        self._steps += 1
        if node is None or self._steps > _MAX_STEPS or self._depth > _MAX_DEPTH:
            return None
        self._depth += 1
        value = self._evaluated(node, script, given)
        self._depth -= 1
        return None if isinstance(value, str) and len(value) > _MAX_LENGTH else value

    def _evaluated(self, node: Node, script: _Script, given: _Arguments) -> Setting:
        def of(*nodes: Node | None) -> list[Setting]:
            return [self._value(part, script, given) for part in nodes]

        if (literal := literal_of(node)) is not None:
            return literal
        match node.type:
            case "identifier" | "shorthand_property_identifier":
                return self._variable(node, script, given)
            case "true" | "false":
                return node.type == "true"
            case "regex":
                return Regex(text_of(field(node, "pattern")))
            case "string_fragment":
                return text_of(node)
            case "array":
                return of(*operands(node))
            case "object":
                return self._object(node, script, given)
            case "ternary_expression":
                return of(field(node, "consequence"), field(node, "alternative"))
            case "binary_expression" if text_of(field(node, "operator")) != "+":
                return [side for side in of(*operands(node)) if side is not None] or None
            case "binary_expression" | "template_string":
                parts = of(*operands(node))
                texts = [part for part in parts if isinstance(part, str)]
                return "".join(texts) if len(texts) == len(parts) else None
            case "member_expression" | "subscript_expression":
                return self._member(node, script, given)
            case "call_expression" | "new_expression":
                return self._call(node, script, given)
        is_around = node.type in (*WRAPPERS, "spread_element", "template_substitution")
        return of(*operands(node)[:1])[0] if is_around and operands(node) else None

    def _object(self, node: Node, script: _Script, given: _Arguments) -> Setting:
        entries: dict[str, Setting] = {}
        for part in operands(node):
            value = self._value(field(part, "value") or part, script, given)
            key = field(part, "key") or part
            if part.type == "spread_element":
                for source in flattened(value):
                    entries |= source if isinstance(source, dict) else {}
            elif key.type != "computed_property_name":
                entries[literal_of(key) or text_of(key)] = value
            elif isinstance(name := self._value(operands(key)[0], script, given), str):
                entries[name] = value
        return entries

    def _variable(self, use: Node, script: _Script, given: _Arguments) -> Setting:
        name = text_of(use)
        if name in given:
            return given[name]
        if name in ("__dirname", "__filename"):
            return _resolved(ROOT, parent(script.path) if name == "__dirname" else script.path)
        declaration = script.declaration_of(use)
        if declaration is None:
            return None
        if declaration.type.startswith("import"):
            statement = declaration
            while statement.parent and statement.type != "import_statement":
                statement = statement.parent
            exported = text_of(field(declaration, "name")) or "default"
            exports = self._exports(script, literal_of(field(statement, "source") or use) or "")
            return exports.get(exported) if isinstance(exports, dict) else None
        value = self._value(field(declaration, "value"), script, given)
        if text_of(field(declaration, "name")) == name:
            return value
        return value.get(name) if isinstance(value, dict) else None

    def _exports(self, importer: _Script, specifier: str) -> Setting:
        stem = join(parent(importer.path), specifier)
        paths = (stem + suffix for suffix in ("", *SCRIPT_SUFFIXES, ".json"))
        path = next((path for path in paths if path in self._project.paths), None)
        if path is None or not specifier.startswith("."):
            return None
        script, exports = self._load(path), dict[str, Setting]()
        self._steps += len(script.nodes) // 16
        for node in script.nodes:
            if node.type == "export_statement" and field(node, "value"):
                exports["default"] = self._value(field(node, "value"), script, {})
            elif node.type == "export_statement":
                for part in children_of(field(node, "declaration"), "variable_declarator"):
                    value = self._value(field(part, "value"), script, {})
                    exports[text_of(field(part, "name"))] = value
            elif text_of(field(node, "left")) == "module.exports":
                exports["default"] = self._value(field(node, "right"), script, {})
        whole = exports.get("default")
        return whole | exports if isinstance(whole, dict) else exports

    def _member(self, node: Node, script: _Script, given: _Arguments) -> Setting:
        name, written = _last_name(node), field(node, "object")
        if text_of(written) == "import.meta":
            return _resolved(ROOT, parent(script.path) if name == "dirname" else script.path)
        holder = self._value(written, script, given)
        if isinstance(holder, dict):
            return holder.get(name)
        return holder if name in ("pathname", "href") else None

    def _call(self, node: Node, script: _Script, given: _Arguments) -> Setting:
        callee = field(node, "function") or field(node, "constructor")
        values = [self._value(argument, script, given) for argument in arguments_of(node)]
        if callee and (function := script.declaration_of(callee)):
            function = field(function, "value") or function
            if function.type in _FUNCTIONS:
                return self._result(function, values, script)
        name, texts = _last_name(callee), [value for value in values if isinstance(value, str)]
        if name in ("assign", "concat"):
            return [self._value(field(callee, "object"), script, given), *values]
        if name == "cwd":
            return self._directory
        if not texts or len(texts) < len(values):
            return None
        if name == "require":
            return self._exports(script, texts[0])
        if text_of(callee) == "require.resolve":
            is_relative = texts[0].startswith(".")
            return _resolved(ROOT, parent(script.path), texts[0]) if is_relative else texts[0]
        if name == "URL" and len(texts) == 2:
            return _resolved(parent(texts[1]), texts[0]) + "/" * texts[0].endswith("/")
        if name == "resolve":
            return _resolved(self._directory, *texts)
        if name == "join":
            return posixpath.normpath("/".join(texts)) + "/" * texts[-1].endswith("/")
        if name == "dirname":
            return parent(texts[0])
        return texts[0] if name in _KEEPING_CALLS else None

    def _result(self, function: Node, values: list[Setting], script: _Script) -> Setting:
        """What a helper such as `(dir) => path.join(__dirname, dir)` returns."""
        single, body = field(function, "parameter"), field(function, "body")
        parameters = [single] if single else operands(field(function, "parameters"))
        given: dict[str, Setting] = {}
        for position, parameter in enumerate(parameters):
            name = text_of(field(parameter, "pattern") or field(parameter, "left") or parameter)
            rest = values[position:]
            if name.startswith("...") and all(isinstance(value, str) for value in rest):
                given[name[3:]] = "/".join(map(str, rest))  # They are the parts of a path.
            else:
                given[name] = rest[0] if rest else None
        if body and body.type == "statement_block":
            returns = children_of(body, "return_statement")
            body = next(iter(operands(returns[0])), None) if returns else None
        return self._value(body, script, given)
