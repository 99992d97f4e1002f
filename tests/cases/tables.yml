- name: tables-in-sql-and-models
  about: Tables are found in SQL text and through an ORM. A CTE is no table.
  truth: reasoned
  files:
    a/report.py: |
      import psycopg


      def go():
          with psycopg.connect("postgresql://db/shop") as db:
              db.execute("with recent as (select * from orders) insert into totals select count(*) from recent join users on true")
    b/models.py: |
      from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


      class Base(DeclarativeBase): ...


      class Invoice(Base):
          __tablename__ = "invoices"
          id: Mapped[int] = mapped_column(primary_key=True)
    b/list.py: |
      from sqlalchemy import select
      from sqlalchemy.orm import Session

      from b.models import Invoice


      def every(session: Session):
          return session.scalars(select(Invoice)).all()
  expect:
    tables:
    - [a/report.py, reads, orders]
    - [a/report.py, reads, users]
    - [a/report.py, writes, totals]
    - [b/list.py, reads, invoices]

- name: tables-sql-built-in-pieces
  about: Constants, formats and additions are put together. Prose, logs and DDL use no table.
  truth: reasoned
  files:
    queries.py: |
      BY_ID = "SELECT * FROM orders WHERE id = %(id)s"
      TABLE = "audit"
    orders.py: |
      from queries import BY_ID

      def load(db, id):
          return db.fetch(BY_ID, {"id": id})
    audit.py: |
      from queries import TABLE

      def record(cursor, since):
          cursor.execute(f"insert into {TABLE} (at) values (?)", since)
          sql = "select a.id from accounts a"
          if since:
              sql += " join logins l on l.account = a.id where l.at > :since"
          cursor.execute(sql)
          cursor.execute("delete from {} where at < %s".format("sessions"), since)
    computed.py: |
      def clear(cursor, table):
          cursor.execute(f"truncate table {table}")
    given.py: |
      import sqlite3

      def run(statement):
          sqlite3.connect("a.db").execute(statement)
    quiet.py: |
      import logging
      import sqlite3

      def start(show):
          show("Select a file from the list")
          show("update your profile to set a name")
          logging.info("SELECT * FROM orders took long")
          db = sqlite3.connect("a.db")
          db.execute("create table copy as select * from orders")
          db.execute("pragma foreign_keys = on")
          db.execute("select 1")
    migrations/0002_fill.py: |
      def upgrade(op):
          op.execute("update orders set paid = false")
  expect:
    tables:
    - [orders.py, reads, orders]
    - [audit.py, writes, audit]
    - [audit.py, reads, accounts]
    - [audit.py, reads, logins]
    - [audit.py, writes, sessions]
    - [computed.py, writes, null]
    - [given.py, reads, null]
    - [given.py, writes, null]

- name: tables-python-orms
  about: Each Python ORM names its tables by its own rule.
  truth: reasoned
  files:
    shop/models.py: |
      from django.db import models

      class OrderLine(models.Model):
          pass

      class Coupon(models.Model):
          class Meta:
              db_table = "promo"

      class BigLine(OrderLine):
          class Meta:
              proxy = True
    shop/apps.py: |
      from django.apps import AppConfig

      class ShopConfig(AppConfig):
          name = "shop"
          label = "store"
    shop/views.py: |
      from shop.models import BigLine, Coupon

      def expire():
          Coupon.objects.filter(used=True).delete()
          for line in BigLine.objects.all():
              line.save()
    heroes.py: |
      from sqlmodel import Session, SQLModel, select, update

      class HeroTeam(SQLModel, table=True):
          name: str

      class Hero(SQLModel, table=True):
          name: str

      class Log(SQLModel, table=True):
          __tablename__ = "events"

      def rename(session: Session):
          session.exec(select(Hero.name).join(HeroTeam))
          session.exec(update(Hero).values(name="x"))
          session.add(Log())
          session.commit()
    documents.py: |
      from pymongo import MongoClient

      db = MongoClient()["shop"]

      def move():
          db["carts"].insert_one(db.drafts.find_one())
  expect:
    tables:
    - [shop/views.py, writes, promo]
    - [shop/views.py, reads, store_orderline]
    - [shop/views.py, writes, store_orderline]
    - [heroes.py, reads, hero]
    - [heroes.py, reads, heroteam]
    - [heroes.py, writes, hero]
    - [heroes.py, writes, events]
    - [documents.py, reads, drafts]
    - [documents.py, writes, carts]

