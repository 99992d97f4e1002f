# Dependency cases for Java and Kotlin.
# A depends on B when A's source names a type or top-level function declared in B. A single-type
# import counts even when unused; a namespace using or wildcard alone does not.
# No file depends on itself. Every conditional-compilation branch counts.

- name: java-import-precedence
  about: A single-type import beats the same package, the same package beats a wildcard, and an unused wildcard makes no edge.
  truth: javac 17 symbol binding
  files:
    pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>shop</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
      </project>
    src/main/java/shop/sales/Order.java: |
      package shop.sales;

      public class Order {}
    src/main/java/shop/sales/Quote.java: |
      package shop.sales;

      public class Quote {}
    src/main/java/shop/stock/Bin.java: |
      package shop.stock;

      public class Bin {}
    src/main/java/shop/web/Order.java: |
      package shop.web;

      public class Order {}
    src/main/java/shop/web/Near.java: |
      package shop.web;

      import shop.sales.*;
      import shop.stock.*;

      public class Near {
          Order order;
          Quote quote;
      }
    src/main/java/shop/web/Exact.java: |
      package shop.web;

      import shop.sales.Order;

      public class Exact {
          Order order;
      }
  expect:
    imports:
      - [src/main/java/shop/web/Exact.java, src/main/java/shop/sales/Order.java]
      - [src/main/java/shop/web/Near.java, src/main/java/shop/sales/Quote.java]
      - [src/main/java/shop/web/Near.java, src/main/java/shop/web/Order.java]

- name: java-static-imports-and-constants
  about: Static imports, an inlined constant and an unused single-type import are all dependencies.
  truth: javac 17 symbol binding
  files:
    pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>bakery</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
      </project>
    src/main/java/bakery/util/Checks.java: |
      package bakery.util;

      public final class Checks {
          public static int positive(int n) { return n; }
      }
    src/main/java/bakery/util/Units.java: |
      package bakery.util;

      public enum Units { CELSIUS, KELVIN }
    src/main/java/bakery/util/Tray.java: |
      package bakery.util;

      public class Tray {}
    src/main/java/bakery/util/Rack.java: |
      package bakery.util;

      public class Rack {}
    src/main/java/bakery/line/Limits.java: |
      package bakery.line;

      interface Limits {
          int MAX_HEAT = 280;
      }
    src/main/java/bakery/line/Oven.java: |
      package bakery.line;

      import static bakery.util.Checks.positive;
      import static bakery.util.Units.*;

      import bakery.util.Tray;

      public class Oven {
          String heat() { return positive(Limits.MAX_HEAT) + " " + CELSIUS; }
      }
  expect:
    imports:
      - [src/main/java/bakery/line/Oven.java, src/main/java/bakery/line/Limits.java]
      - [src/main/java/bakery/line/Oven.java, src/main/java/bakery/util/Checks.java]
      - [src/main/java/bakery/line/Oven.java, src/main/java/bakery/util/Tray.java]
      - [src/main/java/bakery/line/Oven.java, src/main/java/bakery/util/Units.java]

- name: java-annotations
  about: Source-retention, parameter, type-use and package annotations count, and so do class literals in their arguments.
  truth: javac 17 symbol binding
  files:
    pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>club</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
      </project>
    src/main/java/club/meta/Reviewed.java: |
      package club.meta;

      import java.lang.annotation.*;

      @Retention(RetentionPolicy.SOURCE)
      public @interface Reviewed {}
    src/main/java/club/meta/Trimmed.java: |
      package club.meta;

      public @interface Trimmed {}
    src/main/java/club/meta/NonEmpty.java: |
      package club.meta;

      import java.lang.annotation.*;

      @Target(ElementType.TYPE_USE)
      public @interface NonEmpty {}
    src/main/java/club/meta/CheckedBy.java: |
      package club.meta;

      public @interface CheckedBy {
          Class<?>[] value();
      }
    src/main/java/club/meta/Layer.java: |
      package club.meta;

      public @interface Layer {
          String value();
      }
    src/main/java/club/app/MailCheck.java: |
      package club.app;

      class MailCheck {}
    src/main/java/club/app/package-info.java: |
      @club.meta.Layer("application")
      package club.app;
    src/main/java/club/app/Signup.java: |
      package club.app;

      import club.meta.*;
      import java.util.List;

      @Reviewed
      public class Signup {
          @CheckedBy({MailCheck.class})
          void join(@Trimmed String mail, List<@NonEmpty String> tags) {}
      }
  expect:
    imports:
      - [src/main/java/club/app/Signup.java, src/main/java/club/app/MailCheck.java]
      - [src/main/java/club/app/Signup.java, src/main/java/club/meta/CheckedBy.java]
      - [src/main/java/club/app/Signup.java, src/main/java/club/meta/NonEmpty.java]
      - [src/main/java/club/app/Signup.java, src/main/java/club/meta/Reviewed.java]
      - [src/main/java/club/app/Signup.java, src/main/java/club/meta/Trimmed.java]
      - [src/main/java/club/app/package-info.java, src/main/java/club/meta/Layer.java]

