"""Build files are untrusted data: these read them without following anything that they ask for."""

from collections import deque
from collections.abc import Callable, Container, Iterable
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from archproof.model.folders import is_outside, join, parent, upwards


class BadManifest(Exception):
    """Its message says what is wrong, and follows the file's name."""


def xml_root(text: str | None) -> Element:
    """The document with namespaces dropped from its tags. Entities are never expanded."""
    if text is None:
        raise BadManifest("cannot be read")

    def refuse(*_: object) -> None:
        raise BadManifest("declares XML entities, which are not expanded")

    builder = TreeBuilder()
    parser = expat.ParserCreate("utf-8")  # the text is decoded, whatever its prolog says
    parser.StartElementHandler = lambda tag, keys: builder.start(tag.rpartition(":")[2], keys)
    parser.EndElementHandler = lambda tag: builder.end(tag.rpartition(":")[2])
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = refuse
    parser.UseForeignDTD(True)  # so that `&oslash;`, which Maven allows, is skipped
    try:
        parser.Parse(text.lstrip().encode(errors="replace"), True)
    except expat.ExpatError as error:
        raise BadManifest(f"is not valid XML: {error}") from None
    return builder.close()


def inside(folder: str, path: str) -> str | None:
    """A path written in `folder`, from the repository's root, or None if it leaves it."""
    found = join(folder, path.strip())
    return None if is_outside(found) else found


def nearest_folder(path: str, folders: Container[str]) -> str | None:
    return next((folder for folder in upwards(parent(path)) if folder in folders), None)


def distances(start: str, neighbours: Callable[[str], Iterable[str]]) -> dict[str, int]:
    """All that `start` reaches, itself included, with the number of steps."""
    found, pending = {start: 0}, deque([start])
    while pending:
        current = pending.popleft()
        for neighbour in neighbours(current):
            if neighbour not in found:
                found[neighbour] = found[current] + 1
                pending.append(neighbour)
    return found
