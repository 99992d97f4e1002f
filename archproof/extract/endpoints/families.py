"""The groups of languages whose files can name each other's values, and how each one scopes."""

from typing import NamedTuple

from archproof.languages import LANGUAGES


class Family(NamedTuple):
    name: str  # that of its language analyser, and of its module in `linking`
    has_blocks: bool = True  # a block has variables of its own
    is_scripted: bool = False  # a file's statements run in order, and its names must be imported
    is_nominal: bool = False  # members need no `this`, and an outside type goes by its last name


FAMILIES = {
    "python": Family("python", has_blocks=False, is_scripted=True),
    "typescript": Family("typescript", is_scripted=True),
    "jvm": Family("jvm", is_nominal=True),
    "csharp": Family("csharp", is_nominal=True),
    "go": Family("go"),
    "rust": Family("rust"),
}
# The name of each file's language analyser. One without a family is surveyed, but not evaluated.
LANGUAGE_BY_SUFFIX = {
    suffix: language.module
    for language in LANGUAGES
    for suffix in language.suffixes
    if suffix not in (".pyi", ".kts")  # stubs and build scripts
}
FAMILY_BY_SUFFIX = {
    suffix: FAMILIES[name] for suffix, name in LANGUAGE_BY_SUFFIX.items() if name in FAMILIES
}


def lowering_of(suffix: str) -> str:
    """The module in `languages` that lowers a file."""
    on_jvm = {".java": "jvm.java_lowering", ".kt": "jvm.kotlin_lowering"}
    return on_jvm.get(suffix) or f"{LANGUAGE_BY_SUFFIX[suffix]}.lowering"