- name: java-generics-and-method-bodies
  about: Bounds, type arguments, throws, casts, catch clauses, unused locals and method references each name a type.
  truth: javac 17 symbol binding
  files:
    pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>feed</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
      </project>
    src/main/java/feed/Keyed.java: |
      package feed;

      interface Keyed {}
    src/main/java/feed/Row.java: |
      package feed;

      class Row {}
    src/main/java/feed/Stale.java: |
      package feed;

      class Stale extends Exception {}
    src/main/java/feed/Offline.java: |
      package feed;

      class Offline extends RuntimeException {}
    src/main/java/feed/Cursor.java: |
      package feed;

      class Cursor {}
    src/main/java/feed/Batch.java: |
      package feed;

      class Batch {}
    src/main/java/feed/Page.java: |
      package feed;

      class Page {}
    src/main/java/feed/Idle.java: |
      package feed;

      class Idle {}
    src/main/java/feed/Codec.java: |
      package feed;

      class Codec {
          static String pack(String s) { return s; }
      }
    src/main/java/feed/Sync.java: |
      package feed;

      import java.util.*;
      import java.util.function.UnaryOperator;

      class Sync<K extends Comparable<K> & Keyed> {
          Map<K, List<? super Row>> rows;

          Object run(Object raw) throws Stale {
              Cursor unused = null;
              UnaryOperator<String> pack = Codec::pack;
              try {
                  return (Batch) raw;
              } catch (IllegalStateException | Offline e) {
                  return Collections.<Page>emptyList();
              }
          }
      }
  expect:
    imports:
      - [src/main/java/feed/Sync.java, src/main/java/feed/Batch.java]
      - [src/main/java/feed/Sync.java, src/main/java/feed/Codec.java]
      - [src/main/java/feed/Sync.java, src/main/java/feed/Cursor.java]
      - [src/main/java/feed/Sync.java, src/main/java/feed/Keyed.java]
      - [src/main/java/feed/Sync.java, src/main/java/feed/Offline.java]
      - [src/main/java/feed/Sync.java, src/main/java/feed/Page.java]
      - [src/main/java/feed/Sync.java, src/main/java/feed/Row.java]
      - [src/main/java/feed/Sync.java, src/main/java/feed/Stale.java]

- name: java-records-and-sealed-types
  about: Record components, permits lists and instanceof patterns name types, while an inferred variable names none.
  truth: javac 17 symbol binding
  files:
    build.gradle: |
      plugins { id 'java-library' }
    settings.gradle: |
      rootProject.name = 'pay'
    src/main/java/pay/Payment.java: |
      package pay;

      public sealed interface Payment permits Card, Cash {}
    src/main/java/pay/Amount.java: |
      package pay;

      public record Amount(long cents) {}
    src/main/java/pay/Card.java: |
      package pay;

      public record Card(String last4, Amount amount) implements Payment {}
    src/main/java/pay/Cash.java: |
      package pay;

      public record Cash() implements Payment {}
    src/main/java/pay/Fees.java: |
      package pay;

      class Fees {
          String describe(Object thing) {
              if (thing instanceof Card card) {
                  var digits = card.last4();
                  return digits;
              }
              return "";
          }
      }
  expect:
    imports:
      - [src/main/java/pay/Card.java, src/main/java/pay/Amount.java]
      - [src/main/java/pay/Card.java, src/main/java/pay/Payment.java]
      - [src/main/java/pay/Cash.java, src/main/java/pay/Payment.java]
      - [src/main/java/pay/Fees.java, src/main/java/pay/Card.java]
      - [src/main/java/pay/Payment.java, src/main/java/pay/Card.java]
      - [src/main/java/pay/Payment.java, src/main/java/pay/Cash.java]

