"""A check's config files: the spec, queries, custom rules, drivers, waivers and baseline."""

import posixpath
import re
from contextlib import suppress
from typing import NamedTuple

from archproof.engine.extra_rules import CUSTOM_RULES, CUSTOM_SUFFIXES, own_files_in, same_text
from archproof.engine.revisions import Revision
from archproof.engine.roots import SPEC_FILES
from archproof.extract.project import content_id_of
from archproof.languages.driver_tables import OWN_TABLE
from archproof.model.errors import ArchproofError
from archproof.model.exemptions import BASELINE, WAIVERS
from archproof.spec.compiler import compile_spec
from archproof.spec.declarations import Spec
from archproof.spec.queries import QUERY_FOLDER, QUERY_SUFFIXES

_FOLDERS = {CUSTOM_RULES: CUSTOM_SUFFIXES, QUERY_FOLDER: QUERY_SUFFIXES}


class CheckConfig(NamedTuple):
    """The configuration that one judgement uses."""

    policy_revision: Revision  # holds the config files other than the spec
    spec: Spec
    base_spec: Spec  # the same rules, with globs for where the folders lie in a diff's base


class MergeTarget(NamedTuple):
    """The ref that a change will be merged into, if it has moved on since the change began."""

    ref: str
    commit: str


def earlier_spec(base: Revision, spec: Spec) -> Spec | None:
    """Returns the spec that `spec` replaces, if the base has one."""
    root = spec.files[0]
    names = SPEC_FILES if root in SPEC_FILES else [root]
    name = next((name for name in names if base.read(name) is not None), None)
    failures = []

    def read(path: str) -> bytes | None:
        try:
            return base.read(path)
        except ArchproofError as error:
            failures.append(error)
            raise

    try:
        return compile_spec(name, read) if name else None
    except ArchproofError as error:
        # The compiler would blame the spec, when it is this clone that lacks one of its files.
        raise next(
            (failure for failure in failures if failure.code == "git_failed"), error
        ) from None


def locked_config(base: Revision, revision: Revision, spec: Spec) -> CheckConfig:
    """Uses the base's rules, but follows a folder that the change moves along with its glob."""
    own_spec = None
    with suppress(ArchproofError):  # a locked check does not depend on the change's spec
        if any(differs(base, revision, path) for path in spec_files(revision, spec)):
            own_spec = earlier_spec(revision, spec)
    if own_spec is None:
        return CheckConfig(base, spec, spec)
    from archproof.engine.moved_globs import fitted_to

    return CheckConfig(base, fitted_to(spec, base.source, revision.source, own_spec), spec)


def fitted_to_base(spec: Spec, revision: Revision, base: Revision) -> Spec:
    """The change's rules, with globs for where the base has the folders that the change moves."""
    from archproof.engine.moved_globs import fitted_to

    with suppress(ArchproofError):  # a change may repair the base's spec
        return fitted_to(spec, revision.source, base.source, earlier_spec(base, spec))
    return spec


def spec_files(revision: Revision, spec: Spec) -> tuple[str, ...]:
    """Lists the spec's files in this repository. A central or outside spec has none here."""
    if revision.repository.spec_repo or posixpath.isabs(spec.files[0]):
        return ()
    # Deleting architecture.ag hands over to an architecture.o that need not have changed.
    return tuple(dict.fromkeys([*spec.files, *(SPEC_FILES if spec.files[0] in SPEC_FILES else ())]))


def changed_config_files(before: Revision, after: Revision, spec: Spec) -> list[str]:
    """Lists the config files that differ. `spec` may be that of either revision."""
    paths = _single_files(before, spec)
    for folder, suffixes in _FOLDERS.items():
        paths += own_files_in(before, folder, suffixes) | own_files_in(after, folder, suffixes)
    paths += label_files(before, after, spec)
    return [path for path in paths if differs(before, after, path)]


def label_files(first: Revision, second: Revision, spec: Spec) -> list[str]:
    """Lists the files that give tags and owners, if a rule selects by those."""
    if not spec.selects_by_label:
        return []
    from archproof.deployment.catalog import CATALOG_FILE
    from archproof.deployment.files import Files
    from archproof.languages.typescript.nx import PROJECT_FILES, tags_in

    def tags_of(revision: Revision, path: str) -> list[str]:
        return tags_in(Files.of_bytes(revision.listing.files, revision.read), path)

    def is_retagged(path: str) -> bool:
        """A project's file holds much else, and a new project has to bring its own tags."""
        if path not in first.listing.files or path.rpartition("/")[2] not in PROJECT_FILES:
            return False
        return differs(first, second, path) and tags_of(first, path) != tags_of(second, path)

    name = re.compile(f"{CATALOG_FILE}|CODEOWNERS")
    paths = first.listing.files | second.listing.files
    return sorted(p for p in paths if name.fullmatch(p.rpartition("/")[2]) or is_retagged(p))


def config_may_differ(base: Revision, commit: str, spec: Spec) -> bool:
    """Is false if git can tell, without listing `commit`, that it has the base's config files."""
    listing = base.listing
    paths = [*_single_files(base, spec), *_FOLDERS]
    paths += [link for link in listing.links if link.rpartition("/")[0] in _FOLDERS]
    folders = [*listing.links, *listing.submodules]
    paths += [folder for folder in folders if any(p.startswith(f"{folder}/") for p in paths)]
    paths += filter(None, [listing.follow(path) for path in paths])
    git = base.checkout.require_git()
    return base.commit is None or git.differ(base.commit, commit, sorted(set(paths)))


def differs(before: Revision, after: Revision, path: str) -> bool:
    is_listed = path in before.listing.files and path in after.listing.files
    if is_listed and content_id_of(before.source, path) == content_id_of(after.source, path):
        return False
    return not same_text(before.read(path), after.read(path))


def _single_files(revision: Revision, spec: Spec) -> list[str]:
    # Under a central spec, a repository's own waivers and baseline are ignored.
    exemptions = () if revision.repository.spec_repo else (WAIVERS, BASELINE)
    return [*spec_files(revision, spec), *exemptions, OWN_TABLE]