- name: tables-node-orms
  about: Prisma, TypeORM, Sequelize, Mongoose, Knex, the MongoDB driver and tagged templates.
  truth: reasoned
  files:
    schema.prisma: |
      model BlogPost {
        id Int @id
        @@map("posts")
      }
      model Tag {
        id Int @id
      }
    prisma.ts: |
      import { PrismaClient } from "@prisma/client";
      const prisma = new PrismaClient();
      export async function run(id: number) {
        await prisma.blogPost.findMany();
        await prisma.tag.create({ data: {} });
        await prisma.$queryRaw`select * from views where post = ${id}`;
      }
    entities.ts: |
      import { Entity } from "typeorm";
      @Entity() export class UserProfile {}
      @Entity({ name: "bills" }) export class Invoice {}
    typeorm.ts: |
      import { DataSource, Repository } from "typeorm";
      import { Invoice, UserProfile } from "./entities";
      export class Users {
        constructor(private profiles: Repository<UserProfile>, private source: DataSource) {}
        all() { return this.profiles.find(); }
        clear() { return this.source.createQueryBuilder().delete().from(Invoice).execute(); }
      }
    models/category.js: |
      module.exports = (sequelize, DataTypes) => sequelize.define("Category", { a: DataTypes.TEXT });
    sequelize.js: |
      const { Op } = require("sequelize");
      module.exports = (db) => db.Category.findAll();
    person.js: |
      const mongoose = require("mongoose");
      exports.Person = mongoose.model("Person", new mongoose.Schema({}));
      exports.Note = mongoose.model("Note", new mongoose.Schema({}, { collection: "memo" }));
    mongoose.js: |
      const { Person, Note } = require("./person");
      exports.run = async () => { await Person.find(); await new Note().save(); };
    knex.js: |
      const db = require("knex")({ client: "pg" });
      exports.pay = () => db("orders").where({ id: 1 }).update({ paid: true });
      exports.list = () => db.select("*").from("items as i").join("prices", "a", "b");
    driver.js: |
      const { MongoClient } = require("mongodb");
      let products;
      MongoClient.connect("mongodb://db", (error, db) => { products = db.collection("products"); });
      exports.all = () => products.find({}).toArray();
  expect:
    tables:
    - [prisma.ts, reads, posts]
    - [prisma.ts, writes, Tag]
    - [prisma.ts, reads, views]
    - [typeorm.ts, reads, user_profile]
    - [typeorm.ts, writes, bills]
    - [sequelize.js, reads, Categories]
    - [mongoose.js, reads, people]
    - [mongoose.js, writes, memo]
    - [knex.js, writes, orders]
    - [knex.js, reads, items]
    - [knex.js, reads, prices]
    - [driver.js, reads, products]

- name: tables-spring
  about: Repositories, JPQL, native queries, templates and MyBatis annotations.
  truth: reasoned
  files:
    shop/Order.java: |
      package shop;
      import jakarta.persistence.*;
      @Entity @Table(name = "PurchaseOrder") public class Order { java.util.List<OrderLine> lines; }
    shop/OrderLine.java: |
      package shop;
      @jakarta.persistence.Entity public class OrderLine {}
    shop/Orders.java: |
      package shop;
      import org.springframework.data.jpa.repository.*;
      public interface Orders extends JpaRepository<Order, Long> {
        @Query("select o from Order o join fetch o.lines l where o.id = ?1") Order whole(long id);
        @Query(value = "delete from archive where id = :id", nativeQuery = true) void forget(long id);
      }
    shop/Checkout.java: |
      package shop;
      class Checkout {
        Orders orders;
        void pay(Order order) { orders.save(order); orders.forget(1); }
      }
    shop/Reports.java: |
      package shop;
      import jakarta.persistence.EntityManager;
      import org.springframework.jdbc.core.JdbcTemplate;
      class Reports {
        static final String TOTALS = "totals";
        JdbcTemplate jdbc;
        EntityManager entities;
        void run(OrderLine line) {
          StringBuilder sql = new StringBuilder("update " + TOTALS);
          sql.append(" set n = (select count(*) ").append("from sales)");
          jdbc.update(sql.toString());
          entities.persist(line);
          entities.createQuery("from Order o").getResultList();
        }
      }
    shop/Stock.java: |
      package shop;
      import org.apache.ibatis.annotations.*;
      @Mapper interface Stock {
        @Select({"<script>select * from stock", "<where><if test='a'>id = #{id}</if></where></script>"})
        int count(int id);
      }
    shop/Brands.java: |
      package shop;
      interface Brands { int add(int id); }
      class Catalog { Brands brands; void fill() { brands.add(1); } }
    mappers/Brands.xml: |
      <mapper namespace="shop.Brands">
        <sql id="source">select id from makers</sql>
        <insert id="add">insert into brands <include refid="source"/> <where>id = #{id}</where></insert>
      </mapper>
    shop/Carts.kt: |
      package shop
      import org.springframework.data.mongodb.core.mapping.Document
      import org.springframework.data.mongodb.repository.MongoRepository
      @Document data class ShoppingCart(val id: String)
      interface Carts : MongoRepository<ShoppingCart, String>
      class Basket(private val carts: Carts) { fun all() = carts.findAll() }
  expect:
    tables:
    - [shop/Orders.java, reads, purchase_order]
    - [shop/Orders.java, reads, order_line]
    - [shop/Orders.java, writes, archive]
    - [shop/Checkout.java, writes, purchase_order]
    - [shop/Checkout.java, writes, archive]
    - [shop/Reports.java, writes, totals]
    - [shop/Reports.java, reads, sales]
    - [shop/Reports.java, writes, order_line]
    - [shop/Reports.java, reads, purchase_order]
    - [shop/Stock.java, reads, stock]
    - [shop/Brands.java, writes, brands]
    - [shop/Brands.java, reads, makers]
    - [shop/Carts.kt, reads, shoppingCart]

