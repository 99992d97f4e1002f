"""Rules that the spec does not state, each with its own block name and its own judge."""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import NamedTuple

from archproof.engine.host import Host
from archproof.engine.trees import Tree
from archproof.model.errors import ArchproofError
from archproof.policy.search import ExtraRule
from archproof.spec.declarations import Spec

CUSTOM_RULES = ".archproof/rules"


class Occasion(NamedTuple):
    """The check for which rules are sought. They judge the base of a diff as well as `tree`."""

    host: Host
    spec: Spec
    tree: Tree
    base: Tree | None
    authority: Tree  # where files that steer the check come from: the base, if it is locked


def files_in(tree: Tree, folder: str, suffixes: tuple[str, ...]) -> dict[str, bytes]:
    """The files directly inside `folder`, in the order of their names."""
    listing = tree.source.listing
    names = [*listing.aliases, *listing.links]
    names += listing.files if folder in listing.directories else ()
    if any(f"{folder}/".startswith(f"{link}/") for link in listing.links) and (
        listing.follow(folder) is None
    ):
        raise ArchproofError("unreadable_path", f"'{folder}' is a link out of the repository")
    if tree.kind == "working_tree":  # like a spec, these count even where git ignores them
        on_disk = (tree.repository.checkout.root / folder).glob("*")
        names += {f"{folder}/{each.name}" for each in on_disk} - tree.overlaid
    paths = {p for p in names if p.endswith(suffixes) and p.rpartition("/")[0] == folder}
    return {path: tree.read(path) or b"" for path in sorted(paths)}


def _custom(occasion: Occasion) -> Iterable[ExtraRule]:
    files = files_in(occasion.authority, CUSTOM_RULES, (".lisp",))
    if not files:
        return ()
    return list(import_module("archproof.query.rules").custom_rules(files, occasion.spec))


# Each must be quick, and import nothing, where it has nothing to add.
PROVIDERS: Sequence[Callable[[Occasion], Iterable[ExtraRule]]] = (_custom,)


def extra_rules(occasion: Occasion) -> list[ExtraRule]:
    return [each for provide in PROVIDERS for each in provide(occasion)]
