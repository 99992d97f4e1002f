"""The templates, and the policy under which a browser shows them."""

import base64
import hashlib
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from archproof import __version__
from archproof.api.pages import pictures
from archproof.api.pages.addresses import Served
from archproof.diagrams.svg import STYLESHEET
from archproof.model.text import counted, printable

_FOLDER = Path(__file__).parent / "templates"


@cache
def _styles() -> str:
    return STYLESHEET + (_FOLDER / "review.css").read_text("utf-8")


@cache
def content_policy() -> str:
    """Allows no script and nothing from the network, only the page's own style sheet."""
    digest = base64.b64encode(hashlib.sha256(_styles().encode()).digest()).decode()
    return (
        f"default-src 'none'; style-src 'sha256-{digest}'; img-src data:; form-action 'self';"
        " base-uri 'none'"
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # A right-to-left override could make a line of source read as another.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(counted=counted, thousands="{:,}".format)
    environment.globals.update(
        styles=Markup(_styles()), policy=content_policy(), version=__version__, pictures=pictures
    )
    return environment


def render(template: str, at: Served, **values: object) -> str:
    defaults = {"principal": None, "csrf": "", "query": "", "signed_in": False}
    return _environment().get_template(f"{template}.html").render(defaults | values, at=at)
