"""YAML that users write, read so that each mistake has its file and line.

It builds on `yaml.compose`, which keeps scalars as text: `safe_load` would read `NO` as false and
`3.10` as 3.1, and would let a repeated key win silently.
"""

from collections.abc import Collection

import yaml

from archproof.model.errors import ArchproofError, Diagnostic, Span, did_you_mean
from archproof.model.text import decode

_SPARE_VALUES = 100_000  # beyond one for each character: aliases of aliases multiply


class YamlFile:
    def __init__(self, path: str, content: bytes) -> None:
        self._path = path
        self._text = decode(content)
        self._values_left = len(self._text) + _SPARE_VALUES
        try:
            self.root: yaml.Node | None = yaml.compose(self._text, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            offset = error.problem_mark.index if error.problem_mark else 0
            hint = self._hint_at(offset)
            raise self._error_at(offset, offset, f"not valid YAML: {error.problem}", hint) from None
        except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
            offset = getattr(error, "position", 0)
            cause = getattr(error, "reason", "it cannot be parsed")
            raise self._error_at(offset, offset, f"not valid YAML: {cause}") from None

    def error(self, node: yaml.Node, message: str, hint: str | None = None) -> ArchproofError:
        return self._error_at(node.start_mark.index, node.end_mark.index, message, hint)

    def fields(
        self, node: yaml.Node, required: Collection[str], optional: Collection[str] = ()
    ) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise self.error(node, f"expected a mapping with the keys {', '.join(required)}")
        found = {}
        for key, value in node.value:
            name = self.text(key, "a key")
            if name in found:
                raise self.error(key, f"the key '{name}' is repeated")
            if name not in required and name not in optional:
                hint = did_you_mean(name, [*required, *optional])
                raise self.error(key, f"unknown key '{name}'", hint)
            found[name] = value
        for name in required:
            if name not in found:
                raise self.error(node, f"the key '{name}' is missing")
        return found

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

    def _hint_at(self, offset: int) -> str | None:
        """Names a cause that cannot be seen in the text."""
        if self._text[offset : offset + 1] == "\t":
            return "indent YAML with spaces, not tabs"
        # The parser stumbles only on the line after a key whose colon it did not take for one.
        if ":\xa0" in "".join(self._text[: offset + 2].splitlines()[-2:]):
            return "a no-break space follows a key; type a plain space"
        return None

    def _error_at(
        self, start: int, end: int, message: str, hint: str | None = None
    ) -> ArchproofError:
        line_start = self._text.rfind("\n", 0, start) + 1
        line = self._text.count("\n", 0, start) + 1
        span = Span(self._path, start, end, line, start - line_start + 1)
        excerpt = self._text[line_start:].partition("\n")[0].rstrip("\r")
        diagnostic = Diagnostic(message, span, excerpt, hint)
        return ArchproofError.of_diagnostics("invalid_file", [diagnostic])
