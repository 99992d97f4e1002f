# Rust cases. The target is the file of the deepest module that a path names, and `mod x;` alone
# makes no edge. No file depends on itself. Every conditional-compilation branch counts.

- name: rust-use-trees
  about: Each leaf of a nested use tree goes to its deepest module, and mod declarations alone make no edge.
  truth: cargo check 1.95 name resolution
  files:
    Cargo.toml: |
      [package]
      name = "depot"
      version = "0.1.0"
      edition = "2021"
    src/lib.rs: |
      pub mod app;
      pub mod net;
      pub mod spare;
      pub mod store;
      pub mod units;
    src/store/mod.rs: |
      pub mod disk;
      pub mod mem;
    src/store/disk.rs: |
      pub struct Disk;
    src/store/mem.rs: |
      pub struct Mem;
    src/net.rs: |
      pub struct Socket;
      pub fn dial() {}
    src/units.rs: |
      pub const KIB: usize = 1024;
    src/spare.rs: |
      pub struct Spare;
    src/app.rs: |
      use crate::{
          net::{self, Socket},
          store::{disk::Disk, mem::Mem as Memory},
          units::*,
      };

      // use crate::spare::Spare;
      pub fn start(_: Disk, _: Memory, _: Socket) -> (usize, &'static str) {
          net::dial();
          (KIB, "crate::spare::Spare")
      }
  expect:
    imports:
      - [src/app.rs, src/net.rs]
      - [src/app.rs, src/store/disk.rs]
      - [src/app.rs, src/store/mem.rs]
      - [src/app.rs, src/units.rs]

- name: rust-inline-paths
  about: Paths in bodies, bounds, impl headers, patterns, turbofish and macro arguments count without any use.
  truth: cargo check 1.95 name resolution
  files:
    Cargo.toml: |
      [package]
      name = "cron"
      version = "0.1.0"
      edition = "2021"
    src/lib.rs: |
      pub mod bounds;
      pub mod brand;
      pub mod clock;
      pub mod id;
      pub mod job;
      pub mod state;
      pub mod traits;
    src/clock.rs: |
      pub fn now() -> u8 { 0 }
    src/traits.rs: |
      pub trait Run {}
    src/bounds.rs: |
      pub trait Small {}
    src/state.rs: |
      pub const IDLE: u8 = 0;
    src/id.rs: |
      pub struct Id;
    src/brand.rs: |
      pub fn name() -> &'static str { "cron" }
    src/job.rs: |
      pub struct Job;

      impl crate::traits::Run for Job {}

      pub fn tick<T: super::bounds::Small>(_: T) -> usize {
          match crate::clock::now() {
              crate::state::IDLE => Vec::<crate::id::Id>::new().len(),
              _ => format!("{}", crate::brand::name()).len(),
          }
      }
  expect:
    imports:
      - [src/job.rs, src/bounds.rs]
      - [src/job.rs, src/brand.rs]
      - [src/job.rs, src/clock.rs]
      - [src/job.rs, src/id.rs]
      - [src/job.rs, src/state.rs]
      - [src/job.rs, src/traits.rs]

- name: rust-super-and-self-in-both-layouts
  about: Super, self and bare child paths follow the module tree in both the mod.rs layout and the named-file layout.
  truth: cargo check 1.95 name resolution
  files:
    Cargo.toml: |
      [package]
      name = "site"
      version = "0.1.0"
      edition = "2021"
    src/lib.rs: |
      pub mod db;
      pub mod util;
      pub mod web;
    src/util.rs: |
      pub fn root() {}
    src/web.rs: |
      pub mod routes;
      pub mod util;

      pub fn serve() { self::routes::list() }
    src/web/util.rs: |
      pub fn escape() {}
    src/web/routes.rs: |
      use super::util::escape;

      pub fn list() { escape() }
    src/db/mod.rs: |
      pub mod pool;
      pub mod util;

      use super::util::root;

      pub fn open() { root(); pool::take() }
    src/db/util.rs: |
      pub fn quote() {}
    src/db/pool.rs: |
      pub fn take() { super::util::quote(); super::super::util::root() }
  expect:
    imports:
      - [src/db/mod.rs, src/db/pool.rs]
      - [src/db/mod.rs, src/util.rs]
      - [src/db/pool.rs, src/db/util.rs]
      - [src/db/pool.rs, src/util.rs]
      - [src/web.rs, src/web/routes.rs]
      - [src/web/routes.rs, src/web/util.rs]

