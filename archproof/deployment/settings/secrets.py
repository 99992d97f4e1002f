"""Keeps secrets out of facts. Every setting passes through here before it is kept."""

import re
from collections.abc import Iterable

from archproof.model.deployment import Setting

_SECRET_KEY = re.compile(r"(?i)pass|pwd|secret|token|credential|key$")
_CREDENTIALS = re.compile(r"(?<=//).*@|[?;].*")


def safe_settings(settings: Iterable[Setting]) -> tuple[Setting, ...]:
    """Those that could say where something is, with no credential in their values."""
    return tuple(
        setting._replace(value=_CREDENTIALS.sub("", setting.value))
        for setting in settings
        if not _SECRET_KEY.search(setting.key)
    )
