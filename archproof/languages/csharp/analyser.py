"""C#: names resolved through namespaces, usings and project references."""

import re
from collections.abc import Iterator, Set
from functools import cached_property

from archproof.languages.analysis import Project, Reader, SourceFile
from archproof.languages.csharp.contexts import SET_UP_NAMESPACES, Contexts
from archproof.languages.csharp.projects import Projects
from archproof.languages.csharp.syntax import CSharpWalker
from archproof.languages.names.accesses import Clients
from archproof.languages.names.analyser import NameAnalyser
from archproof.languages.names.contents import Unknown, attributed, contents_of
from archproof.languages.names.extensions import is_declared
from archproof.languages.names.index import Outline
from archproof.languages.names.lexing import words
from archproof.languages.names.lookup import Lookup, Meaning, Rules, Sight
from archproof.languages.names.outline import PERHAPS, Summary, shown
from archproof.languages.names.survey import Survey
from archproof.model.facts import Confidence, Fact, FactKind, FileFacts
from archproof.model.refs import PackageRef


def _read(suffix: str, content: bytes) -> Summary:
    summary = CSharpWalker().read(content)
    if "InternalsVisibleTo" in summary["references"]:
        summary["notes"]["has_friends"] = []
    return summary


OUTLINES = Reader("csharp-outline", _read)
_RULES = Rules(
    relative_namespaces=True,
    interfaces_lend_types=False,
    inherited_properties=words("User Request Response Url Context Database Model Session Clients"),
    final_types=words("String Int32 Int64 Boolean Double Decimal Guid DateTime TimeSpan"),
    common_members=words(
        "Add AddRange All Any Append Build Clear Clone Close Contains ContainsKey CopyTo Count "
        "Create Dispose EndsWith Equals Find First FirstOrDefault ForEach Format Get GetType "
        "GetValue IndexOf Insert Invoke Join Last Length Map Max Min Name OrderBy Read Remove "
        "Replace Select Send Set Single Skip Split StartsWith Sum Take ToArray ToDictionary ToList "
        "ToString Trim TryAdd TryGetValue TryParse Value Where Write WriteLine"
    ),
)
_STANDARD = re.compile(r"(System|Microsoft\.(CSharp|VisualBasic|Win32))(\.|$)")
# Repositories add their own extensions to these, which stay the framework's all the same.
_FRAMEWORK = re.compile(r"(System|Microsoft\.(AspNetCore|EntityFrameworkCore|Extensions))(\.|$)")


