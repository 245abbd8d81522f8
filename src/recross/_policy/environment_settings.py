"""How a policy or a study file names the environment that each dialogue gets."""

from pydantic import Field, model_validator

from recross._core.models import Spec
from recross._reading.settings import Text


class McpServer(Spec):
    """An MCP server. Give the `command` that starts it, or its `url`."""

    command: list[Text] | None = Field(default=None, min_length=1)
    """A program and its arguments, run with no shell, once for each play."""
    env: dict[str, Text] = {}
    """Further variables for that program. ${NAME} is read from the environment."""
    url: str | None = None
    headers: dict[str, str] = {}
    """${NAME} is read from the environment."""
    state_tool: str | None = None
    """The tool that returns the state. It is hidden from the model."""

    @model_validator(mode="after")
    def _has_one_address(self) -> "McpServer":
        if bool(self.command) == bool(self.url):
            raise ValueError("give an MCP server either a `command`, such as [python, server.py], or a `url`")
        return self


class EnvironmentSpec(Spec):
    """The tools and the state of one dialogue. Give a `python` class, or an `mcp` server."""

    python: str | None = None
    """module:Class. Its public methods are the tools, apart from state() and close()."""
    mcp: McpServer | None = None
    state_tool: str | None = None
    """As in `mcp`."""
    timeout: float = Field(default=60, gt=0)
    """Seconds to wait for it to open, or for one call."""

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> "EnvironmentSpec":
        if bool(self.python) == bool(self.mcp):
            raise ValueError("give an environment either as {python: module:Class} or as {mcp: {command: [...]}}")
        if self.python and self.state_tool:
            raise ValueError("`state_tool` is for an MCP server. A class has a method state()")
        return self
