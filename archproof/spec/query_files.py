"""Reads `.agq.yml` files."""

from collections.abc import Mapping
from typing import cast, get_args

import yaml

from archproof.formats.yaml_file import YamlFile
from archproof.model.errors import ArchproofError, Span, did_you_mean
from archproof.model.facts import Confidence
from archproof.spec.queries import EMITTED, PHASES, PLACEHOLDER, Query
from archproof.spec.vocabulary import RELATIONS

_KEYS = ("id", "owner", "version", "confidence", "match", "emit")
_CHOICES = {
    "confidence": get_args(Confidence),
    "kind": tuple(EMITTED),
    "relation": RELATIONS,
    "phase": PHASES,
    "authenticated": ("false",),
    "encrypted": ("false",),
}


def parse_queries(files: Mapping[str, bytes]) -> list[Query]:
    by_id: dict[str, Query] = {}
    for path, content in files.items():
        file = YamlFile(path, content)
        if file.root is None:
            message = f"{path}:1: the file is empty; a query needs {', '.join(_KEYS)}"
            raise ArchproofError("invalid_file", message, Span(path, 0, 0, 1, 1))
        fields = _fields(file, file.root, "a query", _KEYS)
        query = _query(file, fields, path)
        if query.id in by_id:
            message = f"the id '{query.id}' is also that of {by_id[query.id].file}"
            raise file.error(fields["id"], message)
        by_id[query.id] = query
    return list(by_id.values())


def _query(file: YamlFile, fields: Mapping[str, yaml.Node], path: str) -> Query:
    version = file.text(fields["version"], "`version`")
    if not (version.isascii() and version.isdigit() and len(version) < 10 and int(version) > 0):
        raise file.error(
            fields["version"], f"`version` must be a positive integer, not '{version}'"
        )
    match = {}
    for key, node in file.mapping(fields["match"], "`match`").items():
        values = node.value if isinstance(node, yaml.SequenceNode) and node.value else [node]
        match[key] = tuple(file.text(item, f"the value of `{key}`") for item in values)
    emitted = file.mapping(fields["emit"], "`emit`")
    if "kind" not in emitted:
        raise file.error(fields["emit"], "the key 'kind' is missing")
    kind = _value(file, "kind", emitted["kind"])
    required, optional = EMITTED[kind]
    if "path" in required and "path" not in emitted and "field" in emitted:
        required = tuple("field" if key == "path" else key for key in required)
    emitted = _fields(file, fields["emit"], "`emit`", required, ("kind", *optional))
    emit = {
        key: _value(file, key, emitted[key]) for key in (*required, *optional) if key in emitted
    }
    if kind != "transition" and "field" in emit:
        emit["path"] = emit.pop("field")
    return Query(
        file.text(fields["id"], "`id`"),
        file.text(fields["owner"], "`owner`"),
        int(version),
        cast(Confidence, _value(file, "confidence", fields["confidence"])),
        match,
        kind,
        emit,
        path,
    )


def _fields(
    file: YamlFile,
    node: yaml.Node,
    what: str,
    required: tuple[str, ...],
    optional: tuple[str, ...] = (),
) -> dict[str, yaml.Node]:
    """Other keys, such as `description`, are let be, unless they look like one that is absent."""
    given = file.mapping(node, what)
    absent = [key for key in (*required, *optional) if key not in given]
    others = [key for key in given if not did_you_mean(key, absent)]
    return file.fields(node, required, [*optional, *others])


def _value(file: YamlFile, key: str, node: yaml.Node) -> str:
    if key == "value" and isinstance(node, yaml.ScalarNode) and node.style and not node.value:
        return ""
    text, choices = file.text(node, f"`{key}`"), _CHOICES.get(key)
    text = (
        text.lower() if node.tag.endswith(":bool") and text.lower() in ("true", "false") else text
    )
    if (
        choices
        and text not in choices
        and not (key in ("relation", "phase") and PLACEHOLDER.search(text))
    ):
        message = f"`{key}` must be {' or '.join(choices)}, not '{text}'"
        raise file.error(node, message, did_you_mean(text, choices))
    return text
