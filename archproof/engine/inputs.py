"""Fetches from a tree what rules need beyond its graph. Nothing is read before it is asked for."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from archproof import settings
from archproof.engine.context import RequestContext
from archproof.engine.extra_rules import files_in
from archproof.engine.revisions import Revision
from archproof.extract.project import content_id_of
from archproof.formats.globs import literal_prefix
from archproof.graph.ownership import Ownership, lives_here
from archproof.languages import BY_SUFFIX, is_test, suffix_of
from archproof.model.errors import ArchproofError
from archproof.model.facts import Fact, FactKind, Gap
from archproof.model.refs import family_of
from archproof.policy.inputs import CONFIGURATION_SUFFIXES, Reported, Scope, Words
from archproof.source.cache import SummaryCache
from archproof.spec.declarations import Spec
from archproof.spec.queries import QUERY_FOLDER, QUERY_SUFFIXES, Query

if TYPE_CHECKING:
    from archproof.extract.behaviour.files import Files
    from archproof.model.behaviour import Behaviour, Method
    from archproof.model.workflows import Workflow

WORKFLOW_FILE = re.compile(r"\.github/workflows/[^/]+\.ya?ml")


def queries_in(revision: Revision) -> list[Query]:
    if not (files := files_in(revision, QUERY_FOLDER, QUERY_SUFFIXES)):
        return []
    from archproof.spec.query_files import parse_queries

    return parse_queries(files)


class RevisionInputs:
    def __init__(
        self,
        context: RequestContext,
        revision: Revision,
        spec: Spec,
        policy_revision: Revision | None = None,
        changed_since: Revision | None = None,
        scope: Scope | None = None,
        historical: bool = False,
    ) -> None:
        """Queries come from `policy_revision`, which is the tree itself by default."""
        self.queries = queries_in(policy_revision or revision)
        self.scope = scope
        self._historical = historical
        self._context, self._revision, self._spec = context, revision, spec
        self._authority, self._before = policy_revision or revision, changed_since
        self._workflows: dict[str, Workflow | None] = {}

    def extractor(self, path: str) -> str:
        language = BY_SUFFIX.get(suffix_of(path))
        return language.extractor if language else "archproof"

    def is_test(self, path: str) -> bool:
        return is_test(path)

    def behaviour(self, paths: Sequence[str], words: Words = ()) -> Mapping[str, "Behaviour"]:
        return self._files.behaviour(paths, words)

    def methods(self, paths: Sequence[str]) -> tuple[Mapping[str, Sequence["Method"]], list[Gap]]:
        return self._files.methods(paths)

    def outside_names(self, paths: Sequence[str]) -> Mapping[str, Sequence[Fact]]:
        extraction = self._revision.repository.workspace.extraction(self._revision.lane)
        kinds, progress = frozenset[FactKind]({"outside_names"}), self._context.services.progress
        found = extraction.facts(self._revision.source, paths, kinds, progress)
        return {path: found[path].facts for path in paths}

    @cached_property
    def _files(self) -> "Files":
        from archproof.extract.behaviour.files import Files

        return Files(
            self._revision.source,
            SummaryCache(settings.cache_dir()),
            self._context.services.progress,
        )

    def workflow_files(self) -> Sequence[str]:
        listing = self._revision.listing
        return sorted(filter(WORKFLOW_FILE.fullmatch, [*listing.files, *listing.aliases]))

    def workflow(self, path: str) -> "Workflow | None":
        from archproof.extract.behaviour.workflows import read_workflow

        def read(name: str) -> bytes | None:
            return self._revision.read(name) if name in self._revision.listing.files else None

        if path not in self._workflows:
            try:
                self._workflows[path] = read_workflow(path, self._revision.read(path) or b"", read)
            except ArchproofError:
                if not self._historical:  # a change that repairs a broken workflow must pass
                    raise
                self._workflows[path] = None
        return self._workflows[path]

    def configuration(self, component: str) -> Sequence[str]:
        return self._configuration.get(component, ())

    @cached_property
    def _configuration(self) -> Mapping[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._revision.listing.ordered:
            if path.endswith(CONFIGURATION_SUFFIXES) and not WORKFLOW_FILE.fullmatch(path):
                for owner in self.owners(path):
                    found.setdefault(owner, []).append(path)
        return found

    def value_words(self, path: str) -> Sequence[tuple[str, int]] | None:
        from archproof.extract.behaviour.configuration import value_words

        return value_words(path, self._revision.read(path) or b"")

    def reported(self) -> tuple[Sequence[Reported], Sequence[Gap]]:
        return self._reported

    @cached_property
    def _reported(self) -> tuple[Sequence[Reported], Sequence[Gap]]:
        if not any(inert.keyword == "plugin" for inert in self._spec.inert):
            return (), ()
        from archproof.engine.plugins import run_plugins

        return run_plugins(self._revision, self._authority, self._spec, self.owners)

    def touched(self) -> Sequence[str] | None:
        return self._touched

    @cached_property
    def _touched(self) -> list[str] | None:
        return None if self._before is None else sorted(differences(self._before, self._revision))

    def owners(self, path: str) -> tuple[str, ...]:
        return self._ownership.owners(path)

    @cached_property
    def _ownership(self) -> Ownership:
        return Ownership(self._spec, self._revision.repository.names, self._directories)

    @cached_property
    def _directories(self) -> frozenset[str]:
        """The base's too: to delete a member of a family is to touch it."""
        revisions = filter(None, [self._revision, self._before])
        return self._submodules.union(*(revision.listing.directories for revision in revisions))

    @cached_property
    def _submodules(self) -> frozenset[str]:
        revisions = filter(None, [self._revision, self._before])
        return frozenset[str]().union(*(revision.listing.submodules for revision in revisions))

    def matching(self, component: str, paths: Sequence[str] | None = None) -> list[str]:
        declared = self._spec.components[family_of(component)]
        alone = self._spec._replace(components={declared.name: declared})
        owners = Ownership(alone, self._revision.repository.names, self._directories).owners
        paths = self._revision.listing.ordered if paths is None else paths

        def is_member(path: str) -> bool:
            return component in owners(path) or bool(owners(path) and component == declared.name)

        def holds_member(submodule: str) -> bool:
            """Its files are not listed, so the glob says what one of them could be called."""
            glob = declared.paths or ""
            if literal_prefix(glob).startswith(f"{submodule}/"):
                return self.lives_here(component)
            # A glob such as `**/*.md` would claim every submodule, whatever is in it.
            suffix = posixpath.splitext(glob)[1] if literal_prefix(glob) else ""
            return is_member(f"{submodule}/file{suffix}")

        return [p for p in paths if is_member(p) or (p in self._submodules and holds_member(p))]

    def lives_here(self, component: str) -> bool:
        declared = self._spec.components[family_of(component)]
        return lives_here(self._spec, declared, self._revision.repository.names)

    def why_empty(self, component: str) -> str:
        from archproof.graph.mismatches import why_empty

        listing = self._revision.listing
        ownership = Ownership(self._spec, self._revision.repository.names, listing.directories)
        return " ".join(why_empty(self._spec.components[component], ownership, listing))


