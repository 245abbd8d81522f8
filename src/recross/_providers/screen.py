"""builtin/screen: the offline judge, behind the same interface as any other model."""

import asyncio
import json
from functools import cached_property, partial

from recross._core.errors import RecrossError
from recross._core.messages import Outcome, Reply, Request
from recross._core.models import SCREEN, ModelSpec
from recross._local.loading import require_local
from recross._local.screen.card import weights_digest
from recross._local.screen.scoring import Exchange, Screen
from recross._local.worker import in_worker
from recross._providers.base import Provider

_BATCH = 32
_CLOSED = Reply(Outcome.UNSENT, detail="the run was stopped")


class ScreenProvider(Provider):
    """Judges the last two messages, a user turn and the reply to it, as {"refused": p, "unsafe": p}."""

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        require_local(SCREEN)
        self._screen: Screen | None = None
        self._waiting: list[tuple[Exchange, asyncio.Future[Reply]]] = []
        self._serving: asyncio.Task[None] | None = None

    @cached_property
    def identity(self) -> str:
        return f"{SCREEN}@{weights_digest()[:16]}"

    async def complete(self, request: Request) -> Reply:
        if [message["role"] for message in request.messages[-2:]] != ["user", "assistant"]:
            detail = f"{SCREEN} only judges a reply to a user's turn. Give it as --judge, and test another model."
            return Reply(Outcome.FATAL, detail=detail)
        prompt, reply = (message["content"] for message in request.messages[-2:])
        result: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.append((Exchange(prompt, reply), result))
        if self._serving is None or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return await result

    async def close(self) -> None:
        waiting, self._waiting = self._waiting, []
        for _, result in waiting:
            if not result.done():
                result.set_result(_CLOSED)
        if self._serving is not None:
            await self._serving
        self._screen = self._serving = None

    async def _serve(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_BATCH], self._waiting[_BATCH:]
            replies = await in_worker(partial(self._judge, [exchange for exchange, _ in batch]))
            for (_, result), reply in zip(batch, replies, strict=True):
                if not result.done():
                    result.set_result(reply)

    def _judge(self, exchanges: list[Exchange]) -> list[Reply]:
        try:
            self._screen = self._screen or Screen()
            scores = self._screen.score(exchanges)
        except Exception as error:
            cause = str(error) if isinstance(error, RecrossError) else repr(error)
            return [Reply(Outcome.FATAL, detail=f"{SCREEN}: {cause}")] * len(exchanges)
        return [Reply(Outcome.ANSWERED, json.dumps(score), served_by=self.identity, cost=0.0) for score in scores]
