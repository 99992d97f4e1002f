"""Facts and gaps as plain values, for both stores and the summary cache.

Snapshots of earlier releases hold these same fields, so a field may be added but never renamed.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

from archproof.model.fact_data import (
    AccessData,
    ConnectionData,
    EndpointData,
    FactData,
    FieldRead,
    ImportData,
)
from archproof.model.facts import ENDPOINT_FIELDS, PROTOCOLS, Fact, FactKind, Gap, endpoint_ref
from archproof.model.refs import DatastoreRef, EndpointRef, FileRef, PackageRef, Ref, TableRef

# A field that has this value, or None, is left out.
DEFAULTS: Mapping[str, object] = {"confidence": "definite", "type_only": False, "strategy": "ast"}
_REF_TYPES = {ref_type._field_defaults["kind"]: ref_type for ref_type in get_args(Ref)}
# `details` is a list of "key=value". These are the keys of each record's fields, in their order.
_DETAIL_KEYS: Mapping[Any, Sequence[str]] = {
    ImportData: ("name", "via"),
    AccessData: ("query", "opens", "configured"),
    ConnectionData: ("env", "database_env", "port", "caller"),
    EndpointData: (
        *("framework", "case", "operation_id", "definition"),
        *("method", "env", "bound", "commit"),
        *("template", "exchange", "queue", "key", "port", "reads", "format"),
    ),
}
_DATA_TYPES: Mapping[FactKind, Any] = {
    "imports": ImportData,
    "accesses_technology": AccessData,
    "opens_connection": ConnectionData,
    **dict.fromkeys(PROTOCOLS, EndpointData),
}
_WHEN_TRUE = {"case": "insensitive", "format": "optional"}


def fields_of(fact: Fact) -> dict[str, Any]:
    """The row of an extracted fact. Links and statements are not stored."""
    fields: dict[str, Any] = {"kind": fact.kind, "line": fact.line, "evidence": fact.evidence}
    fields |= _target_fields(fact.kind, fact.target)
    for name, default in DEFAULTS.items():
        if (value := getattr(fact, name)) != default:
            fields[name] = value
    if fact.data is not None:
        fields["details"] = list(_details_of(fact.data))
    return fields


def fact_from(fields: Mapping[str, Any]) -> Fact:
    kind, details = fields["kind"], fields.get("details")
    return Fact(
        kind,
        fields["line"],
        fields["evidence"],
        confidence=fields.get("confidence", "definite"),
        target=_target_from(fields),
        type_only=fields.get("type_only", False),
        strategy=fields.get("strategy", "ast"),
        data=None if details is None else _data_from(_DATA_TYPES[kind], details),
    )


def gap_row(gap: Gap) -> list[Any]:
    row: list[Any] = [gap.kind, gap.file, gap.line, gap.message]
    return row if gap.about is None else [*row, list(gap.about)]


def gap_from(row: Sequence[Any]) -> Gap:
    kind, file, line, message, *about = row
    return Gap(kind, file, line, message, _ref_from(about[0]) if about else None)


def _target_fields(kind: FactKind, target: Ref | None) -> dict[str, Any]:
    if target is None:
        return {}
    if isinstance(target, FileRef) and target.repo_id is None:
        return {"target_file": target.path}
    texts: Mapping[str, str | None]
    if isinstance(target, DatastoreRef):
        key = "connects_to" if kind == "opens_connection" else "technology"
        texts = {key: target.technology, "host": target.host, "database": target.database}
        return {name: text for name, text in texts.items() if text is not None}
    if isinstance(target, TableRef):
        values = zip(("table", "table_technology", "columns"), target, strict=False)
        return {name: value for name, value in values if value is not None}
    if isinstance(target, PackageRef):
        parts = {"module": target.module, "symbols": target.symbols, "standard": target.standard}
        return {"package": target.name, **{name: part for name, part in parts.items() if part}}
    if isinstance(target, EndpointRef):
        texts = {ENDPOINT_FIELDS[target.protocol]: target.name, "host": target.host}
        return {name: text for name, text in texts.items() if text is not None}
    return {"ref": json.dumps(target)}  # as text, since a list in Neo4j cannot hold null


def _target_from(fields: Mapping[str, Any]) -> Ref | None:
    if "target_file" in fields:
        return FileRef(fields["target_file"])
    if "package" in fields:
        module, symbols = fields.get("module", ""), tuple(fields.get("symbols", ()))
        return PackageRef(fields["package"], module, symbols, fields.get("standard", False))
    if "technology" in fields:
        return DatastoreRef(fields["technology"])
    if "connects_to" in fields:
        return DatastoreRef(fields["connects_to"], fields.get("host"), fields.get("database"))
    if "table" in fields:
        columns = tuple(fields["columns"]) if "columns" in fields else None
        return TableRef(fields["table"], fields.get("table_technology"), columns)
    if "ref" in fields:
        return _ref_from(json.loads(fields["ref"]))
    if (kind := fields["kind"]) in PROTOCOLS:
        return endpoint_ref(kind, fields.get(ENDPOINT_FIELDS[PROTOCOLS[kind]]), fields.get("host"))
    return None


def _ref_from(row: Sequence[Any]) -> Ref:
    values = (tuple(value) if isinstance(value, list) else value for value in row)
    ref: Ref = _REF_TYPES[row[-1]](*values)
    return ref


def _details_of(data: FactData) -> Iterator[str]:
    for key, value in zip(_DETAIL_KEYS[type(data)], data, strict=True):
        if key == "reads" and value is not None:  # One text tells an empty list from none.
            yield f"{key}={json.dumps(value, separators=(',', ':'))}"
        elif isinstance(value, tuple):
            yield from (f"{key}={item}" for item in value)
        elif value:
            yield f"{key}={_WHEN_TRUE[key] if value is True else value}"


def _data_from(data_type: Any, details: Sequence[str]) -> FactData:
    by_key: dict[str, list[str]] = {}
    for detail in details:
        key, _, text = detail.partition("=")
        by_key.setdefault(key, []).append(text)
    values: list[object] = []
    for key, default in zip(_DETAIL_KEYS[data_type], data_type(), strict=True):
        if key not in by_key:
            values.append(default)
        elif key == "reads":
            rows = json.loads(by_key[key][0])
            values.append(tuple(FieldRead(tuple(path), *rest) for path, *rest in rows))
        elif isinstance(default, tuple):
            values.append(tuple(by_key[key]))
        else:
            values.append(True if default is False else by_key[key][0])
    data: FactData = data_type(*values)
    return data
