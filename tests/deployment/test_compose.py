"""Compose files give the workloads that Compose would start."""

import pytest

from tests.deployment.repositories import deployment_of, environment_of, workloads_of


def test_the_environment_overrides_env_files_and_each_setting_has_its_line(monkeypatch):
    monkeypatch.setenv("PAY_HOST", "from-our-process")
    web = workloads_of(
        {
            ".env": "CART_HOST=cart\nEMPTY=\nMAIL_URL=http://mail\n",
            "web.env": "\nA_URL=http://a\nB_URL=http://lost\n",
            "compose.yml": """\
                services:
                  web:
                    image: web
                    env_file: [web.env, {path: absent.env, required: false}]
                    environment:
                      - B_URL=http://${CART_HOST}:${PORT:-80}
                      # - C_URL=http://old
                      - C_URL=http://${PAY_HOST:-${EMPTY:-pay}}
                      - MAIL_URL
                      - D_URL=${ONLY_THE_OPERATOR_KNOWS}
                      - E_URL=http://$${HOST}/e
                """,
        }
    )["web"]
    assert {s.key: (s.value, s.file, s.line) for s in web.environment} == {
        "A_URL": ("http://a", "web.env", 2),
        "B_URL": ("http://cart:80", "compose.yml", 6),
        "C_URL": ("http://pay", "compose.yml", 8),
        "MAIL_URL": ("http://mail", "compose.yml", 9),
        "D_URL": ("${ONLY_THE_OPERATOR_KNOWS}", "compose.yml", 10),
        "E_URL": ("http://${HOST}/e", "compose.yml", 11),
    }


def test_no_secret_is_kept():
    deployment = deployment_of(
        {
            ".env": "DB_PASSWORD=hunter2\n",
            "api/main.py": "",
            "api/Dockerfile": "FROM python\nARG TOKEN=hunter2\nENV A_HOST=$TOKEN API_KEY=hunter2",
            "compose.yml": """\
                services:
                  api:
                    build: api
                    command: run --password hunter2 --db.url=mysql://root:hunter2@db/shop
                    environment:
                      QUEUE_NAME: ${DB_PASSWORD}
                      TOPIC_NAME: ${OTHER_SECRET:-hunter2}
                      JAVA_OPTS: -Ddb.password=hunter2
                    labels:
                      traefik.http.middlewares.a.basicauth.users: admin:hunter2
                      traefik.http.routers.a.rule: Path(`/a`) && Header(`Key`, `hunter2`)
                """,
        }
    )
    assert "hunter2" not in repr(deployment)
    assert [label.value for label in deployment.workloads[0].labels] == ["Path(`/a`) && Header(``)"]


def test_another_file_is_a_variant_that_is_merged_over_the_base():
    files = {
        "web/main.py": "",
        "compose.yml": "services: {web: {build: web, environment: {A_HOST: a, B_HOST: b}}}",
        "compose.prod.yml": "services: {web: {build: {target: prod}, environment: [B_HOST=c]}}",
        "compose.test.yml": "services: {mock: {image: wiremock}}",
    }
    web = workloads_of(files, "prod")["web"]
    assert web.root == "web"
    assert [(s.value, s.variant) for s in web.environment] == [("a", ""), ("c", "prod")]
    assert environment_of(workloads_of(files)["web"]) == {"A_HOST": "a", "B_HOST": "b"}
    assert {workload.name for workload in deployment_of(files).workloads} == {"web"}


def test_extends_and_include_keep_the_paths_of_their_own_files():
    workloads = deployment_of(
        {
            "cart/main.py": "",
            "pay/main.py": "",
            "pay/.env": "BANK=bank",
            "pay/compose.yml": "services: {pay: {build: ., environment: [BANK_HOST=$BANK]}}",
            "shared/compose.common.yml": "services: {base: {build: ../cart, hostname: basket}}",
            "compose.yml": """\
                include: [pay/compose.yml]
                x-common: &common
                  environment: {DB_HOST: db}
                services:
                  cart:
                    <<: *common
                    extends: {file: shared/compose.common.yml, service: base}
                """,
        }
    ).workloads
    assert [(w.name, w.root, w.hosts, environment_of(w)) for w in workloads] == [
        ("pay", "pay", ("pay",), {"BANK_HOST": "bank"}),
        ("cart", "cart", ("cart", "basket"), {"DB_HOST": "db"}),
    ]
    assert len({workload.deployment for workload in workloads}) == 1


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        ("services:\n  a:\n    extends: b\n  b:\n    extends: a", 3, "circle"),
        ("services:\n  a:\n    extends: {file: ../other.yml, service: a}", 3, "not in the"),
        ("include:\n  - /etc/compose.yml", 1, "not in the repository"),
        ("services:\n  a: [", 2, "not valid YAML"),
    ],
)
def test_what_cannot_be_followed_is_a_gap(text, line, reason):
    gap = deployment_of({"compose.yml": text}).gaps[0]
    assert (gap.file, gap.line) == ("compose.yml", line)
    assert reason in gap.message


