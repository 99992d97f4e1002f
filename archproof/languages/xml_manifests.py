"""Build files in XML. They are untrusted, so nothing that they ask for is followed."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from archproof.languages.manifests import BadManifest


def xml_root(text: str | None) -> Element:
    """Returns the document with namespaces dropped from its tags. Entities are never expanded."""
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
