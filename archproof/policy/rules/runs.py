"""The runs of a workflow as SMT-LIB terms, over two strings: `event` and `ref`."""

import re
from collections.abc import Sequence

from archproof.model.behaviour import Guard, Path
from archproof.model.workflows import BRANCHES, EVENT, PULL_REQUEST_EVENTS, TAGS
from archproof.policy import terms
from archproof.spec.rules import Trigger

_ANY = '(re.range "!" "~")'
_NOT_SLASH = '(re.union (re.range "!" ".") (re.range "0" "~"))'
_TOKEN = re.compile(r"\*\*|\\.|\[[^\]]+\]|\{[^{}]*\}|[\w/.-]+(?![?+])|.", re.DOTALL)
# Z3 decides memberships in regular languages, but gives up on them mixed with `str.prefixof`.
_LANGUAGES = {
    "==": "{}",
    "starts": "(re.++ {} re.all)",
    "ends": "(re.++ re.all {})",
    "contains": "(re.++ re.all {} re.all)",
}
IS_PULL_REQUEST = terms.is_one_of("event", PULL_REQUEST_EVENTS)
HAS_A_NAME = f"(str.in_re ref (re.++ (re.* {_ANY}) {_NOT_SLASH}))"
# Only to choose a run that reads well in a message.
_USUAL = (f"{BRANCHES}main", f"{TAGS}v1.0.0", "refs/pull/1/merge", f"{BRANCHES}topic")
PREFERENCES = (
    *(terms.has_values(ref=each) for each in _USUAL),
    '(str.in_re ref (re.* (re.union (re.range "a" "z") (re.range "/" "9"))))',
    '(str.in_re ref (re.* (re.union (re.range "a" "z") (re.range "-" "9"))))',
)


def of_guard(guard: Guard) -> str:
    return terms.of_guard(guard, _comparison)


def _comparison(path: Path, relation: str, value: str) -> str:
    positive = "==" if relation == "!=" else relation.removeprefix("!")
    if positive == "like":
        language = _pattern(value, is_filter=True)
    else:
        language = _LANGUAGES[positive].format(f"(str.to_re {terms.text(value)})")
    is_event = path == EVENT and positive == "=="
    test = f"(= event {terms.text(value)})" if is_event else f"(str.in_re {path[0]} {language})"
    return test if positive == relation else f"(not {test})"


def of_trigger(when: Trigger | None, effect: str) -> str:
    """A `deny` is about pushes. An `allow` takes any run on the ref that is no pull request's."""
    if when is None:
        return "true"
    if when.kind == "pull_request":
        return IS_PULL_REQUEST
    glob = (TAGS if when.kind == "tag" else BRANCHES) + (when.value or "")
    event = '(= event "push")' if effect == "deny" else f"(not {IS_PULL_REQUEST})"
    return f"(and {event} (str.in_re ref {_pattern(glob, is_filter=False)}))"


def _pattern(glob: str, is_filter: bool) -> str:
    """In GitHub's filters `*` stops at a slash, and `?` and `+` repeat what stands before them."""
    parts: list[str] = []
    for token in _TOKEN.findall(glob):
        if token in ("*", "**"):
            parts.append(f"(re.* {_NOT_SLASH if is_filter and token == '*' else _ANY})")
        elif token in ("?", "+") and is_filter and parts:
            parts[-1] = f"({'re.opt' if token == '?' else 're.+'} {parts[-1]})"
        elif token == "?":
            parts.append(_ANY)
        elif token.startswith("[") and len(token) > 1:
            parts.append(_character_class(token[1:-1]))
        elif token.startswith("{") and len(token) > 1 and not is_filter:
            parts.append(_joined("re.union", [_pattern(e, False) for e in token[1:-1].split(",")]))
        else:
            literal = token[1] if token.startswith("\\") and len(token) > 1 else token
            parts.append(f"(str.to_re {terms.text(literal)})")
    return _joined("re.++", parts or ['(str.to_re "")'])


def _character_class(inside: str) -> str:
    is_negated = inside[0] in "!^" and len(inside) > 1
    spans = re.findall(r"(.)(?:-(.))?", inside[is_negated:], re.DOTALL)
    found = _joined(
        "re.union", [f"(re.range {terms.text(a)} {terms.text(b or a)})" for a, b in spans]
    )
    return f"(re.diff {_ANY} {found})" if is_negated else found


def _joined(operator: str, parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({operator} {' '.join(parts)})"


def described(event: str, ref: str) -> str:
    if event in PULL_REQUEST_EVENTS:
        return f"on {event}"
    kind, prefix = ("tag", TAGS) if ref.startswith(TAGS) else ("branch", BRANCHES)
    return f"on {event}, such as for the {kind} '{ref.removeprefix(prefix)}'"
