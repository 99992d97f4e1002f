"""What one Python file imports, as written."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypedDict

from tree_sitter import Node

from archproof.languages.analysis import Reader
from archproof.languages.nodes import line_at
from archproof.languages.python import tokens
from archproof.languages.python.parsing import (
    arguments_of,
    declared_encoding,
    dotted,
    literal_of,
    parsed,
)
from archproof.languages.syntax import line_of, nodes_at, text_of

_IMPORT = re.compile(rb"import\b")
_STATEMENTS = ("import_statement", "import_from_statement", "future_import_statement")
_LOADERS = ("importlib.import_module", "importlib.__import__", "builtins.__import__", "__import__")
_SWITCHED_ON = re.compile(rb"TYPE_CHECKING\s*(?::\s*bool\s*)?=(?!=|\s*(?:False|(?:\w+\.)?TYPE_CH))")
_ALIAS = re.compile(r"[\s\\]as[\s\\]")


class Import(NamedTuple):
    """`import module`, or `from module import names`, with `level` leading dots."""

    module: str
    names: tuple[str, ...]
    level: int
    line: int
    type_only: bool = False
    recovered: bool = False  # from the tokens, after a parse error
    from_name: bool = False  # the dots start at `__name__`, and not at `__package__`

    @property
    def written(self) -> str:
        return "." * self.level + self.module


class ImportSummary(TypedDict):
    imports: list[tuple[str, tuple[str, ...], int, int, bool, bool, bool]]
    computed: list[int]  # lines
    doubts: list[tuple[int, str]]  # where a syntax error could hide an import, and why


class Binding(NamedTuple):
    """What a local name stands for: `module`, or `name` in it."""

    module: str
    name: str = ""


class FileImports:
    """The imports of one file, and the local names that they bind."""

    def __init__(self, content: bytes, only_imports: bool = False) -> None:
        self.source, self.root = parsed(content, only_imports)
        self.imports: list[Import] = []
        self.bindings: dict[str, list[Binding]] = {}  # several, as in `try: … except ImportError:`
        self.starred: list[str] = []
        # Each import with its aliases, and the statement or call unless it has a syntax error.
        self.written: list[tuple[Import, list[str], Node | None]] = []
        self.computed: list[int] = []
        self.doubts: list[tuple[int, str]] = []
        is_guarded = b"TYPE_CHECKING" in self.source and not _SWITCHED_ON.search(self.source)
        self._guards = {"TYPE_CHECKING"} if is_guarded else set()
        # The source without strings and comments, where the tree cannot be trusted.
        self.code: bytes | None = None
        has_loader = b"import_module" in self.source or b"__import__" in self.source
        self._needs_bindings = has_loader or not only_imports
        if self.root.has_error:
            self._recover_statements()
        else:
            for keyword in nodes_at(self.root, self.source, _IMPORT):
                if keyword.type == "import" and (statement := keyword.parent):
                    self._read_statement(statement)
        if has_loader:
            self._read_loader_calls()

    def references(self, names: list[str]) -> Iterator[tuple[str, Node]]:
        """Yields each use of one of these local names: the whole dotted name, and its node."""
        words = b"|".join(re.escape(name.encode()) for name in names)
        for node in nodes_at(self.root, self.code or self.source, re.compile(rb"\b(%s)\b" % words)):
            parent = node.parent
            if node.type != "identifier" or parent is None:
                continue
            if parent.type in ("dotted_name", "aliased_import") or node in (
                parent.child_by_field_name("attribute"),
                parent.child_by_field_name("name"),
            ):
                continue
            while (parent := node.parent) and parent.type == "attribute":
                node = parent
            yield dotted(text_of(node)), node

    def _read_statement(self, statement: Node) -> None:
        names = [text_of(node) for node in statement.children_by_field_name("name")]
        module = None
        if statement.type == "future_import_statement":
            module = "__future__"
        elif statement.type == "import_from_statement":
            module = text_of(statement.child_by_field_name("module_name"))
        self._add(
            module, names or ["*"], line_of(statement), self._is_type_only(statement), statement
        )

    def _add(
        self, origin: str | None, names: list[str], line: int, type_only: bool, node: Node | None
    ) -> None:
        pairs, recovered = [_with_alias(name) for name in names], node is None
        if origin is None:
            for module, alias in pairs:
                self.imports.append(Import(module, (), 0, line, type_only, recovered))
                self.written.append((self.imports[-1], [alias], node))
                if self._needs_bindings:
                    top = module.partition(".")[0]
                    self._bind(alias or top, Binding(module if alias else top))
            return
        origin = dotted(origin)
        module = origin.lstrip(".")
        taken = tuple(name for name, _ in pairs)
        level = len(origin) - len(module)
        self.imports.append(Import(module, taken, level, line, type_only, recovered))
        self.written.append((self.imports[-1], [alias for _, alias in pairs], node))
        for name, alias in pairs:
            if name == "*":
                self.starred.append(origin)
            elif self._needs_bindings:
                self._bind(alias or name, Binding(origin, name))
            if name == "TYPE_CHECKING" and alias:
                self._guards.add(alias)

    def _bind(self, local: str, binding: Binding) -> None:
        if binding not in self.bindings.setdefault(local, []):
            self.bindings[local].append(binding)

    def _recover_statements(self) -> None:
        """Returns the tokens say where the statements are.

        The tree is believed only where it is whole.
        """
        self.code, unclosed = tokens.code_only(self.source)
        if unclosed is not None:
            why = "A triple-quoted string is never closed, so code and text cannot be told apart"
            self.doubts.append((line_at(self.source, unclosed), why))
        unread = tokens.keywords_in(self.code)
        for span, origin, names in tokens.statements_in(self.code):
            keyword = self.root.descendant_for_byte_range(span.start, span.start + 1)
            node = keyword.parent if keyword else None
            if node and _is_whole_statement(node, span):
                self._read_statement(node)
            else:
                likely = [word for name in names for word in tokens.names_in(name)]
                if likely:
                    self._add(origin, likely, line_at(self.source, span.start), False, None)
                if not names or likely != [name.strip(" \t\f\n\\") for name in names]:
                    continue
            unread.difference_update(span)
        why = "This import statement has a syntax error"
        self.doubts += [(line, why) for line in sorted({line_at(self.source, at) for at in unread})]

    def _is_type_only(self, node: Node) -> bool:
        while self._guards and (parent := node.parent):
            if parent.type in ("if_statement", "elif_clause"):
                at_run_time = self._value_of(parent.child_by_field_name("condition"))
                if node.type == "block" and at_run_time is False:
                    return True
                if node.type in ("else_clause", "elif_clause") and at_run_time:
                    return True
            node = parent
        return False

    def _value_of(self, condition: Node | None, depth: int = 20) -> bool | None:
        """Returns what a condition is at run time, if TYPE_CHECKING alone decides it."""
        if condition is None or depth == 0:
            return None
        if condition.type in ("identifier", "attribute"):
            return False if text_of(condition).rpartition(".")[2] in self._guards else None
        if condition.type not in ("parenthesized_expression", "not_operator", "boolean_operator"):
            return None
        values = [self._value_of(child, depth - 1) for child in condition.named_children]
        if condition.type == "boolean_operator":
            deciding = text_of(condition.child_by_field_name("operator")) == "or"
            return deciding if deciding in values else None
        value = next((value for value in values if value is not None), None)
        return not value if value is not None and condition.type == "not_operator" else value

    def _read_loader_calls(self) -> None:
        loaders = {"__import__": "__import__"}
        if "importlib" in self.starred:
            loaders["import_module"] = "importlib.import_module"
        for local, bindings in self.bindings.items():
            for binding in bindings:
                if binding.module in ("importlib", "builtins"):
                    loaders[local] = ".".join(filter(None, binding))
        for name, node in self.references(list(loaders)):
            local, dot, rest = name.partition(".")
            loader = loaders.get(local, "") + dot + rest
            if loader in _LOADERS:
                call = node.parent
                statement = _loaded(loader, call) if call and call.type == "call" else None
                if statement:
                    self.imports.append(statement._replace(type_only=self._is_type_only(node)))
                    self.written.append((self.imports[-1], [], call))
                else:
                    self.computed.append(line_of(node))
        self.imports.sort(key=lambda imported: imported.line)


def _with_alias(written: str) -> tuple[str, str]:
    if written.isidentifier() and written.isascii():
        return written, ""
    name, alias = [*_ALIAS.split(written, maxsplit=1), ""][:2]
    return dotted(name), dotted(alias)


def _is_whole_statement(node: Node, span: range) -> bool:
    fits = node.start_byte == span.start and node.end_byte <= span.stop + 1
    return fits and node.type in _STATEMENTS and not node.has_error


def _loaded(loader: str, call: Node) -> Import | None:
    """Returns what a call of `import_module` or `__import__` imports, if literals say so."""
    arguments = arguments_of(call)
    name = literal_of(arguments.get(0) or arguments.get("name"))
    if not name or "\\" in name:
        return None
    module = name.lstrip(".")
    level = len(name) - len(module)
    if loader.endswith("__import__"):
        taken = arguments.get(3) or arguments.get("fromlist")
        listed = [literal_of(child) for child in taken.named_children] if taken else []
        if taken and (taken.type not in ("list", "tuple", "none") or None in listed):
            return None
        names = tuple(filter(None, listed))
        depth = text_of(arguments.get(4) or arguments.get("level")) or "0"
        return Import(module, names, int(depth), line_of(call)) if depth.isdecimal() else None
    anchor = arguments.get(1) or arguments.get("package")
    if level == 0 or text_of(anchor) in ("__package__", "__spec__.parent"):
        return Import(module, (), level, line_of(call))
    if text_of(anchor) == "__name__":
        return Import(module, (), level, line_of(call), from_name=True)
    parts = (literal_of(anchor) or "").split(".")
    if not parts[0] or level > len(parts):
        return None
    absolute = ".".join(filter(None, [*parts[: len(parts) - level + 1], module]))
    return Import(absolute, (), 0, line_of(call))


def read_imports(suffix: str, content: bytes) -> ImportSummary:
    # UTF-16 has a NUL between the letters, and a declared encoding may spell them otherwise.
    if b"import" not in content and b"\0" not in content and not declared_encoding(content):
        return {"imports": [], "computed": [], "doubts": []}
    file_imports = FileImports(content, only_imports=True)
    rows = [imported[:] for imported in file_imports.imports]  # a slice is a plain tuple
    return {"imports": rows, "computed": file_imports.computed, "doubts": file_imports.doubts}


IMPORTS = Reader("python-imports", read_imports)
