"""Swift: names resolved in the file's own module, and then in those that it imports."""

from collections.abc import Iterator, Set
from functools import cached_property
from typing import NamedTuple

from archproof.languages.analysis import Project, Reader, SourceFile
from archproof.languages.names.accesses import Clients
from archproof.languages.names.analyser import NameAnalyser
from archproof.languages.names.contents import Unknown, attributed, contents_of
from archproof.languages.names.index import Outline
from archproof.languages.names.lexing import words
from archproof.languages.names.lookup import Lookup, Meaning, Rules, Sight
from archproof.languages.names.outline import Summary
from archproof.languages.names.survey import Survey
from archproof.languages.swift.syntax import SwiftWalker
from archproof.languages.swift.targets import Module, Targets
from archproof.model.facts import Fact, FactKind, FileFacts, outside_names
from archproof.model.refs import PackageRef

OUTLINES = Reader("swift-outline", lambda suffix, content: SwiftWalker().read(content))
# The toolchain's modules, and the most used frameworks of Apple's SDKs.
_STANDARD = words(
    "Swift _Concurrency Synchronization Observation RegexBuilder Distributed Dispatch Foundation "
    "FoundationEssentials FoundationNetworking FoundationXML Darwin Glibc Musl WinSDK Android "
    "ObjectiveC XCTest Testing PackageDescription PackagePlugin CompilerPluginSupport os OSLog "
    "System simd Accelerate AppIntents AppKit ARKit AudioToolbox AuthenticationServices "
    "AVFoundation AVKit BackgroundTasks Charts CloudKit Cocoa Combine CommonCrypto Contacts "
    "CoreBluetooth CoreData CoreFoundation CoreGraphics CoreHaptics CoreImage CoreLocation "
    "CoreMedia CoreML CoreMotion CoreServices CoreText CryptoKit EventKit GameKit GameplayKit "
    "HealthKit ImageIO Intents LocalAuthentication MapKit MessageUI Metal MetalKit Network Photos "
    "PhotosUI QuartzCore RealityKit SafariServices SceneKit Security SpriteKit SQLite3 StoreKit "
    "SwiftData SwiftUI SystemConfiguration UIKit UniformTypeIdentifiers UserNotifications Vision "
    "WatchKit WebKit WidgetKit"
)
_WITH_FOUNDATION = words("AppKit Cocoa CoreData SwiftUI UIKit Vapor XCTest")  # they re-export it


class ModuleImport(NamedTuple):
    module: str
    symbol: str = ""  # as in `import struct Module.Symbol`
    line: int = 1
    modifiers: str = ""


def _imports(outline: Outline) -> list[ModuleImport]:
    return [ModuleImport(*row) for row in outline.notes.get("imports", ())]


