"""GraphQL operations, in any text of any language, and in the .graphql files that code imports."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from archproof.extract.endpoints.evaluation.interpreter import Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Module
from archproof.extract.endpoints.findings import line_in, report
from archproof.formats.graphql_text import INSERTED
from archproof.languages import ir
from archproof.languages.resolver import Definition
from archproof.model.budget import Site
from archproof.model.fact_data import EndpointData, FieldRead

if TYPE_CHECKING:
    from archproof.formats.graphql_selections import Document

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
            imported = link.path if isinstance(link, Definition) else ""
            _report(interpreter, site, [text] if text else [], True, imported)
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
                site = Site(module.path, line_in(source, position))
                _report(interpreter, site, _variants(parts), is_tagged)


def _variants(parts: Sequence[object]) -> list[str]:
    """What is interpolated is a fragment outside all braces, and else a value or a field."""
    marked = ""
    for part in parts:
        is_inside = marked.count("{") > marked.count("}")
        marked += part if type(part) is str else INSERTED if is_inside else ""
    plain = ("".join(p if type(p) is str else filling for p in parts) for filling in ("", "x"))
    return [text.strip() for text in (marked, *plain)]


def _report(
    interpreter: Interpreter, site: Site, variants: list[str], is_tagged: bool, imported: str = ""
) -> None:
    """Reports the fields of the first variant that is valid. A later one may lack reads."""
    from archproof.formats import graphql_selections as selections

    for text in variants:
        if document := selections.parse(text, imported, 1 if imported else site.line):
            reads: dict[tuple[str | None, int], tuple[FieldRead, ...]] = defaultdict(tuple)
            for field in selections.root_fields(
                document, partial(_fragments, interpreter, site.path)
            ):
                reads[field.name, site.line if imported else field.line] += field.reads
            is_whole = text.count(INSERTED) == variants[0].count(INSERTED)
            for (name, line), own in reads.items():
                data = EndpointData(reads=own if name and is_whole else None)
                report(
                    interpreter, Site(site.path, line), "calls_graphql", name, "graphql", data=data
                )
            return
    if is_tagged and (not variants or _OPERATION.search(variants[0])):
        report(interpreter, site, "calls_graphql", None, "graphql")


def _fragments(interpreter: Interpreter, user: str, name: str) -> "list[Document]":
    """A fragment's name is unique in one client, so the nearest definition is the one meant."""
    from archproof.formats.graphql_selections import fragment_in

    def find() -> "dict[str, Document]":
        project = interpreter.project
        paths = [path for suffix in (".graphql", ".gql") for path in project.with_suffix(suffix)]
        paths += interpreter.index.mentioning([name]).get(name, ())
        found = {p: fragment_in(project.text(p) or "", name, p) for p in sorted(paths)}
        return {path: document for path, document in found.items() if document}

    documents = interpreter.once(("GraphQL fragment", name), find)
    nearness = {path: len(posixpath.commonpath([user, path])) for path in documents}
    return [documents[p] for p in documents if nearness[p] == max(nearness.values())]
