"""`go.mod` and `go.work`, which share one syntax."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archproof.model.folders import join, parent

_WORD = re.compile(r'//.*|"(?:[^"\\]|\\.)*"|`[^`]*`|=>|[()]|(?:(?!//|=>)[^\s()])+')
_DIRECTORY = re.compile(r"\.{0,2}[/\\]|\.\.?$|[A-Za-z]:")
_OTHER_VERBS = ("go", "toolchain", "godebug", "exclude", "retract", "tool", "ignore")


class Replacement(NamedTuple):
    module: str
    version: str | None  # the only one that is replaced
    folder: str | None  # None if another published module takes its place


class Manifest(NamedTuple):
    folder: str
    module: str | None
    requires: dict[str, str]  # each module with its version
    replacements: list[Replacement]
    uses: list[str]  # the folders of a workspace's modules
    problems: list[str]


def read_manifest(path: str, text: str | None) -> Manifest:
    found = Manifest(parent(path), None, {}, [], [], [])
    if text is None:
        return found._replace(problems=[f"{path} cannot be read"])
    for line, words in _directives(text):
        match words:
            case ["module", module]:
                found = found._replace(module=module)
            case ["require", module, version]:
                found.requires[module] = version
            case ["use", folder]:
                found.uses.append(join(found.folder, folder))
            case ["replace", module, "=>", target, *_]:
                found.replacements.append(Replacement(module, None, _folder(found, target)))
            case ["replace", module, version, "=>", target, *_]:
                found.replacements.append(Replacement(module, version, _folder(found, target)))
            case ["module" | "require" | "use" | "replace", *_]:
                found.problems.append(f"{path}:{line}: this `{words[0]}` is malformed")
            case [verb, *_] if verb not in _OTHER_VERBS:
                found.problems.append(f"{path}:{line}: '{verb}' is no known directive")
    if path.endswith("go.mod") and not found.module:
        found.problems.append(f"{path} has no `module` line")
    return found._replace(problems=found.problems[:1])


def _folder(manifest: Manifest, target: str) -> str | None:
    return join(manifest.folder, target) if _DIRECTORY.match(target) else None


def _directives(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line's words. A line in a block gets the block's verb, and an unclosed block is bare."""
    block: list[str] = []
    opened = 0
    for number, line in enumerate(text.split("\n"), 1):
        words = [_unquoted(word) for word in _WORD.findall(line) if not word.startswith("//")]
        if block and words == [")"]:
            block = []
        elif not block and words[1:] == ["("]:
            block, opened = words[:1], number
        elif words and words[1:] != ["(", ")"]:
            yield number, block + words
    if block:
        yield opened, block


def _unquoted(word: str) -> str:
    return word[1:-1].replace("\\\\", "\\") if word[0] in '"`' else word
