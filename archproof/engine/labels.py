"""The tags and owners that a repository's own files give its components."""

from collections.abc import Iterator

from archproof.deployment.catalog import catalog_entries
from archproof.deployment.code_owners import CodeOwners
from archproof.deployment.files import Files
from archproof.engine.revisions import Revision
from archproof.engine.specs import ownership_in
from archproof.languages.typescript.nx import nx_projects
from archproof.model.folders import join, parent, upwards
from archproof.spec.declarations import Labels, Spec
from archproof.spec.entities import carries
from archproof.spec.rules import LABEL_KINDS, Rule, kind_of, selectors_of


def with_labels(spec: Spec, revision: Revision) -> Spec:
    """A component takes those of the project that its glob starts in."""
    files = Files.of_bytes(revision.listing.files, revision.read)
    by_folder = {project.folder: Labels(project.tags) for project in nx_projects(files)}
    for entry in catalog_entries(files):
        if entry.kind == "component":
            tags, owners = by_folder.get(parent(entry.file), Labels())
            owners += (entry.owner,) if entry.owner else ()
            by_folder[parent(entry.file)] = Labels((*tags, *entry.tags), owners)
    code_owners, labels = CodeOwners(files), {}
    for name, folder in ownership_in(revision, spec).folders().items():
        # What describes a whole repository is about its service, and not about each of its parts.
        above = (by_folder.get(place) for place in upwards(folder) if place or not folder)
        tags, owners = next(filter(None, above), Labels())
        labels[name] = Labels(tags, owners or code_owners.of(join(folder, "file")))
    return spec._replace(labels=labels, rules=tuple(_on_carriers(spec.rules, labels)))


def _on_carriers(rules: tuple[Rule, ...], labels: dict[str, Labels]) -> Iterator[Rule]:
    """The compiler took a rule on labels for one on services, as no declaration carried them."""
    for rule in rules:
        selectors = selectors_of(rule.body)
        kinds = {part.by for selector in selectors for part in selector.parts}
        may_be_both = kinds.issubset(LABEL_KINDS) and kind_of(rule.body).reads != "services"
        is_carried = any(carries(own, s) for own in labels.values() for s in selectors)
        is_both = rule.level == "services" and may_be_both and (is_carried or rule.is_optional)
        yield rule._replace(level="both") if is_both else rule
