"""How fast one model may be called."""

import asyncio
import time
from collections import deque

from recross._calls.control import Control
from recross._core.messages import FINISHED, Cause, Reply

_BACK_OFF = 0.75
_THROTTLES_BEFORE_PAUSE = 3
LONGEST_WAIT = 300.0


class Limiter:
    """Admits calls in the order of their coming. The window shrinks on a 429 or a timeout, and grows with answers."""

    def __init__(
        self, control: Control, ceiling: int, requests_per_minute: float | None, tokens_per_minute: float | None
    ) -> None:
        self.ceiling = ceiling
        self.answers = 0
        self.counts_tokens = tokens_per_minute is not None
        self._control = control
        self._window = float(ceiling)
        self._in_flight = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._shrunk_at = 0.0
        self._throttles_in_a_row = 0
        self._seconds_per_request = 60 / requests_per_minute if requests_per_minute else 0.0
        self._seconds_per_token = 60 / tokens_per_minute if tokens_per_minute else 0.0
        self._next_request = self._next_tokens = 0.0
        self._pacing = asyncio.Lock()

    async def enter(self, tokens: int) -> float:
        """Wait for a place, and return the time at which the call may leave."""
        if self._waiting or self._in_flight >= int(self._window):
            place = asyncio.get_running_loop().create_future()
            self._waiting.append(place)
            await place
        else:
            self._in_flight += 1
        if self._delay() > 0:
            async with self._pacing:
                while (delay := self._delay()) > 0 and not self._control.stopped:
                    await self._control.sleep(delay)
        # Calls are spaced evenly, since providers enforce a minute's limit over much shorter spans.
        now = time.monotonic()
        self._next_request = now + self._seconds_per_request
        self._next_tokens = now + tokens * self._seconds_per_token
        return now

    def leave(self, sent_at: float, tokens: int, reply: Reply) -> None:
        self._in_flight -= 1
        if reply.throttled:
            self._slow_down(sent_at, reply.retry_after)
        elif reply.cause is Cause.TIMEOUT and sent_at >= self._shrunk_at:  # the server may be swamped
            self._window, self._shrunk_at = max(1.0, self._window / 2), time.monotonic()
        elif reply.outcome in FINISHED:
            self.answers += 1
            self._throttles_in_a_row = 0
            self._window = min(self.ceiling, self._window + 1 / self._window**0.5)
            if reply.input_tokens is not None:
                used = reply.input_tokens + (reply.output_tokens or 0)
                self._next_tokens += (used - tokens) * self._seconds_per_token
        while self._waiting and self._in_flight < int(self._window):
            place = self._waiting.popleft()
            if not place.cancelled():
                self._in_flight += 1
                place.set_result(None)

    def _delay(self) -> float:
        return max(self._next_request, self._next_tokens) - time.monotonic()

    def _slow_down(self, sent_at: float, hint: float | None) -> None:
        now = time.monotonic()
        if sent_at >= self._shrunk_at:  # calls sent before the last cut say nothing about the present window
            self._window = max(1.0, self._window * _BACK_OFF)
            self._shrunk_at = now
            self._throttles_in_a_row += 1
            # One 429 among answers delays only its own call. Nothing but 429s means that the hint is for all.
            if self._throttles_in_a_row >= _THROTTLES_BEFORE_PAUSE:
                self._next_request = max(self._next_request, now + min(hint or 0.5, LONGEST_WAIT))
