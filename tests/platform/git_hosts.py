"""A loopback stand-in for GitHub Enterprise Server and GitLab, after their REST documentation.

It lists repositories in pages with `Link` headers, and serves them by git's plain HTTP protocol.
"""

import base64
import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.platform.remotes import serving_http
from tests.support import commit, git

TOKEN = "t0ken-that-must-not-leak"
PAGE_SIZE = 2  # a host may give fewer than it was asked for
_WITHOUT_A_TOKEN = ("id", "path_with_namespace", "default_branch")  # GitLab's "simple" fields


class GitHost:
    def __init__(self, folder):
        self.url, self.folder, self.is_private = "", folder, False
        self.repositories = []
        self.requests = []  # each path, with its Authorization header
        self.replies = []  # (part of a path, status, headers, body): each is given once instead

    def add(self, name, files=None, **fields):
        """Without files, the repository is empty."""
        number = len(self.repositories) + 1
        self.repositories.append({"id": number, "name": name, "is_empty": not files, **fields})
        return files and self.push(name, files)

    def named(self, name):
        return next((each for each in self.repositories if each["name"] == name), None)

    def root(self, name):
        return self.folder / str(self.named(name)["id"])

    def push(self, name, files):
        made = commit(self.root(name), files)
        git(self.root(name), "update-server-info")
        return made

    def answer(self, target, authorization):
        self.requests.append((target, authorization))
        if reply := next((reply for reply in self.replies if reply[0] in target), None):
            self.replies.remove(reply)
            return reply[1:]
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        if ".git/" in path:
            return self._git_file(*path[1:].split(".git/", 1), authorization)
        if authorization not in (None, f"Bearer {TOKEN}"):
            return 401, {}, {"message": "Bad credentials"}
        match path.split("/")[2:] if authorization or not self.is_private else []:
            case ["v3", "users", login]:
                return (
                    200,
                    {},
                    {"login": login, "type": "Organization" if login == "acme" else "User"},
                )
            case ["v3", "user"]:
                return 200, {}, {"login": "ada"}
            case ["v3", "orgs" | "users", owner, "repos"]:
                return self._page(path, query, map(_on_github, self._below(owner)))
            case ["v3", "user", "repos"]:
                return self._page(path, query, map(_on_github, self._below("ada")))
            case ["v3", "repos", owner, name, "branches"]:
                is_empty = self.named(f"{owner}/{name}")["is_empty"]
                return 200, {}, [] if is_empty else [{"name": "main"}]
            case ["v4", "groups", group, "projects"]:
                return self._page(path, query, self._projects(unquote(group), query, authorization))
        return 404, {}, {"message": "Not Found"}

    def _below(self, owner):
        return [each for each in self.repositories if each["name"].startswith(f"{owner}/")]

    def _projects(self, group, query, authorization):
        for project in map(_on_gitlab, self._below(group)):
            is_direct = project["path_with_namespace"].rpartition("/")[0] == group
            is_filtered = query.get("archived") not in (None, json.dumps(project["archived"]))
            if (is_direct or query.get("include_subgroups") == "true") and not is_filtered:
                yield project if authorization else {key: project[key] for key in _WITHOUT_A_TOKEN}

    def _page(self, path, query, items):
        items, page = list(items), int(query.get("page", 1))
        following = f"{self.url}{path}?{urlencode({**query, 'page': page + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if len(items) > page * PAGE_SIZE else {}
        return 200, headers, items[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]

    def _git_file(self, name, path, authorization):
        given = base64.b64decode((authorization or "").removeprefix("Basic ")).decode()
        if self.is_private and not given.endswith(f":{TOKEN}"):
            return 401, {"WWW-Authenticate": 'Basic realm="git"'}, b""
        if self.named(name) and (file := self.root(name) / ".git" / path).is_file():
            return 200, {}, file.read_bytes()
        return 404, {}, b""


def _on_github(repository):
    states = {state: repository.get(state, False) for state in ("archived", "fork", "disabled")}
    # The size of a repository that was just pushed is 0 too.
    return {"id": repository["id"], "full_name": repository["name"], "size": 0, **states}


def _on_gitlab(repository):
    return {
        "id": repository["id"],
        "path_with_namespace": repository["name"],
        "default_branch": None if repository["is_empty"] else "main",
        "empty_repo": repository["is_empty"],
        "archived": repository.get("archived", False),
        **({"forked_from_project": {"id": 99}} if repository.get("fork") else {}),
    }


@contextmanager
def git_host(folder):
    host = GitHost(folder)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = host.answer(self.path, self.headers["Authorization"])
            content = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response_only(status)
            for name, value in {**headers, "Content-Length": len(content)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    with serving_http(Handler) as host.url:
        yield host


def give_token(monkeypatch, host, token=TOKEN):
    monkeypatch.setenv("ARCHPROOF_GIT_TOKEN", token)
    monkeypatch.setenv("ARCHPROOF_GIT_TOKEN_URL", host.url)


def outcomes(answer):
    return {r["name"]: (r["status"], r.get("reason")) for r in answer["repositories"]}
