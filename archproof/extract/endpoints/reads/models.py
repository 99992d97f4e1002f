"""The declared types into which a response is decoded."""

import re

from archproof.extract.endpoints.data_types import UNKNOWN_TYPE, DataType
from archproof.extract.endpoints.data_types.declarations import declaration_of
from archproof.extract.endpoints.data_types.declared import data_type
from archproof.extract.endpoints.evaluation import modules
from archproof.extract.endpoints.evaluation.classes import declare_class, external_bases
from archproof.extract.endpoints.evaluation.interpreter import Frame
from archproof.extract.endpoints.evaluation.values import Class, Scope
from archproof.extract.endpoints.reads.held import BODY, RAW, Caller, Held, Trace
from archproof.extract.endpoints.reads.located import Unit, called_name, file_at, without_places
from archproof.languages import ir
from archproof.languages.syntax import line_of
from archproof.model.budget import Site

# The position of the argument that is the class, or in Go the variable to fill.
_TYPE_ARGUMENT = {"postForObject": 2, "postForEntity": 2, "patchForObject": 2, "exchange": 3}
_TYPE_ARGUMENT |= dict.fromkeys(("getForObject", "getForEntity", "readValue", "fromJson"), 1)
_TYPE_ARGUMENT |= {"Unmarshal": 1}
_TYPE_PARAMETER = re.compile(r"T\d?|T[A-Z]\w+|[RUV]")
_VALIDATING = {
    **dict.fromkeys(("model_validate", "parse_obj", "validate_python", "parse_obj_as"), BODY),
    **dict.fromkeys(("model_validate_json", "parse_raw", "validate_json"), RAW),
}


def frame_at(trace: Trace, unit: Unit, node: ir.Expr) -> Frame:
    """The scope of the file or class around a node, with the types that its function declares."""
    interpreter = trace.interpreter
    module = modules.load(interpreter, unit.file.path)
    frame = interpreter.frame_of(module)
    for outer in reversed(list(unit.ancestors(node))):
        if isinstance(outer, ir.Class):
            same = (c for c in module.classes if (c.name, c.node.line) == (outer.name, outer.line))
            frame = next(map(interpreter.frame_of, same), frame)
        elif isinstance(outer, ir.Block) and outer is not unit.root:
            for local in outer.statements:
                if isinstance(local, ir.Class):
                    frame = frame.beside(Scope(frame.scope))
                    frame.scope.names[local.name] = declare_class(without_places(local), frame)
    return frame


def type_at(trace: Trace, unit: Unit, node: ir.Expr, text: str, line: int) -> DataType:
    """The interpreter does not see a TypeScript type that a function declares for itself."""
    blocks = (b for b in unit.ancestors(node) if isinstance(b, ir.Block) and b is not unit.root)
    local = (s for block in blocks for s in block.statements if isinstance(s, ir.Interface))
    if not text or any(interface.name in text for interface in local):
        return UNKNOWN_TYPE
    return data_type(frame_at(trace, unit, node), text, line)


def declared_as(trace: Trace, unit: Unit, node: ir.Expr, text: str, held: Held) -> Held:
    """What TypeScript says of a value here replaces what it said before."""
    if not text or text == "const" or trace.language != "typescript":
        return held
    is_body = held.stage == BODY and not held.around
    if is_body and not _TYPE_PARAMETER.fullmatch(_innermost(text)):
        return held._replace(declared=type_at(trace, unit, node, text, held.line))
    return held._replace(declared=None) if re.search(r"\bany\b", text) else held


def _innermost(text: str) -> str:
    return re.sub(r"^:?\s*(?:(?:Promise|Observable)<(.*)>|(.*))$", r"\1\2", text)


def returns_its_argument(function: ir.Function) -> bool:
    """Whether it is declared like `get<T>(url): Promise<T>`."""
    return bool(_TYPE_PARAMETER.fullmatch(_innermost(function.returns_text)))


def decode(trace: Trace, unit: Unit, call: ir.Call, held: Held) -> None:
    """Reads the model that a library's call decodes the body into."""
    name = called_name(call)
    position = _TYPE_ARGUMENT.get(name, 0)
    position = 1 if name == "exchange" and len(call.arguments) == 2 else position
    if call.type_texts:
        found = _type_named(trace, unit, call, call.type_texts[0], call.line, held.callers)
    elif trace.language != "csharp" and position < len(call.arguments):
        found = _type_of(trace, unit, call.arguments[position], held.callers)
    else:
        found = UNKNOWN_TYPE
    trace.read_all(found, (), Site(unit.file.path, call.line))