def test_files_that_include_each_other_are_both_read():
    files = {
        "compose.yml": "include: [b/compose.yml]\nservices: {a: {image: a}}",
        "b/compose.yml": "include: [../compose.yml]\nservices: {b: {image: b}}",
    }
    assert workloads_of(files).keys() == {"a", "b"}


def test_anchors_that_repeat_a_long_list_give_a_gap():
    variables = ", ".join(f"V{n}_HOST=a" for n in range(200))
    services = "".join(f"  s{n}: {{image: a, environment: *all}}\n" for n in range(200))
    (gap,) = deployment_of(
        {"compose.yml": f"x-all: &all [{variables}]\nservices:\n{services}"}
    ).gaps
    assert "too much" in gap.message


def test_variables_that_double_each_other_end_quickly():
    doubling = "".join(f"V{n}=$V{n - 1}$V{n - 1}\n" for n in range(1, 200))
    files = {".env": f"V0=a\n{doubling}", "compose.yml": "services: {a: {image: $V199}}"}
    assert len(workloads_of(files)["a"].image) == 4096


def test_every_name_of_a_service_in_a_file_of_version_1():
    text = """\
        db:
          image: mongo:3
          container_name: Shop-DB
          networks: {back: {aliases: [store]}}
        web:
          image: web
          links: ["db:database"]
        """
    db = workloads_of({"docker-compose.yml": text})["db"]
    assert (db.product, db.hosts) == ("mongodb", ("db", "shop-db", "store", "database"))


@pytest.mark.parametrize(
    ("written", "ports", "is_exposed"),
    [
        ("8080:80", (8080,), True),
        ("80", (), True),
        ("${PORT:-81}:80/udp", (81,), True),
        ("0.0.0.0:90-91:80-81", (90, 91), True),
        ("127.0.0.1:8080:80", (8080,), False),
        ("127.0.0.1::80", (), False),
        ("'[::1]:8080:80'", (8080,), False),
        ("{target: 80, published: 8080}", (8080,), True),
        ("{target: 80, published: 8080, host_ip: 127.0.0.1}", (8080,), False),
    ],
)
def test_ports(written, ports, is_exposed):
    text = f"services:\n  a:\n    image: a\n    ports:\n      - {written}\n"
    workload = workloads_of({"compose.yml": text})["a"]
    assert workload.ports == ports
    assert workload.exposed_at == (("compose.yml", 5) if is_exposed else None)


def test_mounts_are_the_files_of_the_repository():
    text = """\
        services:
          proxy:
            image: nginx
            profiles: [edge]
            volumes:
              - ./a.conf:/etc/a.conf:ro
              - ${PWD}/b:/b
              - {type: bind, source: ../c, target: /c}
              - data:/data
              - /var/run:/var/run
              - ../../outside:/outside
            configs: [{source: d, target: /d}]
        configs: {d: {file: ./d.conf}}
        """
    proxy = workloads_of({"ops/compose.yml": text}, "edge")["proxy"]
    assert proxy.mounts == ("ops/a.conf", "ops/b", "c", "ops/d.conf")


def test_settings_on_the_command_line():
    text = """\
        services:
          a:
            image: a
            command: sh -c "java -Db.url=http://b -jar a.jar --c.url=http://c --d-host d"
            environment: {JAVA_OPTS: -Xmx1g -De.host=e}
        """
    assert environment_of(workloads_of({"compose.yml": text})["a"]) == {
        "e.host": "e",
        "b.url": "http://b",
        "c.url": "http://c",
        "d-host": "d",
    }


@pytest.mark.parametrize("context", ["../orders", "https://example.com/acme/orders.git#main"])
def test_source_in_another_repository_is_left_to_its_name(context):
    api = workloads_of({"compose.yml": f"services: {{api: {{build: '{context}'}}}}"})["api"]
    assert (api.root, api.image) == (None, "orders")


def test_reset_and_override_discard_what_the_base_gave():
    web = workloads_of(
        {
            "compose.yaml": """
                services:
                  web:
                    image: web
                    ports: ["80:80"]
                    volumes: ["./compose.yaml:/a"]
                    environment: {A_URL: "http://a", B_URL: "http://b"}
                """,
            "compose.prod.yaml": """
                services:
                  web:
                    ports: !override ["81:80"]
                    volumes: !reset ["./compose.yaml:/b"]
                    environment:
                      A_URL: !reset null
                """,
        },
        "prod",
    )["web"]
    assert (web.ports, web.mounts, environment_of(web)) == ((81,), (), {"B_URL": "http://b"})
