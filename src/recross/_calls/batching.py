"""Sending independent calls through a provider's batch API, and picking batches up after a restart."""

import asyncio
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

from recross._calls.client import UNSENT, ModelClient
from recross._calls.prices import BATCH_DISCOUNT, most_tokens
from recross._core.messages import Outcome, Reply, Request
from recross._core.notices import log
from recross._providers.base import Batches, CallFailed
from recross._store.database import StorageError

_Result = TypeVar("_Result")

_QUIET_SECONDS = 0.5  # a batch leaves once no call has joined it for this long
_MOST_CALLS, _MOST_BYTES = 10_000, 50_000_000  # well inside both providers' limits
_FIRST_POLL, _SLOWEST_POLL = 0.5, 60.0
_ROUNDS = 3


class BatchQueue:
    def __init__(self, client: ModelClient, api: Batches) -> None:
        self._client, self._api = client, api
        self._label = client.provider.spec.label
        self._queued: dict[bytes, tuple[Request, float]] = {}
        self._queued_bytes = 0
        self._awaited: dict[bytes, asyncio.Future[Reply]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._timer: asyncio.TimerHandle | None = None

    def resume(self) -> None:
        """Follow the batches that an earlier process submitted. They are paid for, with or without --batch."""
        for batch, reserved in self._client.journal.batches(self._client.provider.identity):
            log.warning("%s: picking up batch %s of %d calls.", self._label, batch, len(reserved))
            for key, amount in reserved.items():
                self._awaited[key] = asyncio.get_running_loop().create_future()
                if self._client.budget:
                    self._client.budget.hold(amount)
            self._start(self._follow(batch, reserved))

    def holds(self, key: bytes) -> bool:
        return key in self._awaited

    async def send(self, key: bytes, request: Request) -> Reply:
        """Get a reply. A call that a batch leaves unanswered goes into a later one."""
        for _ in range(_ROUNDS):
            if key not in self._awaited and not await self._join(key, request):
                return UNSENT
            reply = await self._awaited[key]
            if reply.outcome is not Outcome.RETRYABLE:
                break
        return reply

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _join(self, key: bytes, request: Request) -> bool:
        client, loop = self._client, asyncio.get_running_loop()
        reserved = client.most_it_can_cost(request) * BATCH_DISCOUNT
        if client.control.stopped or (client.budget and not await client.budget.reserve(reserved)):
            return False
        self._awaited[key] = loop.create_future()
        self._queued[key] = (request, reserved)
        self._queued_bytes += most_tokens(request.messages)
        if self._timer:
            self._timer.cancel()
        if len(self._queued) >= _MOST_CALLS or self._queued_bytes >= _MOST_BYTES:
            self._flush()
        else:
            self._timer = loop.call_later(_QUIET_SECONDS, self._flush)
        return True

    def _flush(self) -> None:
        queued, self._queued, self._queued_bytes = self._queued, {}, 0
        self._start(self._submit(queued))

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _submit(self, queued: dict[bytes, tuple[Request, float]]) -> None:
        client = self._client
        reserved = {key: amount for key, (_, amount) in queued.items()}
        if client.control.stopped:
            return self._hand_out(reserved, {}, UNSENT)
        try:
            batch = await self._in_time(self._api.submit({key.hex(): request for key, (request, _) in queued.items()}))
            client.journal.add_batch(batch, client.provider.identity, reserved)
        except CallFailed as failure:
            await client.control.sleep(failure.reply.retry_after or _FIRST_POLL)
            return self._hand_out(reserved, {}, failure.reply)
        except StorageError as problem:
            return self._hand_out(reserved, {}, Reply(Outcome.FATAL, detail=str(problem)))
        queued.clear()  # the wait can be hours, and the requests are large
        log.warning(
            "%s: submitted batch %s of %d calls. You may stop now and resume later.", self._label, batch, len(reserved)
        )
        return await self._follow(batch, reserved)

    async def _follow(self, batch: str, reserved: dict[bytes, float]) -> None:
        client, pause = self._client, _FIRST_POLL
        while not client.control.stopped:
            try:
                replies = await self._in_time(self._api.results(batch))
            except CallFailed as failure:
                replies = None
                if failure.reply.outcome is not Outcome.RETRYABLE:
                    # After a wrong key or spent credit the batch is still there to be collected.
                    if failure.batch_is_lost:
                        self._forget(batch)
                    return self._hand_out(reserved, {}, failure.reply)
            if replies is not None:
                if self._hand_out_results(reserved, replies):
                    self._forget(batch)
                return None
            await client.control.sleep(pause)
            pause = min(_SLOWEST_POLL, pause * 1.5)
        return self._hand_out(reserved, {}, UNSENT)

    async def _in_time(self, work: Awaitable[_Result]) -> _Result:
        try:
            async with asyncio.timeout(self._client.provider.spec.timeout):  # wait_for can swallow a cancellation
                return await work
        except (TimeoutError, LookupError, TypeError, ValueError) as problem:
            detail = f"no usable reply from the batch API ({type(problem).__name__})"
            raise CallFailed(Reply(Outcome.RETRYABLE, detail=detail)) from None

    def _hand_out_results(self, reserved: dict[bytes, float], replies: dict[str, Reply]) -> bool:
        """Store a finished batch's replies, and say whether all of them are safe in the journal."""
        futures = [self._awaited[key] for key in reserved]
        self._hand_out(reserved, replies, Reply(Outcome.RETRYABLE, detail="its batch ended without it"))
        return not any(future.cancelled() or future.result() is UNSENT for future in futures)

    def _hand_out(self, reserved: dict[bytes, float], replies: dict[str, Reply], otherwise: Reply) -> None:
        for key, amount in reserved.items():
            reply, charge = self._client.commit(key, replies.get(key.hex(), otherwise), amount, BATCH_DISCOUNT)
            if self._client.budget:
                self._client.budget.settle(amount, charge)
            if not (future := self._awaited.pop(key)).done():
                future.set_result(reply)

    def _forget(self, batch: str) -> None:
        try:
            self._client.journal.remove_batch(batch)
        except StorageError as problem:
            self._client.control.stop(str(problem))
