"""Where archproof keeps things, by the environment."""

import os
from pathlib import Path


def cache_dir() -> Path:
    """Derived data only: deleting it loses nothing."""
    if chosen := os.environ.get("ARCHPROOF_CACHE_DIR"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("archproof", appauthor=False)


def data_dir() -> Path:
    """The embedded store."""
    if chosen := os.environ.get("ARCHPROOF_DATA_DIR"):
        return Path(chosen)
    from platformdirs import user_data_path

    return user_data_path("archproof", appauthor=False)


def listed(variable: str, separator: str = ",") -> list[str]:
    return [each.strip() for each in os.environ.get(variable, "").split(separator) if each.strip()]
