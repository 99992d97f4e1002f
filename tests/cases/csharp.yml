# Dependency cases for C#.
# A depends on B when A's source names a type or top-level function declared in B. A single-type
# import counts even when unused; a namespace using or wildcard alone does not.
# No file depends on itself. Every conditional-compilation branch counts.

- name: cs-same-name-picked-by-using
  about: Two types share a simple name, the using decides which one is meant, and an unused namespace using makes no edge.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    Shop.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    Billing/Invoice.cs: |
      namespace Shop.Billing;

      public class Invoice { }
    Shipping/Invoice.cs: |
      namespace Shop.Shipping;

      public class Invoice { }
    Audit/Trail.cs: |
      namespace Shop.Audit;

      public class Trail { }
    Web/Mailer.cs: |
      using Shop.Audit;
      using Shop.Billing;

      namespace Shop.Web;

      public class Mailer
      {
          public void Send(Invoice invoice) { }
      }
    Web/Courier.cs: |
      using Shop.Shipping;

      namespace Shop.Web;

      public class Courier
      {
          public Invoice? Pending { get; set; }
      }
  expect:
    imports:
      - [Web/Courier.cs, Shipping/Invoice.cs]
      - [Web/Mailer.cs, Billing/Invoice.cs]

- name: cs-enclosing-namespace-versus-using
  about: A type in an enclosing namespace beats a using above the namespace line, but loses to a using below it.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    Plant.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    Core/Clock.cs: |
      namespace Plant;

      public class Clock { }
    Vendor/Clock.cs: |
      namespace Vendor.Time;

      public class Clock { }
    Jobs/Above.cs: |
      using Vendor.Time;

      namespace Plant.Jobs;

      public class Above
      {
          public Clock Source { get; } = new();
      }
    Jobs/Below.cs: |
      namespace Plant.Jobs;

      using Vendor.Time;

      public class Below
      {
          public Clock Source { get; } = new();
      }
    Misc/Plain.cs: |
      namespace Plant.Jobs.Nightly;

      public class Plain
      {
          public void Run(Clock clock, Above job) { }
      }
  expect:
    imports:
      - [Jobs/Above.cs, Core/Clock.cs]
      - [Jobs/Below.cs, Vendor/Clock.cs]
      - [Misc/Plain.cs, Core/Clock.cs]
      - [Misc/Plain.cs, Jobs/Above.cs]

- name: cs-global-using-stays-in-its-project
  about: A global using applies to every file of its own project and to no other project.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    src/Data/Data.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    src/Data/Sql/Store.cs: |
      namespace Depot.Data.Sql;

      public class Store { }
    src/Data/Memory/Store.cs: |
      namespace Depot.Data.Memory;

      public class Store { }
    src/Api/Api.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
        <ItemGroup>
          <ProjectReference Include="..\Data\Data.csproj" />
        </ItemGroup>
      </Project>
    src/Api/Properties/Imports.cs: |
      global using Depot.Data.Sql;
    src/Api/Endpoint.cs: |
      namespace Depot.Api;

      public class Endpoint
      {
          private readonly Store _store = new Store();
      }
    src/Worker/Worker.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
        <ItemGroup>
          <ProjectReference Include="..\Data\Data.csproj" />
        </ItemGroup>
      </Project>
    src/Worker/GlobalUsings.cs: |
      global using Depot.Data.Memory;
    src/Worker/Sweeper.cs: |
      namespace Depot.Worker;

      public class Sweeper
      {
          private readonly Store _store = new Store();
      }
  expect:
    imports:
      - [src/Api/Endpoint.cs, src/Data/Sql/Store.cs]
      - [src/Worker/Sweeper.cs, src/Data/Memory/Store.cs]

