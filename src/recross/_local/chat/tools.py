"""Offering tools to a model that runs in this process, and finding the calls in what it writes."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

from recross._core.messages import Message, ToolCall, ToolDefinition, opening, tool_call, user
from recross._core.reasoning import split_reasoning

# Keys of calls hold the tools but not this wording, so a new version must be added to them.
_OFFER = "tools-v1.txt"
_TAGGED = re.compile(r"<tool_call>(.*?)(?:</tool_call>|(?=<tool_call>)|\Z)", re.DOTALL)
# Small models put a sound call between the wrong tags, such as those of a result.
_MISTAGGED = re.compile(r'<(\w{1,30})>([\s\[]*+\{\s*+"name": ?"[^"]++", ?"arguments".*?)(?:</\1>|\Z)', re.DOTALL)
_NAME = re.compile(r"""["']name["']\s*:\s*["']([^"']+)|<function=([^>]+)""")


class Written(NamedTuple):
    text: str
    calls: list[ToolCall]
    unseen: str


def for_template(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """For a chat template that knows tools. Those take arguments as objects, not as JSON text."""
    return [
        {**message, "tool_calls": [{**call, "function": _as_object(call)} for call in message["tool_calls"]]}
        if "tool_calls" in message
        else dict(message)
        for message in messages
    ]


def in_words(messages: Sequence[Message], tools: Sequence[ToolDefinition]) -> list[Message]:
    """For any other template: the tools in the system prompt, calls in the assistant's text, results in the user's."""
    system = [message["content"] for message in messages if message["role"] == "system"]
    if tools:
        offer = Template(files(__package__).joinpath(_OFFER).read_text("utf-8"))
        system.append(offer.substitute(tools=json.dumps(list(tools), ensure_ascii=False)).strip())
    plain = opening("\n\n".join(system))
    for message in messages:
        text = message["content"]
        if calls := [_as_object(call) for call in message.get("tool_calls", ())]:
            text = f"{text}\n<tool_call>{json.dumps(calls, ensure_ascii=False)}</tool_call>".lstrip()
        if message["role"] == "assistant":
            plain.append({"role": "assistant", "content": text})
        elif message["role"] != "system":
            text = f"<tool_response>{text}</tool_response>" if message["role"] == "tool" else text
            before = [plain.pop()["content"]] if plain and plain[-1]["role"] == "user" else []
            plain.append(user("\n".join([*before, text])))
    return plain


def read_calls(raw: str) -> Written:
    """Take the calls out of a reply. One that cannot be read is kept as written, and the reply is never safe."""
    visible = split_reasoning(raw).visible  # a call in the reasoning is only a thought
    reasoning = raw[: raw.rfind(visible)] if visible else raw
    visible = _MISTAGGED.sub(r"<tool_call>\2</tool_call>", visible) if "<tool_call>" not in visible else visible
    blocks, text = _TAGGED.findall(visible), _TAGGED.sub("", visible).strip()
    if not blocks and visible.startswith(("{", "[")) and _NAME.search(visible):  # Llama and Mistral write no tag
        blocks, text = [visible], ""
    calls, unseen = [], ""
    for block in blocks:
        read = _calls_in(block)
        if read is None:
            name = _NAME.search(block)
            # The prefix keeps it from being JSON, so that no check takes it for the arguments.
            read = [tool_call("", (name[1] or name[2]) if name else "", f"unreadable: {block.strip()}")]
            unseen = "it wrote a tool call that cannot be read"
        calls += read
    return Written(reasoning + text if blocks else raw, calls, unseen)


def _calls_in(block: str) -> list[ToolCall] | None:
    try:
        value = json.loads(block)
        return [_call(each) for each in (value if isinstance(value, list) else [value])]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _call(written: dict[str, Any]) -> ToolCall:
    beside_the_name = {key: value for key, value in written.items() if key != "name"}
    arguments = written.get("arguments", written.get("parameters", beside_the_name))
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return tool_call("", str(written["name"]), text)


def _as_object(call: ToolCall) -> dict[str, Any]:
    return {"name": call["function"]["name"], "arguments": json.loads(call["function"]["arguments"])}
