"""Asks each service that the environment names whether it answers. Reports hold no secret."""

import json
import os
import ssl
import threading
import time
from collections.abc import Callable
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

from archproof import settings
from archproof.cli.remote import Unreachable, post
from archproof.engine.services import server_extra
from archproof.model.errors import ArchproofError

TIMEOUT_SECONDS = 3.0

Problem = tuple[str, str]  # a problem, and its fix


class ServiceStatus(NamedTuple):
    name: str
    address: str
    problem: str | None = None
    fix: str | None = None


def probe_services() -> list[ServiceStatus]:
    """Asks all at once, in threads, since a DNS look-up ignores the socket's timeout."""
    probes = {
        "ARCHPROOF_URL": ("The server", _server),
        "ARCHPROOF_NEO4J_URI": ("Neo4j", _neo4j),
        "ARCHPROOF_REDIS_URL": ("Redis", _redis),
    }
    statuses: dict[str, ServiceStatus] = {}

    def ask(variable: str, probe: Callable[[str], Problem | None]) -> None:
        try:
            problem = probe(os.environ[variable])
        except ArchproofError as error:
            problem = error.message, "Correct that, and ask again."
        except Exception as error:  # its text may quote the URL, and the password in that
            problem = f"cannot be asked ({type(error).__name__})", f"Check the form of {variable}."
        statuses[variable] = ServiceStatus(*statuses[variable][:2], *(problem or ()))

    threads = []
    for variable, (name, probe) in probes.items():
        if url := os.environ.get(variable):
            silence = f"gave no answer in {TIMEOUT_SECONDS:g} seconds"
            statuses[variable] = ServiceStatus(name, _address(url), silence, _start_it(variable))
            threads.append(threading.Thread(target=ask, args=(variable, probe), daemon=True))
            threads[-1].start()
    deadline = time.monotonic() + TIMEOUT_SECONDS
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    return list(statuses.values())


def _address(url: str) -> str:
    scheme, separator, rest = url.partition("://")
    try:
        return f"{scheme}://{urlsplit('//' + rest.rpartition('@')[2]).netloc}" if separator else "?"
    except ValueError:
        return "?"


def _start_it(variable: str) -> str:
    return f"Start it, or correct {variable}."


def _server(url: str) -> Problem | None:
    try:
        error = post(url, "capabilities", {}).get("error")
    except Unreachable as cause:
        return f"is unreachable ({cause})", _start_it("ARCHPROOF_URL")
    except ArchproofError as refusal:
        return refusal.message.replace(url, "it"), "Correct ARCHPROOF_URL or ARCHPROOF_TOKEN."
    if error:
        is_about_token = error["code"] in ("unauthorized", "forbidden")
        fix = "Set ARCHPROOF_TOKEN to one of its tokens." if is_about_token else "Read its log."
        return f"refuses: {error['message']}", fix
    if failing := _failing_behind(url):
        return f"cannot reach its {' or its '.join(failing)}", "Run `archproof doctor` on its host."
    return None


def _failing_behind(url: str) -> list[str]:
    try:
        answer = urlopen(f"{url.rstrip('/')}/readyz", timeout=TIMEOUT_SECONDS)
    except HTTPError as error:
        answer = error
    with answer:
        checks = json.load(answer) if answer.status in (200, 503) else {}
    return [name for name, works in checks.items() if works is False]


def _neo4j(uri: str) -> Problem | None:
    with server_extra():
        from neo4j import GraphDatabase, exceptions

    login = settings.neo4j()
    auth = (login.user, login.password) if login and login.password else None
    try:
        with GraphDatabase.driver(uri, auth=auth, connection_timeout=TIMEOUT_SECONDS) as driver:
            driver.verify_connectivity()
    except exceptions.AuthError:
        return "refuses the login", "Correct ARCHPROOF_NEO4J_USER or ARCHPROOF_NEO4J_PASSWORD."
    except (exceptions.ServiceUnavailable, OSError):
        return "is unreachable", _start_it("ARCHPROOF_NEO4J_URI")
    return None


def _redis(url: str) -> Problem | None:
    with server_extra():
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

    settings.require_safe_redis_url(url)
    limits = {"socket_timeout": TIMEOUT_SECONDS, "retry": Retry(NoBackoff(), 0)}
    try:
        with redis.Redis.from_url(url, **limits) as client:
            client.ping()
    except redis.AuthenticationError:
        return "refuses the login", "Correct the password in ARCHPROOF_REDIS_URL."
    except (redis.ConnectionError, redis.TimeoutError) as error:
        if isinstance(cause := error.__context__, ssl.SSLCertVerificationError):
            fix = "Use the host name that it is for, and ?ssl_ca_certs=FILE for a private issuer."
            return f"has a certificate that is not trusted ({cause.verify_message})", fix
        return "is unreachable", _start_it("ARCHPROOF_REDIS_URL")
    if not settings.redis_url():
        return "answers, but is not used", "Set ARCHPROOF_NEO4J_URI too: jobs are kept there."
    return None
