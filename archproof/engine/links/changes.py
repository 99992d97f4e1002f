"""Whether a change could take anything away. Most cannot, and their checks then link nothing."""

import re
from collections.abc import Set

from archproof.engine.new_files import is_of_a_tool, may_be_configuration, may_shadow
from archproof.engine.revisions import Revision
from archproof.extract.project import content_id_of
from archproof.languages import BY_SUFFIX, is_test, suffix_of
from archproof.model.errors import ArchproofError
from archproof.model.exemptions import BASELINE, WAIVERS
from archproof.source import Source, Unreadable
from archproof.source.objects import GitTree
from archproof.source.version import extractor_version, snapshot_version
from archproof.spec.declarations import Spec

_INERT = (
    *(".ag", ".md", ".rst", ".adoc", ".po", ".css", ".scss", ".less", ".lock", ".gitignore"),
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".webp", ".pdf", ".woff", ".woff2"),
    *("LICENSE", "README", "CODEOWNERS", BASELINE, WAIVERS),
)
_SETTINGS_CODE = re.compile(r"(?:^|[/_.])(?:settings|config|initializers)(?:/[^/]+)?\.\w+$")


def may_take_away(new: Revision, spec: Spec, commit: str, suspects: Set[str]) -> bool:
    """`suspects` hold at least the paths at which `new` differs from the commit."""
    if not (paths := sorted(p for p in suspects if not (p.endswith(_INERT) or is_test(p)))):
        return False
    old: Source
    if new.checkout.is_asked_often:  # Listing all of the commit once spares two runs of git.
        old = new.repository.workspace.commit(commit)
    else:
        old = GitTree.of_commit(new.checkout.require_git(), commit, paths)
    added = {p for p in suspects if p not in old.listing.files and p in new.listing.files}
    if any(may_shadow(path, new.listing, added) for path in paths if path in added):
        return True
    for path in (p for p in paths if not _only_grows(old, new, p, False)):
        has_no_links = new.repository.workspace.cache.get([_key(new, spec, commit)])
        if not (has_no_links and _only_grows(old, new, path, True)):
            return True
    return False


def note_without_inner_links(new: Revision, spec: Spec, commit: str) -> None:
    """No service of that commit calls another, so no function's body can break one."""
    new.repository.workspace.cache.put({_key(new, spec, commit): True})


def _key(new: Revision, spec: Spec, commit: str) -> str:
    return f"{snapshot_version()}:no-inner-links:{commit}:{spec.digest}:{new.checkout.root}"


def _only_grows(old: Source, new: Revision, path: str, skips_bodies: bool) -> bool:
    """An edited file that is no code may be a setting, a gateway's routes or a schema."""
    sides = old, new.source
    was, now = (content_id_of(side, path) if path in side.listing.files else "" for side in sides)
    if was == now:  # What is no regular file may be a symlink or a submodule.
        listings = (side.listing for side in sides)
        return len({(each.links.get(path), each.submodules.get(path)) for each in listings}) == 1
    from archproof.extract.migrations.paths import series_of

    if not now or series_of(path) is not None:
        return False
    if was == "" and is_of_a_tool(path):
        return True
    if (suffix := suffix_of(path)) not in BY_SUFFIX:
        return was == "" and not may_be_configuration(path)
    traits = skips_bodies, _SETTINGS_CODE.search(path) is not None

    def compare() -> bool:
        from archproof.extract.additions import only_adds

        return only_adds(suffix, before, after.content, *traits)

    try:
        before, after = b"" if was == "" else old.read(path).content, new.source.read(path)
        # Each check until the next commit asks about this file again.
        key = f"{extractor_version()}:only-adds:{suffix}:{was}:{after.id}:{traits}"
        return new.repository.workspace.cache.result_of(key, compare)
    except (ArchproofError, Unreadable):
        return False