- name: cs-using-items-in-msbuild-files
  about: Using items in the csproj and in Directory.Build.props act as global usings that appear in no source file.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    Directory.Build.props: |
      <Project>
        <ItemGroup>
          <Using Include="Till.Money" />
        </ItemGroup>
      </Project>
    src/Till/Till.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
        </PropertyGroup>
        <ItemGroup>
          <Using Include="Till.Rules" />
          <Using Include="Till.Tax.Rate" Alias="Vat" />
        </ItemGroup>
      </Project>
    src/Till/Money/Price.cs: |
      namespace Till.Money;

      public readonly record struct Price(decimal Amount);
    src/Till/Legacy/Price.cs: |
      namespace Till.Legacy;

      public class Price { }
    src/Till/Rules/Discount.cs: |
      namespace Till.Rules;

      public class Discount { }
    src/Till/Tax/Rate.cs: |
      namespace Till.Tax;

      public class Rate { }
    src/Till/Front/Checkout.cs: |
      namespace Till.Front;

      public class Checkout
      {
          public void Pay(Price price, Discount discount, Vat vat) { }
      }
  expect:
    imports:
      - [src/Till/Front/Checkout.cs, src/Till/Money/Price.cs]
      - [src/Till/Front/Checkout.cs, src/Till/Rules/Discount.cs]
      - [src/Till/Front/Checkout.cs, src/Till/Tax/Rate.cs]

- name: cs-using-aliases
  about: Type, namespace and tuple aliases resolve to their targets, an unused type alias counts, and an alias hides an imported type.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    Haul.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    Geo/Route.cs: |
      namespace Haul.Geo;

      public class Route { }
    Geo/Stop.cs: |
      namespace Haul.Geo;

      public class Stop { }
    Fleet/Truck.cs: |
      namespace Haul.Fleet;

      public class Truck { }
    Fleet/Driver.cs: |
      namespace Haul.Fleet;

      public class Driver { }
    Fleet/Trailer.cs: |
      namespace Haul.Fleet;

      public class Trailer { }
    Old/Journey.cs: |
      namespace Haul.Old;

      public class Journey { }
    App/Planner.cs: |
      using Haul.Old;
      using Journey = Haul.Geo.Route;
      using Spare = Haul.Fleet.Driver;
      using F = Haul.Fleet;
      using Leg = (Haul.Geo.Stop From, int Minutes);

      namespace Haul.App;

      public class Planner
      {
          public Journey Plan(F.Truck truck, Leg first) => new Journey();
      }
  expect:
    imports:
      - [App/Planner.cs, Fleet/Driver.cs]
      - [App/Planner.cs, Fleet/Truck.cs]
      - [App/Planner.cs, Geo/Route.cs]
      - [App/Planner.cs, Geo/Stop.cs]

- name: cs-qualified-names-without-using
  about: Fully qualified, partly qualified and global-qualified names make edges with no using at all.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    Library.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    Storage/Shelf.cs: |
      namespace Library.Storage;

      public class Shelf { }
    Storage/Codes.cs: |
      namespace Library.Storage;

      public static class Codes
      {
          public static string Next() => "A1";
      }
    Loans/Card.cs: |
      namespace Library.Loans;

      public class Card { }
    Outside/Shelf.cs: |
      namespace Storage;

      public class Shelf { }
    Outside/Codes.cs: |
      namespace Storage;

      public static class Codes
      {
          public static string Next() => "Z9";
      }
    Front/Desk.cs: |
      namespace Library.Front;

      public class Desk
      {
          public object[] Open()
          {
              var near = new Library.Storage.Shelf();
              var far = new global::Storage.Shelf();
              Loans.Card? card = null;
              return new object[] { near, far, card!, Storage.Codes.Next().Length };
          }
      }
  expect:
    imports:
      - [Front/Desk.cs, Loans/Card.cs]
      - [Front/Desk.cs, Outside/Shelf.cs]
      - [Front/Desk.cs, Storage/Codes.cs]
      - [Front/Desk.cs, Storage/Shelf.cs]