- name: java-fully-qualified-names
  about: Fully qualified names in types and expressions resolve without an import, next to an imported namesake.
  truth: javac 17 symbol binding
  files:
    pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>bank</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
      </project>
    src/main/java/bank/v1/Account.java: |
      package bank.v1;

      public class Account {}
    src/main/java/bank/v2/Account.java: |
      package bank.v2;

      public class Account {}
    src/main/java/bank/v3/Account.java: |
      package bank.v3;

      public class Account {}
    src/main/java/bank/v1/Defaults.java: |
      package bank.v1;

      public class Defaults {
          public static final String REGION = "north";
      }
    src/main/java/bank/v2/Defaults.java: |
      package bank.v2;

      public class Defaults {
          public static final String REGION = "south";
      }
    src/main/java/bank/move/Bridge.java: |
      package bank.move;

      import bank.v1.Account;

      public class Bridge {
          Object upgrade(Account old) {
              int size = bank.v2.Defaults.REGION.length();
              return size > 0 ? new bank.v2.Account() : old;
          }
      }
  expect:
    imports:
      - [src/main/java/bank/move/Bridge.java, src/main/java/bank/v1/Account.java]
      - [src/main/java/bank/move/Bridge.java, src/main/java/bank/v2/Account.java]
      - [src/main/java/bank/move/Bridge.java, src/main/java/bank/v2/Defaults.java]

- name: java-nested-and-secondary-types
  about: A nested type and a second top-level type resolve to the file that declares them, whatever that file is called.
  truth: javac 17 symbol binding
  files:
    pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>wire</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
      </project>
    src/main/java/wire/http/Request.java: |
      package wire.http;

      public class Request {
          public static class Builder {
              public enum Verb { GET, PUT }
          }
      }
    src/main/java/wire/http/Policies.java: |
      package wire.http;

      public class Policies {}

      class Backoff {}
    src/main/java/wire/http/Builder.java: |
      package wire.http;

      public class Builder {}
    src/main/java/wire/http/Retry.java: |
      package wire.http;

      class Retry {
          Request.Builder next;
          Backoff backoff;
      }
    src/main/java/wire/app/Client.java: |
      package wire.app;

      import wire.http.Request.Builder.Verb;

      class Client {
          Verb verb = Verb.GET;
      }
  expect:
    imports:
      - [src/main/java/wire/app/Client.java, src/main/java/wire/http/Request.java]
      - [src/main/java/wire/http/Retry.java, src/main/java/wire/http/Policies.java]
      - [src/main/java/wire/http/Retry.java, src/main/java/wire/http/Request.java]

- name: java-same-full-name-in-two-maven-modules
  about: Two Maven modules declare the same class, and the declared dependency decides which one is imported.
  truth: javac 17 symbol binding; module dependencies read from the poms by hand
  files:
    pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>parent</artifactId>
        <version>1.0</version>
        <packaging>pom</packaging>
        <modules>
          <module>cloud</module>
          <module>disk</module>
          <module>server</module>
          <module>cli</module>
        </modules>
      </project>
    cloud/pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>vault-cloud</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
      </project>
    cloud/src/main/java/acme/store/Vault.java: |
      package acme.store;

      public class Vault {}
    disk/pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>vault-disk</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
      </project>
    disk/src/main/java/acme/store/Vault.java: |
      package acme.store;

      public class Vault {}
    server/pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>server</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
        <dependencies>
          <dependency>
            <groupId>test.acme</groupId>
            <artifactId>vault-cloud</artifactId>
            <version>1.0</version>
          </dependency>
        </dependencies>
      </project>
    server/src/main/java/acme/server/Main.java: |
      package acme.server;

      import acme.store.Vault;

      public class Main {
          Vault vault;
      }
    cli/pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>cli</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
        <dependencies>
          <dependency>
            <groupId>test.acme</groupId>
            <artifactId>vault-disk</artifactId>
            <version>1.0</version>
          </dependency>
        </dependencies>
      </project>
    cli/src/main/java/acme/cli/Shell.java: |
      package acme.cli;

      import acme.store.Vault;

      public class Shell {
          Vault vault;
      }
  expect:
    imports:
      - [cli/src/main/java/acme/cli/Shell.java, disk/src/main/java/acme/store/Vault.java]
      - [server/src/main/java/acme/server/Main.java, cloud/src/main/java/acme/store/Vault.java]

