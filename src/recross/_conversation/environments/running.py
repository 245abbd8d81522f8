"""One open environment, on a thread of its own.

Its own thread keeps a slow tool from stalling the run, suits objects that are tied to their thread (as SQLite's are),
and lets an agent call it from any thread or event loop.
"""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, suppress
from typing import Any, NamedTuple, Protocol, TypeVar

from recross._core.messages import ToolDefinition
from recross._core.user_code import in_safe_words

_Result = TypeVar("_Result")
_SECONDS_TO_CLOSE = 10


class ToolResult(NamedTuple):
    text: str
    is_error: bool = False


class EnvironmentFailed(Exception):
    """It did not open, hung or died. That says nothing about the model, so the dialogue is unscored and resumable."""


class Backend(Protocol):
    """A Python object or an MCP session. A tool's own failure is a result, and any exception is the environment's."""

    seconds_to_end: float
    """How much longer to wait for it, once it has not closed in time."""

    async def tools(self) -> list[ToolDefinition]: ...

    async def call(self, name: str, arguments: dict[str, Any]) -> ToolResult: ...

    async def state(self) -> Any:
        """As JSON can hold it, or None if it has none."""

    def abandon(self) -> None:
        """Release what can be released from another thread, since its own is stuck."""


class RunningEnvironment:
    def __init__(self, opener: Callable[[], AbstractAsyncContextManager[Backend]], timeout: float) -> None:
        self._timeout = timeout
        self._loop = asyncio.new_event_loop()
        self._opened: Future[Backend] = Future()
        self._closed: Future[None] = Future()
        self._task = self._loop.create_task(self._stay_open(opener))
        self._may_close = asyncio.Event()
        threading.Thread(target=self._run_loop, name="recross-environment", daemon=True).start()

    async def opened(self) -> None:
        await self._awaited(self._opened, "open")

    async def tools(self) -> list[ToolDefinition]:
        return await self._awaited(self._begin(self._opened.result().tools()), "list its tools")

    async def state(self) -> Any:
        return await self._awaited(self._begin(self._opened.result().state()), "give its state")

    async def call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        return await self._awaited(self._begin(self._opened.result().call(name, arguments)), f"answer {name}")

    def call_and_wait(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        """`call`, for an agent's own code."""
        pending = self._begin(self._opened.result().call(name, arguments))
        try:
            return pending.result(self._timeout)
        except Exception as problem:
            raise self._failure(problem, f"answer {name}") from None

    async def close(self) -> None:
        """Never raises: the play is over, and its results stand."""
        is_open = self._opened.done() and not self._opened.exception()
        with suppress(RuntimeError):  # its loop has ended already
            self._loop.call_soon_threadsafe(self._may_close.set if is_open else self._task.cancel)
        closing = asyncio.wrap_future(self._closed)
        await asyncio.wait(
            [closing], timeout=min(self._timeout, _SECONDS_TO_CLOSE) if is_open else _SECONDS_TO_CLOSE / 2
        )
        if is_open and not self._closed.done():
            threading.Thread(target=self._opened.result().abandon, daemon=True).start()
            await asyncio.wait([closing], timeout=self._opened.result().seconds_to_end)

    def _run_loop(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner, suppress(asyncio.CancelledError):
            runner.get_loop().run_until_complete(self._task)
        self._closed.set_result(None)

    async def _stay_open(self, opener: Callable[[], AbstractAsyncContextManager[Backend]]) -> None:
        """One task enters and leaves, as the MCP client requires."""
        try:
            async with opener() as backend:
                self._opened.set_result(backend)
                await self._may_close.wait()
        except (Exception, SystemExit) as problem:
            if not self._opened.done():
                self._opened.set_exception(EnvironmentFailed(in_safe_words(problem)))

    def _begin(self, work: Coroutine[Any, Any, _Result]) -> Future[_Result]:
        try:
            return asyncio.run_coroutine_threadsafe(work, self._loop)
        except RuntimeError:
            work.close()
            raise EnvironmentFailed("environment failed: it has ended") from None

    async def _awaited(self, pending: Future[_Result], task: str) -> _Result:
        waiting = asyncio.wrap_future(pending)
        await asyncio.wait([waiting], timeout=self._timeout)
        if not waiting.done() or waiting.cancelled():
            waiting.add_done_callback(lambda late: late.cancelled() or late.exception())  # so that it is not logged
            raise self._failure(TimeoutError(), task)
        problem = waiting.exception()
        if problem:
            raise self._failure(problem, task)
        return waiting.result()

    def _failure(self, problem: BaseException, task: str) -> EnvironmentFailed:
        if isinstance(problem, TimeoutError):
            cause = f"in {self._timeout:g} s. If it needs longer, raise its `timeout`"
        else:
            cause = f"({problem if isinstance(problem, EnvironmentFailed) else in_safe_words(problem)})"
        return EnvironmentFailed(f"environment failed: it did not {task} {cause}")
