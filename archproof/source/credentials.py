"""The secrets for git hosts. git decides which host each belongs to, for fetches and for APIs."""

import os
import re
from pathlib import Path

from archproof.model.errors import ArchproofError
from archproof.source.git import Git

CREDENTIALS_VARIABLE = "ARCHPROOF_GIT_CREDENTIALS"
TOKEN_VARIABLE = "ARCHPROOF_GIT_TOKEN"
TOKEN_SITE_VARIABLE = "ARCHPROOF_GIT_TOKEN_URL"
# git's helpers read the secret themselves, so it is in no argument and no message of ours. Only
# `get` is passed on: git would otherwise erase an entry that a server refused once.
_HELPER = '!f() {{ test "$1" != get || {}; }}; f'
_FROM_FILE = _HELPER.format(f'git credential-store --file "${CREDENTIALS_VARIABLE}" get')
_FROM_VARIABLE = _HELPER.format(
    f'printf "username=x-access-token\\npassword=%s\\n" "${TOKEN_VARIABLE}"'
)
_SITE = re.compile(r"https?://[\w.:\[\]-]+")


def credential_options() -> list[str]:
    """git's options for the secrets that the environment names. The variable wins on its host."""
    helpers = []
    if os.environ.get(CREDENTIALS_VARIABLE):
        helpers += [("credential", ""), ("credential", _FROM_FILE)]
    if os.environ.get(TOKEN_VARIABLE):
        section = f"credential.{_site_of_token()}"
        helpers += [(section, ""), (section, _FROM_VARIABLE)]
    return [word for section, helper in helpers for word in ("-c", f"{section}.helper={helper}")]


def _site_of_token() -> str:
    site = os.environ.get(TOKEN_SITE_VARIABLE, "").strip().rstrip("/")
    if not _SITE.fullmatch(site):
        message = f"{TOKEN_SITE_VARIABLE} must name the one host that {TOKEN_VARIABLE} is for"
        raise ArchproofError("invalid_request", f"{message}, such as https://github.com")
    return site


def token_for(url: str) -> str | None:
    """Returns the password that a fetch from this host would send. git's own helpers are unused."""
    never_prompt = ["-c", "credential.helper=!echo quit=1 #"]
    options = ["-c", "credential.helper=", *credential_options(), *never_prompt]
    question = f"url={url}\n\n".encode()
    answer = Git(Path("/")).run(*options, "credential", "fill", stdin=question, accept=(0, 128))
    password = re.search(rb"^password=(.*)", answer, re.M)
    return password[1].strip().decode("latin-1") if password else None


def without_token(text: str, url: str) -> str:
    """git prints what a host answers, and a host or its proxy may repeat the token there."""
    token = token_for(url) if url.startswith("http") and credential_options() else None
    return text.replace(token, "***") if token else text
