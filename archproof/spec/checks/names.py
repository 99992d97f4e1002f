"""Every name that a spec uses must be declared, and be of the kind that its place needs."""

from collections.abc import Collection

from archproof.model.errors import did_you_mean
from archproof.spec.checks.scope import Declarations
from archproof.spec.problems import Problems
from archproof.spec.syntax import Namespace, NameUse, SelectorUse
from archproof.spec.tokens import Token, quoted
from archproof.spec.vocabulary import GENERIC_ARITY, RESOURCE_TYPES, ROLES

_LABELS = ("classification", "jurisdiction")


class NameCheck:
    def __init__(self, scope: Declarations, problems: Problems, *, all_files_read: bool) -> None:
        self._scope = scope
        self._problems = problems
        self._all_files_read = all_files_read
        data_types, components = scope.data_types.values(), scope.components.values()
        self._known: dict[Namespace, Collection[str]] = {
            "entity": {*scope.components, *scope.nodes, *scope.resources},
            "component": scope.components,
            "node": scope.nodes,
            "repo": scope.repos,
            "contract": scope.contracts,
            "enum": scope.enums,
            "type": scope.type_names,
            "data type": scope.data_types,
            "data type or component": {*scope.data_types, *scope.components},
            "classification": {
                type_name.classification for type_name in data_types if type_name.classification
            },
            "jurisdiction": {
                type_name.jurisdiction for type_name in data_types if type_name.jurisdiction
            },
        }
        self._groups = {
            "role": {component.role for component in components if component.role},
            "layer": {component.layer for component in components if component.layer},
            "resource": {
                *scope.resources,
                *(resource.type for resource in scope.resources.values()),
            },
        }

    def name(self, use: NameUse) -> None:
        namespace, name = use
        known = self._known[namespace]
        if namespace == "repo" and name.text in known and self._scope.repos[name.text].is_pattern:
            message = f"a component lives in one repository, but {name} is a pattern"
            self._problems.error(name, message, "without 'repo' it has files in each of them")
        if name.text in known or name.text in self._scope.lost_names:
            return
        if namespace in _LABELS:
            if not self._scope.may_lack("data"):
                self._report_absent(name, f"no data type has the {namespace} {name}", known)
        elif namespace == "type" and name.text in GENERIC_ARITY:
            self._problems.error(name, f"{name} needs its type arguments, between '<' and '>'")
        elif namespace in ("component", "node") and (actual := self._scope.keyword_of(name.text)):
            self._problems.error(name, f"{name} is a {actual}, but a {namespace} is needed here")
        else:
            what: str = "component, node or resource" if namespace == "entity" else namespace
            if namespace in ("entity", "component") and self._scope.symbols:
                what, known = f"{what} or set of symbols", {*known, *self._scope.symbols}
            self._report_absent(name, f"unknown {what} {name}", known)

    def selector(self, use: SelectorUse) -> None:
        wanted, selector, name, _ = use
        if selector.by in self._groups:
            self._group(use)
        if selector.by != "name":  # the other kinds depend on the rule, so `rule_sense` has them
            return
        if name.text in self._scope.symbols and wanted != "node":
            if selector.name != name.text:
                self._problems.error(name, f"{name} is a set of symbols, so it has no members")
            return  # `symbol_sets` checks that its rule takes one
        self.name(NameUse(wanted, name))
        if selector.name != name.text and name.text in self._known[wanted]:
            family = self._scope.components.get(name.text)
            if not (family and family.each) and ("component", name.text) not in self._scope.broken:
                message = f"{quoted(selector.name)} names a member, but {name} has no 'each'"
                self._problems.error(name, message)

    def _group(self, use: SelectorUse) -> None:
        wanted, selector, name, _ = use
        if selector.by == "resource" and wanted != "entity":
            message = f"{quoted(selector)} selects resources, but a {wanted} is needed here"
            self._problems.error(name, message)
            return
        if selector.by == "role" and not self._problems.require_one_of(name, "role", ROLES):
            return
        known = self._groups[selector.by]
        holder = "resource" if selector.by == "resource" else "component"
        if name.text in known or self._scope.may_lack(holder):
            return
        if selector.by != "resource":
            message = f"no component has the {selector.by} {name}"
        elif name.text in RESOURCE_TYPES:
            message = f"no resource has the type {name}"
        else:
            message = f"unknown resource or resource type {name}"
        self._report_absent(name, message, known)

    def _report_absent(self, name: Token, message: str, known: Collection[str]) -> None:
        # A file that failed to import may well declare it, unless it looks like a misspelling.
        if self._all_files_read or did_you_mean(name.text, known):
            self._problems.error(name, message, near=known)
