"""What the annotations and hooks of JSON libraries do to a declared type."""

import re
from typing import NamedTuple

from archproof.extract.endpoints.evaluation.alternatives import items_of
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.interpreter import Frame, Interpreter
from archproof.extract.endpoints.evaluation.texts import literals
from archproof.extract.endpoints.evaluation.values import Class
from archproof.languages import ir

# Jackson, JSON-B, Gson, Moshi, kotlinx, System.Text.Json, Json.NET and class-transformer.
_RENAMING = frozenset(
    {
        "JsonProperty",
        "JsonSetter",
        "JsonGetter",
        "JsonbProperty",
        "SerializedName",
        "Json",
        "SerialName",
        "JsonPropertyName",
        "DataMember",
        "Expose",
        "JSONField",
    }
)
_NAME_KEYWORDS = ("value", "name", "Name", "PropertyName", "propertyName", "alias")
_ALIAS_KEYWORDS = ("alternate", "validation_alias", "serialization_alias")
_ALIASING = ("JsonAlias", "JsonNames")
_REQUIRING = ("JsonRequired", "Required", "NotNull", "NotBlank", "NotEmpty")
# With one of these on it or on a member, a class is no longer just its fields.
_OPENING = frozenset(
    {
        "JsonAnySetter",
        "JsonAnyGetter",
        "JsonUnwrapped",
        "JsonExtensionData",
        "JsonValue",
        "JsonTypeInfo",
        "JsonSubTypes",
        "JsonPolymorphic",
        "JsonDerivedType",
        "JsonRootName",
        "OnDeserialized",
        "model_validator",
        "root_validator",
        "model_serializer",
    }
)
_CONVERTING = frozenset(
    {
        "JsonDeserialize",
        "JsonSerialize",
        "JsonConverter",
        "JsonAdapter",
        "JsonbTypeDeserializer",
        "JsonbTypeAdapter",
        "Transform",
    }
)
_VALIDATORS = ("field_validator", "validator")
_HOOKS = ("UnmarshalJSON", "MarshalJSON", "__init__", "__get_pydantic_core_schema__")
_CONVERTER_WORDS = """JsonDeserializer StdDeserializer TypeAdapter FromJson KSerializer
JsonTransformingSerializer JsonConverter addMixIn"""
_GO_TAG = re.compile(r'\bjson:"([^"]*)"')
_ALIAS_IN_TEXT = re.compile(r"""alias\s*=\s*["']([^"']*)["']""")


class Marks(NamedTuple):
    """What its annotations say of a field."""

    names: list[str]  # the first is the one that is written
    is_left_out: bool = False
    is_required: bool = False
    is_converted: bool = False  # code that we do not follow reads and writes its value
    opens_holder: bool = False  # it may stand for any keys of the object that has it
    is_renamed: bool = False


def marks_of(frame: Frame, member: ir.Field, note: str = "") -> Marks:
    """`note` is what follows the type in Python's `Annotated`."""
    calls = [mark for mark in member.annotations if isinstance(mark, ir.Call)]
    if isinstance(member.value, ir.Call) and _is_field_call(member.value):
        calls.append(member.value)
    names: list[str] = _ALIAS_IN_TEXT.findall(note)
    aliases: list[str] = []
    is_unclear = note.count("alias") > len(names)
    for call in calls:
        kind = ir.last_name(call)
        if kind == ir.TAG and (tag := _GO_TAG.search(str(call.arguments[0]))):
            if tag[1] == "-":
                return Marks([member.name], is_left_out=True)
            names += filter(None, tag[1].split(",")[:1])
        for node, is_alias in _naming_arguments(call):
            items = items_of(frame.interpreter.evaluate(node, frame))
            texts = [text for item in items for text in literals(item)]
            (aliases if is_alias else names).extend(texts)
            is_unclear |= len(texts) < len(items)
    if names and frame.interpreter.language == "python" and _fills_by_name(frame.interpreter):
        aliases.append(member.name)
    kinds = set(map(ir.last_name, member.annotations))
    is_required = not kinds.isdisjoint(_REQUIRING) or any(
        keyword == ("required", True) for call in calls for keyword in call.keywords
    )
    is_converted = "Validator" in note or any(map(_converts, member.annotations))
    every_name = list(dict.fromkeys([*(names or [member.name]), *aliases]))
    opens_holder = is_unclear or not kinds.isdisjoint(_OPENING)
    return Marks(every_name, False, is_required, is_converted, opens_holder, bool(names))


def _fills_by_name(interpreter: Interpreter) -> bool:
    """Whether any Pydantic model takes a field's own name beside its alias."""
    settings = ("populate_by_name", "validate_by_name", "allow_population_by_field_name")
    return interpreter.once(_fills_by_name, lambda: bool(interpreter.index.mentioning(settings)))


