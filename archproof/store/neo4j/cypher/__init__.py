"""Every statement that is sent to Neo4j. Values reach them only as parameters."""

from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
MIGRATIONS = sorted((FOLDER / "migrations").glob("*.cypher"))


@cache
def statement(name: str) -> str:
    """Such as "read/list_facts"."""
    return (FOLDER / f"{name}.cypher").read_text("utf-8")