class CSharpAnalyser(NameAnalyser):
    reader: Reader[Summary] = OUTLINES

    def __init__(self, project: Project) -> None:
        super().__init__(project, OUTLINES)
        self._projects = Projects(project)
        self._sights: dict[str, Sight] = {}
        self._loaded: dict[str, list[Outline]] = {}
        self._friendly: set[str] = set()
        self._packages: dict[str, tuple[set[str], set[str]]] = {}
        self._has_all = False

    def outline(self, path: str, summary: Summary) -> Outline:
        return Outline(path, self._projects.units_of(path), summary)

    def rules(self, outline: Outline) -> Rules:
        return _RULES

    def sight(self, outline: Outline) -> Sight:
        unit = outline.units[0]
        if unit not in self._sights:
            reach = self._projects.reach(unit)
            projects = [self._projects.by_path[each] for each in reach]
            for each in reach:
                self._load(each)
            written = (i for each in self._loaded[unit] for s in each.scopes[:1] for i in s.imports)
            usings = [*projects[0].usings, *(i for i in written if "global" in i.modifier)]
            self._sights[unit] = Sight(
                {each: min(steps, 1) for each, steps in reach.items()},
                {unit, *self._friendly.intersection(reach)},
                all(project.complete for project in projects),
                list({using[:2]: using for using in usings}.values()),
            )
            names = {name for project in projects for name in project.packages}
            self._packages[unit] = names, {above for name in names for above in _prefixes(name)}
        return self._sights[unit]

    def _load(self, unit: str) -> None:
        if unit not in self._loaded:
            paths, known = self._projects.files[unit], self.index.outlines
            self.index.load(paths)
            self._loaded[unit] = outlines = [known[path] for path in paths if path in known]
            if self._projects.by_path[unit].has_friends or any(
                "has_friends" in outline.notes for outline in outlines
            ):
                self._friendly.add(unit)

    def prepare(self, container: str, far: bool) -> None:
        if far and not self._has_all:
            self.index.load(self.project.with_suffix(".cs"))
            self._has_all = True

    def may_be_far(self, lookup: Lookup, near: Meaning) -> bool:
        """Looking far reads every project, so it takes a name that no reference explains."""
        if not lookup.sight.complete:
            return True
        names = lookup.opened if near.unknown else [near.beyond]
        return any(
            not self._is_package(lookup, name) and not lookup.has_namespace(name) for name in names
        )

    def _is_package(self, lookup: Lookup, name: str) -> bool:
        """Whether the framework or a referenced package is known to have this namespace."""
        packages, above = self._packages[lookup.outline.units[0]]
        return bool(
            _FRAMEWORK.match(name)
            or packages.intersection(_prefixes(name))
            or (name in above and not lookup.has_namespace(name))
        )

    @cached_property
    def _clients(self) -> Clients:
        return Clients(self.project.drivers("nuget"))

    @cached_property
    def _contexts(self) -> Contexts:
        return Contexts(self, self._clients)

    def analyse(self, file: SourceFile, kinds: Set[FactKind]) -> FileFacts:
        survey = Survey(self, file.path, file.summary(OUTLINES))
        for problem in self._projects.by_path[survey.lookup.outline.units[0]].problems:
            survey.add_gap("invalid_manifest", None, problem)
        local = []
        for scope, statement in survey.imports():
            meaning = survey.follow(scope, statement)
            fact = self._outside(survey, shown(meaning.beyond), statement.line, "Imports")
            local += [fact] if fact and "global" not in statement.modifier else []
        survey.resolve_references()
        if "outside_names" in kinds:
            return FileFacts(tuple(self._outside_names(survey)))
        self._add_unwritten_imports(survey)
        definite = list(self._clients_in(survey, local))
        accesses = []
        if "accesses_technology" in kinds:
            definite += self._contexts.accesses(survey)
            accesses = self._clients.summed_up(definite, local)
        return survey.result(kinds, accesses)

    def _outside(self, survey: Survey, name: str, line: int, verb: str) -> Fact | None:
        """Records a name that no type of the repository has, unless it is just our namespace."""
        lookup, fact = survey.lookup, _package_fact(name, line, verb)
        if not self._is_package(lookup, name):
            if not name or lookup.has_namespace(name) or lookup.further.has_namespace(name):
                return None
            shared = [prefix for prefix in _prefixes(name) if prefix != "Microsoft"]
            roots = self._packages[lookup.outline.units[0]][1]
            if any(lookup.has_namespace(each) and each not in roots for each in shared):
                message = f"No file declares '{name}'; the build may generate it"
                survey.add_gap("unresolved_import", line, message)
                fact = fact._replace(confidence="probable")
        survey.add_package(fact)
        return fact

    def _add_unwritten_imports(self, survey: Survey) -> None:
        """Full names, and the global usings that an unknown name may come from."""
        lookup, roots = survey.lookup, self._roots(survey.lookup)
        unknown, suspects = [], []
        for reference, meaning in survey.outside:
            name = shown(meaning.beyond)
            head, dot, _ = name.partition(".")
            is_type = reference.role in ("type", "attribute")
            if reference.recovered and dot and head in roots:
                suspects.append((name, reference.line))
            if reference.recovered or reference.role == "value":
                continue
            if not meaning.unknown or (dot and head in roots):
                self._outside(survey, name, reference.line, "Names")
            elif dot and is_type and meaning.unknown:  # a namespace, or a type with nested ones
                survey.add_package(_package_fact(name, reference.line, "May name", "probable"))
            elif meaning.unknown:
                unknown.append(reference.line)
        for name, line in suspects:
            survey.suspect_package(name, line)
        for imported in lookup.sight.imports if unknown else ():
            name = shown(lookup.imported(0, imported).beyond)
            is_outside = self._is_package(lookup, name) or not lookup.has_namespace(name)
            if name and is_outside and not imported.alias and "implicit" not in imported.modifier:
                verb = "May use the global using of"
                survey.add_package(_package_fact(name, min(unknown), verb, "probable"))

    def _roots(self, lookup: Lookup) -> set[str]:
        """The first parts of the outside namespaces that a full name may start with."""
        roots = {"System", "Microsoft", *(name.partition(".")[0] for name in lookup.opened)}
        return roots | self._packages[lookup.outline.units[0]][1]

    def _outside_names(self, survey: Survey) -> Iterator[Fact]:
        lookup, unknown, roots = survey.lookup, [], self._roots(survey.lookup)
        for reference in survey.unknown_names():
            if "." in reference.name and reference.name.partition(".")[0] in roots:
                continue  # a full name comes from no using
            if reference.role == "attribute":
                unknown.append(
                    Unknown(f"{reference.name.removesuffix('Attribute')}Attribute", reference.line)
                )
            elif reference.role in ("type", "name") and reference.name[:1].isupper():
                may_be_member = reference.role == "name" and survey.has_outside_base(reference)
                unknown.append(Unknown(reference.name, reference.line, may_be_member))
        by_name = {each.name: each for each in unknown}
        for call in survey.calls:
            if not is_declared(lookup, call):
                unknown.append(Unknown(f".{call.name}", call.line))
            if holder := by_name.get(shown(call.receiver.removeprefix(PERHAPS))):
                unknown.append(holder._replace(name=f"{holder.name}.{call.name}", line=call.line))
        names = map(shown, lookup.opened)
        opened = [n for n in names if self._is_package(lookup, n) or not lookup.has_namespace(n)]
        return attributed(
            unknown, opened, contents_of("csharp"), lambda name: _package_fact(name, 1, "Names")
        )

    def _clients_in(self, survey: Survey, local: list[Fact]) -> Iterator[Fact]:
        opened = survey.lookup.opened
        for reference, meaning in survey.outside:
            modules = opened if meaning.unknown else []
            if reference.role != "value":
                for module, fact in self._clients.named(meaning.beyond, modules, reference.line):
                    survey.add_package(_package_fact(module, fact.line, "Uses a client of"))
                    yield fact
        sure = {*SET_UP_NAMESPACES, *(fact.module for fact in local)}
        modules = [*SET_UP_NAMESPACES, *opened]
        for call in survey.calls:
            for module, fact in self._clients.named(call.name, modules, call.line):
                # Under a global `using Dapper`, any `Execute` would look like a query.
                if not is_declared(survey.lookup, call):
                    yield fact if module in sure else fact._replace(confidence="probable")


def _prefixes(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[:count]) for count in range(1, len(parts) + 1)]


def _package_fact(name: str, line: int, verb: str, confidence: Confidence = "definite") -> Fact:
    # The package is the first part alone, so that a rule on any prefix matches.
    package = PackageRef(name.partition(".")[0], name, standard=_STANDARD.match(name) is not None)
    return Fact("imports", line, f"{verb} '{name}'", confidence, package)
