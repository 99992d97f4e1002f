"""Where a message goes, and which settings give that name."""

from typing import NamedTuple

from archproof.extract.endpoints.evaluation.alternatives import force
from archproof.extract.endpoints.evaluation.texts import Pieces, holes, known_parts
from archproof.extract.endpoints.evaluation.values import NULL, Either, Text, Unknown, Value
from archproof.model.budget import spend


class Topic(NamedTuple):
    name: Value
    exchange: Value = NULL  # the RabbitMQ exchange that routes by this name
    queue: Value = NULL  # set for a binding, which hands the messages on to this queue
    key: Value = NULL  # set for a binding that has its exchange for a name


def with_placeholders(text: Value) -> Value:
    """The same text with `${KEY}` or `${KEY:default}` where a setting gives a part of it."""
    spend()
    text = force(text)
    if type(text) is Unknown and text.env:
        return f"${{{_dotted(text.env)}}}"
    if type(text) is Either:  # It keeps its test, so that both texts take the same branch.
        return Either(tuple(map(with_placeholders, text.values)), text.test or id(text))
    if type(text) is not Text:
        return text
    first = force(text.parts[0]) if len(text.parts) == 2 else NULL
    if type(first) is Unknown and first.env and first.is_optional:
        return Text((f"${{{_dotted(first.env)}:", with_placeholders(text.parts[1]), "}"))
    return Text(tuple(map(with_placeholders, text.parts)))


def _dotted(key: str) -> str:
    """.NET parts sections with a colon, which in a placeholder would start the default."""
    return key.replace(":", ".")


def topic_text(pieces: Pieces) -> str | None:
    """The name with `{hole}` for what is unknown. None if no word of it is known."""
    if not any(part.strip("./:-_") for part in known_parts(pieces)):
        return None
    return "".join(
        piece if isinstance(piece, str) else "" if piece.is_optional else f"{{{piece.name or '_'}}}"
        for piece in pieces
    )


def whole_text(pieces: Pieces) -> str | None:
    """The name, unless a part of it is unknown."""
    return topic_text(pieces) if all(hole.is_optional for hole in holes(pieces)) else None
