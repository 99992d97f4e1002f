"""Matching, and the key ranges that must find whatever matches."""

import pytest

from archproof.links import hosts, keys
from archproof.links.routes import fit
from archproof.links.values import Address
from archproof.model.fact_data import EndpointData
from archproof.model.facts import Fact
from archproof.model.refs import EndpointRef

CASES = [
    ("GET /users/7", "GET /users/{id}", True),
    ("GET /users/{x}", "GET /users/:id/", True),
    ("GET /users/7", "ANY /users/{id}", True),
    ("ANY /users/7", "PUT /users/{id}", True),
    ("HEAD /users", "GET /users", True),
    ("POST /users", "GET /users", False),
    ("GET /users/7/posts", "GET /users/{id}", False),
    ("GET /users", "GET /users/{id}", False),
    ("GET /users", "GET /users/{id?}", True),
    ("GET /users/{x}", "GET /users/me", False),
    ("GET /users/me", "GET /users/{id:int}", False),
    ("GET /users/7", r"GET /users/{id:\d+}", True),
    ("GET /users/123", r"GET /users/{id:\d{3}}", True),
    ("GET /users/{x}", "GET /users/{id:guid}", True),
    ("GET /files/a/b.txt", "GET /files/{*rest}", True),
    ("GET /files", "GET /files/{*rest}", True),
    ("GET /acme/users", "GET /{tenant}/users", True),
    ("GET /api/v2/users", "GET /api/v{version}/users", True),
    ("GET /report.csv", "GET /report.{format}", True),
    ("GET /a.csv", "GET /{name}.json", False),
    ("GET /userstats", "GET /user{kind}", True),
    ("GET /", "GET /", True),
    ("GET /", "GET /{*rest}", True),
]
TOPICS = [
    ("order.paid", "order.paid", True),
    ("order.paid", "Order.Paid", False),
    ("order.paid", "order.*", True),
    ("order.eu.paid", "order.#", True),
    ("order.paid", "order.{event}", True),
    ("user.made", "order.*", False),
]


def holds(ranges, address):
    return any(low <= keys.key_of(address) <= high for low, high in keys.merged(ranges))


@pytest.mark.parametrize(
    ("kind", "call", "served", "fits"),
    [("http", *each) for each in CASES] + [("topic", *each) for each in TOPICS],
)
def test_what_fits_is_found_from_both_ends(kind, call, served, fits):
    call, served = Address(kind, call), Address(kind, served)
    assert bool(fit(call, served)) == fits
    assert not fits or holds(keys.answering(call), served)
    assert not fits or holds(keys.calling(served), call)


def test_case_and_precedence():
    def of(served, ignores_case=False):
        return fit(Address("http", "GET /users/me"), Address("http", served), ignores_case)

    assert of("GET /Users/me") is None
    assert of("GET /Users/me", True)
    order = ["GET /users/me", "ANY /users/me", "GET /users/{id}", "GET /{a}/me", "GET /users/{*r}"]
    assert sorted(order, key=of) == order[::-1]


@pytest.mark.parametrize(
    ("host", "setting", "names", "is_outside"),
    [
        ("cart-service", "", ["cartservice"], False),
        ("cart.shop.svc.cluster.local", "", ["cart"], False),
        ("localhost", "", [], False),
        ("10.0.0.1", "", [], False),
        ("api.acme.com", "", ["api"], False),
        ("api.stripe.com", "CART_URL", [], True),
        ("localhost", "VITE_CART_API_BASE_URL", ["cartapi"], False),
        (None, "Services:Cart:Url", ["servicescart", "cart", "services"], False),
    ],
)
def test_hosts(host, setting, names, is_outside):
    call = Fact(
        "calls_route",
        1,
        "",
        target=EndpointRef("http", "GET /a", host),
        data=EndpointData(settings=(setting,)),
    )
    assert [called.name for called in hosts.called_names(call, ["acme/cart"])] == names
    assert hosts.is_outside(call, ["acme/cart"]) == is_outside