- name: cs-generic-arity-and-arguments
  about: Types that differ only in arity are different types, and nested type arguments and constraints are dependencies.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    Desk.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    Kernel/Outcome.cs: |
      namespace Desk.Kernel;

      public class Outcome { }
    Kernel/OutcomeOfT.cs: |
      namespace Desk.Kernel;

      public class Outcome<T> { }
    Kernel/OutcomeOfTE.cs: |
      namespace Desk.Kernel;

      public class Outcome<T, TError> { }
    Kernel/IKeyed.cs: |
      namespace Desk.Kernel;

      public interface IKeyed { }
    Kernel/Fault.cs: |
      namespace Desk.Kernel;

      public enum Fault { Missing, Broken }
    Model/Ticket.cs: |
      namespace Desk.Model;

      public class Ticket { }
    Ports/IFinder.cs: |
      using Desk.Kernel;
      using Desk.Model;

      namespace Desk.Ports;

      public interface IFinder<TKey> where TKey : IKeyed
      {
          Task<Outcome<Dictionary<string, List<Ticket[]>>>> Find(TKey key);
      }
    Ports/ICloser.cs: |
      using Desk.Kernel;

      namespace Desk.Ports;

      public interface ICloser
      {
          Outcome Close(int id);
      }
    Ports/IParser.cs: |
      using Desk.Kernel;

      namespace Desk.Ports;

      public interface IParser
      {
          Outcome<(int Row, int Column), Fault> Parse(string text);
      }
  expect:
    imports:
      - [Ports/ICloser.cs, Kernel/Outcome.cs]
      - [Ports/IFinder.cs, Kernel/IKeyed.cs]
      - [Ports/IFinder.cs, Kernel/OutcomeOfT.cs]
      - [Ports/IFinder.cs, Model/Ticket.cs]
      - [Ports/IParser.cs, Kernel/Fault.cs]
      - [Ports/IParser.cs, Kernel/OutcomeOfTE.cs]

- name: cs-attributes
  about: An attribute is found without its Attribute suffix, on any target, and types in its arguments count.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    Clinic.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    Meta/AuditedAttribute.cs: |
      namespace Clinic.Meta;

      public sealed class AuditedAttribute(Type sink) : Attribute
      {
          public Type Sink { get; } = sink;
      }
    Meta/TrimmedAttribute.cs: |
      namespace Clinic.Meta;

      public sealed class TrimmedAttribute : Attribute { }
    Meta/CheckedByAttribute.cs: |
      namespace Clinic.Meta;

      public sealed class CheckedByAttribute<T> : Attribute { }
    Meta/OwnerAttribute.cs: |
      namespace Clinic.Meta;

      public sealed class OwnerAttribute : Attribute { }
    Reports/Audited.cs: |
      namespace Clinic.Reports;

      public class Audited { }
    Infra/FileSink.cs: |
      namespace Clinic.Infra;

      public class FileSink { }
    Infra/FormCheck.cs: |
      namespace Clinic.Infra;

      public class FormCheck { }
    Properties/AssemblyInfo.cs: |
      [assembly: Clinic.Meta.Owner]
    App/Intake.cs: |
      using Clinic.Infra;
      using Clinic.Meta;

      namespace Clinic.App;

      [Audited(typeof(FileSink))]
      public class Intake
      {
          [return: CheckedBy<FormCheck>]
          public string Admit([Trimmed] string name) => name;
      }
  expect:
    imports:
      - [App/Intake.cs, Infra/FileSink.cs]
      - [App/Intake.cs, Infra/FormCheck.cs]
      - [App/Intake.cs, Meta/AuditedAttribute.cs]
      - [App/Intake.cs, Meta/CheckedByAttribute.cs]
      - [App/Intake.cs, Meta/TrimmedAttribute.cs]
      - [Properties/AssemblyInfo.cs, Meta/OwnerAttribute.cs]

