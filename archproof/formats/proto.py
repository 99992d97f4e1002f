"""Protocol Buffers: the services, messages and enums of one .proto file, in any syntax."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from archproof.formats.decoding import decode
from archproof.formats.errors import error_at
from archproof.model.errors import ArchproofError

MAX_FIELD_NUMBER = 2**29 - 1
_MAX_DEPTH = 100
_TOKEN = re.compile(
    r"""(?P<skip>\s+|//[^\n]*|/\*.*?\*/)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|-?[\d.]+[eE][-+]\d+|-?[\w.]+|/\*|.""",
    re.DOTALL,
)
_NAME = re.compile(r"\.?[A-Za-z_][\w.]*")
_HTTP_METHODS = ("get", "put", "post", "delete", "patch")
_CLOSERS = {"{": "}", "[": "]", "(": ")"}
# These change what is on the wire. Each that starts with "features." is inherited.
_OPTIONS = (
    *("json_name", "default", "idempotency_level"),
    *("features.field_presence", "features.json_format", "features.message_encoding"),
)

Options = Mapping[str, str]
_NO_OPTIONS: Options = {}


class Field(NamedTuple):
    name: str
    number: int
    type: str  # as written: "int32", "shop.Money", "map<string,Item>"
    label: str  # "repeated", "optional", "required" or ""
    oneof: str | None
    line: int
    options: Options = _NO_OPTIONS

    @property
    def json_name(self) -> str:
        first, *rest = self.name.split("_")
        default = first + "".join(word[:1].upper() + word[1:] for word in rest)
        return self.options.get("json_name", default)


class Reserved(NamedTuple):
    numbers: tuple[tuple[int, int], ...] = ()  # ranges, with both ends
    names: tuple[str, ...] = ()

    def holds(self, number: int) -> bool:
        return any(low <= number <= high for low, high in self.numbers)


class Message(NamedTuple):
    name: str  # "Outer.Inner" for a nested one, without the package
    fields: tuple[Field, ...]
    reserved: Reserved
    line: int
    options: Options = _NO_OPTIONS


class EnumValue(NamedTuple):
    name: str
    number: int
    line: int


class Enum(NamedTuple):
    name: str
    values: tuple[EnumValue, ...]
    reserved: Reserved
    line: int
    options: Options = _NO_OPTIONS


class Rpc(NamedTuple):
    name: str
    request: str
    response: str
    streams_requests: bool
    streams_responses: bool
    line: int
    routes: tuple[tuple[str, str], ...] = ()  # the methods and paths of `google.api.http`
    idempotency: str = "IDEMPOTENCY_UNKNOWN"


class Service(NamedTuple):
    name: str
    rpcs: tuple[Rpc, ...]
    line: int


class ProtoFile(NamedTuple):
    package: str
    imports: tuple[str, ...]
    services: tuple[Service, ...]
    messages: Mapping[str, Message]
    enums: Mapping[str, Enum]
    options: Options = _NO_OPTIONS
    extensions: tuple[tuple[str, Field], ...] = ()  # each after the message that it extends

    def feature(self, name: str, declared: Message | Enum) -> str | None:
        """The value of an edition's feature: the type's own, else that of what holds the type."""
        parts = declared.name.split(".")
        outer = [self.messages[".".join(parts[:n])] for n in range(len(parts) - 1, 0, -1)]
        values = (holder.options.get(f"features.{name}") for holder in (declared, *outer, self))
        return next(filter(None, values), None)


def read_proto(path: str, content: bytes) -> ProtoFile:
    return _Parser(path, decode(content)).file()


def _http_routes(options: list[str]) -> tuple[tuple[str, str], ...]:
    """Each is written `get: "/a"` in a block, or `(google.api.http).get = "/a"`."""
    triples = zip(options, options[1:], options[2:], strict=False)
    return tuple(
        (key.lstrip(".").upper(), text[1:-1])
        for key, _, text in (triples if "google.api.http" in options else ())
        if key.lstrip(".") in _HTTP_METHODS and text.startswith(('"/', "'/"))
    )


