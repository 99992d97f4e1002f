"""The entities that Backstage's `catalog-info.yaml` files declare."""

from collections.abc import Iterator
from typing import get_args

from archproof.deployment.files import Files
from archproof.model.deployment import (
    NO_OWNER,
    NODE_ANNOTATION,
    CatalogEntry,
    CatalogReference,
    CatalogRelation,
)

CATALOG_FILE = r"(?:.*[.-])?catalog-info\.ya?ml"


def catalog_entries(files: Files) -> Iterator[CatalogEntry]:
    for path in files.named(CATALOG_FILE):
        from archproof.formats.yaml_tree import Table

        for document in files.documents(path):
            if not isinstance(document, Table) or "kind" not in document:
                continue
            metadata, spec = document.table("metadata"), document.table("spec")
            if not (name := metadata.text("name")):
                files.add_gap(path, document.line, "a catalog entity has no `metadata.name`")
                continue
            owners = map(short_name, spec.texts("owner"))
            yield CatalogEntry(
                kind=(document.text("kind") or "").lower(),
                name=name,
                file=path,
                line=metadata.lines["name"],
                type=spec.text("type"),
                owner=next((owner for owner in owners if owner != NO_OWNER), None),
                system=next(map(short_name, spec.texts("system")), None),
                tags=metadata.texts("tags"),
                references=tuple(
                    CatalogReference(relation, target, path, line)
                    for relation in get_args(CatalogRelation)
                    for target, line in spec.texts_with_lines(relation)
                ),
                namespace=metadata.text("namespace") or "default",
                title=metadata.text("title"),
                node_id=metadata.table("annotations").text(NODE_ANNOTATION),
            )


def short_name(reference: str) -> str:
    """`group:default/payments` and `@acme/payments` are both `payments`."""
    return reference.rpartition(":")[2].rpartition("/")[2].removeprefix("@")
