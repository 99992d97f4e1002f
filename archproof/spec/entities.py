"""What the names and selectors in a rule stand for, in one repository."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cached_property

from archproof.formats.globs import alternatives
from archproof.model.errors import ArchproofError, unknown_name
from archproof.model.graph import Outline
from archproof.model.refs import family_of, member_of
from archproof.spec.declarations import (
    Component,
    DataType,
    Infrastructure,
    Labels,
    Spec,
    selectors_behind,
)
from archproof.spec.rules import LABEL_KINDS, Rule, Selector, selectors_of

_ROUTERS = ("load_balancer", "api_gateway", "cdn", "service_mesh")


def is_router(spec: Spec, component: Component) -> bool:
    return component.runs_on is not None and spec.nodes[component.runs_on].type in _ROUTERS


def fits(pattern: str, names: Iterable[str]) -> bool:
    """Whether the glob of a selector matches one of these names, in any case."""
    globs = alternatives(pattern.casefold())
    return any(fnmatchcase(name.casefold(), glob) for name in names for glob in globs)


def names_of_owner(owner: str) -> list[str]:
    """`@acme/payments` and `group:default/payments` are both also called `payments`."""
    handle = owner.removeprefix("@")
    return [owner, handle, f"@{handle}", handle.rpartition("/")[2].rpartition(":")[2]]


def declarations_for(selector: Selector, components: Mapping[str, Component]) -> list[Component]:
    """The declarations that a selector touches. A member stands for its family."""
    name, by, exceptions = selector
    if by == "name":
        touched = [declared] if (declared := components.get(family_of(name))) else []
    else:
        touched = [component for component in components.values() if _has(component, selector)]
    # To take out one member leaves the rest of its family.
    whole = (part for part in exceptions if part.by != "name" or not member_of(part.name))
    excepted = {
        component.name for part in whole for component in declarations_for(part, components)
    }
    return [component for component in touched if component.name not in excepted]


def _has(component: Component, selector: Selector) -> bool:
    match selector.by:
        case "role":
            return component.role == selector.name
        case "layer":
            return component.layer == selector.name
    owners = (component.owner,) if component.owner else ()
    return selector.by == "all" or carries(Labels(component.tags, owners), selector)


def carries(labels: Labels, selector: Selector) -> bool:
    if selector.by == "owner":
        return any(fits(selector.name, names_of_owner(owner)) for owner in labels.owners)
    return selector.by == "tag" and fits(selector.name, labels.tags)


class Entities:
    noun = "Component"  # what a message calls one of `components`

    def __init__(self, spec: Spec, outline: Outline) -> None:
        self.spec = spec
        self.outline = outline
        self.components = frozenset(outline.components)
        self._members: dict[str, list[str]] = {name: [] for name in spec.components}
        self._selected: dict[Selector, frozenset[str]] = {}
        for name, declaration in outline.components.items():
            self._members[declaration].append(name)

    def declaration(self, component: str) -> Component:
        return self.spec.components[self.outline.components[component]]

    @cached_property
    def shares_spec(self) -> bool:
        """Whether the spec covers several repositories, and names this one as one of them."""
        return any(paths and self.declaration(n).repo for n, paths in self.outline.files.items())

    def select(self, *selectors: Selector) -> frozenset[str]:
        for selector in selectors:
            if selector not in self._selected:
                base, *exceptions = selector.parts
                self._selected[selector] = frozenset(self._select(base)) - self.select(*exceptions)
        selected = [self._selected[wanted] for wanted in selectors]
        return selected[0] if len(selected) == 1 else frozenset[str]().union(*selected)

    def declared_by(self, selector: Selector) -> list[Component]:
        """Returns the declarations that a selector names, even that of a family with no member."""
        declared = declarations_for(selector, self.spec.components)
        labelled = sorted(self.select(selector)) if selector.by in LABEL_KINDS else ()
        return list({c.name: c for c in (*declared, *map(self.declaration, labelled))}.values())

    def unlisted(self, allowed: Iterable[Selector]) -> frozenset[str]:
        """Returns what an allow-list forbids."""
        return self.components - self.select(*allowed)

    def are_subject_to(self, rule: Rule) -> bool:
        return not rule.needs_no_component

    @cached_property
    def hosts(self) -> Mapping[str, Infrastructure]:
        """Where each entity takes its trust and auth from."""
        nodes = self.spec.nodes
        placed = ((name, self.declaration(name).runs_on) for name in self.components)
        return {
            **nodes,
            **self.spec.resources,
            **{name: nodes[n] for name, n in placed if n in nodes and n},
        }

    def trusted_as(self, level: str) -> frozenset[str]:
        return frozenset(name for name, host in self.hosts.items() if host.trust == level)

    @cached_property
    def data_marked(self) -> Mapping[tuple[str, str | None], list[DataType]]:
        """The data types by ("classification", "pii") and by ("jurisdiction", "eu")."""
        by_mark: dict[tuple[str, str | None], list[DataType]] = {}
        for type_name in self.spec.data_types.values():
            by_mark.setdefault(("classification", type_name.classification), []).append(type_name)
            by_mark.setdefault(("jurisdiction", type_name.jurisdiction), []).append(type_name)
        return by_mark

    def handlers(self, data: str) -> list[str]:
        return self._handlers.get(data, [])

    @cached_property
    def _handlers(self) -> Mapping[str, list[str]]:
        by_data: dict[str, list[str]] = {}
        for name in self.outline.components:
            for data in self.declaration(name).handles:
                by_data.setdefault(data, []).append(name)
        return by_data

    def _select(self, selector: Selector) -> Iterable[str]:
        name, by, _ = selector
        if by == "name":
            if name in self._members:
                return self._members[name]
            known = (
                name in self.components or name in self.spec.nodes or name in self.spec.resources
            )
            return [name] if known else []
        if by == "resource":
            resources = self.spec.resources.values()
            return [
                resource.name for resource in resources if name in (resource.name, resource.type)
            ]
        declared = declarations_for(selector, self.spec.components)
        members = [member for component in declared for member in self._members[component.name]]
        for member, labels in self.spec.labels.items():
            if member in self.components and carries(labels, selector):
                # An owner in the spec replaces the one in the repository's files.
                members += [] if by == "owner" and self.declaration(member).owner else [member]
        return members

    def require_labels(self) -> None:
        """Only the tree knows all tags and owners, so the compiler cannot catch a misspelt one."""
        rules = (r for r in self.spec.rules if r.level == "components" and not r.is_optional)
        for rule in rules:
            for part in (part for whole in selectors_of(rule.body) for part in whole.parts):
                if part.by in LABEL_KINDS and not self.declared_by(part):
                    message = f"{rule.span.file}:{rule.span.line}: this rule is on components, and"
                    message += f" none has the {part} (if that may be, give the block"
                    message += " 'optional: true'; for all services, write 'service *' and not '*')"
                    raise ArchproofError("invalid_spec", message, rule.span)

    def require_members(self) -> None:
        """Only the tree knows a family's members, so the compiler cannot catch a misspelt one."""
        stated = ((rule, whole) for rule in self.spec.rules for whole in selectors_of(rule.body))
        behind = ((rule, selectors_behind([whole], self.spec.symbols)) for rule, whole in stated)
        named = ((rule, part) for rule, parts in behind for part in parts if part.by == "name")
        for rule, selector in named:
            family, is_member = family_of(selector.name), member_of(selector.name) is not None
            if (
                is_member
                and not self.select(selector)
                and self.spec.components[family].repo is None
            ):
                error = unknown_name("invalid_spec", "member", selector.name, self._members[family])
                where = f"{rule.span.file}:{rule.span.line}"
                raise ArchproofError(error.code, f"{where}: {error.message}", rule.span)
