"""Who is signed in to the pages, and the proof that a form came from one of them."""

import hmac
import secrets
import time

from archproof.api.callers import Principal
from archproof.api.tokens import Tokens, digest

LIFETIME_SECONDS = 12 * 3600
_MOST = 10_000


class Sessions:
    """The cookie holds a random id, so that the token itself is never kept in a browser."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._key = secrets.token_bytes(32)
        self._open: dict[str, tuple[str, float]] = {}  # the token's hash, and when it ends

    def sign_in(self, token: str) -> str | None:
        if self._tokens.principal(hashed := digest(token.strip())) is None:
            return None
        session = secrets.token_urlsafe(32)
        self._open[session] = hashed, time.monotonic() + LIFETIME_SECONDS
        if len(self._open) > _MOST:
            del self._open[next(iter(self._open))]
        return session

    def sign_out(self, session: str) -> None:
        self._open.pop(session, None)

    def principal(self, session: str) -> Principal | None:
        """The token is looked up each time, so revoking it ends its sessions."""
        hashed, until = self._open.get(session, ("", 0.0))
        return self._tokens.principal(hashed) if time.monotonic() < until else None

    def csrf(self, session: str) -> str:
        return hmac.new(self._key, session.encode("utf-8", "replace"), "sha256").hexdigest()

    def accepts(self, session: str, csrf: str) -> bool:
        return hmac.compare_digest(self.csrf(session).encode(), csrf.encode("utf-8", "replace"))
