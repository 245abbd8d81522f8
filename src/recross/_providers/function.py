"""Any Python function from messages to a reply, as a model."""

import asyncio
import hashlib
import inspect
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import cached_property, partial
from types import CodeType
from typing import Any

from recross._core.messages import Outcome, Reply, Request
from recross._core.models import ModelSpec
from recross._core.user_code import import_function, in_safe_words
from recross._providers.base import MOST_REPLY_BYTES, Provider
from recross._providers.reading import storable, too_large
from recross._providers.returned import reply_of_returned

_FURTHER_PARAMETERS = ("vars", "conversation_id", "tools", "functions")
_MOST_THREADS = 256  # the study's concurrency is what limits calls; threads start only as needed


class FunctionProvider(Provider):
    """The function gets the messages. By naming a parameter in `_FURTHER_PARAMETERS`, it gets that too."""

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._function = spec.function or import_function(spec.model_name, spec.model)
        self._threads = ThreadPoolExecutor(_MOST_THREADS)
        self._asks_for = _further_parameters(self._function)
        self.takes_all_vars = "vars" in self._asks_for
        self.takes_functions = "functions" in self._asks_for
        self.takes_tools = self.takes_functions or "tools" in self._asks_for
        # A function that wants the id may keep state under it, which a golden history or a replay would not have built.
        self.keeps_history = self.has_sessions = "conversation_id" in self._asks_for

    @cached_property
    def identity(self) -> str:
        # An edited function is another model. What it reads from elsewhere cannot be seen, so the label counts too.
        digest = hashlib.sha256(_describe(self._function).encode()).hexdigest()[:16]
        return f"{self.spec.model} {self.spec.label} {digest}"

    async def complete(self, request: Request) -> Reply:
        reply = await self._call(request)
        if request.functions:
            reply = request.functions.with_calls(reply)
        size = len(reply.raw) + sum(len(step["content"]) for step in reply.steps)
        return too_large(MOST_REPLY_BYTES) if size > MOST_REPLY_BYTES else storable(reply, ())

    async def _call(self, request: Request) -> Reply:
        # Copies, since the function may change what it is given.
        messages = [dict(message) if len(message) == 2 else deepcopy(message) for message in request.messages]
        offered = {"vars": request.vars or {}, "conversation_id": request.conversation, "tools": list(request.tools)}
        further = {name: deepcopy(offered[name]) for name in self._asks_for if name in offered}
        if self.takes_functions:
            further["functions"] = dict(request.functions.functions) if request.functions else {}
        call = partial(self._function, messages, **further)
        try:
            if inspect.iscoroutinefunction(self._function):
                answer = call()
            else:
                answer = await asyncio.get_running_loop().run_in_executor(self._threads, call)
            if inspect.isawaitable(answer):
                answer = await answer
        except (Exception, SystemExit) as problem:
            return Reply(Outcome.RETRYABLE, detail=in_safe_words(problem), maybe_billed=True)
        return reply_of_returned(answer, request.messages)

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


def _further_parameters(function: Callable[..., Any]) -> list[str]:
    try:
        parameters = list(inspect.signature(function).parameters)[1:]
    except (TypeError, ValueError):  # some built-in callables have no signature
        return []
    already_given = function.keywords if isinstance(function, partial) else {}
    return [name for name in parameters if name in _FURTHER_PARAMETERS and name not in already_given]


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
