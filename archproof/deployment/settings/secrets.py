"""Keeps secrets out of facts. Every setting passes through here before it is kept.

No list could name every key that holds a secret. So a setting is dropped unless it is known to say
where something is, and a value is built again from the parts that were understood.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from archproof.deployment.settings.route_values import route_value
from archproof.formats.addresses import without_credentials
from archproof.formats.placeholders import Placeholder, pieces_of
from archproof.model.deployment import Setting

_MAX_NESTING = 4
_PLAIN_KEY = re.compile(r"[\w.:\[\]*/ -]{1,200}")
# The next patterns are for a key as `key_words` spells it.
_SECRET_WORD = re.compile(
    r"pass(?:w|phrase|code|\b)|pwd|\bpw\b|secret|token|cred|(?<!routing )keys?\b|salt|cert|private"
    r"|signature|\bpin\b|licen[sc]e|\b(?:auth|authorization|login|user|username)$|\buser name$"
)
_CREDENTIAL_KEY = re.compile(
    r"(?:pass|passw(?:or)?d|passphrase|pwd|secret|token|credentials?"
    r"|(?<!routing)(?<!routing )(?<!topic )(?<!queue )(?<!binding )key)$"
)
_ADDRESS_KEY = re.compile(
    r"(?:url|uri|(?<!\bv)(?<!virtual )host|host ?name|addr|address(?:es)?|endpoint|server|node"
    r"|broker|dsn|domain"
    r"|conn(?:ection)?(?: ?str(?:ing)?)?|zone|authority|issuer|target|contact ?point|upstream"
    r"|destination|backend|origin|seed|\bip|\bapi|service|config import)s?$"
)
_NAME_KEY = re.compile(
    r"(?:database|db|schema|keyspace|catalog|bucket|collection|table|topic|queue|exchange|channel"
    r"|subject|subscription|stream|destination|routing ?key|binder|service|application|\bapp"
    r"|profile|\benv|environment|namespace|dialect|driver(?: class)?|engine|adapter|scheme"
    r"|protocol|exporter|(?:context|base|search) ?(?:path|location)|app ?config|cluster ?config"
    r"|function definition|(?:db|database|sender|binder) type|profiles (?:active|include|default)"
    r"|config name|connector)s?(?: ?(?:name|id)s?)?$|\bprofiles group "
)
_GROUP_KEY = re.compile(  # Any key below one of these names an address or a topic.
    r"\b(?:connection ?strings|urls|uris|hosts|endpoints|topics|queues|exchanges)\b"
)
_SWITCH_KEY = re.compile(r"(?:enabled?|disabled|register|eureka|registry)$")
_NAMES = re.compile(r"[\w./:*#|;, -]{0,200}")
_CLEAR_ADDRESS = re.compile(
    r"(?is).*(?:://|tcp\(|\b(?:server|host|data source)=|^jdbc:).*|[a-z][\w.-]*:\d{2,5}"
)
_WITHOUT_HOST = re.compile(
    r"(?:jdbc|r2dbc):(?:h2|hsqldb|derby|sqlite):(?!tcp|hsql|//\w)[\w./:~-]*|sqlite[\w+]*:///[\w./:-]*"
    r"|(?i:data source=[\w./-]+\.(?:db|sqlite3?)(?=;|$))"
)
_DOMAIN = re.compile(r"(?:[a-z0-9-]+\.){2,}[a-z]{2,8}")
_CONFIG_IMPORT = re.compile(r"(?:optional:)?configserver:")
_LONG_WORD = re.compile(r"[A-Za-z0-9]{12,}|[0-9a-f]{8}-[0-9a-f-]{27}")


def safe_settings(settings: Iterable[Setting]) -> tuple[Setting, ...]:
    """Those that could say where something is, or that such a one refers to, in their order."""
    candidates = [setting for setting in settings if _PLAIN_KEY.fullmatch(setting.key)]
    values = {at: _safe_value(s.key, s.value) for at, s in enumerate(candidates)}
    dropped = defaultdict(list)
    for at, setting in enumerate(candidates):
        if not values[at]:
            dropped[relaxed(setting.key)].append(at)
    referring = list(filter(None, values.values()))
    while referring:
        for key in _references(referring.pop()):
            for at in dropped.pop(relaxed(key), ()):
                values[at] = _safe_value(candidates[at].key, candidates[at].value, is_part=True)
                referring.append(values[at])
    return tuple(candidates[at]._replace(value=value) for at, value in values.items() if value)


def safe_address(value: str) -> str:
    """A URL or a connection string without its credentials. It is "" if it is neither."""
    return _safe_value("url", value)


def safe_image(image: str) -> str:
    """Drops credentials before the registry. The `@` of a digest has no `/` after it."""
    return re.sub(r"^.*@(?=[^@]*/)", "", image)


def is_secret(key: str) -> bool:
    """Whether a variable's name says that it holds a secret, and no address."""
    words = key_words(key)
    return bool(_SECRET_WORD.search(words)) and not (
        _ADDRESS_KEY.search(words) or words.endswith(" port")
    )


