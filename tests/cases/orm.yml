# Queries through an ORM's session, template or repository. In each case, the files of `web` that are
# not listed as violations are the nearest code that runs no query.

- name: orm-sqlalchemy-sessions
  about: A session counts whether it is annotated, imported, injected, inherited or untyped.
  truth: reasoned
  files:
    architecture.ag: &one |
      node main_db : postgres { trust: trusted }
      component Web { paths: "**/web/**" }
      invariant NoSql { deny flow Web -> main_db }
    db/session.py: |
      import os
      from typing import Annotated
      from fastapi import Depends
      from sqlalchemy import create_engine
      from sqlalchemy.orm import DeclarativeBase, Session, sessionmaker

      open_session = sessionmaker(create_engine(os.environ["URL"]))
      def get_session():
          with open_session() as session:
              yield session
      SessionDep = Annotated[Session, Depends(get_session)]
      class Base(DeclarativeBase): ...
      class Order(Base): ...
      class Controller:
          def __init__(self, session: Session):
              self.session = session
      class Orders(Controller):
          def get(self, key):
              return self.session.get(Order, key)
    web/imported.py: |
      from db.session import open_session
      def drop(order):
          with open_session() as session:
              session.delete(order)
    web/injected.py: |
      from fastapi import Depends
      from db import session
      def save(db=Depends(session.get_session)):
          db.commit()
    db/setup.py: |
      from sqlalchemy.orm import sessionmaker
      late = None
      def set_up():
          global late
          late = sessionmaker()
          return sessionmaker(), {}
      make, options = set_up()
    web/unpacked.py: |
      from db.setup import make
      make().commit()
    web/late.py: |
      from db import setup
      setup.late().commit()
    web/options.py: |
      from db.setup import options
      options.get('a')
    web/aliased.py: |
      from db.session import SessionDep
      def save(db: SessionDep):
          db.commit()
    web/inherited.py: |
      from db.session import Controller
      class Page(Controller):
          def save(self):
              self.session.flush()
    web/untyped.py: |
      from sqlalchemy import select
      from db.session import Order
      def rows(session):
          return session.scalars(select(Order).where(True))
    web/by_model.py: |
      from db.session import Order
      def rows(request):
          return request.db.query(Order).all()
    web/passes_on.py: |
      from sqlalchemy.orm import Session
      from db.session import Orders
      def one(session: Session, options: dict):
          return Orders(session).get(options.get("id"))
    web/model.py: |
      from sqlalchemy import select
      from db.session import Base
      class Draft(Base): ...
      EVERY = select(Draft)
    web/http.py: |
      from requests import Session
      def fetch(session: Session):
          return session.get("/")
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: web/unpacked.py}
    - {type: flow_violation, invariant: NoSql, file: web/late.py}
    - {type: flow_violation, invariant: NoSql, file: web/imported.py}
    - {type: flow_violation, invariant: NoSql, file: web/injected.py}
    - {type: flow_violation, invariant: NoSql, file: web/aliased.py}
    - {type: flow_violation, invariant: NoSql, file: web/inherited.py}
    - {type: flow_violation, invariant: NoSql, file: web/untyped.py}
    - {type: flow_violation, invariant: NoSql, file: web/by_model.py}

- name: orm-flask-sqlalchemy
  about: The extension's session and a model's query are reached through a package's entry point.
  truth: reasoned
  files:
    architecture.ag: *one
    shop/__init__.py: |
      from .extensions import *
    shop/extensions.py: |
      from flask_sqlalchemy import SQLAlchemy
      db = SQLAlchemy()
      class User(db.Model):
          name = db.Column(db.String)
    web/add.py: |
      from shop import db
      def add(user): db.session.add(user)
    web/find.py: |
      from shop import User
      def find(): return User.query.filter_by(name='a').first()
    web/show.py: |
      from shop import User
      def show(user: User): return user.name.count('a')
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: web/add.py}
    - {type: flow_violation, invariant: NoSql, file: web/find.py}

