"""The one thread on which every in-process model computes.

Each forward pass already uses all cores, so models take turns here instead of fighting over them. The thread is a
daemon, which an executor's would not be, so that an interrupted download does not keep the process alive.
"""

import asyncio
import atexit
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
_Queue = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]
_SECONDS_TO_FINISH = 20


async def in_worker(work: Callable[[], T]) -> T:
    result: Future[T] = Future()
    _queue().put((work, result))
    return await asyncio.wrap_future(result)


@cache
def _queue() -> _Queue:
    queue: _Queue = SimpleQueue()
    thread = threading.Thread(target=_serve, args=(queue,), name="recross-local", daemon=True)
    thread.start()
    atexit.register(_retire, thread, queue)
    return queue


def _retire(thread: threading.Thread, queue: _Queue) -> None:
    """Python kills a daemon thread that outlives it. If that thread is inside torch, the whole process aborts."""
    queue.put(None)
    thread.join(_SECONDS_TO_FINISH)


def _serve(queue: _Queue) -> None:
    while job := queue.get():
        _run(*job)
        del job  # it may hold the last reference to a model


def _run(work: Callable[[], T], result: Future[T]) -> None:
    if result.set_running_or_notify_cancel():
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)
