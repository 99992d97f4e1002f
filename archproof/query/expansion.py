"""Syntax to core: expands macros and the prelude's forms, and finds what binds each name."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from archproof.model.errors import did_you_mean
from archproof.query import limits, macros
from archproof.query.core import Core
from archproof.query.limits import Budget
from archproof.query.macros import Macro, quoted_part
from archproof.query.problems import Problem, SourceRange
from archproof.query.reader import WRITTEN, Group, Literal, Name, Syntax
from archproof.query.values import Symbol, Value

_Scope = dict[tuple[str, int], tuple[int, Name]]  # by text and mark: its slot and its binder
_LONGEST_HINTED = 100


class Expanded(NamedTuple):
    core: Core
    macros: Mapping[str, Macro]
    free: frozenset[Name]  # the written names that mean a macro or something of the prelude


def expand(forms: Sequence[Syntax], functions: Collection[str]) -> Expanded:
    """A program is macro definitions, then one expression."""
    defined: dict[str, Macro] = {}
    for form in forms:
        if not macros.is_definition(form):
            break
        macro = macros.define(form)
        if defined.setdefault(macro.name.text, macro) is not macro:
            raise Problem(f"the macro {macro.name.text} is defined twice", macro.name.place)
    expressions = forms[len(defined) :]
    if not expressions:
        raise Problem(
            "the program has no expression", forms[-1].place if forms else SourceRange(0, 0)
        )
    if len(expressions) > 1:
        message = "a program is macro definitions, then one expression; join several with do"
        raise Problem(message, expressions[1].place)
    expander = _Expander(defined, functions)
    core = expander.expression(expressions[0], 0)
    return Expanded(core, defined, frozenset(expander.free))


class _Expander:
    def __init__(self, defined: Mapping[str, Macro], functions: Collection[str]) -> None:
        self.free: set[Name] = set()
        self._macros = defined
        self._functions = functions
        self._scopes: list[_Scope] = []
        self._expansions = 0
        self._budget = Budget(limits.EXPANSION, "steps of macro expansion")

    def expression(self, syntax: Syntax, depth: int) -> Core:
        try:
            depth = limits.deeper(depth, "the expanded program is")
            while True:
                self._budget.spend()
                if not isinstance(syntax, Group):
                    return self._atom(syntax)
                word = self._free_head(syntax)
                if word is None or word not in self._macros:
                    break
                self._expansions += 1
                syntax = macros.expand(self._macros[word], syntax, self._expansions, self._budget)
            if word is not None and word in FORMS:
                core = FORMS[word].expand(self, syntax, depth)
                if core is None:
                    raise Problem(f"{word} is written {FORMS[word].shape}")
                return core
            if not syntax.items:
                raise Problem("() calls nothing; the empty list is '()")
            return Core("call", syntax.place, self._each(syntax.items, depth))
        except Problem as problem:
            raise problem.at(syntax.place) from None

    def _each(self, items: Sequence[Syntax], depth: int) -> tuple[Core, ...]:
        parts = []
        for item in items:  # a comprehension would take one more frame at each level
            parts.append(self.expression(item, depth))
        return tuple(parts)

    def _atom(self, atom: Literal | Name) -> Core:
        if isinstance(atom, Literal):
            return Core("constant", atom.place, value=atom.value)
        if local := self._local(atom):
            return local
        if atom.text in self._macros or atom.text in FORMS:
            kind = "macro" if atom.text in self._macros else "form"
            raise Problem(f"{atom.text} is a {kind}, so it must come first in a list")
        self._note_free(atom)
        if atom.text == "nil":
            return Core("constant", atom.place)
        if atom.text in self._functions:
            return Core("prelude", atom.place, value=atom.text)
        visible = [text for scope in self._scopes for text, mark in scope if mark == atom.mark]
        known = [*visible[-1000:], *self._macros, *FORMS, *self._functions]
        hint = len(atom.text) < _LONGEST_HINTED and did_you_mean(atom.text, known)
        raise Problem(f"unknown name {atom.text}" + (f"; {hint}" if hint else ""))

    def _local(self, name: Name) -> Core | None:
        for distance, scope in enumerate(reversed(self._scopes)):
            if binding := scope.get((name.text, name.mark)):
                slot, binder = binding
                return Core("local", name.place, value=(distance, slot), names=(name, binder))
        return None

    def _free_head(self, group: Group) -> str | None:
        head = group.items[0] if group.items else None
        if not isinstance(head, Name) or self._local(head):
            return None
        self._note_free(head)
        return head.text

    def _note_free(self, name: Name) -> None:
        if name.mark == WRITTEN:
            self.free.add(name)

    # Each form gives None if it is not written in its shape.

    def lambda_(self, form: Group, depth: int) -> Core | None:
        match form.items:
            case (_, Group(items=parameters), *body) if body:
                names = tuple(parameter for parameter in parameters if isinstance(parameter, Name))
            case _:
                return None
        if len(names) != len(parameters):
            return None
        self._budget.spend(len(names))
        scope: _Scope = {}
        for slot, name in enumerate(names):
            if (name.text, name.mark) in scope and name.text != "_":
                raise Problem(f"there are two parameters named {name.text}", name.place)
            scope[name.text, name.mark] = slot, name
        self._scopes.append(scope)
        result = _body(self._each(body, depth), form.place)
        self._scopes.pop()
        return Core("lambda", form.place, (result,), names=names)

    def let(self, form: Group, depth: int) -> Core | None:
        if len(form.items) < 3 or not isinstance(form.items[1], Group):
            return None
        names: list[Name] = []
        parts: list[Core] = []
        self._scopes.append({})
        for slot, binding in enumerate(form.items[1].items):
            match binding:
                case Group(items=(Name() as name, value)):
                    parts.append(self.expression(value, depth))
                    names.append(name)
                    self._scopes[-1][name.text, name.mark] = slot, name
                case _:
                    raise Problem("a binding is written (name value)", binding.place)
        parts.append(_body(self._each(form.items[2:], depth), form.place))
        self._scopes.pop()
        return Core("let", form.place, tuple(parts), names=tuple(names))

    def if_(self, form: Group, depth: int) -> Core | None:
        parts = form.items[1:]
        return Core("if", form.place, self._each(parts, depth)) if len(parts) == 3 else None

    def when(self, form: Group, depth: int) -> Core | None:
        if len(form.items) < 3:
            return None
        test, *body = self._each(form.items[1:], depth)
        nothing = Core("constant", form.place)
        return Core("if", form.place, (test, Core("do", form.place, (*body, nothing)), nothing))

    def do(self, form: Group, depth: int) -> Core | None:
        body = form.items[1:]
        return Core("do", form.place, self._each(body, depth)) if body else None

    def catch(self, form: Group, depth: int) -> Core | None:
        parts = form.items[1:]
        return Core("catch", form.place, self._each(parts, depth)) if len(parts) == 2 else None

    def connective(self, form: Group, depth: int) -> Core:
        """`and` and `or`, which stop at the first test that decides them."""
        tests = self._each(form.items[1:], depth)
        return Core("until", form.place, tests, form.head == "or")

    def quote(self, form: Group, depth: int) -> Core | None:
        datum = quoted_part(form, "quote")
        return datum and Core("constant", form.place, value=self._datum(datum, 0))

    def quasiquote(self, form: Group, depth: int) -> Core | None:
        template = quoted_part(form, "quasiquote")
        return template and self._template(template, 0, depth)._replace(place=form.place)

    def misplaced(self, form: Group, depth: int) -> Core:
        if form.head == "defmacro":
            raise Problem("macros are defined at the start of a program, before its expression")
        raise Problem("a comma belongs inside a backquoted form")

    def _datum(self, syntax: Syntax, depth: int) -> Value:
        self._budget.spend()
        if isinstance(syntax, Group):
            depth = limits.deeper(depth, "a value is", most=limits.VALUE_DEPTH)
            return tuple([self._datum(item, depth) for item in syntax.items])
        return Symbol(syntax.text) if isinstance(syntax, Name) else syntax.value

    def _template(self, syntax: Syntax, level: int, depth: int) -> Core:
        if not isinstance(syntax, Group):
            return Core("constant", syntax.place, value=self._datum(syntax, depth))
        if level == 0 and (hole := quoted_part(syntax, "unquote")):
            return self.expression(hole, depth)
        if level == 0 and quoted_part(syntax, "unquote-splicing"):
            raise Problem(",@ belongs inside a list", syntax.place)
        self._budget.spend()
        depth = limits.deeper(depth, "the expanded program is")
        level = macros.level_inside(syntax, level)
        parts, spliced = [], []
        for item in syntax.items:
            hole = quoted_part(item, "unquote-splicing") if level == 0 else None
            spliced.append(hole is not None)
            parts.append(
                self.expression(hole, depth) if hole else self._template(item, level, depth)
            )
        if all(part.operator == "constant" for part in parts) and not any(spliced):
            return Core("constant", syntax.place, value=tuple(part.value for part in parts))
        return Core("template", syntax.place, tuple(parts), tuple(spliced))


def _body(parts: tuple[Core, ...], place: SourceRange) -> Core:
    return parts[0] if len(parts) == 1 else Core("do", place, parts)


class Form(NamedTuple):
    shape: str
    expand: Callable[[_Expander, Group, int], Core | None]


FORMS = {
    "lambda": Form("(lambda (name …) body …)", _Expander.lambda_),
    "let": Form("(let ((name value) …) body …)", _Expander.let),
    "if": Form("(if test then else)", _Expander.if_),
    "when": Form("(when test body …)", _Expander.when),
    "do": Form("(do expression …)", _Expander.do),
    "catch": Form("(catch expression fallback)", _Expander.catch),
    "and": Form("(and test …)", _Expander.connective),
    "or": Form("(or test …)", _Expander.connective),
    "quote": Form("(quote datum)", _Expander.quote),
    "quasiquote": Form("(quasiquote template)", _Expander.quasiquote),
    "unquote": Form(",expression", _Expander.misplaced),
    "unquote-splicing": Form(",@expression", _Expander.misplaced),
    "defmacro": Form("(defmacro name (pattern template) …)", _Expander.misplaced),
}
