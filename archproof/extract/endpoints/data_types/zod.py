"""The type that a zod schema describes."""

from dataclasses import replace

from archproof.extract.endpoints.data_types import (
    NULL_TYPE,
    UNKNOWN_TYPE,
    DataField,
    DataType,
    mapped,
    noted,
)
from archproof.extract.endpoints.data_types.annotations import constant
from archproof.extract.endpoints.data_types.declarations import variable_of
from archproof.extract.endpoints.evaluation.interpreter import Frame
from archproof.languages import ir
from archproof.model.budget import Site, spend

_ROOTS = ("z", "zod", "z.coerce", "z.iso")
_SCALARS = (
    "string",
    "number",
    "boolean",
    "int",
    "bigint",
    "date",
    "datetime",
    "uuid",
    "email",
    "url",
)
_FORMATS = {"email": "email", "uuid": "uuid", "url": "uri", "datetime": "date-time"}
_BOUNDS = {"gt": "exclusiveMinimum", "gte": "minimum", "lt": "exclusiveMaximum", "lte": "maximum"}
_BOUNDS |= {"min": "min", "max": "max", "multipleOf": "multipleOf"}
_SIGNS = {"positive": "gt", "nonnegative": "gte", "negative": "lt", "nonpositive": "lte"}
_MAPPING = {"partial": "Partial", "required": "Required", "pick": "Pick", "omit": "Omit"}
_OPTIONAL = ("optional", "nullish", "default", "prefault", "catch")


def zod_type(frame: Frame, node: ir.Expr) -> DataType | None:
    """None if the expression is no schema."""
    spend()
    if isinstance(node, ir.Call) and isinstance(node.callee, ir.Get):
        if ir.dotted(node.callee.holder) in _ROOTS and not isinstance(node.callee.holder, ir.Call):
            return _made(frame, node.callee.name, node)
        base = zod_type(frame, node.callee.holder)
        return base and _refined(frame, base, node.callee.name, node)
    if isinstance(node, ir.Get) and node.name == "shape":
        return zod_type(frame, node.holder)
    if isinstance(node, ir.Get) and ir.last_name(node.holder) == "shape":
        whole = zod_type(frame, node.holder) or UNKNOWN_TYPE
        return next((f.type for f in whole.every_field() if f.name == node.name), UNKNOWN_TYPE)
    if not (variable := variable_of(frame, node)):
        return None
    known = frame.interpreter.once(zod_type, dict[int, DataType | None])
    if (key := id(variable[1])) not in known:
        # It is registered first, since `z.lazy` may lead back to it.
        result = known[key] = DataType("union", ir.last_name(node))
        found = zod_type(variable[0], variable[1].value)
        result.parts, result.is_optional = (
            (found or UNKNOWN_TYPE,),
            bool(found and found.is_optional),
        )
        known[key] = found and result
    return known[key]


def _given(frame: Frame, node: ir.Expr) -> DataType:
    if isinstance(node, ir.Function):  # that of `z.lazy`, or a getter
        results = (n.value for n in ir.walk(node.body) if isinstance(n, ir.Return))
        node = next(results, None)
    return zod_type(frame, node) or UNKNOWN_TYPE


def _items(frame: Frame, node: ir.Expr) -> tuple[ir.Expr, ...]:
    variable = variable_of(frame, node)
    node = variable[1].value if variable else node
    node = node.value if isinstance(node, ir.Cast) else node
    if isinstance(node, ir.Map):
        return tuple(value for _, value in node.entries)
    return node.items if isinstance(node, ir.List) else (node,)


def _made(frame: Frame, name: str, call: ir.Call) -> DataType:
    first, last = (*call.arguments, None)[0], (None, *call.arguments)[-1]
    if name in _SCALARS:
        return _refined(frame, DataType("scalar", name), name, call)
    if name in ("object", "strictObject", "looseObject"):
        found = _object(frame, first, call.line)
        return noted(found, {"additionalProperties": False}) if name == "strictObject" else found
    if name in ("array", "record"):
        inner = _given(frame, first if name == "array" else last)
        return DataType("list" if name == "array" else "map", parts=(inner,))
    if name in ("enum", "nativeEnum", "literal"):
        values = [constant(frame, item) for item in _items(frame, first)]
        return UNKNOWN_TYPE if None in values else DataType("scalar", keywords={"enum": values})
    if name in ("union", "discriminatedUnion"):
        choices = _items(frame, first if name == "union" else last)
        return DataType("union", parts=tuple(_given(frame, choice) for choice in choices))
    if name == "intersection":
        return DataType("object", bases=[_given(frame, last), _given(frame, first)])
    if name in ("lazy", "preprocess", "optional", "nullable", "nullish"):
        return _refined(frame, _given(frame, last), name, call)
    return NULL_TYPE if name == "null" else DataType("unknown", name)


def _object(frame: Frame, shape: ir.Expr, line: int) -> DataType:
    if variable := variable_of(frame, shape):
        frame, shape = variable[0], variable[1].value
    if not isinstance(shape, ir.Map):
        return _given(frame, shape)
    result = DataType("object", site=Site(frame.module.path, shape.line or line))
    for key, value in shape.entries:
        if (name := constant(frame, key)) is None:
            result.bases.insert(0, _object(frame, value, line) if key is None else UNKNOWN_TYPE)
        else:
            found, site = (
                _given(frame, value),
                Site(frame.module.path, getattr(value, "line", line)),
            )
            result.fields.append(DataField(str(name), found, site, not found.is_optional))
    return result


def _refined(frame: Frame, base: DataType, name: str, call: ir.Call) -> DataType:
    """A method that is not listed, such as `refine` or `describe`, leaves the type as it is."""
    first = (*call.arguments, None)[0]
    if name in (*_OPTIONAL, "nullable"):
        parts = (base, NULL_TYPE) if name.startswith("null") else (base,)
        found = DataType("union", parts=parts, is_optional=name in _OPTIONAL or base.is_optional)
        return replace(found, has_default=name not in ("optional", "nullish", "nullable"))
    if name in ("extend", "safeExtend", "merge", "and"):
        own = _object(frame, first, call.line)
        return DataType("object", bases=[own, base], site=own.site)
    if name in _MAPPING:
        keys = [str(key) for key, _ in first.entries] if isinstance(first, ir.Map) else None
        found = mapped(_MAPPING[name], base, keys)
        return replace(found, site=Site(frame.module.path, call.line))
    if name == "array":
        return DataType("list", parts=(base,))
    if name == "or":
        return DataType("union", parts=(base, _given(frame, first)))
    limits = _limits(name, constant(frame, first), first)
    return noted(base, limits) if limits else base


def _limits(name: str, value: object, first: ir.Expr) -> dict[str, object]:
    if name in _BOUNDS:
        return {_BOUNDS[name]: value}
    if name in _SIGNS:
        return {_BOUNDS[_SIGNS[name]]: 0}
    if name in ("length", "nonempty"):
        return {"min": value, "max": value} if name == "length" else {"min": 1}
    if name == "regex" and isinstance(first, ir.Call):
        return {"pattern": first.arguments[0]}
    if name in ("int", "strict"):
        return {"type": "integer"} if name == "int" else {"additionalProperties": False}
    return {"format": _FORMATS[name]} if name in _FORMATS else {}
