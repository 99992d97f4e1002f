"""The type of an expression in a handler, as far as declarations and literals show it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from archproof.extract.endpoints.data_types import NULL_TYPE, UNKNOWN_TYPE, DataField, DataType
from archproof.extract.endpoints.data_types.annotations import constant
from archproof.extract.endpoints.data_types.declarations import variable_of
from archproof.extract.endpoints.data_types.declared import class_type, data_type
from archproof.extract.endpoints.data_types.zod import zod_type
from archproof.extract.endpoints.evaluation.alternatives import find, force
from archproof.extract.endpoints.evaluation.interpreter import Frame
from archproof.extract.endpoints.evaluation.values import Class, Closure
from archproof.languages import ir
from archproof.model.budget import Site, spend

_SCALARS = {str: "string", int: "int", bool: "boolean"}
_CONVERTING = {"str": "string", "String": "string", "len": "int", "int": "int"}
# These give a value of their receiver's type, or of its items' type.
_KEEPING = re.compile(
    r"(?i)to(List|Array)(Async)?|where|filter|orderBy(Descending)?|sorted|skip|take|slice|stream"
    r"|collect|AsNoTracking|include|orElse(Throw)?|ConfigureAwait|model_dump|dict|copy"
)
_PICKING = re.compile(r"(First|Single|Last)(OrDefault)?(Async)?|Find(Async)?|find(First)?")
_CONSTRUCTING = ("model_validate", "from_orm", "parse_obj", "model_construct")
_MAP_MAKERS = ("gin.H", "echo.Map", "fiber.Map", "render.M", "dict")
_MOST_CALLS = 4


def is_known(found: DataType) -> bool:
    core = found.core
    return is_known(core.parts[0]) if core.kind in ("list", "map") else core.kind != "unknown"


def is_vague(found: DataType) -> bool:
    """Whether a value may show more than this type, as with a map or a raw generic class."""
    core = found.core
    if core.kind == "list":
        return is_vague(core.parts[0])
    return core.kind in ("unknown", "map") or UNKNOWN_TYPE in core.given.values()


def more_exact(declared: DataType, seen: DataType) -> DataType:
    """An envelope from a library, such as `Page<Order>`, says more than what is put into it."""
    if not is_vague(declared) or (
        declared.core.kind == "unknown" and any(map(is_known, declared.core.parts))
    ):
        return declared
    is_empty = seen.core.kind == "nothing" and declared is not UNKNOWN_TYPE
    has_parts = bool(declared.core.parts or declared.core.holder)
    return declared if is_empty or (has_parts and not is_known(seen)) else seen


def one_of(choices: Sequence[DataType]) -> DataType:
    """An empty list or a null beside other values says nothing of their shape."""
    present = [each for each in dict.fromkeys(choices) if each.core.kind != "nothing"]
    present = [each for each in present if each.core.name != "[]" or is_known(each)] or present
    if len(present) < 2:
        return present[0] if present else NULL_TYPE if choices else UNKNOWN_TYPE
    return DataType("union", parts=tuple(present))


class Inference(ABC):
    """It knows the variables of one run of one function."""

    def __init__(self, frame: Frame, line: int, depth: int = 0) -> None:
        self.frame, self.line, self.depth = frame, line, depth
        self.variables: dict[str, DataType] = {}
        self.given: Mapping[str, DataType] = {}  # by type parameter

    @property
    def site(self) -> Site:
        return Site(self.frame.module.path, self.line)

    def declared(self, text: str) -> DataType:
        return data_type(self.frame, text, self.line, self.given) if text else UNKNOWN_TYPE

    @abstractmethod
    def run(self, function: Closure, arguments: Sequence[DataType], this: DataType) -> DataType:
        """What a function of the repository returns."""

    def type_of(self, node: ir.Expr) -> DataType:
        spend()
        self.line = getattr(node, "line", 0) or self.line
        match node:
            case str() | int():
                return DataType("scalar", _SCALARS[type(node)])
            case ir.Number() | ir.Text():
                return DataType("scalar", "number" if isinstance(node, ir.Number) else "string")
            case ir.Null():
                return NULL_TYPE
            case ir.Name(identifier=name):
                return self.variables.get(name) or self._outer(node)
            case ir.Get(holder=holder, name=name):
                return _field_of(self.type_of(holder), name)
            case ir.Index(holder=holder):
                core = self.type_of(holder).core
                return core.parts[0] if core.kind in ("list", "map") else UNKNOWN_TYPE
            case ir.Cast(value=value, text=text):
                return more_exact(self.declared(text or ir.dotted(node.type)), self.type_of(value))
            case ir.Map(entries=entries):
                return self.literal(entries)
            case ir.List(items=items):
                return DataType("list", "[]", (one_of([*map(self.type_of, items)]),))
            case ir.With(value=value):
                return self.type_of(value)
            case ir.If(then=then, otherwise=otherwise):
                return one_of([self.type_of(then), self.type_of(otherwise)])
            case ir.For(pattern=pattern, items=items, body=body):
                self.bind_item(pattern, items)
                return DataType("list", "[]", (self.type_of(body),))
            case ir.Block(statements=(*_, last)):
                return self.type_of(last)
            case ir.Operation(operator="or", left=left):
                return self.type_of(left)
            case ir.Call():
                return self.result_of(node)
        return UNKNOWN_TYPE

    def bind_item(self, pattern: ir.Pattern, items: ir.Expr) -> None:
        if isinstance(pattern, str):
            self.variables[pattern] = self.type_of(ir.Index("index", items, 0))

    def literal(self, entries: Sequence[tuple[ir.Expr, ir.Expr]]) -> DataType:
        result = DataType("object", site=self.site)
        for key, value in entries:
            found = self.type_of(value)
            if isinstance(name := constant(self.frame, key), str):
                result.fields.insert(0, self.entry(name, found))
            else:
                result.bases.insert(0, found if key is None else UNKNOWN_TYPE)
        result.fields.reverse()
        return result

    def literal_of_keywords(self, call: ir.Call) -> DataType:
        """Go's keys come with their quotes, and any other key there is a variable."""
        is_go, entries = self.frame.interpreter.language == "go", list[tuple[ir.Expr, ir.Expr]]()
        for key, value in call.keywords:
            is_named = is_go and key[:1] not in '"`'
            name = ir.read(ir.path_of(key.split("."))) if is_named else key.strip('"`')
            entries.append((None if key == "**" else name, value))
        return self.literal(entries)

    def entry(self, name: str, found: DataType) -> DataField:
        """A null in a literal only holds the place of a value."""
        return DataField(name, UNKNOWN_TYPE if found is NULL_TYPE else found, self.site, True)

    def _outer(self, node: ir.Name) -> DataType:
        """A member of the class around the function, or a variable of its file."""
        own = self.variables.get("this", UNKNOWN_TYPE)
        if self.frame.interpreter.family.is_nominal:
            return _field_of(own, node.identifier)
        if self.depth > _MOST_CALLS or not (variable := variable_of(self.frame, node)):
            return UNKNOWN_TYPE
        frame, declaration = variable
        outer = type(self)(frame, 1, self.depth + 1)
        said = outer.declared(declaration.type_text)
        # Other code fills what a file's variable holds, so a literal there shows too little.
        is_made = isinstance(declaration.value, ir.Call)
        return said if is_known(said) or not is_made else outer.type_of(declaration.value)

    def result_of(self, call: ir.Call) -> DataType:
        name, callee = ir.last_name(call), call.callee
        holder = callee.holder if isinstance(callee, ir.Get) else None
        if call.created:
            return self.declared(call.created)
        if ir.dotted(callee) in _MAP_MAKERS and not call.arguments:
            return self.literal_of_keywords(call)
        if ir.dotted(callee) == "Map.of":
            return self.literal(list(zip(call.arguments[::2], call.arguments[1::2], strict=False)))
        if ir.dotted(callee) in ("List.of", "listOf", "Arrays.asList"):
            return self.type_of(ir.List("list", call.arguments))
        if name in ("parse", "parseAsync") and (schema := zod_type(self.frame, holder)):
            return schema
        if name in _CONSTRUCTING or name == "builder":
            return self.declared(ir.dotted(holder))
        this = UNKNOWN_TYPE if holder is None else self.type_of(holder)
        arguments = [self.type_of(argument) for argument in call.arguments]
        for target in self._targets(callee, this):
            if type(target) is Class:
                text = f"{ir.dotted(callee)}<{', '.join(call.type_texts)}>"
                return self.declared(text) if call.type_texts else class_type(self.frame, target)
            if type(target) is Closure and self.depth <= _MOST_CALLS:
                owner = self.variables.get("this", this) if holder is None else this
                return self.run(target, arguments, owner)
        return self._of_library(name, this, arguments, call)

    def _targets(self, callee: ir.Expr, this: DataType) -> Iterator[Class | Closure]:
        interpreter, names = self.frame.interpreter, ir.written_names(callee)
        if isinstance(callee, ir.Get) and this.core.holder:
            member = interpreter.declared_member(this.core.holder, callee.name)
            yield from find(member, Closure) if member is not None else ()
        elif names and names[0] not in self.variables:
            value = force(interpreter.evaluate(callee, self.frame))
            yield from [value] if type(value) is Class else find(value, Closure)

    def _of_library(
        self, name: str, this: DataType, arguments: list[DataType], call: ir.Call
    ) -> DataType:
        core = this.core
        if name in ("append", "asdict", "jsonable_encoder") and arguments and not core.parts:
            return arguments[0]
        if name in _CONVERTING and isinstance(call.callee, ir.Name):
            return DataType("scalar", _CONVERTING[name])
        if _KEEPING.fullmatch(name) and not call.keywords:
            return this
        if name in ("Select", "map") and call.arguments:
            return self._mapped(this, call.arguments[0])
        if core.kind == "list" and _PICKING.fullmatch(name):
            return core.parts[0]
        # Spring Data's repositories have these from a generic base.
        entity = next(
            (b.parts[0] for b in this.ancestry() if b.name.endswith("Repository") and b.parts), None
        )
        if entity and name in ("findAll", "findById", "save", "getReferenceById"):
            return DataType("list", parts=(entity,)) if name == "findAll" else entity
        if core.holder and any(m.name == name for m in this.every_field()) and arguments:
            return this  # a step of Lombok's builder
        if name == "build":
            return this
        return _field_of(this, re.sub(r"^get(.)", lambda match: match[1].lower(), name))

    def _mapped(self, this: DataType, function: ir.Expr) -> DataType:
        if not isinstance(function, ir.Function):
            return UNKNOWN_TYPE
        is_list = this.core.kind == "list" or not self.frame.module.path.endswith((".java", ".kt"))
        for parameter in function.parameters[:1]:
            item = this.core.parts[0] if this.core.kind == "list" else UNKNOWN_TYPE
            self.variables[str(parameter.pattern)] = item
        results = (n.value for n in ir.walk(function.body) if isinstance(n, ir.Return))
        found = one_of([*map(self.type_of, results)])
        return DataType("list", "[]", (found,)) if is_list else UNKNOWN_TYPE


def _field_of(holder: DataType, name: str) -> DataType:
    found = next((each.type for each in holder.every_field() if each.name == name), UNKNOWN_TYPE)
    return replace(found, kind="list") if found.name == "DbSet" and found.parts else found
