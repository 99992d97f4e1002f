"""Whether a caller has followed a change of shape."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from archproof.extract.edited_code import EditedCode
from archproof.extract.endpoints.sent import Part, SentParts
from archproof.links.readers import letters, lines_hurt
from archproof.links.services import home_of
from archproof.links.shapes import WHOLE, Break
from archproof.links.values import FileSet, Profile, Site
from archproof.model.errors import ArchproofError
from archproof.model.fact_data import EndpointData

_REQUEST_PLACES = ("request", "query", "header")


class Requests:
    """What calls are seen to send. It is read from their files, and only when a change asks."""

    def __init__(self, files_in: Callable[[str], FileSet]) -> None:
        self._files_in, self._parts_in = cache(files_in), cache(self._read)

    def holds_what_is_required(self, change: Break, call: Site) -> bool:
        return change.change == "is newly required" and self._holds(change, call)

    def holds_what_was_removed(self, change: Break, call: Site) -> bool:
        return change.change == "was removed" and self._holds(change, call)

    def _holds(self, change: Break, call: Site) -> bool:
        if (part := _part_of(change)) is None:
            return False
        try:
            parts = self._parts_in(call.repo_id, call.placed.file)
        except (ArchproofError, RecursionError):
            return False
        return part in parts.at(call.fact.line, call.address.name)

    def _read(self, repo_id: str, path: str) -> SentParts:
        return SentParts(path, self._files_in(repo_id).read(path) or b"")


def _part_of(change: Break) -> Part | None:
    place, _, name = change.field.replace("[]", "").partition(".")
    if change.address.kind != "http" or place not in _REQUEST_PLACES:
        return None
    if place == "request":
        return (place, *filter(None, name.split(".")))
    return place, name.lower() if place == "header" else name


def required_name(change: Break) -> str:
    """The letters of the field or parameter that a caller now has to send, if any."""
    part = _part_of(change) if change.change == "is newly required" else None
    return letters(part[-1]) if part and len(part) > 1 else ""


def names_what_is_gone(change: Break, consumer: Site) -> bool:
    """No edit excuses a caller that is still seen to read what was removed."""
    is_decided = change.change.startswith("was removed") or change.address.kind == "graphql"
    data = consumer.fact.data_of(EndpointData)
    if change.field == WHOLE or not (is_decided and (change.hurts or change.response_path)):
        return change.field == WHOLE
    naming = tuple(read._replace(escapes=False) for read in data.reads or ())
    fact = consumer.fact._replace(data=data._replace(reads=naming))
    return bool(lines_hurt(change, consumer._replace(placed=consumer.placed._replace(fact=fact))))


class Edits:
    """The edits between two states of a consumer's repository."""

    def __init__(self, old: FileSet, new: FileSet, changed: Sequence[str], profile: Profile):
        self._code, self._profile = EditedCode(old.read, new.read, changed), profile

    def may_adapt(
        self, call: Site, reading: Iterable[tuple[str, int]], required: Iterable[str]
    ) -> bool:
        """Whether the code of the call, of these lines or of their models has changed.

        That code must also have each name that is newly required. It is a sign, and no proof.
        """
        home = home_of(call.placed.file, self._profile)
        places = {(call.placed.file, call.fact.line), *reading}
        try:
            edited = self._code.around(places, lambda path: home_of(path, self._profile) == home)
        except ArchproofError:
            return False
        words = {letters(token.decode(errors="replace")) for code in edited for token in code}
        return bool(edited) and all(any(name in word for word in words) for name in required)