- name: java-names-that-only-look-like-types
  about: An imported JDK namesake, a type parameter, a nested class, a constant, a comment and a text block make no edge.
  truth: javac 17 symbol binding
  files:
    pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>todo</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
      </project>
    src/main/java/todo/List.java: |
      package todo;

      public class List {}
    src/main/java/todo/Item.java: |
      package todo;

      public class Item {}
    src/main/java/todo/Filter.java: |
      package todo;

      public class Filter {}
    src/main/java/todo/URL.java: |
      package todo;

      public class URL {}
    src/main/java/todo/Archive.java: |
      package todo;

      public class Archive {}
    src/main/java/todo/Owner.java: |
      package todo;

      public class Owner {}
    src/main/java/todo/Board.java: |
      package todo;

      import java.util.List;

      public class Board<Item> {
          static final String URL = "todo.Archive";

          static class Filter {}

          // Closed items go to the Archive.
          List<Item> items;
          Filter filter = new Filter();
          Owner owner;
          int size = URL.length();
          String sample = """
              import todo.Archive;
              new Archive();
              """;
      }
  expect:
    imports:
      - [src/main/java/todo/Board.java, src/main/java/todo/Owner.java]

- name: java-inherited-member-type
  about: A member type inherited from a distant superclass needs no import and hides a namesake in the same package.
  truth: javac 17 symbol binding
  files:
    pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>cron</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
      </project>
    src/main/java/cron/core/Job.java: |
      package cron.core;

      public abstract class Job {
          public static class Context {}
      }
    src/main/java/cron/core/Timed.java: |
      package cron.core;

      public abstract class Timed extends Job {}
    src/main/java/cron/tasks/Context.java: |
      package cron.tasks;

      public class Context {}
    src/main/java/cron/tasks/Backup.java: |
      package cron.tasks;

      import cron.core.Timed;

      public class Backup extends Timed {
          void run(Context context) {}
      }
    src/main/java/cron/tasks/Viewer.java: |
      package cron.tasks;

      public class Viewer {
          void show(Context context) {}
      }
  expect:
    imports:
      - [src/main/java/cron/core/Timed.java, src/main/java/cron/core/Job.java]
      - [src/main/java/cron/tasks/Backup.java, src/main/java/cron/core/Job.java]
      - [src/main/java/cron/tasks/Backup.java, src/main/java/cron/core/Timed.java]
      - [src/main/java/cron/tasks/Viewer.java, src/main/java/cron/tasks/Context.java]

- name: kotlin-package-differs-from-directory
  about: Imports resolve by the declared package and declaration, not by directory or file name.
  truth: kotlinc 2.3.20 name resolution
  files:
    build.gradle.kts: |
      plugins { kotlin("jvm") version "2.3.20" }
    src/main/kotlin/Models.kt: |
      package com.acme.notes.model

      data class Note(val text: String)

      enum class Colour { RED, BLUE }
    src/main/kotlin/misc/Wiring.kt: |
      package com.acme.notes.data

      object NoteStore
    src/main/kotlin/com/acme/notes/model/Note.kt: |
      package com.acme.notes.legacy

      class Note
    src/main/kotlin/ui/Screen.kt: |
      package com.acme.notes.ui

      import com.acme.notes.data.NoteStore
      import com.acme.notes.model.Note

      class Screen(val notes: List<Note>)
  expect:
    imports:
      - [src/main/kotlin/ui/Screen.kt, src/main/kotlin/Models.kt]
      - [src/main/kotlin/ui/Screen.kt, src/main/kotlin/misc/Wiring.kt]

