"""`machine` and `permission` blocks. Each is one rule, since its lines are judged together."""

from archproof.spec.parsing.cursor import Cursor
from archproof.spec.parsing.rule_blocks import EFFECTS, at_rule, warn_of_empty_block
from archproof.spec.rules import Grant, Permission, Rule, StateMachine, Transition, id_of
from archproof.spec.syntax import Block, EnumValueUse, FieldUse, NameUse, StatesUse, WrittenRule
from archproof.spec.tokens import Token


def machine(cursor: Cursor, name: Token) -> Block:
    keyword = cursor.peek(-2)
    cursor.expect("on")
    data = cursor.reference("data type")
    cursor.expect(".")
    field = cursor.word("a field")
    states: list[Token] = []

    def state() -> str:
        if cursor.accept("*"):
            return "*"
        states.append(cursor.word("a state or '*'"))
        return states[-1].text

    def transition(_: Cursor) -> Transition:
        effect = cursor.expect(*EFFECTS)
        cursor.expect("transition")
        source = state()
        cursor.expect("->")
        return Transition(effect, source, state())

    transitions = cursor.block(transition, at_rule, semicolons=True)
    if not transitions:
        warn_of_empty_block(cursor, name)
    cursor.uses.append(StatesUse(data, field, tuple(states)))
    body = StateMachine(data.text, field.text, tuple(transitions))
    text = f"machine {name.text} on {data.text}.{field.text}"
    return _single_rule(name, body, text, keyword.through(field))


def permission(cursor: Cursor, name: Token) -> Block:
    keyword = cursor.peek(-2)
    cursor.expect("on")
    subject = cursor.reference("data type or component")
    grants = cursor.block(lambda _: _grant(cursor, subject), at_rule, semicolons=True)
    if not grants:
        warn_of_empty_block(cursor, name)
    body = Permission(subject.text, tuple(grants))
    text = f"permission {name.text} on {subject.text}"
    return _single_rule(name, body, text, keyword.through(subject))


def _grant(cursor: Cursor, subject: Token) -> Grant:
    effect = cursor.expect(*EFFECTS)
    role = ("*", "*") if cursor.accept("*") else _role(cursor)
    cursor.expect("->")
    operations: tuple[str, ...] = ("*",)
    if not cursor.accept("*"):
        operations = cursor.separated("|", lambda: cursor.word("an operation").text)
    if not cursor.accept("when"):
        return Grant(effect, *role, operations)
    field = cursor.word("a field")
    cursor.uses.append(FieldUse(subject, field))
    return Grant(effect, *role, operations, field.text)


def _role(cursor: Cursor) -> tuple[str, str]:
    enum = cursor.word("a role such as 'Role.Admin', or '*'")
    cursor.expect(".")
    value = cursor.word("a value of the enum")
    cursor.uses += (NameUse("enum", enum), EnumValueUse(enum, value))
    return enum.text, value.text


def _single_rule(name: Token, body: StateMachine | Permission, text: str, header: Token) -> Block:
    rule = Rule(id_of(name.text, body), name.text, body, text, header.span)
    return Block((WrittenRule(rule, header),))
