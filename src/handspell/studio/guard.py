"""Who may call the studio. Any web page can make a browser send requests to loopback, so that alone is no guard."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 1_000_000_000
MAX_BODY_BYTES = 100_000
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
}


class Guard:
    """Checks Host, Origin, the token and the size of the body before the app sees a request."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        limit, received = MAX_UPLOAD_BYTES if scope["path"] == "/api/read" else MAX_BODY_BYTES, 0
        too_large = f"the request is over the limit of {limit:,} bytes"

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit:
                raise HTTPException(413, too_large)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(request)
        if not refusal and int(request.headers.get("content-length", 0)) > limit:
            refusal = 413, too_large
        if refusal and scope["type"] == "websocket":
            return await send({"type": "websocket.close"})
        if refusal:
            return await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, with_headers)
        if self._token and scope["path"] == "/" and "token" in request.query_params:
            return await self._sign_in(request)(scope, receive, with_headers)
        return await self._app(scope, counted, with_headers)

    def _refusal(self, request: HTTPConnection) -> tuple[int, str] | None:
        headers, host = request.headers, request.headers.get("host", "").lower()
        # A name that an attacker has pointed at 127.0.0.1 would make their page the same origin as this one.
        if not self._token and not _is_loopback(host):
            return 403, "the studio answers only as localhost"
        # A link to the page may be anywhere, but only the page itself may call the API.
        from_afar = (
            headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and request.scope["path"] != "/"
        )
        if from_afar or headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return 403, "other web pages may not call the studio"
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        offered = (bearer, request.query_params.get("token", ""), request.cookies.get(_cookie(request), ""))
        if self._token and not any(secrets.compare_digest(each.encode(), self._token.encode()) for each in offered):
            return 401, "a token is needed: open the address that `handspell studio` printed"
        return None

    def _sign_in(self, request: HTTPConnection) -> Response:
        """Move the token from the address, where it would show on a projector, to a cookie."""
        response = RedirectResponse("/", 303)
        response.set_cookie(_cookie(request), self._token or "", httponly=True, samesite="lax")
        return response


def _cookie(request: HTTPConnection) -> str:
    return f"handspell-{request.scope['server'][1]}"  # Browsers share cookies between a host's ports.


def _is_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return "@" not in host and (name == "localhost" or ipaddress.ip_address(name).is_loopback)
    except ValueError:
        return False
