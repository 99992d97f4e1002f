"""A spec that is yet to be written, and its text."""

import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from archproof.formats.globs import literal
from archproof.model.graph import PlacedFact
from archproof.model.text import printable

Effect = Literal["not_converted", "weaker", "stricter"]
_WIDTH = 100
_SEES_CALLS = re.compile(
    r"deny (?:flow|reach|cycle)|only|(?:layers|independent)(?![^\"]* by import_)"
)


class Part(NamedTuple):
    """A component."""

    name: str
    glob: str
    exclude: Sequence[str] = ()
    is_family: bool = False
    comment: str | None = None
    optional: bool = False
    exclusive: bool = False
    public: Sequence[str] = ()


class Block(NamedTuple):
    """An invariant. Its rules are about imports, so it ignores calls."""

    name: str
    rules: Sequence[str]
    because: str | None = None
    comment: str | None = None
    ignore_type_only: bool = False
    # Which of today's dependencies go into the baseline, if they take part in a violation.
    excuses: Callable[[PlacedFact], bool] = lambda fact: False
    ignored_imports: Sequence[str] = ()  # each as it follows `ignore import`
    is_warning: bool = False
    is_optional: bool = False


class Difference(NamedTuple):
    """How a converted rule departs from the original."""

    rule: str
    effect: Effect
    reason: str

    def __str__(self) -> str:
        return f"{self.effect.replace('_', ' ').capitalize()}: {self.rule}: {self.reason}"


class Draft(NamedTuple):
    header: str
    parts: Sequence[Part]
    blocks: Sequence[Block] = ()
    declarations: Sequence[str] = ()  # whole lines
    differences: Sequence[Difference] = ()

    def text(self) -> str:
        width = max(len(part.name) for part in self.parts)
        sections = [
            _comment(self.header),
            [
                line
                for difference in self.differences
                for line in _comment(str(difference), hanging="  ")
            ],
            self.declarations,
            [line for part in self.parts for line in _component(part, width)],
            *(list(_invariant(block)) for block in self.blocks),
        ]
        return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def below(folder: str, glob: str = "**") -> str:
    return f"{literal(folder)}/{glob}" if folder else glob


def any_of(globs: Iterable[str]) -> str:
    first, *others = dict.fromkeys(globs)
    return f"{{{','.join([first, *others])}}}" if others else first


def spelt(name: str) -> str:
    """A component or a family's member, as a rule has to write it."""
    family, _, member = name.partition(".")
    is_word = member.isascii() and member.isidentifier()
    return name if not member or is_word else f'{family}."{member}"'


def name_from(text: str, fallback: str) -> str:
    """A name in upper camel case, so that it cannot be a keyword."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", plain))
    return name if name[:1].isalpha() else fallback + name


def distinct_names(trails: Sequence[Sequence[str]], fallback: str) -> list[str]:
    """Names each trail of words by its last, with as many before that as it takes to differ."""
    lengths = [1] * len(trails)
    while True:
        names = [
            name_from(" ".join(t[-n:]), fallback) for t, n in zip(trails, lengths, strict=True)
        ]
        holders: dict[str, list[int]] = {}
        for index, name in enumerate(names):
            holders.setdefault(name, []).append(index)
        clashing = [i for holder in holders.values() if len(holder) > 1 for i in holder]
        if not (growing := [i for i in clashing if lengths[i] < len(trails[i])]):
            break
        for index in growing:
            lengths[index] += 1
    for name, indices in holders.items():
        for number, index in enumerate(indices[1:], 2):
            names[index] = f"{name}_{number}"
    return names


def _component(part: Part, width: int) -> Iterator[str]:
    yield from _comment(part.comment or "")
    keys = [f'{"each" if part.is_family else "paths"}: "{part.glob}"']
    for key, globs in (("exclude", part.exclude), ("public", part.public)):
        keys += [f"{key}: " + ", ".join(f'"{glob}"' for glob in globs)] if globs else []
    keys += ["exclusive: true"] * part.exclusive + ["optional: true"] * part.optional
    line = f"component {part.name:<{width}} {{ {' '.join(keys)} }}"
    if len(line) <= _WIDTH or len(keys) == 1:
        yield line
    else:
        yield from (f"component {part.name} {{", *(f"  {key}" for key in keys), "}")


def _invariant(block: Block) -> Iterator[str]:
    yield from _comment(block.comment or "")
    yield f"invariant {block.name} {{"
    if block.because:
        reason = printable(" ".join(block.because.split())).replace('"', "'")
        yield f'  because "{reason}"'
    if block.is_warning:
        yield "  severity warn"
    if block.is_optional:
        yield "  optional: true"
    if any(map(_SEES_CALLS.match, block.rules)):
        yield "  ignore calls"
    if block.ignore_type_only:
        yield "  ignore type_only"
    for rule in block.rules:
        for line in rule.split("\n"):
            # A line break inside a string would be part of it.
            yield from [f"  {line}"] if '"' in line else _wrapped(line, "  ", "      ")
    yield from (f"  ignore import {line}" for line in dict.fromkeys(block.ignored_imports))
    yield "}"


def _comment(text: str, hanging: str = "") -> list[str]:
    return _wrapped(printable(text), "// ", f"// {hanging}")


def _wrapped(text: str, first: str, later: str) -> list[str]:
    return textwrap.wrap(
        text,
        _WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    )
