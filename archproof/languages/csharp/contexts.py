"""The database of an Entity Framework context, which is often chosen in another file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from archproof.languages import is_test
from archproof.languages.names.accesses import Clients
from archproof.languages.names.index import Entry, Outline
from archproof.languages.names.lookup import SymbolTable
from archproof.languages.names.outline import last_of, shown
from archproof.languages.names.survey import Survey
from archproof.languages.relational import ANY_RELATIONAL
from archproof.model.facts import Fact
from archproof.model.refs import DatastoreRef

# Providers put their set-up calls here, and a web project opens these without a `using`.
SET_UP_NAMESPACES = (
    "Microsoft.EntityFrameworkCore",
    "Microsoft.Extensions.DependencyInjection",
    "Microsoft.Extensions.Hosting",
)


class Contexts:
    def __init__(self, table: SymbolTable, clients: Clients) -> None:
        self._table, self._clients = table, clients

    def accesses(self, survey: Survey) -> Iterator[Fact]:
        """A file that declares or names a context accesses its database."""
        own = (each for entries in survey.lookup.outline.entries.values() for each in entries)
        lines = {each: each.declared.line for each in own if each.declared.bases} | survey.types
        for entry, line in lines.items():
            bases = survey.lookup.outside_bases(entry.full_name, [entry])
            if any(last_of(shown(base)).endswith("DbContext") for base in bases):
                name = shown(entry.declared.name)
                for technology, file in self._databases(survey, entry).items():
                    where = f", which {file} configures for {technology}" if file else ""
                    evidence = f"Uses the Entity Framework context '{name}'{where}"
                    yield Fact(
                        "accesses_technology", line, evidence, target=DatastoreRef(technology)
                    )

    def _databases(self, survey: Survey, context: Entry) -> dict[str, str]:
        """Each technology, with the file that chooses it."""
        ancestry = survey.lookup.ancestry(context.full_name, [context])
        for parts in ancestry:
            chosen = [each for part in parts for each in self._choices.get(_key(part), ())]
            # Tests swap the database, which says nothing about the product.
            in_product = [each for each in chosen if not is_test(each[1])]
            in_file = [each for each in chosen if each[1] == survey.path]
            if found := (in_file if is_test(survey.path) else []) or in_product:
                return dict(reversed(found))
        return {ANY_RELATIONAL: ""}

    @cached_property
    def _choices(self) -> dict[tuple[str, str], list[tuple[str, str]]]:
        # The host that configures a context references its project, and not the other way round.
        self._table.index.load(self._table.project.with_suffix(".cs"))
        found: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        for path, outline in sorted(self._table.index.outlines.items()):
            for context, technologies in self._choices_in(outline):
                found[_key(context)] += [(technology, path) for technology in technologies]
        return found

    def _choices_in(self, outline: Outline) -> Iterator[tuple[Entry, list[str]]]:
        calls = outline.notes.get("calls", ())
        in_file = self._technologies(name for _, name in calls if name.startswith("Use"))
        for scope, name, beside in outline.notes.get("contexts", ()):
            for context in self._table.lookup(outline).resolve(scope, name, "type").types:
                yield context, self._technologies(beside) or in_file
        for scope, name in calls if in_file else ():  # as in `OnConfiguring`
            container, _, own = outline.scopes[scope].container.rpartition(".")
            for context in outline.entries.get((container, own), ()):
                yield context, self._technologies([name])

    def _technologies(self, calls: Iterable[str]) -> list[str]:
        facts = (
            self._clients.access(namespace, name)
            for name in dict.fromkeys(calls)
            for namespace in SET_UP_NAMESPACES
        )
        return [fact.technology for fact in facts if fact and fact.technology]


def _key(entry: Entry) -> tuple[str, str]:
    return entry.outline.units[0], entry.full_name
