"""The part of a file that its imports need: parsing is the cost of a check, and most is bodies."""

import re

from archproof.languages.python.tokens import CLOSED_TEXT

_DEFINITION = re.compile(rb"\n(?:def |class |async def |@)")
_METHOD = re.compile(rb"\n\n    (?:def |async def |@)")
# The head must hold every use of these, and under another name they could be anywhere.
_NEED_CONTEXT = (b"TYPE_CHECKING", b"import_module", b"__import__")
_RENAMED = [re.compile(name + rb"(?:[\s\\]|#.*)++as\b") for name in _NEED_CONTEXT]
_IMPORT = re.compile(rb"import\b")
# It starts with plain text, which is many times quicker to search for than a line's start.
_FROM_FIRST = re.compile(rb"from\b(?<!\Sfrom)(?<![^\n \t\f][ \t\f]from)")
# Stops at `import`, at a line that starts with `from`, and at a quote that is never closed.
_UP_TO_A_KEYWORD = re.compile(
    rb"(?:[^#\"'i\n]++|\n(?![ \t\f]*+from\b)|i(?!mport\b)|(?<=\w)i|" + CLOSED_TEXT + rb")*+",
    re.DOTALL,
)
_ALONE_ON_ITS_LINES = re.compile(
    rb"(?<!\\\n)[ \t]*+((?:from [\w.]++ )?import (?:\((?:[\w\s,]++|#.*+)*+\)|[\w., *]++))"
    rb"[ \t]*+(?:#.*+)?$",
    re.MULTILINE,
)
# A definition at the margin, up to the next line that starts a statement there.
_WHOLE_DEFINITION = re.compile(
    rb"(?P<text>" + CLOSED_TEXT + rb")|^(?:async +)?(?:def|class) +(?!__getattr__\b)"
    rb"(?P<name>[\w\x80-\xff]++)(?:[^#\"'\n]++|\n(?=[\s#)\]}])|" + CLOSED_TEXT + rb")*+",
    re.DOTALL | re.MULTILINE,
)


def without_bodies(source: bytes) -> bytes:
    """Cuts each definition at the margin down to its name. Lines lose their numbers.

    It stands for the file only if it parses without an error.
    """
    return _WHOLE_DEFINITION.sub(
        lambda match: match["text"] or b"class %b:0" % match["name"], source
    )


def excerpt_of(source: bytes) -> bytes | None:
    """Returns the file's head, then only its import statements, each on its own line number.

    None in any doubt. The excerpt stands for the file only if it parses without an error, which
    also shows that the head does not end inside a string.
    """
    # What follows a definition at the margin is in no statement from before it.
    last_use = max(map(source.rfind, _NEED_CONTEXT))
    cut = _DEFINITION.search(source, max(0, last_use))
    if cut is None and b"TYPE_CHECKING" not in source:  # only a guard reaches past a method
        cut = _METHOD.search(source, max(0, last_use))
    if cut is None or (last_use >= 0 and any(pattern.search(source) for pattern in _RENAMED)):
        return None
    position = cut.start()
    pieces = [source[:position]]
    while _needs_lexing(source, position):
        skipped = _UP_TO_A_KEYWORD.match(source, position)
        if skipped is None or skipped.end() == len(source):
            break
        line_start = source.rfind(b"\n", 0, skipped.end() + 1) + 1
        statement = _ALONE_ON_ITS_LINES.match(source, line_start)
        if statement is None or statement.end(1) < skipped.end():
            return None
        pieces += [b"\n" * source.count(b"\n", position, line_start), statement[1]]
        position = statement.end()
    return b"".join(pieces) + b"\n"


def _needs_lexing(source: bytes, start: int) -> bool:
    """These searches are many times quicker than telling code from strings."""
    return bool(
        _IMPORT.search(source, start)
        or _FROM_FIRST.search(source, start)
        or any(source.count(quotes, start) % 2 for quotes in (b'"""', b"'''"))
    )
