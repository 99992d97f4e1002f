"""Adds the queries that files run to their facts: the technologies and the tables that they use."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING

from archproof.extract.endpoints.evaluation.modules import TREES
from archproof.extract.endpoints.scans import ScanIndex
from archproof.extract.orm.calls import QueryCall, ends_like, is_of, query_calls
from archproof.extract.orm.dialects import Databases, Dialects
from archproof.extract.orm.origins import ANY_MODULE, LibraryObject, Tracer
from archproof.extract.orm.scopes import File, Scope
from archproof.languages import Language, ir, running_language
from archproof.languages.analysis import Project
from archproof.languages.relational import ANY_RELATIONAL, SQL_DATABASES
from archproof.languages.resolver import Resolver
from archproof.languages.technologies import Query
from archproof.model.fact_data import AccessData
from archproof.model.facts import Fact, FileFacts, Gap
from archproof.model.refs import DatastoreRef

if TYPE_CHECKING:
    from archproof.extract.orm.tables.analyser import TableAnalyser

_WITH_TABLES = (ANY_RELATIONAL, *SQL_DATABASES, "mongodb")


class OrmAnalyser:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._families: dict[str, _FamilyAnalyser] = {}

    def with_queries(self, files: Mapping[str, FileFacts]) -> dict[str, FileFacts]:
        completed = dict(files)
        for family, group in self._by_family(files):
            completed |= family.with_queries(group)
        return completed

    def tables(self, files: Mapping[str, FileFacts]) -> dict[str, Sequence[Fact]]:
        """Returns the table facts of files that have been through `with_queries`."""
        by_file: dict[str, Sequence[Fact]] = {}
        for family, group in self._by_family(files):
            by_file |= family.tables(group.keys())
        return by_file

    def _by_family(
        self, files: Mapping[str, FileFacts]
    ) -> list[tuple["_FamilyAnalyser", dict[str, FileFacts]]]:
        by_family: dict[str, dict[str, FileFacts]] = {}
        for path, facts in files.items():
            if facts.status != "skipped" and (language := running_language(path)):
                name = language.family.name
                if name not in self._families:
                    self._families[name] = _FamilyAnalyser(self._project, language)
                by_family.setdefault(name, {})[path] = facts
        return [(self._families[name], group) for name, group in by_family.items()]


class _FamilyAnalyser:
    def __init__(self, project: Project, language: Language) -> None:
        self._project, self._language = project, language
        self._table = project.drivers(language.ecosystem)
        self._index = ScanIndex(project, language)
        self._dialects = Dialects(project, list(self._index.paths))
        self._users = self._users_by_module()
        self._rows = [row for row in self._table.queries if any(map(self._users.get, row.modules))]
        self._files: dict[str, File] = {}
        self._known: dict[str, tuple[FileFacts, FileFacts]] = {}
        self._queries: dict[str, list[QueryCall]] = {}
        self._tables: dict[str, Sequence[Fact]] = {}

    def _users_by_module(self) -> dict[str, Set[str]]:
        """Returns the files that have every word of a library's name."""
        modules = {module for row in self._table.queries for module in row.modules}
        words = {module: re.findall(r"\w+", module) for module in modules}
        files = self._index.mentioning(word for parts in words.values() for word in parts)
        return {
            module: set.intersection(*(set(files.get(word, ())) for word in parts))
            for module, parts in words.items()
        }

    @cached_property
    def _resolver(self) -> Resolver:
        return self._index.resolver(self._project)

    @cached_property
    def _tracer(self) -> Tracer:
        return Tracer(self._language.family, self._resolver, self._table, self._file)

    @cached_property
    def _table_analyser(self) -> "TableAnalyser":
        from archproof.extract.orm.tables.analyser import TableAnalyser
        from archproof.extract.orm.tables.code import Code

        family = self._language.family
        tracer = Tracer(family, self._resolver, self._table, self._file, keeps_steps=True)
        libraries = {module for row in self._rows for module in row.modules}
        code = Code(self._project, self._index, tracer, self._load)
        return TableAnalyser(code, self._language.ecosystem, libraries)

    def _file(self, path: str) -> File:
        return self._load([path])[0]

    def _load(self, paths: Sequence[str]) -> list[File]:
        if missing := [path for path in paths if path not in self._files]:
            trees = self._project.summaries(TREES, [p for p in missing if p in self._index.scans])
            for path in missing:
                self._files[path] = File(path, ir.read_all((trees.get(path) or [()])[0]))
        return [self._files[path] for path in paths]

    def tables(self, paths: Set[str]) -> dict[str, Sequence[Fact]]:
        if not self._language.resolver:
            return {}
        analyser = self._table_analyser
        wanted = analyser.worth_reading(paths, traced=self._known.keys())
        for file in self._load([path for path in wanted if path not in self._tables]):
            calls = self._queries.get(file.path, ())
            libraries = {
                id(call.node): _library(call)
                for call in calls
                if self._technology(call) in _WITH_TABLES
            }
            self._tables[file.path] = analyser.facts(file, libraries)
        return {path: self._tables[path] for path in wanted}

    def with_queries(self, files: Mapping[str, FileFacts]) -> dict[str, FileFacts]:
        if not self._rows:
            return {}
        if self._can_narrow(files):
            files = {path: files[path] for path in sorted(self._within_reach(files))}
        elif self._language.resolver:
            self._load(list(files))  # in one batch, which is parsed in parallel
        for path, before in files.items():
            if path not in self._known or self._known[path][0] is not before:
                self._known[path] = before, self._completed(path, before)
        return {path: self._known[path][1] for path in files}

    def _can_narrow(self, files: Mapping[str, FileFacts]) -> bool:
        """Whether these files' imports show every way by which a library's objects could spread."""
        if not self._language.family.is_scripted or not files.keys() >= self._index.paths:
            return False
        if not any(fact.kind == "imports" for file in files.values() for fact in file.facts):
            return False
        # Django's `Order.objects.all()` is a query even where `Order` cannot be traced.
        anywhere = [r for r in self._rows if r.untraced == "repository" and not r.arguments]
        return not _importers_of(anywhere, files) and not self._index.mentioning(["PrismaClient"])

    def _within_reach(self, files: Mapping[str, FileFacts]) -> set[str]:
        """Returns the files that import a library, or a file which offers its objects.

        Lowering all the others would take longer than the rest of an index.
        """
        importers: dict[str | None, set[str]] = defaultdict(set)
        for path, file in files.items():
            for fact in file.facts:
                importers[fact.target_file].add(path)
        offering = _importers_of(self._rows, files)
        # These may hold a client of another driver, whose database is worked out here too.
        reached = {p for p, file in files.items() if any(f.technology for f in file.facts)}
        reached |= (fresh := offering)
        while fresh:
            candidates = {path for offer in fresh for path in importers[offer]} - offering
            reached |= candidates
            self._load(sorted(reached))
            fresh = {path for path in candidates if self._offers(path, offering)}
            offering = offering | fresh
        return reached

    def _offers(self, path: str, offering: Set[str]) -> bool:
        file = self._file(path)
        try:
            return bool(file.top.wildcards) or any(
                origin.file.path in offering
                if isinstance(origin, Scope)
                else isinstance(origin, LibraryObject) and self._is_of_library(origin)
                for origin in self._tracer.offered(file)
            )
        except RecursionError:
            return True

    def _is_of_library(self, origin: LibraryObject) -> bool:
        return any(is_of(origin, row) for row in self._rows)

    def _completed(self, path: str, before: FileFacts) -> FileFacts:
        try:
            calls = self._queries[path] = sorted(self._calls(path), key=lambda call: call.line)
        except RecursionError:
            why = "Queries may be hidden: its names lead through too many definitions"
            return before._replace(gaps=(*before.gaps, Gap("too_large", path, None, why)))
        facts = [self._narrowed(path, fact) for fact in before.facts]
        firsts: dict[tuple[str, str | None], QueryCall] = {}
        for call in calls:
            firsts.setdefault((self._technology(call), call.origin.dialect), call)
        opened = {fact.technology for fact in facts if fact.confidence == "definite"}
        for (technology, _), call in firsts.items():
            query = self._fact(path, technology, call)
            kinds = {technology, query.technology}
            # A file that opens one of the databases is taken to query that one. In C#, the fact
            # of a context is more exact than the repository's connections.
            access = query.data_of(AccessData)
            dialects = access.opened or access.configured
            is_context = self._language.family.resolves_contexts and technology == ANY_RELATIONAL
            if opened.isdisjoint([*kinds, *(SQL_DATABASES if is_context else dialects)]):
                facts = [
                    f for f in facts if f.technology not in kinds or f.confidence == "definite"
                ]
                facts.append(query)
        return before._replace(facts=tuple(facts))

    def _calls(self, path: str) -> Iterator[QueryCall]:
        if self._language.resolver:
            file = self._file(path)
            yield from query_calls(file, self._rows, self._tracer, lambda r: self._uses(path, r))
            return
        from archproof.extract.orm.swift import DATABASE_CALLS

        for method, line in self._project.summaries(DATABASE_CALLS, [path]).get(path, ()):
            for row in (row for row in self._rows if ends_like([method], row.methods)):
                yield QueryCall(line, method, row, LibraryObject(row.modules[0]))

    def _uses(self, path: str, row: Query) -> bool:
        return any(path in self._users[module] for module in row.modules)

    def _technology(self, call: QueryCall) -> str:
        module = _library(call)
        return self._table.technology_of(module, call.origin.names) or ANY_RELATIONAL

    def _fact(self, path: str, technology: str, call: QueryCall) -> Fact:
        databases = Databases()
        if technology == ANY_RELATIONAL and call.origin.dialect:
            databases = Databases([call.origin.dialect], is_fixed=True)
        elif technology == ANY_RELATIONAL:
            row = call.row
            databases = self._dialects.near(path, lambda p: self._uses(p, row), row.any_store)
        if len(databases.dialects) == 1:
            technology = databases.dialects[0]
        evidence = f"Queries {technology} with '{call.method}', through '{_library(call)}'"
        dialects = tuple(databases.dialects)
        if databases.is_fixed:
            access = AccessData(call.method, opened=dialects)
        else:
            access = AccessData(call.method, configured=dialects)
        target = DatastoreRef(technology)
        return Fact("accesses_technology", call.line, evidence, target=target, data=access)

    def _narrowed(self, path: str, fact: Fact) -> Fact:
        """A client that the file is handed, such as a `JdbcTemplate`, is one of the connections."""
        is_vague = fact.technology == ANY_RELATIONAL and fact.confidence == "definite"
        if not is_vague or not self._language.family.injects_clients:
            return fact
        if self._dialects.opens(path):
            return fact
        dialects = self._dialects.near(path, lambda _: True, any_store=False).dialects
        return fact._replace(data=AccessData(configured=tuple(dialects))) if dialects else fact


def _importers_of(rows: Sequence[Query], files: Mapping[str, FileFacts]) -> set[str]:
    packages = {
        module[: separator.start()]
        for row in rows
        for module in row.modules
        for separator in re.finditer(r"[./]|$", module)
    }
    return {p for p, file in files.items() if any(f.package in packages for f in file.facts)}


def _library(call: QueryCall) -> str:
    return call.row.modules[0] if call.origin.module == ANY_MODULE else call.origin.module
