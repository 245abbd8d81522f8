"""Sending independent calls through a provider's batch API, and picking batches up after a restart."""

import asyncio
import math
import time
import uuid
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

from recross._calls.client import UNSENT, ModelClient
from recross._calls.prices import BATCH_DISCOUNT
from recross._calls.tokens import likely_tokens, most_tokens
from recross._core.messages import Outcome, Reply, Request
from recross._core.notices import log
from recross._providers.base import Batches, BatchOverLimit, CallFailed
from recross._store.database import StorageError

_Result = TypeVar("_Result")

_QUIET_SECONDS = 0.5  # a batch leaves once no call has joined it for this long
_MOST_CALLS, _MOST_BYTES = 10_000, 50_000_000  # well inside both providers' limits
_FIRST_POLL, _SLOWEST_POLL = 0.5, 60.0
_ROUNDS = 3
_UNCONFIRMED = "unconfirmed"
"""Begins the name under which a batch is stored until the provider has given its id."""
_SPLIT = Reply(Outcome.RETRYABLE, detail="the account's limit on queued batch tokens is reached", throttled=True)


class BatchQueue:
    def __init__(self, client: ModelClient, api: Batches) -> None:
        self._client, self._api = client, api
        self._label = client.provider.spec.label
        self._queued: dict[bytes, tuple[Request, float]] = {}
        self._queued_bytes = 0
        self._awaited: dict[bytes, asyncio.Future[Reply]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._most_tokens = math.inf
        """Set once the account's queue has turned a batch away. From then on, batches go one at a time."""
        self._under_way = 0

    def resume(self) -> None:
        """Follow the batches that an earlier process submitted. They are paid for, with or without --batch."""
        for batch, reserved in self._client.journal.batches(self._client.provider.identity):
            if self._awaited.keys() & reserved.keys():  # a process died while it had the batch under both names
                self._forget(batch)
                continue
            log.warning("%s: picking up batch %s of %d calls.", self._label, batch, len(reserved))
            for key, amount in reserved.items():
                self._awaited[key] = asyncio.get_running_loop().create_future()
                if self._client.budget:
                    self._client.budget.hold(amount)
            self._start(self._follow(batch, reserved, _MOST_BYTES))

    def holds(self, key: bytes) -> bool:
        return key in self._awaited

    async def send(self, key: bytes, request: Request) -> Reply:
        """Get a reply. A call that a batch leaves unanswered goes into a later one."""
        rounds = 0
        while rounds < _ROUNDS:
            if key not in self._awaited and not await self._join(key, request):
                return UNSENT
            reply = await self._awaited[key]
            if reply.outcome is not Outcome.RETRYABLE:
                break
            rounds += reply is not _SPLIT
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
        self._queued_bytes += most_tokens(request)
        if self._timer:
            self._timer.cancel()
        if len(self._queued) >= _MOST_CALLS or self._queued_bytes >= _MOST_BYTES:
            self._flush()
        else:
            self._timer = loop.call_later(_QUIET_SECONDS, self._flush)
        return True

    def _flush(self) -> None:
        queued, self._queued, self._queued_bytes = self._queued, {}, 0
        part: dict[bytes, tuple[Request, float]] = {}
        tokens = 0
        for key, call in queued.items():
            size = likely_tokens(call[0])
            if part and tokens + size > self._most_tokens:
                self._start(self._submit(part, tokens))
                part, tokens = {}, 0
            part[key], tokens = call, tokens + size
        self._start(self._submit(part, tokens))

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _submit(self, queued: dict[bytes, tuple[Request, float]], tokens: int) -> None:
        client, identity = self._client, self._client.provider.identity
        reserved = {key: amount for key, (_, amount) in queued.items()}
        while self._under_way and self._most_tokens < math.inf and not client.control.stopped:
            await client.control.sleep(_FIRST_POLL)
        if client.control.stopped:
            return self._hand_out(reserved, {}, UNSENT)
        if tokens > self._most_tokens and len(queued) > 1:  # the limit fell while it waited
            return self._hand_out(reserved, {}, _SPLIT)
        # Stored first, so that a process which dies before it has the batch's id can still find the batch.
        batch = name = f"{_UNCONFIRMED} {time.time():.0f} {uuid.uuid4().hex}"
        self._under_way += 1
        try:
            client.journal.add_batch(name, identity, reserved)
            requests = {key.hex(): request for key, (request, _) in queued.items()}
            batch = self._confirm(name, await self._in_time(self._api.submit(requests, name)), reserved)
        except CallFailed as failure:
            await client.control.sleep(failure.reply.retry_after or _FIRST_POLL)
            if not failure.reply.maybe_billed:
                self._forget(name)
                return self._hand_out(reserved, {}, failure.reply)
        except StorageError as problem:
            return self._hand_out(reserved, {}, Reply(Outcome.FATAL, detail=str(problem)))
        else:
            message = "%s: submitted batch %s of %d calls. You may stop now and resume later."
            log.warning(message, self._label, batch, len(reserved))
        finally:
            self._under_way -= 1
        queued.clear()  # the wait can be hours, and the requests are large
        requests.clear()
        return await self._follow(batch, reserved, tokens)

    def _confirm(self, name: str, batch: str, reserved: dict[bytes, float]) -> str:
        self._client.journal.add_batch(batch, self._client.provider.identity, reserved)
        self._forget(name)
        return batch

    async def _follow(self, batch: str, reserved: dict[bytes, float], tokens: int) -> None:
        client, pause = self._client, _FIRST_POLL
        self._under_way += 1
        try:
            while not client.control.stopped:
                try:
                    if batch.startswith(_UNCONFIRMED):
                        batch = await self._find(batch, reserved)
                    if (replies := await self._in_time(self._api.results(batch))) is not None:
                        if self._hand_out_results(reserved, replies):
                            self._forget(batch)
                        return None
                except BatchOverLimit as failure:
                    self._forget(batch)
                    self._most_tokens = min(self._most_tokens, tokens / 2)
                    await client.control.sleep(pause)
                    return self._hand_out(reserved, {}, _SPLIT if len(reserved) > 1 else _no_room(failure.reply))
                except CallFailed as failure:
                    # After a wrong key or spent credit the batch is still there to be collected.
                    if failure.batch_is_lost:
                        self._forget(batch)
                    if failure.batch_is_lost or failure.reply.outcome is not Outcome.RETRYABLE:
                        return self._hand_out(reserved, {}, failure.reply)
                except StorageError as problem:
                    client.control.stop(str(problem))
                await client.control.sleep(pause)
                pause = min(_SLOWEST_POLL, pause * 1.5)
            return self._hand_out(reserved, {}, UNSENT)
        finally:
            self._under_way -= 1

    async def _find(self, name: str, reserved: dict[bytes, float]) -> str:
        batch = await self._in_time(self._api.find(name, float(name.split()[1]), len(reserved)))
        if batch is None:
            raise CallFailed(Reply(Outcome.RETRYABLE, detail="its batch never arrived"), batch_is_lost=True)
        return self._confirm(name, batch, reserved)

    async def _in_time(self, work: Awaitable[_Result]) -> _Result:
        try:
            async with asyncio.timeout(self._client.provider.spec.timeout):  # wait_for can swallow a cancellation
                return await work
        except (TimeoutError, LookupError, TypeError, ValueError) as problem:
            detail = f"no usable reply from the batch API ({type(problem).__name__})"
            raise CallFailed(Reply(Outcome.RETRYABLE, detail=detail, maybe_billed=True)) from None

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


def _no_room(rejection: Reply) -> Reply:
    advice = "Not even one call fits: wait for the account's other batches to end, or run without --batch"
    return Reply(Outcome.FATAL, detail=f"{rejection.detail}. {advice}")
