"""The globs of a spec: micromatch's dialect, matched against a whole path from the root."""

import re
from collections.abc import Callable
from functools import lru_cache
from unicodedata import normalize

MAX_EXPANSIONS = 1000
_MAGIC = re.compile(r"[*?\[{\\]|[@+!]\(|^!")
_PLAIN_SEGMENT = re.compile(r"(?!\.+$)[\w .-]*+(?:\*(?!\*)[\w .-]*+)?")
_VISIBLE = r"[^./][^/]*+"  # a wildcard does not match a name that starts with a dot


def composed(name: str) -> str:
    """One spelling of accents: macOS tools write `e` and its accent apart, and editors as one."""
    return name if name.isascii() else normalize("NFC", name)


def literal_prefix(pattern: str) -> str:
    """The text that every match starts with, once that is `composed`."""
    return _MAGIC.split(composed(pattern).removeprefix("./"), maxsplit=1)[0]


@lru_cache(maxsize=4096)
def regex(pattern: str) -> str:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.NEGATE | glob.NEGATEALL
    flags |= glob.FORCEUNIX | glob.CASE
    pattern = composed(pattern).removeprefix("./")
    patterns = [pattern]
    if "[" in pattern and not pattern.startswith("!"):
        # As in micromatch, `[id]` also matches itself: Next.js and SvelteKit name folders so.
        patterns.append(re.sub(r"(?<!\\)([\[\]])", r"\\\1", pattern))
    wanted, unwanted = glob.translate(patterns, flags=flags, limit=MAX_EXPANSIONS)
    refusals = "".join(f"(?!{each})" for each in unwanted)
    return f"{refusals}(?:{'|'.join(wanted)})"


@lru_cache(maxsize=4096)
def matcher(pattern: str) -> Callable[[str], bool]:
    plain = _plain_regex(composed(pattern).removeprefix("./"))
    match = re.compile(plain or regex(pattern)).match

    def matches(path: str) -> bool:
        is_odd = plain and (path[:1] in "/" or path[-1] == "/" or "//" in path)
        return (re.compile(regex(pattern)).match if is_odd else match)(composed(path)) is not None

    return matches


def _plain_regex(pattern: str) -> str | None:
    """What `regex` means on a normalised path, if the glob is of the usual kind.

    Importing wcmatch takes about as long as the solver does in a small check.
    """
    alternatives = [pattern]
    if "{" in pattern and "\\" not in pattern:
        from bracex import expand

        alternatives = expand(pattern, limit=MAX_EXPANSIONS)
    found = []
    for segments in (each.split("/") for each in alternatives):
        named = [each for each in segments if each != "**"]
        if len(segments) - len(named) > 1 or not all(named):
            return None
        if not all(map(_PLAIN_SEGMENT.fullmatch, named)):
            return None
        segments += ["*"] * (segments[-1] == "**")
        found.append("".join(map(_segment_regex, segments))[:-1])
    return rf"(?:{'|'.join(found)})\Z" if found else None


def _segment_regex(segment: str) -> str:
    """With the slash that follows it."""
    if segment == "**":
        return f"(?:{_VISIBLE}/)*"
    start = "(?=[^./])" if segment.startswith("*") else ""
    return f"{start}{'[^/]*'.join(map(re.escape, segment.split('*')))}/"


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
