"""Walks a handler's body for what it decodes from the request, and what it sends on success."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from archproof.extract.endpoints.data_types import NULL_TYPE, UNKNOWN_TYPE, DataField, DataType
from archproof.extract.endpoints.data_types.declared import class_type
from archproof.extract.endpoints.data_types.written import read_type, split
from archproof.extract.endpoints.data_types.zod import zod_type
from archproof.extract.endpoints.evaluation.classes import declare_class
from archproof.extract.endpoints.evaluation.interpreter import Frame
from archproof.extract.endpoints.evaluation.values import Class, Closure, Scope
from archproof.extract.endpoints.handlers import Place
from archproof.extract.endpoints.handlers.inference import Inference, is_known, one_of
from archproof.languages import ir

# A variable has one of these types if it holds a status, or what the framework hands the handler.
_SUCCESS, _FAILURE, EXCHANGE = (DataType("unknown") for _ in range(3))
_STATUS = re.compile(
    r"(?:http\.Status|fiber\.Status|.*(?:HttpStatus|HTTPStatus|StatusCodes)\.|.*status\.HTTP_)(\w+)"
)
_SUCCEEDING = re.compile(r"(?i)(status)?2\d\d.*|ok|created|accepted|no_?content|partial_?content")
_SENDING = re.compile(r"(Indented|Pure|Secure|Ascii)?JSON(Pretty)?|json|send")
_DECODING: dict[str, Place] = {
    **dict.fromkeys(("ShouldBindJSON", "BindJSON", "ShouldBind", "Bind", "BodyParser"), "body"),
    **dict.fromkeys(("ShouldBindBodyWithJSON", "ShouldBindBodyWith", "Decode"), "body"),
    **dict.fromkeys(("ShouldBindQuery", "BindQuery", "QueryParser"), "query"),
    **dict.fromkeys(("ShouldBindHeader", "BindHeader"), "header"),
}
# The results of ASP.NET, Spring, Flask and Starlette that hold a body, and those that are errors.
_RESULTS = re.compile(
    r"Ok|ok|body|bodyValue|Json|(Created|Accepted)(At(Action|Route))?|(Ok)?ObjectResult|JsonResult"
    r"|StatusCode|ResponseEntity|jsonify|(OR|U)?JSONResponse|make_response|just|FromResult"
)
_ERRORS = re.compile(
    r"(?i)(NotFound|BadRequest|Unauthorized|Forbid|Conflict|(Validation)?Problem"
    r"|UnprocessableEntity|InternalServerError|NoContent|Redirect\w*|abort)(Object)?(Result)?"
)
_CHANGING = ("update", "put", "putAll", "pop", "setdefault", "Add", "assign", "delete", "remove")
_ADDING = ("append", "push", "add", "Add")


@dataclass
class Exchange:
    """What a handler and the functions that it passes the request or response to do with them."""

    sent: list[DataType] = field(default_factory=list)
    decoded: dict[Place, DataType] = field(default_factory=dict)
    has_failed: bool = False  # an error's status was set on the way here


class Body(Inference):
    def __init__(self, frame: Frame, line: int, depth: int = 0) -> None:
        super().__init__(frame, line, depth)
        self.exchange = Exchange()
        self.returned: list[DataType] = []

    @classmethod
    def of_handler(cls, handler: Closure, frame: Frame, is_given_exchange: bool = False) -> "Body":
        body, owner = (
            cls(frame, handler.node.line),
            handler.this if type(handler.this) is Class else handler.of,
        )
        this = class_type(frame, owner) if owner else UNKNOWN_TYPE
        body.given = next((t.given for t in this.ancestry() if t.holder is handler.of), {})
        body.enter(handler.node, [EXCHANGE] * 3 if is_given_exchange else [], this)
        return body

    def enter(self, function: ir.Function, arguments: Sequence[DataType], this: DataType) -> None:
        given = iter(arguments)
        self.variables["this"] = this
        for parameter in function.parameters:
            is_self = parameter.kind == "self" and not self.frame.interpreter.family.is_nominal
            passed = this if is_self else next(given, UNKNOWN_TYPE)
            said = self.declared(parameter.type_text)
            is_marker = passed in (EXCHANGE, _SUCCESS, _FAILURE)
            found = said if is_known(said) and not is_marker else passed
            self.variables[str(parameter.pattern)] = found
            if passed is EXCHANGE:
                self._read_generics(parameter.type_text)

    def _read_generics(self, text: str) -> None:
        """Express's `Request<Params, Response, Body, Query>` and `Response<Body>`."""
        name = read_type(text, "typescript").last_name
        types = [*map(self.declared, split(text.partition("<")[2][:-1], ","))] + [UNKNOWN_TYPE] * 4
        if name == "Response" and is_known(types[0]):
            self.variables["<response>"] = types[0]
        for place, found in (("body", types[2]), ("query", types[3])) if name == "Request" else ():
            self._decode("body" if place == "body" else "query", found)

    def result(self, function: ir.Function) -> DataType:
        """The declared type, or else what the function is seen to return."""
        said = self.declared(function.returns_text)
        is_passed = EXCHANGE in self.variables.values()
        if not is_known(said) or is_passed:
            self.visit(function.body)
        seen = one_of(self.returned)
        return said if is_known(said) or (said.parts and not is_known(seen)) else seen

    def run(self, function: Closure, arguments: Sequence[DataType], this: DataType) -> DataType:
        frame = self.frame.interpreter.frame_of(function)
        inner = Body(frame, function.node.line, self.depth + 1)
        inner.given = next((t.given for t in this.ancestry() if t.holder is function.of), {})
        inner.exchange, had_failed = self.exchange, self.exchange.has_failed
        inner.enter(function.node, arguments, this)
        found = inner.result(function.node)
        self.exchange.has_failed = had_failed
        return found

    def visit(self, node: ir.Expr) -> None:
        match node:
            case ir.Block(statements=parts) | ir.Effects(parts=parts):
                for part in parts:
                    self.visit(part)
            case ir.If(test=test, then=then, otherwise=otherwise):
                self.visit(test)
                self._branch(then, _tests_for_error(test))
                self._branch(otherwise)
            case ir.Try(body=body):  # What its handlers send is an error.
                self.visit(ir.Block("block", (*body, node.otherwise)))
            case ir.Case(body=body):
                self._branch(body)
            case ir.Let(pattern=str(name)) | ir.Const(name=name):
                said, seen = self.declared(node.type_text), self.type_of(node.value)
                is_said = is_known(said) and seen not in (_SUCCESS, _FAILURE)
                self.variables[name] = said if is_said else seen
                if is_said and (place := self._part_of_request(node.value)):
                    self._decode(place, said)
            case ir.Assign(target=target, value=value):
                self._assign(target, self.type_of(value))
            case ir.Mutate(
                target=ir.Get(holder=ir.Name(identifier=name))
                | ir.Index(holder=ir.Name(identifier=name))
            ):
                self._forget(name)
            case ir.For(pattern=pattern, items=items, body=body):
                self.bind_item(pattern, items)
                self.visit(body)
            case ir.Return(value=value):
                self._return(value)
            case ir.Class():
                self.frame = self.frame.beside(Scope(self.frame.scope), self.frame.of)
                self.frame.scope.names[node.name] = declare_class(node, self.frame)
            case ir.Call() | ir.Cast():
                self.type_of(node)
            case ir.Function():
                return
            case tuple():
                self.visit(ir.Block("block", tuple(ir.parts(node))))

    def _branch(self, node: ir.Expr, is_failure: bool = False) -> None:
        had_failed = self.exchange.has_failed
        self.exchange.has_failed |= is_failure
        self.visit(node)
        self.exchange.has_failed = had_failed

    def _return(self, value: ir.Expr) -> None:
        if self.frame.interpreter.language == "python" and isinstance(value, ir.List):
            status = self.type_of(value.items[1]) if len(value.items) > 1 else None
            if status is _FAILURE:  # Flask's `return body, 404`
                return
            value = value.items[0] if status is _SUCCESS else value
        found = self.type_of(value)
        if not self.exchange.has_failed:
            self.returned.append(found)

    def _assign(self, target: ir.Expr, found: DataType) -> None:
        if isinstance(target, ir.Name):
            before = self.variables.get(target.identifier, UNKNOWN_TYPE)
            if (not is_known(before) and before is not _SUCCESS) or before is NULL_TYPE:
                self.variables[target.identifier] = found
        elif isinstance(target, ir.Get | ir.Index) and isinstance(target.holder, ir.Name):
            name, key = target.holder.identifier, target[2]
            holder = self.variables.get(name, UNKNOWN_TYPE)
            if holder is EXCHANGE and key == "body":  # Koa
                self._send(found)
            elif holder is EXCHANGE and key in ("status", "statusCode"):
                self.exchange.has_failed = found is _FAILURE
            elif _is_literal(holder) and isinstance(key, str):
                others = [each for each in holder.fields if each.name != key]
                self.variables[name] = replace(holder, fields=[*others, self.entry(key, found)])
            else:
                self._forget(name)

    def _forget(self, name: str) -> None:
        """Code that we do not follow changes the keys of a literal."""
        if _is_literal(self.variables.get(name, UNKNOWN_TYPE)):
            self.variables[name] = UNKNOWN_TYPE

    def type_of(self, node: ir.Expr) -> DataType:
        if type(node) is int and 200 <= node < 600:
            return _SUCCESS if node < 300 else _FAILURE
        if isinstance(node, ir.Get) and (match := _STATUS.fullmatch(ir.dotted(node))):
            return _SUCCESS if _SUCCEEDING.fullmatch(match[1]) else _FAILURE
        if isinstance(node, ir.Function):  # a callback, which may send the response
            returned, self.returned = self.returned, []
            self.variables |= {str(p.pattern): UNKNOWN_TYPE for p in node.parameters}
            self._branch(node.body)
            self.returned = returned
        found = super().type_of(node)
        if isinstance(node, ir.Cast) and (place := self._part_of_request(node.value)):
            self._decode(place, found)
        is_part = isinstance(node, ir.Get) and node.name in ("Body", "Request", "Writer")
        return EXCHANGE if is_part and self._is_exchange(node) else found

    def entry(self, name: str, found: DataType) -> DataField:
        is_number = found in (_SUCCESS, _FAILURE)
        return super().entry(name, DataType("scalar", "number") if is_number else found)

    def _is_exchange(self, node: ir.Expr) -> bool:
        """Whether a chain such as `res.status(200)` starts at the request or the response."""
        while isinstance(node, ir.Get | ir.Call):
            if isinstance(node, ir.Call) and ir.last_name(node) in (
                "NewEncoder",
                "NewDecoder",
                "ReadAll",
            ):
                return any(map(self._is_exchange, node.arguments))
            node = node.holder if isinstance(node, ir.Get) else node.callee
        return isinstance(node, ir.Name) and self.variables.get(node.identifier) is EXCHANGE

    def _part_of_request(self, node: ir.Expr) -> Place | None:
        name = ir.last_name(node)
        if name in ("body", "json", "query", "get_json") and self._is_exchange(node):
            return "query" if name == "query" else "body"
        return None

    def _decode(self, place: Place, found: DataType) -> None:
        if found is not UNKNOWN_TYPE and found is not NULL_TYPE and found is not EXCHANGE:
            self.exchange.decoded.setdefault(place, found)

    def _send(self, found: DataType) -> None:
        if not self.exchange.has_failed:
            self.exchange.sent.append(self.variables.get("<response>", found))

    def result_of(self, call: ir.Call) -> DataType:
        name, callee = ir.last_name(call), call.callee
        holder = callee.holder if isinstance(callee, ir.Get) else None
        if isinstance(holder, ir.Name) and holder.identifier in self.variables:
            self._change(holder.identifier, name, call)
        if name == "catch" and holder:
            return self.type_of(holder)
        if name.lower().startswith(("parse", "safeparse")) and call.arguments:
            place = self._part_of_request(call.arguments[0])
            if place and (schema := zod_type(self.frame, holder)):
                self._decode(place, schema)
        if self.frame.interpreter.language in ("go", "typescript"):
            return self._exchange(name, holder, call) or super().result_of(call)
        if (
            _ERRORS.fullmatch(name)
            and not self.variables.get(ir.dotted(holder), UNKNOWN_TYPE).holder
        ):
            return NULL_TYPE
        return self._result_with_body(name, holder, call) or super().result_of(call)

    def _change(self, variable: str, method: str, call: ir.Call) -> None:
        found = self.variables[variable]
        if found.kind == "list" and method in _ADDING and call.arguments and not is_known(found):
            self.variables[variable] = replace(found, parts=(self.type_of(call.arguments[0]),))
        elif method in _CHANGING:
            self._forget(variable)

    def _result_with_body(self, name: str, holder: ir.Expr, call: ir.Call) -> DataType | None:
        is_foreign = (
            isinstance(holder, ir.Name)
            and holder.identifier[:1].islower()
            and holder.identifier not in ("this", "flask")
        )
        if is_foreign or not (_RESULTS.fullmatch(name) or name == "build"):
            return None
        chain = [link for link in ir.walk(holder) if isinstance(link, ir.Call)]
        if name == "build":
            return NULL_TYPE if ir.dotted(holder).startswith("ResponseEntity") else None
        keywords = dict(call.keywords)
        statuses = [
            *call.arguments,
            *keywords.values(),
            *(a for link in chain for a in link.arguments),
        ]
        types = [self.type_of(node) for node in statuses]
        if _FAILURE in types or any(_ERRORS.fullmatch(ir.last_name(link)) for link in chain):
            return NULL_TYPE
        if named := keywords.get("content", keywords.get("value")):
            return self.type_of(named)
        if name == "jsonify" and keywords:
            return self.literal([(None if key == "**" else key, v) for key, v in call.keywords])
        values = [found for found in types[: len(call.arguments)] if found is not _SUCCESS]
        is_last = name.startswith(("Created", "Accepted"))
        return values[-1 if is_last else 0] if values else NULL_TYPE

    def _exchange(self, name: str, holder: ir.Expr, call: ir.Call) -> DataType | None:
        """Calls on Go's and Node's request and response."""
        is_rendered = ir.dotted(holder) == "render" and any(map(self._is_exchange, call.arguments))
        if ir.dotted(call) in ("json.Marshal", "json.MarshalIndent") and call.arguments:
            return self.type_of(call.arguments[0])
        is_decoding = ir.dotted(call) == "json.Unmarshal" and len(call.arguments) == 2
        if is_decoding and self.type_of(call.arguments[0]) is EXCHANGE:
            self._decode("body", self.type_of(call.arguments[1]))
        if not is_rendered and not self._is_exchange(call):
            return None
        if isinstance(holder, ir.Call):
            self.type_of(holder)
        given = [self.type_of(argument) for argument in call.arguments]
        values = [found for found in given if found not in (_SUCCESS, _FAILURE, EXCHANGE)]
        if name in ("status", "Status", "code", "WriteHeader"):
            self.exchange.has_failed = _SUCCESS not in given
        elif (name in _DECODING or name == "DecodeJSON") and values:
            self._decode(_DECODING.get(name, "body"), values[0])
        elif (_SENDING.fullmatch(name) or name in ("Encode", "Write")) and values:
            has_status = (
                self.frame.interpreter.language == "go" and len(given) > 1 and not is_rendered
            )
            is_text = name in ("send", "Write") and values[0].core.kind in ("scalar", "unknown")
            if _FAILURE not in given and (given[0] is _SUCCESS or not has_status) and not is_text:
                self._send(values[0])
        return (
            EXCHANGE
            if name in ("NewEncoder", "NewDecoder", "ReadAll", "Response", "Request")
            else UNKNOWN_TYPE
        )


def _is_literal(found: DataType) -> bool:
    return found.kind == "object" and not found.holder and all(not f.member for f in found.fields)


def _tests_for_error(test: ir.Expr) -> bool:
    is_compared = isinstance(test, ir.Operation) and test.operator == "!=" and test.right == ir.NULL
    subject = test.left if isinstance(test, ir.Operation) and is_compared else test
    return isinstance(subject, ir.Name) and subject.identifier in ("err", "error")
