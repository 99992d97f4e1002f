"""A migration breaks the other services on its database."""

import pytest

from tests.links.systems import broken, codes
from tests.support import commit

COMPOSE = """services:
  orders: {build: orders, environment: {DATABASE_URL: "postgresql://db/shop"}}
  reports: {build: reports, environment: {DATABASE_URL: "postgresql://db/shop"}}
  db: {image: postgres}
"""
CONNECT = "import os, psycopg\ndb = psycopg.connect(os.environ['DATABASE_URL'])\n"
SHOP = {
    "architecture.ag": 'component App { paths: "**" }\n',
    "docker-compose.yml": COMPOSE,
    "orders/app.py": CONNECT + "db.execute('select * from orders')\n",
    "orders/migrations/1_first.sql": "CREATE TABLE orders (id int, net_total int, note text);",
}
READER = {"reports/app.py": CONNECT + "db.execute('select net_total from orders')\n"}
MODELS = {
    "sqlalchemy": {
        "reports/app.py": """import os
from sqlalchemy import Column, Integer, create_engine
from sqlalchemy.orm import DeclarativeBase, Session
class Base(DeclarativeBase): ...
class Order(Base):
    __tablename__ = "orders"
    note = Column("net_total", Integer)
Session(create_engine(os.environ["DATABASE_URL"])).query(Order).all()
"""
    },
    "jpa": {
        "reports/Order.java": """import jakarta.persistence.*;
@Entity @Table(name = "orders") class Order { @Id Long id; int netTotal; }""",
        "reports/Report.java": """import jakarta.persistence.EntityManager;
class Report { EntityManager em; void run() { em.find(Order.class, 1); } }""",
    },
    "gorm": {
        "reports/main.go": """package main
import ("os"; "gorm.io/gorm"; "gorm.io/driver/postgres")
type Order struct {
    gorm.Model
    Note int `gorm:"column:net_total"`
}
func main() {
    db, _ := gorm.Open(postgres.Open(os.Getenv("DATABASE_URL")))
    db.First(&Order{})
}"""
    },
    "typeorm": {
        "reports/app.ts": """import { Column, DataSource, Entity } from 'typeorm';
@Entity('orders') class Order { @Column('int', { name: 'net_total' }) note: number; }
new DataSource({ type: 'postgres', url: process.env.DATABASE_URL }).getRepository(Order).find();"""
    },
    "sequelize": {
        "reports/app.js": """const { Sequelize } = require('sequelize');
const db = new Sequelize(process.env.DATABASE_URL);
const Order = db.define('order', { note: { field: 'net_total' } });
Order.findAll();"""
    },
    "prisma": {
        "reports/schema.prisma": 'model Order {\n note Int @map("net_total")\n @@map("orders")\n}',
        "reports/app.ts": "import { PrismaClient } from '@prisma/client';\n"
        "new PrismaClient().order.findMany();",
    },
    "entity framework": {
        "reports/Shop.cs": """using Microsoft.EntityFrameworkCore;
class Order { [Column("net_total")] public int Note { get; set; } }
class Shop : DbContext { public DbSet<Order> Orders { get; set; } }
class Report { Shop shop; void Run() { shop.Orders.ToList(); } }"""
    },
}


def check(system, statement, **request):
    return system.check("shop", overlay={"orders/migrations/2_next.sql": statement}, **request)


def test_only_another_services_use_breaks(system):
    commit(system.folder / "shop", SHOP | READER)
    line = ["acme/shop:reports/app.py:3"]
    renamed = check(system, "ALTER TABLE orders RENAME net_total TO net")
    assert broken(renamed) == [("removed_column", "orders.net_total", line)]
    assert broken(check(system, "DROP TABLE orders")) == [("removed_table", "orders", line)]
    assert check(system, "ALTER TABLE orders DROP note")["passed"]
    system.edit("shop", {"reports/app.py": READER["reports/app.py"].replace("net_total", "*")})
    assert not check(system, "ALTER TABLE orders DROP note")["passed"]
    system.edit("shop", {"reports/app.py": READER["reports/app.py"].replace("net_total", "net")})
    assert check(system, "ALTER TABLE orders RENAME net_total TO net")["passed"]


def test_a_namesake_in_another_database(system):
    compose = COMPOSE.replace("db/shop", "db/orders", 1)
    commit(system.folder / "shop", SHOP | READER | {"docker-compose.yml": compose})
    verdict = check(system, "DROP TABLE orders")
    assert (verdict["passed"], codes(verdict)) == (True, [])
    system.edit("shop", {"docker-compose.yml": compose.replace("postgresql://db/orders", "")})
    assert codes(check(system, "DROP TABLE orders")) == ["probable_violation"]
    strict = check(system, "DROP TABLE orders", strict=True)
    assert [found[:2] for found in broken(strict)] == [("removed_table", "orders")]


@pytest.mark.parametrize("orm", MODELS)
def test_a_model_uses_the_columns_that_it_maps(system, orm):
    commit(system.folder / "shop", SHOP | MODELS[orm])
    verdict = check(system, "ALTER TABLE orders DROP note, DROP net_total", strict=True)
    assert [found[:2] for found in broken(verdict)] == [("removed_column", "orders.net_total")]


def test_a_migration_in_the_image_of_the_database(system):
    compose = COMPOSE.replace("image: postgres", "build: db")
    image = {"docker-compose.yml": compose, "db/Dockerfile": "FROM postgres\n"}
    commit(system.folder / "shop", SHOP | READER | image)
    verdict = system.check("shop", overlay={"db/init/2_next.sql": "ALTER TABLE orders DROP note"})
    assert broken(verdict) == [("removed_column", "orders.note", ["acme/shop:orders/app.py:3"])]
