"""`go.mod` and `go.work`, which share one syntax."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archproof.languages.manifests import Manifest, ManifestFile, PublishedCode
from archproof.model.folders import join, parent

_WORD = re.compile(r'//.*|"(?:[^"\\]|\\.)*"|`[^`]*`|=>|[()]|(?:(?!//|=>)[^\s()])+')
_DIRECTORY = re.compile(r"\.{0,2}[/\\]|\.\.?$|[A-Za-z]:")
_USUAL_MAIN = re.compile(r"(?:.*/)?(?:main|cmd/([^/]+)/(?:\1|server|app))\.go|(?:server|app)\.go")
_MAIN_FUNCTION = re.compile(r"^func main\(", re.MULTILINE)
_OTHER_VERBS = ("go", "toolchain", "godebug", "exclude", "retract", "tool", "ignore")


class Replacement(NamedTuple):
    module: str
    version: str | None  # the only one that is replaced
    folder: str | None  # None if another published module takes its place
    new_version: str | None  # that of the other module
    line: int


class ModFile(NamedTuple):
    folder: str
    module: str | None
    requires: dict[str, str]  # each module with its version
    replacements: list[Replacement]
    uses: list[str]  # the folders of a workspace's modules
    problems: list[str]


def read_mod_file(path: str, text: str | None) -> ModFile:
    manifest = ModFile(parent(path), None, {}, [], [], [])
    if text is None:
        return manifest._replace(problems=[f"{path} cannot be read"])
    for line, words in _directives(text):
        match words:
            case ["module", module]:
                manifest = manifest._replace(module=module)
            case ["require", module, version]:
                manifest.requires[module] = version
            case ["use", folder]:
                manifest.uses.append(join(manifest.folder, folder))
            case ["replace", module, "=>", *target] if target:
                manifest.replacements.append(_replacement(manifest, module, None, target, line))
            case ["replace", module, version, "=>", *target] if target:
                manifest.replacements.append(_replacement(manifest, module, version, target, line))
            case ["module" | "require" | "use" | "replace", *_]:
                manifest.problems.append(f"{path}:{line}: this `{words[0]}` is malformed")
            case [verb, *_] if verb not in _OTHER_VERBS:
                manifest.problems.append(f"{path}:{line}: '{verb}' is no known directive")
    if path.endswith("go.mod") and not manifest.module:
        manifest.problems.append(f"{path} has no `module` line")
    return manifest._replace(problems=manifest.problems[:1])


def describe(file: ManifestFile) -> Manifest:
    mod_file = read_mod_file(file.path, file.text)
    name = mod_file.module
    main_folders = sorted({parent(path) for path in _main_files(file)})
    return Manifest(
        [PublishedCode(name, name, file.folder)] if name else [],
        list(mod_file.requires),
        names=[re.sub(r"/v\d+$", "", name).rpartition("/")[2]] if name else [],
        main_folders=main_folders,
    )


def _main_files(file: ManifestFile) -> Iterator[str]:
    """Only the files that convention names are opened."""
    for below in filter(_USUAL_MAIN.fullmatch, file.files_below):
        path = join(file.folder, below)
        if _MAIN_FUNCTION.search(file.files.text(path) or ""):
            yield path


def _replacement(
    manifest: ModFile, module: str, version: str | None, target: list[str], line: int
) -> Replacement:
    folder = join(manifest.folder, target[0]) if _DIRECTORY.match(target[0]) else None
    return Replacement(module, version, folder, target[1] if len(target) > 1 else None, line)


def _directives(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yields each line's words.

    A line in a block gets the block's verb, and an unclosed block is bare.
    """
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
