"""A tool that is a function of the user's. Its results are journalled, so that a replay repeats no side effect."""

import asyncio
import hashlib
import inspect
import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from recross._calls.keys import SampleKey
from recross._calls.model import PLANNED, TOOL
from recross._calls.roles import ModelRoles
from recross._core.messages import Message, user
from recross._core.models import ModelSpec, Price
from recross._core.user_code import import_function
from recross._policy.policy import result_text


class FunctionResult(NamedTuple):
    text: str = ""
    fault: str = ""
    """How it failed, if it did."""


class PythonTool:
    """It has the shape of a model, so that its calls are journalled and resumed like any other."""

    def __init__(self, name: str, beside: str | None) -> None:
        self._name = name
        self._beside = beside

    def spec(self) -> ModelSpec:
        # No retries: a call that timed out may have had its effect.
        return ModelSpec(model=f"python/{self._name}", function=self, retries=0, price=Price(input=0, output=0))

    def function(self) -> Callable[..., Any]:
        return import_function(self._name, "tools", self._beside)

    def version(self) -> str:
        try:
            return hashlib.sha256(inspect.getsource(self.function()).encode()).hexdigest()[:16]
        except (OSError, TypeError):
            return ""

    def __call__(self, messages: Sequence[Message]) -> str:
        result = self.run_now(json.loads(messages[0]["content"]))
        if result.fault:
            return json.dumps({"error": result.fault.removeprefix("raised "), "version": self.version()})
        return json.dumps({"result": result.text})

    def run_now(self, arguments: dict[str, Any]) -> FunctionResult:
        """Without the journal."""
        try:
            result = self.function()(**arguments)
            if inspect.iscoroutine(result):
                with ThreadPoolExecutor(1) as thread:  # this one may be running an agent's event loop
                    result = thread.submit(asyncio.run, result).result()
            return FunctionResult(result_text(result) or "")
        except (Exception, SystemExit) as problem:
            # Only its type: the message may hold a key, and would reach both the model and the journal.
            return FunctionResult(fault=f"raised {type(problem).__name__}")

    async def run(self, arguments: dict[str, Any], key: SampleKey, roles: ModelRoles) -> FunctionResult:
        """The journal's result, or a new one. A call that raised is made again only once the function is edited."""
        runner = roles.model(self.spec(), TOOL)
        asked = [user(json.dumps(arguments, sort_keys=True))]

        async def note_the_start() -> None:
            start = roles.memo.key("tool began", self._name, asked, key)
            if roles.memo.get(start):
                roles.notices.add(
                    f"A call of the tool {self._name} began in an earlier run and left no result, so it was made "
                    "again. If it has a side effect, that may have happened twice."
                )
            roles.memo.put(start, True)

        while True:
            reply = await runner.ask(asked, key, before_live=note_the_start)
            if reply.detail == PLANNED:
                return FunctionResult()
            if not reply.raw:
                return FunctionResult(fault=f"gave no result ({reply.why_no_text})")
            answer = json.loads(reply.raw)
            if "result" in answer:
                return FunctionResult(answer["result"])
            if answer["version"] == self.version():
                return FunctionResult(fault=f"raised {answer['error']}")
            key = key._replace(attempt=key.attempt + 1)
