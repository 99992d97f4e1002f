"""The `if:` of a GitHub Actions job or step, as far as it tests the event and the ref."""

import re

from archproof.extract.behaviour.conditions import Meaning
from archproof.model.behaviour import ALWAYS, NEVER, combined
from archproof.model.workflows import BRANCHES, EVENT, REF, TAGS

_TOKEN = re.compile(r"'(?:[^']|'')*'|&&|\|\||[=!<>]=|[\w.*-]+|\S")
_WRAPPED = re.compile(r"\$\{\{(.*)\}\}", re.DOTALL)
_FUNCTIONS = {"startswith": "starts", "endswith": "ends", "contains": "contains"}
_UNKNOWN: Meaning = ALWAYS, ALWAYS


def condition_of(text: str) -> Meaning:
    """Whatever is not understood may be true and may be false."""
    if match := _WRAPPED.fullmatch(text):
        text = match[1]
    if "${{" in text:  # with anything around it, even the newline of `if: |`, it is a string: true
        return _UNKNOWN
    try:
        return _meaning(_TOKEN.findall(text))
    except RecursionError:
        return _UNKNOWN


def _meaning(tokens: list[str]) -> Meaning:
    for operator, joins, other in (("||", "or", "and"), ("&&", "and", "or")):
        if len(parts := _split(tokens, operator)) > 1:
            true, false = zip(*map(_meaning, parts), strict=True)
            return combined(joins, true), combined(other, false)
    for operator in ("==", "!="):
        if len(sides := _split(tokens, operator)) == 2:
            left, right = sorted(sides, key=lambda side: "".join(side).startswith("'"))
            true, false = _comparison(left, "==", right)
            return (true, false) if operator == "==" else (false, true)
    if tokens[:1] == ["!"]:
        return _meaning(tokens[1:])[::-1]
    if tokens[:1] == ["("] and tokens[-1] == ")":
        return _meaning(tokens[1:-1])
    if tokens[1:2] == ["("] and tokens[-1] == ")" and tokens[0].lower() in _FUNCTIONS:
        arguments = _split(tokens[2:-1], ",")
        if len(arguments) == 2:
            return _comparison(arguments[0], _FUNCTIONS[tokens[0].lower()], arguments[1])
    constants = {"true": (ALWAYS, NEVER), "false": (NEVER, ALWAYS)}
    return constants.get("".join(tokens).lower(), _UNKNOWN)


def _split(tokens: list[str], separator: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if token == separator and depth == 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _comparison(left: list[str], relation: str, right: list[str]) -> Meaning:
    if len(left) != 1 or len(right) != 1 or not right[0].startswith("'"):
        return _UNKNOWN
    name, value = left[0].lower(), right[0][1:-1].replace("''", "'")
    if name == "github.event_name":
        tests = [(EVENT, relation, value.lower())]
    elif name == "github.ref":
        is_start = relation == "contains" and value.startswith("refs/")
        tests = [(REF, "starts" if is_start else relation, value)]
    elif name == "github.ref_type" and relation == "==" and value in ("tag", "branch"):
        tag = ("is", REF, "starts", TAGS), ("is", REF, "!starts", TAGS)
        return tag if value == "tag" else tag[::-1]
    elif name == "github.ref_name" and relation in ("==", "starts"):
        tests = [(REF, relation, prefix + value) for prefix in (BRANCHES, TAGS)]
    else:
        return _UNKNOWN
    true = (("is", *test) for test in tests)
    false = (("is", path, "!=" if way == "==" else f"!{way}", text) for path, way, text in tests)
    return combined("or", true), combined("and", false)
