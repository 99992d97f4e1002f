"""`contract` declarations."""

from archproof.spec.declarations import Contract, Endpoint
from archproof.spec.parsing.cursor import Cursor
from archproof.spec.tokens import Token

_METHODS = ("GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS")
_GRAPHQL_OPERATIONS = ("query", "mutation", "subscription")
_QUEUE_KINDS = {"publishes": "queue_publish", "subscribes": "queue_subscribe"}
_OPENERS = (*_METHODS, *_GRAPHQL_OPERATIONS, "rpc", *_QUEUE_KINDS)


def contract(cursor: Cursor, name: Token) -> Contract:
    endpoints = cursor.block(lambda _: _endpoint(cursor, name.text), _at_endpoint, semicolons=True)
    return Contract(name.text, tuple(endpoints), name.span)


def _at_endpoint(cursor: Cursor) -> bool:
    # `query: String` is an argument.
    return cursor.at(*_OPENERS) and not (cursor.at(*_GRAPHQL_OPERATIONS) and cursor.at_key())


def _endpoint(cursor: Cursor, contract_name: str) -> Endpoint:
    first = cursor.token
    opener = cursor.expect(*_OPENERS, what="an endpoint")
    inputs: tuple[str, ...] = ()
    result = None
    if opener in _METHODS:
        kind, name = "http", f"{opener} {cursor.string('a path').value}"
        result = _result(cursor)
    elif opener in _GRAPHQL_OPERATIONS:
        kind, name = "graphql", f"{opener} {cursor.word(f'the name of the {opener}').text}"
        inputs = _argument_types(cursor)
        result = _result(cursor)
    elif opener == "rpc":
        kind, name = "grpc", _dotted(cursor, "the name of the rpc")
        if "." not in name:
            name = f"{contract_name}.{name}"
        inputs = (_message_in_parentheses(cursor),)
        if cursor.expect("->", "returns") == "->":
            result = _dotted(cursor, "a message type")
        else:
            result = _message_in_parentheses(cursor)
    else:
        cursor.accept(":")
        kind, name = _QUEUE_KINDS[opener], cursor.string("a topic").value
    return Endpoint(kind, name, first.through(cursor.previous).span, inputs, result)


def _dotted(cursor: Cursor, what: str) -> str:
    return ".".join(cursor.separated(".", lambda: cursor.word(what).text))


def _message_in_parentheses(cursor: Cursor) -> str:
    cursor.expect("(")
    message = _dotted(cursor, "a message type")
    cursor.expect(")")
    return message


def _argument_types(cursor: Cursor) -> tuple[str, ...]:
    types = []
    if cursor.accept("("):
        while not cursor.accept(")"):
            cursor.word("an argument or ')'")
            if cursor.accept(":"):
                types.append(cursor.word("a type").text)
            cursor.accept(",")
    return tuple(types)


def _result(cursor: Cursor) -> str | None:
    if not cursor.accept("->"):
        return None
    start = cursor.position
    while not (
        cursor.at(";", *_OPENERS) or cursor.at_end_of_block() or _at_misspelt_endpoint(cursor)
    ):
        cursor.take_any()
    return cursor.text_since(start) or None


def _at_misspelt_endpoint(cursor: Cursor) -> bool:
    """A result has no grammar, so it would swallow `GTE "/users"` without a word."""
    following = cursor.peek()
    if cursor.token.kind != "word" or following.starts_line or following.text in _OPENERS:
        return False
    return following.kind == "string" or (cursor.token.starts_line and following.kind == "word")
