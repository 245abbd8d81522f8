"""What a study's environments are opened from, and the tools that they have."""

import asyncio
import hashlib
import inspect
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from recross._calls.memo import Memo
from recross._conversation.environments import mcp_server, python_object
from recross._conversation.environments.running import EnvironmentFailed, RunningEnvironment
from recross._core.errors import RecrossError, require_extra
from recross._core.messages import ToolDefinition
from recross._core.secrets import public_url, storable_setting
from recross._core.user_code import import_function, version_of_file
from recross._policy.environment_settings import EnvironmentSpec, McpServer

# Starting many servers at once would make each of them miss its timeout.
_OPENING_AT_ONCE = 4


class EnvironmentSource:
    """Making one raises RecrossError for what can be told without opening anything."""

    def __init__(self, spec: EnvironmentSpec, beside: str | None) -> None:
        self._spec = spec
        self._opening = asyncio.Semaphore(_OPENING_AT_ONCE)
        self._listing = asyncio.Lock()
        self._listed: list[ToolDefinition] | EnvironmentFailed | None = None
        self._kind: type | None = None
        self._folder = Path.cwd()
        if spec.mcp:
            require_extra("mcp", "mcp", needed_for="An MCP environment")
            mcp_server.require_variables(spec.mcp)
            self._folder = _folder_of(spec.mcp.command or [], beside)
            self.name = _name_of(spec.mcp)
            version = _version_of_files(spec.mcp.command or [], self._folder)
            self.identity = [self.name, spec.mcp.command, spec.mcp.env, self._state_tool, version]
        else:
            self.name = str(spec.python)
            kind = import_function(self.name, "environment", beside)
            if not inspect.isclass(kind):
                raise RecrossError(f"environment: {self.name} is not a class. Write it as module:Class.")
            self._kind = kind
            self.identity = [self.name, version_of_file(kind)]

    @property
    def methods(self) -> Mapping[str, python_object.Method]:
        """Those of a class. A server's tools are known only once it has been asked."""
        return python_object.methods_of(self._kind) if self._kind else {}

    @property
    def is_a_server(self) -> bool:
        return self._kind is None

    async def open(self, vars: Mapping[str, Any]) -> RunningEnvironment:
        """Raises EnvironmentFailed, and then leaves nothing open."""
        opener: Any
        if self._spec.mcp:
            opener = partial(mcp_server.open_server, self._spec.mcp, self._state_tool, self._folder, vars)
        else:
            opener = partial(python_object.open_object, self._kind, vars)  # type: ignore[arg-type]
        async with self._opening:
            running = RunningEnvironment(opener, self._spec.timeout)
            try:
                await running.opened()
            except BaseException:
                await running.close()
                raise
        return running

    async def tools(self, vars: Mapping[str, Any], memo: Memo) -> list[ToolDefinition]:
        """A list that takes an open environment is journalled, so that a replay opens nothing."""
        if self._kind and hasattr(self._kind, "tool_names"):
            return await self._list(vars, memo, memo.key("tools", self.identity, dict(vars)))
        if self._kind:
            return [method.definition for method in self.methods.values()]
        async with self._listing:
            if self._listed is None:
                try:
                    self._listed = await self._list(vars, memo, memo.key("tools", self.identity))
                except EnvironmentFailed as problem:
                    self._listed = problem  # every dialogue would wait for the same failure
        if isinstance(self._listed, EnvironmentFailed):
            raise EnvironmentFailed(str(self._listed))
        return self._listed

    async def require_the_same_tools(self, running: RunningEnvironment) -> None:
        """A server can change behind its address, and the journalled list would then hide its new tools."""
        if isinstance(self._listed, list) and await running.tools() != self._listed:
            raise RecrossError(f"environment: {self.name} has other tools than when this folder began. Use --fresh.")

    @property
    def _state_tool(self) -> str | None:
        return self._spec.state_tool or (self._spec.mcp.state_tool if self._spec.mcp else None)

    async def _list(self, vars: Mapping[str, Any], memo: Memo, key: bytes) -> list[ToolDefinition]:
        listed: list[ToolDefinition] | None = memo.get(key)
        if listed is None:
            running = await self.open(vars)
            try:
                listed = msgspec.json.decode(msgspec.json.encode(await running.tools()))
            finally:
                await running.close()
            memo.put(key, listed)
        return listed or []


def _name_of(server: McpServer) -> str:
    """Its address, or its program and first argument. The name is shown and stored, so it holds no secret."""
    if server.url:
        return public_url(server.url)
    return " ".join(storable_setting("command", Path(word).name) for word in (server.command or [])[:2])


def _folder_of(command: list[str], beside: str | None) -> Path:
    """A server starts in the working folder, unless the files that it names are beside the policy."""
    if beside and not any(Path(word).is_file() for word in command[1:]):
        folder = Path(beside).resolve().parent
        if any((folder / word).is_file() for word in command):
            return folder
    return Path.cwd()


def _version_of_files(command: list[str], folder: Path) -> str:
    """An edited server is another environment."""
    digest = hashlib.sha256()
    for word in command[1:]:
        if len(word) < 255 and (folder / word).suffix in (".py", ".js", ".mjs", ".ts") and (folder / word).is_file():
            digest.update((folder / word).read_bytes())
    return digest.hexdigest()[:16]
