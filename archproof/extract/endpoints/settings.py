"""The default configuration that a repository commits: .env, Spring's and ASP.NET's files."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from archproof.deployment.projects import JVM_MANIFESTS
from archproof.deployment.settings import parsing
from archproof.deployment.settings.secrets import holds_credential
from archproof.languages.analysis import Project
from archproof.model.budget import spend, spend_on_text
from archproof.model.errors import ArchproofError
from archproof.model.folders import parent, upwards

_ENV_FILES = (".env", ".env.development", ".env.production", ".env.example")
_SPRING_FILES = [
    f"src/main/resources/{folder}{stem}.{suffix}"
    for stem in ("application", "bootstrap")
    for folder in ("config/", "")
    for suffix in ("properties", "yml", "yaml")
]
_DOTNET_FILES = ("appsettings.json", "appsettings.Development.json", "wwwroot/appsettings.json")
_MAX_DEPTH = 200


def _relaxed(key: str) -> str:
    return re.sub(r"[-_]", "", key.lower().replace(":", "."))


class Settings:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._entries = cache(self._read)
        self._folders_with = cache(self._find_folders)

    def environment(self, path: str, name: str) -> str | None:
        return self._nearest(path, _ENV_FILES, name)

    def spring(self, path: str, key: str) -> str | None:
        """A config server's file for the application, if it is in the repository, comes first."""
        name = self._nearest(path, _SPRING_FILES, "spring.application.name")
        for suffix in ("properties", "yml", "yaml") if name else ():
            for file in self._project.named(f"{name}.{suffix}"):
                if (value := self._entries(file).get(_relaxed(key))) is not None:
                    return value
        return self._nearest(path, _SPRING_FILES, key)

    def dotnet(self, path: str, key: str) -> str | None:
        return self._nearest(path, _DOTNET_FILES, key)

    def dotnet_option(self, path: str, name: str) -> str | None:
        """The value of a key in whichever section has it, unless sections disagree."""
        ending = f".{_relaxed(name)}"
        for files in self._files_above(path, _DOTNET_FILES):
            for entries in map(self._entries, files):
                if values := {text for key, text in entries.items() if f".{key}".endswith(ending)}:
                    return values.pop() if len(values) == 1 else None
        return None

    def is_dotnet_section(self, path: str, name: str) -> bool:
        """Whether keys lie below this one, in whichever section it is."""
        files = (file for files in self._files_above(path, _DOTNET_FILES) for file in files)
        return any(
            f".{_relaxed(name)}." in f".{key}" for file in files for key in self._entries(file)
        )

    def project_of(self, path: str, *manifests: str) -> str:
        """The nearest folder that has a manifest whose name ends in one of these."""
        for folder in upwards(parent(path)):
            if any(folder in self._folders_with(manifest) for manifest in manifests):
                return folder
        return ""

    def jvm_project_of(self, path: str) -> str:
        return self.project_of(path, *JVM_MANIFESTS)

    def jvm_build_file(self, path: str) -> str:
        """The text of the nearest build file."""
        files = (posixpath.join(self.jvm_project_of(path), name) for name in JVM_MANIFESTS)
        return "".join(self._project.text(f) or "" for f in files if f in self._project.paths)

    def _find_folders(self, ending: str) -> frozenset[str]:
        files = self._project.with_suffix(ending[ending.rfind(".") :])
        return frozenset(posixpath.dirname(file) for file in files if file.endswith(ending))

    def tree(self, path: str) -> Any:
        """The first document of a YAML or JSON file."""
        return next(filter(None, documents_in(path, self._project.text(path) or "")), None)

    def _files_above(self, path: str, names: Sequence[str]) -> Iterator[list[str]]:
        """The files of these names in each folder above `path`, with the nearest folder first."""
        for folder in upwards(parent(path)):
            files = (posixpath.join(folder, name) for name in names)
            yield [file for file in files if file in self._project.paths]

    def _nearest(self, path: str, names: Sequence[str], key: str) -> str | None:
        for files in self._files_above(path, names):
            for file in files:
                if (value := self._entries(file).get(_relaxed(key))) is not None:
                    return value
            if files and names is not _ENV_FILES:  # Only the environment is inherited.
                break
        return None

    def _read(self, path: str) -> Mapping[str, str]:
        return settings_in(path, self._project.text(path) or "")


def settings_in(path: str, text: str) -> dict[str, str]:
    """The settings of a file's default profile, by their dotted keys in relaxed spelling."""
    spend_on_text(len(text))
    try:
        settings = parsing.settings_in(path, text, variant="")
    except ArchproofError:
        return {}
    spend(len(settings))
    return {
        _relaxed(s.key): s.value
        for s in settings
        if s.value and s.variant in ("", "default") and not holds_credential(s.key)
    }


def documents_in(path: str, text: str) -> list[Any]:
    """A YAML or JSON file's documents, with scalars as text. An invalid file has none."""
    if path.endswith(".json"):
        import pyjson5

        try:  # .NET allows comments and trailing commas
            return [_with_text_scalars(pyjson5.decode(text + "\n", _MAX_DEPTH))]
        except (pyjson5.Json5Exception, ValueError, RecursionError):
            return []
    try:
        return parsing.documents_in(path, text)
    except ArchproofError:
        return []


def _with_text_scalars(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_text_scalars(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_text_scalars, value))
    return value if value is None or isinstance(value, str) else str(value).lower()