def holds_credential(key: str) -> bool:
    """Whether code must not be given its value, lest it turn up in a path or a topic."""
    return _CREDENTIAL_KEY.search(key_words(key)) is not None


def relaxed(key: str) -> str:
    """Spring takes `base-url`, `baseUrl` and `BASE_URL` for one key."""
    return re.sub(r"[^a-z0-9]", "", key.lower())


def _safe_value(key: str, value: str, is_part: bool = False, depth: int = 0) -> str:
    """It is "" if nothing may be kept. With `is_part`, an address is known to refer to the key."""
    words, value = key_words(key), value.strip()
    if (of_route := route_value(key, value[:2000])) is not None:
        return of_route
    is_address = _ADDRESS_KEY.search(words) is not None
    # `token-uri` and `password-service.host` hold no secret, but `db.password.value` does.
    is_secret = _SECRET_WORD.search(words) is not None
    if is_secret and not (is_address or words.endswith((" port", " enabled"))):
        is_named = _NAME_KEY.search(words) or _CLEAR_ADDRESS.fullmatch(value[:300])
        if not is_named or _SECRET_WORD.search(key_words(re.split(r"[.:]|__", key)[-1])):
            return ""
    if not value or depth > _MAX_NESTING:
        return ""
    if is_address and (source := _CONFIG_IMPORT.match(value)):
        return source[0] + _safe_value(key, value[source.end() :], is_part, depth + 1)

    def placeholder(reference: Placeholder, is_whole: bool = False) -> str:
        if not _PLAIN_KEY.fullmatch(reference.key):
            return "${}"
        default = reference.default
        if default:
            own = _safe_value(reference.key, default, is_part or not is_whole, depth + 1)
            is_plain = is_whole and not _SECRET_WORD.search(key_words(reference.key))
            default = own or (is_plain and _safe_value(key, default, is_part, depth + 1)) or None
        return str(reference._replace(default=default))

    is_name = is_part or _NAME_KEY.search(words) or _GROUP_KEY.search(words)
    is_port, is_switch = words.endswith(("port", "ports")), _SWITCH_KEY.search(words)
    pieces = [piece for piece in pieces_of(value) if piece]
    if len(pieces) == 1 and isinstance(pieces[0], Placeholder):
        reference = placeholder(pieces[0], is_whole=True)
        is_wanted = is_address or is_name or is_port or is_switch or ":" in reference
        return reference if is_wanted else ""
    if is_port and re.fullmatch(r":?\d{1,5}", value):
        return value
    if is_switch and value.lower() in ("true", "false"):
        return value.lower()
    if is_address and (embedded := _WITHOUT_HOST.match(value)):
        return embedded[0]
    literal = "".join(piece for piece in pieces if isinstance(piece, str))
    if len(pieces) > 1 and literal.count("}") > literal.count("{"):
        return ""  # A password's `}` has closed the placeholder around it.
    is_clear = _CLEAR_ADDRESS.fullmatch(value[:300]) is not None
    is_domain = is_address and _DOMAIN.fullmatch(value)  # A cloud's hosts have random names.
    if not (is_clear or is_domain) and looks_random(
        re.split(r"[./]", literal.rpartition("@")[2])[0]
    ):
        return ""
    if is_name and not is_clear and _NAMES.fullmatch(literal) and not _has_pair(literal):
        return "".join(p if isinstance(p, str) else placeholder(p) for p in pieces)
    if not (is_address or is_clear or is_name):
        return ""
    has_secret_path = "secret" in words or re.search(
        r"(?i)hook.*http|http.*hook", f"{words} {value[:300]}"
    )
    return without_credentials(
        value, placeholder, lambda p: "" if has_secret_path else safe_path(p)
    )


def key_words(key: str) -> str:
    """`eureka.client.serviceUrl[0]` is `eureka client service url`."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", key)
    return " ".join(words).lower()


def _has_pair(text: str) -> bool:
    """Whether it could be `user:password`."""
    return re.search(r"(?<!classpath)(?<!file):(?!\d+(?:[,/]|$)|$)", text) is not None


def looks_random(text: str) -> bool:
    """Keys and tokens have long runs in which digits, or capitals, come again and again."""
    return any(
        len(re.findall(r"\d+", word)) > 2
        or (not word.isupper() and len(re.findall(r"[A-Z]", word)) * 3 > len(word))
        for word in _LONG_WORD.findall(text)
    )


def safe_path(path: str) -> str:
    """Some services take their key as a segment of the path."""
    segments = path.split("/")
    end = next((at for at, segment in enumerate(segments) if looks_random(segment)), None)
    return "/".join(segments[:end])


def _references(value: str) -> Iterator[str]:
    return (match[1] for match in re.finditer(r"\$\{([^:{}]+)", value))
