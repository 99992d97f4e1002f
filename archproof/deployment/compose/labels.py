"""Keeps the labels by which Traefik routes requests. Other labels may hold credentials."""

import re
from collections.abc import Iterable

from archproof.deployment.settings.secrets import safe_address
from archproof.model.deployment import Setting

_ROUTING = re.compile(
    r"(?i)traefik\.(?:enable|(?:[\w-]+\.)?(?:port|protocol|backend|frontend\.(?:rule|priority))"
    r"|(?:http|tcp)\.routers\.[^.]+\.(?:rule|service|middlewares|priority|entrypoints)"
    r"|(?:http|tcp)\.services\.[^.]+\.loadbalancer\.server\.(?:port|scheme|url)"
    r"|http\.middlewares\.[^.]+\.(?:(?:strip|add)prefix|replacepath|chain|redirectscheme)\w*\..+"
    r"|http\.middlewares\.[^.]+\.forwardauth\.address)"
)
# A rule may ask for a header or a parameter whose value is a key.
_TESTED_VALUE = re.compile(
    r"""\b((?:Headers?|Query)(?:Regexp)?)(?:(\()(?:`[^`]*+`|"[^"]*+"|[^)])*+\)?|:[^;]*)"""
)


def routing_labels(labels: Iterable[Setting]) -> tuple[Setting, ...]:
    return tuple(_safe(label) for label in labels if _ROUTING.fullmatch(label.key))


def _safe(label: Setting) -> Setting:
    if label.key.lower().endswith((".url", ".address")):
        return label._replace(value=safe_address(label.value))
    value = _TESTED_VALUE.sub(lambda test: test[1] + ("(``)" if test[2] else ":"), label.value)
    return label._replace(value=value)
