"""The way out to one model: limits, budget, timeout, retries, and the commit."""

import asyncio
import random

import msgspec

from recross._calls.budget import Budget
from recross._calls.control import Control
from recross._calls.limiter import LONGEST_WAIT, Limiter
from recross._calls.prices import cost_of, likely_tokens, most_tokens, tariff_of
from recross._core.errors import RecrossError
from recross._core.messages import FINISHED, Outcome, Reply, Request
from recross._core.notices import log
from recross._providers.base import Provider
from recross._store.database import StorageError
from recross._store.journal import Journal

UNSENT = Reply(Outcome.UNSENT, detail="the run had stopped")
FIRST_BACKOFF = 0.5
_FAILURES_BEFORE_GIVING_UP = 16
_ASSUMED_LONGEST_REPLY = 2048


class ModelClient:
    """Shared by every role that the model plays, since the provider's limits are too."""

    def __init__(
        self, provider: Provider, journal: Journal, control: Control, budget: Budget | None, concurrency: int
    ) -> None:
        spec = provider.spec
        self.provider, self.journal, self.control, self.budget = provider, journal, control, budget
        self.tariff = tariff_of(spec)
        self.limiter = Limiter(
            control, spec.concurrency or concurrency, spec.requests_per_minute, spec.tokens_per_minute
        )
        # A model on this machine may have to be downloaded first, and then works through a queue.
        self._timeout = None if spec.provider in ("hf", "builtin") else spec.timeout
        self._longest_reply = 0
        self._failures_in_a_row = 0
        self._has_warned = False

    async def send(self, key: bytes, request: Request) -> Reply:
        """Get a reply, trying again after transient errors. A finished call is in the journal when this returns."""
        failures, answers_before = 0, self.limiter.answers
        while True:
            reply = await self._attempt(key, request)
            if reply.outcome is not Outcome.RETRYABLE:
                self._failures_in_a_row = 0
                return reply
            # Being told to wait while other calls get through is queueing, not failing.
            failures += not (reply.throttled and self.limiter.answers > answers_before)
            answers_before = self.limiter.answers
            # An endpoint that keeps the history may have taken the message; sending it again would say it twice.
            unsafe_to_repeat = self.provider.keeps_history and not reply.throttled
            if failures > self.provider.spec.retries or unsafe_to_repeat or (reply.retry_after or 0) > LONGEST_WAIT:
                return self._give_up(reply)
            await self._wait_after(reply, failures)

    def most_it_can_cost(self, request: Request) -> float:
        output = request.settings.get("max_tokens") or max(_ASSUMED_LONGEST_REPLY, 2 * self._longest_reply)
        tokens = most_tokens(request.messages) + len(str(request.schema or ""))
        return max(self.tariff(tokens, output, 0, 0), self.tariff(tokens, output, 0, tokens)) if self.tariff else 0.0

    def commit(self, key: bytes, reply: Reply, reserved: float, discount: float = 1.0) -> tuple[Reply, float]:
        """Store a finished call, and return it with what to charge to the budget."""
        label = self.provider.spec.label
        if reply.outcome is Outcome.FATAL:
            self.control.stop(f"{label}: {reply.detail}")
        if reply.outcome not in FINISHED:
            return reply, 0.0
        self._longest_reply = max(self._longest_reply, reply.output_tokens or 0)
        cost = cost_of(reply, self.tariff)
        # Where a server reports no usage, the budget assumes the worst.
        charge = reserved if cost is None else cost * discount
        if cost is not None:
            reply = msgspec.structs.replace(reply, cost=charge)
        try:
            self.journal.add_reply(key, label, reply, charge)
        except StorageError as problem:
            self.control.stop(str(problem))
            return UNSENT, charge
        return reply, charge

    async def _attempt(self, key: bytes, request: Request) -> Reply:
        if self.control.stopped:
            return UNSENT
        tokens = likely_tokens(request.messages) + self._longest_reply if self.limiter.counts_tokens else 0
        sent_at = await self.limiter.enter(tokens)
        reply, reserved, charge = UNSENT, None, 0.0
        try:
            if self.budget and await self.budget.reserve(amount := self.most_it_can_cost(request)):
                reserved = amount
            if not self.control.stopped:
                reply, charge = self.commit(key, await self._complete_in_time(request), reserved or 0.0)
        finally:
            self.limiter.leave(sent_at, tokens, reply)
            if self.budget and reserved is not None:
                self.budget.settle(reserved, charge)
        return reply

    async def _complete_in_time(self, request: Request) -> Reply:
        deadline = asyncio.timeout(self._timeout)
        try:
            async with deadline:
                self.control.deadlines.add(deadline)
                return await self.provider.complete(request)
        except TimeoutError:
            if self.control.stopped:
                return UNSENT
            return Reply(
                Outcome.RETRYABLE, detail=f"no reply in {self._timeout:g} s; if it needs longer, raise `timeout`"
            )
        except RecrossError as problem:
            return Reply(Outcome.FATAL, detail=str(problem))
        finally:
            self.control.deadlines.discard(deadline)

    async def _wait_after(self, reply: Reply, failures: int) -> None:
        if not self._has_warned:
            self._has_warned = True
            log.warning("%s: %s. Trying again.", self.provider.spec.label, reply.detail)
        growth, longest = (3, 60) if reply.throttled else (2, 8)  # a rate limit can take a whole minute to lift
        backoff = min(longest, FIRST_BACKOFF * growth ** max(0, failures - 1)) * random.uniform(0.5, 1)
        await self.control.sleep(backoff if reply.retry_after is None else reply.retry_after * random.uniform(1, 1.2))

    def _give_up(self, reply: Reply) -> Reply:
        self._failures_in_a_row += 1
        label = self.provider.spec.label
        if (reply.retry_after or 0) > LONGEST_WAIT:
            self.control.stop(f"{label} asks for a wait of {reply.retry_after:,.0f} s ({reply.detail})")
        elif self._failures_in_a_row >= _FAILURES_BEFORE_GIVING_UP:
            self.control.stop(f"{label} fails on every call ({reply.detail})")
        return reply
