"""Waivers and baselines. They hold no repository id, so a fork keeps them."""

from datetime import datetime
from typing import NamedTuple

from archproof.model.graph import Edge

# Relative to a repository's root.
FOLDER = ".archproof"
WAIVERS = f"{FOLDER}/waivers.yml"
BASELINE = f"{FOLDER}/baseline.json"


class Covered(NamedTuple):
    """One violation as it was when it was waived or baselined."""

    violation: str  # its id, after `viol:<repo>:`
    rule: str  # the key of the rule that it broke, joined as an id
    edges: tuple[Edge, ...]
    type: str = ""
    rule_id: str = ""
    message: str = ""
    file: str = ""


class Waiver(NamedTuple):
    name: str  # its id, after `waiver:<repo>:`
    owner: str
    reason: str
    expires_at: datetime
    covers: tuple[Covered, ...]
    created_at: datetime | None = None
