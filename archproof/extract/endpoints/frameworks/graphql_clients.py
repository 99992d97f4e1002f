"""GraphQL operations, in any text of any language, and in the .graphql files that code imports."""

import re

from archproof.extract.endpoints.evaluation.interpreter import Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Module
from archproof.extract.endpoints.findings import line_in, report
from archproof.languages import ir
from archproof.languages.resolver import Definition
from archproof.model.budget import Site

rules = Rules()

_OPERATION = re.compile(r"(?m)^[ \t]*(query|mutation|subscription)\b[\w\s]{0,200}[({@]")
_TAGS = ("gql", "graphql")


@rules.each_file
def _documents(interpreter: Interpreter, module: Module) -> None:
    if not module.has_marker("graphql_clients"):
        return
    source = interpreter.project.text(module.path) or ""
    seen: set[int] = set()
    position = 0
    for node in ir.walk(*module.tree):
        if isinstance(node, ir.Import) and node.module.endswith((".graphql", ".gql")):
            link = interpreter.resolver.imported(module.path, node.module, "")
            text = interpreter.project.text(link.path) if isinstance(link, Definition) else None
            site = Site(module.path, line_in(source, source.find(node.module)))
            _report(interpreter, site, [text] if text else [], is_tagged=True, is_imported=True)
        is_tagged, candidates = False, () if isinstance(node, ir.Text) else ir.parts(node)
        if isinstance(node, ir.Call) and ir.last_name(node) in _TAGS:
            is_tagged, candidates = True, node.arguments[:1]
        for candidate in candidates:
            parts = candidate.parts if isinstance(candidate, ir.Text) else (candidate,)
            texts = [part for part in parts if type(part) is str]
            is_document = texts and (is_tagged or _OPERATION.search(" ".join(texts)))
            if is_document and id(candidate) not in seen:
                seen.add(id(candidate))
                head = texts[0].strip().partition("\n")[0].partition('"')[0]
                matches = (source.find(head, start) for start in (position + 1, 0))
                position = next((match for match in matches if match >= 0), position)
                # What is interpolated is a fragment, or else a value or a field.
                variants = [
                    "".join(part if type(part) is str else filling for part in parts).strip()
                    for filling in ("", "x")
                ]
                site = Site(module.path, line_in(source, position))
                _report(interpreter, site, variants, is_tagged)


def _report(
    interpreter: Interpreter,
    site: Site,
    variants: list[str],
    is_tagged: bool,
    is_imported: bool = False,
) -> None:
    """Reports the fields of the first variant that is valid."""
    for fields in map(_root_fields, variants):
        if fields is not None:
            for name, line in fields:
                own = site if is_imported else Site(site.path, site.line + line - 1)
                report(interpreter, own, "calls_graphql", name, "graphql")
            return
    if is_tagged and (not variants or _OPERATION.search(variants[0])):
        report(interpreter, site, "calls_graphql", None, "graphql")


def _root_fields(text: str) -> list[tuple[str, int]] | None:
    """Each root field, such as "query user", with its line. None if the text is no GraphQL."""
    import graphql

    try:
        document = graphql.parse(text)
    except (graphql.GraphQLError, RecursionError):
        return None
    fragments = {
        d.name.value: d
        for d in document.definitions
        if isinstance(d, graphql.FragmentDefinitionNode)
    }
    fields = []
    for operation in document.definitions:
        if not isinstance(operation, graphql.OperationDefinitionNode):
            continue
        selections = list(operation.selection_set.selections)
        spread: set[str] = set()
        for selection in selections:
            if isinstance(selection, graphql.InlineFragmentNode):
                selections += selection.selection_set.selections
            elif isinstance(selection, graphql.FragmentSpreadNode):
                if selection.name.value in fragments.keys() - spread:
                    spread.add(selection.name.value)
                    selections += fragments[selection.name.value].selection_set.selections
            elif isinstance(selection, graphql.FieldNode) and selection.name.value[:2] != "__":
                line = selection.loc.start_token.line if selection.loc else 1
                fields.append((f"{operation.operation.value} {selection.name.value}", line))
    return fields
