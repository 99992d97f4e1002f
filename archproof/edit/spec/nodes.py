"""The syntax nodes of one spec file. The parser keeps no tree, so its tokens must show them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from archproof.spec.declarations import Contract
from archproof.spec.parsing.lexer import lex
from archproof.spec.parsing.parser import parse
from archproof.spec.problems import Problems
from archproof.spec.syntax import Block, Declaration, SelectorUse
from archproof.spec.tokens import Source, Token

# The parser also reports what is well formed but wrong, such as an unknown type of node.
_MALFORMED = re.compile(
    r"^expected |never closed|no closing quote|not start a comment|takes no ';'"
)
_LINE_OPENERS = ("allow", "deny", "because", "ignore")


class SpecNode(NamedTuple):
    start: int
    end: int
    kind: str


class SpecFile:
    def __init__(self, source: Source) -> None:
        problems = Problems()
        self.tokens, self._imports = lex(source, problems)
        self.parsed, _ = parse(self.tokens, problems)
        errors = problems.errors([source.name])
        self.syntax_errors = sum(_MALFORMED.search(error.message) is not None for error in errors)
        self._source = source
        self._index = {token.start: index for index, token in enumerate(self.tokens)}

    def declarations(self) -> Iterator[tuple[Declaration, Sequence[Token]]]:
        """Each declaration with its tokens, from its keyword on."""
        declared = self.parsed.declarations
        starts = [self._index[declaration.name.start] - 1 for declaration in declared]
        for declaration, (start, limit) in zip(declared, pairwise([*starts, -1]), strict=True):
            tokens, depth = self.tokens[start:limit], 0
            for count, token in enumerate(tokens, 1):
                depth += (token.text == "{") - (token.text == "}")
                if token.text == "}" and depth == 0:
                    tokens = tokens[:count]
                    break
            yield declaration, tokens

    def nodes(self) -> set[SpecNode]:
        spec_nodes = {_node("string", path) for path in self._imports}
        for path in self._imports:
            start = self._source.text.rindex("import", 0, path.start)
            spec_nodes.add(SpecNode(start, path.end, "declaration"))
        for use in self.parsed.uses:
            if isinstance(use, SelectorUse):
                index = self._index[use.name.start]
                first = index - (use.selector.by not in ("name", "all", "files"))
                last = index + 2 * (use.selector.name != use.name.value)
                spec_nodes.add(_node("selector", self.tokens[first], self.tokens[last]))
        selected = {(spec_node.start, spec_node.end) for spec_node in spec_nodes}
        for declaration, tokens in self.declarations():
            spec_nodes.add(_node("declaration", tokens[0], tokens[-1]))
            items = list(self._items(declaration, tokens))
            spec_nodes.update(items)
            openers = {spec_node.start for spec_node in items}
            for token in tokens[1:]:
                is_own = token.start not in openers and (token.start, token.end) not in selected
                if is_own and token.kind in ("word", "string", "number"):
                    spec_nodes.add(_node("value", token))
        return spec_nodes

    def _items(self, declaration: Declaration, tokens: Sequence[Token]) -> Iterator[SpecNode]:
        value, keyword = declaration.value, declaration.keyword
        texts = [token.text for token in tokens]
        body = tokens[texts.index("{") + 1 : -1] if "{" in texts else ()
        if isinstance(value, Contract):
            kind, starts = "endpoint", {endpoint.span.start for endpoint in value.endpoints}
        elif isinstance(value, Block):
            kind, starts = "rule", {rule.whole.start for rule in value.rules}
            inside = [rule.whole for rule in value.rules]
            lines = (token for token in body if token.text in _LINE_OPENERS)
            starts |= {t.start for t in lines if not any(r.start < t.start < r.end for r in inside)}
        else:
            kind = "assertion" if keyword == "test" else "property"
            pairs = pairwise(body)
            starts = {a.start for a, b in pairs if b.text == ":" or a.text == "assert"}
        firsts = [index for index, token in enumerate(body) if token.start in starts]
        for first, limit in pairwise([*firsts, len(body)]):
            yield _node(kind, body[first], body[limit - 1])
            if body[limit - 1].text in (";", ","):
                yield _node(kind, body[first], body[limit - 2])


def _node(kind: str, first: Token, last: Token | None = None) -> SpecNode:
    return SpecNode(first.start, (last or first).end, kind)