- name: rust-path-attribute
  about: A path attribute moves a module's file but not its place in the tree, so super inside it follows the declaring module.
  truth: cargo check 1.95 name resolution
  files:
    Cargo.toml: |
      [package]
      name = "link"
      version = "0.1.0"
      edition = "2021"
    src/lib.rs: |
      pub mod cli;
      pub mod net;
    src/net.rs: |
      pub mod limits;

      #[path = "generated/wire_v3.rs"]
      pub mod wire;
    src/net/limits.rs: |
      pub const MTU: usize = 1500;
    src/net/wire.rs: |
      pub fn frame() -> usize { 0 }
    src/generated/limits.rs: |
      pub const MTU: usize = 9000;
    src/generated/wire_v3.rs: |
      pub fn frame() -> usize { super::limits::MTU }
    src/cli.rs: |
      use crate::net::wire::frame;

      pub fn show() -> usize { frame() }
  expect:
    imports:
      - [src/cli.rs, src/generated/wire_v3.rs]
      - [src/generated/wire_v3.rs, src/net/limits.rs]

- name: rust-workspace-crates
  about: A workspace crate is named with underscores for hyphens, or by its lib name, and its root file may be moved.
  truth: cargo check 1.95 name resolution
  files:
    Cargo.toml: |
      [workspace]
      members = ["crates/*"]
      resolver = "2"
    crates/core/Cargo.toml: |
      [package]
      name = "shop-core"
      version = "0.1.0"
      edition = "2021"
    crates/core/src/lib.rs: |
      pub mod order;

      pub const NAME: &str = "shop";
    crates/core/src/order.rs: |
      pub struct Order;
    crates/storage/Cargo.toml: |
      [package]
      name = "shop-storage"
      version = "0.1.0"
      edition = "2021"

      [lib]
      name = "shelf"
      path = "entry.rs"
    crates/storage/entry.rs: |
      pub mod table;

      pub fn open() {}
    crates/storage/table.rs: |
      pub struct Table;
    crates/server/Cargo.toml: |
      [package]
      name = "shop-server"
      version = "0.1.0"
      edition = "2021"

      [dependencies]
      shop-core = { path = "../core" }
      shop-storage = { path = "../storage" }
    crates/server/src/main.rs: |
      use shelf::table::Table;
      use shop_core::order::Order;

      fn main() {
          shelf::open();
          let _ = (Order, Table, shop_core::NAME);
      }
  expect:
    imports:
      - [crates/server/src/main.rs, crates/core/src/lib.rs]
      - [crates/server/src/main.rs, crates/core/src/order.rs]
      - [crates/server/src/main.rs, crates/storage/entry.rs]
      - [crates/server/src/main.rs, crates/storage/table.rs]

- name: rust-renamed-dependency
  about: A renamed dependency resolves to the package it points at, not to the workspace crate that bears the new name.
  truth: cargo check 1.95 name resolution
  files:
    Cargo.toml: |
      [workspace]
      members = ["app", "engine", "engine-next"]
      resolver = "2"
    engine/Cargo.toml: |
      [package]
      name = "engine"
      version = "0.1.0"
      edition = "2021"
    engine/src/lib.rs: |
      pub mod run;
      pub mod tune;
    engine/src/run.rs: |
      pub fn go() {}
    engine/src/tune.rs: |
      pub fn level() {}
    engine-next/Cargo.toml: |
      [package]
      name = "engine-next"
      version = "0.1.0"
      edition = "2021"
    engine-next/src/lib.rs: |
      pub mod run;
    engine-next/src/run.rs: |
      pub fn go() {}
    app/Cargo.toml: |
      [package]
      name = "app"
      version = "0.1.0"
      edition = "2021"

      [dependencies]
      engine = { package = "engine-next", path = "../engine-next" }

      [dependencies.old-engine]
      package = "engine"
      path = "../engine"
    app/src/main.rs: |
      use engine::run::go;

      fn main() {
          go();
          old_engine::tune::level();
      }
  expect:
    imports:
      - [app/src/main.rs, engine-next/src/run.rs]
      - [app/src/main.rs, engine/src/tune.rs]

