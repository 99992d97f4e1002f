# Dependency cases for Swift.
# A depends on B when A's source names a type or top-level function declared in B. A single-type
# import counts even when unused; a namespace using or wildcard alone does not.
# No file depends on itself. Every conditional-compilation branch counts.

- name: swift-same-module-without-imports
  about: Files of one target use each other's types and top-level functions with no import.
  truth: reasoned
  files:
    Package.swift: |
      // swift-tools-version:5.9
      import PackageDescription

      let package = Package(
          name: "Shop",
          targets: [
              .target(name: "Shop"),
          ]
      )
    Sources/Shop/Model/Models.swift: |
      struct Item {
          let cents: Int
      }
    Sources/Shop/Model/Priced.swift: |
      protocol Priced {
          var total: Int { get }
      }
    Sources/Shop/Model/Coupon.swift: |
      struct Coupon {}
    Sources/Shop/Rounding.swift: |
      func roundToFive(_ cents: Int) -> Int { cents / 5 * 5 }
    Sources/Shop/Basket.swift: |
      // A Coupon is applied elsewhere.
      final class Basket: Priced {
          var items: [Item] = []
          let note = "Coupon()"
          var total: Int { roundToFive(items.count * 99) }
      }
  expect:
    imports:
      - [Sources/Shop/Basket.swift, Sources/Shop/Model/Models.swift]
      - [Sources/Shop/Basket.swift, Sources/Shop/Model/Priced.swift]
      - [Sources/Shop/Basket.swift, Sources/Shop/Rounding.swift]

- name: swift-same-name-in-two-modules
  about: The imported module supplies a name, the file's own module hides it, and an import alone makes no edge.
  truth: reasoned
  files:
    Package.swift: |
      // swift-tools-version:5.9
      import PackageDescription

      let package = Package(
          name: "News",
          targets: [
              .target(name: "Remote"),
              .target(name: "Local"),
              .target(name: "Style"),
              .target(name: "App", dependencies: ["Remote", "Style"]),
              .target(name: "Offline", dependencies: ["Local"]),
          ]
      )
    Sources/Remote/Article.swift: |
      public struct Article {}
    Sources/Remote/Cache.swift: |
      public struct Cache {}
    Sources/Local/Article.swift: |
      public struct Article {}
    Sources/Style/Palette.swift: |
      public enum Palette {}
    Sources/App/Cache.swift: |
      struct Cache {}
    Sources/App/Feed.swift: |
      import Remote
      import Style

      struct Feed {
          var top: Article?
          var cache: Cache
      }
    Sources/Offline/Shelf.swift: |
      import Local

      struct Shelf {
          var saved: [Article]
      }
  expect:
    imports:
      - [Sources/App/Feed.swift, Sources/App/Cache.swift]
      - [Sources/App/Feed.swift, Sources/Remote/Article.swift]
      - [Sources/Offline/Shelf.swift, Sources/Local/Article.swift]

- name: swift-target-path-and-scoped-import
  about: A target's path overrides the Sources convention, and an import of one declaration counts even when unused.
  truth: reasoned
  files:
    Package.swift: |
      // swift-tools-version:5.9
      import PackageDescription

      let package = Package(
          name: "Portal",
          targets: [
              .target(name: "Networking", path: "Modules/net/code"),
              .target(name: "Accounts", dependencies: [.target(name: "Networking")], path: "Modules/accounts"),
          ]
      )
    Modules/net/code/Token.swift: |
      public struct Token {}
    Modules/net/code/Client.swift: |
      public final class Client {
          public init() {}
      }
    Modules/net/code/Proxy.swift: |
      public struct Proxy {}
    Modules/accounts/Login.swift: |
      import class Networking.Client
      import struct Networking.Token

      struct Login {
          let client = Client()
      }
  expect:
    imports:
      - [Modules/accounts/Login.swift, Modules/net/code/Client.swift]
      - [Modules/accounts/Login.swift, Modules/net/code/Token.swift]

- name: swift-extensions-wrappers-and-generics
  about: An extension depends on the type it extends but does not declare it, and wrappers and generic constraints name types.
  truth: reasoned
  files:
    Package.swift: |
      // swift-tools-version:5.9
      import PackageDescription

      let package = Package(
          name: "League",
          targets: [
              .target(name: "League"),
          ]
      )
    Sources/League/Player.swift: |
      struct Player {}
    Sources/League/Ranked.swift: |
      protocol Ranked {}
    Sources/League/Entry.swift: |
      struct Entry {}
    Sources/League/Clamped.swift: |
      @propertyWrapper
      struct Clamped {
          var wrappedValue: Int
      }
    Sources/League/Player+Rank.swift: |
      extension Player: Ranked {}
    Sources/League/Team.swift: |
      struct Team {
          @Clamped var size: Int = 11
          var captain: Player?
      }
    Sources/League/Table.swift: |
      struct Table<Entry> where Entry: Ranked {
          var rows: [Entry] = []
      }
  expect:
    imports:
      - [Sources/League/Player+Rank.swift, Sources/League/Player.swift]
      - [Sources/League/Player+Rank.swift, Sources/League/Ranked.swift]
      - [Sources/League/Table.swift, Sources/League/Ranked.swift]
      - [Sources/League/Team.swift, Sources/League/Clamped.swift]
      - [Sources/League/Team.swift, Sources/League/Player.swift]
