"""The review page's server. Its routes are private to the page, which it sends as one file."""

import asyncio
import base64
import hashlib
import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import msgspec
from aiohttp import web

from recross._core.errors import RecrossError
from recross._review.guard import guard
from recross._review.routes import Review

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = ("common.js", "form.js", "figures.js", "label.js", "disputes.js", "browse.js", "start.js")
_LARGEST_REQUEST = 64_000


def make_app(review: Review, token: str, host: str) -> web.Application:
    page, headers = _page()

    async def send_page(request: web.Request) -> web.Response:
        return web.Response(text=page, content_type="text/html")

    def route(method: Callable[[bytes], dict[str, Any]]) -> Callable[[web.Request], Awaitable[web.Response]]:
        async def answer(request: web.Request) -> web.Response:
            body = await request.read()
            try:
                review.follow_the_folder()
                return web.Response(body=msgspec.json.encode(method(body)), content_type="application/json")
            except (RecrossError, msgspec.DecodeError, UnicodeError) as problem:
                raise web.HTTPBadRequest(text=str(problem)) from None

        return answer

    async def protect(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(headers)

    app = web.Application(middlewares=[guard(token, host)], client_max_size=_LARGEST_REQUEST)
    app.on_response_prepare.append(protect)
    app.router.add_get("/", send_page)
    labelling = (review.next, review.label, review.undo, review.own, review.dispute, review.withdraw)
    for method in (review.overview, *labelling, review.search, review.transcript):
        app.router.add_post(f"/api/{method.__name__}", route(method))
    return app


def _page() -> tuple[str, dict[str, str]]:
    """The page, and the headers that let its own script and style run, and nothing else."""

    def read(*names: str) -> str:
        return "\n".join((_PAGE / name).read_text(encoding="utf-8") for name in names)

    def digest(text: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    script, style = read(*_SCRIPTS), read("style.css")
    policy = (
        f"default-src 'none'; script-src {digest(script)}; style-src {digest(style)}; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    )
    headers = {
        "Content-Security-Policy": policy,
        "Cache-Control": "no-store",
        "Referrer-Policy": "same-origin",  # the address holds the token
        "X-Content-Type-Options": "nosniff",
    }
    return read("index.html").replace("/* style */", style).replace("/* script */", script), headers


async def serve(review: Review, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Until cancelled."""
    token = secrets.token_urlsafe(24)
    runner = web.AppRunner(make_app(review, token, host), access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as problem:
            raise RecrossError(
                f"cannot listen on {host}, port {port} ({problem.strerror}). Choose another --port, or leave it out."
            ) from None
        announce(f"http://{f'[{host}]' if ':' in host else host}:{runner.addresses[0][1]}/?token={token}")
        await asyncio.Event().wait()
    finally:
        await runner.cleanup()
