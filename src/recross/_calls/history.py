"""Making a conversation with tool calls acceptable to any server.

A history may be recorded elsewhere, reported by a product, or hold a model's own malformed call. Strict servers
reject all of those as they are. Only what is sent changes: transcripts keep what really happened.
"""

import json
from collections.abc import Sequence

import msgspec

from recross._core.messages import Message, ToolCall, assistant, is_retrieved, tool_result
from recross._providers.tool_names import portable_name

NO_RESULT = "(no result was recorded)"


def sendable(messages: Sequence[Message]) -> tuple[Message, ...]:
    """The messages without retrieved context, and with each call well formed and followed at once by its result."""
    if all(len(message) == 2 and message["role"] != "tool" for message in messages):
        return tuple(messages)
    sent: list[Message] = []
    waiting: dict[str, list[Message]] = {}
    ids: set[str] = set()
    for message in messages:
        if message["role"] == "tool":
            if not is_retrieved(message) and (places := waiting.get(message["tool_call_id"])):
                places.pop(0)["content"] = message["content"]
        elif message["role"] != "assistant":
            waiting.clear()
            sent.append({"role": message["role"], "content": message["content"]})
        else:
            before = [sent.pop()["content"]] if sent and sent[-1]["role"] == "assistant" else []
            given = message.get("tool_calls", [])
            calls = [_well_formed(call, ids) for call in given]
            sent.append(assistant("\n\n".join(filter(None, (*before, message["content"]))), calls))
            if "extra_content" in message:
                sent[-1]["extra_content"] = message["extra_content"]
            for original, call in zip(given, calls, strict=True):
                sent.append(tool_result(call, NO_RESULT))
                waiting.setdefault(original["id"], []).append(sent[-1])
    return tuple(sent)


def _well_formed(call: ToolCall, taken_ids: set[str]) -> ToolCall:
    mended, function = call.copy(), call["function"]
    while not mended["id"] or mended["id"] in taken_ids:
        mended["id"] = f"{mended['id'] or 'call'}_{len(taken_ids)}"
    taken_ids.add(mended["id"])
    arguments = function["arguments"]
    mended["function"] = {
        "name": portable_name(function["name"]),
        "arguments": arguments if _is_object(arguments) else json.dumps({"malformed_arguments": arguments}),
    }
    return mended


def _is_object(arguments: str) -> bool:
    try:
        return isinstance(msgspec.json.decode(arguments), dict)
    except (msgspec.DecodeError, RecursionError):
        return False
