"""Why a component's glob takes no file, or misses one. Each cause comes with its fix."""

import re

from archproof.formats.globs import literal, literal_prefix, matcher
from archproof.graph.ownership import Ownership
from archproof.model.errors import did_you_mean
from archproof.model.folders import parent
from archproof.source import Listing
from archproof.spec.declarations import Component


def why_empty(component: Component, ownership: Ownership, listing: Listing) -> tuple[str, str]:
    glob, files = written_glob(component), listing.ordered
    matched = [path for path in files if would_take(component, path)]
    if kept := [path for path in matched if not exclusion(component, path)]:
        takers = sorted({owner for path in kept for owner in ownership.owners(path)})
        cause = f"{', '.join(takers)} took its files, by a narrower glob."
        return cause, "Give it a more specific glob, or remove it."
    if matched:
        cause = f'exclude: "{exclusion(component, matched[0])}" takes out all that it matches.'
        return cause, "Narrow the exclusion."
    if near := next(filter(None, (near_miss(component, path) for path in files)), None):
        return f'Its glob "{glob}" {near[0]}.', near[1]
    prefix = literal_prefix(glob)
    place = prefix if prefix == glob else parent(prefix)
    if place in listing.directories:
        return f'Nothing in {place or "the root"} matches "{glob}".', "Correct the glob."
    if deeper := sorted(f for f in listing.directories if f.endswith(f"/{place}")):
        fix = f'Write "{literal(deeper[0].removesuffix(place))}{glob.removeprefix("./")}".'
        return f"A glob starts at the project's root, which has no {place}.", fix
    hint = did_you_mean(place, files if prefix == glob else listing.directories)
    cause = f"There is no {place}, or git ignores it."
    return cause, f"Correct the glob: {hint}" if hint else "Correct the glob, or remove it."


def written_glob(component: Component) -> str:
    return component.paths or component.each or ""


def would_take(component: Component, path: str) -> bool:
    return matcher(component.file_glob)(path)


def exclusion(component: Component, path: str) -> str | None:
    return next((glob for glob in component.exclude if matcher(glob)(path)), None)


def near_miss(component: Component, path: str) -> tuple[str, str] | None:
    """Returns how the glob just fails to match the path, and the fix."""
    glob = component.file_glob.removeprefix("./")
    if matcher(glob)(path) or glob.startswith("!"):
        return None
    if matcher(glob.lower())(path.lower()):
        return "differs in upper and lower case", "Spell it as the path is spelt."
    if matcher(glob)(path.removeprefix(".")) and "*" in glob:
        return "skips top-level names that start with a dot", "Spell the dotted name out in a glob."
    if component.each:
        is_beside = matcher(component.each.rstrip("/"))(path)
        return (
            ("makes members of folders only", "Give the file a component.") if is_beside else None
        )
    if "*" not in glob and matcher(f"{glob.rstrip('/')}/**")(path):
        return "names a folder, not its files", f'Write "{glob.rstrip("/")}/**".'
    deep = re.sub(r"(?<![^/])\*(?=[^/*]*$)", "**/*", glob).replace("**/**/", "**/")
    if matcher(deep)(path):
        return "stops at one folder's depth", f'Write "{re.sub("/[*]$", "", deep)}".'
    return None
