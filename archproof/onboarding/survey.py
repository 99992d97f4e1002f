"""A repository's dependencies, before it has a spec."""

from collections.abc import Iterable, Iterator, Sequence

from archproof.engine.host import Host
from archproof.engine.roots import SPEC_FILE
from archproof.engine.trees import Tree
from archproof.graph.ownership import Ownership
from archproof.ingest.languages import BY_SUFFIX, suffix_of
from archproof.model.facts import DEPENDENCY_KINDS, Fact
from archproof.onboarding.drafts import Draft, Part
from archproof.spec.compiler import compile_spec
from archproof.spec.declarations import Spec


def compiled(draft: Draft) -> Spec:
    return compile_spec(SPEC_FILE, {SPEC_FILE: draft.text().encode()}.get)


class Survey:
    """Parses a file when it is first asked about."""

    def __init__(self, host: Host, tree: Tree) -> None:
        self.tree = tree
        self.listing = tree.source.listing
        self._graph = tree.graph(host, compiled(Draft("", [Part("All", "**")])))
        self._facts: dict[str, list[Fact]] = {}
        # Those that a wildcard can match, in a language that can be read.
        self.code = [
            path for path in self._graph.outline.files["All"] if suffix_of(path) in BY_SUFFIX
        ]

    def ownership(self, parts: Sequence[Part]) -> Ownership:
        return Ownership(compiled(Draft("", parts)), set(), self.listing.directories)

    def facts(self, paths: Iterable[str]) -> Iterator[tuple[str, Fact]]:
        wanted = list(paths)
        missing = [path for path in wanted if path not in self._facts]
        for path, record in self._graph.records(missing, DEPENDENCY_KINDS).items():
            self._facts[path] = [each.fact for each in record.facts if each.kind != "flow"]
        return ((path, fact) for path in wanted for fact in self._facts[path])

    def imports(self, paths: Iterable[str], type_only: bool = True) -> list[tuple[str, str]]:
        """From file to file. One file stands for a Go package."""
        files_at = self._graph.outline.files_at
        return [
            (path, files_at(fact.target_file)[0])
            for path, fact in self.facts(paths)
            if fact.target_file and fact.confidence == "definite"
            if type_only or not fact.type_only
        ]
