"""Two reasons for a call to wait that are not limits: a server's own queue, and a prompt cache being written."""

import asyncio
import hashlib
from collections import OrderedDict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import msgspec

from recross._calls.tokens import likely_tokens
from recross._core.messages import Request

_SHORTEST_CACHED_PREFIX = 1024  # tokens; providers cache nothing shorter
_PREFIXES_REMEMBERED = 4096


class ServerQueue:
    """The calls in flight to one server, which may work on them one at a time. Waiting there is not timing out."""

    def __init__(self) -> None:
        self.places = 0
        """How many calls can be in flight to it, for all its models together."""
        self._answers, self._last_answer = 0, 0.0

    def note_answer(self) -> None:
        self._answers, self._last_answer = self._answers + 1, asyncio.get_running_loop().time()

    @contextmanager
    def expiring(self, deadline: asyncio.Timeout, seconds: float | None) -> Iterator[None]:
        """Let the deadline pass `seconds` after the last answer to a call that may have been ahead of this one."""
        if seconds is None:
            yield
            return
        loop, answers_before = asyncio.get_running_loop(), self._answers

        timer: asyncio.TimerHandle

        def check() -> None:
            nonlocal timer
            # Once more calls were answered than can have been ahead, this one is being overtaken: it hangs.
            is_queued = 0 < self._answers - answers_before <= self.places
            if is_queued and self._last_answer + seconds > loop.time() + 0.001:
                timer = loop.call_at(self._last_answer + seconds, check)
            elif not deadline.expired():
                deadline.reschedule(loop.time())

        timer = loop.call_later(seconds, check)
        try:
            yield
        finally:
            timer.cancel()


class PromptCache:
    """An entry exists only once the call that writes it is answered. Calls that leave together all pay to write."""

    def __init__(self) -> None:
        self._written: OrderedDict[bytes, asyncio.Event] = OrderedDict()

    @asynccontextmanager
    async def after_its_prefix(self, request: Request, prefixes: Sequence[int]) -> AsyncIterator[None]:
        """Wait for the call that writes this one's longest prefix. `prefixes` are those that this one writes."""
        running, digests = hashlib.sha256(msgspec.json.encode([request.tools, request.schema])), []
        for message in request.messages:
            running.update(msgspec.json.encode(message))
            digests.append(running.digest())
        earlier = next((self._written[digest] for digest in reversed(digests) if digest in self._written), None)
        done = asyncio.Event()
        for length in prefixes:
            prefix = msgspec.structs.replace(request, messages=request.messages[:length])
            if likely_tokens(prefix) >= _SHORTEST_CACHED_PREFIX:
                self._written.setdefault(digests[length - 1], done)
                self._written.move_to_end(digests[length - 1])
        while len(self._written) > _PREFIXES_REMEMBERED:
            self._written.popitem(last=False)
        try:
            if earlier:
                await earlier.wait()
            yield
        finally:
            done.set()
