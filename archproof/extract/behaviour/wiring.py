"""Registrations with a dependency-injection container, by a call or by an annotation."""

import re
from collections.abc import Iterator, Sequence

from archproof.extract.behaviour.shapes import Block, Call, Exit, Function, Name, Shape, Type
from archproof.model.behaviour import Act, Place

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
_ANNOTATION = re.compile(r"@(?:[\w.]+\.)?(\w+)(.*)", re.DOTALL)
# Annotations that register what they stand on, with the lifetime that it has by default.
_STEREOTYPES = {
    "singleton": "Component Service Repository Controller RestController Configuration Bean"
    " Injectable Singleton singleton ApplicationScoped",
    "scoped": "RequestScoped SessionScoped scoped",
    "transient": "Dependent injectable Provides",
}
_BY_ANNOTATION = {name: life for life, names in _STEREOTYPES.items() for name in names.split()}


def registered_by(call: Call, place: Place, ends_chain: bool) -> Iterator[Act]:
    dotnet = _DOTNET.fullmatch(call.callee)
    if lifetime := dotnet[1].lower() if dotnet else _BY_CALLEE.get(call.callee):
        names = [*call.types, *types_in(call.arguments)]
        yield from _registration(names[:2], lifetime, call.line, place)
    elif ends_chain:
        yield from _binding(call, place)


def _binding(call: Call, place: Place) -> Iterator[Act]:
    """Guice's, Inversify's and injector's `bind(Service).to(Implementation).in(Scope)`."""
    chain = [call]
    while isinstance(chain[0].receiver, Call):
        chain.insert(0, chain[0].receiver)
    first, *links = chain
    if first.callee != "bind" or not (links or len(first.arguments) > 1):
        return
    if links and not links[0].callee.startswith(("to", "in", "as")):
        return
    names = list(first.types[:1]) or types_in(first.arguments[:1])
    names += types_in(
        first.arguments[1:2] or [a for c in links if c.callee == "to" for a in c.arguments]
    )
    scopes = [*first.arguments[2:], *(a for c in links if c.callee == "in" for a in c.arguments)]
    words = [*(c.callee for c in links), *(s.parts[-1] for s in scopes if isinstance(s, Name))]
    yield from _registration(names, _lifetime_in(" ".join(words)) or "transient", first.line, place)


def registered_in(shape: Type | Function, place: Place) -> Iterator[Act]:
    """By an annotation on a class, or on a method that makes the service."""
    written = [
        match for annotation in shape.annotations if (match := _ANNOTATION.match(annotation))
    ]
    defaults = [_BY_ANNOTATION[each[1]] for each in written if each[1] in _BY_ANNOTATION]
    if not defaults:
        return
    scopes = (each[0] for each in written if re.search(r"[sS]cope|[sS]ingleton", each[0]))
    lifetime = _lifetime_in(" ".join(scopes)) or defaults[0]
    if isinstance(shape, Function):
        names = [shape.returns, *types_in([shape])] if shape.returns else types_in([shape])
        yield from _registration(names, lifetime, shape.line, place)
    else:
        for service in [shape.name, *shape.bases]:
            yield from _registration([service, shape.name], lifetime, shape.line, place)


def _lifetime_in(text: str) -> str | None:
    return next((lifetime for words, lifetime in _SCOPE_WORDS if words.search(text)), None)


def types_in(arguments: Sequence[Shape]) -> list[str]:
    """The types that arguments name, or that factories among them make."""
    found: list[str] = []
    for argument in arguments:
        shape: Shape | None = argument
        while isinstance(shape, Function | Block | Exit):
            if isinstance(shape, Block):
                shape = shape.items[-1] if shape.items else None
            else:
                shape = shape.body if isinstance(shape, Function) else shape.value
        if isinstance(shape, Call) and shape.callee in ("GetRequiredService", "GetService"):
            found += shape.types
        elif isinstance(shape, Call) and (shape.creates or shape.receiver is None):
            found.append(shape.callee)
        elif isinstance(shape, Name):
            found.append(shape.parts[-2 if shape.parts[1:][-1:] == ("java",) else -1])
    return [name for name in found if name[:1].isupper()]


def _registration(names: Sequence[str], lifetime: str, line: int, place: Place) -> Iterator[Act]:
    if names:
        service, implementation = names[0], names[-1]
        properties = {"service": service, "implementation": implementation, "lifetime": lifetime}
        by = f", implemented by {implementation}," if implementation != service else ""
        yield Act(
            "di_registration", line, f"Registers {service}{by} as {lifetime}", properties, place
        )
