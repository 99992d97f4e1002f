"""The ways in which one Spring service calls another."""

import pytest

from tests.case_files import map_edges
from tests.links.test_map import compose, mapped
from tests.links.test_platform_edges import spring

GET = "@Autowired RestTemplate rest; Object f() {{ return rest.getForObject({}, String.class); }}"
FEIGN = "@FeignClient({}) interface Stock {}"


def shop(source, settings="", stock=""):
    files = spring("orders", settings=settings) | spring("stock", settings=stock)
    return files | {"orders/src/main/java/Caller.java": source}


def service(fields, url):
    return f"@Service class Caller {{ {fields} {GET.format(url)} }}"


@pytest.mark.parametrize(
    "source",
    [
        service("@Autowired DiscoveryClient d;", 'd.getInstances(ID).get(0).getUri() + "/a"'),
        service("@Autowired LoadBalancerClient b;", 'b.choose(ID).getUri().toString() + "/a"'),
        service(
            "@Autowired EurekaClient e;",
            'e.getNextServerFromEureka(ID, false).getHomePageUrl() + "a"',
        ),
        service(
            "@Autowired EurekaClient e;",
            '"http://" + e.getApplication(ID).getInstances().get(0).getIPAddr() + "/a"',
        ),
        service("@Autowired Environment env;", 'env.getProperty("partner.url") + "/a"'),
        FEIGN.format('serviceId = "stock"', '{ @GetMapping("/a") String a(); }'),
    ],
)
def test_a_request_goes_to_the_service_whose_id_it_has(tmp_path, source):
    source = source.replace("class Caller {", 'class Caller { static final String ID = "STOCK";')
    (edge,) = mapped(tmp_path, shop=shop(source, "partner.url=http://stock"))["edges"]
    assert (edge["to"], edge["uses"]) == ("service:shop:stock", ["GET /a"])


@pytest.mark.parametrize(
    ("source", "is_called"),
    [
        (FEIGN.format('"stock"', "extends com.acme.Api {}"), True),
        ('class Caller { @GrpcClient("stock") Object stub; }', True),
        ('class Caller { String url = "http://STOCK"; }', True),
        (FEIGN.format('name = "stock", url = "${other}"', "{}"), False),
        ('// @FeignClient("stock")\nclass Caller {}', False),
    ],
)
def test_an_id_is_a_probable_call_where_no_request_is_seen(tmp_path, source, is_called):
    edges = mapped(tmp_path, shop=shop(source))["edges"]
    assert [edge["confidence"] for edge in edges] == ["probable"] * is_called


@pytest.mark.parametrize(
    ("port", "stock", "is_called"),
    [(9001, "server.port=9001", True), (8080, "", True), (8080, "server.port=9001", False)],
)
def test_a_call_to_localhost_goes_to_the_service_with_that_port(tmp_path, port, stock, is_called):
    files = shop(service("", f'"http://localhost:{port}/a"'), "server.port=9000", stock)
    assert (("orders", "stock", "call") in map_edges(mapped(tmp_path, shop=files))) == is_called


def test_a_config_server_may_give_the_port_of_the_sign_in_server(tmp_path):
    url = "http://localhost:9999/oauth/check_token"
    source = (
        f'class C {{ void f(RemoteTokenServices s) {{ s.setCheckTokenEndpointUrl("{url}"); }} }}'
    )
    files = shop(source, stock="spring.cloud.config.uri=http://config")
    files |= spring("config", enables="ConfigServer")
    files["config/src/main/resources/shared/stock.yml"] = "server:\n  port: 9999\n"
    assert ("orders", "stock", "call") in map_edges(mapped(tmp_path, shop=files))


def test_the_logstash_encoder_sends_to_the_one_logstash(tmp_path):
    files = spring("orders", "logstash-logback-encoder")
    files["compose.yaml"] = compose(ship={"image": "logstash"}, view={"image": "kibana"})
    assert set(map_edges(mapped(tmp_path, shop=files))) == {("orders", "ship", "platform")}
