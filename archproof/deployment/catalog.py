"""The entities that Backstage's `catalog-info.yaml` files declare."""

from collections.abc import Iterator

from archproof.deployment.files import Files
from archproof.model.deployment import CatalogEntry


def catalog_entries(files: Files) -> Iterator[CatalogEntry]:
    for path in files.named(r"(?:.*[.-])?catalog-info\.ya?ml"):
        from archproof.formats.yaml_tree import Table

        for document in files.documents(path):
            if not isinstance(document, Table) or "kind" not in document:
                continue
            metadata, spec = document.table("metadata"), document.table("spec")
            if not (name := metadata.text("name")):
                files.add_gap(path, document.line, "a catalog entity has no `metadata.name`")
                continue
            yield CatalogEntry(
                kind=(document.text("kind") or "").lower(),
                name=name,
                file=path,
                line=metadata.lines["name"],
                type=spec.text("type"),
                owner=next(map(short_name, spec.texts("owner")), None),
                system=next(map(short_name, spec.texts("system")), None),
                tags=metadata.texts("tags"),
                depends_on=spec.texts("dependsOn"),
                provides_apis=spec.texts("providesApis"),
                consumes_apis=spec.texts("consumesApis"),
            )


def short_name(reference: str) -> str:
    """`group:default/payments` and `@acme/payments` are both `payments`."""
    return reference.rpartition(":")[2].rpartition("/")[2].removeprefix("@")