- name: cs-primary-constructors-and-records
  about: C# 12 primary constructors, base calls, bodyless types, records and collection expressions all yield their types.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    Hotel.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    Model/Guest.cs: |
      namespace Hotel.Model;

      public sealed record class Guest(string Name);
    Model/RoomNo.cs: |
      namespace Hotel.Model;

      public readonly record struct RoomNo(int Value);
    Model/Entry.cs: |
      namespace Hotel.Model;

      public abstract record Entry(Guid Id);
    Model/Booking.cs: |
      namespace Hotel.Model;

      public record Booking(Guid Id, Guest Who, RoomNo? Where) : Entry(Id);
    Model/HotelError.cs: |
      namespace Hotel.Model;

      public class HotelError(string text) : Exception(text);
    Model/Overbooked.cs: |
      namespace Hotel.Model;

      public class Overbooked(RoomNo room) : HotelError($"room {room} is taken");
    App/IRooms.cs: |
      namespace Hotel.App;

      public interface IRooms;
    App/Policy.cs: |
      namespace Hotel.App;

      public class Policy;
    App/ServiceBase.cs: |
      namespace Hotel.App;

      public abstract class ServiceBase(string name)
      {
          public string Name => name;
      }
    App/BookingService.cs: |
      using Hotel.Model;

      namespace Hotel.App;

      public class BookingService(IRooms rooms) : ServiceBase("bookings")
      {
          public List<Booking> Open { get; } = [];
          public object[] Parts() => [rooms, new Policy(), .. Open];
      }
  expect:
    imports:
      - [App/BookingService.cs, App/IRooms.cs]
      - [App/BookingService.cs, App/Policy.cs]
      - [App/BookingService.cs, App/ServiceBase.cs]
      - [App/BookingService.cs, Model/Booking.cs]
      - [Model/Booking.cs, Model/Entry.cs]
      - [Model/Booking.cs, Model/Guest.cs]
      - [Model/Booking.cs, Model/RoomNo.cs]
      - [Model/Overbooked.cs, Model/HotelError.cs]
      - [Model/Overbooked.cs, Model/RoomNo.cs]

- name: cs-using-static-constants-and-nameof
  about: A static using, a constant, an enum member and nameof are dependencies although compiled code keeps little or no trace of them.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    Works.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    Shared/Guard.cs: |
      namespace Works.Shared;

      public static class Guard
      {
          public static void Positive(int value) { }
      }
    Shared/Limits.cs: |
      namespace Works.Shared;

      public static class Limits
      {
          public const int MaxBar = 16;
      }
    Shared/Mode.cs: |
      namespace Works.Shared;

      public enum Mode { Idle, Boost }
    Shared/Valve.cs: |
      namespace Works.Shared;

      public class Valve { }
    Shared/Gauge.cs: |
      namespace Works.Shared;

      public class Gauge { }
    Line/Pump.cs: |
      using Works.Shared;
      using static Works.Shared.Guard;

      namespace Works.Line;

      public class Pump
      {
          public string Start(int bar = Limits.MaxBar)
          {
              Positive(bar + (int)Mode.Boost);
              return nameof(Valve);
          }
      }
  expect:
    imports:
      - [Line/Pump.cs, Shared/Guard.cs]
      - [Line/Pump.cs, Shared/Limits.cs]
      - [Line/Pump.cs, Shared/Mode.cs]
      - [Line/Pump.cs, Shared/Valve.cs]

- name: cs-types-named-only-in-bodies
  about: Types named only in an async lambda, an iterator, a catch, a pattern, a cast or an interpolation hole are dependencies.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    Radio.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    Net/Wire.cs: |
      namespace Radio.Net;

      public static class Wire
      {
          public static Task Flush() => Task.CompletedTask;
      }
    Net/Frames.cs: |
      namespace Radio.Net;

      public static class Frames
      {
          public static int Size(int n) => n * 8;
      }
    Net/LinkDown.cs: |
      namespace Radio.Net;

      public class LinkDown : Exception { }
    Net/Ping.cs: |
      namespace Radio.Net;

      public class Ping { public int Hops { get; set; } }
    Net/Pong.cs: |
      namespace Radio.Net;

      public class Pong { }
    Net/IAck.cs: |
      namespace Radio.Net;

      public interface IAck { }
    Net/Banner.cs: |
      namespace Radio.Net;

      public static class Banner
      {
          public static string Text => "on air";
      }
    App/Relay.cs: |
      using Radio.Net;

      namespace Radio.App;

      public class Relay
      {
          public Func<Task> Later() => async () =>
          {
              try { await Wire.Flush(); }
              catch (LinkDown) { }
          };

          public IEnumerable<Func<int, int>> Sizers()
          {
              yield return Frames.Size;
          }

          public object Answer(object message) => message switch
          {
              Ping { Hops: > 3 } => $"far: {Banner.Text}",
              Pong => "late",
              _ => (IAck)message,
          };
      }
  expect:
    imports:
      - [App/Relay.cs, Net/Banner.cs]
      - [App/Relay.cs, Net/Frames.cs]
      - [App/Relay.cs, Net/IAck.cs]
      - [App/Relay.cs, Net/LinkDown.cs]
      - [App/Relay.cs, Net/Ping.cs]
      - [App/Relay.cs, Net/Pong.cs]
      - [App/Relay.cs, Net/Wire.cs]

