"""YAML that users write for archproof. A wrong, repeated or missing key is named with its line."""

from collections.abc import Collection

import yaml

from archproof.formats.decoding import decode
from archproof.formats.errors import error_between
from archproof.formats.yaml_tree import compose
from archproof.model.errors import ArchproofError, did_you_mean

_SPARE_VALUES = 100_000  # beyond one for each character: aliases of aliases multiply


class YamlFile:
    def __init__(self, path: str, content: bytes) -> None:
        self._path = path
        self._text = decode(content)
        self._values_left = len(self._text) + _SPARE_VALUES
        documents = compose(path, self._text)
        self.root = documents[0] if documents else None
        if len(documents) > 1:
            raise self.error(documents[1], "this file may hold only one YAML document")

    def error(self, node: yaml.Node, message: str, hint: str | None = None) -> ArchproofError:
        start, end = node.start_mark.index, node.end_mark.index
        return error_between(self._path, self._text, start, end, message, hint)

    def mapping(self, node: yaml.Node, what: str) -> dict[str, yaml.Node]:
        """A mapping's values by key. Any key is allowed, but only once."""
        if not isinstance(node, yaml.MappingNode):
            raise self.error(node, f"{what} must be a mapping of keys to values")
        return self.fields(node, (), [self.text(key, "a key") for key, _ in node.value])

    def fields(
        self, node: yaml.Node, required: Collection[str], optional: Collection[str] = ()
    ) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise self.error(node, f"expected a mapping with the keys {', '.join(required)}")
        by_key = {}
        for key, value in node.value:
            name = self.text(key, "a key")
            if name in by_key:
                raise self.error(key, f"the key '{name}' is repeated")
            if name not in required and name not in optional:
                hint = did_you_mean(name, [*required, *optional])
                raise self.error(key, f"unknown key '{name}'", hint)
            by_key[name] = value
        for name in required:
            if name not in by_key:
                raise self.error(node, f"the key '{name}' is missing")
        return by_key

    def items(self, node: yaml.Node, what: str) -> list[yaml.Node]:
        if node.tag.endswith(":null"):
            return []
        if not isinstance(node, yaml.SequenceNode):
            raise self.error(node, f"{what} must be a list")
        return list(node.value)

    def text(self, node: yaml.Node, what: str) -> str:
        if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
            raise self.error(node, f"{what} must be text, and not empty")
        self._values_left -= 1
        if self._values_left < 0:
            raise self.error(node, "the aliases in this file expand to too many values")
        # An escape can spell half of a surrogate pair, which no store or response can hold.
        return str(node.value).encode("utf-8", "replace").decode()
