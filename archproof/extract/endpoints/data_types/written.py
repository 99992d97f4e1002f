"""Takes apart the text of a type, such as `Optional[list[Order]]` or `[]*Order`.

The IR keeps only the outermost name of a type, and its text.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from archproof.model.budget import spend_on_text

# These stand where a language has syntax in place of a name.
LIST, MAP, UNION, ALL_OF, INLINE, LITERAL, UNREAD = "[]", "[:]", "|", "&", "{}", "''", "?"
NULL = "null"
INFERRED = "typeof"  # from the zod schema that its text names

_NULLS = ("null", "None", "undefined")
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|=>|.""", re.DOTALL
)
_DECORATION = re.compile(r"(?:[:=&|]|(?:readonly|out|in|final|\? extends)\s|@[\w.]+\s|\s)+")
_GENERIC = re.compile(r"([\w$.]+)\s*(?:[<\[](.*)[>\]])?", re.DOTALL)
_GO_CONTAINER = re.compile(r"(?:(map)\[[\w.]+\]|\[\d*\])(.+)", re.DOTALL)
_CONSTRAINED = re.compile(r"con(str|int|float|decimal|list|set)\((.*)\)", re.DOTALL)
_INFERRED = re.compile(r"\w+\.(?:infer|input|output|TypeOf)<\s*typeof ([\w$.]+)\s*>")
_LITERAL = re.compile(r"""["'].*["']|-?[\d.]+|true|false""")


class Written(NamedTuple):
    name: str  # with its package, if that is written
    arguments: tuple["Written", ...] = ()
    text: str = ""  # of an inline object, a literal, or what follows the type in `Annotated`

    @property
    def last_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_nullable(self) -> bool:
        is_union = self.name == UNION
        return self.name == NULL or (is_union and any(a.is_nullable for a in self.arguments))


def read_type(text: str, language: str) -> Written:
    """Whatever is not understood has the name `UNREAD`."""
    spend_on_text(len(text))
    text = text[match.end() :] if (match := _DECORATION.match(text)) else text
    text = text.strip()

    def read_all(*texts: str) -> tuple[Written, ...]:
        return tuple(read_type(part, language) for part in texts)

    for operator in (UNION, ALL_OF):
        if len(parts := split(text, operator)) > 1:
            return Written(operator, read_all(*parts))
    if text in _NULLS:
        return Written(NULL)
    if language == "go" and (match := _GO_CONTAINER.fullmatch(text)):
        return Written(MAP if match[1] else LIST, read_all(match[2]))
    if text.startswith("*") or text.endswith("?"):
        return Written(UNION, read_all(text.removeprefix("*").removesuffix("?"), NULL))
    if text.endswith("[]"):
        return Written(LIST, read_all(text[:-2]))
    if re.match(r"(struct\s*)?\{", text) and text.endswith("}"):
        return Written(INLINE, text=text)
    if text[:1] + text[-1:] == "()" or (language == "python" and text[:1] in ("'", '"')):
        return read_type(text[1:-1], language)
    if _LITERAL.fullmatch(text):
        return Written(LITERAL, text=text)
    if language == "python" and (match := _CONSTRAINED.fullmatch(text)):
        items = read_all(split(match[2], ",")[0]) if match[1] in ("list", "set") else ()
        return Written(match[1], items, f"Field({match[2]})")
    if language == "typescript" and (match := _INFERRED.fullmatch(text)):
        return Written(INFERRED, text=match[1])
    if not (match := _GENERIC.fullmatch(text)):
        return Written(UNREAD)
    given = list(filter(str.strip, split(match[2] or "", ",")))
    return _named(match[1], given, language)


def _named(name: str, given: list[str], language: str) -> Written:
    special = name.rpartition(".")[2] if language == "python" and given else ""
    if special == "Literal":
        return Written(UNION, tuple(Written(LITERAL, text=text.strip()) for text in given))
    if special == "Annotated":
        inner = read_type(given[0], language)
        return inner._replace(text=",".join([*given[1:], *filter(None, [inner.text])]))
    arguments = tuple(read_type(text, language) for text in given)
    if special in ("Optional", "Union"):
        return Written(UNION, arguments + (Written(NULL),) * (special == "Optional"))
    return Written(name, arguments)


def split(text: str, separator: str) -> list[str]:
    """Splits at a character, except in brackets, strings and comments."""
    cuts = [-1, *_outside_brackets(text, separator), len(text)]
    return [text[start + 1 : end] for start, end in pairwise(cuts)]


def _outside_brackets(text: str, character: str) -> Iterator[int]:
    depth = 0
    for token in _TOKEN.finditer(text) if character in text else ():
        if token[0] == character and not depth:
            yield token.start()
        depth += (token[0] in ("<", "[", "(", "{")) - (token[0] in (">", "]", ")", "}"))


def interface_as_type(text: str) -> str:
    """`extends A, B { c: C }` means the same as `A & B & { c: C }`."""
    if not text.startswith("extends"):
        return text
    start = next(_outside_brackets(text, "{"), len(text))
    return " & ".join([*split(text[len("extends") : start], ","), text[start:]])
