"""Stopping a run. Once it has stopped, no new call is sent; finished ones are still replayed."""

import asyncio
from contextlib import suppress

from recross._core.notices import log

_GRACE_SECONDS = 10


class Control:
    def __init__(self) -> None:
        self.stopped: str | None = None
        self.deadlines: set[asyncio.Timeout] = set()
        """Those of the calls in flight."""
        self._stop = asyncio.Event()
        self._interrupted = False

    def stop(self, reason: str) -> None:
        self.stopped = self.stopped or reason
        self._stop.set()

    def interrupt(self) -> None:
        """The first time, calls in flight get a moment to finish, since they are paid for. The second time, none."""
        grace = 0 if self._interrupted else _GRACE_SECONDS
        if grace and self.deadlines:
            log.warning("Stopping. Calls in flight get %d s to finish; press Ctrl-C again to drop them.", grace)
        self._interrupted = True
        self.stop("it was interrupted")
        for deadline in self.deadlines:
            if not deadline.expired():
                deadline.reschedule(asyncio.get_running_loop().time() + grace)

    async def sleep(self, seconds: float) -> None:
        """Sleep, but wake when the run stops."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stop.wait()
