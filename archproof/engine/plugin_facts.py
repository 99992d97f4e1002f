"""Checks what a plugin prints: flows, or graph facts."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from archproof.graph.matching import Reported
from archproof.model.facts import Confidence


class Malformed(Exception):
    """The message says what a plugin did wrong."""


def extensions_in(info: Any) -> tuple[str | None, list[str]]:
    """Returns the plugin's name, and the endings of the files that it reads."""
    extensions = info.get("extensions") if isinstance(info, dict) else None
    if not isinstance(extensions, list) or not all(isinstance(e, str) and e for e in extensions):
        raise Malformed('--info must print {"name": …, "extensions": [".cs", …]}')
    return (_clean(info["name"]) if isinstance(info.get("name"), str) else None), extensions


def facts_in(output: Any, plugin: str, root: Path) -> Iterator[Reported]:
    if not isinstance(output, list) or not all(isinstance(fact, dict) for fact in output):
        raise Malformed("it must print an array of facts")
    for fact in output:
        if "from" in fact or "kind" not in fact:
            named = {"subject": _text(fact, "from"), "target": _text(fact, "to")}
            kind, place, message, extra = "flow", fact, fact.get("evidence"), {}
        else:
            keys = ("target", "technology", "model", "route")
            named = {"subject": _text(fact, "subject")}
            named |= {key: _text(fact, key) for key in keys if fact.get(key) is not None}
            kind, place, extra = _text(fact, "kind"), fact.get("evidence"), fact.get("properties")
            if not isinstance(place, dict) or not isinstance(extra or {}, dict):
                raise Malformed("a graph fact's `evidence` and `properties` must be objects")
            message = place.get("message")
        confidence, line = fact.get("confidence"), place.get("line") or 1
        if confidence not in get_args(Confidence):
            raise Malformed(f"a fact's `confidence` is {confidence!r}")
        if type(line) is not int or line < 1:
            raise Malformed(f"a fact's `line` is {line!r}")
        provenance = {
            "extractor": place.get("extractor") or plugin,
            "strategy": place.get("strategy"),
        }
        given = {**(extra or {}), **provenance, **named}
        properties = {_clean(key): values for key, v in given.items() if (values := _values(v))}
        evidence = _clean(message) if isinstance(message, str) else f"Reported by {plugin}"
        yield Reported(
            kind, _file(_text(place, "file"), root), line, evidence, confidence, properties
        )


def _text(holder: Mapping[str, Any], key: str) -> str:
    if not isinstance(value := holder.get(key), str) or not value:
        raise Malformed(f"a fact needs `{key}`, as text")
    return _clean(value)


def _values(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    scalars = (item for item in items if isinstance(item, str | int | float))
    return tuple(str(s).lower() if isinstance(s, bool) else _clean(str(s)) for s in scalars)


def _clean(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no response can hold."""
    return text.encode("utf-8", "replace").decode()


def _file(path: str, root: Path) -> str:
    file = Path(os.path.normpath(root / path))
    if not file.is_relative_to(root):
        raise Malformed(f"a fact's file, '{path}', is outside the repository")
    return file.relative_to(root).as_posix()
