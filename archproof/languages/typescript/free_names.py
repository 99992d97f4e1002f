"""The names that a file uses without declaring them, which a build may import for it."""

import re
from collections.abc import Iterator

from archproof.languages.analysis import Reader
from archproof.languages.editing import Parsed
from archproof.languages.nodes import field, line_at
from archproof.languages.syntax import line_of, normalised, text_of
from archproof.languages.typescript.markup import Markup
from archproof.languages.typescript.reading import MARKUP_SUFFIXES, scripts_of
from archproof.languages.typescript.scopes import occurrences

EVERY_NAME = "*"
FreeName = tuple[str, bool, int]  # a name, whether it is a component's, and its first line

_GENERATED = ("#imports", "#components")  # Nuxt's modules that hold all that it would import
_BY_NAME = re.compile(rb"""\bresolveComponent\(\s*["'`]([\w-]+)""")
# Other names in markup are mostly properties and loop variables, which no script declares.
_CALL_OR_CONSTANT = re.compile(
    rb"""'[^']*'|"[^"]*"|(?<![\w$.])([A-Z][\w$]*|[a-z_$][\w$]*(?=\s*\())"""
)
_HTML = """a abbr address article aside audio button canvas caption code data details dialog div
figure footer form header image img input label legend line link main map mark menu meter nav
object option output path picture progress search section select slot source span summary svg
switch symbol table template text textarea time title track video view"""


def pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_./ ]", name))


def _in_markup(source: bytes, suffix: str) -> Iterator[FreeName]:
    markup, elements = Markup(source, suffix), _HTML.split()
    for name, offset in markup.tags:
        if name not in elements:
            yield pascal_case(name), True, offset
    for start, end in markup.all_expressions:
        for match in _CALL_OR_CONSTANT.finditer(source, start, end):
            if match[1]:
                yield match[1].decode(), False, match.start()


def _read(suffix: str, content: bytes) -> list[FreeName]:
    source, declared = normalised(content), set()
    in_scripts: list[FreeName] = []
    for script, dialect in scripts_of(suffix, source):
        for use in occurrences(Parsed(f"script.{dialect}", script.decode("utf-8", "replace"))):
            statement = use.binding.declared.statement if use.binding else None
            module = text_of(field(statement, "source")).strip("\"'")
            if module in _GENERATED and (specifier := use.node.parent):
                if specifier.type in ("import_specifier", "namespace_import"):
                    name = text_of(field(specifier, "name")) or EVERY_NAME
                    in_scripts.append((name, module == "#components", line_of(specifier)))
            elif use.binding is None:
                in_scripts.append((use.name, False, line_of(use.node)))
            elif use.binding.scope.kind == "module":
                declared.add(use.name)
    at_offsets = [(pascal_case(m[1].decode()), True, m.start()) for m in _BY_NAME.finditer(source)]
    at_offsets += _in_markup(source, suffix) if suffix in MARKUP_SUFFIXES else ()
    offsets = {(name, is_tag): at for name, is_tag, at in reversed(at_offsets)}
    lines = {key: line_at(source, at) for key, at in offsets.items() if key[0] not in declared}
    lines |= {
        (name, is_tag): line
        for name, is_tag, line in sorted(in_scripts, key=lambda use: -use[2])
        if name not in declared  # A file's two script blocks share their top level.
    }
    return sorted((name, is_tag, line) for (name, is_tag), line in lines.items())


FREE_NAMES = Reader("typescript-free-names", _read)
