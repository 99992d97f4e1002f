"""What the tests of edits share. In a test's source, ‸ marks a position and «…» a span."""

import pytest

from archproof.model.errors import ArchproofError
from tests.support import ask, write


def snapshot(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def place(root, name, marked, others=None):
    """Writes the file without its marks, and returns the fields that they stand for."""
    text = marked.replace("‸", "").replace("«", "").replace("»", "")
    write(root, {name: text, **(others or {})})
    if "‸" in marked:
        return {"file_path": name, "at": marked.index("‸")}
    return {"file_path": name, "start": marked.index("«"), "end": marked.index("»") - 1}


def outcome(root, operation, request):
    """The new source, or the reason for a refusal, which must have changed nothing."""
    before = snapshot(root)
    try:
        source = ask(root, operation, request)["source"]
    except ArchproofError as error:
        assert (error.code, error.span.file) == ("refused", request["file_path"]), error.message
        assert snapshot(root) == before
        return f"refused: {error.message}"
    assert (root / request["file_path"]).read_bytes().decode() == source
    return source


def renamed(root, name, marked, to, others=None):
    return outcome(root, "rename", {**place(root, name, marked, others), "to": to})


def replaced(root, name, marked, text):
    return outcome(root, "replace", {**place(root, name, marked), "with": text})


def error_of(root, operation, request):
    with pytest.raises(ArchproofError) as raised:
        ask(root, operation, request)
    return raised.value
