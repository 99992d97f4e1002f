"""Reads from a revision, on demand, what rules need beyond its stored facts."""

import posixpath
import re
from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING

from archproof import settings
from archproof.engine.context import RequestContext
from archproof.engine.differences import differences
from archproof.engine.revisions import Revision
from archproof.extract.project import RecordingProject
from archproof.extract.scripts import unread_scripts
from archproof.formats.globs import literal_prefix
from archproof.graph.ownership import Ownership, lives_here
from archproof.languages import (
    BUILD_SCRIPTS,
    BY_SUFFIX,
    LANGUAGES,
    PROJECT_FILES,
    extractor_of,
    family_name_of,
    is_test,
    suffix_of,
)
from archproof.model.errors import ArchproofError
from archproof.model.facts import Fact, FactKind, Gap
from archproof.model.refs import family_of
from archproof.model.sources import CONFIGURATION_SUFFIXES, Words
from archproof.source.cache import SummaryCache
from archproof.spec.declarations import Spec

if TYPE_CHECKING:
    from archproof.extract.behaviour.files import Files
    from archproof.extract.classes import ClassResolver
    from archproof.model.behaviour import Behaviour, Method
    from archproof.model.requirements import Manifests
    from archproof.model.symbols import Symbols
    from archproof.model.workflows import Workflow

WORKFLOW_FILE = re.compile(r"\.github/workflows/[^/]+\.ya?ml")


class RevisionFiles:
    """Implements `SourceFiles`, which describes the methods."""

    def __init__(
        self,
        context: RequestContext,
        revision: Revision,
        spec: Spec,
        changed_since: Revision | None,
        historical: bool,
    ) -> None:
        self._revision, self._spec, self._before = revision, spec, changed_since
        self._progress = context.services.progress
        self._historical = historical
        self._workflows: dict[str, Workflow | None] = {}

    extractor = staticmethod(extractor_of)
    is_test = staticmethod(is_test)
    language_family = staticmethod(family_name_of)

    @property
    def paths(self) -> Set[str]:
        return self._revision.listing.files

    def is_build_script(self, path: str) -> bool:
        return f"/{path}".endswith(BUILD_SCRIPTS)

    def is_project_file(self, path: str) -> bool:
        return f"/{path}".endswith(PROJECT_FILES)

    def reads_role_checks(self, path: str) -> bool:
        language = BY_SUFFIX.get(suffix_of(path))
        return language is not None and language.reads_role_checks

    def files_meant(self, path: str, name: str, candidates: Sequence[str]) -> Sequence[str]:
        is_ambiguous = len(candidates) > 1
        return self._classes.files_meant(path, name, candidates) if is_ambiguous else candidates

    @cached_property
    def _classes(self) -> "ClassResolver":
        from archproof.extract.classes import ClassResolver

        cache = SummaryCache(settings.cache_dir())
        return ClassResolver(RecordingProject(self._revision.source, cache))

    def behaviour(self, paths: Sequence[str], words: Words = ()) -> Mapping[str, "Behaviour"]:
        return self._files.behaviour(paths, words)

    def methods(self, paths: Sequence[str]) -> tuple[Mapping[str, Sequence["Method"]], list[Gap]]:
        return self._files.methods(paths)

    def symbols(self) -> "Symbols":
        return self._symbols

    @cached_property
    def _symbols(self) -> "Symbols":
        from archproof.extract.symbols.table import SymbolTable

        project = RecordingProject(self._revision.source, SummaryCache(settings.cache_dir()))
        project.progress = self._progress
        return SymbolTable(project)

    def manifests(self) -> "Manifests":
        return self._manifests

    @cached_property
    def _manifests(self) -> "Manifests":
        from archproof.extract.requirements import RepositoryManifests

        return RepositoryManifests(RecordingProject(self._revision.source, None))

    def linked_projects(self) -> Sequence[str]:
        listing, manifests = self._revision.listing, set[str]()
        for endings in {language.linked_projects for language in LANGUAGES}:
            suffixes = tuple(sorted({f".{ending.rpartition('.')[2]}" for ending in endings}))
            names = "|".join(re.escape(ending.lstrip("/")) for ending in endings)
            paths = listing.matching(re.compile(names), suffixes)
            of_one_kind = [path for path in paths if f"/{path}".endswith(endings)]
            manifests.update(of_one_kind if len(of_one_kind) > 1 else ())
        return sorted(manifests)

    def outside_names(self, paths: Sequence[str]) -> Mapping[str, Sequence[Fact]]:
        extraction = self._revision.repository.workspace.extraction(self._revision.lane)
        kinds, progress = frozenset[FactKind]({"outside_names"}), self._progress
        by_file = extraction.facts(self._revision.source, paths, kinds, progress)
        return {path: by_file[path].facts for path in paths}

    @cached_property
    def _files(self) -> "Files":
        from archproof.extract.behaviour.files import Files

        return Files(
            self._revision.source,
            SummaryCache(settings.cache_dir()),
            self._progress,
        )

    def unread_scripts(self, among: Set[str] | None) -> list[Gap]:
        bare = self._revision.listing.by_suffix.get("", ())
        owned = [path for path in bare if (among is None or path in among) and self.owners(path)]
        return list(
            unread_scripts(self._revision.source, owned, SummaryCache(settings.cache_dir()))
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
        by_owner: dict[str, list[str]] = {}
        for path in self._revision.listing.ordered:
            if path.endswith(CONFIGURATION_SUFFIXES) and not WORKFLOW_FILE.fullmatch(path):
                for owner in self.owners(path):
                    by_owner.setdefault(owner, []).append(path)
        return by_owner

    def value_words(self, path: str) -> Sequence[tuple[str, int]] | None:
        from archproof.extract.behaviour.configuration import value_words

        return value_words(path, self._revision.read(path) or b"")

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
        """The folders of the base count too, since to delete a family's member is to touch it."""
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
