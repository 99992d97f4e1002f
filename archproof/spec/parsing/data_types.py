"""`enum` and `data` declarations."""

from archproof.model.text import counted
from archproof.spec.declarations import UNION, DataType, Enum, FieldType
from archproof.spec.parsing.cursor import Cursor
from archproof.spec.tokens import Token
from archproof.spec.vocabulary import GENERIC_ARITY

LABEL_KEYS = ("classification", "jurisdiction")


def enum(cursor: Cursor, name: Token) -> Enum:
    values: dict[str, None] = {}
    for value in cursor.block(_enum_value, lambda _: False, semicolons=False):
        if value.text in values:
            cursor.problems.error(value, f"enum {name} repeats the value {value}")
        values[value.text] = None
    if not values and cursor.intact:
        cursor.problems.error(name, f"enum {name} has no values")
        cursor.intact = False
    return Enum(name.text, tuple(values), name.span)


def data(cursor: Cursor, name: Token) -> DataType:
    """`classification: PII` stays a field here: only the whole spec tells whether PII is a type."""
    fields: dict[str, FieldType] = {}
    labels: dict[str, str] = {}
    for key, field_type in cursor.block(_field, Cursor.at_key, semicolons=False):
        if key.text in LABEL_KEYS and not (field_type.arguments or field_type.name[0].isupper()):
            if key.text in labels:
                cursor.problems.warning(key, f"{key} is repeated; only the last counts")
            labels[key.text] = field_type.name
        elif key.text in fields:
            cursor.problems.warning(key, f"{key} is repeated; only the first counts")
        else:
            fields[key.text] = field_type
    return DataType(name.text, fields, name.span, **labels)


def _enum_value(cursor: Cursor) -> Token:
    if cursor.at(","):
        raise cursor.unexpected("a value", "separate values with '|'")
    value = cursor.name("a value")
    cursor.accept("|")
    return value


def _field(cursor: Cursor) -> tuple[Token, FieldType]:
    key = cursor.word("a field")
    cursor.expect(":")
    if key.text in LABEL_KEYS and cursor.peek().text not in ("<", "|"):
        return key, FieldType(cursor.word(f"a {key.text}").text)
    return key, _type(cursor, 0)


def _type(cursor: Cursor, depth: int) -> FieldType:
    cursor.limit_nesting(depth)
    alternatives = cursor.separated("|", lambda: _alternative(cursor, depth))
    return alternatives[0] if len(alternatives) == 1 else FieldType(UNION, alternatives)


def _alternative(cursor: Cursor, depth: int) -> FieldType:
    if cursor.peek().text != "<":
        return FieldType(cursor.reference("type").text)
    generic = cursor.token
    arity = GENERIC_ARITY[cursor.expect(*GENERIC_ARITY)]
    cursor.expect("<")
    arguments = cursor.separated(",", lambda: _type(cursor, depth + 1))
    cursor.expect(">")
    if len(arguments) != arity:
        wanted = counted(arity, "type argument")
        raise cursor.fail(generic, f"{generic} takes {wanted}, not {len(arguments)}")
    return FieldType(generic.text, arguments)
