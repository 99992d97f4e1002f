"""Which technology a file accesses, and how sure that is."""

import pytest

from tests.support import analyse


def accesses(text, others=None, name="a.ts"):
    facts = analyse({name: text, **(others or {})})[name].facts
    return {fact.technology: fact.confidence for fact in facts if fact.technology}


def schema(provider, generator=""):
    return f'datasource db {{\n  provider = "{provider}"\n}}\n{generator}'


@pytest.mark.parametrize(
    ("code", "technology"),
    [
        ('import pg from "pg"; const { Pool: P } = pg; new P()', "postgres"),
        ('import * as r from "ioredis"; new r.default()', "redis"),
        ('import { default as R } from "ioredis"; class A extends R {}', "redis"),
        ('import r = require("redis"); r.createClient()', "redis"),
        ('import("mongodb").then(({ MongoClient }) => new MongoClient())', "mongodb"),
        ('const s = require("sqlite3").verbose(); new s.Database("f")', "sqlite"),
        ('const r = __importDefault(require("ioredis")); new r.default()', "redis"),
        ('let m; m = await import("mysql2"); m.createPool()', "mysql"),
        ('import AWS from "aws-sdk"; new AWS.DynamoDB.DocumentClient()', "dynamodb"),
        ('import { S3Client } from "@aws-sdk/client-s3"; new S3Client()', "object_store"),
        ('import { Kafka } from "kafkajs"; new Kafka({})', "message_queue"),
        ('require("knex")({ client: "pg" })', "postgres"),
        ('import { knex } from "knex"; knex(settings)', "relational_db"),
        ('import { Sequelize as S } from "sequelize"; new S(`mysql://${host}`)', "mysql"),
        (
            'import { DataSource } from "typeorm"; new DataSource({ user: "pg", type: "mssql" })',
            "mssql",
        ),
        (
            'import { TypeOrmModule as M } from "@nestjs/typeorm"; M.forRoot({ type: "mysql" })',
            "mysql",
        ),
        (
            'import * as k from "kysely"; new k.Kysely({ dialect: new k.SqliteDialect() })',
            "sqlite",
        ),
        ('import "drizzle-orm"; require("drizzle-orm/node-postgres").drizzle()', "postgres"),
    ],
)
def test_a_client_is_definite(code, technology):
    assert accesses(code) == {technology: "definite"}


@pytest.mark.parametrize(
    "code",
    [
        'import type { Pool } from "pg"; new Pool()',
        'import { type Pool, types } from "pg"; new Pool()',
        'import { Pool } from "pg"; let pool: Pool; pool instanceof Pool // new Pool()',
        'import { DatabaseError } from "pg"; new DatabaseError()',
        'export { Pool } from "pg"',
    ],
)
def test_an_import_alone_is_probable(code):
    assert accesses(code) == {"postgres": "probable"}


def test_other_parts_of_a_collection_are_no_access():
    assert accesses('import AWS from "aws-sdk"; new AWS.Lambda()') == {}


def test_a_driver_behind_a_private_name():
    manifest = {"package.json": '{"imports": {"#db": "pg"}}'}
    assert accesses('import { Pool } from "#db"; new Pool()', manifest) == {"postgres": "definite"}


def test_a_folder_with_the_name_of_a_driver_does_not_hide_it():
    code = 'require("redis").createClient()'
    assert accesses(code, {"src/redis/keys.ts": ""}) == {"redis": "definite"}


def test_a_client_in_a_component_has_its_line():
    text = '<p />\n<script>\nimport Redis from "ioredis"\nnew Redis()\n</script>'
    facts = analyse({"a.svelte": text})["a.svelte"].facts
    assert [(fact.technology, fact.line) for fact in facts if fact.technology] == [("redis", 4)]


def test_prisma_takes_the_nearest_schema():
    code = 'import { PrismaClient } from "@prisma/client"; class Db extends PrismaClient {}'
    schemas = {
        "shop/prisma/schema.prisma": schema("postgresql"),
        "blog/prisma/schema.prisma": schema("mongodb"),
    }
    assert accesses(code, schemas, "shop/src/db.ts") == {"postgres": "definite"}
    assert accesses(code, schemas) == {"postgres": "definite", "mongodb": "definite"}
    assert accesses(code) == {"relational_db": "definite"}


@pytest.mark.parametrize("committed", [{}, {"generated/client.ts": ""}])
def test_a_generated_prisma_client(committed):
    generator = 'generator client {\n provider = "prisma-client"\n output = "../generated"\n}'
    files = {"prisma/schema.prisma": schema("sqlite", generator), **committed}
    code = 'import { PrismaClient } from "./generated/client"; new PrismaClient()'
    assert accesses(code, files) == {"sqlite": "definite"}
    assert analyse({"a.ts": code, **files})["a.ts"].gaps == ()
