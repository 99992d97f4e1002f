"""Git URLs, in their several spellings."""

import re

_URL = re.compile(r"(?:[\w+]+://)?(?:[^/]*@)?(?P<host>[^/:]*)(?::\d+(?=/))?[:/]?(?P<path>.*)", re.S)


def remote_path(url: str) -> str:
    """`owner/name`, from "git@host:owner/name.git", "https://host/owner/name" and the like."""
    found = _URL.fullmatch(url.strip())
    assert found  # every part of the pattern is optional
    path = found["path"].rstrip("/").removesuffix("/.git").removesuffix(".git") or found["host"]
    return "/".join([each for each in path.split("/") if each not in ("", ".", "..")][-2:])
