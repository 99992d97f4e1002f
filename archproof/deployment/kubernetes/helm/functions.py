"""The functions of Go, Sprig and Helm that charts commonly use. The piped value comes last."""

import json
import math
import operator
import posixpath
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import Any
from urllib.parse import quote_plus

import yaml

from archproof.deployment.kubernetes.helm.values import (
    UNKNOWN,
    as_text,
    limited,
    overridden,
    plain,
    value_at,
)
from archproof.deployment.kubernetes.resources import Unreadable
from archproof.formats.regexes import compiled
from archproof.formats.yaml_tree import documents_of
from archproof.model.errors import ArchproofError

_VERB = re.compile(r"%([-+# 0]{0,5}\d{0,3})(?:\.\d{1,2})?([a-zA-Z%])")
_VERSION_BOUND = re.compile(r"([<>=!^~]{0,2}) ?v?(\d+(?:\.\d+){0,2})(?:-[\w.]+)?")
_COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_KINDS = {"map": dict, "slice": list, "string": str, "bool": bool, "invalid": type(None)}


def _printf(pattern: str, *values: Any) -> str:
    remaining = iter(values)
    limited(sum(len(as_text(value)) for value in values))

    def formatted(verb: re.Match[str]) -> str:
        if verb[2] == "%":
            return "%"
        value = next(remaining, None)
        if verb[2] == "d" and isinstance(value, int):
            return f"%{verb[1]}d" % value
        return _quote(as_text(value)) if verb[2] == "q" else as_text(value)

    return _VERB.sub(formatted, str(pattern))


def _quote(*values: Any) -> str:
    texts = (as_text(value) for value in values if value is not None)
    return " ".join(json.dumps(text, ensure_ascii=False) for text in texts)


def _replace(old: str, new: str, text: str) -> str:
    limited(text.count(old) * len(new))
    return text.replace(old, new)


def _indent(width: int, text: str) -> str:
    margin = " " * limited(width)
    return margin + _replace("\n", f"\n{margin}", text)


def _regex(pattern: str) -> Any:
    """Go and RE2 share their syntax."""
    if (regex := compiled(str(pattern))) is None:
        raise ValueError
    return regex


def _regex_replace(pattern: str, text: str, new: str) -> str:
    limited(len(text) * len(new))
    replacement = re.sub(r"\$\{?(\w+)\}?", r"\\g<\1>", new.replace("\\", r"\\"))
    return str(_regex(pattern).sub(replacement, str(text)))


def _join(separator: str, items: Any) -> str:
    texts = [as_text(item) for item in (plain(items) if isinstance(items, list) else [items])]
    limited(len(separator) * len(texts))
    return separator.join(texts)


def _int(value: Any) -> int:
    """Go's integers have 64 bits, which also keeps a product from growing without end."""
    try:
        return int(math.fmod(int(value or 0), 2**63))
    except ValueError:
        return 0


def _to_yaml(value: Any) -> str:
    text = yaml.dump(plain(value), Dumper=yaml.CSafeDumper, allow_unicode=True, width=2**30)
    return text.removesuffix("...\n").removesuffix("\n")


def _from_yaml(text: str) -> Any:
    try:
        return plain(next(iter(documents_of("", str(text), is_typed=True)), {}))
    except ArchproofError:
        return {}


def _required(_message: str, value: Any) -> Any:
    if value in (None, ""):
        raise Unreadable("this value is given only when the chart is installed")
    return value


def _fail(_message: str) -> None:
    raise Unreadable("the chart refuses these values")


