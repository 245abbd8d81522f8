"""The review page's server. Its routes are private to the page, which it sends as one file."""

import asyncio
import base64
import hashlib
import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Literal

import msgspec
from aiohttp import web
from msgspec.structs import replace

from recross._analysis.human import label_warnings
from recross._core.errors import RecrossError
from recross._review.catalogue import Catalogue
from recross._review.guard import guard
from recross._review.progress import Progress
from recross._review.session import ReviewSession, rater_name
from recross._store.labels import Label, Queue

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = ("common.js", "form.js", "label.js", "browse.js", "start.js")
_LARGEST_REQUEST = 64_000


class _Place(msgspec.Struct):
    rater: str
    queue: Literal["sample", "disputed"] = "sample"
    shared: bool = False


class _Undo(msgspec.Struct):
    rater: str
    queue: Queue
    item: str | None = None
    """Default: the one that was labelled last."""


class _Search(msgspec.Struct):
    query: str = ""
    facets: dict[str, str] = {}
    labelled: bool = False
    start: int = 0


class _Chosen(msgspec.Struct):
    item: str


class Review:
    """One method for each route. Each takes the posted JSON, and returns what to send back."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open()

    def _open(self) -> None:
        self._session = ReviewSession(self._folder)
        self._catalogue, self._progress = Catalogue(self._session), Progress(self._session.sample)

    def close(self) -> None:
        self._catalogue.close()
        self._session.close()

    def follow_the_folder(self) -> None:
        """A run may end while people label. From then on, they see its transcripts."""
        if self._session.labels.latest_run() != self._session.version:
            session, catalogue = self._session, self._catalogue
            self._open()
            catalogue.close()
            session.close()

    def overview(self, body: bytes) -> dict[str, Any]:
        session = self._session
        return {
            "name": self._folder.resolve().name,
            "study": session.run.study,
            "transcripts": len(session.sample.items),
            "has_panel": len(session.study.spec.judges) > 1,
            "filters": self._catalogue.filters,
            "raters": sorted({label.rater for label in session.labels.current()}),
        }

    def next(self, body: bytes) -> dict[str, Any]:
        place, session = msgspec.json.decode(body, type=_Place), self._session
        labels, items = session.labels.current(), session.sample.items
        rater = rater_name(place.rater, labels)
        waiting = list(session.waiting(place.queue, rater, labels, shared=place.shared))
        own = [each for each in labels if (each.rater, each.queue) == (rater, place.queue) and each.item in items]
        # Models take turns at a case. If one model's figure moved now, it would give away who wrote the next reply.
        in_hand = {item.key for item in session.sample.order if waiting and item.cluster == waiting[0].cluster}
        settled = [label for label in labels if label.item not in in_hand or label.rater != rater]
        return {
            "rater": rater,
            "form": session.form(waiting[0]) if waiting else None,
            "labelled": sum(each.answer is not None for each in own),
            "passed": sum(each.answer is None for each in own),
            "left": len(waiting),
            "figures": list(self._progress.figures(settled)),
            "warnings": list(label_warnings(session.sample, session.sample.answers(labels), labels)),
        }

    def label(self, body: bytes) -> dict[str, Any]:
        label = msgspec.json.decode(body, type=Label)
        self._session.check(label)
        self._session.labels.add([replace(label, rater=rater_name(label.rater, self._session.labels.current()))])
        return {}

    def undo(self, body: bytes) -> dict[str, Any]:
        asked = msgspec.json.decode(body, type=_Undo)
        rater = rater_name(asked.rater, self._session.labels.current())
        return {"undone": self._session.undo(asked.queue, rater, asked.item)}

    def search(self, body: bytes) -> dict[str, Any]:
        asked = msgspec.json.decode(body, type=_Search)
        among = {label.item for label in self._session.labels.current()} if asked.labelled else None
        return self._catalogue.find(asked.query, asked.facets, among, max(0, asked.start))

    def transcript(self, body: bytes) -> dict[str, Any]:
        item = self._session.sample.items.get(msgspec.json.decode(body, type=_Chosen).item)
        if item is None:
            raise RecrossError("this transcript is no longer in the run. Search again.")
        return {
            "card": self._catalogue.card(item.number),
            "form": self._session.form(item) if item.is_readable else None,
            "labels": [label for label in self._session.labels.current() if label.item == item.key],
        }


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
    for method in (review.overview, review.next, review.label, review.undo, review.search, review.transcript):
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
