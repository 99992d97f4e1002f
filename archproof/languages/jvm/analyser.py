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
from archproof.languages.names.accesses import DriverClients
from archproof.languages.names.analyser import NameAnalyser
from archproof.languages.names.contents import (
    NamespaceContents,
    UnknownName,
    attributed,
    contents_of,
)
from archproof.languages.names.index import FileOutline
from archproof.languages.names.lexing import words
from archproof.languages.names.lookup import LookupRules, Visibility
from archproof.languages.names.outline import Declaration, OutlineSummary, shown
from archproof.languages.names.resolved_file import ResolvedFile
from archproof.model.facts import Fact, FactKind, FileFacts


def _read(suffix: str, content: bytes) -> OutlineSummary:
    return (JavaWalker if suffix == ".java" else KotlinWalker)().read(content)


OUTLINES = Reader("jvm-outline", _read)
PACKAGES = Reader("jvm-package", read_package)
_JAVA = LookupRules()
_KOTLIN = LookupRules(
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
    reader: Reader[OutlineSummary] = OUTLINES

    def __init__(self, project: Project) -> None:
        super().__init__(project, OUTLINES)
        self._modules = Modules(project)
        self._entered: set[str] = set()

    def outline(self, path: str, summary: OutlineSummary) -> FileOutline:
        outline = FileOutline(path, [self._modules.unit_of(path)], summary)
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

    def visibility(self, outline: FileOutline) -> Visibility:
        return self._modules.visibility(outline.units[0])

    def rules(self, outline: FileOutline) -> LookupRules:
        return _JAVA if outline.path.endswith(".java") else _KOTLIN

    def prepare(self, container: str, far: bool) -> None:
        if container in self._files and container not in self._entered:
            self.index.load(self._files[container])
            self._entered.add(container)

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        """The files of each package."""
        paths = [path for suffix in SUFFIXES for path in self.project.with_suffix(suffix)]
        by_package = defaultdict(list)
        for path, package in self.project.summaries(PACKAGES, paths).items():
            by_package[package].append(path)
        return dict(by_package)

    @cached_property
    def _clients(self) -> DriverClients:
        return DriverClients(self.project.drivers("maven"))

    def analyse(self, file: SourceFile, kinds: Set[FactKind]) -> FileFacts:
        resolved = ResolvedFile(self, file.path, file.summary(OUTLINES))
        if problem := self._modules.problem(resolved.lookup.outline.units[0]):
            resolved.add_gap("invalid_manifest", None, problem)
        for scope, statement in resolved.imports():
            package, symbol = packages.split(shown(statement.name), is_wildcard=not statement.alias)
            if not resolved.follow(scope, statement).steps and (
                symbol or package not in self._files
            ):
                self._add_outside(resolved, package, symbol, statement.line, "Imports")
        resolved.resolve_references()
        for reference, meaning in resolved.outside:
            name, line = meaning.outside_name, reference.line
            if not (meaning.unknown and packages.is_full_name(name, reference.role == "type")):
                continue
            if not reference.recovered:
                self._add_outside(resolved, *packages.split(name), line, "Names")
            elif name not in self._files:  # else it is the file's `package` line
                resolved.suspect_package(name, line)
        if "outside_names" in kinds:
            return FileFacts(tuple(self._outside_names(resolved)))
        accesses = []
        if "accesses_technology" in kinds:
            definite = list(self._clients_in(resolved))
            sure = (fact for fact in resolved.packages if fact.confidence == "definite")
            accesses = self._clients.summed_up(definite, sure)
        return resolved.result(kinds, accesses)

    def _outside_names(self, resolved: ResolvedFile) -> Iterator[Fact]:
        is_java, contents = resolved.path.endswith(".java"), contents_of("jvm")
        unknown = [UnknownName(f".{call.name}", call.line) for call in resolved.calls]
        for name in resolved.unknown_names():
            head = name.name.partition(".")[0]
            is_function = not is_java and name.role == "call" and head == name.name
            if is_function or head[:1].isupper():
                # A lambda's receiver may have the function, and a base class the constant.
                may_be_member = name.role != "type" and (head.isupper() or head[0].islower())
                unknown.append(UnknownName(head, name.line, may_be_member))
        starred = [fact.module or "" for fact in resolved.packages if not fact.symbols]
        if is_java:
            contents = NamespaceContents({"java.lang": contents.names["java.lang"]}, {"java.lang"})
        yield from attributed(
            unknown,
            [*starred, *contents.names],
            contents,
            lambda package: packages.outside(package, "", 1, "Names"),
        )

    def _add_outside(
        self, resolved: ResolvedFile, package: str, symbol: str, line: int, verb: str
    ) -> None:
        if symbol in _GENERATED and not package.startswith("android"):
            return
        fact = packages.outside(package, symbol, line, verb)
        if not fact.standard and self._is_ours(
            package, resolved.lookup.outline.scopes[0].container
        ):
            message = f"No file declares '{package}.{symbol or '*'}'; the build may generate it"
            resolved.add_gap("unresolved_import", line, message)
            fact = fact._replace(confidence="probable")
        resolved.add_package(fact)

    def _is_ours(self, package: str, importer: str) -> bool:
        """Whether the repository has this package, or one above both it and the importer's."""
        if package in self._files:
            return True
        while package := package.rpartition(".")[0]:
            if package in self._files and f"{importer}.".startswith(f"{package}."):
                return True
        return False

    def _clients_in(self, resolved: ResolvedFile) -> Iterator[Fact]:
        addresses = tuple(dict.fromkeys(resolved.lookup.outline.notes.get("addresses", ())))
        for reference, meaning in resolved.outside:
            modules = resolved.lookup.opened if meaning.unknown else []
            # A file may open several databases through one driver-neutral client.
            for literals in [(address,) for address in addresses] or [()]:
                clients = self._clients.named(
                    meaning.outside_name, modules, reference.line, literals
                )
                yield from (fact for _, fact in clients)
