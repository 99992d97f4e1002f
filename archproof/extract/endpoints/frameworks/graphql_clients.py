"""GraphQL operations, in any text of any language, and in the .graphql files that code imports."""

import re

from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Site
from archproof.extract.endpoints.evaluation.world import Module
from archproof.extract.endpoints.findings import report
from archproof.languages import ir
from archproof.languages.resolver import Definition

rules = Rules()

_OPERATION = re.compile(r"(?m)^[ \t]*(query|mutation|subscription)\b[\w\s]{0,200}[({@]")
_TAGS = ("gql", "graphql")


@rules.each_file
def _documents(module: Module) -> None:
    if not module.shows("graphql_clients"):
        return
    source = module.world.project.text(module.path) or ""
    seen: set[int] = set()
    at = 0
    for node in ir.walk(*module.tree):
        if node[0] == "import" and str(node[1]).endswith((".graphql", ".gql")):
            link = module.world.resolver.imported(module.path, node[1], "")
            text = module.world.project.text(link.path) if isinstance(link, Definition) else None
            line = source.count("\n", 0, max(source.find(node[1]), 0)) + 1
            _report(module, [text] if text else [], line, is_tagged=True, stays=True)
        is_tagged = node[0] == "call" and ir.last_name(node) in _TAGS
        for each in node[2][:1] if is_tagged else () if node[0] == "text" else ir.parts(node):
            parts = each[1] if ir.is_form(each, "text") else (each,)
            texts = [part for part in parts if type(part) is str]
            if id(each) not in seen and texts and (is_tagged or _OPERATION.search(" ".join(texts))):
                seen.add(id(each))
                head = texts[0].strip().partition("\n")[0].partition('"')[0]
                at = next(
                    (found for start in (at + 1, 0) if (found := source.find(head, start)) >= 0), at
                )
                # What is interpolated is a fragment, or else a value or a field.
                variants = [
                    "".join(p if type(p) is str else fill for p in parts).strip()
                    for fill in ("", "x")
                ]
                _report(module, variants, source.count("\n", 0, at) + 1, is_tagged)


def _report(
    module: Module, variants: list[str], line: int, is_tagged: bool, stays: bool = False
) -> None:
    for text in variants:
        fields = root_fields(text)
        for name, offset in fields or ():
            report(
                module.world,
                Site(module.path, line if stays else line + offset - 1),
                "calls_graphql",
                name,
                "graphql",
            )
        if fields is not None:
            return
    if is_tagged and (not variants or _OPERATION.search(variants[0])):
        report(module.world, Site(module.path, line), "calls_graphql", None, "graphql")


def root_fields(text: str) -> list[tuple[str, int]] | None:
    """Each as "query user", with its line. None if the text is no GraphQL."""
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
    found = []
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
            elif isinstance(selection, graphql.FieldNode) and not selection.name.value.startswith(
                "__"
            ):
                line = selection.loc.start_token.line if selection.loc else 1
                found.append((f"{operation.operation.value} {selection.name.value}", line))
    return found
