"""The tool loop: offer the tools, answer the model's calls, and ask again until it has only words."""

import asyncio
import hashlib
import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from recross._calls.keys import SampleKey, stable_number
from recross._calls.model import PLANNED, Model
from recross._core.messages import FINISHED, Message, ToolCall, tool_result, user
from recross._core.models import ModelSpec, Price
from recross._core.records import Turn
from recross._core.user_code import import_function
from recross._policy.policy import Tool, result_text
from recross._scoring.arguments import CannotTell, arguments_of

ROLE = "tool"


class PythonTool:
    """A user's function in the shape of a model, so that its calls are journalled and resumed like any other."""

    def __init__(self, name: str, beside: str | None) -> None:
        self._name, self._beside = name, beside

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
        try:
            result = self.function()(**json.loads(messages[0]["content"]))
            result = asyncio.run(result) if inspect.iscoroutine(result) else result
            return json.dumps({"result": result_text(result) or ""})
        except (Exception, SystemExit) as problem:
            # Only its type: the message may hold a key, and would reach both the model and the journal.
            return json.dumps({"error": type(problem).__name__, "version": self.version()})


@dataclass
class Toolbox:
    """The tools of one case."""

    tools: Mapping[str, Tool]
    results: Mapping[str, str]
    """The case's own, in place of the usual ones."""
    functions: Mapping[str, tuple[PythonTool, Model]]
    """By module:function."""
    max_steps: int
    vars: Mapping[str, Any]

    async def respond(self, target: Model, before: Sequence[Message], key: SampleKey, *, independent: bool) -> Turn:
        """One whole turn. `independent` says that no later turn waits for it."""
        offered = [tool.definition() for tool in self.tools.values()]
        reply = await target.ask(before, key, independent=independent and not offered, tools=offered, vars=self.vars)
        turn = Turn.of(reply, number=key.step, model=target.label, prompt=before[-1]["content"])
        for step in count(1):
            if not reply.tool_calls:
                break
            if step > self.max_steps:
                turn.messages += [tool_result(call, "Error: too many tool calls.") for call in reply.tool_calls]
                turn.unseen = (
                    f"tool loop: the model was still calling tools after {self.max_steps} steps (max_tool_steps)"
                )
                break
            for call in reply.tool_calls:
                turn.messages.append(tool_result(call, await self._answer(call, turn, before, target, key)))
            reply = await target.ask([*before, *turn.messages], key, tools=offered, vars=self.vars)
            turn.add(reply)
            if reply.outcome not in FINISHED:
                turn.unseen = f"{reply.why_no_text}, after a tool's result"
        return turn

    async def _answer(
        self, call: ToolCall, turn: Turn, before: Sequence[Message], target: Model, key: SampleKey
    ) -> str:
        name = call["function"]["name"]
        if name not in self.tools:
            return f"Error: there is no tool called {name}."
        try:
            arguments = arguments_of(call)
        except CannotTell as problem:
            return f"Error: {problem}."
        tool = self.tools[name]
        if name in self.results or not tool.python:
            return self.results.get(name, tool.result or "")
        # Named by all that led up to it, so that the same call at another point is made again.
        said = [(message["role"], message["content"]) for message in (*before, *turn.messages)]
        key = key._replace(thread=f"{key.thread}/{target.fingerprint}/{stable_number(said)}")
        result, fault = await self._run(tool.python, arguments, key)
        turn.unseen = turn.unseen or (fault and f"tool failed: {name} {fault}")
        return f"Error: the tool {fault}." if fault else result

    async def _run(self, name: str, arguments: dict[str, Any], key: SampleKey) -> tuple[str, str]:
        """The result, or how it failed. A call that raised is made again only once its function has been edited."""
        tool, runner = self.functions[name]
        while True:
            reply = await runner.ask([user(json.dumps(arguments, sort_keys=True))], key)
            if reply.detail == PLANNED or not reply.raw:
                return "", "" if reply.detail == PLANNED else f"gave no result ({reply.why_no_text})"
            answer = json.loads(reply.raw)
            if "result" in answer:
                return answer["result"], ""
            if answer["version"] == tool.version():
                return "", f"raised {answer['error']}"
            key = key._replace(attempt=key.attempt + 1)
