"""Whether a change could take anything away. Most cannot, and their checks then link nothing."""

from archproof.engine.differences import differences
from archproof.engine.revisions import Revision
from archproof.languages import BY_SUFFIX, is_test, suffix_of
from archproof.model.errors import ArchproofError
from archproof.model.exemptions import BASELINE, WAIVERS

_INERT = (
    *(".ag", ".md", ".rst", ".adoc", ".po", ".css", ".scss", ".less", ".lock", ".gitignore"),
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".webp", ".pdf", ".woff", ".woff2"),
    *("LICENSE", "README", "CODEOWNERS", BASELINE, WAIVERS),
)


def changed_since(old: Revision, new: Revision) -> list[str]:
    if old.commit and old.commit == new.commit:
        return sorted(new.overlaid)
    return sorted(differences(old, new))


def may_take_away(old: Revision, new: Revision) -> bool:
    paths = (path for path in changed_since(old, new) if not path.endswith(_INERT))
    return not all(is_test(path) or _only_grows(old, new, path) for path in paths)


def _only_grows(old: Revision, new: Revision, path: str) -> bool:
    """Any other file than code may be a setting, a gateway's routes or a schema."""
    if suffix_of(path) not in BY_SUFFIX or path not in new.listing.files:
        return False
    from archproof.extract.additions import only_adds
    from archproof.extract.migrations.paths import series_of

    if series_of(path) is not None:
        return False
    try:
        before = old.read(path) if path in old.listing.files else b""
        return only_adds(suffix_of(path), before or b"", new.read(path) or b"")
    except ArchproofError:
        return False
