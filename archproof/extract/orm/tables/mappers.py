"""The statements in MyBatis's XML mappers."""

from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element

from archproof.extract.orm.tables.sql import HOLE
from archproof.languages.manifests import BadManifest
from archproof.languages.xml_manifests import xml_root

_MAX_INCLUDES = 50  # in one statement. A fragment can include others, and even itself


@lru_cache(maxsize=64)
def statements_in(mapper: str, interface: str) -> dict[str, str]:
    """Returns each method's SQL, with every conditional part in it."""
    try:
        root = xml_root(mapper)
    except BadManifest:
        return {}  # the calls of its methods then have unknown tables
    if root.get("namespace", "").rpartition(".")[2] != interface:
        return {}
    fragments = {element.get("id", ""): element for element in root.iterfind("sql")}
    return {
        element.get("id", ""): " ".join(_pieces(element, fragments, iter(range(_MAX_INCLUDES))))
        for element in root
        if element.tag in ("select", "insert", "update", "delete")
    }


def _pieces(
    element: Element, fragments: dict[str, Element], includes: Iterator[int]
) -> Iterator[str]:
    if element.tag == "include":
        fragment = fragments.get(element.get("refid", ""))
        if fragment is None or next(includes, None) is None:
            yield HOLE
        else:
            yield from _pieces(fragment, fragments, includes)
    elif element.tag != "selectKey":
        keyword = element.tag if element.tag in ("where", "set") else ""
        yield element.get("prefix") or element.get("open") or keyword
        yield element.text or ""
        for inner in element:
            yield from _pieces(inner, fragments, includes)
            yield inner.tail or ""
        yield element.get("suffix") or element.get("close") or ""