- name: rust-inline-modules
  about: An inline module adds a level for super, lives in its enclosing file, and may itself declare a file module.
  truth: cargo check 1.95 name resolution
  files:
    Cargo.toml: |
      [package]
      name = "sums"
      version = "0.1.0"
      edition = "2021"
    src/lib.rs: |
      pub mod calc;
      pub mod consts;
      pub mod report;
      pub mod round;

      pub mod formats {
          pub mod csv;
      }
    src/consts.rs: |
      pub const BASE: i32 = 10;
    src/round.rs: |
      pub fn up(n: i32) -> i32 { n + 2 }
    src/formats/csv.rs: |
      pub const SEP: char = ',';
    src/calc.rs: |
      pub mod round {
          pub fn up(n: i32) -> i32 { n + 1 }
      }

      pub mod exact {
          use super::round::up;

          pub fn total() -> i32 { up(super::super::consts::BASE) }
      }
    src/report.rs: |
      use crate::calc::exact::total;
      use crate::formats::csv::SEP;

      pub fn line() -> (i32, char) { (total(), SEP) }
  expect:
    imports:
      - [src/calc.rs, src/consts.rs]
      - [src/report.rs, src/calc.rs]
      - [src/report.rs, src/formats/csv.rs]

- name: rust-binaries-beside-a-library
  about: Each binary is its own crate, reaches the library by the package name, and a re-exported name leads to the module that the path names.
  truth: cargo check 1.95 name resolution; the edge for the re-exported name is reasoned
  files:
    Cargo.toml: |
      [package]
      name = "note-kit"
      version = "0.1.0"
      edition = "2021"
    src/lib.rs: |
      pub mod config;
      mod parse;

      pub use parse::Parser;
    src/parse.rs: |
      pub struct Parser;
    src/config.rs: |
      pub const WIDTH: u8 = 80;
    src/flags.rs: |
      pub const VERBOSE: bool = false;
    src/main.rs: |
      mod flags;

      use note_kit::Parser;

      fn main() { let _ = (Parser, crate::flags::VERBOSE); }
    src/bin/bench/config.rs: |
      pub const ROUNDS: u8 = 3;
    src/bin/bench/main.rs: |
      mod config;

      fn main() { let _ = (crate::config::ROUNDS, note_kit::config::WIDTH); }
  expect:
    imports:
      - [src/bin/bench/main.rs, src/bin/bench/config.rs]
      - [src/bin/bench/main.rs, src/config.rs]
      - [src/lib.rs, src/parse.rs]
      - [src/main.rs, src/flags.rs]
      - [src/main.rs, src/lib.rs]

- name: tech-rust-drivers
  about: A use, an inline path and a renamed Cargo dependency each identify their store.
  truth: reasoned
  files:
    Cargo.toml: |
      [package]
      name = "stores"
      version = "0.1.0"
      edition = "2021"

      [dependencies]
      tokio-postgres = "0.7"
      redis = "0.27"
      docdb = { package = "mongodb", version = "3" }
    src/lib.rs: |
      pub mod cache;
      pub mod files;
      pub mod orders;
    src/orders.rs: |
      use tokio_postgres::Client;

      pub async fn ping(client: &Client) -> bool { client.simple_query("select 1").await.is_ok() }
    src/cache.rs: |
      pub fn ready(target: &str) -> bool {
          redis::Client::open(target).and_then(|c| c.get_connection()).is_ok()
      }
    src/files.rs: |
      use docdb::Client;

      pub async fn ready(target: &str) -> bool { Client::with_uri_str(target).await.is_ok() }
  expect:
    technologies:
      - [src/cache.rs, redis]
      - [src/files.rs, mongodb]
      - [src/orders.rs, postgres]

- name: tech-rust-near-misses
  about: A local module named redis and a path crate named postgres access nothing, and only the real driver user does.
  truth: reasoned
  files:
    Cargo.toml: |
      [package]
      name = "near"
      version = "0.1.0"
      edition = "2021"

      [dependencies]
      mysql = "25"
      postgres = { package = "quoting", path = "quoting" }
    quoting/Cargo.toml: |
      [package]
      name = "quoting"
      version = "0.1.0"
      edition = "2021"
    quoting/src/lib.rs: |
      pub fn quote(name: &str) -> String { format!("\"{name}\"") }
    src/lib.rs: |
      mod redis;
      pub mod sales;

      use redis::key;

      pub fn label() -> String { postgres::quote(&key(7)) }
    src/redis.rs: |
      pub fn key(id: u32) -> String { format!("user:{id}") }
    src/sales.rs: |
      use mysql::Pool;

      pub fn ready(target: &str) -> bool { Pool::new(target).is_ok() }
  expect:
    imports:
      - [src/lib.rs, quoting/src/lib.rs]
      - [src/lib.rs, src/redis.rs]
    technologies:
      - [src/sales.rs, mysql]
