"""Which files give an application its settings, and what a config server hands out."""

import pytest

from archproof.deployment.files import Files
from archproof.deployment.reading import read_deployment
from archproof.deployment.settings.parsing import settings_in

POM = "<project><artifactId>shop</artifactId></project>"
RESOURCES = "src/main/resources"


def deployment_of(files):
    return read_deployment(Files(set(files), files.__getitem__, "shop"))


def rows(settings):
    return [(setting.key, setting.value, setting.line, setting.variant) for setting in settings]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("path", "text", "wanted"),
    [
        (
            "application.yml",
            "a:\n  b: [x, y]\n---\nspring.config.activate.on-profile: p | q\nc: @v@",
            [
                ("a.b[0]", "x", 2, ""),
                ("a.b[1]", "y", 2, ""),
                ("c", "@v@", 5, "p"),
                ("c", "@v@", 5, "q"),
            ],
        ),
        (
            "application-dev.properties",
            "# c\na=x\\\n  y\n%prod.b: z\n#---\nspring.profiles=p\nc=1",
            [("a", "xy", 2, "dev"), ("b", "z", 4, "prod"), ("c", "1", 7, "p")],
        ),
        (
            "appsettings.Staging.json",
            '/* a\n */{\n\t"A": {"Url": "http://x", // b\n"On": true,},}',
            [("A.Url", "http://x", 3, "Staging"), ("A.On", "true", 4, "Staging")],
        ),
        (
            ".env.production",
            "# c\n\nexport A='x'\n\n\nB=$A/${C:-d}",
            [("A", "x", 3, "production"), ("B", "${A}/${C:d}", 6, "production")],
        ),
        (
            "config.toml",
            "on = true\n[db]\nport = 5",
            [("on", "true", 1, ""), ("db.port", "5", 3, "")],
        ),
    ],
)
def test_each_format_gives_keys_lines_and_variants(path, text, wanted, line_end):
    assert rows(settings_in(path, text.replace("\n", line_end))) == wanted


def test_an_application_has_its_own_files_in_order_and_no_test_profile():
    names = ["config/application.yml", "application.yml", "application-test.yml", "bootstrap.yml"]
    files = {f"{RESOURCES}/{name}": "server.port: ${PORT:81}" for name in names}
    others = {"src/test/resources/application.yml": "server.port: 1", "pom.xml": POM}
    [application] = deployment_of(files | others).applications
    assert [setting.file.removeprefix(f"{RESOURCES}/") for setting in application.settings] == [
        "bootstrap.yml",
        "application.yml",
        "config/application.yml",
    ]
    assert application.ports == (81,)


def test_launch_settings_give_ports_and_a_variant():
    text = """{"profiles": {"Shop.Web": {"applicationUrl": "https://localhost:7001;http://localhost:5001",
      "environmentVariables": {"Stock__Url": "http://localhost:5002"}}}}"""
    files = {"Web.csproj": "<Project/>", "Properties/launchSettings.json": text}
    [application] = deployment_of(files).applications
    assert application.ports == (7001, 5001)
    assert rows(application.settings)[1] == (
        "Stock__Url",
        "http://localhost:5002",
        2,
        "launchSettings",
    )


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("application.yml", "a: 1\nb: hunter2: x", 2),
        ("application.yml", "a: 1\nb: *hunter2", 2),
        ("application.properties", "a=1\nb=hunter2\\uZZ", 2),
        ("appsettings.json", '{"a": 1,\n"b": "hunter2" "c"}', 2),
        ("config/default.toml", "a = 1\nb = hunter2", 2),
        pytest.param("application.yml", BOMB, None, id="aliases"),
    ],
)
def test_a_malformed_file_is_a_gap_that_quotes_nothing(path, text, line):
    [gap] = deployment_of({"pom.xml": POM, path: text}).gaps
    assert (gap.file, gap.line) == (path, line or gap.line)
    assert "hunter2" not in str(gap)


@pytest.mark.parametrize(
    ("folder", "others"),
    [
        ("", {"README.md": ""}),
        ("config-repo/", {"orders/pom.xml": POM}),
        (
            f"server/{RESOURCES}/shared/",
            {
                "server/pom.xml": POM,
                f"server/{RESOURCES}/application.yml": (
                    "spring.cloud.config.server.native.search-locations: classpath:/shared"
                ),
            },
        ),
    ],
)
def test_a_config_servers_files_are_found_by_name_and_profile(folder, others):
    names = ["application.yml", "order-service.yml", "order-service-docker.yml", "a-test.yml"]
    deployment = deployment_of({f"{folder}{name}": "server.port: 1" for name in names} | others)
    assert {
        file.application: sorted(setting.variant for setting in file.settings)
        for file in deployment.settings_files
    } == {"application": [""], "order-service": ["", "docker"]}


def test_a_look_around_in_a_route_is_a_gap():
    route = "spring.cloud.gateway.routes[0].filters[0]=RewritePath=/a/(?!b)(?<rest>.*), /c"
    texts = {"pom.xml": "<project/>", "src/main/resources/application.properties": route}
    assert [(gap.line, "look-around" in gap.message) for gap in deployment_of(texts).gaps] == [
        (1, True)
    ]
