"""What a dependency-injection container is told: which services there are, and what each needs."""

import re
from collections.abc import Iterator, Sequence

from archproof.extract.behaviour.dialects import Dialect
from archproof.extract.behaviour.spelling import (
    arguments_of,
    callee_of,
    chain_of,
    type_name,
    words_in,
)
from archproof.languages import ir
from archproof.languages.ir import Expr
from archproof.model.behaviour import Act, CodePosition, InjectableClass

_DOTNET = re.compile(r"(?:Try)?Add(?:Keyed)?(Singleton|Scoped|Transient)")
# Calls that take the service and then the implementation, as types or as arguments.
_REGISTERING = {
    "singleton": "AddHostedService registerSingleton single singleOf Singleton ThreadSafeSingleton"
    " add_singleton",
    "scoped": "AddDbContext AddDbContextPool scoped scopedOf ContextLocalSingleton add_scoped"
    " Scoped",
    "transient": "AddHttpClient factory factoryOf Factory add_transient Transient",
}
_BY_CALLEE = {name: life for life, names in _REGISTERING.items() for name in names.split()}
_SCOPE_WORDS = (
    (re.compile(r"request|session|scoped", re.IGNORECASE), "scoped"),
    (re.compile(r"prototype|transient|dependent", re.IGNORECASE), "transient"),
    (re.compile(r"singleton|application", re.IGNORECASE), "singleton"),
)
_LOOKUPS = ("GetRequiredService", "GetService")
_INJECTING = ("Autowired", "Inject", "Resource")
# Annotations that register what they stand on, with the lifetime that it has by default.
_STEREOTYPES = {
    "singleton": "Component Service Repository Controller RestController Configuration Bean"
    " Injectable Singleton singleton ApplicationScoped",
    "scoped": "RequestScoped SessionScoped scoped",
    "transient": "Dependent injectable Provides",
}
_BY_ANNOTATION = {name: life for life, names in _STEREOTYPES.items() for name in names.split()}


