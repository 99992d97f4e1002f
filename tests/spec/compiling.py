"""Compiles specs that tests hold in memory."""

from pathlib import Path

import pytest

from archproof.model.errors import ArchproofError
from archproof.spec.compiler import compile_spec

WHOLE_LANGUAGE = Path(__file__).with_name("whole_language.ag").read_text(encoding="utf-8")

# One line, so that the text under test starts on line 2.
PRELUDE = (
    'component A { paths: "a/**" role: presentation layer: top handles: Order implements: Api } '
    'component B { paths: "b/**" role: domain public: "b/api.py" } '
    'component Store { paths: "store/**" role: domain } '
    'component Feature { each: "features/*" } '
    "node db : postgres {} "
    "resource vault : secure_storage {} "
    'contract Api { GET "/" } '
    "enum Status { Open | Shut } "
    "data Line { price: Money } "
    "data Order { classification: pii jurisdiction: eu status: Status count: Int note: String "
    "lines: List<Line> first: Optional<Line> }\n"
)


def compiled(text, others=None):
    files = {"architecture.ag": text, **(others or {})}
    encoded = {
        name: content.encode() if isinstance(content, str) else content
        for name, content in files.items()
    }
    return compile_spec("architecture.ag", encoded.get)


def diagnostics(text, others=None):
    with pytest.raises(ArchproofError) as refusal:
        compiled(text, others)
    assert refusal.value.code == "invalid_spec"
    return refusal.value.diagnostics


def worded(found):
    return [f"{each.message} ({each.hint})" if each.hint else each.message for each in found]


def errors(text, others=None):
    return worded(diagnostics(text, others))


def underlined(diagnostic, text):
    return text[diagnostic.span.start : diagnostic.span.end]
