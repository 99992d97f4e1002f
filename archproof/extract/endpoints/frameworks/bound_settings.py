"""Structs and classes that a library fills in from settings, in Go and on .NET."""

import re
from dataclasses import replace
from functools import partial

from archproof.deployment.settings.secrets import holds_credential
from archproof.extract.endpoints.evaluation import instances
from archproof.extract.endpoints.evaluation.alternatives import force
from archproof.extract.endpoints.evaluation.interpreter import Call, Frame
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal, with_default
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    Field,
    Handle,
    Record,
    Unknown,
    Value,
    unknown_of,
)
from archproof.languages import ir
from archproof.model.budget import spend, spend_on_text

rules = Rules()

_TAG = re.compile(r'([\w-]+):"([^"]*)"')
_VARIABLE_TAGS = ("env", "envconfig")
_KEY_TAGS = ("mapstructure", "koanf")
_FORMAT_TAGS = ("yaml", "toml", "json")  # Messages have these too.
_DEFAULT_TAGS = ("default", "envDefault", "env-default")
_SETTINGS_CLASS = re.compile(r"(.*?)(?:Config(?:uration)?|Conf|Cfg|Settings|Options)")
_SETTINGS_FILE = re.compile(r"(?:^|/)(?:configs?|conf|configuration|settings)(?:/[^/]*|\.go)$")
_GO_TEXT = re.compile(r"(?:\*|\[\])?string")
_SECTION = "<section>"


@rules.configured(instances.ANY_CLASS)
def _bound_field(call: Call) -> Value | None:
    holder, hole = call.frame.of, unknown_of(call.receiver)
    field = holder.members[hole.name][0] if holder and hole.name in holder.members else None
    if type(field) is not Field:
        return None
    if call.language == "go":
        return _struct_field(call.frame, field, hole) if _is_for_settings(field) else None
    return _options_property(call, field, hole) if call.language == "csharp" else None


def _tags(field: Field) -> dict[str, str]:
    texts = (str(tag.arguments[0]) for tag in field.node.annotations if isinstance(tag, ir.Call))
    return {name: value for text in texts for name, value in _TAG.findall(text)}


def _is_for_settings(field: Field) -> bool:
    tags = _tags(field).keys()
    if not tags.isdisjoint((*_VARIABLE_TAGS, *_KEY_TAGS)):
        return True
    has_format = not tags.isdisjoint(_FORMAT_TAGS)
    signs = (
        has_format,
        _SETTINGS_CLASS.fullmatch(field.of.name),
        _SETTINGS_FILE.search(field.module.path),
    )
    return sum(map(bool, signs)) > 1


def _struct_field(
    frame: Frame, field: Field, hole: Unknown, section: str = "", prefix: str = ""
) -> Value | None:
    """One struct often serves several sections, so each field of that type gets its own copy.

    `section` starts the keys of a file, and `prefix` the names of variables.
    """
    node, tags = field.node, _tags(field)

    def tagged(*names: str) -> str:
        return next(filter(None, (tags.get(name, "").partition(",")[0] for name in names)), "")

    key = section + (tagged(*_KEY_TAGS, *_FORMAT_TAGS) or node.name)
    spend_on_text(len(key))
    if _GO_TEXT.fullmatch(node.type_text):
        variable = tagged(*_VARIABLE_TAGS)
        key = prefix + variable if variable else key
        default = "" if holds_credential(key) else tagged(*_DEFAULT_TAGS)
        return with_default(replace(hole, env=key), default or NULL)
    if type(node.type) not in (ir.Name, ir.Get):
        return None
    kind = force(frame.interpreter.evaluate(node.type, frame.interpreter.frame_of(field)))
    if type(kind) is not Class or "interface" in kind.node.traits:
        return None
    inner = section if "embedded" in node.traits else f"{key}."
    own_prefix = tagged("envPrefix", "env-prefix") or (tagged("envconfig") + "_").lstrip("_")
    return _filled(frame, Record(of=kind, rest=(hole,)), inner, prefix + own_prefix)


def _filled(frame: Frame, record: Record, section: str, prefix: str = "") -> Record:
    members = record.of.members if record.of else {}
    origin = next((source for source in record.rest if type(source) is Unknown), UNKNOWN)

    def value_of(field: Field, before: Value) -> Value:
        hole = origin.named(field.node.name)
        value = _struct_field(frame, field, hole, section, prefix)
        if value is not None:
            return with_default(value, before) if type(value) is Unknown else value
        if before is not NULL:
            return before
        return instances.provided(frame.interpreter.frame_of(field), field.node, hole)

    spend(len(members))
    for name, [member, *_] in members.items():
        if type(member) is Field:
            before = record.fields.get(name, NULL)
            record.fields[name] = frame.lazily(partial(value_of, member, before), name)
    return record


@rules.call(
    """envconfig.{Process,MustProcess} viper.{Unmarshal,UnmarshalKey} env.Parse
    cleanenv.{ReadEnv,ReadConfig}"""
)
def _fill_struct(call: Call) -> Value:
    record = force(call.arguments[-1]) if call.arguments else NULL
    if type(record) is Record:
        _filled(call.frame, record, f"{call.text(0)}." if call.name == "UnmarshalKey" else "")
    return UNKNOWN


def _options_property(call: Call, field: Field, hole: Unknown) -> Value | None:
    """`KafkaOptions.Topic` is taken for a setting if the files have the key `Kafka:Topic`."""
    holder, node = field.of, field.node
    stem = _SETTINGS_CLASS.fullmatch(holder.name)
    if not stem or "property" not in node.traits or not node.type_text.startswith("string"):
        return None
    for key in (f"{section}:{node.name}" for section in (holder.name, stem[1])):
        if committed := call.interpreter.settings.dotnet_option(call.site.path, key):
            return with_default(replace(hole, env=key), committed)
    return None


@rules.call("settings:Get")
def _bound_section(call: Call) -> Value:
    return Handle("config", {_SECTION: call.handle.fields[_SECTION]})


@rules.value("config:*")
def _option(call: Call) -> Value | None:
    """A property of .NET's bound options is the one setting of that name, in any section."""
    if call.language != "csharp":
        return None
    if (name := call.text(0)) == "CurrentValue":
        return call.receiver
    settings, path = call.interpreter.settings, call.site.path
    key = first_literal(call.handle.fields.get(_SECTION, "")) + name
    if settings.is_dotnet_section(path, key):
        return Handle("config", {_SECTION: f"{key}:"})
    return with_default(Unknown(name, env=key), settings.dotnet_option(path, key) or NULL)
