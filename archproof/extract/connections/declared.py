"""Connections that a framework opens from a declaration, and the settings that name them."""

import re

from archproof.deployment.products import product_named_in
from archproof.extract.connections.arguments import Opening
from archproof.extract.connections.names import simplified
from archproof.extract.endpoints.evaluation.alternatives import find, force, peek
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.library import trimmed
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal, with_default
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Handle,
    Module,
    Record,
    Text,
    Unknown,
    Value,
    name_of,
)
from archproof.extract.endpoints.findings import line_in
from archproof.languages.relational import ANY_RELATIONAL
from archproof.languages.resolver import nearest
from archproof.model.budget import Site

rules = Rules()

_DATASOURCE = re.compile(r"^\s*datasource\s+\w+\s*\{([^}]*)\}", re.MULTILINE)
_PRISMA_FIELD = re.compile(r'^\s*(\w+)\s*=\s*(env\(\s*)?"([^"]*)"', re.MULTILINE)


def openings(interpreter: Interpreter) -> list[Opening]:
    return interpreter.once(Opening, list[Opening])


def _setting(key: str, default: Value = NULL) -> Value:
    return with_default(Unknown(key, env=key), default)


# .NET


def named_connection(argument: Value) -> Value:
    """Aspire's extensions take the name of a connection string, where others take the string."""
    name = force(argument)
    is_name = type(name) is str and re.fullmatch(r"[\w-]+", name)
    return _setting(f"ConnectionStrings:{name}") if is_name else argument


@rules.method_name("GetConnectionString")
@rules.call("settings:GetConnectionString")
def _connection_string(call: Call) -> Value:
    return named_connection(call.given(0))


@rules.value("*.Configuration")
def _configuration(call: Call) -> Value | None:
    return Handle("settings", {"<section>": ""}) if call.language == "csharp" else None


# Java


@rules.method_name("put setProperty")
def _kafka_property(call: Call) -> None:
    """Kafka's clients take a map, which is filled in before they are made."""
    key = peek(call.arguments[0]) if len(call.arguments) == 2 else NULL
    if "bootstrapservers" in simplified(key if type(key) is str else name_of(key)):
        opening = Opening(call.site, "kafka", call.arguments[1:], takes_host=True)
        openings(call.interpreter).append(opening)


# Go


@rules.call("{flag,pflag}.String")
def _flag(call: Call) -> Value:
    return _setting(call.text(0), call.given(1))


@rules.call("{flag,pflag}.StringVar")
def _flag_variable(call: Call) -> Value:
    names, variable = (
        call.frame.module.scope.names,
        name_of(call.arguments[0]) if call.arguments else "",
    )
    if variable in names:
        names[variable] = _setting(call.text(1), call.given(2))
    return UNKNOWN


# Python


@rules.call(
    "pydantic.{Postgres,MySQL,MariaDB,Redis,Mongo,Amqp}Dsn.build pydantic_core.MultiHostUrl.build"
)
def _built_url(call: Call) -> Value:
    scheme, host, path = (call.given(None, key) for key in ("scheme", "host", "path"))
    return Text((scheme, "://", host, "/", trimmed(path, "start", "/")))


@rules.call("dj_database_url.config")
def _database_url(call: Call) -> Value:
    key = call.text(0, "env") or "DATABASE_URL"
    return Record({"URL": _setting(key, call.given(1, "default"))})


@rules.call("dj_database_url.parse")
def _parsed_url(call: Call) -> Value:
    return Record({"URL": call.given(0, "url")})


@rules.call("environ.Env().{db,db_url,cache,cache_url}")
def _environ_url(call: Call) -> Value:
    key = call.text(0, "var") or ("DATABASE_URL" if "db" in call.name else "CACHE_URL")
    return Record({"URL": _setting(key, call.given(1, "default"))})


@rules.each_file
def _django(interpreter: Interpreter, module: Module) -> None:
    for name, vague in (("DATABASES", ANY_RELATIONAL), ("CACHES", "cache")):
        for table in find(module.scope.names.get(name, NULL), Record):
            source = interpreter.project.text(module.path) or ""
            site = Site(module.path, line_in(source, source.find(f"\n{name}") + 1))
            for entry in (e for alias in table.fields.values() for e in find(alias, Record)):
                fields = entry.fields
                backend = first_literal(fields.get("ENGINE") or fields.get("BACKEND", NULL))
                technology = product_named_in(backend.replace("postgis", "postgres"))
                if technology or name == "DATABASES" or "URL" in fields:  # A cache may be local.
                    options = {key: fields.get(key, NULL) for key in ("URL", "HOST", "LOCATION")}
                    given = Record({**options, "database": fields.get("NAME", NULL)})
                    opening = Opening(site, technology or vague, [given], is_sure=True)
                    openings(interpreter).append(opening)


# Prisma


@rules.each_file
def _prisma(interpreter: Interpreter, module: Module) -> None:
    if not interpreter.index.mentions(module.path, "PrismaClient"):
        return
    project = interpreter.project
    made = re.search(r"(?:new|extends) PrismaClient\b", source := project.text(module.path) or "")
    schemas = [
        p for p in project.with_suffix(".prisma") if _DATASOURCE.search(project.text(p) or "")
    ]
    for schema in nearest(module.path, schemas)[:1] if made else ():
        given: dict[str, Value] = {
            key.replace("provider", "dialect"): _setting(text) if is_variable else text
            for block in _DATASOURCE.findall(project.text(schema) or "")
            for key, is_variable, text in _PRISMA_FIELD.findall(block)
        }
        site = Site(module.path, line_in(source, made.start() if made else 0))
        openings(interpreter).append(Opening(site, ANY_RELATIONAL, [Record(given)], is_sure=True))