- name: kotlin-top-level-and-extension-functions
  about: Top-level and extension functions make edges through an import, a wildcard or the same package, and an unused neighbour makes none.
  truth: kotlinc 2.3.20 name resolution
  files:
    build.gradle.kts: |
      plugins { kotlin("jvm") version "2.3.20" }
    src/main/kotlin/blog/text/Slugs.kt: |
      package blog.text

      fun String.toSlug(): String = lowercase()
    src/main/kotlin/blog/math/Counts.kt: |
      package blog.math

      inline fun <reified T> countOf(items: List<Any>): Int = items.count { it is T }
    src/main/kotlin/blog/math/Means.kt: |
      package blog.math

      fun meanOf(items: List<Int>): Double = items.average()
    src/main/kotlin/blog/web/Stamps.kt: |
      package blog.web

      fun stamp(): Long = 0L
    src/main/kotlin/blog/web/Joins.kt: |
      package blog.web

      infix fun String.beneath(parent: String): String = "$parent/$this"
    src/main/kotlin/blog/web/Post.kt: |
      package blog.web

      import blog.math.*
      import blog.text.toSlug

      class Post(val title: String) {
          val path = title.toSlug() beneath "posts"
          val words = countOf<String>(listOf(title))
          val created = stamp()
      }
  expect:
    imports:
      - [src/main/kotlin/blog/web/Post.kt, src/main/kotlin/blog/math/Counts.kt]
      - [src/main/kotlin/blog/web/Post.kt, src/main/kotlin/blog/text/Slugs.kt]
      - [src/main/kotlin/blog/web/Post.kt, src/main/kotlin/blog/web/Joins.kt]
      - [src/main/kotlin/blog/web/Post.kt, src/main/kotlin/blog/web/Stamps.kt]

- name: kotlin-import-aliases
  about: Aliased imports tell two namesakes apart, and an alias hides a type of that name in the file's own package.
  truth: kotlinc 2.3.20 name resolution
  files:
    build.gradle.kts: |
      plugins { kotlin("jvm") version "2.3.20" }
    src/main/kotlin/crm/db/User.kt: |
      package crm.db

      class User(val name: String)
    src/main/kotlin/crm/api/User.kt: |
      package crm.api

      class User(val name: String)
    src/main/kotlin/crm/map/Row.kt: |
      package crm.map

      class Row
    src/main/kotlin/crm/map/User.kt: |
      package crm.map

      class User
    src/main/kotlin/crm/map/Mapper.kt: |
      package crm.map

      import crm.api.User as Dto
      import crm.db.User as Row

      fun convert(row: Row): Dto = Dto(row.name)
  expect:
    imports:
      - [src/main/kotlin/crm/map/Mapper.kt, src/main/kotlin/crm/api/User.kt]
      - [src/main/kotlin/crm/map/Mapper.kt, src/main/kotlin/crm/db/User.kt]

- name: kotlin-qualified-calls-templates-and-when
  about: Qualified calls, string templates and when branches name declarations, while plain string text does not.
  truth: kotlinc 2.3.20 name resolution
  files:
    build.gradle.kts: |
      plugins { kotlin("jvm") version "2.3.20" }
    src/main/kotlin/nav/screens/Home.kt: |
      package nav.screens

      fun HomeScreen(tab: Int) {}
    src/main/kotlin/nav/infra/Metrics.kt: |
      package nav.infra

      object Metrics {
          fun hit() {}
      }
    src/main/kotlin/nav/app/Brand.kt: |
      package nav.app

      object Brand {
          const val NAME = "Nav"
      }
    src/main/kotlin/nav/app/Back.kt: |
      package nav.app

      class Back
    src/main/kotlin/nav/app/Forward.kt: |
      package nav.app

      class Forward
    src/main/kotlin/nav/app/Router.kt: |
      package nav.app

      fun route(event: Any): String {
          nav.infra.Metrics.hit()
          when (event) {
              is Back -> nav.screens.HomeScreen(0)
              else -> println("Forward() is not handled")
          }
          return "Welcome to ${Brand.NAME}"
      }
  expect:
    imports:
      - [src/main/kotlin/nav/app/Router.kt, src/main/kotlin/nav/app/Back.kt]
      - [src/main/kotlin/nav/app/Router.kt, src/main/kotlin/nav/app/Brand.kt]
      - [src/main/kotlin/nav/app/Router.kt, src/main/kotlin/nav/infra/Metrics.kt]
      - [src/main/kotlin/nav/app/Router.kt, src/main/kotlin/nav/screens/Home.kt]

