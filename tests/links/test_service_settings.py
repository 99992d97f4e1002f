"""Which value of a setting is in force, and under which spellings."""

import pytest

from archproof.links.directory import Deployed, Service
from archproof.links.service_settings import ServiceSettings
from archproof.model.deployment import Application, Setting, Workload


def settings(*rows, file="application.yml"):
    return tuple(
        Setting(key, value, file, line, *rest) for line, (key, value, *rest) in enumerate(rows, 1)
    )


def service(own=(), *environments, image=(), manifest="pom.xml"):
    application = Application(
        "",
        "app",
        manifest,
        settings=settings(*own),
        environment=settings(*image, file="Dockerfile"),
    )
    workloads = (
        Workload(
            "app", "compose.yaml", 1, "compose", environment=settings(*rows, file="compose.yaml")
        )
        for rows in environments
    )
    deployed = tuple(Deployed("shop", workload) for workload in workloads)
    return ServiceSettings(Service("app", "shop", application, deployed), None)


def texts(configured, key):
    return {(value.text, value.variant) for value in configured.values(key)}


PROFILES = [("stock.url", "local"), ("stock.url", "stock", "docker"), ("stock.url", "far", "prod")]


def test_the_environment_overrides_the_image_which_overrides_the_files():
    own, image = [("stock.base-url", "own")], [("STOCK_BASE_URL", "image")]
    assert texts(service(own, [], image=image), "stock.baseUrl") == {("image", "")}
    given = service(own, [("STOCK_BASEURL", "given")], image=image)
    assert [value.text for value in given.all()] == ["given"]


def test_a_default_stays_in_force_while_one_deployment_leaves_it():
    configured = service([("stock.url", "local")], [("STOCK_URL", "stock")], [])
    assert texts(configured, "stock.url") == {("stock", ""), ("local", "")}
    assert not service([], [("STOCK_URL", "stock")], []).is_always_set("STOCK_URL")
    assert service([], [("STOCK_URL", "a")], [("STOCK_URL", "b")]).is_always_set("STOCK_URL")


@pytest.mark.parametrize(
    ("own", "given"),
    [
        ([], [("SPRING_PROFILES_ACTIVE", "prod,docker")]),
        ([("spring.profiles.active", "${PROFILE:prod}")], [("PROFILE", "docker")]),
        ([("spring.profiles.group.all", "docker")], [("spring.profiles.active", "all")]),
    ],
)
def test_a_deployment_picks_the_profile(own, given):
    profiles = [setting for setting in PROFILES if "prod" not in setting]
    assert texts(service([*profiles, *own], given), "stock.url") == {("stock", "docker")}


def test_the_profile_for_production_counts_beside_the_one_that_is_picked():
    configured = service(PROFILES, [("SPRING_PROFILES_ACTIVE", "docker")])
    assert texts(configured, "stock.url") == {("stock", "docker"), ("far", "prod")}


def test_all_profiles_count_where_no_deployment_picks_one():
    configured = service([*PROFILES, ("stock.url", "fake", "test"), ("tax.url", "tax", "prod")], [])
    assert texts(configured, "stock.url") == {("local", ""), ("stock", "docker"), ("far", "prod")}
    assert configured.is_always_set("stock.url")
    assert not configured.is_always_set("tax.url")


def test_a_negated_profile_holds_unless_that_profile_is_picked():
    own = [("a.url", "a", "!prod")]
    assert texts(service(own, [("SPRING_PROFILES_ACTIVE", "dev")]), "a.url") == {("a", "!prod")}
    assert not service(own, [("SPRING_PROFILES_ACTIVE", "prod")]).values("a.url")


def test_references_are_filled_in_from_the_same_run_with_each_line():
    own = [
        ("a.url", "http://${a.host}:${A_PORT:${PORT:80}}"),
        ("a.host", "x"),
        ("a.host", "y", "dev"),
    ]
    configured = service(own, [("PORT", "81")])
    assert texts(configured, "a.url") == {("http://x:81", ""), ("http://y:81", "dev")}
    assert [line[1:3] for line in configured.values("a.url")[0].evidence] == [
        ("application.yml", 1),
        ("application.yml", 2),
        ("compose.yaml", 1),
    ]
    assert [value.text for value in configured.filled("${a.host}/b")] == ["x/b", "y/b"]


def test_cycles_and_doubling_references_end():
    doubling = [(f"k{n}", f"a${{k{n + 1}}}${{k{n + 1}}}") for n in range(200)]
    configured = service(
        [("server.port", "${SERVER_PORT:80}"), ("a", "${b}"), ("b", "${a}"), *doubling]
    )
    assert texts(configured, "server.port") == {("80", "")}
    assert not configured.values("a")
    assert len(configured.values("k0")[0].text) < 1000


def test_a_higher_layer_replaces_a_whole_list():
    own = [("a.hosts[0]", "x"), ("a.hosts[1]", "y")]
    assert texts(service(own), "a.hosts") == {("x", ""), ("y", "")}
    assert texts(service(own, [("A_HOSTS", "z")]), "a.hosts") == {("z", "")}


def test_dotnet_parts_sections_only_at_two_underscores():
    own = [("Stock.Url", "own")]
    for variable, value in (("STOCK__URL", "given"), ("STOCK_URL", "own")):
        configured = service(own, [(variable, "given")], manifest="Web.csproj")
        assert texts(configured, "Stock:Url") == {(value, "")}


@pytest.mark.parametrize(
    ("key", "written", "fits"),
    [
        ("StockUrl", ["Services__StockUrl"], True),
        ("stock_url", ["SHOP_STOCK_URL"], True),
        ("stock.url", ["SHOP_STOCK_URL"], True),
        ("STOCK_URL", ["SHOP_STOCK_URL", "SHOP_PORT"], True),
        ("STOCK_URL", ["OLD_STOCK_URL"], False),
        ("STOCK_URL", ["STOCKURL"], False),
        ("stock_url", ["A_STOCK_URL", "B_STOCK_URL"], False),
        ("url", ["STOCK_URL"], False),
    ],
)
def test_a_part_of_a_key_finds_its_setting_if_that_is_unambiguous(key, written, fits):
    assert bool(service([], [(name, "stock") for name in written]).values(key)) == fits
