"""The globs of a spec: micromatch's dialect, matched against a whole path from the root."""

import re
from collections.abc import Callable
from functools import lru_cache
from unicodedata import normalize

from wcmatch import glob

_FLAGS = (
    glob.GLOBSTAR
    | glob.BRACE
    | glob.EXTGLOB
    | glob.NEGATE
    | glob.NEGATEALL
    | glob.FORCEUNIX
    | glob.CASE
)
MAX_EXPANSIONS = 1000
_MAGIC = re.compile(r"[*?\[{\\]|[@+!]\(|^!")


def composed(name: str) -> str:
    """One spelling of accents: macOS tools write `e` and its accent apart, and editors as one."""
    return name if name.isascii() else normalize("NFC", name)


def literal_prefix(pattern: str) -> str:
    """The text that every match starts with, once that is `composed`."""
    return _MAGIC.split(composed(pattern).removeprefix("./"), maxsplit=1)[0]


@lru_cache(maxsize=4096)
def regex(pattern: str) -> str:
    pattern = composed(pattern).removeprefix("./")
    patterns = [pattern]
    if "[" in pattern and not pattern.startswith("!"):
        # As in micromatch, `[id]` also matches itself: Next.js and SvelteKit name folders so.
        patterns.append(re.sub(r"(?<!\\)([\[\]])", r"\\\1", pattern))
    wanted, unwanted = glob.translate(patterns, flags=_FLAGS, limit=MAX_EXPANSIONS)
    refusals = "".join(f"(?!{each})" for each in unwanted)
    return f"{refusals}(?:{'|'.join(wanted)})"


@lru_cache(maxsize=4096)
def matcher(pattern: str) -> Callable[[str], bool]:
    match = re.compile(regex(pattern)).match
    return lambda path: match(composed(path)) is not None


def glob_problem(pattern: str) -> str | None:
    """Why this glob could never do what its author meant."""
    if not pattern.strip():
        return "the glob is empty"
    if re.match(r"/|[A-Za-z]:[/\\]", pattern) or ".." in pattern.split("/"):
        return f'the glob "{pattern}" must be relative to the project root and stay inside it'
    if re.search(r"\w\\\w|\\\*\*", pattern):
        return f'the glob "{pattern}" must separate folders with /, not \\'
    try:
        matcher(pattern)
    except (re.error, RecursionError):
        return f'"{pattern}" is not a valid glob'
    except Exception:  # wcmatch does not export its limit's exception
        return f'the glob "{pattern}" expands to more than {MAX_EXPANSIONS:,} patterns'
    return None
