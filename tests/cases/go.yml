# Go cases. The target of an import is the package's directory, and files of one package make no
# edge. Every build-tag branch counts.

- name: go-import-forms
  about: Plain, aliased, dot, blank and raw-string imports all make edges, and files of one package make none between them.
  truth: go 1.26.3 list
  files:
    go.mod: |
      module example.test/shop

      go 1.22
    cmd/shop/main.go: |
      package main

      import "example.test/shop/internal/cart"

      import (
      	_ "example.test/shop/internal/plugins"
      	cost "example.test/shop/internal/price"
      	`example.test/shop/internal/tax`
      	. "example.test/shop/internal/units"
      )

      func main() { println(cart.Size(), cost.Base, tax.Rate, Gram) }
    internal/cart/cart.go: |
      package cart

      func Size() int { return limit }
    internal/cart/limit.go: |
      package cart

      const limit = 9
    internal/price/price.go: |
      package price

      const Base = 1
    internal/tax/tax.go: |
      package tax

      const Rate = 2
    internal/units/units.go: |
      package units

      const Gram = 3
    internal/plugins/plugins.go: |
      package plugins

      func init() {}
  expect:
    imports:
      - [cmd/shop/main.go, internal/cart]
      - [cmd/shop/main.go, internal/plugins]
      - [cmd/shop/main.go, internal/price]
      - [cmd/shop/main.go, internal/tax]
      - [cmd/shop/main.go, internal/units]

- name: go-major-version-and-package-name
  about: The /v2 of a module path is not a directory, a real v2 directory is, and a package's name need not match its directory.
  truth: go 1.26.3 list
  files:
    go.mod: |
      module example.test/ledger/v2

      go 1.22
    api/api.go: |
      package api

      const Version = 1
    api/v2/api.go: |
      package api

      const Version = 2
    go-store/open.go: |
      package store

      func Open() int { return 0 }
    store/open.go: |
      package store

      func Open() int { return 1 }
    server/server.go: |
      package server

      import (
      	"example.test/ledger/v2/api/v2"
      	"example.test/ledger/v2/go-store"
      )

      func Start() int { return api.Version + store.Open() }
  expect:
    imports:
      - [server/server.go, api/v2]
      - [server/server.go, go-store]

- name: go-replace-with-local-directory
  about: A replace directive, alone or in a block, sends an import path to a directory of the repository.
  truth: go 1.26.3 list
  files:
    services/api/go.mod: |
      module example.test/api

      go 1.22

      require (
      	example.test/auth v0.0.0
      	upstream.test/yaml v1.4.0
      )

      replace example.test/auth => ../../libs/auth

      replace (
      	// Carries a local patch.
      	upstream.test/yaml v1.4.0 => ../../third_party/yamlfork
      )
    services/api/main.go: |
      package main

      import (
      	"example.test/auth/token"
      	"upstream.test/yaml"
      )

      func main() { println(token.New(), yaml.Indent) }
    libs/auth/go.mod: |
      module example.test/auth

      go 1.22
    libs/auth/token/token.go: |
      package token

      func New() string { return "t" }
    third_party/yamlfork/go.mod: |
      module example.test/yamlfork

      go 1.22
    third_party/yamlfork/yaml.go: |
      package yaml

      const Indent = 2
  expect:
    imports:
      - [services/api/main.go, libs/auth/token]
      - [services/api/main.go, third_party/yamlfork]

- name: go-workspace-modules
  about: Modules listed in go.work import each other by module path, with no require or replace.
  truth: go 1.26.3 list
  files:
    go.work: |
      go 1.22

      use (
      	./kit
      	./services/orders
      )
    kit/go.mod: |
      module corp.test/platform/toolkit

      go 1.22
    kit/retry/retry.go: |
      package retry

      import "corp.test/platform/toolkit/clock"

      func Wait() int { return clock.Tick }
    kit/clock/clock.go: |
      package clock

      const Tick = 1
    services/orders/go.mod: |
      module corp.test/orders

      go 1.22
    services/orders/internal/queue/queue.go: |
      package queue

      const Depth = 4
    services/orders/main.go: |
      package main

      import (
      	"corp.test/orders/internal/queue"
      	"corp.test/platform/toolkit/retry"
      )

      func main() { println(queue.Depth, retry.Wait()) }
  expect:
    imports:
      - [kit/retry/retry.go, kit/clock]
      - [services/orders/main.go, kit/retry]
      - [services/orders/main.go, services/orders/internal/queue]

- name: go-nested-module
  about: A module nested inside another has its own path, so its imports are not resolved from the outer module's root.
  truth: go 1.26.3 list
  files:
    go.mod: |
      module example.test/hub

      go 1.22

      require example.test/hub/sdk v0.0.0

      replace example.test/hub/sdk => ./clients/golang
    app/app.go: |
      package app

      import (
      	"example.test/hub/internal/wire"
      	"example.test/hub/sdk/conn"
      )

      var Total = wire.Size + conn.Size
    internal/wire/wire.go: |
      package wire

      const Size = 1
    clients/golang/go.mod: |
      module example.test/hub/sdk

      go 1.22
    clients/golang/conn/conn.go: |
      package conn

      import "example.test/hub/sdk/internal/wire"

      const Size = wire.Size
    clients/golang/internal/wire/wire.go: |
      package wire

      const Size = 2
  expect:
    imports:
      - [app/app.go, clients/golang/conn]
      - [app/app.go, internal/wire]
      - [clients/golang/conn/conn.go, clients/golang/internal/wire]

