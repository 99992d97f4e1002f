"""Places a tree's files and their facts on the entities of a spec."""

from collections.abc import Iterator, Sequence, Set
from functools import cached_property

from archproof.extract.extraction import holds_code
from archproof.graph.ownership import Ownership
from archproof.languages import (
    BY_SUFFIX,
    CODE_SUFFIXES,
    IMPORT_STYLES,
    extractor_of,
    is_test,
    suffix_of,
)
from archproof.model import ids
from archproof.model.facts import Fact, FileFacts
from archproof.model.graph import FileRecord, Outline, PlacedFact
from archproof.model.ids import escaped
from archproof.model.refs import FileRef
from archproof.source import Listing
from archproof.spec.declarations import Spec
from archproof.spec.receivers import as_reaching, receivers_of

_NOTHING = FileFacts()


class Projection:
    """Good for as long as the spec and the set of paths stay the same."""

    def __init__(self, repo_id: str, repo_names: Set[str], spec: Spec, listing: Listing) -> None:
        self.repo_id = repo_id
        self.spec = spec
        self.listing = listing
        has_families = any(component.each for component in spec.components.values())
        self.ownership = Ownership(spec, repo_names, listing.directories if has_families else set())
        self._imported: dict[str, list[str]] = {}  # the components that an import of a path reaches
        self._records: dict[tuple[str, object], tuple[FileFacts, FileFacts, FileRecord]] = {}

    @cached_property
    def outline(self) -> Outline:
        listing, ownership = self.listing, self.ownership
        entries = [*listing.links, *listing.submodules]
        code = [path for suffix in {*CODE_SUFFIXES} for path in listing.by_suffix.get(suffix, ())]
        code = sorted([*code, *(path for path in entries if holds_code(listing, path))])
        owners = {path: self._owners_of_entry(path) for path in code}
        opaque = {p for p in code if suffix_of(p) not in BY_SUFFIX or p not in listing.files}
        empty = set(self.spec.components)
        empty -= {ownership.components[name] for names in set(owners.values()) for name in names}
        for path in listing.files:  # a component may hold only docs or workflows
            if not empty:
                break
            empty.difference_update(ownership.components[name] for name in ownership.owners(path))
        return Outline(ownership.components, owners, opaque, sorted(empty), IMPORT_STYLES)

    def record(
        self, path: str, kinds: object, extracted: FileFacts, passed_on: FileFacts | None = None
    ) -> FileRecord:
        """`passed_on` reaches the file through files in no component, and gives only flows."""
        known, passed_on = self._records.get((path, kinds)), passed_on or _NOTHING
        if known is None or known[0] is not extracted or known[1] is not passed_on:
            facts = tuple(self._place(path, extracted.facts, passed_on.facts))
            record = FileRecord(path, extracted.status, facts, extracted.gaps + passed_on.gaps)
            known = self._records[path, kinds] = extracted, passed_on, record
        return known[2]

    def _owners_of_entry(self, path: str) -> tuple[str, ...]:
        owners = self.ownership.owners(path)
        if path in self.listing.files:
            return owners
        # A submodule or a link may be a folder: it matters to whoever would own its contents.
        inside = (self.ownership.owners(f"{path}/index{suffix}") for suffix in BY_SUFFIX)
        return tuple(sorted(self.ownership.below(path).union(owners, *inside)))

    def _place(
        self, path: str, direct: Sequence[Fact], passed_on: Sequence[Fact]
    ) -> Iterator[PlacedFact]:
        extractor, test = extractor_of(path), is_test(path)
        rows = self._ends(path, direct)
        ends = [*rows, *self._ends(path, passed_on)] if passed_on else rows
        # Flows are numbered first, so the first flow from a file to an entity is always number 1.
        flows = [("flow", *row) for row in ends if row[1] and row[2] and row[1] != row[2]]
        counts: dict[str, int] = {}
        head, tail = ids.join("fact", self.repo_id), escaped(path)
        for kind, fact, subject, target in [*flows, *((row[0].kind, *row) for row in rows)]:
            named = target or fact.package or fact.technology or fact.target_file
            named = named or fact.endpoint or fact.table or fact.connects_to or fact.kind
            stem = f"{head}:{escaped(subject or '-')}:{escaped(named)}:{tail}"
            counts[stem] = number = counts.get(stem, 0) + 1
            identifier = f"{stem}:{number}"
            yield PlacedFact(identifier, kind, subject, target, path, extractor, test, fact)

    def _ends(self, path: str, facts: Sequence[Fact]) -> list[tuple[Fact, str | None, str | None]]:
        subjects = self.outline.owners[path] or (None,)
        return [
            (reaching, subject, target)
            for fact in facts
            for subject in subjects
            for reaching, target in self._reached(fact) or [(fact, None)]
        ]

    def _reached(self, fact: Fact) -> list[tuple[Fact, str | None]]:
        """Each entity that a fact leads to, and the fact with its confidence in that one."""
        if isinstance(fact.target, FileRef):
            return [(fact, owner) for owner in self._owners_at(fact.target.path)]
        if fact.kind == "accesses_technology":
            nodes = receivers_of(self.spec, fact)
            return [(as_reaching(self.spec, fact, node), node) for node in nodes]
        return []

    def _owners_at(self, path: str) -> list[str]:
        if path not in self._imported:
            files = self.outline.files_at(path)
            owners = {owner for file in files for owner in self.ownership.owners(file)}
            self._imported[path] = sorted(owners)
        return self._imported[path]
