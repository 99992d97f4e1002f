"""Which folders are applications, and which of them each image runs."""

import json

import pytest

from tests.deployment.repositories import (
    applications_of,
    deployment_of,
    environment_of,
    workloads_of,
)

GO_MAIN = "package main\nfunc main() {}\n"
GO = {
    "go.mod": "module acme.io/shop",
    "cmd/cart/main.go": GO_MAIN,
    "cmd/pay/main.go": GO_MAIN,
    "cmd/migrate/main.go": GO_MAIN,
    "internal/db/db.go": "package db",
}
PYTHON = {"requirements.txt": "flask", "cart/main.py": "", "pay/main.py": "", "common/db.py": ""}
NODE = {
    "package.json": '{"workspaces": ["apps/*"]}',
    "apps/cart/package.json": '{"name": "@shop/cart"}',
    "apps/cart/index.js": "",
    "apps/pay/package.json": '{"name": "@shop/pay"}',
    "apps/pay/index.js": "",
}
WEB_PROJECT = '<Project Sdk="Microsoft.NET.Sdk.Web"/>'
DOTNET = {"src/Cart.Api/Cart.Api.csproj": WEB_PROJECT, "src/Pay.Api/Pay.Api.csproj": WEB_PROJECT}


def pom(name, *required, more=""):
    rows = (f"\n<dependency><artifactId>{other}</artifactId></dependency>" for other in required)
    dependencies = f"<dependencies>{''.join(rows)}</dependencies>"
    return f"<project><artifactId>{name}</artifactId>{more}{dependencies}</project>"


def kinds_of(files):
    return {
        root: "program" if application.is_program else "library" if application.is_library else None
        for root, application in applications_of(files).items()
    }


@pytest.mark.parametrize(
    ("source", "service", "dockerfile", "root"),
    [
        (GO, "build: {args: {APP: NAME}}", "ARG APP\nRUN go build ./cmd/${APP}", "cmd/NAME"),
        (GO, "build: ., command: /bin/NAME", "RUN go build ./...", "cmd/NAME"),
        (PYTHON, "build: ., command: 'uvicorn NAME.main:app'", "COPY . .", "NAME"),
        (PYTHON, "build: ., working_dir: /app/NAME", "COPY . .", "NAME"),
        (PYTHON, "build: {dockerfile: docker/X.Dockerfile}", "COPY common NAME ./", "NAME"),
        (PYTHON, "image: 'python:3', volumes: [./NAME:/app]", "", "NAME"),
        (PYTHON, "build: ., command: 'celery -A cart.NAME_tasks'", "COPY . .", ""),
        (NODE, "build: {target: NAME}", "FROM node AS cart\nFROM node AS pay", "apps/NAME"),
        (NODE, "build: ., command: pnpm --filter @shop/NAME start", "COPY . .", "apps/NAME"),
        (NODE, "build: {dockerfile: apps/NAME/Dockerfile}", "COPY . .", "apps/NAME"),
        (NODE, "build: docker, volumes: [./apps/NAME:/app]", "CMD npm start", "apps/NAME"),
        (
            DOTNET,
            "build: {dockerfile: docker/X.Dockerfile}",
            "CMD dotnet TITLE.Api.dll",
            "src/TITLE.Api",
        ),
    ],
)
def test_the_folder_that_a_service_runs(source, service, dockerfile, root):
    files, rows, expected = dict(source), [], {}
    for label, name in (("one", "cart"), ("two", "pay")):

        def filled(text, name=name, label=label):
            return (
                text.replace("NAME", name).replace("TITLE", name.title()).replace("X.", f"{label}.")
            )

        rows.append(f"  {label}: {{{filled(service)}}}")
        named = (
            path for path in ("docker/X.Dockerfile", "apps/NAME/Dockerfile") if path in service
        )
        path = next(named, "docker/Dockerfile" if "build: docker" in service else "Dockerfile")
        files[filled(path)] = f"FROM debian\n{filled(dockerfile)}"
        expected[label] = filled(root)
    workloads = workloads_of(files | {"compose.yml": "\n".join(["services:", *rows])})
    assert {name: workload.root for name, workload in workloads.items()} == expected


