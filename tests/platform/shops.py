"""Five services whose every link is known."""

from tests.links.systems import System, calling, serving

_KAFKA = "from kafka import KafkaConsumer, KafkaProducer\n"


def _service(name, owner, tags="[]", **modules):
    entity = (
        f"kind: Component\nmetadata: {{name: {name}, tags: {tags}}}\nspec: {{owner: {owner}}}\n"
    )
    catalog = {"catalog-info.yaml": f"apiVersion: backstage.io/v1alpha1\n{entity}"} if owner else {}
    manifest = {"pyproject.toml": f'[project]\nname = "{name}"\n'}
    return {**manifest, **catalog, **{f"{module}.py": text for module, text in modules.items()}}


def _querying(sql):
    return (
        f'import psycopg\npsycopg.connect("postgresql://db.corp.example/shop").execute("{sql}")\n'
    )


FILES = {
    "web": _service("web", "front", api=serving("/"), client=calling("http://orders/orders/1")),
    "orders": _service(
        "orders",
        "sales",
        tags="[pci]",
        api=serving("/orders/{id}"),
        client=calling("http://users/users/1", "http://billing/invoices"),
        data=_querying("INSERT INTO orders VALUES (1)"),
        events=_KAFKA + "KafkaProducer().send('paid', b'')\n",
    ),
    "billing": _service(
        "billing",
        "sales",
        api=serving("/invoices"),
        client=calling("http://orders/orders/2", "https://api.psp.example/pay"),
        data=_querying("SELECT id FROM orders"),
    ),
    "users": _service("users", None, api=serving("/users/{id}", "/users/{id}/avatar")),
    "mail": _service("mail", "front", api=serving("/"), events=_KAFKA + "KafkaConsumer('paid')\n"),
}


def indexed_shops(context, folder, names=tuple(FILES)):
    system = System(context, folder)
    for name in names:
        system.add(name, FILES[name])
    return system
