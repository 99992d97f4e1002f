"""Swift: names resolved in the file's own module, and then in those that it imports."""

from collections.abc import Iterator, Set
from functools import cached_property
from typing import NamedTuple

from archproof.languages.analysis import Project, Reader, SourceFile
from archproof.languages.names.accesses import DriverClients
from archproof.languages.names.analyser import NameAnalyser
from archproof.languages.names.contents import UnknownName, attributed, contents_of
from archproof.languages.names.index import FileOutline
from archproof.languages.names.lexing import words
from archproof.languages.names.lookup import Lookup, LookupRules, Meaning, Visibility
from archproof.languages.names.outline import OutlineSummary
from archproof.languages.names.resolved_file import ResolvedFile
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


def _imports(outline: FileOutline) -> list[ModuleImport]:
    return [ModuleImport(*row) for row in outline.notes.get("imports", ())]


class SwiftAnalyser(NameAnalyser):
    reader: Reader[OutlineSummary] = OUTLINES

    def __init__(self, project: Project) -> None:
        super().__init__(project, OUTLINES)
        self._targets = Targets(project)
        self._exports: dict[Module, list[str]] = {}

    def outline(self, path: str, summary: OutlineSummary) -> FileOutline:
        return FileOutline(path, [self._targets.module_of(path).unit], summary)

    def rules(self, outline: FileOutline) -> LookupRules:
        return LookupRules()

    def may_be_far(self, lookup: Lookup, near: Meaning) -> bool:
        return False  # without an import, a module's names are not visible

    def visibility(self, outline: FileOutline) -> Visibility:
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
        return Visibility({m.unit: rank for m, rank in ranks.items()}, {m.unit for m in friends})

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
    def _clients(self) -> DriverClients:
        return DriverClients(self.project.drivers("swiftpm"))

    def resolve_file(self, file: SourceFile) -> ResolvedFile:
        resolved = ResolvedFile(self, file.path, file.summary(OUTLINES))
        own = self._targets.module_of(file.path)
        if problem := self._targets.problems.get(own.home):
            resolved.add_gap("invalid_manifest", None, problem)
        for imported in _imports(resolved.lookup.outline):
            if not self._targets.named(imported.module, own):
                resolved.add_package(_package_fact(imported))
            elif imported.symbol and not self._link(
                resolved, own, imported.module, imported.symbol, imported.line
            ):
                message = f"No file declares '{imported.module}.{imported.symbol}'"
                resolved.add_gap("unresolved_import", imported.line, message)
        resolved.resolve_references()
        for reference, _ in resolved.outside:
            module, *rest = reference.name.split(".")
            if rest:
                self._link(resolved, own, module, rest[0], reference.line)
        return resolved

    def analyse(self, file: SourceFile, kinds: Set[FactKind]) -> FileFacts:
        resolved, own = self.resolve_file(file), self._targets.module_of(file.path)
        if "outside_names" in kinds:
            return FileFacts(tuple(self._outside_names(resolved, own)))
        accesses = []
        if "accesses_technology" in kinds:
            accesses = self._clients.summed_up(
                list(self._clients_in(resolved, own)), resolved.packages
            )
        return resolved.result(kinds, accesses)

    def _link(self, resolved: ResolvedFile, own: Module, module: str, name: str, line: int) -> bool:
        """Records a name that its module qualifies."""
        units = {target.unit for target in self._targets.named(module, own)}
        visible = resolved.lookup.declared("", name) if units else []
        entries = [
            e for _, e in visible if e.outline.units[0] in units and e.declared.kind != "addition"
        ]
        resolved.link(entries, line)
        return bool(entries)

    def _opened(self, resolved: ResolvedFile, own: Module) -> list[str]:
        """Returns the outside modules that the file imports, directly or by a re-export."""
        imports = _imports(resolved.lookup.outline)
        seen = [
            own,
            *(m for imported in imports for m in self._targets.named(imported.module, own)),
        ]
        exported = (name for module in seen for name in self._load(module))
        outside = (name for name in exported if not self._targets.named(name, own))
        return [*(fact.module or "" for fact in resolved.packages), *outside]

    def _outside_names(self, resolved: ResolvedFile, own: Module) -> Iterator[Fact]:
        opened, unknown = ["Swift", *self._opened(resolved, own)], []
        opened += ["Foundation"] if _WITH_FOUNDATION.intersection(opened) else []
        for reference in resolved.unknown_names():
            head, *rest = reference.name.split(".")
            if head in opened and rest:
                imported = _package_fact(ModuleImport(head))
                yield outside_names(imported, [(rest[0], reference.line)], "definite")
            if head[:1].isupper() or (reference.role == "call" and not rest):
                unknown.append(UnknownName(head, reference.line, may_be_member=head[0].islower()))
        yield from attributed(
            unknown, opened, contents_of("swift"), lambda name: _package_fact(ModuleImport(name))
        )

    def _clients_in(self, resolved: ResolvedFile, own: Module) -> Iterator[Fact]:
        opened = self._opened(resolved, own)
        for reference, _ in resolved.outside:
            head = reference.name.partition(".")[0]
            name = reference.name if head in opened else head
            yield from (fact for _, fact in self._clients.named(name, opened, reference.line))


def _package_fact(imported: ModuleImport) -> Fact:
    module, symbols = imported.module, (imported.symbol,) if imported.symbol else ()
    package = PackageRef(module, module, symbols, standard=module in _STANDARD)
    return Fact("imports", imported.line, f"Imports '{module}'", target=package)