- name: orm-django
  about: A manager, a model's save and a cursor are queries.
  truth: reasoned
  files:
    architecture.ag: &two |
      node main_db : postgres { trust: trusted }
      node legacy_db : mysql { trust: trusted }
      component Web { paths: "**/web/**" }
      invariant NoSql { deny flow Web -> main_db }
      invariant NoLegacy { deny flow Web -> legacy_db }
    shop/settings.py: |
      DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql"}}
    shop/models.py: |
      from django.db import models
      class Paid(models.Manager): ...
      class Order(models.Model):
          paid = Paid()
    web/managed.py: |
      from shop.models import Order
      def rows(): return Order.paid.all()
    web/listing.py: |
      from shop.models import Order
      def rows(): return Order.objects.filter(paid=True)
    web/saving.py: |
      from shop.models import Order
      def add(): Order(paid=True).save()
    web/users.py: |
      from django.contrib.auth import get_user_model
      def count(): return get_user_model().objects.count()
    web/shortcut.py: |
      from django.shortcuts import get_object_or_404
      def one(model): return get_object_or_404(model, pk=1)
    web/scene.py: |
      def add(scene, shape): scene.objects.append(shape)
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: web/managed.py}
    - {type: flow_violation, invariant: NoSql, file: web/listing.py}
    - {type: flow_violation, invariant: NoSql, file: web/saving.py}
    - {type: flow_violation, invariant: NoSql, file: web/users.py}
    - {type: flow_violation, invariant: NoSql, file: web/shortcut.py}

- name: orm-peewee-and-tortoise
  about: A model's class methods run queries, unless the repository's own method hides them.
  truth: reasoned
  files:
    architecture.ag: *one
    db/old.py: |
      from peewee import *
      class Base(Model): ...
      class User(Base):
          def get_label(self): ...
    db/new.py: |
      from tortoise.models import Model
      class Team(Model): ...
    web/users.py: |
      from db.old import User
      def rows(): return User.select()
    web/teams.py: |
      from db import new
      async def rows(): return await new.Team.all()
    web/label.py: |
      from db.old import User
      def label(user: User): return user.get_label()
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: web/users.py}
    - {type: flow_violation, invariant: NoSql, file: web/teams.py}

- name: orm-two-nodes-remain
  about: With nothing to choose between two nodes, the query stays probable.
  truth: reasoned
  files:
    architecture.ag: *two
    web/page.py: &page |
      from sqlalchemy.orm import Session
      def save(session: Session): session.commit()
  expect:
    violations: []

- name: orm-connection-chooses-the-node
  about: The engine's URL leaves one node. Another library's driver, a comment and a test do not count.
  truth: reasoned
  files:
    architecture.ag: *two
    db/engine.py: |
      from sqlalchemy import create_engine
      # create_engine("postgresql://old")
      engine = create_engine("mysql+pymysql://db/shop")
    db/reports.py: |
      import psycopg2
      reports = psycopg2.connect("postgresql://db/reports")
    tests/conftest.py: |
      from sqlalchemy import create_engine
      engine = create_engine("postgresql://test")
    web/page.py: *page
  expect:
    violations:
    - {type: flow_violation, invariant: NoLegacy, file: web/page.py}

- name: orm-each-session-has-its-engine
  about: A session that is traced to its engine reaches that engine's database.
  truth: reasoned
  files:
    architecture.ag: *two
    db/engines.py: |
      from sqlalchemy import create_engine
      from sqlalchemy.orm import sessionmaker
      Main = sessionmaker(bind=create_engine("postgresql://db/shop"))
      Legacy = sessionmaker(create_engine("mysql://db/old"))
    web/new.py: |
      from db.engines import Main
      Main().commit()
    web/old.py: |
      from db.engines import Legacy
      Legacy().commit()
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: web/new.py}
    - {type: flow_violation, invariant: NoLegacy, file: web/old.py}

- name: orm-default-url-hides-no-node
  about: A default for development does not rule out the spec's one database.
  truth: reasoned
  files:
    architecture.ag: *one
    db/engine.py: |
      import os
      from sqlalchemy import create_engine
      engine = create_engine(os.getenv("URL", "sqlite:///dev.db"))
    web/page.py: *page
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: web/page.py}

- name: orm-literal-url-rules-a-node-out
  about: The only engine is a local file, so no query reaches the server.
  truth: reasoned
  files:
    architecture.ag: *one
    db/engine.py: |
      from sqlalchemy import create_engine
      engine = create_engine("sqlite:///cache.db")
    web/page.py: *page
  expect:
    violations: []

