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
    return [item.strip() for item in os.environ.get(variable, "").split(separator) if item.strip()]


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


def require_safe_redis_url(url: str) -> None:
    """Celery reads any value of these options that it does not know as "do not verify"."""
    from urllib.parse import parse_qsl

    if not url.startswith(("redis://", "rediss://")):
        message = "ARCHPROOF_REDIS_URL must be like redis://:PASSWORD@HOST:6379/0"
        raise ArchproofError("invalid_request", message)
    safe = {"ssl_cert_reqs": ("required", "CERT_REQUIRED"), "ssl_check_hostname": ("true", "True")}
    for option, value in parse_qsl(url.partition("?")[2]):
        if option in safe and value not in safe[option]:
            message = f"Redis's certificate is always verified. Remove {option} from"
            message += " ARCHPROOF_REDIS_URL, and name a private authority with ?ssl_ca_certs=FILE"
            raise ArchproofError("invalid_request", message)


def redis_url() -> str | None:
    """Workers take jobs from the store, so without Neo4j there is no queue."""
    return (os.environ.get("ARCHPROOF_REDIS_URL") or None) if neo4j() else None