def differences(before: Revision, after: Revision) -> Iterator[str]:
    """The paths that are not the same in both. A rename is a difference at both of its ends."""
    old, new = before.source, after.source
    yield from old.listing.files ^ new.listing.files
    yield from {path for path, _ in old.listing.links.items() ^ new.listing.links.items()}
    yield from moved_submodules(before, after)
    untouched = after.repository.checkout.untouched_ids() if after.kind == "working_tree" else {}
    for path in old.listing.files & new.listing.files:
        was = content_id_of(old, path)
        if was and was == untouched.get(path) and path not in after.overlaid:
            continue
        if was != content_id_of(new, path) and not _same_text(before, after, path):
            yield path


def moved_submodules(before: Revision, after: Revision) -> Iterator[str]:
    """Those that came, went or are at another commit, whether in git's index or only on disk."""
    old, new = before.listing.submodules, after.listing.submodules
    checkout = after.repository.checkout
    for path in sorted({*old, *new}):
        on_disk = checkout.submodule_head(path) if after.kind == "working_tree" else None
        if old.get(path) != new.get(path) or on_disk not in (None, old.get(path)):
            yield path


def _same_text(before: Revision, after: Revision, path: str) -> bool:
    """A checkout may have CRLF where git keeps LF."""
    if after.kind != "working_tree" or None in (
        content_id_of(t.source, path) for t in (before, after)
    ):
        return False
    return (
        after.source.read(path).content.replace(b"\r\n", b"\n") == before.source.read(path).content
    )
