"""Builds each Kustomize overlay, as `kustomize build` would."""

import io
from collections.abc import Iterator, Sequence

from archproof.deployment.files import Files
from archproof.deployment.kubernetes.manifests import located_documents, manifest_resources
from archproof.deployment.kubernetes.patches import patched
from archproof.deployment.kubernetes.resources import (
    POD_TEMPLATES,
    Bundle,
    Resource,
    Text,
    Unreadable,
    located,
    pod_of,
    table_at,
    table_of,
    text_at,
)
from archproof.deployment.products import image_tag
from archproof.formats.yaml_tree import Table, documents_of
from archproof.model.errors import ArchproofError
from archproof.model.folders import join, parent

_FILE_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_NOT_APPLIED = ("replacements", "vars", "helmCharts", "generators", "transformers")
_MAX_INCLUDES = 2000
_INCLUDE_SIZE = 4000  # A longer file counts as several.
_MAX_DEPTH = 30


class Kustomizations:
    def __init__(self, files: Files, paths: Sequence[str]) -> None:
        self.used_files: set[str] = set()  # These are no manifests of their own.
        self._files, self._paths = files, paths
        self._includes = 0

    def bundles(self) -> Iterator[Bundle]:
        """One for each kustomization that no other builds on."""
        bases = {path: self._bases(path) for path in self._paths}
        included = {base for path in bases for base in bases[path] if base != path}
        # One that is included but was not built lies on a cycle, or in an unused component.
        for path in sorted(self._paths, key=included.__contains__):
            kustomization, folder = self._read(path), parent(path)
            self.used_files.update(
                join(folder, entry.text("path") or "") for entry in _patches(kustomization)
            )
            if path in self.used_files or kustomization.text("kind") == "Component":
                continue
            self._includes = 0
            is_overlay = folder and any(not base.startswith(f"{folder}/") for base in bases[path])
            variant = folder.rpartition("/")[2] if is_overlay else ""
            yield Bundle(f"kustomize {folder}", variant, self._build(path, [], ()))

    def _read(self, path: str) -> Table:
        documents = located_documents(self._files, path)
        return next((document for document in documents if isinstance(document, Table)), Table())

    def _bases(self, path: str) -> list[str]:
        targets = (join(parent(path), entry) for entry in _entries(self._read(path)))
        return list(filter(None, map(self._kustomization_in, targets)))

    def _kustomization_in(self, folder: str) -> str | None:
        paths = (join(folder, name) for name in _FILE_NAMES)
        return next((path for path in paths if path in self._files.paths), None)

    def _gap(self, path: str, value: object, reason: str) -> None:
        self._files.add_gap(path, value.location[1] if isinstance(value, Text) else None, reason)

    def _build(
        self, path: str, inherited: list[Resource], above: tuple[str, ...]
    ) -> list[Resource]:
        """A component works on the objects that it inherits. A base inherits none."""
        self.used_files.add(path)
        kustomization, resources = self._read(path), inherited
        for entry in _entries(kustomization, ("resources", "bases")):
            resources = resources + self._included(path, entry, [], above)
        for kind, field in (("ConfigMap", "configMapGenerator"), ("Secret", "secretGenerator")):
            for generator in kustomization.tables(field):
                self._generate(path, kind, generator, resources)
        for entry in _entries(kustomization, ("components",)):
            resources = self._included(path, entry, resources, above)
        for patch in _patches(kustomization):
            try:
                resources = patched(
                    resources, self._patch_documents(path, patch), patch.table("target")
                )
            except Unreadable as error:
                self._gap(path, patch.get("path") or patch.get("patch"), error.reason)
        for field in filter(kustomization.get, _NOT_APPLIED):
            tables = (table for table in self._files.documents(path) if isinstance(table, Table))
            line = next(tables).lines[field]
            self._files.add_gap(path, line, f"its `{field}` are not applied")
        return [_transformed(resource, kustomization) for resource in resources]

    def _included(
        self, path: str, entry: str, inherited: list[Resource], above: tuple[str, ...]
    ) -> list[Resource]:
        target = join(parent(path), entry)
        base = self._kustomization_in(target)
        is_file = target in self._files.paths
        self._includes += 1 + is_file * len(self._files.text(target) or "") // _INCLUDE_SIZE
        if self._includes > _MAX_INCLUDES or len(above) > _MAX_DEPTH:
            self._gap(path, entry, "the overlay includes too many files")
        elif base in (path, *above):
            self._gap(path, entry, "its bases include each other")
        elif base:
            return self._build(base, inherited, (*above, path))
        elif is_file:
            self.used_files.add(target)
            return inherited + manifest_resources(self._files, target)
        else:
            self._gap(path, entry, "this resource is remote, or is not in the repository")
        return inherited

    def _patch_documents(self, path: str, patch: Table) -> list[object]:
        if isinstance(text := patch.get("patch"), Text):
            try:
                return list(located(documents_of(path, str(text)), text.location_of_line))
            except ArchproofError:
                raise Unreadable("this patch is not valid YAML") from None
        target = join(parent(path), patch.text("path") or "")
        if target not in self._files.paths:
            raise Unreadable("this patch is not in the repository")
        self.used_files.add(target)
        return located_documents(self._files, target)

    def _generate(self, path: str, kind: str, generator: Table, resources: list[Resource]) -> None:
        name = generator.get("name")
        if not isinstance(name, Text):
            return
        data = table_of()
        data.update(self._generated_data(path, generator))
        field = "data" if kind == "ConfigMap" else "stringData"
        earlier = [other for other in resources if other.kind == kind and name in other.names]
        if earlier and generator.text("behavior") in ("merge", "replace"):
            for resource in earlier:
                if generator["behavior"] == "replace":
                    resource.body["data"] = resource.body[field] = None
                table_at(resource.body, field).update(data)
        else:
            metadata = table_of(name=name, namespace=generator.text("namespace"))
            body = table_of(kind=text_at(kind, name.location), metadata=metadata, **{field: data})
            resources.append(Resource(body))

    def _generated_data(self, path: str, generator: Table) -> Iterator[tuple[str, Text]]:
        from dotenv.parser import parse_stream

        for entry in (*generator.texts("envs"), *generator.texts("env")):
            source = join(parent(path), entry)
            for binding in parse_stream(io.StringIO(self._source_text(path, entry, source))):
                if binding.key and binding.value is not None:
                    # A binding starts with the blank lines before it.
                    written = binding.original.string
                    blank_lines = written[: len(written) - len(written.lstrip())].count("\n")
                    line = binding.original.line + blank_lines
                    yield binding.key, text_at(binding.value, (source, line))
        for literal in generator.texts("literals"):
            key, _, value = literal.partition("=")
            if isinstance(literal, Text):
                yield key, text_at(value.strip("\"'"), literal.location)
        for entry in generator.texts("files"):
            key, _, relative = entry.rpartition("=")
            source = join(parent(path), relative)
            text = _whole_file(source, self._source_text(path, entry, source))
            yield key or source.rpartition("/")[2], text

    def _source_text(self, path: str, entry: str, source: str) -> str:
        if source not in self._files.paths:
            self._gap(path, entry, "this generator's file is not in the repository")
        return self._files.text(source) or ""


