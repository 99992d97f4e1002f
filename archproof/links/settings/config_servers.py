"""The settings that a Spring config server hands to one of its clients."""

import re
from collections.abc import Iterator, Sequence

from archproof.links.directory import Directory, Service
from archproof.links.hosts import exact_name
from archproof.links.index import index_key
from archproof.links.settings.layers import Entry, Layer, Layers

_EVERY_APPLICATION = "application"
_CLIENT_PACKAGE = re.compile(r".*spring-cloud-(?:starter-config|config-client)|.*nacos-config")


def served_entries(service: Service, local: Layers, directory: Directory) -> Iterator[Entry]:
    """`local` has the service's other settings. A file for its name overrides a shared one."""
    if not _is_client(service, local):
        return
    names = _texts(local, "spring.cloud.config.name") or _texts(local, "spring.application.name")
    names = [name.strip() for text in names for name in text.split(",")]
    profiles = dict.fromkeys(profile for run in local.runs for profile in run.profiles)
    # Where a profile's name is not a usual one, it is still a part of its file's name.
    wanted = [(_EVERY_APPLICATION, ""), *((name, "") for name in names)]
    wanted += ((f"{name}-{profile}", profile) for name in names for profile in profiles)
    for repo_id in _homes(service, [name for name, _ in wanted[1:]], directory):
        files = {
            file.application.lower(): file for file in directory.deployment(repo_id).settings_files
        }
        for name, profile in wanted:
            for setting in files[name.lower()].settings if name.lower() in files else ():
                variant = setting.variant or profile
                yield Entry(Layer.CONFIG_SERVER, repo_id, setting._replace(variant=variant))


def _is_client(service: Service, local: Layers) -> bool:
    if set(_texts(local, "spring.cloud.config.enabled")) == {"false"} and all(
        local.values("spring.cloud.config.enabled", run) for run in local.runs
    ):
        return False
    requires = service.application.requires if service.application else ()
    return (
        local.has("spring.cloud.config.uri")
        or "true" in _texts(local, "spring.cloud.config.discovery.enabled")
        or any("configserver:" in text for text in _texts(local, "spring.config.import"))
        or any(_CLIENT_PACKAGE.fullmatch(package.name) for package in requires)
    )


def _homes(service: Service, names: Sequence[str], directory: Directory) -> list[str]:
    """The repositories whose files it gets, with the one that wins last."""

    def configuring(name: str) -> list[str]:
        return directory.in_system(service.repo_id, index_key("configures", exact_name(name)))

    homes = list(dict.fromkeys(repo_id for name in names for repo_id in configuring(name)))
    sharing = configuring(_EVERY_APPLICATION)
    # An owner may have several config repositories. The server's own settings say which it reads.
    read = {
        setting.value.rstrip("/}").removesuffix(".git").rpartition("/")[2].casefold()
        for application in directory.deployment(service.repo_id).applications
        for setting in application.settings
        if re.fullmatch(r"spring\.cloud\.config\.server\.git\..*ur[il]", setting.key)
    }
    own = [
        repo_id
        for repo_id in dict.fromkeys((*homes, *sharing))
        if repo_id == service.repo_id or repo_id.rpartition("/")[2].casefold() in read
    ]
    return (own or homes or (sharing if len(sharing) == 1 else []))[::-1]


def _texts(local: Layers, key: str) -> list[str]:
    values = (value for run in local.runs_for(key) for value in local.values(key, run))
    return list(dict.fromkeys(value.text for value in values))