class SwiftAnalyser(NameAnalyser):
    reader: Reader[Summary] = OUTLINES

    def __init__(self, project: Project) -> None:
        super().__init__(project, OUTLINES)
        self._targets = Targets(project)
        self._exports: dict[Module, list[str]] = {}

    def outline(self, path: str, summary: Summary) -> Outline:
        return Outline(path, [self._targets.module_of(path).unit], summary)

    def rules(self, outline: Outline) -> Rules:
        return Rules()

    def may_be_far(self, lookup: Lookup, near: Meaning) -> bool:
        return False  # without an import, a module's names are not visible

    def sight(self, outline: Outline) -> Sight:
        own = self._targets.module_of(outline.path)
        ranks = dict.fromkeys(self._targets.beside(own), 1) | {own: 0}
        friends = set(ranks)
        for imported in sorted(
            _imports(outline), key=lambda module_import: not module_import.symbol
        ):
            for module in self._targets.named(imported.module, own):
                ranks.setdefault(module, 2 if imported.symbol else 3)
                friends.update([module] if "testable" in imported.modifiers else [])
        pending = list(ranks)
        for module in pending:
            for name in self._load(module):
                exported = [m for m in self._targets.named(name, module) if m not in ranks]
                ranks |= dict.fromkeys(exported, 4)
                pending += exported
        return Sight({m.unit: rank for m, rank in ranks.items()}, {m.unit for m in friends})

    def _load(self, module: Module) -> list[str]:
        """Returns the names of the modules that it re-exports."""
        if module not in self._exports:
            paths, known = self._targets.files.get(module, []), self.index.outlines
            self.index.load(paths)
            imports = (
                imported for path in paths if path in known for imported in _imports(known[path])
            )
            self._exports[module] = sorted(
                {e.module for e in imports if "_exported" in e.modifiers}
            )
        return self._exports[module]

    @cached_property
    def _clients(self) -> Clients:
        return Clients(self.project.drivers("swiftpm"))

    def survey(self, file: SourceFile) -> Survey:
        survey = Survey(self, file.path, file.summary(OUTLINES))
        own = self._targets.module_of(file.path)
        if problem := self._targets.problems.get(own.home):
            survey.add_gap("invalid_manifest", None, problem)
        for imported in _imports(survey.lookup.outline):
            if not self._targets.named(imported.module, own):
                survey.add_package(_package_fact(imported))
            elif imported.symbol and not self._link(
                survey, own, imported.module, imported.symbol, imported.line
            ):
                message = f"No file declares '{imported.module}.{imported.symbol}'"
                survey.add_gap("unresolved_import", imported.line, message)
        survey.resolve_references()
        for reference, _ in survey.outside:
            module, *rest = reference.name.split(".")
            if rest:
                self._link(survey, own, module, rest[0], reference.line)
        return survey

    def analyse(self, file: SourceFile, kinds: Set[FactKind]) -> FileFacts:
        survey, own = self.survey(file), self._targets.module_of(file.path)
        if "outside_names" in kinds:
            return FileFacts(tuple(self._outside_names(survey, own)))
        accesses = []
        if "accesses_technology" in kinds:
            accesses = self._clients.summed_up(list(self._clients_in(survey, own)), survey.packages)
        return survey.result(kinds, accesses)

    def _link(self, survey: Survey, own: Module, module: str, name: str, line: int) -> bool:
        """Records a name that its module qualifies."""
        units = {each.unit for each in self._targets.named(module, own)}
        visible = survey.lookup.declared("", name) if units else []
        entries = [
            e for _, e in visible if e.outline.units[0] in units and e.declared.kind != "addition"
        ]
        survey.link(entries, line)
        return bool(entries)

    def _opened(self, survey: Survey, own: Module) -> list[str]:
        """The outside modules that the file imports, or that a module which it sees re-exports."""
        imports = _imports(survey.lookup.outline)
        seen = [
            own,
            *(m for imported in imports for m in self._targets.named(imported.module, own)),
        ]
        exported = (name for module in seen for name in self._load(module))
        outside = (name for name in exported if not self._targets.named(name, own))
        return [*(fact.module or "" for fact in survey.packages), *outside]

    def _outside_names(self, survey: Survey, own: Module) -> Iterator[Fact]:
        opened, unknown = ["Swift", *self._opened(survey, own)], []
        opened += ["Foundation"] if _WITH_FOUNDATION.intersection(opened) else []
        for reference in survey.unknown_names():
            head, *rest = reference.name.split(".")
            if head in opened and rest:
                imported = _package_fact(ModuleImport(head))
                yield outside_names(imported, [(rest[0], reference.line)], "definite")
            if head[:1].isupper() or (reference.role == "call" and not rest):
                unknown.append(Unknown(head, reference.line, may_be_member=head[0].islower()))
        yield from attributed(
            unknown, opened, contents_of("swift"), lambda name: _package_fact(ModuleImport(name))
        )

    def _clients_in(self, survey: Survey, own: Module) -> Iterator[Fact]:
        opened = self._opened(survey, own)
        for reference, _ in survey.outside:
            head = reference.name.partition(".")[0]
            name = reference.name if head in opened else head
            yield from (fact for _, fact in self._clients.named(name, opened, reference.line))


def _package_fact(imported: ModuleImport) -> Fact:
    module, symbols = imported.module, (imported.symbol,) if imported.symbol else ()
    package = PackageRef(module, module, symbols, standard=module in _STANDARD)
    return Fact("imports", imported.line, f"Imports '{module}'", target=package)