- name: cs-names-that-only-look-like-types
  about: Properties, methods, enum members, type parameters, comments and strings that spell a visible type's name make no edge.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    Press.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    Title.cs: |
      namespace Press;

      public class Title { }
    Render.cs: |
      namespace Press;

      public class Render { }
    Item.cs: |
      namespace Press;

      public class Item { }
    Draft.cs: |
      namespace Press;

      public class Draft { }
    Printer.cs: |
      namespace Press;

      public class Printer { }
    Margin.cs: |
      namespace Press;

      public class Margin { }
    Sheet.cs: |
      namespace Press;

      public enum Stage { Draft, Final }

      public class Sheet<Item>
      {
          public string Title { get; set; } = "new Printer()";
          public Margin? Edge { get; set; }

          // A Printer picks this up later.
          public int Render(Item content) => Title.Length + (int)Stage.Draft;

          public int Twice(Item content) => Render(content) * 2;

          public string Sample => """
              var p = new Press.Printer();
              """;
      }
  expect:
    imports:
      - [Sheet.cs, Margin.cs]

- name: cs-same-full-name-in-two-projects
  about: Two projects declare the same full name, and the chain of project references decides which one a file sees.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    src/Cloud/Cloud.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    src/Cloud/Settings.cs: |
      namespace Acme.Config;

      public class Settings { }
    src/Local/Local.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    src/Local/Settings.cs: |
      namespace Acme.Config;

      public class Settings { }
    src/Middle/Middle.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
        <ItemGroup>
          <ProjectReference Include="..\Cloud\Cloud.csproj" />
        </ItemGroup>
      </Project>
    src/Middle/Marker.cs: |
      namespace Acme.Middle;

      public class Marker { }
    src/Site/Site.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
        <ItemGroup>
          <ProjectReference Include="..\Middle\Middle.csproj" />
        </ItemGroup>
      </Project>
    src/Site/Home.cs: |
      using Acme.Config;

      namespace Acme.Site;

      public class Home
      {
          public Settings Current { get; } = new();
      }
    tools/Cli/Cli.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
        <ItemGroup>
          <ProjectReference Include="../../src/Local/Local.csproj" />
        </ItemGroup>
      </Project>
    tools/Cli/Tool.cs: |
      using Acme.Config;

      namespace Acme.Cli;

      public class Tool
      {
          public Settings Current { get; } = new();
      }
  expect:
    imports:
      - [src/Site/Home.cs, src/Cloud/Settings.cs]
      - [tools/Cli/Tool.cs, src/Local/Settings.cs]

