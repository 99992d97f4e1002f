"""Names that a framework reads from a function's signature, and that no call spells out."""

import re

from tree_sitter import Node

from archproof.languages.scopes import Binding
from archproof.languages.syntax import text_of

# As in FastAPI, Typer and MCP servers, whose parameters are named by their users' requests.
_PUBLISHING = re.compile(
    r"@[\w.]+\.(get|post|put|patch|delete|api_route|websocket|command|callback|tool)\b(?!\.)"
)
_MOCKING = re.compile(r"@(\w+\.)*mock\.patch\b")
_FIXTURE = re.compile(r"@(\w+\.)*fixture\b")
_TEST_FILE = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")
_STRING = re.compile(r""""[^"\n]*"|'[^'\n]*'""")


def decorators_of(function: Node) -> list[str]:
    siblings = function.parent.named_children if function.parent else []
    return [text_of(sibling) for sibling in siblings if sibling.type == "decorator"]


def use_by_framework(binding: Binding, path: str) -> str | None:
    if binding.declared.kind == "function" and binding.node.parent:
        is_fixture = any(map(_FIXTURE.match, decorators_of(binding.node.parent)))
        return "tests ask for a fixture by its name" if is_fixture else None
    function = binding.declared.function
    if function is None or binding.name in ("self", "cls"):
        return None
    decorators = [
        decorator for decorator in decorators_of(function) if not _MOCKING.match(decorator)
    ]
    # An option `--dry-run` fills the parameter `dry_run`.
    spelt = re.compile(rf"\b{binding.name.replace('_', '[_-]')}\b")
    if any(spelt.search(text) for decorator in decorators for text in _STRING.findall(decorator)):
        return "a decorator names it in a string"
    if any(map(_PUBLISHING.match, decorators)):
        return "a decorator may publish it under its name"
    is_test = text_of(function.child_by_field_name("name")).startswith("test")
    if (is_test and _TEST_FILE.search(path)) or any(map(_FIXTURE.match, decorators)):
        return "pytest finds a fixture by that name"
    return None
