"""Each gateway's file, with where it sends some requests. The answers follow its manual."""

import pytest

from archproof.deployment.files import Files
from archproof.deployment.reading import read_deployment
from archproof.links.rewriting import sent_path, winners


def read(texts):
    return read_deployment(Files(texts.keys(), texts.__getitem__, "edge"))


def forwards_in(texts):
    deployment = read(texts)
    assert not deployment.gaps
    return [
        f for owner in (*deployment.applications, *deployment.workloads) for f in owner.forwards
    ]


def sent(forwards, request):
    method, _, path = request.rpartition(" ")
    chosen = (f for f in winners(forwards, method or "GET", path) if f.target)
    return " ".join(sorted({f.target.rpartition("//")[2] + sent_path(f, path) for f in chosen}))


NGINX = r"""
upstream pool { server a:80 weight=2; server ${B_HOST} backup; }
server {
  listen 80;
  set $cart cart:8080;
  location / { root /www; }
  location /strip/ { proxy_pass http://one/; }
  location /keep/ { proxy_pass http://two; }
  location /keep/static/ { root /www; }
  location = /keep/exact { proxy_pass http://three/v2/exact; }
  location ~* \.json$ { proxy_pass http://json; }
  location ^~ /first/ { proxy_pass http://first; }
  location ~ ^/users/(\d+)/cart$ { proxy_pass http://$cart/carts/$1$is_args$args; }
  location /old/ { rewrite ^/old/(.*)$ /new/$1 break; proxy_pass http://four; }
  location /pool/ { proxy_pass http://pool/; }
  location /same/ { proxy_pass http://$cart$request_uri; }
  location /app/ { try_files $uri @app; }
  location @app { uwsgi_pass django:3031; }
  location /shop.Cart/ { grpc_pass grpc://rpc:9000; }
  include /etc/nginx/snippets/more.conf;
}
"""
APACHE = r"""
<VirtualHost *:80>
  <Proxy "balancer://pool">
    BalancerMember "http://a:80"
    BalancerMember http://b:80
  </Proxy>
  ProxyPass /order/static !
  <IfModule proxy_module>
  proxypass /order \
      http://order:8080/
  </IfModule>
  ProxyPass /order/never http://never/
  ProxyPassMatch "^/img/(.*\.gif)$" "http://images/gifs/$1"
  ProxyPass "/pool" "balancer://pool/app"
  <Location "/located">
    ProxyPass "http://located/v1"
  </Location>
  RewriteRule "^/api/(.*)" "http://api/$1" [P,L]
  RewriteRule "^/moved/(.*)" "http://elsewhere/$1" [R]
</VirtualHost>
"""
CADDY = """
{
  auto_https off
}
:80 {
  handle_path /api/* {
    reverse_proxy {$API_HOST}:8000
  }
  @admin path /admin/* /login
  reverse_proxy @admin admin:80
  handle {
    file_server
  }
}
"""
ENVOY = r"""
static_resources:
  listeners:
  - filter_chains:
    - filters:
      - typed_config:
          route_config:
            virtual_hosts:
            - domains: ["*"]
              routes:
              - match: {prefix: /c/}
                route: {cluster: cart, prefix_rewrite: /}
              - match: {prefix: /c/longer}
                route: {cluster: web}
              - match: {safe_regex: {regex: "/u/[0-9]+"}}
                route:
                  cluster: web
                  regex_rewrite: {pattern: {regex: "^/u/(.*)"}, substitution: '/users/\1'}
  clusters:
  - name: cart
    load_assignment:
      endpoints:
      - lb_endpoints:
        - endpoint: {address: {socket_address: {address: cart, port_value: 80}}}
  - name: web
    hosts: [{socket_address: {address: web, port_value: 81}}]
"""
KONG = """
_format_version: "3.0"
services:
- name: auth
  url: http://auth:9999/v1
  routes:
  - paths: [/auth/]
  - {paths: [/kept], strip_path: false, methods: [POST]}
"""
TRAEFIK = """
http:
  routers:
    api:
      rule: Host(`shop.io`) && (PathPrefix(`/api`) || Path(`/one`))
      service: api
      middlewares: [strip@file]
    web: {rule: "PathPrefix(`/`)", service: web}
  middlewares:
    strip: {stripPrefix: {prefixes: [/api]}}
  services:
    api: {loadBalancer: {servers: [{url: "http://api:80"}]}}
    web: {loadBalancer: {servers: [{url: "http://web:80"}]}}
"""
OCELOT = """{ // Ocelot allows comments.
  "Routes": [
    {"UpstreamPathTemplate": "/{all}", "DownstreamPathTemplate": "/{all}", "ServiceName": "web"},
    {"UpstreamPathTemplate": "/api/{version}/c/{everything}", "UpstreamHttpMethod": ["Get"],
     "DownstreamPathTemplate": "/api/{version}/{everything}",
     "DownstreamHostAndPorts": [{"Host": "catalog", "Port": 80}]}
  ]
}"""
NEXT = """
const api = process.env.API_URL || "http://api:8000";
module.exports = {
  async redirects() { return [{source: "/old", destination: "http://x/", permanent: true}]; },
  async rewrites() {
    return [
      {source: "/api/me", destination: "http://auth/me"},
      {source: "/api/:path*", destination: `${api}/v1/:path*`},
    ];
  },
};
"""
VITE = r"""
export default defineConfig(({ mode }) => ({
  server: { proxy: {
    "/api": { target: "http://api:8000", rewrite: (path) => path.replace(/^\/api/, "") },
    "^/v[12]/.*": "http://old",
  } },
}));
"""
ANGULAR = '{"/api/**": {"target": "http://api", "pathRewrite": {"^/api": "/v1"}}}'
EXPRESS = """
const { createProxyMiddleware } = require("http-proxy-middleware");
app.use("/users", createProxyMiddleware({ target: process.env.USERS_URL }));
"""
JAVA = """
class Routes {
  @Value("${orders.url}") String orders;
  RouteLocator routes(RouteLocatorBuilder builder) {
    return builder.routes()
      .route("a", r -> r.path("/a/**").and().method(HttpMethod.POST)
        .filters(f -> f.stripPrefix(1).prefixPath("/v1")).uri("lb://accounts"))
      .route(r -> r.path("/a/**", "/o/{id}").uri(orders))
      .build();
  }
}
"""
KOTLIN = """
fun routes(builder: RouteLocatorBuilder) = builder.routes {
  route(id = "a") {
    path("/a/**")
    filters { rewritePath("/a/(?<rest>.*)", "/b/\\${rest}") }
    uri("lb://accounts")
  }
}
"""
SERVLET = """
import static org.springframework.cloud.gateway.server.mvc.handler.HandlerFunctions.http;
class Routes {
  RouterFunction<ServerResponse> a() {
    return route("a").GET("/a/**", http("http://accounts")).before(stripPrefix(1)).build();
  }
  RouterFunction<ServerResponse> b() {
    return route("b").route(RequestPredicates.path("/b"), http("http://bills")).build();
  }
}
"""
POM = "<project><artifactId>spring-cloud-starter-gateway</artifactId></project>"
FORWARDER = 'app.MapForwarder("/images/{id}", "http://catalog", "/items/{id}/pic");'

