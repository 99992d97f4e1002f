"""`(defmacro name (pattern template) …)`.

Each name that a template introduces is marked with the number of its expansion. A binding answers
only to a name with the same mark, so a macro's names and its user's never meet.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from archproof.query.limits import Budget
from archproof.query.problems import Problem, SourceRange
from archproof.query.reader import IMPLIED, Group, Literal, Name, Syntax, walk

_REST = "&rest"
_UNQUOTES = ("unquote", "unquote-splicing")
_SHAPE = "a macro is written (defmacro name (pattern template) …)"


class Clause(NamedTuple):
    pattern: Group
    template: Syntax  # without its backquote


class Macro(NamedTuple):
    name: Name
    clauses: tuple[Clause, ...]


def is_definition(form: Syntax) -> bool:
    return isinstance(form, Group) and form.head == "defmacro"


def define(form: Syntax) -> Macro:
    match form:
        case Group(items=(_, Name() as name, *clauses)) if clauses:
            return Macro(name, tuple(map(_clause, clauses)))
    raise Problem(_SHAPE, form.place)


def expand(macro: Macro, use: Group, mark: int, budget: Budget) -> Syntax:
    budget.spend(len(use.items))
    arguments = use._replace(items=use.items[1:])
    for pattern, template in macro.clauses:
        bound: dict[str, Syntax] = {}
        if _matches(pattern, arguments, bound, budget):
            return _Filling(bound, mark, use.place, budget).fill(template, 0)[0]
    raise Problem(f"no pattern of {macro.name.text} matches this", use.place)


def quoted_part(syntax: Syntax, *heads: str) -> Syntax | None:
    """The x of `(head x)`."""
    is_wanted = isinstance(syntax, Group) and syntax.head in heads and len(syntax.items) == 2
    return syntax.items[1] if is_wanted and isinstance(syntax, Group) else None


def level_inside(group: Group, level: int) -> int:
    """How many backquotes beyond the outermost are open around a group's items."""
    if quoted_part(group, "quasiquote"):
        return level + 1
    return level - 1 if quoted_part(group, *_UNQUOTES) else level


def _clause(clause: Syntax) -> Clause:
    match clause:
        case Group(items=(Group() as pattern, written)):
            pass
        case _:
            raise Problem(_SHAPE, clause.place)
    variables: set[str] = set()
    for name in _variables(pattern):
        if name.text in variables:
            raise Problem(f"the pattern has {name.text} twice", name.place)
        variables.add(name.text)
    template = quoted_part(written, "quasiquote")
    if isinstance(written, Name):
        template = Group((Name("unquote", written.place, IMPLIED), written), written.place)
    elif isinstance(written, Literal) or quoted_part(written, "quote"):
        template = quoted_part(written, "quote") or written
    if template is None or quoted_part(template, "unquote-splicing"):
        raise Problem("a template is a backquoted form or a name from the pattern", written.place)
    for hole in _holes(template, 0):
        if not isinstance(hole, Name) or hole.text not in variables:
            raise Problem("only a name from the pattern can be unquoted here", hole.place)
    return Clause(pattern, template)


def _variables(pattern: Group) -> Iterator[Name]:
    for index, item in enumerate(pattern.items):
        if isinstance(item, Group) and not _keyword(item):
            yield from _variables(item)
        elif isinstance(item, Name) and item.text == _REST:
            if index != len(pattern.items) - 2 or not isinstance(pattern.items[-1], Name):
                raise Problem(f"{_REST} takes one name, at the end of a pattern", item.place)
        elif isinstance(item, Name) and item.text != "_":
            yield item


def _keyword(pattern: Syntax) -> str | None:
    """The word that a pattern such as 'else stands for."""
    word = quoted_part(pattern, "quote")
    return word.text if isinstance(word, Name) else None


def _holes(template: Syntax, level: int) -> Iterator[Syntax]:
    if level == 0 and (hole := quoted_part(template, *_UNQUOTES)):
        yield hole
    elif isinstance(template, Group):
        for item in template.items:
            yield from _holes(item, level_inside(template, level))


def _matches(pattern: Syntax, given: Syntax, bound: dict[str, Syntax], budget: Budget) -> bool:
    budget.spend()
    if isinstance(pattern, Name):
        bound[pattern.text] = given
        return True
    if isinstance(pattern, Literal):
        same_kind = isinstance(given, Literal) and type(given.value) is type(pattern.value)
        return same_kind and given[0] == pattern.value
    if word := _keyword(pattern):
        return isinstance(given, Name) and given.text == word
    if not isinstance(given, Group):
        return False
    wanted: Sequence[Syntax] = pattern.items
    items: Sequence[Syntax] = given.items
    if len(wanted) > 1 and isinstance(wanted[-2], Name) and wanted[-2].text == _REST:
        fixed = len(wanted) - 2
        budget.spend(len(items) + fixed)
        wanted = [*wanted[:fixed], wanted[-1]]
        items = [*items[:fixed], Group(given.items[fixed:], given.place)]
    if len(wanted) != len(items):
        return False
    for part, item in zip(wanted, items, strict=True):
        if not _matches(part, item, bound, budget):
            return False
    return True


class _Filling(NamedTuple):
    bound: Mapping[str, Syntax]
    mark: int
    place: SourceRange  # of the use, so that a problem in the expansion points there
    budget: Budget

    def fill(self, template: Syntax, level: int) -> Sequence[Syntax]:
        self.budget.spend()
        if isinstance(template, Name):
            return [Name(template.text, self.place, self.mark)]
        if isinstance(template, Literal):
            return [template._replace(place=self.place)]
        if level == 0 and isinstance(hole := quoted_part(template, *_UNQUOTES), Name):
            given = self.bound[hole.text]
            if template.head == "unquote":
                return [given]
            if not isinstance(given, Group):
                raise Problem(f",@{hole.text} needs a list here", given.place)
            self.budget.spend(len(given.items))
            return given.items
        level = level_inside(template, level)
        items = [syntax for item in template.items for syntax in self.fill(item, level)]
        return [Group(tuple(items), self.place)]


def mentions(macro: Macro, text: str) -> bool:
    """Whether one of its templates has this name."""
    written = walk([clause.template for clause in macro.clauses])
    return any(isinstance(form, Name) and form.text == text for form in written)
