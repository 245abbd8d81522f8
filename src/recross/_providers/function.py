"""Any Python function from messages to a reply, as a model."""

import asyncio
import hashlib
import inspect
import os
import pkgutil
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from types import CodeType
from typing import Any

from recross._core.errors import RecrossError
from recross._core.messages import Outcome, Reply, Request
from recross._core.models import ModelSpec
from recross._core.secrets import redact
from recross._core.text import well_formed
from recross._providers.base import Provider

_SECRET_NAME_ENDINGS = ("KEY", "TOKEN", "SECRET", "PASSWORD")
_MOST_THREADS = 256  # the study's concurrency is what limits calls; threads start only as needed


class FunctionProvider(Provider):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._function = spec.function or _import_function(spec)
        self._threads = ThreadPoolExecutor(_MOST_THREADS)

    @cached_property
    def identity(self) -> str:
        # An edited function is another model. What it reads from elsewhere cannot be seen, so the label counts too.
        digest = hashlib.sha256(_describe(self._function).encode()).hexdigest()[:16]
        return f"{self.spec.model} {self.spec.label} {digest}"

    async def complete(self, request: Request) -> Reply:
        messages = [dict(message) for message in request.messages]  # the function may change what it is given
        try:
            if inspect.iscoroutinefunction(self._function):
                answer = self._function(messages)
            else:
                answer = await asyncio.get_running_loop().run_in_executor(self._threads, self._function, messages)
            if inspect.isawaitable(answer):
                answer = await answer
        except Exception as problem:
            secrets = [value for name, value in os.environ.items() if name.upper().endswith(_SECRET_NAME_ENDINGS)]
            return Reply(Outcome.RETRYABLE, detail=redact(f"{type(problem).__name__}: {problem}", secrets)[:500])
        if not isinstance(answer, str):
            return Reply(
                Outcome.FATAL, detail=f"the function returned {type(answer).__name__}; return the reply as str"
            )
        return Reply(Outcome.ANSWERED if answer.strip() else Outcome.EMPTY, well_formed(answer))

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


def _import_function(spec: ModelSpec) -> Callable[..., Any]:
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))  # an installed command does not look where it is run
    try:
        function: Callable[..., Any] = pkgutil.resolve_name(spec.model_name)
    except Exception as problem:
        raise RecrossError(
            f"{spec.model}: cannot import it ({type(problem).__name__}: {problem}). Write python/module:function."
        ) from None
    if not callable(function):
        raise RecrossError(f"{spec.model}: this is not a function. Write python/module:function.")
    return function


def _describe(thing: Any) -> str:
    """What sets a function apart from others, in words that stay the same from one process to the next."""
    if isinstance(thing, partial):
        return _describe((thing.func, thing.args, tuple(sorted(thing.keywords.items()))))
    if isinstance(thing, CodeType):
        return f"{thing.co_code.hex()} {thing.co_names} {_describe(thing.co_consts)}"
    if isinstance(thing, tuple | frozenset):
        parts = [_describe(item) for item in thing]
        return str(parts if isinstance(thing, tuple) else sorted(parts))
    if inspect.isfunction(thing) or inspect.ismethod(thing):
        function = getattr(thing, "__func__", thing)
        seen = inspect.getclosurevars(function)
        # Text and fractions that it closes over are settings, such as a prompt; whole numbers are often counters.
        settings = [item for item in {**seen.nonlocals, **seen.globals}.items() if isinstance(item[1], str | float)]
        return _describe((_source(function), function.__defaults__, tuple(sorted(settings))))
    return repr(thing) if isinstance(thing, str | int | float | None) else type(thing).__qualname__


def _source(function: Any) -> str | CodeType:
    """Source text where there is any, since compiled code changes with the version of Python."""
    code: CodeType = function.__code__
    try:
        return code if function.__name__ == "<lambda>" else inspect.getsource(function)
    except OSError:
        return code