def _calls_of(
    trace: Trace, function: ir.Function | None, callers: tuple[Caller, ...]
) -> list[tuple[Unit, ir.Call]]:
    """The one call that is known to have run a function."""
    if not (function and callers and callers[-1].name == function.name):
        return []
    found = calls_of(trace, callers[-1])
    return found if len(found) == 1 else []


def calls_of(trace: Trace, caller: Caller) -> list[tuple[Unit, ir.Call]]:
    found = file_at(trace.interpreter, caller.site.path).calls_at(caller.site.line, caller.name)
    return [(unit, call) for unit, call in found if caller.node_id in (0, id(call))]


def _type_named(
    trace: Trace, unit: Unit, node: ir.Expr, text: str, line: int, callers: tuple[Caller, ...]
) -> DataType:
    """A function's one type parameter stands for what its known caller gives."""
    function = unit.function_around(node)
    if function and _TYPE_PARAMETER.fullmatch(text := text.rstrip("?")):
        is_only = re.search(rf"\b{function.name}(<{text}>|\[{text} \w+\])", unit.file.text)
        for other, call in _calls_of(trace, function, callers) if is_only else ():
            for given in call.type_texts[:1]:
                return _type_named(trace, other, call, given, call.line, callers[:-1])
    return type_at(trace, unit, node, text, line)


def _type_of(trace: Trace, unit: Unit, node: ir.Expr, callers: tuple[Caller, ...]) -> DataType:
    """The type that an argument names, or in Go the type of the variable that it points to."""
    if node == ir.NULL and trace.language == "go":
        return DataType("nothing")
    bindings = unit.binding_of(node.identifier, node) if isinstance(node, ir.Name) else []
    line = getattr(node[-1], "line", 1) if isinstance(node, ir.Name | ir.Get) else 1
    match bindings:
        case [ir.Let() as let, *others] if trace.language == "go":
            is_alike = all(isinstance(o, ir.Let) and o.type_text == let.type_text for o in others)
            # An inline struct's fields are below the variable's last declaration.
            tokens = (t for t in unit.file.tokens(str(let.pattern)) if t.end_byte not in unit.words)
            line = max((line_of(t) for t in tokens if line_of(t) <= line), default=line)
            return _type_named(trace, unit, node, let.type_text if is_alike else "", line, callers)
        case [ir.Function() as function]:
            names = [p.pattern for p in function.parameters if p.kind != "self"]
            position = [*names, ir.last_name(node)].index(ir.last_name(node))
            for outer_unit, outer in _calls_of(trace, function, callers):
                for argument in outer.arguments[position : position + 1]:
                    return _type_of(trace, outer_unit, argument, callers[:-1])
        case [] if trace.language == "jvm":
            return type_at(trace, unit, node, _written(node), line)
    return UNKNOWN_TYPE


def _written(node: ir.Expr) -> str:
    """The text of a type that stands where a value does."""
    match node:
        case ir.Cast(text=text):
            return text
        case ir.Call(created=str(text)):  # `new ParameterizedTypeReference<List<Order>>() {}`
            return text
        case ir.Index(holder=holder, key=key) if ir.last_name(holder) in ("list", "List"):
            return f"list[{_written(key)}]"
    return ".".join(ir.written_names(node))


def decoded_by_python(trace: Trace, unit: Unit, call: ir.Call, node: ir.Expr, held: Held) -> bool:
    """Reads the model, if the call validates `node` with Pydantic or spreads it into a class."""
    name, callee = called_name(call), call.callee
    is_spread = any(key == "**" and value is node for key, value in call.keywords)
    if held.around or held.stage != (BODY if is_spread else _VALIDATING.get(name)):
        return False
    model = callee if is_spread else callee.holder if isinstance(callee, ir.Get) else None
    model = call.arguments[0] if name == "parse_obj_as" and call.arguments else model
    if isinstance(model, ir.Call) and called_name(model) == "TypeAdapter" and model.arguments:
        model = model.arguments[0]
    text = _written(model)
    class_name = text.removeprefix("list[").removesuffix("]")
    if not class_name or unit.binding_of(class_name.partition(".")[0], call):
        return False
    holder = declaration_of(frame_at(trace, unit, call), class_name)
    if not isinstance(holder, Class):
        return False
    found = type_at(trace, unit, call, text, held.line)
    if not any(base.endswith(("BaseModel", "SQLModel")) for base in external_bases(holder)):
        if not is_spread or "record" not in holder.node.traits:
            return False
        # A dataclass keeps each value as it came, whatever its type says.
        fields = [field._replace(type=UNKNOWN_TYPE) for field in found.fields]
        found = DataType(found.kind, fields=fields, is_open=found.is_open)
    trace.read_all(found, held.path, Site(unit.file.path, held.line))
    return True
