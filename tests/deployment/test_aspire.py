"""An Aspire host gives the settings that Aspire injects."""

from archproof.formats.addresses import addresses_in
from archproof.model.deployment import Rewrite
from tests.deployment.repositories import deployment_of, environment_of, workloads_of

PROJECT = '<Project Sdk="Microsoft.NET.Sdk.Web"/>'
SOURCE = {
    "Host/Host.csproj": '<Project Sdk="Aspire.AppHost.Sdk/13.0.0"/>',
    "Cart.Api/Cart.Api.csproj": PROJECT,
    "Pay/Pay.csproj": PROJECT,
    "site/package.json": "{}",
    "mail/Dockerfile": "FROM python",
    "mail/main.py": "",
}


def host(code, **others):
    program = f"var builder = DistributedApplication.CreateBuilder(args);\n{code}"
    return (
        SOURCE | {"Host/AppHost.cs": program} | {f"Host/{n}.cs": text for n, text in others.items()}
    )


def test_resources_and_their_references():
    workloads = workloads_of(
        host("""\
            var db = builder.AddPostgres("pg").WithDataVolume().AddDatabase("cartdb", "carts");
            var bus = builder.AddRabbitMQ("bus", password: builder.AddParameter("p", "hunter2"));
            var pay = builder.AddProject("pay", "../Pay/Pay.csproj");
            var cart = builder.AddProject<Projects.Cart_Api>("cart")
                .WithReference(db).WithReference(bus, connectionName: "events").WaitFor(pay);
            builder.AddNpmApp("site", "../site").WithExternalHttpEndpoints()
                .WithReference(cart)
                .WithEnvironment("PAY_URL", $"{pay.GetEndpoint("http")}/v1");
            builder.AddDockerfile("mail", "../mail")
                .WithEnvironment(c => { c.EnvironmentVariables["CART_URL"] = cart; });
            builder.AddContainer("cache", "redis", "7");
            """)
    )
    assert {name: w.product or w.root for name, w in workloads.items()} == {
        "pg": "postgres",
        "bus": "rabbitmq",
        "pay": "Pay",
        "cart": "Cart.Api",
        "site": "site",
        "mail": "mail",
        "cache": "redis",
    }
    cart = environment_of(workloads["cart"])
    assert cart.keys() == {"ConnectionStrings__cartdb", "ConnectionStrings__events"}
    (address,) = addresses_in(cart["ConnectionStrings__cartdb"])
    assert (address.host, address.port, address.database) == ("pg", 5432, "carts")
    assert [(s.key, s.value, s.line) for s in workloads["site"].environment] == [
        ("services__cart__http__0", "http://cart", 8),
        ("PAY_URL", "http://pay/v1", 9),
    ]
    assert workloads["site"].exposed_at == ("Host/AppHost.cs", 7)
    assert environment_of(workloads["mail"]) == {"CART_URL": "http://cart"}


def test_methods_and_constants_of_the_host_are_followed():
    files = host(
        'builder.AddYarp("edge").WithRoutes(builder.AddProject<Projects.Pay>(Names.Pay));',
        Names='static class Names { public const string Pay = "pay"; }',
        Routes="""static class Routes {
            public static B WithRoutes(this B edge, P pay) => edge.WithConfiguration(yarp => {
                yarp.AddRoute("/pay/{**rest}", pay).WithTransformPathRemovePrefix("/pay");
            });
        }""",
    )
    (route,) = workloads_of(files)["edge"].forwards
    assert route[:4] == ("/pay", "http://pay", "Host/Routes.cs", 3)
    assert route.rewrites == (Rewrite("^/pay", ""),)


def test_every_branch_counts_and_names_may_come_from_another_project():
    files = host("""\
        #if POSTGRES
        var db = builder.AddPostgres("pg");
        #else
        var db = builder.AddMySql("my");
        #endif
        builder.AddProject<Projects.Pay>(Services.Pay).WithReference(db);
        """)
    files["Shared/Services.cs"] = 'static class Services { public const string Pay = "pay"; }'
    workloads = deployment_of(files).workloads
    assert sorted(workload.name for workload in workloads) == ["my", "pay", "pg"]
    pay = workloads_of(files)["pay"]
    assert environment_of(pay).keys() == {"ConnectionStrings__pg", "ConnectionStrings__my"}


def test_a_host_that_never_ends_is_a_gap():
    (gap,) = deployment_of(host("Go();\nvoid Go() {" + "Go();" * 20 + "}")).gaps
    assert (gap.file, gap.kind) == ("Host/AppHost.cs", "unread_deployment")


def test_an_unknown_kind_of_resource_is_a_gap():
    code = 'builder.AddParameter("p"); builder.Config.AddFile("a");\nbuilder.AddQdrant("q");'
    (gap,) = deployment_of(host(code)).gaps
    assert (gap.line, gap.message) == (3, "Not read: what `AddQdrant` adds is not known")
