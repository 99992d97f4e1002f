"""Sends an operation to the server at ARCHPROOF_URL, and falls back to a local answer."""

import json
import os
import sys
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from archproof.cli.terminal import print_lines
from archproof.engine.context import RequestContext
from archproof.engine.repositories import Repository, current_repository
from archproof.engine.specs import load_spec
from archproof.graph.ownership import lives_here
from archproof.model.errors import ArchproofError, unknown_name
from archproof.model.remotes import short_ids
from archproof.operations.registry import Operation
from archproof.operations.wire import base
from archproof.operations.wire.paging import MAX_LIMIT
from archproof.operations.wire.targets import RepoRequest

TIMEOUT_SECONDS = 900
_UNAVAILABLE = (502, 503, 504)
_ABOUT_THE_PROGRAM = ("capabilities", "manifest")
Answer = dict[str, Any]


class Unreachable(Exception):
    pass


class _NoRedirects(HTTPRedirectHandler):
    """A redirect would carry the token to another host."""

    def redirect_request(self, *arguments: object) -> None:
        return None


def ask_server(
    url: str, operation: Operation, request: base.Request, context: RequestContext
) -> Answer:
    """The answer may be a failure, in the server's own words."""
    try:
        return _about_this_checkout(url, operation, request, context)
    except Unreachable as error:
        cause = f"the server at {url} is unreachable ({error})"
    context = context.embedded()  # the platform's store may be why the server cannot answer
    try:
        _require_local_answer(operation, request, context)
        answer = operation.run(request, context).as_json()
    except ArchproofError as error:
        message = f"{cause}, and this cannot be answered locally: {error.message}"
        raise ArchproofError("unavailable", message, error.span) from None
    message = f"{cause}, so this was answered locally, without its waivers and other repositories"
    return _warned(answer, "answered_locally", message)


def post(url: str, name: str, body: object) -> Answer:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.netloc or "@" in parts.netloc:
        message = "ARCHPROOF_URL must be http://HOST[:PORT] or https://…, without credentials"
        raise ArchproofError("invalid_request", message)
    headers = {"Content-Type": "application/json"}
    if token := os.environ.get("ARCHPROOF_TOKEN", "").strip():
        if not (token.isascii() and token.isprintable()):
            raise ArchproofError("invalid_request", "ARCHPROOF_TOKEN is not printable ASCII")
        headers["Authorization"] = f"Bearer {token}"
    request = Request(f"{url.rstrip('/')}/v1/{name}", json.dumps(body).encode(), headers)
    try:
        try:
            response = build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS)
        except HTTPError as error:
            response = error
        with response:
            status, answer = response.status, _protocol_answer(response.read())
    except (OSError, HTTPException) as error:
        raise Unreachable(getattr(error, "reason", error)) from None
    if status in _UNAVAILABLE:
        raise Unreachable(answer["error"]["message"] if answer else f"HTTP {status}")
    if answer is None:
        message = f"{url} answered HTTP {status}, and not as an archproof server does"
        raise ArchproofError("unavailable", message)
    return answer


def _protocol_answer(content: bytes) -> Answer | None:
    try:
        answer = json.loads(content)
    except ValueError:
        return None
    return answer if isinstance(answer, dict) and "protocol_version" in answer else None


def _about_this_checkout(
    url: str, operation: Operation, request: base.Request, context: RequestContext
) -> Answer:
    """A request that names no repository means the one in which the command runs."""
    body = request.model_dump(mode="json", by_alias=True, exclude_unset=True)
    here = current_repository(context) if _leaves_repository_open(request) else None
    if here is None or not (here.checkout.git or here.has_spec()):
        return post(url, operation.name, body)
    # The list comes first, since a server would take an unknown name to mean its own checkout.
    listed = post(url, "list_repos", {"limit": MAX_LIMIT})
    if "error" in listed:
        return listed
    answer = post(url, operation.name, {**body, "repo_id": _name_among(listed["repos"], here)})
    if "passed" in answer and "commit" in answer and not (body.get("repo") or {}).get("ref"):
        message = f"The server judged commit {answer['commit'][:12]}, not this working tree"
        return _warned(answer, "not_the_working_tree", message)
    return answer


def _name_among(known: list[Answer], here: Repository) -> str:
    names: list[str] = [repo["repo_id"] for repo in known]
    by_root = [e for e in known if e.get("root") == str(here.checkout.root)]
    name, origin = here.repo_id.casefold(), (here.origin or "").casefold()
    # An id can be the end of another repository's path.
    known = [e for e in known if name not in short_ids(e.get("origin", "").casefold())]
    by_name = (e for e in known if e["repo_id"].casefold() == name)
    paths = filter(None, [origin, *short_ids(origin)])
    by_origin = (e for path in paths for e in known if _is_stored_at(e, path, path == origin))
    for entry in (*by_root, *by_name, *by_origin):
        return str(entry["repo_id"])
    raise unknown_name("unknown_repository", "repository on the server:", here.repo_id, names)


def _is_stored_at(entry: Answer, path: str, is_whole: bool) -> bool:
    """Only a folder's origin may have been stored short: that of a URL is always whole."""
    return entry.get("origin", "").casefold() == path and (is_whole or "url" not in entry)


def _leaves_repository_open(request: base.Request) -> bool:
    if not isinstance(request, RepoRequest) or request.spans_repositories or request.repo_id:
        return False
    return not (request.repo and (request.repo.repo_id or request.repo.root))


def _require_local_answer(
    operation: Operation, request: base.Request, context: RequestContext
) -> None:
    if operation.name in _ABOUT_THE_PROGRAM:
        return
    if operation.access_for(request) != "read":
        raise ArchproofError("unavailable", "it changes what the server holds")
    if not isinstance(request, RepoRequest) or request.spans_repositories:
        raise ArchproofError("unavailable", "it needs the server's repositories")
    revision = request.revision(context)
    spec = load_spec(revision)
    for component in spec.components.values():
        if not lives_here(spec, component, revision.repository.names):
            raise ArchproofError("unavailable", f"'{component.name}' lives in another repository")


def _warned(answer: Answer, code: str, message: str) -> Answer:
    print_lines([[("warning: ", "yellow"), message]], sys.stderr)
    if "warnings" in answer:
        answer["warnings"].insert(0, {"code": code, "message": message})
    return answer
