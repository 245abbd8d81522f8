"""The one thread on which every in-process model computes.

Each forward pass already uses all cores, so models take turns here instead of fighting over them. The thread is a
daemon, which an executor's would not be, so that an interrupted download does not keep the process alive.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
_Queue = SimpleQueue[tuple[Callable[[], Any], Future[Any]]]


async def in_worker(work: Callable[[], T]) -> T:
    result: Future[T] = Future()
    _queue().put((work, result))
    return await asyncio.wrap_future(result)


@cache
def _queue() -> _Queue:
    queue: _Queue = SimpleQueue()
    threading.Thread(target=_serve, args=(queue,), name="recross-local", daemon=True).start()
    return queue


def _serve(queue: _Queue) -> None:
    while True:
        _run(*queue.get())


def _run(work: Callable[[], T], result: Future[T]) -> None:
    if result.set_running_or_notify_cancel():
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)
