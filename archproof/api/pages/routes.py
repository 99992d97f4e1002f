"""The review pages over HTTP. The guard lets them through, so they authenticate here."""

import json
from collections.abc import Callable
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool

from archproof.api.pages import views
from archproof.api.pages.addresses import PREFIX, Served
from archproof.api.pages.rendering import content_policy, render
from archproof.api.pages.sessions import LIFETIME_SECONDS, Sessions
from archproof.api.principals import Principal
from archproof.api.responses import body_of
from archproof.api.statuses import status_of
from archproof.engine.context import RequestContext
from archproof.engine.retrying import retried_if_outdated
from archproof.model import ids
from archproof.model.errors import ArchproofError, unknown_name
from archproof.operations.registry import find
from archproof.operations.waivers import WaiverRequest, waive_as_shown

COOKIE = "archproof_session"
HOME = f"{PREFIX}/"
_AT = Served()
Form = dict[str, str]
router = APIRouter()


class _Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.sessions: Sessions = request.app.state.sessions
        self.session = request.cookies.get(COOKIE, "")
        by_header: Principal | None = request.state.principal
        self.principal = by_header or self.sessions.principal(self.session)

    @property
    def context(self) -> RequestContext:
        assert self.principal
        return self.principal.narrowed(self.request.app.state.context)

    def page(self, template: str, status: int = 200, **values: object) -> Response:
        shared = {
            "principal": self.principal,
            "csrf": self.sessions.csrf(self.session),
            "signed_in": self.principal and not self.request.state.principal,
        }
        headers = {
            "Content-Security-Policy": f"{content_policy()}; frame-ancestors 'none'",
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "same-origin",
            "Cache-Control": "no-store",
        }
        return HTMLResponse(render(template, _AT, **shared | values), status, headers)

    def answer(self, respond: Callable[[], Response]) -> Response:
        try:
            return respond()
        except ArchproofError as error:
            return self.page("failure", status_of(error), error=error)

    async def submit(self, handle: Callable[["_Visit", Form], Response]) -> Response:
        form = dict(parse_qsl((await body_of(self.request)).decode("ascii", "replace")))
        if not self.sessions.accepts(self.session, form.get("csrf", "")):
            message = "this form is out of date, or came from another site. Reload its page"
            return self.page("failure", 403, error=ArchproofError("forbidden", message))
        return await run_in_threadpool(self.answer, lambda: handle(self, form))


@router.get("/")
@router.get(PREFIX)
def _home() -> Response:
    return RedirectResponse(HOME)


@router.get(PREFIX + "/{name:path}")
def _page(name: str, request: Request) -> Response:
    visit = _Visit(request)

    def respond() -> Response:
        if visit.principal is None:
            here = f"{request.url.path}?{request.url.query}".rstrip("?")
            return visit.page("login", 401, destination=here, refused=False)
        if name not in views.PAGES:
            raise unknown_name("not_found", "page", name, views.PAGES)
        view = views.PAGES[name]
        values = retried_if_outdated(view)(visit.context, request.query_params)
        return visit.page(view.__name__, 200, **values)

    return visit.answer(respond)


@router.post(PREFIX + "/{name}")
async def _form(name: str, request: Request) -> Response:
    if name not in FORMS:
        raise unknown_name("not_found", "form", name, FORMS)
    return await _Visit(request).submit(FORMS[name])


def _login(visit: _Visit, form: Form) -> Response:
    wanted = form.get("destination", "")
    is_a_page = wanted.startswith(HOME) and wanted.partition("?")[0][len(HOME) :] in views.PAGES
    destination = wanted if is_a_page else HOME
    session = visit.sessions.sign_in(form.get("token", ""))
    if session is None:
        return visit.page("login", 401, destination=destination, refused=True)
    response = RedirectResponse(destination, 303)
    # Behind a proxy that ends TLS, only the browser's Origin says that the page is secure.
    is_secure = visit.request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        COOKIE, session, LIFETIME_SECONDS, path=PREFIX, secure=is_secure, httponly=True
    )
    return response


def _logout(visit: _Visit, form: Form) -> Response:
    visit.sessions.sign_out(visit.session)
    response = RedirectResponse(HOME, 303)
    response.delete_cookie(COOKIE, PREFIX)
    return response


def _waive(visit: _Visit, form: Form) -> Response:
    identifier = form.get("violation_id", "")
    page = _AT.to("violation", id=identifier) or HOME
    if visit.principal is None:
        return visit.page("login", 401, destination=page, refused=False)
    request = {key: form.get(key) for key in ("violation_id", "owner", "reason", "expires_at")}
    request["repo_id"] = [*ids.split(identifier), ""][1]
    try:
        visit.principal.require("write", "form")
        parsed = find("manage_waiver").parse(json.dumps(request))
        assert isinstance(parsed, WaiverRequest)
        waive_as_shown(parsed, visit.context, form.get("shown", ""))
    except ArchproofError as error:
        # The page comes back with what was typed.
        values = views.violation(visit.context, {"id": identifier})
        return visit.page(
            "violation", status_of(error), **values | {"form": form, "problem": error}
        )
    return RedirectResponse(page, 303)


FORMS = {"login": _login, "logout": _logout, "waive": _waive}
