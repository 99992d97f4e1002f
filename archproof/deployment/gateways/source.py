"""A source file that declares routes, with the texts that its expressions may have."""

from collections.abc import Iterator
from itertools import islice, product

from archproof.deployment.files import Files
from archproof.languages import BY_SUFFIX, ir, suffix_of
from archproof.languages.trees import trees_of
from archproof.source import Unreadable

_MAX_ALTERNATIVES = 8
_MAX_DEPTH = 8
_MAX_STEPS = 100_000
_LONGEST_TEXT = 2_000


class SourceFile:
    def __init__(self, files: Files, path: str) -> None:
        self.files, self.path, self.text = files, path, files.text(path) or ""
        self._steps = 0
        self.nodes = list(ir.descendants(*self._statements()))
        self._values = dict(pair for node in self.nodes for pair in _bindings(node))

    def _statements(self) -> tuple[ir.Expr, ...]:
        suffix, text = suffix_of(self.path), self.text
        if suffix == ".json":  # Angular takes the same object as JSON, with comments, or as code.
            suffix, text = ".js", f"module.exports = {text}"
        language = BY_SUFFIX[suffix]
        assert language.lowering
        try:
            trees = list(trees_of(suffix, text.encode(errors="replace")))
            return ir.read_all(language.load(language.lowering)().file(trees)[0])
        except (Unreadable, RecursionError):
            self.files.add_gap(self.path, None, "its routes cannot be parsed")
            return ()

    def calls(self, *names: str) -> list[ir.Call]:
        return [n for n in self.nodes if isinstance(n, ir.Call) and ir.last_name(n) in names]

    def line_of(self, literal: ir.Expr) -> int:
        """The IR keeps no line for a literal, so this is where it is first written."""
        places = (self.text.find(f"{quote}{literal}{quote}") for quote in "'\"`")
        return self.text.count("\n", 0, min((at for at in places if at >= 0), default=0)) + 1

    def value(self, node: ir.Expr) -> ir.Expr:
        """Looks through names and casts."""
        for _ in range(_MAX_DEPTH):
            if isinstance(node, ir.Cast):
                node = node.value
            elif isinstance(node, ir.Name) and node.identifier in self._values:
                node = self._values[node.identifier]
        return node

    def entries(self, node: ir.Expr) -> dict[str, ir.Expr]:
        """Those of an object literal."""
        node = self.value(node)
        pairs = node.entries if isinstance(node, ir.Map) else ()
        return {name: value for key, value in pairs for name in self.texts(key)}

    def texts(self, node: ir.Expr, depth: int = 0) -> list[str]:
        """A setting appears in a text as `${KEY}`. There is none if a part is unknown."""
        self._steps += 1
        if depth > _MAX_DEPTH or self._steps > _MAX_STEPS:
            return []
        texts = islice(self._texts(self.value(node), depth + 1), _MAX_ALTERNATIVES)
        return [text for text in texts if len(text) <= _LONGEST_TEXT]

    def _texts(self, node: ir.Expr, depth: int) -> Iterator[str]:
        match node:
            case str() | int():
                yield str(node)
            case ir.Number():
                yield node.text
            case ir.Text() | ir.Operation(operator="+"):
                yield from map("".join, product(*(self.texts(p, depth) for p in ir.parts(node))))
            case ir.Operation(operator="or"):
                defaults = self.texts(node.right, depth)
                for text in self.texts(node.left, depth) or defaults:
                    is_setting = text.startswith("${") and text.endswith("}") and ":" not in text
                    yield f"{text[:-1]}:{defaults[0]}}}" if is_setting and defaults else text
            case ir.If():
                yield from (*self.texts(node.then, depth), *self.texts(node.otherwise, depth))
            case ir.List():
                yield from (text for item in node.items for text in self.texts(item, depth))
            case ir.Get() if ir.last_name(node.holder).lower().endswith("env"):
                yield f"${{{node.name}}}"
            case ir.Get() if node.holder == ir.THIS:
                yield from self.texts(ir.Name("name", node.name), depth)
            case ir.Get():
                yield from self.texts(self.entries(node.holder).get(node.name), depth)
            case ir.Index() if ir.last_name(node.holder).lower() in ("env", "configuration"):
                yield from (f"${{{key.replace(':', '.')}}}" for key in self.texts(node.key, depth))
            case ir.Call(arguments=(first, *_)) if ir.last_name(node) in ("create", "URI", "Uri"):
                yield from self.texts(first, depth)
            case ir.Call(arguments=(key, *_)) if ir.last_name(node) in ("getenv", "getProperty"):
                yield from (f"${{{name}}}" for name in self.texts(key, depth))


def _bindings(node: ir.Node) -> Iterator[tuple[str, ir.Expr]]:
    """Scopes are ignored, since a file of routes seldom gives one name two meanings."""
    match node:
        case ir.Let(pattern=str(name)) | ir.Const(name=name) if node.value is not None:
            yield name, node.value
        case ir.Let(pattern=ir.FieldsPattern(entries=entries)):
            for key, bound, default in entries:
                if isinstance(bound, str):
                    yield bound, ir.Operation("op", "or", ir.Get("get", node.value, key), default)
        case ir.Field():
            yield node.name, _injected(node.annotations) or node.value
        case ir.Function():
            for parameter in node.parameters:
                if isinstance(parameter.pattern, str) and (
                    text := _injected(parameter.annotations)
                ):
                    yield parameter.pattern, text


def _injected(annotations: tuple[ir.Expr, ...]) -> ir.Expr:
    """The text of Spring's `@Value`."""
    calls = (a for a in annotations if isinstance(a, ir.Call) and ir.last_name(a) == "Value")
    return next((call.arguments[0] for call in calls if call.arguments), None)
