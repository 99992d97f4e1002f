"""The words in a configuration file's values. Its keys and comments name nothing."""

import re
from collections.abc import Iterator

import yaml

from archproof.model.text import decode

_WORD = re.compile(r"[\w-]+")


def value_words(path: str, content: bytes) -> list[tuple[str, int]] | None:
    """Each with its line. None if the file is not valid YAML, as a template is not."""
    text = decode(content)
    if path.endswith(".conf"):
        lines = (line.partition("#")[0] for line in text.split("\n"))
        # The first word of a line is its directive, or its key.
        return [(word, n) for n, line in enumerate(lines, 1) for word in _WORD.findall(line)[1:]]
    try:
        return [each for root in yaml.compose_all(text, yaml.SafeLoader) for each in _in(root)]
    except (yaml.YAMLError, RecursionError, ValueError):
        return None


def _in(root: yaml.Node) -> Iterator[tuple[str, int]]:
    pending, seen = [root], set()
    while pending:
        node = pending.pop()
        if id(node) in seen:  # an alias
            continue
        seen.add(id(node))
        if isinstance(node, yaml.ScalarNode):
            yield from ((word, node.start_mark.line + 1) for word in _WORD.findall(node.value))
        elif isinstance(node, yaml.MappingNode):
            pending += [value for _, value in reversed(node.value)]
        else:
            pending += reversed(node.value)
