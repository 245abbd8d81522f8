"""A dialogue's tools as ordinary functions, for an agent that runs its own tool loop. Every call is recorded."""

import inspect
import json
import keyword
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from msgspec.structs import replace

from recross._conversation.environments.python_object import as_json
from recross._conversation.environments.running import EnvironmentFailed, ToolResult
from recross._core.messages import (
    FINISHED,
    Cause,
    Message,
    Outcome,
    Reply,
    ToolCall,
    ToolDefinition,
    assistant,
    tool_call,
    tool_result,
)
from recross._policy.calls import is_call_of
from recross._scoring.arguments import CannotTell, arguments_of

RunTool = Callable[[str, dict[str, Any]], ToolResult]
_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "object": dict, "null": type(None)}


class AgentFunctions:
    """Those of one turn."""

    def __init__(
        self, tools: Sequence[ToolDefinition], signatures: Mapping[str, inspect.Signature], run: RunTool
    ) -> None:
        self._run = run
        self._lock = threading.Lock()  # frameworks call tools from several threads
        self.recorded: list[Message] = []
        self.failure: EnvironmentFailed | None = None
        self.functions = {tool["name"]: self._function(tool, signatures.get(tool["name"])) for tool in tools}

    def with_calls(self, reply: Reply) -> Reply:
        """The agent's reply with every call that it made, whether or not it reported them itself."""
        if self.failure:  # the agent may have talked past the error, but the reply must not be kept
            return Reply(Outcome.FATAL, detail=str(self.failure), cause=Cause.THIS_CALL)
        if reply.outcome not in FINISHED:
            return reply
        if not reply.raw and not reply.steps and self.recorded:
            reply = replace(reply, outcome=Outcome.ANSWERED)
        return replace(reply, steps=_merged(self.recorded, reply.steps))

    def _function(self, tool: ToolDefinition, signature: inspect.Signature | None) -> Callable[..., Any]:
        parameters = signature or _signature_of(tool["parameters"])

        def function(*values: Any, **named: Any) -> Any:
            # Wrong arguments go through as they are, so that the call is recorded and refused like any other.
            given = dict(zip(parameters.parameters, values, strict=False)) | named
            return self._call(tool["name"], _without_unset(given, parameters))

        function.__name__ = function.__qualname__ = tool["name"]
        function.__doc__ = tool["description"] + ("" if signature else _described_arguments(tool["parameters"]))
        function.__doc__ = function.__doc__ or tool["name"]  # LangChain refuses a function without one
        function.__annotations__ = {name: each.annotation for name, each in parameters.parameters.items()}
        function.__signature__ = parameters  # type: ignore[attr-defined]
        return function

    def _call(self, name: str, given: dict[str, Any]) -> Any:
        arguments = as_json(given)
        with self._lock:
            call = tool_call(f"call_{len(self.recorded)}", name, json.dumps(arguments, ensure_ascii=False))
            self.recorded.append(assistant("", [call]))
            if self.failure:
                raise self.failure
            try:
                result = self._run(name, arguments)
            except EnvironmentFailed as problem:
                self.failure = problem
                raise
            self.recorded.append(tool_result(call, result.text, is_error=result.is_error))
        if result.text.startswith(("{", "[")):
            try:
                return json.loads(result.text)
            except ValueError:
                return result.text
        return result.text


def _without_unset(given: dict[str, Any], signature: inspect.Signature) -> dict[str, Any]:
    """Frameworks fill in None for an optional argument that the model left out."""
    parameters = signature.parameters
    return {
        name: value
        for name, value in given.items()
        if value is not None or name not in parameters or parameters[name].default is not None
    }


def _merged(recorded: Sequence[Message], reported: Sequence[Message]) -> list[Message]:
    """What the agent reported, which shows the calls that it made together, with our record of each.

    Calls that it did not report, such as a sub-agent's, come first. A call is matched by its arguments if possible.
    """
    unmatched = list(zip(recorded[::2], recorded[1::2], strict=False))
    steps: list[Message] = []
    results: dict[str, Message] = {}
    for message in reported:
        for call in message.get("tool_calls", ()):
            own = [pair for pair in unmatched if _is_same_call(call, pair[0]["tool_calls"][0])]
            if own:
                unmatched.remove(own[0])
                results[call["id"]] = tool_result(call, own[0][1]["content"], is_error=own[0][1].get("is_error", False))
        is_result = message["role"] == "tool"
        steps.append(results.pop(message.get("tool_call_id", ""), message) if is_result else message)
    return [*(message for pair in unmatched for message in pair), *steps, *results.values()]


def _is_same_call(reported: ToolCall, made: ToolCall) -> bool:
    """A framework may add defaults, and turn "900" into 900."""
    if not is_call_of(reported["function"]["name"], made["function"]["name"], frozenset()):
        return False
    try:
        theirs = arguments_of(reported)
    except CannotTell:
        return False
    ours = arguments_of(made)
    return all(_is_same_value(value, ours.get(name)) for name, value in theirs.items() if value is not None)


def _is_same_value(theirs: Any, ours: Any) -> bool:
    if theirs == ours or isinstance(ours, dict | list):
        return True
    return str(theirs).lower().removesuffix(".0") == str(ours).lower().removesuffix(".0")


def _signature_of(schema: Mapping[str, Any]) -> inspect.Signature:
    required = schema.get("required", ())
    parameters = []
    for name, part in schema.get("properties", {}).items():
        if not name.isidentifier() or keyword.iskeyword(name):
            parameters.append(inspect.Parameter("arguments", inspect.Parameter.VAR_KEYWORD, annotation=Any))
            continue
        parameter = inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=_annotation(part))
        if name not in required:
            parameter = parameter.replace(default=None, annotation=parameter.annotation | None)
        parameters.append(parameter)
    distinct = {parameter.name: parameter for parameter in parameters}.values()
    return inspect.Signature(sorted(distinct, key=lambda each: (each.kind, each.default is None)))


def _annotation(schema: Any) -> Any:
    if not isinstance(schema, Mapping):
        return Any
    if schema.get("enum") and all(isinstance(value, str | int) for value in schema["enum"]):
        return Literal[tuple(schema["enum"])]
    if schema.get("type") == "array":
        return list[_annotation(schema.get("items"))]  # type: ignore[misc]
    choices = [part for part in schema.get("anyOf", ()) if part != {"type": "null"}]
    if len(choices) == 1:
        return _annotation(choices[0])
    return _TYPES.get(str(schema.get("type")), Any)


def _described_arguments(schema: Mapping[str, Any]) -> str:
    """In Google's style, which the frameworks read."""
    parts = schema.get("properties", {}).items()
    lines = [
        f"    {name}: {part['description']}"
        for name, part in parts
        if isinstance(part, Mapping) and "description" in part
    ]
    return "\n\nArgs:\n" + "\n".join(lines) if lines else ""