- name: kotlin-and-java-in-one-module
  about: Kotlin and Java files of one module see each other's types, with or without an import.
  truth: kotlinc 2.3.20 name resolution, javac and jdeps 17
  files:
    build.gradle.kts: |
      plugins { kotlin("jvm") version "2.3.20" }
    src/main/java/cars/core/Engine.java: |
      package cars.core;

      public class Engine {}
    src/main/java/cars/parts/Tyre.java: |
      package cars.parts;

      public class Tyre {}
    src/main/kotlin/cars/core/Vehicles.kt: |
      package cars.core

      class Van

      class Bus
    src/main/kotlin/cars/core/Garage.kt: |
      package cars.core

      import cars.parts.Tyre

      class Garage(val spare: Tyre) {
          val engine = Engine()
      }
    src/main/java/cars/staff/Mechanic.java: |
      package cars.staff;

      import cars.core.Van;

      public class Mechanic {
          Van current;
      }
  expect:
    imports:
      - [src/main/java/cars/staff/Mechanic.java, src/main/kotlin/cars/core/Vehicles.kt]
      - [src/main/kotlin/cars/core/Garage.kt, src/main/java/cars/core/Engine.java]
      - [src/main/kotlin/cars/core/Garage.kt, src/main/java/cars/parts/Tyre.java]

- name: kotlin-annotations-generics-and-companions
  about: Annotations, bounds, type aliases, function types and an imported companion member each resolve to their declaring file.
  truth: kotlinc 2.3.20 name resolution
  files:
    build.gradle.kts: |
      plugins { kotlin("jvm") version "2.3.20" }
    src/main/kotlin/memo/core/Marks.kt: |
      package memo.core

      import kotlin.reflect.KClass

      annotation class EvictedBy(val policy: KClass<*>)
    src/main/kotlin/memo/core/Keyed.kt: |
      package memo.core

      interface Keyed
    src/main/kotlin/memo/core/Aliases.kt: |
      package memo.core

      typealias Bytes = List<Byte>
    src/main/kotlin/memo/core/Miss.kt: |
      package memo.core

      data object Miss
    src/main/kotlin/memo/core/Lru.kt: |
      package memo.core

      class Lru
    src/main/kotlin/memo/time/Ttl.kt: |
      package memo.time

      class Ttl {
          companion object {
              fun seconds(n: Int): Long = n * 1000L
          }
      }
    src/main/kotlin/memo/core/Cache.kt: |
      package memo.core

      import memo.time.Ttl.Companion.seconds

      class Cache<K>(
          @get:EvictedBy(Lru::class) val entries: Map<K, Bytes?>,
          val onMiss: suspend (Miss) -> Unit,
      ) where K : Keyed {
          val life = seconds(30)
      }
  expect:
    imports:
      - [src/main/kotlin/memo/core/Cache.kt, src/main/kotlin/memo/core/Aliases.kt]
      - [src/main/kotlin/memo/core/Cache.kt, src/main/kotlin/memo/core/Keyed.kt]
      - [src/main/kotlin/memo/core/Cache.kt, src/main/kotlin/memo/core/Lru.kt]
      - [src/main/kotlin/memo/core/Cache.kt, src/main/kotlin/memo/core/Marks.kt]
      - [src/main/kotlin/memo/core/Cache.kt, src/main/kotlin/memo/core/Miss.kt]
      - [src/main/kotlin/memo/core/Cache.kt, src/main/kotlin/memo/time/Ttl.kt]

