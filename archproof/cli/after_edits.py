"""What a coding agent is told after it has edited some files."""

import os
from collections.abc import Sequence
from pathlib import Path

from archproof.cli.lifetime import process
from archproof.cli.local import local_context
from archproof.cli.report import Report
from archproof.engine.approvals import APPROVAL_CODES
from archproof.engine.broken_imports import Imports, affected_by
from archproof.engine.checking import Check, CheckOptions, check, diff_base
from archproof.engine.context import RequestContext
from archproof.engine.repositories import repository_at
from archproof.engine.revisions import revision_at
from archproof.engine.roots import SPEC_FILES, project_root
from archproof.languages import BY_SUFFIX, suffix_of
from archproof.model.errors import ArchproofError

_LONGEST = 8000  # characters. Claude Code moves a text of over 10,000 to a file
_PROSE = (".md", ".mdx", ".rst", ".adoc")
_INTRODUCTION = "archproof checked this edit against the architecture in {}:"


def remarks_on(cwd: str, files: Sequence[str]) -> str:
    """Is empty only if the files were checked and are clean, or if no spec covers them."""
    by_root: dict[Path, list[str]] = {} if files else {project_root(_real(cwd)): []}
    for file in (_real(cwd, written) for written in files):
        root = project_root(file.parent)
        by_root.setdefault(root, []).append(file.relative_to(root).as_posix())
    with local_context() as context:
        remarks = (_remarks_in(context, root, paths) for root, paths in by_root.items())
        text = "\n\n".join(filter(None, remarks))
    if len(text) <= _LONGEST:
        return text
    last = text.rpartition("\n")[2][:500]
    return f"{text[:_LONGEST]}\n... `archproof check --diff HEAD` shows the rest.\n{last}"


def not_checked(reason: str) -> str:
    return f"archproof could not check this edit, so it may break a rule: {reason}"


def _real(*parts: str) -> Path:
    return Path(os.path.realpath(os.path.join(*parts)))


def _remarks_in(context: RequestContext, root: Path, paths: list[str]) -> str:
    try:
        done = _checked(context, root, paths)
    except ArchproofError as error:
        if process.is_daemon:  # What it remembers could be the cause, so the caller retries.
            raise
        return not_checked(error.message)
    if done is None or not _is_worth_telling(done, paths):
        return ""
    report = (
        "".join(piece if isinstance(piece, str) else piece[0] for piece in line)
        for line in Report(done, verbose=False).lines()
    )
    failure = [f"Not fully checked: {done.verdict.failure.message}"] if done.verdict.failure else []
    return "\n".join([_INTRODUCTION.format(root), *report, *failure])


def _checked(context: RequestContext, root: Path, paths: list[str]) -> Check | None:
    repository = repository_at(context, root)
    for path in paths:
        if path.rpartition("/")[2] == SPEC_FILES[0] and not (root / path).exists():
            raise ArchproofError("spec_not_found", f"it deleted {path}, which holds the rules")
    if not (repository.has_spec() or repository.spec_repo):
        return None
    revision = revision_at(repository)
    listed = [path for path in paths if path in revision.listing.files]
    # What a deletion does, or a change of the rules or of a manifest, may show in any file.
    is_wide = not paths or any(
        path.endswith(".ag")
        or path.startswith(".archproof/")
        or not (root / path).exists()
        or (path in listed and suffix_of(path) not in (*BY_SUFFIX, *_PROSE))
        for path in paths
    )
    if not (listed or is_wide):
        return None  # git ignores them
    # Against HEAD, a file's old violations are not told again after each edit.
    base = diff_base(revision, "HEAD") if repository.checkout.git else None
    if base and not is_wide:  # Other files may import a name that the edit took away.
        affected = affected_by(listed, Imports(base), Imports(revision))
        listed += sorted(affected.intersection(revision.listing.files).difference(listed))
    options = CheckOptions(base=base, files=None if is_wide else listed)
    return check(context, revision, options)


def _is_worth_telling(done: Check, paths: list[str]) -> bool:
    verdict = done.verdict
    return (
        not verdict.passed
        or any(gap.file in paths for gap in verdict.coverage.gaps)
        or any(
            notice.code in (*APPROVAL_CODES, "broken_import")
            or (notice.file in paths and notice.code != "not_code")
            for notice in verdict.warnings
        )
    )
