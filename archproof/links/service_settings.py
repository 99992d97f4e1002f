"""The settings of a service as it gets them when it runs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archproof.links.directory import Directory, Service
from archproof.links.values import Evidence
from archproof.model.deployment import Setting


class SettingValue(NamedTuple):
    key: str
    text: str  # with the settings that it refers to filled in
    variant: str
    evidence: tuple[Evidence, ...]  # each line that gives a part of it


class ServiceSettings:
    def __init__(self, service: Service, directory: Directory) -> None:
        self._service, self._directory = service, directory

    def values(self, key: str) -> list[SettingValue]:
        """The values of a variable or a dotted key, over all deployments and variants."""
        return [value for value in self.all() if _relaxed(value.key) == _relaxed(key)]

    def is_always_set(self, key: str) -> bool:
        """Whether no way to run the service leaves the default in its code in force."""
        workloads = [deployed.workload for deployed in self._service.workloads]
        return bool(workloads) and all(
            any(_relaxed(setting.key) == _relaxed(key) for setting in workload.environment)
            for workload in workloads
        )

    def all(self) -> list[SettingValue]:
        """Every value that is in force in some deployment or variant."""
        return [
            SettingValue(
                setting.key,
                setting.value,
                setting.variant,
                (Evidence(repo_id, setting.file, setting.line, f"Sets {setting.key}"),),
            )
            for repo_id, setting in self._settings()
        ]

    def _settings(self) -> Iterator[tuple[str, Setting]]:
        for repo_id, workload in self._service.workloads:
            yield from ((repo_id, setting) for setting in workload.environment)


def _relaxed(key: str) -> str:
    return re.sub(r"[^a-z0-9]", "", key.lower())