- name: orm-typescript
  about: Each library's client counts where it is imported from another file, or injected.
  truth: reasoned
  files:
    architecture.ag: *one
    db/prisma.ts: |
      import { PrismaClient } from "@prisma/client";
      export const client = (globalThis as any).client ?? new PrismaClient();
      export class PrismaService extends PrismaClient {}
    db/source.ts: |
      import { DataSource } from "typeorm";
      export default new DataSource({ type: "postgres" });
    db/knex.js: |
      module.exports = require("knex")({ client: "pg" });
    db/drizzle.ts: |
      import { drizzle } from "drizzle-orm/node-postgres";
      export const db = drizzle(process.env.URL!);
    db/models.js: |
      const { Sequelize } = require("sequelize");
      const models = {};
      models.User = new Sequelize(process.env.URL).define("user", {});
      module.exports = models;
    db/index.ts: |
      export * from "./drizzle";
      export { client } from "./prisma";
    web/prisma.ts: |
      import { client } from "../db";
      export const add = () => client.user.create({});
    web/nest.ts: |
      import { PrismaService } from "../db/prisma";
      export class Users {
        constructor(private readonly db: PrismaService) {}
        count() { return this.db.user.count(); }
      }
    web/context.ts: |
      export const rows = ({ ctx }: any) => ctx.db.post.findMany();
    web/typeorm.ts: |
      import source from "../db/source";
      export const rows = () => source.getRepository("User").find();
    web/repository.ts: |
      import type { Repository } from "typeorm";
      export const save = (users: Repository<object>) => users.save({});
    web/knex.js: |
      const db = require("../db/knex");
      exports.rows = () => db("users");
    web/drizzle.ts: |
      import { db } from "../db";
      export const rows = () => db.select();
    web/sequelize.js: |
      const { User } = require("../db/models");
      exports.add = () => User.create({});
    web/mikro.ts: |
      import { EntityManager } from "@mikro-orm/core";
      export const save = (em: EntityManager) => em.fork().flush();
    web/types.ts: |
      import { Entity, Repository } from "typeorm";
      import { client } from "../db";
      @Entity() export class User {}
      export const first = (users: User[], spare: Repository<User>) => users.find(Boolean);
      export const stop = () => client.$disconnect();
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: web/prisma.ts}
    - {type: flow_violation, invariant: NoSql, file: web/nest.ts}
    - {type: flow_violation, invariant: NoSql, file: web/context.ts}
    - {type: flow_violation, invariant: NoSql, file: web/typeorm.ts}
    - {type: flow_violation, invariant: NoSql, file: web/repository.ts}
    - {type: flow_violation, invariant: NoSql, file: web/knex.js}
    - {type: flow_violation, invariant: NoSql, file: web/drizzle.ts}
    - {type: flow_violation, invariant: NoSql, file: web/sequelize.js}
    - {type: flow_violation, invariant: NoSql, file: web/mikro.ts}

- name: orm-mongoose
  about: A query through a model counts. A call on a document's array does not.
  truth: reasoned
  files:
    architecture.ag: &mongo |
      node main_db : mongodb { trust: trusted }
      component Web { paths: "**/web/**" }
      invariant NoSql { deny flow Web -> main_db }
    db/user.js: |
      const mongoose = require("mongoose");
      module.exports = mongoose.model("User", new mongoose.Schema({}));
    web/find.js: |
      const User = require("../db/user");
      exports.one = (id) => User.findById(id);
    web/tags.js: |
      const User = require("../db/user");
      exports.tag = () => new User().tags.find(Boolean);
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: web/find.js}

