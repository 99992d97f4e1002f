"""What project files add to, and hide from, a C# file."""

import pytest

from tests.extract.named import denied, gaps, targets, technologies

MAIN, STORE = "App/Main.cs", "Lib/Store.cs"
REFERENCE = '<ProjectReference Include="../Lib/Lib.csproj" />'


def project(items="", other="", sdk="Microsoft.NET.Sdk"):
    return f'<Project Sdk="{sdk}">{other}<ItemGroup>{items}</ItemGroup></Project>'


SOLUTION = {
    "App/App.csproj": project(REFERENCE),
    MAIN: "using Lib; class Main { Store store; }",
    "Lib/Lib.csproj": project(),
    STORE: "namespace Lib; public class Store {}",
}


@pytest.mark.parametrize(
    "files",
    [
        {"App/App.csproj": project(REFERENCE).encode("utf-16")},
        {"App/App.csproj": project('<ProjectReference Include="..\\lib\\LIB.csproj" />')},
        {"App/App.csproj": project('<ProjectReference Include="../*/L*.csproj" />')},
        {"App/App.csproj": project('<Compile Include="..\\Lib\\**\\*.cs" />')},
        {
            "App/App.csproj": project('<ProjectReference Include="$(Top)Lib/Lib.csproj" />'),
            "App/Directory.Build.props": '<Project><Import Project="$([MSBuild]::'
            "GetPathOfFileAbove("
            "'Directory.Build.props', '$(MSBuildThisFileDirectory)../'))\" /></Project>",
            "Directory.Build.props": "<Project><PropertyGroup>"
            "<Top>$(MSBuildThisFileDirectory)</Top></PropertyGroup></Project>",
        },
        {
            "App/App.csproj": project(other='<Import Project="../a.props" />'),
            "a.props": project(REFERENCE, '<Import Project="a.props" />'),
        },
        {
            STORE: "namespace Lib; class Store {}",
            "Lib/Lib.csproj": project('<InternalsVisibleTo Include="App" />'),
        },
        {
            "App/Old/Store.cs": "class Store {}",
            "App/App.csproj": project(REFERENCE + '<Compile Remove="Old/**" />'),
        },
        {
            "App/App.csproj": project(
                REFERENCE,
                "<PropertyGroup><ImplicitUsings>enable</ImplicitUsings></PropertyGroup>",
                "Microsoft.NET.Sdk.Web",
            ),
            STORE: "namespace Microsoft.Extensions.Hosting; public class Store {}",
        },
    ],
)
def test_ways_to_see_a_type(files):
    assert targets(SOLUTION | files, MAIN) == {STORE: "definite"}


def test_an_internal_type_is_not_seen():
    assert targets(SOLUTION | {STORE: "namespace Lib; class Store {}"}, MAIN) == {}


def test_a_project_without_a_reference_is_probable_only_if_its_namespace_is_asked_for():
    files = SOLUTION | {"App/App.csproj": project()}
    assert targets(files, MAIN) == {STORE: "probable"}
    assert targets(files | {MAIN: "namespace Lib; class Main { Store store; }"}, MAIN) == {}


@pytest.mark.parametrize(
    "text", ["<Project", '<!DOCTYPE p [<!ENTITY a SYSTEM "a.txt">]><p>&a;</p>']
)
def test_a_bad_project_file_is_a_gap_and_loses_no_edge(text):
    files = SOLUTION | {"App/App.csproj": text}
    assert gaps(files, MAIN) == ["invalid_manifest"]
    assert targets(files, MAIN) == {STORE: "probable"}


def test_a_path_that_leaves_the_repository_names_nothing_in_it():
    files = SOLUTION | {"App/App.csproj": project(REFERENCE.replace("../", "../../"))}
    assert targets(files, MAIN) == {STORE: "probable"}


@pytest.mark.parametrize(
    ("host", "context", "wanted"),
    [
        (
            "s.AddDbContext<Db>(o => o.UseSqlServer(c)); s.AddDbContext<Log>(o => o.UseSqlite(c));",
            "",
            "mssql",
        ),
        ('b.AddNpgsqlDbContext<Db>("main");', "", "postgres"),
        ("var o = new DbContextOptionsBuilder<Db>(); o.UseMySql(c);", "", "mysql"),
        ("", "void OnConfiguring(DbContextOptionsBuilder o) => o.UseSqlite(c);", "sqlite"),
        ("", "", "relational_db"),
    ],
)
def test_a_context_takes_its_database_from_another_project(host, context, wanted):
    files = SOLUTION | {
        MAIN: f"using Lib; {host}",
        "App/tests/Swap.cs": "using Lib; s.AddDbContext<Db>(o => o.UseCosmos(c));",
        "Lib/Db.cs": f"namespace Lib; public class Db : Shared {{ {context} }}",
        "Lib/Shared.cs": "namespace Lib; public class Shared : IdentityDbContext<User> {}",
        STORE: "namespace Lib; public class Store(Db db) {}",
    }
    assert technologies(files, STORE) == {wanted: "definite"}


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("class M(NpgsqlDataSource source) {}", {"postgres": "definite"}),
        ("class M { Task t; }", {}),
        ("class M { public void Execute() {} void F(M m) => m.Execute(); }", {}),
        (
            "using Dapper; class M { void F(IDbConnection c) => c.Execute(q); }",
            {"relational_db": "definite"},
        ),
        ("using R = StackExchange.Redis; class M { R.IDatabase d; }", {"redis": "definite"}),
        ("using MongoDB.Driver; class M {}", {"mongodb": "probable"}),
    ],
)
def test_drivers_under_global_usings(code, wanted):
    files = {"G.cs": "global using Npgsql; global using Dapper;", "M.cs": code}
    assert technologies(files, "M.cs") == wanted
    assert technologies(files, "G.cs") == {}


@pytest.mark.parametrize(
    ("glob", "wanted"),
    [
        ("Microsoft.EntityFrameworkCore", {"A.cs"}),
        ("Microsoft", {"A.cs"}),
        ("Newtonsoft.*", {"B.cs"}),
        ("Npgsql", {"C.cs"}),
        ("System.Net.Http", {"D.cs"}),
        ("*", {"A.cs", "B.cs", "C.cs"}),
    ],
)
def test_deny_package(tmp_path, glob, wanted):
    files = {
        "App.csproj": project(
            '<PackageReference Include="Newtonsoft.Json" /><Using Include="Npgsql" />'
        ),
        "A.cs": "using Microsoft.EntityFrameworkCore.Metadata; using Own;",
        "B.cs": "namespace Own; class B { string s = Newtonsoft.Json.JsonConvert.ToString(1); }",
        "C.cs": "class C { NpgsqlConnection c; }",
        "D.cs": "class D { System.Net.Http.HttpClient c; }",
    }
    assert denied(tmp_path, files, glob) == wanted
