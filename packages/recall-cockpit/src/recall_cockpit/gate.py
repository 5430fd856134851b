"""What every request passes before it reaches a route: Host, Origin, the token, and for a change CSRF."""

import secrets

from starlette.datastructures import MutableHeaders, QueryParams
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

ADDRESS = "127.0.0.1"
LANDING = "/memory"
MAX_FORM_BYTES = 1 << 20

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Under `no-referrer`, browsers send `Origin: null` with our own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Access:
    """The secrets of one run. They are never written down."""

    def __init__(self, port: int) -> None:
        self.host = ADDRESS if port == 80 else f"{ADDRESS}:{port}"
        self.origin = f"http://{self.host}"
        # Browsers do not keep cookies apart by port, so two cockpits would sign each other out.
        self.cookie_name = f"recall-cockpit-{port}"
        self.token, self.cookie, self.csrf = (secrets.token_urlsafe(32) for _ in range(3))
        self.entrance = f"{self.origin}{LANDING}?token={self.token}"


class Gate:
    """Checks each request. It wraps the whole application, so that no route or error page is left out."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "http":
            answer = await self._own_answer(Request(scope, receive))
            await (answer or self._app)(scope, receive, send_with_headers)

    async def _own_answer(self, request: Request) -> Response | None:
        """Return a refusal or the sign-in redirect, or None to let the request through."""
        access, is_reading = self._access, request.method in ("GET", "HEAD")
        if request.headers.getlist("host") != [access.host]:  # another name for this address is DNS rebinding
            return PlainTextResponse(f"The cockpit answers only at {access.origin}.", 403)
        if not self._is_from_here(request, is_reading):
            return PlainTextResponse("The cockpit takes no requests from other pages.", 403)
        if is_reading and _is_same(request.query_params.get("token"), access.token):
            return self._welcome(request)
        if not _is_same(request.cookies.get(access.cookie_name), access.cookie):
            return PlainTextResponse(
                "Open the address that `recall ui` printed. Each run has a new one.", 401
            )
        request.state.form = form = QueryParams() if is_reading else await _form_of(request)
        if form is None:
            return PlainTextResponse("That form is too large, or did not arrive whole.", 413)
        if not (is_reading or _is_same(form.get("csrf"), access.csrf)):
            return PlainTextResponse("That form is not from this run of the cockpit. Reload the page.", 403)
        return None

    def _welcome(self, request: Request) -> Response:
        response: Response = RedirectResponse(LANDING, 303)
        # As from a terminal in the browser. A redirect would still count as that site's, and lack the cookie.
        if request.headers.get("sec-fetch-site") == "cross-site":
            response = PlainTextResponse("Opening the cockpit.", headers={"Refresh": f"0; url={LANDING}"})
        response.set_cookie(self._access.cookie_name, self._access.cookie, httponly=True, samesite="strict")
        return response

    def _is_from_here(self, request: Request, is_reading: bool) -> bool:
        # Another port of this address is the same site, so the cookie's SameSite does not keep it out.
        is_from_a_page = request.headers.get("sec-fetch-site") in ("same-site", "cross-site")
        if is_from_a_page and request.headers.get("sec-fetch-dest") != "document":
            return False
        origin = request.headers.get("origin")
        return origin == self._access.origin or (is_reading and origin is None)


def _is_same(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), secret.encode())


async def _form_of(request: Request) -> QueryParams | None:
    body = b""
    try:
        async for chunk in request.stream():
            if len(body := body + chunk) > MAX_FORM_BYTES:
                return None
    except ClientDisconnect:
        return None
    return QueryParams(body)
