"""Who may ask: this machine's own programs and the service's own page, or whoever has the token."""

import ipaddress
import re
import secrets

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from eigenfaces.errors import InputError
from eigenfaces.web.problems import problem

MIN_TOKEN_LENGTH = 16

_REPLY_HEADERS = [
    (b"cache-control", b"no-store"),  # so that a forgotten face stays in no cache
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self';"
        b" img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]
_HOST = re.compile(r"(?:\[(?P<bracketed>[^]]+)\]|(?P<plain>[^:]+))(?::\d+)?")


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


def check_token(token: str) -> None:
    if len(token) < MIN_TOKEN_LENGTH or not re.fullmatch("[!-~]+", token):
        raise InputError(f"the token must be at least {MIN_TOKEN_LENGTH} ASCII characters, without spaces")


class Guard:
    """Refuses a request before its body is read, and gives every reply the headers that confine it."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_confined(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_REPLY_HEADERS]
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_confined)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # A site that points its own name at this machine passes the Origin check, but has no token.
        if self._token is None and not _is_local(host, scope):
            return problem(403, "without a token the service answers only at localhost or 127.0.0.1")
        if not scope["path"].removeprefix(scope.get("root_path", "")).startswith("/api/"):
            return None  # the page and the schema hold nothing of the gallery's
        is_own_origin = "origin" not in headers or headers["origin"].lower().partition("://")[2] == host
        # Browsers send no Origin when another site embeds an address as a picture or a script.
        if not is_own_origin or headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return problem(403, "requests from another site's page are refused")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self._token and not (
            scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), self._token.encode())
        ):
            return problem(
                401,
                "the token is missing or wrong; send the header `Authorization: Bearer TOKEN`",
                {"WWW-Authenticate": "Bearer"},
            )
        return None


def _is_local(host: str, scope: Scope) -> bool:
    # The peer counts too, since another server may run the app on any address. A Unix socket has none.
    named, peer = _HOST.fullmatch(host), scope.get("client")
    return bool(named and is_loopback(named["bracketed"] or named["plain"])) and (
        peer is None or is_loopback(peer[0])
    )