def _is_field_call(call: ir.Call) -> bool:
    return ir.last_name(call) in ("Field", "field")


def _naming_arguments(call: ir.Call) -> list[tuple[ir.Expr, bool]]:
    """Each argument that gives a key, and whether that is only an alias."""
    kind = ir.last_name(call)
    if kind in _ALIASING:
        return [(node, True) for node in (*call.arguments, *dict(call.keywords).values())]
    if kind not in _RENAMING and not _is_field_call(call):
        return []
    named: list[tuple[ir.Expr, bool]] = []
    for first in call.arguments[:1] if kind in _RENAMING else ():
        options = dict(first.entries) if isinstance(first, ir.Map) else {"name": first}
        named += [(options["name"], False)] if "name" in options else []
    keywords = (*_NAME_KEYWORDS, *_ALIAS_KEYWORDS)
    return named + [(v, key in _ALIAS_KEYWORDS) for key, v in call.keywords if key in keywords]


def _converts(mark: ir.Expr) -> bool:
    is_given = isinstance(mark, ir.Call) and bool(mark.arguments or mark.keywords)
    return ir.last_name(mark) in _CONVERTING or (ir.last_name(mark) == "Serializable" and is_given)


def has_default(member: ir.Field) -> bool:
    if not (isinstance(member.value, ir.Call) and _is_field_call(member.value)):
        return member.value is not None
    keywords = dict(member.value.keywords)
    first = next(iter(member.value.arguments), keywords.get("default"))
    return first is not None or "default_factory" in keywords  # The IR has None for `...`.


def converted_fields(holder: Class) -> set[object]:
    """The fields whose raw values a Pydantic validator sees. `*` stands for all."""
    marks = (mark for method in methods_of(holder) for mark in method.node.annotations)
    validators = (m for m in marks if isinstance(m, ir.Call) and ir.last_name(m) in _VALIDATORS)
    return {name if type(name) is str else "*" for call in validators for name in call.arguments}


def is_open(interpreter: Interpreter, holder: Class) -> bool:
    """Whether a class may take keys that it does not declare, or leaves that to other code."""
    functions = [method.node for method in (*methods_of(holder), *holder.constructors)]
    marks = [*holder.node.annotations, *(mark for node in functions for mark in node.annotations)]
    if any(map(_converts, holder.node.annotations)) or _OPENING & {*map(ir.last_name, marks)}:
        return True
    if interpreter.language == "python":
        return any(node.name in _HOOKS for node in functions) or _allows_extra(interpreter, holder)
    if interpreter.language == "go":
        return any(interpreter.declared_member(holder, hook) is not None for hook in _HOOKS[:2])
    # A factory or a constructor that takes the whole object decides for itself what it reads.
    creators = (f for f in functions if "JsonCreator" in map(ir.last_name, f.annotations))
    if any("static" in f.traits or not all(p.annotations for p in f.parameters) for f in creators):
        return True
    if interpreter.family.is_nominal and _takes_other_keys(holder):
        return True
    converters = interpreter.once(is_open, lambda: _files_with_converters(interpreter))
    others = converters - {holder.module.path} if len(holder.module.classes) == 1 else converters
    return any(interpreter.index.mentions(path, holder.name) for path in others)


def _takes_other_keys(holder: Class) -> bool:
    """Without a plain constructor, a decoder looks up the names of the parameters."""
    known = {name.lower().lstrip("_") for name in holder.members}
    parameters = holder.constructors[0].node.parameters if holder.constructors else ()
    plain = (p for p in parameters if not p.annotations and p.kind != "field")
    return any(str(parameter.pattern).lower() not in known for parameter in plain)


def _files_with_converters(interpreter: Interpreter) -> set[str]:
    if not interpreter.family.is_nominal:
        return set()
    return set().union(*interpreter.index.mentioning(_CONVERTER_WORDS.split()).values())


def _allows_extra(interpreter: Interpreter, holder: Class) -> bool:
    """The setting can also be a keyword among the bases, which the IR leaves out."""
    lines = (interpreter.project.text(holder.module.path) or "").split("\n")
    if re.search(r"extra\s*=.*allow|alias_generator", lines[holder.node.line - 1]):
        return True
    for member in holder.node.members:
        if isinstance(member, ir.Field | ir.Class) and member.name in ("model_config", "Config"):
            words = set(re.findall(r"\w+", repr(member)))
            is_shared = isinstance(member, ir.Field) and isinstance(member.value, ir.Name | ir.Get)
            respells = any(re.search("camel|pascal|snake", word) for word in words)
            if is_shared or "allow" in words or ("alias_generator" in words and not respells):
                return True
    return False
