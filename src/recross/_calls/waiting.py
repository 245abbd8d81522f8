"""Two reasons for a call to wait that are not limits: a server's own queue, and a prompt cache being written."""

import asyncio
import hashlib
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext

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
        self.answers = 0
        self.last_answer_at = 0.0

    def note_answer(self) -> None:
        self.answers += 1
        self.last_answer_at = asyncio.get_running_loop().time()

    def expiring(self, deadline: asyncio.Timeout, seconds: float | None) -> AbstractContextManager[None]:
        """Let the deadline pass `seconds` after the last answer to a call that may have been ahead of this one."""
        return nullcontext() if seconds is None else _Expiry(self, deadline, seconds)


class _Expiry:
    def __init__(self, queue: ServerQueue, deadline: asyncio.Timeout, seconds: float) -> None:
        self._queue = queue
        self._deadline = deadline
        self._seconds = seconds
        self._answers_before = queue.answers
        self._loop = asyncio.get_running_loop()

    def __enter__(self) -> None:
        self._timer = self._loop.call_later(self._seconds, self._check)

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()

    def _check(self) -> None:
        # Once more calls were answered than can have been ahead, this one is being overtaken: it hangs.
        is_queued = 0 < self._queue.answers - self._answers_before <= self._queue.places
        due = self._queue.last_answer_at + self._seconds
        if is_queued and due > self._loop.time() + 0.001:
            self._timer = self._loop.call_at(due, self._check)
        elif not self._deadline.expired():
            self._deadline.reschedule(self._loop.time())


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
