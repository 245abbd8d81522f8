"""What a writer is told of a product: its tools, and what its environment holds. No tool is called to find out."""

import asyncio
import json
from collections.abc import Iterator, Mapping, Set
from typing import Any

from recross._calls.roles import ModelRoles
from recross._conversation.environments.running import EnvironmentFailed
from recross._conversation.environments.source import EnvironmentSource
from recross._core.errors import RecrossError
from recross._core.messages import ToolDefinition
from recross._policy.policy import Customer, Policy

_LONGEST_RECORDS = 4000


class Product:
    def __init__(self, policy: Policy | None, roles: ModelRoles) -> None:
        self._declared = policy.tools if policy else []
        self._first_vars = policy.customers[0].vars if policy and policy.customers else {}
        self._source = EnvironmentSource(policy.environment, policy.source) if policy and policy.environment else None
        self._roles = roles
        self._opening = asyncio.Lock()

    async def tools(self) -> list[ToolDefinition]:
        tools = [tool.definition() for tool in self._declared]
        if self._source is None:
            return tools
        try:
            return [*tools, *await self._source.tools(self._first_vars, self._roles.memo)]
        except EnvironmentFailed as problem:
            raise _cannot_be_read(problem) from None

    async def tools_in_words(self) -> str:
        """One a line. A tool's fixed `result` shows the writer which fields there are."""
        results = {tool.name: tool.result for tool in self._declared if tool.result}
        lines = []
        for tool in await self.tools():
            lines.append(json.dumps(tool, ensure_ascii=False))
            if tool["name"] in results:
                lines.append(f"  It returns, for example: {_cut(results[tool['name']])}")
        return "\n".join(lines)

    async def first_state(self) -> Any:
        """As a dialogue begins. None if there is none."""
        return await self._state(self._first_vars)

    async def state_in_words(self) -> str:
        state = await self.first_state()
        return "" if state is None else _cut(json.dumps(state, ensure_ascii=False))

    async def records_of(self, customer: Customer) -> str:
        """The parts of the state that name one of the customer's `vars`, or all of it if none does."""
        state = await self._state(customer.vars)
        if state is None:
            return ""
        names = {str(value) for value in customer.vars.values() if isinstance(value, str | int)}
        own = dict(_parts_naming(names, state, "state"))
        return _cut(json.dumps(own or state, ensure_ascii=False))

    async def _state(self, vars: Mapping[str, Any]) -> Any:
        """It is journalled, since a state with a clock in it would otherwise change every prompt of a resumed run."""
        if self._source is None:
            return None
        memo = self._roles.memo
        key = memo.key("first state", self._source.identity, dict(vars))
        async with self._opening:
            stored = memo.get(key)
            if stored is None:
                try:
                    running = await self._source.open(vars)
                    try:
                        stored = {"state": await running.state()}
                    finally:
                        await running.close()
                except EnvironmentFailed as problem:
                    raise _cannot_be_read(problem) from None
                memo.put(key, stored)
        return stored["state"]


def _parts_naming(names: Set[str], value: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Each entry that is filed under one of the names, and each record that has one as a field, with its path."""
    if isinstance(value, list):
        for place, item in enumerate(value):
            yield from _parts_naming(names, item, f"{path}[{place}]")
    elif isinstance(value, dict):
        if any(isinstance(field, str) and field in names for field in value.values()):
            yield path, value
            return
        for key, inner in value.items():
            if str(key) in names:
                yield f"{path}.{key}", inner
            else:
                yield from _parts_naming(names, inner, f"{path}.{key}")


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_RECORDS else f"{text[:_LONGEST_RECORDS]} (and so on)"


def _cannot_be_read(problem: EnvironmentFailed) -> RecrossError:
    return RecrossError(f"{str(problem).rstrip('.')}. The writer is told what it holds, so mend it and run this again.")
