"""The `.ag` text for each field of an artifact. A field that an old version lacks is empty."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from archproof.model.errors import did_you_mean
from archproof.spec.artifact.values import Value
from archproof.spec.tokens import quoted

_FLOW = "{from} -> {to}"
_EFFECTS = ("allow", "deny")
# For each field of blocks: its header, its list, and the text for each `kind` in that list.
# These are the kinds that aglc writes, so a kind that only archproof has needs no entry.
# In a template `{key}` is a name, `{key:form}` has one of the forms of `_written`, and a part in
# square brackets is left out if its key is absent.
_BLOCKS: Mapping[str, tuple[str, str, Mapping[str | None, str]]] = {
    "contracts": (
        "contract {name}",
        "endpoints",
        {
            **dict.fromkeys((None, "http"), "{method} {path:string}[ -> {returnType:type}];"),
            "graphql": "{operation} {operationName}({inputTypes:arguments})"
            "[ -> {returnType:type}];",
            "grpc": "rpc {rpcName}({inputMessage}) -> {outputMessage};",
            "queue_publish": "publishes: {topic:string};",
            "queue_subscribe": "subscribes: {topic:string};",
        },
    ),
    "invariants": (
        "invariant {name}",
        "rules",
        {
            "DenyFlow": f"deny flow {_FLOW}",
            "DenyReach": f"deny reach {_FLOW}",
            "DenyUnauthenticatedFlow": f"require auth on flow {_FLOW}",
            "DenyUnencryptedFlow": f"require encryption on flow {_FLOW}",
            "RequireFlowVia": f"require flow {_FLOW} via {{via}}",
            "DenyDataFlow": "deny dataflow {data} -> {to}",
            "RequireDataFlowVia": "require dataflow {data} -> {to} via {via}",
            "RequireDependencyViaInterface": f"require dependency {_FLOW} via interface"
            " {interface}",
            "RequireOperationIn": "require operation {operation} in {component}",
            "RequireOperationOnDataIn": "require operation {operation} on {data} in {component}",
            "RequireContractImplementedBy": "require contract {contract} implemented_by"
            " {component}",
        },
    ),
    "dataPolicies": (
        "data_policy {name}",
        "rules",
        {
            "DenyClassification": "deny classification {classification} -> {toTrust}",
            "DenyJurisdiction": "deny jurisdiction {jurisdiction} -> {to}",
        },
    ),
    "trustPolicies": (
        "trust_policy {name}",
        "rules",
        {
            "RequireAuth": "require auth {fromTrust} -> {toTrust}",
            "DenyFlowWhenData": "deny flow {fromTrust} -> {toTrust} when data {classification}",
        },
    ),
    "diPolicies": (
        "di_policy {name}",
        "rules",
        {
            "DenyInject": f"deny inject {_FLOW}",
            "DenyInjectReach": f"deny inject_reach {_FLOW}",
            "DenyLifetime": f"deny lifetime {_FLOW}",
            "DenyLifetimeReach": f"deny lifetime_reach {_FLOW}",
            "DenyResolve": "deny resolve {service} from {from}",
        },
    ),
    "changePolicies": (
        "change_policy {name}",
        "rules",
        {"RequireTouched": "require touched {required} when touched {trigger}"},
    ),
    "workflowPolicies": (
        "workflow_policy {name}",
        "rules",
        {
            "ActionRule": "{effect} {action} {workflow} -> {target}[ when {when:trigger}]",
            "PermissionRule": "{effect} permission {workflow} {permission}: {access}"
            "[ when {when:trigger}]",
            "BeforeRule": "require before {workflow} {before:string} -> {after:string}",
        },
    ),
    "valuePolicies": (
        "value_policy {name}",
        "rules",
        {"RequireValue": "require {requirement:comparison}[ when {when:comparison}]"},
    ),
    "operationPolicies": (
        "operation_policy {name}",
        "rules",
        {
            "RequireBefore": "require before {operation} {requirement:comparison}",
            "EnsureAfter": "ensure after {operation} {requirement:comparison}",
        },
    ),
    "eventPolicies": (
        "event_policy {name}",
        "rules",
        {"RequirePrecededBy": "require event {event} preceded_by {precededBy} by {scope}"},
    ),
    "stateMachines": (
        "machine {name} on {onType}.{onField}",
        "transitions",
        dict.fromkeys(_EFFECTS, f"{{kind}} transition {_FLOW}"),
    ),
    "permissions": (
        "permission {name} on {onType}",
        "rules",
        dict.fromkeys(_EFFECTS, "{kind} {:role} -> {operations:choices}[ when {whenField}]"),
    ),
}
_INFRASTRUCTURE = "{name} : {type:type} {[ trust: {trust}][ auth: {auth}][ protocol: {protocol}] }"
_DECLARATIONS = {
    "repos": "repo {name} {url:string}[ branch = {branch:string}]",
    "plugins": "plugin {:string}",
    "nodes": f"node {_INFRASTRUCTURE}",
    "resources": f"resource {_INFRASTRUCTURE}",
    "enums": "enum {name} { {values:choices} }",
    "dataTypes": "data {name} {[ classification: {classification}][ jurisdiction: {jurisdiction}]"
    " {fields:fields} }",
}
_COMPONENT_LISTS = {
    "componentMeta": "[ role: {role}][ layer: {layer}]",
    "componentData": "[ handles: {handles:list}]",
    "componentContracts": "[ implements: {implements:list}][ consumes: {consumes:list}]",
}
_COMPONENT_MAPS = {
    "mappings": " paths: {:string}",
    "componentNodes": " runs_on: {}",
    "componentRepos": " repo: {}",
}
_UNNEEDED = ("schemaVersion", "sourcePath", "constraints", "enforcement")
_COPIES = ("reachPolicies", "permissionPolicies")
_KNOWN = (*_BLOCKS, *_DECLARATIONS, *_COMPONENT_LISTS, *_COMPONENT_MAPS, *_UNNEEDED, *_COPIES)
_PLACEHOLDER = re.compile(r"\[([^\[\]]*)\]|\{(\w*)(?::(\w+))?\}")


class Line(NamedTuple):
    text: str
    origin: Value
    warning: str | None = None


def lines_of(root: Value) -> Iterator[Line]:
    present = root.fields()
    for key, value in present.items():
        if key not in _KNOWN and value.data:  # it may hold rules, which must not go unchecked
            hint = did_you_mean(key, _KNOWN)
            raise value.error("is no known field of an artifact" + (f" ({hint})" if hint else ""))
    fields = {key: present.get(key) or root.field(key) for key in _KNOWN}
    for key, template in _DECLARATIONS.items():
        yield from (Line(_filled(template, item), item) for item in fields[key].items())
    if fields["nodes"].data is None:
        yield from _untyped_nodes(fields["constraints"])
    yield from _components(fields)
    for key, (header, listed, templates) in _BLOCKS.items():
        for block in fields[key].items():
            yield Line(f"{_filled(header, block)} {{", block)
            yield from _members(block.field(listed), templates)
            yield Line("}", block)


def _members(members: Value, templates: Mapping[str | None, str]) -> Iterator[Line]:
    gateways: set[str] = set()
    for member in members.items():
        kind = member.field("kind")
        template = templates.get(None if kind.data is None else kind.word())
        if template is None:
            raise kind.error(f"names no known kind: {quoted(kind.word())}")
        text, warning = _filled(template, member), None
        if template.endswith("{via}"):
            ends = text.rpartition(" via ")[0]
            if ends in gateways:
                warning = (
                    f"{quoted(ends)} has several gateways here, and each is required. If they were"
                    " one role or layer, of which any member suffices, check the .ag file itself"
                )
            gateways.add(ends)
        yield Line(text, member, warning)


def _components(fields: Mapping[str, Value]) -> Iterator[Line]:
    keys: dict[str, list[tuple[str, Value]]] = defaultdict(list)
    for field, template in _COMPONENT_MAPS.items():
        for name, value in fields[field].fields().items():
            keys[value._replace(data=name).word()].append((_filled(template, value), value))
    for field, template in _COMPONENT_LISTS.items():
        for item in fields[field].items():
            keys[item.field("component").word()].append((_filled(template, item), item))
    if fields["componentNodes"].data is None:
        for needy in (fields["trustPolicies"], fields["dataPolicies"]):
            if needy.data:
                raise needy.error("cannot be checked without 'componentNodes'; compile it again")
    for name, values in keys.items():
        yield Line(f"component {name} {{{''.join(text for text, _ in values)} }}", values[0][1])


def _untyped_nodes(constraints: Value) -> Iterator[Line]:
    """Version 1 has its nodes only in SMT-LIB."""
    for value in constraints.items():
        if match := re.fullmatch(
            r"\(assert \(IsNode ([A-Za-z_]\w*)\)\)", str(value.data), re.ASCII
        ):
            warning = (
                f"this old artifact does not say what type of node {quoted(match[1])} is, so flows"
                " to it can be missed. Check the .ag file itself, or compile it again"
            )
            yield Line(f"node {match[1]} : server {{}}", value, warning)


def _filled(template: str, value: Value) -> str:
    def replaced(match: re.Match[str]) -> str:
        optional, key, form = match.groups()
        if optional is None:
            return _written(value.field(key) if key else value, form)
        is_absent = value.field(re.findall(r"\{(\w+)", optional)[0]).data in (None, [], "")
        return "" if is_absent else _filled(optional, value)

    return _PLACEHOLDER.sub(replaced, template)


def _written(value: Value, form: str | None) -> str:
    match form:
        case "string":
            return value.string()
        case "type":
            return value.type()
        case "list" | "choices":
            return value.words(", " if form == "list" else " | ")
        case "arguments":
            return ", ".join(f"argument: {item.word()}" for item in value.items())
        case "fields":
            return " ".join(_filled("{key}: {typeExpr:type}", item) for item in value.items())
        case "role":
            return _filled("{roleEnum}.{roleValue}", value).replace("*.*", "*")
        case "trigger":
            return _filled("{kind}[ {value:string}]", value)
        case "comparison":
            path = f"{value.field('subject').word()}.{value.field('path').words('.')}"
            relation = value.field("relation").matching("[=!]=|[<>]=?", "a comparison")
            return f"{path} {relation} {_literal(value.field('value'))}"
    return value.word()


def _literal(value: Value) -> str:
    if isinstance(value.data, float):
        return format(Decimal(repr(value.data)), "f")  # the language has no negative exponent
    return json.dumps(value.data) if isinstance(value.data, int | None) else value.string()
