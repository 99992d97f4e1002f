"""Which of a service's settings wins in each way of running it, with its references filled in."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import count
from typing import NamedTuple

from archproof.deployment.settings.locations import is_test_variant
from archproof.formats.placeholders import Placeholder, pieces_of
from archproof.links.settings.spelling import answers, identity, without_index
from archproof.links.values import Evidence
from archproof.model.deployment import Setting

_MOST_REFERENCES = 50  # for one value; they may form a cycle, or double at each step
_MOST_PROFILES = 40  # a later one is tried only for the keys that it sets itself
_PROFILE_KEYS = (
    "spring.profiles.active",
    "quarkus.profile",
    "micronaut.environments",
    "DOTNET_ENVIRONMENT",
    "ASPNETCORE_ENVIRONMENT",
    "NODE_CONFIG_ENV",
    "NODE_ENV",
)
_DEPLOYED_PROFILE = re.compile(
    r"(?:.*[-_.])?(?:prod|production|prd|live|staging|stage|preprod|uat|cloud|aws|azure|gcp|heroku"
    r"|k8s|kubernetes|openshift)(?:[-_.].*)?"
)
_OPEN_NAME = re.compile(r"(?:[\w+]+://)?[^/:]*\$\{")
_ADDED_PROFILE_KEYS = ("spring.profiles.include", "spring.cloud.config.profile")


class Layer(IntEnum):
    """A higher one overrides a lower one."""

    OWN_FILES = 0
    CONFIG_SERVER = 1
    IMAGE = 2
    WORKLOAD = 3


class Entry(NamedTuple):
    layer: Layer
    repo_id: str
    setting: Setting
    workload: int = 0  # its number, in the layer of workloads


class Run(NamedTuple):
    """One way in which a service is started."""

    workload: int = 0
    overlay: str = ""  # the variant of its deployment
    profiles: tuple[str, ...] = ()  # in lower case; a later one overrides an earlier one


class SettingValue(NamedTuple):
    key: str
    text: str  # with the settings that it refers to filled in
    variant: str
    evidence: tuple[Evidence, ...]  # each line that gives a part of it


class Layers:
    def __init__(self, entries: Iterable[Entry], overlays: Sequence[str], is_dotnet: bool) -> None:
        """`overlays` has each workload's variant. In one layer, a later entry wins."""
        self.is_dotnet = is_dotnet
        self.entries = sorted(entries, key=lambda entry: entry.layer)
        self._by_key: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            self._by_key[self.identity(entry.setting.key)].append(entry)
        self.runs: list[Run] = []
        self._open_runs: list[Run] = []  # those for which no deployment picks a profile
        for number, overlay in enumerate(overlays or [""]):
            given = (e for e in self.entries if (e.layer, e.workload) == (Layer.WORKLOAD, number))
            for name in dict.fromkeys((overlay, *(e.setting.variant or overlay for e in given))):
                self._add_run(Run(number, name))
        self._profiles = _profiles_in(self.entries)[:_MOST_PROFILES]
        # The deployment in view is often a developer's, which picks a profile of its own.
        picked = {name for run in self.runs for name in run.profiles}
        if not self._open_runs and not any(map(_DEPLOYED_PROFILE.fullmatch, picked)):
            names = filter(_DEPLOYED_PROFILE.fullmatch, _profiles_in(self.entries))
            self.runs += [self._with(self.runs[0], [name]) for name in names]

    def identity(self, key: str) -> str:
        """The items of a list belong together, since a higher layer replaces them all."""
        return identity(without_index(key), self.is_dotnet)

    def has(self, key: str) -> bool:
        return any(self._called(key))

    def runs_for(self, key: str = "") -> list[Run]:
        """Each run as it is, and then with each profile that it leaves open."""
        entries = list(self._called(key))
        refers = not key or any("${" in entry.setting.value for entry in entries)
        profiles = dict.fromkeys((*_profiles_in(entries), *(self._profiles if refers else ())))
        chosen = (self._with(run, [name]) for run in self._open_runs for name in profiles)
        return [*self.runs, *chosen]

    def values(self, key: str, run: Run) -> list[SettingValue]:
        """The value in force, or the items of a list.

        One that only refers to something unknown hides no other, which is then the best guess.
        """
        ranked = self._ranked(key, run)
        for top in reversed(ranked):
            is_list = top.setting.key != without_index(top.setting.key)
            items = [entry for entry in ranked if _source(entry) == _source(top)]
            values = [self._value(item, run, (), count()) for item in (items if is_list else [top])]
            if not all(_is_unknown(value.text) for value in values):
                return values
        return []

    def is_unknown(self, key: str, run: Run) -> bool:
        """Whether the value in force only refers to something unknown, such as a secret."""
        winners = self._ranked(key, run)[-1:]
        return any(_is_unknown(self._value(top, run, (), count()).text) for top in winners)

    def open_references(self, key: str, run: Run) -> Iterator[Evidence]:
        """The deployment's line, if the value in force lacks more than a port or a path."""
        for top in self._ranked(key, run)[-1:]:
            value = self._value(top, run, (), count())
            if top.layer == Layer.WORKLOAD and _OPEN_NAME.match(value.text):
                yield value.evidence[0]

    def referred_to(self, key: str) -> list[str]:
        """The key, and those that its values refer to."""
        keys = [key]
        for known in keys:
            pieces = (p for entry in self._called(known) for p in pieces_of(entry.setting.value))
            new = {p.key for p in pieces if isinstance(p, Placeholder) and p.key}.difference(keys)
            keys += sorted(new)[: _MOST_REFERENCES - len(keys)]
        return keys

    def filled(self, text: str, run: Run) -> SettingValue:
        return self._filled(text, run, (), count())

    def _add_run(self, run: Run) -> None:
        for key in _PROFILE_KEYS:
            if picked := self._names(key, run):
                self.runs.append(self._with(run, picked))
                # What the application's own files pick is only a default, unless the deployment
                # fills it in, as it does `${PROFILE:dev}`.
                lines = {line[:3] for value in self.values(key, run) for line in value.evidence}
                deployed = (entry for entry in self.entries if entry.layer >= Layer.IMAGE)
                if lines.isdisjoint((e.repo_id, e.setting.file, e.setting.line) for e in deployed):
                    self._open_runs.append(run)
                return
        self.runs.append(self._with(run, ["default"]))
        self._open_runs.append(run)

    def _with(self, run: Run, profiles: Sequence[str]) -> Run:
        run = run._replace(profiles=tuple(profiles))
        added = [name for key in _ADDED_PROFILE_KEYS for name in self._names(key, run)]
        groups = (self._names(f"spring.profiles.group.{name}", run) for name in profiles)
        return run._replace(profiles=(*added, *profiles, *(n for group in groups for n in group)))

    def _names(self, key: str, run: Run) -> list[str]:
        texts = (value.text.lower() for value in self.values(key, run) if "${" not in value.text)
        names = (name for text in texts for name in re.findall(r"[\w.-]+", text))
        return [name for name in names if not is_test_variant(name)]

    def _called(self, key: str) -> Iterator[Entry]:
        entries = self._by_key.get(self.identity(key), ())
        return (entry for entry in entries if answers(key, entry.setting.key))

    def _ranked(self, key: str, run: Run) -> list[Entry]:
        """The entries that hold in this run, with the one that wins last."""

        def rank(entry: Entry) -> tuple[Layer, int]:
            profile = entry.setting.variant.lower()
            if entry.layer == Layer.WORKLOAD or not profile or profile == "example":
                return entry.layer, -2 if profile == "example" else -1
            return entry.layer, run.profiles.index(profile) if profile in run.profiles else 0

        return sorted((entry for entry in self._called(key) if _holds(entry, run)), key=rank)

    def _value(
        self, entry: Entry, run: Run, outer: tuple[Entry, ...], steps: Iterator[int]
    ) -> SettingValue:
        key, text, file, line, variant = entry.setting[:5]
        value = self._filled(text, run, (*outer, entry), steps)
        if entry.layer == Layer.WORKLOAD:
            variant = variant or run.overlay
        evidence = Evidence(entry.repo_id, file, line, f"Sets {key}")
        variant = "" if variant == "default" else variant
        return SettingValue(key, value.text, variant or value.variant, (evidence, *value.evidence))

    def _filled(
        self, text: str, run: Run, outer: tuple[Entry, ...], steps: Iterator[int]
    ) -> SettingValue:
        """A reference to what is being filled in, as in `PORT=${PORT:80}`, means a lower layer."""
        parts = []
        for piece in pieces_of(text):
            part = SettingValue("", str(piece), "", ())
            if isinstance(piece, Placeholder) and next(steps) < _MOST_REFERENCES:
                if ranked := [e for e in self._ranked(piece.key, run) if e not in outer]:
                    part = self._value(ranked[-1], run, outer, steps)
                if piece.default is not None and _is_unknown(part.text):
                    part = self._filled(piece.default, run, outer, steps)
            parts.append(part)
        return SettingValue(
            "",
            "".join(part.text for part in parts),
            next((part.variant for part in parts if part.variant), ""),
            tuple(dict.fromkeys(line for part in parts for line in part.evidence)),
        )


def _holds(entry: Entry, run: Run) -> bool:
    variant = entry.setting.variant
    if entry.layer == Layer.WORKLOAD:
        return entry.workload == run.workload and variant in ("", run.overlay)
    terms = variant.lower().split("&") if variant else ()
    return all((term.lstrip("!") in run.profiles) != term.startswith("!") for term in terms)


def _profiles_in(entries: Iterable[Entry]) -> list[str]:
    variants = (entry.setting.variant for entry in entries if entry.layer < Layer.WORKLOAD)
    names = {term.lstrip("!") for variant in variants for term in variant.lower().split("&")}
    return sorted(name for name in names if name and not is_test_variant(name))


def _source(entry: Entry) -> tuple[Layer, str, str]:
    return entry.layer, entry.setting.file, entry.setting.variant


def _is_unknown(text: str) -> bool:
    return "${" in text and not any(isinstance(piece, str) and piece for piece in pieces_of(text))
