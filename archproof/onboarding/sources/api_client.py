"""Reads the paged JSON API of a git host, within its rate limits.

The token goes only to the API's own scheme, host and port. No message quotes an answer or a
library's error, since either could repeat the token.
"""

import logging
import time
from collections.abc import Iterator, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import TypeVar

import httpx2
from pydantic import TypeAdapter, ValidationError

from archproof import __version__, settings
from archproof.model.errors import ArchproofError, ErrorCode
from archproof.source.credentials import CREDENTIALS_VARIABLE, TOKEN_VARIABLE

T = TypeVar("T")

WAIT_VARIABLE = "ARCHPROOF_RATE_WAIT_SECONDS"
_TIMEOUT_SECONDS = 60
_MOST_ATTEMPTS = 6  # for one page, with its redirects
_MOST_PAGES = 1000
_UNSTATED_WAIT_SECONDS = 60  # GitHub asks for this much, and for more after each refusal
_log = logging.getLogger(__name__)


class RefusedError(ArchproofError):
    """The host has no such thing, or does not show it to this token."""


class ApiClient:
    def __init__(self, base_url: str, token: str | None, headers: Mapping[str, str]) -> None:
        self.has_token = bool(token)
        self._base = httpx2.URL(f"{base_url}/")
        self._headers = {**headers, "User-Agent": f"archproof/{__version__}"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"
        self._seconds_left = settings.number(WAIT_VARIABLE, 600)
        self._due_pause = 0.0
        self._client = httpx2.Client(timeout=_TIMEOUT_SECONDS, follow_redirects=False)

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, shape: type[T]) -> T:
        return self._parsed(self._response(self._base.join(path)), shape)

    def pages(self, path: str, shape: type[list[T]]) -> Iterator[T]:
        """Yields the items of every page. A list is whole, or it raises."""
        url, seen = self._base.join(path), set[httpx2.URL]()
        while url not in seen and len(seen) < _MOST_PAGES:
            seen.add(url)
            response = self._response(url)
            yield from self._parsed(response, shape)
            if "next" not in response.links:
                return
            url = self._on_this_host(response, response.links["next"]["url"])
        raise self._failure(f"gives pages in a circle, or more than {_MOST_PAGES:,} of them")

    def _response(self, url: httpx2.URL) -> httpx2.Response:
        for attempt in range(_MOST_ATTEMPTS):
            self._pause()
            try:
                response = self._client.get(url, headers=self._headers)
            except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
                raise self._failure(f"cannot be reached ({type(error).__name__})") from None
            # The last request that a limit allows succeeds, and already names the reset.
            self._due_pause = _stated_pause(response.headers)
            if response.is_success:
                return response
            if response.has_redirect_location:
                url = self._on_this_host(response, response.headers["location"])
            elif _is_rate_limited(response):
                self._due_pause = self._due_pause or _UNSTATED_WAIT_SECONDS * 2**attempt
            elif response.is_server_error:
                self._due_pause = self._due_pause or 2**attempt
            else:
                raise self._refusal(response)
        code: ErrorCode = "rate_limited" if _is_rate_limited(response) else "clone_failed"
        raise self._failure(f"answered HTTP {response.status_code} again and again", code)

    def _pause(self) -> None:
        seconds, self._due_pause = self._due_pause, 0
        if seconds > self._seconds_left:
            problem = f"asks for a pause of {seconds:.0f} seconds, which is past {WAIT_VARIABLE}"
            advice = "Try again then" if self.has_token else "A token raises the rate limit"
            raise self._failure(f"{problem}. {advice}", "rate_limited")
        if seconds:
            _log.warning("waiting %.0f s, as %s asks", seconds, self._base.host)
            self._seconds_left -= seconds
            time.sleep(seconds)

    def _on_this_host(self, response: httpx2.Response, reference: str) -> httpx2.URL:
        try:
            url = response.url.join(reference)
        except (httpx2.InvalidURL, ValueError):
            raise self._failure("points to an address that is not valid") from None
        if url.userinfo or (url.scheme, url.netloc) != (self._base.scheme, self._base.netloc):
            problem = "points to another scheme, host or port, which is not followed"
            raise self._failure(f"{problem}. Name the host as it names itself")
        return url

    def _parsed(self, response: httpx2.Response, shape: type[T]) -> T:
        try:
            return TypeAdapter(shape).validate_json(response.content)
        except ValidationError:
            raise self._failure("does not answer as this kind of host does") from None

    def _refusal(self, response: httpx2.Response) -> ArchproofError:
        advice = f"If it is private, give a token in {CREDENTIALS_VARIABLE} or {TOKEN_VARIABLE}"
        if self.has_token:
            advice = "Check the name, and that the token is valid and may read it"
        message = f"the API at {self._base} answered HTTP {response.status_code}. {advice}"
        is_hidden = response.status_code in (403, 404)
        return (RefusedError if is_hidden else ArchproofError)("clone_failed", message)

    def _failure(self, problem: str, code: ErrorCode = "clone_failed") -> ArchproofError:
        return ArchproofError(code, f"the API at {self._base} {problem}")


def _is_rate_limited(response: httpx2.Response) -> bool:
    """GitHub also uses 403, and tells a secondary limit from a lack of rights only in words."""
    if response.status_code != 403:
        return response.status_code == 429
    return bool(_stated_pause(response.headers)) or "rate limit" in response.text.lower()


def _stated_pause(headers: httpx2.Headers) -> float:
    """Returns the seconds that the host asks for, by its own clock, or 0 if it names none."""
    now = _epoch_of(headers.get("date", "")) or time.time()
    retry_after = headers.get("retry-after", "")
    ends = [now + float(retry_after) if retry_after.isdecimal() else _epoch_of(retry_after)]
    for prefix in ("x-ratelimit", "ratelimit"):  # GitHub's, and GitLab's
        reset = headers.get(f"{prefix}-reset", "")
        if headers.get(f"{prefix}-remaining") == "0" and reset.isdecimal():
            ends.append(float(reset))
    return max((max(end - now, 1) for end in ends if end), default=0)


def _epoch_of(http_date: str) -> float | None:
    parts = parsedate_tz(http_date)
    return mktime_tz(parts) if parts else None
