"""aglc's `architecture.o`. It is written back as `.ag` text, and so gets every check of a spec."""

import json
from collections.abc import Sequence

from archproof.model.errors import ArchproofError, Span
from archproof.spec.artifact.values import Value
from archproof.spec.artifact.writing import Line, lines_of
from archproof.spec.problems import Problems
from archproof.spec.tokens import Source, Token

NEWEST_VERSION = 14
_LONGEST_EXCERPT = 200  # an artifact may be one line


class _Rewritten(Source):
    """`.ag` text whose places are those of the JSON from which each line came."""

    def __init__(self, original: Source, lines: Sequence[Line]) -> None:
        super().__init__(original.name, "".join(f"{line.text}\n" for line in lines))
        self._original = original
        self._offsets = [line.origin.start for line in lines]

    def span(self, start: int, end: int) -> Span:
        number = super().span(start, end).line - 1
        offset = self._offsets[number] if number < len(self._offsets) else 0
        return self._original.span(offset, offset)

    def line(self, number: int) -> str:
        return self._original.line(number)[:_LONGEST_EXCERPT]


def as_source(name: str, text: str, problems: Problems) -> Source:
    original = Source(name, text)
    root = Value.root(original, _parsed(original))
    version = root.field("schemaVersion")
    if type(version.data) is not int or version.data < 1:
        raise version.error("must be a version number, or this is no artifact of aglc")
    if version.data > NEWEST_VERSION:
        advice = "check the .ag file itself, since rules could be missed"
        raise version.error(
            f"is {version.data}, and {NEWEST_VERSION} is the newest known: {advice}"
        )
    lines = list(lines_of(root))
    for line in lines:
        if line.warning:
            problems.warning(Token("end", "", line.origin.start, original), line.warning)
    return _Rewritten(original, lines)


def _parsed(source: Source) -> object:
    try:
        return json.loads(source.text)
    except json.JSONDecodeError as error:
        span, cause = source.span(error.pos, error.pos), error.msg
    except (RecursionError, ValueError) as error:
        span, cause = source.span(0, 0), str(error)
    place = f"{span.file}:{span.line}:{span.column}"
    message = f"{place}: not valid JSON, which an artifact of aglc is: {cause}"
    raise ArchproofError("invalid_spec", message, span)