@pytest.mark.parametrize(
    ("dockerfile", "kinds"),
    [
        (None, {"": "library", "cmd/cart": None, "cmd/pay": None}),
        ("ARG APP\nRUN go build ./cmd/$APP", {"": "library", "cmd/cart": None, "cmd/pay": None}),
        ("COPY . .\nRUN go build ./cmd/cart", {"": "program"}),
    ],
)
def test_a_module_is_split_into_its_programs_unless_its_image_runs_one(dockerfile, kinds):
    assert (
        kinds_of(GO | ({"Dockerfile": f"FROM golang\n{dockerfile}"} if dockerfile else {})) == kinds
    )


def test_one_image_that_is_started_with_several_commands_names_no_application():
    files = GO | {
        "Dockerfile": "FROM golang\nRUN go install ./...",
        "compose.yml": """\
            services:
              one: {build: ., image: all, command: cart}
              two: {image: all, command: pay}
            """,
    }
    assert [workload.root for workload in workloads_of(files).values()] == ["cmd/cart", "cmd/pay"]
    assert not any("all" in application.names for application in applications_of(files).values())


def test_the_applications_of_one_package():
    files = {"package.json": "{}", "nest-cli.json": "{}", "libs/db/src/index.ts": ""}
    files |= {"apps/cart/src/main.ts": "", "apps/pay/src/main.ts": ""}
    assert kinds_of(files) == {"": "library", "apps/cart": None, "apps/pay": None}


@pytest.mark.parametrize(
    ("name", "text", "inherited"),
    [
        ("pom.xml", pom("shop", "eureka", more="<packaging>pom</packaging>"), ["eureka"]),
        ("build.gradle", "subprojects { dependencies { api 'g:eureka' } }", ["eureka"]),
        ("build.gradle", "subprojects {}\nproject(':b') { dependencies { api 'g:eureka' } }", []),
    ],
)
def test_a_module_requires_what_its_parent_requires_of_all(name, text, inherited):
    module = applications_of({name: text, f"a/{name}": pom("a") if name == "pom.xml" else ""})["a"]
    assert [requirement.name for requirement in module.requires] == inherited


def test_a_server_that_builds_its_pages_is_not_taken_for_them():
    files = {
        "package.json": "{}",
        "server.js": "",
        "client/package.json": "{}",
        "client/index.js": "",
        "Dockerfile": "FROM node\nCOPY . .\nRUN cd client && npm run build\nCMD node server.js",
    }
    assert kinds_of(files) == {"": "program", "client": None}


def test_parents_libraries_and_tests_are_no_programs():
    main = "cart/src/main/java/com/example/Cart.java"
    files = {
        "pom.xml": pom("shop", more="<packaging>pom</packaging>"),
        "money/pom.xml": pom("money"),
        "cart/pom.xml": pom("cart-app", "money"),
        main: "@SpringBootApplication\nclass Cart {}",
        "cart/src/main/resources/application.yml": "spring.application.name: ${NAME:basket}",
        "cart-tests/pom.xml": pom("cart-tests", "cart-app"),
    }
    assert kinds_of(files) == {
        "": "library",
        "money": "library",
        "cart": "program",
        "cart-tests": "library",
    }
    cart = applications_of(files)["cart"]
    assert cart.names == ("basket", "cart-app", "cart", "shop")
    assert cart.requires == (("money", "cart/pom.xml", 2),)


@pytest.mark.parametrize(
    ("required", "annotations", "product"),
    [
        ("web", "@EnableConfigServer", "config-server"),
        ("spring-cloud-starter-eureka-server", "// @EnableEurekaServer", None),
        ("web", "@EnableHystrixDashboard", "hystrix-dashboard"),
        ("web", "@EnableHystrixDashboard\n@RestController", None),
    ],
)
def test_a_spring_server_is_known_by_its_annotation(required, annotations, product):
    main = f"@SpringBootApplication\n{annotations}\nclass A {{}}"
    files = {"pom.xml": pom("a", required), "src/main/java/a/A.java": main}
    assert applications_of(files)[""].product == product


