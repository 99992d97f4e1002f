"""Statuses, and the objects in which ASP.NET, Spring, Flask and Starlette wrap a body."""

import re

from archproof.extract.endpoints.data_types import NULL_TYPE, DataType
from archproof.extract.endpoints.handlers.inference import Inference
from archproof.languages import ir

# A value has one of these types if it may be a status.
SUCCESS, FAILURE = DataType("scalar", "int"), DataType("scalar", "int")

_STATUS = re.compile(
    r"(?:http\.Status|fiber\.Status|.*(?:HttpStatus|HTTPStatus|StatusCodes?)\.|.*status\.HTTP_)(\w+)"
)
_SUCCEEDING = re.compile(r"(?i)(status)?2\d\d.*|ok|created|accepted|no_?content|partial_?content")
_WITH_BODY = re.compile(
    r"Ok|ok|body|bodyValue|Json|(Created|Accepted)(At(Action|Route))?|(Ok)?ObjectResult|JsonResult"
    r"|StatusCode|ResponseEntity|jsonify|(OR|U)?JSONResponse|make_response|just|FromResult"
)
_WITHOUT_BODY = re.compile(
    r"(?i)(NotFound|BadRequest|Unauthorized|Forbid|Conflict|(Validation)?Problem"
    r"|UnprocessableEntity|InternalServerError|NoContent|Redirect\w*|abort)(Object)?(Result)?"
)


def status_of(node: ir.Expr) -> DataType | None:
    if type(node) is int and 200 <= node < 600:
        return SUCCESS if node < 300 else FAILURE
    if isinstance(node, ir.Get) and (match := _STATUS.fullmatch(ir.dotted(node))):
        return SUCCESS if _SUCCEEDING.fullmatch(match[1]) else FAILURE
    return None


def body_of_result(inference: Inference, call: ir.Call) -> DataType | None:
    """It is the null type for an error, and None if the call makes no such object."""
    name, keywords = ir.last_name(call), dict(call.keywords)
    holder = call.callee.holder if isinstance(call.callee, ir.Get) else None
    owner = holder.identifier if isinstance(holder, ir.Name) else ""
    if owner[:1].islower() and owner not in ("this", "flask"):
        return None
    is_empty = name == "build" and ir.dotted(holder).startswith("ResponseEntity")
    if is_empty or _WITHOUT_BODY.fullmatch(name):
        return NULL_TYPE
    if not _WITH_BODY.fullmatch(name):
        return None
    chain = [link for link in ir.walk(holder) if isinstance(link, ir.Call)]
    given = [*map(inference.type_of, call.arguments)]
    others = (*keywords.values(), *(argument for link in chain for argument in link.arguments))
    if FAILURE in (*given, *map(inference.type_of, others)):
        return NULL_TYPE
    if any(_WITHOUT_BODY.fullmatch(ir.last_name(link)) for link in chain):
        return NULL_TYPE
    if name == "jsonify" and keywords:
        return inference.literal_of_keywords(call)
    if named := keywords.get("content", keywords.get("value")):
        return inference.type_of(named)
    values = [found for found in given if found is not SUCCESS]
    # These take the address of what was created first.
    values = values[1:][-1:] if name.startswith(("Created", "Accepted")) else values
    return values[0] if values else NULL_TYPE
