"""Where the files are, relative to a repository's root."""

import re
from collections.abc import Set

from archproof.model.errors import ArchproofError
from archproof.model.exemptions import BASELINE, FOLDER

NAMED_BASELINES = f"{FOLDER}/baselines"
DEFAULT_BASELINE = "default"  # the one that checks apply
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


def is_baseline_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def baseline_path(name: str) -> str:
    if not is_baseline_name(name):
        message = (
            f"'{name}' cannot name a baseline: use up to 100 letters, digits, '.', '_' and '-'"
        )
        raise ArchproofError("invalid_request", message)
    return BASELINE if name == DEFAULT_BASELINE else f"{NAMED_BASELINES}/{name}.json"


def baseline_names(paths: Set[str]) -> list[str]:
    named = (re.fullmatch(rf"{re.escape(NAMED_BASELINES)}/([^/]+)\.json", path) for path in paths)
    names = {match[1] for match in named if match and is_baseline_name(match[1])}
    return sorted(names | ({DEFAULT_BASELINE} if BASELINE in paths else set()))
