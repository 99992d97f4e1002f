"""Source files. Any that is parsed can be read and have nodes replaced; names need a `Naming`."""

import re

from archproof.edit.adapter import Description, Edit, Inspection, Target, word_at
from archproof.edit.documents import Document
from archproof.edit.source.errors import syntax_errors
from archproof.edit.source.replacing import replaced
from archproof.edit.surroundings import EditContext
from archproof.languages import Language
from archproof.languages.editing import Parsed
from archproof.languages.scopes import Binding, Naming, Occurrence, erased
from archproof.languages.syntax import error_nodes, line_of
from archproof.model.errors import ArchproofError
from archproof.model.fact_data import ImportData
from archproof.model.facts import Fact

_TEXT = re.compile("string|comment|template|regex|jsx_text")
_LONGEST_DECLARATION = 500


class SourceAdapter:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._naming: Naming | None = language.load(language.naming) if language.naming else None

    def inspect(self, document: Document, around: EditContext) -> Inspection:
        return Inspection(syntax_errors(document, Parsed(document.path, document.text)))

    def replace(self, document: Document, start: int, end: int, text: str) -> Edit:
        return Edit.of(document, replaced(document, start, end, text))

    def describe(self, document: Document, around: EditContext, at: int) -> Description:
        naming, parsed = self._names_of(document, at), Parsed(document.path, document.text)
        occurrence = _occurrence_at(naming.occurrences(parsed), parsed.byte_at(at))
        if occurrence is None:
            return Description()
        name, binding = parsed.written(occurrence.node), occurrence.binding
        if binding is None:
            return Description(name=name, kind="builtin" if naming.is_built_in(name) else None)
        span = document.span(*parsed.place(binding.node))
        line = document.source.line(span.line).strip()[:_LONGEST_DECLARATION]
        described = Description(binding.declared.type, name, binding.declared.kind, span, line)
        if binding.declared.statement is None:
            return described._replace(component=around.component_of(document.path))
        origin = _origin(binding, document.path, around)
        component = origin and origin.target_file and around.component_of(origin.target_file)
        return described._replace(component=component, package=origin and origin.package)

    def rename(self, document: Document, around: EditContext, at: int, to: str) -> Edit:
        naming, parsed = self._names_of(document, at), Parsed(document.path, document.text)
        before = naming.occurrences(parsed)
        occurrence = _occurrence_at(before, parsed.byte_at(at))
        if occurrence is None:
            raise _no_binding(document, parsed, at)
        target, binding = Target(document, *parsed.place(occurrence.node)), occurrence.binding
        if not naming.is_name(to):
            raise target.not_a_name(to)
        if binding is None and naming.is_built_in(occurrence.name):
            raise target.is_built_in()
        if binding is None:
            where = "what can be parsed of this file" if parsed.root.has_error else "this file"
            raise target.refusal(f"{target.name} is not declared in {where}")
        _require_readable(document, parsed, before, binding)
        if how := binding.declared.exposure or binding.scope.exposure:
            raise target.is_seen_outside(how)
        text = _renamed(parsed, [use for use in before if use.binding is binding], to)
        after = Parsed(document.path, text)
        is_worse = len(syntax_errors(document.edited(text), after)) > len(
            syntax_errors(document, parsed)
        )
        if is_worse or erased(naming.occurrences(after)) != erased(before):
            raise target.changes_meaning(to)
        if how := naming.use_elsewhere(binding, parsed, around):  # last, since it reads other files
            raise target.is_seen_outside(how)
        return Edit.of(document, text)

    def _names_of(self, document: Document, at: int) -> Naming:
        if self._naming is None:
            reason = f"names are not followed in {self._language.name}; only read and replace work"
            raise document.refusal(reason, at, at + 1)
        return self._naming


def _occurrence_at(occurrences: list[Occurrence], byte: int) -> Occurrence | None:
    return next((o for o in occurrences if o.node.start_byte <= byte < o.node.end_byte), None)


def _no_binding(document: Document, parsed: Parsed, at: int) -> ArchproofError:
    target, byte = word_at(document, at), parsed.byte_at(at)
    node = parsed.root.descendant_for_byte_range(byte, byte + 1)
    if node is None or node.child_count or (node.is_named and _TEXT.search(node.type)):
        return target.is_data()
    if "identifier" not in node.type:
        return target.is_built_in()
    return target.refusal(f"this {target.name} is a member, label or outside name, not a variable")


def _require_readable(
    document: Document, parsed: Parsed, occurrences: list[Occurrence], binding: Binding
) -> None:
    """Grammars lag behind languages, so an error counts only where it could hide a use."""
    region = binding.scope.node
    while region.parent and region.parent.parent:
        region = region.parent
    # An error can end a scope early, which leaves its later uses unbound.
    has_stray = any(
        occurrence.binding is None and occurrence.name == binding.name for occurrence in occurrences
    )
    for node in error_nodes(parsed.root):
        is_near = node.start_byte <= region.end_byte and region.start_byte <= node.end_byte
        if is_near or has_stray or binding.name in re.findall(r"[\w$]+", parsed.written(node)):
            reason = f"this cannot be parsed, so not every use of {binding.name} is known"
            raise document.refusal(reason, *parsed.place(node))


def _renamed(parsed: Parsed, occurrences: list[Occurrence], to: str) -> str:
    parts: list[str] = []
    at = 0
    for occurrence in occurrences:
        old = parsed.written(occurrence.node)
        new = occurrence.spelling.format(old=old, new=to) if to != old else old
        parts += parsed.bytes[at : occurrence.node.start_byte].decode(), new
        at = occurrence.node.end_byte
    return "".join([*parts, parsed.bytes[at:].decode()])


def _origin(binding: Binding, path: str, around: EditContext) -> Fact | None:
    """Returns the fact of the import that binds a name."""
    statement = binding.declared.statement
    assert statement is not None
    lines = range(line_of(statement), statement.end_point[0] + 2)
    facts = [imported for imported in around.imports_of(path) if imported.line in lines]
    # A line can hold several imports, and one can take a module and a name from the same package.
    for module in binding.declared.modules:
        for fact in facts:
            imported = fact.data_of(ImportData).name or fact.module
            if f".{imported}".endswith(f".{module}"):
                return fact
    return None
