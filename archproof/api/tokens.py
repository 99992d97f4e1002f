"""A server's tokens. Only their hashes are kept, in one file of the data folder."""

import hashlib
import os
import secrets
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from archproof.api.principals import Principal
from archproof.exemptions.instants import format_instant
from archproof.model.errors import ArchproofError, unknown_name
from archproof.operations.registry import Access
from archproof.source.writing import update

FILE_NAME = "tokens.json"
FORMAT_VERSION = 1
BOOTSTRAP_VARIABLE = "ARCHPROOF_ADMIN_TOKEN"
_SHORTEST_BOOTSTRAP = 20


class Token(BaseModel):
    # A misspelt `repo_ids` must not read as "every repository".
    model_config = ConfigDict(extra="forbid")

    name: str
    # A fast hash is enough, since the secret is random and too long to guess.
    sha256: str
    scope: Access
    repo_ids: list[str] | None
    created_at: str


class _File(BaseModel):
    version: Literal[1] = 1
    tokens: list[Token] = []


class Tokens:
    """The file is read for each request, so a new or revoked token counts at once."""

    def __init__(self, folder: Path) -> None:
        self._folder = Path(os.path.realpath(folder))
        self._were_used = False
        self._bootstrap = os.environ.get(BOOTSTRAP_VARIABLE) or None
        if self._bootstrap and len(self._bootstrap) < _SHORTEST_BOOTSTRAP:
            message = f"{BOOTSTRAP_VARIABLE} needs at least {_SHORTEST_BOOTSTRAP} characters"
            raise ArchproofError("invalid_request", message)

    def in_use(self) -> bool:
        """Stays true once it has been true: revoking the last token must not open the server."""
        self._were_used = self._were_used or bool(self._bootstrap) or self._read() is not None
        return self._were_used

    def all(self) -> list[Token]:
        return self._parse(self._read())

    def principal(self, hashed: str) -> Principal | None:
        """Returns the holder of the token that has this `digest`."""
        if self._bootstrap and secrets.compare_digest(hashed, digest(self._bootstrap)):
            return Principal("admin", "admin")
        for token in self.all():
            if secrets.compare_digest(hashed.encode(), token.sha256.encode()):
                limit = None if token.repo_ids is None else frozenset(token.repo_ids)
                return Principal(token.name, token.scope, limit)
        return None

    def create(self, name: str, scope: Access, repo_ids: Sequence[str] | None = None) -> str:
        """Returns the secret, which cannot be had again."""
        if not name.strip() or not name.isprintable():
            raise ArchproofError("invalid_request", "a token needs a printable name")
        secret = f"apt_{secrets.token_urlsafe(32)}"
        token = Token(
            name=name,
            sha256=digest(secret),
            scope=scope,
            repo_ids=None if repo_ids is None else sorted(set(repo_ids)),
            created_at=format_instant(datetime.now(UTC)),
        )

        def add(tokens: list[Token]) -> list[Token]:
            if any(other.name == name for other in tokens):
                raise ArchproofError("invalid_request", f"a token called '{name}' exists already")
            return [*tokens, token]

        self._change(add)
        return secret

    def revoke(self, name: str) -> None:
        def remove(tokens: list[Token]) -> list[Token]:
            if name not in (names := [token.name for token in tokens]):
                raise unknown_name("invalid_request", "token", name, names)
            return [token for token in tokens if token.name != name]

        self._change(remove)

    def _change(self, change: Callable[[list[Token]], list[Token]]) -> None:
        def rewrite(content: bytes | None) -> bytes:
            return _File(tokens=change(self._parse(content))).model_dump_json(indent=2).encode()

        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f"cannot make the folder {self._folder}: {error.strerror}"
            raise ArchproofError("write_failed", message) from error
        update(self._folder, FILE_NAME, rewrite)

    def _read(self) -> bytes | None:
        try:
            return (self._folder / FILE_NAME).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            message = f"cannot read {FILE_NAME}: {error.strerror}"
            raise ArchproofError("store_failed", message) from error

    @staticmethod
    def _parse(content: bytes | None) -> list[Token]:
        try:
            return [] if content is None else _File.model_validate_json(content).tokens
        except ValidationError as error:
            first = error.errors()[0]
            cause = " ".join([*map(str, first["loc"]), first["msg"]])
            message = f"{FILE_NAME} is damaged, or is from a newer archproof: {cause}"
            raise ArchproofError("store_failed", message) from None


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode("utf-8", "replace")).hexdigest()