- name: go-external-and-standard-lookalikes
  about: Standard and external packages are not matched to local directories by a shared prefix or tail.
  truth: go 1.26.3 list
  files:
    go.mod: |
      module example.test/app

      go 1.22

      require (
      	example.test/app-extras v1.0.0
      	other.test/lib v1.0.0
      )
    config/config.go: |
      package config

      const Name = "app"
    errors/errors.go: |
      package errors

      const Code = 1
    net/http/http.go: |
      package http

      const Port = 80
    metrics/metrics.go: |
      package metrics

      const On = true
    run/run.go: |
      package run

      import (
      	"errors"
      	"net/http"

      	"example.test/app-extras/metrics"
      	"example.test/app/config"
      	remote "other.test/lib/errors"
      )

      var All = []any{errors.New(config.Name), http.MethodGet, metrics.On, remote.Code}
  expect:
    imports:
      - [run/run.go, config]

- name: go-build-constraints-and-tests
  about: Files for another platform, files behind a build tag and test files have dependencies too.
  truth: go 1.26.3 list, linux and windows together, with and without the tag
  files:
    go.mod: |
      module example.test/io

      go 1.22
    poll/open_linux.go: |
      package poll

      import "example.test/io/sys/epoll"

      const Kind = epoll.Name
    poll/open_windows.go: |
      package poll

      import "example.test/io/sys/iocp"

      const Kind = iocp.Name
    poll/trace.go: |
      //go:build tracing

      package poll

      import _ "example.test/io/sys/probe"
    poll/open_test.go: |
      package poll

      import (
      	"testing"

      	"example.test/io/fakes"
      )

      func TestOpen(t *testing.T) { t.Log(fakes.Name) }
    sys/epoll/epoll.go: |
      package epoll

      const Name = "epoll"
    sys/iocp/iocp.go: |
      package iocp

      const Name = "iocp"
    sys/probe/probe.go: |
      package probe
    fakes/fakes.go: |
      package fakes

      const Name = "fake"
  expect:
    imports:
      - [poll/open_linux.go, sys/epoll]
      - [poll/open_test.go, fakes]
      - [poll/open_windows.go, sys/iocp]
      - [poll/trace.go, sys/probe]

- name: go-dotless-module-in-subdirectory
  about: A module with a one-word name in a subdirectory resolves, and import text in comments or strings makes no edge.
  truth: go 1.26.3 list
  files:
    backend/go.mod: |
      module backend

      go 1.22
    backend/set/set.go: |
      package set

      type Of[T comparable] map[T]struct{}
    backend/db/db.go: |
      package db

      const Name = "db"
    backend/gen/gen.go: |
      package gen

      import (
      	// "backend/db"
      	"backend/set" /* "backend/db" */
      )

      const Template = `
      import "backend/db"
      `

      var Seen = set.Of[string]{}
  expect:
    imports:
      - [backend/gen/gen.go, backend/set]

- name: tech-go-drivers
  about: Versioned driver paths and a blank driver import identify their stores.
  truth: reasoned
  files:
    go.mod: |
      module example.test/stores

      go 1.22

      require (
      	github.com/go-sql-driver/mysql v1.8.1
      	github.com/jackc/pgx/v5 v5.7.1
      	github.com/redis/go-redis/v9 v9.6.1
      )
    orders/pg.go: |
      package orders

      import (
      	"context"

      	"github.com/jackc/pgx/v5/pgxpool"
      )

      func Open(ctx context.Context, dsn string) (*pgxpool.Pool, error) { return pgxpool.New(ctx, dsn) }
    legacy/my.go: |
      package legacy

      import (
      	"database/sql"

      	_ "github.com/go-sql-driver/mysql"
      )

      func Open(dsn string) (*sql.DB, error) { return sql.Open("mysql", dsn) }
    cache/cache.go: |
      package cache

      import "github.com/redis/go-redis/v9"

      func Open(addr string) *redis.Client { return redis.NewClient(&redis.Options{Addr: addr}) }
  expect:
    technologies:
      - [cache/cache.go, redis]
      - [legacy/my.go, mysql]
      - [orders/pg.go, postgres]

- name: tech-go-near-misses
  about: Local packages named after stores, a commented import and an indirect requirement access nothing, and only the real driver user does.
  truth: reasoned
  files:
    go.mod: |
      module example.test/near

      go 1.22

      require (
      	github.com/lib/pq v1.10.9
      	go.mongodb.org/mongo-driver v1.17.1 // indirect
      )
    internal/redis/keys.go: |
      package redis

      func Key(id string) string { return "user:" + id }
    internal/mysql/quote.go: |
      package mysql

      func Quote(name string) string { return "`" + name + "`" }
    report/report.go: |
      package report

      import (
      	// "github.com/redis/go-redis/v9"
      	"example.test/near/internal/mysql"
      	"example.test/near/internal/redis"
      )

      func Line() string { return redis.Key("1") + mysql.Quote("mongodb") }
    store/store.go: |
      package store

      import (
      	"database/sql"

      	_ "github.com/lib/pq"
      )

      func Open(dsn string) (*sql.DB, error) { return sql.Open("postgres", dsn) }
  expect:
    imports:
      - [report/report.go, internal/mysql]
      - [report/report.go, internal/redis]
    technologies:
      - [store/store.go, postgres]
