"""The names that a file takes from other files, and that those really offer.

Asked of one file beside two states of a library, it shows which of its names have gone.
"""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from tree_sitter import Node

from archproof.extract.endpoints.clients import words_in
from archproof.extract.reexports.follower import Follower
from archproof.languages import BY_SUFFIX, Language, suffix_of
from archproof.languages.analysis import Project, Reader
from archproof.languages.exports import WILDCARD, Export, Exports, Symbol, Taken, TakenName
from archproof.languages.trees import trees_of
from archproof.model.graph import Outline
from archproof.source import Unreadable

T = TypeVar("T")
_Token = tuple[bytes, str, bytes]  # its text, the type of its statement, and the text of its line
# The statements of a file, each with the file's lines, by their type, columns and whole lines.
_Statements = dict[tuple[str, int, int, bytes], list[tuple[Node, list[bytes]]]]
_OPENING = (b"*", b"package", b"namespace", b"mod", b"...")  # a line with one may offer any name
_DEFAULT_EXPORT: _Token = b"default", "", b""  # Its importers call it whatever they like.


class TakenNames:
    def __init__(self, project: Project, language: Language, analyser: Any = None) -> None:
        """An `analyser` that knows the same files saves the work of making one."""
        self._project, self._family = project, language.family
        self._analyser = analyser or language.load(language.analyser)(project)
        names = self._analyser.names(project)
        self._follower = Follower(names, Outline({}, {}, frozenset(), [], {}), {})
        # Where a language can tell that a name is the module's own, no table need be made.
        self._defines: Callable[[Symbol], bool] = getattr(names, "defines", lambda _: False)

    def prepare(self, paths: Sequence[str]) -> None:
        """Parses these files in one batch, since `of` is about to be asked for them."""
        self._project.summaries(self._follower.names.reader, paths)

    def of(self, path: str) -> list[TakenName]:
        file = _File(path, self._project)
        if not self._family.is_nominal:
            return list(self._imported(list(self._follower.names.taken(file))))
        from archproof.extract.reexports.declared_names import declared_names

        return list(declared_names(self._analyser, file))

    def lacks_any_since(self, earlier: "TakenNames", path: str) -> bool:
        """Whether a name is missing among those that the script did not take before."""
        old, new = (
            side._follower.names.taken(_File(path, side._project)) for side in (earlier, self)
        )
        known = {taken[1:] for taken in old}
        fresh = [taken for taken in new if taken[1:] not in known]
        return not all(name.is_offered for name in self._imported(fresh))

    def imports_any_file(self, path: str) -> bool:
        facts = self._analyser.analyse(_File(path, self._project), {"imports"}).facts
        return any(fact.target_file for fact in facts)

    def bound_otherwise(self, earlier: "TakenNames", path: str, words: Set[str]) -> set[str]:
        """Leaves out the words that the module binds as it did, or neither did nor does."""
        if self._family.name != "python":  # Elsewhere, one table does not hold all of its names.
            return set(words)
        old, new = (side._follower.names.exports(path, None) for side in (earlier, self))
        is_alike = (old.is_open, old.problem, old.public) == (new.is_open, new.problem, new.public)
        if not (is_alike and all(map(str.isascii, words))):  # Python normalises other names.
            return set(words)
        return {word for word in words if _binding(old, word) != _binding(new, word)}

    def _imported(self, taken: Sequence[Taken]) -> Iterator[TakenName]:
        follower = self._follower
        follower.names.prepare([each.symbol.file for each in taken if each.symbol.name])
        for line, symbol, mentioned in taken:
            names = symbol.name[:1]
            if names == (WILDCARD,):
                names = tuple(sorted(follower.members_of(symbol) & (mentioned or set())))
            elif not names and self._family.name == "python":  # as in `from money import tax`
                module = posixpath.splitext(symbol.file)[0].removesuffix("/__init__")
                yield TakenName(line, posixpath.basename(module), symbol.file, True)
            for name in names if symbol.certain else ():
                is_offered = self._defines(symbol) or follower.offers(symbol, name)
                yield TakenName(line, name, symbol.file, is_offered)


class _File(NamedTuple):
    path: str
    project: Project

    def summary(self, reader: Reader[T]) -> T:
        if self.path not in (summaries := self.project.summaries(reader, [self.path])):
            raise Unreadable("it could not be read")
        return summaries[self.path]


def _binding(exports: Exports, name: str) -> tuple[bool, list[Export]]:
    """All that decides where the name leads. The rows keep their order, and not their places."""
    rows = (row for row in exports.rows if row.name[0] in (name, WILDCARD))
    return name in exports.private, [row._replace(rank=0, statement=0) for row in rows]


def words_at_risk(path: str, old: bytes, new: bytes | None) -> set[str] | None:
    """The words of the declarations that an edit changes. None if any name could have gone."""
    suffix = suffix_of(path)
    if suffix not in BY_SUFFIX or (b"__all__" not in old and b"__all__" in (new or b"")):
        return None
    lost = _lost_tokens(suffix, old, new or b"")
    if _DEFAULT_EXPORT in lost or any(token in _OPENING for token, *_ in lost):
        return None
    words = {word.decode(errors="replace") for token, *_ in lost for word in words_in(token)}
    return words.union(path.removesuffix(suffix).split("/")[-2:]) if new is None else words


@lru_cache(maxsize=2)  # A check asks for its own imports, and again for those of other projects.
def _lost_tokens(suffix: str, old: bytes, new: bytes) -> Counter[_Token]:
    """Only the statements that differ are walked, and an edit leaves most as they were."""
    before, after = (_statements(suffix, content) for content in (old, new))

    def tokens(own: _Statements, other: _Statements) -> Counter[_Token]:
        changed = (
            each for text, alike in own.items() for each in alike[len(other.get(text, ())) :]
        )
        return Counter(token for node, lines in changed for token in _tokens_of(node, lines))

    lost = tokens(before, after)
    return lost - tokens(after, before) if lost else lost


def _statements(suffix: str, content: bytes) -> _Statements:
    statements: _Statements = {}
    for root, source in trees_of(suffix, content):
        lines = source.split(b"\n")
        for node in root.children:
            text = b"\n".join(lines[node.start_point[0] : node.end_point[0] + 1])
            key = node.type, node.start_point[1], node.end_point[1], text
            statements.setdefault(key, []).append((node, lines))
    return statements


def _tokens_of(statement: Node, lines: list[bytes]) -> Iterator[_Token]:
    """Yields each name, text and opening word that no function's body holds."""
    pending = [statement]
    while pending:
        node = pending.pop()
        if node.child_count:
            pending += (child for child in node.children if not _is_body(child, node))
        elif node.text == b"default" and node.parent and node.parent.type.startswith("export"):
            yield _DEFAULT_EXPORT
        elif (node.is_named or node.text in _OPENING) and "comment" not in node.type:
            yield node.text or b"", statement.type, lines[min(node.start_point[0], len(lines) - 1)]


def _is_body(child: Node, node: Node) -> bool:
    is_function = "function" in node.type or "method" in node.type
    # A script's exports may all be assigned inside one function that it calls at once.
    is_wrapper = node.type in ("function_expression", "arrow_function") and b"exports" in (
        child.text or b""
    )
    return is_function and not is_wrapper and child == node.child_by_field_name("body")
