"""The names that a spec declares. All of its files share them, in any order."""

from collections.abc import Sequence
from typing import TypeVar

from archproof.spec.declarations import (
    Component,
    Contract,
    DataType,
    Enum,
    Inert,
    Infrastructure,
    Repo,
    SymbolSet,
)
from archproof.spec.entities import declarations_for
from archproof.spec.problems import Problems
from archproof.spec.rules import Selector
from archproof.spec.syntax import Block, Declaration, ParsedFile
from archproof.spec.vocabulary import SCALAR_TYPES

_Value = TypeVar("_Value")

# A rule names any of these in the same place, so they cannot share a name.
_ENTITY_KEYWORDS = ("component", "node", "resource", "symbols")


class Declarations:
    def __init__(self, files: Sequence[ParsedFile], problems: Problems) -> None:
        written = [declaration for file in files for declaration in file.declarations]
        self.declarations = _without_duplicates(written, problems)
        self.lost_names = {name for file in files for name in file.lost_names}
        self.broken = {
            (declaration.keyword, declaration.name.text)
            for declaration in written
            if not declaration.intact
        }

        self.nodes = self._by_name("node", Infrastructure)
        self.resources = self._by_name("resource", Infrastructure)
        self.components = self._by_name("component", Component)
        self.symbols = self._by_name("symbols", SymbolSet)
        self.repos = self._by_name("repo", Repo)
        self.contracts = self._by_name("contract", Contract)
        self.enums = self._by_name("enum", Enum)
        data_types = self._by_name("data", DataType)
        self.type_names = SCALAR_TYPES.union(self.enums, data_types)
        self.data_types = {
            name: self._with_labels(data_type) for name, data_type in data_types.items()
        }

        values = [declaration.value for declaration in self.declarations]
        self.inert = tuple(inert for inert in values if isinstance(inert, Inert))
        self.rules = [rule for block in values if isinstance(block, Block) for rule in block.rules]
        self._broken_keywords = {keyword for keyword, _ in self.broken}

    def may_lack(self, keyword: str) -> bool:
        """Whether an error has cost some declaration of this kind one of its properties."""
        return bool(self.lost_names) or keyword in self._broken_keywords

    def keyword_of(self, entity: str) -> str | None:
        if entity in self.components:
            return "component"
        if entity in self.symbols:
            return "set of symbols"
        if entity in self.nodes:
            return "node"
        return "resource" if entity in self.resources else None

    def components_of(self, selector: Selector) -> list[Component]:
        """The declared components that a selector touches. A member stands for its family."""
        return declarations_for(selector, self.components)

    def _by_name(self, keyword: str, kind: type[_Value]) -> dict[str, _Value]:
        return {
            declaration.name.text: declaration.value
            for declaration in self.declarations
            if declaration.keyword == keyword and isinstance(declaration.value, kind)
        }

    def _with_labels(self, data: DataType) -> DataType:
        """`classification: PII` is a field if PII is a type, and a label if it is not."""
        fields = dict(data.fields)
        labels = {"classification": data.classification, "jurisdiction": data.jurisdiction}
        for key in labels:
            field = fields.get(key)
            if field and not field.arguments and field.name not in self.type_names:
                labels[key] = fields.pop(key).name
        return DataType(data.name, fields, data.span, **labels)


def _without_duplicates(written: list[Declaration], problems: Problems) -> list[Declaration]:
    kept = []
    seen: dict[tuple[str, str], Declaration] = {}
    for declaration in written:
        keyword, name = declaration.keyword, declaration.name
        namespace = "entity" if keyword in _ENTITY_KEYWORDS else keyword
        first = seen.setdefault((namespace, name.text), declaration)
        if first is declaration or isinstance(declaration.value, Inert):
            kept.append(declaration)
            continue
        place = f"{first.name.span.file}:{first.name.span.line}"
        if keyword == "repo":  # aglc accepts this one
            problems.warning(name, f"repo {name} is already declared at {place}; this is ignored")
        elif keyword == first.keyword:
            problems.error(name, f"{keyword} {name} is already declared at {place}")
        else:
            problems.error(name, f"{keyword} {name} has the name of the {first.keyword} at {place}")
            kept.append(declaration)  # so that its uses raise no further errors
    return kept
