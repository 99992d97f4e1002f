# Each example has its files, and its connections as "technology host database". A host or a
# database lists its settings before its default. Every password has "hunter" in it.

python literal:
  connections: [postgres orders-db orders]
  db.py: |
    import psycopg
    psycopg.connect("postgresql://app:hunter/2@hunter@orders-db:5432/orders").execute("select 1")
python keywords:
  connections: [mysql DB_HOST|localhost DB_NAME, redis cache, rabbitmq AMQP_HOST|rabbitmq]
  db.py: |
    import os, pika, pymysql, redis
    pymysql.connect(host=os.getenv("DB_HOST", "localhost"), password="hunter2", db=os.environ["DB_NAME"])
    redis.Redis("cache", 6379, password="hunter2")
    pika.BlockingConnection(pika.ConnectionParameters(host=os.getenv("AMQP_HOST", "rabbitmq")))
python f-string:
  connections: [postgres PGHOST|db shop]
  db.py: |
    import os
    from sqlalchemy import create_engine
    host, port = os.getenv("PGHOST", "db"), os.environ["PGPORT"]
    create_engine(f"postgresql+psycopg://{os.environ['USER']}:{os.getenv('PW', 'hunter2')}@{host}:{port}/shop")
python settings that fall back:
  connections: [postgres FIRST|SECOND|db shop]
  db.py: |
    import os, asyncpg
    asyncpg.create_pool(os.getenv("FIRST") or os.getenv("SECOND", "postgres://u:hunter2@db/shop"))
python unknown:
  connections: ["postgres ?", "redis ?"]
  db.py: |
    import psycopg, redis, vault
    psycopg.connect(vault.read("hunter"))
    redis.Redis()
python wrapper:
  connections: [postgres a x, postgres b y]
  db.py: |
    import psycopg
    def open_database(url):
        return psycopg.connect(url)
  main.py: |
    from db import open_database
    open_database("postgres://a/x")
    open_database("postgres://b/y")
pydantic settings:
  connections: [postgres POSTGRES_SERVER POSTGRES_DB|app, redis CACHE_URL|cache]
  config.py: |
    from pydantic import PostgresDsn
    from pydantic_settings import BaseSettings
    class Settings(BaseSettings):
        POSTGRES_SERVER: str
        POSTGRES_DB: str = "app"
        cache_url: str = "redis://cache:6379/0"
        @property
        def uri(self):
            return PostgresDsn.build(scheme="postgresql+psycopg", password="hunter2", host=self.POSTGRES_SERVER, path=self.POSTGRES_DB)
    settings = Settings()
  db.py: |
    import redis
    from sqlmodel import create_engine
    from config import settings
    engine = create_engine(str(settings.uri))
    redis.from_url(settings.cache_url)
django:
  connections: [postgres DB_HOST|db shop, relational_db DATABASE_URL, redis cache 1]
  site/settings.py: |
    import os
    import dj_database_url
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.postgresql", "NAME": "shop", "PASSWORD": "hunter2",
                    "HOST": os.environ.get("DB_HOST", "db")},
        "other": dj_database_url.config(),
    }
    CACHES = {
        "default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": "redis://cache/1"},
        "local": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "LOCATION": "unique"},
    }
python brokers and managed services:
  connections: [kafka k1, kafka k2, redis broker, "sqs ?", "sqlite ?"]
  a.py: |
    import boto3, sqlite3
    from celery import Celery
    from confluent_kafka import Producer
    Producer({"bootstrap.servers": "k1:9092,k2:9092", "sasl.password": "hunter2"})
    Celery("tasks", broker="redis://broker:6379/0")
    boto3.client("sqs")
    boto3.client("ec2")
    sqlite3.connect("file.db")
a test connects to nothing:
  connections: []
  tests/test_db.py: |
    import psycopg
    psycopg.connect("postgres://a/x")
node:
  connections:
  - postgres PGHOST|db shop
  - redis REDIS_URL
  - mongodb mongo
  - mongodb mongo users
  - kafka kafka
  - mysql sql
  - "mssql ?"
  a.js: |
    const { Pool } = require("pg");
    const Redis = require("ioredis");
    const { MongoClient } = require("mongodb");
    const { Kafka } = require("kafkajs");
    const { Sequelize } = require("sequelize");
    new Pool({ host: process.env.PGHOST || "db", database: "shop", password: "hunter2" }).connect();
    new Redis(process.env.REDIS_URL);
    new MongoClient("mongodb://u:hunter2@mongo:27017").db("users").collection("c").find({ host: "x" });
    new Kafka({ clientId: "a", brokers: ["kafka:9092"] }).producer().connect();
    new Sequelize("shop", "u", "p@hunter", { host: "sql", dialect: "mysql" });
    new Sequelize("shop", "u", "p@hunter", { dialect: "mssql" });
