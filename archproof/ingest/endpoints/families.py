"""The groups of languages whose files can name each other's values, and how each one scopes."""

from typing import NamedTuple

from archproof.ingest.languages import LANGUAGES


class Family(NamedTuple):
    name: str  # that of its language analyser, and of its module in `linking`
    has_blocks: bool = True  # a block has variables of its own
    is_scripted: bool = False  # a file's statements run in order, and its names must be imported
    is_nominal: bool = False  # members need no `this`, and an outside type goes by its last name


FAMILIES = (
    Family("python", has_blocks=False, is_scripted=True),
    Family("typescript", is_scripted=True),
    Family("jvm", is_nominal=True),
    Family("csharp", is_nominal=True),
    Family("go"),
    Family("rust"),
)
FAMILY_BY_SUFFIX = {
    suffix: family
    for family in FAMILIES
    for language in LANGUAGES
    if language.module == family.name
    for suffix in language.suffixes
    if suffix not in (".pyi", ".kts")
}


def lowering_of(suffix: str) -> str:
    """The name of a file's module in `lowering`."""
    return {".java": "java", ".kt": "kotlin"}.get(suffix) or FAMILY_BY_SUFFIX[suffix].name
