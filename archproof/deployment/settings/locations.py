"""Which settings files an application reads, and which a Spring config server hands out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from archproof.deployment.files import Files
from archproof.model.deployment import Application
from archproof.model.folders import parent, upwards

_ENVIRONMENTS = (
    "dev|development|local|localhost|docker|compose|container|k8s|kubernetes|cloud|aws|azure|gcp"
    "|heroku|openshift|native|qa|uat|stage|staging|preprod|prod|production|release|test|testing"
)
_RESOURCES = "src/main/resources/"
# A later row overrides an earlier one. Each pattern is for a path below the application's root.
_OWN_FILES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:src/)?(?:config|configs|conf|configuration|settings|etc)/(?!application|bootstrap)"
        rf"(?:(?:config|settings|app)[._-])?(?:(?P<variant>{_ENVIRONMENTS})"
        rf"|default|base|common|config|settings|app|database)\.(?:ya?ml|json|toml)",
        rf"(?:config|settings)(?:[._-](?P<variant>{_ENVIRONMENTS}))?\.(?:ya?ml|json|toml)",
        rf"{_RESOURCES}META-INF/microprofile-config\.properties",
        *(
            rf"{folder}{stem}(?:-(?P<variant>[^/]+))?\.{suffix}"
            for stem in ("bootstrap", "application")
            for folder in (_RESOURCES, f"{_RESOURCES}config/", "", "config/")
            for suffix in ("ya?ml", "properties")
        ),
        r"(?:wwwroot/)?appsettings(?:\.(?P<variant>[^/]+))?\.json",
        r"Properties/(?P<variant>launchSettings)\.json",
        r"\.env[.-](?P<variant>example|sample|template|dist)",
        r"\.env(?:[.-](?P<variant>[\w-]+)(?:\.local)?)?",
    )
]
_OWN_NAMES = (
    r"(?i)\.env.*|(?:application|bootstrap|microprofile|(?:app|launch)?settings|config|default|base"
    rf"|common|app|database|{_ENVIRONMENTS})(?:[._-].*)?\.(?:ya?ml|json|toml|properties)"
)
_TEST_VARIANT = re.compile(
    r"(?i)(?:.*[-_.])?(?:(?:unit|integration)?test(?:s|ing)?|it|e2e|ci|junit)"
)
_SERVED_NAME = re.compile(
    rf"(application)-(.+)|(.+)-({_ENVIRONMENTS}|default|mysql|postgres|secure)|(.+)()"
)
_CONFIG_FOLDER = re.compile(r"(?i)(?:^|[/_.-])(?:config|configuration|properties)")
_SPRING_KEY = re.compile(r"(?m)^(?:spring|server|eureka|zuul|management|ribbon|hystrix|feign)[.:]")
_OTHER_YAML = re.compile(r"(?m)^(?:apiVersion|services|jobs|openapi|swagger|scrape_configs):|\{\{")


class SettingsPath(NamedTuple):
    path: str
    variant: str
    application: str = ""  # the name under which a config server hands it out


def is_test_variant(variant: str) -> bool:
    return _TEST_VARIANT.fullmatch(variant) is not None


def own_files(files: Files, applications: Sequence[Application]) -> dict[str, list[SettingsPath]]:
    """The files of each application, by its root. A later one overrides an earlier one."""
    roots = {application.root for application in applications}
    ranked = []
    for path in files.named(_OWN_NAMES):
        root = next((folder for folder in upwards(parent(path)) if folder in roots), None)
        for rank, pattern in enumerate(_OWN_FILES if root is not None else ()):
            if match := pattern.fullmatch(path.removeprefix(f"{root}/")):
                variant = match.groupdict().get("variant") or ""
                ranked.append((rank, variant, path, root or ""))
                break
    by_root = defaultdict(list)
    for _, variant, path, root in sorted(ranked):
        if not is_test_variant(variant) and not _is_for_cluster(files, path):
            by_root[root].append(SettingsPath(path, variant))
    return by_root


def _is_for_cluster(files: Files, path: str) -> bool:
    """A `config.yaml` may hold ConfigMaps, which only the pods that name them get."""
    text = files.text(path) or "" if path.endswith(("yaml", "yml")) else ""
    return all(re.search(f"(?m)^{key}:", text) for key in ("apiVersion", "kind", "metadata"))


def served_files(files: Files, applications: Sequence[Application]) -> Iterator[SettingsPath]:
    """Those in a config server's resources, in a folder of settings, or in a config repository."""
    is_config_repository = not any(application.file for application in applications)
    if not (is_config_repository or files.named(r"pom\.xml|build\.gradle(?:\.kts)?")):
        return
    by_folder = defaultdict(list)
    for path in files.named(r"[^.].*\.(?:ya?ml|properties)"):
        by_folder[parent(path)].append(path)
    own = {file.path for paths in own_files(files, applications).values() for file in paths}
    servers = tuple(
        f"{application.root}/{_RESOURCES}".lstrip("/")
        for application in applications
        if is_config_server(application)
    )
    names = {name for application in applications for name in application.names}
    for folder, paths in by_folder.items():
        if f"{folder}/".startswith(servers):
            # The server's own `application.yml` is not handed out, but the one in `config/` is.
            is_top = f"{folder}/" in servers
            paths = [path for path in paths if not (is_top and path in own)]
        elif not _is_settings_folder(files, paths, own, is_config_repository):
            continue
        # With `search-paths: '{application}'`, each application has a folder of its own.
        leaf = folder.rpartition("/")[2]
        has_siblings = sum(parent(other) == parent(folder) for other in by_folder if other) > 1
        is_for_one = (leaf in names and not _CONFIG_FOLDER.search(leaf)) or (
            is_config_repository and has_siblings
        )
        for path in paths:
            if not _OTHER_YAML.search(files.text(path) or ""):
                yield from _served(path, leaf if is_for_one else "")


def is_config_server(application: Application) -> bool:
    keys = (setting.key for setting in application.settings)
    return application.product == "config-server" or any(
        key.startswith("spring.cloud.config.server.") for key in keys
    )


def _is_settings_folder(
    files: Files, paths: Sequence[str], own: Set[str], is_config_repository: bool
) -> bool:
    folder = parent(paths[0])
    if not is_config_repository:
        is_a_services_own = own >= set(paths) and "/" in folder
        if is_a_services_own or "/src/" in f"/{folder}/" or not _CONFIG_FOLDER.search(folder):
            return False
    return any(_SPRING_KEY.search(files.text(path) or "") for path in paths)


def _served(path: str, owner: str) -> Iterator[SettingsPath]:
    if match := _SERVED_NAME.fullmatch(path.rpartition("/")[2].rpartition(".")[0]):
        name, variant = (group for group in match.groups() if group is not None)
        if not is_test_variant(variant):
            yield SettingsPath(path, variant, owner if owner and name == "application" else name)
