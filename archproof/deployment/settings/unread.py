"""The variables that a workload is given, and whose values are not kept."""

import re
from collections.abc import Iterable, Iterator, Sequence

from archproof.deployment.settings.secrets import looks_random
from archproof.model.deployment import ANY_KEY, Setting, UnreadSetting

# A line of a private key in an `.env` file looks like `key=value` too, so few keys are names.
_NAME = re.compile(r"[A-Za-z]+(?:[._-]+[A-Za-z]+\d*)+|[A-Z]{2,12}")
_NO_PLACE = re.compile(r"(?i)\d*|true|false")


def unread_settings(given: Iterable[Setting], kept: Sequence[Setting]) -> Iterator[UnreadSetting]:
    """Code may still take an address or a topic from one, whatever its name suggests."""
    kept_keys = {setting.key for setting in kept}
    for key, value, file, line, _ in given:
        is_name = key == ANY_KEY or (_NAME.fullmatch(key) and not looks_random(key))
        if is_name and key not in kept_keys and not _NO_PLACE.fullmatch(value):
            yield UnreadSetting(key, file, line)


def missing_source(file: str, line: int) -> Setting:
    """Stands for whatever an `env_file`, a ConfigMap or a Secret outside the repository sets."""
    return Setting(ANY_KEY, "${}", file, line)
