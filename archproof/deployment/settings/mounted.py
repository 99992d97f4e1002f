"""The settings files that a deployment mounts into a container."""

import re
from collections.abc import Iterable, Sequence

from archproof.deployment.settings.locations import is_test_variant
from archproof.deployment.settings.secrets import relaxed
from archproof.model.deployment import Setting

MOUNTED_NAME = re.compile(
    r"(?i).*(?:app|bootstrap|config|settings|default|production).*\.(?:ya?ml|json|toml)"
    r"|(?!log).*\.properties|.*\.env"
)
_PROFILE_KEYS = ("springprofilesactive", "aspnetcoreenvironment", "dotnetenvironment")


def in_picked_profiles(given: Iterable[Setting], variables: Sequence[Setting]) -> list[Setting]:
    """Of the profiles, only those count that the container's variables pick, if they pick any."""
    picks = (
        setting.value.lower() for setting in variables if relaxed(setting.key) in _PROFILE_KEYS
    )
    picked = {name for pick in picks for name in re.findall(r"[\w.-]+", pick)}
    settings = [setting for setting in given if not is_test_variant(setting.variant)]
    settings.sort(key=lambda setting: bool(setting.variant))
    if not picked:
        return settings
    in_force = {"", "kubernetes", *picked}
    return [s._replace(variant="") for s in settings if s.variant.lower() in in_force]