- name: cs-preprocessor-branches
  about: Types in both branches of an if directive count, and a directive that splits a declaration does not hide the rest of the file.
  truth: dotnet build 10.0.401, Roslyn symbol binding, Debug and Release together
  files:
    Gate.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
      </Project>
    Parts/FakeGate.cs: |
      namespace Gate.Parts;

      public class FakeGate { }
    Parts/LiveGate.cs: |
      namespace Gate.Parts;

      public class LiveGate { }
    Parts/TracedAttribute.cs: |
      namespace Gate.Parts;

      public class TracedAttribute : Attribute { }
    Parts/Probe.cs: |
      namespace Gate.Parts;

      public class Probe { }
    Parts/Journal.cs: |
      namespace Gate.Parts;

      public class Journal { }
    Start/Boot.cs: |
      using Gate.Parts;

      namespace Gate.Start;

      public class Boot
      {
      #if DEBUG
          [Traced]
      #endif
          public object Make() =>
      #if DEBUG
              new FakeGate();
      #else
              new LiveGate();
      #endif

      #if DEBUG
          public void Stop(Probe probe)
      #else
          public void Stop()
      #endif
          {
              _ = new Journal();
          }
      }
  expect:
    imports:
      - [Start/Boot.cs, Parts/FakeGate.cs]
      - [Start/Boot.cs, Parts/Journal.cs]
      - [Start/Boot.cs, Parts/LiveGate.cs]
      - [Start/Boot.cs, Parts/Probe.cs]
      - [Start/Boot.cs, Parts/TracedAttribute.cs]

- name: cs-byte-order-mark-and-crlf
  about: Source and project files with a byte order mark and CRLF line ends resolve like any others.
  truth: dotnet build 10.0.401, Roslyn symbol binding
  files:
    Kitchen/Kitchen.csproj: "\ufeff<Project Sdk=\"Microsoft.NET.Sdk\">\r\n  <PropertyGroup>\r\n    <TargetFramework>net10.0</TargetFramework>\r\n    <ImplicitUsings>enable</ImplicitUsings>\r\n    <Nullable>enable</Nullable>\r\n  </PropertyGroup>\r\n</Project>\r\n"
    Kitchen/Dish.cs: "\ufeffnamespace Caf\u00e9.Kitchen;\r\n\r\npublic class Dish { }\r\n"
    Front/Front.csproj: "\ufeff<Project Sdk=\"Microsoft.NET.Sdk\">\r\n  <PropertyGroup>\r\n    <TargetFramework>net10.0</TargetFramework>\r\n    <ImplicitUsings>enable</ImplicitUsings>\r\n    <Nullable>enable</Nullable>\r\n  </PropertyGroup>\r\n  <ItemGroup>\r\n    <ProjectReference Include=\"..\\Kitchen\\Kitchen.csproj\" />\r\n  </ItemGroup>\r\n</Project>\r\n"
    Front/Menu.cs: "\ufeffusing Caf\u00e9.Kitchen;\r\n\r\nnamespace Caf\u00e9.Front;\r\n\r\npublic class Menu\r\n{\r\n    #region Entr\u00e9es\r\n    public List<Dish> Today { get; } = new();\r\n    #endregion\r\n}\r\n"
  expect:
    imports:
      - [Front/Menu.cs, Kitchen/Dish.cs]

- name: tech-cs-controller-takes-dbcontext
  about: Npgsql is chosen in Program.cs, so that file, the context and the controller that takes the context access postgres, and the entity does not.
  truth: reasoned
  files:
    Shop.csproj: |
      <Project Sdk="Microsoft.NET.Sdk.Web">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
        <ItemGroup>
          <PackageReference Include="Npgsql.EntityFrameworkCore.PostgreSQL" Version="8.0.4" />
        </ItemGroup>
      </Project>
    Program.cs: |
      using Microsoft.EntityFrameworkCore;
      using Shop.Data;

      var builder = WebApplication.CreateBuilder(args);
      builder.Services.AddControllers();
      builder.Services.AddDbContext<ShopContext>(o => o.UseNpgsql(builder.Configuration.GetConnectionString("Main")));
      var app = builder.Build();
      app.MapControllers();
      app.Run();
    Data/Product.cs: |
      namespace Shop.Data;

      public class Product
      {
          public int Id { get; set; }
      }
    Data/ShopContext.cs: |
      using Microsoft.EntityFrameworkCore;

      namespace Shop.Data;

      public class ShopContext(DbContextOptions<ShopContext> options) : DbContext(options)
      {
          public DbSet<Product> Products => Set<Product>();
      }
    Controllers/ProductsController.cs: |
      using Microsoft.AspNetCore.Mvc;
      using Shop.Data;

      namespace Shop.Controllers;

      [ApiController]
      [Route("products")]
      public class ProductsController(ShopContext db) : ControllerBase
      {
          [HttpGet("count")]
          public int Count() => db.Products.Count();
      }
    Controllers/HealthController.cs: |
      using Microsoft.AspNetCore.Mvc;

      namespace Shop.Controllers;

      [ApiController]
      [Route("health")]
      public class HealthController : ControllerBase
      {
          [HttpGet]
          public string Get() => "ok";
      }
  expect:
    imports:
      - [Controllers/ProductsController.cs, Data/ShopContext.cs]
      - [Data/ShopContext.cs, Data/Product.cs]
      - [Program.cs, Data/ShopContext.cs]
    technologies:
      - [Controllers/ProductsController.cs, postgres]
      - [Data/ShopContext.cs, postgres]
      - [Program.cs, postgres]