- name: orm-spring-data-and-mybatis
  about: A call of a repository or a mapper is a query, to the database that the properties name.
  truth: reasoned
  files:
    architecture.ag: *two
    src/main/resources/application.properties: |
      spring.datasource.url=jdbc:postgresql://db/shop
    shop/db/Owners.java: |
      package shop.db;
      import org.springframework.data.jpa.repository.JpaRepository;
      public interface Owners extends JpaRepository<Object, Long> { Object findByName(String name); }
    shop/db/Pets.java: |
      package shop.db;
      import org.springframework.data.repository.*;
      public interface Pets extends CrudRepository<Object, Long> {}
    shop/db/Visits.java: |
      package shop.db;
      import org.apache.ibatis.annotations.Mapper;
      @Mapper public interface Visits { int total(); }
    shop/db/Clinic.java: |
      package shop.db;
      import org.springframework.stereotype.Repository;
      @Repository public class Clinic { protected Pets pets; public long size() { return pets.count(); } }
    shop/web/Declared.java: |
      package shop.web;
      import shop.db.Owners;
      class Declared { Owners owners; Object one() { return this.owners.findByName("a"); } }
    shop/web/Inherited.java: |
      package shop.web;
      import shop.db.*;
      class Inherited extends Clinic { void clear() { pets.deleteAll(); } }
    shop/web/Mapped.kt: |
      package shop.web
      import shop.db.Visits
      class Mapped(private val visits: Visits) {
          fun total() = visits.total()
      }
    shop/web/Template.java: |
      package shop.web;
      import org.springframework.jdbc.core.JdbcTemplate;
      class Template { void run(JdbcTemplate jdbc) { jdbc.update("delete from pets"); } }
    shop/db/Vets.java: |
      package shop.db;
      public interface Vets { int total(); }
    src/main/resources/Vets.xml: |
      <mapper namespace="shop.db.Vets"/>
    shop/web/InXml.java: |
      package shop.web;
      class InXml { int total(shop.db.Vets vets) { return vets.total(); } }
    shop/web/Referring.java: |
      package shop.web;
      import shop.db.Pets;
      class Referring { void add(Pets pets, java.util.List<Object> all) { all.forEach(pets::save); } }
    shop/web/Polite.java: |
      package shop.web;
      import shop.db.*;
      class Polite { Owners unused; String name = String.valueOf(Owners.class); long size(Clinic clinic) { return clinic.size(); } }
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: shop/web/Declared.java}
    - {type: flow_violation, invariant: NoSql, file: shop/web/Inherited.java}
    - {type: flow_violation, invariant: NoSql, file: shop/web/Mapped.kt}
    - {type: flow_violation, invariant: NoSql, file: shop/web/Template.java}
    - {type: flow_violation, invariant: NoSql, file: shop/web/InXml.java}
    - {type: flow_violation, invariant: NoSql, file: shop/web/Referring.java}

- name: orm-spring-data-mongodb
  about: A plain CrudRepository goes to the store whose starter the build has.
  truth: reasoned
  files:
    architecture.ag: *mongo
    build.gradle: |
      dependencies { implementation "org.springframework.boot:spring-boot-starter-data-mongodb" }
    shop/db/Pets.java: |
      package shop.db;
      import org.springframework.data.repository.CrudRepository;
      public interface Pets extends CrudRepository<Object, Long> {}
    shop/web/Page.java: |
      package shop.web;
      record Page(shop.db.Pets pets) { long size() { return pets.count(); } }
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: shop/web/Page.java}

- name: orm-exposed
  about: A call on a table that another file declares is a query.
  truth: reasoned
  files:
    architecture.ag: *one
    shop/db/Users.kt: |
      package shop.db
      import org.jetbrains.exposed.sql.Table
      object Users : Table() {
          val name = text("name")
      }
    shop/web/Page.kt: |
      package shop.web
      import org.jetbrains.exposed.sql.*
      import shop.db.Users
      fun rows() = Users.selectAll()
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: shop/web/Page.kt}

- name: orm-entity-framework-and-dapper
  about: A context counts behind an interface or a property, and Dapper under a global using.
  truth: reasoned
  files:
    architecture.ag: *one
    db/Shop.cs: |
      global using Dapper;
      global using Microsoft.EntityFrameworkCore;
      namespace Shop;
      public class Order {}
      public interface IShop { DbSet<Order> Orders { get; } string Name(); }
      public class ShopContext : DbContext { public DbSet<Order> Orders => Set<Order>(); }
      public class Services(ShopContext context) { public ShopContext Context { get; } = context; }
    web/Behind.cs: |
      namespace Shop;
      class Behind(IShop shop) { object All() => shop.Orders.ToList(); }
    web/Through.cs: |
      namespace Shop;
      class Through { void Save(Services services) { services.Context.SaveChanges(); } }
    web/Raw.cs: |
      namespace Shop;
      class Raw { object All(System.Data.IDbConnection db) => db.Query<Order>("select 1"); }
    web/Polite.cs: |
      namespace Shop;
      class Polite(IShop shop, List<Order> orders) { object All() => shop.Name() + orders.Count(); }
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: web/Behind.cs}
    - {type: flow_violation, invariant: NoSql, file: web/Through.cs}
    - {type: flow_violation, invariant: NoSql, file: web/Raw.cs}

