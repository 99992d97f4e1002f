"""One layout for programs. Comments and the spelling of atoms are kept."""

from bisect import bisect_left

from archproof.query.problems import SourceRange
from archproof.query.reader import IMPLIED, Group, Name, Syntax, read

WIDTH = 80
# These keep their first argument beside them, and indent the rest as a body.
_BLOCKS = ("lambda", "let", "when", "defmacro")
_LONGEST_HANGING_HEAD = 8


def formatted(text: str) -> str:
    forms, comments = read(text)
    layout = _Layout(text, comments)
    at = 0
    for form in forms:
        layout.comments_between(at, form.place.start, 0)
        layout.start_line(0, blank_before=form.place.start)
        layout.put(form)
        at = form.place.end
    layout.comments_between(at, len(text), 0)
    return "\n".join(layout.lines)


class _Layout:
    def __init__(self, text: str, comments: list[SourceRange]) -> None:
        self.lines: list[str] = []
        self._text = text
        self._comments = comments
        self._in_comment = False  # the last line ends in one

    def start_line(self, indent: int, blank_before: int | None = None) -> None:
        """An empty line that the text has before the offset `blank_before` is kept."""
        if self.lines and blank_before is not None and self._gap(blank_before).count("\n") > 1:
            self.lines.append("")
        self.lines.append(" " * min(indent, WIDTH))
        self._in_comment = False

    def comments_between(self, start: int, end: int, indent: int) -> None:
        for place in self._within(start, end):
            gap = self._gap(place.start)
            if self.lines and "\n" not in gap and "\r" not in gap and not self._in_comment:
                self.lines[-1] += " "
            else:
                self.start_line(indent, blank_before=place.start)
            self.lines[-1] += self._text[place.start : place.end].rstrip()
            self._in_comment = True

    def put(self, syntax: Syntax, closers: int = 0) -> None:
        """`closers` is how many brackets will follow it on its last line."""
        column = len(self.lines[-1])
        flat = self._flat(syntax, WIDTH - column - closers)
        if flat is not None or not isinstance(syntax, Group):
            self.lines[-1] += flat or self._written(syntax)
            return
        is_prefixed = _is_prefixed(syntax)
        self.lines[-1] += "" if is_prefixed else "("
        head = syntax.head
        hangs = head is not None and (head in _BLOCKS or len(head) <= _LONGEST_HANGING_HEAD)
        hangs = hangs and head != "do"
        indent = column + (1 if head is None else 2)
        if hangs and head and head not in _BLOCKS:
            indent += len(head)
        at = syntax.place.start
        for index, item in enumerate(syntax.items):
            self.comments_between(at, item.place.start, indent)
            if self._in_comment or (index and not is_prefixed and not (hangs and index == 1)):
                self.start_line(indent)
            elif index:
                self.lines[-1] += self._separator(syntax)
            is_last = index == len(syntax.items) - 1
            self.put(item, closers + (not is_prefixed) if is_last else 0)
            at = item.place.end
        self.comments_between(at, syntax.place.end, indent)
        if self._in_comment:
            self.start_line(indent)
        self.lines[-1] += "" if is_prefixed else ")"

    def _flat(self, syntax: Syntax, room: int) -> str | None:
        """The form on one line, if it fits and holds no comment."""
        if not isinstance(syntax, Group):
            text = self._written(syntax)
            return text if len(text) <= room and "\n" not in text else None
        if room < 2 or self._has_comment(syntax.place):
            return None
        opener, closer = ("", "") if _is_prefixed(syntax) else ("(", ")")
        text = opener
        for index, item in enumerate(syntax.items):
            text += self._separator(syntax) if index else ""
            part = self._flat(item, room - len(text) - len(closer))
            if part is None:
                return None
            text += part
        return text + closer

    def _separator(self, group: Group) -> str:
        # Without its space, `, @x` would become a splice.
        touches = _is_prefixed(group) and self._text[group.items[1].place.start] != "@"
        return "" if touches else " "

    def _written(self, atom: Syntax) -> str:
        return self._text[atom.place.start : atom.place.end].replace("\r\n", "\n")

    def _within(self, start: int, end: int) -> list[SourceRange]:
        comments = self._comments
        return comments[bisect_left(comments, (start, 0)) : bisect_left(comments, (end, 0))]

    def _has_comment(self, place: SourceRange) -> bool:
        index = bisect_left(self._comments, (place.start, 0))
        return index < len(self._comments) and self._comments[index].start < place.end

    def _gap(self, offset: int) -> str:
        start = offset
        while start and self._text[start - 1].isspace():
            start -= 1
        return self._text[start:offset]


def _is_prefixed(group: Group) -> bool:
    return bool(group.items) and isinstance(group.items[0], Name) and group.items[0].mark == IMPLIED
