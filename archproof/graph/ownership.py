"""Which component a file belongs to: the match whose glob has the longest literal prefix."""

from collections import defaultdict
from collections.abc import Iterator, Set
from typing import NamedTuple

from archproof.ingest.folders import upwards
from archproof.model.remotes import remote_path
from archproof.spec.declarations import Component, Repo, Spec
from archproof.spec.globs import composed, literal_prefix, matcher


class _Claim(NamedTuple):
    prefix: str
    name: str
    component: Component

    def matches(self, path: str) -> bool:
        glob = self.component.paths  # a family's member takes all that is below its folder
        return (
            path.startswith(self.prefix)
            and (glob is None or matcher(glob)(path))
            and not any(matcher(each)(path) for each in self.component.exclude)
        )


class Ownership:
    def __init__(self, spec: Spec, repo_names: Set[str], directories: Set[str]) -> None:
        """`repo_names` are this repository's id and the `owner/name` of its origin."""
        self.components: dict[str, str] = {}
        self._claims: dict[str, list[_Claim]] = defaultdict(list)  # by their prefix's folder
        self._by_folder: dict[str, list[_Claim]] = {}
        self._owners: dict[str, tuple[str, ...]] = {}
        for component in spec.components.values():
            if component.paths is not None:
                self.components[component.name] = component.name
            if lives_here(spec, component, repo_names):
                for claim in _claims_of(component, directories):
                    self.components[claim.name] = component.name
                    self._claims[claim.prefix.rpartition("/")[0]].append(claim)

    def owners(self, path: str) -> tuple[str, ...]:
        """Several on a tie, and none for a file that no glob matches."""
        if path not in self._owners:
            found: list[_Claim] = []
            spelt = composed(path)
            for claim in self._candidates(spelt.rpartition("/")[0]):
                if found and len(claim.prefix) < len(found[0].prefix):
                    break
                if claim.matches(spelt):
                    found.append(claim)
            self._owners[path] = tuple(sorted({claim.name for claim in found}))
        return self._owners[path]

    def _candidates(self, folder: str) -> list[_Claim]:
        """The claims that could match in `folder`, longest prefix first."""
        if folder not in self._by_folder:
            claims = (claim for each in upwards(folder) for claim in self._claims.get(each, ()))
            self._by_folder[folder] = sorted(claims, key=lambda claim: -len(claim.prefix))
        return self._by_folder[folder]


def lives_here(spec: Spec, component: Component, repo_names: Set[str]) -> bool:
    if component.repo is None:
        return True
    known_as = names_for(spec.repos[component.repo])
    return any(name.casefold() in known_as for name in repo_names)


def names_for(repo: Repo) -> tuple[str, ...]:
    """What a declared repository may be called, the surest first."""
    path = remote_path(repo.url)
    # A checkout with no origin is called by its folder, which is the URL's last segment.
    return tuple(name.casefold() for name in (path, repo.name, path.rpartition("/")[2]))


def _claims_of(component: Component, directories: Set[str]) -> Iterator[_Claim]:
    if component.paths is not None:
        yield _Claim(literal_prefix(component.paths), component.name, component)
        return
    glob = composed(component.each or "").removeprefix("./").rstrip("/")
    prefix = literal_prefix(glob)
    # A member is named by what the wildcards matched: `packages/*/src` gives the package's name.
    fixed = [literal_prefix(segment) == segment for segment in glob.split("/")]
    start, after = (fixed.index(False), fixed[::-1].index(False)) if False in fixed else (-1, 0)
    for folder in sorted(set(map(composed, directories))):
        if folder and folder.startswith(prefix) and matcher(glob)(folder):
            segments = folder.split("/")
            name = ".".join([component.name, *segments[start : len(segments) - after]])
            yield _Claim(f"{folder}/", name, component)