- name: tech-java-drivers
  about: Jedis, the MongoDB driver through a wildcard, and a JDBC address given to DriverManager each identify their store.
  truth: reasoned
  files:
    pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>stores</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
        <dependencies>
          <dependency>
            <groupId>redis.clients</groupId>
            <artifactId>jedis</artifactId>
            <version>5.1.5</version>
          </dependency>
          <dependency>
            <groupId>org.mongodb</groupId>
            <artifactId>mongodb-driver-sync</artifactId>
            <version>5.1.4</version>
          </dependency>
          <dependency>
            <groupId>com.mysql</groupId>
            <artifactId>mysql-connector-j</artifactId>
            <version>8.4.0</version>
          </dependency>
        </dependencies>
      </project>
    src/main/java/stores/Hits.java: |
      package stores;

      import redis.clients.jedis.Jedis;

      class Hits {
          long next(Jedis jedis) { return jedis.incr("hits"); }
      }
    src/main/java/stores/Docs.java: |
      package stores;

      import com.mongodb.client.*;

      class Docs {
          MongoDatabase open(String target) { return MongoClients.create(target).getDatabase("docs"); }
      }
    src/main/java/stores/Sales.java: |
      package stores;

      import java.sql.Connection;
      import java.sql.DriverManager;
      import java.sql.SQLException;

      class Sales {
          Connection open() throws SQLException {
              return DriverManager.getConnection("jdbc:mysql://db.example.test/sales");
          }
      }
  expect:
    technologies:
      - [src/main/java/stores/Docs.java, mongodb]
      - [src/main/java/stores/Hits.java, redis]
      - [src/main/java/stores/Sales.java, mysql]

- name: tech-java-near-misses
  about: A local package named redis, java.sql.Timestamp and prose about stores access nothing, and only the real driver user does.
  truth: reasoned
  files:
    pom.xml: |
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>test.acme</groupId>
        <artifactId>near</artifactId>
        <version>1.0</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
        </properties>
        <dependencies>
          <dependency>
            <groupId>org.postgresql</groupId>
            <artifactId>postgresql</artifactId>
            <version>42.7.4</version>
          </dependency>
        </dependencies>
      </project>
    src/main/java/near/redis/KeyFormat.java: |
      package near.redis;

      public class KeyFormat {
          public static String of(String id) { return "user:" + id; }
      }
    src/main/java/near/app/Profile.java: |
      package near.app;

      import java.sql.Timestamp;
      import near.redis.KeyFormat;

      // Once used com.mongodb.client.MongoClient.
      public class Profile {
          Timestamp changed;
          String skills = "mysql, redis, mongodb";
          String key = KeyFormat.of("7");
      }
    src/main/java/near/db/Pool.java: |
      package near.db;

      import org.postgresql.ds.PGSimpleDataSource;

      public class Pool {
          Object open() throws Exception { return new PGSimpleDataSource().getConnection(); }
      }
  expect:
    technologies:
      - [src/main/java/near/db/Pool.java, postgres]

- name: tech-kotlin-drivers
  about: An aliased Lettuce import and the Kotlin MongoDB driver identify their stores, and an enum that lists store names does not.
  truth: reasoned
  files:
    build.gradle.kts: |
      plugins { kotlin("jvm") version "2.3.20" }

      dependencies {
          implementation("io.lettuce:lettuce-core:6.4.0.RELEASE")
          implementation("org.mongodb:mongodb-driver-kotlin-coroutine:5.1.4")
      }
    src/main/kotlin/stores/Locks.kt: |
      package stores

      import io.lettuce.core.RedisClient as Client

      fun lock(target: String) = Client.create(target).connect().sync().setnx("lock", "1")
    src/main/kotlin/stores/Events.kt: |
      package stores

      import com.mongodb.kotlin.client.coroutine.MongoClient

      fun events(target: String) = MongoClient.create(target).getDatabase("events")
    src/main/kotlin/stores/Backend.kt: |
      package stores

      enum class Backend { Postgres, Redis, MongoDb }
  expect:
    technologies:
      - [src/main/kotlin/stores/Events.kt, mongodb]
      - [src/main/kotlin/stores/Locks.kt, redis]
