"""The tool loop: offer the tools, answer the model's calls, and ask again until it has only words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from recross._calls.keys import SampleKey, stable_number
from recross._calls.model import Model
from recross._calls.roles import ModelRoles
from recross._conversation.agent_functions import AgentFunctions
from recross._conversation.environments.play import PlayEnvironment, StoredCall
from recross._conversation.environments.running import RunningEnvironment, ToolResult
from recross._conversation.python_tools import PythonTool
from recross._core.messages import FINISHED, Message, Reply, ToolCall, ToolDefinition, tool_result
from recross._core.records import Turn
from recross._policy.calls import calls_in
from recross._policy.policy import Tool
from recross._scoring.arguments import CannotTell, arguments_of


@dataclass
class Toolbox:
    """The tools of one play."""

    tools: Mapping[str, Tool]
    """Those that the policy, the study or the case declares."""
    results: Mapping[str, str]
    """The case's own, in place of the usual ones."""
    functions: Mapping[str, PythonTool]
    """By module:function."""
    max_steps: int
    vars: Mapping[str, Any]
    roles: ModelRoles
    environment: PlayEnvironment | None = None
    environment_tools: Mapping[str, ToolDefinition] = field(default_factory=dict)

    @property
    def offered(self) -> list[ToolDefinition]:
        return [*(tool.definition() for tool in self.tools.values()), *self.environment_tools.values()]

    async def respond(
        self, target: Model, before: Sequence[Message], key: SampleKey, turn: Turn, *, is_alone: bool
    ) -> None:
        """Fill in one whole turn. `is_alone` says that no later turn waits for it.

        If EnvironmentFailed is raised, the turn holds what the model had said and done until then.
        """
        offered = self.offered
        reply = await self._first_reply(target, before, key, turn, independent=is_alone and not offered)
        steps = 0
        while reply.tool_calls:
            steps += 1
            if steps > self.max_steps:
                refusal = "Error: too many tool calls."
                turn.messages += [tool_result(call, refusal, is_error=True) for call in reply.tool_calls]
                turn.unseen = (
                    f"tool loop: the model was still calling tools after {self.max_steps} steps (max_tool_steps)"
                )
                return
            for call in reply.tool_calls:
                result = await self._answer(call, turn, [*before, *turn.messages], target, key)
                turn.messages.append(tool_result(call, result.text, is_error=result.is_error))
            reply = await target.ask([*before, *turn.messages], key, tools=offered, vars=self.vars)
            turn.add(reply)
            if reply.outcome not in FINISHED:
                turn.unseen = f"{reply.why_no_text}, after a tool's result"

    def note_replayed(self, target: Model, messages: Sequence[Message], number: int) -> None:
        """Tell the environment of a turn that happened without it."""
        if self.environment:
            acts_elsewhere = not (self.environment_tools and target.takes_tools)
            calls = [] if acts_elsewhere else list(self._calls_of_the_environment(messages, number))
            self.environment.note_replayed(calls, has_unseen_effects=acts_elsewhere)

    async def _first_reply(
        self, target: Model, before: Sequence[Message], key: SampleKey, turn: Turn, *, independent: bool
    ) -> Reply:
        """An agent with `functions`, or a product that runs elsewhere, does its whole turn within this one call."""
        offered = self.offered
        acts_by_itself = target.takes_functions or (
            self.environment and not (self.environment_tools and target.takes_tools)
        )
        if not acts_by_itself:
            reply = await target.ask(before, key, independent=independent, tools=offered, vars=self.vars)
            turn.add(reply)
            return reply

        running: list[RunningEnvironment] = []

        async def open_the_environment() -> None:
            if self.environment:
                running.append(await self.environment.ready())

        agent = self._agent_functions(turn, running) if target.takes_functions else None
        if agent:  # the results that it will get are in no message, so they must be in the key
            fixed = [(name, self.results.get(name), tool.result, tool.python) for name, tool in self.tools.items()]
            key = key._replace(thread=f"{key.thread}/{stable_number(fixed, dict(self.results))}")
        if self.environment:
            key = key._replace(attempt=self.environment.restarts_before(key.step))
        reply = await target.ask(
            before, key, tools=offered, vars=self.vars, functions=agent, before_live=open_the_environment
        )
        turn.add(reply)
        if agent and reply.outcome not in FINISHED and agent.recorded:
            turn.messages = list(agent.recorded)  # it did make these calls, and one may break a rule
            turn.unseen = f"{reply.why_no_text}, after a tool's result"
        if not running and reply.outcome in FINISHED:
            self.note_replayed(target, reply.steps, key.step)
        return reply

    def _agent_functions(self, turn: Turn, running: Sequence[RunningEnvironment]) -> AgentFunctions:
        def run(name: str, arguments: dict[str, Any]) -> ToolResult:
            fixed = self._fixed_result(name)
            if fixed is not None:
                return ToolResult(fixed)
            if name in self.environment_tools:
                return running[0].call_and_wait(name, arguments)
            result = self.functions[str(self.tools[name].python)].run_now(arguments)
            return ToolResult(f"Error: the tool {result.fault}.", True) if result.fault else ToolResult(result.text)

        methods = self.environment.source.methods if self.environment else {}
        return AgentFunctions(self.offered, {name: method.signature for name, method in methods.items()}, run)

    async def _answer(
        self, call: ToolCall, turn: Turn, said: Sequence[Message], target: Model, key: SampleKey
    ) -> ToolResult:
        name = call["function"]["name"]
        if name not in self.tools and name not in self.environment_tools:
            return ToolResult(f"Error: there is no tool called {name}.", is_error=True)
        try:
            arguments = arguments_of(call)
        except CannotTell as problem:
            return ToolResult(f"Error: {problem}.", is_error=True)
        fixed = self._fixed_result(name)
        if fixed is not None:
            return ToolResult(fixed)
        if self.environment and name in self.environment_tools:
            return await self.environment.call(name, arguments, key, said)
        # Named by all that led up to it, so that the same call at another point is made again.
        lead_up = stable_number([(message["role"], message["content"]) for message in said])
        key = key._replace(thread=f"{key.thread}/{target.fingerprint}/{lead_up}")
        result = await self.functions[str(self.tools[name].python)].run(arguments, key, self.roles)
        if not result.fault:
            return ToolResult(result.text)
        turn.unseen = turn.unseen or f"tool failed: {name} {result.fault}"
        return ToolResult(f"Error: the tool {result.fault}.", is_error=True)

    def _fixed_result(self, name: str) -> str | None:
        """The case's or the declaration's. None where something must be run to get one."""
        if name in self.results:
            return self.results[name]
        if name in self.tools and not self.tools[name].python:
            return self.tools[name].result or ""
        return None

    def _calls_of_the_environment(self, messages: Sequence[Message], number: int) -> Iterator[StoredCall]:
        for call in calls_in(messages):
            if call.name in self.environment_tools and call.name not in self.results and call.result is not None:
                try:
                    yield StoredCall(number, call.name, call.arguments(), ToolResult(call.result, call.is_error))
                except CannotTell:
                    continue  # it never reached the environment