def _set(table: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    table[str.__str__(key)] = value
    return table


def _unset(table: dict[str, Any], key: str) -> dict[str, Any]:
    table.pop(key, None)
    return table


def _merge(target: dict[str, Any], *sources: Any, overwrites: bool = False) -> dict[str, Any]:
    for source in sources:
        ours, theirs = plain([target, source or {}], keeps_lines=True)
        target.update(overridden(ours, theirs) if overwrites else overridden(theirs, ours))
    return target


def _dig(*arguments: Any) -> Any:
    *keys, default, table = arguments
    value = value_at(table, *keys)
    return default if value is None else value


def _kind_of(value: Any) -> str:
    return next((name for name, kind in _KINDS.items() if isinstance(value, kind)), "float64")


def _type_of(value: Any) -> str:
    names = {"map": "map[string]interface {}", "slice": "[]interface {}", "invalid": "<nil>"}
    return names.get(_kind_of(value), _kind_of(value))


def _semver_compare(constraint: str, version: str) -> bool:
    def holds(sign: str, bound: str) -> bool:
        wanted = [int(part) for part in bound.split(".")]
        actual = [int(part) for part in _VERSION_BOUND.findall(version)[0][1].split(".")]
        if sign in _COMPARISONS:
            return bool(_COMPARISONS[sign](actual[: len(wanted)], wanted))
        fixed = min({"^": 1, "~": 2}.get(sign, 3), len(wanted))
        return (actual[:fixed] == wanted[:fixed] and actual >= wanted) != (sign == "!=")

    choices = (_VERSION_BOUND.findall(choice) for choice in constraint.split("||"))
    return any(all(holds(*bound) for bound in bounds) for bounds in choices)


_LOGIC: Mapping[str, Callable[..., Any]] = {
    "not": operator.not_,
    "empty": operator.not_,
    "eq": lambda value, *others: plain(value) in plain(list(others)),
    "ne": lambda value, other: plain(value) != plain(other),
    **{
        name: lambda a, b, name=name: getattr(operator, name)(plain(a), plain(b))
        for name in ("lt", "le", "gt", "ge")
    },
    "default": lambda default, value=None: value or default,
    "coalesce": lambda *values: next(filter(None, values), None),
    "ternary": lambda yes, no, condition: yes if condition else no,
    "required": _required,
    "fail": _fail,
    "kindOf": _kind_of,
    "kindIs": lambda kind, value: _kind_of(value) == kind,
    "typeOf": _type_of,
    "typeIs": lambda name, value: _type_of(value) == name,
    "semverCompare": _semver_compare,
}
_TEXT: Mapping[str, Callable[..., Any]] = {
    "print": lambda *values: _join("", list(values)),
    "cat": lambda *values: _join(" ", [value for value in values if value is not None]),
    "printf": _printf,
    "toString": as_text,
    "quote": _quote,
    "squote": lambda value: "" if value is None else f"'{as_text(value)}'",
    "lower": str.lower,
    "upper": str.upper,
    "title": str.title,
    "trim": str.strip,
    "trimAll": lambda characters, text: text.strip(characters),
    "trimPrefix": lambda prefix, text: text.removeprefix(prefix),
    "trimSuffix": lambda suffix, text: text.removesuffix(suffix),
    "trunc": lambda length, text: text[:length] if length >= 0 else text[length:],
    "substr": lambda start, end, text: text[max(start, 0) : end if end >= 0 else None],
    "nospace": lambda text: "".join(text.split()),
    "kebabcase": lambda text: re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_ ]", "-", text).lower(),
    "snakecase": lambda text: re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[- ]", "_", text).lower(),
    "contains": lambda part, text: str.__contains__(text, part),
    "hasPrefix": lambda prefix, text: text.startswith(prefix),
    "hasSuffix": lambda suffix, text: text.endswith(suffix),
    "replace": _replace,
    "regexMatch": lambda pattern, text: bool(_regex(pattern).search(str(text))),
    "regexFind": lambda pattern, text: (_regex(pattern).search(str(text)) or [""])[0],
    "regexReplaceAll": _regex_replace,
    "indent": _indent,
    "nindent": lambda width, text: f"\n{_indent(width, text)}",
    "join": _join,
    "splitList": lambda separator, text: text.split(separator),
    "split": lambda separator, text: {
        f"_{n}": part for n, part in enumerate(text.split(separator))
    },
    "base": posixpath.basename,
    "dir": posixpath.dirname,
    "b64enc": lambda text: b64encode(as_text(text).encode()).decode(),
    "b64dec": lambda text: b64decode(text).decode(),
    "urlquery": lambda text: quote_plus(as_text(text), safe="${}"),
    "sha256sum": lambda text: sha256(text.encode()).hexdigest(),
    "toYaml": _to_yaml,
    "toJson": lambda value: json.dumps(plain(value), separators=(",", ":"), sort_keys=True),
    "toPrettyJson": lambda value: json.dumps(plain(value), indent=2, sort_keys=True),
    **dict.fromkeys(("fromYaml", "fromYamlArray", "fromJson", "fromJsonArray"), _from_yaml),
}
_NUMBERS: Mapping[str, Callable[..., Any]] = {
    **dict.fromkeys(("int", "int64", "atoi"), _int),
    "float64": float,
    "add": lambda *numbers: sum(map(_int, numbers)),
    "add1": lambda number: _int(number) + 1,
    "sub": lambda left, right: _int(left) - _int(right),
    "mul": lambda *numbers: math.prod(map(_int, numbers)),
    "div": lambda left, right: _int(left) // _int(right),
    "mod": lambda left, right: _int(left) % _int(right),
    "max": lambda *numbers: max(map(_int, numbers)),
    "min": lambda *numbers: min(map(_int, numbers)),
    "until": lambda end: list(range(limited(end))),
}
_COLLECTIONS: Mapping[str, Callable[..., Any]] = {
    **dict.fromkeys(("list", "tuple"), lambda *items: list(items)),
    "dict": lambda *items: dict(zip(map(as_text, items[::2]), (*items[1::2], ""), strict=False)),
    "len": lambda items: len(items or ()),
    "index": value_at,
    "get": lambda table, key: table.get(key, ""),
    "dig": _dig,
    "hasKey": lambda table, key: key in dict.keys(table or {}),
    "keys": lambda *tables: [key for table in tables for key in table],
    "values": lambda table: list(table.values()),
    "pluck": lambda key, *tables: [table[key] for table in tables if key in (table or ())],
    "pick": lambda table, *keys: {key: table[key] for key in keys if key in table},
    "omit": lambda table, *keys: {key: table[key] for key in table if key not in keys},
    "set": _set,
    "unset": _unset,
    "merge": _merge,
    "mergeOverwrite": lambda *tables: _merge(*tables, overwrites=True),
    "deepCopy": lambda value: plain(value, keeps_lines=True),
    "has": lambda item, items: plain(item) in plain(items or []),
    "first": lambda items: items[0] if items else None,
    "last": lambda items: items[-1] if items else None,
    "rest": lambda items: items[1:],
    "append": lambda items, item: [*items, item],
    "prepend": lambda items, item: [item, *items],
    "concat": lambda *lists: [item for items in lists for item in items or ()],
    "compact": lambda items: list(filter(None, items)),
    "without": lambda items, *others: [item for item in plain(items) if item not in others],
    "uniq": lambda items: list({repr(item): item for item in plain(items)}.values()),
    "sortAlpha": lambda items: sorted(map(as_text, plain(items))),
}
# These differ for each installation. No cluster is asked, just as in `helm template`.
_INSTALLATION: Mapping[str, Callable[..., Any]] = {
    **dict.fromkeys(
        ("randAlphaNum", "randAlpha", "randNumeric", "uuidv4", "now", "date"), lambda *_: UNKNOWN
    ),
    **dict.fromkeys(("htpasswd", "genPrivateKey", "randAscii", "randBytes"), lambda *_: UNKNOWN),
    **dict.fromkeys(
        ("genCA", "genSignedCert", "genSelfSignedCert"),
        lambda *_: {"Cert": UNKNOWN, "Key": UNKNOWN},
    ),
    "lookup": lambda *_: {},
}

FUNCTIONS = {**_LOGIC, **_TEXT, **_NUMBERS, **_COLLECTIONS, **_INSTALLATION}
# These differ only in how they fail.
FUNCTIONS |= {f"must{name[0].upper()}{name[1:]}": function for name, function in FUNCTIONS.items()}
