"""Parses Go's text templates."""

import re
from ast import literal_eval
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from archproof.deployment.kubernetes.resources import Location, Unreadable

_STRING = r""""(?:[^"\\\n]|\\.)*+"|`[^`]*+`|'(?:[^'\\\n]|\\.)' """.strip()
_ACTION = re.compile(
    rf"""\{{\{{(-\s)?\s*+(?:/\*.*?\*/\s*?|((?>{_STRING}|[^"`])*?))(\s-)?\}}\}}""", re.DOTALL
)
_TOKEN = re.compile(rf"{_STRING}|:=|[(|,=]|\)[\w.]*|[\w.$+-]+|\S")
_CONSTANTS = {"true": True, "false": False, "nil": None}


class Term(NamedTuple):
    kind: Literal["constant", "variable", "function", "pipeline"]
    value: Any  # the dot is the variable ""
    fields: tuple[str, ...] = ()


class Pipeline(NamedTuple):
    commands: list[list[Term]]
    variables: tuple[str, ...] = ()
    is_declaration: bool = False


class Node(NamedTuple):
    kind: str  # "text", "print", or a keyword such as "if"
    location: Location
    text: str = ""  # for an action, its source
    pipeline: Pipeline = Pipeline([])
    body: tuple["Node", ...] = ()
    otherwise: tuple["Node", ...] = ()


class Template:
    def __init__(self, text: str, location: Location) -> None:
        self.definitions: dict[str, tuple[Node, ...]] = {}
        self._pieces = _pieces(text, location)
        try:
            self.nodes, end = self._nodes()
        except RecursionError:
            raise Unreadable("this template is nested too deeply", location) from None
        if end:
            raise Unreadable("this action closes nothing", end.location)

    def _nodes(self) -> tuple[tuple[Node, ...], Node | None]:
        """Those up to the next `end` or `else`, and that action."""
        nodes = []
        for piece in self._pieces:
            keyword, *tokens = _TOKEN.findall(piece.text) if piece.kind == "print" else [""]
            if not keyword:
                nodes.append(piece)
            elif keyword in ("end", "else"):
                return tuple(nodes), piece._replace(kind=keyword)
            elif keyword in ("break", "continue"):
                nodes.append(piece._replace(kind=keyword))
            elif keyword in ("if", "with", "range"):
                nodes.append(self._block(piece, keyword, tokens))
            else:
                if keyword in ("define", "block"):
                    self.definitions["".join(tokens[:1]).strip('"`')] = self._body(piece)[0]
                if keyword != "define":
                    nodes.append(piece._replace(pipeline=_action(piece, keyword, tokens)))
        return tuple(nodes), None

    def _body(self, start: Node) -> tuple[tuple[Node, ...], Node]:
        body, end = self._nodes()
        if end is None:
            raise Unreadable("this action has no `end`", start.location)
        return body, end

    def _block(self, start: Node, keyword: str, tokens: list[str]) -> Node:
        body, end = self._body(start)
        otherwise: tuple[Node, ...] = ()
        if end.kind == "else":
            _, *chained = _TOKEN.findall(end.text)
            otherwise = (
                (self._block(end, chained[0], chained[1:]),) if chained else self._body(end)[0]
            )
        pipeline = _pipeline(tokens, start.location)
        return start._replace(kind=keyword, pipeline=pipeline, body=body, otherwise=otherwise)


def _pieces(text: str, location: Location) -> Iterator[Node]:
    """Text and actions in turn, without comments and the white space that `{{-` and `-}}` trim."""
    (file, line), position, trims_start = location, 0, False
    while True:
        start = text.find("{{", position)
        written = text[position:] if start < 0 else text[position:start]
        action = _ACTION.match(text, start) if start >= 0 else None
        kept = written.lstrip() if trims_start else written
        first_line = line + written.count("\n") - kept.count("\n")
        yield Node("text", (file, first_line), kept.rstrip() if action and action[1] else kept)
        line += written.count("\n")
        if start < 0:
            return
        if action is None:
            raise Unreadable("this action is not closed", (file, line))
        if (action[2] or "").strip():
            yield Node("print", (file, line), action[2])
        line, position, trims_start = line + action[0].count("\n"), action.end(), bool(action[3])


def _action(piece: Node, first: str, tokens: list[str]) -> Pipeline:
    if first in ("template", "block"):  # All after the name is one pipeline.
        argument = tokens[1:] or ["nil"]
        return _pipeline(["include", *tokens[:1], "(", *argument, ")"], piece.location)
    return _pipeline([first, *tokens], piece.location)


def _pipeline(tokens: list[str], location: Location) -> Pipeline:
    try:
        pipeline, end = _pipeline_from(iter(tokens))
    except (ValueError, SyntaxError):
        end = ")"
    if end:
        raise Unreadable("this action is not valid", location)
    return pipeline


def _pipeline_from(tokens: Iterator[str]) -> tuple[Pipeline, str]:
    """Reads up to a closing bracket, which it returns too."""
    pipeline, end = Pipeline([[]]), ""
    for token in tokens:
        command = pipeline.commands[-1]
        if token.startswith(")"):
            end = token
            break
        if token in (":=", "="):
            pipeline = Pipeline([[]], tuple(str(term.value) for term in command), token == ":=")
        elif token == "|":
            pipeline.commands.append([])
        elif token == "(":
            inner, bracket = _pipeline_from(tokens)
            if not bracket:
                raise ValueError
            command.append(Term("pipeline", inner, tuple(bracket.split(".")[1:])))
        elif token != ",":
            command.append(_term(token))
    if not all(pipeline.commands):
        raise ValueError
    return pipeline, end


def _term(token: str) -> Term:
    if token[0] == "`":
        return Term("constant", token[1:-1])
    if token[0] in "\"'":
        return Term("constant", literal_eval(token))
    if token[0] in "+-0123456789":
        return Term("constant", float(token) if "." in token else int(token, 8 * _is_octal(token)))
    if token in _CONSTANTS:
        return Term("constant", _CONSTANTS[token])
    name, *fields = token.split(".")
    kind: Literal["variable", "function"] = "variable" if token[0] in ".$" else "function"
    return Term(kind, name, tuple(filter(None, fields)))


def _is_octal(number: str) -> bool:
    return number.startswith("0") and number.isdigit()
