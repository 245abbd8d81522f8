"""The way out to one model: limits, budget, timeout, retries, and the commit."""

import asyncio
import random

import msgspec

from recross._calls.budget import Budget
from recross._calls.control import Control
from recross._calls.limiter import LONGEST_WAIT, Limiter
from recross._calls.prices import cost_of, tariff_of
from recross._calls.tokens import likely_tokens, most_tokens
from recross._calls.waiting import PromptCache, ServerQueue
from recross._core.errors import RecrossError
from recross._core.messages import FINISHED, Cause, Outcome, Reply, Request
from recross._core.notices import log
from recross._core.reasoning import end_of_unopened_block, split_reasoning
from recross._core.text import counted
from recross._providers.base import Provider
from recross._store.database import StorageError
from recross._store.journal import Journal

UNSENT = Reply(Outcome.UNSENT, detail="the run had stopped")
FIRST_BACKOFF = 0.5
_FAILURES_BEFORE_GIVING_UP = 16
_REJECTIONS_BEFORE_ANY_ANSWER = 2
_ASSUMED_LONGEST_REPLY = 2048


class ModelClient:
    """Shared by every role that the model plays, since the provider's limits are too."""

    def __init__(
        self,
        provider: Provider,
        journal: Journal,
        control: Control,
        budget: Budget | None,
        concurrency: int,
        queue: ServerQueue,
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
        self._rejections_in_a_row = self._replayed = 0
        self._has_warned = self._template_opens_reasoning = False
        self._charges_for_failures: list[float] = []
        self._queue, self._prompt_cache = queue, PromptCache()
        queue.places += self.limiter.ceiling

    async def send(self, key: bytes, request: Request) -> Reply:
        """Get a reply, trying again after transient errors. A finished call is in the journal when this returns."""
        if prefixes := self.provider.cached_prefixes(request):
            async with self._prompt_cache.after_its_prefix(request, prefixes):
                return await self._send(key, request)
        return await self._send(key, request)

    def replay(self, key: bytes) -> Reply | None:
        """The journal's reply to a call, if it has one."""
        reply = self.journal.reply(key)
        if reply is not None:
            self._replayed += 1
            self._watch_the_template(reply)
        return reply

    def failures_in_words(self) -> str:
        """What the calls that gave no reply may have cost, if anything."""
        if not (charges := self._charges_for_failures):
            return ""
        return (
            f"{self.provider.spec.label}: {counted(len(charges), 'call')} gave no usable reply but may have been "
            f"billed, for up to ${sum(charges):.4f}. That is not in the cost shown, and counts against any budget."
        )

    async def _send(self, key: bytes, request: Request) -> Reply:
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
        if not self.tariff:
            return 0.0
        output = request.settings.get("max_tokens") or max(_ASSUMED_LONGEST_REPLY, 2 * self._longest_reply)
        tokens = most_tokens(request)
        return max(self.tariff(tokens, output, 0, 0), self.tariff(tokens, output, 0, tokens))

    def commit(self, key: bytes, reply: Reply, most: float, discount: float = 1.0) -> tuple[Reply, float]:
        """Store a finished call, and return it with what to charge to the budget. `most` is the most it can cost."""
        label = self.provider.spec.label
        if reply.outcome is Outcome.FATAL:
            self._stop_unless_one_off(reply)
        if reply.outcome not in FINISHED and not reply.maybe_billed:
            return reply, 0.0
        cost = cost_of(reply, self.tariff)
        # Where a server reports no usage, the budget assumes the worst.
        charge = most if cost is None else cost * discount
        try:
            if reply.outcome in FINISHED:
                self._longest_reply = max(self._longest_reply, reply.output_tokens or 0)
                self._rejections_in_a_row = 0
                reply = msgspec.structs.replace(
                    self._watch_the_template(reply), cost=reply.cost if cost is None else charge
                )
                self.journal.add_reply(key, label, msgspec.structs.replace(reply, conversation="", cookies={}), charge)
            elif charge:
                self._charges_for_failures.append(charge)
                self.journal.add_charge(label, charge)
        except StorageError as problem:
            self.control.stop(str(problem))
            return UNSENT, charge
        return reply, charge

    def _stop_unless_one_off(self, reply: Reply) -> None:
        """A rejection that may be about one conversation stops the run only if it keeps coming."""
        self._rejections_in_a_row += 1
        # Rejections come back sooner than answers, and in a resumed run they may be all that is left to ask.
        has_answered = self.limiter.answers or self._replayed
        patience = _FAILURES_BEFORE_GIVING_UP + self._replayed if has_answered else _REJECTIONS_BEFORE_ANY_ANSWER
        if reply.cause is not Cause.THIS_CALL or self._rejections_in_a_row >= self.limiter.ceiling + patience:
            self.control.stop(f"{self.provider.spec.label}: {reply.detail}")

    def _watch_the_template(self, reply: Reply) -> Reply:
        """Where a chat template opens the reasoning block, a reply cut before the closing tag is all reasoning."""
        if not self._template_opens_reasoning:
            self._template_opens_reasoning = end_of_unopened_block(reply.raw) is not None
        elif reply.outcome is Outcome.TRUNCATED and not (reply.reasoning or reply.tool_calls):
            reasoning, visible = split_reasoning(reply.raw)
            if not reasoning and end_of_unopened_block(visible) is None:
                return msgspec.structs.replace(reply, raw="", reasoning=reply.raw)
        return reply

    async def _attempt(self, key: bytes, request: Request) -> Reply:
        if self.control.stopped:
            return UNSENT
        tokens = likely_tokens(request) + self._longest_reply if self.limiter.counts_tokens else 0
        sent_at = await self.limiter.enter(tokens)
        reply, reserved, charge = UNSENT, None, 0.0
        try:
            amount = self.most_it_can_cost(request)
            if self.budget and await self.budget.reserve(amount):
                reserved = amount
            if not self.control.stopped:
                reply, charge = self.commit(key, await self._complete_in_time(request), amount)
        finally:
            self.limiter.leave(sent_at, tokens, reply)
            if self.budget and reserved is not None:
                self.budget.settle(reserved, charge)
        return reply

    async def _complete_in_time(self, request: Request) -> Reply:
        deadline = asyncio.timeout(None)
        try:
            async with deadline:
                self.control.deadlines.add(deadline)
                with self._queue.expiring(deadline, self._timeout):
                    reply = await self.provider.complete(request)
            if reply.outcome in FINISHED:
                self._queue.note_answer()
            return reply
        except TimeoutError:
            if self.control.stopped:
                return msgspec.structs.replace(UNSENT, maybe_billed=True)
            detail = f"no reply in {self._timeout:g} s; if it needs longer, raise `timeout` or lower `concurrency`"
            return Reply(Outcome.RETRYABLE, detail=detail, cause=Cause.TIMEOUT, maybe_billed=True)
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