- name: orm-go
  about: A handle counts as a parameter, as a field and as another package's variable.
  truth: reasoned
  files:
    architecture.ag: *two
    go.mod: |
      module shop
    db/db.go: |
      package db
      import ("database/sql"; "gorm.io/driver/postgres"; "gorm.io/gorm")
      var ORM *gorm.DB
      func Open(dsn string) { ORM, _ = gorm.Open(postgres.Open(dsn)) }
      func Pool() *sql.DB { return nil }
    ent/generate.go: |
      package ent
      //go:generate go run entgo.io/ent/cmd/ent generate ./schema
    web/server.go: |
      package web
      import "github.com/jmoiron/sqlx"
      type Server struct { db *sqlx.DB }
    web/field.go: |
      package web
      func (s *Server) Rows(out any) { s.db.Select(out, "select 1") }
    web/global.go: |
      package web
      import "shop/db"
      func One(out any) { db.ORM.Where("id = 1").First(out) }
    web/returned.go: |
      package web
      import "shop/db"
      func Drop() { pool := db.Pool(); pool.Exec("delete from orders") }
    web/ent.go: |
      package web
      import "shop/ent"
      func Users(client *ent.Client) { client.User.Query() }
    web/request.go: |
      package web
      import ("database/sql"; "net/http")
      func Name(r *http.Request, n sql.NullString) { r.URL.Query() }
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: web/field.go}
    - {type: flow_violation, invariant: NoSql, file: web/global.go}
    - {type: flow_violation, invariant: NoSql, file: web/returned.go}
    - {type: flow_violation, invariant: NoSql, file: web/ent.go}

- name: orm-rust
  about: The methods that run a statement count, also after a macro.
  truth: reasoned
  files:
    architecture.ag: *one
    Cargo.toml: |
      [package]
      name = "shop"
      edition = "2021"
      [dependencies]
      sqlx = "0.8"
      diesel = "2"
      sea-orm = "1"
    src/lib.rs: |
      mod schema;
      mod web;
    src/schema.rs: |
      diesel::table! { users (id) { id -> Int4 } }
    src/web/mod.rs: |
      mod plain;
      mod rows;
      mod sea;
      mod users;
    src/web/rows.rs: |
      pub async fn one(state: &State) { sqlx::query!("select 1").fetch_one(&state.db).await; }
    src/web/users.rs: |
      use crate::schema::users;
      use diesel::prelude::*;
      pub fn all(conn: &mut PgConnection) { users::table.load::<User>(conn); }
    src/web/sea.rs: |
      use sea_orm::{ActiveModelTrait, DatabaseConnection};
      pub async fn add(cake: Cake, db: &DatabaseConnection) { cake.insert(db).await; }
    src/web/plain.rs: |
      use diesel::prelude::*;
      use std::sync::atomic::{AtomicBool, Ordering};
      #[derive(Queryable, sqlx::FromRow)]
      pub struct User { id: i32 }
      pub fn ready(flag: &AtomicBool, users: &[User]) { flag.load(Ordering::SeqCst); users.first(); }
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: src/web/rows.rs}
    - {type: flow_violation, invariant: NoSql, file: src/web/users.rs}
    - {type: flow_violation, invariant: NoSql, file: src/web/sea.rs}

- name: orm-fluent
  about: A call on a request's database is a query.
  truth: reasoned
  files:
    architecture.ag: *one
    Sources/App/Todo.swift: |
      import Fluent
      final class Todo: Model {}
    Sources/App/web/Note.swift: |
      // Todo.query(on: req.db)
    Sources/App/web/Routes.swift: |
      import Vapor
      func all(req: Request) async throws { try await Todo.query(on: req.db).all() }
  expect:
    violations:
    - {type: flow_violation, invariant: NoSql, file: Sources/App/web/Routes.swift}