def _options(tokens: list[str]) -> dict[str, str]:
    """A feature is written `features.a = B`, or `features = { a: B }`."""
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    named = (
        (f"features.{key}" if sign == ":" else key, value)
        for key, sign, value in triples
        if sign in ("=", ":")
    )
    return {
        key: text[1:-1] if text[:1] in "\"'" else text for key, text in named if key in _OPTIONS
    }


class _Parser:
    def __init__(self, path: str, text: str) -> None:
        self._path, self._text = path, text
        self._tokens: list[tuple[str, int]] = []
        self._at = 0
        self._messages: dict[str, Message] = {}
        self._enums: dict[str, Enum] = {}
        self._extensions: list[tuple[str, Field]] = []
        line = 1
        for match in _TOKEN.finditer(text):
            if match[0] in ("/*", '"', "'"):
                what = "comment" if match[0] == "/*" else "string"
                raise error_at(path, text, line, f"this {what} is never closed")
            if not match["skip"]:
                self._tokens.append((match[0], line))
            line += match[0].count("\n")
        self._tokens.append(("", self._tokens[-1][1] if self._tokens else 1))

    def file(self) -> ProtoFile:
        package, imports, services = "", [], []
        options = {"features.json_format": "LEGACY_BEST_EFFORT"}  # as in proto2, the default
        while self._next:
            if self._accept("package"):
                package = self._name()
            elif self._accept("import"):
                self._accept("public", "weak", "option")
                imports.append(self._take().strip("\"'"))
            elif self._accept("service"):
                services.append(self._service())
            elif self._accept("syntax", "edition"):
                if not any("proto2" in token for token in self._statement()):
                    options["features.json_format"] = "ALLOW"
            elif not self._common("", options):
                raise self._expected("a message, enum, service, import or option")
        types, extensions = (self._messages, self._enums), tuple(self._extensions)
        return ProtoFile(package, tuple(imports), tuple(services), *types, options, extensions)

    def _common(self, scope: str, options: dict[str, str]) -> bool:
        """Reads a statement that both a file and a message may hold."""
        if self._next in ("export", "local") and self._peek(1) in ("message", "enum"):
            self._take()
        if self._next in ("message", "enum") and self._peek(2) == "{":
            read = self._message if self._take() == "message" else self._enum
            read(self._line, scope + self._name())
        elif self._accept("extend"):
            extended = self._name()
            fields = [self._field(scope, None) for _ in self._block() if not self._accept(";")]
            self._extensions += ((extended, field) for field in fields)
        elif self._next in ("option", "extensions", ";"):
            options |= _options(self._statement())
        else:
            return False
        return True

    def _service(self) -> Service:
        line, name, rpcs = self._line, self._name(), []
        for at in self._block():
            if self._next in ("option", ";"):
                self._skip_statement()
                continue
            self._expect("rpc")
            rpc, (request, streams_in) = self._name(), self._payload()
            self._expect("returns")
            response, streams_out = self._payload()
            if self._next not in (";", "{"):
                raise self._expected("';'")
            tokens = self._statement()
            shape = Rpc(rpc, request, response, streams_in, streams_out, at, _http_routes(tokens))
            level = _options(tokens).get("idempotency_level", shape.idempotency)
            rpcs.append(shape._replace(idempotency=level))
        return Service(name, tuple(rpcs), line)

    def _payload(self) -> tuple[str, bool]:
        self._expect("(")
        streams = self._peek(1) != ")" and bool(self._accept("stream"))
        name = self._name()
        self._expect(")")
        return name, streams

    def _message(self, line: int, name: str) -> None:
        if name.count(".") > _MAX_DEPTH:
            raise error_at(self._path, self._text, line, "messages are nested too deeply")
        fields, reserved, scope = [], Reserved(), f"{name}."
        options: dict[str, str] = {}
        for _ in self._block():
            if self._accept("reserved"):
                reserved = self._reserved(reserved)
            elif self._next == "oneof" and self._peek(2) == "{":
                self._take()
                oneof = self._name()
                fields += [
                    self._field(scope, oneof) for _ in self._block() if not self._common(scope, {})
                ]
            elif not self._common(scope, options):
                fields.append(self._field(scope, None))
        self._messages[name] = Message(name, tuple(fields), reserved, line, options)

    def _field(self, scope: str, oneof: str | None) -> Field:
        line, label = self._line, self._accept("repeated", "optional", "required")
        kind = self._name()
        if kind == "map" and self._accept("<"):
            kind = f"map<{self._name()}{self._expect(',')}{self._name()}{self._expect('>')}"
        name = self._name()
        number, options = self._assigned()
        if options.get("features.field_presence") == "LEGACY_REQUIRED":
            label = "required"
        if kind == "group" and self._next == "{":
            self._message(line, scope + name)
            options["features.message_encoding"] = "DELIMITED"
            return Field(name.lower(), number, name, label, oneof, line, options)
        self._expect(";")
        return Field(name, number, kind, label, oneof, line, options)

    def _enum(self, line: int, name: str) -> None:
        values, reserved = [], Reserved()
        options: dict[str, str] = {}
        for at in self._block():
            if self._next in ("option", ";"):
                options |= _options(self._statement())
            elif self._accept("reserved"):
                reserved = self._reserved(reserved)
            else:
                values.append(EnumValue(self._name(), self._assigned()[0], at))
                self._expect(";")
        self._enums[name] = Enum(name, tuple(values), reserved, line, options)

    def _assigned(self) -> tuple[int, dict[str, str]]:
        self._expect("=")
        number, start = self._number(), self._at
        if self._next == "[":
            self._skip_group()
        return number, _options([token for token, _ in self._tokens[start : self._at]])

    def _reserved(self, known: Reserved) -> Reserved:
        numbers, names = [*known.numbers], [*known.names]
        while True:
            if self._next.lstrip("-")[:1].isdigit():
                low = high = self._number()
                if self._accept("to"):
                    high = MAX_FIELD_NUMBER if self._accept("max") else self._number()
                numbers.append((low, high))
            else:
                names.append(self._take().strip("\"'"))
            if not self._accept(","):
                self._expect(";")
                return Reserved(tuple(numbers), tuple(names))

    def _block(self) -> Iterator[int]:
        """The line of each statement between braces. The caller reads the statement."""
        self._expect("{")
        while not self._accept("}"):
            if not self._next:
                raise self._expected("'}'")
            yield self._line

    def _statement(self) -> list[str]:
        """Takes the tokens up to the end of a statement, without reading them."""
        start = self._at
        self._skip_statement()
        return [token for token, _ in self._tokens[start : self._at]]

    def _skip_statement(self) -> None:
        while not self._accept(";"):
            opener = self._next
            if opener in _CLOSERS:
                self._skip_group()
                if opener == "{":
                    return
            elif opener in ("", "}"):
                raise self._expected("';'")
            else:
                self._take()

    def _skip_group(self) -> None:
        closers = [_CLOSERS[self._take()]]
        while closers:
            if not self._next:
                raise self._expected(f"'{closers[-1]}'")
            token = self._take()
            if token == closers[-1]:
                closers.pop()
            elif token in _CLOSERS:
                closers.append(_CLOSERS[token])

    def _name(self) -> str:
        if not _NAME.fullmatch(self._next):
            raise self._expected("a name")
        name = self._take()
        # A long name may be broken over lines at a dot.
        while self._next and (name.endswith(".") or self._next.startswith(".")):
            name += self._take()
        return name

    def _number(self) -> int:
        try:
            number = int(self._next, 8 if re.fullmatch(r"-?0\d+", self._next) else 0)
        except ValueError:
            raise self._expected("a number") from None
        self._take()
        return number

    @property
    def _next(self) -> str:
        return self._peek(0)

    @property
    def _line(self) -> int:
        return self._tokens[self._at][1]

    def _peek(self, ahead: int) -> str:
        return self._tokens[min(self._at + ahead, len(self._tokens) - 1)][0]

    def _take(self) -> str:
        token = self._next
        self._at += bool(token)
        return token

    def _accept(self, *words: str) -> str:
        return self._take() if self._next in words else ""

    def _expect(self, word: str) -> str:
        if self._next != word:
            raise self._expected(f"'{word}'")
        return self._take()

    def _expected(self, what: str) -> ArchproofError:
        actual = f"'{self._next[:40]}'" if self._next else "the end of the file"
        return error_at(self._path, self._text, self._line, f"expected {what}, found {actual}")