class Wiring:
    """Reads one file. Types go by their own names, and not by the aliases that it gives them."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._aliases: dict[str, str] = {}

    def note_alias(self, node: ir.Const) -> None:
        """Takes note of C#'s `using Store = Shop.IStore<Order>;`."""
        if isinstance(node.value, ir.Cast):
            self._aliases[node.name] = type_name(node.value.text)
        elif isinstance(node.value, ir.Name):
            self._aliases[node.name] = node.value.identifier

    def _type(self, written: str) -> str:
        name = type_name(written)
        if not self._aliases:
            return name
        return re.sub(r"\w+", lambda word: self._aliases.get(word[0], word[0]), name)

    def class_of(self, node: ir.Class) -> InjectableClass:
        marks = [ir.last_name(annotation) for annotation in node.annotations]
        # Lombok writes the constructor, from the final fields.
        is_generated = any("ArgsConstructor" in mark and "NoArgs" not in mark for mark in marks)
        needs = []
        for member in node.members:
            if isinstance(member, ir.Function) and "constructor" in member.traits:
                needs += [(given.type_text, given.line) for given in member.parameters]
            elif isinstance(member, ir.Field) and self._is_injected(member, is_generated):
                needs.append((member.type_text, member.declaration_line))
        named = [(name, line) for written, line in needs if (name := self._type(written))]
        is_value = "record" in node.traits or "enum" in node.traits
        return InjectableClass(node.name, node.start_line, is_value, named)

    def _is_injected(self, field: ir.Field, has_generated_constructor: bool) -> bool:
        is_final = "final" in field.traits and "static" not in field.traits
        if "component" in field.traits or (is_final and has_generated_constructor):
            return True
        return any(ir.last_name(annotation) in _INJECTING for annotation in field.annotations)

    def registered_by_call(
        self, call: ir.Call, place: CodePosition, ends_chain: bool
    ) -> Iterator[Act]:
        _, callee = callee_of(call)
        dotnet = _DOTNET.fullmatch(callee)
        if lifetime := dotnet[1].lower() if dotnet else _BY_CALLEE.get(callee):
            names = self.types_given(call, arguments_of(call))
            yield from _registration(names[:2], lifetime, call.start_line, place)
        elif ends_chain:
            yield from self._binding(call, place)

    def _binding(self, call: ir.Call, place: CodePosition) -> Iterator[Act]:
        """Reads `bind(Service).to(Implementation).in(Scope)`, as in Guice and Inversify."""
        _, (first, *links) = chain_of(call)
        given = arguments_of(first)
        if ir.last_name(first) != "bind" or not (links or len(given) > 1):
            return
        if links and not ir.last_name(links[0]).startswith(("to", "in", "as")):
            return

        def arguments_to(method: str) -> list[Expr]:
            calls = (link for link in links if ir.last_name(link) == method)
            return [argument for link in calls for argument in arguments_of(link)]

        names = self.types_given(first, given[:1])[:1]
        names += self._types_in(given[1:2] or arguments_to("to"))
        words = map(ir.last_name, (*links, *given[2:], *arguments_to("in")))
        lifetime = _lifetime_in(" ".join(words)) or "transient"
        yield from _registration(names, lifetime, first.start_line, place)

    def registered_by_annotation(
        self, node: ir.Class | ir.Function, place: CodePosition
    ) -> Iterator[Act]:
        """The annotation stands on a class, or on a method that makes the service."""
        marks = map(ir.last_name, node.annotations if self._dialect.annotations_register else ())
        default = next((_BY_ANNOTATION[mark] for mark in marks if mark in _BY_ANNOTATION), None)
        if default is None:
            return
        texts = map(words_in, node.annotations)
        scopes = (text for text in texts if re.search(r"[sS]cope|[sS]ingleton", text))
        lifetime = _lifetime_in(" ".join(scopes)) or default
        if isinstance(node, ir.Function):
            names = [*filter(None, [self._type(node.returns_text)]), *self._types_in([node])]
            yield from _registration(names, lifetime, node.start_line, place)
            return
        bases = (self._type(written).partition("(")[0] for written in node.base_texts)
        for service in (node.name, *bases):
            yield from _registration([service, node.name], lifetime, node.start_line, place)

    def types_given(self, call: ir.Call, arguments: Sequence[Expr]) -> list[str]:
        """Returns a call's type arguments, and then the types among these arguments of it."""
        return [*map(self._type, call.type_texts), *self._types_in(arguments)]

    def _types_in(self, arguments: Sequence[Expr]) -> list[str]:
        """Returns the types that arguments name, or that factories among them make."""
        names: list[str] = []
        for node in map(_result_of, arguments):
            if isinstance(node, ir.Cast):
                names.append(type_name(node.text) or ir.last_name(node.type))
            elif isinstance(node, ir.Call) and node.created is not None:
                names.append(type_name(node.created))
            elif isinstance(node, ir.Call) and ir.last_name(node) in _LOOKUPS:
                names += map(self._type, node.type_texts)
            elif isinstance(node, ir.Call) and isinstance(node.callee, ir.Name) and node.start_line:
                names.append(node.callee.identifier)
            elif isinstance(node, ir.Name | ir.Get) and ir.written_names(node):
                names.append(ir.last_name(node))
        return [name for name in names if name[:1].isupper()]


def _result_of(node: Expr) -> Expr:
    """Returns what a factory gives at its end. Any other expression is its own result."""
    while True:
        if isinstance(node, ir.Function):
            node = node.body
        elif isinstance(node, ir.Block):
            node = node.statements[-1] if node.statements else None
        elif isinstance(node, ir.Return | ir.With):
            node = node.value
        elif isinstance(node, ir.Cast) and not node.text and not isinstance(node.value, ir.List):
            node = node.value  # only C#'s `new Rules { … }` takes its type from the cast
        else:
            return node


def _lifetime_in(text: str) -> str | None:
    return next((lifetime for words, lifetime in _SCOPE_WORDS if words.search(text)), None)


def _registration(
    names: Sequence[str], lifetime: str, line: int, place: CodePosition
) -> Iterator[Act]:
    if names:
        service, implementation = names[0], names[-1]
        properties = {"service": service, "implementation": implementation, "lifetime": lifetime}
        by = f", implemented by {implementation}," if implementation != service else ""
        yield Act(
            "di_registration", line, f"Registers {service}{by} as {lifetime}", properties, place
        )
