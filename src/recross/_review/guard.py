"""Who may talk to the review page: a browser that was given its address, and no other site."""

import hmac
from collections.abc import Awaitable, Callable
from ipaddress import ip_address
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Middleware

TOKEN_HEADER = "X-Recross-Token"
_Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def is_our_name(header: str, bound_to: str) -> bool:
    """Another site can point its own name at this machine, but cannot pose as a bare address.

    The port is free, since a tunnel changes it.
    """
    try:
        name = urlsplit(f"//{header}").hostname or ""
        return is_loopback(name) or name == bound_to.lower() or (not is_loopback(bound_to) and bool(ip_address(name)))
    except ValueError:
        return False


def guard(token: str, bound_to: str) -> Middleware:
    @web.middleware
    async def check(request: web.Request, handler: _Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if not is_our_name(host, bound_to):
            raise web.HTTPForbidden(text="This server does not answer to that name.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise web.HTTPForbidden(text="This server takes no request from another site.")
        # No cookie: one would be sent to every other port of this machine.
        given = request.query.get("token", "") if request.path == "/" else request.headers.get(TOKEN_HEADER, "")
        if not hmac.compare_digest(given.encode(errors="replace"), token.encode()):
            raise web.HTTPForbidden(text="Open the whole address that `recross review` printed, with its token.")
        return await handler(request)

    return check
