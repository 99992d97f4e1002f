"""The settings of a service as it gets them when it runs.

A workload's command line and environment override its image's. These override a config server's
files, which override its own. Where no deployment picks a profile, every profile counts. Those
for production or a cloud also count beside a developer's.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from archproof.links.directory import Directory, Service
from archproof.links.settings.config_servers import served_entries
from archproof.links.settings.layers import Entry, Layer, Layers, SettingValue
from archproof.links.settings.spelling import completed, without_index
from archproof.model.deployment import ANY_KEY
from archproof.model.facts import Gap

__all__ = ["ServiceSettings", "SettingValue"]

_FOR_DEVELOPMENT = re.compile(r"(?i)(?:^|[/._-])(?:dev|development|local|debug|override)[/._-]")


class ServiceSettings:
    def __init__(self, service: Service, directory: Directory) -> None:
        self._service, self._directory = service, directory
        self._written = cache(self._find_key)

    def values(self, key: str) -> list[SettingValue]:
        """The values of a variable or a dotted key, over all deployments and variants.

        A list gives its items. A key that lacks its section or prefix gives the one that it fits.
        """
        return self._values(self._written(key))

    def is_always_set(self, key: str) -> bool:
        """Whether no way to run the service leaves the default in its code in force."""
        layers, written = self._layers, self._written(key)
        # A variable with a prefix may be another one after all, so it rules no default out.
        is_guess = written != key and key.isupper()
        return not is_guess and all(layers.values(written, run) for run in layers.runs_for(written))

    def is_ever_unknown(self, key: str) -> bool:
        """Whether some way to run the service gives it a value that no file shows."""
        layers, written = self._layers, self._written(key)
        return any(layers.is_unknown(written, run) for run in layers.runs_for(written))

    def unread(self, key: str) -> Iterator[tuple[str, Gap]]:
        """Where a workload is or may be given a value that was not read, by repository."""
        identity = self._layers.identity
        # The value may refer to further settings, as `${DB_HOST:localhost}` does.
        for wanted in self._layers.referred_to(self._written(key)):
            for repo_id, workload in self._service.workloads:
                if identity(wanted) in {identity(setting.key) for setting in workload.environment}:
                    continue
                for name, file, line in workload.unread_settings:
                    if name == ANY_KEY:
                        reason = f"this is not in the repository, and may set {wanted}"
                    elif identity(name) == identity(wanted):
                        reason = f"the value of {name}, which may be a secret"
                    else:
                        continue
                    yield repo_id, Gap("unread_deployment", file, line, f"Not read: {reason}")

    def incomplete(self, key: str) -> Iterator[tuple[str, Gap]]:
        """Where a deployment gives it a value of which no file shows the host or the name."""
        layers, written = self._layers, self._written(key)
        for run in layers.runs_for(written):
            for repo_id, file, line, _ in layers.open_references(written, run):
                message = f"Not read: no file shows the value of {written}"
                yield repo_id, Gap("unread_deployment", file, line, message)

    @property
    def repo_ids(self) -> set[str]:
        """The repositories from which it gets settings."""
        return {entry.repo_id for entry in self._layers.entries}

    def unknown_keys(self) -> list[str]:
        """The keys of which that holds."""
        return list(filter(self.is_ever_unknown, self._keys))

    def all(self) -> list[SettingValue]:
        """Every value that is in force in some deployment or variant."""
        return self._all

    def filled(self, text: str) -> list[SettingValue]:
        """What a text with `${KEY:default}` in it becomes in each deployment and variant."""
        if "${" not in text:
            return [SettingValue("", text, "", ())]
        return _distinct(self._layers.filled(text, run) for run in self._layers.runs_for())

    @cached_property
    def _all(self) -> list[SettingValue]:
        # A variable answers to fewer spellings than a dotted key does, so it is asked for as one.
        keys = {self._layers.identity(key): key.lower() for key in self._keys}
        return [value for key in keys.values() for value in self._values(key)]

    def _values(self, key: str) -> list[SettingValue]:
        layers = self._layers
        return _distinct(value for run in layers.runs_for(key) for value in layers.values(key, run))

    def _find_key(self, key: str) -> str:
        layers = self._layers
        return key if layers.has(key) else completed(key, self._keys, layers.is_dotnet) or key

    @cached_property
    def _keys(self) -> list[str]:
        return list(dict.fromkeys(without_index(e.setting.key) for e in self._layers.entries))

    @cached_property
    def _layers(self) -> Layers:
        _, repo_id, application, workloads = self._service
        entries = [
            Entry(Layer.WORKLOAD, deployed.repo_id, setting, number)
            for number, deployed in enumerate(workloads)
            for setting in deployed.workload.environment
        ]
        if application:
            entries += (Entry(Layer.OWN_FILES, repo_id, own) for own in application.settings)
            entries += (Entry(Layer.IMAGE, repo_id, own) for own in application.environment)
        overlays = [deployed.workload.variant for deployed in workloads]
        if workloads and all(_FOR_DEVELOPMENT.search(run.workload.file) for run in workloads):
            overlays.append("")  # It is also run in some way that no file shows.
        is_dotnet = application is not None and application.file.endswith("proj")
        local = Layers(entries, overlays, is_dotnet)
        served = list(served_entries(self._service, local, self._directory))
        return Layers([*entries, *served], overlays, is_dotnet) if served else local


def _distinct(values: Iterable[SettingValue]) -> list[SettingValue]:
    return list(dict.fromkeys(values))
