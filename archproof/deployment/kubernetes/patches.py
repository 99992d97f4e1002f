"""Kustomize's two kinds of patch: strategic merge, and the operations of RFC 6902."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from archproof.deployment.kubernetes.resources import Resource, Text, Unreadable, located, table_at
from archproof.formats.yaml_tree import Table

# The lists whose items are merged one by one, and the field that tells the items apart.
_MERGE_KEYS = {
    "containers": ("name",),
    "initContainers": ("name",),
    "env": ("name",),
    "volumes": ("name",),
    "volumeMounts": ("mountPath",),
    "ports": ("containerPort", "port"),
}


def patched(resources: list[Resource], documents: Sequence[Any], target: Table) -> list[Resource]:
    for patch in documents:
        results = (
            _with_patch(resource, patch) if _is_meant(resource, patch, target) else resource
            for resource in resources
        )
        resources = [resource for resource in results if resource]
    return resources


def _is_meant(resource: Resource, patch: Any, target: Table) -> bool:
    if not target:
        metadata = patch.table("metadata") if isinstance(patch, Table) else Table()
        return (
            metadata.text("name") in resource.names
            and patch.text("kind") == resource.body["kind"]
            and _fits_namespace(resource, metadata)
        )
    return (
        _fits(resource.body["kind"], target.text("kind"))
        and any(_fits(name, target.text("name")) for name in resource.names)
        and _fits_namespace(resource, target)
        and _selects(target.text("labelSelector"), resource.metadata.table("labels"))
        and _selects(target.text("annotationSelector"), resource.metadata.table("annotations"))
    )


def _fits_namespace(resource: Resource, target: Table) -> bool:
    return not resource.namespace or _fits(resource.namespace, target.text("namespace"))


def _fits(name: str, pattern: str | None) -> bool:
    """The pattern is a regular expression, which could run for ever. Its usual forms are globs."""
    choices = (pattern or ".*").strip("^$()").split("|")
    return any(
        fnmatchcase(name, choice.replace(".*", "*").replace(".+", "?*")) for choice in choices
    )


def _selects(selector: str | None, labels: Table) -> bool:
    if "(" in (selector or ""):
        raise Unreadable("this patch selects by a set of labels")
    for requirement in filter(None, (selector or "").replace(" ", "").split(",")):
        key, _, value = requirement.replace("==", "=").partition("=")
        holds = labels.get(key.strip("!")) == value if value else key.strip("!") in labels
        if holds == ("!" in key):
            return False
    return True


def _with_patch(resource: Resource, patch: Any) -> Resource | None:
    patch = _copy(patch, resource)
    if isinstance(patch, list):
        return _with_operations(resource, patch)
    if not isinstance(patch, Table):
        return resource
    # A patch with a target may bear any name, and the object keeps its own.
    patch.pop("kind", None)
    for field in ("name", "namespace"):
        patch.table("metadata").pop(field, None)
    body = _merged(resource.body, patch, "")
    return _checked(resource, body) if body is not None else None


def _with_operations(resource: Resource, operations: list[Any]) -> Resource:
    import jsonpatch

    body = _copy(resource.body, resource)
    table_at(body, "metadata", "annotations")  # Kustomize keeps its own notes there as it works.
    for operation in operations:
        try:
            if isinstance(operation, Table) and operation.text("op") == "replace":
                # Unlike the RFC, Kustomize also replaces a key that is not there.
                holder, _ = jsonpatch.JsonPointer(operation.text("path") or "").to_last(body)
                operation["op"] = "add" if isinstance(holder, dict) else "replace"
            body = jsonpatch.apply_patch(body, [operation], in_place=True)
        except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException, TypeError):
            raise Unreadable("an operation of this patch does not fit its target") from None
        if operation["op"] == "copy":  # Each one could double the object, so count it again.
            body = _copy(body, resource)
    return _checked(resource, body)


def _checked(resource: Resource, body: Any) -> Resource:
    if not (isinstance(body, Table) and isinstance(body.get("kind"), Text) and Resource(body).name):
        raise Unreadable("this patch leaves an object without a kind or a name")
    is_renamed = Resource(body).name != resource.name
    return Resource(body, resource.names if is_renamed else resource.former_names)


def _copy(value: Any, resource: Resource) -> Any:
    return located(value, lambda _: resource.location)


def _merged(original: Any, patch: Any, field: str) -> Any:
    """It is None where the patch deletes."""
    if isinstance(patch, list) and isinstance(original, list) and field in _MERGE_KEYS:
        return _merged_items(original, patch, _MERGE_KEYS[field])
    if not isinstance(patch, Table):
        return patch
    directive = patch.pop("$patch", None)
    if directive == "delete":
        return None
    table = Table()
    if isinstance(original, Table) and directive != "replace":
        table.update(original)
    for key, value in patch.items():
        table[key] = _merged(table.get(key), value, key)
        if table[key] is None:
            del table[key]
    return table


def _merged_items(original: list[Any], patch: list[Any], keys: Sequence[str]) -> list[Any]:
    def by_key(items: list[Any]) -> dict[str | None, Table]:
        tables = (item for item in items if isinstance(item, Table))
        return {next(filter(None, map(item.text, keys)), None): item for item in tables}

    changes = by_key(patch)
    is_replaced = changes.pop(None, Table()).text("$patch") == "replace"
    items = {} if is_replaced else by_key(original)
    # Kustomize puts the patch's items first, which decides what `$(NAME)` can refer to.
    merged = [_merged(items.pop(key, None), change, "") for key, change in changes.items()]
    return [item for item in (*merged, *items.values()) if item is not None]