- name: tables-dotnet
  about: EF Core takes ToTable, then [Table], then the name of the DbSet. Dapper runs SQL.
  truth: reasoned
  files:
    Shop.cs: |
      using Microsoft.EntityFrameworkCore;
      public class Order {}
      [Table("people")] public class Customer {}
      public class Item {}
      public class Shop : DbContext {
        public DbSet<Order> Orders { get; set; }
        public DbSet<Customer> Customers => Set<Customer>();
        public DbSet<Item> Items { get; set; }
        protected override void OnModelCreating(ModelBuilder model) {
          model.Entity<Item>(item => { item.ToTable("Catalog"); });
        }
      }
    Checkout.cs: |
      public class Checkout(Shop shop) {
        public void Pay(Order order) {
          shop.Add(order);
          shop.Items.Where(item => true).ExecuteDelete();
          var all = from customer in shop.Customers select customer;
          shop.SaveChanges();
        }
      }
    Reports.cs: |
      using Dapper;
      using MongoDB.Driver;
      public class Reports {
        private readonly IMongoCollection<Order> _drafts;
        public Reports(IMongoDatabase db) { _drafts = db.GetCollection<Order>("drafts"); }
        public void Run(System.Data.IDbConnection db) {
          db.Query<int>(@"SELECT TOP 5 Id FROM [dbo].[Sales] WHERE Day = @Day");
          _drafts.InsertOne(new Order());
        }
      }
  expect:
    tables:
    - [Checkout.cs, writes, Orders]
    - [Checkout.cs, writes, Catalog]
    - [Checkout.cs, reads, people]
    - [Reports.cs, reads, Sales]
    - [Reports.cs, writes, drafts]

- name: tables-go-and-rust
  about: GORM's plurals and TableName, sqlx in both languages, Diesel, and MongoDB's driver.
  truth: reasoned
  files:
    go.mod: |
      module shop
    models.go: |
      package shop
      type OrderCategory struct{ ID int }
      type Person struct{ ID int }
      func (Person) TableName() string { return "staff" }
    gorm.go: |
      package shop
      import "gorm.io/gorm"
      func Run(db *gorm.DB, person *Person) {
        db.AutoMigrate(&Person{})
        var categories []OrderCategory
        db.Where("owner = ?", person.ID).Find(&categories)
        db.Model(person).Update("name", "x")
        db.Table("events").Create(person)
      }
    sqlx.go: |
      package shop
      import ("fmt"; "github.com/jmoiron/sqlx")
      const table = "prices"
      func Prices(db *sqlx.DB, into []int) {
        db.Select(&into, fmt.Sprintf("SELECT amount FROM %s WHERE id = $1", table), 1)
      }
    mongo.go: |
      package shop
      import "go.mongodb.org/mongo-driver/mongo"
      func Save(db *mongo.Database) { db.Collection("carts").InsertOne(nil, nil) }
    Cargo.toml: |
      [package]
      name = "shop"
    src/main.rs: |
      use diesel::prelude::*;
      async fn run(pool: &sqlx::PgPool, connection: &mut PgConnection) {
          sqlx::query_as!(User, r#"select id from "user" where id = $1"#, 1).fetch_one(pool).await;
          diesel::insert_into(posts::table).values(1).get_result(connection);
      }
  expect:
    tables:
    - [gorm.go, reads, order_categories]
    - [gorm.go, writes, staff]
    - [gorm.go, writes, events]
    - [sqlx.go, reads, prices]
    - [mongo.go, writes, carts]
    - [src/main.rs, reads, user]
    - [src/main.rs, writes, posts]

- name: mongoengine-keeps-a-hierarchy-in-one-collection
  about: A subclass shares the collection of its first concrete base, and each capital starts a word.
  truth: reasoned
  files:
    app.py: |
      from mongoengine import Document


      class Base(Document):
          meta = {"abstract": True}


      class APIKey(Base):
          meta = {"allow_inheritance": True}


      class AdminKey(APIKey):
          pass


      def keys():
          return AdminKey.objects(active=True)
  expect:
    tables:
    - [app.py, reads, a_p_i_key]
