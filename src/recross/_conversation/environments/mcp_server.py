"""An MCP server as an environment: a process or a session for each play. The only file that knows the library."""

import json
import logging
import os
import re
import shutil
import sys
import uuid
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from recross._conversation.environments.running import EnvironmentFailed, ToolResult
from recross._core.errors import RecrossError, unknown
from recross._core.messages import ToolDefinition
from recross._core.secrets import is_key_shaped, redact, secrets_in_url, storable_setting, storable_variable
from recross._core.user_code import in_safe_words
from recross._policy.environment_settings import McpServer

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_INVALID_PARAMETERS = -32602  # JSON-RPC's code, with which some servers answer a call's wrong arguments
_MOST_PAGES_OF_TOOLS = 100


class McpBackend:
    seconds_to_end = 6.0
    """The library gives a process some seconds to end before it kills it."""

    def __init__(self, client: Any, state_tool: str | None, secrets: list[str]) -> None:
        self._client = client
        self._state_tool = state_tool
        self._secrets = secrets

    async def tools(self) -> list[ToolDefinition]:
        listed = []
        cursor = None
        for _ in range(_MOST_PAGES_OF_TOOLS):
            page = await self._client.list_tools(cursor=cursor)
            listed += page.tools
            cursor = page.next_cursor
            if not cursor:
                break
        names = [tool.name for tool in listed]
        if self._state_tool and self._state_tool not in names:
            raise EnvironmentFailed(unknown("state_tool", self._state_tool, names))
        return [
            {"name": tool.name, "description": tool.description or "", "parameters": tool.input_schema}
            for tool in listed
            if tool.name != self._state_tool
        ]

    async def call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        from mcp import MCPError

        try:
            result = await self._client.call_tool(name, arguments)
        except MCPError as refusal:
            if refusal.code != _INVALID_PARAMETERS:
                raise
            return ToolResult(redact(f"Error: {refusal.message}", self._secrets), is_error=True)
        return ToolResult(redact(_text_of(result), self._secrets), bool(result.is_error))

    async def state(self) -> Any:
        if not self._state_tool:
            return None
        result = await self.call(self._state_tool, {})
        if result.is_error:
            raise EnvironmentFailed(result.text[:300])
        return json.loads(result.text)

    def abandon(self) -> None:
        """Its thread only waits for the server, and is never stuck."""


@asynccontextmanager
async def open_server(
    server: McpServer, state_tool: str | None, folder: Path, vars: Mapping[str, Any]
) -> AsyncIterator[McpBackend]:
    from mcp import Client

    # The library logs what we report in our own words, and with tracebacks.
    logging.getLogger("mcp").setLevel(logging.CRITICAL)
    async with AsyncExitStack() as stack:
        errors = stack.enter_context(TemporaryFile("w+", encoding="utf-8", errors="replace"))  # noqa: SIM115
        try:
            transport = _process(server, folder, vars, errors) if server.command else await _session(server, stack)
            # The handshake is what gives a session of its own. Every server has it.
            client = await stack.enter_async_context(Client(transport, mode="legacy"))
        except Exception as problem:
            raise EnvironmentFailed(redact(_last_words(errors) or in_safe_words(problem), secrets_of(server))) from None
        yield McpBackend(client, state_tool, [secret for secret in secrets_of(server) if is_key_shaped(secret)])


def require_variables(server: McpServer) -> None:
    if "[hidden]" in server.model_dump_json():
        raise RecrossError(
            "environment: its settings held a secret, which the run folder does not keep. Write it as ${NAME} in "
            "`env` or `headers`, and run the study again."
        )
    for value in (*server.headers.values(), *server.env.values(), server.url or ""):
        for name in _VARIABLE.findall(value):
            if name not in os.environ:
                raise RecrossError(f"environment: ${{{name}}} is not set. Set it, or put it in a .env file.")


def secrets_of(server: McpServer) -> list[str]:
    values = (*server.headers.values(), *server.env.values(), server.url or "")
    named = [os.environ.get(name, "") for value in values for name in _VARIABLE.findall(value)]
    return [
        *named,
        *(value.split()[-1] for value in server.headers.values() if value.strip()),
        *(value for name, value in server.env.items() if storable_variable(name, value) != value),
        *(word.rpartition("=")[2] for word in server.command or () if storable_setting("command", word) != word),
        *secrets_in_url(server.url or ""),
    ]


def _filled(text: str) -> str:
    return _VARIABLE.sub(lambda name: os.environ[name[1]], text)


def _process(server: McpServer, folder: Path, vars: Mapping[str, Any], errors: IO[str]) -> Any:
    from mcp import StdioServerParameters
    from mcp.client.stdio import stdio_client

    program, *arguments = server.command or [""]
    if program == "python" and not shutil.which(program):
        program = sys.executable
    variables = {name: _filled(value) for name, value in server.env.items()} | {"RECROSS_VARS": json.dumps(dict(vars))}
    parameters = StdioServerParameters(command=program, args=arguments, env=variables, cwd=folder)
    return stdio_client(parameters, errlog=errors)  # type: ignore[arg-type]


async def _session(server: McpServer, stack: AsyncExitStack) -> Any:
    import httpx2
    from mcp.client.streamable_http import streamable_http_client

    # A server without sessions can keep each play's state under this id.
    headers = {"Recross-Play": str(uuid.uuid4())} | {name: _filled(value) for name, value in server.headers.items()}
    http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=None))
    return streamable_http_client(_filled(server.url or ""), http_client=http)


def _last_words(errors: IO[str]) -> str:
    errors.seek(0)
    lines = errors.read().strip().splitlines()
    return f"the server said: {lines[-1][:300]}" if lines else ""


def _text_of(result: Any) -> str:
    """Structured content as JSON, so that rules can read its fields. Servers put a bare value under `result`."""
    structured = result.structured_content
    if structured is not None and not result.is_error:
        is_wrapped = isinstance(structured, dict) and structured.keys() == {"result"}
        value = structured["result"] if is_wrapped else structured
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return "\n".join(getattr(part, "text", None) or f"({part.type})" for part in result.content)
