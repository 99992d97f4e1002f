"""What walking Java and walking Kotlin have in common."""

import re

from tree_sitter import Node

from archproof.languages.jvm.headers import package_in
from archproof.languages.names.outline import ROOT, last_of
from archproof.languages.names.walker import Nodes, Walker
from archproof.languages.nodes import has_token

_ADDRESS = re.compile(r'"+((?:jdbc|r2dbc):[\w-]+:)')


class JvmWalker(Walker):
    def start_file(self) -> None:
        self.enter(package_in(self.source))

    def add_path(self, node: Node, path: str, alias: str = "") -> None:
        is_wildcard = has_token(node, "asterisk", "*")
        if path:
            self.add_import(ROOT + path, "" if is_wildcard else alias or last_of(path), node)

    def on_string_literal(self, node: Node) -> Nodes:
        # An address says which database a driver-neutral API such as JDBC opens.
        if address := _ADDRESS.match(self.text(node)):
            self.notes.setdefault("addresses", []).append(address[1])
        return node.named_children
