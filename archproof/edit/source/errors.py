"""The syntax errors of a source file."""

import re
from itertools import islice

from archproof.edit.adapter import Remark
from archproof.edit.documents import Document
from archproof.languages.editing import Parsed
from archproof.languages.syntax import error_nodes
from archproof.model.errors import Span
from archproof.spec.tokens import quoted

_MOST_ERRORS = 100


def syntax_errors(document: Document, parsed: Parsed) -> list[Remark]:
    if compiler := parsed.rules.compiler:
        error = parsed.rules.compiler_error(document.text)
        if error is None:
            return []
        if not parsed.root.has_error:
            message = f"{compiler} cannot read this: {error.msg}"
            return [Remark("warning", message, _span_of(document, error))]
    remarks = []
    for node in islice(error_nodes(parsed.root), _MOST_ERRORS):
        what = f"{node.type} is missing" if node.is_missing else quoted(parsed.written(node))
        remarks.append(Remark("error", f"syntax error: {what}", document.span(*parsed.place(node))))
    return remarks


def _span_of(document: Document, error: SyntaxError) -> Span:
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)", document.text)[: max((error.lineno or 1) - 1, 0)]
    start = min(sum(map(len, lines)) + max((error.offset or 1) - 1, 0), len(document.text))
    return document.span(start, start)