def test_what_the_last_stage_of_a_dockerfile_says():
    dockerfile = """\
        ARG BASE=nginx:1
        FROM node AS build
        ENV LOST_HOST=lost
        FROM --platform=linux/amd64 ${BASE} AS site
        ARG API=api # the default
        ENV API_URL="http://${API}:80" \\
            CART_HOST=cart
        FROM site
        COPY --from=build /app/dist /html
        RUN python <<EOF
        from os import environ
        env = environ
        EOF
        EXPOSE 80/tcp 443
        """
    web = applications_of(
        {"web/package.json": "{}", "web/a.js": "", "web/Containerfile": dockerfile}
    )["web"]
    assert (web.product, web.ports) == ("nginx", (80, 443))
    assert environment_of(web) == {"API_URL": "http://api:80", "CART_HOST": "cart"}


@pytest.mark.parametrize(
    ("text", "line"), [("ENV A=1 B", 2), ("RUN a\n" * 50_000, None)], ids=["malformed", "long"]
)
def test_a_dockerfile_that_cannot_be_read_is_a_gap(text, line):
    (gap,) = deployment_of({"Dockerfile": f"FROM debian\n{text}"}).gaps
    assert (gap.file, gap.line) == ("Dockerfile", line)


def test_a_product_that_is_built_beside_the_code_is_not_that_code():
    files = PYTHON | {
        "nginx.conf": "",
        "Dockerfile.proxy": "FROM nginx\nCOPY nginx.conf /etc/nginx/",
        "Dockerfile": "FROM python\nCOPY . .",
        "compose.yml": "services: {a: {build: .}, b: {build: {dockerfile: Dockerfile.proxy}}}",
    }
    proxy = workloads_of(files)["b"]
    assert (proxy.root, proxy.product, proxy.mounts) == (None, "nginx", ("nginx.conf",))
    assert applications_of(files)[""].product is None


@pytest.mark.parametrize("path", ["a/src/main/docker/Dockerfile.jvm", "docker/a/Dockerfile"])
def test_a_dockerfile_apart_from_its_source(path):
    files = {
        "a/pom.xml": pom("a"),
        "b/pom.xml": pom("b"),
        path: "FROM java\nCOPY *.jar /\nEXPOSE 81",
    }
    assert {root: a.ports for root, a in applications_of(files).items()} == {"a": (81,), "b": ()}


@pytest.mark.parametrize(
    "files",
    [
        {
            "a/pom.xml": pom(
                "a", more="<configuration><to><image>r.io/x/till:1</image></to></configuration>"
            )
        },
        {"a/build.gradle": "jib { to { image = 'r.io/x/till' } }"},
        {"a/Cargo.toml": "[package]\nname = 'a'\n[[bin]]\nname = 'till'"},
        {"a/package.json": json.dumps({"name": "@shop/till"})},
        {"a/a.py": "", "skaffold.yaml": "build: {artifacts: [{image: r.io/till, context: a}]}"},
    ],
)
def test_other_names_of_an_application(files):
    assert "till" in applications_of(files)["a"].names


def test_a_repository_without_a_manifest_is_one_application():
    applications = applications_of({"app/main.py": "", "db/Dockerfile": "FROM postgres"})
    assert {root: a.name for root, a in applications.items()} == {"": "shop", "db": "db"}


def test_examples_count_only_if_they_are_what_the_repository_is_for():
    examples = {"samples/cart/Gemfile": "", "samples/cart/app.rb": ""}
    assert applications_of(examples).keys() == {"samples/cart"}
    assert applications_of(examples | PYTHON).keys() == {""}


def test_gradles_catalog_gives_what_its_aliases_require():
    catalog = """
        [libraries]
        spring-eureka = { module = "org.acme:eureka-client" }
        mongo = "org.acme:mongo-driver:1"
        unused = { group = "org.acme", name = "kafka" }
        [bundles]
        data = ["mongo"]
        """
    script = "dependencies { implementation(libs.spring.eureka); api(libs.bundles.data) }"
    texts = {"gradle/libs.versions.toml": catalog, "orders/build.gradle.kts": script}
    requires = applications_of(texts)["orders"].requires
    assert [package.name for package in requires] == ["eureka-client", "mongo-driver"]
