"""Aspire's resources, and the settings by which it tells one of another."""

from dataclasses import dataclass, field

from archproof.deployment.builds import Build, Planned
from archproof.deployment.products import product_of_image, products
from archproof.deployment.settings.secrets import safe_settings
from archproof.model.deployment import Forward, Setting, Workload

# Each is keyed by what follows `Add` or `AddAzure` in the name of its method, in lower case.
_PRODUCTS = {
    **dict.fromkeys(("postgres", "postgresflexibleserver"), "postgres"),
    **dict.fromkeys(("redis", "managedredis", "valkey", "garnet"), "redis"),
    **dict.fromkeys(("storage", "miniocontainer"), "object_store"),
    **dict.fromkeys(("eventstore", "kurrentdb"), "eventstore"),
    "sqlserver": "mssql",
    "eventhubs": "kafka",
    "seq": "logs",
}
_CONNECTION_STRINGS = {
    "postgres": "Host={host};Port={port}",
    "mysql": "Server={host};Port={port}",
    "mssql": "Server={host},{port}",
    "oracle": "Data Source={host}:{port}",
    "mongodb": "mongodb://{host}:{port}",
    "rabbitmq": "amqp://{host}:{port}",
    "nats": "nats://{host}:{port}",
    "servicebus": "Endpoint=sb://{host}",
    "redis": "{host}:{port}",
    "kafka": "{host}:{port}",
}


def product_added_by(method: str) -> str | None:
    kind = method.removeprefix("Add").removeprefix("Azure").lower()
    return _PRODUCTS.get(kind) or (kind if kind in products() else None)


@dataclass(eq=False)
class Resource:
    name: str
    file: str
    line: int
    product: str | None = None
    image: str | None = None
    root: str | None = None
    build: Build | None = None
    server: "Resource | None" = None  # of a database, a queue or the like
    database: str | None = None
    exposed_at: tuple[str, int] | None = None
    ports: list[int] = field(default_factory=list)
    mounts: list[str] = field(default_factory=list)
    environment: dict[Setting, None] = field(default_factory=dict)
    forwards: list[Forward] = field(default_factory=list)

    @property
    def url(self) -> str:
        return f"http://{self.name.lower()}"

    @property
    def connection_string(self) -> str | None:
        """None for a resource that is found through service discovery."""
        server = self.server or self
        if server.product == "sqlite":
            return f"Data Source={server.name}.db"
        if server.product is None:
            return None
        template = _CONNECTION_STRINGS.get(server.product, "http://{host}")
        text = template.format(host=server.name.lower(), port=products()[server.product].port)
        if self.database is None:
            return text
        return f"{text};Database={self.database}" if "=" in text else f"{text}/{self.database}"

    def injected(self, name: str | None) -> tuple[str, str]:
        """The variable and the value that `WithReference` gives to its user."""
        if connection_string := self.connection_string:
            return f"ConnectionStrings__{name or self.name}", connection_string
        return f"services__{name or self.name}__http__0", self.url

    def planned(self, deployment: str) -> Planned:
        workload = Workload(
            self.name,
            self.file,
            self.line,
            deployment,
            image=self.image,
            root=self.root,
            product=self.product or product_of_image(self.image or ""),
            hosts=(self.name.lower(),),
            ports=tuple(dict.fromkeys(self.ports)),
            exposed_at=self.exposed_at,
            environment=safe_settings(self.environment),
            mounts=tuple(dict.fromkeys(self.mounts)),
            forwards=tuple(dict.fromkeys(self.forwards)),
        )
        return Planned(workload, self.build)
