"""Which components a file belongs to: those that match it, less any with another inside it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cache
from typing import NamedTuple

from archproof.formats.globs import alternatives, composed, literal, literal_prefix, matcher
from archproof.languages import suffix_of
from archproof.model.folders import upwards
from archproof.model.refs import member_name
from archproof.model.remotes import aliases_of, answers_to, remote_path
from archproof.spec.declarations import Component, Repo, Spec

_ANY_NAME = re.compile(r"[^!(\[\\]*/(\*\*|\*(\.\w+)?)|\*\*")


class _Claim(NamedTuple):
    prefix: str
    name: str
    component: Component

    @property
    def glob(self) -> str:
        return self.component.paths or f"{literal(self.prefix)}**"

    @property
    def ignores_names(self) -> bool:
        """Whether it treats alike all files of one folder that have one suffix."""
        return all(map(_ignores_names, (self.glob, *self.component.exclude)))

    def matches(self, path: str) -> bool:
        glob = self.component.paths  # a family's member takes all that is below its folder
        return (
            path.startswith(self.prefix)
            and (glob is None or matcher(glob)(path))
            and not any(matcher(excluded)(path) for excluded in self.component.exclude)
        )


class Ownership:
    def __init__(self, spec: Spec, repo_names: Set[str], directories: Set[str]) -> None:
        """`repo_names` are this repository's id and the path of its origin."""
        self.components: dict[str, str] = {}
        self._claims: dict[str, list[_Claim]] = defaultdict(list)  # by their prefix's folder
        self._by_folder: dict[str, list[_Claim]] = {}
        self._owners: dict[str, tuple[str, ...]] = {}
        self._by_suffix: dict[tuple[str, str], tuple[str, ...]] = {}  # for a folder's files
        for component in spec.components.values():
            if component.paths is not None:
                self.components[component.name] = component.name
            if lives_here(spec, component, repo_names):
                for claim in _claims_of(component, directories):
                    self.components[claim.name] = component.name
                    self._claims[claim.prefix.rpartition("/")[0]].append(claim)

    def owners(self, path: str) -> tuple[str, ...]:
        """Returns the file's components. There are several where globs cross or are equal."""
        if path not in self._owners:
            spelt = composed(path)
            folder, suffix = spelt.rpartition("/")[0], suffix_of(spelt)
            if (owners := self._by_suffix.get((folder, suffix))) is None:
                candidates = self._candidates(folder)
                claims = [claim for claim in candidates if claim.matches(spelt)]
                if len(claims) > 1:
                    claims = [claim for claim in claims if claim.component.exclusive] or claims
                if len(claims) > 1:
                    claims = _innermost(claims, suffix)
                owners = tuple(sorted({claim.name for claim in claims}))
                # At the top, a name's leading dot matters too.
                if folder and all(claim.ignores_names for claim in candidates):
                    self._by_suffix[folder, suffix] = owners
            self._owners[path] = owners
        return self._owners[path]

    def folders(self) -> dict[str, str]:
        """Returns the folder in which each component's glob starts."""
        return {claim.name: folder for folder, claims in self._claims.items() for claim in claims}

    def below(self, folder: str) -> set[str]:
        """Returns the components whose globs start inside this folder."""
        claims = (claim for claims in self._claims.values() for claim in claims)
        return {claim.name for claim in claims if claim.prefix.startswith(f"{folder}/")}

    def _candidates(self, folder: str) -> list[_Claim]:
        """Returns the claims that could match in `folder`."""
        if folder not in self._by_folder:
            above = (self._claims.get(parent, ()) for parent in upwards(folder))
            self._by_folder[folder] = [claim for claims in above for claim in claims]
        return self._by_folder[folder]


@cache
def _ignores_names(glob: str) -> bool:
    return all(_ANY_NAME.fullmatch(pattern) for pattern in alternatives(glob))


def _innermost(claims: list[_Claim], suffix: str) -> list[_Claim]:
    from archproof.formats.glob_nesting import is_narrower

    globs = [claim.glob for claim in claims]
    return [
        claim
        for claim, outer in zip(claims, globs, strict=True)
        if not any(is_narrower(inner, outer, suffix) for inner in globs)
    ]


def lives_here(spec: Spec, component: Component, repo_names: Set[str]) -> bool:
    if component.repo is None:
        return True
    aliases, names = names_for(spec.repos[component.repo]), {n.casefold() for n in repo_names}
    if aliases[0] in names or not answers_to(names, aliases):
        return aliases[0] in names
    # `backend/api` is not `acme/backend/api` to a spec that declares them both.
    paths = (remote_path(repo.url).casefold() for repo in spec.repos.values())
    return not any("/" in path and path in names for path in paths)


def names_for(repo: Repo) -> tuple[str, ...]:
    """Returns what a declared repository may be called, the surest first."""
    return aliases_of(remote_path(repo.url), repo.name)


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
            name = member_name(component.name, ".".join(segments[start : len(segments) - after]))
            yield _Claim(f"{folder}/", name, component)
