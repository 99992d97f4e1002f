"""Sets of a workflow's runs, as SMT-LIB regular languages. A run is the text "<event> <ref>".

Z3 decides one membership quickly, and can search for minutes through a formula of several. So
"and", "or" and "not" are operations on languages here.
"""

import re
from collections.abc import Sequence

from archproof.model.behaviour import Guard, Path
from archproof.model.workflows import BRANCHES, EVENT, PULL_REQUEST_EVENTS, TAGS
from archproof.policy import terms
from archproof.spec.rules import Trigger

EVERY = "re.all"
_LAST = r'"\u{2ffff}"'  # of SMT-LIB's alphabet; a branch may be named in any script
_ANY = f'(re.range "!" {_LAST})'
_NOT_SLASH = f'(re.union (re.range "!" ".") (re.range "0" {_LAST}))'
_TOKEN = re.compile(r"\*\*|\\.|\[[^\]]+\]|\{[^{}]*\}|[\w/.-]+(?![?+])|.", re.DOTALL)
_LANGUAGES = {
    "==": "{}",
    "starts": "(re.++ {} re.all)",
    "ends": "(re.++ re.all {})",
    "contains": "(re.++ re.all {} re.all)",
}
_EVENT = '(re.+ (re.union (re.range "a" "z") (str.to_re "_")))'
_WELL_FORMED = f'(re.++ {_EVENT} (str.to_re " ") (re.* {_ANY}) {_NOT_SLASH})'


def _exactly(*texts: str) -> str:
    return any_of([f"(str.to_re {terms.text(text)})" for text in sorted(texts)])


def any_of(languages: Sequence[str]) -> str:
    return _joined("re.union", languages or ["re.none"])


def all_of(languages: Sequence[str]) -> str:
    return _joined("re.inter", languages or [EVERY])


def _on(event: str = _EVENT, ref: str = "re.all") -> str:
    return f'(re.++ {event} (str.to_re " ") {ref})'


def preferences() -> list[str]:
    """Lists the usual runs. They only serve to choose an example that reads well."""
    usual = (f"{BRANCHES}main", f"{TAGS}v1.0.0", "refs/pull/1/merge", f"{BRANCHES}topic")
    plain = (f'(re.* (re.union (re.range "a" "z") (re.range "{low}" "9")))' for low in "/-")
    return [_on(ref=ref) for ref in (*map(_exactly, usual), *plain)]


def but_not(language: str, excepted: str) -> str:
    return f"(re.inter {_WELL_FORMED} {language} (re.comp {excepted}))"


def of_guard(guard: Guard) -> str:
    if guard[0] == "is":
        return _comparison(*guard[1:])
    parts = [of_guard(part) for part in guard[1:]]
    return all_of(parts) if guard[0] == "and" else any_of(parts)


def _comparison(path: Path, relation: str, value: str) -> str:
    positive = "==" if relation == "!=" else relation.removeprefix("!")
    if positive == "like":
        language = _pattern(value, is_filter=True)
    else:
        language = _LANGUAGES[positive].format(_exactly(value))
    if path != EVENT:
        matching = _on(ref=language)
    else:
        matching = _on(language if positive == "==" else f"(re.inter {_EVENT} {language})")
    return matching if positive == relation else f"(re.comp {matching})"


def permitted_by(when: Trigger | None, effect: str) -> str:
    """A `deny` is about pushes. An `allow` takes any run on the ref that is no pull request's."""
    named, pulls = EVERY, _on(_exactly(*PULL_REQUEST_EVENTS))
    if when and when.kind == "pull_request":
        named = pulls
    elif when:
        glob = (TAGS if when.kind == "tag" else BRANCHES) + (when.value or "")
        ref = _pattern(glob, is_filter=False)
        named = _on(_exactly("push"), ref) if effect == "deny" else but_not(_on(ref=ref), pulls)
    return f"(re.comp {named})" if effect == "deny" else named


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
    members = _joined(
        "re.union", [f"(re.range {terms.text(a)} {terms.text(b or a)})" for a, b in spans]
    )
    return f"(re.diff {_ANY} {members})" if is_negated else members


def _joined(operator: str, parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"({operator} {' '.join(parts)})"


def described(event: str, ref: str) -> str:
    if event in PULL_REQUEST_EVENTS:
        return f"on {event}"
    kind, prefix = ("tag", TAGS) if ref.startswith(TAGS) else ("branch", BRANCHES)
    return f"on {event}, such as for the {kind} '{ref.removeprefix(prefix)}'"
