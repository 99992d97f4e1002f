"""Fits one revision's spec to another revision, in which some of its folders have moved.

Otherwise a rule would lose sight of a folder that moved, or take its files for a neighbour's.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from archproof.extract.renames import renames_between
from archproof.formats.globs import matcher
from archproof.formats.path_patterns import is_regex
from archproof.source import Source
from archproof.spec.declarations import Component, Spec

_WILDCARDS = re.compile(r"[*?\[\]{}()!,\\]")


class _Glob(NamedTuple):
    text: str
    place: str  # where the spec writes it: a component and a field, or a block
    selects_folders: bool = False

    def among(self, paths: Iterable[str]) -> set[str]:
        pattern = f"{self.text.rstrip('/')}/**" if self.selects_folders else self.text
        return set(filter(matcher(pattern), paths))


class _Change(NamedTuple):
    kept: frozenset[str]
    deleted: frozenset[str]
    added: frozenset[str]
    renames: Mapping[str, str]


def fitted_to(spec: Spec, before: Source, after: Source, own_spec: Spec | None) -> Spec:
    """`spec` belongs to the files of `before`, and `own_spec` to those of `after`."""
    old, new = before.listing.files, after.listing.files
    if own_spec is None or own_spec.digest == spec.digest or old <= new or new <= old:
        return spec
    change = _Change(old & new, old - new, new - old, renames_between(before, after, old - new))
    globs = dict.fromkeys(_globs(spec))
    rewritten = [glob for glob in dict.fromkeys(_globs(own_spec)) if glob not in globs]
    # If a component's declaration is unchanged, files that left it were meant to leave.
    settled = {
        glob for component in _unchanged(spec, own_spec) for glob in _component_globs(component)
    }
    moved = {
        glob: successor
        for glob in globs
        if glob not in settled and (successor := _successor(glob, rewritten, change))
    }
    return _with_globs(spec, moved) if moved else spec


def _successor(glob: _Glob, rewritten: list[_Glob], change: _Change) -> str | None:
    """Finds a glob for the files that left `glob`, which treats all other files as it does."""
    deleted = glob.among(change.deleted)
    if not deleted:
        return None
    renames = {old: new for old, new in change.renames.items() if old in deleted}
    kept, added = glob.among(change.kept), glob.among(change.added)
    candidates = [option for option in rewritten if option.selects_folders == glob.selects_folders]
    candidates.sort(key=lambda option: option.place != glob.place)
    # The glob that merely moves along comes first, since the spec's own may also be narrower.
    # It comes last if files from elsewhere have moved into the same folder.
    along = list(dict.fromkeys(_along_renames(glob, renames)))
    other_moved = [new for old, new in change.renames.items() if old not in deleted]
    candidates = [
        *(option for option in along if not option.among(other_moved)),
        *candidates,
        *along,
    ]
    followed = {option: len(option.among(renames.values())) for option in candidates}
    for candidate in sorted(candidates, key=lambda option: -followed[option]):
        # A file that was edited as it moved is not seen as renamed, so the same place counts too.
        is_related = candidate.place == glob.place or 2 * followed[candidate] > len(deleted)
        takes_more = candidate.among(change.added) - added
        if is_related and takes_more and candidate.among(change.kept) == kept:
            return _with_remainder(candidate, along, set(renames.values()), other_moved)
    return None


def _with_remainder(
    glob: _Glob, along: list[_Glob], moved: set[str], other_moved: list[str]
) -> str:
    """A folder that was split has moved to several places, and the rule follows it to each."""
    texts, left = [glob.text], moved - glob.among(moved)
    for other in () if glob.selects_folders else along:
        if (taken := other.among(left)) and not other.among(other_moved):
            texts.append(other.text)
            left -= taken
    return glob.text if len(texts) == 1 else f"{{{','.join(texts)}}}"


def _along_renames(glob: _Glob, renames: Mapping[str, str]) -> Iterator[_Glob]:
    """Moves the glob to each folder that its files went to, in case the spec did not follow."""
    text = glob.text.removeprefix("./")
    for old, new in renames.items():
        source, target = old.split("/"), new.split("/")
        if old != text:
            source, target = source[:-1], target[:-1]
        while source and target and source[-1] == target[-1]:
            source, target = source[:-1], target[:-1]
        segments = text.split("/")
        if segments[: len(source)] == source:
            escaped = [_WILDCARDS.sub(r"\\\g<0>", segment) for segment in target]
            yield _Glob("/".join([*escaped, *segments[len(source) :]]), "", glob.selects_folders)


def _unchanged(spec: Spec, other: Spec) -> Iterator[Component]:
    for name, component in spec.components.items():
        twin = other.components.get(name)
        if twin and component == twin._replace(span=component.span):
            yield component


def _globs(spec: Spec) -> Iterator[_Glob]:
    for component in spec.components.values():
        yield from _component_globs(component)
    for rule in spec.rules:
        for ignored in rule.ignored_imports:
            for end, pattern in (("source", ignored.source), ("target", ignored.target)):
                if not is_regex(pattern):
                    yield _Glob(pattern, f"{rule.block} ignore {end}")


def _component_globs(component: Component) -> Iterator[_Glob]:
    name = component.name
    yield _Glob(component.paths or component.each or "", name, component.each is not None)
    yield from (_Glob(text, f"{name} exclude") for text in component.exclude)
    yield from (_Glob(text, f"{name} public") for text in component.public)


def _with_globs(spec: Spec, moved: Mapping[_Glob, str]) -> Spec:
    texts = {(glob.place, glob.text): successor for glob, successor in moved.items()}

    def now(place: str, text: str) -> str:
        return texts.get((place, text), text)

    components = {
        name: component._replace(
            paths=component.paths and now(name, component.paths),
            each=component.each and now(name, component.each),
            exclude=tuple(now(f"{name} exclude", text) for text in component.exclude),
            public=tuple(now(f"{name} public", text) for text in component.public),
        )
        for name, component in spec.components.items()
    }
    rules = []
    for rule in spec.rules:
        lines = (
            line._replace(
                source=now(f"{rule.block} ignore source", line.source),
                target=now(f"{rule.block} ignore target", line.target),
            )
            for line in rule.ignored_imports
        )
        rules.append(rule._replace(ignored_imports=tuple(lines)))
    # Graphs are cached by the digest, and this spec gives files other owners.
    digest = hashlib.sha256(f"{spec.digest}{sorted(texts.items())}".encode()).hexdigest()
    return spec._replace(digest=digest, components=components, rules=tuple(rules))
