"""Who injects what, with each type resolved to the classes that a container would build."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from archproof.model.behaviour import Behaviour, InjectableClass
from archproof.model.fact_data import StatementData
from archproof.model.facts import Confidence, Fact, FactKind, Gap
from archproof.model.statements import Statement, statement
from archproof.policy.reader import FactReader

_WRAPPERS = (
    *("IEnumerable", "IReadOnlyList", "IReadOnlyCollection", "IList", "ICollection", "Lazy"),
    *("List", "Set", "Collection", "Optional", "Provider", "ObjectProvider", "list", "Sequence"),
    *("Func", "Map", "Dictionary", "IDictionary", "IReadOnlyDictionary"),
)


class Declared(NamedTuple):
    file: str
    name: str


class Registration(NamedTuple):
    implementation: str
    declared: Declared | None  # None for a class from outside the repository
    lifetime: str
    fact: Statement
    is_certain: bool

    @property
    def service(self) -> str:
        """One class may be registered with several lifetimes, and two classes may share a name."""
        return f"{self.implementation} ({self.lifetime})"


class Injection(NamedTuple):
    holder: Declared
    type: str
    line: int
    registrations: Sequence[Registration]  # of that type
    targets: Sequence[Declared]
    is_certain: bool  # false if several classes have that name and nothing tells which is meant


class Services:
    def __init__(self, reader: FactReader) -> None:
        self._reader, self._owners = reader, reader.entities.outline.owners
        inputs = reader.graph.files
        self._family_of = inputs.language_family
        # A file in no component can still register the classes of others.
        self.files: dict[str, Behaviour] = dict(inputs.behaviour(list(self._owners)))
        self.gaps: list[Gap] = [
            gap for path, file in self.files.items() if self._owners[path] for gap in file.gaps
        ]
        reader.searched.update(self.files)
        self._numbers: Counter[tuple[str | None, str, str]] = Counter()
        self._by_name: dict[tuple[str, str], list[str]] = defaultdict(list)
        for path, behaviour in self.files.items():
            for name in dict.fromkeys(holder.name for holder in behaviour.classes):
                self._by_name[self._family_of(path), name].append(path)
        self._by_service: dict[tuple[str, str], list[tuple[Registration, list[Declared]]]] = (
            defaultdict(list)
        )
        self.registrations: dict[Declared, list[Registration]] = defaultdict(list)
        for path, behaviour in self.files.items():
            if not inputs.is_test(path):  # a test's fakes say nothing of the real wiring
                self._register(path, behaviour)
        self.injections = [
            injection
            for path, behaviour in self.files.items()
            for holder in behaviour.classes
            for injection in self._injections(path, holder)
        ]

    def statement(
        self,
        kind: FactKind,
        subject: str | None,
        target: str,
        file: str,
        line: int,
        evidence: str,
        within: str,
        is_certain: bool = True,
    ) -> Statement:
        self._numbers[subject, target, file] += 1
        confidence: Confidence = "definite" if is_certain else "probable"
        fact = Fact(kind, line, evidence, confidence, data=StatementData(within))
        repo_id, inputs = self._reader.graph.repo_id, self._reader.graph.files
        serial = f"{kind}:{self._numbers[subject, target, file]}"
        return statement(repo_id, subject, target, file, fact, inputs.extractor(file), serial)

    def _register(self, path: str, behaviour: Behaviour) -> None:
        for act in (act for act in behaviour.acts if act.kind == "di_registration"):
            service, name, lifetime = (
                act.properties[k] for k in ("service", "implementation", "lifetime")
            )
            owner = next(iter(self._owners[path]), None)
            fact = self.statement(
                "di_registration", owner, service, path, act.line, act.evidence, ""
            )
            classes = self._declarations(name, path)
            for declared in [*classes] if classes else (None,):
                entry = Registration(_bare(name), declared, lifetime, fact, len(classes) < 2)
                # An open generic, `IStore<>` or `IStore<T>` by its class, serves every argument.
                key = _bare(service) if service.rstrip(",>").endswith("<") else service
                self._by_service[self._family_of(path), key].append(
                    (entry, self._declarations(service, path))
                )
                # Any part of a partial class may hold its constructor.
                for part in self._files_declaring(name, path):
                    if declared and self._owners[part] == self._owners[declared.file]:
                        self.registrations[declared._replace(file=part)].append(entry)

    def _injections(self, path: str, holder: InjectableClass) -> Iterator[Injection]:
        declared = Declared(path, holder.name)
        # What a record holds is its data, unless the container knows the one or the other.
        is_data = holder.is_value and declared not in self.registrations
        for written, line in holder.needs:
            name = written
            while _bare(name) in _WRAPPERS and "<" in name:
                name = _last_argument(name)
            types = self._declarations(name, path)
            known = self._by_service.get((self._family_of(path), name)) or self._by_service.get(
                (self._family_of(path), _bare(name)), []
            )
            # Of two services with one name, only the one that this file means.
            registered = [
                r for r, meant in known if not meant or not types or set(meant) & set(types)
            ]
            if is_data and not registered:
                continue
            targets = [r.declared for r in registered if r.declared] or types
            is_certain = all(r.is_certain for r in registered) if registered else len(types) < 2
            yield Injection(
                declared, written, line, registered, list(dict.fromkeys(targets)), is_certain
            )

    def _declarations(self, name: str, user: str) -> list[Declared]:
        """The classes that `name` may mean in the file `user`."""
        # The parts of a partial class are one class, as are namesakes within a component.
        first = {self._owners[path]: path for path in reversed(self._files_declaring(name, user))}
        return sorted(Declared(path, _bare(name)) for path in first.values())

    def _files_declaring(self, name: str, user: str) -> Sequence[str]:
        paths = self._by_name.get((self._family_of(user), _bare(name)), [])
        return self._reader.graph.files.files_meant(user, _bare(name), paths)


def _bare(name: str) -> str:
    return name.partition("<")[0]


def _last_argument(generic: str) -> str:
    """What a `Func<string, IStore>` or a `Map<String, Store>` hands out."""
    inside, depth, start = generic.partition("<")[2].removesuffix(">"), 0, 0
    for index, character in enumerate(inside):
        depth += (character == "<") - (character == ">")
        if character == "," and not depth:
            start = index + 1
    return inside[start:].strip()
