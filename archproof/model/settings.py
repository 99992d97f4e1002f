"""Where archproof keeps things, by the environment."""

import os
from pathlib import Path
from typing import NamedTuple

from archproof.model.errors import ArchproofError


class Neo4jSettings(NamedTuple):
    uri: str
    user: str
    password: str | None
    database: str

    def __repr__(self) -> str:
        return "Neo4jSettings(…)"  # keeps the password out of logs


def cache_dir() -> Path:
    """Derived data only: deleting it loses nothing."""
    if chosen := os.environ.get("ARCHPROOF_CACHE_DIR"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("archproof", appauthor=False)


def data_dir() -> Path:
    """The embedded store, clones and tokens."""
    if chosen := os.environ.get("ARCHPROOF_DATA_DIR"):
        return Path(chosen)
    from platformdirs import user_data_path

    return user_data_path("archproof", appauthor=False)


def listed(variable: str, separator: str = ",") -> list[str]:
    return [each.strip() for each in os.environ.get(variable, "").split(separator) if each.strip()]


def number(variable: str, default: float) -> float:
    text = os.environ.get(variable, "").strip()
    if text and not text.replace(".", "", 1).isdecimal():
        message = f"{variable} must be a number, 0 or more, and is '{text}'"
        raise ArchproofError("invalid_request", message)
    return float(text) if text else default


def neo4j() -> Neo4jSettings | None:
    """Set on the platform."""
    uri, user, password, database = (
        os.environ.get(f"ARCHPROOF_NEO4J_{name}") or None
        for name in ("URI", "USER", "PASSWORD", "DATABASE")
    )
    return Neo4jSettings(uri, user or "neo4j", password, database or "neo4j") if uri else None


def redis_url() -> str | None:
    """Workers take jobs from the store, so without Neo4j there is no queue."""
    return (os.environ.get("ARCHPROOF_REDIS_URL") or None) if neo4j() else None