def _whole_file(path: str, content: str) -> Text:
    text = text_at(content, (path, 1))
    text.locate = lambda line: (path, line)
    return text


def _entries(
    kustomization: Table, fields: Sequence[str] = ("resources", "bases", "components")
) -> list[str]:
    return [entry for field in fields for entry in kustomization.texts(field)]


def _patches(kustomization: Table) -> list[Table]:
    """Each has a `path` or a `patch`, and may have a `target`."""
    short = _entries(kustomization, ("patchesStrategicMerge", "patches"))
    return [
        *(table_of(patch=entry) if "\n" in entry else table_of(path=entry) for entry in short),
        *kustomization.tables("patches"),
        *kustomization.tables("patchesJson6902"),
    ]


def _transformed(resource: Resource, kustomization: Table) -> Resource:
    if namespace := kustomization.text("namespace"):
        resource.metadata["name" if resource.kind == "Namespace" else "namespace"] = namespace
    _add_labels(resource, kustomization.table("commonLabels"), to_selector=True)
    for labels in kustomization.tables("labels"):
        if labels.flag("includeSelectors") or labels.flag("includeTemplates"):
            _add_labels(resource, labels.table("pairs"), labels.flag("includeSelectors"))
    if resource.kind in POD_TEMPLATES:
        for container in pod_of(resource).table("spec").tables("containers"):
            for change in kustomization.tables("images"):
                _change_image(container, change)
    prefix, suffix = kustomization.text("namePrefix") or "", kustomization.text("nameSuffix") or ""
    if resource.kind == "Namespace" or not (prefix or suffix):
        return resource
    renamed = resource._replace(former_names=resource.names)
    resource.metadata["name"] = f"{prefix}{resource.name}{suffix}"
    return renamed


def _add_labels(resource: Resource, labels: Table, to_selector: bool) -> None:
    if not labels:
        return
    table_at(resource.metadata, "labels").update(labels)
    if resource.kind in POD_TEMPLATES:
        table_at(pod_of(resource), "metadata", "labels").update(labels)
    elif resource.kind == "Service" and to_selector:
        table_at(resource.body, "spec", "selector").update(labels)


def _change_image(container: Table, change: Table) -> None:
    image = (container.text("image") or "").partition("@")[0]
    name = image[: len(image) - len(image_tag(image))]
    if name == change.text("name"):
        tag = f":{change['newTag']}" if change.text("newTag") else image[len(name) :]
        container["image"] = (change.text("newName") or name) + tag
