"""The well-known products that a system runs beside its own services."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

ProductKind = Literal["datastore", "broker", "gateway", "platform", "tool"]


class Product(NamedTuple):
    name: str
    kind: ProductKind
    images: str = ""  # a pattern for the last part of its images' names
    schemes: str = ""  # those of its URLs, separated by spaces
    port: int | None = None
    packages: str = ""  # a pattern for the packages that make an application this product
    annotations: str = ""  # the same for the annotations of a Spring application
    words: str = ""  # a pattern for what shows it in the name of a driver or of a setting


@cache
def products() -> Mapping[str, Product]:
    table = tomllib.loads(files(__package__).joinpath("products.toml").read_text("utf-8"))
    return {
        name: Product(name, kind, **fields)  # type: ignore[arg-type]
        for kind, rows in table.items()
        for name, fields in rows.items()
    }


def image_name(image: str) -> str:
    """`registry:5000/acme/web:1.2` is `web`."""
    return image.partition("@")[0].rpartition("/")[2].partition(":")[0].lower()


def product_of_image(image: str) -> str | None:
    repository = image.partition("@")[0].lower().removesuffix(image_tag(image))
    for product in products().values():
        if product.images and re.fullmatch(rf"(?:.*/)?(?:{product.images})", repository):
            return product.name
    return None


def product_of_command(words: Sequence[str]) -> str | None:
    """The product that a command starts, for an image that installs it on a plain system."""
    return product_of_image(re.sub(r"(?:ctl|-server)$", "", words[0])) if words else None


def image_tag(image: str) -> str:
    """The tag with its colon, or "" if there is none."""
    _, colon, tag = image.partition("@")[0].rpartition("/")[2].lower().partition(":")
    return colon + tag


def product_of_scheme(scheme: str) -> str | None:
    """The product that a URL's scheme names. What follows a `+` is the name of a driver."""
    name = scheme.partition("+")[0]
    return next((p.name for p in products().values() if name in p.schemes.split()), None)


def product_named_in(name: str) -> str | None:
    """The datastore or broker that the name of a driver or of a setting speaks of."""
    words = re.sub(r"[\W_]+", " ", name).lower()
    return next(
        (p.name for p in products().values() if p.words and re.search(p.words, words)), None
    )
