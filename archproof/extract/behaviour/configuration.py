"""The words in a configuration file's values. Its keys and comments name nothing."""

import re

from archproof.formats.decoding import decode
from archproof.formats.yaml_tree import compose, line_of, scalars_in
from archproof.model.errors import ArchproofError

_WORD = re.compile(r"[\w-]+")


def value_words(path: str, content: bytes) -> list[tuple[str, int]] | None:
    """Returns each word with its line, or None if the file is not valid YAML, like a template."""
    text = decode(content)
    if path.endswith(".conf"):
        lines = (line.partition("#")[0] for line in text.split("\n"))
        # The first word of a line is its directive, or its key.
        return [(word, n) for n, line in enumerate(lines, 1) for word in _WORD.findall(line)[1:]]
    try:
        values = [value for root in compose(path, text) for value in scalars_in(root)]
    except ArchproofError:
        return None
    return [(word, line_of(value)) for value in values for word in _WORD.findall(value.value)]
