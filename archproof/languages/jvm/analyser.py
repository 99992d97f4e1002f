"""Java and Kotlin, which share their packages and may share a module."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cached_property

from archproof.languages.analysis import Project, Reader, SourceFile
from archproof.languages.jvm import packages
from archproof.languages.jvm.headers import read_package
from archproof.languages.jvm.java import JavaWalker
from archproof.languages.jvm.kotlin import KotlinWalker
from archproof.languages.jvm.modules import SUFFIXES, Modules
from archproof.languages.names.accesses import Clients
from archproof.languages.names.analyser import NameAnalyser
from archproof.languages.names.contents import Contents, Unknown, attributed, contents_of
from archproof.languages.names.index import Outline
from archproof.languages.names.lexing import words
from archproof.languages.names.lookup import Rules, Sight
from archproof.languages.names.outline import Declaration, Summary, shown
from archproof.languages.names.survey import Survey
from archproof.model.facts import Fact, FactKind, FileFacts


def _read(suffix: str, content: bytes) -> Summary:
    return (JavaWalker if suffix == ".java" else KotlinWalker)().read(content)


OUTLINES = Reader("jvm-outline", _read)
PACKAGES = Reader("jvm-package", read_package)
_JAVA = Rules()
_KOTLIN = Rules(
    interfaces_lend_types=False,
    implicit_receivers=True,
    final_types=words("String Int Long Short Byte Char Boolean Double Float ByteArray"),
    common_members=words(
        "and or xor shl shr indexOf startsWith endsWith substring filterNot toByteArray "
        "add all any apply build clear close contains copy count equals filter find first "
        "flatMap flush forEach format get id invoke isEmpty isNotEmpty iterator key last "
        "length let map name plus put read remove replace run set size split sum toInt toList "
        "toLong toMap toSet toString trim type use value values write"
    ),
)
# Android's build generates these in the app's own package. They depend on nothing.
_GENERATED = ("R", "BR", "BuildConfig")


class JvmAnalyser(NameAnalyser):
    reader: Reader[Summary] = OUTLINES

    def __init__(self, project: Project) -> None:
        super().__init__(project, OUTLINES)
        self._modules = Modules(project)
        self._entered: set[str] = set()

    def outline(self, path: str, summary: Summary) -> Outline:
        outline = Outline(path, [self._modules.unit_of(path)], summary)
        package = outline.scopes[0].container
        kinds = (
            entries[0].declared.kind
            for key, entries in outline.entries.items()
            if key[0] == package
        )
        if path.endswith(".kt") and {"function", "property"}.intersection(kinds):
            # The class in which Java finds a Kotlin file's top-level functions.
            stem = re.sub(r"\W", "_", path.rpartition("/")[2].removesuffix(".kt"))
            (name,) = outline.notes.get("facade", [f"{stem[:1].upper()}{stem[1:]}Kt"])
            outline.add(Declaration(package, name, "partial", "public", 0, 1))
        return outline

    def sight(self, outline: Outline) -> Sight:
        return self._modules.sight(outline.units[0])

    def rules(self, outline: Outline) -> Rules:
        return _JAVA if outline.path.endswith(".java") else _KOTLIN

    def prepare(self, container: str, far: bool) -> None:
        if container in self._files and container not in self._entered:
            self.index.load(self._files[container])
            self._entered.add(container)

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        """By package."""
        paths = [path for suffix in SUFFIXES for path in self.project.with_suffix(suffix)]
        found = defaultdict(list)
        for path, package in self.project.summaries(PACKAGES, paths).items():
            found[package].append(path)
        return dict(found)

    @cached_property
    def _clients(self) -> Clients:
        return Clients(self.project.drivers("maven"))

    def analyse(self, file: SourceFile, kinds: Set[FactKind]) -> FileFacts:
        survey = Survey(self, file.path, file.summary(OUTLINES))
        if problem := self._modules.problem(survey.lookup.outline.units[0]):
            survey.add_gap("invalid_manifest", None, problem)
        for scope, statement in survey.imports():
            package, symbol = packages.split(shown(statement.name), is_wildcard=not statement.alias)
            if not survey.follow(scope, statement).steps and (symbol or package not in self._files):
                self._add_outside(survey, package, symbol, statement.line, "Imports")
        survey.resolve_references()
        for reference, meaning in survey.outside:
            name, line = meaning.beyond, reference.line
            if not (meaning.unknown and packages.is_full_name(name, reference.role == "type")):
                continue
            if not reference.recovered:
                self._add_outside(survey, *packages.split(name), line, "Names")
            elif name not in self._files:  # else it is the file's `package` line
                survey.suspect_package(name, line)
        if "outside_names" in kinds:
            return FileFacts(tuple(self._outside_names(survey)))
        accesses = []
        if "accesses_technology" in kinds:
            definite = list(self._clients_in(survey))
            sure = (fact for fact in survey.packages if fact.confidence == "definite")
            accesses = self._clients.summed_up(definite, sure)
        return survey.result(kinds, accesses)

    def _outside_names(self, survey: Survey) -> Iterator[Fact]:
        is_java, contents = survey.path.endswith(".java"), contents_of("jvm")
        unknown = [Unknown(f".{call.name}", call.line) for call in survey.calls]
        for name in survey.unknown_names():
            head = name.name.partition(".")[0]
            is_function = not is_java and name.role == "call" and head == name.name
            if is_function or head[:1].isupper():
                # A lambda's receiver may have the function, and a base class the constant.
                may_be_member = name.role != "type" and (head.isupper() or head[0].islower())
                unknown.append(Unknown(head, name.line, may_be_member))
        starred = [fact.module or "" for fact in survey.packages if not fact.symbols]
        if is_java:
            contents = Contents({"java.lang": contents.names["java.lang"]}, {"java.lang"})
        yield from attributed(
            unknown,
            [*starred, *contents.names],
            contents,
            lambda package: packages.outside(package, "", 1, "Names"),
        )

    def _add_outside(self, survey: Survey, package: str, symbol: str, line: int, verb: str) -> None:
        if symbol in _GENERATED and not package.startswith("android"):
            return
        fact = packages.outside(package, symbol, line, verb)
        if not fact.standard and self._is_ours(package, survey.lookup.outline.scopes[0].container):
            message = f"No file declares '{package}.{symbol or '*'}'; the build may generate it"
            survey.add_gap("unresolved_import", line, message)
            fact = fact._replace(confidence="probable")
        survey.add_package(fact)

    def _is_ours(self, package: str, importer: str) -> bool:
        """Whether the repository has this package, or one above both it and the importer's."""
        if package in self._files:
            return True
        while package := package.rpartition(".")[0]:
            if package in self._files and f"{importer}.".startswith(f"{package}."):
                return True
        return False

    def _clients_in(self, survey: Survey) -> Iterator[Fact]:
        addresses = tuple(dict.fromkeys(survey.lookup.outline.notes.get("addresses", ())))
        for reference, meaning in survey.outside:
            modules = survey.lookup.opened if meaning.unknown else []
            # A file may open several databases through one driver-neutral client.
            for literals in [(address,) for address in addresses] or [()]:
                found = self._clients.named(meaning.beyond, modules, reference.line, literals)
                yield from (fact for _, fact in found)