- name: tech-cs-direct-drivers
  about: Each C# file accesses the store whose driver it uses, through a using or a fully qualified name.
  truth: reasoned
  files:
    Stores.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
        <ItemGroup>
          <PackageReference Include="Microsoft.Data.SqlClient" Version="5.2.2" />
          <PackageReference Include="StackExchange.Redis" Version="2.8.16" />
          <PackageReference Include="MongoDB.Driver" Version="2.28.0" />
          <PackageReference Include="MySqlConnector" Version="2.3.7" />
        </ItemGroup>
      </Project>
    Ledger.cs: |
      using Microsoft.Data.SqlClient;

      namespace Stores;

      public class Ledger
      {
          public void Open(string target) => new SqlConnection(target).Open();
      }
    Counter.cs: |
      using StackExchange.Redis;

      namespace Stores;

      public class Counter(IConnectionMultiplexer link)
      {
          public long Next() => link.GetDatabase().StringIncrement("hits");
      }
    Archive.cs: |
      using MongoDB.Driver;

      namespace Stores;

      public class Archive
      {
          public IMongoDatabase Open(string target) => new MongoClient(target).GetDatabase("old");
      }
    Legacy.cs: |
      namespace Stores;

      public class Legacy
      {
          public void Open(string target) => new MySqlConnector.MySqlConnection(target).Open();
      }
  expect:
    technologies:
      - [Archive.cs, mongodb]
      - [Counter.cs, redis]
      - [Ledger.cs, mssql]
      - [Legacy.cs, mysql]

- name: tech-cs-near-misses
  about: Local types and namespaces named after stores, comments and an unused package reference access nothing, and only the real Npgsql user does.
  truth: reasoned
  files:
    Near.csproj: |
      <Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup>
          <TargetFramework>net10.0</TargetFramework>
          <ImplicitUsings>enable</ImplicitUsings>
          <Nullable>enable</Nullable>
        </PropertyGroup>
        <ItemGroup>
          <PackageReference Include="Npgsql" Version="8.0.5" />
          <PackageReference Include="StackExchange.Redis" Version="2.8.16" />
        </ItemGroup>
      </Project>
    Fakes/SqlConnection.cs: |
      namespace Near.Fakes;

      public class SqlConnection
      {
          public void Open() { }
      }
    Redistribution/RedisplayQueue.cs: |
      namespace Near.Redistribution;

      public class RedisplayQueue { }
    Screen.cs: |
      using Near.Fakes;
      using Near.Redistribution;
      // using StackExchange.Redis;

      namespace Near;

      public class Screen
      {
          public string Hint => "We moved off MongoDB.Driver last year";

          public void Show(RedisplayQueue queue) => new SqlConnection().Open();
      }
    Real.cs: |
      using Npgsql;

      namespace Near;

      public class Real
      {
          public void Open(string target) => new NpgsqlConnection(target).Open();
      }
  expect:
    technologies:
      - [Real.cs, postgres]
