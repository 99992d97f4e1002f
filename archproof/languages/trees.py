"""The syntax trees of a whole file, for readers that look at more than its imports."""

from collections.abc import Iterator

from tree_sitter import Node

from archproof.languages.syntax import grammar, normalised, parse
from archproof.source import Unreadable

_GRAMMARS = {".java": "tree_sitter_java", ".go": "tree_sitter_go", ".rs": "tree_sitter_rust"}


def trees_of(suffix: str, content: bytes) -> Iterator[tuple[Node, bytes]]:
    """Each with the text that was parsed, whose lines are the file's.

    There is one for each script of a Vue or Svelte file, and for each way through C#'s `#if`.
    Kotlin is respelt, as `jvm.kotlin_spelling` says. Swift is not among the languages.
    """
    if suffix in (".py", ".pyi", ".pyw"):
        from archproof.languages.python.parsing import parsed

        yield parsed(content)[::-1]
        return
    source = normalised(content)
    if suffix in _GRAMMARS:
        yield _tree(_GRAMMARS[suffix], source)
    elif suffix in (".kt", ".kts"):
        from archproof.languages.jvm.kotlin_spelling import respelt

        yield _tree("tree_sitter_kotlin", respelt(source))
    elif suffix == ".cs":
        from archproof.languages.csharp.lexis import LEXIS, without_file_directives
        from archproof.languages.names.lexing import MAX_VARIANTS, variants

        # The grammar passes over every branch of an `#if` but the first, and reports no error.
        for count, text in enumerate(variants(without_file_directives(source), LEXIS)):
            if count == MAX_VARIANTS:
                raise Unreadable("it has too many #if branches to read them all")
            yield _tree("tree_sitter_c_sharp", text)
    else:
        from archproof.languages.typescript.nodes import grammar_of
        from archproof.languages.typescript.reading import scripts_of

        for script, dialect in scripts_of(suffix, source):
            yield parse(grammar_of(dialect), script).root_node, script


def _tree(module: str, source: bytes) -> tuple[Node, bytes]:
    # Some grammars want a newline after a last directive or statement.
    return parse(grammar(module), source + b"\n").root_node, source
