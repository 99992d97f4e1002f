import random

import pytest

from archproof.deployment.settings.secrets import safe_address
from archproof.formats.addresses import NetworkAddress, addresses_in

FORMS = {
    "Orders": [("orders",)],
    "orders:8080/api/": [("orders", 8080, "", "/api")],
    "a:9092, b:9093": [("a", 9092), ("b", 9093)],
    "PLAINTEXT://a:9092,HOST://b:9093": [("a", 9092, "plaintext"), ("b", 9093, "host")],
    "http://u:p@a:8761/eureka/,http://b/e": [
        ("a", 8761, "http", "/eureka"),
        ("b", None, "http", "/e"),
    ],
    "https://cdn.io/npm/@scope/x?to=a@b.io": [("cdn.io", None, "https", "/npm")],
    "http://[::1]:80": [("[::1]", 80, "http")],
    "http://orders:${PORT}/api/${V}/x": [("orders", None, "http", "/api")],
    "http://${HOST}:80": [],
    "lb://ORDERS": [("orders", None, "lb")],
    "optional:configserver:http://config:8888": [("config", 8888, "http")],
    "dns:///cart:7070": [("cart", 7070, "dns")],
    "dns://10.0.0.1/cart:7070": [("cart", 7070, "dns")],
    "https+http://basket-api": [("basket-api", None, "https")],
    "git@github.com:acme/config.git": [("github.com", None, "ssh", "/acme/config.git")],
    "jdbc:mysql://db:3306/shop?user=a&password=b@c": [("db", 3306, "mysql", "/shop", "shop")],
    "r2dbc:pool:postgresql://db/shop": [("db", None, "postgresql", "/shop", "shop")],
    "jdbc:sqlserver://db\\one;user=a;password=b;databaseName=S": [
        ("db", None, "sqlserver", "", "S")
    ],
    "jdbc:oracle:thin:a/b@db:1521:XE": [("db", 1521, "oracle", "/XE", "XE")],
    "jdbc:oracle:thin:@//db:1521/XE": [("db", 1521, "oracle", "/XE", "XE")],
    "jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(HOST=db)(PORT=1))(CONNECT_DATA=(SID=X)))": [
        ("db", 1, "oracle", "", "X")
    ],
    "jdbc:h2:mem:test": [],
    "sqlite:///app.db": [],
    "Data Source=app.db": [],
    "Server=tcp:db,1433;Initial Catalog=S;User Id=a": [("db", 1433, "sqlserver", "", "S")],
    "server=db;port=3306;database=S;password='a;Server=b'": [("db", 3306, "", "", "S")],
    "Host=db;Database=S;Username=a": [("db", None, "postgresql", "", "S")],
    "Data Source=.\\SQLEXPRESS;Database=S": [("localhost", None, "", "", "S")],
    "Endpoint=sb://bus.windows.net/;SharedAccessKey=a=": [("bus.windows.net", None, "sb")],
    "a:6379,b,password=c,d": [("a", 6379, "redis"), ("b", None, "redis")],
    "host=db port=5 password='a host=b' dbname=S": [("db", 5, "postgresql", "", "S")],
    "root:a@b@tcp(db:3306)/S?parseTime=true": [("db", 3306, "mysql", "/S", "S")],
    "mongodb+srv://a:b@c.mongodb.net/S?w=1": [("c.mongodb.net", None, "mongodb", "/S", "S")],
    "mongodb://a:1,b:2/S": [("a", 1, "mongodb", "/S", "S"), ("b", 2, "mongodb", "/S", "S")],
    "postgresql+psycopg://a:b@db/S": [("db", None, "postgresql", "/S", "S")],
    "redis://:a@cache/0": [("cache", None, "redis", "/0")],
    "amqp://a:b@rabbit/vhost": [("rabbit", None, "amqp", "/vhost")],
    "me@example.com": [],
    "two words": [],
    "": [],
}
WITH_PASSWORD = [
    "postgres://app:{}@db:5432/shop?sslmode=off",
    "https://app:{}@db/shop",
    "redis://:{}@db",
    "mongodb://app:{}@db:1,db:2/shop",
    "jdbc:mysql://db/shop?user=app&password={}",
    "jdbc:sqlserver://db;password={};databaseName=shop",
    "jdbc:oracle:thin:app/{}@db:1521:shop",
    "app:{}@tcp(db:3306)/shop",
    "app:{}@db:3306",
    "Server=db;Password={};Database=shop",
    "Password={};Host=db",
    "host=db password={} dbname=shop",
    "db:6379,password={}",
]


@pytest.mark.parametrize("value", FORMS)
def test_each_form_gives_its_addresses_also_once_it_is_made_safe(value):
    addresses = [NetworkAddress(*fields) for fields in FORMS[value]]
    assert addresses_in(value) == addresses
    assert addresses_in(safe_address(value)) == addresses


@pytest.mark.parametrize("form", WITH_PASSWORD)
def test_no_part_of_a_password_is_read_as_an_address(form):
    rng = random.Random(form)
    for _ in range(400):
        password = "".join(rng.choices(["zq", "77", *"@/#?:=,&%$}"], [6, 2, *[1] * 11], k=7))
        value = form.format(password)
        kept = f"{addresses_in(value)} {safe_address(value)} {safe_address(f'${{URL:{value}}}')}"
        assert "zq" not in kept, value
        assert "77" not in kept, value
        assert {address.host for address in addresses_in(value)} <= {"db"}, value