GATEWAYS = {
    "nginx": (
        {
            "default.conf.template": NGINX,
            "snippets/more.conf": "location /m { proxy_pass http://m; }",
        },
        {
            "/index.html": "",
            "/strip/a/b": "one/a/b",
            "/strip": "one/",
            "/keep/a": "two/keep/a",
            "/keep/static/a": "",
            "/keep/exact": "three/v2/exact",
            "/keep/a.JSON": "json/keep/a.JSON",
            "/first/a.json": "first/first/a.json",
            "/users/{id}/cart": "cart:8080/carts/{}",
            "/old/a": "four/new/a",
            "/pool/a": "${B_HOST}/a a:80/a",
            "/same/a": "cart:8080/same/a",
            "/app/a": "django:3031/app/a",
            "/shop.Cart/Get": "rpc:9000/shop.Cart/Get",
            "/more": "m/more",
        },
    ),
    "apache": (
        {"site.conf": APACHE},
        {
            "/order/7": "order:8080/7",
            "/orders": "",
            "/order/static/a": "",
            "/order/never": "order:8080/never",
            "/img/a.gif": "images/gifs/a.gif",
            "/pool/a": "a:80/app/a b:80/app/a",
            "/located/a": "located/v1/a",
            "/api/a": "api/a",
            "/moved/a": "",
        },
    ),
    "caddy": (
        {"Caddyfile": CADDY},
        {"/api/a": "${API_HOST}:8000/a", "/login": "admin:80/login", "/a": ""},
    ),
    "envoy": (
        {"envoy.yaml": ENVOY},
        {"/c/longer": "cart:80/longer", "/u/7": "web:81/users/7", "/u/7/a": ""},
    ),
    "kong": (
        {"kong.yml": KONG},
        {"/auth/a": "auth:9999/v1/a", "POST /kept": "auth:9999/v1/kept", "/kept": ""},
    ),
    "traefik": (
        {"traefik/dynamic.yml": TRAEFIK},
        {"/api/a": "api:80/a", "/one": "api:80/one", "/one/a": "web:80/one/a"},
    ),
    "ocelot": (
        {"ocelot.json": OCELOT},
        {"/API/v1/c/a/b": "catalog:80/api/v1/a/b", "PUT /api/v1/c/a": "web/api/v1/c/a"},
    ),
    "next": (
        {"next.config.js": NEXT},
        {"/api/me": "auth/me", "/api/a/b": "api:8000}/v1/a/b", "/old": ""},
    ),
    "vite": ({"vite.config.ts": VITE}, {"/api/a": "api:8000/a", "/v2/a": "old/v2/a", "/a": ""}),
    "angular": ({"proxy.conf.json": ANGULAR}, {"/api/a": "api/v1/a"}),
    "create-react-app": ({"package.json": '{"proxy": "http://api"}'}, {"/a": "api/a"}),
    "http-proxy-middleware 2": (
        {"package.json": '{"dependencies": {"http-proxy-middleware": "^2.0"}}', "app.js": EXPRESS},
        {"/users/7": "${USERS_URL}/users/7"},
    ),
    "http-proxy-middleware 3": (
        {"package.json": '{"dependencies": {"http-proxy-middleware": "^3.0"}}', "app.js": EXPRESS},
        {"/users/7": "${USERS_URL}/7"},
    ),
    "java": (
        {"pom.xml": POM, "Routes.java": JAVA},
        {"POST /a/b": "accounts/v1/b", "/a/b": "${orders.url}/a/b", "/o/7": "${orders.url}/o/7"},
    ),
    "kotlin": ({"pom.xml": POM, "Routes.kt": KOTLIN}, {"/a/c": "accounts/b/c"}),
    "servlet": ({"pom.xml": POM, "R.java": SERVLET}, {"/a/c": "accounts/c", "/b": "bills/b"}),
    "yarp": (
        {"a.csproj": '<Project Sdk="Yarp"/>', "Program.cs": FORWARDER},
        {"/Images/7": "catalog/items/7/pic"},
    ),
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("gateway", GATEWAYS)
def test_where_requests_are_sent(gateway, line_end):
    texts, answers = GATEWAYS[gateway]
    forwards = forwards_in({path: text.replace("\n", line_end) for path, text in texts.items()})
    assert {request: sent(forwards, request) for request in answers} == answers


@pytest.mark.parametrize("gateway", GATEWAYS)
def test_a_file_that_is_cut_short_raises_nothing(gateway):
    texts = GATEWAYS[gateway][0]
    for path, text in texts.items():
        for end in range(0, len(text), 23):
            assert read(texts | {path: text[:end]}).applications


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.conf", "server {\nlocation / {\nproxy_pass http://a;\n}", 1),
        ("a.conf", "server {\nlocation / {\nproxy_pass http://$arg_to;\n}}", 3),
        ("a.conf", "server {\nlocation ~ ^/(?!a) {\nproxy_pass http://a;\n}}", 3),
        ("a.conf", "\n<Location /a>\nProxyPass http://a\n", 2),
        ("ocelot.json", '{\n"UpstreamPathTemplate": [}', 2),
    ],
)
def test_what_cannot_be_read_is_a_gap_with_its_line(path, text, line):
    assert [(gap.file, gap.line) for gap in read({path: text}).gaps] == [(path, line)]


def test_no_credential_is_kept():
    text = """server {
      location /a { proxy_pass http://me:hunter2@a/b?key=hunter2; proxy_set_header X hunter2; }
      location /b { rewrite ^ /c?key=hunter2 break; proxy_pass http://b; }
      location /c { proxy_pass https://hooks.chat.example/services/hunter2; }
      location /d { proxy_pass "http://d/e#hunter2"; }
    }"""
    settings = """
spring.cloud.gateway.routes[0].filters[3]=RewritePath=/a/(?<rest>.*), /b?key=hunter2
spring.cloud.gateway.routes[0].filters[4].args.template=/b?key=hunter2
spring.cloud.gateway.routes[0].predicates[0]=Header=X-Key, hunter2
spring.cloud.gateway.routes[0].filters[0]=AddRequestHeader=X-Key, hunter2
spring.cloud.gateway.routes[0].filters[1].args.value=hunter2
spring.cloud.gateway.routes[0].filters[2]=StripPrefix=1
"""
    kept = repr(read({"a.conf": text, "src/main/resources/application.properties": settings}))
    assert "hunter2" not in kept and "http://a" in kept and "StripPrefix=1" in kept


def test_a_pattern_that_would_backtrack_without_end_is_run():
    forwards = forwards_in({"a.conf": "location ~ ^/(a+)+$ { proxy_pass http://a; }"})
    assert sent(forwards, "/" + "a" * 500 + "b") == ""
    assert sent(forwards, "/aaa") == "a/aaa"


def test_files_that_include_each_other_are_read_once():
    texts = {
        "a.conf": "server { include b.conf; location /a { proxy_pass http://a; } }",
        "b.conf": "include a.conf; location /b { proxy_pass http://b; }",
    }
    assert sorted(forward.target for forward in forwards_in(texts)) == ["http://a", "http://b"]


def test_matchers_that_multiply_are_refused():
    paths = " ".join(f"/{number}" for number in range(90))
    text = f":80 {{\n@a path {paths}\n" + "handle @a {\n" * 30 + "reverse_proxy a\n" + "}\n" * 31
    (gap,) = read({"Caddyfile": text}).gaps
    assert gap.message == "Not read: it has more than 10,000 routes"


def test_routes_inside_a_config_map_have_the_manifests_lines():
    manifest = """apiVersion: v1
kind: ConfigMap
metadata: {name: site}
data:
  default.conf: |
    server {
      location /a/ { proxy_pass http://a/; }
    }
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: edge}
spec:
  template:
    spec:
      volumes: [{name: site, configMap: {name: site}}]
      containers:
      - {name: edge, image: nginx, volumeMounts: [{name: site, mountPath: /etc/nginx/conf.d}]}
"""
    (forward,) = read({"k8s/edge.yaml": manifest}).workloads[0].forwards
    assert (forward.target, forward.file, forward.line) == ("http://a", "k8s/edge.yaml", 7)


def test_lines_may_end_in_a_carriage_return_alone():
    lines = ["# The shop", ":80 {", "reverse_proxy /a/* stock:80", "}", ""]
    texts = {"Dockerfile": "FROM caddy\rCOPY Caddyfile /etc/\r", "Caddyfile": "\r".join(lines)}
    assert sent(forwards_in(texts), "/a/b") == "stock:80/a/b"
