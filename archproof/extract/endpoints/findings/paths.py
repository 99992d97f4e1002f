"""The one form in which a route's path is kept: `/users/{id:int}/{*rest}`.

`{name}` takes text within a segment. `{*name}` takes any number of segments, also none. After a
colon comes what the text must fit: a framework's named constraint, or a regular expression.
"""

import re
from collections.abc import Iterable, Sequence

from archproof.model.budget import cut, spend, spend_on_search

NOT_EMPTY = ".+"  # the constraint of a catch-all that needs at least one segment

_COUNT = re.compile(r"(?<!\\)\{(\d*)(?:,\d*)?\}")
_SAYS_NOTHING = frozenset({"str", "string", ".*", ".*?", "[^/]+", "[^/]+?", "[^/]*"})
_MAX_LENGTH = 2_000
_MAX_FORMS = 64


def parameter(name: str, constraint: str = "", takes_rest: bool = False) -> str:
    """Braces would end the parameter, so a count such as `{4}` is loosened to `+`."""
    constraint = _COUNT.sub(lambda count: "+" if count[1].strip("0") else "*", constraint)
    constraint = constraint.replace(r"\/", "/")
    if constraint in (NOT_EMPTY, ".+?"):
        constraint = NOT_EMPTY if takes_rest else ""
    elif constraint in _SAYS_NOTHING:
        constraint = ""
    elif re.search(r"[{}/\s]", constraint):
        constraint = NOT_EMPTY if takes_rest and constraint.endswith("+") else ""
    head = f"*{name or 'rest'}" if takes_rest else name or "_"
    return f"{{{head}:{constraint}}}" if constraint else f"{{{head}}}"


def combinations(parts: Iterable[Sequence[str]]) -> list[str]:
    """Each text that is made of one choice for every part."""
    texts = [""]
    for choices in parts:
        spend(len(texts) * len(choices))
        texts = list(dict.fromkeys(text + choice for text in texts for choice in choices))
        if len(texts) > _MAX_FORMS:
            cut("alternatives")
            del texts[_MAX_FORMS:]
    return texts


def tidy(path: str) -> str:
    return "/" + "/".join(filter(None, path.split("/")))


def shortened(text: str) -> str:
    """Cuts a path or URL to a length that regular expressions read quickly."""
    if len(text) > _MAX_LENGTH:
        cut("length")
    spend_on_search(min(len(text), _MAX_LENGTH))
    return text[:_MAX_LENGTH]
