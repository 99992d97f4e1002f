"""An edit as a diff, and on disk."""

import re
from difflib import unified_diff

from archproof.edit.adapter import Edit
from archproof.engine.exemptions import writable_root
from archproof.engine.revisions import Revision
from archproof.model.errors import ArchproofError
from archproof.source.writing import Rewrite, rewrite_all

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def changed_paths(edit: Edit) -> list[str]:
    return [old.path for old, new in edit.changes if old.content != new.content]


def diff_of(edit: Edit) -> str:
    lines: list[str] = []
    for old, new in edit.changes:
        sides = _LINE.findall(old.text), _LINE.findall(new.text)
        lines += unified_diff(*sides, f"a/{old.path}", f"b/{new.path}")
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def save(revision: Revision, edit: Edit) -> None:
    root = writable_root(revision.repository)
    if revision.kind != "working_tree":
        message = "only a working tree can be edited; leave out `ref`, or ask for a `dry_run`"
        raise ArchproofError("invalid_request", message)
    rewrites = {old.path: Rewrite(old.content, new.content) for old, new in edit.changes}
    rewrite_all(root, {path: rewrites[path] for path in changed_paths(edit)})