nestjs:
  connections: [postgres DB_HOST shop, mongodb MONGO_URI]
  app.module.ts: |
    import { Module } from "@nestjs/common";
    import { ConfigService } from "@nestjs/config";
    import { MongooseModule } from "@nestjs/mongoose";
    import { TypeOrmModule } from "@nestjs/typeorm";
    @Module({ imports: [
      TypeOrmModule.forRoot({ type: "postgres", host: process.env.DB_HOST, database: "shop" }),
      MongooseModule.forRootAsync({ useFactory: (config: ConfigService) => ({ uri: config.get("MONGO_URI") }) }),
    ] })
    export class AppModule {}
prisma:
  connections: [postgres DATABASE_URL]
  prisma/schema.prisma: |
    datasource db {
      provider = "postgresql"
      url      = env("DATABASE_URL")
    }
  db.ts: |
    import { PrismaClient } from "@prisma/client";
    export const prisma = new PrismaClient();
go:
  connections: [mysql DB_HOST shop, postgres pg users, redis REDIS_ADDR, nats nats, mongodb mongo-host|MONGO_HOST users, kafka kafka]
  go.mod: module shop
  main.go: |
    package main
    import (
        "context"
        "database/sql"
        "flag"
        "fmt"
        "net/url"
        "os"
        "github.com/jackc/pgx/v5/pgxpool"
        "github.com/nats-io/nats.go"
        "github.com/redis/go-redis/v9"
        "github.com/segmentio/kafka-go"
        "gopkg.in/mgo.v2"
    )
    var (
        host string
        db   = "users"
    )
    func init() { flag.StringVar(&host, "mongo-host", os.Getenv("MONGO_HOST"), "") }
    func address() url.URL { return url.URL{Scheme: "mongodb", Host: host, Path: db} }
    func main() {
        sql.Open("mysql", fmt.Sprintf("%s:%s@tcp(%s:3306)/shop", os.Getenv("DB_USER"), "hunter2", os.Getenv("DB_HOST")))
        pgxpool.New(context.Background(), "host=pg dbname=users password=hunter2")
        redis.NewClient(&redis.Options{Addr: os.Getenv("REDIS_ADDR"), Password: "hunter2"})
        nats.Connect("nats://nats:4222")
        kafka.NewReader(kafka.ReaderConfig{Brokers: []string{"kafka:9092"}})
        u := address()
        mgo.DialWithTimeout(u.String(), 5)
    }
java:
  connections: [mysql DB_HOST|sql cities, rabbitmq rabbit.host|mq, redis cache, mongodb mongo shop, kafka kafka]
  src/main/java/a/A.java: |
    package a;
    import com.mongodb.client.MongoClients;
    import com.rabbitmq.client.ConnectionFactory;
    import java.sql.DriverManager;
    import java.util.Properties;
    import org.apache.kafka.clients.producer.*;
    import org.springframework.beans.factory.annotation.Value;
    import redis.clients.jedis.Jedis;
    class A {
      @Value("${rabbit.host:mq}") String rabbit;
      void go() {
        String host = System.getenv().getOrDefault("DB_HOST", "sql");
        DriverManager.getConnection(String.format("jdbc:mysql://%s/cities", host), "u", "hunter2");
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(rabbit);
        factory.newConnection();
        new Jedis("cache", 6379);
        MongoClients.create("mongodb://mongo/shop");
        Properties properties = new Properties();
        properties.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, "kafka:9092");
        new KafkaProducer<String, String>(properties);
      }
    }
dotnet:
  connections:
  - postgres ConnectionStrings:catalogdb
  - mssql ConnectionStrings:Orders
  - redis REDIS_ADDR
  - rabbitmq bus
  - postgres pg shop
  - kafka kafka
  A.csproj: <Project Sdk="Microsoft.NET.Sdk.Web" />
  Program.cs: |
    using Confluent.Kafka;
    using Npgsql;
    using RabbitMQ.Client;
    var builder = WebApplication.CreateBuilder(args);
    builder.AddNpgsqlDbContext<Catalog>("catalogdb");
    builder.Services.AddDbContext<Orders>(o => o.UseSqlServer(builder.Configuration.GetConnectionString("Orders")));
    builder.Services.AddStackExchangeRedisCache(o => { o.Configuration = builder.Configuration["REDIS_ADDR"]; });
    new ConnectionFactory { HostName = "bus", Password = "hunter2" }.CreateConnection();
    new NpgsqlConnection("Host=pg;Database=shop;Password=hunter2").Open();
    new ProducerBuilder<string, string>(new ProducerConfig { BootstrapServers = "kafka:9092" }).Build();
rust:
  connections: [postgres DATABASE_URL, redis cache]
  Cargo.toml: |
    [package]
    name = "a"
    [dependencies]
    redis = "1"
    sqlx = "1"
  src/main.rs: |
    use sqlx::postgres::PgPoolOptions;
    async fn main() {
        let url = std::env::var("DATABASE_URL").unwrap();
        PgPoolOptions::new().max_connections(5).connect(&url).await;
        redis::Client::open("redis://:hunter2@cache/").unwrap();
    }
a wrapper whose caller is unknown stays unknown:
  connections: [postgres a x, "postgres ?"]
  db.py: |
    import psycopg
    def open_database(url):
        return psycopg.connect(url)
    def handle(request):
        return open_database(request.url)
    open_database("postgres://a/x")
