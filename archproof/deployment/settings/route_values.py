"""The settings that shape a gateway's routes. Those for headers and the like may hold secrets."""

import re

_LIST = r"(?:\.\d+)?"
_SPRING = r"spring\.cloud\.gateway\.(?:.*\.)?"
_STEP = re.compile(rf"{_SPRING}(?:predicates|filters|default\.?filters){_LIST}")
_PATH_STEPS = ("path", "method", "host", "stripprefix", "prefixpath", "rewritepath", "setpath")
# These are kept if they look like a path or a small number, as no secret does.
_ARGUMENT = re.compile(rf"{_STEP.pattern}\.args\..*")
_KEPT = re.compile(
    rf"{_STEP.pattern}\.(?:name|args\.methods?{_LIST})|{_SPRING}(?:order|locator\.enabled)"
    r"|zuul\.(?:prefix|strip\.?prefix|ignored\.?(?:services|patterns)(?:\.\d+)?"
    r"|routes\.[^.]+\.(?:path|strip\.?prefix|service\.?id))"
    rf"|[^.]+\.routes\.[^.]+\.(?:clusterid|order|match\.(?:path|(?:methods|hosts){_LIST}"
    r"|(?:headers|queryparameters)\.\d+\.name)|transforms\.\d+\.path\w+)"
    r"|traefik\.(?:enable|frontend\.rule|http\.routers\.[^.]+\.(?:rule|priority|service|middlewares)"
    r"|http\.middlewares\.[^.]+\.(?:stripprefix|addprefix|replacepath|chain)\w*\..*)"
)
_SHORT_ZUUL_ROUTE = re.compile(r"zuul\.routes\.[^.]+")
_QUERY = re.compile(r"(?<![(\\])\?[\w-]+=[^\s,]*")  # A rewrite may add a key to the path.
_TESTS_A_SECRET = re.compile(r"\b((?:Header|Query)\w*)(?:\((?:`[^`]*`|[^)`])*\)|:[^;]*)")


def route_value(key: str, value: str) -> str | None:
    """What may be kept of the value. It is None for a setting that shapes no route."""
    if not re.search(r"(?i)gateway|zuul|routes|traefik", key):
        return None
    is_variable = key.isupper() and not re.search(r"[.:]|__", key)
    names = re.split("_" if is_variable else r"[.:\[\]]|__", key.lower())
    key = ".".join(re.sub("[-_]", "", name) for name in names if name)
    if _STEP.fullmatch(key):
        name = value.partition("=")[0].strip()
        return _QUERY.sub("", value) if name.lower() in _PATH_STEPS else name * name.isalpha()
    if _KEPT.fullmatch(key):
        return _QUERY.sub("", _TESTS_A_SECRET.sub(r"\1()", value))
    if _ARGUMENT.fullmatch(key) or _SHORT_ZUUL_ROUTE.fullmatch(key):
        return _QUERY.sub("", value) if re.match(r"\^?/|\$\\?\{\w+\}$|\d\d?$", value) else ""
    return None
